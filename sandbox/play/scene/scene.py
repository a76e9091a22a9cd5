"""The class that every scene extends."""

import inspect
import math
from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any, ClassVar

import numpy as np

from sandbox.physics.base import checks
from sandbox.physics.world import World
from sandbox.physics.world3d import World3D
from sandbox.play.scene.camera import Camera
from sandbox.play.scene.canvas import Canvas
from sandbox.play.scene.input import Input
from sandbox.play.scene.sounds import Sound, sound_of
from sandbox.play.scene.timer import Timer
from sandbox.play.scene.tunables import Tunable


class Scene:
    """Extend this in a file of its own, and write `build`. Keep game state in plain attributes.

    The first line of the docstring is the scene's text in the menu, and the rest says what to try.
    """

    uses_mouse: ClassVar[bool] = False
    """Set it to read the left button as the key `"mouse"`, instead of grabbing with it."""

    has_agent: bool = False
    """True while a Gymnasium environment calls `act`, so that the scene's own controller should keep still."""

    world: World
    """Empty when `build` is called."""
    input: Input
    """What the player is doing during this step."""
    camera: Camera
    """What the window shows, until the user pans or zooms."""
    rng: np.random.Generator
    """Seeded, so that a run can be repeated."""

    _world_type: ClassVar[type[World]] = World
    _values: Mapping[str, Any] = MappingProxyType({})
    _reads: set[str]
    _plotted: dict[str, float]
    _sounds: list[Sound]
    _wants_restart = False

    def __init_subclass__(cls) -> None:
        for name in tunables_of(cls):
            if hasattr(Scene, name) or name in Scene.__annotations__:
                raise TypeError(f'a tunable cannot be called "{name}", which every scene already has')

    def build(self) -> None:
        """Fill `self.world`. Called on a new scene with an empty world, at each start and restart."""
        raise NotImplementedError(f"{type(self).__name__} needs a build(self) method that fills self.world")

    def tune(self) -> None:
        """Pass tunables on to the world. Called after `build`, and whenever one changes."""

    def update(self) -> None:
        """Read `self.input` and act. Called before every step."""

    def draw(self, canvas: Canvas) -> None:
        """Draw over the world. Called for every frame, and must change nothing."""

    @property
    def time(self) -> float:
        """Simulated seconds since the start."""
        return self.world.time

    def every(self, seconds: float) -> bool:
        """True in `update` once every so many simulated seconds."""
        period = checks.number("seconds", seconds, checks.POSITIVE)
        now = self.time + self.world.dt * 1e-3  # The sum of many steps may fall just short of a round figure.
        return math.floor(now / period) > max(math.floor((now - self.world.dt) / period), 0)

    def after(self, seconds: float) -> Timer:
        """Start a timer. Keep it in an attribute, and ask it in `update`."""
        return Timer(self.world, checks.number("seconds", seconds, checks.NOT_NEGATIVE))

    def sound(self, name: str | Path, *, volume: float = 1.0, pitch: float = 1.0) -> None:
        """Play a file, or "jump", "hit", "break", "shoot", "coin", "win" or "lose". The volume is kept in 0 to 1."""
        self._sounds.append(sound_of(name, volume, pitch))

    def plot(self, name: str, value: float) -> None:
        """Add this step's value to a curve, which the app draws, and `run --csv` and `sweep` write out."""
        given = float(value) if isinstance(value, bool | np.bool_) else value
        number = checks.array(f"the value of {name!r}", given, None)
        if number.ndim:
            raise ValueError(f"the value of {name!r} must be one number, got {checks.shown(value)}")
        self._plotted[checks.text("name", name)] = float(number)

    def restart(self) -> None:
        """Start again from `build`, once this `update` is over."""
        self._wants_restart = True


def scene_dimensions(scene: type[Scene]) -> int:
    return 3 if issubclass(scene._world_type, World3D) else 2


def tunables_of(scene: type[Scene]) -> dict[str, Tunable]:
    """In the order of declaration, a base class's first."""
    members = {name: member for base in reversed(scene.__mro__) for name, member in vars(base).items()}
    return {name: member for name, member in members.items() if isinstance(member, Tunable)}


def describe(scene: type[Scene]) -> tuple[str, str]:
    """A scene's line in the menu, and its hint on what to try."""
    summary, _, hint = inspect.cleandoc(scene.__doc__ or "").partition("\n")
    return summary, " ".join(hint.split())


class Scene3D(Scene):
    """A scene whose `world` is a `World3D`. The mouse is `input.ray`."""

    world: World3D  # type: ignore[assignment]
    _world_type = World3D  # type: ignore[assignment]
