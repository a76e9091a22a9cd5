"""Tests of slicing and shattering."""

import numpy as np
import pytest

from sandbox import Box, Capsule, Circle, Polygon, Segment, Vec2, World
from tests.setups import run

U = Polygon([(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)])
BODIES = {
    "box": [Box(2, 1)],
    "ball": [Circle(1, center=(0.2, 0))],
    "capsule": [Capsule((-1, 0), (1, 0.5), 0.4)],
    "concave": [U],
    "hammer": [Box(3, 0.3), Box(0.6, 1, center=(1.5, 0), density=20), Circle(4, sensor=True)],
}


def totals(bodies):
    """Return the bodies' total mass, first moment of mass, momentum, and angular momentum about the origin."""
    rows = []
    for body in bodies:
        center, momentum = body.to_world(body._read("local_center")), body.velocity * body.mass
        rows.append([body.mass, *center * body.mass, *momentum, center.cross(momentum) + body.inertia * body.spin])
    return np.sum(rows, axis=0)


@pytest.mark.parametrize("name", BODIES)
@pytest.mark.parametrize("how", ["slice", "shatter", "shatter at a point"])
def test_mass_and_momentum_are_conserved(name, how):
    world = World(gravity=(0, 0))
    body = world.add_body(*BODIES[name], position=(5, -2), angle=0.7, velocity=(3, 1), spin=2, mass=7)
    before, area, point = (
        totals([body]),
        sum(shape.area for shape in body.shapes if not shape.sensor),
        body.to_world((0.5, 0.1)),
    )
    if how == "slice":
        pieces = body.slice(point - (1, 9), point + (1, 9))
    else:
        pieces = body.shatter(9, point=point if "point" in how else None)
    assert (body.alive, world.bodies, len(pieces) >= (2 if how == "slice" else 9)) == (False, pieces, True)
    assert totals(pieces) == pytest.approx(before, rel=1e-9)
    assert sum(shape.area for piece in pieces for shape in piece.shapes) == pytest.approx(area, rel=0.015)
    assert totals(run(world, 30).bodies)[3:] == pytest.approx(before[3:], rel=2e-3)


def test_a_slice_follows_the_line_and_parts_only_what_it_passes_right_through():
    world = World()
    body = world.add_body(U, mass=7)
    before = world.state_hash()
    for a, b in (((5, 0), (5, 9)), ((-1, 2), (0.5, 2)), ((0, -1), (0, 9)), ((1, 1), (1, 1))):
        assert (len(body.slice(a, b)), world.state_hash()) == (0, before)
    pieces = body.slice((-1, 2), (1.5, 2))
    assert sorted(pieces.mass) == pytest.approx([1, 6])
    assert min(pieces, key=lambda piece: piece.mass).position == pytest.approx((0.5, 2.5))


def test_pieces_keep_the_options_and_the_materials():
    world = World()
    options = {"friction": 0.1, "tag": "ice", "layer": "cold", "group": 3, "color": "#aabbcc", "drag": 0.5}
    body = world.add_body(
        Box(1, 1, center=(-0.5, 0), density=9, restitution=1), Box(1, 1, center=(0.5, 0)), density=3, **options
    )
    left, right = sorted(body.slice((0, -2), (0, 2)), key=lambda piece: piece.position.x)
    assert (left.mass, right.mass) == pytest.approx((9, 3))
    assert (left.shapes[0].restitution, right.shapes[0].restitution) == (1, None)
    assert {name: getattr(right, name) for name in options} == options


def test_a_joint_goes_to_the_piece_that_it_held():
    world = World()
    sign = world.add_body(Box(1, 4), position=(0, 2))
    hinge = world.add_hinge(None, sign, (0, 3.9))
    low, high = sorted(run(world, 5).bodies[0].slice((-1, 2), (1, 2)), key=lambda piece: piece.position.y)
    run(world, 60)
    assert (hinge.b, hinge.anchor_b, low.position.y < -3) == (high, pytest.approx((0, 3.9), abs=1e-4), True)
    assert hinge.force == pytest.approx(2 * 9.81, rel=0.01)


def test_shattering_repeats_is_finer_near_the_blow_and_does_not_explode():
    world = World()
    world.add_body(Box(20, 1), position=(0, -0.5), kind="static")
    slab = world.add_body(Box(4, 1), position=(0, 0.5))
    fork = world.fork()
    pieces = slab.shatter(30, point=(2, 0.5))
    fork[slab].shatter(30, point=(2, 0.5))
    assert (len(pieces), fork.state_hash()) == (30, world.state_hash())
    assert (pieces.positions[:, 0] > 0).sum() > 20
    run(world, 3)
    assert np.hypot(*pieces.velocities.T).max() < 9.81 * 3 / 60 * 1.5


def test_breaking_again_and_again_ends_in_pieces_that_stay_whole():
    world = World()
    piece = world.add_body(Box(1, 1))
    while pieces := piece.shatter(8):
        piece = pieces[0]
    assert (piece.alive, world.bodies.mass.sum()) == (True, pytest.approx(1))


def test_what_cannot_be_broken_says_why():
    world = World()
    line, rope = world.add_body(Segment((0, 0), (1, 0)), kind="static"), world.add_rope([(0, 1), (1, 1)])
    with pytest.raises(ValueError, match="no shape with an area"):
        line.shatter()
    with pytest.raises(ValueError, match=r"use world\.cut"):
        rope[1].slice(Vec2(0, 0), Vec2(1, 2))
    with pytest.raises(ValueError, match="pieces must be from 2"):
        world.add_body(Box(1, 1)).shatter(1)
