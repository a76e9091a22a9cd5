"""Tests of the cost of operations on one body, which a scene may perform thousands of times in a step.

The cost is the number of calls to the sandbox's own Python functions. Unlike a time, that number is the same on every
machine.
"""

import sys
from pathlib import Path

import pytest

import sandbox
from sandbox import Box, Circle, Sphere, World, World3D

PACKAGE = str(Path(sandbox.__file__).parent)
BALL = Circle(0.5)

LIMITS = {
    "body.position": 1,
    "body.velocity": 1,
    "body.angle": 1,
    "body.mass": 1,
    "body.kind": 3,
    "body.tag": 1,
    "body.alive": 1,
    "body == other": 1,
    "body.position = (1, 2)": 4,
    "body.velocity = (1, 2)": 2,
    "body.friction = 0.3": 8,
    "body.apply_force((1, 2))": 1,
    "body.apply_force((1, 2), point=(0, 1))": 9,
    "body.apply_torque(1)": 4,
    "body.apply_impulse((1, 2))": 1,
    "body.to_world((1, 2))": 1,
    "body.to_local((1, 2))": 3,
    "lift.move_to((1, 2))": 10,
    "[each.position for each in world.bodies]": 20,
    "hinge.motor_speed": 2,
    "hinge.motor_speed = 2": 6,
    "hinge.anchor_a": 7,
    "world.time": 1,
    "list(world.events.began.of(body))": 8,
    "body.position - (1, 2)": 2,
    "Circle(0.1)": 5,
    "Box(1, 2)": 8,
    "world.add_body(ball, position=(3, 4))": 50,
    "sphere.position": 1,
    "sphere.velocity = (1, 2, 3)": 12,
    "sphere.apply_force((1, 2, 3))": 5,
    "sphere.to_world((1, 2, 3))": 6,
}
"""Each operation, and the maximum number of calls that it may make. Lower a limit when the operation gets cheaper."""


def count_calls(operation, *arguments):
    calls, before = [], sys.getprofile()
    sys.setprofile(lambda frame, event, _: event == "call" and calls.append(frame.f_code.co_filename))
    try:
        operation(*arguments)
    finally:
        sys.setprofile(before)
    return sum(file.startswith(PACKAGE) for file in calls)


@pytest.mark.parametrize("operation", LIMITS)
def test_a_call_on_one_body_stays_cheap(operation):
    world, code = World(), compile(operation, "<operation>", "exec")
    body, other = world.add_body(BALL), world.add_body(BALL, position=(5, 0))
    names = {"world": world, "body": body, "other": other, "ball": BALL, "Circle": Circle, "Box": Box}
    names["lift"] = world.add_body(BALL, position=(9, 0), kind="kinematic")
    names["hinge"] = world.add_hinge(body, other, (2, 0))
    if operation.startswith("sphere"):
        names["sphere"] = World3D().add_body(Sphere(1))
    exec(code, names)  # The first call may fill caches.
    assert 0 < count_calls(exec, code, names) <= LIMITS[operation]
