"""Tests of rewinding a run, and of playing on from the earlier step."""

import numpy as np
import pytest

from sandbox import Box, Circle, Input, Runner, Scene, World, World3D, tunable
from sandbox.play.history.actions import Edit
from sandbox.play.runner.internals import time_control_of


def memory_of(runner):
    """Return the number of bytes that a runner's history takes."""
    time = time_control_of(runner)
    return sum(timeline.size for timeline in (time.timeline, time.runs.earlier, time.runs.later) if timeline)


class Game(Scene):
    """A scene with every kind of state to rewind: attributes, containers, short-lived handles, a timer, randomness."""

    size = tunable(0.2, 0.1, 1)
    push = tunable(1.0, 0, 10)

    def build(self):
        self.world.add_body(Box(40, 1), position=(0, -0.5), kind="static")
        self.crate = self.world.add_body(Box(1, 1), position=(-5, 0.5))
        self.score, self.drops, self.seen, self.heights = 0, [], {"hits": set()}, np.zeros(3)
        self.same = self.drops

    def update(self):
        if self.every(0.1):
            self.drops.append(
                self.world.add_body(Circle(self.size), position=(self.rng.uniform(-1, 1), 2), velocity=(0, -6))
            )
        if len(self.drops) > 8:
            self.drops.pop(0).remove()
        if self.input.pressed("space"):
            self.crate.apply_impulse((0, self.push))
        for hit in self.world.events.hits:
            self.score += 1
            self.seen["hits"].add(hit.a._index)
        self.heights[self.score % 3] = self.crate.position.y
        self.plot("score", self.score)


def moment(runner):
    scene = runner.scene
    drops = [drop.position for drop in scene.drops]
    state = (scene.score, drops, sorted(scene.seen["hits"]), scene.heights.tolist(), scene.rng.bit_generator.state)
    return runner.world.state_hash(), runner.values, *state


def script(step):
    return Input(["space"] * (step % 40 == 7) + ["mouse"] * (50 < step < 80), (-5 + max(step - 52, 0) / 20, 0.6))


def played(steps=200, **options):
    runner = Runner(Game, **options)
    moments = [moment(runner)]
    for step in range(steps):
        runner.step(script(step))
        if step == 100:
            runner.set(push=4.0, **{"world.gravity": (0, -5)})
        moments.append(moment(runner))
    return runner, moments


def test_every_moment_comes_back_whole_in_any_order():
    runner, moments = played()
    scene, world = runner.scene, runner.world
    for step in [199, 0, 101, 100, 200, *np.random.default_rng(0).integers(0, 201, 25).tolist()]:
        runner.seek(step)
        assert (runner.steps, runner.end, moment(runner)) == (step, 200, moments[step])
        assert (runner.scene, runner.world) == (scene, world)
        assert scene.same is scene.drops
    assert (runner.parted, runner.hints, moments[-1][2] > 0) == (None, (), True)


def test_playing_on_with_the_same_input_repeats_and_with_other_input_replaces_the_future():
    runner, moments = played()
    runner.seek(60)  # This step is in the middle of a grab.
    for step in range(60, 100):
        runner.step(script(step))
    assert (moment(runner), runner.end) == (moments[100], 100)
    runner.step(Input(["space"]))
    assert moment(runner)[0] != moments[101][0]
    assert runner.values["push"] == 1
    assert len(runner.plots["score"]) == 102


@pytest.mark.parametrize("step", [-1, 11, 2.5, "3"])
def test_seeking_outside_the_run_is_refused(step):
    runner, moments = played(10)
    with pytest.raises((TypeError, ValueError), match="step"):
        runner.seek(step)
    assert moment(runner) == moments[10]


def test_strokes_and_edits_are_replayed():
    runner, _ = played(20)
    runner.use("circle", (3, 3), (3.5, 3))
    time_control_of(runner).do(Edit("crate", "velocity", (3, 3)))
    assert all(runner.step() for _ in range(30))
    last = moment(runner)
    runner.seek(19)
    assert runner.world.at((3, 3)) == runner.world.bodies[:0]
    runner.seek(50)
    assert (moment(runner), runner.parted) == (last, None)


def test_old_keyframes_are_thinned_to_stay_within_the_budget():
    runner, moments = played(900, memory=0.25)
    kept = time_control_of(runner).timeline._keyframes.steps
    assert memory_of(runner) <= 250_000
    assert kept[0] == 0
    assert 3 < len(kept) < 20
    assert kept[1] - kept[0] > 2 * (kept[-1] - kept[-2])
    for step in (5, 450, 899):
        runner.seek(step)
        assert moment(runner) == moments[step]


def test_a_log_that_outgrows_the_budget_forgets_its_start(tmp_path):
    runner, moments = played(1500, memory=0.1)
    first = time_control_of(runner).timeline.log.first
    assert first > 0
    assert memory_of(runner) <= 100_000
    runner.seek(first)
    assert moment(runner) == moments[first]
    with pytest.raises(ValueError, match=f"from {first:,} to"):
        runner.seek(0)
    with pytest.raises(ValueError, match="start has been forgotten"):
        runner.save_recording(tmp_path / "long.json")


