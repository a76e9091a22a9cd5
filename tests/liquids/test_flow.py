"""A liquid keeps its volume, its momentum and its own side of every wall, and gains no energy."""

import numpy as np
import pytest

from sandbox import Attractor, Box, Capsule, Chain, Circle, Drag, Polygon, Wind, World
from tests.rooms import faults_of
from tests.setups import run, space
from tests.tanks import WATER, add_cup, add_partition, compression, rms_speed, seconds, tank


@pytest.mark.parametrize(("substeps", "most"), [(8, 0.017), (16, 0.005)])
def test_a_tank_two_metres_deep_is_barely_compressed_and_comes_to_rest(substeps, most):
    world, water = tank(1, 2, substeps=substeps)
    seconds(world, 5)
    assert 0 < compression(water, 1) < most
    assert rms_speed(water) < 0.05


@pytest.mark.parametrize("spacing", [0.01, 0.2, 1])
@pytest.mark.parametrize("origin", [(0, 0), (1e8, -1e8)])
def test_any_spacing_finds_its_level_anywhere(spacing, origin):
    world, water = tank(24 * spacing, 0, height=40 * spacing, origin=origin, spacing=spacing)
    water.fill(Box(12 * spacing, 16 * spacing), position=np.add(origin, (6 * spacing, 8 * spacing)))
    count = len(water)
    seconds(world, 16 * spacing**0.5)
    x, y = np.mean([seconds(world, spacing**0.5 / 3) and water.positions - origin for _ in range(24)], axis=(0, 1))
    assert (len(water), x / spacing, 2 * y / spacing) == pytest.approx((count, 12, count / 24), rel=0.05)


def test_two_pools_a_thousand_kilometres_apart_both_hold_their_depth():
    world, near = tank(0.2, 0.1, spacing=0.01)
    world.add_body(Chain([(0, 1), (0, 0), (0.2, 0), (0.2, 1)]), position=(1e6, 0), kind="static")
    far = world.add_liquid(Box(0.2, 0.1), position=(1e6 + 0.1, 0.05), density=WATER)
    seconds(world, 1)
    assert [compression(liquid, 0.2) for liquid in (near, far)] == pytest.approx([0, 0], abs=0.04)


def test_a_collision_with_a_free_body_keeps_momentum():
    world = space()
    water = world.add_liquid(Circle(0.5), velocity=(3, 0), viscosity=0.5, cohesion=0.5)
    body = world.add_body(Box(0.3, 0.6), position=(1, 0.2), angle=0.4, mass=0.3)
    seconds(world, 1)
    assert body.velocity.x > 1
    momentum = water.velocities.mean(axis=0) * water.mass + np.multiply(body.velocity, body.mass)
    assert momentum == pytest.approx((3 * water.mass, 0), abs=1e-3)


@pytest.mark.parametrize("substeps", [8, 16])
@pytest.mark.parametrize("speed", [5, 20, 40])
def test_a_hit_on_a_wall_gains_no_energy(substeps, speed):
    world, water = tank(4, 0, height=4, substeps=substeps)
    world.gravity = (0, 0)
    water.fill(Box(2, 1.5), position=(2.9, 2), velocity=(speed, 0))
    start, count = water.energy(), len(water)
    assert max(run(world, 1) and water.energy() for _ in range(15)) < 1.05 * start
    assert len(water) == count


def test_a_film_slides_over_tiles_without_snagging():
    world = World()
    world.add_bodies(Box(0.1, 0.5), [(k / 10, -0.25) for k in range(-30, 90)], kind="static")
    film = world.add_liquid(Box(2, 0.1), position=(0, 0.05), velocity=(3, 0))
    seconds(world, 1.5)
    assert film.velocities[:, 0].mean() > 0.99 * 3


def test_a_wall_of_no_thickness_holds_back_deep_water_and_passes_on_no_pressure():
    world, deep = tank(1.5, 0, height=6)
    add_partition(world, 0.5, 7)
    deep.fill(Box(0.5, 4), position=(0.25, 2))
    shallow = world.add_liquid(Box(1, 0.5), position=(1, 0.25), density=WATER)
    seconds(world, 10)
    assert deep.positions[:, 0].max() < 0.5 < shallow.positions[:, 0].min()
    assert rms_speed(shallow) < 0.02


