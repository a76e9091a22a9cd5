"""Tests of a 3D scene in the renderer, the app and the command line."""

import csv
import subprocess
import sys

import numpy as np
import pygame
import pytest

from sandbox import Capsule, Cuboid, Input, Plane, Runner, Scene3D, Sphere
from sandbox.play.runner.internals import time_control_of
from sandbox.render.gizmos import GIZMOS
from sandbox.render.still import OffscreenRenderer, pixels_of
from tests.app.conftest import driver  # noqa: F401
from tests.scenes.test_bundled import play

MARBLE = """
from sandbox import Plane, Scene3D, Sphere, tunable


class Marble(Scene3D):
    push = tunable(0.0, 0, 9)

    def build(self):
        self.world.add_body(Plane(), kind="static")
        self.ball = self.world.add_body(Sphere(0.5), position=(0, 0.5, 0), mass=1)
        self.world.add_rope([(-3, 3, 0), (-2, 3, 1)], end="free")
        self.world.add_swarm(self.rng.normal(0, 1, (50, 3)) + (3, 3, 0), mutual_gravity=0.01, gravity_scale=0)
        self.camera.frame((-4, 0, -4), (4, 4, 4))
        self.camera.look_from((0, 0.3, 1))

    def update(self):
        self.ball.apply_force((0, 0, self.push))

    def draw(self, canvas):
        canvas.text("here", self.ball.position)
        canvas.line([(0, 0, 0), (0, 0, 1e9)])
"""


def picture(fill, side=(0, 0, 1), gizmos=()):
    class Still(Scene3D):
        def build(self):
            fill(self.world)
            self.camera.frame((-2, -2, -0.01), (2, 2, 0.01)) if side[2] else self.camera.frame(
                (-2, -0.01, -2), (2, 0.01, 2)
            )
            self.camera.look_from(side)

    return pixels_of(OffscreenRenderer((120, 120), gizmos).shoot(Runner(Still))).astype(int)


def test_what_is_nearer_is_larger_and_hides_what_is_behind():
    def red_pixels(z):
        def fill(world):
            world.add_body(Sphere(0.5), position=(0, 0, z), color="#ff0000")
            world.add_body(Cuboid(0.3, 9, 0.1), position=(0, 0, -0.7), kind="static", color="#00ff00")
            world.add_cloth((-2, 2, -0.7), (4, 1.85), (5, 5), color="#0000ff")

        pixels = picture(fill)
        return (pixels[..., 0] > 60) & (pixels[..., 0] > 2 * pixels[..., 1:].max(axis=2))

    eye = 1.6 * 120 / 30
    assert [red_pixels(z).sum() for z in (0, 3)] == pytest.approx(
        [np.pi * (15 * eye / (eye - z)) ** 2 for z in (0, 3)], rel=0.05
    )
    behind = red_pixels(-2)
    assert (behind[62, 53], behind[62, 60], behind[53, 53]) == (True, False, False)


@pytest.mark.parametrize(
    "shape", [Sphere(0.4), Cuboid(0.6, 0.6, 0.6), Capsule((-0.3, 0, 0), (0.3, 0, 0), 0.3)], ids=repr
)
def test_a_solid_casts_its_shadow_on_the_ground(shape):
    def fill(world):
        world.add_body(Plane(), kind="static", color="#ffffff")
        world.add_body(shape, position=(0, 2, 0), kind="kinematic", color="#ff0000")

    ground = picture(fill, (0, 1, 0))[..., 1]
    assert ground[60 - 36, 60 + 27] < 0.7 * ground[60 + 36, 60 + 27]


def test_a_sphere_shows_how_it_is_turned():
    def turned(orientation):
        return picture(lambda world: world.add_body(Sphere(1.5), orientation=orientation, color="#ffffff"))

    assert np.abs(turned((0, 0, 0, 1)) - turned((0, 0, 1, 1))).max() > 20


@pytest.fixture
def marble(write_scene):
    return write_scene(name="marble", source=MARBLE)


@pytest.mark.parametrize("gizmo", GIZMOS)
def test_every_gizmo_draws(marble, gizmo, monkeypatch):
    monkeypatch.setattr("sandbox.render.gizmos.DIMMING", 0.0)
    monkeypatch.setattr("sandbox.render.still.legend_height", lambda count, width: 0)
    runner = Runner("marble", values={"push": 5})
    play(runner, 20)
    plain, marked = (pixels_of(OffscreenRenderer((800, 400), names).shoot(runner)) for names in ((), [gizmo]))
    assert (runner.error, (plain != marked).any()) == (None, gizmo != "pressure")  # Only 2D has liquids.


