"""Tests of the character on uneven ground, where it should never stick, hop or skid.

`TERRAIN_SEEDS=500 pytest tests/physics/test_terrain.py` tries more of the random terrain.
"""

import itertools
import math
import os

import numpy as np
import pytest

from sandbox import Box, Chain, Circle, Polygon, Vec2, World

SEEDS = int(os.environ.get("TERRAIN_SEEDS", 10))
FORMS = ("polygon", "chain", "boxes", "columns", "platform")


class Terrain:
    """Seeded hills and hollows of up to 48 degrees, with low steps and round stones, and a character on them."""

    def __init__(self, seed):
        self.rng = rng = np.random.default_rng(seed)
        self.world = World(dt=float(rng.choice([1 / 30, 1 / 60, 1 / 60, 1 / 120])))
        self.size, self.speed = (rng.uniform(0.3, 1.2), rng.uniform(0.8, 2)), rng.uniform(2, 14)
        self.length = 0.8 * self.speed
        self.has_steps = seed // len(FORMS) % 2
        self.points, self.stones = self.lay_out(self.has_steps)
        self.drift = Vec2(*rng.uniform(-2, 2, 2)) if FORMS[seed % len(FORMS)] == "platform" else Vec2(0, 0)
        self.build(FORMS[seed % len(FORMS)])
        self.hero = self.world.add_character((0, 50), size=self.size, run_speed=self.speed)

    def lay_out(self, has_steps):
        """Return the corners of the surface, and the stones. A step or a stone has level ground on both sides."""
        rng, points, stones, angle = self.rng, [Vec2(-self.length - 6, 0), Vec2(-self.length / 2, 0)], [], 0.0
        longest, sharpest = rng.choice([0.3, 1, 2]), rng.choice([0.15, 0.6, 1.7])
        while points[-1].x < self.length / 2:
            if has_steps and rng.random() < 0.3:
                points.append(points[-1] + (self.size[0] + 0.7, 0))
                rise, angle = rng.uniform(0.02, 0.28), 0.0
                if rng.random() < 0.3:
                    stones.append((points[-1], rise))
                else:
                    points.append(points[-1] + (rise * rng.choice([1e-3, 0.2, 0.7]), rise * rng.choice([-1, 1])))
                points.append(points[-1] + (self.size[0] + 0.7, 0))
            else:
                angle = rng.uniform(max(angle - sharpest, -0.84), min(angle + sharpest, 0.84))
                points.append(points[-1] + Vec2(rng.uniform(0.08, longest), 0).rotated(angle))
        return [*points, points[-1] + (self.length + 6, 0)], stones

    def build(self, form):
        points, floor = self.points, min(point.y for point in self.points) - 1
        edges = list(itertools.pairwise(points))
        if form == "chain":
            shapes = [Chain(points)]
        elif form == "columns":
            shapes = [Polygon([a, (a.x, floor), (b.x, floor), b]) for a, b in edges if b.x - a.x > 0.002]
        elif form == "boxes":
            under = [(b - a, (a + b) / 2 - Vec2(0, 0.01).rotated((b - a).angle)) for a, b in edges]
            shapes = [Box(edge.length, 0.02, center=center, angle=edge.angle) for edge, center in under]
        else:
            shapes = [Polygon([*points, (points[-1].x, floor), (points[0].x, floor)])]
        for shape in shapes + [Circle(radius, center=center) for center, radius in self.stones]:
            self.world.add_body(shape, kind="kinematic" if form == "platform" else "static", velocity=self.drift)

    def height_at(self, x):
        """Return the height of the character's centre when its feet rest on the highest ground under them."""
        (xs, ys), half = np.array(self.points).T, self.size[0] / 2
        heights = [*np.interp([x - half, x + half], xs, ys), *ys[abs(xs - x) <= half]]
        for center, radius in self.stones:
            if (beside := max(abs(center.x - x) - half, 0)) < radius:
                heights.append(center.y + math.sqrt(radius**2 - beside**2))
        return max(heights) + self.size[1] / 2

    def put(self, x, above):
        self.hero.position = self.drift * self.world.time + (x, self.height_at(x) + above)
        self.hero.velocity = self.drift

    def play(self, seconds, run=0):
        """Return, for each step, x and y in the ground's frame, the height above the ground, and `grounded`."""
        rows = []
        for _ in range(round(seconds / self.world.dt)):
            self.hero.move(run)
            self.world.step()
            x, y = self.hero.position - self.drift * self.world.time
            rows.append((x, y, y - self.height_at(x), self.hero.grounded))
        return np.array(rows).T


