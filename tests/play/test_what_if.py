"""Tests of replaying the same inputs with something changed. The expected run is always stepped directly."""

import pytest

from sandbox import Input, Runner
from sandbox.play.history.actions import Edit
from sandbox.play.runner.internals import time_control_of

THROW = """
from sandbox import Box, Circle, Scene, tunable


class Throw(Scene):
    crates = tunable(0, 0, 5)
    kick = tunable(2.0, 0, 20)

    def build(self):
        self.world.add_body(Box(400, 1), position=(0, -0.5), kind="static")
        self.world.add_bodies(Box(1, 1), [(-9 - 2 * k, 0.5) for k in range(self.crates + 1)])
        self.ball = self.world.add_body(Circle(0.5), position=(0, 0.5), mass=1)

    def update(self):
        if self.input.pressed("space"):
            self.ball.apply_impulse((self.kick, self.kick))
        self.plot("x", self.ball.position.x)
"""


def played(changes=(), **values):
    runner = Runner("throw", values=values)
    for step in range(120):
        runner.set(**dict(changes).get(step, {}))
        runner.step(Input(["space"] * (step % 40 == 10)))
    return runner


def outcome(runner):
    return runner.steps, runner.world.state_hash(), runner.values, runner.error


@pytest.fixture
def file(write_scene):
    return write_scene(name="throw", source=THROW)


def test_a_live_value_replays_from_the_mark_and_wins_over_later_changes(file):
    runner = played({20: {"kick": 3}, 70: {"kick": 9, "world.substeps": 4}})
    runner.what_if(30)
    runner.set(kick=5)
    assert outcome(runner) == outcome(played({20: {"kick": 3}, 30: {"kick": 5}, 70: {"world.substeps": 4}}))
    runner.set(kick=1)
    assert outcome(runner) == outcome(played({20: {"kick": 3}, 30: {"kick": 1}, 70: {"world.substeps": 4}}))


def test_a_value_that_restarts_replays_from_the_start_with_the_logged_changes(file):
    runner = played({70: {"kick": 9}})
    runner.what_if(100)
    runner.set(crates=3)
    assert outcome(runner) == outcome(played({70: {"kick": 9}}, crates=3))


def test_an_edit_to_the_code_or_the_tuning_file_replays(file):
    runner = played()
    runner.what_if(0)
    file.write_text(THROW.replace("mass=1", "mass=2"))
    assert runner.poll()
    assert outcome(runner) == outcome(played())
    file.with_suffix(".toml").write_text("kick = 7")
    assert runner.poll()
    assert outcome(runner) == outcome(played())


def test_a_broken_edit_loses_none_of_the_inputs(file):
    runner = played()
    runner.what_if(0)
    for broken in ("def (", THROW.replace("Circle(0.5)", "Circle(-1)"), THROW.replace('"x", self', '"x", self.no')):
        file.write_text(broken)
        assert runner.poll()
        assert runner.error
    file.write_text(THROW.replace("mass=1", "mass=2"))
    assert runner.poll()
    assert outcome(runner) == outcome(played())


def test_the_ghost_is_the_run_before_the_change(file):
    runner = played()
    before, curve = runner.scene.ball.position, runner.plots["x"]
    runner.what_if(30)
    runner.set(kick=5)
    ghost, (_, now, steps, _) = time_control_of(runner).what_if.ghost, time_control_of(runner).what_if.paths.lines()
    assert ghost.world[runner.scene.ball].position == before != runner.scene.ball.position
    assert ghost.paths.lines()[1][-1].tolist() == list(before)
    assert (now[-1].tolist(), steps.min(), steps.max()) == (list(runner.scene.ball.position), 32, 120)
    assert ghost.plots.between("x", 1, 120).tolist() == curve[1:].tolist()


