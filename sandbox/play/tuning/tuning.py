"""A scene's values: its defaults, then its tuning file, then what was set by hand."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import platformdirs

from sandbox.physics.base.errors import suggestion
from sandbox.play.scene import resources
from sandbox.play.scene.catalog import is_bundled, match_case
from sandbox.play.scene.errors import SceneError
from sandbox.play.scene.scene import Scene, scene_dimensions, tunables_of
from sandbox.play.scene.tunables import COMMA_ADVICE, WORLD_PREFIX, WORLD_SETTINGS, Tunable
from sandbox.play.tuning.tuning_file import TuningFile
from sandbox.play.tuning.watch import Watch, read_or_none


@dataclass(frozen=True)
class Tuning:
    """One consistent set of values. A change makes a new one, so a change that fails is simply dropped."""

    tunables: Mapping[str, Tunable] = field(default_factory=dict)
    saved: Mapping[str, Any] = field(default_factory=dict)
    unsaved: Mapping[str, Any] = field(default_factory=dict)
    error: SceneError | None = None
    """What was wrong with the tuning file."""
    dimensions: int = 2

    @property
    def values(self) -> dict[str, Any]:
        """Every tunable, and the world settings that were given."""
        return {name: item.default for name, item in self.tunables.items()} | {**self.saved, **self.unsaved}

    def name_for(self, written: str) -> str:
        return match_case(written, [*self.tunables, *WORLD_SETTINGS])

    def check(self, name: str, value: Any) -> Any:
        known, name = {**self.tunables, **WORLD_SETTINGS}, self.name_for(name)
        if name not in known:
            raise ValueError(f'no tunable "{name}"{self._advice(name)}')
        checked = known[name].check(value)
        if isinstance(checked, tuple) and len(checked) > self.dimensions:
            raise ValueError(f"{name} must be two numbers, got three; {COMMA_ADVICE}")
        return checked

    def accepts(self, name: str, value: Any) -> bool:
        return bool(self.checked({name: value}))

    def checked(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Those that fit the scene. None fits a world setting, and takes it back to the scene's own."""
        unset = [self.name_for(name) for name, value in values.items() if value is None]
        return self._split_valid(values)[0] | {name: None for name in unset if name in WORLD_SETTINGS}

    def showing(self, values: Mapping[str, Any]) -> "Tuning":
        """With exactly these values set by hand, as at an earlier moment of a run."""
        return replace(self, unsaved={}).with_values(self._split_valid(values)[0])

    def with_values(self, values: Mapping[str, Any]) -> "Tuning":
        """With values set by hand. One that is set back to what is saved no longer counts as unsaved."""
        base = replace(self, unsaved={}).values
        merged = {**self.unsaved, **{self.name_for(name): self.check(name, value) for name, value in values.items()}}
        return replace(self, unsaved={name: value for name, value in merged.items() if base.get(name) != value})

    def for_scene(self, kind: type[Scene]) -> "Tuning":
        """For a new or edited scene. Values that do not fit it are dropped."""
        empty = Tuning(tunables_of(kind), dimensions=scene_dimensions(kind))
        return replace(empty, saved=empty._split_valid(self.saved)[0], unsaved=empty._split_valid(self.unsaved)[0])

    def with_file(self, file: TuningFile | SceneError) -> "Tuning":
        """With a new version of the file. What was edited there wins over what was set by hand before."""
        if isinstance(file, SceneError):
            return replace(self, error=file)
        saved, errors = self._split_valid(file.values())
        if errors:  # A mistyped name is also a missing one, which must not fall back to its default.
            saved = {**self.saved, **saved}
        edited = {name for name in {*saved, *self.saved} if saved.get(name) != self.saved.get(name)}
        unsaved = {name: value for name, value in self.unsaved.items() if name not in edited}
        first = next((SceneError(cause, file.file, file.line_of(name)) for name, cause in errors.items()), None)
        return replace(self, saved=saved, unsaved=unsaved, error=first)

    def _split_valid(self, values: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, str]]:
        good, errors = {}, {}
        for name, value in values.items():
            try:
                if (meant := self.name_for(name)) in good:
                    raise ValueError(f'"{meant}" is set twice, as the case of its letters does not count; keep one')
                good[meant] = self.check(name, value)
            except (TypeError, ValueError) as error:
                errors[name] = str(error)
        return good, errors

    def _advice(self, name: str) -> str:
        if name.removeprefix(WORLD_PREFIX) in self.tunables:
            return "; it belongs to the scene, above [world]"
        if WORLD_PREFIX + name in WORLD_SETTINGS:
            return f'; did you mean "{WORLD_PREFIX}{name}"? In a file it goes under [world]'
        advice = suggestion(name, [*self.tunables, *WORLD_SETTINGS])
        return advice if advice.endswith("?") else f"; remove it{advice.replace(';', ', or')}"


class TuningSource:
    """The tuning file of a scene: beside it, or in the user's own folder for an installed one."""

    def __init__(self, scene_file: Path) -> None:
        self._template = self.path = scene_file.with_suffix(".toml")
        if resources.INSTALLED and is_bundled(scene_file):
            self.path = platformdirs.user_config_path("physics-sandbox") / self.path.name
        self._watch = Watch(self._contents())

    def read(self) -> TuningFile | SceneError:
        """The version that was last accepted."""
        return self._parse(self._watch.accepted)

    def poll(self, tuning: Tuning) -> TuningFile | SceneError | None:
        """A new version, if there is one. One that lacks values may be half written, and has to settle first."""
        contents = self._contents()
        if not self._watch.is_new(contents):
            return None
        file = self._parse(contents)
        is_short = isinstance(file, TuningFile) and tuning.saved.keys() - map(tuning.name_for, file.values())
        if is_short and not self._watch.settled:
            return None
        self._watch.accepted = contents
        return file

    def save(self, tuning: Tuning) -> None:
        """Write the unsaved values into the file as it is now, so that an edit made meanwhile is kept."""
        file = TuningFile(self.path, self._contents())
        written = {tuning.name_for(name): name for name in file.values()}
        now = tuning.with_file(file)
        edited = now.saved.keys() - now.unsaved.keys()
        file.save({written.get(name, name): value for name, value in tuning.unsaved.items() if name not in edited})

    def _contents(self) -> bytes | None:
        contents = read_or_none(self.path)
        return read_or_none(self._template) if contents is None else contents

    def _parse(self, contents: bytes | None) -> TuningFile | SceneError:
        try:
            return TuningFile(self.path, contents)
        except SceneError as error:
            return error
