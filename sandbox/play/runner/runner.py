"""The `Runner`, which plays a scene without a window. The app, the command line and the tests all use it."""

import contextlib
import hashlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from sandbox.physics.base import checks
from sandbox.physics.base.checks import Floats
from sandbox.physics.base.vec2 import Point
from sandbox.physics.views import dimensions_of
from sandbox.physics.world import World
from sandbox.play.history.actions import Stroke
from sandbox.play.history.log import Log
from sandbox.play.history.recording import Recording, engine_version, read_recording, write_recording
from sandbox.play.history.timeline import Timeline
from sandbox.play.history.what_if import WhatIf, adapt_log, retune_at_mark
from sandbox.play.loading.catalog import resolve_scene
from sandbox.play.loading.level_file import LevelFile, level_text
from sandbox.play.loading.loader import Program, file_of, program_of
from sandbox.play.reloading.live_edits import live_revision
from sandbox.play.reloading.program_watch import ProgramWatch
from sandbox.play.runner.time_control import Playback, TimeControl, log
from sandbox.play.scene.errors import SceneError
from sandbox.play.scene.input import Input
from sandbox.play.scene.scene import Scene, scene_dimensions
from sandbox.play.tuning.tuning import Tuning, TuningSource

MEMORY = checks.Range(0.01, 1e6, positive=True)
NO_INPUT = Input()


