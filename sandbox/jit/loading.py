"""Getting kernels ready: compile what the cache lacks, on several cores, then load everything.

Compiling happens in child processes, because in a thread it would hold the GIL and stutter a window.
"""

import atexit
import contextlib
import importlib
import os
import queue
import subprocess
import sys
import threading
from collections.abc import Callable, Generator, Iterator
from pathlib import Path

from sandbox.jit import cache
from sandbox.jit.kernels import KERNELS, Kernel

MOST_WORKERS = 4
LOADING_SHARE = 0.05
"""The part of the progress bar that is left for loading, after a compile."""

_lock = threading.Lock()


def load_kernels(progress: Callable[[float], object] | None = None, spatial: bool = False) -> None:
    """Make every kernel imported so far callable; those of a `space` package only if `spatial`.

    `progress` is called with the share done, 0 to 1.
    """
    report = progress or (lambda share: None)
    with _lock:
        waiting = [kernel for kernel in list(KERNELS.values()) if kernel.entry is None]
        waiting = [kernel for kernel in waiting if spatial or ".space." not in kernel.module]
        missing = [kernel for kernel in waiting if not cache.is_complete(kernel.module)]
        start = 1 - LOADING_SHARE if missing else 0.0
        if missing:
            report(0.0)
            with contextlib.closing(_compile_in_workers(missing)) as shares:
                for share in shares:
                    report(share * start)
        # Whatever a worker failed to compile is compiled here, where its error can be seen.
        for done, kernel in enumerate(waiting):
            report(start + (1 - start) * done / len(waiting))
            _load(kernel)
        for module in {kernel.module for kernel in missing}:
            cache.mark_complete(module)
    report(1.0)


def _load(kernel: Kernel) -> None:
    importlib.import_module("sandbox.jit.backend").load(kernel)


def _compile_in_workers(kernels: list[Kernel]) -> Generator[float, None, None]:
    """Hand out modules, largest first, and yield the share done after each kernel."""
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

    workers = list(_start_workers(min(os.cpu_count() or 1, MOST_WORKERS, len(jobs))))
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
    for line in sys.stdin:
        name = line.strip()
        importlib.import_module(name.rpartition(".")[0])
        _load(KERNELS[name])
        print(name, flush=True)
