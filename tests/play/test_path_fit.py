"""Tests of the search behind dragging a What if path. Its trials must be exactly what `Runner.set` then shows."""

import inspect

import numpy as np
import pytest

from sandbox import Circle, Input, Runner, Scene, tunable
from sandbox.physics.views import row_of
from sandbox.play.measure.path_fit import Goal, PathFit


class Rocket(Scene):
    thrust = tunable(2.0, 0, 20)
    height = tunable(1.0, 0, 10)
    extras = tunable(0, 0, 5)

    def build(self):
        self.world.gravity = (0, 0)
        for k in range(self.extras):
            self.world.add_body(Circle(0.1), position=(-5, k))
        self.ball = self.world.add_body(Circle(0.1), position=(0, self.height + self.extras))

    def update(self):
        assert self.thrust < 19
        self.ball.velocity = (self.thrust * self.input.held("right"), 0)


def played():
    """Return a run of 30 steps with the mark at step 12. The thrust was changed once on each side of the mark."""
    runner = Runner(Rocket)
    for step in range(30):
        if step in (6, 18):
            runner.set(thrust=step / 2)
        runner.step(Input(["right"]))
    runner.what_if(12)
    return runner


def searched(runner, names, place):
    fit = PathFit(runner)
    fit.aim(names, Goal(row_of(runner.scene.ball), 24, np.array(place), np.eye(2), 0.002))
    while not fit.is_done:
        fit.advance(0)
    return fit


@pytest.mark.parametrize(
    ("names", "place", "expected"),
    [
        (["thrust"], (2.5, 1), {"thrust": 10}),  # It has gone 0.5 m by the mark, and flies for 0.2 s more.
        (["thrust", "height"], (2, 4), {"thrust": 5, "height": 4}),  # A restart gives the thrust all of 0.4 s.
        (["extras"], (1.7, 4), {"extras": 3}),  # The ball gets another row.
    ],
)
def test_the_best_trial_is_exactly_what_setting_its_values_shows(names, place, expected):
    runner = played()
    before = runner.world.state_hash()
    fit = searched(runner, names, place)
    assert (fit.is_unchanged, runner.steps, runner.world.state_hash()) == (True, 30, before)
    assert fit.search.best.values == pytest.approx(expected, abs=0.01)
    runner.set(**fit.search.best.values)
    for step, position in enumerate(fit.best_path, 12):
        runner.seek(step)
        assert runner.scene.ball.position == tuple(position)


def test_a_goal_that_moves_during_the_search_is_followed():
    runner = played()
    fit = searched(runner, ["thrust"], (2.5, 1))
    fit.aim(["thrust"], Goal(row_of(runner.scene.ball), 24, np.array((1.5, 1)), np.eye(2), 0.002))
    fit.advance(60)
    assert fit.search.best.values["thrust"] == pytest.approx(5, abs=0.01)


def test_the_platformers_jump_is_put_on_the_ledge_within_ten_replays():
    runner = Runner("platformer")
    for step in range(78):
        runner.step(Input(["right"] * (step < 69) + ["space"] * (27 <= step < 69)))
    runner.what_if(0)
    fit = PathFit(runner)
    fit.aim(["jump_height", "run_speed"], Goal(row_of(runner.scene.hero), 78, np.array((11, 6.7)), np.eye(2), 0.1))
    fit.advance(60)
    runner.set(**fit.search.best.values)
    assert (runner.scene.hero.position - (11, 6.7)).length <= 0.1
    assert runner.scene.hero.grounded
    assert fit.search.runs <= 10


def test_a_trial_that_fails_is_skipped_and_reaches_neither_the_user_nor_the_log(caplog):
    runner = played()
    found = searched(runner, ["thrust"], (50, 1)).search.best
    assert not found.reached
    assert 18 < found.values["thrust"] < 19
    assert (runner.error, caplog.text) == (None, "")


@pytest.mark.parametrize(
    "change", [Runner.step, Runner.restart, lambda runner: runner.set(thrust=1), lambda runner: runner.what_if(None)]
)
def test_a_search_notices_that_the_run_has_changed(change):
    runner = played()
    fit = PathFit(runner)
    change(runner)
    assert not fit.is_unchanged


def test_a_run_that_does_not_replay_exactly_is_refused():
    builds = []

    class Fickle(Rocket):
        def build(self):
            builds.append(1)
            self.ball = self.world.add_body(Circle(0.1), position=(len(builds), 0))

    runner = Runner(Fickle)
    for _ in range(30):
        runner.step()
    runner.what_if(0)
    assert "does not replay exactly" in searched(runner, ["thrust"], (1, 1)).failure


def test_a_search_replays_the_code_that_each_step_had_before_a_live_edit(write_scene):
    source = f"from sandbox import Circle, Scene, tunable\n{inspect.getsource(Rocket)}"
    runner = Runner(write_scene(source=source))
    for step in range(30):
        if step == 6:
            write_scene(("= (self.thrust *", "= (2 * self.thrust *"), source=source)
            while not runner.poll():
                pass
        runner.step(Input(["right"]))
    runner.what_if(12)
    # The ball goes 0.2 m before the edit and 0.4 m more by the mark, and then flies for 0.2 s at twice the thrust.
    assert searched(runner, ["thrust"], (2.6, 1)).search.best.values["thrust"] == pytest.approx(5, abs=0.01)
