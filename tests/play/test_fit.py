"""Tests of `fit` and `sandbox fit`. The expected values come from the closed form of a throw."""

import math
import multiprocessing
import subprocess
import sys
import tomllib
from concurrent.futures import ProcessPoolExecutor

import pytest

from sandbox import Input, Runner, SceneError, fit, sweep

THROW = """
from sandbox import Circle, Scene, tunable


class Throw(Scene):
    across = tunable(2.0, 0, 10)
    up = tunable(3.0, 0, 10)
    floor = tunable(1, 0, 20)
    free = tunable(1.0)
    backwards = tunable(False)
    gear = tunable("low", choices=["low", "high"])

    def build(self):
        self.world.gravity = (0, -10)
        self.ball = self.world.add_body(Circle(0.1), position=(0, self.floor))

    def update(self):
        if self.time == 0:
            factor = self.free * (-1 if self.backwards else 1) * (3 if self.gear == "high" else 1)
            self.ball.velocity = (self.across * factor, self.up)
        if self.input.pressed("space"):
            self.ball.velocity = (self.across, 0)
        self.plot("Speed, m/s", self.ball.velocity.x)
"""
STEPS = 6
"""The length of a run, which lasts 0.1 s."""


@pytest.fixture
def throw(write_scene):
    """Return a function that writes the scene, with one more line at the start of `update`."""
    return lambda line="pass": write_scene(
        ("def update(self):", f"def update(self):\n        {line}"), name="throw", source=THROW
    )


def speed_is(wanted):
    return lambda scene: scene.ball.velocity.x - wanted


def test_two_values_are_found_from_a_vector_in_four_runs(throw):
    shares = []
    found = fit(throw(), ["across", "UP"], lambda s: s.ball.velocity - (7, 4), steps=STEPS, progress=shares.append)
    assert (found.reached, found.runs, found.at_limit) == (True, 4, {})
    assert found.values == {"across": 7, "up": 5}
    assert shares == [0.01, 0.02, 0.03, 0.04, 1]


def test_a_tight_tolerance_gives_more_digits(throw):
    found = fit(throw(), ["across"], lambda scene: scene.ball.velocity.x**2 - 2, steps=1, tolerance=1e-6)
    assert found.values["across"] == pytest.approx(math.sqrt(2), abs=1e-6)


def test_the_search_starts_from_the_file_and_then_the_given_values(throw):
    throw().with_suffix(".toml").write_text("across = 4.321")
    assert fit("throw", ["across"], speed_is(4.33), steps=1)[::3] == ({"across": 4.321}, 1)
    assert fit("throw", ["across"], speed_is(6), steps=1, values={"across": 6})[::3] == ({"across": 6}, 1)


def test_a_whole_number_that_restarts_the_scene_is_found_beside_a_float(throw):
    def miss(scene):
        return scene.ball.position.y - 13.25, scene.ball.velocity.y - 2

    found = fit(throw(), ["floor", "up"], miss, steps=STEPS, values={"up": 9})
    assert found.values == {"floor": 13, "up": pytest.approx(3, abs=0.02)}
    assert type(found.values["floor"]) is int


def test_switches_and_choices_are_tried(throw):
    found = fit(throw(), ["across", "backwards", "gear"], speed_is(-24), steps=1)
    assert found.values == {"across": pytest.approx(8, abs=0.01), "backwards": True, "gear": "high"}


def test_the_search_ends_when_it_has_run_every_combination(throw):
    found = fit(throw(), ["backwards", "gear"], speed_is(-5), steps=1)
    assert found == ({"backwards": True, "gear": "high"}, False, pytest.approx(1), 4, {})


def test_a_tunable_without_a_range_keeps_to_its_slider(throw):
    assert fit(throw(), ["free"], speed_is(5), steps=1).values == {"free": 2.5}
    assert fit("throw", ["free"], speed_is(50), steps=1, runs=5).values == {"free": 3}


@pytest.mark.parametrize("runs", [1, 2, 9])
def test_runs_is_a_hard_cap(throw, runs):
    seen = []
    found = fit(throw(), ["across", "up"], lambda s: seen.append(speed_is(14)(s)) or seen[-1], steps=1, runs=runs)
    assert (found.runs, len(seen), found.miss) == (runs, runs, min(map(abs, seen)))


@pytest.mark.parametrize(("speed", "value", "end"), [(14, 10, "high"), (-4, 0, "low")])
def test_a_goal_out_of_reach_gives_the_nearest_miss_and_the_end(throw, speed, value, end):
    found = fit(throw(), ["across"], speed_is(speed), steps=1, runs=8)
    assert found == ({"across": value}, False, pytest.approx(4), 8, {"across": end})


def test_a_tunable_that_makes_no_real_difference_keeps_its_value(throw):
    found = fit(throw(), ["across", "up"], lambda s: (s.ball.velocity.x - 14, 1 + 1e-6 * s.up), steps=1, runs=20)
    assert found.values == {"across": 10, "up": 3}


def test_a_flat_start_is_left_behind(throw):
    found = fit(throw(), ["across"], lambda scene: max(scene.ball.velocity.x, 7) - 9, steps=1)
    assert found.values == {"across": 9}


@pytest.mark.parametrize(
    "line", ["assert self.across > 4", "self.across < 4 and self.time and (self.ball.remove(), self.restart())"]
)
def test_values_with_which_the_scene_fails_are_avoided(throw, line):
    assert fit(throw(line), ["across"], speed_is(6), steps=2).values == {"across": 6}


