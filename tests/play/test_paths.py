"""The paths of What if join only the places between which a body travelled."""

import numpy as np
import pytest

from sandbox import Circle, World
from sandbox.play.history.paths import Paths


def strides(event, at, speed=6.0, rewinds=False):
    """Return the lengths of the segments of a ball's path, if `event` happens to the ball before the step `at`."""
    world, paths = World(gravity=(0, 0)), Paths(2)
    ball = world.add_body(Circle(0.2), velocity=(speed, 0))
    paths.sample(0, world)
    for step in range(1, 21):
        if step == at:
            if rewinds:
                (later := world.fork()).step()
                paths.sample(step, later)
                paths.cut_after(step - 1)
            event(world, ball)
        world.step()
        paths.sample(step, world)
    return np.linalg.norm(paths.lines().ends - paths.lines().starts, axis=1)


def teleport(world, ball):
    ball.position += (0, 5)


def replace(world, ball):
    position = ball.position
    ball.remove()
    world.add_body(Circle(0.2), position=position + (0, 0.1), velocity=(6, 0))


@pytest.mark.parametrize("rewinds", [False, True])
@pytest.mark.parametrize("at", [7, 8])
@pytest.mark.parametrize("event", [teleport, replace])
def test_a_path_has_a_gap_at_a_teleport_and_at_a_reused_row(event, at, rewinds):
    assert strides(event, at, rewinds=rewinds) == pytest.approx([0.2] * 9)


def test_a_fast_body_and_a_nudged_one_keep_their_whole_paths():
    assert strides(lambda world, ball: None, 7, speed=90) == pytest.approx([3] * 10)
    assert len(strides(lambda world, ball: setattr(ball, "position", ball.position + (0, 0.05)), 7)) == 10