def test_run_writes_three_coordinates_and_a_python_export_declines(marble, call):
    assert (
        call("run", "marble", "--steps", "60", "--set", "world.gravity=0,-9,1.4", "--csv", "a.csv", "--png", "a.png")[0]
        == 0
    )
    with open("a.csv", encoding="utf-8") as stream:
        assert float(list(csv.DictReader(stream))[-1]["ball.vz"]) == pytest.approx(1, rel=0.01)
    code, _, err = call("export", "marble", "--python")
    assert (code, "not available in 3D" in err) == (2, True)


def test_a_sphere_is_thrown_inspected_and_compared(driver, marble):  # noqa: F811
    viewport, ball = driver.open(marble).viewport, driver.scene.ball

    def point_at(point):
        return driver.move(viewport.view.to_pixels(np.array(point, float)) + viewport.box.topleft)

    point_at((0, 0.5, 0)).button(True).frames(2)
    for step in range(30):
        point_at((step / 20, 0.5 + step / 20, 0)).frames()
    driver.button(False).frames()
    assert ball.velocity == pytest.approx((3, 3, 0), abs=0.8)
    driver.key(pygame.K_p).frames()
    point_at(ball.position).button(True).button(False).frames(2).click("Trail")
    assert "Velocity z" in driver.screen
    before = ball.velocity
    driver.key(pygame.K_i).frames(2).runner.set(push=9)
    assert driver.key(pygame.K_b).frames(3).scene.ball.velocity.z > before.z + 0.1
    assert (
        viewport.tools.tool,
        driver.runner.error,
        len(time_control_of(driver.runner).what_if.ghost.paths.lines()[0]) > 5,
    ) == (
        "grab",
        None,
        True,
    )


def test_the_view_orbits_zooms_and_comes_back(driver, marble):  # noqa: F811
    viewport = driver.open(marble).viewport
    eye, center = viewport.view.eye, viewport.view.center
    driver.move((500, 300)).button(True, pygame.BUTTON_RIGHT).move((762, 300)).button(
        False, pygame.BUTTON_RIGHT
    ).frames()
    assert viewport.view.eye - center == pytest.approx((eye - center)[[2, 1, 0]] * (-1, 1, 1), abs=0.05)
    for notches in (50, 50, -50, -50, -50, -50):
        driver.post(pygame.MOUSEWHEEL, y=notches).frames()
    assert driver.key(pygame.K_f).frames(2).viewport.view.eye == pytest.approx(eye)


def test_a_scene_can_be_edited_from_2d_to_3d_and_back(driver, write_scene):  # noqa: F811
    driver.open(write_scene()).key(pygame.K_i).frames(5)
    for source, size in (({"source": MARBLE}, 3), ({}, 2)):
        write_scene(**source)
        assert (len(driver.frames(9).viewport.view.center), driver.runner.error) == (size, None)


def test_3d_and_swarm_kernels_wait_until_they_are_needed():
    program = "import sandbox, sandbox.render.picture as p, sandbox.jit.kernels as k; p.Picture(); sandbox.World(); "
    program += "print({x.entry is None for x in k.KERNELS.values() if x.groups & {'3d', 'swarm'}})"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "{True}"


def test_a_3d_scene_loads_no_2d_kernel():
    program = "import sandbox, sandbox.jit.kernels as k; sandbox.Runner('flag').step(); "
    program += "print(*{group for x in k.KERNELS.values() if x.entry for group in x.groups})"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "3d"


def test_the_tablecloth_settles_and_can_be_pulled_off():
    runner = Runner("tablecloth", values={"resolution": 24})
    assert play(runner, 150).cloth.positions[:, 1].max() > 1.1
    assert play(runner, 170, ["space"]).cloth.positions[:, 1].max() < 0.75


def test_the_flag_flies_downwind():
    x, y, _ = play(Runner("flag"), 240).flag.positions.T
    assert (x.max() > 2, y.min() > 0.7) == (True, True)


def test_the_hand_follows_the_ray_and_feels_the_spheres():
    runner = Runner("sphere_pit", values={"count": 300})
    assert all(runner.step(Input(ray=((-1, 9, 1), (0, -1, 0)))) for _ in range(90))
    assert runner.scene.hand.position == pytest.approx((-1, 0.55 + runner.scene.gap, 1))
    assert np.nanmax(runner.plots["Force on the hand, N"]) > 20


def test_a_body_at_rest_is_drawn_in_one_place_between_steps():
    class Floating(Scene3D):
        def build(self):
            self.world.add_body(Sphere(0.5), position=(1, 1, 2), gravity_scale=0)
            self.camera.frame((-3, -3, -3), (3, 3, 3))

    runner, renderer = Runner(Floating), OffscreenRenderer((160, 90), ())
    runner.step()
    early, late = (pixels_of(renderer.shoot(runner, blend)) for blend in (0.25, 1.0))
    assert (early == late).all()
