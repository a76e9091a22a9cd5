"""A disabled body is out of the simulation until it is enabled again. Pairs can be ignored, and a world cleared."""

import numpy as np
import pytest

from sandbox import Box, Circle, Cuboid, IgnoredPair, Sphere, Wind, World, World3D
from sandbox.physics.views import ignored_pairs
from tests.setups import G, add_floor, earth, run, space


@pytest.fixture(params=["one", "many"])
def switch(request):
    """Return a function that enables or disables a body, through its own handle or through a `Bodies`."""

    def assign(world, body, enabled):
        bodies = world.bodies
        (body if request.param == "one" else bodies[[other == body for other in bodies]]).enabled = enabled

    return assign


def test_a_disabled_body_stands_still_feels_nothing_and_comes_back_with_its_velocity(switch):
    world = earth()
    world.add_field(Wind((5, 0)))
    world.add_field(lambda positions, velocities: velocities + 1)
    ball = world.add_body(Circle(0.5), velocity=(3, 4), spin=2)
    switch(world, ball, False)
    world.explode((1, 0), 5, speed=10)
    ball.apply_force((9, 9))
    run(world, 20)
    assert (ball.position, ball.angle, ball.velocity, ball.spin) == ((0, 0), 0, (3, 4), 2)
    assert (ball.enabled, ball.awake, ball.alive, ball.kind, world.energy()) == (False, False, True, "dynamic", 0)
    assert list(world.bodies) == [ball]
    switch(world, ball, True)
    world.step()
    assert ball.position == pytest.approx((3 / 60, 4 / 60), abs=5e-3)


@pytest.mark.parametrize("kind", ["static", "kinematic", "dynamic"])
@pytest.mark.parametrize("steps", [0, 1, 60])
def test_no_query_finds_a_disabled_body(switch, kind, steps):
    world = space()
    body = world.add_body(Box(1, 1), Circle(0.5, center=(1, 0)), kind=kind)

    def is_found():
        found = [world.raycast((1, 5), (1, -5)), world.at((0, 0)), world.overlapping(Circle(3))]
        found += [world.shapecast(Circle(0.1), (-5, 0), (5, 0))]
        return {bool(result) for result in found}

    for enabled in (False, True, False, True):
        run(world, steps)
        assert is_found() == {not enabled}
        switch(world, body, enabled)
        assert is_found() == {enabled}
    switch(world, body, False)
    assert world.grab((0, 0), reach=1) is None


def test_what_slept_on_a_disabled_body_falls_and_the_touch_ends(switch):
    world = earth()
    floor, shelf = add_floor(world), world.add_body(Box(2, 0.2), position=(0, 2), kind="static")
    crate = world.add_body(Box(1, 1), position=(0, 2.6))
    run(world, 90)
    assert not crate.awake
    switch(world, shelf, False)
    world.step()
    assert [touch.b for touch in world.events.ended.of(crate)] == [shelf]
    run(world, 90)
    assert crate.position.y == pytest.approx(0.5, abs=0.01)
    assert set(world.contacts.a) <= {floor, crate}


def test_the_joints_of_a_disabled_body_let_go_and_hold_again(switch):
    world = earth()
    hook, load = world.add_body(Circle(0.1), kind="static"), world.add_body(Circle(0.1), position=(0, -1), mass=2)
    spring = world.add_spring(hook, load, hertz=5, damping_ratio=1)
    run(world, 120)
    stiffness = spring.stiffness
    switch(world, hook, False)
    run(world, 6)
    assert load.velocity.y == pytest.approx(-G * 0.1, abs=1e-3)
    assert (spring.force, world.joints, world.cut((-1, -0.5), (1, -0.5))) == (0, (spring,), 0)
    switch(world, load, False)
    switch(world, hook, True)
    run(world, 6)
    assert (spring.force, spring.stiffness) == (0, stiffness)
    switch(world, load, True)
    run(world, 120)
    assert spring.force == pytest.approx(2 * G, rel=1e-3)


