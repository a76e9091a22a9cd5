"""Monkey tests: seeded random input is sent to the app, on every scene.

For a long run, use `MONKEY_MOVES=1000 MONKEY_SEED=7 pytest -k monkey`.
"""

import os
import random
import shutil

import numpy as np
import pygame
import pytest

from sandbox import SimulationError
from sandbox.app.devices.gamepads import AXES, BUTTONS
from sandbox.app.devices.keyboard import NAMED_KEYS
from sandbox.app.screens.shortcuts import KEYS
from sandbox.play import resources
from sandbox.play.loading.catalog import BUNDLED
from sandbox.play.scene.input import ALL_KEYS
from tests.scenes.test_bundled import LIGHT

MOVES, SEED = int(os.environ.get("MONKEY_MOVES", 12)), os.environ.get("MONKEY_SEED", "0")
APP_KEYS = [*KEYS, pygame.K_F11]
SCENE_KEYS = [*(ord(key) for key in ALL_KEYS if len(key) == 1), *NAMED_KEYS]
COMMON_KEYS = [*map(ord, "wasdzxc "), pygame.K_LEFT, pygame.K_RIGHT, pygame.K_UP, pygame.K_DOWN, pygame.K_LSHIFT]
EDIT_KEYS = [*map(ord, "abcdefhijklmnopqrstuvwxyz"), pygame.K_DELETE, pygame.K_UP, pygame.K_RETURN, pygame.K_ESCAPE]
GREEDY = (
    ("    count =", f"    uses_keys = {(*ALL_KEYS, 'wheel')}\n    count ="),
    (
        "self.presses += ",
        f"""self.saved["keys"] = [key for key in {ALL_KEYS} if self.input.player(2).held(key)]
        self.saved["wheel"] = self.saved.get("wheel", 0) + self.input.wheel
        for n in range(3):
            if self.box.alive and self.box.kind == "dynamic":
                self.box.apply_force(self.input.player(n).stick + (0, len(self.saved["keys"])))
        if self.input.player(1).pressed("space"):
            self.restart()
        self.presses += """,
    ),
)
"""The changes that make the test scene take every key, the wheel and three players, and save what they do."""
WORDS = [
    "0",
    "-1",
    "3",
    "0.001",
    "250",
    "1e9",
    "-1e300",
    "1e-30",
    "nan",
    "inf",
    "1,5",
    "none",
    "",
    "1/0",
    "é\0😀",
    "9" * 60,
]
SIZES = [*[(800, 600)] * 4, *[(1280, 720)] * 4, (1000, 300), (320, 900), (90, 70), (1, 1)]
MISTAKE = "\nraise KeyError('the monkey')\n"


