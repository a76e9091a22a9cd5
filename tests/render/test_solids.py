"""Tests of how 3D worlds are drawn: outlines, depths, shadows, smooth edges and rotation between steps."""

import math

import numpy as np
import pygame
import pytest
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from sandbox import Capsule, Cuboid, Cylinder, Hull, Mesh, Plane, Sphere, World3D
from sandbox.render.base.view3d import View3D
from sandbox.render.dim3.shading import SUN
from sandbox.render.picture import Picture

SIZE = (160, 120)
TURN = Rotation.from_rotvec((0.5, 0.9, -0.4))
CORNERS = np.array([(1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)]) * 0.7
TRIANGLES = [(0, 1, 2), (0, 3, 1), (0, 2, 3), (1, 2, 3)]  # The last is wound the other way.


def inside_tetrahedron(points):
    return (points @ -CORNERS.T < 0.49).all(axis=-1)


SOLIDS = {
    "sphere": (Sphere(0.9), lambda p: np.linalg.norm(p, axis=-1) < 0.9),
    "cuboid": (Cuboid(2, 1, 0.6), lambda p: (abs(p) < (1, 0.5, 0.3)).all(axis=-1)),
    "capsule": (
        Capsule((-0.7, 0, 0), (0.7, 0, 0), 0.4),
        lambda p: np.linalg.norm(p - p.clip((-0.7, 0, 0), (0.7, 0, 0)), axis=-1) < 0.4,
    ),
    "cylinder": (Cylinder(0.7, 1.2), lambda p: (np.hypot(p[..., 0], p[..., 2]) < 0.7) & (abs(p[..., 1]) < 0.6)),
    "hull": (Hull(CORNERS), inside_tetrahedron),
    "mesh": (Mesh(CORNERS, TRIANGLES), inside_tetrahedron),
}


def view_of(center=(0, 0, 0), scale=30.0, azimuth=0.4, elevation=0.5):
    return View3D(SIZE, np.array(center, float), scale, azimuth, elevation)


def draw(world, view, blend=1.0):
    """Return the red channel and the depths of a picture on black, indexed by x and y."""
    picture = Picture()
    picture.clear(view, backgrounds=[(0, 0)])
    picture.world(world, blend, 0)
    pixels = np.indices(SIZE).reshape(2, -1).T
    return pygame.surfarray.array3d(picture.opaque())[..., 0].astype(int), picture.depths_at(pixels).reshape(SIZE)


def rays_of(view):
    """Return the ray through each pixel, scaled to a depth of one metre."""
    offsets = (np.moveaxis(np.indices(SIZE), 0, -1) + 0.5 - np.divide(SIZE, 2)) / view.focal
    return np.dstack([offsets, np.ones(SIZE)]) @ view.axes


def meets(inside, place, starts, rays, reach):
    """Return whether each ray passes through a turned solid, by testing points along it."""
    points = starts[..., None, :] + rays[..., None, :] * reach[:, None] - place
    return inside(points @ TURN.as_matrix()).any(axis=-1)


@pytest.mark.parametrize("name", SOLIDS)
def test_a_turned_solid_covers_the_pixels_whose_rays_meet_it_at_the_depth_of_its_surface(name):
    (shape, inside), world, view, place = SOLIDS[name], World3D(), view_of(), np.array((1.0, 0.3, 0))
    world.add_body(shape, position=place, orientation=TURN.as_quat(), kind="static")
    depths, rays = draw(world, view)[1], rays_of(view)
    is_drawn = np.isfinite(depths)
    expected = meets(inside, place, view.eye, rays[::2, ::2], np.linspace(4.5, 7.5, 150))
    assert expected.sum() > 200
    assert not (expected & ~is_drawn[::2, ::2]).any()
    assert (is_drawn[::2, ::2] & ~expected).sum() < 0.04 * expected.sum()
    before, behind = (
        inside((view.eye + rays[is_drawn] * (depths[is_drawn, None] + step) - place) @ TURN.as_matrix())
        for step in (-1e-3, 1e-3)
    )
    assert not before.any()
    assert behind.mean() > 0.99


@pytest.mark.parametrize("name", SOLIDS)
@pytest.mark.parametrize("floor", [Plane(), Cuboid(99, 2, 99, center=(0, -1, 0))])
def test_a_solid_casts_its_shadow_along_the_sunlight_and_nowhere_else(name, floor):
    (shape, inside), world, view, place = SOLIDS[name], World3D(), view_of(elevation=1.2), np.multiply(SUN, 30)
    world.add_body(floor, kind="static", color="#ffffff")
    bare, depths = draw(world, view)
    world.add_body(shape, position=place, orientation=TURN.as_quat(), kind="static")  # It is behind the eye.
    ground = (view.eye + rays_of(view) * depths[..., None])[::2, ::2]
    expected = meets(inside, place, ground, np.array(SUN), np.linspace(28, 32, 80))
    is_dark = (draw(world, view)[0] < 0.8 * bare)[::2, ::2]
    assert expected.sum() > 200
    assert (is_dark != expected).sum() < 0.12 * expected.sum()


