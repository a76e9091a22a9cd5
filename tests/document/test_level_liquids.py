"""Tests of the liquids, taps and drains of level files and exports."""

import math

import numpy as np
import pytest

from sandbox import Box, Input, Liquid, Runner, Scene, World
from sandbox.document import capture
from sandbox.play.export import document_of
from tests.document.test_export_formats import assert_alike, exported, rebuilt
from tests.document.test_level_files import described, loaded, written
from tests.godot.reading import Export
from tests.setups import run


def box(width, height):
    return [{"type": "box", "width": width, "height": height}]


POOL = {"id": 1, "spacing": 0.1, "position": [0, 0.5], "shapes": box(2, 1)}
TAP = {"id": 1, "spacing": 0.1, "position": [0, 3], "velocity": [0, -2], "rate": 0.6}


class Wet(Scene):
    def build(self):
        world = self.world
        world.add_body(Box(6, 1), position=(0, -0.5), kind="static")
        self.water = world.add_liquid(Box(1, 1), position=(0, 0.5), spacing=0.1, density=1, velocity=(1, 0))
        self.oil = world.add_liquid(viscosity=0.3, cohesion=0.2, color="#f2b63280", layer="oil", collides_with={"a"})
        self.oil.add_emitter((2, 2), 0.5, velocity=(0, -1))
        world.add_liquid()


def test_both_exports_keep_the_particles_the_options_and_the_emitters(tmp_path):
    runner = run(Runner(Wet), 10)
    water, oil, empty = exported(runner)["liquids"]
    assert (water["name"], water["positions"], empty["name"]) == ("water", runner.scene.water.positions.tolist(), None)
    assert (oil["color"], oil["layer"], oil["collides_with"], oil["cohesion"]) == ("#f2b63280", "oil", ["a"], 0.2)
    assert oil["emitters"] == [{"position": [2, 2], "rate": 0.5, "velocity": [0, -1]}]
    for world in (loaded(runner, tmp_path), rebuilt(runner, tmp_path).world):
        assert_alike(described(runner.world), described(world))
    assert Export(runner).left_out == ['3 liquids ("water", "oil")']


def test_too_many_particles_are_listed_as_left_out(monkeypatch):
    monkeypatch.setattr(capture, "MAX_LIQUID_POINTS", 50)
    runner = Runner(Wet)
    document = document_of(runner)
    assert document.left_out == [f"the {len(runner.scene.water)} particles of a liquid, which are more than 50"]
    assert (document.liquids[0].positions, document.liquids[0].options["density"]) == ([], 1)


def test_a_liquid_fills_its_turned_shape_round_the_bodies(tmp_path):
    wall = {"kind": "static", "position": [0, 1], "shapes": box(3, 0.5)}
    pool = POOL | {"name": "pool", "position": [0, 1], "angle": math.pi / 2, "spacing": 0.05, "velocity": [1, 0]}
    level = World().add_level(written(tmp_path, liquids=[pool], bodies=[wall]))
    liquid = level["pool"]
    assert (type(liquid), liquid.mass) == (Liquid, pytest.approx(2 * 1.5, rel=0.05))
    assert np.abs(liquid.positions - (0, 1)).max(axis=0) == pytest.approx((0.5, 1), abs=0.05)
    assert (np.unique(liquid.velocities, axis=0).tolist(), level.points("pool")) == ([[1, 0]], [(0, 1)])
    assert (*level.low, *level.high) == pytest.approx((-1.5, 0, 1.5, 2))


def test_things_of_one_material_share_a_liquid_unless_they_are_named(tmp_path):
    pools = [POOL | {"id": k, "position": [3 * k, 0]} for k in range(4)]
    pools[2]["name"], pools[3]["viscosity"] = "own", 0.5
    taps = [TAP | {"name": "tap"}, TAP | {"id": 2, "position": [5, 3], "density": 9}]
    level = (world := World()).add_level(written(tmp_path, liquids=pools, taps=taps))
    level["tap"].rate = 1.2
    added = -np.array([*map(len, world.liquids)]) + [*map(len, run(world, 30).liquids)]
    assert (added.tolist(), world.liquids[1]) == (pytest.approx([60, 0, 0, 30], abs=1), level["own"])


def test_a_drain_removes_every_liquid_in_it_and_nothing_else(tmp_path):
    pools = [POOL, POOL | {"id": 2, "position": [0, 2], "density": 5}]
    drain = {"position": [1, 1], "angle": math.pi / 2, "shapes": box(10, 2)}
    level = (world := World()).add_level(written(tmp_path, liquids=pools, drains=[drain]))
    before = [liquid.positions for liquid in world.liquids]
    level.drive(Input())
    assert [one.positions.tolist() for one in world.liquids] == [at[at[:, 0] < 0].tolist() for at in before]


def test_a_tap_at_the_edge_of_the_accepted_range_pours(tmp_path):
    (world := World()).add_level(written(tmp_path, taps=[TAP | {"position": [1e9, 3]}]))
    assert len(run(world, 6).liquids[0]) == pytest.approx(6, abs=1)


def test_a_level_takes_the_spacing_of_the_liquids_that_a_world_has(tmp_path):
    (world := World()).add_liquid(spacing=0.2)
    assert world.add_level(written(tmp_path, liquids=[POOL | {"name": "pool"}]))["pool"].spacing == 0.2
    with pytest.raises(ValueError, match=r"liquid 1: its particles are 0.1 m apart, but those of the world are 0.2 m"):
        world.add_level(written(tmp_path, liquids=[POOL | {"positions": [[9, 9]]}]))


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ({"liquids": [POOL | {"name": "sea", "shapes": box(9e3, 9e3)}]}, 'liquid "sea": .*use a larger spacing'),
        ({"liquids": [POOL | {"id": k, "shapes": box(60, 60)} for k in range(999)]}, "liquid 1: a world holds at most"),
        ({"liquids": [POOL], "taps": [TAP | {"spacing": 0.2}]}, "tap 1: its spacing is 0.2 m, but that of liquid 1 is"),
        ({"liquids": [POOL | {"viscosity": 2}]}, "liquid 1: viscosity must"),
        ({"liquids": [{"positions": [[1, 1]] * 99}]}, r"liquid 0: .* but 99 are at \(1, 1\)"),
        ({"liquids": [{"positions": [[0, 0], [1, 1]], "velocities": [[0, 0]] * 3}]}, "liquid 0: velocities must"),
        ({"liquids": [{"emitters": [{"position": [0, 0]}]}]}, r"liquids\[0\].emitters\[0\].rate must be a number"),
        ({"taps": [TAP | {"rate": 1e9}]}, "tap 1: at a spacing of 0.1 m, rate can be at most"),
        ({"liquids": [POOL], "drains": [{"name": "plug"}]}, 'drain "plug": a drain needs a shape'),
    ],
)
def test_a_damaged_liquid_is_named_and_adds_nothing(tmp_path, contents, message):
    world = World()
    with pytest.raises(ValueError, match=f"^test.level.json: {message}"):
        world.add_level(written(tmp_path, **contents))
    assert world.liquids == ()
