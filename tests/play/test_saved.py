"""Tests of `Scene.saved`, the dict that lasts across restarts."""

import json
import math

import numpy as np
import pytest

from sandbox import Circle, Input, Runner, Scene, Vec2, Vec3, fit, sweep, tunable
from sandbox.gym import SceneEnv

WIN = Input(["space"])


class Levels(Scene):
    """Space wins a level. The ball starts as high as the number of the level."""

    size = tunable(0.5, 0.1, 1)
    actions = 2

    def build(self):
        self.saved["tries"] = self.saved.get("tries", 0) + 1
        self.ball = self.world.add_body(Circle(self.size), position=(0, self.saved.setdefault("level", 1)))

    def update(self):
        self.plot("tries", self.saved["tries"])
        if self.input.pressed("z"):
            self.saved["best"] = self.time
        if self.input.pressed("space"):
            self.act(1)

    def act(self, action):
        if action:
            self.saved["level"] += 1
            self.restart()

    def observe(self):
        return [self.saved["level"], self.saved["tries"]]

    def reward(self):
        return 0


def on_level_two(steps=3):
    runner = Runner(Levels)
    for given in (Input(), WIN, *[Input()] * steps):
        runner.step(given)
    return runner


def test_it_lasts_across_each_kind_of_restart_until_it_is_forgotten():
    runner = on_level_two()
    runner.restart()
    runner.set(size=0.2)
    assert (runner.scene.saved, runner.scene.ball.position.y) == ({"tries": 4, "level": 2}, 2)
    runner.restart(keep_saved=False)
    assert runner.scene.saved == {"tries": 1, "level": 1}


def test_it_lasts_across_an_edit_even_if_that_fails_at_first(write_scene):
    counting = ("self.presses += ", "self.saved['steps'] = self.saved.get('steps', 0) + 1; self.presses += ")
    runner = Runner(write_scene(counting))
    runner.step()
    for floor, has_error in (("Box(-1, 1)", True), ("Box(30, 1)", False)):
        write_scene(counting, ("Box(40, 1)", floor))
        assert (runner.poll(), runner.error is not None) == (True, has_error)
    assert (runner.steps, runner.scene.saved) == (0, {"steps": 1})


def test_it_is_rewound_also_into_the_kept_run():
    runner = on_level_two()
    runner.step(Input(["z"]))
    runner.seek(2)
    assert runner.scene.saved == {"tries": 2, "level": 2}
    runner.seek(-2)
    assert runner.scene.saved == {"tries": 1, "level": 1}
    runner.seek(runner.end + 5)
    assert runner.scene.saved == {"tries": 2, "level": 2, "best": pytest.approx(3 / 60)}
    runner.seek(1)
    runner.restart()
    assert runner.scene.saved == {"tries": 3, "level": 2}


def test_what_if_replays_from_what_was_saved_at_the_start():
    runner = on_level_two()
    runner.what_if(0)
    runner.set(size=0.3)
    runner.set(size=0.4)
    assert (runner.steps, runner.scene.saved) == (3, {"tries": 2, "level": 2})


def test_each_run_of_a_sweep_or_a_fit_starts_from_nothing_or_from_the_recording(tmp_path):
    on_level_two().save_recording(file := tmp_path / "run.json")
    for recording, tries in ((None, 1), (file, 2)):
        trials = sweep(Levels, {"size": [0.2, 0.3]}, steps=2, recording=recording)
        assert [trial.plots["tries"][-1] for trial in trials] == [tries, tries]
        found = fit(
            Levels, ["size"], lambda scene: scene.size * scene.saved["tries"] - 0.8, steps=1, recording=recording
        )
        assert found.values["size"] == pytest.approx(0.8 / tries, abs=0.02)


def test_an_episode_does_not_depend_on_the_one_before():
    env = SceneEnv(Levels)
    for _ in range(2):
        assert env.reset()[0].tolist() == [1, 1]
        assert env.step(1)[2]


VALUES = {
    "Best": math.inf,
    "keys": ["Red", None, True, 2**70, -0.0, 0.1],
    "step": "12",
    "$tuple": {3: (1, (2.5,)), (0, 1): {"a", "b"}, "": frozenset({4})},
    7: [Vec2(1.0, 2.0), Vec3(1.0, 2.0, 3.0), np.arange(6, dtype=np.float32).reshape(2, 3) / 7, np.zeros((0, 2))],
}


def test_values_come_back_from_a_restart_and_from_a_recording_as_they_were(tmp_path):
    runner, other = Runner(Levels), Runner(Levels)
    runner.scene.saved.update(VALUES)
    runner.restart()
    runner.save_recording(file := tmp_path / "run.json")
    other.load_recording(file)
    json.loads(file.read_text(), parse_constant=pytest.fail)
    for saved in (runner.scene.saved, other.scene.saved):
        assert saved["$tuple"] == VALUES["$tuple"]
        assert [repr(saved[key]) for key in VALUES if key != "$tuple"] == [
            repr(VALUES[key]) for key in VALUES if key != "$tuple"
        ]
        assert saved[7][2].tobytes() == VALUES[7][2].tobytes()


@pytest.mark.parametrize(
    "store",
    ["saved['it'] = self.box", "saved.update(it=[print])", "saved.setdefault('it', 1j)", "saved |= {'it': self}"],
)
def test_storing_what_cannot_be_recorded_is_an_error_at_that_line(write_scene, store):
    error = Runner(write_scene(("self.masses, self.presses = [], 0", f"self.{store}"))).error
    assert (error.line, "self.saved['it'] cannot be recorded" in error.cause) == (16, True)


@pytest.mark.parametrize("bad", [lambda scene: scene.ball, lambda scene: scene.saved["list"]])
def test_a_restart_names_and_drops_an_entry_that_went_bad_inside(bad):
    runner = Runner(Levels)
    runner.scene.saved.setdefault("list", []).append(bad(runner.scene))
    runner.step(WIN)
    assert "self.saved['list'] cannot be recorded" in runner.error.cause
    assert (runner.scene.saved, runner.step()) == ({"tries": 2, "level": 2}, True)


@pytest.mark.parametrize(
    "saved", [[], {"$tuple": []}, {"a": {"$what": 1}}, {"a": {"$set": [[]]}}, {"a": {"$array": ["O", [1], [1]]}}]
)
def test_damaged_saved_values_in_a_recording_are_refused(tmp_path, saved):
    (runner := on_level_two()).save_recording(file := tmp_path / "run.json")
    file.write_text(json.dumps(json.loads(file.read_text()) | {"saved": saved}))
    with pytest.raises(ValueError, match="is damaged: saved"):
        runner.load_recording(file)


def test_a_scene_that_assigns_to_saved_has_an_ordinary_attribute():
    class Old(Scene):
        def build(self):
            self.had_it = hasattr(self, "saved")
            self.saved = {}
            self.saved[len(self.saved)] = self.world.add_body(Circle(1))

    (runner := Runner(Old)).restart()
    assert (runner.error, runner.scene.had_it, list(runner.scene.saved)) == (None, False, [0])


def test_a_scene_that_assigns_to_saved_by_mistake_is_told_so():
    class Forgetful(Levels):
        def update(self):
            self.saved = {}

    assert "self.saved.clear()" in Runner(Forgetful).error.cause
