"""Times frames of the whole app at 1280 by 720, drawing to memory.

With 10,000 balls, the frames take turns with Box2D's step. With 2,000 turning sprites, they must keep a frame rate.
"""

import os
import tempfile
import time
from pathlib import Path

import numpy as np

from sandbox.play.scene.resources import ASSETS
from tests import setups
from tests.benchmarks.speed import turn
from tests.peers import Box2D

HEADER = ("Frame", "Measure", "Ours", "Target")
CASES = {"plain": ((), 1), "gizmos": (("velocities", "normals", "contacts"), 2), "paused": ((), 0)}
CASES |= dict.fromkeys(("sprites", "images"), ((), 0))

SCENE = """
from sandbox import Scene
from tests import setups


class Pit(Scene):
    def build(self):
        self.world = setups.pit(200, 50)
        self.world.sleep = False
"""


SPRITES = """
import numpy as np

from sandbox import Circle, Scene, Sprite

CRATE = Sprite({file!r}, 1.0)  # It is 30 pixels wide, so the sprites would cover the view three times.


class Sprites(Scene):
    def build(self):
        self.world.gravity = (0, 0)
        self.places, self.spins = self.rng.uniform((1, 1), (31, 17), (2000, 2)), self.rng.uniform(1, 4, 2000)
        self.points = tuple(map(tuple, self.places.tolist()))
        if {on_bodies}:
            self.world.add_bodies(Circle(0.5), self.places, sprite=CRATE, collides_with=()).spins = self.spins
        self.camera.frame((0, 0), (32, 18))

    def draw(self, canvas):
        canvas.background("#1d2470", bottom="#ff9a94")
        for place, angle in () if {on_bodies} else zip(self.points, (self.spins * self.time).tolist()):
            canvas.image(CRATE, place, angle=angle)
"""


def open_scene(folder, source):
    os.environ["SDL_VIDEODRIVER"] = "dummy"
    from sandbox.app.screens.main import App

    (file := Path(folder) / "timed.py").write_text(source, encoding="utf-8")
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


def measure_sprites(name):
    """Time 2,000 turning sprites: on bodies for "sprites", and as calls of `canvas.image` for "images"."""
    source = SPRITES.format(file=str(ASSETS / "sprites" / "crate.png"), on_bodies=name == "sprites")
    with tempfile.TemporaryDirectory() as folder:
        app = open_scene(folder, source)
        times = [1e3 * frame_seconds(app) for _ in range(300)]
        assert app.play_screen.runner.error is None
    median, most, allowed = np.median(times), np.percentile(times, 99), 1e3 / 60
    yield [f"2,000 {name}", "median, ms", f"{median:.3g}", f"{allowed:.3g}"], median < allowed
    yield [f"2,000 {name}", "99th percentile, ms", f"{most:.3g}", "2 x the median"], most < 2 * median


def measure(name):
    if name in ("sprites", "images"):
        yield from measure_sprites(name)
        return
    gizmos, allowed = CASES[name]
    with tempfile.TemporaryDirectory() as folder:
        app = open_scene(folder, SCENE)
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
