"""Where compiled kernels are kept.

Numba notices an edit only in the file that defines a kernel, not in the helpers and constants that it
imports. So each module gets a folder named after a hash of its source, of every module of ours that it
imports, and of the compiler. A stale entry is then never found.
"""

import atexit
import contextlib
import functools
import hashlib
import importlib.metadata
import os
import platform
import re
import shutil
import sys
import tempfile
import time
from pathlib import Path

import platformdirs

ROOT_VARIABLE = "SANDBOX_CACHE_DIR"
KEPT_VERSIONS = 4
"""Folders kept per module, so that several checkouts or Pythons do not evict each other."""
SPARED_SECONDS = 3600
"""A folder younger than this may be in use by another process."""

_PACKAGE = Path(__file__).resolve().parents[1]
_IMPORT = re.compile(rb"^from (sandbox[\w.]*) import (.*)", re.MULTILINE)
_COMPILER_VARIABLES = ("NUMBA_BOUNDSCHECK", "NUMBA_CPU_NAME", "NUMBA_CPU_FEATURES", "NUMBA_OPT")


@functools.cache
def root() -> Path:
    """The cache folder; a temporary one if the usual one cannot be written."""
    folder = Path(os.environ.get(ROOT_VARIABLE) or platformdirs.user_cache_path("physics-sandbox"))
    try:
        (folder / "kernels").mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder / "kernels").close()
    except OSError:
        folder = Path(tempfile.mkdtemp(prefix="physics-sandbox-"))
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


@functools.cache
def folder_of(module: str) -> Path:
    """The folder for the kernels of one module."""
    digest = hashlib.sha256(_compiler())
    for name in sorted(_dependencies(module)):
        digest.update(_source(name))
    # Numba also ties an entry to its file's place and date, so a reinstall needs a new folder.
    file = _file(module)
    digest.update(f"{file} {file.stat().st_mtime_ns}".encode())
    return root() / "kernels" / module / digest.hexdigest()[:16]


def is_complete(module: str) -> bool:
    """Whether every kernel of the module has been compiled."""
    return (folder_of(module) / "complete").exists()


def mark_complete(module: str) -> None:
    """Record that the module is compiled, and drop its oldest other versions."""
    folder = folder_of(module)
    with contextlib.suppress(OSError):
        (folder / "complete").touch()
        versions = sorted(folder.parent.iterdir(), key=lambda path: path.stat().st_mtime, reverse=True)
        for old in versions[KEPT_VERSIONS:]:
            if time.time() - old.stat().st_mtime > SPARED_SECONDS:
                shutil.rmtree(old, ignore_errors=True)


def discard(module: str) -> None:
    """Forget a module's damaged entries."""
    shutil.rmtree(folder_of(module), ignore_errors=True)


@functools.cache
def _compiler() -> bytes:
    facts = [sys.version, platform.machine(), importlib.metadata.version("numba")]
    facts += [os.environ.get(name, "") for name in _COMPILER_VARIABLES]
    backend = sorted((_PACKAGE / "jit" / "backend").glob("*.py"))
    return "\n".join(facts).encode() + b"".join(file.read_bytes() for file in backend)


def _file(module: str) -> Path:
    return Path(sys.modules[module].__file__ or "")


@functools.cache
def _source(module: str) -> bytes:
    return _file(module).read_bytes()


def _dependencies(module: str) -> set[str]:
    found, waiting = set(), [module]
    while waiting:
        name = waiting.pop()
        if name not in found:
            found.add(name)
            for package, names in _IMPORT.findall(_source(name)):
                modules = [b"%s.%s" % (package, word) for word in re.findall(rb"\w+", names)]
                waiting += [module.decode() for module in (package, *modules) if module.decode() in sys.modules]
    return found
