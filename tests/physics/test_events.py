"""Tests of contact, hit and sensor events, as a game reads them."""

import math

import numpy as np
import pytest

from sandbox import Box, Chain, Circle, Polygon, RemovedError, Segment, SimulationError
from tests.setups import G, add_floor, earth, run, space


def story(world, steps, who=None):
    """Step a world, and return its events as (kind, event) pairs, in the order in which a game should read them."""
    told = []
    for _ in range(steps):
        events = run(world, 1).events
        for kind in ("began", "hits", "ended"):
            listed = getattr(events, kind)
            told += [(kind, event) for event in (listed if who is None else listed.of(who))]
    return told


def kinds(told):
    return [kind for kind, _ in told]


@pytest.mark.parametrize("height", [0.05, 2, 500])
@pytest.mark.parametrize("shape", [Circle(0.5), Box(1, 1)])
def test_landing_is_one_touch_and_one_hit_with_its_speed_and_impulse(shape, height):
    world = earth()
    floor = add_floor(world)
    body = world.add_body(shape, position=(3, 0.5 + height), mass=2)
    told = story(world, 700, floor)
    assert kinds(told) == ["began", "hits"]
    hit, speed = told[1][1], math.sqrt(2 * G * height)
    assert (hit.a, hit.b, told[0][1].sensor) == (floor, body, None)
    assert (*hit.point, *hit.normal) == pytest.approx((3, 0, 0, 1), abs=0.002)
    assert hit.speed == pytest.approx(speed, abs=0.03)
    assert hit.impulse == pytest.approx(2 * speed, abs=2 * G * world.dt)


def test_touch_below_the_bounce_threshold_is_no_hit():
    world = space(bounce_threshold=0.5)
    world.add_bodies(Circle(0.5), [(0, 0), (1.1, 0)], velocities=[(0.3, 0), (0, 0)])
    assert kinds(story(world, 60)) == ["began"]


def test_bounce_begins_and_ends():
    world = space()
    balls = world.add_bodies(Circle(0.5), [(0, 0), (3.3, 0)], velocities=[(50, 0), (0, 0)], restitution=1, mass=1)
    told = story(world, 20, balls[1])
    assert kinds(told) == ["began", "hits", "ended"]
    hit = told[1][1]
    assert (*hit.point, *hit.normal, hit.speed, hit.impulse) == pytest.approx((2.8, 0, -1, 0, 50, 50), abs=0.01)


def test_hit_on_a_jointed_body_is_reported():
    world = space()
    world.add_hinge(None, world.add_body(Box(0.1, 2), tag="door"), (0, 0))
    world.add_body(Circle(0.1), position=(-1, 0.5), velocity=(7, 0))
    assert [event.speed for kind, event in story(world, 12, "door") if kind == "hits"] == [pytest.approx(7, rel=0.01)]


def test_rolling_along_a_chain_is_one_touch():
    world = earth()
    world.add_body(Chain([(x / 4, 0) for x in range(-4, 20)]), kind="static")
    world.add_body(Circle(0.3), position=(0, 0.3), velocity=(3, 0), friction=0)
    assert kinds(story(world, 150)) == ["began", "ended"]


SENSORS = [Box(0.1, 2), Circle(0.05), Segment((0, -1), (0, 1)), Polygon([(0, 0), (0.1, 1), (-0.1, 0), (0.1, -1)])]


@pytest.mark.parametrize("speed", [0.5, 60, 2000])
@pytest.mark.parametrize("shape", SENSORS)
def test_ball_through_a_sensor_begins_once_and_ends_once(shape, speed):
    world = space()
    gate = world.add_body(shape, kind="static", sensor=True)
    places = [(-0.3 - speed * world.dt * k / 20, 0.01) for k in range(20)]
    balls = world.add_bodies(Circle(0.05), places, velocities=(speed, 0), group=1)
    told = story(world, 80, gate)
    for ball in balls:
        assert [(kind, event.sensor) for kind, event in told if event.b == ball] == [("began", shape), ("ended", shape)]
    assert (balls.velocities == (speed, 0)).all()


@pytest.mark.parametrize("restitution", [0, 1])
def test_sensor_feels_the_path_that_was_taken(restitution):
    world = space()
    world.add_body(Box(0.1, 9), kind="static")
    before, behind = world.add_bodies(Box(0.05, 9), [(-0.3, 0), (0.3, 0)], kind="static", sensor=True)
    world.add_body(Circle(0.05), position=(-1.5, 0), velocity=(200, 0), restitution=restitution)
    events = run(world, 1).events
    assert [len(listed.of(sensor)) for sensor in (before, behind) for listed in (events.began, events.ended)] == [
        1,
        1,
        0,
        0,
    ]


@pytest.mark.parametrize("removed", ["ball", "zone"])
@pytest.mark.parametrize("steps", [2, 200])
def test_removal_inside_a_sensor_ends_the_touch_once(removed, steps):
    world = earth()
    add_floor(world)
    zone = world.add_body(Box(4, 4), kind="static", sensor=True, tag="zone")
    ball = world.add_body(Circle(0.1), position=(0, 0.1), tag="ball")
    assert kinds(story(world, steps, "zone")) == ["began"]
    (ball if removed == "ball" else zone).remove()
    world.add_body(Circle(0.1), position=(50, 50), tag="newcomer")
    ((kind, event),) = story(world, 5, "zone")
    assert (kind, event.a, event.b, event.a.tag, event.b.tag) == ("ended", zone, ball, "zone", "ball")


