"""Tests of rewinding ordinary Python state. The expected state is always that of the first pass through the step."""

import array
import collections
import dataclasses
import enum
import functools
import itertools
import random
import threading
import types
import weakref
from fractions import Fraction
from pathlib import Path

import numpy as np
import pygame
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sandbox import Circle, Runner, Scene, Vec2
from sandbox.play.objects.saved_objects import SavedObjects


class Enemy:
    hp = 1000

    def hurt(self):
        self.hp -= 1
        return self.hp


class Slotted:
    __slots__ = ("count", "late")


@dataclasses.dataclass(frozen=True, slots=True)
class Frozen:
    items: list


class Mood(enum.Enum):
    CALM = 1


class Bag(list):
    total = 0


class Learner:
    def __deepcopy__(self, memo):
        return self


PISTOL, RIFLE, SENTINEL = Enemy(), Enemy(), object()


def counter():
    count = 0

    def more():
        nonlocal count
        count += 1
        return count

    return more


def grown(container, add):
    """Return a function that adds the container's length to it, and returns its contents."""
    return lambda: (add(container, len(container) % 200), list(container))[1]


def slots():
    thing = Slotted()
    thing.count = 0

    def change():
        thing.count += 1
        was_set = hasattr(thing, "late")
        thing.late = 1
        return thing.count, was_set

    return change


def array_view():
    whole = np.zeros((3, 4))
    part = whole.T[1:]
    return lambda: (part.__iadd__(1), whole.tolist())[1]


def subclass():
    bag = Bag()
    return lambda: (bag.append(1), setattr(bag, "total", bag.total + 2), len(bag), bag.total)


def recently_used():
    table = collections.OrderedDict.fromkeys(range(7))
    return lambda: (table.move_to_end(next(iter(table))), list(table))


def chain_of(length):
    head = Enemy()
    for _ in range(length):
        tail, head = head, Enemy()
        head.next = tail
    return head


def last_of(node):
    while hasattr(node, "next"):
        node = node.next
    return node


class Name(str):
    uses = 0


class Keyed(Enemy):
    def __hash__(self):
        return self.hp


def keyed():
    key = Keyed()
    nested = [[{key: 1}]]

    def change():
        count = nested[0][0].pop(key)
        key.hurt()
        nested[0][0][key] = count + 1
        return count

    return change


def resized():
    values = np.zeros(1)
    return lambda: (values.resize(len(values) + 1, refcheck=False), len(values))


def deep_tuple():
    inner = itertools.count()
    return (lambda outer: lambda: (len(outer), next(inner)))(functools.reduce(lambda x, _: (x,), range(2000), inner))


CHANGERS = {
    "text with attributes": lambda: (lambda name: lambda: (setattr(name, "uses", name.uses + 1), name.uses))(Name()),
    "changing key": keyed,
    "resized array": resized,
    "deep tuple": deep_tuple,
    "closure": lambda: (lambda enemy: lambda: enemy.hurt())(Enemy()),
    "default": lambda: lambda enemy=Enemy(): enemy.hurt(),  # noqa: B008
    "counter": counter,
    "method": lambda: Enemy().hurt,
    "partial": lambda: functools.partial(Enemy.hurt, Enemy()),
    "weak reference": lambda: (lambda enemy, weak: lambda: weak().hurt() + enemy.hp)(e := Enemy(), weakref.ref(e)),
    "python random": lambda: random.Random(1).random,
    "numpy random": lambda: np.random.default_rng(1).random,
    "spawned random": lambda: (lambda rng: lambda: rng.spawn(1)[0].random())(np.random.default_rng(1)),
    "legacy random": lambda: np.random.RandomState(1).normal,
    "deque": lambda: grown(collections.deque(maxlen=50), collections.deque.appendleft),
    "bytearray": lambda: grown(bytearray(), bytearray.append),
    "array": lambda: grown(array.array("d"), array.array.append),
    "defaultdict": lambda: grown(collections.defaultdict(list), lambda table, key: table[key]),
    "counter class": lambda: grown(collections.Counter(), lambda table, key: table.update([key])),
    "frozen dataclass": lambda: (lambda box: grown(box.items, lambda _, item: box.items.append(item)))(Frozen([])),
    "namespace": lambda: (lambda space: lambda: space.enemy.hurt())(types.SimpleNamespace(enemy=Enemy())),
    "object array": lambda: (lambda cells: lambda: cells[1].hurt())(np.array([None, Enemy()])),
    "ordered dict": recently_used,
    "slots": slots,
    "view": array_view,
    "subclass": subclass,
    "count": lambda: itertools.count().__next__,
    "cycle": lambda: (lambda turns: lambda: next(turns) is PISTOL)(itertools.cycle([PISTOL, RIFLE, RIFLE] * 9)),
    "iterator in a tuple": lambda: (lambda pair: lambda: next(pair[1], None))((0, enumerate(list(range(50))))),
    "library object": lambda: (lambda box: lambda: (box.move_ip(1, 0), box.x))(pygame.Rect(0, 0, 1, 1)),
    "deep chain": lambda: (lambda head: lambda: last_of(head).hurt())(chain_of(1500)),
}


