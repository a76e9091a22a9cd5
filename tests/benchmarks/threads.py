"""Times two threads against one, both on two cores and confined to a single core."""

import contextlib
import os
import threading
from unittest import mock

from tests import setups
from tests.benchmarks import speed

HEADER = ("Workload", "Cores", "One thread, ms", "Two, ms", "Gain", "Target")
CASES = ("pit_10k", "pyramid_100")


@contextlib.contextmanager
def on_one_core():
    """Confine every thread to one core. The engine is told that it has two, as it would otherwise use one thread."""
    usual = os.sched_getaffinity(0)

    def confine(cores):
        for thread in threading.enumerate():
            os.sched_setaffinity(thread.native_id, cores)

    confine({min(usual)})
    with mock.patch("sandbox.core.thread_pool.usable_cores", return_value=2):
        yield
    confine(usual)


def gain(name, cores, target):
    worlds = [speed.CASES[name][0]() for _ in range(2)]
    for threads, world in enumerate(worlds, 1):
        world.sleep, world.threads = False, threads
    one, two = speed.race([setups.run(world, 120) for world in worlds], 18)
    assert worlds[0].state_hash() == worlds[1].state_hash()
    return [
        f"`{name}`",
        cores,
        f"{1e3 * one:.3g}",
        f"{1e3 * two:.3g}",
        f"{one / two:.2f}",
        f"{target:.3g}",
    ], one / two >= target


def measure(name):
    yield gain(name, "2", 1.35)
    if hasattr(os, "sched_setaffinity"):
        with on_one_core():
            yield gain(name, "1", 1 / 1.1)
