"""Times frames of the whole app at 1280 by 720, drawing to memory.

With 10,000 balls, the frames take turns with Box2D's step. With 2,000 turning sprites, they must keep a frame rate.
So must the drawing alone of 2,000 boxes in 3D.
"""

import os
import tempfile
import time
from pathlib import Path

import numpy as np

from sandbox import Cuboid, Plane, World3D
from sandbox.play.resources import ASSETS
from tests import setups
from tests.benchmarks.speed import turn
from tests.peers import Box2D

HEADER = ("Frame", "Measure", "Ours", "Target")
CASES = {"plain": ((), 1), "gizmos": (("velocities", "normals", "contacts"), 2), "paused": ((), 0)}
CASES |= dict.fromkeys(("sprites", "images", "boxes"), ((), 0))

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


def heap_of_boxes():
    """Return a 3D world with 2,000 boxes at random angles, and a view that they fill."""
    from sandbox.render.base.view3d import View3D

    world, turns = World3D(), np.random.default_rng(0).normal(size=(2000, 4))
    world.add_body(Plane(), kind="static")
    places = np.indices((20, 5, 20)).reshape(3, -1).T * 1.25 + (-12, 0.8, -12)
    world.add_bodies(Cuboid(1, 1, 1), places, orientations=turns / np.linalg.norm(turns, axis=1, keepdims=True))
    view = View3D((1280, 720), azimuth=0.5, elevation=0.5)
    view.fit(np.array((-9, 0, -9)), np.array((9, 5, 9)))
    return world, view


def measure_boxes():
    """Time the drawing of 2,000 boxes with shadows and smooth edges, as the view orbits them."""
    from sandbox.render.painter import paint_world
    from sandbox.render.picture import Picture

    (world, view), picture, times = heap_of_boxes(), Picture(), []
    for _ in range(200):
        view.orbit((5, 0))
        start = time.perf_counter()
        paint_world(picture, world, view)
        times.append(1e3 * (time.perf_counter() - start))
    yield ["2,000 boxes in 3D", "median drawing, ms", f"{np.median(times):.3g}", "16"], np.median(times) < 16


def measure(name):
    if name == "boxes":
        yield from measure_boxes()
        return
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
