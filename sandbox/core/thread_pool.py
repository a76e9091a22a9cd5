"""Sharing the stages of a step among threads.

A stage is cut into parts, and each thread claims those that are left, starting from a place of its own. The
thread that steps the world never waits for a worker to offset up, so a busy machine only makes it work alone.
No stage's result may depend on how it is cut.
"""

import contextlib
import os
import queue
import threading
from collections.abc import Callable, Iterator
from typing import Any

from sandbox.core.state.state import State
from sandbox.jit import inline, kernel
from sandbox.jit.atomics import address_of, atomic_add, atomic_load, atomic_max, atomic_store, call_at, yield_thread

MAX_PARTS = 32
ATOMICS_PER_LINE = 8
"""Signals to a cache line."""
EPOCH, TICKET, TASK, FIRST, END, FAILED = range(6)
"""The epoch changes when the helpers are to leave. A ticket is a stage's thread, times `TICKET_STRIDE`, plus its parts."""
DONE, CLAIMS = ATOMICS_PER_LINE, 2 * ATOMICS_PER_LINE
TICKET_STRIDE = MAX_PARTS + 1
PAIRS_PER_THREAD = 2000
"""With fewer, waking a thread costs more than it saves."""
DEFAULT_THREADS = 4
"""The most that are used unless more are asked for. A third of a step cannot be shared."""
SPINS_BEFORE_YIELD = 2000
"""Looks at a signal, which take a microsecond or two in all, before a waiting thread offers its core to others."""


@kernel
def run_parts(state: State, ticket: int, thread: int) -> None:
    """A claim with an old ticket fails. One that succeeds holds the stage open, so its atomics can then be read."""
    atomics, parts = state.threads.atomics, ticket % TICKET_STRIDE
    home = (parts - 1) * thread // max(state.threads.count - 1, 1)
    stride = -1 if thread & 1 else 1
    for offset in range(parts):
        part = (home + stride * offset) % parts
        claim = CLAIMS + ATOMICS_PER_LINE * part
        if atomic_load(atomics, claim) < ticket and atomic_max(atomics, claim, ticket) < ticket:
            first, size = atomics[FIRST], atomics[END] - atomics[FIRST]
            if not call_at(atomics[TASK], state, first + size * part // parts, first + size * (part + 1) // parts):
                atomic_store(atomics, FAILED, 1)
            atomic_add(atomics, DONE, 1)


@inline
def spin_wait(spins: int) -> int:
    if spins % SPINS_BEFORE_YIELD == SPINS_BEFORE_YIELD - 1:
        yield_thread()
    return spins + 1


@kernel
def dispatch(state: State, task: int, first: int, end: int, parts: int) -> bool:
    """Returns whether no part raised."""
    atomics, spins = state.threads.atomics, 0
    atomics[TASK], atomics[FIRST], atomics[END], atomics[FAILED], atomics[DONE] = task, first, end, 0, 0
    ticket = (atomics[TICKET] // TICKET_STRIDE + 1) * TICKET_STRIDE + parts
    atomic_store(atomics, TICKET, ticket)
    run_parts(state, ticket, 0)
    while atomic_load(atomics, DONE) < parts:
        spins = spin_wait(spins)
    return atomic_load(atomics, FAILED) == 0


@inline
def parallel_for(state: State, task: Callable[[Any, int, int], None], first: int, end: int, grain: int) -> None:
    """Run a kernel over a range, in parts of at least `grain`. If one raises, it is run here, to raise again."""
    parts = min((end - first) // grain, MAX_PARTS)
    if state.threads.count < 2 or parts < 2 or not dispatch(state, address_of(task, state), first, end, parts):
        task(state, first, end)


@kernel
def work_until_released(state: State, thread: int, epoch: int) -> None:
    last = spins = 0
    while atomic_load(state.threads.atomics, EPOCH) == epoch:
        ticket = atomic_load(state.threads.atomics, TICKET)
        if ticket != last:
            run_parts(state, ticket, thread)
        last, spins = ticket, spin_wait(spins)


_jobs: queue.SimpleQueue[tuple[State, int, int] | None] = queue.SimpleQueue()
_helpers: list[threading.Thread] = []
_SINGLE_THREADED = contextlib.nullcontext()


def cores() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def worker_threads(state: State) -> contextlib.AbstractContextManager[None]:
    """Return a context within which as many threads work on a world as its last step could have kept busy."""
    wanted = len(state.broad_phase.pairs) // PAIRS_PER_THREAD
    threads = min(wanted, state.threads.limit or DEFAULT_THREADS, cores()) if wanted > 1 else 1
    return _SINGLE_THREADED if threads == 1 else _with_threads(state, threads)


@contextlib.contextmanager
def _with_threads(state: State, threads: int) -> Iterator[None]:
    """Wake the worker threads, so that `threads` work on the world with this one, and let them sleep afterwards."""
    with contextlib.suppress(RuntimeError):  # The system has no more threads to give.
        while len(_helpers) < threads - 1:
            worker = threading.Thread(target=_run_worker, name="sandbox worker", daemon=True)
            worker.start()
            _helpers.append(worker)
    state.threads.atomics.resize(CLAIMS + ATOMICS_PER_LINE * MAX_PARTS)
    atomics = state.threads.atomics.array
    try:
        state.threads.count = threads
        for thread in range(1, min(threads, len(_helpers) + 1)):
            _jobs.put((state, thread, int(atomics[EPOCH])))
        yield
    finally:
        atomics[EPOCH] += 1
        state.threads.count = 1


def _run_worker() -> None:
    while job := _jobs.get():
        work_until_released(*job)
        del job


def _stop_workers() -> None:
    """A forked child would inherit no thread, but any lock that one held."""
    stopping, _helpers[:] = _helpers[:], []
    for _ in stopping:
        _jobs.put(None)
    for worker in stopping:
        worker.join()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_stop_workers)
