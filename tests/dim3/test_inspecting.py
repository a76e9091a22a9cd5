"""Tests of what the inspector, the gizmos and an export say of 3D bodies and joints."""

import json
import math

import numpy as np
import pytest

from sandbox import Capsule, Cuboid, Cylinder, Hull, Mesh, Plane, Runner, Scene3D, Sphere
from sandbox.play.hand_over.solids import export_3d
from sandbox.play.tools.readings import kind_of, readings_of
from sandbox.render.base.theme import GIZMOS, WORLD, rgb
from sandbox.render.still import OffscreenRenderer, pixels_of

CORNERS = [(0, 0, 0), (0.5, 0, 0), (0, 0.5, 0), (0, 0, 0.5)]


class Workshop(Scene3D):
    def build(self):
        world = self.world
        world.add_body(Plane(), Mesh(CORNERS, [(0, 1, 2)]), position=(0, -3, 0), kind="static")
        shapes = Cuboid(1, 0.5, 0.25), Sphere(0.2), Cylinder(0.2, 0.4), Hull(CORNERS), Capsule(*CORNERS[:2], 0.1)
        self.parts = a, b, c, d, e = [world.add_body(s, position=(2 * k, 0, 0), mass=12) for k, s in enumerate(shapes)]
        self.hinge = world.add_hinge(None, a, (0, 1, 0), axis=(0, 1, 0), limits=(-1, 1), motor_speed=1, max_torque=9)
        self.ball = world.add_ball_joint(None, b, (2, 1, 0), cone=0.5)
        world.add_wheel(a, c, limits=(-0.1, 0.1), motor_speed=1, max_torque=1)
        world.add_slider(None, d, (1, 0, 0), limits=(-1, 1), motor_speed=1, max_force=1)
        world.add_weld(d, e)
        world.add_rod(b, e)
        world.add_spring(c, e, stiffness=5)


def test_every_reading_of_a_3d_body_or_joint_is_a_number_that_can_be_typed_back():
    runner = Runner(Workshop)
    runner.step()
    things = [runner.scene.parts[0], *runner.world.joints]
    assert [kind_of(thing) for thing in things[:4]] == ["body", "hinge", "ball joint", "wheel"]
    for thing in things:
        for label, reading in readings_of(thing).items():
            if (value := reading.read(thing)) is not None and math.isfinite(value) and value and reading.edit:
                setattr(thing, *reading.edit(thing, value))
                assert reading.read(thing) == pytest.approx(value), label


def test_a_typed_rotation_turns_a_body_about_that_axis():
    body = Runner(Workshop).scene.parts[0]
    setattr(body, *readings_of(body)["rotation y"].edit(body, 1.0))
    assert body.orientation == pytest.approx((0, math.sin(0.5), 0, math.cos(0.5)))


def test_the_joints_gizmo_draws_limits_and_motors_in_3d():
    pixels = pixels_of(OffscreenRenderer((800, 400), ["joints"]).shoot(Runner(Workshop)))
    assert all((pixels == rgb(GIZMOS[mark])).all(axis=2).sum() > 20 for mark in ("limit", "motor"))


def test_a_rod_is_drawn_to_the_point_of_the_body_that_it_holds_as_the_body_turns():
    class Held(Scene3D):
        def build(self):
            self.body = self.world.add_body(Sphere(0.01))
            self.world.add_rod(None, self.body, anchor_a=(0, 0, 0), anchor_b=(1, 0, 0))
            self.body.orientation = (0, 0, 0.5**0.5, 0.5**0.5)
            self.camera.frame((-1, -1, -0.1), (1, 1, 0.1))
            self.camera.look_from((0, 0, 1))

    pixels = pixels_of(OffscreenRenderer((100, 100), ()).shoot(Runner(Held)))
    assert pixels[25, 50].sum() > 200
    assert tuple(pixels[50, 75]) == rgb(WORLD["sky"])


def test_an_export_holds_the_shapes_inertia_and_joint_frames_of_a_3d_world():
    text, left_out = export_3d(Runner(Workshop))
    bodies, joints = (json.loads(text)[key] for key in ("bodies", "joints"))
    shapes = [shape for body in bodies for shape in body["shapes"]]
    assert [shape["type"] for shape in shapes] == ["plane", "mesh", "cuboid", "sphere", "cylinder", "hull", "capsule"]
    assert Mesh(shapes[1]["vertices"], shapes[1]["triangles"]) == Mesh(CORNERS, [(0, 1, 2)])
    assert np.array(bodies[1]["inertia_tensor"]) == pytest.approx(np.diag([0.3125, 1.0625, 1.25]))
    assert [joint["type"] for joint in joints] == ["hinge", "ball", "wheel", "slider", "weld", "rod", "spring"]
    hinge, ball = joints[:2]
    assert (hinge["name"], hinge["a"], hinge["b"], hinge["limits"]) == ("hinge", None, 1, [-1, 1])
    x, y, z, w = hinge["frame_b"]
    assert (1 - 2 * (y * y + z * z), 2 * (x * y + z * w)) == pytest.approx((0, 1), abs=1e-9)
    assert (ball["anchor_b"], ball["cone"], ball["twist"], left_out) == ([0, 1, 0], 0.5, None, [])
