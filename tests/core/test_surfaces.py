"""Tests of concave shapes, ghost collisions, materials, conveyors and one-way platforms."""

import itertools
import math

import numpy as np
import pytest

from sandbox import Box, Capsule, Chain, Circle, Mesh, Polygon, Segment, Sphere, Vec2, World, World3D
from tests.setups import G, add_floor, earth, run, space

U = [(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)]
COMB = [point for x in range(-2, 24) for point in ((x, -3), (x + 0.5, -1))]

FLOORS = {
    "tiles": lambda w: w.add_bodies(Box(1, 1), [(x, -0.5) for x in range(-2, 24)], kind="static", friction=0),
    "small tiles": lambda w: w.add_bodies(
        Box(0.1, 0.1), [(x / 10, -0.05) for x in range(-20, 240)], kind="static", friction=0
    ),
    "uneven tiles": lambda w: [
        w.add_body(Box(1, 1 + x % 3), position=(x, -(1 + x % 3) / 2 + 0.001 * (x % 2)), kind="static", friction=0)
        for x in range(-2, 24)
    ],
    "kinematic tiles": lambda w: w.add_bodies(
        Box(1, 1), [(x, -0.5) for x in range(-2, 24)], kind="kinematic", velocities=(-1, 0), friction=0
    ),
    "one-way tiles": lambda w: w.add_bodies(
        Box(1, 0.2), [(x, -0.1) for x in range(-2, 24)], kind="static", friction=0, one_way=True
    ),
    "chain": lambda w: w.add_body(Chain([(x / 2, 0) for x in range(-4, 48)]), kind="static", friction=0),
    "capsules": lambda w: w.add_body(
        *(Capsule((x, -0.2), (x + 1, -0.2), 0.2) for x in range(-2, 24)), kind="static", friction=0
    ),
    "split polygon": lambda w: w.add_body(
        Polygon([*COMB, *((x, 1e-6 * (x % 2)) for x in range(24, -3, -1))]), kind="static", friction=0
    ),
    "loose raft": lambda w: w.add_body(
        *(Box(1, 1, center=(x, -0.5)) for x in range(-2, 24)), mass=1e6, gravity_scale=0, friction=0
    ),
}
SLIDERS = {"box": Box(1, 1), "ball": Circle(0.5), "capsule": Capsule((0, -0.25), (0, 0.25), 0.25)}


@pytest.mark.parametrize(
    ("floor", "name"),
    [case for case in itertools.product(FLOORS, SLIDERS) if case[0] != "uneven tiles" or case[1] == "box"],
)
def test_landing_sideways_on_seams_keeps_the_speed(floor, name):
    """A round shape is rightly deflected by the millimetre steps between uneven tiles."""
    for speed, height in ((5, 0.3), (0.3, 0.002), (30, 0.1)):
        world = earth()
        FLOORS[floor](world)
        places = [(offset / 20, 0.5 + height) for offset in range(20)]
        bodies = world.add_bodies(
            SLIDERS[name], places, velocities=(speed, 0), fixed_rotation=True, friction=0, group=1
        )
        for _ in range(int(min(180, 18 * 60 / speed))):
            run(world, 1)
            assert bodies.positions[:, 1].min() > 0.49
        assert bodies.velocities[:, 0] == pytest.approx(speed, rel=0.01)
        assert np.abs(bodies.positions[:, 1] - 0.5).max() < 0.003


def test_box_slides_over_a_row_of_loose_crates():
    world = earth()
    add_floor(world)
    world.add_bodies(Box(1, 1), [(x, 0.5) for x in range(12)], mass=20)
    box = world.add_body(Box(0.8, 0.8), position=(0, 1.4), friction=0, fixed_rotation=True)
    run(world, 20)
    box.velocity = (3, 0)
    run(world, 180)
    assert box.velocity.x == pytest.approx(3, rel=0.01)


def test_box_falls_freely_down_a_tiled_wall_that_it_is_pressed_against():
    world = earth()
    world.add_bodies(Box(1, 1), [(1, -y) for y in range(-1, 30)], kind="static", friction=0)
    box = world.add_body(Box(1, 1), fixed_rotation=True, friction=0)
    for _ in range(120):
        box.apply_force((200, 0))
        world.step()
    assert box.velocity.y == pytest.approx(-2 * G, rel=1e-3)


@pytest.mark.parametrize("height", [0.02, 1])
def test_real_step_still_stops_a_box(height):
    world = earth()
    FLOORS["tiles"](world)
    world.add_body(Box(1, height), position=(3, height / 2), kind="static")
    box = world.add_body(Box(1, 1), position=(0, 0.5), velocity=(5, 0), fixed_rotation=True, friction=0)
    run(world, 60)
    assert box.position == pytest.approx((2, 0.5), abs=0.002)


