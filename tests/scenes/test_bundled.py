"""Every bundled scene runs, at its defaults and at the ends of its ranges."""

import numpy as np
import pytest

from sandbox import Input, Runner
from sandbox.play.catalog import scene_files
from sandbox.play.input import KEYS
from sandbox.play.resources import ASSETS, SCENES
from sandbox.play.scene import describe, tunables_of
from tests.setups import speeds

NAMES = [name for name, file in scene_files().items() if file.parent == SCENES]


def play(runner, steps, keys=()):
    for _ in range(steps):
        assert runner.step(Input(keys)), runner.error
    return runner.scene


@pytest.mark.parametrize("name", NAMES)
def test_scene_is_complete_and_takes_every_key(name):
    runner = Runner(name)
    kind = type(runner.scene)
    assert all(describe(kind))
    assert (ASSETS / "thumbnails" / f"{name}.png").exists()
    defaults = {key: item.default for key, item in tunables_of(kind).items()}
    assert defaults.items() <= runner._wanted.saved.items(), "the tuning file should list the defaults"
    for key in KEYS:
        play(runner, 10, [key])
    assert runner._draw()
    assert runner.error is None


@pytest.mark.parametrize("name", NAMES)
def test_every_tunable_works_at_both_ends(name):
    runner = Runner(name)
    for key, item in tunables_of(type(runner.scene)).items():
        for value in item.choices or ((True, False) if isinstance(item.default, bool) else (item.low, item.high)):
            runner.set(**{key: value})
            play(runner, 12)
            assert speeds(runner.world.bodies).max() < 200, (key, value)
        runner.set(**{key: item.default})


def test_bridge_hangs_from_its_ropes_and_carries_the_boulder():
    runner = Runner("rope_bridge")
    runner.scene.boulder.position = (3, 3)
    scene = play(runner, 600)
    assert scene.boulder.position.y > -2
    assert abs(scene.boulder.position.x) < 6
    assert scene.cable.force.min() > 1000
    assert max(joint.error for joint in runner.world.joints) < 0.001


def test_paddle_stirs_the_pit_and_balls_leave_only_over_the_top():
    runner, splashed = Runner("ball_pit"), np.zeros(3000, bool)
    for _ in range(200):
        scene = play(runner, 1, ["right"])
        x, y = scene.pit.positions.T
        splashed |= (y > 7) & (np.abs(x) > 7.9)
        assert (splashed | (np.abs(x) < 8) & (y > 0)).all()
    assert scene.paddle.position.x > 5


def test_curtain_moves_in_the_breeze():
    scene = play(Runner("cloth"), 300)
    assert 0.05 < speeds(scene.cloth).mean() < 2
