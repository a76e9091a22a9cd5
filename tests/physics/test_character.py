"""Tests of the character controller."""

import math

import numpy as np
import pytest

from sandbox import Box, Chain, Polygon, RemovedError, World

HALF = 0.8


def standing(**options):
    world = World(**options.pop("settings", {}))
    world.add_body(Box(400, 1), position=(0, -0.5), kind="static")
    hero = world.add_character((0, HALF), **options)
    play(world, hero, 5)
    return world, hero


def play(world, hero, steps, run=0.0, jump=False, each=lambda: None):
    """Step a character, and return arrays of the x of its centre, the y of its feet, and whether it was grounded."""
    rows = []
    for _ in range(steps):
        each()
        hero.move(run, jump)
        world.step()
        rows.append((hero.position.x, hero.position.y - HALF, hero.grounded))
    return np.array(rows).T


def ramp(world, degrees, height=3.0):
    """Add a ramp that rises from x = 2, runs level for 3 m and descends. Return the x of its far end."""
    reach = height / math.tan(math.radians(degrees))
    points = [(2, 0), (2 + reach, height), (5 + reach, height), (5 + 2 * reach, 0)]
    world.add_body(Polygon(points), kind="static")
    return points[-1][0]


@pytest.mark.parametrize(("height", "time"), [(0.5, 0.2), (2, 0.4), (4.5, 0.3), (10, 1.5)])
@pytest.mark.parametrize("settings", [{}, {"substeps": 1}, {"dt": 1 / 144, "gravity": (0, -30)}], ids=str)
@pytest.mark.parametrize("run", [0, 1])
def test_it_jumps_as_high_and_as_long_as_it_is_asked_to(height, time, settings, run):
    world, hero = standing(jump_height=height, time_to_apex=time, settings=settings)
    _, y, grounded = play(world, hero, int(2.3 * time / world.dt), run, jump=True)
    assert y.max() == pytest.approx(height, rel=0.02)
    assert (y.argmax() + 1) * world.dt == pytest.approx(time, abs=world.dt)
    assert (grounded[0], grounded[-1]) == (False, True), "holding the key must not jump again"


def test_a_shorter_press_gives_a_lower_jump():
    heights = []
    for held in (1, 6, 12, 40):
        world, hero = standing()
        heights.append(max(play(world, hero, held, jump=True)[1].max(), play(world, hero, 50)[1].max()))
    assert heights == sorted(set(heights))
    assert (heights[0], heights[-1]) == (pytest.approx(0.35 * 2, abs=0.15), pytest.approx(2, rel=0.02))


def test_it_reaches_its_speed_in_its_time_stops_and_sleeps():
    world, hero = standing(run_speed=8, time_to_speed=0.2)
    play(world, hero, 6, 1)
    assert hero.velocity.x == pytest.approx(4, 1e-3)
    play(world, hero, 20, 0.75)
    assert hero.velocity.x == pytest.approx(6, 1e-3)
    play(world, hero, 90)
    assert (hero.velocity.length < 1e-3, hero.awake, hero.grounded) == (True, False, True)
    assert hero.move(jump=True)


@pytest.mark.parametrize(("late", "jumps"), [(0, True), (5, True), (7, False)])
def test_coyote_time(late, jumps):
    world = World()
    world.add_body(Box(2, 1), position=(0, -0.5), kind="static")
    hero = world.add_character((0, HALF), coyote_time=0.1)
    play(world, hero, 2)
    while hero.grounded:
        play(world, hero, 1, 1)
    play(world, hero, late, 1)
    assert hero.move(1, True) == jumps
    play(world, hero, 1)
    assert not hero.move(1, True), "it gives no second jump"


@pytest.mark.parametrize(("early", "jumps"), [(1, True), (6, True), (8, False)])
def test_jump_buffer(early, jumps):
    world, hero = standing(jump_buffer=0.1)
    hero.position = (0, 4)
    play(world, hero, 2)
    fork = world.fork()
    landing = int(play(fork, fork[hero], 60)[2].argmax()) + 1
    play(world, hero, landing - early)
    assert (play(world, hero, early + 20, jump=True)[1][-1] > 1) == jumps


@pytest.mark.parametrize("degrees", [10, 30, 45])
def test_it_runs_over_a_hill_without_leaving_it_and_stands_still_on_it(degrees):
    world, hero = standing(run_speed=8)
    end = ramp(world, degrees)
    play(world, hero, 27, 1)
    play(world, hero, 20)
    x, y, _ = play(world, hero, 60)
    assert (y[0] > 0.1, np.ptp(x) < 1e-3) == (True, True)
    x, y, grounded = play(world, hero, int(12 * end), 1)
    assert (x[-1] > end, y.max() < 3.02, grounded.all()) == (True, True, True)