@pytest.mark.parametrize("speed", [3, 20])
@pytest.mark.parametrize("degrees", [5, 20, 45])
@pytest.mark.parametrize("shape", [Box(1, 1), Box(2, 0.1, center=(0, -0.45)), Circle(0.5)])
def test_body_turns_up_a_ramp_and_loses_only_the_speed_into_it(shape, degrees, speed):
    world, along = space(), Vec2(1, 0).rotated(math.radians(degrees))
    world.add_body(Chain([(-9, 0), (0, 0), *(along * k for k in range(1, 30))]), kind="static", friction=0)
    body = world.add_body(shape, position=(-2.03, 0.4999), velocity=(speed, 0), fixed_rotation=True, friction=0)
    run(world, int(400 / speed))
    assert body.velocity == pytest.approx(along * speed * along.x, abs=0.02 * speed)


def test_ball_keeps_its_energy_round_a_fine_loop():
    world = earth()
    world.add_body(Chain([Vec2(5, 0).rotated(math.tau * k / 720) for k in range(720)], loop=True), kind="static")
    ball = world.add_body(Circle(0.3), position=(0, -4.7), velocity=(3, 0), friction=0)
    start = world.energy()
    assert run(world, 300).energy() - start == pytest.approx(0, abs=0.05 * ball.mass * 4.5)


def test_wedge_does_not_fall_through_a_groove():
    world = earth()
    world.add_body(Chain([(-2, 2), (0, 0), (2, 2)]), kind="static")
    wedge = world.add_body(Polygon([(0, 0), (0.2, 1), (-0.2, 1)]), position=(0, 1), fixed_rotation=True)
    run(world, 120)
    assert wedge.position == pytest.approx((0, 0), abs=0.003)


@pytest.mark.parametrize("points", [U, U[::-1]])
@pytest.mark.parametrize("kind", ["static", "dynamic"])
def test_ball_rests_in_the_notch_of_a_u(points, kind):
    world = earth()
    add_floor(world)
    cup = world.add_body(Polygon(points), kind=kind)
    ball = world.add_body(Circle(0.4), position=(1.45, 6))
    assert (cup.shapes[0].area, cup.mass) == pytest.approx((7, 7))
    run(world, 180)
    assert ball.position == pytest.approx((1.45, 1.4), abs=0.005)


@pytest.mark.parametrize("count", [5, 40, 1000])
def test_star_has_the_area_and_inertia_of_its_outline(count):
    radii, turns = np.random.default_rng(count).uniform(1, 2, count), np.linspace(0, math.tau, count, endpoint=False)
    here = np.column_stack([np.cos(turns), np.sin(turns)]) * radii[:, None]
    there = np.roll(here, -1, axis=0)
    doubled = here[:, 0] * there[:, 1] - here[:, 1] * there[:, 0]
    area, center = doubled.sum() / 2, doubled @ (here + there) / (3 * doubled.sum())
    inertia = doubled @ (here**2 + here * there + there**2).sum(axis=1) / 12 - area * center @ center
    star = space().add_body(Polygon(here))
    assert (star.mass, star.inertia) == pytest.approx((area, inertia), rel=1e-9)


def test_each_shape_has_its_own_material_and_the_rest_follow_the_body():
    world = earth()
    parts = (
        Box(20, 1, center=(-10, -0.5), friction=0),
        Box(20, 1, center=(10, -0.5)),
        Box(9, 1, center=(30, -0.5), restitution=1),
    )
    floor = world.add_body(*parts, kind="static")
    floor.friction = 0.25
    icy, rough = world.add_bodies(Box(1, 1), [(-15, 0.5), (5, 0.5)], velocities=(6, 0), friction=1)
    ball = world.add_body(Circle(0.5), position=(30, 1.75))
    run(world, 60)
    assert (icy.velocity.x, rough.velocity.x, ball.position.y) == pytest.approx((6, 1, 1.75), abs=0.02)


def test_density_of_a_shape_moves_the_centre_of_mass_and_a_sensor_weighs_nothing():
    world = space()
    hammer = world.add_body(
        Box(1, 1), Box(1, 1, center=(4, 0), density=6), Circle(9, sensor=True), density=2, spin=math.pi
    )
    assert hammer.mass == pytest.approx(8)
    run(world, 60)
    assert hammer.position == pytest.approx((6, 0), abs=1e-4)


