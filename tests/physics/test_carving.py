"""Tests of carving. Expected areas come from closed forms, or from Shapely working on the whole outline."""

import math
import os

import numpy as np
import pytest
import shapely
from shapely import affinity

from sandbox import Box, Capsule, Chain, Circle, Polygon, World
from sandbox.physics.geometry.outlines import outline_of
from sandbox.physics.views import count_of, row_of, table_of
from tests.physics.test_fracture import totals
from tests.setups import run

SEEDS = int(os.environ.get("CARVING_SEEDS", 4))
CUTTERS = (
    Circle(1),
    Circle(0.3),
    Box(2, 1),
    Box(1, 1, radius=0.2),
    Capsule((-2, 0), (2, 0), 0.1),
    Polygon([(0, 0), (2, 0), (1, 0.5), (1, 2)]),
)


def hills(world, corners=200, **options):
    xs = np.linspace(-20, 20, corners)
    return world.add_body(
        Polygon([(20, -6), (-20, -6), *zip(xs, 0.5 * np.sin(xs / 2), strict=True)]), kind="static", **options
    )


def surface_of(body):
    """Return the area of a body's rows of shapes, and the length of the edges that they do not mark as inner."""
    shapes, vertices, area, length = body._state.shapes.array, body._state.vertices.column("point"), 0, 0
    for shape in shapes[shapes["body"] == row_of(body)]:
        corners = vertices[shape["first_vertex"] :][: shape["sides"]]
        is_outer = shape["inner_edges"] >> np.arange(len(corners)) & 1 == 0
        area += shapely.Polygon(corners).area
        length += np.hypot(*(np.roll(corners, -1, axis=0) - corners).T) @ is_outer
    return area, length


@pytest.mark.parametrize("seed", range(SEEDS))
def test_random_craters_leave_what_one_boolean_operation_would(seed):
    world, rng = World(), np.random.default_rng(seed)
    ground = hills(world) if seed % 2 else world.add_body(Box(40, 6, center=(0, -3)), kind="static")
    expected = outline_of(ground.shapes[0], 8)
    for _ in range(60):
        cutter, place, angle = CUTTERS[rng.integers(6)], rng.uniform((-8, -5), (8, 1)), rng.uniform(0, 7)
        if rng.random() < 0.5:  # Cuts on a grid have edges and corners in common.
            place, angle = place.round(), math.pi / 2 * round(angle)
        assert list(ground.carve(cutter, position=place, angle=angle)) == [ground]
        expected -= affinity.translate(affinity.rotate(outline_of(cutter, 8), angle, (0, 0), True), *place)
    expected = shapely.set_precision(expected, 1e-6)
    assert surface_of(ground) == (pytest.approx(expected.area, abs=5e-3), pytest.approx(expected.length, rel=0.01))
    assert (ground.mass, ground.density) == pytest.approx((expected.area, 1), abs=5e-3)
    assert ground.center_of_mass == pytest.approx(expected.centroid.coords[0], abs=1e-3)
    for point in rng.uniform((-9, -6), (9, 1), (100, 2)):
        assert bool(world.at(point)) == expected.contains(shapely.Point(point))
    rebuilt = [Polygon(shape.points, shape.holes) for shape in ground.shapes]
    assert sum(shape.area for shape in rebuilt) == pytest.approx(expected.area, abs=5e-3)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_world_moves_and_answers_like_a_fork_and_a_restore_through_any_changes(seed):
    world, rng = World(), np.random.default_rng(seed)
    ground = hills(world, 60)
    world.add_bodies(Box(0.9, 0.6), [(x, 0.9) for x in range(-15, 16, 3)])
    world.add_body(Box(2, 2), Circle(2, sensor=True), position=(-18, 3), kind="kinematic", velocity=(2, 0))
    run(world, 90)
    for _ in range(30):
        body = ground if rng.random() < 0.5 else world.bodies[int(rng.integers(len(world.bodies)))]
        move, cutter, place = rng.integers(4), CUTTERS[rng.integers(6)], rng.uniform((-15, -1), (15, 1))
        if move < 2:
            body.carve(cutter, position=place if body == ground else body.position + rng.uniform(-1, 1, 2))
        elif body != ground:
            body.resize(rng.uniform(0.7, 1.3)) if move == 2 else setattr(body, "shapes", (*body.shapes[1:], cutter))
        fork, snapshot, steps = world.fork(), world.snapshot(), int(rng.choice([0, 1, 1, 3, 50]))
        if rng.random() < 0.5:
            hits = [each.raycast(place + (0, 5), place - (1, 9)) for each in (world, fork)]
            assert (hits[0] and hits[0][1:]) == (hits[1] and hits[1][1:])
        assert run(world, steps).state_hash() == run(fork, steps).state_hash()
        if rng.random() < 0.2:
            world.restore(snapshot)
            assert run(world, steps).state_hash() == fork.state_hash()