@pytest.mark.parametrize("degrees", [55, 70, 85])
def test_it_can_neither_walk_nor_jump_up_a_slope_beyond_its_limit(degrees):
    world, hero = standing(jump_height=1)
    ramp(world, degrees, 6)
    assert play(world, hero, 90, 1)[1].max() < 0.05
    assert max(play(world, hero, 10, 1, jump=bool(k % 2))[1].max() for k in range(30)) < 1.1
    hero.max_slope = 1.49
    assert play(world, hero, 120, 1)[1].max() > 3


@pytest.mark.parametrize(("rise", "climbs"), [(0.05, True), (0.29, True), (0.33, False)])
@pytest.mark.parametrize("run", [0.1, 1])
def test_it_walks_up_and_down_steps(rise, climbs, run):
    world, hero = standing(step_height=0.3)
    for k in range(4):
        world.add_body(Box(6 - 1.4 * k, rise), position=(3.5, rise * (k + 0.5)), kind="static")
    x, y, grounded = play(world, hero, int(80 / run), run)
    assert y.max() == pytest.approx(4 * rise * climbs, abs=0.01)
    assert x[-1] == pytest.approx(7.6 if climbs else 0.2, abs=0.4)
    assert grounded.all()


def test_it_does_not_step_up_into_a_gap_too_low_for_it():
    world, hero = standing()
    world.add_body(Box(2, 0.2, center=(0, 0.1)), Box(2, 1, center=(0, 2.2)), position=(2, 0), kind="static")
    x, y, _ = play(world, hero, 60, 1)
    assert (x[-1], y.max()) == (pytest.approx(0.7, abs=0.01), pytest.approx(0, abs=0.01))


def test_it_does_not_snag_on_tiles_or_cling_to_a_wall():
    world = World()
    world.add_bodies(Box(1, 1), [(x, -0.5) for x in range(12)] + [(12, y) for y in range(9)], kind="static")
    hero = world.add_character((0, HALF))
    x, _, _ = play(world, hero, 130, 1)
    assert np.diff(x[20:100]) == pytest.approx(0.1, abs=1e-3)
    _, y, grounded = play(world, hero, 55, 1, jump=True)
    assert (y.max(), grounded[-1]) == (pytest.approx(2, rel=0.02), True)


@pytest.mark.parametrize("how", ["velocity", "move_to before", "move_to after"])
def test_it_rides_a_platform_that_turns_about_abruptly(how):
    world = World()
    lift = world.add_body(Box(3, 0.4), position=(0, -0.2), kind="kinematic")
    hero = world.add_character((0, HALF))
    play(world, hero, 5)
    for step in range(200):
        velocity = np.array([(3, 2), (-3, -3), (0, 0), (2, -2)][step // 25 % 4])
        if how == "velocity":
            lift.velocity = velocity
        if how == "move_to before":
            lift.move_to(lift.position + velocity * world.dt)
        hero.move()
        if how == "move_to after":
            lift.move_to(lift.position + velocity * world.dt)
        world.step()
        assert hero.position - lift.position == pytest.approx((0, 1), abs=0.02 if how != "move_to after" else 0.2)
        assert hero.ground == lift


def test_a_jump_on_a_conveyor_or_a_raft_keeps_its_speed():
    world = World()
    world.add_body(Chain([(-50, 0), (50, 0)]), kind="static", surface_speed=2)
    hero = world.add_character((0, HALF))
    play(world, hero, 20)
    assert np.diff(play(world, hero, 70, jump=True)[0]) == pytest.approx(2 / 60, abs=1e-4)


@pytest.mark.parametrize(("of_shape", "of_body"), [(2, 0), (0, 2)])
def test_it_lands_on_a_sloping_conveyor_alike_whether_the_shape_or_the_body_sets_the_speed(of_shape, of_body):
    def path(belt, surface_speed):
        world = World()
        world.add_body(belt, angle=0.3, kind="static", surface_speed=surface_speed)
        return play(world, world.add_character((0, 2)), 40)

    expected = path(Box(60, 0.2), of_shape)
    assert path(Box(60, 0.2, surface_speed=of_shape), of_body) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(("mass", "moves"), [(20, True), (200, True), (2000, False)])
def test_it_pushes_what_it_is_strong_enough_to(mass, moves):
    world, hero = standing()
    crate = world.add_body(Box(1, 1), position=(1, 0.5), mass=mass)
    play(world, hero, 90, 1)
    assert (crate.position.x > 4) if moves else (crate.position.x < 1.05)


@pytest.mark.parametrize("tilt", [0, 0.4])
def test_it_weighs_what_it_should(tilt):
    world = World()
    plank = world.add_body(Box(4, 0.2), angle=tilt, mass=10)
    scale = world.add_weld(None, plank)
    hero = world.add_character((0, 1.1), mass=80)
    play(world, hero, 28)
    assert scale.force == pytest.approx(90 * 9.81, rel=0.01)


def test_one_way_ledges_are_jumped_through_stood_on_and_dropped_through():
    world, hero = standing()
    ledge = world.add_body(Box(4, 0.2), position=(3, 1.4), kind="static", one_way=True)
    assert play(world, hero, 35, 1)[1].max() < 0.01
    play(world, hero, 60, jump=True)
    assert hero.ground == ledge
    hero.drop_through()
    assert play(world, hero, 40)[1][-1] == pytest.approx(0, abs=0.01)


def test_it_ignores_what_it_does_not_collide_with_and_can_be_thrown():
    world, hero = standing(collides_with={"default"})
    world.add_body(Box(1, 0.2), position=(2, 0.1), kind="static", layer="decoration")
    world.add_body(Box(1, 0.2), position=(4, 0.1), kind="static", sensor=True)
    assert play(world, hero, 60, 1)[1].max() < 0.01
    hero.velocity = (15, 5)
    assert play(world, hero, 12, 1)[1][-1] == pytest.approx(5 * 0.2 - 25 * 0.2**2 / 2, abs=0.02)
    assert hero.velocity.x == pytest.approx(15)


def test_its_state_is_part_of_the_worlds():
    world, hero = standing()
    play(world, hero, 5, 1, jump=True)
    snapshot, fork = world.snapshot(), world.fork()
    future = play(world, hero, 40, -1).tolist()
    assert play(fork, fork[hero], 40, -1).tolist() == future
    world.restore(snapshot)
    assert play(world, hero, 40, -1).tolist() == future
    hero.remove()
    with pytest.raises(RemovedError):
        hero.move()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"jump_height": 0}, "jump_height must be positive"),
        ({"run_sped": 1}, 'mean "run_speed"'),
        ({"max_slope": 45}, "max_slope"),
    ],
)
def test_bad_options_are_named(options, message):
    world = World()
    with pytest.raises((TypeError, ValueError), match=message):
        world.add_character(**options)
    assert world.state_hash() == World().state_hash()


