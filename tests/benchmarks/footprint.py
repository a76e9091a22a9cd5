"""Measures the app's start-up time and memory, in a new process that draws to memory instead of a screen."""

import json
import os
import subprocess
import sys
import tempfile
import time

HEADER = ("Start", "Measure", "Ours", "Target")
CASES = ("first", "later")

PROGRAM = """
import json, resource, sys, time
from sandbox.app.screens.main import App
from sandbox.play.loading.catalog import find_scene

app, frames = App(scene=find_scene("ball_pit"), values={"balls": 10_000}), []
while not (app.play_screen and app.play_screen.runner.steps):
    app.frame(1 / 60)
    frames.append(time.time())
    time.sleep(1 / 60)
for _ in range(300):
    app.frame(1 / 60)
unit = 1e6 if sys.platform == "darwin" else 1e3
print(json.dumps([frames[0], frames[-1], resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit]))
"""


def launch(**variables):
    """Start the app, and return the seconds to its first frame and to its first step, and its peak memory in MB."""
    environment, start = (
        os.environ | {"SDL_VIDEODRIVER": "dummy", "PYTHONDONTWRITEBYTECODE": "", **variables},
        time.time(),
    )
    window, running, memory = json.loads(subprocess.check_output([sys.executable, "-c", PROGRAM], env=environment))
    return window - start, running - start, memory


def measure(name):
    with tempfile.TemporaryDirectory() as empty:
        figures = launch(SANDBOX_CACHE_DIR=empty) if name == "first" else [launch() for _ in range(2)][-1]
    labels = ("window, s", "running scene, s", "peak memory with 10,000 balls, MB")
    for label, figure, target in zip(labels, figures, (1, 40 if name == "first" else 2, 400), strict=True):
        yield [name, label, f"{figure:.3g}", f"{target:g}"], figure <= target