# Seed 65 has a polygon whose piece touches the surface at one corner, and has its only open face far from there.
@pytest.mark.parametrize("seed", sorted({*range(SEEDS), 65}))
def test_it_crosses_random_terrain_and_stops_on_it(seed):
    terrain = Terrain(seed)
    side, dt = (-1) ** seed, terrain.world.dt
    start, goal = (terrain.points[1].x - 2, terrain.points[-2].x + 2)[::side]
    terrain.put(start, 0.01)
    terrain.play(0.2)
    way = sum((b - a).length for a, b in itertools.pairwise(terrain.points[1:-1])) + 4
    x, y, gap, grounded = terrain.play(way / terrain.speed + 0.3, side)
    assert (x[-1] - goal) * side > 0
    assert (grounded.all(), gap.min() > -0.005) == (True, True)
    # The character is airborne only at a downward ledge, for the one time step in which it crosses the edge.
    assert (np.minimum(gap[1:], np.diff(y)) if terrain.has_steps else gap).max() < 0.01
    assert np.hypot(np.diff(x), np.diff(y))[round(0.15 / dt) :].min() > 0.5 * terrain.speed * dt
    terrain.play(0.15)
    assert np.ptp(terrain.play(0.1)[0]) < 0.002


# These seeds give static ground with no steps.
@pytest.mark.parametrize("seed", [10 * k + k % 4 for k in range(SEEDS // 2)])
def test_it_lands_on_random_terrain_without_a_skid(seed):
    terrain = Terrain(seed)
    start = terrain.rng.uniform(terrain.points[1].x, terrain.points[-2].x)
    terrain.put(start, terrain.rng.uniform(0.5, 4))
    x, _, gap, grounded = terrain.play(0.75)
    assert (x, gap[-1], grounded[-1]) == (pytest.approx(start, abs=0.005), pytest.approx(0, abs=0.001), True)


def play(world, hero, seconds, run=0, jump=False):
    """Return the x and the y of the character after each step."""
    path = []
    for _ in range(round(seconds / world.dt)):
        hero.move(run, jump)
        world.step()
        path.append(hero.position)
    return np.array(path).T


def floored(**settings):
    world = World(**settings)
    world.add_body(Box(100, 1), position=(0, -0.5), kind="static")
    return world


@pytest.mark.parametrize(("form", "side", "speed"), [(Polygon, 1, 6), (Polygon, -1, 12), (Chain, 1, 3)])
def test_it_keeps_its_speed_up_a_slope_that_steepens(form, side, speed):
    world, surface = World(), [(-5, 0), *((x, x * x / 8) for x in np.linspace(0, 4, 13)), (9, 7)]
    corners = surface + [(9, -1), (-5, -1)] * (form is Polygon)
    world.add_body(form([(side * x, y) for x, y in corners]), kind="static")
    x, y = play(world, world.add_character((-2 * side, 0.8), run_speed=speed), 7.5 / speed, side)
    assert np.hypot(np.diff(x), np.diff(y))[10:] == pytest.approx(speed * world.dt, abs=0.005)


@pytest.mark.parametrize(("radius", "run"), [(3, 1), (8, -1)])
def test_it_keeps_to_a_round_hill(radius, run):
    world = floored()
    world.add_body(Circle(radius), position=(0, -0.75 * radius), kind="static")
    x, y = play(world, world.add_character((-run * radius, 0.8)), radius / 2.7, run)
    hill = np.sqrt(np.maximum(radius**2 - np.maximum(abs(x) - 0.3, 0) ** 2, 0)) - 0.75 * radius
    assert y - 0.8 == pytest.approx(np.maximum(hill, 0), abs=0.005)
    assert x[-1] * run > 0.7 * radius


@pytest.mark.parametrize(("rise", "approach"), [(0, 0), (0.002, 0), (0, 2)])
def test_it_does_not_catch_on_the_far_side_of_a_gap(rise, approach):
    world = World()
    world.add_body(Box(4, 1), position=(0, -0.5), kind="static")
    world.add_body(Box(4, 1), position=(4.2 + approach / 3, rise - 0.5), kind="kinematic", velocity=(-approach, 0))
    x, _ = play(world, world.add_character((0, 0.8)), 0.6, 1)
    assert np.diff(x)[10:].min() / world.dt == pytest.approx(6 - approach, abs=0.05)


@pytest.mark.parametrize(("rise", "climbs"), [(0.25, True), (0.4, False)])
@pytest.mark.parametrize("run", [0.2, 1])
def test_a_steep_face_is_a_step_if_it_is_low_enough(rise, climbs, run):
    world = floored()
    world.add_body(Polygon([(0.6, 0), (0.6 + rise / 2, rise), (9, rise), (9, 0)]), kind="static")
    assert play(world, world.add_character((0, 0.8)), 0.7, run)[1, -1] - 0.8 == pytest.approx(rise * climbs, abs=0.005)


def test_it_stops_against_a_heavy_body_at_the_top_of_a_ramp():
    world = floored()
    world.add_body(Polygon([(0, 0), (2, 0), (2, 1.5)]), kind="static")
    world.add_weld(None, world.add_body(Box(1, 4), position=(2.5, 3.5), mass=1000))
    assert play(world, world.add_character((-1.03, 0.8)), 0.9, 1)[1].max() == pytest.approx(2.3, abs=0.01)


@pytest.mark.parametrize(
    ("degrees", "lean", "speed", "dt"), [(30, 0, 6, 1 / 60), (48, 0, 14, 1 / 30), (20, 0.5, 9, 1 / 60)]
)
@pytest.mark.parametrize("side", [1, -1])
def test_it_stops_without_a_hop_where_a_ramp_meets_a_wall(degrees, lean, speed, dt, side):
    world, rise = floored(dt=dt), 2 * math.tan(math.radians(degrees))
    world.add_body(Polygon([(0, 0), (2 * side, 0), (2 * side, rise)]), kind="static")
    wall = world.add_body(
        Polygon([(side * x, y) for x, y in [(2, rise), (2 + 5 * lean, rise + 5), (9, rise + 5), (9, rise)]]),
        kind="static",
    )
    hero = world.add_character((-1.03 * side, 0.8), run_speed=speed)
    x, y = play(world, hero, 0.9, side)
    assert (x[-1], y[-1], y.max()) == pytest.approx((1.7 * side, rise + 0.8, rise + 0.8), abs=0.005)
    assert (wall in world.contacts.a or wall in world.contacts.b) == (lean == 0), "it presses only on an upright wall"


def test_running_into_a_wall_is_a_hit_at_its_speed():
    world = floored()
    wall, hero, speeds = world.add_body(Box(1, 4), position=(3, 2), kind="static"), world.add_character((0, 0.8)), []
    for _ in range(40):
        play(world, hero, world.dt, 1)
        speeds += [hit.speed for hit in world.events.hits.of(wall)]
    assert speeds[0] == pytest.approx(6, rel=0.01)


@pytest.mark.parametrize(("left", "right", "run"), [(60, 60, 0), (55, 80, 1), (70, 90, 0), (70, 90, 1)])
def test_it_jumps_out_from_between_two_steep_faces(left, right, run):
    world = World()
    for side, degrees in ((-1, left), (1, right)):
        top = side * 6 / math.tan(math.radians(degrees))
        world.add_body(Polygon([(0, 0), (top, 6), (side * 9, 6), (side * 9, 0)]), kind="static")
    hero = world.add_character((-0.35, 3))
    play(world, hero, 0.7)
    rest = play(world, hero, 0.1, run)[1, -1]
    assert hero.grounded
    assert play(world, hero, 0.5, jump=True)[1].max() - rest == pytest.approx(2, rel=0.02)


def test_neither_one_steep_face_nor_a_shaft_is_ground():
    world = World()
    world.add_body(Box(40, 1, center=(0, -0.5)), angle=1, kind="static")
    world.add_bodies(Box(1, 40), [(49.201, 0), (50.799, 0)], kind="static")
    for hero in (world.add_character((0, 1.3)), world.add_character((50, 0))):
        assert not any(play(world, hero, world.dt).size and hero.grounded for _ in range(20))


@pytest.mark.parametrize(
    ("degrees", "height", "dt", "lift"),
    [(35, 4, 1 / 60, 0), (-48, 15, 1 / 30, 0), (10, 1, 1 / 144, 0), (40, 4, 1 / 60, 3), (-30, 4, 1 / 60, -2)],
)
def test_it_stays_where_it_lands_on_a_slope_and_hits_it_as_hard(degrees, height, dt, lift):
    world, angle = World(dt=dt), math.radians(degrees)
    world.add_body(
        Box(60, 1, center=(0, -0.5)), angle=angle, kind="kinematic" if lift else "static", velocity=(0, lift)
    )
    hero, speeds = world.add_character((0, height + 0.8 + 0.3 * abs(math.tan(angle)))), []
    for _ in range(round((math.sqrt(height / 12.5) + 0.3) / dt)):
        assert play(world, hero, dt)[0, 0] == pytest.approx(0, abs=0.005)
        speeds += [hit.speed for hit in world.events.hits]
    assert speeds == pytest.approx([math.sqrt(2 * 25 * height + lift**2) * math.cos(angle)], rel=0.04)


def test_it_lands_running_on_a_slope_and_bounces_off_a_bouncy_one():
    world = World()
    slope = world.add_body(Box(60, 1, center=(0, -0.5)), angle=0.6, kind="static")
    hero = world.add_character((0, 5))
    hero.velocity = (6, 0)
    assert np.diff(play(world, hero, 0.8, 1)[0]).min() / world.dt == pytest.approx(6 * math.cos(0.6), rel=0.02)
    slope.restitution, hero.air_control, hero.position, hero.velocity = 1, 0, (0, 5), (0, 0)
    play(world, hero, 0.65)
    assert hero.velocity.x == pytest.approx(-math.sqrt(50 * (4.2 - 0.3 * math.tan(0.6))) * math.sin(1.2), rel=0.04)


@pytest.mark.parametrize("speed", [2, 12])
@pytest.mark.parametrize("how", ["velocity", "impulse"])
def test_a_tap_cuts_the_jump_but_not_a_launch_during_it(speed, how):
    world = floored()
    hero = world.add_character((0, 0.8))
    play(world, hero, 0.05)
    play(world, hero, world.dt, jump=True)
    start = play(world, hero, 0.05)[1, -1]
    if how == "velocity":
        hero.velocity = (0, speed)
    else:
        hero.apply_impulse((0, hero.mass * (speed - hero.velocity.y)))
    assert play(world, hero, 0.55)[1].max() - start == pytest.approx(speed**2 / 50, abs=0.02)


def test_a_dash_sideways_leaves_a_tapped_jump_short():
    def height(dash):
        world = floored()
        hero = world.add_character((0, 0.8))
        play(world, hero, 0.05)
        play(world, hero, world.dt, jump=True)
        hero.velocity += (dash, 0)
        return play(world, hero, 0.3)[1].max() - 0.8

    assert height(10) == pytest.approx(height(0), abs=1e-3)
