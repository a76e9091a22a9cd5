"""A light body pinched by heavy or unstoppable bodies may be squeezed out, but is never shot out at high speed."""

import math

import pytest

from sandbox import Box, Capsule, Chain, Circle, Cuboid, Input, Runner, Vec2, World3D
from tests.setups import G, add_floor, earth, run, speeds


def most_energy(world, steps):
    return max(run(world, 1).energy() for _ in range(steps))


@pytest.mark.parametrize("shape", [Circle(0.4), Circle(0.9), Capsule((-0.1, 0), (0.1, 0), 0.5)])
@pytest.mark.parametrize("mass", [5, 80, 2000])
def test_heavy_body_rolls_along_a_loose_rope_and_gains_no_energy(shape, mass):
    world = earth()
    add_floor(world)
    world.add_rope([(0, 0.04), (3, 0.04)], start="free", end="free")
    world.add_body(shape, position=(-1, shape.radius), mass=mass, velocity=(3, 0), spin=-3 / shape.radius)
    start = world.energy()
    assert most_energy(world, 120) < 1.01 * start


@pytest.mark.parametrize("mass", [1, 60])
@pytest.mark.parametrize("restitution", [0, 0.8])
def test_load_lands_on_its_own_rope_and_gains_no_energy(mass, restitution):
    world = earth()
    add_floor(world)
    crate = world.add_body(Box(0.9, 0.9), position=(2, 3), mass=mass, restitution=restitution)
    world.add_rope([(0, 6.5), crate.position], end=crate)
    run(world, 35).cut((-5, 6), (5, 6))
    start = world.energy()
    assert most_energy(world, 200) < 1.01 * start


@pytest.mark.parametrize("mass", [10, 300])
def test_ball_that_falls_on_a_soft_body_gains_no_energy(mass):
    world = earth()
    add_floor(world)
    world.add_soft_body(Circle(0.6), position=(0, 0.6), mass=1.5)
    world.add_body(Circle(0.35), position=(0.05, 6), mass=mass)
    start = world.energy()
    assert most_energy(world, 150) < 1.01 * start


@pytest.mark.parametrize("victim", ["soft body", "cloth", "rope"])
def test_press_that_closes_on_a_fabric_flings_nothing(victim):
    world = earth()
    add_floor(world)
    press = world.add_body(Box(6, 1), position=(0, 2.3), kind="kinematic")
    fabric = {
        "soft body": lambda: world.add_soft_body(Box(1.4, 1.2), position=(0, 0.6)),
        "cloth": lambda: world.add_cloth((-0.6, 1.4), (1.2, 1.2), (6, 6), pins=[]),
        "rope": lambda: world.add_rope([(0, 0.1), (0.2, 1.7)], length=3, start="free", end="free"),
    }[victim]()
    for step in range(150):
        press.move_to((0, 0.56 + max(abs(step - 80) - 20, 0) * 0.029))
        assert speeds(run(world, 1) and fabric).max() < 30


@pytest.mark.parametrize("dimensions", [2, 3])
def test_crushed_box_is_not_shot_out_when_its_stop_is_removed(dimensions):
    def add(width, height, x, y, angle=0.0, speed=0, **options):
        if dimensions == 2:
            return world.add_body(Box(width, height), position=(x, y), angle=angle, velocity=(0, -speed), **options)
        options |= {"orientation": (0, 0, math.sin(angle / 2), math.cos(angle / 2)), "velocity": (0, -speed, 0)}
        return world.add_body(Cuboid(width, height, width), position=(x, y, 0), **options)

    world = earth() if dimensions == 2 else World3D()
    add(10, 1, 0, -0.5, angle=-0.3, kind="static")
    stop, box = add(1, 4, 1, 0, kind="static"), add(1, 1, 0, 0.52, friction=0, fixed_rotation=True)
    add(8, 3, 0, 2.55, speed=1, kind="kinematic")
    run(world, 24)
    stop.remove()
    assert 1 / math.tan(0.3) < max(run(world, 1) and box.velocity.length for _ in range(10)) < 25


