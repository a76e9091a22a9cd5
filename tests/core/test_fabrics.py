"""Tests of fabrics: stiffness, winches, cuts, tears, pins and soft bodies."""

import math

import numpy as np
import pytest

from sandbox import Box, Capsule, Circle, Polygon, Vec2
from tests.core.test_surfaces import U
from tests.setups import G, add_container, add_floor, earth, run, space, speeds


def hung(world, mass=10, **options):
    load = world.add_body(Circle(0.1), position=(0, -4), mass=mass, drag=2)
    return load, world.add_rope([(0, 0), (0, -4)], end=load, mass=0.05, **options)


def test_winch_lifts_and_lowers_its_load():
    world = earth()
    load, rope = hung(world)
    for speed in (-1, 2):
        for _ in range(120):
            rope.length += speed * world.dt
            world.step()
        assert load.position.y == pytest.approx(-rope.length, abs=0.01)
    run(world, 60)
    assert rope.tension == pytest.approx(10.05 * G, rel=0.01)


def hoist(world, kind, lift):
    if kind == "rod":
        return world.add_rod(None, lift, anchor_a=(0, 30))
    if kind == "pulley":
        post = world.add_body(position=(5, 0), kind="static")
        return world.add_pulley(lift, post, (0, 30), (5, 30))
    return world.add_rope([(0, 30), (0, 3)], end=lift, bend=1.0 if kind == "stiff rope" else None)


@pytest.mark.parametrize("kind", ["rope", "stiff rope", "rod", "pulley"])
def test_a_steady_winch_carries_what_rides_on_its_load_and_one_change_of_length_flings_nothing(kind):
    world = earth()
    lift = world.add_body(Box(3, 0.3), mass=200, fixed_rotation=True)
    winch, crate = hoist(world, kind, lift), world.add_body(Box(0.5, 0.5), position=(1, 0.4), mass=10)
    for _ in range(180):
        winch.length -= 2 * world.dt
        world.step()
    assert (lift.velocity.y, crate.velocity.y, lift.position.y) == pytest.approx((2, 2, 6), abs=0.02)
    assert crate.position.y - lift.position.y == pytest.approx(0.4, abs=0.005)
    crate.remove()
    run(world, 120)
    winch.length -= 0.2
    assert max(run(world, 1).bodies[0].position.y for _ in range(40)) == pytest.approx(6.2, abs=0.02)


def test_a_towed_wheel_rolls():
    world = earth()
    world.add_body(Box(99, 1), position=(0, -0.5), kind="static")
    wheel = world.add_body(Circle(0.5), position=(10, 0.5), mass=20, rolling_resistance=0.05)
    tow = world.add_rod(None, wheel, anchor_a=(0, 0.5), limits=(0, 10))
    for _ in range(180):
        tow.length -= world.dt
        world.step()
    assert (wheel.velocity.x, wheel.spin) == pytest.approx((-1, 2), abs=0.02)


@pytest.mark.parametrize("segments", [4, 60])
def test_elastic_rope_stretches_by_its_stiffness_and_never_pushes(segments):
    world = earth()
    load, rope = hung(world, stiffness=200, segments=segments)
    run(world, 500)
    assert (load.position.y, rope.stiffness) == pytest.approx((-4.5, 200), abs=0.01)
    rope.stiffness = None
    run(world, 60)
    assert load.position.y == pytest.approx(-4, abs=0.002)
    rope.stiffness, load.drag, load.velocity = 200, 0, (0, 4)
    run(world, 24)
    assert load.position.y == pytest.approx(-3.2, abs=0.03)


@pytest.mark.parametrize("segments", [20, 60])
def test_stiff_rope_droops_as_a_beam(segments):
    world = earth()
    rope = world.add_rope([(-1 / segments, 0), (1, 0)], segments=segments + 1, end="free", bend=5, mass=0.2, drag=6)
    rope.pin(1)
    run(world, 300)
    assert -rope[-1].position.y == pytest.approx(0.2 * G / (8 * 5), rel=0.15)


def test_rope_snaps_once_at_its_break_force():
    world = earth()
    load, rope = hung(world, break_force=150)
    assert not any(run(world, 1).events.broken for _ in range(60))
    load.mass = 20
    assert sum(len(run(world, 1).events.broken.of(rope)) for _ in range(60)) == 1
    assert load.position.y < -6