def test_a_logged_grab_takes_its_body_wherever_that_has_got_to(file):
    runner = Runner("throw")
    for step in range(60):
        runner.step(Input(["space"] * (step == 0)))
    hold = runner.scene.ball.position + (0.2, 0)
    anchor = runner.scene.ball.to_local(hold)
    for step in range(120):
        runner.step(Input(["mouse"], hold if step == 0 else (5, 5)))
    runner.what_if(0)
    runner.set(kick=8, crates=2)  # With these values the ball is far away at the grab, and in another row.
    assert runner.scene.ball.to_world(anchor) == pytest.approx((5, 5), abs=0.05)


def test_with_the_switch_off_a_change_acts_only_from_now(file):
    runner = played()
    before = runner.scene.ball.position
    runner.what_if(0)
    runner.what_if(None)
    runner.set(kick=9)
    assert runner.scene.ball.position == before


def test_a_member_of_a_group_keeps_its_name_when_another_is_removed(write_scene):
    source = THROW.replace("self.world.add_bodies(", "self.crates_ = self.world.add_bodies(")
    write_scene(
        ("self.ball.apply_impulse((self.kick, self.kick))", "self.kick and self.crates_[0].remove()"), source=source
    )
    runner = Runner("drop", values={"crates": 2, "kick": 0})
    middle = runner.scene.crates_[1]
    for step in range(90):
        runner.step(Input(["space"] if step == 0 else ["mouse"], (-11, 0.5) if step < 2 else (-11, 4)))
    runner.what_if(0)
    runner.set(kick=1)
    assert (len(runner.scene.crates_), middle.position.y) == (2, pytest.approx(4, abs=0.05))


def test_a_replay_says_that_it_passes_over_a_restart(write_scene):
    write_scene(
        ('self.plot("x",', 'self.ball.position.x > 9 and self.restart(); self.plot("x",'), name="throw", source=THROW
    )
    runner = played()
    runner.what_if(0)
    runner.set(kick=9)
    assert (runner.steps, "asks to restart at step" in runner.hints[0]) == (120, True)


def test_an_edit_in_the_inspector_replays_from_the_mark_and_replaces_the_last(file):
    runner, expected = played(), Runner("throw")
    for step in range(120):
        if step == 30:
            expected.scene.ball.mass = 4
        expected.step(Input(["space"] * (step % 40 == 10)))
    runner.what_if(30)
    for mass in (2, 4):
        before = runner.scene.ball.position
        time_control_of(runner).do(Edit("ball", "mass", mass))
    assert outcome(runner) == outcome(expected)
    assert time_control_of(runner).ghost.world[runner.scene.ball].position == before
    with pytest.raises(ValueError, match="mass"):
        time_control_of(runner).do(Edit("ball", "mass", -1))
    assert outcome(runner) == outcome(expected)


def test_an_edit_waits_for_a_body_that_is_made_after_the_mark(write_scene):
    spawn = "self.ball = self.world.add_body(Circle(0.5), position=(self.time * 9, 5))"
    write_scene(("self.ball.apply_impulse((self.kick, self.kick))", spawn), name="throw", source=THROW)
    runner = played()
    runner.what_if(0)
    time_control_of(runner).do(Edit("ball", "gravity_scale", 0))
    assert [body.gravity_scale for body in runner.world.bodies[-4:]] == [1, 1, 1, 0]
    assert runner.scene.ball.position.y == pytest.approx(5 - 9.81 / 60 / 2, abs=0.01)  # It fell in its first step.


def test_an_edit_of_the_motion_is_made_at_the_step_that_is_shown(file):
    runner = played()
    runner.what_if(0)
    runner.seek(100)
    time_control_of(runner).do(Edit("ball", "position", (50, 9)))
    assert (runner.steps, *(runner.plots["x"][100:102] >= 50)) == (120, False, True)


def test_a_pinned_run_stays_the_ghost_through_changes_and_restarts(file):
    runner = played()
    first, time = runner.plots["x"], time_control_of(runner)
    runner.what_if(0)
    time.what_if.pin(time.timeline)
    for change in (lambda: runner.set(kick=5), lambda: runner.set(crates=2), lambda: runner.what_if(9), runner.restart):
        change()
        assert time.ghost.plots.between("x", 1, 120).tolist() == first[1:].tolist()
        assert time.ghost.values["kick"] == 2
