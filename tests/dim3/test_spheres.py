"""Tests of rigid spheres in 3D."""

import itertools
import math

import numpy as np
import pytest

from sandbox import Box, Capsule, Circle, Cuboid, Plane, SimulationError, Sphere, Vec3, World, World3D
from tests.setups import run

G = 9.81


def floored(**options):
    world = World3D()
    world.add_body(Plane(), kind="static", **options)
    return world


@pytest.mark.parametrize("degrees", [5, 20, 40])
@pytest.mark.parametrize("heading", [0, 1, 4])
def test_a_sphere_rolls_down_an_incline_at_five_sevenths(degrees, heading):
    world, tilt = World3D(), math.radians(degrees)
    normal = Vec3(math.sin(tilt) * math.cos(heading), math.cos(tilt), math.sin(tilt) * math.sin(heading))
    world.add_body(Plane(normal), kind="static")
    ball = world.add_body(Sphere(0.3), position=normal * 0.3)
    run(world, 120)
    assert ball.velocity.length / 2 == pytest.approx(5 / 7 * G * math.sin(tilt), rel=0.01)
    assert ball.spin == pytest.approx(normal.cross(ball.velocity) / 0.3, abs=0.02)


def test_a_sliding_sphere_comes_to_roll_and_its_orientation_follows():
    world = floored()
    ball = world.add_body(Sphere(0.5), position=(0, 0.5, 0), velocity=(4.2, 0, 5.6))
    assert run(world, 60).bodies[1].velocity == pytest.approx((3, 0, 4), abs=0.01)
    start, bottom = ball.position, ball.to_local(ball.position - (0, 0.5, 0))
    run(world, 10)
    assert (ball.to_world(bottom) - ball.position).y == pytest.approx(
        -0.5 * math.cos((ball.position - start).length / 0.5), abs=0.005
    )


@pytest.mark.parametrize("restitution", [0, 0.5, 1])
@pytest.mark.parametrize("speed", [3, 300])
@pytest.mark.parametrize("miss", [(0, 0), (0.3, 0.4)])
def test_two_spheres_hit_as_the_closed_form_says(restitution, speed, miss):
    world = World3D(gravity=(0, 0, 0))
    options = {"friction": 0, "restitution": restitution}
    one = world.add_body(Sphere(0.4), position=(-2.013, *miss), velocity=(speed, 0, 0), mass=2, **options)
    two = world.add_body(Sphere(0.6), mass=5, **options)
    hits = []
    for _ in range(40):
        hits += run(world, 1).events.hits.of(one)
    normal = Vec3(math.sqrt(1 - miss[0] ** 2 - miss[1] ** 2), -miss[0], -miss[1])
    impulse = (1 + restitution) * speed * normal.x / (1 / 2 + 1 / 5)
    assert one.velocity == pytest.approx(-normal * (impulse / 2) + (speed, 0, 0), abs=0.01 * speed)
    assert two.velocity == pytest.approx(normal * (impulse / 5), abs=0.01 * speed)
    assert (hits[0].normal, hits[0].point) == (pytest.approx(normal, abs=0.01), pytest.approx(normal * -0.6, abs=0.02))
    assert hits[0].impulse == pytest.approx(impulse, rel=0.01)


def test_friction_in_a_hit_keeps_momentum_and_angular_momentum():
    world = World3D(gravity=(0, 0, 0))
    balls = world.add_bodies(
        Sphere(0.5),
        [(-2, 0.3, 0.2), (0, 0, 0)],
        velocities=[(9, 0, 0), (0, 0, 0)],
        spins=(3, 20, -5),
        mass=[1, 3],
        restitution=0.7,
    )

    def totals():
        momenta = balls.velocities * balls.mass[:, None]
        return [
            *momenta.sum(axis=0),
            *(np.cross(balls.positions, momenta) + 0.1 * balls.mass[:, None] * balls.spins).sum(axis=0),
        ]

    before, energy = totals(), world.energy()
    run(world, 30)
    assert (totals(), world.energy() < 0.9 * energy) == (pytest.approx(before, abs=0.01), True)


