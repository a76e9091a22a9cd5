"""Bodies at rest fall asleep, and anything that could move them wakes them."""

import numpy as np
import pytest

from sandbox import Box, Circle, Vec2
from tests.setups import G, add_floor, earth, pit, pyramid, run, space


@pytest.fixture
def stack():
    """Return a world, a table and four sleeping boxes: three stacked on that table, and one on a distant table."""
    world = earth()
    tables = world.add_bodies(Box(4, 1), [(0, -0.5), (50, -0.5)], kind="static")
    boxes = world.add_bodies(Box(1, 1), [(0, 0.5), (0, 1.5), (0, 2.5), (50, 0.5)])
    assert not run(world, 120).bodies.awake.any()
    return world, tables[0], boxes


def assign(name, value, who="table"):
    return lambda world, table, boxes: setattr({"table": table, "box": boxes[0], "world": world}[who], name, value)


def kinematic_push(world, table, boxes):
    world.add_body(Box(1, 1), position=(-1.2, 0.6), kind="kinematic", velocity=(1, 0))


def relay(world, table, boxes):
    """Shoot a bullet at a ball, which then reaches the stack within the same step."""
    world.add_bodies(Circle(0.1), [(-2.5, 2.5), (-2, 2.5)], velocities=[(300, 0), (0, 0)], restitution=1)


WAKERS = {
    "floor removed": lambda world, table, boxes: table.remove(),
    "floor moved away": assign("position", (0, -20)),
    "floor moved in": assign("position", (0, -0.2)),
    "floor tilted": assign("angle", 0.3),
    "floor made dynamic": assign("kind", "dynamic"),
    "floor made a conveyor": assign("surface_speed", 2),
    "floor made a sensor": assign("sensor", True),
    "floor filtered out": assign("collides_with", set()),
    "lowest box removed": lambda world, table, boxes: boxes[0].remove(),
    "lowest box moved": assign("position", (9, 0), "box"),
    "velocity": assign("velocity", (9, 0), "box"),
    "spin": assign("spin", 20, "box"),
    "gravity scale": assign("gravity_scale", -9, "box"),
    "gravity": assign("gravity", (0, 5), "world"),
    "force": lambda world, table, boxes: boxes[2].apply_force((300, 0)),
    "torque": lambda world, table, boxes: boxes[2].apply_torque(300),
    "impulse": lambda world, table, boxes: boxes[2].apply_impulse((3, 0)),
    "forces": lambda world, table, boxes: boxes[:3].apply_force((300, 0)),
    "impulses": lambda world, table, boxes: boxes[:3].apply_impulse((3, 0)),
    "grab": lambda world, table, boxes: world.grab((0, 2.5)).move_to((0, 9)),
    "new joint": lambda world, table, boxes: world.add_spring(None, boxes[2], anchor_a=(0, 9), length=1),
    "new wall": lambda world, table, boxes: world.add_body(Box(1, 1), position=(0.8, 2.5), kind="static"),
    "kinematic push": kinematic_push,
    "ball": lambda world, table, boxes: world.add_body(Circle(0.4), position=(-2, 2.7), velocity=(9, 0)),
    "relay": relay,
}


@pytest.mark.parametrize("waker", WAKERS)
def test_sleeping_stack_does_just_what_an_awake_one_would(stack, waker):
    world, table, boxes = stack
    start, asleep = boxes[2].position, world.snapshot()
    outcomes = []
    for sleep in (True, False):
        world.restore(asleep)
        world.sleep = sleep
        world.step()
        top = boxes[2]
        WAKERS[waker](world, table, boxes)
        outcomes.append(run(world, 20) and top.position)
        assert boxes[-1].awake == (not sleep or waker == "gravity")
    assert (outcomes[0] - start).length > 0.02
    assert outcomes[0] == pytest.approx(outcomes[1], abs=2e-3)


def test_stack_sleeps_through_what_cannot_move_it(stack):
    world, table, boxes = stack
    for _ in range(5):
        table.friction, table.color, boxes.mass, boxes.tag, world.gravity = 0.6, "#ffffff", 1.0, "box", (0, -G)
        boxes.velocities = (0, 0)
        boxes.apply_force((0, 0))
        table.apply_force((5, 0))
        world.add_body(Circle(0.1), position=(1.8, 0.1))
        world.add_body(Circle(2), position=(0, 2), sensor=True, kind="kinematic", spin=1)
        run(world, 3).bodies[-2].remove()
        assert world.raycast((0, 9), (0, 0)).body == boxes[2]
        assert not boxes.awake.any()


def test_sleepers_still_report_their_contacts_and_make_no_events(stack):
    world, table, boxes = stack
    contacts = world.contacts
    assert contacts.impulses[contacts.a.kind == "static"].sum() == pytest.approx(4 * G * world.dt, rel=0.01)
    boxes[0].apply_force((0, -1))
    for _ in range(120):
        events = run(world, 1).events
        assert events.began == events.ended == events.hits == []
    assert not boxes.awake.any()
    table.position = (0, -20)
    assert [(event.a, event.b) for event in run(world, 1).events.ended.of(table)] == [(table, boxes[0])]


@pytest.mark.parametrize("change", ["remove", "length", "anchor moves", "anchor removed", "motor"])
def test_hanging_body_wakes_when_its_joint_changes(change):
    world = earth()
    hook = world.add_body(kind="kinematic")
    bob = world.add_body(Circle(0.2), position=(0, -2))
    rod = world.add_rod(hook, bob, limits=(0, 2))
    assert not run(world, 90).bodies[1].awake
    {
        "remove": rod.remove,
        "length": lambda: setattr(rod, "length", 3),
        "anchor moves": lambda: setattr(hook, "velocity", (0, 1)),
        "anchor removed": hook.remove,
        "motor": lambda: setattr(rod, "motor_speed", -1),
    }[change]()
    run(world, 30)
    assert abs(bob.position.y + 2) > 0.4


def test_slow_steady_motion_never_sleeps():
    world = space()
    drifter = world.add_body(Circle(0.1), velocity=(0.001, 0))
    hand = world.add_hinge(None, world.add_body(Box(1, 0.1), position=(5, 0)), (5, 0), motor_speed=1e-5)
    run(world, 600)
    assert (drifter.position.x, hand.angle) == pytest.approx((0.01, 1e-4), rel=1e-3)


def test_ball_in_weak_gravity_does_not_sleep_at_the_top_of_its_flight():
    world = space()
    world.gravity = (0, -0.002)
    ball = world.add_body(Circle(0.1), velocity=(0, 0.004))
    run(world, 240)
    assert ball.velocity.y == pytest.approx(-0.004, rel=1e-3)


def test_domino_past_its_tipping_point_falls_however_slowly_it_starts():
    world = earth()
    add_floor(world)
    angle = np.arctan(0.1) + 1e-3
    domino = world.add_body(Box(0.2, 2), position=Vec2(0.1, 1).rotated(angle), angle=angle)
    run(world, 300)
    assert domino.position.y == pytest.approx(0.1, abs=0.002)


@pytest.mark.parametrize("make", [lambda: pyramid(40), lambda: pit(20, 20)])
def test_pile_falls_asleep_and_then_costs_no_contacts(make):
    world = run(make(), 900)
    state, positions = world._state, world.bodies.positions
    assert not world.bodies.awake.any()
    world.add_body(Circle(0.1), position=(-50, 50))
    run(world, 10)
    assert (
        len(state.contact_solver.point_blocks)
        + len(state.contact_solver.face_blocks)
        + len(state.broad_phase.pairs)
        - 1
        == 0
    )
    assert (world.bodies.positions[:-1] == positions).all()
