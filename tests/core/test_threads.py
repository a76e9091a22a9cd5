"""The number of threads changes how long a step takes, and never its result."""

import os
import subprocess
import sys
import textwrap
import threading
import time

import numpy as np
import pytest

from sandbox import Box, Circle, SimulationError
from sandbox.core import thread_pool as team
from tests import setups
from tests.setups import run


@pytest.fixture(autouse=True)
def many_cores(monkeypatch):
    monkeypatch.setattr(team, "usable_cores", lambda: 8)


def mixed_pile():
    """Return a world with balls, boxes, a plank that spans many batches, a sensor, a rope and a bullet."""
    world = setups.pit(100, 25)
    world.add_bodies(Box(0.2, 0.2), [(0.3 + 0.2 * (k % 100), 6 + 0.2 * (k // 100)) for k in range(800)])
    world.add_body(Box(20, 0.3), position=(11, 8.2))
    world.add_body(Circle(2), position=(5, 2), kind="static", sensor=True)
    world.add_rope([(3, 12), (9, 12)], end="free")
    world.add_body(Circle(0.1), position=(21.5, 10), velocity=(0, -90), restitution=0.5)
    return world


@pytest.mark.parametrize("make", [mixed_pile, lambda: setups.pyramid(66)])
def test_any_number_of_threads_gives_the_same_hash(make):
    hashes = set()
    for threads in (1, 2, 3):
        world = make()
        world.threads = threads
        hashes.add(run(world, 25).state_hash())
        assert world._state.threads.atomics.array[team.TICKET : team.TICKET + 1].any() == (threads > 1)
    assert len(hashes) == 1


def test_batches_of_one_wave_share_no_body_that_moves():
    state = run(mixed_pile(), 25)._state
    ends = np.stack([state.coloring.edges.column("a"), state.coloring.edges.column("b")], axis=1)
    waves = np.split(state.coloring.batches.array, state.coloring.wave_ends.array[:-1])
    assert max(map(len, waves)) > 2
    for wave in waves:
        edges = [
            np.r_[batch["first"] : batch["end_point_edge"], batch["first_face_edge"] : batch["end"]] for batch in wave
        ]
        bodies = np.concatenate([np.unique(ends[rows]) for rows in edges])
        assert np.bincount(bodies)[1:].max(initial=0) <= 1


def test_a_small_world_uses_no_helper():
    world = setups.small_world()
    world.threads = 4
    assert len(run(world, 5)._state.threads.atomics) == 0


@pytest.mark.skipif(not hasattr(time, "pthread_getcpuclockid"), reason="this system has no clock for a thread")
def test_idle_helpers_use_no_processor():
    run(setups.pyramid(66), 3)
    clocks = [time.pthread_getcpuclockid(helper.ident) for helper in team._workers]
    time.sleep(0.1)
    before = sum(map(time.clock_gettime, clocks))
    time.sleep(0.1)
    assert (len(clocks) > 0, sum(map(time.clock_gettime, clocks))) == (True, before)


def test_an_error_in_a_shared_stage_reaches_the_caller_and_changes_nothing():
    world = run(setups.pyramid(66), 2)
    crowd = world.add_bodies(Circle(1), np.zeros((4000, 2)) + (0, 500))
    before = world.state_hash()
    with pytest.raises(SimulationError, match="overlap"):
        world.step()
    assert world.state_hash() == before
    crowd.remove()
    assert run(world, 2).time == pytest.approx(4 / 60)


def test_worlds_can_step_side_by_side_on_threads_of_their_own():
    worlds = [setups.pyramid(66) for _ in range(3)]
    threads = [threading.Thread(target=run, args=(world, 8)) for world in worlds[1:]]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert {world.state_hash() for world in worlds[1:]} == {run(worlds[0], 8).state_hash()}


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_helpers_survive_a_fork_and_let_the_interpreter_exit():
    program = """
        import os, sandbox.core.step
        from tests import setups
        sandbox.core.thread_pool.usable_cores = lambda: 2
        world = setups.run(setups.pyramid(66), 3)
        child = os.fork()
        os.write(1, f"{setups.run(world, 3).state_hash()} {len(sandbox.core.thread_pool._workers)} ".encode())
        child and os.waitpid(child, 0)
    """
    command = [sys.executable, "-W", "error", "-c", textwrap.dedent(program)]
    words = subprocess.check_output(command, text=True, timeout=60).split()
    assert (words[:2], words[1]) == (words[2:], "1")


@pytest.mark.parametrize("make", [lambda: setups.curtain(100), lambda: setups.hinged_grid(64)])
def test_links_and_hinges_get_threads_without_any_contact(make):
    hashes, start = set(), make()
    for threads in (1, 2, 3):
        world = start.fork()
        world.threads = threads
        hashes.add(run(world, 10).state_hash())
        assert world._state.threads.atomics.array[team.TICKET : team.TICKET + 1].any() == (threads > 1)
    assert len(hashes) == 1


def test_a_cloth_that_is_hit_and_grabbed_gives_the_same_hash_on_any_number_of_threads():
    hashes = set()
    for threads in (1, 2, 3):
        world = setups.curtain(100)
        world.threads = threads
        world.add_body(Circle(0.5), position=(-0.6, -5), velocity=(3, 0))
        world.grab(world.bodies[7070].position, world.bodies[7070]).move_to((8, -6))
        hashes.add(run(world, 12).state_hash())
    assert len(hashes) == 1


def test_a_swarm_gives_the_same_hash_on_any_number_of_threads(monkeypatch):
    monkeypatch.setattr(team, "SECONDS_PER_THREAD", 1e-6)
    hashes, jobs = set(), []
    monkeypatch.setattr(
        team, "_start_workers", lambda count, start=team._start_workers: jobs.append(count) or start(count)
    )
    for threads in (1, 2, 3):
        world = setups.bouncing_swarm(10_001)
        world.threads = threads
        hashes.add(run(world, 30).state_hash())
    assert (len(hashes), set(jobs)) == (1, {1, 2})


def test_an_error_in_one_part_of_a_parallel_call_reaches_the_caller():
    done = []

    def task(first, end):
        if end == 80:
            raise IndexError("the last part")
        done.extend(range(first, end))

    world = setups.earth()
    world.threads = 2
    with pytest.raises(IndexError, match="the last part"):
        team.parallel_call(world._state, task, 0, 80, seconds=1.0)
    assert sorted(done) == list(range(70))
