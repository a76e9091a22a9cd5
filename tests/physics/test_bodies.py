"""Tests of bodies, their options and their handles."""

import copy
import math

import numpy as np
import pytest

from sandbox import Box, Capsule, Circle, RemovedError, Segment
from tests.setups import G, add_floor, earth, run, space

OPTIONS = {
    "kind": "kinematic",
    "mass": 3.0,
    "density": 7.0,
    "friction": 0.25,
    "restitution": 0.5,
    "surface_speed": -2.0,
    "rolling_resistance": 0.1,
    "sensor": True,
    "one_way": True,
    "drag": 0.1,
    "angular_drag": 0.2,
    "gravity_scale": -1.0,
    "fixed_rotation": True,
    "layer": "ghosts",
    "collides_with": {"walls", "default"},
    "group": -4,
    "color": "#12ab9c",
    "tag": "it",
}


@pytest.mark.parametrize(("name", "value"), OPTIONS.items())
def test_every_option_is_a_keyword_and_a_property_of_one_body_or_many(name, value):
    world = earth()
    born, changed = world.add_body(Box(1, 1), **{name: value}), world.add_body(Box(1, 1))
    setattr(changed, name, value)
    many, later = (world.add_bodies(Box(1, 1), np.zeros((2, 2)), **given) for given in ({name: value}, {}))
    setattr(later, name, value)
    assert [getattr(body, name) for body in world.bodies] == [value] * 6
    assert getattr(born, name) == getattr(many, name)[1] == value


def test_free_fall_follows_the_parabola():
    world = earth()
    ball = world.add_body(Circle(1), velocity=(3, 4))
    run(world, 60)
    assert ball.velocity == pytest.approx((3, 4 - G), abs=1e-3)
    assert ball.position == pytest.approx((3, 4 - G / 2), abs=G / 480)


def test_drag_decays_exponentially():
    world = space()
    ball = world.add_body(Circle(1), velocity=(1, 0), spin=1, drag=2, angular_drag=0.5)
    run(world, 60)
    assert (ball.velocity.x, ball.spin) == pytest.approx((math.exp(-2), math.exp(-0.5)), rel=0.005)


def test_force_lasts_one_whole_step_and_impulse_acts_at_once():
    world = space()
    box = world.add_body(Box(2, 1), mass=6)
    box.apply_force((0, 360), point=(1, 0))
    run(world, 3)
    assert (box.velocity.y, box.spin) == pytest.approx((1, 6 / 2.5), rel=1e-5)
    box.apply_impulse((12, 0))
    assert box.velocity.x == pytest.approx(2)


def test_body_of_several_shapes_turns_about_its_centre_of_mass():
    world = space()
    body = world.add_body(Box(1, 1, center=(1, 0)), Box(1, 1, center=(3, 0)), spin=math.pi)
    assert (body.mass, body.inertia) == pytest.approx((2, 2 * (1 / 6 + 1)))
    run(world, 60)
    assert body.position == pytest.approx((4, 0), abs=1e-4)


def test_capsule_has_the_inertia_of_its_points():
    x, y = np.meshgrid(np.linspace(-1.5, 1.5, 1501), np.linspace(-0.5, 0.5, 501))
    inside = np.hypot(x - x.clip(-1, 1), y) <= 0.5
    body = space().add_body(Capsule((-1, 0), (1, 0), 0.5), mass=1)
    assert body.inertia == pytest.approx((x**2 + y**2)[inside].mean(), rel=0.005)


def test_kinematic_body_arrives_in_one_step_and_pushes_on_its_way():
    world = space()
    paddle = world.add_body(Box(1, 1), kind="kinematic")
    ball = world.add_body(Circle(0.2), position=(0.75, 0))
    paddle.move_to((0.1, 0))
    run(world, 2)
    assert paddle.position == pytest.approx((0.1, 0))
    assert ball.velocity.x == pytest.approx(6, rel=0.02)


@pytest.mark.parametrize(
    ("floor", "ball", "lands"),
    [
        ({"group": 1}, {"group": 1}, False),
        ({"group": 1}, {"group": 2}, True),
        ({"layer": "ground"}, {"collides_with": {"ground"}}, True),
        ({"layer": "ground"}, {"collides_with": {"default"}}, False),
        ({"collides_with": {"player"}}, {}, False),
    ],
)
def test_groups_and_layers_filter_collisions(floor, ball, lands):
    world = earth()
    add_floor(world, **floor)
    body = world.add_body(Circle(0.5), position=(0, 1), **ball)
    run(world, 60)
    assert (body.position.y > 0.49) == lands


def test_removed_handle_stays_dead_after_its_row_is_reused():
    world = earth()
    old, other = world.add_body(Circle(1), tag="old"), world.add_body(Circle(1), position=(3, 0))
    rod = world.add_rod(old, other)
    old.remove()
    old.remove()
    new = world.add_body(Segment((0, 0), (1, 0)), mass=1)
    assert (old.alive, rod.alive, old.tag, old == new) == (False, False, "old", False)
    with pytest.raises(RemovedError, match="old"):
        old.position = (0, 0)
    assert list(world.bodies) == [other, new]


def test_bodies_is_a_sequence_of_the_living():
    world = earth()
    balls = world.add_bodies(Circle(1), [(3 * k, 0) for k in range(5)], scale=[1, 2, 1, 1, 1])
    balls[balls.positions[:, 0] > 10].remove()
    balls[0].remove()
    assert balls.positions[:, 0].tolist() == [3, 6, 9]
    assert balls[0].shapes == (Circle(2),)
    assert balls[-1] in balls[1:]
    assert len({balls[0], copy.deepcopy(balls[0])}) == 1


def test_contacts_carry_the_weight():
    world = earth()
    floor, box = add_floor(world), world.add_body(Box(1, 1), position=(0, 0.5), mass=3)
    contacts = run(world, 30).contacts
    assert (list(contacts.a), list(contacts.b)) == ([floor] * 2, [box] * 2)
    assert sorted(contacts.points[:, 0]) == pytest.approx([-0.5, 0.5], abs=1e-3)
    assert contacts.impulses @ contacts.normals == pytest.approx((0, 3 * G / 60), abs=1e-3)


def test_advance_keeps_the_remainder_and_drops_a_long_backlog():
    world = earth()
    assert [world.advance(0.01) for _ in range(5)] == [0, 1, 0, 1, 1]
    assert (world.advance(5), world.advance(0)) == (5, 0)