@pytest.mark.parametrize("side", [-1, 1])
def test_a_character_reports_the_wall_that_it_touches_and_can_jump_off_it(side):
    world, hero = standing()
    wall = world.add_body(Box(1, 20), position=(2 * side, 0), kind="static")
    assert (hero.wall, hero.wall_side) == (None, 0)
    play(world, hero, 30, run=side)
    play(world, hero, 20, jump=True)
    assert (hero.wall, hero.wall_side, hero.grounded) == (wall, side, False)
    hero.jump()
    hero.velocity = (-6 * hero.wall_side, hero.velocity.y)
    _, feet, _ = play(world, hero, 25, run=-side, jump=True)
    assert (hero.wall, hero.wall_side) == (None, 0)
    assert feet.max() > 3.8


@pytest.mark.parametrize(("degrees", "is_wall"), [(30, False), (70, True)])
def test_only_a_slope_too_steep_to_walk_on_is_a_wall(degrees, is_wall):
    world, hero = standing()
    ramp(world, degrees)
    world.add_body(Box(1, 9), position=(1.5, 0), kind="static", sensor=True)
    sides = set()
    play(world, hero, 45, run=1, each=lambda: sides.add(hero.wall_side))
    assert sides == {0, int(is_wall)}


def test_a_disabled_character_touches_nothing():
    world, hero = standing()
    world.add_body(Box(1, 9), position=(0.8, 0), kind="static")
    assert (hero.wall_side, hero.grounded) == (1, True)
    hero.enabled = False
    assert (hero.wall_side, hero.grounded, hero.move(1, True)) == (0, False, False)


@pytest.mark.parametrize(("slips", "friction", "grip"), [(False, 0.03, 1), (True, 0.03, 0.05), (True, 2, 1)])
def test_a_character_that_slips_starts_and_stops_in_proportion_to_the_friction_of_the_shape_below(
    slips, friction, grip
):
    world = World()
    world.add_body(Box(400, 1, friction=friction), position=(0, -0.5), kind="static")
    hero = world.add_character((0, HALF), slips=slips)
    play(world, hero, 5)
    play(world, hero, 6, run=1)
    assert hero.velocity.x == pytest.approx(grip * 50 * 0.1, rel=0.01)
    start = play(world, hero, 150, run=1)[0][-1]
    assert play(world, hero, 150)[0][-1] - start == pytest.approx(6**2 / (2 * grip * 50), abs=0.03)
    assert hero.slips is slips


@pytest.mark.parametrize(("friction", "acceleration"), [(0, 9.81 * math.sin(0.3)), (0.2, 0)])
def test_a_character_that_slips_slides_down_an_icy_slope(friction, acceleration):
    world = World()
    world.add_body(Box(100, 1), angle=-0.3, kind="static", friction=friction)
    hero = world.add_character((0, 1.45), slips=True)
    play(world, hero, 20)
    before = hero.velocity.length
    assert play(world, hero, 60)[2].all()
    assert hero.velocity.length - before == pytest.approx(acceleration, abs=0.03)
    assert acceleration or before < 1e-3
