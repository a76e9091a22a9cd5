"""The contacts of dynamic solids, against closed forms."""

import itertools
import math

import numpy as np
import pytest

from sandbox import Capsule, Cuboid, Cylinder, Hull, Mesh, Plane, Sphere, Vec3, Water, World3D
from tests.dim3.test_inertia import momentum_of
from tests.setups import run

G = 9.81
CUBE = Hull(list(itertools.product((-0.5, 0.5), repeat=3)))


def turn(axis, angle):
    return (*Vec3(*axis).normalized() * math.sin(angle / 2), math.cos(angle / 2))


def up_of(body):
    return Vec3(0, 1, 0).rotated(body.orientation)


def terrain(height, size=20, count=21):
    xs = np.linspace(-size / 2, size / 2, count)
    cells = [x * count + z for x, z in np.ndindex(count - 1, count - 1)]
    triangles = [row for i in cells for row in ((i, i + 1, i + count), (i + 1, i + count + 1, i + count))]
    return Mesh([(x, height(x, z), z) for x in xs for z in xs], triangles)


FLOORS = {
    "plane": Plane(),
    "cuboid": Cuboid(40, 2, 40, center=(0, -1, 0)),
    "hull": Hull(list(itertools.product((-20, 20), (-2, 0), (-20, 20)))),
    "cylinder": Cylinder(20, 2, center=(0, -1, 0)),
    "mesh": terrain(lambda x, z: 0.0),
}


def floored(floor="cuboid", friction=0.6, slope=0.0, **settings):
    world = World3D(gravity=(G * math.sin(slope), -G * math.cos(slope), 0), **settings)
    world.add_body(FLOORS[floor], kind="static", friction=friction)
    return world


@pytest.mark.parametrize("floor", FLOORS)
def test_every_solid_comes_to_rest_and_sleeps_on_every_floor(floor):
    world = floored(floor)
    table = [Cuboid(1, 0.1, 1, center=(0, 0.45, 0))]
    table += [Cylinder(0.05, 0.9, center=(x, -0.05, z)) for x in (-0.4, 0.4) for z in (-0.4, 0.4)]
    solids = [Cuboid(1, 1, 1)], [CUBE], [Cylinder(0.6, 1)], [Capsule((-1, 0, 0), (1, 0, 0), 0.5)], [Sphere(0.5)], table
    options = {"orientation": turn((0, 0, 1), 0.1), "rolling_resistance": 0.1}
    bodies = [world.add_body(*shapes, position=(0.2, 1, 2.5 * k - 6), **options) for k, shapes in enumerate(solids)]
    run(world, 200)
    assert [body.position.y for body in bodies] == pytest.approx([0.5] * 6, abs=3e-4)
    assert not any(body.awake for body in bodies)


@pytest.mark.parametrize("floor", ["cuboid", "mesh"])
@pytest.mark.parametrize(
    ("shape", "share"),
    [(Cylinder(0.5, 1, orientation=turn((1, 0, 0), math.pi / 2)), 2 / 3), (Sphere(0.5, center=(0, 0, 1)), 5 / 7)],
)
def test_a_round_solid_rolls_down_a_slope_as_its_inertia_says(floor, shape, share):
    world = floored(floor, slope=0.3)
    body = world.add_body(shape, position=(-8, 0.5, 0.2))
    run(world, 120)
    assert body.velocity == pytest.approx((share * G * math.sin(0.3) * 2, 0, 0), abs=0.02)
    assert (body.spin.z, body.position.y) == pytest.approx((-2 * body.velocity.x, 0.5), abs=5e-3)


@pytest.mark.parametrize("slope", [0.5, 0.6])
def test_a_box_slides_only_on_a_slope_that_is_steeper_than_its_friction(slope):
    world = floored(slope=slope)
    box = world.add_body(Cuboid(1, 0.4, 1), position=(0, 0.2, 0), orientation=turn((0, 1, 0), 0.4))
    run(world, 120)
    assert box.position == pytest.approx((2 * G * max(math.sin(slope) - 0.6 * math.cos(slope), 0), 0.2, 0), abs=5e-3)


