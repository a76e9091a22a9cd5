"""Writing a set of files into a folder, without overwriting a file that is someone else's or that has been edited."""

import contextlib
import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path

from sandbox.play.files import replacing, write_text

MANIFEST = ".sandbox-export.json"
"""The file that holds the hash of each file as it was written."""
FORMAT = "physics-sandbox written files"


def write_folder(folder: Path, files: Mapping[str, bytes]) -> list[str]:
    """Write files by their paths within a folder, and return the paths of the edited files that were left as they are.

    An edited file is left if the export has nothing new for it. Otherwise, or if a file of someone else's is in the
    way, this raises ValueError and writes nothing.
    """
    written, wanted = _read_manifest(folder), {path: _hash(contents) for path, contents in files.items()}
    present = {path: _hash_of(folder / path) for path in files}
    changed = [path for path in files if present[path] not in (None, wanted[path], written.get(path))]
    for parent in sorted({parent for path in files for parent in (folder / path).parents}):
        if os.path.lexists(parent) and not parent.is_dir():
            raise ValueError(f"{parent} is not a folder")
    if foreign := [path for path in changed if path not in written]:
        raise ValueError(_refusal(folder, foreign, "which no export wrote"))
    if edited := [path for path in changed if written[path] != wanted[path]]:
        raise ValueError(_refusal(folder, edited, "edited since the last export"))
    try:
        for path, contents in files.items():
            if path not in changed and present[path] != wanted[path]:
                with replacing(folder / path) as temporary:
                    temporary.write_bytes(contents)
            written[path] = wanted[path]
    finally:  # Even after a failure, the next export must know which files this one wrote.
        write_text(folder / MANIFEST, json.dumps({"format": FORMAT, "version": 1, "files": written}, indent=1) + "\n")
    return changed


def _refusal(folder: Path, paths: list[str], reason: str) -> str:
    pronoun = "them" if paths[1:] else "it"
    return (
        f"{folder} has {', '.join(paths)}, {reason}. Nothing was written; move {pronoun} away, or choose another folder"
    )


def _read_manifest(folder: Path) -> dict[str, str]:
    """Return the hash of each file that an earlier export wrote into a folder."""
    if not os.path.lexists(file := folder / MANIFEST):
        return {}
    with contextlib.suppress(ValueError, TypeError, KeyError, RecursionError):
        data = json.loads(file.read_bytes()) if file.is_file() and not file.is_symlink() else {}
        if data["format"] == FORMAT:
            return dict(data["files"])
    raise ValueError(_refusal(folder, [MANIFEST], "which is damaged"))


def _hash(contents: bytes) -> str:
    return hashlib.sha256(contents).hexdigest()


def _hash_of(file: Path) -> str | None:
    """Return the hash of a file, or None if nothing is there. A link or a folder gets a text that is no hash."""
    if not os.path.lexists(file):
        return None
    return _hash(file.read_bytes()) if file.is_file() and not file.is_symlink() else "not a file"