@pytest.mark.parametrize("restitution", [0.5, 1])
def test_a_bounce_reaches_its_share_of_the_height(restitution):
    world = floored()
    ball = world.add_body(Sphere(0.1), position=(0, 2.1, 0), restitution=restitution)
    heights = [run(world, 1).bodies[1].position.y - 0.1 for _ in range(110)]
    assert max(heights[45:]) == pytest.approx(2 * restitution**2, rel=0.02)
    assert ball.position.x == 0


@pytest.mark.parametrize(
    "wall", [Cuboid(0.002, 9, 9), Plane((-1, 0, 0)), Capsule((0, -4, 0), (0, 4, 0), 0.01), Sphere(0.01)], ids=repr
)
@pytest.mark.parametrize("speed", [30, 3000])
@pytest.mark.parametrize("restitution", [0, 1])
def test_nothing_tunnels(wall, speed, restitution):
    world = World3D(gravity=(0, 0, 0))
    world.add_body(wall, kind="static")
    ball = world.add_body(Sphere(0.01), position=(-1.2345, 0, 0), velocity=(speed, 0, 0), restitution=restitution)
    run(world, 10)
    assert (ball.position.x < 0, ball.velocity.x) == (True, pytest.approx(-restitution * speed, abs=0.01 * speed))


def test_fast_bouncy_spheres_stay_in_a_thin_box():
    world, rng = World3D(), np.random.default_rng(0)
    for axis, side in itertools.product(np.eye(3), (-1, 1)):
        world.add_body(Cuboid(*(2.2 - 2.19 * axis)), position=axis * side, kind="static")
    grid = np.array(list(itertools.product((-0.5, 0, 0.5), repeat=3)))
    balls = world.add_bodies(Sphere(0.08), grid, velocities=rng.normal(0, 60, (27, 3)), restitution=0.95)
    energy = world.energy()
    assert max(np.abs(run(world, 1).bodies[6:].positions).max() for _ in range(200)) < 1
    assert (world.energy() < energy, len(balls)) == (True, 27)


def test_a_near_miss_is_no_hit():
    world = World3D(gravity=(0, 0, 0))
    world.add_body(Cuboid(1, 1, 1), kind="static")
    ball = world.add_body(Sphere(0.1), position=(-3, 0.58, 0.58), velocity=(100, 0, 0))
    assert run(world, 5).bodies[1].velocity == ball.velocity == (100, 0, 0)


def test_quaternions_stay_unit_and_turn_by_the_spin():
    world, rng = World3D(gravity=(0, 0, 0)), np.random.default_rng(0)
    spins = rng.normal(0, 40, (20, 3))
    balls = world.add_bodies(Sphere(0.1), np.arange(60).reshape(20, 3), spins=spins)
    rates = np.linalg.norm(spins, axis=1, keepdims=True)
    assert run(world, 60).bodies.orientations == pytest.approx(
        np.hstack([spins / rates * np.sin(rates / 2), np.cos(rates / 2)]), abs=1e-3
    )
    assert np.linalg.norm(run(world, 5000).bodies.orientations, axis=1) == pytest.approx(1, abs=1e-12)
    balls.angular_drag = 2
    assert run(world, 60).bodies.spins == pytest.approx(spins * math.exp(-2), rel=0.01)


def test_forces_torques_drag_and_gravity_act_along_every_axis():
    world = World3D(gravity=(1, 2, 3))
    ball, slow = world.add_body(Sphere(0.5), mass=10), world.add_body(Sphere(0.5), position=(9, 9, 9), drag=20)
    for _ in range(60):
        ball.apply_force((10, 0, 20), point=ball.position + (0, 0.5, 0))
        world.step()
    assert (ball.velocity, ball.spin) == (pytest.approx((2, 2, 5), 1e-4), pytest.approx((10, 0, -5), 1e-4))
    assert (slow.velocity, slow.mass) == (pytest.approx((0.05, 0.1, 0.15), 1e-4), pytest.approx(1000 * math.pi / 6))