def test_a_joint_that_is_added_to_a_disabled_body_waits_for_it_and_goes_with_it():
    world = earth()
    a, b = world.add_body(Box(1, 1), enabled=False), world.add_body(Box(1, 1), position=(2, 0))
    hinge = world.add_hinge(a, b, (1, 0), hertz=2)
    run(world, 30)
    assert b.velocity == pytest.approx((0, -G / 2), abs=1e-3)
    assert hinge.angle == 0
    a.remove()
    assert not hinge.alive
    assert world.joints == ()


def test_a_disabled_body_can_be_edited_and_broken():
    world = earth()
    add_floor(world)
    crate = world.add_body(Box(1, 1), kind="static", enabled=False)
    with pytest.raises(ValueError, match="static body cannot have a velocity"):
        crate.velocity = (1, 0)
    crate.kind, crate.position = "dynamic", (5, 3)
    pieces = crate.shatter(3)
    run(world, 5)
    assert not pieces.enabled.any()
    assert not world.at((5, 3))
    assert set(pieces.kind) == {"dynamic"}
    pieces.enabled = True
    run(world, 120)
    assert (np.abs(pieces.positions[:, 1] - 0.5) < 0.6).all()


@pytest.mark.parametrize("kind", ["static", "dynamic"])
def test_a_disabled_body_stays_disabled_while_its_shapes_change(kind):
    world = space()
    slab = world.add_body(Box(2, 1), kind=kind)
    run(world, 60)
    slab.enabled = False
    slab.resize(2)
    slab.shapes += (Circle(0.5, center=(3, 0)),)
    left = slab.carve(Circle(0.5), position=(0, 1))
    for steps in (0, 2):
        assert not run(world, steps).overlapping(Circle(9))
    left.enabled = True
    for steps in (0, 2):
        run(world, steps)
        assert [bool(world.at(point)) for point in ((1.8, 0), (3, 0), (0, 0.8))] == [True, True, False]


def test_a_pooled_bullet_hits_only_once_even_if_it_meets_two_targets_in_a_step():
    world = space()
    world.add_bodies(Circle(0.1), [(1, 0), (1.5, 0)], kind="static", sensor=True, tag="target")
    pool = world.add_bodies(Circle(0.05), np.zeros((3, 2)), enabled=False, tag="bullet")
    hits = []
    for bullet in [*pool, *pool]:
        bullet.position, bullet.velocity, bullet.enabled = (0, 0), (200, 0), True
        world.step()
        for touch in world.events.began.of("bullet", "target"):
            touch.a.enabled = False
            hits.append(touch.a)
    assert hits == [*pool, *pool]


