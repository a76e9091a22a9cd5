"""One life of a scene, from `build` until it is restarted or replaced."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from sandbox.physics.grab import Grab
from sandbox.physics.world import World
from sandbox.play.camera import Camera
from sandbox.play.input import MOUSE, Input
from sandbox.play.scene import Scene
from sandbox.play.tunables import WORLD_PREFIX, WORLD_SETTINGS
from sandbox.play.tuning import Tuning


class Run:
    """Calls a scene's hooks. Whatever they raise passes through, for the `Runner` to deal with."""

    def __init__(self, kind: type[Scene], tuning: Tuning, seed: int) -> None:
        self.scene = scene = kind.__new__(kind)
        self.world = World()
        self.tuning = tuning
        self.steps = 0
        self.grab: Grab | None = None
        self.own_settings = self.settings()
        """The world settings as the scene would have them without tuning."""
        scene.world, scene.input, scene.camera = self.world, Input(), Camera()
        scene.rng, scene._values = np.random.default_rng(seed), tuning.values
        self._tune_reads: set[str] = set()
        self._impose_settings()
        self._build_reads = self._call(scene.__init__) | self._call(scene.build)  # type: ignore[misc]
        self.retune(tuning)

    def settings(self) -> dict[str, Any]:
        return {name: getattr(self.world, name.removeprefix(WORLD_PREFIX)) for name in WORLD_SETTINGS}

    def restarts_on(self, name: str) -> bool:
        return name in self._build_reads and name not in self._tune_reads

    def retune(self, tuning: Tuning) -> None:
        """Apply new values to the running scene."""
        for name in WORLD_SETTINGS.keys() & self.tuning.values.keys() - tuning.values.keys():
            setattr(self.world, name.removeprefix(WORLD_PREFIX), self.own_settings[name])
        self.tuning, self.scene._values = tuning, tuning.values
        self._impose_settings()
        self._tune_reads |= self._call(self.scene.tune)

    def step(self, given: Input) -> None:
        scene = self.scene
        scene.input = seen = given._after(scene.input, scene.uses_mouse)
        if self.grab and (MOUSE not in seen._keys or not self.grab.alive):
            self.grab.release()
            self.grab = None
        elif self.grab:
            self.grab.move_to(seen.cursor)
        elif MOUSE in seen._keys - seen._before and not scene.uses_mouse:
            self.grab = self.world.grab(seen.cursor, reach=seen._reach)
        scene.update()
        self.world.step()
        self.steps += 1

    def _call(self, hook: Callable[[], None]) -> set[str]:
        """Call a hook, and return the tunables that it read. World settings from tuning win over the hook's."""
        before = self.settings()
        self.scene._reads = reads = set[str]()
        try:
            hook()
        finally:
            self.scene._reads = set()
        self.world = self.scene.world  # `build` may have made a world of its own.
        self.own_settings |= {name: value for name, value in self.settings().items() if value != before[name]}
        self._impose_settings()
        return reads

    def _impose_settings(self) -> None:
        values: Mapping[str, Any] = self.tuning.values
        for name in WORLD_SETTINGS.keys() & values.keys():
            setattr(self.world, name.removeprefix(WORLD_PREFIX), values[name])