def test_unstoppable_paddle_squeezes_pieces_out_at_a_few_times_its_own_speed():
    world = earth()
    world.add_body(Chain([Vec2(4, 0).rotated(k * math.tau / 40) for k in range(40)], loop=True), kind="static")
    paddle = world.add_body(Box(0.4, 3.95), position=(0, -2), mass=20, friction=0)
    world.add_hinge(None, paddle, (0, -2), motor_speed=6)
    for k in range(48):
        shape = [Circle(0.2), Box(0.4, 0.4), Capsule((-0.1, 0), (0.1, 0), 0.15)][k % 3]
        world.add_body(shape, position=(0.55 * (k % 8) - 2, 0.2 + 0.5 * (k // 8)), mass=0.05, friction=0.1)
    assert max(speeds(run(world, 1).bodies).max() for _ in range(200)) < 6 * (6 * 2)


def test_ragdolls_that_are_made_inside_each_other_only_fall():
    runner = Runner("ragdolls")
    for step in range(130):
        runner.step(Input(keys=["space"] if step % 6 == 5 else []))
        assert speeds(runner.world.bodies).max() < 30


@pytest.mark.parametrize("lean", [0.2, 0.7])
def test_character_walks_over_a_heap_of_rope(lean):
    world = earth()
    add_floor(world)
    world.add_rope([(0, 0.2), (lean, 4)], start="free", end="free")
    hero = run(world, 80).add_character((-3, 0.8))
    for step in range(180):
        hero.move(run=-1 if 60 <= step < 120 else 1)
        run(world, 1)
        assert hero.position.y < 1.5


def test_character_does_not_fire_the_pebble_that_it_stands_on():
    world = earth()
    add_floor(world)
    pebbles = world.add_bodies(Circle(0.12), [(0.3 * k, 0.12) for k in range(10)], mass=0.01)
    hero = world.add_character((-1, 0.8))
    for _ in range(60):
        hero.move(run=1)
        assert speeds(run(world, 1) and pebbles).max() < 5 * hero.run_speed


@pytest.mark.parametrize("friction", [0.01, 0.2])
def test_drum_winds_up_a_chain_whose_hinges_have_friction(friction):
    """Many motor rows change their active-set status at once. If all ended a pass locked, the chain would jam."""
    world = earth()
    last = drum = world.add_body(Circle(0.6), mass=5)
    world.add_hinge(None, drum, (0, 0), motor_speed=0.8, max_torque=150)
    for k in range(24):
        link = world.add_body(Capsule((0, -0.06), (0, 0.06), 0.04), position=(0.66, -0.06 - 0.12 * k), mass=0.04)
        world.add_hinge(last, link, (0.66, -0.12 * k), motor_speed=0, max_torque=friction)
        last = link
    load = world.add_body(Box(0.4, 0.4), position=(0.66, -3.08), mass=3)
    world.add_hinge(last, load, (0.66, -2.88))
    run(world, 20)
    assert max(speeds(run(world, 1).bodies).max() for _ in range(160)) < 2 * 0.8 * 0.66
    assert load.position.y == pytest.approx(-3.08 + 3 * 0.8 * 0.65, abs=0.05)


@pytest.mark.parametrize(("mass", "radius"), [(5, 0.3), (800, 0.6)])
@pytest.mark.parametrize("spare", [0.8, 1.25])
def test_winch_lifts_what_its_torque_allows_and_no_more(mass, radius, spare):
    world, reach = earth(), radius + 0.05
    add_floor(world)
    crate = world.add_body(Box(1, 1), position=(reach, 0.5), mass=mass)
    drum = world.add_body(Circle(radius), position=(0, 5), mass=mass / 20)
    world.add_hinge(None, drum, (0, 5), motor_speed=1, max_torque=spare * mass * G * reach)
    turns = [drum.position + Vec2(-reach, 0).rotated(-k * math.pi / 20) for k in range(21)]
    world.add_rope([*turns, (reach, 1)], start=drum, end=crate)
    run(world, 90)
    start = crate.position.y
    run(world, 60)
    assert crate.position.y - start == pytest.approx(reach * (spare > 1), abs=0.02)