def test_sensor_on_a_body_feels_the_ground_and_says_which_it_is():
    world, foot = earth(), Box(0.5, 0.2, center=(0, -0.6), sensor=True)
    floor = add_floor(world)
    hero = world.add_body(Box(1, 1), foot, position=(0, 0.8), fixed_rotation=True)
    touches = [event for kind, event in story(world, 60, floor) if kind == "began"]
    assert [(event.b, event.sensor) for event in touches] == [(hero, foot), (hero, None)]
    assert hero.position.y == pytest.approx(0.5, abs=0.002)


@pytest.mark.parametrize(
    ("options", "felt"),
    [
        ({}, True),
        ({"kind": "kinematic"}, True),
        ({"kind": "static"}, False),
        ({"sensor": True}, False),
        ({"layer": "ghost"}, False),
    ],
)
def test_what_a_static_sensor_feels(options, felt):
    world = space()
    world.add_body(Circle(1), kind="static", sensor=True, collides_with={"default"})
    world.add_body(Circle(0.1), **options)
    assert kinds(story(world, 100)) == ["began"] * felt


def test_target_hit_twice_in_a_step_can_be_removed_on_each_hit():
    world = space()
    target = world.add_body(Box(1, 1), tag="target")
    balls = world.add_bodies(Circle(0.1), [(-0.7, 0), (0.7, 0)], velocities=[(20, 0), (-20, 0)], tag="ball")
    hits = run(world, 1).events.hits
    assert [len(hits.of(*whom)) for whom in (["target"], ["target", "ball"], [balls, target], ["ball", "ball"])] == [
        2,
        2,
        2,
        0,
    ]
    removals = 0
    for hit in hits.of("target"):
        hit.a.remove()
        removals += 1
    world.add_body(Box(1, 1), tag="newcomer")
    assert (removals, len(world.events.hits), len(world.events.hits.of(balls))) == (1, 2, 0)
    for hit in world.events.hits:
        (hit.a if hit.a.tag == "target" else hit.b).remove()
    assert world.bodies[-1].tag == "newcomer"
    with pytest.raises(RemovedError):
        _ = target.position


def test_events_first_read_after_a_removal_still_name_the_right_body():
    world = space()
    old, _ = world.add_bodies(Circle(1), [(0, 0), (1.9, 0)], tag=["old", "other"])
    world.step()
    old.remove()
    world.add_body(Circle(1), tag="new")
    assert [(event.a, event.a.tag) for event in world.events.began] == [(old, "old")]


def test_advance_keeps_the_events_of_all_its_steps_and_repeats_none():
    world = space()
    world.add_bodies(Box(0.1, 2), [(1, 0), (2, 0), (3, 0)], kind="static", sensor=True)
    world.add_body(Circle(0.05), position=(0.5, 0), velocity=(60, 0))
    assert (world.advance(4 / 60), len(world.events.began)) == (4, 3)
    assert (world.advance(0.001), len(world.events.began)) == (0, 0)


def test_restore_brings_back_the_events_and_a_failed_step_keeps_them():
    world = space()
    balls = world.add_bodies(Circle(0.5), [(0, 0), (1.05, 0)], velocities=[(9, 0), (0, 0)])
    snapshot = run(world, 1).snapshot()
    hits = list(world.events.hits)
    assert not run(world, 3).events.hits
    world.restore(snapshot)
    balls[1].mass = 1e-12
    balls[1].apply_force((1e15, 0))
    with pytest.raises(SimulationError):
        world.step()
    assert len(hits) == 1
    assert world.events.hits == hits


def test_began_less_ended_is_what_touches_in_a_busy_world():
    world, rng, touching = earth(), np.random.default_rng(0), set()
    world.add_body(Chain([(-4, 9), (-2, 0), (0, 0.3), (2, 0), (4, 9)]), kind="static")
    world.add_body(Circle(1.5), position=(0, 2), kind="static", sensor=True)
    for step in range(900):
        if step % 10 == 0 and step < 400:
            shape = [Circle(0.3), Box(0.5, 0.4), Polygon([(0, 0), (0.8, 0), (0.3, 0.3), (0, 0.8)])][step % 3]
            world.add_body(
                shape, position=(rng.uniform(-2, 2), 6), spin=rng.normal(0, 9), restitution=rng.choice([0, 0.6])
            )
        if step % 70 == 69:
            world.bodies[int(rng.integers(2, len(world.bodies)))].remove()
        events = run(world, 1).events
        began, ended = ({frozenset(event[:2]) for event in listed} for listed in (events.began, events.ended))
        assert not began & touching
        assert ended <= began | touching
        touching = (touching | began) - ended
    contacts = world.contacts
    assert set(map(frozenset, zip(contacts.a, contacts.b, strict=True))) <= touching
    world.bodies.remove()
    assert {frozenset(event[:2]) for event in run(world, 1).events.ended} == touching


@pytest.mark.parametrize("speed", [6, 600])
@pytest.mark.parametrize("detectors", [(), ("zone",), ("blade",), ("zone", "blade")])
def test_a_sensor_reports_another_sensor_once_if_either_is_told_to(detectors, speed):
    world = space()
    zone = world.add_body(Box(1, 1), kind="static", sensor=True, tag="zone")
    blade = world.add_body(Circle(0.2), position=(-2, 0), velocity=(speed, 0), sensor=True, tag="blade")
    for body in (zone, blade):
        body.detects_sensors = body.tag in detectors
    told = story(world, 40, zone)
    assert [(kind, touch.b) for kind, touch in told] == [("began", blade), ("ended", blade)] * bool(detectors)
    assert all(touch.sensor in [body.shapes[0] for body in (zone, blade) if body.detects_sensors] for _, touch in told)
    assert blade.velocity == (speed, 0)