class Runner:
    """Plays a scene without a window, for example in a test.

    `scene` is a scene's name, path or class. `values` sets its tunables and world settings, and `seed` seeds its `rng`.
    `memory` is the maximum size of the history that `seek` uses, in megabytes.

    An unknown scene, an unknown tunable or an invalid value raises an exception. A mistake in the scene's own files
    does not raise. The runner logs that mistake, and stores it in `error`. After a bad edit, the last good version
    keeps running until `poll` finds a fix.
    """

    def __init__(
        self,
        scene: str | Path | type[Scene],
        *,
        values: Mapping[str, Any] | None = None,
        seed: int = 0,
        memory: float = 256,
    ) -> None:
        budget = int(1e6 * checks.number("memory", memory, MEMORY))
        self._seed = checks.integer("seed", seed, 0, 2**63 - 1)
        self._pending = dict(values or {})  # These values wait until a scene has loaded to check them against.
        self._watch: ProgramWatch | None = None
        self._scene_type: type[Scene] | None = None
        self._file: Path | None = None
        if isinstance(source := resolve_scene(scene), Path):
            self._file, self._watch = source, ProgramWatch()
        else:
            self._file, self._scene_type = file_of(source), source
        self._source = TuningSource(self._file) if self._file else None
        self._level = LevelFile(self._file) if self._watch and self._file else None
        self._tuning = Tuning()
        self._time = TimeControl(budget, self._file, self._sync_tuning)
        self._load(strict=True)

    @property
    def scene(self) -> Scene:
        """The running scene. Each restart creates a new scene object."""
        return self._time.run.scene

    @property
    def world(self) -> World:
        """The running scene's world."""
        return self._time.run.world

    @property
    def steps(self) -> int:
        """The number of steps from the last start to the present state. Rewinding lowers it."""
        return self._time.run.steps

    @property
    def end(self) -> int:
        """The last recorded step, which is as far as `seek` can go. After rewinding, it is greater than `steps`."""
        return self._time.timeline.log.end

    @property
    def parted(self) -> int | None:
        """The first step at which a replay differed from the original run or recording, or None."""
        return self._time.timeline.diverged_at

    @property
    def plots(self) -> dict[str, Floats]:
        """The scene's curves, by name. Each has a value for every step up to `steps`, or NaN if none was plotted."""
        plots = self._time.timeline.plots
        return {name: checks.read_only(plots.between(name, 0, self.steps)) for name in plots.names}

    @property
    def hints(self) -> tuple[str, ...]:
        """The messages about likely mistakes that have come up so far. Each appears once, and is also logged."""
        return tuple(hint.text for hint in self._time.hints.values())

    def step(self, input: Input | None = None) -> bool:
        """Call the scene's `update` with this input, and then step the world.

        After rewinding, this discards the later recorded steps. Return False if an error has stopped the scene.
        """
        if input is not None and not isinstance(input, Input):
            raise TypeError(f'input must be an Input, such as Input(keys=["space"]); got {checks.shown(input)}')
        return self._time.step(input or NO_INPUT)

    def seek(self, step: int) -> None:
        """Rewind or advance to a recorded step, up to `end`.

        This restores the world, the scene's attributes and the tunables to their state at that step.

        The run before the last restart is kept. A negative step counts back from its end, and makes it the present run.
        The steps beyond `end` then lead to the later run again.
        """
        self._time.seek(checks.integer("step", step, *self._time.runs.reach(self._time.timeline)))

    def what_if(self, mark: int | None = 0) -> None:
        """Switch on What if from the step `mark`, or switch it off if `mark` is None.

        While What if is on, each change of a value replays the recorded input from `mark` to `end`. The replay starts
        at step 0 after an edit to the code, or after a change to a tunable that restarts the scene.
        """
        if mark is None:
            self._time.what_if = None
            return
        self._time.timeline.mark = checks.integer("mark", mark, self._time.timeline.log.first, self.end)
        self._time.what_if = WhatIf(mark, dimensions_of(self.world), self._time.what_if)
        self._time.seek(self.end)

    def use(self, tool: str, *points: Point, reach: float = 0.1) -> None:
        """Drag a mouse tool through some points, as in `use("cut", a, b)`. `reach` is the pick radius, in metres.

        The tools are "cut", "pin", "blast", "delete", "box", "circle", "polygon", "hinge", "rope" and "spring". Raise
        ValueError if the tool cannot be used at those points, or if its change was undone because it broke the scene.
        """
        self._time.do(Stroke(tool, points, reach, by_mass=tool == "hinge"))  # type: ignore[arg-type]

    @property
    def values(self) -> dict[str, Any]:
        """The value of each tunable and world setting, by name. The settings have names such as `world.gravity`."""
        return {**self._time.run.values, **self._time.run.settings()}

    @property
    def error(self) -> SceneError | None:
        """The present mistake in the scene's code, its tuning file or its level file, or None."""
        return self._time.error or self._tuning.error or (self._level.error if self._level else None)

    def set(self, /, **values: Any) -> None:
        """Change tunables, as in `set(friction=0.2)`, or world settings, as in `set(**{"world.dt": 0.01})`.

        The scene restarts if a changed tunable is read by `build` and not by `tune`.
        """
        if self._scene_type is None:
            self._pending |= values
            return
        self._time.stop_seeking()
        self._apply(self._tuning.with_values(values), forced=bool(values.keys() - self._tuning.tunables.keys()))

    def restart(self, *, keep_saved: bool = True) -> None:
        """Build the scene again, with its present values and the same seed. `seek` can go back to the old run.

        The scene's `saved` carries over from the present step, unless `keep_saved` is False.
        """
        if self._scene_type and checks.flag("keep_saved", keep_saved):
            self._time.restart(self._scene_type, self._tuning.values, self._seed, Input())
        elif self._scene_type:
            self._time.start(self._scene_type, Log(self._tuning.values, self._seed, Input()))

    def poll(self) -> bool:
        """Reload any of the scene's files that have been edited, and return True if there were any.

        The files are the scene's own, its tuning and level files, its helper modules, and the data files that it has
        read. An edit to functions that do not run before the first step, such as `update` and `draw`, does not restart
        the scene.
        """
        changed = False
        if self._source and (file := self._source.poll(self._tuning)):
            changed = True
            if self._scene_type:
                self._time.stop_seeking()
                self._apply(self._tuning.with_file(file))
        if self._level and self._level.poll():
            changed = True
            self._apply_level()
        if self._watch and self._watch.poll():
            changed = True
            if not self._edit_live(self._watch.sources):
                self._load()
        return changed

    def save(self) -> None:
        """Write the values that were changed with `set` into the tuning file, keeping its comments."""
        if self._source is None:
            raise SceneError("this scene has no file to keep a tuning file beside")
        self._source.save(self._tuning)
        self._tuning = replace(self._tuning, saved={**self._tuning.saved, **self._tuning.unsaved}, unsaved={})
        self.poll()

    def save_recording(self, file: str | Path) -> None:
        """Write the run so far to a JSON file, which `sandbox replay` and `load_recording` can read."""
        recorded = self._time.timeline.log
        write_recording(Recording(self._name, self._source_hash(recorded), engine_version(), recorded), Path(file))
        if recorded.revision is not self._time.run.revisions.newest:
            text = "the code was edited during this run, and its recording will replay with the new code"
            self._time.hint(text, "edited_recording")

    def load_recording(self, file: str | Path) -> None:
        """Restart the scene with a recording's seed, values, `saved` and input.

        Call `seek(runner.end)` to replay it. `parted` then gives the first step that differs from the recording.
        If a step differs and another version of the sandbox made the recording, a hint names both versions. Raise
        ValueError if the file is not a recording.
        """
        self._play_back(read_recording(Path(file)))

    @property
    def _name(self) -> str:
        return self._file.stem if self._watch and self._file else type(self.scene).__name__

    def _play_back(self, recording: Recording, overrides: Mapping[str, Any] | None = None) -> None:
        """Restart with a recording's log. `overrides` replace recorded values, and invalid ones are left out."""
        if self._scene_type is None:
            return
        recorded, tuning = recording.log, Tuning().for_scene(self._scene_type)
        for name in sorted(name for name, value in recorded.values.items() if not tuning.accepts(name, value)):
            text = f'the scene no longer takes the recorded value of "{name}", so that is left out'
            self._time.hint(text, "recorded_value")
        overridden = {tuning.name_for(name) for name in overrides or ()}
        replayed = adapt_log(recorded, tuning.with_unsaved(recorded.values).with_values(overrides or {}), overridden)
        if not overrides:
            replayed.fingerprints, replayed.is_legacy = recorded.fingerprints[:], recorded.is_legacy
        self._time.what_if, self._seed = None, recorded.seed
        if self._time.start(self._scene_type, replayed):
            self._time.playback = Playback(recording.engine, recording.source != self._source_hash(replayed))
            self._tuning = replace(self._tuning, error=None)  # A recording does not use the tuning file.
            self._sync_tuning()

    def _source_hash(self, run_log: Log) -> str:
        """Return a hash of the scene's source and level as they were when a run began, whatever the line endings."""
        program, source = program_of(type(self.scene)), b""
        if program and run_log.revision:
            source = run_log.revision.sources.get(program.file) or program.sources[program.file] or b""
        if level := self._time.run.document:
            source += level_text(level).encode()
        return hashlib.sha256(b"\n".join(source.splitlines())).hexdigest()[:16]

    def _apply_level(self) -> None:
        """Restart the scene if its level has changed. With What if on, the input is replayed over the new level."""
        if self._scene_type:
            self._time.stop_seeking()
            self._apply(self._tuning)

    def _sync_tuning(self) -> None:
        """Make the tuning match the values that the run has at its present step."""
        self._tuning = self._tuning.with_unsaved(self._time.run.values)

    def _edit_live(self, sources: Mapping[Path, bytes | None]) -> bool:
        """Give the running scene the functions of some edited sources. Return False if the scene must restart instead.

        With What if on, every edit restarts the scene, so that the input is replayed with the new code.
        """
        program = self._time.run.program
        if not program or program.files_read.is_outdated or self._time.what_if or not program.sources[program.file]:
            return False
        running = program.newest_sources
        edited = {file: sources[file] or b"" for file in program.sources if sources[file] != running.get(file)}
        if revision := live_revision(program, edited):
            self._time.revise(revision, self._load)
            if self._scene_type is not type(self.scene):  # An earlier edit failed, and the older scene came back.
                self._adopt(type(self.scene))
        return revision is not None

    def _load(self, strict: bool = False) -> None:
        """Run the scene's file again and start its scene. An invalid pending value raises only if `strict` is set."""
        scene_type = self._scene_type
        if self._watch and self._file:
            sources = {file: text for file, text in self._watch.sources.items() if text is not None}
            program = Program(self._file, sources, is_editable=True)
            program.level = self._level or program.level
            self._watch.follow(self._time.run.program if scene_type else None, program)
            try:
                scene_type = program.load()
            except SceneError as error:
                self._time.report(error)
                self._time.load_error = error
                return
        assert scene_type is not None
        self._adopt(scene_type, strict)

    def _adopt(self, scene_type: type[Scene], strict: bool = False) -> None:
        """Give a scene's class its values, and start the scene unless it is the running one."""
        self._time.load_error, self._time.is_3d = None, scene_dimensions(scene_type) == 3
        tuning = self._tuning.for_scene(scene_type)
        if self._source:
            tuning = tuning.with_file(self._source.read())
        with contextlib.suppress(*(() if strict else (TypeError, ValueError))):
            tuning = tuning.with_values(self._pending)
        previous = (self.steps == 0 and self._time.fallback) or (None if self._time.is_halted else self._time.timeline)
        self._scene_type, self._pending = scene_type, {}
        self._apply(tuning, fallback=None if type(self.scene) is scene_type else previous)

    def _apply(
        self, tuning: Tuning, afresh: bool = False, forced: bool = False, fallback: Timeline | None = None
    ) -> None:
        """Give the scene new values: by a restart if a changed value needs one, and otherwise while it runs.

        With What if on, the log is replayed with the new values. `afresh` always restarts the scene, with nothing in
        its `saved`. `forced` retunes it even if no value has changed. `fallback` is the run to return to if the
        restarted scene soon fails.
        """
        assert self._scene_type is not None
        if tuning.error and str(tuning.error) != str(self._tuning.error):
            log.error("%s", tuning.error)
        # During a replay the run has the values of a past step, so compare with the user's last values instead.
        old, new = self._time.run.values if self._time.goal is None else self._tuning.values, tuning.values
        self._tuning, timeline = tuning, self._time.timeline
        changes = {name: new.get(name) for name in sorted({*old, *new}) if old.get(name) != new.get(name)}
        restart = afresh or type(self.scene) is not self._scene_type or any(map(self._time.run.restarts_on, changes))
        restart |= self._level is not None and self._level.document is not self._time.run.document
        if self._time.what_if and "world.dt" in changes:
            text = "inputs are replayed step by step, so at another step rate they come at other times"
            self._time.hint(text, "step_rate")
        same_dimensions = scene_dimensions(self._scene_type) == dimensions_of(self.world)
        if restart and self._time.what_if and same_dimensions and not timeline.log.first:
            self._time.start(self._scene_type, adapt_log(timeline.log, tuning, set(changes)), fallback, compared=True)
        elif afresh:
            self._time.start(self._scene_type, Log(new, self._seed, Input()), fallback)
        elif restart:
            self._time.restart(self._scene_type, new, self._seed, Input(), fallback)
        elif changes and self._time.what_if:
            self._time.what_if.keep_as_ghost(timeline)
            retune_at_mark(timeline, changes)
            self._time.replay()
        elif changes or forced:
            self._time.retune(changes)
            self._tuning = tuning  # Stopping a replay has overwritten the tuning with that step's values.
        elif not self._time.is_halted:
            self._time.error = self._time.load_error
