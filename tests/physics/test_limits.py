"""An oversized request is refused before any memory is allocated for it, and memory does not grow in a long run."""

import collections
import itertools

import numpy as np
import pytest

from sandbox import Box, Chain, Circle, Cuboid, Polygon, SimulationError, Sphere, Wind, World, World3D
from tests.setups import run

BILLION = 10**9
WORLDS = pytest.mark.parametrize("kind", [World, World3D])


def ball(world, radius=0.3):
    return (Circle if len(world.gravity) == 2 else Sphere)(radius)


def at(world, x=0.0, y=0.0):
    return (x, y, 0.0)[: len(world.gravity)]


def spot(world, count):
    """Return `count` points at the origin, as a broadcast array that takes no memory."""
    return np.broadcast_to(at(world), (count, len(world.gravity)))


def pairs(count):
    return np.broadcast_to([0, 1], (count, 2))


def ring(count):
    turns = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return np.column_stack([np.cos(turns), np.sin(turns)])


def assert_refused(world, call, message):
    world.add_particles([at(world, 0), at(world, 1)])
    world.add_swarm([at(world, 0), at(world, 1)])
    before = world.state_hash()
    with pytest.raises((TypeError, ValueError), match=message):
        call(world)
    assert world.state_hash() == before
    assert run(world, 1).swarms[-1].velocities[0, 1] == pytest.approx(-9.81 / 60)


ROWS, NUMBERS = "at most 2,000,000 rows, got 1,000,000,000", "at most 60,000,000 numbers"
ANYWHERE = {
    "bodies": (lambda w: w.add_bodies(ball(w), spot(w, BILLION)), ROWS),
    "a range of bodies": (lambda w: w.add_bodies(ball(w), range(BILLION)), ROWS),
    "particles": (lambda w: w.add_particles(spot(w, BILLION)), ROWS),
    "a list of huge rows": (lambda w: w.add_particles([spot(w, BILLION)]), NUMBERS),
    "one body too many": (lambda w: w.add_particles(spot(w, 1_999_999)), "at most 2,000,000 bodies.*it has 2,"),
    "radii": (lambda w: w.add_particles(spot(w, 2), radius=np.broadcast_to(1, BILLION)), NUMBERS),
    "velocities": (lambda w: setattr(w.bodies, "velocities", spot(w, BILLION)), NUMBERS),
    "an array that is only quoted": (lambda w: w.add_body(ball(w), friction=spot(w, BILLION)), "must be a number"),
    "links": (lambda w: w.add_links(w.bodies, pairs(BILLION)), ROWS),
    "rope segments": (lambda w: w.add_rope([at(w), at(w, 9)], segments=BILLION), "segments must be from 1 to"),
    "tiny rope links": (lambda w: w.add_rope([at(w), at(w, 1)], segments=10**5), "link.*at least 0.0001"),
    "rope bends": (lambda w: w.add_rope([at(w), at(w, 999)], segments=1_500_000, bend=1), "2,000,000 joints"),
    "rope points": (lambda w: w.add_rope(spot(w, 10_001)), "at most 10,000 rows"),
    "cloth": (lambda w: w.add_cloth(at(w), (99, 99), (10**5, 10**5)), "at most 2,000,000 bodies"),
    "cloth braces": (lambda w: w.add_cloth(at(w), (99, 99), (800, 800), shear=1), "at most 2,000,000 joints"),
    "cloth pins": (lambda w: w.add_cloth(at(w), (1, 1), (5, 5), pins=range(BILLION)), NUMBERS),
    "a swarm": (lambda w: w.add_swarm(spot(w, BILLION)), "at most 20,000,000 rows"),
    "emitted points": (lambda w: w.swarms[0].emit(spot(w, BILLION)), "at most 20,000,000 rows"),
    "swarm springs": (lambda w: w.swarms[0].add_springs(pairs(BILLION), 1), "at most 20,000,000 rows"),
    "an emitter": (lambda w: w.swarms[0].add_emitter(at(w), BILLION), r"rate must be at most 1e\+08"),
    "speed": (lambda w: w.add_body(ball(w), velocity=at(w, 1e10)), r"velocity x must be at most 1e\+09"),
    "size": (lambda w: w.add_bodies(ball(w), [at(w)], scale=1e9), "size.*must be at most"),
}
IN_2D = {
    "a polygon": (lambda w: Polygon(ring(10_001)), "at most 10,000 rows"),
    "a chain": (lambda w: Chain(spot(w, BILLION)), "at most 100,000 rows"),
    "many chains": (lambda w: w.add_bodies(Chain(ring(100)), spot(w, 10**5), kind="static"), "2,000,000 convex"),
    "many polygons": (lambda w: w.add_bodies(Polygon(ring(100)), spot(w, 10**5)), "8,000,000 corners"),
    "a soft body": (lambda w: w.add_soft_body(Circle(1), particles=BILLION), "from 8 to 2,000"),
    "pieces": (lambda w: w.bodies[0].shatter(BILLION), "from 2 to 1,000"),
    "ray starts": (lambda w: w.raycasts(spot(w, BILLION), (1, 0)), ROWS),
    "ray ends": (lambda w: w.raycasts((1, 0), spot(w, BILLION)), NUMBERS),
}