def test_a_pile_settles_sleeps_and_wakes():
    world, rng = floored(), np.random.default_rng(1)
    for normal in ((1, 0, 0), (-1, 0, 0), (0, 0, 1), (0, 0, -1)):
        world.add_body(
            Plane(normal), position=Vec3(*normal) * -0.6, kind="static", friction=0
        )  # The floor bears it all.
    grid = np.array(list(itertools.product(range(5), range(8), range(5)))) * 0.22 + (-0.44, 0.12, -0.44)
    balls = world.add_bodies(Sphere(0.1), grid + rng.uniform(-0.01, 0.01, grid.shape), angular_drag=3)
    contacts = run(world, 600).contacts
    gaps = np.linalg.norm(balls.positions[:, None] - balls.positions, axis=2) + np.eye(200)
    assert (gaps.min() > 0.197, balls.awake.any()) == (True, False)
    lifting = (contacts.normals[:, 1] * contacts.impulses)[contacts.a.kind == "static"].sum() / world.dt
    assert lifting == pytest.approx(balls.mass.sum() * G, rel=1e-3)
    world.bodies[0].position = (0, -1, 0)
    assert run(world, 60).bodies[5:].positions[:, 1].min() < -0.85


def test_kinematic_bodies_push_and_carry():
    world = World3D()
    table = world.add_body(Cuboid(9, 0.2, 9), position=(0, -0.1, 0), spin=(0, 1, 0), kind="kinematic")
    rider = world.add_body(Sphere(0.1), position=(2, 0.1, 0), fixed_rotation=True)
    assert run(world, 90).bodies[1].velocity == pytest.approx(Vec3(0, 1, 0).cross(rider.position), abs=0.05)
    assert table.orientation == pytest.approx((0, math.sin(0.75), 0, math.cos(0.75)))
    table.move_to((0, 0, 0), orientation=(0, 0, 0, 1))
    run(world, 2)
    assert (table.position, table.orientation, table.spin) == (
        pytest.approx((0, 0, 0)),
        pytest.approx((0, 0, 0, 1)),
        (0, 0, 0),
    )
    assert rider.position.y > 0.2


@pytest.mark.parametrize("plane", [(0, 1), (2, 1)], ids=["xy", "zy"])
def test_a_frictionless_scene_in_a_plane_matches_its_2d_twin(plane):
    def lifted(points):
        spread = np.zeros((*np.shape(points)[:-1], 3))
        spread[..., plane] = points
        return spread

    flat, deep = World(), World3D()
    starts, speeds = [(-3, 2), (0, 2.3), (3, 0.5), (-6, 3), (9, 2)], [(6, 1), (-1, 0), (0, 0), (0, 0), (1, 0)]
    options = {"mass": [1, 2, 3, 1, 2], "friction": 0, "restitution": [0.8, 0.5, 0, 0, 0]}
    flat.add_body(Box(40, 1), position=(0, -0.5), kind="static")
    deep.add_body(Cuboid(40, 1, 40), position=(0, -0.5, 0), kind="static")
    discs = flat.add_bodies(Circle(0.5), starts, velocities=speeds, **options)
    balls = deep.add_bodies(Sphere(0.5), lifted(starts), velocities=lifted(speeds), **options)
    flat.add_rope([(-8, 5), (-6, 3)], end=discs[3], segments=8)
    deep.add_rope(lifted([(-8, 5), (-6, 3)]), end=balls[3], segments=8)
    flat.add_spring(None, discs[4], anchor_a=(10, 4), stiffness=40)
    deep.add_spring(None, balls[4], anchor_a=lifted((10, 4)), stiffness=40)
    for _ in range(12):
        assert run(deep, 10).bodies.positions == pytest.approx(lifted(run(flat, 10).bodies.positions), abs=0.005)
    assert deep.energy() == pytest.approx(flat.energy(), rel=0.005)


def test_the_grid_finds_every_touching_pair():
    world, rng = World3D(gravity=(0, 0, 0)), np.random.default_rng(2)
    points, radii = rng.uniform(-3, 3, (1500, 3)), np.exp(rng.uniform(-4, -0.7, 1500))
    world.add_bodies(Sphere(1), points, scale=radii)
    found = run(world, 1)._state.last_contacts.array[1:]
    touching = np.triu(np.linalg.norm(points[:, None] - points, axis=2) < radii[:, None] + radii, 1)
    pairs = [tuple(sorted(pair)) for pair in zip(found["a"] - 1, found["b"] - 1, strict=True)]
    assert (len(pairs), touching.sum() > 300) == (len(set(pairs)), True)
    assert set(map(tuple, np.argwhere(touching))) <= set(pairs)


