"""The thread pool, which runs the loops of a step on several cores.

`worker_threads` wakes the workers for the length of one step, during which they spin. `parallel_for` cuts a range into
parts and publishes a *ticket*, which announces the task. Every thread, the caller included, then claims parts until
none is left. Each starts at a different part, so that they seldom compete.

The caller never waits for a worker to arrive, so on a busy machine it simply does all the work itself. The result of a
task must not depend on how its range is cut, so that any number of threads gives the same motion.
"""

import collections
import contextlib
import functools
import itertools
import os
import queue
import threading
from collections.abc import Callable, Iterator
from typing import Any

from sandbox.core.state.state import State
from sandbox.jit import Int32, Rows, inline, kernel, usable_cores
from sandbox.jit.atomics import address_of, atomic_add, atomic_load, atomic_max, atomic_store, call_at, yield_thread

MAX_PARTS = 32
"""The maximum number of parts into which a range is cut."""
ATOMICS_PER_LINE = 8
"""The number of atomics in a cache line. Those that different threads write lie this far apart."""
EPOCH, TICKET, TASK, FIRST, END, FAILED = range(6)
"""The indices in `state.threads.atomics` of the words that describe the present task.

- `EPOCH`: a counter that rises when the step is over, and so releases the workers.
- `TICKET`: the serial number of the task times `TICKET_STRIDE`, plus its number of parts.
- `TASK`: the address of the kernel to run.
- `FIRST`, `END`: the range to run it over.
- `FAILED`: 1 if some part has raised an exception.
"""
DONE, CLAIMS = ATOMICS_PER_LINE, 2 * ATOMICS_PER_LINE
"""The indices of the number of finished parts, and of the first claim. Each part's claim holds its latest ticket."""
TICKET_STRIDE = MAX_PARTS + 1
SECONDS_PER_THREAD = 4e-4
"""The length of a step that justifies one thread. With less work, waking a thread costs more than it saves."""
SECONDS_PER_ROW = {
    "broad_phase.pairs": 2e-7,
    "fabric.links": 4e-7,
    "hinge_lanes.blocks": 1e-6,
    "joint_solver.blocks": 8e-7,
    "liquid_particles": 3e-7,
}
"""The rows that take most of a step, and roughly the time that one row of each takes."""
SMALL_WORLD = 500
"""The number of shapes, joints and particles below which a world gets one thread, with no estimate of its work."""
DEFAULT_THREADS = 4
"""The maximum number of threads unless the user sets one. More gain little, as a third of a step is serial."""
PARTS_PER_THREAD = 4
"""The number of parts for each thread in `parallel_call`. More would even out the load, but each costs a call."""
SPINS_BEFORE_YIELD = 2000
"""The number of times that a waiting thread polls before it yields its core. They take a microsecond or two in all."""


@kernel
def run_parts(state: State, ticket: int, thread: int) -> None:
    """Claim and run each part of a task that no other thread has claimed. The caller of `parallel_for` is thread 0.

    A claim with an outdated ticket fails. After a claim succeeds, the task cannot end until that part is done, so the
    words that describe the task are safe to read.
    """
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
    """Count one poll of a waiting thread, and yield the core now and then. Return the new count."""
    if spins % SPINS_BEFORE_YIELD == SPINS_BEFORE_YIELD - 1:
        yield_thread()
    return spins + 1