@WORLDS
@pytest.mark.parametrize("name", ANYWHERE)
def test_too_much_is_refused_and_changes_nothing(kind, name):
    call, message = ANYWHERE[name]
    assert_refused(kind(), call, message)


@pytest.mark.parametrize("name", IN_2D)
def test_too_much_of_what_only_2d_has_is_refused(name):
    assert_refused(World(), *IN_2D[name])


@pytest.mark.parametrize(("shear", "bend"), [(None, None), (1e-3, None), (None, 1e-6)])
def test_a_cloth_may_take_the_very_last_joint(monkeypatch, shear, bend):
    def weave(world):
        world.add_cloth((0, 0), (1, 1), (4, 3), shear=shear, bend=bend)

    joints = 17 + 12 * bool(shear) + 10 * bool(bend)
    monkeypatch.setattr("sandbox.physics.base.limits.MAX_JOINTS", joints - 1)
    assert_refused(World(), weave, "joints and links")
    monkeypatch.setattr("sandbox.physics.base.limits.MAX_JOINTS", joints)
    weave(world := World())
    assert_refused(world, lambda w: w.add_rod(w.bodies[-1], w.bodies[-2]), f"it has {joints}, and no room for 1 more")


def test_swarms_share_the_room_for_points_and_emitters_stop_when_it_is_full(monkeypatch):
    for module in ("swarm", "stepping"):
        monkeypatch.setattr(f"sandbox.physics.swarm.{module}.MAX_POINTS", 100)
    world = World()
    first, second = world.add_swarm(spot(world, 60)), world.add_swarm()
    with pytest.raises(ValueError, match="it has 60, and no room for 41 more"):
        second.emit(spot(world, 41))
    for _ in range(2):
        second.add_emitter((0, 0), 1800)
    assert len(run(world, 3).swarms[1]) == 40
    first.remove()
    assert len(run(world, 3).swarms[0]) == 100


def assert_step_is_refused(world):
    before = world.state_hash()
    with pytest.raises(SimulationError, match="too many shapes overlap"):
        world.step()
    assert world.state_hash() == before
    world.bodies.remove()
    world.add_body(ball(world))
    assert run(world, 1).bodies[0].velocity.y < 0


@WORLDS
def test_a_crowd_on_one_spot_is_refused(kind):
    world = kind()
    world.add_particles(spot(world, 50_000 if kind is World else 3000))
    assert_step_is_refused(world)


def test_a_crowd_of_one_group_is_refused_once_it_has_to_be_searched():
    world = World()
    world.add_particles(spot(world, 50_000), group=1)
    run(world, 1).add_particles([(9, 0)])
    assert_step_is_refused(world)


@WORLDS
def test_a_crowd_whose_pairs_fit_but_whose_contacts_do_not_is_refused(kind):
    world = kind()
    # The particles are too small for their overlap to count as deep.
    world.add_particles(spot(world, 700), radius=0.001)
    assert_step_is_refused(world)


@WORLDS
def test_bodies_whose_paths_all_cross_are_refused(kind):
    world, rng = kind(), np.random.default_rng(0)
    world._state.broad_phase.pairs.max_count = 1000
    world.add_particles([at(world, k) for k in range(300)], velocities=rng.normal(0, 1e8, (300, len(world.gravity))))
    assert_step_is_refused(world)


