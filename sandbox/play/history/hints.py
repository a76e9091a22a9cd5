"""Noticing the usual mistakes while a scene runs. `physics` itself warns of those that show in an argument."""

import numpy as np

from sandbox.physics.base.errors import warn
from sandbox.physics.bodies.body import Bodies
from sandbox.physics.swarm.swarm import Swarm
from sandbox.physics.views import (
    body_generations,
    body_in_row,
    count_of,
    has_emitters,
    kind_mask,
    newest_generation,
    table_of,
)
from sandbox.physics.world import World

CHECK_STEPS = 61
"""Between looks. A prime, so as not to fall in step with a swing."""
LOST_DEPTH = 200.0
"""m below all scenery."""
GAINING_CHECKS = 3
MIN_GAIN = 1e-3
"""In one step, as a share of the energy of motion."""
LARGEST_WEIGHED_SWARM = 20_000


class HintChecker:
    """Takes a world's steps, and looks at it now and then."""

    def __init__(self) -> None:
        self._newest = 0
        self._gains: list[float] = []

    def step(self, world: World, number: int) -> None:
        checks_now = number % CHECK_STEPS == CHECK_STEPS - 1
        before = total_energy(world) if checks_now and not _is_driven(world) else None
        world.step()
        if self._newest != newest_generation(world):
            _check_overlaps(world, self._newest)
            self._newest = newest_generation(world)
        if checks_now:
            _check_lost_bodies(world)
            self._check_energy(world, before)

    def _check_energy(self, world: World, before: float | None) -> None:
        """At several looks in a row, one step has gained energy; and between them, as much as half the motion's."""
        if before is None:
            self._gains = []
            return
        after = total_energy(world)
        groups: list[Bodies | Swarm] = [world.bodies, *_swarms(world)]
        motion = sum(float(group.mass @ (group.velocities**2).sum(axis=1)) / 2 for group in groups)
        self._gains = [*self._gains[1 - GAINING_CHECKS :], after] if after - before > MIN_GAIN * motion > 0 else []
        if len(self._gains) == GAINING_CHECKS and after - self._gains[0] > max(motion / 2, 1e-4 * abs(after)):
            warn(
                "energy keeps growing, with no motor, force or field to supply it. "
                'Use more substeps or softer springs, and any integrator but "explicit_euler"'
            )


def _swarms(world: World) -> list[Swarm]:
    return [swarm for swarm in world.swarms if len(swarm) <= LARGEST_WEIGHED_SWARM]


def total_energy(world: World) -> float:
    """With that of the swarms, but for those too large to weigh at every step."""
    return world.energy() + sum(swarm.energy() for swarm in _swarms(world))


def _is_driven(world: World) -> bool:
    bodies, shapes, joints = (table_of(world, name) for name in ("bodies", "shapes", "joints"))
    kinematic = bodies[np.flatnonzero(kind_mask(world, "kinematic"))]
    sources = [kinematic["velocity"], kinematic["spin"], bodies["modified"], joints["motor_speed"]]
    sources += [bodies["surface_speed"], shapes["surface_speed"]]
    emitting = any(swarm.mutual_gravity or has_emitters(swarm) for swarm in world.swarms)
    return emitting or count_of(world, "grabs") + count_of(world, "force_fields") > 0 or any(map(np.any, sources))


def _check_overlaps(world: World, newest: int) -> None:
    """Among the bodies that are newer than a generation."""
    bodies, contacts = table_of(world, "bodies"), table_of(world, "last_contacts")
    contacts = contacts[np.flatnonzero(contacts["separation"] < -0.02)]
    inner_radii, generations = table_of(world, "shapes")["inner_radius"], body_generations(world)
    radii = (inner_radii[contacts[end]] for end in ("shape_a", "shape_b"))
    thinnest = np.minimum(*(np.where(radius > 0, radius, np.inf) for radius in radii))
    is_new = np.maximum(generations[contacts["a"]], generations[contacts["b"]]) > newest
    is_rigid = np.maximum(*(bodies["fabric_id"][contacts[end]] for end in "ab")) == 0
    is_whole = np.maximum(*(bodies["color_source"][contacts[end]] for end in "ab")) == 0  # Not a shattered piece.
    is_deep = (contacts["point_count"] > 0) & (contacts["separation"] < -2 * thinnest)
    for contact in contacts[is_new & is_rigid & is_whole & is_deep][:1]:
        a, b = (body_in_row(world, int(contact[end])) for end in "ab")
        warn(
            f"{a!r} and {b!r} were made deep inside each other, so they will be pushed apart. "
            "A position is a shape's centre, and a Box takes its full width; bodies of one group do not collide"
        )


def _check_lost_bodies(world: World) -> None:
    bodies, down = table_of(world, "bodies"), np.array(world.gravity.normalized())
    depths, is_dynamic = bodies["position"] @ down, kind_mask(world, "dynamic")
    lowest = (depths + bodies["max_extent"])[~is_dynamic].max(initial=0)
    falling = (bodies["velocity"] @ down > 1) & (bodies["gravity_scale"] > 0)
    for row in np.flatnonzero(is_dynamic & falling & (depths > lowest + LOST_DEPTH))[:1].tolist():
        warn(
            f"{body_in_row(world, row)!r} has fallen past everything, and will fall for ever. "
            'Give it a floor with kind="static", or remove() it'
        )
