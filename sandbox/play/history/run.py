"""One run of a scene, from `build` until the scene is restarted or replaced."""

from collections.abc import Callable, Mapping
from contextlib import nullcontext
from typing import Any

import numpy as np

from sandbox.physics.base import checks
from sandbox.physics.base.errors import warn
from sandbox.physics.bodies.body import Body
from sandbox.physics.bodies.interpolation import interpolated_poses
from sandbox.physics.kit.grab import Grab
from sandbox.physics.views import dimensions_of, state_of
from sandbox.physics.world_base import WorldBase
from sandbox.play.history.drawn import Drawn
from sandbox.play.history.hints import CHECK_STEPS, HintChecker, check_names_as_tags
from sandbox.play.history.level_run import level_file_of, load_level, pour_level
from sandbox.play.loading.level_file import LevelFile
from sandbox.play.loading.loader import program_of
from sandbox.play.loading.revisions import Revisions
from sandbox.play.scene.camera import Camera
from sandbox.play.scene.canvas import Canvas, commands_of
from sandbox.play.scene.declarations import keys_of
from sandbox.play.scene.errors import locate_error
from sandbox.play.scene.input import MOUSE, Input, KeyUse
from sandbox.play.scene.saved import saved_from_data
from sandbox.play.scene.scene import Scene, scene_dimensions
from sandbox.play.scene.sounds import Sound
from sandbox.play.scene.timer import Clock
from sandbox.play.scene.tunables import WORLD_PREFIX, WORLD_SETTINGS
from sandbox.play.tools.pointing import drag, grab_target, stir_liquids


