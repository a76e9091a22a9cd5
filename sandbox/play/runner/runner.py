"""Running a scene without a window. The app, the command line and the tests all drive this class."""

import contextlib
import hashlib
import inspect
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from sandbox.physics.base import checks
from sandbox.physics.views import dimensions_of
from sandbox.play.history.actions import Retune
from sandbox.play.history.log import Log
from sandbox.play.history.recording import Recording, engine_version, read_recording, write_recording
from sandbox.play.history.timeline import Timeline
from sandbox.play.history.what_if import adapted, retune_at_mark
from sandbox.play.runner.time_control import TimeControl, log
from sandbox.play.scene.catalog import find_scene
from sandbox.play.scene.errors import SCENE_FAULTS, SceneError
from sandbox.play.scene.input import Input
from sandbox.play.scene.loader import load_scene
from sandbox.play.scene.scene import Scene, scene_dimensions
from sandbox.play.tuning.tuning import Tuning, TuningSource
from sandbox.play.tuning.watch import Watch, read_or_none

MEMORY = checks.Range(0.01, 1e6, positive=True)


class Runner(TimeControl):
    """Runs a scene, given by name, path or class, with `values` for its tunables and a `seed` for its `rng`.

    It keeps up to `memory` megabytes of the run's past, for `seek`.

    An unknown scene, tunable or value raises. A mistake in the scene's own files does not: it is logged
    and kept in `error`, the last good version stays, and the next good save recovers.
    """

    def __init__(
        self,
        scene: str | Path | type[Scene],
        *,
        values: Mapping[str, Any] | None = None,
        seed: int = 0,
        memory: float = 256,
    ) -> None:
        super().__init__(int(1e6 * checks.number("memory", memory, MEMORY)))
        self._seed = checks.integer("seed", seed, 0, 2**63 - 1)
        self._pending = dict(values or {})  # until there is a scene to check them against
        self._watch: Watch | None = None
        self._kind: type[Scene] | None = None
        self._recorded_by = engine_version()  # the version that made the recording that is played
        self._is_edited = False  # the scene's file is not the one that made that recording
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
        self._wanted = Tuning()
        self._load(strict=True)

    @property
    def values(self) -> dict[str, Any]:
        """Every tunable by name, and the world's settings as `world.gravity` and so on."""
        return {**self._run.values, **self._run.settings()}

    @property
    def error(self) -> SceneError | None:
        """What is wrong with the scene or its tuning file now, or None."""
        return self._fault or self._wanted.error

    def set(self, /, **values: Any) -> None:
        """Change tunables, or world settings with `**{"world.dt": ...}`. The scene restarts if it has to."""
        if self._kind is None:
            self._pending |= values
            return
        self._apply(self._wanted.with_values(values), forced=bool(values.keys() - self._wanted.tunables.keys()))

    def restart(self) -> None:
        """Build the scene again, with its present values and the same seed. Its past is forgotten."""
        if self._kind:
            self._start(self._kind, Log(self._wanted.values, self._seed, Input()))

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
        self._source.save(self._wanted)
        self._wanted = replace(self._wanted, saved={**self._wanted.saved, **self._wanted.unsaved}, unsaved={})
        self.poll()

    def save_recording(self, file: str | Path) -> None:
        """Write the whole run so far as JSON, for `sandbox replay` and `load_recording`."""
        write_recording(Recording(self._name, self._source_hash(), engine_version(), self._timeline.log), Path(file))

    def load_recording(self, file: str | Path) -> None:
        """Restart with a recording's seed and values, and its inputs ahead: `seek(end)` replays them.

        `parted` tells where that goes another way. If another version made the recording, a hint then names both.
        A file that is not a recording raises `ValueError`.
        """
        self._play_back(read_recording(Path(file)))

    @property
    def _parting(self) -> str | None:
        """Where a recording has gone another way, and why it may have."""
        if self.parted is None or not self._is_playback:
            return None
        if self._is_of_another_version:
            cause = f"it was made by version {self._recorded_by}, and this is version {engine_version()}"
        elif self._is_edited:
            cause = "the scene has been edited since"
        else:
            cause = "the scene may depend on something outside it, or on the machine"
        return f"the replay parts from the recording at step {self.parted} of {self.end}; {cause}"

    @property
    def _is_of_another_version(self) -> bool:
        return self._recorded_by != engine_version()

    @property
    def _name(self) -> str:
        return self._file.stem if self._watch and self._file else type(self.scene).__name__

    def _play_back(self, recording: Recording, overrides: Mapping[str, Any] | None = None) -> None:
        """Recorded values that the scene no longer takes are left out, and `overrides` win over the rest."""
        if self._kind is None:
            return
        recorded, tuning = recording.log, Tuning().for_scene(self._kind)
        for name in sorted(name for name, value in recorded.values.items() if not tuning.accepts(name, value)):
            self._hint(f'the scene no longer takes the recorded value of "{name}", so that is left out')
        overridden = {tuning.name_for(name) for name in overrides or ()}
        replayed = adapted(recorded, tuning.showing(recorded.values).with_values(overrides or {}), overridden)
        if not overrides:
            replayed.fingerprints = recorded.fingerprints[:]
        self._what_if, self._seed = None, recorded.seed
        if self._start(self._kind, replayed):
            self._is_playback = True
            self._recorded_by, self._is_edited = recording.engine, recording.source != self._source_hash()
            self._wanted = replace(self._wanted, error=None)  # The tuning file has no part in it.
            self._show_values()

    def _arrived(self, is_new: bool) -> None:
        if self._is_of_another_version and (parting := self._parting):
            self._hint(parting)
        super()._arrived(is_new)

    def _source_hash(self) -> str:
        """The same whatever the line endings."""
        source = (self._watch.accepted if self._watch else None) or b""
        return hashlib.sha256(b"\n".join(source.splitlines())).hexdigest()[:16]

    def _show_values(self) -> None:
        self._wanted = self._wanted.showing(self._run.values)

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
        tuning = self._wanted.for_scene(kind)
        if self._source:
            tuning = tuning.with_file(self._source.read())
        with contextlib.suppress(*(() if strict else (TypeError, ValueError))):
            tuning = tuning.with_values(self._pending)
        previous = self._fallback if self._fallback and self.steps == 0 else (None if self._halted else self._timeline)
        self._kind, self._pending = kind, {}
        self._apply(tuning, restart=True, fallback=previous)

    def _apply(
        self, tuning: Tuning, restart: bool = False, forced: bool = False, fallback: Timeline | None = None
    ) -> None:
        """Bring the scene to these values: by a restart if one that changed needs it, and otherwise live."""
        assert self._kind is not None
        if tuning.error and str(tuning.error) != str(self._wanted.error):
            log.error("%s", tuning.error)
        # In the middle of a replay the run has the values of its own step, which the user has not asked to change.
        old, new = self._run.values if self._goal is None else self._wanted.values, tuning.values
        self._wanted, timeline = tuning, self._timeline
        changes = {name: new.get(name) for name in sorted({*old, *new}) if old.get(name) != new.get(name)}
        restart = restart or type(self.scene) is not self._kind or any(map(self._run.restarts_on, changes))
        if self._what_if and "world.dt" in changes:
            self._hint("inputs are replayed step by step, so at another step rate they come at other times")
        is_alike = scene_dimensions(self._kind) == dimensions_of(self.world)
        if restart and self._what_if and is_alike and not timeline.log.first:
            self._start(self._kind, adapted(timeline.log, tuning, set(changes)), fallback, compared=True)
        elif restart:
            self._start(self._kind, Log(new, self._seed, Input()), fallback)
        elif changes and self._what_if:
            self._what_if.retire(timeline)
            retune_at_mark(timeline, changes)
            self._travel(timeline.log.end)
        elif changes or forced:
            self._retune(changes)
        elif not self._halted:
            self._fault = self._broken

    def _retune(self, changes: dict[str, Any]) -> None:
        """If the scene's `tune` fails on them, it goes on as it was."""
        wanted = self._wanted
        if self._settle():
            with self._listening():
                try:
                    self._timeline.do(Retune(changes))
                    self._fault = self._broken
                except SCENE_FAULTS as error:
                    self._timeline.spoilt = True
                    self._settle()
                    self._report(error)
        self._wanted = wanted