@pytest.mark.parametrize("make", ["rope", "stiff rope", "cloth", "large cloth", "stiff cloth"])
def test_cut_makes_one_event_a_link_and_the_freed_part_falls_freely(make):
    world, side = earth(), 40 if make == "large cloth" else 8
    if "rope" in make:
        fabric, links = world.add_rope([(0.5, 0), (0.5, -2)], end="free", bend=1 if "stiff" in make else None), 1
    else:
        extra = {"shear": 50, "bend": 0.01} if "stiff" in make else {}
        fabric, links = world.add_cloth((0, 0), (1, 2), (side, side), **extra), side + 14 * len(extra) // 2
    run(world, 30)
    before, freed = fabric.velocities, fabric[fabric.positions[:, 1] < -1.03]
    assert world.cut((-5, -1.03), (5, -1.03)) == links
    assert (fabric.velocities == before).all()
    start = freed.velocities.mean(axis=0)
    assert [len(run(world, 1).events.broken) for _ in range(60)] == [links] + [0] * 59
    assert freed.velocities.mean(axis=0) - start == pytest.approx((0, -G), abs=0.01)
    assert "rope" in make or len(fabric.triangles) == 2 * (side - 1) * (side - 2)


def test_cut_through_a_particle_or_past_the_end_of_the_blade():
    world = earth()
    world.add_rope([(0, 0), (0, -2)], segments=2)
    assert (world.cut((1, -0.5), (0.1, -0.5)), world.cut((0, 0), (0, 0)), world.cut((-1, -1), (1, -1))) == (0, 0, 1)


def hanging_length(side, **options):
    world = earth()
    cloth = world.add_cloth((0, 0), (2, 2), (side, side), pins=range(side), mass=1, drag=4, **options)
    run(world, 300)
    return -cloth.positions[-side:, 1].mean()


@pytest.mark.parametrize("side", [20, 60])
@pytest.mark.parametrize(("stretch", "length"), [(None, 2), (10, 2.5), (100, 2.05)])
def test_cloth_hangs_to_the_same_length_at_any_resolution(side, stretch, length):
    assert hanging_length(side, stretch=stretch) == pytest.approx(length, rel=0.01)


@pytest.mark.parametrize("side", [10, 30])
def test_cloth_skews_by_its_shear_stiffness(side):
    """The bottom edge is pinned to a bar that cannot rotate, so the cloth is in simple shear."""
    world = earth()
    cloth = world.add_cloth((0, 0), (4, 1), (side, side), pins=range(side), shear=50, drag=6, gravity_scale=0)
    bar = world.add_body(position=(2, -1), mass=1, drag=6)
    cloth.pin(range(-side, 0), to=bar)
    for _ in range(240):
        bar.apply_force((10, 0))
        world.step()
    assert bar.position.x - 2 == pytest.approx(10 / 4 / 50, rel=0.1)


def cantilever(world, side):
    pins, pitch = [row * (side + 2) + column for row in range(4) for column in (0, 1)], 1 / side
    cloth = world.add_cloth((-pitch, 0), (1 + pitch, 0.5), (side + 2, 4), pins=pins, bend=2, mass=0.05, drag=6)
    return cloth[side + 1]


@pytest.mark.parametrize(("side", "substeps"), [(8, 8), (16, 32)])
def test_threads_of_a_cloth_droop_as_a_beam(side, substeps):
    world = earth(substeps=substeps)
    tip = cantilever(world, side)
    run(world, 400)
    assert -tip.position.y == pytest.approx(0.05 * G / (8 * 2 * 0.5), rel=0.25)


def test_cloth_too_stiff_for_its_mesh_says_how_many_substeps_it_needs():
    with pytest.warns(UserWarning, match="bend is too stiff .* substeps=32"):
        cantilever(earth(), 16)


@pytest.mark.parametrize("side", [8, 40])
def test_cloth_tears_only_when_pulled_hard(side):
    world = earth()
    cloth = world.add_cloth((0, 0), (2, 2), (side, side), pins=range(side), mass=1, break_force=8)
    assert not any(run(world, 1).events.broken for _ in range(90))
    corner = cloth[-1]
    world.grab(corner.position).move_to((4, -6))
    assert sum(len(run(world, 1).events.broken) for _ in range(120)) > 0
    assert corner.position.y < -5


