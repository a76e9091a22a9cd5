"""Detecting common mistakes while a scene runs. The `physics` layer warns of the mistakes that show in an argument."""

import ast
import functools
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from sandbox.document.schema import Document
from sandbox.physics import views
from sandbox.physics.base.errors import warn
from sandbox.physics.bodies.body import Bodies
from sandbox.physics.joints.distance_joints import Rod, Spring
from sandbox.physics.swarm.swarm import Swarm
from sandbox.physics.views import body_in_row, count_of, kind_mask, table_of
from sandbox.physics.world import World

CHECK_STEPS = 61
"""The number of steps between two checks. It is prime, so that the checks do not lock on to an oscillation."""
LOST_DEPTH = 200.0
"""The depth below all non-dynamic bodies at which a falling body counts as lost, in metres."""
GAINING_CHECKS = 3
"""The number of checks in a row that must find a gain of energy before a hint is given."""
MIN_GAIN = 1e-3
"""The smallest gain of energy in one step that counts, as a fraction of the linear kinetic energy."""
MAX_SWARM_SIZE = 20_000
"""The size above which a swarm is left out of the total energy, which would take too long to compute."""
LIGHT_LIQUID = 0.1
"""The fraction of a character's density below which a liquid is too light for it."""
DRIVING_COLUMNS = (
    ("bodies", "modified"),
    ("joints", "motor_speed"),
    ("bodies", "surface_speed"),
    ("shapes", "surface_speed"),
)
"""The columns, each with its table, in which any value but zero means that something supplies energy."""


class Hint(NamedTuple):
    """A message about a likely mistake, and the name by which a scene can silence it."""

    text: str
    name: str

    def __str__(self) -> str:
        return f"{self.text} [{self.name}]" if self.name else self.text


class HintChecker:
    """Steps a world, and checks it for common mistakes."""

    def __init__(self) -> None:
        self._newest = 0
        self._energies: list[float] = []

    def step(self, world: World, number: int) -> None:
        """Take step `number` of a world. Check any new bodies for overlaps, and run the periodic checks when due."""
        is_due = number % CHECK_STEPS == CHECK_STEPS - 1
        before = total_energy(world) if is_due and not _is_driven(world) else None
        world.step()
        if self._newest != (newest := views.newest_generation(world)):
            _check_overlaps(world, self._newest, is_start=number == 0)
            self._newest = newest
        if is_due:
            _check_lost_bodies(world)
            _check_tethered_characters(world)
            _check_light_liquids(world)
            self._check_energy(world, before)

    def _check_energy(self, world: World, before: float | None) -> None:
        """Warn if the energy keeps growing. `before` is the energy before this step, or None if the world is driven.

        The step must have gained energy at several checks in a row. The total gain over those checks must also exceed
        half of the linear kinetic energy.
        """
        if before is None or (after := total_energy(world)) <= before:
            self._energies = []
            return
        groups: list[Bodies | Swarm] = [world.bodies, *_small_swarms(world)]
        kinetic = sum(float(group.mass @ (group.velocities**2).sum(axis=1)) / 2 for group in groups)
        has_gained = after - before > MIN_GAIN * kinetic > 0
        self._energies = [*self._energies[1 - GAINING_CHECKS :], after] if has_gained else []
        if len(self._energies) == GAINING_CHECKS and after - self._energies[0] > max(kinetic / 2, 1e-4 * abs(after)):
            warn(
                "energy keeps growing, with no motor, force or field to supply it. "
                'Use more substeps or softer springs, and any integrator but "explicit_euler"',
                "energy_gain",
            )


def _small_swarms(world: World) -> list[Swarm]:
    """Return the swarms that are small enough to count in the total energy."""
    return [swarm for swarm in world.swarms if len(swarm) <= MAX_SWARM_SIZE]


def total_energy(world: World) -> float:
    """Return the energy of a world, its liquids and its swarms, in joules. Very large swarms are left out."""
    return world.energy() + sum(each.energy() for group in (world.liquids, _small_swarms(world)) for each in group)


def _is_driven(world: World) -> bool:
    """Return True if something may be supplying energy, such as a motor, a bumper, a liquid or a field."""
    if any((table_of(world, table)["restitution"] > 1).any() for table in ("bodies", "shapes")):
        return True
    if any(np.count_nonzero(table_of(world, table)[column]) for table, column in DRIVING_COLUMNS):
        return True
    bodies, kinematic = table_of(world, "bodies"), kind_mask(world, "kinematic")
    is_moving = any(np.count_nonzero(bodies[column][kinematic]) for column in ("velocity", "spin"))
    emitting = any(swarm.mutual_gravity or views.has_emitters(swarm) for swarm in world.swarms)
    is_wet = bool(world.liquids)
    return is_moving or emitting or is_wet or count_of(world, "grabs") + count_of(world, "force_fields") > 0


