"""A scene's values. The tuning file overrides the defaults, and the values that the user sets override the file."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import platformdirs

from sandbox.physics.base.errors import suggestion
from sandbox.play import resources
from sandbox.play.loading.catalog import is_bundled, match_case
from sandbox.play.scene.errors import SceneError
from sandbox.play.scene.scene import Scene, scene_dimensions, tunables_of
from sandbox.play.scene.tunables import COMMA_ADVICE, WORLD_PREFIX, WORLD_SETTINGS, Tunable
from sandbox.play.tuning.tuning_file import TuningFile
from sandbox.play.watch import Watch, read_or_none


@dataclass(frozen=True)
class Tuning:
    """An immutable set of values for a scene. Each change returns a new set, so a failed change needs no undoing."""

    tunables: Mapping[str, Tunable] = field(default_factory=dict)
    saved: Mapping[str, Any] = field(default_factory=dict)
    """The values from the tuning file."""
    unsaved: Mapping[str, Any] = field(default_factory=dict)
    """The values that the user has set, and that are not yet in the tuning file."""
    error: SceneError | None = None
    """The first mistake in the tuning file, if it has one."""
    dimensions: int = 2

    @property
    def values(self) -> dict[str, Any]:
        """The value of every tunable, and of each world setting that the file or the user has set."""
        return {name: item.default for name, item in self.tunables.items()} | {**self.saved, **self.unsaved}

    def name_for(self, written: str) -> str:
        """Return the name of the tunable or world setting that `written` means, ignoring case."""
        return match_case(written, [*self.tunables, *WORLD_SETTINGS])

    def check(self, name: str, value: Any) -> Any:
        """Return a value converted to the type of the named tunable or world setting. Raise if either is invalid."""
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
        """Return only the values that are valid for the scene, converted to their types.

        None is valid for a world setting, and stands for the value that the scene itself assigns.
        """
        unset = [self.name_for(name) for name, value in values.items() if value is None]
        return self._split_valid(values)[0] | {name: None for name in unset if name in WORLD_SETTINGS}

    def with_unsaved(self, values: Mapping[str, Any]) -> "Tuning":
        """Return a copy whose unsaved values are replaced by the valid `values`, such as those of an earlier step."""
        return replace(self, unsaved={}).with_values(self._split_valid(values)[0])

    def with_values(self, values: Mapping[str, Any]) -> "Tuning":
        """Return a copy with more values set. A value that is set back to the file's or the default counts as saved."""
        base = replace(self, unsaved={}).values
        merged = {**self.unsaved, **{self.name_for(name): self.check(name, value) for name, value in values.items()}}
        return replace(self, unsaved={name: value for name, value in merged.items() if base.get(name) != value})

    def for_scene(self, scene_type: type[Scene]) -> "Tuning":
        """Return a copy for a new or edited scene class, without the values that are invalid for that class."""
        empty = Tuning(tunables_of(scene_type), dimensions=scene_dimensions(scene_type))
        return replace(empty, saved=empty._split_valid(self.saved)[0], unsaved=empty._split_valid(self.unsaved)[0])

    def with_file(self, file: TuningFile | SceneError) -> "Tuning":
        """Return a copy with a new version of the tuning file. A value edited there replaces any unsaved value."""
        if isinstance(file, SceneError):
            return replace(self, error=file)
        saved, errors = self._split_valid(file.values())
        if errors:  # Keep the old values, so that a tunable with a mistyped name does not revert to its default.
            saved = {**self.saved, **saved}
        edited = {name for name in {*saved, *self.saved} if saved.get(name) != self.saved.get(name)}
        unsaved = {name: value for name, value in self.unsaved.items() if name not in edited}
        first = next((SceneError(cause, file.file, file.line_of(name)) for name, cause in errors.items()), None)
        return replace(self, saved=saved, unsaved=unsaved, error=first)

    def _split_valid(self, values: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, str]]:
        """Return the valid values by name, and an error message for each invalid value by name."""
        valid, errors = {}, {}
        for name, value in values.items():
            try:
                if (key := self.name_for(name)) in valid:
                    raise ValueError(f'"{key}" is set twice, as the case of its letters does not count; keep one')
                valid[key] = self.check(name, value)
            except (TypeError, ValueError) as error:
                errors[name] = str(error)
        return valid, errors

    def _advice(self, name: str) -> str:
        """Return the end of the error message for an unknown name, which suggests a fix."""
        if name.removeprefix(WORLD_PREFIX) in self.tunables:
            return "; it belongs to the scene, above [world]"
        if WORLD_PREFIX + name in WORLD_SETTINGS:
            return f'; did you mean "{WORLD_PREFIX}{name}"? In a file it goes under [world]'
        advice = suggestion(name, [*self.tunables, *WORLD_SETTINGS])
        return advice if advice.endswith("?") else f"; remove it{advice.replace(';', ', or')}"


class TuningSource:
    """A scene's tuning file on disk, which is watched for edits.

    The file is beside the scene. A bundled scene of an installed package has its file in the user's config folder
    instead, and the bundled file is read until that one exists.
    """

    def __init__(self, scene_file: Path) -> None:
        self._template = self.path = scene_file.with_suffix(".toml")
        if resources.INSTALLED and is_bundled(scene_file):
            self.path = platformdirs.user_config_path("physics-sandbox") / self.path.name
        self._watch = Watch(self._contents())

    def read(self) -> TuningFile | SceneError:
        """Return the last accepted version of the file, or the error from parsing it."""
        return self._parse(self._watch.accepted)

    def poll(self, tuning: Tuning) -> TuningFile | SceneError | None:
        """Return a new version of the file or the error from parsing it, or None if the file is unchanged.

        A version that lacks some of the saved values may be half written, so it is accepted only once it has stopped
        changing.
        """
        contents = self._contents()
        if not self._watch.is_new(contents):
            return None
        file = self._parse(contents)
        lacks_values = isinstance(file, TuningFile) and tuning.saved.keys() - map(tuning.name_for, file.values())
        if lacks_values and not self._watch.settled:
            return None
        self._watch.accepted = contents
        return file

    def save(self, tuning: Tuning) -> None:
        """Write the unsaved values into the file's latest contents. A value that was edited in the file is kept."""
        file = TuningFile(self.path, self._contents())
        written = {tuning.name_for(name): name for name in file.values()}
        latest = tuning.with_file(file)
        edited = latest.saved.keys() - latest.unsaved.keys()
        file.save({written.get(name, name): value for name, value in tuning.unsaved.items() if name not in edited})

    def _contents(self) -> bytes | None:
        contents = read_or_none(self.path)
        return read_or_none(self._template) if contents is None else contents

    def _parse(self, contents: bytes | None) -> TuningFile | SceneError:
        try:
            return TuningFile(self.path, contents)
        except SceneError as error:
            return error
