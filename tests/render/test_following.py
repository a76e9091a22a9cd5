"""Tests of a camera that follows several bodies."""

import math

import numpy as np
import pytest

from sandbox import Camera, Circle, Sphere, Vec2, World, World3D
from sandbox.play.scene.camera import framed_region
from sandbox.render.base.following import follow
from sandbox.render.base.view3d import view_for

SIZE, LAG = (400, 200), math.exp(-0.1)


class Race:
    """Two balls of radius 0.5 m, under a camera whose frame has 20 pixels to the metre."""

    def __init__(self, kind=World, as_list=True, **options):
        size = 2 if kind is World else 3
        self.world, self.camera = kind(), Camera(size)
        self.world.gravity = (0,) * size
        self.balls = self.world.add_bodies((Circle if size == 2 else Sphere)(0.5), np.eye(size)[:2] * 2)
        self.camera.frame((-10, -5, -5)[:size], (10, 5, 5)[:size])
        self.camera.follow(list(self.balls) if as_list else self.balls, **options)
        self.view = view_for(self.world, self.camera, SIZE)
        self.look(0)

    def look(self, lag):
        return follow(self.view, self.camera, self.world, 1.0, framed_region(self.camera), lag)

    @property
    def shows_all(self):
        places = self.balls.positions
        rims = np.vstack([places + side * axis for side in (-0.499, 0.499) for axis in np.eye(places.shape[1])])
        pixels = self.view.to_pixels(rims)
        return (pixels >= 0).all() and (pixels <= SIZE).all()


@pytest.mark.parametrize("as_list", [True, False])
def test_a_close_group_is_centred_at_the_scale_of_the_frame(as_list):
    race = Race(as_list=as_list, offset=(1, 0))
    assert (*race.view.center, race.view.scale) == pytest.approx((2, 1, 20))


@pytest.mark.parametrize("kind", [World, World3D])
def test_the_view_zooms_smoothly_out_and_back_as_bodies_part_and_meet(kind):
    race = Race(kind)
    scales = [race.view.scale]
    for speed, steps in ((12, 120), (-12, 120), (0, 90)):
        race.balls[0].velocity = np.eye(len(race.view.center))[0] * speed * 2
        for _ in range(steps):
            race.world.step()
            race.look(LAG)
            scales.append(race.view.scale)
            assert race.shows_all
    assert np.abs(np.diff(np.log(scales))).max() < 0.03
    assert min(scales) < 0.7 * scales[0]
    assert max(scales) <= scales[0] * 1.001
    assert scales[-1] == pytest.approx(scales[0], rel=1e-3)


@pytest.mark.parametrize("kind", [World, World3D])
def test_a_body_that_jumps_far_away_is_in_view_at_once(kind):
    race = Race(kind)
    race.balls[0].position = race.balls[0].position * 500
    race.look(LAG)
    assert race.shows_all


@pytest.mark.parametrize("as_list", [True, False])
@pytest.mark.parametrize("drop", [lambda body: body.remove(), lambda body: setattr(body, "enabled", False)])
def test_a_removed_or_disabled_body_drops_out(as_list, drop):
    race = Race(as_list=as_list)
    first, second = race.balls
    first.position = (100, 0)
    race.look(0)
    drop(first)
    assert race.look(0)
    assert (*race.view.center, race.view.scale) == pytest.approx((0, 2, 20))
    drop(second)
    assert not race.look(0)


def test_a_group_is_shown_within_the_bounds():
    race = Race(within=((-1, -1), (59, 29)))
    assert race.view.to_world((0, SIZE[1])) == pytest.approx(Vec2(-1, -1))
    race.balls[0].position = (58, 28)
    race.look(0)
    assert race.view.to_world(SIZE) == pytest.approx(Vec2(59, -1))
    assert race.shows_all


def test_the_users_zoom_is_left_alone():
    race = Race()
    race.view.scale = 300
    follow(race.view, race.camera, race.world, 1.0, None)
    assert race.view.scale == 300


def test_only_bodies_can_be_followed():
    with pytest.raises(TypeError, match="a Body or a list of bodies"):
        Camera().follow([(0, 0)])
