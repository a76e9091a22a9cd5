"""Bodies float, sink and turn in a liquid as Archimedes says, and fall asleep with it."""

import numpy as np
import pytest

from sandbox import Box, Circle, Polygon, World
from tests.setups import run
from tests.tanks import WATER, add_hull, add_paddle_wheel, draught, rms_speed, seconds, tank


@pytest.mark.parametrize("density", [100, 500, 900])
def test_a_box_floats_with_its_share_of_the_liquids_density_under(density):
    world, water = tank(4.5, 0.8)
    box = world.add_body(Box(2, 0.5), position=(2.25, 1.06), density=density)
    assert draught(world, water, box, 0.25, 4, 8) / 0.5 == pytest.approx(density / WATER, abs=0.04)


def test_an_open_boat_floats_dry_at_its_draught_and_a_top_heavy_one_capsizes():
    world, water = tank(4.5, 0.7)
    boat = add_hull(world, (2.25, 0.72), 600)
    assert draught(world, water, boat, 0, 4, 8) == pytest.approx(0.3, abs=0.02)
    assert water.area_in(Box(1.9, 0.5), position=boat.position + (0, 0.3)) == 0
    boat.center_of_mass = (0.05, 2)
    assert max(run(world, 10) and abs(boat.angle) for _ in range(18)) > 1


@pytest.mark.parametrize("density", [1500, 2000])
def test_a_sunken_crate_lies_on_the_floor(density):
    world, water = tank(1.5, 1)
    crate, count = world.add_body(Box(0.5, 0.5), position=(0.75, 1.26), density=density), len(water)
    seconds(world, 7)
    assert (crate.position.y, crate.velocity.length) == pytest.approx((0.25, 0), abs=0.002)
    assert len(water) >= count - 10, "at most the last layer under the crate is crushed"


@pytest.mark.parametrize(("density", "height"), [(10, 0.45), (700, 0.25)], ids=["deep cork", "crate on the floor"])
def test_a_light_box_rises_calmly(density, height):
    world, water = tank(1.5, 0, height=5)
    box = world.add_body(Box(0.5, 0.5), position=(0.75, height), density=density)
    water.fill(Box(1.5, 1.5), position=(0.75, 0.75))
    assert max(run(world, 1) and box.velocity.length for _ in range(200)) < 4
    assert box.position.y > 1.15


def test_a_puddle_does_not_lift_a_crate_that_it_cannot_float():
    world, water = tank(3, 0)
    crate = world.add_body(Box(1, 0.5), position=(1.5, 0.25), density=600)
    water.fill(Box(1, 0.3), position=(0.5, 0.15), velocity=(2, 0))
    assert max(run(world, 1) and crate.position.y for _ in range(120)) < 0.26


@pytest.mark.parametrize("shape", [Circle(0.01), Box(0.1, 0.1), Box(0.5, 0.5)], ids=["speck", "chip", "balloon"])
def test_a_body_with_a_tenth_of_a_particles_mass_is_calm(shape):
    world, water = tank(1.2, 0, height=4)
    body = world.add_body(shape, position=(0.6, 0.4), mass=0.25)
    water.fill(Box(1.2, 1), position=(0.6, 0.5))
    assert max(run(world, 1) and body.velocity.length for _ in range(120)) < 2


def test_a_hopper_turns_a_wheel():
    world = World()
    wheel, _ = add_paddle_wheel(world, (0, 0), 30)
    for side in (-1, 1):
        world.add_body(Box(2.4, 0.05, angle=side * 1.05), position=(0.6 + side * 0.75, 2.3), kind="static")
        world.add_body(Box(0.05, 3), position=(0.6 + side * 1.35, 4.8), kind="static")
    world.add_liquid(Box(2.6, 1.54), position=(0.6, 4.1), density=WATER)
    seconds(world, 6)
    assert wheel.angle < -3 * 2 * np.pi


def test_ropes_hold_a_floating_bridge_under_a_load():
    world, water = tank(4, 0.8, spacing=0.08)
    floats = [world.add_body(Box(0.8, 0.4), position=(1 + k, 1.02), density=200) for k in range(3)]
    ends = [((0, 1.1), "pinned"), *((body.position + (x, 0.1), body) for body in floats for x in (-0.4, 0.4))]
    ends.append(((4, 1.1), "pinned"))
    ropes = [
        world.add_rope([a, b], start=start, end=end, length=1.15 * np.hypot(*np.subtract(b, a)), radius=0.02, mass=1)
        for (a, start), (b, end) in zip(ends[::2], ends[1::2], strict=True)
    ]
    load = world.add_body(Box(0.3, 0.3), position=(2, 1.4), mass=100)
    seconds(world, 6)
    assert [body.position.x for body in floats] == pytest.approx([1, 2, 3], abs=0.2)
    assert load.position.y > floats[1].position.y > 0.75
    assert max(np.hypot(*rope.velocities.T).max() for rope in ropes) < 1
    assert rms_speed(water) < 0.15