def scene_with(start, update=lambda scene: None):
    """Return a runner that has taken 70 steps of a scene with these two functions as its rules."""

    class Rules(Scene):
        def build(self):
            start(self)

        def update(self):
            update(self)

    runner = Runner(Rules)
    assert all(runner.step() for _ in range(70)), runner.error
    return runner


@pytest.mark.filterwarnings("ignore:Pickle, copy, and deepcopy support:DeprecationWarning")
@pytest.mark.parametrize("name", CHANGERS)
def test_state_of_any_kind_repeats_after_a_rewind(name):
    def start(scene):
        scene.things, scene.results = {"nested": [CHANGERS[name]()]}, []

    runner = scene_with(start, lambda scene: scene.results.append(scene.things["nested"][0]()))
    results = list(runner.scene.results)
    for step in (45, 3, 44, 31, 70):
        runner.seek(step)
        assert runner.scene.results == results[:step]
    assert (runner.hints, len({repr(result) for result in results}) > 1) == ((), True)


def test_constants_keep_their_identity_also_as_keys():
    constants = [PISTOL, SENTINEL, Mood.CALM, Path("a"), Fraction(1, 3), Vec2(1, 2), Circle(1), (PISTOL, 1), print]

    def start(scene):
        scene.held, scene.ammo = list(constants), {PISTOL: 500}

    runner = scene_with(start, lambda scene: scene.ammo.update({PISTOL: scene.ammo[PISTOL] - 1}))
    runner.seek(45)
    assert list(map(id, runner.scene.held)) == list(map(id, constants))
    assert (runner.scene.ammo, runner.hints) == ({PISTOL: 455}, ())


def test_the_state_of_a_field_function_is_rewound():
    def start(scene):
        gust = counter()
        scene.ball = scene.world.add_body(Circle(1))
        scene.world.add_field(lambda positions, velocities: positions * 0 + gust())

    runner = scene_with(start)
    runner.seek(45)
    assert runner.parted is None


def test_a_class_that_copies_to_itself_is_left_alone():
    runner = scene_with(
        lambda scene: setattr(scene, "learner", Learner()), lambda scene: setattr(scene.learner, "time", scene.time)
    )
    runner.seek(0)
    assert (runner.scene.learner.time > 1, runner.hints) == (True, ())


MOVES = st.lists(st.tuples(st.sampled_from(["add", "add", "discard", "pop"]), st.integers(0, 99)), max_size=200)


@given(MOVES, MOVES)
def test_a_restored_set_iterates_and_goes_on_as_the_original_did(before, after):
    def play(members, moves):
        for move, number in moves:
            (members and members.pop()) if move == "pop" else getattr(members, move)(number * 8)
        return list(members)

    members = set()
    order = play(members, before)
    saved = SavedObjects([members])
    expected = play(members, after)
    for _ in range(2):
        saved.restore()
        assert (list(members), play(members, after)) == (order, expected)