@pytest.mark.parametrize("azimuth", [0, 1, 2.5])
def test_a_floor_that_reaches_behind_the_eye_has_no_cracks_and_does_not_shadow_itself(azimuth):
    points = np.indices((9, 1, 9)).reshape(3, -1).T * 5.0 - (20, 0, 20)
    first = (9 * np.arange(8)[:, None] + np.arange(8)).reshape(-1, 1)
    world = World3D()
    world.add_body(Mesh(points, np.vstack([first + (0, 1, 9), first + (1, 10, 9)])), kind="static", color="#ffffff")
    view = view_of(azimuth=azimuth, elevation=0.7)
    red, depths = draw(world, view)
    assert depths == pytest.approx(-view.eye[1] / rays_of(view)[..., 1], rel=1e-4)
    assert red.min() == red.max() > 200


def test_a_slanting_edge_covers_each_pixel_by_its_area():
    world, angle = World3D(), 0.06
    world.add_body(
        Cuboid(9, 4, 1e-4, center=(0, -2, 0)),
        orientation=(0, 0, math.sin(angle / 2), math.cos(angle / 2)),
        color="#ffffff",
    )
    red = draw(world, view_of(azimuth=0, elevation=0))[0]
    heights = red[20:140, 40:80].sum(axis=1) / red[80, 79]
    misses = heights - (20 + (np.arange(20, 140) + 0.5 - 80) * math.tan(angle))
    assert np.ptp(misses) < 0.25  # A staircase would be out by a whole pixel.


def test_boxes_of_one_colour_have_a_line_between_them():
    world = World3D()
    world.add_bodies(Cuboid(1, 1, 1), [(-0.5, 0, 0), (0.5, 0, 0)], color="#ffffff")
    row = draw(world, view_of(azimuth=0, elevation=0))[0][:, 60]
    assert row[79] == row[80] < 0.9 * row[70] == 0.9 * row[90]


def test_a_body_is_drawn_half_turned_half_way_between_two_steps():
    shapes, turning, still = (Cuboid(2, 0.3, 0.3), Sphere(0.3, center=(1, 0.5, 0))), World3D(), World3D()
    turning.add_body(*shapes, kind="kinematic", spin=(0, 0, 60))
    turning.step()
    still.add_body(*shapes, kind="kinematic", orientation=(0, 0, math.sin(0.25), math.cos(0.25)))
    halfway, latest, expected = (
        draw(w, view_of(), blend)[0] for w, blend in ((turning, 0.5), (turning, 1), (still, 1))
    )
    assert (abs(halfway - expected) > 8).sum() < 10
    assert (abs(latest - expected) > 8).sum() > 500


@pytest.mark.parametrize("scale", [1e-3, 30, 400, 1e5])
def test_any_zoom_can_be_drawn_even_from_inside_the_solids(scale):
    world = World3D()
    for shape, _ in SOLIDS.values():
        world.add_body(shape, kind="static")
    assert (draw(world, view_of(scale=scale))[1] > 0).all()


def test_a_picture_in_bands_matches_a_whole_one_on_any_number_of_threads(monkeypatch):
    world = World3D()
    world.add_body(Plane(center=(0, -1, 0)), kind="static")
    world.add_cloth((-2, 2, -1), (2, 2), (5, 5))
    for x, (shape, _) in enumerate(SOLIDS.values()):
        world.add_body(shape, position=(x - 2.5, 0, x % 2), orientation=TURN.as_quat(), kind="static")
    whole, whole_depths = draw(world, view_of())
    monkeypatch.setattr("sandbox.render.dim3.drawing.MIN_BANDED_PIXELS", 0)
    banded, depths = draw(world, view_of())
    world.threads = 1
    assert (depths == whole_depths).all()
    assert (abs(banded - whole) > 12).sum() < 10  # Edges are blended in another order where two bands meet.
    assert (draw(world, view_of())[0] == banded).all()


def test_a_ghost_shows_faintly_where_the_world_does_not_hide_it():
    world, ghost, picture = World3D(), World3D(), Picture()
    world.add_body(Cuboid(1, 1, 1), color="#0000ff")
    ghost.add_body(Cuboid(3, 0.5, 0.5), color="#ff0000")
    ghost.add_body(Cuboid(9, 9, 1, center=(0, 0, -2)), kind="static", color="#ff0000")
    picture.clear(view := view_of(azimuth=0, elevation=0), backgrounds=[(0, 0)])
    picture.world(world, 1.0, 0)
    picture.ghost(ghost)
    red = pygame.surfarray.array3d(picture.opaque())[..., 0]
    assert (red[80, 60], red[110, 20]) == (0, 0)
    assert 0.25 < red[110, 60] / draw(ghost, view)[0][110, 60] < 0.5


def test_a_turned_mesh_of_a_ball_is_shaded_like_a_ball():
    y, turns = np.linspace(-0.998, 0.998, 400), np.arange(400) * math.pi * (3 - 5**0.5)  # These are evenly spread.
    hull = ConvexHull(points := np.c_[np.sqrt(1 - y * y) * np.cos(turns), y, np.sqrt(1 - y * y) * np.sin(turns)])
    is_outward = np.linalg.det(points[hull.simplices])[:, None] > 0
    reds = []
    for shape in (Mesh(points, np.where(is_outward, hull.simplices, hull.simplices[:, ::-1])), Sphere(1)):
        world = World3D()
        world.add_body(shape, orientation=TURN.as_quat(), kind="static", fixed_rotation=True, color="#ffffff")
        reds.append(draw(world, view_of())[0][62:98, 42:78])
    assert np.median(abs(reds[0] - reds[1])) < 3
    assert np.percentile(abs(np.diff(reds[0], 2)), 97) <= 2  # Flat triangles would leave steps.