def test_a_liquid_that_is_flung_across_a_pile_is_refused_even_if_no_body_moves_yet():
    world = World()
    world.add_bodies(Circle(0.2), [(k % 20, 8 + k // 20) for k in range(200)])
    world.add_liquid(Box(10, 5), spacing=0.1)
    world.gravity = (0, 1e9)
    before = world.state_hash()
    with pytest.raises(SimulationError, match=r"cross each other.s paths.*wider spacing.*huge gravity"):
        world.step()
    assert world.state_hash() == before


def test_very_fast_bodies_that_pass_a_pool_do_not_touch_all_its_particles():
    world = World(gravity=(0, 0))
    world.add_bodies(Circle(0.05), [(0.2 * k - 10, 12) for k in range(100)], velocities=(1500, 0))
    world.add_liquid(Box(20, 10), spacing=0.25)
    world.step()
    assert len(world._state.liquid_solver.touches) < 1000


def test_a_pile_that_is_flung_across_itself_is_refused_and_the_culprit_named():
    world = World()
    boxes = world.add_bodies(Box(1, 1), [(k % 17, k // 17) for k in range(300)])
    boxes[100].tag, boxes[100].spin = "culprit", 1e9
    before = world.state_hash()
    with pytest.raises(SimulationError, match=r'cross each other.s paths.*"culprit"'):
        world.step()
    assert world.state_hash() == before
    boxes[100].remove()
    assert run(world, 1).bodies[0].velocity.y < 0


def test_ropes_that_all_lie_in_each_other_are_refused():
    world = World()
    world._state.direct_contacts.on_links.max_count = 200
    for k in range(6):
        world.add_rope([(0.03 * k, 0), (4, 0)], start="free")
    assert_step_is_refused(world)


def spawn(world, rng):
    """Add a random assortment of bodies, joints, fabrics and fields, and return the handles that remove them."""
    x, is_flat = rng.uniform(-3, 3), len(world.gravity) == 2
    a = world.add_body(ball(world), position=at(world, x, 0.5), tag=f"a{world.time}", restitution=0.5, mass=1)
    b = world.add_body(Box(0.5, 0.5) if is_flat else ball(world), position=at(world, x + 1, 0.5), mass=1)
    made = [world.add_rod(a, b, break_force=rng.uniform(1, 50)), world.add_field(Wind(at(world, 1)))]
    made += [world.add_rope([at(world, x, 2), at(world, x, 0.8)], end=a, segments=4), a, b]
    if is_flat:
        made += [world.add_body(Box(2, 1), position=(x, 0.5), kind="static", sensor=True)]
        made += [world.add_hinge(None, b, b.position)]
    extra = rng.integers(12)
    if extra == 0:
        made += [world.add_cloth(at(world, x, 4), (1, 1), (3, 3), bend=1e-3)]
    elif extra == 1:
        made += [swarm := world.add_swarm(lifetime=0.1), swarm.add_emitter(at(world, x, 1), 600)]
    elif extra == 2 and is_flat:
        made += [world.add_soft_body(Circle(0.4), position=(x, 3), particles=8), world.add_character((x, 5))]
    elif extra == 3 and is_flat:
        world.cut((x - 1, 1.3), (x + 1, 1.3))
        made += [b.shatter(3)]
    world.grab(a.position, a)
    return made


def churn(world, every, period=None):
    """Spawn objects and step for ever, keeping the last three spawns, and yield each step's events.

    If `period` is given, the spawns repeat after that many.
    """
    floor = Box(40, 1) if len(world.gravity) == 2 else Cuboid(40, 1, 40)
    world.add_body(floor, position=at(world, 0, -0.5), kind="static")
    living = collections.deque()
    for number in itertools.count():
        living.append(spawn(world, np.random.default_rng(number % period if period else number)))
        for handle in living.popleft() if len(living) > 3 else ():
            handle.remove()
        for _ in range(every):
            world.step()
            yield [*world.events.began, *world.events.ended, *world.events.hits, *world.events.broken]


def rows_held(world):
    return {name: len(table.generations) for name, table in world._state.tables.items()}


@WORLDS
def test_tables_stop_growing_while_things_come_and_go(kind, monkeypatch):
    monkeypatch.setattr("sandbox.physics.bodies.shapes.shape_rows.SPARE_VERTICES", 0)
    world = kind()
    steps, tables = churn(world, every=2, period=12), world._state.tables

    def longest(rounds):
        sizes = [[len(table) for table in tables.values()] for _ in itertools.islice(steps, 24 * rounds)]
        return dict(zip(tables, np.max(sizes, axis=0).tolist(), strict=True))

    early, held = longest(2), rows_held(world)
    late = longest(4)
    for name in tables.keys() - {"vertices", "last_contacts", "last_grips", "last_events"}:
        assert late[name] == early[name], name
    assert late["vertices"] < 1.5 * early["vertices"]
    assert sum(rows_held(world).values()) < 1.5 * sum(held.values())
    assert len(world._state.event_buffer.objects[0].batches) < 20


def test_emitting_nothing_keeps_nothing():
    world = World()
    swarm, before = world.add_swarm(), world.state_hash()
    swarm.emit([])
    assert world.state_hash() == before
