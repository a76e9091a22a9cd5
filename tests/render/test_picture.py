"""Tests of the rasteriser, against areas known in closed form."""

import math

import numpy as np
import pygame
import pytest

from sandbox import Box, Capsule, Circle, Polygon, Runner, Scene
from sandbox.physics.geometry.outlines import outline_of
from sandbox.render.base.view import SCALES, View
from sandbox.render.painter import paint
from sandbox.render.picture import Picture


def scene_of(build=lambda world: None, draw=lambda canvas: None):
    hooks = {"build": lambda self: build(self.world), "draw": lambda self, canvas: draw(canvas)}
    return Runner(type("Test", (Scene,), hooks))


def red_of(runner, scale=50, **options):
    picture = Picture()
    paint(picture, runner, View((320, 240), scale=scale), **options)
    assert runner.error is None
    return pygame.surfarray.array3d(picture.opaque())[:, :, 0].astype(float)


def coverage(runner, **options):
    """Return the fraction of each pixel that has been painted pure red."""
    empty = red_of(scene_of(), options.get("scale", 50))
    return (red_of(runner, **options) - empty) / (255 - empty)


@pytest.mark.parametrize(
    "shape", [Circle(1), Box(2, 1, angle=0.3), Capsule((-1, 0), (1, 0.5), 0.4), Polygon([(0, 0), (2, 0.1), (0.3, 1.5)])]
)
def test_shape_covers_its_area_with_smooth_edges(shape):
    covered = coverage(scene_of(lambda world: world.add_body(shape, kind="static", color="#ff0000")))
    # Static boxes and polygons are drawn 0.4 of a pixel larger, so that neighbours overlap.
    outline = outline_of(shape, 64).length * isinstance(shape, Box | Polygon)
    assert covered.sum() / 50**2 == pytest.approx(shape.area + outline * 0.4 / 50, rel=0.01)
    assert ((covered > 0.1) & (covered < 0.9)).sum() > 100


@pytest.mark.parametrize(("options", "opacity"), [({}, 1), ({"sensor": True}, 0.15)])
def test_concave_polygon_shows_no_cuts_and_takes_its_own_color(options, opacity):
    shape = Polygon([(-1, -1), (2, -1), (2, 2), (1, 2), (1, 0), (0, 0), (0, 2), (-1, 2)], color="#ff0000", **options)
    covered = coverage(scene_of(lambda world: world.add_body(shape, kind="static", angle=0.3, color="#00ff00")))
    assert (np.abs(covered - opacity) < 0.02).sum() / 50**2 == pytest.approx(7, rel=0.1)
    assert (covered > 0.1).sum() / 50**2 == pytest.approx(7, rel=0.04)


def test_canvas_fills_a_concave_outline():
    notched = [(-1, -1), (2, -1), (2, 2), (1, 2), (1, 0), (0, 0), (0, 2), (-1, 2)]
    covered = coverage(scene_of(draw=lambda canvas: canvas.polygon(notched, color="#ff0000")))
    assert covered.sum() / 50**2 == pytest.approx(7, rel=0.03)


@pytest.mark.parametrize("blend", [0, 0.25, 1])
def test_body_is_drawn_between_its_last_two_steps(blend):
    runner = scene_of(lambda world: world.add_body(Circle(0.2), velocity=(60, 0), kind="kinematic", color="#ff0000"))
    runner.step()
    columns = np.flatnonzero((coverage(runner, blend=blend) > 0.3).any(axis=1))
    assert (columns[0] + columns[-1] + 1) / 2 == pytest.approx(160 + 50 * blend, abs=1)


@pytest.mark.parametrize("scale", [*SCALES, 50])
@pytest.mark.parametrize("far", [1e9, -1e300, math.inf, math.nan])
def test_far_and_non_finite_marks_are_clipped(scale, far):
    def draw(canvas):
        for screen in (False, True):
            canvas.line([(far, far), (far, 0), (far, -far)], screen=screen)
            canvas.polygon([(far, 0), (far, 1), (2 * far, far)], screen=screen)
            canvas.circle((far, 0), 1, screen=screen)
            canvas.text("far", (0, far), screen=screen)

    assert not coverage(scene_of(draw=draw), scale=scale).any()


def test_line_to_a_far_point_is_drawn_as_far_as_the_edge():
    covered = coverage(scene_of(draw=lambda canvas: canvas.line([(0, 0), (1e9, 0)], color="#ff0000")))
    assert covered[170:].sum(axis=1) == pytest.approx(2, abs=0.1)
