import math

import numpy as np
import pytest

from sandbox import Box, Circle
from tests.setups import G, add_floor, curtain, earth, run, space, speeds, strains


def stretch(rope):
    return np.hypot(*np.diff(rope.positions, axis=0).T).sum() / rope.length - 1


@pytest.mark.parametrize("ratio", [1, 100, 10_000])
@pytest.mark.parametrize(("start", "most"), [((4, 0), 0.005), ((1, 0), 0.05)], ids=["swinging", "snapping"])
def test_rope_holds_its_length_under_any_load(ratio, start, most):
    world = earth()
    load = world.add_body(Circle(0.2), position=start, mass=0.01 * ratio)
    rope = world.add_rope([(0, 0), start], length=4, segments=40, end=load, mass=0.41)
    energy = world.energy()
    for _ in range(400):
        assert run(world, 1).energy() <= energy + 1e-3 * load.mass
        assert stretch(rope) <= most


def test_rope_never_pushes():
    world = earth()
    ball = world.add_body(Circle(0.2), position=(0, -3), velocity=(0, 5), mass=50)
    world.add_rope([(0, 0), (0, -3)], end=ball, mass=0.1)
    run(world, 30)
    assert ball.position.y == pytest.approx(-3 + 5 * 0.5 - G * 0.5**2 / 2, abs=0.03)


def test_rope_hangs_in_a_catenary():
    world = earth()
    rope = world.add_rope([(-2, 0), (2, 0)], length=2 * 1.5 * math.sinh(2 / 1.5), segments=40, drag=2)
    run(world, 600)
    x, y = rope.positions.T
    depth = 1.5 * (math.cosh(2 / 1.5) - 1)
    assert y == pytest.approx(1.5 * (np.cosh(x / 1.5) - 1) - depth, abs=0.01 * depth)


def test_taut_rope_between_two_pins_lies_still():
    """The rope has no slack, so holding it exactly straight would take infinite tension."""
    world = earth()
    rope = world.add_rope([(0, 0), (5, 0)])
    run(world, 600)
    assert np.abs(rope.positions[:, 1]).max() < 0.05
    assert speeds(rope).max() < 0.01


def test_free_rope_falls_and_lies_on_the_floor():
    world = earth()
    add_floor(world)
    rope = world.add_rope([(0, 1), (2, 3), (4, 2)], start="free", end="free")
    run(world, 300)
    assert rope.positions[:, 1] == pytest.approx(0.04, abs=0.005)
    assert speeds(rope).max() < 0.01


def test_sagging_rope_carries_a_crate():
    world = earth()
    world.add_rope([(-3, 0), (3, 0)], length=6.5, mass=3)
    crate = world.add_body(Box(1, 0.5), position=(0, 0), mass=3)
    run(world, 400)
    assert -1.3 < crate.position.y < -0.5


def test_rope_tied_inside_a_ball_does_not_fight_it():
    world = earth()
    ball = world.add_body(Circle(0.8), position=(0, -3), mass=20)
    rope = world.add_rope([(0, 0), ball.position], end=ball)
    run(world, 60)
    assert ball.position == pytest.approx((0, -3), abs=1e-3)
    assert rope.force[0] == pytest.approx((20 + rope.mass) * G, rel=0.01)


@pytest.mark.parametrize("side", [12, 45, 100])
def test_swinging_cloth_barely_stretches(side):
    world = curtain(side)
    cloth, energy = world.add_links(world.bodies, []), world.energy()
    for _ in range(10):
        strain = strains(cloth, 0.1)
        assert strain.max() <= 0.10
        assert strain.mean() <= 0.005
        lead = G * (cloth.mass @ run(world, 30).bodies.velocities[:, 1]) * world.dt / world.substeps / 2
        assert world.energy() - lead < energy  # Velocities lead positions by half a substep.


def test_cloth_and_a_ball_push_each_other():
    world = space()
    cloth = world.add_cloth((0, 1), (2, 2), (15, 15), pins=[], mass=1)
    ball = world.add_body(Circle(0.3), position=(-1, 0), velocity=(3, 0), mass=1)
    run(world, 90)
    momentum = cloth.velocities.mean(axis=0) + ball.velocity
    assert ball.velocity.x < 2.5
    assert momentum == pytest.approx((3, 0), abs=1e-3)


def test_unpinned_cloth_falls_freely():
    world = earth()
    cloth = world.add_cloth((0, 0), (1, 1), (8, 8), pins=[0, 7])
    run(world, 5)
    cloth.unpin([0, 7])
    before = cloth.velocities.mean(axis=0)
    run(world, 60)
    assert cloth.velocities.mean(axis=0) - before == pytest.approx((0, -G), abs=1e-3)


def test_flap_cut_from_a_cloth_is_not_held_by_tethers():
    world = earth()
    cloth = world.add_cloth((0, 0), (2, 1), (11, 6), pins=range(11), drag=1)
    corner = cloth[-1]
    cloth[12:22].remove()
    run(world, 240)
    assert corner.position.y < -1.5


def test_cloth_with_folds_bunches_up_but_does_not_stretch():
    world = earth()
    cloth = world.add_cloth((0, 0), (2, 2), (21, 21), pins=[0, 20], folds=True, drag=2)
    cloth.pin(20, position=(0.5, 0))
    run(world, 400)
    a, b = cloth.positions[cloth.pairs.T]
    lengths = np.hypot(*(b - a).T)
    assert lengths.min() < 0.05
    assert lengths.max() < 0.11


@pytest.mark.parametrize("shear", [False, True])
def test_net_too_dense_to_factorise_still_holds(shear):
    world, side = earth(), 40
    particles = world.add_particles([(0.1 * x, -0.1 * y) for y in range(side) for x in range(side)], radius=0.02)
    steps = [(1, 0), (0, 1), *([(1, 1)] if shear else [])]
    pairs = [
        (y * side + x, (y + dy) * side + x + dx) for dx, dy in steps for y in range(side - dy) for x in range(side - dx)
    ]
    net = world.add_links(particles, pairs)
    net.pin(range(side))
    run(world, 600)
    assert net.positions[:, 1].min() == pytest.approx(-3.9, rel=0.01)
    assert speeds(net).max() < 0.05
