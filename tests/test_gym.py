"""Tests of scenes as Gymnasium environments."""

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from sandbox import Circle, Scene, SceneError
from sandbox.gym import SceneEnv


class Lander(Scene):
    actions = 2

    def build(self):
        self.ship = self.world.add_body(Circle(0.5), position=(0, self.rng.uniform(1, 2)), mass=1)

    def observe(self):
        return self.ship.position.y, self.ship.velocity.y

    def act(self, action):
        self.ship.apply_force((0, 19.62 * action))

    def reward(self):
        return 1

    def update(self):
        assert self.ship.position.y < 3, "too high"
        if self.ship.position.y < 0:
            self.restart()


@pytest.mark.parametrize("scene", ["cart_pole", "robot_arm", Lander])
def test_check_env_passes_without_a_warning(scene):
    check_env(SceneEnv(scene, render_mode="rgb_array", size=(96, 64)))


def test_the_agent_alone_drives_the_scene():
    env = gymnasium.make("sandbox/Scene-v0", scene="cart_pole", max_episode_steps=300)

    def episode(policy):
        (state, _), total, over = env.reset(seed=1), 0, False
        while not over:
            state, reward, ended, cut, _ = env.step(policy(state))
            total, over = total + reward, ended or cut
        return total, ended

    assert episode(lambda state: env.unwrapped.scene.control(state)) == (300, False)
    total, ended = episode(lambda state: [0])
    assert (total < 90, ended) == (True, True)


def test_repeat_sums_rewards_and_a_restart_ends_the_episode():
    env = SceneEnv(Lander, repeat=6)
    env.reset(seed=0)
    assert env.step(1)[:3] == (pytest.approx([env.scene.ship.position.y, 0.981]), 6, False)
    last = next(result for result in (env.step(0) for _ in range(99)) if result[2])
    assert last[0][0] < 0


def test_options_last_until_a_reset_changes_them():
    env = SceneEnv("cart_pole", values={"pole_length": 1.0})
    lengths = []
    for options in (None, {"pole_length": 2}, None, {}, {"pole_length": 1.5}, None):
        env.reset(seed=0, options=options)
        lengths.append(env.scene.pole_length)
    assert lengths == [1, 2, 2, 2, 1.5, 1.5]


def test_render_shows_the_scene_and_options_set_tunables():
    env = SceneEnv("cart_pole", render_mode="rgb_array")
    env.reset(seed=0, options={"pole_length": 2})
    frame = env.render()
    assert (frame.shape, frame.dtype, env.scene.pole_length) == ((360, 640, 3), np.uint8, 2)
    assert (frame == (0x6F, 0x9F, 0xD8)).all(axis=2).sum() > 500


def test_mistakes_are_named():
    with pytest.raises(TypeError, match="needs to define actions, observe, act, reward"):
        SceneEnv("playground")
    with pytest.raises(ValueError, match=r"shape \(2,\)"):
        SceneEnv("robot_arm").step([1, 2, 3])
    with pytest.raises(ValueError, match="action"):
        SceneEnv("robot_arm").step([np.nan, 0])
    with pytest.raises(SceneError, match="too high"):
        SceneEnv(Lander, repeat=200).step(1)