@pytest.mark.parametrize("shape", [Cuboid(1, 2, 1), Cylinder(0.5, 2)])
@pytest.mark.parametrize("excess", [-0.02, 0.02])
def test_a_block_topples_only_when_its_centre_is_beyond_its_edge(shape, excess):
    world, angle = floored(), math.atan(0.5) + excess
    height = math.cos(angle) + 0.5 * math.sin(angle)
    block = world.add_body(shape, position=(0, height, 0), orientation=turn((0, 0, 1), angle))
    run(world, 200)
    assert up_of(block).y == pytest.approx(1 if excess < 0 else 0, abs=0.1)


def test_a_top_precesses_at_the_rate_of_its_torque_over_its_momentum():
    world, tilt = floored(friction=0), turn((0, 0, 1), 0.3)
    axis = Vec3(0, 1, 0).rotated(tilt)
    shapes = Cylinder(0.3, 0.05), Sphere(0.01, center=(0, -0.2, 0))
    top = world.add_body(*shapes, position=axis * 0.2 + (0, 0.01, 0), orientation=tilt, spin=axis * 60)
    up = up_of(run(world, 120).bodies[1])
    assert up.y == pytest.approx(axis.y, abs=0.01)
    assert math.atan2(up.z, -up.x) == pytest.approx(2 * G * 0.2 / (0.5 * 0.3**2 * 60), rel=0.06)
    assert up.dot(top.spin) == pytest.approx(60, rel=0.01)


@pytest.mark.parametrize("shape", [Cuboid(1, 1, 1), Cylinder(0.5, 1), CUBE])
def test_a_flat_landing_bounces_flat_to_the_square_of_its_restitution(shape):
    world = floored()
    body = world.add_body(shape, position=(0, 2.5, 0), restitution=0.8)
    run(world, 45)
    assert max(run(world, 1).bodies[1].position.y for _ in range(40)) - 0.5 == pytest.approx(2 * 0.64, rel=0.02)
    assert body.spin.length < 0.01


def test_an_elastic_hit_off_centre_keeps_momentum_angular_momentum_and_energy():
    world, options = World3D(gravity=(0, 0, 0)), {"restitution": 1, "friction": 0}
    world.add_body(Cuboid(0.4, 2, 1), orientation=turn((1, 2, 3), 0.3), **options)
    world.add_body(Capsule((0, 0, -0.3), (0, 0.2, 0.3), 0.2), position=(-2, 0.6, 0), velocity=(7, 0, 0), **options)

    def totals():
        linear = [body.velocity * body.mass for body in world.bodies]
        centers = [body.to_world(body.center_of_mass) for body in world.bodies]
        angular = sum(map(momentum_of, world.bodies)) + np.cross(centers, linear).sum(axis=0)
        return [*np.sum(linear, axis=0), *angular, world.energy()]

    before = totals()
    run(world, 30)
    assert world.bodies[0].spin.length > 0.5
    assert totals() == pytest.approx(before, abs=0.005 * before[0])


def test_a_tower_stands_still_and_its_floor_bears_its_weight():
    world = floored(sleep=False)
    places = np.random.default_rng(0).uniform(-0.01, 0.01, (20, 3)) * (1, 0, 1) + np.outer(
        np.arange(20) + 0.5, (0, 1, 0)
    )
    cubes = world.add_bodies(Cuboid(1, 1, 1), places, orientations=[turn((0, 1, 0), 5 * x) for x, _, _ in places])
    contacts = run(world, 400).contacts
    assert cubes.positions == pytest.approx(places, abs=0.015)
    assert contacts.impulses.max() == pytest.approx(20_000 * G * world.dt, rel=0.01)


def test_a_jenga_tower_does_not_creep():
    world, levels = floored(sleep=False), list(np.ndindex(18, 3))
    places = [
        (0.255 * (k - 1) * (1 - level % 2), 0.15 * level + 0.075, 0.255 * (k - 1) * (level % 2)) for level, k in levels
    ]
    turns = [turn((0, 1, 0), math.pi / 2 * (1 - level % 2)) for level, _ in levels]
    blocks = world.add_bodies(Cuboid(0.75, 0.15, 0.25), places, orientations=turns)
    settled = run(world, 120).bodies[1:].positions
    run(world, 600)
    assert blocks.positions == pytest.approx(settled, abs=3e-4)