@pytest.mark.parametrize("speed", [-2, 0.002, 2])
@pytest.mark.parametrize("side", [1, -1])
def test_conveyor_carries_clockwise_and_never_lets_its_load_sleep(speed, side):
    world = earth()
    world.add_body(Box(40, 1), kind="static", surface_speed=speed)
    box = world.add_body(Box(1, 1), position=(0, side), gravity_scale=side)
    run(world, 10)
    assert abs(box.velocity.x) == pytest.approx(min(0.6 * G / 6, abs(speed)), rel=0.02)
    run(world, 200)
    assert box.velocity.x == pytest.approx(side * speed, rel=1e-3)


@pytest.mark.parametrize("radius", [0.1, 1])
def test_rolling_resistance_brakes_by_its_share_of_the_weight(radius):
    world = earth()
    add_floor(world, rolling_resistance=0.06)
    ball = world.add_body(Circle(radius), position=(0, radius), velocity=(2, 0), spin=-2 / radius)
    run(world, 120)
    assert ball.velocity.x == pytest.approx(2 - 2 * 0.06 * G / 1.5, rel=0.01)
    assert not run(world, 300).bodies[1].awake


def test_rolling_resistance_holds_a_ball_on_a_gentle_slope():
    world = earth(sleep=False)
    ramp = world.add_body(Box(20, 1, center=(0, -0.5)), kind="static", angle=0.08)
    ball = world.add_body(Circle(0.3, rolling_resistance=0.1), position=ramp.to_world((0, 0.3)))
    run(world, 300)
    assert abs(ramp.to_local(ball.position).x) < 1e-3


LEDGES = [Box(4, 0.4, center=(0, -0.2)), Segment((-2, 0), (2, 0)), Capsule((-2, -0.2), (2, -0.2), 0.2)]
ON_LEDGES = list(itertools.product(LEDGES, SLIDERS.values()))


@pytest.mark.parametrize(("ledge", "shape"), ON_LEDGES)
def test_body_jumps_up_through_a_ledge_stands_on_it_and_drops_through(ledge, shape):
    world = earth()
    world.add_bodies(ledge, [(0, 0), (0, -3)], kind="static", one_way=True)
    body = world.add_body(shape, position=(0, -1.5), velocity=(0, 8), fixed_rotation=True)
    assert max(run(world, 1).bodies[2].position.y for _ in range(180)) == pytest.approx(1.7, abs=0.02)
    assert (body.position.y, body.awake) == (pytest.approx(0.5, abs=0.002), False)
    body.drop_through()
    run(world, 120)
    assert body.position.y == pytest.approx(-2.5, abs=0.002)


@pytest.mark.parametrize(("ledge", "shape"), ON_LEDGES)
def test_ledge_entered_from_the_side_does_not_slow_the_body(ledge, shape):
    world = space()
    world.add_body(ledge, kind="static", one_way=True)
    bodies = world.add_bodies(shape, [(-4, y) for y in np.linspace(-0.8, 0.49, 30)], velocities=(5, 0), group=1)
    run(world, 120)
    assert bodies.velocities == pytest.approx(np.array([(5, 0)] * 30))


def test_jump_that_falls_short_drops_back_and_a_bullet_from_above_stops():
    world = earth()
    world.add_body(LEDGES[0], kind="static", one_way=True)
    short = world.add_body(Box(1, 1), position=(-1, -1.5), velocity=(0, 6))
    bullet = world.add_body(Circle(0.05), position=(1, 9), velocity=(0, -300))
    run(world, 90)
    assert short.position.y < -3
    assert bullet.position.y == pytest.approx(0.05, abs=0.002)


@pytest.mark.parametrize("one_way", [False, True])
@pytest.mark.parametrize("velocity", [(0, 2), (0, -2), (2, 0), (0.001, 0)])
@pytest.mark.parametrize("by_move_to", [False, True])
def test_platform_carries_its_rider(by_move_to, velocity, one_way):
    world = earth()
    platform = world.add_body(Box(4, 0.4, center=(0, -0.2)), kind="kinematic", one_way=one_way)
    rider = world.add_body(Box(1, 1), position=(0, 0.5))
    assert not run(world, 90).bodies[1].awake
    for _ in range(120):
        if by_move_to:
            platform.move_to(platform.position + Vec2(*velocity) * world.dt)
        else:
            platform.velocity = velocity
        world.step()
    assert rider.velocity == pytest.approx(velocity, abs=2e-4)
    assert rider.position.y - platform.position.y == pytest.approx(0.5, abs=0.002)