def _check_overlaps(world: World, newest: int, is_start: bool) -> None:
    """Warn if a rigid body whose generation is greater than `newest` was created deep inside another."""
    contacts = table_of(world, "last_contacts")
    if not len(overlapping := (contacts["separation"] < -0.02).nonzero()[0]):
        return
    bodies, contacts = table_of(world, "bodies"), contacts[overlapping]
    inner_radii, generations = table_of(world, "shapes")["inner_radius"], views.body_generations(world)
    radii = (inner_radii[contacts[end]] for end in ("shape_a", "shape_b"))
    thinnest = np.minimum(*(np.where(radius > 0, radius, np.inf) for radius in radii))
    is_new = np.maximum(generations[contacts["a"]], generations[contacts["b"]]) > newest
    is_rigid = np.maximum(*(bodies["fabric_id"][contacts[end]] for end in "ab")) == 0
    is_whole = np.maximum(*(bodies["color_source"][contacts[end]] for end in "ab")) == 0  # Neither is a fragment.
    is_deep = (contacts["point_count"] > 0) & (contacts["separation"] < -2 * thinnest)
    for contact in contacts[is_new & is_rigid & is_whole & is_deep][:1]:
        a, b = (body_in_row(world, int(contact[end])) for end in "ab")
        advice = (
            "A position is a shape's centre, and a Box takes its full width; bodies of one group do not collide"
            if is_start
            else "world.overlapping tells whether a place is free. If the overlap is meant, as when two things merge, "
            'write silenced_hints = ("overlap",) in the body of the class'
        )
        warn(f"{a!r} and {b!r} were made deep inside each other, so they will be pushed apart. {advice}", "overlap")


def _check_tethered_characters(world: World) -> None:
    """Warn if a rod or a spring lets a character pass through a static body that is all around it, as a level is."""
    if not count_of(world, "characters"):
        return
    joints, heroes = table_of(world, "joints"), table_of(world, "characters")["body"]
    bodies, is_static = table_of(world, "bodies"), kind_mask(world, "static")
    for hero, ground in ((joints["a"], joints["b"]), (joints["b"], joints["a"])):
        rows = np.flatnonzero(
            np.isin(hero, heroes) & (hero > 0) & (ground > 0) & is_static[ground] & ~joints["collide"]
        )
        for row in rows.tolist():
            joint, character, level = views.joint_in_row(world, row), int(hero[row]), int(ground[row])
            distance = np.linalg.norm(bodies["position"][character] - bodies["position"][level])
            if isinstance(joint, Rod | Spring) and distance < bodies["max_extent"][level]:
                warn(
                    f"{body_in_row(world, character)!r} passes through all of {body_in_row(world, level)!r}, "
                    "because bodies that are joined do not collide. Give the joint collide=True",
                    "joint_collision",
                )


def _check_light_liquids(world: World) -> None:
    """Warn if every liquid is far lighter than every character, as it is when both have their defaults."""
    if not world.liquids or not count_of(world, "characters"):
        return
    heroes = views.bodies_in_rows(world, (rows := table_of(world, "characters")["body"])[rows > 0])
    liquid, hero = max(one.density for one in world.liquids), heroes.density.min()
    if liquid < LIGHT_LIQUID * hero:
        warn(
            f"a character has a density of {hero:.3g} kg/m² and the liquid only {liquid:.3g}, so one jump empties "
            f"a pool. Give the liquid a density near {hero:.0f}, or the character a mass near "
            f"{heroes.mass.min() * liquid / hero:.2g} kg",
            "water_density",
        )


def check_names_as_tags(world: World, level: Document, sources: Iterable[bytes]) -> None:
    """Warn if some source code filters events by a word that is the name of a body of the level, and no body's tag."""
    words = {word for source in sources for word in _event_filters_in(source)}
    if names := words & {body.name for body in level.bodies}:
        tags = {body.options.get("tag") for body in level.bodies} | {*world.bodies.tag}
        for name in sorted(names - tags)[:1]:
            warn(
                f'events are filtered by tag, but "{name}" is only the name of a body in the level, so no event '
                f'matches it. Type it as that body\'s Tag in Edit, or pass self.level["{name}"] to of()',
                "name_as_tag",
            )


@functools.lru_cache(maxsize=32)
def _event_filters_in(source: bytes) -> frozenset[str]:
    """Return the literal strings that some source code passes to a method `of`."""
    try:
        nodes = ast.walk(ast.parse(source)) if b".of(" in source else ()
    except (SyntaxError, ValueError):  # A scene can catch the failure of a helper's import.
        return frozenset()
    calls = (node for node in nodes if isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "of")
    given = (node for call in calls for node in (*call.args, *(keyword.value for keyword in call.keywords)))
    return frozenset(node.value for node in given if isinstance(node, ast.Constant) and isinstance(node.value, str))


def _check_lost_bodies(world: World) -> None:
    """Warn if a dynamic body is falling far below every non-dynamic body."""
    bodies, down = table_of(world, "bodies"), np.array(world.gravity.normalized())
    if (depths := bodies["position"] @ down).max() <= LOST_DEPTH:
        return
    is_dynamic = kind_mask(world, "dynamic")
    lowest = (depths + bodies["max_extent"])[~is_dynamic].max(initial=0)
    falling = (bodies["velocity"] @ down > 1) & (bodies["gravity_scale"] > 0)
    for row in np.flatnonzero(is_dynamic & falling & (depths > lowest + LOST_DEPTH))[:1].tolist():
        warn(
            f"{body_in_row(world, row)!r} has fallen past everything, and will fall for ever. "
            'Give it a floor with kind="static", or remove() it',
            "lost_body",
        )