def test_state_kept_outside_the_scene_is_noticed():
    calls = []

    class Leaky(Game):
        def update(self):
            calls.append(1)
            self.crate.velocity = (len(calls) / 100, 0)

    runner = Runner(Leaky)
    assert all(runner.step() for _ in range(10))
    runner.seek(5)
    assert runner.parted == 1
    assert ("captured variable" in runner.hints[0], "keeps its state on self" in runner.hints[1]) == (True, True)


def test_a_scene_that_has_failed_can_be_rewound_to_before_the_failure():
    class Brittle(Game):
        def update(self):
            super().update()
            assert not self.input.held("x")

    runner = Runner(Brittle)
    assert all(runner.step() for _ in range(70))
    assert not runner.step(Input(["x"]))
    runner.seek(65)
    assert (runner.error, runner.step()) == (None, True)


class Levels(Scene):
    def build(self):
        self.ball, self.timer, self.rang_at = self.world.add_body(Circle(1)), self.after(1), None

    def update(self):
        if self.input.pressed("x"):
            self.world = World()
            self.ball = self.world.add_body(Circle(1))
        if self.timer.rings:
            self.rang_at = round(60 * self.time)


def test_a_world_that_update_assigns_is_stepped_tuned_timed_and_rewound():
    runner = Runner(Levels, values={"world.gravity": (0, -2)})
    first = runner.world
    for step in range(100):
        runner.step(Input(["x"] * (step == 40) + ["mouse"] * (step > 30), (0, -0.3)))
    second = runner.world
    assert (runner.scene.world, runner.scene.rang_at) == (second, 20)
    assert runner.scene.ball.position.y == pytest.approx(-1, abs=0.01)
    assert time_control_of(runner).timeline.times.between("time", 0, 100) == pytest.approx(np.arange(101) / 60)
    runner.seek(20)
    assert (runner.world, runner.scene.world, first.time) == (first, first, pytest.approx(1 / 3))
    runner.seek(100)
    assert (runner.scene.ball.position.y, runner.parted) == (pytest.approx(-1, abs=0.01), None)


@pytest.mark.parametrize("make", [World3D, lambda: None])
def test_a_world_of_another_kind_is_refused(make):
    class Wrong(Levels):
        def update(self):
            self.world = make() if self.time else self.world

    runner = Runner(Wrong)
    assert (runner.step(), runner.step()) == (True, False)
    assert "self.world must be a World, got" in str(runner.error)


class Mortal(Game):
    def update(self):
        super().update()
        if self.input.pressed("x"):
            self.restart()


def died(**options):
    """Return a runner that is 10 steps into its second run, and the moments of its first run of 91 steps."""
    runner, moments = Runner(Mortal, **options), []
    for step in range(101):
        moments.append(moment(runner))
        runner.step(Input(["x"]) if step == 90 else script(step))
    return runner, moments


def test_the_run_before_a_restart_can_be_revisited_and_left_again():
    runner, moments = died()
    latest = moment(runner)
    runner.seek(-2)
    assert (runner.steps, runner.end, moment(runner)) == (90, 91, moments[90])
    runner.seek(33)
    assert moment(runner) == moments[33]
    runner.seek(91 + 1 + 10)
    assert (runner.steps, runner.end, moment(runner), runner.hints) == (10, 10, latest, ())
    with pytest.raises(ValueError, match="from -92 to 10"):
        runner.seek(-93)


def test_playing_on_in_the_kept_run_discards_the_later_run():
    runner, _ = died()
    runner.seek(-10)
    assert all(runner.step() for _ in range(30))
    assert (runner.steps, runner.end) == (112, 112)
    with pytest.raises(ValueError, match="from 0 to 112"):
        runner.seek(113)


def test_a_step_after_a_death_restarts_and_restarting_twice_keeps_the_death():
    runner, moments = died()
    runner.seek(-1)
    runner.step()
    assert runner.steps == 0
    runner.step()
    runner.restart()
    runner.seek(-2)
    assert moment(runner) == moments[90]


def test_both_runs_share_the_memory_for_rewinding():
    runner, _ = played(600, memory=0.3)
    runner.restart()
    assert all(runner.step(script(step)) for step in range(600))
    assert time_control_of(runner).runs.earlier
    assert memory_of(runner) <= 300_000


def test_a_value_that_is_set_during_a_seek_into_the_kept_run_leaves_that_runs_other_values():
    runner, _ = played(90)
    runner.restart()
    runner.set(size=0.5)
    time_control_of(runner).is_deferred = True
    runner.seek(-20)
    for push in (2, 3):
        runner.set(push=push)
    assert (runner.steps, runner.values["size"]) == (90, 0.2)