@pytest.mark.parametrize(("liquid_speed", "wall_speed"), [(100, 0), (0, -30)])
def test_nothing_crosses_a_thin_wall_at_speed(liquid_speed, wall_speed):
    world, water = tank(20, 0, height=3)
    wall = add_partition(world, 18, 4, kind="kinematic", velocity=(wall_speed, 0))
    water.fill(Box(1, 1), position=(16, 0.5), velocity=(liquid_speed, 0))
    count = len(water)
    seconds(world, 0.4)
    assert (water.positions[:, 0] < wall.position.x).sum() == count


@pytest.mark.parametrize("motion", [{"velocity": np.array((30, 0))}, {"spin": 40}], ids=["shaken", "spun"])
def test_nothing_escapes_from_a_closed_cup(motion):
    world = World()
    cup, water = add_cup(world, kind="kinematic"), world.add_liquid(Box(1, 0.5), position=(0, -0.25))
    count = len(water)
    for step in range(120):
        for name, value in motion.items():
            setattr(cup, name, value * (-1) ** (step // 5))
        world.step()
    assert water.area_in(Box(1, 1, angle=cup.angle), position=cup.position) == count * water.spacing**2


def test_a_full_can_that_is_dropped_keeps_its_liquid_through_the_impact():
    world, _ = tank(4, 0, height=12)
    walls = [Box(0.04, 0.6, center=(x, 0)) for x in (-0.3, 0.3)] + [Box(0.64, 0.04, center=(0, y)) for y in (-0.3, 0.3)]
    can = world.add_body(*walls, position=(2, 6), angle=0.0, mass=100, restitution=0.3)
    water = world.add_liquid(Box(0.56, 0.56), position=(2, 6), density=WATER)
    count, energy = len(water), world.energy() + water.energy()
    assert max(run(world, 1).energy() + water.energy() for _ in range(120)) < 1.01 * energy
    assert water.area_in(Box(0.6, 0.6, angle=can.angle), position=can.position) == count * water.spacing**2


@pytest.mark.parametrize(
    "shape",
    [
        Circle(0.4),
        Capsule((-0.3, 0), (0.3, 0), 0.2),
        Box(0.7, 0.5, radius=0.1),
        Polygon([(-0.4, -0.3), (0.4, -0.3), (0.4, 0.3), (0, -0.1), (-0.4, 0.3)]),
    ],
    ids=lambda shape: type(shape).__name__,
)
def test_a_splash_stays_outside_every_shape(shape):
    world, water = tank(2, 0, height=4)
    world.add_body(shape, position=(1, 0.6), kind="static")
    water.fill(Box(1.5, 1), position=(1, 2.5), velocity=(0, -6))
    count = len(water)
    assert [run(world, 3) and water.area_in(shape, position=(1, 0.6)) for _ in range(20)] == [0] * 20
    assert len(water) == count


def test_a_one_way_platform_carries_liquid_and_lets_a_jet_up_through():
    world, water = tank(1, 0, height=4)
    world.add_body(Box(1, 0.2), position=(0.5, 1), kind="static", one_way=True)
    water.fill(Box(0.8, 0.3), position=(0.5, 0.4), velocity=(0, 6))
    above = seconds(world, 2.5) and water.area_in(Box(1, 2), position=(0.5, 2.1))
    assert (seconds(world, 1) and water.area_in(Box(1, 2), position=(0.5, 2.1))) == above > 0.1


@pytest.mark.filterwarnings("ignore:.*squashed")
def test_a_slab_crushes_what_it_traps_and_fires_nothing():
    world, water = tank(3.02, 0.2, height=4)
    slab = world.add_body(Box(3, 1), position=(1.51, 0.8), kind="kinematic", velocity=(0, -0.3))
    assert max(np.abs(run(world, 1) and water.velocities).max(initial=0) for _ in range(70)) < 25
    assert water.area_in(Box(2.99, 0.99), position=slab.position) == 0
    assert (water.positions[:, 1] > 0).all()
    assert len(water) < 20


def test_a_black_hole_crushes_its_liquid_without_running_out_of_memory():
    world = space()
    world.add_field(Attractor((0, 0), 1e6, falloff=0, softening=0.01))
    world.add_field(Drag(linear=1e5))
    water = world.add_liquid(Circle(0.9))
    count = len(water)
    seconds(world, 0.4)
    assert len(water) < count
    assert np.isfinite(water.positions).all()


def test_liquids_settle_in_layers_with_the_densest_lowest():
    world, oil = tank(1, 0.4, density=500)
    syrup = world.add_liquid(Box(0.6, 0.6), position=(0.35, 0.8), density=1500)
    seconds(world, 8)
    assert np.quantile(syrup.positions[:, 1], 0.9) < np.quantile(oil.positions[:, 1], 0.1)
    assert rms_speed(oil) < 0.1


def test_a_thicker_liquid_spreads_more_slowly():
    def spread(viscosity, substeps=8):
        world, liquid = tank(8, 0, viscosity=viscosity, substeps=substeps)
        liquid.fill(Box(0.5, 0.5), position=(0.25, 0.25))
        return seconds(world, 1.5) and np.quantile(liquid.positions[:, 0], 0.95)

    water, oil, honey = spread(0), spread(0.3), spread(1)
    assert water > 2 * oil > 2.6 * honey
    assert spread(0.3, substeps=16) == pytest.approx(oil, rel=0.1)


def test_cohesion_holds_a_spinning_drop_together_and_keeps_a_puddle_thick():
    def widths(cohesion):
        world = space()
        drop = world.add_liquid(Circle(0.25), cohesion=cohesion, viscosity=0.05)
        drop.velocities = drop.positions[:, ::-1] * (-4, 4)
        floor, puddle = tank(8, 0, cohesion=cohesion, viscosity=0.2)
        puddle.fill(Box(0.6, 0.6), position=(4, 0.3))
        seconds(world, 3), seconds(floor, 3)
        return np.array([np.ptp(liquid.positions[:, 0]) for liquid in (drop, puddle)])

    assert (widths(1) < (0.6, 2.2)).all()
    assert (widths(0) > (1.2, 4)).all()


def test_layers_let_a_liquid_through_a_body_and_through_another_liquid():
    world, water = tank(1, 0.3, layer="water")
    world.add_body(Box(1, 0.1), position=(0.5, 0.7), kind="static", collides_with={"water"})
    ghost = world.add_liquid(Box(1, 0.3), position=(0.5, 1), collides_with={"default"}, layer="ghost")
    seconds(world, 3)
    assert ghost.positions[:, 1].mean() == pytest.approx(water.positions[:, 1].mean(), abs=0.02)


def test_fields_and_explosions_move_a_liquid_as_they_move_bodies():
    world = space()
    water, body = world.add_liquid(Circle(0.3)), world.add_body(Circle(0.1), position=(0, 2), mass=0.005)
    world.add_field(Wind((2, 0), drag=1.5))
    world.add_field(lambda positions, velocities: np.tile((0, 0.01), (len(positions), 1)))
    assert (run(world, 30) and water.velocities.mean(axis=0)) == pytest.approx(body.velocity, rel=0.02)
    before = water.velocities.mean(axis=0)
    world.explode(water.positions.mean(axis=0) - (100, 0), 400, impulse=water.mass)
    assert water.velocities.mean(axis=0) - before == pytest.approx((0.75, 0), abs=0.01)


@pytest.mark.parametrize("seed", [160, 503], ids=["flipping link", "outrun by a body"])
def test_a_room_with_light_fabrics_in_a_heavy_liquid_holds(seed):
    assert faults_of(seed) == []


@pytest.mark.parametrize("radius", [0.15, 0.2, 0.3])
def test_a_drop_that_falls_into_a_small_crater_is_not_shot_out(radius):
    world = World()
    world.add_body(Box(4, 1), position=(0, -0.5), kind="static").carve(Circle(radius))
    (water := world.add_liquid(spacing=0.25)).emit([(0.02, 0.5)])
    fall = (2 * 9.81 * (0.5 + radius)) ** 0.5
    assert max(run(world, 1) and rms_speed(water) for _ in range(90)) < 1.1 * fall


def test_a_heavy_liquid_that_lands_on_a_light_rope_gains_no_energy():
    world = World()
    world.add_rope([(-1, 0), (1, 0)], length=2.2, segments=8, start="pinned", end="pinned")
    water = world.add_liquid(Circle(0.6), position=(0, 0.8), spacing=0.15, density=WATER, velocity=(0, -6))
    start = water.energy()
    assert max(run(world, 1) and water.energy() for _ in range(30)) < 1.05 * start


@pytest.mark.parametrize("motion", [{"spin": 300}, {"spin": 3000}, {"velocity": (200, 0)}])
def test_a_fast_light_body_gives_a_heavy_liquid_no_energy(motion):
    world, dice = space(), np.random.default_rng(3)
    world.add_body(Box(0.3, 0.05), position=dice.uniform(-0.1, 0.1, 2), mass=1e-3, **motion)
    water = world.add_liquid(Circle(1), spacing=0.25, density=WATER)
    water.velocities = dice.normal(0, 1, (len(water), 2))
    start = world.energy() + water.energy()
    assert max(run(world, 1).energy() + water.energy() for _ in range(30)) < start