def test_a_crater_wakes_only_what_it_undermines_and_rebuilds_nothing():
    world = World()
    ground = world.add_body(Box(60, 10), position=(3, -5), kind="static")
    crates = world.add_bodies(Box(1, 1), [(-20, 0.5), (0, 0.5), (3, 0.5)])
    steps = run(world, 60)._state.broad_phase.steps_since_rebuild
    ground.carve(Circle(1.5), position=(0, 0))
    events = run(world, 1).events
    assert (crates.awake.tolist(), len(events.began)) == ([False, True, False], 0)
    assert [{event.a, event.b} for event in events.ended] == [{ground, crates[1]}]
    assert world._state.broad_phase.steps_since_rebuild == steps + 1
    crates[0].apply_impulse((0.001, 0))
    events = run(world, 1).events
    assert (len(events.began), len(events.ended), crates[0].velocity.length < 0.002) == (0, 0, True)
    assert run(world, 90).bodies[2].position.y == pytest.approx(0.5 - math.sqrt(2), abs=0.02)


def test_a_crater_replaces_only_pieces_near_it_however_many_came_before():
    world, rng = World(), np.random.default_rng(0)
    ground = hills(world, 400)
    for x in rng.uniform(-19, 19, 80):
        ground.carve(Circle(0.5), position=world.raycast((x, 5), (x, -9)).point)
    before = table_of(world, "shapes")["centroid"].copy()
    ground.carve(Circle(0.5), position=world.raycast((0, 5), (0, -9)).point)
    assert 0 < (table_of(world, "shapes")["centroid"][: len(before)] != before).any(axis=1).sum() < 0.1 * len(before)
    assert count_of(world, "shapes") < sum(len(shape.points) for shape in ground.shapes)


def trench(seed):
    """Return a world whose level floor, at a height of 0, has been dug by many cuts and undermined by others."""
    world, rng = World(), np.random.default_rng(seed)
    ground = hills(world, position=(0, 1.5), friction=0)
    for x in rng.permutation(np.arange(-19, 19, 0.7)):
        ground.carve(
            Box(rng.uniform(1.1, 2), 4), position=(x + rng.uniform(-0.2, 0.2), 2), angle=math.pi * rng.integers(2)
        )
        ground.carve(Circle(0.3), position=(x, rng.uniform(-3, -0.32)))
    return world, ground


# The first three seeds have fans of thin pieces that meet the floor at one corner.
@pytest.mark.parametrize("seed", [7, 12, 15, *range(16, 12 + SEEDS)])
def test_nothing_snags_on_a_floor_that_many_cuts_have_left(seed):
    world, ground = trench(seed)
    for shape, speed in (Box(0.6, 0.6), 3), (Box(0.6, 0.6), 25), (Circle(0.3), 6), (Box(1, 0.6, radius=0.1), 8):
        body = world.add_body(shape, position=(-17, 0.3), velocity=(speed, 0))
        for _ in range(int(34 * 60 / speed)):
            world.step()
            assert (*body.velocity, body.position.y) == pytest.approx((speed, 0, 0.3), abs=0.02)
        body.remove()
    ground.friction, hero = 0.6, world.add_character((-17, 0.5), size=(0.5, 1), run_speed=8)
    for step in range(240):
        hero.move(1)
        world.step()
        assert step < 30 or (hero.grounded and hero.velocity == pytest.approx((8, 0), abs=0.05))


def test_a_ball_rolls_and_a_character_walks_through_shallow_craters():
    world = World()
    ground = world.add_body(Box(60, 6, center=(0, -3)), kind="static")
    for x in np.arange(-12, 12, 2.7):
        ground.carve(Circle(4), position=(x, 3.7))
    ball, hero = (
        world.add_body(Circle(0.4), position=(-16, 0.4), velocity=(4, 0), spin=-10),
        world.add_character((-25, 1)),
    )
    energy = world.energy()
    while hero.position.x < 14 and world.time < 9:
        hero.move(1 if world.time > 1 else 0)
        world.step()
        assert world.time < 1.5 or hero.velocity.x > 2
        if ball.alive and ball.position.x > -8:
            assert world.energy() > 0.5 * energy
            ball.remove()
    assert (hero.position.x >= 14, ball.alive) == (True, False)


def test_a_miss_or_the_same_crater_again_changes_nothing():
    world = World()
    ground, ball = hills(world, angle=0.3), world.add_body(Circle(1), position=(0, 9))
    ground.carve(Circle(1), position=(1, 0))
    before = world.state_hash()
    for body, place in (ground, (1, 0)), (ground, (0, 50)), (ball, (1.5, 10.5)):
        assert list(body.carve(Circle(1), position=place)) == [body]
    assert (world.state_hash(), ball.shapes) == (before, (Circle(1),))


