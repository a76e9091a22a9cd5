"""The base classes of all scenes, and functions that inspect a scene's class."""

import functools
import inspect
import math
from collections.abc import Collection, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any, ClassVar

import numpy as np

from sandbox.physics.base import checks
from sandbox.physics.world import World
from sandbox.physics.world3d import World3D
from sandbox.play.scene.camera import Camera
from sandbox.play.scene.canvas import Canvas
from sandbox.play.scene.declarations import assigns, keys_of, silenced_hints_of
from sandbox.play.scene.input import MOUSE, Input
from sandbox.play.scene.level_names import LevelNames
from sandbox.play.scene.sounds import Sound, sound_of
from sandbox.play.scene.timer import Clock, Timer
from sandbox.play.scene.tunables import Tunable

_PLAIN_NUMBERS = (float, bool, np.bool_)
"""The types of which `plot` takes every value."""
_OVERRIDABLE_NAMES = ("uses_keys", "silenced_hints", "saved", "level")
"""The attributes of `Scene` that a scene may use for a purpose of its own, as scenes for version 0.1 do."""


class Scene:
    """The base class of a simulation or a small game that the sandbox can play.

    Write one subclass in a file of its own. Override `build`, and any of `tune`, `update` and `draw`. Keep the game's
    state in ordinary attributes of `self`, so that the sandbox can rewind it.

    The first line of the subclass's docstring describes the scene in the menu. The rest is shown under the scene while
    it plays.
    """

    uses_mouse: ClassVar[bool] = False
    """Whether the scene reads the left mouse button as the key `"mouse"`. If True, the button does not grab bodies."""

    uses_keys: ClassVar[Collection[str]] = ()
    """The further keys and mouse buttons that the scene reads, such as `("q", "1", "mouse_right", "wheel")`.

    The app leaves them to the scene. A key is named after its position on a US keyboard.
    """

    silenced_hints: ClassVar[Collection[str]] = ()
    """The names of the hints that the scene does not want, such as `("overlap",)`. Each hint shows its name."""

    has_agent: bool = False
    """Whether a Gymnasium environment drives the scene. Check it to switch off the scene's own controller."""

    world: World
    """The scene's world, which holds only its level when `build` is called. Assign a new one to begin afresh."""
    input: Input
    """The player's input during this step."""
    camera: Camera
    """The camera, which chooses what the view shows until the user pans or zooms."""
    level: Any
    """The `Level` of the scene's level file, if it has one. Its things are in the world when `build` is called."""
    rng: np.random.Generator
    """A seeded NumPy random generator. Take all random numbers from it, so that a run can be replayed exactly."""

    _world_type: ClassVar[type[World]] = World
    _values: Mapping[str, Any] = MappingProxyType({})
    _clock: Clock
    _level: LevelNames | None = None
    _reads: set[str]
    _plotted: dict[str, float]
    _sounds: list[Sound]
    _wants_restart = False
    _saved_across_restarts: dict[Any, Any]

    def __init_subclass__(cls) -> None:
        for name in tunables_of(cls):
            if (hasattr(Scene, name) or name in Scene.__annotations__) and name not in _OVERRIDABLE_NAMES:
                raise TypeError(f'a tunable cannot be called "{name}", which every scene already has')
        for name in _OVERRIDABLE_NAMES:  # A mixin's attribute wins, even if `Scene` comes first among the bases.
            owners = [base for base in cls.__mro__ if name in vars(base)]
            if owners[1:] and owners[0] is Scene:
                setattr(cls, name, vars(owners[1])[name])
        silenced_hints_of(cls)  # An unknown name is reported here, with the line of the class.
        if MOUSE in keys_of(cls) and "uses_mouse" not in vars(cls):
            cls.uses_mouse = True

    def build(self) -> None:
        """Add bodies and joints to `self.world`. Every scene must override this method.

        It is called at each start or restart, on a new scene object with an empty world.
        """
        raise NotImplementedError(f"{type(self).__name__} needs a build(self) method that fills self.world")

    def tune(self) -> None:
        """Copy the tunables to the bodies and joints. This is called after `build`, and whenever a tunable changes."""

    def update(self) -> None:
        """Read `self.input`, and apply the game's rules. This is called before every physics step."""

    def draw(self, canvas: Canvas) -> None:
        """Draw text and shapes on top of the world. This is called for every frame, and must not change any state."""

    @property
    def time(self) -> float:
        """The simulated time of the scene's world, in seconds."""
        return self.world.time

    @functools.cached_property
    def saved(self) -> dict[Any, Any]:
        """A dict that lasts across restarts, for the level reached or the best time. It is rewound and recorded.

        It can hold numbers, text, None, vectors, arrays of numbers, and lists, tuples, sets and dicts of those. Change
        it in place: a scene that assigns to `self.saved` has an ordinary attribute of that name instead.
        """
        if assigns(type(self), "saved"):
            raise AttributeError(
                "self.saved is not set yet. This scene assigns to it, which makes it an ordinary attribute; for the "
                "dict that lasts across restarts, change it only in place, as with self.saved.clear()"
            )
        return self._saved_across_restarts

    def every(self, seconds: float) -> bool:
        """Return True in one `update` of each period of `seconds` simulated seconds, and False in the others."""
        period, dt = checks.number("seconds", seconds, checks.POSITIVE), self.world.dt
        now = self.time + dt * 1e-3  # Round-off can leave the time just short of a whole period.
        return math.floor(now / period) > max(math.floor((now - dt) / period), 0)

    def after(self, seconds: float) -> Timer:
        """Return a `Timer` that runs out after `seconds` of simulated time.

        Keep the timer in an attribute, and check its `done` or `rings` in `update`.
        """
        return Timer(self._clock, checks.number("seconds", seconds, checks.NOT_NEGATIVE))

    def sound(self, name: str | Path, *, volume: float = 1.0, pitch: float = 1.0) -> None:
        """Play a WAV or Ogg file from the scene's folder, or a built-in sound.

        The built-in sounds are "jump", "hit", "break", "shoot", "coin", "win" and "lose". `volume` is clamped to the
        range from 0 to 1. `pitch` multiplies the frequency. Without an audio device, nothing plays.
        """
        self._sounds.append(sound_of(name, volume, pitch))

    def plot(self, name: str, value: float) -> None:
        """Add this step's value to a named curve.

        The app draws the curves, and `sandbox run --csv` and `sandbox sweep` write them to files.
        """
        is_plain = isinstance(value, _PLAIN_NUMBERS) or (type(value) is int and abs(value) < 2**63)
        if not is_plain and checks.array(f"the value of {name!r}", value, None).ndim:
            raise ValueError(f"the value of {name!r} must be one number, got {checks.shown(value)}")
        self._plotted[checks.text("name", name)] = float(value)

    def restart(self) -> None:
        """Restart the scene from `build`, once the present step is over. Only `saved` carries over."""
        self._wants_restart = True


def scene_dimensions(scene: type[Scene]) -> int:
    return 3 if issubclass(scene._world_type, World3D) else 2


def tunables_of(scene: type[Scene]) -> dict[str, Tunable]:
    """Return a scene's tunables by name, in the order of declaration. Those of base classes come first."""
    members = {name: member for base in reversed(scene.__mro__) for name, member in vars(base).items()}
    return {name: member for name, member in members.items() if isinstance(member, Tunable)}


def describe(scene: type[Scene]) -> tuple[str, str]:
    """Return the two parts of a scene's docstring: its description for the menu, and its text on what to try."""
    summary, _, hint = inspect.cleandoc(scene.__doc__ or "").partition("\n")
    return summary, " ".join(hint.split())


class Scene3D(Scene):
    """The base class of a 3D scene, whose `world` is a `World3D`. Read the mouse from `self.input.ray`."""

    world: World3D  # type: ignore[assignment]
    _world_type = World3D  # type: ignore[assignment]