def test_a_rope_carries_a_pool_without_a_leak():
    world = World()
    rope = world.add_rope([(-1, 0), (0, -0.9), (1, 0)], segments=12, radius=0.01, mass=1)
    water = world.add_liquid(Polygon([(-0.5, -0.45), (0, -0.9), (0.5, -0.45)]))
    for _ in range(30):
        pool = Polygon([*(run(world, 5) and rope.positions), (1, 9), (-1, 9)])
        assert water.area_in(Box(1.6, 1.2), position=(0, -0.6)) <= water.area_in(pool) > 0.1


def test_a_soft_body_floats_and_stays_dry_inside():
    world, water = tank(2.4, 0, height=4)
    jelly = world.add_soft_body(Circle(0.35), position=(1.2, 0.45), particles=20, mass=0.5 * WATER * np.pi * 0.35**2)
    water.fill(Box(2.4, 1), position=(1.2, 0.5))
    seconds(world, 5)
    center = jelly.positions.mean(axis=0)
    assert center[1] == pytest.approx((len(water) * 0.05**2 + 0.19) / 2.4, abs=0.12)
    assert water.area_in(Circle(0.22), position=center) == 0


def test_a_character_wades_through_water_and_a_wave_of_its_own_density_pushes_it():
    world, water = tank(6, 0, density=2)
    hero = world.add_character((1, 0.8))
    water.fill(Box(6, 0.4), position=(3, 0.2))
    for _ in range(40):
        hero.move(run=1)
        world.step()
    assert hero.position.x > 2.5
    assert water.positions[:, 1].max() > 0.8


@pytest.fixture(scope="module")
def sleeping():
    world, water = tank(1.5, 0, sleep=True)
    gate = world.add_body(Box(0.1, 2), position=(1.05, 1), kind="static")
    raft = world.add_body(Box(0.6, 0.2), position=(0.5, 0.45), density=300)
    cargo = world.add_body(Box(0.1, 0.1), position=(0.5, 0.6), density=500)
    water.fill(Box(1, 0.4), position=(0.5, 0.2))
    while raft.awake:
        assert run(world, 30).time < 40
    return world, water, gate, raft, cargo


def test_still_water_sleeps_with_its_raft_and_the_cargo(sleeping):
    world, water, _, raft, cargo = sleeping
    fork = world.fork()
    fork.add_body(Circle(0.1), position=(1.3, 1))
    assert (run(fork, 60)[water].positions == water.positions).all()
    assert (fork[raft].awake, fork[cargo].awake, rms_speed(water)) == (False, False, 0)


@pytest.mark.parametrize(
    "disturb",
    [
        lambda world, water, gate, cargo: gate.remove(),
        lambda world, water, gate, cargo: setattr(gate, "position", (9, 9)),
        lambda world, water, gate, cargo: setattr(gate, "enabled", False),
        lambda world, water, gate, cargo: setattr(gate, "collides_with", ()),
        lambda world, water, gate, cargo: gate.carve(Circle(0.2), position=(1.05, 0.1)),
        lambda world, water, gate, cargo: cargo.remove(),
        lambda world, water, gate, cargo: world.add_body(Circle(0.06), position=(0.08, 0.8), density=3000),
        lambda world, water, gate, cargo: setattr(world, "gravity", (3, -9)),
        lambda world, water, gate, cargo: water.drain(Circle(0.2), position=(0.5, 0.1)),
        lambda world, water, gate, cargo: setattr(water, "density", 3000),
    ],
)
def test_sleeping_water_wakes_when_it_should_move(sleeping, disturb):
    world, water, gate, raft, cargo = sleeping
    fork = world.fork()
    disturb(fork, fork[water], fork[gate], fork[cargo])
    assert rms_speed(run(fork, 25)[water]) > 0.005
    assert fork[raft].awake


def test_a_row_of_light_crates_on_the_floor_comes_up():
    world, water = tank(4, 0, height=4)
    crates = world.add_bodies(Box(0.5, 0.5), [(1.25 + 0.5 * k, 0.25) for k in range(4)], density=350)
    water.fill(Box(4, 1.5), position=(2, 0.75))
    assert (seconds(world, 5) and crates.positions[:, 1]).min() > 1