class Run:
    """A built scene and its world. This class calls the scene's hooks, and lets their exceptions pass to the caller."""

    def __init__(
        self, scene_type: type[Scene], values: Mapping[str, Any], seed: int, held: Input, saved: Mapping[str, Any]
    ) -> None:
        """Build a scene. `saved` is the JSON data of the values with which its `saved` starts."""
        self.program = program_of(scene_type)
        self.revisions = self.program.revisions if self.program else Revisions()
        self.revision = self.revisions.newest
        """The revision of the scene's code that takes the next step. After rewinding, it may be an older one."""
        self.scene = scene = scene_type.__new__(scene_type)
        self.world = scene_type._world_type()
        self.values = values
        self.steps = 0
        self.grab: Grab | None = None
        self.own_settings = self.settings()
        """The world settings as the scene assigned them, before any tuning overrides them."""
        self.key_use = KeyUse(keys_of(scene_type))
        self.saved = scene._saved_across_restarts = saved_from_data(saved)
        scene.world, scene.input, scene.camera = self.world, Input(), Camera(scene_dimensions(scene_type))
        scene.input._use = self.key_use
        scene.rng, scene._values, scene._plotted, scene._sounds = np.random.default_rng(seed), values, {}, []
        scene._clock, scene._reads = Clock(self.world), set()
        self._hint_checker = HintChecker()
        self._tune_reads: set[str] = set()
        self.drawn, level_file = Drawn(), level_file_of(scene_type)
        self.document = level_file.document if level_file else None
        """The level that the run was built with, if the scene has one."""
        self._load_level(level_file)
        self._build_reads = self._call(scene.__init__) | self._call(scene.build)  # type: ignore[misc]
        if self.level_builder and self.level_builder.world is not self.world:  # `build` has made a world of its own.
            self._load_level(level_file)
        if self.level_builder and level_file:
            pour_level(self.level_builder, level_file)
        self.retune(values)
        # A key that is already down is not a new press.
        scene.input = held._after(held, scene.uses_mouse, self.key_use)

    @property
    def time(self) -> float:
        """The simulated time since the start, in seconds, over all the worlds that the scene has had."""
        return self.scene._clock.time

    def settings(self) -> dict[str, Any]:
        """Return the world's present settings, by names such as `world.gravity`."""
        return {name: getattr(self.world, name.removeprefix(WORLD_PREFIX)) for name in WORLD_SETTINGS}

    def restarts_on(self, name: str) -> bool:
        """Return True if changing a tunable needs a restart, because `build` read it and `tune` did not."""
        return name in self._build_reads and name not in self._tune_reads

    def retune(self, values: Mapping[str, Any]) -> None:
        """Replace the running scene's values, and call its `tune`."""
        for name in WORLD_SETTINGS.keys() & self.values.keys() - values.keys():
            setattr(self.world, name.removeprefix(WORLD_PREFIX), self.own_settings[name])
        self.values = self.scene._values = values
        self._override_settings()
        before, is_first = dict(self.own_settings), not self._tune_reads
        self._tune_reads |= self._call(self.scene.tune)
        for name in sorted(before.keys() & values.keys()):
            if not is_first and before[name] != self.own_settings[name]:
                text = f"tune() changes {name}, but the value from the panel, the tuning file or --set wins over that"
                warn(text, "overridden_setting")

    def grab_target_for(self, given: Input) -> tuple[Body, Any] | None:
        """Return the body and the point that this input would grab, or None if it does not start a grab."""
        scene = self.scene
        if scene.uses_mouse or MOUSE not in given._keys - scene.input._keys:
            return None
        return grab_target(self.world, given._after(scene.input, False, self.key_use))

    def release_grab(self) -> None:
        if self.grab:
            self.grab.release()
            self.grab = None

    def step(self, given: Input) -> None:
        """Move or release the grab or stir a liquid, call the scene's `update`, and step the world."""
        scene = self.scene
        before = scene.input
        scene.input = given._after(before, scene.uses_mouse, self.key_use)
        if self.grab and self.grab.alive and MOUSE in given._keys:
            drag(self.grab, scene.input)
        elif self.grab:
            self.release_grab()
        elif MOUSE in given._keys and MOUSE in before._keys and not scene.uses_mouse and self.world.liquids:
            stir_liquids(self.world, before, scene.input)
        if self.program:
            self.program.activate()
        if self.revision is self.revisions.newest:  # The newest is in force already, and a `with` block takes time.
            self._update_and_step_world()
        else:
            with self.revisions.using(self.revision):
                self._update_and_step_world()
        self.steps += 1

    def _update_and_step_world(self) -> None:
        if self.scene._level:
            self.scene._level.level.drive(self.scene.input)
            if self.steps == CHECK_STEPS - 1 and self.document and self.program:
                check_names_as_tags(self.world, self.document, self.program.newest_sources.values())
        self.scene.update()
        if self.scene.world is not self.world:
            self._adopt_world()
        self._hint_checker.step(self.world, self.steps)

    @property
    def wants_restart(self) -> bool:
        """Whether the scene has asked to restart."""
        return self.scene._wants_restart

    @wants_restart.setter
    def wants_restart(self, is_wanted: bool) -> None:
        self.scene._wants_restart = is_wanted

    def take_output(self) -> tuple[dict[str, float], list[Sound]]:
        """Return the values that the scene has plotted and the sounds that it has asked for, and clear both."""
        output, self.scene._plotted, self.scene._sounds = (self.scene._plotted, self.scene._sounds), {}, []
        return output

    def draw(self, canvas: Canvas, blend: float = 1.0) -> None:
        """Let the scene draw, with its bodies interpolated by `blend` between the last two steps."""
        is_drawing = getattr(self.scene.draw, "__func__", None) is not Scene.draw
        with interpolated_poses(state_of(self.world), blend if is_drawing else 1.0):
            self._draw(canvas)

    def _draw(self, canvas: Canvas) -> None:
        """Call the newest `draw`, so that an edit to it shows at every step of the timeline.

        That code may need state that only the newest `update` sets. If it fails, the step's own `draw` is called.
        """
        if self.program:
            self.program.activate()
        try:
            self.scene.draw(canvas)
        except Exception as error:
            if self.revision is self.revisions.newest:
                raise
            cause = locate_error(error, self.program.file if self.program else None)
            text = f"the steps from before the edit keep their old draw, as the new one fails there ({cause})"
            warn(text, "old_draw")
            commands_of(canvas).clear()
            with self.revisions.using(self.revision):
                self.scene.draw(canvas)

    def dry_run(self) -> None:
        """Call `tune`, `update` and `draw` to see whether they raise. The caller must restore the run afterwards."""
        scene = self.scene
        scene.input = scene.input._after(scene.input, scene.uses_mouse, self.key_use)
        scene.tune()
        scene.update()
        scene.draw(Canvas(dimensions=dimensions_of(self.world)))

    def _load_level(self, file: LevelFile | None) -> None:
        """Add the scene's level to its world. Tuned world settings override the level's."""
        self.level_builder = load_level(self.scene, file)
        if self.level_builder:
            self.own_settings = self.settings()
        self._override_settings()

    def _call(self, hook: Callable[[], None]) -> set[str]:
        """Call a hook, and return the names of the tunables that it read. Tuned world settings override the hook's."""
        before, reads = self.settings(), self.scene._reads
        reads.clear()
        if self.program:
            self.program.activate()
        recording = self.program.setup_calls.recording() if self.program else nullcontext()
        with self.revisions.using(self.revision), recording:
            hook()
        if self.scene.world is not self.world:
            self._adopt_world()
        else:
            self.own_settings |= {name: value for name, value in self.settings().items() if value != before[name]}
            self._override_settings()
        return set(reads)

    def _adopt_world(self) -> None:
        """Go on with the world that a hook has assigned to the scene."""
        world = self.scene.world
        if not isinstance(world, WorldBase) or (self.steps and dimensions_of(world) != dimensions_of(self.world)):
            raise TypeError(f"self.world must be a {type(self.world).__name__}, got {checks.shown(world)}")
        self.release_grab()
        self.world, self._hint_checker = world, HintChecker()
        self.scene._clock.continue_in(world)
        self.own_settings = self.settings()
        self._override_settings()

    def _override_settings(self) -> None:
        """Assign the tuned settings to the world. In 3D, a gravity of two numbers gets a z of zero."""
        for name in WORLD_SETTINGS.keys() & self.values.keys():
            value = self.values[name]
            lacks_z = isinstance(value, tuple) and len(value) < dimensions_of(self.world)
            setattr(self.world, name.removeprefix(WORLD_PREFIX), (*value, 0.0) if lacks_z else value)