@pytest.mark.parametrize(("thing", "words"), [((n for n in ()), "a generator"), (threading.Lock(), "cannot be copied")])
def test_what_cannot_be_rewound_is_named_and_the_rest_is_rewound(thing, words):
    runner = scene_with(
        lambda scene: setattr(scene, "state", {0: thing, "enemy": Enemy()}),
        lambda scene: scene.state["enemy"].hurt(),
    )
    runner.seek(45)
    (hint,) = runner.hints
    assert (runner.scene.state["enemy"].hp, hint.startswith("self.state holds"), words in hint) == (955, True, True)


OUTSIDE = """
import random
import numpy as np
import _rules
from sandbox import Scene

SCORE, SEEN, UNUSED = 0, [], []
IDS, TABLE = iter(range(999)), {"count": _rules.count}

def remember(item, items=[]):
    items.append(item)

class Coin:
    made = 0

PURSE = Coin()

class Game(Scene):
    best = {}

    def build(self):
        self.purse = PURSE

    def update(self):
        global SCORE
        CHANGE
"""


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ("SCORE += 1", "the global SCORE has changed"),
        ("SEEN.append(1)", "the global SEEN has changed"),
        ("_rules.count()", "the global CALLS has changed"),
        ("Coin.made += 1", "Coin.made has changed"),
        ("self.best[self.time] = 1", "Game.best has changed"),
        ("next(IDS)", "the global IDS has changed"),
        ("TABLE['count']()", "the global CALLS has changed"),
        ("remember(1)", "a default argument or a captured variable of remember has changed"),
        ("random.random()", "from the random module"),
        ("np.random.rand()", "from the numpy.random module"),
        ("PURSE.made += 1", None),
        ("len(SEEN) + SCORE + self.rng.random()", None),
    ],
)
def test_a_change_outside_the_scene_is_named_on_rewinding(write_scene, change, named):
    write_scene(name="_rules", source="CALLS = 0\ndef count():\n    global CALLS\n    CALLS += 1")
    runner = Runner(write_scene(("CHANGE", change), source=OUTSIDE))
    assert all(runner.step() for _ in range(40))
    runner.seek(35)
    assert [named in hint for hint in runner.hints] == [True] * bool(named)


def test_a_set_whose_order_depends_on_addresses_is_named_once_it_matters():
    def update(scene):
        scene.swarm |= {Enemy() for _ in range(20)}
        for number, enemy in enumerate(scene.swarm):
            vars(enemy).setdefault("place", number)
        scene.ball.velocity = (next(iter(scene.swarm)).place + sum(map(id, scene.swarm)) % 997, 0)

    runner = scene_with(lambda scene: vars(scene).update(swarm=set(), ball=scene.world.add_body(Circle(1))), update)
    runner.seek(45)
    assert "self.swarm holds a set of objects" in runner.hints[0]


def test_a_weak_reference_that_the_history_keeps_alive_is_named():
    def start(scene):
        scene.enemies = [Enemy()]
        scene.target = weakref.ref(scene.enemies[0])

    assert "dropped Enemy alive" in scene_with(start, lambda scene: scene.enemies.clear()).hints[0]


@pytest.mark.parametrize(("make", "count"), [(lambda k: Vec2(k, 0), 0), (lambda k: [k], 1)])
def test_only_an_attribute_that_is_slow_to_save_is_named(make, count):
    runner = scene_with(lambda scene: setattr(scene, "trail", list(map(make, range(40_000)))))
    assert [hint.split()[:3] for hint in runner.hints] == [["self.trail", "holds", "40,002"]] * count


def test_a_runner_that_the_scene_can_reach_is_not_rewound_itself():
    runner = scene_with(lambda scene: None)
    runner.scene.report = lambda: runner.steps
    assert all(runner.step() for _ in range(60))
    runner.seek(100)
    assert (runner.steps, runner.end) == (100, 130)


def test_the_pixels_of_a_copied_surface_count_towards_the_memory():
    assert SavedObjects([pygame.Surface((512, 512), depth=32)]).size > 2**20
