"""Tests that an export is complete: pymunk rebuilds a world from the JSON alone, and it moves as the original does."""

import json
import math

import numpy as np
import pymunk
import pytest

from sandbox import Runner

MECHANIC = """
from sandbox import Box, Capsule, Chain, Circle, Polygon, Scene, tunable


class Mechanic(Scene):
    weight = tunable(1.0, 0.1, 10)

    def build(self):
        world, add = self.world, self.world.add_body
        world.gravity = (0.3, -6)
        add(Chain([(-20, 3), (-10, 0), (60, 0)]), kind="static", friction=0.9)
        add(Circle(0.4), position=(-18, 2.82))
        add(Box(1, 0.4, friction=0.05), position=(-8, 0.2), velocity=(4, 0))
        add(Circle(0.3), position=(3, 0.3), velocity=(1, 0), collides_with={"other"}, gravity_scale=0.2, drag=0.5)

        hook = Polygon([(0, 0), (2, 0), (2, 1), (1, 0.3), (0, 1)])
        arm = add(hook, Circle(0.2, center=(2, 0), density=20), position=(10, 9), angle=0.3, density=2)
        world.add_hinge(None, arm, (10, 9), limits=(-0.9, 0.5))
        bob = add(Capsule((0, 0), (0.5, 0), 0.1), position=(21, 9), mass=self.weight)
        world.add_spring(None, bob, anchor_a=(20, 10), anchor_b=(21.5, 9), hertz=0.6, damping_ratio=0.1)
        world.add_rod(None, add(Circle(0.2), position=(26, 9)), anchor_a=(25, 10), limits=(0, 2))

        cogs = [add(Circle(0.5), position=(x, 9)) for x in (30, 32)]
        world.add_hinge(None, cogs[0], (30, 9), motor_speed=5, max_torque=0.2)
        world.add_hinge(None, cogs[1], (32, 9))
        world.add_gear(*cogs, -2)
        sled, load = add(Box(1, 0.3), position=(40, 9), angle=0.2), add(Box(0.3, 0.3), position=(40, 10))
        world.add_slider(None, sled, (1, -0.4))
        world.add_weld(sled, load)
"""


def rebuild(data):
    """Build a pymunk space from an export, as a game would. Return the space, its bodies and its time step.

    pymunk multiplies the frictions of two shapes, but the sandbox takes their geometric mean, so each gets a square
    root.
    """
    space, bodies, dt = pymunk.Space(), {}, data["world"]["dt"] / 20
    space.gravity, space.iterations, space.collision_slop = data["world"]["gravity"], 40, 0.001
    layers = sorted({body["layer"] for body in data["bodies"]} | {"other"})
    for item in data["bodies"]:
        kind = {"static": pymunk.Body.STATIC, "dynamic": pymunk.Body.DYNAMIC}[item["kind"]]
        body = bodies[item["id"]] = pymunk.Body(item["mass"], item["inertia"], kind)
        body.center_of_gravity, body.angle, body.position = item["center_of_mass"], item["angle"], item["position"]
        body.velocity, body.angular_velocity = item["velocity"], item["spin"]
        body.velocity_func = lambda body, gravity, damping, dt, item=item: pymunk.Body.update_velocity(
            body, gravity * item["gravity_scale"], math.exp(-item["drag"] * dt), dt
        )
        space.add(body)
        mask = sum(1 << layers.index(name) for name in item["collides_with"] or layers)
        for outline in item["shapes"]:
            for shape in shapes_of(body, outline):
                shape.friction, shape.elasticity = math.sqrt(outline["friction"]), outline["restitution"]
                shape.filter = pymunk.ShapeFilter(item["group"], 1 << layers.index(item["layer"]), mask)
                space.add(shape)
    for item in data["joints"]:
        for joint in joints_of(bodies.get(item["a"], space.static_body), bodies[item["b"]], item):
            joint.collide_bodies = item["collide"]
            space.add(joint)
    return space, list(bodies.values()), dt


def shapes_of(body, shape):
    match shape["type"]:
        case "circle":
            return [pymunk.Circle(body, shape["radius"], shape["center"])]
        case "capsule":
            return [pymunk.Segment(body, shape["a"], shape["b"], shape["radius"])]
        case "chain":
            return [pymunk.Segment(body, *ends, 0) for ends in zip(shape["points"], shape["points"][1:], strict=False)]
        case "polygon":
            return [pymunk.Poly(body, piece) for piece in shape["convex_pieces"]]
    corners = [pymunk.Vec2d(x * shape["width"], y * shape["height"]) / 2 for x in (-1, 1) for y in (-1, 1)]
    return [pymunk.Poly(body, [corner.rotated(shape["angle"]) + shape["center"] for corner in corners])]


def joints_of(a, b, joint):
    anchors, turn = (joint["anchor_a"], joint["anchor_b"]), joint.get("reference_angle")
    match joint["type"]:
        case "spring":
            yield pymunk.DampedSpring(a, b, *anchors, joint["length"], joint["stiffness"], joint["damping"])
        case "rod":
            yield pymunk.SlideJoint(a, b, *anchors, *(joint["limits"] or [joint["length"]] * 2))
        case "gear":
            yield pymunk.GearJoint(a, b, turn / joint["ratio"], 1 / joint["ratio"])
        case "slider":
            ends = [pymunk.Vec2d(*joint["axis"]) * reach + anchors[0] for reach in (-99, 99)]
            yield from (pymunk.GrooveJoint(a, b, *ends, anchors[1]), pymunk.GearJoint(a, b, turn, 1))
        case "weld":
            yield from (pymunk.PivotJoint(a, b, *anchors), pymunk.GearJoint(a, b, turn, 1))
        case "hinge":
            yield pymunk.PivotJoint(a, b, *anchors)
            if joint["limits"]:
                yield pymunk.RotaryLimitJoint(a, b, *(turn + limit for limit in joint["limits"]))
            if joint["motor_speed"]:
                motor = pymunk.SimpleMotor(a, b, -joint["motor_speed"])
                motor.max_force = joint["max_torque"]
                yield motor


@pytest.mark.parametrize("head_start", [0, 20])
def test_pymunk_rebuilds_an_exported_scene(write_scene, call, head_start):
    write_scene(name="mechanic", source=MECHANIC)
    code, out, _ = call("export", "mechanic", "--set", "weight=3", "--steps", str(head_start))
    space, theirs, dt = rebuild(json.loads(out))
    runner = Runner("mechanic", values={"weight": 3})
    ours = runner.world.bodies
    assert all(runner.step() for _ in range(head_start + 75))
    for _ in range(75 * 20):
        space.step(dt)
    assert code == 0
    np.testing.assert_allclose([body.position for body in theirs], ours.positions, atol=0.03)
    np.testing.assert_allclose([body.angle for body in theirs], ours.angles, atol=0.05)