def test_values_without_a_finite_miss_are_avoided(throw):
    found = fit(throw(), ["across"], lambda s: math.nan if s.across > 2 else s.ball.velocity.x - 1, steps=1)
    assert found.values == {"across": 1}


def test_a_run_is_measured_where_it_asks_to_restart(throw):
    found = fit(throw("self.time > 0.08 and self.restart()"), ["across"], lambda s: s.ball.position.x - 0.5)
    assert found.values["across"] == pytest.approx(5, abs=0.01)


def test_a_scene_that_always_fails_raises_its_error(throw):
    with pytest.raises(SceneError, match=r"throw\.py line \d+: ZeroDivisionError"):
        fit(throw("1 / 0"), ["across"], speed_is(6))


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"vary": ["acros"]}, ValueError, 'did you mean "across"'),
        ({"vary": ["up", "Up"]}, ValueError, "twice"),
        ({"vary": ["world.gravity"]}, ValueError, "declare a tunable"),
        ({"vary": []}, TypeError, "vary must list"),
        ({"vary": {"up": [1, 2]}}, TypeError, "vary must list"),
        ({"miss": 3}, TypeError, "must be a function"),
        ({"miss": lambda scene: None}, TypeError, "a number or a vector"),
        ({"miss": lambda scene: scene.up > 3}, TypeError, "zero at the goal"),
        ({"miss": lambda scene: scene.bal}, AttributeError, "bal"),
        ({"miss": lambda scene: math.nan}, ValueError, "not finite in any run"),
        ({"miss": lambda scene: [1] * (1 + (scene.up > 3))}, ValueError, "gave 1, and then 2"),
        ({"runs": 0}, ValueError, "runs must be"),
        ({"tolerance": -1}, ValueError, "tolerance must be"),
        ({"executor": 4}, TypeError, "executor must be"),
    ],
)
def test_a_bad_argument_is_named(throw, arguments, error, message):
    with pytest.raises(error, match=message):
        fit(throw(), **{"vary": ["up"], "miss": speed_is(1), "steps": 1} | arguments)


def test_scipy_is_not_imported_until_it_is_needed():
    code = "import sys, sandbox.cli; assert not {'scipy.optimize', 'cloudpickle'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_lambda_works_in_a_pool_of_processes(throw):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert fit(throw(), ["across"], speed_is(7), steps=1, executor=pool).values == {"across": 7}


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::DeprecationWarning")
def test_sweeps_and_fits_on_a_dask_cluster_match_local_ones_and_follow_edits(throw):
    from distributed import Client, LocalCluster

    tuning_file, options = throw().with_suffix(".toml"), {"host": "127.0.0.1", "dashboard_address": None}
    options |= {"scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster) as client:
        for free, executor in enumerate([client, client.get_executor(), client], 1):
            tuning_file.write_text(f"free = {free}")
            trials = sweep("throw", {"across": [1, 2]}, steps=1, executor=executor)
            assert [trial.plots["Speed, m/s"][-1] for trial in trials] == [free, 2 * free]
        arguments = ("throw", ["across", "up"], lambda scene: scene.ball.velocity - (6, 4))
        found = fit(*arguments, steps=STEPS, values={"across": 1}, executor=client)
        assert found == fit(*arguments, steps=STEPS, values={"across": 1})
        assert found.values == {"across": 2, "up": 5}
        with pytest.raises(AttributeError, match="bal"):
            fit("throw", ["up"], lambda scene: scene.bal, steps=1, executor=client)


def test_an_edit_of_the_tuning_file_does_not_reach_a_sweep_under_way(throw):
    def edit(fraction):
        tuning_file.write_text("free = 3\nup = oops\n[world]\ngravity = [60, 0]")

    tuning_file = throw().with_suffix(".toml")
    trials = sweep("throw", {"across": [1, 2]}, steps=2, progress=edit)
    assert [(trial.plots["Speed, m/s"][-1], trial.error) for trial in trials] == [(1, None), (2, None)]


def test_the_command_fits_a_plot_of_a_recording_and_saves(throw, call):
    tuning_file, runner = throw().with_suffix(".toml"), Runner("throw", values={"backwards": True})
    tuning_file.write_text("up = 3.0  # Keep this.\n")
    for keys in ([], ["space"], []):
        runner.step(Input(keys))
    runner.save_recording("try.json")
    code, out, err = call(
        "fit", "throw", "--vary", "across", "--goal", "speed, m/s=4.5", "--recording", "try.json", "--save"
    )
    assert (code, tomllib.loads(out)) == (0, {"across": 4.5})
    assert tuning_file.read_text() == "up = 3.0  # Keep this.\nacross = 4.5\n"
    assert "other values than the tuning file for backwards" in err


@pytest.mark.parametrize(
    ("goal", "code", "message"),
    [
        ("Speed, m/s=14", 1, "across is at the high end of its range; nothing is saved"),
        ("Sped, m/s=4", 2, 'did you mean "Speed, m/s"'),
        ("Speed, m/s", 2, "must be PLOT=VALUE"),
        ("Speed, m/s=nan", 2, "must be PLOT=VALUE"),
    ],
)
def test_the_command_saves_nothing_when_it_fails(throw, call, goal, code, message):
    file = throw()
    result = call("fit", "throw", "--vary", "across", "--goal", goal, "--steps", "1", "--runs", "5", "--save")
    assert (result[0], message in result[2], file.with_suffix(".toml").exists()) == (code, True, False)
