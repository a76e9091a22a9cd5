"""Getting kernels ready: compile what the cache lacks, on several cores, then load everything.

Compiling happens in child processes, because in a thread it would hold the GIL and stutter a window.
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
from sandbox.jit.kernels import KERNELS, Kernel

MAX_WORKERS = 4
GC_THRESHOLD = 200_000
"""Between two looks for garbage in a worker. The compiler makes many objects, and keeps most."""
LOADING_FRACTION = 0.01
"""The part of the progress bar that is left for loading, after a compile."""

Progress = Callable[[float], object]
_lock = threading.RLock()
on_demand: ContextVar[Progress | None] = ContextVar("on_demand", default=None)
"""Shows the progress of a compile that nobody asked for by name, as when a scene makes its first swarm."""


def load_kernels(progress: Progress | None = None, groups: Collection[str] = ()) -> None:
    """Make the kernels imported so far callable, unless they are in a load group that `groups` does not name.

    `progress` is called with the fraction that is done, from 0 to 1.
    """
    with _lock:
        waiting = [kernel for kernel in list(KERNELS.values()) if kernel.entry is None and kernel.groups <= {*groups}]
        if waiting:
            _load(waiting, progress or on_demand.get() or (lambda fraction: None))
    if progress:
        progress(1.0)


def _load(waiting: list[Kernel], report: Progress) -> None:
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
    code = cache.read(kernel.module, kernel.name)
    if code is None:
        code = importlib.import_module("sandbox.jit.backend").compile_kernel(kernel)
        cache.write(kernel.module, kernel.name, code)
    return code


def _compile_in_workers(kernels: list[Kernel]) -> Generator[float, None, None]:
    """Hand out modules, largest first, and yield the fraction done after each kernel."""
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

    workers = list(_start_workers(min(os.cpu_count() or 1, MAX_WORKERS, len(jobs))))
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
    search_path = os.pathsep.join([str(Path(__file__).resolve().parents[2]), *filter(None, sys.path)])
    environment = os.environ | {cache.ROOT_VARIABLE: str(cache.root()), "PYTHONPATH": search_path}
    command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
    with contextlib.suppress(OSError):
        for _ in range(count):
            pipe = subprocess.PIPE
            worker = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True, env=environment
            )
            atexit.register(worker.kill)
            yield worker


def serve() -> None:
    """A worker's life: compile each kernel named on standard input into the cache, and answer when done."""
    gc.set_threshold(GC_THRESHOLD)
    for line in sys.stdin:
        name = line.strip()
        importlib.import_module(name.rpartition(".")[0])
        _code_of(KERNELS[name])
        print(name, flush=True)
