"""Tests of filling charts and trails from the history, and of their time axis."""

import numpy as np
import pytest

from sandbox import Circle, Runner, Scene, tunable
from sandbox.play.history.plots import Plots
from sandbox.play.measure.probes import ENERGY, FILL_STEPS, Probes, Subject
from sandbox.play.measure.time_axis import times_between
from sandbox.play.runner.internals import time_control_of
from sandbox.play.tools.readings import readings_of


class Glide(Scene):
    """A ball of 2 kg that glides, and a shot that is replaced every 100 steps by one that flies a metre higher."""

    speed = tunable(3.0, 0, 9)

    def build(self):
        self.world.gravity, self.count, self.shot = (0, 0), 0, None
        self.ball = self.world.add_body(Circle(0.1), velocity=(self.speed, 0), mass=2)

    def update(self):
        if self.count % 100 == 0:
            if self.shot:
                self.shot.remove()
            self.shot = self.world.add_body(Circle(0.1), position=(0, 1 + self.count // 100), velocity=(1, 0), mass=2)
        self.count += 1


class Rig:
    """A runner and its probes, wired as the app wires them. `visits` lists the steps that have been reached."""

    def __init__(self, steps, scene=Glide):
        self.runner = Runner(scene)
        self.probes, self.time, self.visits = Probes(self.runner), time_control_of(self.runner), []
        self.time.on_step_reached = lambda: (self.visits.append(self.runner.steps), self.probes.sample())
        self.play(steps)
        self.time.is_deferred = True

    def play(self, steps):
        for _ in range(steps):
            self.runner.step()

    def settle(self):
        """Finish any seek and any filling, and return the number of steps that the filling reached."""
        self.time.catch_up()
        self.visits.clear()
        self.probes.fill()
        self.time.catch_up()
        self.probes.fill()
        assert self.time.goal is None
        return len(self.visits)

    def plot(self, body, label):
        subject = Subject(self.runner, body)
        self.probes.toggle(label, subject.probe(label, readings_of(body)[label]))
        return subject

    def shown(self, title, earlier=False):
        axis = self.probes.axis()
        values = self.probes.curves(title, axis.first, axis.last, earlier)[title]
        return self.probes.times(axis.first, axis.last, earlier), values


def test_a_new_chart_and_a_new_trail_fill_from_the_history():
    rig = Rig(200)
    before = rig.runner.world.state_hash()
    rig.probes.toggle_trail(rig.plot(rig.runner.scene.ball, "x"))
    rig.settle()
    times, values = rig.shown("x")
    assert times == pytest.approx(np.arange(201) / 60)
    assert values == pytest.approx(3 * times, abs=1e-4)
    assert rig.probes.trails()[0] == pytest.approx(np.outer(times, (3, 0)), abs=1e-4)
    assert (rig.runner.steps, rig.runner.world.state_hash()) == (200, before)


def test_filling_after_a_rewind_keeps_the_steps_ahead_and_does_not_move_the_axis():
    rig = Rig(200)
    rig.runner.seek(120)
    rig.settle()
    rig.probes.toggle(ENERGY)
    axis = rig.probes.axis()
    rig.probes.fill()
    rig.time.catch_up(0)
    assert (rig.runner.steps, rig.probes.axis()) == (0, axis)
    rig.settle()
    assert (rig.runner.steps, rig.runner.end) == (120, 200)
    assert rig.shown(ENERGY)[1][1:] == pytest.approx(9 + 1)


def test_stepping_back_replays_each_block_once_and_jumps_over_what_is_sampled():
    rig = Rig(1210)
    rig.plot(rig.runner.scene.ball, "x")
    rig.settle()
    costs = []
    for step in range(1209, 1000, -5):
        rig.runner.seek(step)
        costs.append(rig.settle())
        times, values = rig.shown("x")
        assert values == pytest.approx(3 * times, abs=1e-3)
    assert np.count_nonzero(costs) == 1
    assert FILL_STEPS <= max(costs) < FILL_STEPS + 100


def test_a_longer_span_fills_the_rest():
    rig = Rig(1000)
    rig.plot(rig.runner.scene.ball, "x")
    rig.settle()
    rig.probes.enlarged, rig.probes.enlarged_seconds = "x", 30
    rig.settle()
    assert rig.shown("x")[1] == pytest.approx(3 * np.arange(1001) / 60, abs=1e-3)


def test_a_restart_needs_no_replay():
    rig = Rig(20)
    rig.probes.toggle(ENERGY)
    rig.settle()
    rig.runner.restart()
    rig.play(5)
    assert rig.settle() == 0


def test_a_body_made_in_mid_run_stays_selected_and_gets_no_values_of_the_bodies_before_it():
    rig = Rig(250)
    subject = rig.plot(rig.runner.scene.shot, "y")
    rig.settle()
    heights = rig.shown("y")[1]
    assert np.isnan(heights[:201]).all()
    assert heights[201:] == pytest.approx(3)
    assert subject.thing == rig.runner.scene.shot


def test_a_run_that_does_not_replay_exactly_is_not_replayed_to_fill_a_chart():
    rig = Rig(50)
    rig.runner.scene.ball.velocity = (0, 1)  # The log knows nothing of this.
    rig.play(5)
    rig.runner.seek(54)
    rig.settle()
    rig.probes.toggle(ENERGY)
    assert rig.settle() == 0


def test_the_time_axis_follows_a_change_of_the_step_rate():
    rig = Rig(600)
    rig.runner.set(**{"world.dt": 1 / 20})
    rig.play(100)
    rig.plot(rig.runner.scene.ball, "x")
    rig.settle()
    axis, (times, values) = rig.probes.axis(), rig.shown("x")
    assert (axis.start, axis.end, axis.first) == (pytest.approx(5), pytest.approx(15), pytest.approx(300, abs=1))
    assert values == pytest.approx(3 * times, abs=1e-3)


def test_the_earlier_run_keeps_its_own_values_and_times():
    rig = Rig(60)
    rig.plot(rig.runner.scene.ball, "x")
    rig.settle()
    rig.runner.what_if(0)
    rig.settle()
    rig.runner.set(speed=5, **{"world.dt": 1 / 30})
    rig.settle()
    assert [curve[-1] for curve in rig.shown("x")] == pytest.approx([2, 10], abs=1e-3)
    assert [curve[-1] for curve in rig.shown("x", earlier=True)] == pytest.approx([1, 3], abs=1e-3)


def test_times_rise_across_unknown_steps_and_a_clock_that_is_set_back():
    times = Plots()
    for step, time in enumerate([0, 1, 2, 0, 1]):
        times.put(step, {"time": time})
    assert np.diff(times_between(times, 0, 6, dt=0.5)) == pytest.approx([1, 1, 0.5, 1, 0.5, 0.5])
