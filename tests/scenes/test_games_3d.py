"""The 3D scenes can be played by their keys and mouse alone."""

import runpy

import pytest

from sandbox import Input, Runner, Vec3
from sandbox.play.loading.catalog import find_scene
from tests.scenes.test_bundled import play
from tests.scenes.test_games import until


def slide_out(runner, block):
    """Point at the end of a block of the tower, and hold Space until it lies on top or the tower falls."""
    scene, along = runner.scene, Vec3(1, 0, 0).rotated(block.orientation)
    ray, moves = (block.position + along * 3, -along), scene.moves
    for _ in range(300):
        assert runner.step(Input(["space"], ray=ray)), runner.error
        if scene.moves > moves or scene.has_fallen:
            return play(runner, 20)
    raise AssertionError("the block is stuck")


def test_jenga_grows_by_its_middle_blocks_and_falls_without_a_side_one():
    runner = Runner("jenga")
    until(runner, lambda: runner.scene.moves)
    scene = slide_out(runner, runner.scene.blocks[25])
    assert (scene.moves, scene.has_fallen) == (2, False)
    assert [scene.blocks[k].position.y for k in (7, 25)] == pytest.approx([12.5 * 0.15] * 2, abs=0.02)
    slide_out(runner, scene.blocks[6])
    until(runner, lambda: scene.has_fallen, most=200)
    assert play(runner, 1, ["space"]).moves == 0


def test_a_ball_that_hooks_into_the_pocket_fells_the_pins_and_one_in_the_gutter_does_not():
    runner = Runner("bowling", values={"sway": 0})
    until(runner, lambda: runner.scene.message == "Your turn")
    for keys, least, most in (([], 8, 10), (["up", "left"], 0, 0)):
        scene = play(runner, 90 * bool(keys), keys)
        play(runner, 1, ["space"])
        until(runner, lambda: not runner.scene.is_rolling)
        assert least <= scene.rolls[-1] <= most


def test_the_buggy_drives_itself_through_the_gates_and_then_obeys_the_keys():
    runner = Runner("buggy")
    until(runner, lambda: runner.scene.passed == 2, most=500)
    car = runner.scene.car
    heading = car.velocity.normalized()
    play(runner, 40, ["up", "left"])
    assert heading.cross(car.velocity.normalized()).y > 0.3
    car.orientation = (1, 0, 0, 0)
    play(runner, 1, ["space"])
    assert Vec3(0, 1, 0).rotated(play(runner, 40).car.orientation).y > 0.9


def test_a_3d_doll_tumbles_down_the_stairs_in_one_piece():
    runner = Runner("ragdolls_3d", values={"interval": 10})
    for _ in range(50):
        scene = play(runner, 4)
        assert max(joint.error for joint in runner.world.joints) < 0.05
    assert scene.dolls[0][0].position.y < 1.5


def test_3d_dolls_that_are_sent_in_a_hurry_do_not_start_inside_each_other():
    runner = Runner("ragdolls_3d", values={"shove": 1})
    for step in range(24):
        play(runner, 1, ["space"] * (step % 2))
    assert (runner.hints, runner.scene.sent) == ((), 13)


@pytest.mark.parametrize(
    ("rolls", "score", "last"),
    [([10] * 12, 300, "XXX"), ([5] * 21, 150, "5/5"), ([9, 0] * 10, 90, "9-"), ([0] * 18 + [10, 0, 10], 20, "X-/")],
)
def test_bowling_is_scored_by_the_rules(rolls, score, last):
    module = runpy.run_path(str(find_scene("bowling")))
    frames = module["frames_of"](rolls)
    assert (len(frames), frames[-1][1], "".join(module["marks_of"](frames[-1][0]))) == (10, score, last)
    assert module["frames_of"](rolls[:-1])[-1][1] is None
