"""Times frames of Edit mode at 1280 by 720, drawing to memory, with a level of 2,000 bodies that are all in view."""

import os
import tempfile
from pathlib import Path

import numpy as np

from sandbox.document.schema import Body, Document, Joint, Shape
from sandbox.play.loading.level_file import level_text
from tests.benchmarks.frames import frame_seconds

HEADER = ("While the user", "Median frame, ms", "Slowest frame, ms", "Target for the median")
CASES = ("hovers", "moves a body", "resizes a body", "draws boxes", "undoes and redoes", "moves all the bodies")
SHAPES = [Shape("box", {"width": 0.6, "height": 0.6}), Shape("circle", {"radius": 0.3})]
LEVEL = Document(
    options={"view": [[-1, -1], [51, 43]]},
    bodies=[Body(k, position=[k % 50, k // 50], shapes=[SHAPES[k % 2]]) for k in range(2000)],
    joints=[Joint(id=k, type="rod", a=10 * k, b=10 * k + 1) for k in range(200)],
)


class User:
    """A user of the editor, who makes events and times the frame after each."""

    def __init__(self, app):
        self.app, self.screen, self.times = app, app.scene.edit_screen, []

    def post(self, kind, **fields):
        import pygame

        pygame.event.post(pygame.Event(getattr(pygame, kind), fields))
        self.times.append(1e3 * frame_seconds(self.app))

    def key(self, letter, mod=0):
        for kind in ("KEYDOWN", "KEYUP"):
            self.post(kind, key=ord(letter), mod=mod * (kind == "KEYDOWN"))

    def pixel(self, point):
        return (self.screen.stage.view.to_pixels(np.array(point, float)) + self.screen.box.topleft).tolist()

    def drag(self, start, end, frames=30):
        self.post("MOUSEBUTTONDOWN", pos=self.pixel(start), button=1)
        for point in np.linspace(start, end, frames):
            self.post("MOUSEMOTION", pos=self.pixel(point))
        self.post("MOUSEBUTTONUP", pos=self.pixel(end), button=1)


def act(user, name):
    import pygame

    stage = user.screen.stage
    if name == "hovers":
        for point in np.linspace((0, 0), (49, 39), 120):
            user.post("MOUSEMOTION", pos=user.pixel(point))
    elif name == "draws boxes":
        user.key("u")
        for x in range(0, 40, 4):
            user.drag((x, 40), (x + 2, 42), 10)
    elif name == "moves all the bodies":
        user.key("a", pygame.KMOD_LCTRL)
        user.drag((4, 4), (9, 6), 120)
    else:
        for x in (4, 14, 24, 34):
            user.drag((x, 4), (x + 0.5, 41), 2 if name == "resizes a body" else 30)
            if name == "resizes a body":
                user.drag(corner := stage.side_handle(stage.selected.frame, (1, 1)), corner + (5, 1))
    if name == "undoes and redoes":
        user.times.clear()
        for letter in "zzzzyyyy" * 6:
            user.key(letter, pygame.KMOD_LCTRL)
    assert name == "hovers" or stage.editor.done


def measure(name):
    os.environ["SDL_VIDEODRIVER"] = "dummy"
    from sandbox.app.screens.main import App

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "big.level.json").write_text(level_text(LEVEL), encoding="utf-8")
        app = App(scene=Path(folder, "big.py"))
        while not app.scene:
            app.frame(0)
        app.scene.edit()
        for _ in range(5):
            app.frame(0)
        act(user := User(app), name)
        app.scene.safekeeping.save()
    median = np.median(user.times)
    yield [name, f"{median:.3g}", f"{max(user.times):.3g}", "16.7"], median < 1e3 / 60