class Monkey:
    def __init__(self, driver, scene):
        self.driver, self.scene, self.source = driver, scene, scene.read_text(encoding="utf-8")
        self.rng = random.Random(f"{scene.stem} {SEED}")
        self.typed = set()

    def move(self):
        weights = {self.click: 5, self.drag: 7, self.press: 7, self.hold: 2, self.type: 3, self.wheel: 2}
        weights |= {self.slide: 3, self.scrub: 2, self.resize: 1, self.reload: 1, self.play: 5}
        weights |= {self.throw: 4, self.edit: 4, self.gamepad: 2, self.switch_game: 1, self.edit_level: 3}
        self.answer()
        self.rng.choices(list(weights), list(weights.values()))[0]()
        self.driver.frames(1, self.rng.choice([0, 1 / 144, 1 / 60, 1 / 60, 1 / 30]))

    def answer(self):
        """Answer any dialogs, and open the scene again if an answer has closed it."""
        app = self.driver.app
        while app.question or not app.scene:
            if app.question:
                if min(pygame.display.get_surface().size) < 300:  # The buttons would lie outside the window.
                    pygame.display.set_mode(SIZES[0], pygame.RESIZABLE)
                self.driver.frames().type(f"copy{self.rng.randrange(10**6)}")
                self.driver.click(self.rng.choice([*app.question.answers, *["Cancel"] * app.question.can_cancel]))
            else:
                app._chosen = self.scene
                self.driver.frames()

    def edit_level(self):
        """Switch to Edit, use its tools, keys and inspector, and usually switch back."""
        self.driver.key(pygame.K_F2).frames()
        for _ in range(8):
            self.answer()
            modifiers = self.rng.choice([0, 0, pygame.KMOD_LCTRL, pygame.KMOD_LSHIFT])
            self.driver.key(self.rng.choice([*EDIT_KEYS, *[pygame.K_g] * 12]), modifiers).frames()
            self.answer()
            self.rng.choice(
                [self.drag, self.drag, self.drag, self.click, self.click, self.slide, self.type, self.flip]
            )()
            self.driver.frames(2)
        if self.rng.random() < 0.8:
            self.driver.key(pygame.K_F2)

    def flip(self):
        self.stroke((pygame.display.get_surface().width - 28 * self.driver.app.ui.scale, self.label(self.in_panel).y))

    def anywhere(self):
        width, height = pygame.display.get_surface().size
        return self.rng.uniform(-20, width + 20), self.rng.uniform(-20, height + 20)

    def target(self):
        """Return a random pixel to point at, usually at the position of a body."""
        scene = self.driver.app.scene
        if self.rng.random() < 0.3 or not scene:
            return self.anywhere()
        world, view, box = self.driver.runner.world, self.driver.viewport.view, self.driver.viewport.box
        if scene.is_editing:
            world, view, box = self.driver.editor.preview.world, scene.edit_screen.stage.view, scene.edit_screen.box
        if not len(bodies := world.bodies):
            return self.anywhere()
        pixel = view.to_pixels(bodies.positions[[self.rng.randrange(len(bodies))]])[0] + box.topleft
        return np.clip(np.nan_to_num(pixel), -1e4, 1e4).tolist()

    def label(self, wanted=lambda text, at: True):
        places = [at for text, at in self.driver.texts if wanted(text, at)]
        return pygame.Vector2(self.rng.choice(places) if places else self.anywhere())

    def stroke(self, *points, button=pygame.BUTTON_LEFT):
        self.driver.move(points[0]).button(True, button)
        for point in points[1:]:
            self.driver.frames().move(point)
        self.driver.button(False, button)

    def click(self):
        self.stroke(self.rng.choice([self.label, self.target])())

    def drag(self):
        self.stroke(
            *(self.target() for _ in range(self.rng.randint(2, 4))), button=self.rng.choice([1, 1, 1, 1, 2, 3, 3, 6, 7])
        )

    def in_panel(self, text, at):
        return at[0] > pygame.display.get_surface().width - 272 * self.driver.app.ui.scale

    def slide(self):
        start = self.label(self.in_panel) + (40, 20)
        self.stroke(start, start + (self.rng.uniform(-100, 250), 0))

    def scrub(self):
        y = pygame.display.get_surface().height - 76 * self.driver.app.ui.scale
        self.stroke((100, y), (self.anywhere()[0], y))

    def type(self):
        self.stroke(self.label(lambda text, at: self.in_panel(text, at) and text[-1:].isdigit()) - (3, 0))
        self.typed.add(word := self.rng.choice(WORDS))
        self.driver.frames().type(word).key(pygame.K_RETURN)

    def press(self):
        if self.rng.random() < 0.05:
            self.driver.key(self.rng.choice([pygame.K_s, pygame.K_r]), pygame.KMOD_CTRL)
        else:
            self.driver.key(self.rng.choice(APP_KEYS), self.rng.choice([0, pygame.KMOD_LALT]))

    def hold(self):
        key = self.rng.choice(self.rng.choice([COMMON_KEYS, SCENE_KEYS]))
        self.driver.post(self.rng.choice([pygame.KEYDOWN, pygame.KEYUP]), key=key)

    def gamepad(self):
        kinds = [pygame.CONTROLLERBUTTONDOWN, pygame.CONTROLLERBUTTONUP, pygame.CONTROLLERAXISMOTION]
        kinds += [pygame.CONTROLLERDEVICEADDED, pygame.CONTROLLERDEVICEREMOVED]
        for kind in self.rng.choices(kinds, k=3):
            parts = {"button": self.rng.choice([*BUTTONS]), "axis": self.rng.choice(AXES)}
            self.driver.post(kind, instance_id=self.rng.randrange(10), value=self.rng.randint(-32768, 32767), **parts)

    def switch_game(self):
        self.driver.key(pygame.K_F3).frames()
        self.rng.choice([self.press, self.drag, self.wheel, self.hold])()
        if self.rng.random() < 0.8:  # Most of the monkey's moves need the panels.
            self.driver.frames().key(pygame.K_F3)

    def wheel(self):
        self.driver.move(self.anywhere()).post(pygame.MOUSEWHEEL, y=self.rng.choice([-200, -3, -1, 1, 3, 200]))

    def resize(self):
        pygame.display.set_mode(self.rng.choice(SIZES), pygame.RESIZABLE)

    def reload(self):
        ending = self.rng.choice([MISTAKE, f"# {self.rng.random()}\n", f"# {self.rng.random()}\n"])
        self.scene.write_text(self.source + ending, encoding="utf-8")
        self.driver.runner.poll()

    def play(self):
        if self.driver.viewport.pacing.paused:
            self.driver.key(pygame.K_p, pygame.KMOD_LALT)
        self.driver.frames(2, 0.5)

    def throw(self):
        self.driver.key(pygame.K_g)
        self.play()
        self.drag()

    def edit(self):
        self.driver.key(pygame.K_g)
        self.stroke(self.target())
        if self.driver.frames(2).app.play_screen:
            self.type()


@pytest.mark.parametrize("name", [*BUNDLED, "greedy"])
def test_monkey_meets_no_crash_and_no_nan(name, driver, tmp_path, monkeypatch, write_scene):
    write_scene(*GREEDY, ("self.box.mass = self.mass", "pass"), name="greedy")
    monkeypatch.setattr("sandbox.app.screens.play_screen.open_in_editor", lambda file, notify: None)
    monkeypatch.setattr("sandbox.app.devices.display.SIZE", SIZES[0])
    monkeypatch.setattr("sandbox.app.panels.sharing.LONGEST_CLIP", 0.2)
    shutil.copytree(resources.ASSETS / "sprites", "assets/sprites")
    scene = shutil.copytree(resources.SCENES, tmp_path / "scenes", dirs_exist_ok=True) / f"{name}.py"
    monkey = Monkey(driver.open(scene, **LIGHT.get(name, {})), scene)
    for _ in range(MOVES * (5 if name == "greedy" else 1)):
        monkey.move()
        monkey.answer()
        world, error = driver.runner.world, driver.runner.error
        # Apart from the monkey's own errors, only typing 1e9 as a speed or a force may stop the world.
        # A gravity that was typed lasts through a restart.
        if error and "the monkey" not in str(error):
            assert type(error.__cause__) is SimulationError, error
            assert "1e9" in monkey.typed or world.gravity.length >= 1e9, error
            monkey.typed.clear()
            driver.runner.restart()
        assert np.isfinite([world.bodies.positions, world.bodies.velocities]).all()
        assert all(np.isfinite(swarm.positions).all() for swarm in (*world.swarms, *world.liquids))
