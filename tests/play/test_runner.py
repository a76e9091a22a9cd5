"""Tests of running scenes: input, timers, reloading, and mistakes in a scene's code."""

import pytest

from sandbox import Circle, Input, Runner, Scene
from sandbox.play.runner.internals import time_control_of


def test_unknown_scene_is_named():
    with pytest.raises(ValueError, match='no scene "clth"; did you mean "cloth"'):
        Runner("clth")


def test_press_is_seen_by_one_step_however_long_it_is_held(write_scene):
    runner = Runner(write_scene())
    for keys in (["space"], ["space"], [], ["space"]):
        runner.step(Input(keys))
    assert runner.scene.presses == 2


@pytest.mark.parametrize("key", ["f1", "spcae"])
def test_reserved_or_unknown_key_raises(key):
    with pytest.raises(ValueError, match=f"'{key}' is not a key"):
        Input().held(key)


def test_mouse_grabs_and_lets_go(write_scene):
    runner = Runner(write_scene())
    runner.step(Input(["mouse"], (-4, 0.25)))
    for _ in range(30):
        runner.step(Input(["mouse"], (-4, 3)))
    assert runner.scene.box.position == pytest.approx((-4, 3), abs=0.01)
    for _ in range(90):
        runner.step()
    assert runner.scene.box.position.y == pytest.approx(0.25, abs=0.01)


class Rain(Scene):
    def build(self):
        self.ticks = []

    def update(self):
        if self.every(0.5):
            self.ticks.append(round(self.time * 60))
            self.world.add_body(Circle(0.1), position=self.rng.random(2))
        if self.input.pressed("x"):
            self.restart()


def test_timer_ticks_on_time_and_the_seed_decides_the_run():
    runners = [Runner(Rain, seed=seed) for seed in (1, 1, 2)]
    for runner in runners * 100:
        runner.step()
    first, same, other = (runner.world.state_hash() for runner in runners)
    assert (runners[0].scene.ticks, first == same, first == other) == ([30, 60, 90], True, False)


def test_scene_restarts_itself_once_for_one_press():
    runner = Runner(Rain)
    for _ in range(5):
        runner.step(Input(["x"]))
    assert runner.steps == 4


def test_edit_of_the_same_size_is_picked_up_at_once_and_keeps_the_values(write_scene):
    runner = Runner(write_scene(), values={"mass": 5})
    write_scene(("(-4, 0.25)", "(-7, 0.25)"))
    assert runner.poll()
    assert (runner.scene.box.position.x, runner.scene.box.mass) == (-7, 5)


MISTAKES = [
    (("def tune(self):", "def tune(self)"), "drop.py line 19: SyntaxError"),
    (("Box(40, 1)", "Box(40, -1)"), "drop.py line 13: ValueError: Box height must be positive"),
    (("self.box.mass =", "self.bax.mass ="), "drop.py line 20: AttributeError"),
    (("self.presses +=", "self.pressed +="), "drop.py line 24: AttributeError"),
    (("canvas.text(self.presses", "canvas.text(1 / 0"), "drop.py line 27: ZeroDivisionError"),
    (("self.presses += ", "raise SystemExit; "), "drop.py line 24: SystemExit"),
]


@pytest.mark.parametrize(("mistake", "report"), MISTAKES)
def test_mistake_is_placed_the_last_good_version_stays_and_a_fix_recovers(write_scene, mistake, report):
    runner = Runner(write_scene())
    runner.step()
    good = runner.scene
    write_scene(mistake)
    runner.poll()
    runner.step()
    time_control_of(runner).draw()
    assert str(runner.error).startswith(report)
    assert runner.scene is good
    assert runner.step()
    write_scene(("(-4, 0.25)", "(-7, 0.25)"))
    runner.poll()
    assert (runner.step(), runner.error, runner.scene.box.position.x) == (True, None, pytest.approx(-7))


def test_scene_that_is_broken_from_the_start_waits_for_a_fix(write_scene):
    runner = Runner(write_scene(MISTAKES[0][0]), values={"mass": 5})
    assert (runner.step(), runner.error.line) == (False, 19)
    write_scene()
    runner.poll()
    assert (runner.step(), runner.error, runner.scene.box.mass) == (True, None, 5)
