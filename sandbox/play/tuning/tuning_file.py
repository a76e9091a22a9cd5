"""Reading and writing a scene's TOML file. Tunables are top-level keys, and world settings go under `[world]`."""

import bisect
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from sandbox.physics.base.encodings import encoding_of
from sandbox.play.files import replacing
from sandbox.play.scene.errors import SceneError
from sandbox.play.scene.tunables import COMMA_ADVICE

_BARE_VALUE = re.compile(r"""([^#=]+=\s*)([^\s#"'\[{][^#']*?)(\s*(?:#.*)?)""")
"""Matches a line whose value has no quotes or brackets. The groups are `name =`, the value and any comment."""
_DECIMAL_COMMA = re.compile(r"""[^#=]+=\s*(["']?[-+]?\d+,\d+["']?\s*(#|$)|(?=[^#]*\d,\d)[^#]*\d, )""")
"""Matches a line with a decimal comma, as in `-9,81` or `[0, -9,81]`. Either would otherwise be read as a vector."""
_ADVICE = {
    "already exists": "keep one",
    "Invalid key": "a name has _ in place of spaces, and a comment starts with #",
    "": "a line holds name = value, a # comment or [world], and every bracket and quote is closed",
}
"""The advice for a TOML error, by a phrase of tomlkit's message. The empty phrase matches any other message."""
_MAX_ENTRY_LINES = 30
"""The maximum number of lines to search backwards for the start of a faulty entry."""


class TuningFile:
    """The parsed contents of one version of a tuning file. The constructor raises `SceneError` on invalid TOML.

    A value that is invalid only for lack of quotes, such as `True`, `.5` or `wild`, is read as text. Saving keeps such
    a line as it was typed.
    """

    def __init__(self, file: Path, contents: bytes | None) -> None:
        self.file = file
        text, self._encoding = _decoded(file, contents or b"")
        self._newline, typed = "\r\n" if "\r\n" in text else "\n", re.split(r"\r\n?|\n", text)
        self._lines = [_strict_toml(file, number, line) for number, line in enumerate(typed, 1)]
        self._as_typed = dict(zip(self._lines, typed, strict=True))
        if cause := _parse_error(self._lines):
            advice = next(advice for word, advice in _ADVICE.items() if word in cause)
            raise SceneError(f"{cause}; {advice}", file, self._error_line(cause))
        self._document = tomlkit.parse("\n".join(self._lines))

    def values(self) -> dict[str, Any]:
        """Return every value by its dotted name, such as `friction` or `world.gravity`."""
        flat: dict[str, Any] = {}
        for key, value in self._document.unwrap().items():
            flat |= {f"{key}.{name}": value[name] for name in value} if isinstance(value, dict) else {key: value}
        return flat

    def line_of(self, name: str) -> int | None:
        """Return the number of the line that sets a name, or None if no line does."""
        table = ""
        for number, line in enumerate(self._lines, 1):
            bare = re.sub(r"""[\s"']""", "", line)
            if header := re.match(r"\[+([^\]]*)\]", bare):
                table = header[1] + "."
            elif "=" in bare:  # A line may set a table that holds the name, or a dotted key within the name.
                wanted, key = f"{name}.", f"{table}{bare.partition('=')[0]}."
                if wanted.startswith(key) or key.startswith(wanted):
                    return number
        return None

    def save(self, changes: Mapping[str, Any]) -> None:
        """Write the file atomically with some values changed. Comments, layout and encoding are kept."""
        for name, value in changes.items():
            table, _, key = name.rpartition(".")
            if table and table not in self._document:
                table = next((written for written in self._document if written.lower() == table), table)
            if table and not isinstance(self._document.setdefault(table, tomlkit.table()), dict):
                raise SceneError(f'"{table}" should be a table, [{table}]', self.file, self.line_of(table))
            holder: Any = self._document[table] if table else self._document
            holder[key] = list(value) if isinstance(value, tuple) else value
        lines = [self._as_typed.get(line, line) for line in tomlkit.dumps(self._document).split("\n")]
        contents = self._newline.join(lines).encode(self._encoding)
        with replacing(self.file) as temporary:
            temporary.write_bytes(contents)

    def _error_line(self, cause: str) -> int:
        """Return the number of the line on which the faulty entry starts.

        tomlkit reports either no line or a later line, for example after an unclosed bracket. So this finds the
        shortest start of the file that fails with `cause`, and then removes lines until the rest parses.
        """
        counts = range(len(self._lines))
        failing = bisect.bisect_left(counts, True, key=lambda count: _parse_error(self._lines[:count]) == cause)
        starts = range(failing, max(failing - _MAX_ENTRY_LINES, 0), -1)
        return next((line for line in starts if not _parse_error(self._lines[: line - 1])), failing)


def _parse_error(lines: list[str]) -> str | None:
    """Return tomlkit's error message for some lines, without its position, or None if the lines parse."""
    try:
        tomlkit.parse("\n".join([*lines, ""]))
    except TOMLKitError as error:
        return str(error).partition(" at line")[0].rstrip(".")
    return None


def _decoded(file: Path, raw: bytes) -> tuple[str, str]:
    """Return a file's text and its encoding, which is any form of UTF-8, UTF-16 or UTF-32 that an editor may save."""
    encoding = encoding_of(raw)
    try:
        return raw.decode(encoding), encoding
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise SceneError("this is not UTF-8 text; save it as that", file, line) from None


def _strict_toml(file: Path, number: int, line: str) -> str:
    """Return a line as strict TOML, by replacing no-break spaces and quoting a bare value. Raise on a decimal comma."""
    if _DECIMAL_COMMA.match(line):
        raise SceneError(f"a number cannot hold a comma; {COMMA_ADVICE}", file, number)
    match = _BARE_VALUE.fullmatch(line := line.replace("\N{NO-BREAK SPACE}", " "))
    return f"{match[1]}'{match[2]}'{match[3]}" if match and _parse_error([f"key = {match[2]}"]) else line
