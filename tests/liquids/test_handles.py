"""Adding, measuring and removing liquid, and the state of a world that has some."""

import numpy as np
import pytest

from sandbox import Box, Circle, Input, Polygon, RemovedError, Runner, Segment, SimulationError, World, World3D
from sandbox.physics.base import limits
from sandbox.physics.liquids import particles
from tests.setups import run, space
from tests.tanks import seconds, tank

RING = Polygon([(-1, -1), (1, -1), (1, 1), (-1, 1)], holes=[[(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)]])


@pytest.mark.parametrize("shape", [Circle(1), Box(3, 0.6, angle=0.5), RING], ids=["circle", "box", "ring"])
def test_a_filled_shape_has_its_area_and_mass(shape):
    liquid = World().add_liquid(shape, position=(5, 2), density=3, velocity=(1, 0))
    assert liquid.area_in(shape, position=(5, 2)) == len(liquid) * 0.05**2 == pytest.approx(shape.area, rel=0.02)
    assert liquid.mass == pytest.approx(3 * shape.area, rel=0.02)
    assert liquid.energy() == pytest.approx(liquid.mass * (0.5 + 9.81 * 2), rel=0.01)


def test_filling_leaves_out_bodies_and_liquid_but_not_sensors():
    world = space()
    world.add_body(Box(1, 1), position=(-0.5, 0.5), kind="static")
    world.add_body(Box(1, 1), position=(0.5, 0.5), sensor=True)
    first = world.add_liquid(Box(1, 1), position=(-0.5, -0.5))
    second = world.add_liquid(Box(2, 2))
    assert second.mass / second.density == pytest.approx(2, rel=0.05)
    assert np.abs(run(world, 20) and first.velocities).max() < 0.2


def test_filling_keeps_clear_of_a_rope_between_its_particles():
    world = space()
    world.add_rope([(-2, 0.01), (2, 0.01)], segments=2, radius=0.02)
    assert np.abs(world.add_liquid(Box(1, 1), position=(1, 0)).positions[:, 1] - 0.01).min() > 0.04


def test_draining_removes_one_liquid_from_a_region_and_keeps_the_order_of_the_rest():
    world = space()
    water, oil = world.add_liquid(Box(1, 1)), world.add_liquid(Box(1, 1), position=(0, 1.2))
    before, count, half = run(world, 2) and water.positions, len(oil), Box(2, 4, center=(1, 0))
    assert water.drain(half) == pytest.approx(len(before) * 0.05**2 / 2, rel=0.05)
    assert (water.positions == before[before[:, 0] <= 0]).all()
    assert (water.area_in(half), len(oil)) == (0, count)


def test_particles_keep_their_places_in_the_arrays_as_they_move():
    world = space()
    water = world.add_liquid(Box(1, 1), velocity=(-3, 2))
    start = water.positions
    assert (run(world, 30) and water.positions) == pytest.approx(start + (-1.5, 1), abs=1e-3)


@pytest.mark.parametrize(("position", "velocity"), [((1, 1.5), (0, 0)), ((0.2, 1), (6, 2)), ((1, 0.2), (0, 3))])
def test_an_emitter_keeps_its_rate_even_under_water(position, velocity):
    world, water = tank(2, 0.5, height=3)
    count, tap = len(water), water.add_emitter(position, 0.3, velocity=velocity)
    seconds(world, 1.5)
    assert (len(water) - count) * 0.05**2 == pytest.approx(0.45, rel=0.08)
    assert np.hypot(*water.velocities.T).max() < 12
    tap.remove()
    assert len(water) == (run(world, 5) and len(water))


def test_an_emitter_puts_nothing_beyond_a_wall():
    world, water = tank(2, 0)
    world.add_body(Segment((1, -1), (1, 9)), kind="static")
    water.add_emitter((0.97, 0.5), 1)
    assert (seconds(world, 0.4) and water.positions[:, 0] < 1).all()


def test_drops_that_fall_past_everything_are_removed():
    world = World()
    world.add_body(Box(1, 1), position=(5, 0), kind="static")
    water = world.add_liquid(Circle(0.2))
    assert (seconds(world, 3) and len(water) > 0, seconds(world, 1.2) and len(water)) == (True, 0)


def stirred(threads):
    world, water = tank(4, 1.8, height=5)
    world.threads = threads
    world.add_liquid(Circle(0.5), position=(1, 3), density=500, viscosity=0.4, cohesion=0.4, velocity=(3, -9))
    world.add_body(Box(0.6, 0.4), position=(3, 2.1), velocity=(0, -12), density=800)
    water.add_emitter((2, 4), 0.5)
    return world