@pytest.mark.parametrize("restitution", [0, 0.5])
@pytest.mark.parametrize("floor", ["tiles", "small tiles", "chain", "split polygon"])
@pytest.mark.parametrize(
    "shapes", [[Box(1, 1)], [Capsule((-1, 0), (1, 0), 0.5)], [Circle(0.5, center=(x, 0)) for x in (-1, 1)]]
)
def test_flat_landing_across_seams_does_not_tumble(shapes, floor, restitution):
    world = earth()
    FLOORS[floor](world)
    for k in range(10):
        world.add_body(*shapes, position=(3 + k / 10, 20.5), restitution=restitution, group=1)
    bodies = run(world, 122).bodies[-10:]
    assert np.abs([*bodies.spins, *bodies.velocities[:, 0]]).max() < 0.02
    assert bodies.velocities[:, 1] == pytest.approx(19.4 * restitution, abs=0.2)


@pytest.mark.parametrize("speed", [5, 25, 80])
def test_fast_ball_follows_a_curve(speed):
    world = space()
    world.add_body(Chain([Vec2(2, 0).rotated(math.tau * k / 128) for k in range(128)], loop=True), kind="static")
    ball = world.add_body(Circle(0.1), position=(0, -1.897), velocity=(speed, 0), friction=0)
    run(world, round(60 * math.tau * 1.9 / speed / 0.93))
    assert ball.velocity.length / speed == pytest.approx(math.cos(math.tau / 128) ** 128, rel=0.02)


@pytest.mark.parametrize("axes", [[0, 1, 2], [2, 1, 0], [2, 0, 1]])
def test_fast_sphere_follows_a_curve_in_any_plane(axes):
    world, turns = World3D(gravity=(0, 0, 0)), np.arange(128) * math.tau / 128
    rings = [np.column_stack([2 * np.cos(turns), 2 * np.sin(turns), np.full(128, z)]) for z in (-1, 1)]
    faces = [face for k in range(128) for j in [(k + 1) % 128] for face in ((k, j, j + 128), (k, j + 128, k + 128))]
    world.add_body(Mesh(np.vstack(rings)[:, axes], faces), kind="static")
    position, velocity = np.array([(0, -1.897, 0), (25, 0, 0)])[:, axes]
    ball = world.add_body(Sphere(0.1), position=position, velocity=velocity, friction=0)
    assert max(run(world, 1).bodies[-1].position.length for _ in range(31)) < 1.901
    assert ball.velocity.length / 25 == pytest.approx(math.cos(math.tau / 128) ** 128, rel=0.02)


@pytest.mark.parametrize(("dt", "gravity"), [(1 / 30, G), (1 / 60, 40)])
@pytest.mark.parametrize("fraction", [0.5, 0.9])
def test_fast_box_does_not_sink_at_a_crest(dt, gravity, fraction):
    world = World(dt=dt, gravity=(0, -gravity))
    world.add_body(Box(9, 1), position=(-4.5, -0.5), kind="static")
    world.add_body(Polygon([(0, -1), (3, -1), (0, 0)]), kind="static")
    drop = fraction * gravity * dt**2 / 2  # The slope lies this far below the front corner: within one step's fall.
    box = world.add_body(Box(1, 0.5), position=(3 * drop - 0.5, 0.25), velocity=(0.4 / dt, 0), friction=0)
    world.step()
    assert box.position.y == pytest.approx(0.25, abs=5e-4)


@pytest.mark.parametrize("floor", FLOORS)
@pytest.mark.parametrize("name", SLIDERS)
def test_shape_cast_slides_over_seams(name, floor):
    world = earth()
    FLOORS[floor](world)
    wall = world.add_body(Box(1, 3), position=(9, 0), kind="static")
    hit = world.shapecast(SLIDERS[name], (0.1, 0.4999), (12, 0.4999))
    assert hit.body == wall or (floor == "uneven tiles" and name != "box")


@pytest.mark.parametrize("height", [0, 0.3])
@pytest.mark.parametrize("floor", ["tiles", "small tiles", "chain"])
def test_wall_that_stands_on_seams_stops_a_fast_box(floor, height):
    world = earth()
    FLOORS[floor](world)
    world.add_body(Box(0.2, 6), position=(4.6, 0), kind="static")
    places = [(k / 7, 0.5 + height) for k in range(20)]
    boxes = world.add_bodies(
        Box(1, 1), places, velocities=(100, -40 * height), friction=0, fixed_rotation=True, group=1
    )
    assert max(run(world, 1).bodies.positions[-20:, 0].max() for _ in range(5)) < 4.003
    assert np.abs(boxes.velocities).max() < 0.01
