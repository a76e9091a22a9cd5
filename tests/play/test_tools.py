"""Tests of the mouse tools, through `Runner.use`."""

import math

import numpy as np
import pytest

from sandbox import Box, Hinge, Input, Runner, Spring
from tests.setups import run


@pytest.fixture
def runner():
    return Runner("playground")


def test_shapes_are_drawn_where_the_stroke_was(runner):
    runner.use("box", (1, 1), (3, 2))
    runner.use("circle", (-2, 2), (-2, 2.5))
    runner.use("polygon", (5, 1), (6, 1.001), (7, 1), (7, 3), (6, 2), (5, 3))
    box, circle, polygon = runner.world.bodies[1:]
    assert (box.position, box.shapes) == ((2, 1.5), (Box(2, 1),))
    assert (circle.position, circle.shapes[0].radius) == ((-2, 2), 0.5)
    assert (len(polygon.shapes[0].points), polygon.mass) == (5, pytest.approx(3))
    assert list(runner.world.at((6.9, 2.5))) == [polygon]


def test_outline_that_crosses_itself_keeps_its_larger_loop(runner):
    runner.use("polygon", (0, 1), (0, 3), (3, 1.5), (3, 2.5))
    assert runner.world.bodies[1].mass == pytest.approx(2)


@pytest.mark.parametrize("tool", ["polygon", "pin", "hinge", "rope", "spring"])
def test_tool_with_nothing_to_act_on_says_what_it_needs(runner, tool):
    before = runner.world.state_hash()
    with pytest.raises(ValueError, match=r"Drag|Click|Start"):
        runner.use(tool, (0, 5), (0, 5.01))
    assert runner.world.state_hash() == before


def test_pin_holds_a_body_until_it_is_clicked_again(runner):
    runner.use("box", (0, 3), (2, 4))
    runner.use("pin", (0.2, 3.8))
    assert run(runner, 60).world.joints[0].anchor_b == pytest.approx((0.2, 3.8), abs=1e-3)
    runner.use("pin", (0.2, 3.8))
    assert run(runner, 120).world.bodies[1].position.y < 1.1


def test_rope_holds_until_it_is_cut_and_is_deleted_whole(runner):
    runner.use("circle", (0, 3), (0.3, 3))
    runner.use("rope", (0, 3), (0, 6))
    ball = runner.world.bodies[1]
    assert run(runner, 60).world.bodies[1].position.y == pytest.approx(3, abs=0.01)
    runner.use("cut", (-1, 5), (1, 5.05))
    assert run(runner, 120).world.bodies[1].position.y == pytest.approx(0.3, abs=0.07)
    runner.use("delete", (0, 5.5))
    assert list(runner.world.bodies[1:]) == [ball]


def test_hinge_brings_a_loose_body_over_and_a_spring_joins_two_points(runner):
    runner.use("box", (0, 3), (2, 4))
    runner.use("box", (4, 3), (6, 4))
    runner.use("hinge", (1.8, 3.5), (4.2, 3.5))
    runner.use("spring", (5.8, 3.5), (5.8, 7))
    hinge, spring = runner.world.joints
    assert (type(hinge), type(spring), spring.a) == (Hinge, Spring, None)
    assert (*hinge.anchor_a, hinge.error, spring.length) == pytest.approx((4.2, 3.5, 0, 3.5))
    assert hinge.a.position == pytest.approx((3.4, 3.5))


def test_blast_throws_things_away_from_it(runner):
    for x in (-1, 1, 9):
        runner.use("circle", (x, 2))
    runner.use("blast", (0, 2), (3, 2))
    assert np.sign(runner.world.bodies[1:].velocities[:, 0]).tolist() == [-1, 1, 0]


def test_wheel_turns_a_held_body(runner):
    runner.use("box", (0, 3), (2, 4))
    runner.step(Input(["mouse"], (1, 3.5)))
    runner.step(Input(["mouse"], turn=math.pi / 4))
    for _ in range(60):
        runner.step(Input(["mouse"]))
    assert runner.world.bodies[1].angle == pytest.approx(math.pi / 4, abs=0.02)


def test_deletion_that_the_scene_trips_over_is_undone_at_once(write_scene):
    runner = run(Runner(write_scene()), 5)
    before = runner.world.state_hash()
    with pytest.raises(ValueError, match="put back"):
        runner.use("delete", (-4, 0.25))
    assert (runner.scene.box.alive, runner.world.state_hash(), runner.scene.masses) == (True, before, [1])
    runner.use("delete", runner.scene.balls[0].position)
    assert (len(runner.scene.balls), runner.step(), runner.error) == (0, True, None)


def test_deletion_that_it_trips_over_later_is_undone_then(write_scene, caplog):
    kick = ("self.presses += ", "self.input.held('x') and self.balls[0].apply_impulse((1, 0)); self.presses += ")
    runner = run(Runner(write_scene(kick)), 5)
    runner.use("delete", runner.scene.balls[0].position)
    assert not run(runner, 600).step(Input(["x"]))
    assert (runner.steps, runner.end, len(runner.scene.balls), runner.error) == (5, 5, 1, None)
    assert "put back, 10.0 s ago" in caplog.text
    assert runner.step(Input(["x"]))