def test_a_restore_a_fork_and_more_threads_give_the_same_bits():
    world = run(stirred(1), 8)
    snapshot, fork = world.snapshot(), world.fork()
    expected = run(world, 12).state_hash()
    world.restore(snapshot)
    assert [run(each, 12).state_hash() for each in (world, fork, run(stirred(2), 8))] == [expected] * 3


def test_a_failed_step_leaves_the_liquid_as_it_was():
    world, _ = tank(1, 0.3)
    world.add_field(lambda positions, velocities: np.full(positions.shape, 0.1))
    world.add_body(Circle(0.1), position=(0.5, 0.35), mass=1e-9).apply_force((1e15, 0))
    before = world.state_hash()
    with pytest.raises(SimulationError):
        world.step()
    assert world.state_hash() == before


def test_removing_a_liquid_takes_its_emitters_and_frees_the_spacing():
    world = World()
    water = world.add_liquid(Circle(1), spacing=0.2)
    tap = water.add_emitter((0, 0), 1)
    assert (world.add_liquid().spacing, len(world.liquids)) == (0.2, 2)
    water.remove()
    assert (water.alive, tap.alive) == (False, False)
    with pytest.raises(RemovedError):
        water.fill(Circle(1))
    world.clear()
    assert (world.liquids, world.add_liquid().spacing) == ((), 0.05)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"shape": Box(1e5, 1e5)}, "at most 500,000 particles of liquid.*use a larger spacing than 0.05 m"),
        ({"shape": Box(1e-4, 1e6)}, "at most 500,000 particles"),
        ({"shape": Segment((0, 0), (1, 0))}, "needs a shape that has an area"),
        ({"shape": "box"}, "shape"),
        ({"spacing": 0.1}, "one spacing, which here is 0.05 m"),
        ({"spacing": 0}, "spacing"),
        ({"viscosity": 2, "layer": "new"}, "viscosity"),
        ({"density": float("nan")}, "density"),
        ({"viscocity": 1}, 'did you mean "viscosity"'),
        ({"shape": Circle(1), "velocity": (1e6, 0)}, "velocity"),
        ({"collides_with": "default"}, "set of layers"),
    ],
)
def test_a_bad_argument_is_named_and_changes_nothing(arguments, message):
    world = World()
    world.add_liquid(Circle(0.2))
    before = world.state_hash()
    with pytest.raises((TypeError, ValueError), match=message):
        world.add_liquid(**arguments)
    assert world.state_hash() == before


def test_a_3d_world_refuses_a_liquid():
    with pytest.raises(TypeError, match="not available in 3D"):
        World3D().add_liquid()


def test_a_spacing_too_fine_for_the_step_gets_advice_that_works():
    with pytest.warns(UserWarning, match=r"too fine for this step.*spacing of 0.019 m, or set world.substeps to 16"):
        tank(0.1, 1, spacing=0.01)
    world, water = tank(0.3, 1, spacing=0.01, substeps=16)
    assert 2 * (seconds(world, 1) and water.positions[:, 1].mean()) > 0.93 * len(water) * 0.01**2 / 0.3


def test_emitters_stop_with_a_hint_when_the_world_is_full(monkeypatch):
    monkeypatch.setattr(particles, "MAX_LIQUID_PARTICLES", 50)
    world, water = tank(2, 0)
    water.add_emitter((1, 0.5), 1)
    with pytest.warns(UserWarning, match=f"at most {limits.MAX_LIQUID_PARTICLES:,} particles.*emitters have stopped"):
        seconds(world, 0.4)
    assert len(water) == 50


def test_the_mouse_stirs_a_liquid_and_a_rewind_and_a_recording_repeat_it(tmp_path):
    runner = Runner("dam_break", values={"particles": 1000})
    for step in range(12):
        runner.step(Input(["mouse"], (1 + 0.1 * step, 3), reach=0.2))
    water, played = runner.scene.water, runner.world.state_hash()
    near = np.hypot(*(water.positions - (2.1, 3)).T) < 0.25
    assert water.velocities[near, 0].mean() > 2
    runner.seek(3)
    runner.seek(12)
    assert runner.world.state_hash() == played
    runner.save_recording(tmp_path / "stirred.json")
    runner.load_recording(tmp_path / "stirred.json")
    runner.seek(12)
    assert runner.world.state_hash() == played
