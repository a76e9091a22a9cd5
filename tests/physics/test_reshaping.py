"""Tests of assigning and resizing a body's shapes, and of the options that go with them."""

import math

import numpy as np
import pytest

from sandbox import Box, Capsule, Circle, Cuboid, Plane, Polygon, Segment, Sphere, World, World3D
from tests.setups import run

L = Polygon([(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)])


def floor_world():
    world = World()
    return world, world.add_body(Box(40, 1), position=(0, -0.5), kind="static")


def mass_properties(body):
    return [body.mass, body.inertia, *body.center_of_mass, body.density, body._read("max_extent")]


@pytest.mark.parametrize(
    "shapes", [[Circle(1)], [L], [Box(1, 2, density=9), Circle(1, center=(3, 0))], [Box(2, 1, radius=0.2)]]
)
def test_new_shapes_give_the_mass_of_a_new_body_and_keep_all_else(shapes):
    world = World()
    body = world.add_body(Box(1, 1), position=(1, 2), velocity=(3, 4), spin=5, density=3, friction=0.1, tag="a")
    hinge = world.add_hinge(None, body, (1, 2))
    body.shapes = shapes
    assert mass_properties(body) == pytest.approx(mass_properties(World().add_body(*shapes, density=3)))
    assert (body.shapes, body.velocity, body.spin, body.friction, body.tag) == (tuple(shapes), (3, 4), 5, 0.1, "a")
    assert (run(world, 30).joints, hinge.error < 1e-3) == ((hinge,), True)


def test_resizing_keeps_the_density_and_scales_the_bodys_own_mass_properties():
    world = World()
    body = world.add_bodies(L, [(0, 0)], scale=2, mass=6, center_of_mass=(1, 0), inertia=5)[0]
    body.resize(3)
    assert mass_properties(body)[:5] == pytest.approx([54, 5 * 81, 3, 0, 0.5])
    assert (body.shapes[0].points[2], list(world.at((11, 5))), list(world.at((7, 7)))) == ((12, 6), [body], [])


@pytest.mark.parametrize("change", [lambda body: body.resize(3), lambda body: setattr(body, "shapes", Circle(1.6))])
def test_a_shape_that_grows_into_a_pile_flings_nothing(change):
    world, _ = floor_world()
    world.add_bodies(Box(1, 8), [(-3.1, 4), (3.1, 4)], kind="static")
    pile = world.add_bodies(Circle(0.5), [(x, 0.5 + y) for y in range(3) for x in range(-2, 3)])
    run(world, 30)
    change(pile[7])
    for step in range(1, 9):
        assert np.hypot(*run(world, 1).bodies.velocities.T).max() < 9.81 * step / 60 + 0.3


def test_a_shrunken_body_is_not_thrown_by_the_force_that_held_it():
    world, _ = floor_world()
    crate = world.add_body(Box(4, 4, center=(0, 2)))
    run(world, 20)
    crate.resize(0.05)
    assert run(world, 1).bodies[1].velocity.length < 0.02


def test_a_touch_that_goes_on_stays_warm_and_makes_no_events():
    world, floor = floor_world()
    stack = world.add_bodies(Box(1, 1), [(0, 0.5 + y) for y in range(8)])
    run(world, 120)
    for body, shapes in (
        (stack[0], Box(1.2, 1)),
        (floor, [Box(20, 1, center=(x, 0)) for x in (-10, 10)]),
        (floor, Box(9, 1)),
    ):
        body.shapes = shapes
        events = run(world, 1).events
        assert (len(events.began), len(events.ended), np.abs(stack.velocities).max() < 0.02) == (0, 0, True)
    floor.shapes = ()
    assert [{event.a, event.b} for event in run(world, 1).events.ended] == [{floor, stack[0]}]
    assert stack.velocities[:, 1].max() < 0


def test_changing_one_shape_of_a_wall_wakes_only_what_is_near():
    world = World()
    tiles = [Box(2, 1, center=(2 * x, -0.5)) for x in range(10)]
    wall, crates = world.add_body(*tiles, kind="static"), world.add_bodies(Box(1, 1), [(2, 0.5), (8, 0.5), (16, 0.5)])
    run(world, 60)
    wall.shapes = wall.shapes
    assert not run(world, 1).bodies.awake.any()
    wall.shapes = tiles[:1] + tiles[2:]
    assert run(world, 1).bodies[1:].awake.tolist() == [True, False, False]
    wall.shapes += (Box(1, 1, center=(16.8, 0.5)),)
    assert run(world, 20).bodies[1:].awake.tolist() == [True, False, True]
    assert (crates[0].position.y < 0, crates[2].position.x) == (True, pytest.approx(15.8, abs=0.02))


def test_a_sensor_that_is_taken_away_ends_its_touch_under_its_own_name():
    world, feeler = World(gravity=(0, 0)), Circle(3, sensor=True)
    body = world.add_body(Box(1, 1), feeler)
    world.add_body(Circle(0.2), position=(2, 0))
    run(world, 2)
    body.shapes = Box(1, 1)
    assert [event[2] for event in run(world, 1).events.ended] == [feeler]


