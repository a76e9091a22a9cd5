"""Making kernels callable: compiling those that the cache lacks, on several cores, and then linking them all.

Compiling happens in child processes. In a thread it would hold the GIL, and make the window stutter.
"""

import atexit
import contextlib
import gc
import importlib
import os
import queue
import subprocess
import sys
import threading
from collections.abc import Callable, Collection, Generator, Iterator
from contextvars import ContextVar
from pathlib import Path

from sandbox.jit import cache
from sandbox.jit.cores import usable_cores
from sandbox.jit.kernels import KERNELS, Kernel

MAX_WORKERS = 4
"""The maximum number of processes that compile at once."""
GC_THRESHOLD = 200_000
"""The number of allocations between garbage collections in a worker. The compiler keeps most of what it allocates."""
LOADING_FRACTION = 0.01
"""The fraction of the progress bar that is reserved for linking, after compiling."""

Progress = Callable[[float], object]
_lock = threading.RLock()
on_demand: ContextVar[Progress | None] = ContextVar("on_demand", default=None)
"""The progress callback for a `load_kernels` that is given none, as when a scene makes its first swarm."""


def load_kernels(progress: Progress | None = None, groups: Collection[str] = ()) -> None:
    """Make the kernels imported so far callable. Skip any kernel that is in a load group missing from `groups`.

    `progress` is called with the fraction that is done, from 0 to 1.
    """
    with _lock:
        waiting = [kernel for kernel in list(KERNELS.values()) if kernel.entry is None and kernel.groups <= {*groups}]
        if waiting:
            _load(waiting, progress or on_demand.get() or (lambda fraction: None))
    if progress:
        progress(1.0)


def _load(waiting: list[Kernel], report: Progress) -> None:
    """Compile each of some kernels that is not cached, and link them all."""
    codes = {kernel: cache.read(kernel.module, kernel.name) for kernel in waiting}
    if missing := [kernel for kernel, code in codes.items() if code is None]:
        report(0.0)
        with contextlib.closing(_compile_in_workers(missing)) as fractions:
            for fraction in fractions:
                report(fraction * (1 - LOADING_FRACTION))
    # Whatever a worker failed to compile is compiled here, where its error can be seen.
    codes |= {kernel: _code_of(kernel) for kernel in missing}
    importlib.import_module("sandbox.jit.linking").link(codes)
    for module in {kernel.module for kernel in missing}:
        cache.drop_old_versions(module)


def _code_of(kernel: Kernel) -> cache.Code:
    """Return a kernel's code from the cache, or else compile it in this process and cache it."""
    code = cache.read(kernel.module, kernel.name)
    if code is None:
        code = importlib.import_module("sandbox.jit.backend").compile_kernel(kernel)
        cache.write(kernel.module, kernel.name, code)
    return code


def _compile_in_workers(kernels: list[Kernel]) -> Generator[float, None, None]:
    """Compile kernels in child processes, the largest module first. Yield the fraction done after each kernel."""
    modules: dict[str, list[Kernel]] = {}
    for kernel in kernels:
        modules.setdefault(kernel.module, []).append(kernel)
    size = {
        module: sum(len(kernel.function.__code__.co_code) + 200 for kernel in job) for module, job in modules.items()
    }
    jobs = sorted(modules.values(), key=lambda job: size[job[0].module])
    finished: queue.SimpleQueue[Kernel | None] = queue.SimpleQueue()

    def feed(worker: subprocess.Popen[str]) -> None:
        assert worker.stdin is not None
        assert worker.stdout is not None
        with contextlib.suppress(OSError, IndexError, ValueError), worker:
            while True:
                for kernel in jobs.pop():
                    print(kernel.name, file=worker.stdin, flush=True)
                    if not worker.stdout.readline():
                        raise BrokenPipeError
                    finished.put(kernel)
        finished.put(None)

    workers = list(_start_workers(min(usable_cores(), MAX_WORKERS, len(jobs))))
    try:
        for worker in workers:
            threading.Thread(target=feed, args=(worker,), daemon=True).start()
        done = 0.0
        for _ in workers:
            while compiled := finished.get():
                done += size[compiled.module] / len(modules[compiled.module])
                yield done / sum(size.values())
    finally:
        for worker in workers:
            worker.kill()
            atexit.unregister(worker.kill)


def _start_workers(count: int) -> Iterator[subprocess.Popen[str]]:
    """Start up to `count` child processes that run `serve`."""
    search_path = os.pathsep.join([str(Path(__file__).resolve().parents[2]), *filter(None, sys.path)])
    environment = os.environ | {cache.ROOT_VARIABLE: str(cache.root()), "PYTHONPATH": search_path}
    command = [sys.executable, "-P", "-c", f"from sandbox import *; from {__name__} import serve; serve()"]
    with contextlib.suppress(OSError):
        for _ in range(count):
            pipe = subprocess.PIPE
            worker = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True, env=environment
            )
            atexit.register(worker.kill)
            yield worker


def serve() -> None:
    """Run a worker: compile each kernel that is named on standard input into the cache, and then echo its name."""
    gc.set_threshold(GC_THRESHOLD)
    for line in sys.stdin:
        name = line.strip()
        importlib.import_module(name.rpartition(".")[0])
        _code_of(KERNELS[name])
        print(name, flush=True)
