"""The playback and synthesis of a scene's sounds."""

import functools
import math
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pygame
from pygame import sndarray

from sandbox.play.scene.sounds import Sound, Tone
from sandbox.play.watch import time_of_change

RATE = 44_100
"""The sample rate, in Hz."""
MAX_SOUNDS_PER_STEP = 3
"""The maximum number of sounds that one step may start. The loudest are chosen."""


class Speaker:
    """The audio output. The first sound opens the audio device. If there is no device, sounds are ignored."""

    def __init__(self, notify: Callable[[str], None]) -> None:
        self._notify = notify
        self.muted = False
        self._is_open: bool | None = None
        self._loaded = functools.lru_cache(maxsize=128)(self._load)

    def toggle_mute(self) -> None:
        """Mute or unmute the sound."""
        self.muted = not self.muted
        self._notify("Sound is off" if self.muted else "Sound is on")

    def play(self, sounds: Iterable[Sound]) -> None:
        """Start the loudest of one step's sounds. Pitch is rounded to a quarter tone, so samples can be cached."""
        for sound in sorted(sounds, key=lambda sound: -sound.volume)[:MAX_SOUNDS_PER_STEP]:
            if self.muted or not self._open():
                return
            version = isinstance(sound.source, Path) and time_of_change(sound.source)
            samples = self._loaded(sound.source, round(24 * math.log2(sound.pitch)), version)
            if samples and (channel := samples.play()):
                channel.set_volume(sound.volume)

    def _open(self) -> bool:
        """Try to open the audio device on the first call, and return whether the device is open."""
        if self._is_open is None:
            try:
                pygame.mixer.init(RATE, -16, 2, 512, allowedchanges=0)
                pygame.mixer.set_num_channels(16)
                self._is_open = True
            except (pygame.error, NotImplementedError):
                self._is_open = False
        return self._is_open

    def _load(self, source: Tone | Path, quarter_tones: int, version: object) -> pygame.mixer.Sound | None:
        """Return a tone or a sound file, resampled to shift its pitch. Return None if it is unreadable or empty.

        `version` is only part of the cache's key, so that an edited file is read again.
        """
        try:
            samples = _synthesize(source) if isinstance(source, Tone) else sndarray.array(pygame.mixer.Sound(source))
        except (pygame.error, OSError) as error:
            self._notify(f"Cannot play {source}: {error}")
            return None
        indices = np.arange(0, len(samples), 2 ** (quarter_tones / 24)).astype(np.intp)
        return sndarray.make_sound(np.ascontiguousarray(samples[indices])) if len(indices) else None


def _synthesize(tone: Tone) -> Any:
    """Return the samples of a tone, as 16-bit stereo."""
    fraction, notes = np.linspace(0, 1, int(RATE * tone.seconds), endpoint=False), np.array(tone.hertz)
    glide = np.interp(fraction, np.linspace(0, 1, len(notes)), notes)
    phase = np.cumsum(notes[(fraction * len(notes)).astype(int)] if tone.stepped else glide) / RATE
    noise = np.random.default_rng(0).uniform(-1, 1, len(fraction))[(8 * phase).astype(int) % len(fraction)]
    wave = (1 - tone.noise) * np.tanh(2 * np.sin(math.tau * phase)) + tone.noise * noise
    envelope = np.minimum(fraction * tone.seconds / 0.003, 1) * (1 - fraction) ** (1 if tone.stepped else 2)
    return np.repeat((7000 * wave * envelope).astype(np.int16)[:, None], 2, axis=1)