def test_a_character_can_crouch_but_stays_a_box():
    world, _ = floor_world()
    hero = world.add_character((0, 1), size=(0.6, 1.8))
    hero.shapes = Box(0.6, 0.9)
    for _ in range(60):
        hero.move(1)
        world.step()
    assert (hero.position.y, hero.grounded) == (pytest.approx(0.45, abs=0.01), True)
    with pytest.raises(ValueError, match="must stay one plain Box"):
        hero.shapes = Circle(1)


def test_a_refused_change_says_why_and_changes_nothing():
    world = World()
    body, rope = world.add_body(Box(1, 1)), world.add_rope([(0, 3), (1, 3)])
    before = world.state_hash()
    for error, words, change in [
        (TypeError, "a shape must be", lambda: setattr(body, "shapes", [Circle(1), "box"])),
        (TypeError, "3D shapes need", lambda: setattr(body, "shapes", Sphere(1))),
        (ValueError, "factor must be positive", lambda: body.resize(0)),
        (ValueError, "Box width must be at least", lambda: body.resize(1e-9)),
        (ValueError, "rope, cloth or soft body", lambda: rope[1].resize(2)),
        (ValueError, "needs a shape with an area", lambda: body.carve(Segment((0, 0), (1, 0)))),
        (ValueError, "inertia must be positive", lambda: setattr(body, "inertia", 0)),
        (ValueError, "needs a mass before", lambda: world.add_body(kind="static", inertia=1)),
    ]:
        with pytest.raises(error, match=words):
            change()
    assert world.state_hash() == before


def test_3d_bodies_change_shape_too():
    world = World3D()
    floor = world.add_body(Cuboid(9, 1, 9), position=(0, -0.5, 0), kind="static")
    ball = world.add_body(Sphere(0.5), position=(0, 0.5, 0), mass=2, data=[1])
    run(world, 60)
    ball.resize(2)
    assert (ball.mass, ball.inertia, ball.data) == (pytest.approx(16), pytest.approx(0.4 * 16), [1])
    assert run(world, 90).bodies[1].position.y == pytest.approx(1, abs=0.01)
    floor.shapes = Cuboid(9, 1, 9, center=(0, -1, 0)), Capsule((5, 0, 0), (6, 0, 0), 0.1)
    assert run(world, 90).bodies[1].position.y == pytest.approx(0, abs=0.01)
    ball.velocity, ball.spin = (1, 0, 0), (0, 2, 0)
    assert ball.velocity_at(ball.position + (1, 0, 0)) == pytest.approx((1, 0, -2))
    with pytest.raises(ValueError, match="has no volume"):
        ball.shapes = Plane()
    with pytest.raises(TypeError, match="carve is not available in 3D"):
        floor.carve(Sphere(1))
    assert world.add_body(Sphere(1), center_of_mass=(0, 1, 0)).center_of_mass == (0, 1, 0)


def test_a_pendulum_swings_with_the_period_of_its_given_centre_and_inertia():
    world = World(sleep=False)
    body = world.add_body(Circle(0.2), angle=0.05, mass=2, center_of_mass=(0, -0.5), inertia=0.7)
    world.add_hinge(None, body, (0, 0))
    period = math.tau * math.sqrt((0.7 + 2 * 0.5**2) / (2 * 9.81 * 0.5))
    for _ in range(150):
        assert run(world, 1).bodies[0].angle == pytest.approx(0.05 * math.cos(math.tau * world.time / period), abs=1e-3)
    body.center_of_mass = body.inertia = None
    assert mass_properties(body) == pytest.approx(mass_properties(world.add_body(Circle(0.2), mass=2)))


def test_a_weighted_ball_rights_itself_and_breaks_where_it_is():
    world, _ = floor_world()
    toy = world.add_body(Circle(1), position=(0, 1), angle=1, center_of_mass=(0, -0.6), angular_drag=5)
    assert (run(world, 500).bodies[1].angle, toy.position.y) == pytest.approx((0, 1), abs=0.03)
    middle = toy.position
    pieces = toy.shatter(4)
    assert pieces.mass @ pieces.positions / pieces.mass.sum() == pytest.approx(middle, abs=1e-6)


@pytest.mark.parametrize("kind", ["dynamic", "kinematic"])
def test_velocity_at_is_the_rate_at_which_a_point_moves(kind):
    world = World(gravity=(0, 0), dt=1e-5)
    body = world.add_body(L, position=(4, 1), angle=0.6, velocity=(1, 2), spin=3, kind=kind)
    start = body.to_world((2, 1))
    velocity = body.velocity_at(start)
    assert (run(world, 1).bodies[0].to_world((2, 1)) - start) / 1e-5 == pytest.approx(velocity, abs=1e-3)
