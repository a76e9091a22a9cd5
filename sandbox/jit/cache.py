"""The disk cache of compiled kernels.

Each module has a folder that is named after a hash. The hash covers the module's source, every module of this package
that it depends on, the compiler and the processor, so a stale entry is never found. Each kernel's file starts with a
checksum, so a damaged file is compiled again and never run.
"""

import ast
import atexit
import contextlib
import functools
import hashlib
import importlib.metadata
import importlib.util
import os
import platform
import re
import shutil
import sys
import tempfile
import time
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs

from sandbox.jit.kernels import IMPLEMENTERS
from sandbox.jit.packages import options_of

ROOT_VARIABLE = "SANDBOX_CACHE_DIR"
"""The environment variable that overrides the location of the cache."""
KEPT_VERSIONS = 4
"""The number of folders kept for each module, so that several checkouts or Pythons do not evict each other."""
MIN_EVICTION_AGE = 3600
"""The age below which a folder is never deleted, in seconds. Another process may be using it."""

_PACKAGE = Path(__file__).resolve().parents[1]
_DEFINITION = re.compile(rb"\n\n(@[\w.]+|def \w+\(|class \w+[(:])")
"""The start of a top-level function or class, after a blank line."""
_HARMLESS_VARIABLES = ("NUMBA_CACHE_DIR", "NUMBA_NUM_THREADS", "NUMBA_THREADING_LAYER")
"""The Numba settings that cannot change the machine code. Every other `NUMBA_` variable is part of the hash."""


class Code(NamedTuple):
    """A compiled kernel: an object file, and the name of the kernel's function within it."""

    symbol: str
    machine_code: bytes


@functools.cache
def root() -> Path:
    """Return the cache's folder, or a temporary folder if the usual one cannot be written."""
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
    """Return the folder for the kernels of one module."""
    digest = hashlib.sha256(_compiler() + bytes([options_of(module).vectorize_loops]))
    for name in sorted(_dependencies(module)):
        digest.update(_digest(name))
    return root() / "kernels" / module / digest.hexdigest()[:16]


def read(module: str, name: str) -> Code | None:
    """Return the cached code of a kernel, or None if it is missing or damaged."""
    try:
        data = (folder_of(module) / name).read_bytes()
    except OSError:
        return None
    if len(data) < 5 or zlib.crc32(data[4:]).to_bytes(4) != data[:4]:
        return None
    symbol, _, machine_code = data[4:].partition(b"\n")
    return Code(symbol.decode(), machine_code)


def write(module: str, name: str, code: Code) -> None:
    """Store the code of a kernel. A failure, such as a full disk, is ignored."""
    data = code.symbol.encode() + b"\n" + code.machine_code
    with contextlib.suppress(OSError):
        folder_of(module).mkdir(parents=True, exist_ok=True)
        (folder_of(module) / name).write_bytes(zlib.crc32(data).to_bytes(4) + data)


def drop_old_versions(module: str) -> None:
    """Delete all but the newest few of a module's folders."""
    folder = folder_of(module)
    with contextlib.suppress(OSError):
        versions = sorted(folder.parent.iterdir(), key=lambda path: path.stat().st_mtime, reverse=True)
        for old in versions[KEPT_VERSIONS:]:
            if time.time() - old.stat().st_mtime > MIN_EVICTION_AGE:
                shutil.rmtree(old, ignore_errors=True)


@functools.cache
def _compiler() -> bytes:
    """Return a hash of all that shapes machine code, apart from a kernel's own source."""
    llvm = importlib.import_module("llvmlite.binding")
    facts = [sys.version, platform.machine(), importlib.metadata.version("numba")]
    facts += [llvm.get_host_cpu_name(), _features(llvm)]
    settings = sorted(name for name in os.environ if name.startswith("NUMBA_") and name not in _HARMLESS_VARIABLES)
    facts += [f"{name}={os.environ[name]}" for name in settings]
    backend = [*sorted((_PACKAGE / "jit").rglob("*.py")), *Path().glob(".numba_config.yaml")]
    return hashlib.sha256("\n".join(facts).encode() + b"".join(file.read_bytes() for file in backend)).digest()


def _features(llvm: Any) -> str:
    """Return the instruction set extensions of this processor, as LLVM lists them."""
    try:
        return str(llvm.get_host_cpu_features().flatten())
    except RuntimeError:  # LLVM cannot list them on every processor.
        return ""


def _file(module: str) -> Path:
    return Path(sys.modules[module].__file__ or "")


@functools.cache
def _source(module: str) -> bytes:
    return _file(module).read_bytes()


@functools.cache
def _digest(module: str) -> bytes:
    return hashlib.sha256(_source(module)).digest()


def _imported_names(nodes: Iterable[ast.AST], package: str | None) -> Iterator[str]:
    """Yield the full name of everything that some statements import. Functions bind no globals, and are skipped."""
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (base, *(f"{base}.{alias.name}" for alias in node.names))
        elif not isinstance(node, ast.FunctionDef | ast.expr):
            yield from _imported_names(ast.iter_child_nodes(node), package)


@functools.cache
def _imports(module: str) -> list[str]:
    """Return the modules that a module imports from this project, or from its own top-level package."""
    source = _source(module)
    rest = _DEFINITION.search(source, max(source.rfind(b"import"), 0))  # Parsing whole files would slow each start.
    names = _imported_names(ast.parse(source[: rest and rest.start()]).body, sys.modules[module].__package__)
    return [name for name in names if name in sys.modules and name.split(".")[0] in ("sandbox", module.split(".")[0])]


def _dependencies(module: str) -> set[str]:
    """Return a module and all the modules that it reaches through imports and hooks."""
    found, waiting = set(), [module]
    while waiting:
        name = waiting.pop()
        if name not in found:
            found.add(name)
            waiting += [*_imports(name), *IMPLEMENTERS.get(name, ())]
    return found
