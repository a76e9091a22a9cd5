"""Running a scene without a window. The app, the command line and the tests all drive this class."""

import contextlib
import inspect
import logging
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from sandbox.physics import checks
from sandbox.physics.world import World
from sandbox.play.canvas import Canvas
from sandbox.play.catalog import find_scene
from sandbox.play.faults import SCENE_FAULTS, SceneError, blame
from sandbox.play.input import Input
from sandbox.play.loader import load_scene
from sandbox.play.run import Run
from sandbox.play.scene import Scene, tunables_of
from sandbox.play.tuning import Tuning, TuningSource
from sandbox.play.watch import Watch, read_or_none

PROBATION_STEPS = 60
"""If an edited scene fails within this many steps, the version before it comes back."""

log = logging.getLogger("sandbox")


class _Blank(Scene):
    def build(self) -> None:
        """Nothing: it stands in for a scene that has not yet been built without an error."""


class Runner:
    """Runs a scene, given by name, path or class, with `values` for its tunables and a `seed` for its `rng`.

    An unknown scene, tunable or value raises. A mistake in the scene's own files does not: it is logged
    and kept in `error`, the last good version stays, and the next good save recovers.
    """

    def __init__(
        self, scene: str | Path | type[Scene], *, values: Mapping[str, Any] | None = None, seed: int = 0
    ) -> None:
        self._seed = checks.integer("seed", seed, 0, 2**63 - 1)
        self._pending = dict(values or {})  # until there is a scene to check them against
        self._fault: SceneError | None = None
        self._broken: SceneError | None = None  # why the file, as it is now, does not load
        self._halted = True
        self._fallback: Run | None = None
        self._watch: Watch | None = None
        self._kind: type[Scene] | None = None
        self._file: Path | None = None
        if isinstance(scene, str | Path):
            self._file = find_scene(scene)
            self._watch = Watch(read_or_none(self._file))
        elif isinstance(scene, type) and issubclass(scene, Scene):
            self._kind = scene
            with contextlib.suppress(OSError, TypeError):  # A class typed at a prompt has no file.
                self._file = Path(inspect.getfile(scene))
        else:
            raise TypeError(f"scene must be a name, a path or a Scene class, got {checks.shown(scene)}")
        self._source = TuningSource(self._file) if self._file else None
        self._run = Run(_Blank, Tuning(), self._seed)
        self._wanted = Tuning()
        self._load(strict=True)

    @property
    def scene(self) -> Scene:
        """The running scene. A restart makes a new one."""
        return self._run.scene

    @property
    def world(self) -> World:
        """The running scene's world."""
        return self._run.world

    @property
    def steps(self) -> int:
        """Steps taken since the last start."""
        return self._run.steps

    @property
    def values(self) -> dict[str, Any]:
        """Every tunable by name, and the world's settings as `world.gravity` and so on."""
        return self._run.tuning.values | self._run.settings()

    @property
    def error(self) -> SceneError | None:
        """What is wrong with the scene or its tuning file now, or None."""
        return self._fault or self._wanted.error

    def step(self, input: Input | None = None) -> bool:
        """Update the scene and step its world. Returns False if an error has stopped the scene."""
        if input is not None and not isinstance(input, Input):
            raise TypeError(f'input must be an Input, such as Input(keys=["space"]); got {checks.shown(input)}')
        if self._halted:
            return False
        try:
            self._run.step(input or Input())
        except SCENE_FAULTS as error:
            self._halted = not self._fail(error)
            return False
        if self.steps >= PROBATION_STEPS:
            self._fallback = None
        if self.scene._wants_restart:
            fault, last = self._fault, self.scene.input
            self.scene._wants_restart = False
            if self._start(type(self.scene), self._run.tuning):
                self._fault, self.scene.input = fault, last  # A key that is still down is not pressed anew.
        return True

    def set(self, /, **values: Any) -> None:
        """Change tunables, or world settings with `**{"world.dt": ...}`. The scene restarts if it has to."""
        if self._kind is None:
            self._pending |= values
            return
        self._apply(self._wanted.with_values(values), forced=bool(values.keys() - self._wanted.tunables.keys()))

    def restart(self) -> None:
        """Build the scene again, with its present values and the same seed."""
        if self._kind:
            self._apply(self._wanted, restart=True)

    def poll(self) -> bool:
        """Pick up edits to the scene's file and its tuning file. Returns whether there were any."""
        changed = False
        if self._source and (file := self._source.poll(self._wanted)):
            changed = True
            if self._kind:
                self._apply(self._wanted.with_file(file))
        if self._watch and self._file:
            contents = read_or_none(self._file)
            if self._watch.is_new(contents) and (contents or self._watch.settled):
                self._watch.accepted, changed = contents, True
                self._load()
        return changed

    def save(self) -> None:
        """Write the values that were changed with `set` into the tuning file, keeping its comments."""
        if self._source is None:
            raise SceneError("this scene has no file to keep a tuning file beside")
        self._source.save(self._wanted.unsaved)
        self._wanted = replace(self._wanted, saved={**self._wanted.saved, **self._wanted.unsaved}, unsaved={})
        self.poll()

    def _draw(self) -> Canvas:
        canvas = Canvas()
        try:
            self.scene.draw(canvas)
        except SCENE_FAULTS as error:
            self._fail(error)
        return canvas

    def _load(self, strict: bool = False) -> None:
        """Run the scene's file again, and start what it defines."""
        kind = self._kind
        if self._watch and self._file:
            try:
                kind = load_scene(self._file, self._watch.accepted)
            except SceneError as error:
                self._report(error)
                self._broken = error
                return
        assert kind is not None
        self._broken = None
        tuning = self._wanted.with_tunables(tunables_of(kind))
        if self._source:
            tuning = tuning.with_file(self._source.read())
        with contextlib.suppress(*(() if strict else (TypeError, ValueError))):
            tuning = tuning.with_values(self._pending)
        previous = self._fallback if self._fallback and self.steps == 0 else (None if self._halted else self._run)
        self._kind, self._pending = kind, {}
        self._apply(tuning, restart=True)
        if type(self.scene) is kind:
            self._fallback = previous

    def _apply(self, tuning: Tuning, restart: bool = False, forced: bool = False) -> None:
        """Bring the scene to these values: by a restart if one that changed needs it, and otherwise live."""
        assert self._kind is not None
        if tuning.error and str(tuning.error) != str(self._wanted.error):
            log.error("%s", tuning.error)
        self._wanted, run = tuning, self._run
        old, new = run.tuning.values, tuning.values
        changed = [name for name in {*old, *new} if old.get(name) != new.get(name)]
        if restart or type(run.scene) is not self._kind or any(map(run.restarts_on, changed)):
            self._start(self._kind, tuning)
            return
        before = run.tuning
        try:
            if changed or forced:
                run.retune(tuning)
                self._halted = False
            if not self._halted:
                self._fault = self._broken
        except SCENE_FAULTS as error:
            self._report(error)
            with contextlib.suppress(*SCENE_FAULTS):
                run.retune(before)

    def _start(self, kind: type[Scene], tuning: Tuning) -> bool:
        try:
            self._run = Run(kind, tuning, self._seed)
        except SCENE_FAULTS as error:
            self._report(error)
            return False
        self._fault, self._halted = self._broken, False
        return True

    def _fail(self, error: BaseException) -> bool:
        """Report an error of the running scene. Returns whether an earlier version could take its place."""
        self._report(error)
        if self._fallback is None:
            return False
        self._run, self._fallback = self._fallback, None
        return True

    def _report(self, error: BaseException) -> None:
        fault = blame(error, self._file)
        if str(fault) != str(self._fault):
            log.error("%s", fault)
        self._fault = fault