@pytest.mark.parametrize("kind", ["static", "dynamic"])
def test_a_body_of_which_nothing_is_left_is_removed(kind):
    world = World()
    body = world.add_body(Box(2, 1), Circle(9, sensor=True), position=(3, 4), angle=0.4, kind=kind)
    hinge = world.add_hinge(body, world.add_body(Circle(1)), (0, 0))
    assert (len(body.carve(Box(2, 1), position=(3, 4), angle=0.4)), body.alive, hinge.alive) == (0, False, False)


def test_a_static_body_stays_one_and_shows_its_islands_holes_and_materials():
    world = World()
    wall = world.add_body(Box(10, 4, friction=0.1), Chain([(-5, 3), (0, 3), (5, 3)]), kind="static")
    wall.carve(Box(2, 9))
    wall.carve(Box(1, 1), position=(3, 0))
    left, right, *chains = wall.shapes
    assert [(shape.area, len(shape.holes), shape.friction) for shape in (left, right)] == [(16, 0, 0.1), (15, 1, 0.1)]
    assert [chain.points for chain in chains] == [((-5, 3), (-1, 3)), ((1, 3), (5, 3))]
    assert world.raycast((3, 0), (9, 0)).point == pytest.approx((3.5, 0))


def test_a_parted_dynamic_body_gives_pieces_that_move_as_it_did_and_keep_its_joints():
    world = World(gravity=(0, 0))
    plank = world.add_body(Box(6, 1), velocity=(1, 0), spin=2, density=2, data="oak")
    hinge, twin = world.add_hinge(None, plank, (2.5, 0)), world.fork()[plank]
    assert list(plank.carve(Box(1, 1), position=(-3, 0))) == [plank]
    assert (plank.mass, *plank.velocity_at((2, 2))) == pytest.approx((11, *twin.velocity_at((2, 2))))
    pieces = plank.carve(Box(1, 2), position=(1, 0))
    left, right = sorted(pieces, key=lambda piece: piece.position.x)
    assert (plank.alive, hinge.b, right.data, (left.mass, right.mass)) == (False, right, "oak", pytest.approx((6, 3)))
    for piece in pieces:
        assert piece.velocity_at((2, 2)) == pytest.approx(twin.velocity_at((2, 2)))


def test_a_carved_body_can_be_sliced_shattered_and_resized():
    world = World(gravity=(0, 0))
    ring = world.add_bodies(Box(2, 2), [(0, 0)], scale=2, spins=1)[0]
    ring.carve(Box(1, 1), position=(1, 0))
    ring.resize(2)
    before, twin = totals([ring]), world.fork()[ring]
    halves = ring.slice((-1, -9), (-1, 9))
    assert sorted((piece.mass, len(piece.shapes[0].holes)) for piece in halves) == [
        (pytest.approx(24), 0),
        (pytest.approx(36), 1),
    ]
    assert totals(halves) == pytest.approx(before, abs=1e-9)
    assert sum(shape.area for piece in twin.shatter(7) for shape in piece.shapes) == pytest.approx(60)


@pytest.mark.parametrize("seed", range(SEEDS // 2))
def test_bodies_in_a_bombardment_never_sink_into_the_ground(seed):
    world, rng = World(), np.random.default_rng(seed)
    ground = hills(world)
    for shape in Box(0.5, 0.4), Circle(0.2), Box(0.8, 0.4, radius=0.1), Capsule((-0.3, 0), (0.3, 0), 0.1):
        world.add_bodies(shape, rng.uniform((-12, 1), (12, 9), (10, 2)), spins=5)
    bodies = world.bodies[1:]
    for x in rng.uniform(-12, 12, 25):
        place = world.raycast((x, 20), (x, -9), ignore=bodies).point
        ground.carve(Circle(rng.uniform(0.3, 1)), position=place)
        world.explode(place, 3, speed=8)
        for position in run(world, 12).bodies[1:].positions:
            assert ground not in world.at(position, reach=0.07)
    assert (bodies.positions[np.abs(bodies.positions[:, 0]) < 19, 1] > -6).all()


def test_a_disabled_body_changes_shape_and_stays_disabled():
    world = World(gravity=(0, 0))
    plank = world.add_body(Box(3, 1), enabled=False)
    plank.resize(2)
    pieces = plank.carve(Box(1, 9))
    assert (pieces.enabled.tolist(), list(run(world, 1).at((2, 0)))) == ([False, False], [])
    pieces.enabled = True
    assert (pieces.mass.tolist(), len(world.at((2, 0)))) == (pytest.approx([5, 5]), 1)
