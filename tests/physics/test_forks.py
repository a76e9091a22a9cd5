"""Tests of `World.fork`."""

import copy

import pytest

from sandbox import Box, Circle, RemovedError, Wind, World
from tests.setups import run


@pytest.fixture
def things():
    world = World()
    world.add_body(Box(40, 1), position=(0, -0.5), kind="static")
    ball = world.add_body(Circle(0.5), position=(2, 3), tag="ball")
    swarm = world.add_swarm([(0, 5)])
    parts = {
        "ball": ball,
        "rope": world.add_rope([(0, 3), (2, 3)], end=ball),
        "crates": world.add_bodies(Box(1, 1), [(5, 0.5), (5, 1.5)]),
        "jelly": world.add_soft_body(Circle(0.5), position=(-4, 1)),
        "wind": world.add_field(Wind((1, 0), gusts=0.5)),
        "hinge": world.add_hinge(None, world.add_body(Box(2, 0.2), position=(9, 4)), (8, 4)),
        "swarm": swarm,
        "emitter": swarm.add_emitter((0, 6), 100, spread=1),
        "grab": world.grab((5, 1.5)),
    }
    return run(world, 20), parts


@pytest.mark.parametrize("make", [World.fork, copy.deepcopy])
def test_a_fork_has_the_same_future_and_leaves_its_parent_alone(things, make):
    world, _ = things
    before, fork = world.state_hash(), make(world)
    assert fork.state_hash() == before
    future = run(fork, 60).state_hash()
    assert world.state_hash() == before
    assert run(world, 60).state_hash() == future


def test_every_kind_of_handle_has_a_twin(things):
    world, parts = things
    before, fork = world.state_hash(), world.fork()
    for handle in parts.values():
        assert type(fork[handle]) is type(handle)
        assert fork[handle] != handle
        assert world[fork[handle]] == handle
    fork[parts["rope"]].length *= 2
    fork[parts["wind"]].drag = 3
    fork[parts["emitter"]].rate = 5
    fork[parts["ball"]].tag = "other"
    fork[parts["crates"]].remove()
    assert (world.state_hash(), parts["wind"].drag, parts["ball"].tag) == (before, 1, "ball")


def test_what_is_made_after_the_fork_is_not_in_the_other_world(things):
    world, _ = things
    fork = world.fork()
    ours, theirs = world.add_body(Circle(1)), fork.add_body(Box(1, 1))
    assert (fork[ours].alive, world[theirs].alive) == (False, False)
    with pytest.raises(RemovedError):
        _ = fork[ours].position
    with pytest.raises(ValueError, match="not related"):
        World()[ours]
    with pytest.raises(TypeError, match="indexed by a body"):
        fork[0]


def test_the_last_steps_events_come_along_and_name_the_forks_bodies():
    world = World()
    world.add_body(Box(9, 1), position=(0, -0.5), kind="static")
    ball = world.add_body(Circle(0.5), position=(0, 0.55), velocity=(0, -9))
    fork = run(world, 1).fork()
    assert [hit.a for hit in fork.events.hits.of(fork[ball])] == [fork[ball]]
