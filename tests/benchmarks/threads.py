"""Times two threads against one, both on two cores and confined to a single core."""

import contextlib
import os
import threading
from unittest import mock

from tests import setups
from tests.benchmarks import speed

HEADER = ("Workload", "Cores", "One thread, ms", "Two, ms", "Gain", "Target")

# Each case gives the world's builder, and the target gain of two threads on two cores.
CASES = {
    "pit_10k": (speed.CASES["pit_10k"][0], 1.6),
    "pyramid_100": (speed.CASES["pyramid_100"][0], 1.35),
    "cloth": (speed.CASES["cloth"][0], 1.3),
    "joint_grid": (speed.CASES["joint_grid"][0], 1.3),
    "separate_chains": (lambda: setups.separate_chains(200, 10), 1.3),
    "swarm_1m": (lambda: setups.bouncing_swarm(1_000_000), 1.3),
}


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
    worlds = [CASES[name][0]() for _ in range(2)]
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
    yield gain(name, "2", CASES[name][1])
    if hasattr(os, "sched_setaffinity"):
        with on_one_core():
            yield gain(name, "1", 1 / 1.1)
