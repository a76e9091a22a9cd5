"""Tests of what a runner, an environment and a character add to each step, counted as in `test_call_costs`."""

import itertools

import numpy as np
import pytest

from sandbox import Box, Canvas, Circle, Input, Runner, Scene, Vec2, World
from sandbox.gym import SceneEnv
from sandbox.play.runner.internals import time_control_of
from tests.play.test_call_costs import count_calls

RIGHT = Input(keys=["right"])


class Idle(Scene):
    """A falling ball. No hook calls the sandbox, so whatever a step adds to the world's is the runner's own."""

    actions = ((-1, 1), (0, 2))

    def build(self):
        self.world.add_body(Circle(0.5))
        self.seen = np.zeros(3)

    def observe(self):
        return self.seen

    def act(self, action):
        self.action = action

    def reward(self):
        return 1.0


def started(steps=5):
    runner = Runner(Idle)
    for _ in range(steps):
        runner.step(RIGHT)
    return runner


def test_a_runner_adds_few_calls_to_a_step():
    runner = started()
    assert 0 < count_calls(runner.step, RIGHT) - count_calls(runner.world.step) <= 36


def test_a_replay_adds_few_calls_to_a_step():
    runner = started(12)
    runner.seek(1)
    two, seven = count_calls(runner.seek, 3), count_calls(runner.seek, 10)
    assert 0 < (seven - two) / 5 - count_calls(runner.world.step) <= 29


def test_an_environment_adds_few_calls_to_a_step():
    env, action = SceneEnv(Idle), np.zeros(2, np.float32)
    env.step(action)
    assert 0 < count_calls(env.step, action) - count_calls(env.scene.world.step) <= 24


LIMITS = {
    "held": (lambda scene: scene.input.held("space"), 2),
    "stick": (lambda scene: scene.input.stick, 1),
    "plot": (lambda scene: scene.plot("height", 1.5), 2),
    "every": (lambda scene: scene.every(0.5), 7),
    "timer": (lambda scene: scene.after(2).done, 14),
    "text": (lambda scene: Canvas().text("score", (16, 12), screen=True), 10),
    "circle": (lambda scene: Canvas().circle(Vec2(1.0, 2.0), 0.5), 7),
}
"""Each thing that a scene may do in every step, and the maximum number of calls that it may make."""


@pytest.mark.parametrize("name", LIMITS)
def test_a_call_of_a_scene_stays_cheap(name):
    (operation, limit), scene = LIMITS[name], started().scene
    operation(scene)  # The first call may fill caches.
    assert 0 < count_calls(operation, scene) <= limit


def on_stairs():
    world = World()
    world.add_bodies(Box(1, 1), [(k, 0.2 * k - 0.5) for k in range(9)], kind="static")
    return world, world.add_character((0, 0.7), size=(0.6, 1.4))


def test_a_move_makes_few_calls_whatever_the_ground():
    (world, hero), counts = on_stairs(), []
    for step in range(60):
        counts.append(count_calls(hero.move, 1.0, step > 40))
        world.step()
    assert hero.position.x > 4
    assert max(counts[10:]) <= 26


def test_a_move_that_runs_out_of_room_gives_the_same_result():
    worlds = [World(), World()]
    for world, has_room in zip(worlds, (False, True), strict=True):
        world.add_body(Box(40, 1), position=(0, -0.5), kind="static")
        world.add_bodies(Circle(0.01), [(0.5, 1 + 0.001 * k) for k in range(300)], kind="static", sensor=True)
        hero = world.add_character((0, 0.7), size=(0.6, 1.4))
        if has_room:
            world.shapecast(Box(1, 3), (0, 2), (2, 2))
        for step in range(20):
            hero.move(1.0, step == 3)
            world.step()
        assert hero.position.x > 1
    assert worlds[0].state_hash() == worlds[1].state_hash()


def test_an_episode_takes_no_memory_for_rewinding():
    env = SceneEnv(Idle)
    env.reset(seed=0)
    timeline = time_control_of(env._runner).timeline
    before = timeline.size
    for _ in range(100):
        env.step([0.0, 0.0])
    assert (timeline.size, env.scene.time) == (before, pytest.approx(100 / 60))


@pytest.mark.parametrize("form", [list, tuple, np.array, np.float32, lambda numbers: [*map(np.float32, numbers)]])
def test_an_action_is_clipped_alike_in_every_form(form):
    env = SceneEnv(Idle)
    for numbers in itertools.product((-3.0, 0.25, 7.0), repeat=2):
        env.step(form(numbers))
        assert env.scene.action.dtype == np.float64
        assert env.scene.action.tolist() == np.clip(numbers, (-1, 0), (1, 2)).tolist()
    for wrong, message in (([0.0, np.nan], r"action\[1\] must be finite"), ([0.0], "must have the shape")):
        with pytest.raises(ValueError, match=message):
            env.step(form(wrong))
