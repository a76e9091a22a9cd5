"""Times frames of the whole app at 1280 by 720 with 10,000 balls, drawing to memory, in turns with Box2D's step."""

import os
import tempfile
import time
from pathlib import Path

import numpy as np

from tests import setups
from tests.benchmarks.speed import turn
from tests.peers import Box2D

HEADER = ("Frame", "Measure", "Ours", "Target")
CASES = {"plain": ((), 1), "gizmos": (("velocities", "normals", "contacts"), 2), "paused": ((), 0)}

SCENE = """
from sandbox import Scene
from tests import setups


class Pit(Scene):
    def build(self):
        self.world = setups.pit(200, 50)
        self.world.sleep = False
"""


def open_pit(folder):
    os.environ["SDL_VIDEODRIVER"] = "dummy"
    from sandbox.app.screens.main import App

    (file := Path(folder) / "pit.py").write_text(SCENE, encoding="utf-8")
    app = App(scene=file)
    while not app.play_screen or app.play_screen.runner.steps < 120:
        app.frame(1 / 60)
    return app


def frame_seconds(app):
    start = time.perf_counter()
    app.frame(1 / 60)
    return time.perf_counter() - start


def idle_share(app):
    """Return the fraction of one core that the paused app uses, over three seconds of its real main loop."""
    import pygame

    app.play_screen.viewport.pacing.paused, start = True, []
    frame, begun = app.frame, time.perf_counter()

    def watched(seconds, may_idle):
        frame(seconds, may_idle)
        if not start and time.perf_counter() > begun + 2:
            start.extend([time.perf_counter(), time.process_time()])
            pygame.time.set_timer(pygame.QUIT, 3000, 1)

    app.frame = watched
    app.run()
    return (time.process_time() - start[1]) / (time.perf_counter() - start[0])


def measure(name):
    gizmos, allowed = CASES[name]
    with tempfile.TemporaryDirectory() as folder:
        app = open_pit(folder)
        app.play_screen.viewport.switches.on = set(gizmos)
        if name == "paused":
            share = 100 * idle_share(app)
            yield [name, "% of a core", f"{share:.2g}", "5"], share < 5
            return
        peer, ours, theirs = setups.run(Box2D(setups.pit(200, 50)), 120), [], []
        for _ in range(30):
            # The first frame is dropped, because Box2D has just filled the processor's cache.
            ours += [frame_seconds(app) for _ in range(21)][1:]
            theirs.append(turn(peer))
    median, most, peer = 1e3 * np.median(ours), 1e3 * np.percentile(ours, 99), 1e3 * np.median(theirs)
    yield [name, "median, ms", f"{median:.3g}", f"{allowed} x pyb2d3's step of {peer:.3g}"], median < allowed * peer
    yield [name, "99th percentile, ms", f"{most:.3g}", "2 x the median"], most < 2 * median