@pytest.mark.parametrize("kind", ["static", "dynamic"])
@pytest.mark.parametrize("shape", [Sphere(0.05), Cuboid(0.1, 0.1, 0.1), Capsule((0, -0.1, 0), (0, 0.1, 0), 0.02)])
def test_no_bullet_passes_through_a_board(kind, shape):
    world, ks = World3D(gravity=(0, 0, 0)), np.arange(25)
    places = np.outer(ks, (0, 30, 0))
    boards = world.add_bodies(Cuboid(0.05, 2, 2), places, kind=kind, density=500)
    aims = np.column_stack([-5 - (ks + 0.5) / 7, 0.4 * np.sin(ks), 0.4 * np.cos(ks * ks)])
    shots = world.add_bodies(shape, places + aims, velocities=(200, 0, 0), spins=(3, 5, 7))
    energy = world.energy()
    run(world, 6)
    assert max(board.to_local(shot.position).x for board, shot in zip(boards, shots, strict=True)) < 0
    assert world.energy() < energy


@pytest.mark.parametrize("speed", [0.2, 10])
@pytest.mark.parametrize("tiled", [False, True])
def test_a_crate_slides_over_the_seams_of_tiles_and_of_triangles(tiled, speed):
    world = World3D()
    if tiled:
        world.add_bodies(Cuboid(1, 1, 1), [(x - 9, -0.5, z - 9) for x, z in np.ndindex(18, 18)], kind="static")
    else:
        world.add_body(FLOORS["mesh"], kind="static")
    crate = world.add_body(
        Cuboid(1, 0.5, 1), position=(-7, 0.25, -7), velocity=(0.8 * speed, 0, 0.6 * speed), friction=0
    )
    heights = [run(world, 1).bodies[-1].position.y for _ in range(90)]
    assert crate.velocity == pytest.approx((0.8 * speed, 0, 0.6 * speed), abs=1e-3 * speed)
    assert np.ptp(heights) < 1e-3


@pytest.mark.parametrize("shape", [Sphere(0.25), Cuboid(0.5, 0.5, 0.5), Capsule((0, 0, -0.3), (0, 0, 0.3), 0.25)])
def test_a_fast_solid_climbs_a_ramp_of_triangles_and_never_enters_it(shape):
    world = World3D()
    world.add_body(terrain(lambda x, z: max(0.5 * x, 0)), kind="static")
    body = world.add_body(shape, position=(-5, 0.25, 0.3), velocity=(20, 0, 0), friction=0)
    for _ in range(30):
        x, y, _ = run(world, 1).bodies[1].position
        assert min(y, (y - 0.5 * x) / math.hypot(1, 0.5)) > 0.24
    assert body.position.x > 2


def test_a_conveyor_and_a_turntable_carry_a_box():
    world = World3D()
    world.add_body(Cuboid(20, 1, 2), position=(0, -0.5, 0), kind="static", surface_speed=1.5)
    world.add_body(terrain(lambda x, z: 0.0, 6, 4), position=(0, 0, 9), kind="kinematic", spin=(0, 1, 0))
    carried, turned = world.add_bodies(Cuboid(0.4, 0.4, 0.4), [(0, 0.2, 0), (1, 0.2, 9)])
    run(world, 120)
    assert carried.velocity == pytest.approx((1.5, 0, 0), abs=1e-3)
    assert turned.spin == pytest.approx((0, 1, 0), abs=0.01)
    assert turned.velocity == pytest.approx(Vec3(0, 1, 0).cross(turned.position - (0, 0, 9)), abs=0.02)


def test_rolling_resistance_brakes_a_ball_by_its_share_of_the_weight():
    world = floored()
    ball = world.add_body(
        Sphere(0.2), position=(0, 0.2, 0), velocity=(2, 0, 0), spin=(0, 0, -10), rolling_resistance=0.1
    )
    run(world, 60)
    assert ball.velocity.x == pytest.approx(2 - 5 / 7 * 0.1 * G, rel=0.01)
    run(world, 200)
    assert not ball.awake