@kernel
def dispatch(state: State, task: int, first: int, end: int, parts: int) -> bool:
    """Publish a task, take part in it, and wait until all its parts are done. Return False if a part raised."""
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
    """Call `task(state, first, end)` on parts of a range in parallel. Each part has at least `grain` items.

    An exception cannot cross threads. If a part raises one, the whole range is run again on this thread, to raise it
    here.
    """
    parts = min((end - first) // grain, MAX_PARTS)
    if state.threads.count < 2 or parts < 2 or not dispatch(state, address_of(task, state), first, end, parts):
        task(state, first, end)


@inline
def for_each_range(state: State, task: Callable[[Any, int, int], None], ends: Rows[Int32], grain: int) -> None:
    """Call `parallel_for` on consecutive ranges in turn. The first starts at 0, and `ends` has their ends."""
    first = 0
    for end in ends:
        parallel_for(state, task, first, end, grain)
        first = end


@kernel
def work_until_released(state: State, thread: int, epoch: int) -> None:
    """Run parts of each task that is published, until the step ends and the epoch changes."""
    last = spins = 0
    while atomic_load(state.threads.atomics, EPOCH) == epoch:
        ticket = atomic_load(state.threads.atomics, TICKET)
        if ticket != last:
            run_parts(state, ticket, thread)
        last, spins = ticket, spin_wait(spins)


_jobs: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
_workers: list[threading.Thread] = []
_SINGLE_THREADED = contextlib.nullcontext()


def worker_threads(state: State) -> contextlib.AbstractContextManager[None]:
    """Return a context in which workers help with a world. Their number follows the work of its last step."""
    if len(state.shapes) + len(state.joints) + len(state.liquid_particles) < SMALL_WORLD:
        return _SINGLE_THREADED
    rows = state.all_rows
    seconds = sum(len(rows[name]) * each for name, each in SECONDS_PER_ROW.items() if name in rows)
    threads = _thread_count(state, seconds)
    return _SINGLE_THREADED if threads == 1 else _with_threads(state, threads)


def parallel_call(state: State, task: Callable[[int, int], None], first: int, end: int, seconds: float) -> None:
    """Call `task(first, end)` on parts of a range in parallel, outside a step. The whole range takes about `seconds`.

    This is `parallel_for` for a Python function, which gains only while it is in a kernel. The workers do not spin.
    """
    threads = _thread_count(state, seconds)
    if threads == 1:
        task(first, end)
        return
    parts, outcomes = PARTS_PER_THREAD * threads, queue.SimpleQueue[BaseException | None]()
    ranges = collections.deque(itertools.pairwise(first + (end - first) * part // parts for part in range(parts + 1)))

    def work(claim: Callable[[], tuple[int, int]]) -> None:
        with contextlib.suppress(IndexError):  # No part is left.
            while part := claim():
                try:
                    task(*part)
                    outcomes.put(None)
                except BaseException as error:
                    outcomes.put(error)

    for _ in range(_start_workers(threads - 1)):
        _jobs.put(functools.partial(work, ranges.pop))
    work(ranges.popleft)
    for error in [outcomes.get() for _ in range(parts)]:
        if error:
            raise error


def _thread_count(state: State, seconds: float) -> int:
    """Return the number of threads for work that would take one thread about `seconds`."""
    wanted = int(seconds / SECONDS_PER_THREAD)
    return min(wanted, state.threads.limit or DEFAULT_THREADS, usable_cores()) if wanted > 1 else 1


def _start_workers(count: int) -> int:
    """Start workers until there are `count`, and return how many of them there are."""
    with contextlib.suppress(RuntimeError):  # The system has no more threads to give.
        while len(_workers) < count:
            worker = threading.Thread(target=_run_worker, name="sandbox worker", daemon=True)
            worker.start()
            _workers.append(worker)
    return min(count, len(_workers))


@contextlib.contextmanager
def _with_threads(state: State, threads: int) -> Iterator[None]:
    """Wake enough workers to make `threads` threads with this one, and let them sleep again afterwards."""
    workers = _start_workers(threads - 1)
    state.threads.atomics.resize(CLAIMS + ATOMICS_PER_LINE * MAX_PARTS)
    atomics = state.threads.atomics.array
    try:
        state.threads.count = threads
        for thread in range(1, workers + 1):
            _jobs.put(functools.partial(work_until_released, state, thread, int(atomics[EPOCH])))
        yield
    finally:
        atomics[EPOCH] += 1
        state.threads.count = 1


def _run_worker() -> None:
    """Sleep until a world needs help, and help it for one job. Repeat until the queue gives None."""
    while job := _jobs.get():
        job()
        del job  # A sleeping worker must not keep the world alive.


def _stop_workers() -> None:
    """End all workers before a fork. The child would inherit none of them, but would inherit their locks."""
    stopping, _workers[:] = _workers[:], []
    for _ in stopping:
        _jobs.put(None)
    for worker in stopping:
        worker.join()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_stop_workers)
