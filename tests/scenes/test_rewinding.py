"""Every bundled scene can be rewound, and can be recorded and then replayed in another process."""

import os
import subprocess
import sys

import numpy as np

from sandbox import Input, Runner, Vec2
from sandbox.play.loading.catalog import BUNDLED
from sandbox.play.scene.input import KEYS
from tests.scenes.test_bundled import LIGHT

STEPS, BACK = 70, 37
REPLAY_ALL = "import sys; from sandbox.cli import main; sys.exit(max(main(['replay', f]) for f in sys.argv[1:]))"


def play(runner, first, hold):
    """Press every key in turn, drag the mouse, and return the final state hash.

    The drag is under way at the step to which the tests rewind.
    """
    for step in range(first, STEPS):
        keys = [KEYS[step // 5 % (len(KEYS) - 1)]] + ["mouse"] * (20 <= step < 50)
        x, y = Vec2(0.05, 0.03) * max(step - 20, 0) + hold[:2]
        ray = ((hold[0], hold[1], hold[2] + 9), (x - hold[0], y - hold[1], -9)) if len(hold) == 3 else None
        assert runner.step(Input(keys, (x, y), reach=5, ray=ray)), runner.error
        if step == 55 and not ray:
            runner.use("blast", hold, reach=0.1)
    return runner.world.state_hash()


def test_every_scene_rewinds_and_replays_to_the_same_hash(tmp_path):
    expected = []
    for name in BUNDLED:
        runner = Runner(name, seed=3, values=LIGHT.get(name))
        bodies = runner.world.bodies
        hold = np.vstack([np.multiply(runner.world.gravity, 0), bodies[bodies.kind == "dynamic"].positions])[-1]
        first = play(runner, 0, hold)
        runner.seek(BACK)
        assert (play(runner, BACK, hold), runner.parted, runner.hints) == (first, None, ()), name
        runner.save_recording(tmp_path / f"{name}.json")
        expected.append(f"{name}.json: all {runner.steps} steps of {name} match, hash {first}")
    command = [sys.executable, "-c", REPLAY_ALL, *(str(tmp_path / f"{name}.json") for name in BUNDLED)]
    result = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"PYTHONHASHSEED": "7"})
    assert (result.returncode, result.stdout.splitlines()) == (0, expected), result.stderr