@pytest.mark.parametrize(
    ("shape", "density", "height"),
    [
        (Cuboid(2, 1, 2), 250, 0.25),
        (Hull(np.multiply(CUBE.points, (2, 1, 2))), 750, -0.25),
        (Cylinder(1, 1), 250, 0.25),
        (Capsule((-1, 0, 0), (1, 0, 0), 0.3), 500, 0),
        (Sphere(0.5, center=(0, 0, 0), density=156.25), 1, 0.25),
    ],
)
def test_a_solid_floats_upright_and_displaces_its_own_weight(shape, density, height):
    world = World3D(sleep=False)
    world.add_field(Water(0, density=1000, drag=4))
    body = world.add_body(shape, orientation=turn((0, 0, 1), 0.2 * (not isinstance(shape, Sphere))), density=density)
    run(world, 600)
    assert (body.position.y, up_of(body).y) == pytest.approx((height, 1), abs=2e-3)


def test_a_hit_and_a_touch_of_a_box_on_a_mesh_are_each_reported_once():
    world, hits, began, ended = floored("mesh"), [], [], []
    world.add_body(Cuboid(1, 1, 1), position=(0.3, 1.5, 0.3), velocity=(2, 0, 0), mass=2, friction=0)
    for _ in range(60):
        events = run(world, 1).events
        hits, began, ended = hits + list(events.hits), began + list(events.began), ended + list(events.ended)
    assert (len(hits), len(began), len(ended)) == (1, 1, 0)
    assert (hits[0].speed, hits[0].impulse) == pytest.approx((math.sqrt(2 * G), 2 * math.sqrt(2 * G)), rel=0.05)
    assert hits[0].point.y == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize("speed", [3, 300])
@pytest.mark.parametrize(
    "shape", [Cuboid(0.1, 2, 2), Sphere(0.5), Mesh([(0, -2, -2), (0, -2, 2), (0, 2, 0)], [(0, 1, 2)])]
)
def test_a_sensor_reports_a_body_that_passes_and_does_not_slow_it(shape, speed):
    world, seen = World3D(gravity=(0, 0, 0)), []
    world.add_body(shape, kind="static", sensor=True)
    box = world.add_body(Cuboid(0.1, 0.1, 0.1), position=(-1.5, 0, 0), velocity=(speed, 0, 0), spin=(1, 2, 3))
    for _ in range(60):
        events = run(world, 1).events
        seen += ["began"] * len(events.began) + ["ended"] * len(events.ended)
    assert (seen, box.velocity) == (["began", "ended"], (speed, 0, 0))


@pytest.mark.parametrize("shape", [Cuboid(0.4, 0.4, 0.4), Cylinder(0.2, 0.4), Capsule((-0.2, 0, 0), (0.2, 0, 0), 0.15)])
def test_a_cloth_catches_a_falling_solid(shape):
    world = World3D()
    world.add_cloth((-1, 1, -1), (2, 2), (14, 14), down=(0, 0, 1), pins=[0, 13, 182, 195])
    body = world.add_body(shape, position=(0, 1.8, 0), orientation=turn((1, 0, 1), 0.4), mass=3)
    run(world, 90)
    assert 0.7 < body.position.y < 1.4


BAR = Hull(np.multiply(CUBE.points, (0.1, 0.1, 2)))
RIDGE = Mesh([(x, -abs(x), z) for x in (-0.05, 0, 0.05) for z in (-1, 1)], [(0, 1, 2), (1, 3, 2), (2, 3, 4), (3, 5, 4)])


@pytest.mark.parametrize("shape", [BAR, Cylinder(0.05, 2, orientation=turn((1, 0, 0), math.pi / 2)), RIDGE])
def test_a_rope_hangs_over_a_solid_that_is_thinner_than_its_links_are_long(shape):
    world = World3D()
    world.add_body(shape, kind="static")
    rope = world.add_rope([(-1.5, 0.2, 0), (1.5, 0.2, 0)], segments=7, radius=0.02, start="free", end="free")
    run(world, 120)
    assert rope.positions[:, 1].max() > -0.4


@pytest.mark.parametrize("floor", ["hull", "cylinder", "mesh"])
def test_cloth_and_swarms_stay_on_every_floor(floor):
    world = floored(floor)
    cloth = world.add_cloth((0, 0.5, 0), (1, 1), (5, 5), down=(0, 0, 1), radius=0.1, pins=[])
    swarm = world.add_swarm(np.random.default_rng(0).uniform(0.1, 2, (50, 3)))
    run(world, 80)
    assert cloth.positions[:, 1] == pytest.approx(0.1, abs=1e-3)
    assert swarm.positions[:, 1].min() >= 0
