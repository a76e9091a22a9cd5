"""Tests of the cost of operations on one body, which a scene may perform thousands of times in a step.

The cost is the number of calls to the sandbox's own Python functions. Unlike a time, that number is the same on every
machine.
"""

import sys
from pathlib import Path

import pytest

import sandbox
from sandbox import Circle, World

PACKAGE = str(Path(sandbox.__file__).parent)
BALL = Circle(0.5)

LIMITS = {
    "read position": (lambda world, body: body.position, 9),
    "read velocity": (lambda world, body: body.velocity, 9),
    "set position": (lambda world, body: setattr(body, "position", (1, 2)), 27),
    "set velocity": (lambda world, body: setattr(body, "velocity", (1, 2)), 29),
    "apply_force": (lambda world, body: body.apply_force((1, 2)), 51),
    "apply_impulse": (lambda world, body: body.apply_impulse((1, 2)), 66),
    "add_body": (lambda world, body: world.add_body(BALL, position=(3, 4)), 133),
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


@pytest.mark.parametrize("name", LIMITS)
def test_a_call_on_one_body_stays_cheap(name):
    operation, limit = LIMITS[name]
    world = World()
    body = world.add_body(BALL)
    operation(world, body)  # The first call may fill caches.
    assert 0 < count_calls(operation, world, body) <= limit
