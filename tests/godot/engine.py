"""Running a scene both here and, as an export, in the real Godot."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

from sandbox import Body, Input, Runner, Scene
from sandbox.play.hand_over.godot import export_godot
from sandbox.play.tools.names import names_of

VIEW = ((-8, -1), (8, 8))
needs_godot = pytest.mark.skipif(not shutil.which("godot"), reason="godot is not on the PATH")


class Trace(NamedTuple):
    poses: dict  # For each name, an array with a row of x, y and the unwrapped angle for each step, from step 0.
    answers: list


def runner_of(build, **members):
    """Return a runner of a scene that has one function as its `build`."""
    runner = Runner(type("Trial", (Scene,), {"build": build, **members}))
    assert runner.error is None
    return runner


def godot(folder, *arguments):
    """Run Godot on a project without a window, and assert that it reports no error and no warning."""
    command = ["godot", "--headless", "--no-header", "--path", folder, "--fixed-fps", "60", *arguments]
    with tempfile.TemporaryDirectory() as home:  # Godot's settings and logs must not reach the user's own.
        env = os.environ | {f"XDG_{kind}_HOME": home for kind in ("CONFIG", "DATA", "CACHE")}
        done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", timeout=120, env=env)
    assert (done.returncode, done.stderr) == (0, ""), done.stderr


def in_godot(runner, folder, keys, questions=()):
    """Export a runner, and play it in Godot with a list of held keys for each step.

    Each of the `questions` is an expression of GDScript, which is evaluated on the scene's root at the end.
    """
    export_godot(runner, folder / "project", VIEW)
    (plan := folder / "plan.json").write_text(json.dumps({"keys": keys, "questions": questions}))
    godot(folder / "project", "--script", Path(__file__).with_name("trace.gd"), "--", plan, folder / "result.json")
    result = json.loads((folder / "result.json").read_text(encoding="utf-8"))
    return Trace({name: _unwrapped(poses) for name, poses in result["poses"].items()}, result["answers"])


def in_both(runner, folder, keys):
    """Return the poses of the named bodies here, and those in Godot."""
    theirs = in_godot(runner, folder, keys).poses
    bodies = {name: body for body, name in names_of(runner.scene).items() if isinstance(body, Body)}
    ours = {name: [(*body.position, body.angle)] for name, body in bodies.items()}
    for held in keys:
        assert runner.step(Input(held))
        for name, body in bodies.items():
            ours[name] += [(*body.position, body.angle)] if body.alive else []
    return {name: _unwrapped(poses) for name, poses in ours.items()}, theirs


def idle(seconds):
    return holding(seconds)


def holding(seconds, *keys):
    return [keys] * round(60 * seconds)


def _unwrapped(poses):
    array = np.array(poses, float)
    array[:, 2] = np.unwrap(array[:, 2])
    return array