@pytest.mark.parametrize("side", [6, 40])
@pytest.mark.parametrize("how", ["body", "kinematic pins"])
def test_cloth_follows_its_pins(how, side):
    world = earth()
    cloth = world.add_cloth((0, 0), (1, 1), (side, side), drag=3)
    if how == "body":
        rail = world.add_body(Box(1.2, 0.1), position=(0.5, 0), kind="kinematic", velocity=(1, 0))
        cloth.pin([0, side - 1], to=rail)
    else:
        pins = cloth[[0, side - 1]]
        pins.kind, pins.velocities = "kinematic", (1, 0)
    run(world, 300)
    assert cloth.velocities.mean(axis=0) == pytest.approx((1, 0), abs=0.02)
    cloth.unpin([0, side - 1])
    run(world, 60)
    assert cloth.positions[:, 1].mean() < -1.5


def misshapenness(body, rest):
    """Return the maximum distance of a particle from its place in the best-fitting rigid copy of the rest shape."""
    now, then = ((points - points.mean(axis=0)) @ (1, 1j) for points in (body.positions, rest))
    fit = now @ then.conj()
    return np.abs(now - then * fit / abs(fit)).max()


@pytest.mark.parametrize(
    "shape", [Circle(0.5), Box(1, 0.6), Capsule((-0.5, 0), (0.5, 0), 0.3), Polygon(np.divide(U, 2))]
)
def test_soft_body_fills_its_shape_lands_and_recovers(shape):
    world = earth()
    add_floor(world)
    body = world.add_soft_body(shape, position=(0, 4), density=3)
    rest, area, radius = body.positions, body.area, body[0].shapes[0].radius
    assert body.mass == pytest.approx(3 * shape.area)
    assert area + body.length * radius + math.pi * radius**2 == pytest.approx(shape.area, rel=0.04)
    worst = max(misshapenness(run(world, 1) and body, rest) for _ in range(120))
    run(world, 400)
    assert worst > 0.08
    assert misshapenness(body, rest) < 0.05
    assert speeds(body).max() < 0.02


@pytest.mark.parametrize(("crate", "landing"), [(1, 0), (3, 0), (10, 120)])
def test_soft_ball_under_crates_keeps_its_area_and_recovers(crate, landing):
    """The heaviest stack has 64 times the ball's mass. Under that stack, the area is checked only after the landing."""
    world = earth()
    add_container(world, 1.6, 9, friction=0)
    ball = world.add_soft_body(Circle(0.5), position=(0.8, 0.5))
    area, rest = ball.area, run(world, 120) and ball.positions
    crates = world.add_bodies(Box(1.55, 0.6), [(0.8, 1.5 + 0.65 * k) for k in range(5)], mass=crate)
    run(world, landing)
    for _ in range(300):
        run(world, 1)
        assert ball.area == pytest.approx(area, rel=0.1)
    assert np.ptp(ball.positions[:, 1]) < 0.95 * np.ptp(rest[:, 1])
    crates.remove()
    run(world, 400)
    assert misshapenness(ball, rest) < 0.03


def test_soft_bodies_bounce_off_each_other_and_keep_their_momentum():
    world = space()
    left, right = (world.add_soft_body(Circle(0.5), position=(x, 0.1 * x), velocity=(-6 * x - 1, 0)) for x in (-1, 1))
    run(world, 90)
    centers = [Vec2(*body.positions.mean(axis=0)) for body in (left, right)]
    assert centers[1].x - centers[0].x > 1.2
    assert world.bodies.velocities.mean(axis=0) == pytest.approx((-1, 0), abs=1e-3)


def test_pile_of_soft_bodies_stays_apart():
    import shapely

    world = earth()
    add_container(world, 2.4, 20)
    shapes = [Circle(0.5), Box(0.9, 0.7), Polygon([(-0.5, -0.3), (0.5, -0.3), (0, 0.6)])]
    bodies = [world.add_soft_body(shapes[k % 3], position=(0.7 + k % 2, 1 + 1.2 * k), angle=k) for k in range(9)]
    for _ in range(30):
        run(world, 10)
        outlines = [shapely.Polygon(body.positions) for body in bodies]
        assert all(outline.is_valid for outline in outlines)
        assert shapely.union_all(outlines).area == pytest.approx(sum(outline.area for outline in outlines), rel=1e-3)


def test_cut_soft_body_goes_limp():
    world = earth()
    add_floor(world)
    ball = world.add_soft_body(Circle(0.5), position=(0, 0.5))
    world.cut((0, 0.6), (0.01, 2))
    run(world, 200)
    assert (ball.hertz, len(ball.triangles)) == (0, 0)
    assert ball.positions[:, 1].max() < 0.2
