"""Sharing the stages of a step among threads.

A stage is cut into parts, and each thread claims those that are left, starting from a place of its own. The
thread that steps the world never waits for a helper to turn up, so a busy machine only makes it work alone.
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
from sandbox.jit.atomics import address_of, atomic_add, atomic_load, atomic_max, atomic_store, call_at, give_way

MAX_PARTS = 32
LINE = 8
"""Signals to a cache line."""
SHIFT, TICKET, TASK, FIRST, END, FAILED = range(6)
"""The shift changes when the helpers are to leave. A ticket is a stage's number, times `TICKETS`, plus its parts."""
DONE, CLAIMS = LINE, 2 * LINE
TICKETS = MAX_PARTS + 1
PAIRS_PER_THREAD = 2000
"""With fewer, waking a thread costs more than it saves."""
USUAL_THREADS = 4
"""The most that are used unless more are asked for. A third of a step cannot be shared."""
PATIENCE = 2000
"""Looks at a signal, which take a microsecond or two in all, before a waiting thread offers its core to others."""


@kernel
def take_parts(state: State, ticket: int, number: int) -> None:
    """A claim with an old ticket fails. One that succeeds holds the stage open, so its signals can then be read."""
    signals, parts = state.threads.atomics, ticket % TICKETS
    home, way = (parts - 1) * number // max(state.threads.count - 1, 1), -1 if number & 1 else 1
    for turn in range(parts):
        part = (home + way * turn) % parts
        claim = CLAIMS + LINE * part
        if atomic_load(signals, claim) < ticket and atomic_max(signals, claim, ticket) < ticket:
            first, size = signals[FIRST], signals[END] - signals[FIRST]
            if not call_at(signals[TASK], state, first + size * part // parts, first + size * (part + 1) // parts):
                atomic_store(signals, FAILED, 1)
            atomic_add(signals, DONE, 1)


@inline
def wait_a_little(tries: int) -> int:
    if tries % PATIENCE == PATIENCE - 1:
        give_way()
    return tries + 1


@kernel
def hand_out(state: State, task: int, first: int, end: int, parts: int) -> bool:
    """Returns whether no part raised."""
    signals, tries = state.threads.atomics, 0
    signals[TASK], signals[FIRST], signals[END], signals[FAILED], signals[DONE] = task, first, end, 0, 0
    ticket = (signals[TICKET] // TICKETS + 1) * TICKETS + parts
    atomic_store(signals, TICKET, ticket)
    take_parts(state, ticket, 0)
    while atomic_load(signals, DONE) < parts:
        tries = wait_a_little(tries)
    return atomic_load(signals, FAILED) == 0


@inline
def parallel_for(state: State, task: Callable[[Any, int, int], None], first: int, end: int, grain: int) -> None:
    """Run a kernel over a range, in parts of at least `grain`. If one raises, it is run here, to raise again."""
    parts = min((end - first) // grain, MAX_PARTS)
    if state.threads.count < 2 or parts < 2 or not hand_out(state, address_of(task, state), first, end, parts):
        task(state, first, end)


@kernel
def assist(state: State, number: int, shift: int) -> None:
    last = tries = 0
    while atomic_load(state.threads.atomics, SHIFT) == shift:
        ticket = atomic_load(state.threads.atomics, TICKET)
        if ticket != last:
            take_parts(state, ticket, number)
        last, tries = ticket, wait_a_little(tries)


_calls: queue.SimpleQueue[tuple[State, int, int] | None] = queue.SimpleQueue()
_helpers: list[threading.Thread] = []


def cores() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def worker_threads(state: State) -> contextlib.AbstractContextManager[None]:
    """Return a context within which as many threads work on a world as its last step could have kept busy."""
    wanted = len(state.broad_phase.pairs) // PAIRS_PER_THREAD
    threads = min(wanted, state.threads.limit or USUAL_THREADS, cores()) if wanted > 1 else 1
    return _ALONE if threads == 1 else _with_threads(state, threads)


_ALONE = contextlib.nullcontext()


@contextlib.contextmanager
def _with_threads(state: State, threads: int) -> Iterator[None]:
    """Wake the worker threads, so that `threads` work on the world with this one, and let them sleep afterwards."""
    with contextlib.suppress(RuntimeError):  # The system has no more threads to give.
        while len(_helpers) < threads - 1:
            helper = threading.Thread(target=_serve, name="sandbox helper", daemon=True)
            helper.start()
            _helpers.append(helper)
    state.threads.atomics.resize(CLAIMS + LINE * MAX_PARTS)
    signals = state.threads.atomics.array
    try:
        state.threads.count = threads
        for number in range(1, min(threads, len(_helpers) + 1)):
            _calls.put((state, number, int(signals[SHIFT])))
        yield
    finally:
        signals[SHIFT] += 1
        state.threads.count = 1


def _serve() -> None:
    while call := _calls.get():
        assist(*call)
        del call


def _dismiss() -> None:
    """A forked child would inherit no thread, but any lock that one held."""
    leaving, _helpers[:] = _helpers[:], []
    for _ in leaving:
        _calls.put(None)
    for helper in leaving:
        helper.join()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_dismiss)
