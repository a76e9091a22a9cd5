"""Tests of swarms: integrators, walls, emitters and mutual gravity."""

import math

import numpy as np
import pytest

from sandbox import Box, Capsule, Chain, Circle, Polygon, SimulationError, Vec2
from tests.setups import G, add_floor, earth, run, space

ORDERS = {"explicit_euler": 1, "semi_implicit_euler": 1, "verlet": 2, "velocity_verlet": 2, "rk4": 4}


def oscillator(integrator, dt):
    """Return a world with an oscillator of 10 rad/s, released 1 m from rest, and a function that reads its state.

    The state is a complex number made of position and velocity, which should move on the unit circle.
    """
    world = space(dt=dt)
    swarm = world.add_swarm([(-3, 0), (1, 0)], integrator=integrator)
    swarm.pin(0)
    swarm.add_springs([(0, 1)], 100, length=3)
    return world, lambda: complex(swarm.positions[1, 0], -swarm.velocities[1, 0] / 10)


@pytest.mark.parametrize("integrator", ORDERS)
def test_only_explicit_euler_gains_energy(integrator):
    world, state = oscillator(integrator, 0.01)
    energies = [abs(run(world, 1) and state()) ** 2 for _ in range(200 if integrator == "explicit_euler" else 1500)]
    if integrator == "explicit_euler":
        assert energies[-1] == pytest.approx(1.01**200, rel=1e-3)
    else:
        assert 0.94 < min(energies) <= max(energies) < 1.06


@pytest.mark.parametrize(("integrator", "order"), ORDERS.items())
def test_error_falls_at_the_order_of_the_integrator(integrator, order):
    errors = []
    for dt in (0.04, 0.02):
        world, state = oscillator(integrator, dt)
        errors.append(max(abs((run(world, 1) and state()) - np.exp(10j * world.time)) for _ in range(round(0.2 / dt))))
    assert math.log2(errors[0] / errors[1]) == pytest.approx(order, abs=0.3)


def test_stiff_spring_warns_with_the_substeps_that_then_suffice():
    world = space()
    swarm = world.add_swarm([(0, 0), (1.1, 0)])
    with pytest.warns(UserWarning, match="needs substeps=5, and has 1"):
        swarm.add_springs([(0, 1)], 125_000, length=1)
    snapshot = world.snapshot()
    with pytest.raises(SimulationError, match="more substeps"):
        run(world, 100)
    assert np.isfinite(swarm.positions).all()
    world.restore(snapshot)
    swarm.substeps = 5
    run(world, 300)
    assert np.abs(swarm.positions - (0.55, 0)).max() < 0.7


@pytest.mark.parametrize("layout", ["disc", "two clumps"])
def test_mutual_gravity_is_within_one_percent_of_all_pairs(layout):
    rng = np.random.default_rng(0)
    positions = (
        rng.uniform(-5, 5, (2000, 2))
        if layout == "disc"
        else rng.normal(0, 1, (2000, 2)) + rng.choice([-4, 4], (2000, 1))
    )
    positions[1], masses, world = positions[0], rng.uniform(0.5, 2, 2000), space()
    swarm = world.add_swarm(positions, mass=masses, mutual_gravity=0.3, softening=0.05)
    offsets = positions[None] - positions[:, None]
    exact = 0.3 * (offsets * (masses / ((offsets**2).sum(axis=2) + 0.05**2) ** 1.5)[:, :, None]).sum(axis=1)
    error = run(world, 1) and swarm.velocities / world.dt - exact
    assert math.sqrt((error**2).sum() / (exact**2).sum()) < 0.01


@pytest.mark.parametrize("integrator", ["semi_implicit_euler", "rk4"])
def test_point_bounces_by_its_restitution_and_slides_by_its_friction(integrator):
    world = earth()
    add_floor(world, friction=0.2)
    falling = world.add_swarm([(0, 5)], restitution=0.5, integrator=integrator, substeps=4)
    sliding = world.add_swarm([(0, 0)], velocities=(5, 0), restitution=0, friction=0.2, integrator=integrator)
    run(world, 60)
    assert sliding.velocities[0] == pytest.approx((5 - 0.2 * G, 0), abs=0.05)
    assert max(run(world, 1) and falling.positions[0, 1] for _ in range(60)) == pytest.approx(1.25, rel=0.03)


@pytest.mark.parametrize("speed", [3, 300])
def test_no_point_gets_through_any_static_shape(speed):
    world, rng = earth(), np.random.default_rng(0)
    corners = [Vec2(5 + 2 * (k % 2), 0).rotated(k * math.tau / 30) for k in range(30)]
    world.add_body(Chain(corners, loop=True), kind="static")
    shapes = [
        Circle(0.7),
        Capsule((-0.5, 0), (0.5, 0), 0.3),
        Box(1, 0.4),
        Polygon([(0, 0), (1, 0), (0.3, 0.3), (0, 1)]),
    ]
    for shape, position in zip(shapes, [(-2, -2), (0, -2), (2, -2), (0, -4)], strict=True):
        world.add_body(shape, position=position, angle=0.3, kind="static")
    swarm = world.add_swarm(rng.uniform(0, 2, (1003, 2)), velocities=rng.normal(0, speed, (1003, 2)), restitution=0.8)
    for _ in range(4):
        points = run(world, 100) and swarm.positions
        assert world.raycasts(points, points * 1e3, ignore=world.bodies[1:]).hit.all()
        assert not any(world.at(point) for point in points[::3])


def test_emitter_and_lifetime_reach_a_steady_count_without_growing():
    world = space()
    swarm = world.add_swarm(lifetime=0.5)
    emitter = swarm.add_emitter((1, 2), 1000, velocity=(4, 0), spread=0.1)
    run(world, 600)
    assert len(swarm) == pytest.approx(500, abs=1)
    assert swarm.positions.mean(axis=0) == pytest.approx((2, 2), abs=0.03)
    assert len(swarm._data.points) < 100
    emitter.rate = 0
    assert len(run(world, 31).swarms[0]) == 0


def test_swarm_is_rewound_and_hashed_with_the_world():
    world = earth()
    add_floor(world)
    swarm = world.add_swarm([(0, 1)], lifetime=0.3)
    emitter = swarm.add_emitter((0, 1), 500, spread=2)
    snapshot = run(world, 25).snapshot()
    end = run(world, 40).state_hash()
    swarm.velocities = (0, 0)
    assert world.state_hash() != end
    swarm.remove()
    assert not emitter.alive
    world.restore(snapshot)
    assert (run(world, 40).state_hash(), emitter.rate) == (end, 500)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda w, s: w.add_swarm([(0, math.nan)]), "must be finite"),
        (lambda w, s: w.add_swarm(integrator="rk5"), 'did you mean "rk4"'),
        (lambda w, s: w.add_swarm(lifetme=1), 'did you mean "lifetime"'),
        (lambda w, s: s.add_springs([(0, 2)], 1), "below 2"),
        (lambda w, s: s.add_springs([(0, 1)], -1), "stiffness must be at least 0"),
        (lambda w, s: s.add_emitter((0, 0), -5), "rate must be at least 0"),
        (lambda w, s: setattr(s, "mass", 0), "mass must be positive"),
        (lambda w, s: w.add_field(3), "field must be"),
        (lambda w, s: w.explode((0, 0), 1), "impulse or its speed"),
    ],
)
def test_bad_call_changes_nothing(call, message):
    world = space()
    swarm = world.add_swarm([(0, 0), (1, 0)])
    before = world.state_hash()
    with pytest.raises((TypeError, ValueError), match=message):
        call(world, swarm)
    assert world.state_hash() == before
