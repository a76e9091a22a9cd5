"""The sounds that a scene asks for, as plain data. Only the app plays them."""

from pathlib import Path
from typing import NamedTuple

from sandbox.physics.base import checks
from sandbox.physics.base.errors import suggestion
from sandbox.physics.geometry.pictures import find_file

PITCH = checks.Range(0.1, 10, positive=True)


class Tone(NamedTuple):
    """A synthesised sound, which glides through a series of frequencies as it fades out."""

    hertz: tuple[float, ...]
    seconds: float
    noise: float = 0.0  # The fraction of the sound that is noise.
    stepped: bool = False  # Whether the frequencies are played as separate notes, with no glide.


TONES = {
    "jump": Tone((260, 620), 0.16),
    "hit": Tone((170, 55), 0.12, 0.35),
    "break": Tone((900, 200), 0.25, 0.9),
    "shoot": Tone((820, 330, 140), 0.2, 0.25),
    "coin": Tone((988, 1319, 1319), 0.24, stepped=True),
    "win": Tone((523, 659, 784, 1047, 1047), 0.8, stepped=True),
    "lose": Tone((392, 330, 262, 196, 196), 0.8, stepped=True),
}


class Sound(NamedTuple):
    """A request to play a built-in tone or a sound file."""

    source: Tone | Path
    volume: float
    pitch: float


def sound_of(name: str | Path, volume: float, pitch: float) -> Sound:
    """Check the arguments of `Scene.sound`, and return them as a `Sound`."""
    if isinstance(name, str) and name not in TONES and not Path(name).suffix:
        raise ValueError(f'there is no sound "{name}"{suggestion(name, TONES)}')
    source = TONES[name] if isinstance(name, str) and name in TONES else find_file("a sound's file", name)
    clamped = min(max(checks.number("volume", volume), 0.0), 1.0)
    return Sound(source, clamped, checks.number("pitch", pitch, PITCH))