def test_random_switching_moves_a_world_like_its_fork_and_its_snapshot():
    world, rng = earth(), np.random.default_rng(1)
    add_floor(world)
    bodies = world.add_bodies(Box(0.9, 0.9), [(k % 5, 0.45 + 0.9 * (k // 5)) for k in range(15)])
    world.add_rod(bodies[0], bodies[4])
    world.add_weld(bodies[5], bodies[6])
    for _ in range(12):
        run(world, rng.choice([1, 50]))
        for index in rng.integers(15, size=4).tolist():
            bodies[index].enabled = not bodies[index].enabled
            world.at((0, 0))
        bodies[rng.integers(15, size=2)].enabled = bool(rng.integers(2))
        fork = world.fork()
        assert run(world, 5).state_hash() == run(fork, 5).state_hash()
    snapshot, enabled = world.snapshot(), bodies.enabled
    bodies.enabled = ~enabled
    world.restore(snapshot)
    assert (bodies.enabled == enabled).all()
    assert run(world, 5).state_hash() == run(fork, 5).state_hash()


def test_a_fabric_cannot_be_disabled():
    world = World()
    with pytest.raises(ValueError, match="cannot be disabled"):
        world.add_rope([(0, 0), (1, 0)], enabled=False)
    rope = world.add_rope([(0, 0), (1, 0)])
    for target in (rope, rope[1]):
        with pytest.raises(ValueError, match="cannot be disabled"):
            target.enabled = False
    assert world.bodies.enabled.all()
    assert len(world.bodies) == len(rope)


def test_disabling_and_ignoring_work_in_3d(switch):
    world = World3D()
    floor = world.add_body(Cuboid(9, 1, 9), kind="static")
    held, ignored = (world.add_body(Sphere(0.5), position=(x, 1, 0)) for x in (0, 2))
    world.ignore(floor, ignored)
    run(world, 60)
    assert held.position.y == pytest.approx(1, abs=0.01)
    assert ignored.position.y < -3
    switch(world, floor, False)
    assert not world.at((0, 0, 0))
    assert world.raycast((3, 5, 3), (3, -5, 3)) is None
    run(world, 30)
    assert held.position.y < 0
    switch(world, floor, True)
    assert world.raycast((3, 5, 3), (3, -5, 3)).body == floor


def test_an_ignored_pair_passes_through_each_other_until_it_is_removed():
    world = earth()
    floor = add_floor(world)
    lower, upper = (world.add_body(Box(1, 1), position=(0, y)) for y in (0.5, 1.5))
    run(world, 90)
    pair = world.ignore(lower, upper)
    assert (type(pair), pair.a, pair.b, world.joints, ignored_pairs(world)) == (IgnoredPair, lower, upper, (), [pair])
    run(world, 90)
    assert upper.position == pytest.approx(lower.position, abs=0.01)
    fork = world.fork()
    fork[pair].remove()
    run(fork, 90)
    assert (fork[upper].position - fork[lower].position).length > 0.95
    world.ignore(upper, floor)
    run(world, 30)
    assert upper.position.y < 0
    upper.remove()
    assert not pair.alive
    assert ignored_pairs(world) == []


def test_ignoring_one_body_does_not_change_how_a_body_hits_others():
    paths = []
    for ignores in (False, True):
        world = earth()
        add_floor(world)
        shooter = world.add_body(Circle(1), position=(-50, 1))
        bullet = world.add_body(Circle(0.05), position=(0, 3), velocity=(20, -150), restitution=0.5)
        if ignores:
            world.ignore(bullet, shooter)
        run(world, 10)
        paths.append(bullet.position)
    assert paths[0] == paths[1]


def test_ignore_refuses_what_is_not_two_bodies_of_the_world():
    world = World()
    ball = world.add_body(Circle(1))
    with pytest.raises(ValueError, match="two different bodies"):
        world.ignore(ball, ball)
    with pytest.raises(TypeError, match="b must be a Body"):
        world.ignore(ball, None)
    with pytest.raises(ValueError, match="another world"):
        world.ignore(World().add_body(Circle(1)), ball)


def test_a_cleared_world_holds_nothing_and_moves_like_a_new_one():
    def fill(world):
        add_floor(world)
        return world.add_bodies(Box(1, 1), [(0, 1), (0.4, 2.5)])

    world, new = earth(), earth()
    crates = fill(world)
    things = [world.add_character((5, 1)), world.add_field(Wind((9, 0))), world.add_swarm([(0, 5)])]
    things += [world.add_hinge(None, crates[0], (0, 0)), world.ignore(*crates), world.grab((0.4, 2.5))]
    things += [world.add_soft_body(Circle(1), position=(9, 2))[0], world.add_cloth((-9, 5), (1, 1), (4, 4))[0]]
    crates[0].enabled = False
    snapshot = run(world, 30).snapshot()
    world.clear()
    assert not any(thing.alive for thing in things)
    assert not (world.bodies)
    assert not (world.joints)
    assert not (world.swarms)
    assert (world.time, world.gravity) == (pytest.approx(0.5), (0, -G))
    again, first = fill(world), fill(new)
    run(world, 60)
    run(new, 60)
    assert again.positions == pytest.approx(first.positions, abs=1e-3)
    world.restore(snapshot)
    assert all(thing.alive for thing in things)
