"""Tests of what the gizmos draw, and of what they say."""

import numpy as np
import pygame
import pytest

from sandbox import Box, Circle, Cuboid, Plane, Polygon, Runner, Scene, Scene3D, Sphere
from sandbox.physics.views import row_of
from sandbox.render.base import theme
from sandbox.render.base.view import SCALES, View
from sandbox.render.base.view3d import View3D
from sandbox.render.gizmos import GIZMOS, Selection, meaningful_in
from sandbox.render.painter import paint
from sandbox.render.picture import Picture
from sandbox.render.still import OffscreenRenderer, pixels_of

MIDDLE = np.array([160, 120])


def run(build, steps=0, base=Scene):
    runner = Runner(type("Test", (base,), {"build": lambda self: build(self, self.world) and None}))
    for _ in range(steps):
        runner.step()
    assert runner.error is None
    return runner


def shot(runner, gizmos, scale=50, **options):
    """Return the pixels of a picture that is centred on the origin, by x and then y, and the gizmos' report."""
    picture, kind = Picture(), View3D if isinstance(runner.scene, Scene3D) else View
    report = paint(picture, runner, kind((320, 240), scale=scale), gizmos, **options)
    return pygame.surfarray.array3d(picture.opaque()).astype(int), report


def marks(runner, gizmo, color=None, **options):
    """Return the offsets from the picture's middle, with y up, of the pixels that have a gizmo's colour."""
    pixels = shot(runner, [gizmo], **options)[0]
    is_marked = np.abs(pixels - theme.rgb(theme.GIZMOS[color or gizmo])).max(axis=2) < 40
    return (np.argwhere(is_marked) + 0.5 - MIDDLE) * (1, -1)


def resting_ball(scene, world, floor_first=True):
    for is_floor in (floor_first, not floor_first):
        if is_floor:
            scene.floor = world.add_body(Box(9, 1), position=(0, -0.5), kind="static")
        else:
            scene.ball = world.add_body(Circle(0.5), position=(0, 0.5), mass=2, color="#ff0000")


@pytest.mark.parametrize("name", GIZMOS)
def test_each_gizmo_marks_the_world_at_any_zoom_and_changes_nothing(name, monkeypatch):
    monkeypatch.setattr("sandbox.render.gizmos.DIMMING", 0.0)
    runner = Runner("rope_bridge")
    runner.world.add_swarm(np.random.default_rng(0).normal(0, 1, (99, 2)), mutual_gravity=1e-3, gravity_scale=0)
    runner.world.add_liquid(Circle(0.4), position=(0, 4), spacing=0.1)
    for _ in range(70):
        runner.step()
    before = runner.world.state_hash()
    assert (shot(runner, [name], 20)[0] != shot(runner, [], 20)[0]).any(axis=2).sum() > 10
    for scale in SCALES:
        shot(runner, [name], scale, pointer=(160, 120))
    shot(runner, [name], selection=Selection())
    shot(run(lambda scene, world: None), [name], pointer=(0, 0))
    assert runner.world.state_hash() == before


@pytest.mark.parametrize("scale", [2, 50, 2000])
@pytest.mark.parametrize("floor_first", [True, False])
def test_a_normal_is_an_arrow_of_one_size_that_points_the_way_the_body_is_pushed(scale, floor_first):
    x, y = marks(run(lambda scene, world: resting_ball(scene, world, floor_first), 9), "normals", scale=scale).T
    assert 22 < np.ptp(y) < 29
    assert np.ptp(x[y > y.mean()]) > np.ptp(x[y < y.min() + 8]) + 2  # The head is wider than the shaft, and is above.


def test_bodies_are_dimmed_under_a_gizmo():
    runner = run(resting_ball)
    plain, dimmed = (shot(runner, gizmos)[0][150, 90, 0] for gizmos in ([], ["contacts"]))
    assert (plain, dimmed < 128) == (255, True)


def test_the_gizmos_see_the_contacts_that_the_world_reports():
    def build(scene, world):
        resting_ball(scene, world)
        world.add_body(Polygon([(1, 0), (3, 0), (1, 1)]))
        world.add_body(Box(1, 1), position=(-2, 0.5))

    world, picture = run(build, 9).world, Picture()
    picture.world(world, 1.0, 0)
    found, contacts = picture.contact_points(world), world.contacts
    ours = np.column_stack([found["point"], found["normal"], found["impulse"]])
    theirs = np.column_stack([contacts.points, contacts.normals, contacts.impulses])
    assert len(ours) == 5
    assert ours[ours[:, 0].argsort()] == pytest.approx(theirs[theirs[:, 0].argsort()], abs=1e-5)


def test_a_crowd_keeps_its_strongest_and_shows_more_when_magnified():
    picture, rng = Picture(), np.random.default_rng(0)
    picture.clear(View((320, 240)))
    points, strengths = rng.uniform(0, 60, (500, 2)), rng.random(500)
    far, near = (picture.thin(points * zoom, strengths, 20.0, 1.0) for zoom in (1, 4))
    assert 4 * len(far) < len(near)
    distances = np.linalg.norm(points[:, None] - points[far], axis=2)
    assert np.sort(distances[far], axis=1)[:, 1].min() > 17
    assert ((distances < 23) & (strengths[far] >= strengths[:, None])).any(axis=1).all()


def test_a_few_fast_bodies_side_by_side_each_keep_their_arrow():
    runner = run(lambda scene, world: world.add_bodies(Circle(0.2), [(-0.6, 0), (0, 0), (0.6, 0)], velocities=(0, 30)))
    assert {*np.round(marks(runner, "velocities")[:, 0] / 30)} == {-1, 0, 1}


