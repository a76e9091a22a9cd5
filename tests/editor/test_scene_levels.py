"""Tests of the level file beside a scene: loading it, reloading it, replaying over it, and keeping what was drawn."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import sandbox
from sandbox import Input, Runner, SceneError
from sandbox.document.formats.export_json import FORMAT
from sandbox.play.editor.keeping import with_drawn
from sandbox.play.loading.catalog import scene_files
from sandbox.play.runner.internals import level_of, time_control_of
from tests.document.test_export_formats import exported, rebuilt
from tests.editor.conftest import Designer
from tests.godot.reading import Export
from tests.setups import run


def ledge(id=1, y=1, **options):
    shapes = [{"type": "box", "width": 2, "height": 0.2}]
    return {"id": id, "name": f"ledge {id}", "kind": "static", "position": [0, y], "shapes": shapes} | options


def write_level(*bodies, name="drop", **contents):
    file = Path(f"scenes/{name}.level.json")
    file.write_text(json.dumps({"format": FORMAT, "version": 2, "bodies": bodies} | contents), encoding="utf-8")
    return file


def test_the_level_is_there_before_build(write_scene):
    write_scene(
        (
            "self.masses, self.presses",
            'self.height = self.level["ledge 1"].position.y\n        self.masses, self.presses',
        )
    )
    write_level(ledge(), world={"gravity": [0, -5]})
    runner = run(Runner("drop"), 120)
    assert (runner.scene.height, runner.world.gravity) == (1, (0, -5))
    assert runner.scene.balls[0].position.y == pytest.approx(1.4, abs=0.01)


@pytest.mark.parametrize(
    "own",
    [("    count =", "    level = tunable(3, 1, 9)\n    count ="), ("self.presses = [], 0", "self.level = [], 3")],
)
def test_a_scene_keeps_its_own_use_of_the_name_level(write_scene, own):
    write_scene(own)
    write_level(ledge())
    runner = Runner("drop")
    assert (runner.scene.level, len(runner.world.bodies)) == (3, 4)


def test_the_level_goes_into_a_world_that_build_makes(write_scene):
    write_scene(
        ("import Box,", "import World, Box,"), ("def build(self):", "def build(self):\n        self.world = World()")
    )
    write_level(ledge())
    runner = Runner("drop")
    assert runner.scene.level["ledge 1"] in runner.world.bodies


def test_a_level_alone_is_a_scene_and_takes_rules_later(write_scene, call):
    file = write_level(ledge(kind="dynamic"), name="alone")
    assert "alone" in scene_files()
    assert call("run", str(file), "--steps", "3")[0] == 0
    runner = run(Runner("alone"), 10)
    assert (runner.error, runner.world.bodies[0].position.y < 1) == (None, True)
    write_scene(name="alone")
    assert (runner.poll(), len(runner.world.bodies)) == (True, 4)


def test_a_damaged_file_keeps_the_last_level_and_is_never_overwritten(write_scene):
    write_scene()
    file = write_level(ledge())
    runner = run(Runner("drop"), 5)
    for text, cause in (
        ("{", "line 1, column 2"),
        (file.read_text().replace('"static"', '"fixed"'), 'body "ledge 1": kind'),
    ):
        file.write_text(text)
        runner.poll()
        assert (runner.steps, str(runner.error).startswith(f"drop.level.json: {cause}")) == (5, True)
        assert str(Runner("drop").error) == str(runner.error)
        with pytest.raises(SceneError, match="damaged"):
            level_of(runner).save()
        assert file.read_text() == text
    write_level(ledge(y=2))
    assert (runner.poll(), runner.error, runner.scene.level["ledge 1"].position.y) == (True, None, 2)


def test_what_if_replays_the_same_grabs_over_a_changed_level(write_scene):
    write_scene(("self.box = self", "box = self"), ("self.box.mass = self.mass", "pass"))
    write_level(ledge(5, kind="dynamic", position=[6, 0.1]))
    runner = Runner("drop")
    for x, y in ((-4, 0.25), (6, 0.1)):
        for step in range(21):
            runner.step(Input(["mouse"] * (step < 20), (x, y + 0.1 * step)))
    before = runner.world.bodies.positions[[0, 2]]
    runner.what_if()
    write_level(ledge(1), ledge(5, kind="dynamic", position=[6, 0.1]))
    runner.poll()
    assert before[:, 1].min() > 1
    np.testing.assert_allclose(runner.world.bodies.positions[[1, 3]], before, atol=1e-3)
    assert time_control_of(runner).ghost is not None


def test_a_sweep_runs_the_level(write_scene):
    write_scene(("self.presses += ", 'self.plot("y", self.balls[0].position.y)\n        self.presses += '))
    write_level(ledge())
    (trial,) = sandbox.sweep("drop", {"mass": [1.0]}, steps=90)
    assert trial.plots["y"][-1] == pytest.approx(1.4, abs=0.01)


def test_what_was_drawn_goes_back_with_the_body_of_the_level_that_it_is_joined_to(write_scene, tmp_path):
    write_scene()
    write_level(ledge(kind="kinematic", position=[5, 3], velocity=[1, 0]))
    runner = run(Runner("drop"), 60)
    runner.use("circle", (7, 3), (7.3, 3))
    runner.use("hinge", (6.9, 3))
    runner.use("rope", (7.2, 3), (9, 5))
    runner.use("box", (-8, 0), (-7, 1))
    runner.use("spring", (-7.5, 0.5), (-4, 0.25))  # This holds a body of the code.
    document, keys, left_out = with_drawn(level_of(runner).document, time_control_of(runner).run)
    designer = Designer(tmp_path, replace(document))
    assert [designer[key].position for key in sorted(keys) if key[0] == "bodies"] == [[6, 3], [-7.5, 0.5]]
    assert (designer.live(("joints", 1)).anchor_a, left_out) == (pytest.approx((5.9, 3)), 1)
    assert designer.live(("fabrics", 1)).positions[-1] == pytest.approx((6.2, 3), abs=1e-5)


@pytest.mark.parametrize("wheel_first", [False, True])
def test_the_hinge_tool_of_play_puts_the_lighter_body_second(write_scene, wheel_first):
    runner = Runner(write_scene())
    for stroke in [("box", (4, 4), (8, 5)), ("circle", (8, 4), (8.5, 4))][:: -1 if wheel_first else 1]:
        runner.use(*stroke)
    runner.use("hinge", (7.9, 4.1))
    assert runner.world.joints[-1].b.position == (8, 4)


POOL = {"name": "pool", "spacing": 0.1, "position": [20, 0.5], "shapes": [{"type": "box", "width": 2, "height": 1}]}


def test_a_level_is_poured_round_the_bodies_of_the_code_and_at_its_spacing(write_scene):
    wall = "self.world.add_body(Box(1, 4), position=(20, 0), kind='static'); self.world.add_liquid(spacing=0.05); "
    write_scene(("self.masses, ", f"{wall}self.masses, "))
    write_level(liquids=[POOL])
    pool = Runner("drop").scene.level["pool"]
    assert (pool.spacing, pool.mass / pool.density) == (0.05, pytest.approx(1 - 0.05, abs=0.05))


def test_build_can_ask_for_a_liquid_and_exports_keep_its_name_and_its_drain(write_scene, tmp_path):
    write_scene(("self.masses, ", 'self.mass_of_pool = self.level["pool"].mass; self.masses, '))
    write_level(liquids=[POOL], drains=[{"position": [21, 0.5], "angle": 1.5708, "shapes": [POOL["shapes"][0]]}])
    again = rebuilt(runner := Runner("drop"), tmp_path)
    assert runner.scene.mass_of_pool == again.scene.pool.mass == pytest.approx(4, rel=0.06)
    assert run(again, 1).scene.pool.mass == pytest.approx(3, rel=0.06)
    assert len(exported(runner)["drains"]) == 1
    assert {'1 liquid ("pool")', "1 drain"} <= {*Export(runner).left_out}


@pytest.mark.parametrize(
    ("other", "options", "count"),
    [('"goal"', {}, 1), ('"goal"', {"tag": "goal"}, 0), ('self.level["goal"]', {}, 0), ('"bullet"', {}, 0)],
)
def test_filtering_events_by_a_name_gets_a_hint(write_scene, other, options, count):
    write_scene(("def update(self):", f"def update(self):\n        self.world.events.began.of(self.balls, {other})"))
    write_level(ledge(name="goal", **options))
    runner = run(Runner("drop"), 125)
    assert (runner.error, ['"goal" is only the name' in hint for hint in runner.hints]) == (None, [True] * count)
