"""Properties that must hold in any world, tested on worlds that Hypothesis generates."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from sandbox import Box, Capsule, Chain, Circle, Polygon, Segment, Vec2
from sandbox.physics.base.coordinates import centers_of_mass
from tests.setups import add_container, earth, run, space


def numbers(low, high):
    return st.integers(0, 1000).map(lambda share: low + (high - low) * share / 1000)


def vectors(most):
    return st.builds(Vec2, numbers(-most, most), numbers(-most, most))


SHAPES = st.sampled_from(
    [
        [Circle(0.4)],
        [Box(0.8, 0.5)],
        [Box(0.9, 0.05)],
        [Capsule((-0.3, 0), (0.3, 0), 0.15)],
        [Polygon([(-0.4, -0.3), (0.4, -0.3), (0, 0.4)])],
        [Polygon([(-0.35, -0.35), (0.35, -0.35), (0.35, 0.35), (0, -0.1), (-0.35, 0.35)])],
        [Circle(0.15, center=(-0.3, 0)), Box(0.4, 0.3, center=(0.2, 0))],
    ]
)
BODY = st.fixed_dictionaries(
    {
        "angle": numbers(-3, 3),
        "velocity": vectors(15),
        "spin": numbers(-30, 30),
        "mass": numbers(0.5, 10),
        "friction": numbers(0, 1),
        "restitution": st.sampled_from([0, 0.5, 1]),
    }
)
BODIES = st.lists(st.tuples(SHAPES, BODY), min_size=2, max_size=12)
JOINTS = {
    "hinge": lambda w, a, b: w.add_hinge(a, b, (a.position + b.position) / 2),
    "limited hinge": lambda w, a, b: w.add_hinge(a, b, (a.position + b.position) / 2, limits=(-0.5, 1), max_torque=2),
    "weld": lambda w, a, b: w.add_weld(a, b),
    "slider": lambda w, a, b: w.add_slider(a, b, (1, 1), limits=(-0.5, 0.5)),
    "wheel": lambda w, a, b: w.add_wheel(a, b, hertz=3),
    "string": lambda w, a, b: w.add_rod(a, b, limits=(0, (a.position - b.position).length + 0.2)),
    "spring": lambda w, a, b: w.add_spring(a, b, hertz=2),
}
LINKS = st.lists(st.sampled_from([None, *JOINTS]), max_size=5)


def populate(world, bodies, links):
    """Add bodies on a grid, apart from each other, and join each to the next by the joint that `links` names."""
    made = [
        world.add_body(*shapes, position=(1 + 1.1 * (k % 6), 1 + 1.1 * (k // 6)), **options)
        for k, (shapes, options) in enumerate(bodies)
    ]
    for name, a, b in zip(links, made, made[1:], strict=False):
        if name:
            JOINTS[name](world, a, b)


@settings(max_examples=150)
@given(BODIES, LINKS)
def test_momentum_is_conserved(bodies, links):
    world = space()
    populate(world, bodies, links)
    bodies = world.bodies
    scale = bodies.mass @ (1 + np.hypot(*bodies.velocities.T))
    before, center = bodies.mass @ bodies.velocities, bodies.mass @ centers_of_mass(world._state, bodies._rows())
    run(world, 60)
    assert bodies.mass @ bodies.velocities == pytest.approx(before, abs=1e-4 * scale)
    assert bodies.mass @ centers_of_mass(world._state, bodies._rows()) == pytest.approx(
        center + before, abs=1e-3 * scale
    )


@settings(max_examples=150)
@given(BODIES, LINKS, st.sampled_from([earth, space]))
def test_energy_is_not_gained_and_nothing_escapes(bodies, links, make):
    world = make()
    add_container(world, 7.5, 4, lid=True)
    populate(world, bodies, links)
    start = world.energy()
    for _ in range(120):
        assert run(world, 1).energy() <= 1.01 * start + 1e-6
    assert (np.abs(world.bodies[1:].positions - (3.75, 2)) < (3.75, 2)).all()


EDITS = {
    "position": vectors(3),
    "velocity": vectors(100),
    "spin": numbers(-100, 100),
    "kind": st.sampled_from(["static", "kinematic", "dynamic"]),
    "mass": numbers(0.01, 100),
    "sensor": st.booleans(),
    "one_way": st.booleans(),
    "fixed_rotation": st.booleans(),
    "surface_speed": numbers(-2, 2),
    "rolling_resistance": numbers(0, 0.5),
    "group": st.integers(0, 1),
}
PICK = st.integers(0, 999)


class Session(RuleBasedStateMachine):
    """Two worlds that receive the same calls.

    One world is also queried, and rewound over every step. Neither may make it differ from the other world.
    """

    def __init__(self):
        super().__init__()
        self.worlds = earth(), earth()
        self.each(lambda world: world.add_body(Chain([(-5, 5), (-3, -3), (0, -3.2), (3, -3), (5, 5)]), kind="static"))

    def each(self, action):
        for world in self.worlds:
            action(world)

    def each_body(self, pick, action):
        self.each(lambda world: world.bodies and action(world, world.bodies[pick % len(world.bodies)]))

    @rule(shapes=SHAPES | st.just([Segment((0, 0), (1, 0))]) | st.just([]), place=vectors(3), options=BODY)
    def add_body(self, shapes, place, options):
        self.each(lambda world: world.add_body(*shapes, position=place, **options))

    @rule(count=st.integers(0, 80), place=vectors(2))
    def add_balls(self, count, place):
        self.each(lambda world: world.add_bodies(Circle(0.1), np.linspace(place, place + (1, 1), count)))

    @rule(place=vectors(2), cloth=st.booleans())
    def add_fabric(self, place, cloth):
        self.each(lambda w: w.add_cloth(place, (1, 1), (4, 4)) if cloth else w.add_rope([place, place + (1, 0)]))

    @rule(
        name=st.sampled_from([*JOINTS, "gear", "pulley"]), first=PICK, second=PICK, strength=st.none() | numbers(1, 500)
    )
    def add_joint(self, name, first, second, strength):
        def join(world, a):
            b = world.bodies[second % len(world.bodies)]
            if a != b and max(a.position.length, b.position.length) < 10:
                more = {
                    "gear": lambda w, a, b: w.add_gear(a, b, -2),
                    "pulley": lambda w, a, b: w.add_pulley(a, b, (0, 20), (1, 20)),
                }
                (JOINTS | more)[name](world, a, b).break_force = strength

        self.each_body(first, join)

    @rule(pick=PICK, edit=st.one_of(*(st.tuples(st.just(name), values) for name, values in EDITS.items())))
    def edit(self, pick, edit):
        def apply(world, body):
            if not (edit[0] in ("velocity", "spin") and body.kind == "static") and (body.mass or edit[0] != "kind"):
                setattr(body, *edit)

        self.each_body(pick, apply)

    @rule(pick=PICK, stride=st.sampled_from([2, 1000]))
    def remove_bodies(self, pick, stride):
        self.each(lambda world: world.bodies[pick % max(len(world.bodies), 1) :: stride].remove())

    @precondition(lambda self: self.worlds[0].joints)
    @rule(pick=PICK)
    def remove_joint(self, pick):
        self.each(lambda world: world.joints[pick % len(world.joints)].remove())

    @rule(pick=PICK, to=vectors(4))
    def grab(self, pick, to):
        self.each_body(pick, lambda w, body: body.kind == "dynamic" and w.grab(body.position, body).move_to(to))

    @rule(steps=st.sampled_from([1, 2, 7, 150]))
    def step(self, steps):
        plain, busy = self.worlds
        run(plain, steps)
        for _ in range(min(steps, 7)):
            busy.raycast((-9, 0), (9, 0))
            snapshot = busy.snapshot()
            run(busy, 2).restore(snapshot)
            busy.step()
        run(busy, max(steps - 7, 0))
        for name in ("began", "ended", "hits", "broken"):
            assert repr(getattr(plain.events, name)) == repr(getattr(busy.events, name))

    @invariant()
    def worlds_agree_and_are_whole(self):
        plain, busy = self.worlds
        assert plain.state_hash() == busy.state_hash()
        assert math.isfinite(busy.energy())
        assert all(joint.b.alive and (joint.a is None or joint.a.alive) for joint in busy.joints)
        assert len(busy.contacts.a) == len(busy.contacts.b) == len(busy.contacts.points)


TestSession = Session.TestCase
TestSession.settings = settings(max_examples=40, stateful_step_count=25)