def test_hovering_gives_the_numbers():
    runner = run(resting_ball, 20)
    assert shot(runner, ["normals"], pointer=(163, 105))[1].hovered.startswith("floor pushes ball with 19.6 N")
    assert shot(runner, ["normals"], pointer=(200, 105))[1].hovered == ""
    assert shot(runner, ["mass"], pointer=(160, 95))[1].hovered == "ball has 2 kg, centred at (0.00, 0.50)"


def test_a_selection_shows_only_the_pushes_on_itself():
    def build(scene, world):
        resting_ball(scene, world)
        world.add_body(Circle(0.5), position=(0, 1.5))
        world.add_body(Circle(0.5), position=(2, 0.5))

    runner = run(build, 9)
    everything = marks(runner, "normals")
    assert (everything.max(axis=0) > (90, 60)).all()
    assert (marks(runner, "normals", selection=Selection((row_of(runner.scene.ball),))).max(axis=0) < (9, 53)).all()


@pytest.mark.parametrize("sense", [1, -1])
def test_a_spin_curls_the_way_that_the_body_turns(sense):
    runner = run(lambda scene, world: world.add_body(Circle(1), spin=0.5 * sense))
    assert (np.sign(marks(runner, "velocities").mean(axis=0)) == (-sense, 1)).all()  # The curl starts at the top.


@pytest.mark.parametrize("sense", [1, -1])
@pytest.mark.parametrize("is_first", [True, False])
def test_a_motor_points_the_way_that_it_drives_its_body(sense, is_first):
    def build(scene, world, kind):
        base, scene.body = world.add_body(Circle(0.1), kind="static"), world.add_body(Circle(1), gravity_scale=0)
        ends = (scene.body, base) if is_first else (base, scene.body)
        if kind == "hinge":
            world.add_hinge(*ends, (0, 0), motor_speed=sense, max_torque=1e3)
        else:
            world.add_slider(*ends, axis=(1, 0), motor_speed=sense, max_force=1e4)

    hinged, sliding = (
        run(lambda scene, world, kind=kind: build(scene, world, kind), 2) for kind in ("hinge", "slider")
    )
    x, y = marks(hinged, "joints", "motor").T
    assert np.sign(x[y < -9].mean()) == np.sign(hinged.scene.body.spin)  # The curl starts at the bottom.
    assert marks(sliding, "joints", "motor")[:, 0].mean() * np.sign(sliding.scene.body.velocity.x) > 10


@pytest.mark.parametrize("is_first", [True, False])
def test_a_hinge_shows_the_sector_that_its_body_can_reach(is_first):
    def build(scene, world):
        base, arm = world.add_body(Circle(0.1), kind="static"), world.add_body(Box(1, 0.1), position=(1, 0))
        world.add_hinge(*((arm, base) if is_first else (base, arm)), (0, 0), limits=(-0.5, 1.5))

    x, y = marks(run(build), "joints", "limit").T
    angles = np.arctan2(y, x)[np.hypot(x, y) > 18]
    assert (angles.min(), angles.max()) == pytest.approx((-1.5, 0.5) if is_first else (-0.5, 1.5), abs=0.08)


def test_a_slider_shows_where_it_stops():
    runner = run(lambda _, world: world.add_slider(None, world.add_body(Box(1, 1)), axis=(1, 0), limits=(-1, 2)))
    x = marks(runner, "joints", "limit")[:, 0]
    assert (x.min(), x.max()) == pytest.approx((-50, 100), abs=1.5)


def test_the_mass_gizmo_marks_the_centroid_and_not_the_origin():
    runner = run(lambda scene, world: world.add_body(Polygon([(0, 0), (3, 0), (0, 1.5)])))
    assert marks(runner, "mass").mean(axis=0) == pytest.approx((50, 25), abs=1)


def test_in_3d_a_contact_shows_under_its_own_ball_but_not_through_a_wall():
    def build(scene, world, has_wall):
        world.add_body(Plane(), position=(0, -1, 0), kind="static")
        world.add_body(Sphere(0.3), position=(0, -0.7, 0))
        if has_wall:
            world.add_body(Cuboid(4, 4, 0.1), position=(0, 0, 2), kind="static")

    seen, hidden = (
        run(lambda scene, world, wall=wall: build(scene, world, wall), 9, Scene3D) for wall in (False, True)
    )
    assert (len(marks(seen, "normals")) > 30, len(marks(hidden, "normals"))) == (True, 0)


def test_only_the_gizmos_that_can_show_something_are_meaningful():
    assert meaningful_in(run(lambda scene, world: None).world) == set()
    assert meaningful_in(run(resting_ball).world) == GIZMOS.keys() - {"joints", "tree", "pressure"}
    stars = run(lambda scene, world: world.add_swarm([(0, 0), (1, 0)], mutual_gravity=1))
    assert meaningful_in(stars.world) == {"velocities", "tree"}


@pytest.mark.parametrize("size", [(800, 450), (200, 90), (1, 1)])
def test_the_legend_is_under_the_stage_of_a_picture_that_keeps_its_size(size):
    def build(scene, world):
        scene.camera.frame((-1, -1), (1, 1))
        world.add_body(Box(1.9, 1.9), kind="static", color="#ff0000")

    pixels = pixels_of(OffscreenRenderer(size, GIZMOS).shoot(run(build))).astype(int)
    assert pixels.shape[1::-1] == size
    is_red = (pixels[..., 0] > 70) & (pixels[..., 1] < 20)
    assert is_red.any(axis=0).sum() == pytest.approx(is_red.any(axis=1).sum(), abs=1)  # All of the square shows.
