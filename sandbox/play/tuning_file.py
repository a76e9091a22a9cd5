"""Reading and writing a scene's TOML file: tunables at the top, and world settings under `[world]`."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import ParseError, TOMLKitError

from sandbox.physics.text import encoding_of
from sandbox.play.faults import SceneError
from sandbox.play.files import replacing


class TuningFile:
    """The parsed contents of one version of a file. Raises `SceneError` if they are not TOML."""

    def __init__(self, file: Path, contents: bytes | None) -> None:
        self.file = file
        raw = contents or b""
        self._encoding = encoding_of(raw)
        try:
            text = raw.decode(self._encoding)
        except UnicodeDecodeError as error:
            raise SceneError("this is not UTF-8 text", file, raw.count(b"\n", 0, error.start) + 1) from None
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._text = re.sub(r"\r\n?", "\n", text)
        try:
            self._document = tomlkit.parse(self._text)
        except TOMLKitError as error:
            raise self._syntax_error(error) from None

    def values(self) -> dict[str, Any]:
        """Every value, by a name such as `friction` or `world.gravity`."""
        flat: dict[str, Any] = {}
        for key, value in self._document.unwrap().items():
            flat |= (
                {f"{key}.{inner}": item for inner, item in value.items()} if isinstance(value, dict) else {key: value}
            )
        return flat

    def line_of(self, name: str) -> int | None:
        """Where a value is set."""
        table = ""
        for number, line in enumerate(self._text.split("\n"), 1):
            bare = re.sub(r"""[\s"']""", "", line)
            if header := re.match(r"\[+([^\]]*)\]", bare):
                table = header[1] + "."
            elif "=" in bare and f"{name}.".startswith(f"{table}{bare.partition('=')[0]}."):
                return number
        return None

    def save(self, changes: Mapping[str, Any]) -> None:
        """Write the file with these values changed and all else kept, in one atomic move."""
        for name, value in changes.items():
            table, _, key = name.rpartition(".")
            if table and not isinstance(self._document.setdefault(table, tomlkit.table()), dict):
                raise SceneError(f'"{table}" should be a table, [{table}]', self.file, self.line_of(table))
            holder: Any = self._document[table] if table else self._document
            holder[key] = list(value) if isinstance(value, tuple) else value
        contents = tomlkit.dumps(self._document).replace("\n", self._newline).encode(self._encoding)
        with replacing(self.file) as draft:
            draft.write_bytes(contents)

    def _syntax_error(self, error: TOMLKitError) -> SceneError:
        if not isinstance(error, ParseError):
            return SceneError(str(error), self.file)
        cause = str(error).rpartition(" at line")[0]
        lines = self._text.split("\n")
        if re.search(r"=\s*-?\d+,\d", lines[min(error.line, len(lines)) - 1]):
            cause = "a number cannot hold a comma; use a point for decimals, and nothing between thousands"
        return SceneError(cause, self.file, error.line)
