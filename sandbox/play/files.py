"""Helpers for writing files. A file is either written completely or left unchanged."""

import contextlib
import csv
import errno
import json
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any


@contextlib.contextmanager
def replacing(file: Path) -> Iterator[Path]:
    """Yield the path of a temporary file to write. It replaces `file` atomically, unless the block raises."""
    if file.is_dir():
        raise IsADirectoryError(errno.EISDIR, "it is a folder", str(file))
    if file.exists() and not file.is_file():  # A pipe or a device, such as /dev/stdout, must not be replaced.
        yield file
        return
    target = file.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    temporary = target.with_name(f".{os.getpid()}.{target.name}")
    try:
        temporary.touch()
        yield temporary
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def write_text(file: Path, text: str) -> None:
    """Write text to a file atomically, as UTF-8."""
    with replacing(file) as temporary:
        temporary.write_text(text, encoding="utf-8")


class JsonLine(str):
    """The JSON text of one object, which `json_text` writes as it is."""

    @classmethod
    def of(cls, value: Any) -> "JsonLine":
        return value if isinstance(value, cls) else cls(json.dumps(value, separators=(",", ":")))


def json_text(data: Mapping[str, Any]) -> str:
    """Return JSON with a line for each top-level key and for each object in a list, so that files diff well."""

    def formatted(value: Any) -> str:
        if isinstance(value, list) and value and isinstance(value[0], dict | JsonLine):
            return "[" + ",".join(f"\n  {JsonLine.of(item)}" for item in value) + "\n ]"
        return JsonLine.of(value)

    return "{\n" + ",\n".join(f" {json.dumps(key)}: {formatted(value)}" for key, value in data.items()) + "\n}\n"


def _cell(value: Any) -> Any:
    """Return a value for a spreadsheet's cell. Text that looks like a formula is escaped, and NaN becomes empty."""
    if isinstance(value, str):
        return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value
    return "" if value is None or value != value else value


def write_csv(file: Path, rows: Iterable[Iterable[Any]]) -> None:
    with replacing(file) as temporary, temporary.open("w", newline="", encoding="utf-8", errors="replace") as stream:
        csv.writer(stream).writerows(map(_cell, row) for row in rows)
