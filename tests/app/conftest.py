"""Fixtures that drive the app by posting real pygame events, one frame at a time."""

import time

import pygame
import pytest

from sandbox.app.screens.main import App
from sandbox.app.widgets.ui import Ui


class Driver:
    """A simulated user of the app.

    The driver records where each piece of text was drawn in the last frame, so that tests can read and click it.
    """

    def __init__(self, monkeypatch):
        self.app, self.texts, draw_text = None, [], Ui.text

        def noting(ui, text, at, *arguments, **options):
            self.texts.append((text, (at[0] * ui.scale, at[1] * ui.scale)))
            return draw_text(ui, text, at, *arguments, **options)

        monkeypatch.setattr(Ui, "text", noting)

    def open(self, scene=None, recording=None, game=False, **values):
        self.app = App(scene=scene, values=values, recording=recording, game=game)
        pygame.event.clear()
        while not self.app.loading.done:
            time.sleep(0.005)
        while self.frames(1, 0).app._chosen:  # A scene opens only after the kernels of its dimension have loaded.
            pass
        return self

    runner = property(lambda self: self.app.play_screen.runner)
    viewport = property(lambda self: self.app.play_screen.viewport)
    editor = property(lambda self: self.app.scene.session.editor)
    scene = property(lambda self: self.runner.scene)
    screen = property(lambda self: " ".join(text for text, _ in self.texts))

    def frames(self, count=1, seconds=1 / 60):
        for _ in range(count):
            self.texts.clear()
            self.app.frame(seconds)
        return self

    def post(self, kind, **fields):
        pygame.event.post(pygame.Event(kind, fields))
        return self

    def key(self, key, mod=0):
        return self.post(pygame.KEYDOWN, key=key, mod=mod).post(pygame.KEYUP, key=key, mod=mod)

    def type(self, text):
        return self.post(pygame.TEXTINPUT, text=text)

    def move(self, pixel):
        self.mouse = tuple(pixel)
        return self.post(pygame.MOUSEMOTION, pos=self.mouse)

    def button(self, down, button=pygame.BUTTON_LEFT):
        return self.post(pygame.MOUSEBUTTONDOWN if down else pygame.MOUSEBUTTONUP, pos=self.mouse, button=button)

    def point_at(self, point):
        shown = self.app.scene.edit_screen if self.app.scene.is_editing else self.viewport
        view = shown.stage.view if self.app.scene.is_editing else shown.view
        return self.move(view.origin + (point[0] * view.scale, -point[1] * view.scale) + shown.box.topleft)

    def drag(self, first, *others):
        """Drag the mouse through some points of the world. With one point, that is a click."""
        self.point_at(first).button(True).frames(1, 0.5)
        for point in others:
            self.point_at(point).frames()
        return self.button(False).frames(2)

    def place_of(self, text):
        return next(pygame.Vector2(at) for shown, at in self.texts if shown == text)

    def click(self, text, offset=(0, 0)):
        return self.move(self.place_of(text) + offset).button(True).button(False).frames(2)


@pytest.fixture
def driver(monkeypatch, tmp_path):
    monkeypatch.setattr("sandbox.app.screens.thumbnails.save_png", lambda surface, file: None)
    monkeypatch.setattr("sandbox.app.viewport.viewport.STEPPING_BUDGET", 1e9)  # A busy machine must not drop steps.
    monkeypatch.setattr("sandbox.play.editor.recovery.folder", lambda: tmp_path / "unsaved")
    yield (user := Driver(monkeypatch))
    if user.app and user.app.play_screen and (clip := user.app.play_screen.sharing.clip):
        clip.abandon()  # Its thread would keep Python from exiting after a failed test.
    pygame.display.quit()