def test_rays_points_and_the_grab():
    world = floored()
    post = world.add_body(Capsule((0, 0, 0), (0, 3, 0), 0.2), position=(2, 0, 0), kind="static")
    ball = world.add_body(Sphere(0.5), position=(0, 0.5, 0))
    hit = world.raycast((0.3, 9, 0), (0.3, -1, 0))
    assert (hit.body, hit.point, hit.normal) == (
        ball,
        pytest.approx((0.3, 0.9, 0), abs=1e-4),
        pytest.approx((0.6, 0.8, 0), abs=1e-3),
    )
    assert world.raycast((-5, 0.5, 0), (5, 0.5, 0), ignore=ball).point == pytest.approx((1.8, 0.5, 0), abs=1e-4)
    assert (list(world.at((2.1, 3.1, 0))), world.grab((0, 5, 0))) == ([post], None)
    grab = world.grab((0, 0.9, 0))
    for step in range(60):
        grab.move_to((0, 0.9 + step / 60, step / 10))
        world.step()
    grab.release()
    assert (ball.velocity, ball.position) == (pytest.approx((0, 1, 6), abs=0.3), pytest.approx((0, 1.45, 5.8), abs=0.2))


def test_snapshots_and_forks_repeat():
    world = floored()
    balls = world.add_bodies(Sphere(0.3), np.random.default_rng(0).uniform(0.3, 2, (40, 3)), restitution=0.4)
    world.add_cloth((0, 3, 0), (2, 2), (8, 8), down=(0, 0, 1), shear=5, bend=1e-3)
    world.add_swarm([(0, 3, 0)], velocities=(1, 2, 3))
    snapshot, fork = run(world, 20).snapshot(), world.fork()
    balls[:5].remove()
    future = run(world, 60).state_hash()
    world.restore(snapshot)
    for other in (world, fork):
        other[balls][:5].remove()
        assert run(other, 60).state_hash() == future


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda world: world.add_body(Plane()), 'has no volume, so its body cannot be dynamic; use kind="static"'),
        (lambda world: setattr(world.bodies[0], "kind", "dynamic"), "has no volume"),
        (lambda world: world.add_body(Circle(1)), "must be a Sphere, Cuboid"),
        (lambda world: World().add_body(Sphere(1)), "must be a Circle, Box"),
        (lambda world: world.add_body(Sphere(1), position=(0, 1)), "position must be three numbers"),
        (lambda world: world.add_body(Sphere(1), orientation=(0, 0, 0, 0)), "all zeros"),
        (lambda world: world.add_body(Sphere(1), one_way=True), '"one_way" is not available in 3D'),
        (lambda world: world.add_body(Sphere(1), mass=1, density=2), "not both"),
        (lambda world: world.add_body(Sphere(1), kind="static", spin=(0, 1, 0)), "static body cannot"),
        (lambda world: world.add_bodies(Sphere(1), [(0, 1)]), r"shape \(n, 3\)"),
        (lambda world: world.add_gear(world.bodies[0], world.bodies[0], 2), "add_gear is not available in 3D"),
        (lambda world: world.bodies[0].angle, '"angle" is not available in 3D'),
        (lambda world: world.add_cloth((0, 0, 0), (1, 1), (3, 3), down=(1, 1, 0)), "right angles"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(act, message):
    world = floored()
    before = world.state_hash()
    with pytest.raises((TypeError, ValueError, AttributeError), match=message):
        act(world)
    assert world.state_hash() == before


def test_a_step_that_would_diverge_is_refused():
    world = floored()
    world.add_body(Sphere(0.1), position=(0, 1, 0), mass=1e-9).apply_force((0, 0, 1e15))
    before = world.state_hash()
    with pytest.raises(SimulationError, match=r"at \(0, 1, 0\)"):
        world.step()
    assert world.state_hash() == before
