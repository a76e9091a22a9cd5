"""Reading the internals of a world, for the layers above physics. Nothing here is part of the public interface."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sandbox.core.base.table import IndexArray
from sandbox.core.state.state import State as State
from sandbox.core.state.tables import FILTER_JOINT
from sandbox.physics.base.checks import Floats
from sandbox.physics.base.coordinates import to_world
from sandbox.physics.base.handles import Handle
from sandbox.physics.base.vec2 import Point, Vec2
from sandbox.physics.bodies.body import Bodies, Body, body_at
from sandbox.physics.bodies.enabling import true_kinds
from sandbox.physics.bodies.kinds import KINDS
from sandbox.physics.fabrics.fabric import Fabric
from sandbox.physics.geometry.shapes import Shape
from sandbox.physics.joints.ignored_pairs import IgnoredPair
from sandbox.physics.joints.joint import Joint
from sandbox.physics.joints.lookup import joint_at, public_joint_mask
from sandbox.physics.liquids.liquid import Liquid, LiquidEmitter
from sandbox.physics.swarm.points import living_span
from sandbox.physics.swarm.swarm import Emitter, Swarm
from sandbox.physics.world_base import Snapshot, WorldBase

# Worlds


def dimensions_of(owner: WorldBase | Handle) -> int:
    """Return 2 or 3: the number of dimensions of a world, or of the world that a handle belongs to."""
    return owner._state.dimensions


def state_of(world: WorldBase) -> State:
    """Return the memory of a world, to pass to kernels that only read it."""
    return world._state


def table_of(world: WorldBase, name: str) -> NDArray[Any]:
    """Return a read-only view of a table, such as "bodies", as records. The view is valid until the world changes.

    The view includes row 0 and the rows of removed items.
    """
    rows = world._state.tables[name].array
    rows.flags.writeable = False
    return rows


def count_of(world: WorldBase, name: str) -> int:
    """Return the number of living items in a table."""
    return world._state.tables[name].living_count()


def joint_count(world: WorldBase) -> int:
    """Return the number of joints, without the internal kinds such as filter joints and bends."""
    return count_of(world, "joints") - int((true_kinds(world._state.joints, slice(None)) >= FILTER_JOINT).sum())


def kind_mask(world: WorldBase, kind: str) -> NDArray[np.bool_]:
    """Return, for each row of the bodies, whether the body is enabled and of a kind such as "dynamic"."""
    return np.asarray(world._state.bodies.column("kind") == KINDS[kind])


def body_generations(world: WorldBase) -> NDArray[np.int64]:
    """Return the generation of each row of the bodies. A newer body has a higher one, and an empty row has 0."""
    return world._state.bodies.generations


def newest_generation(world: WorldBase) -> int:
    """Return the last generation that was issued to a body."""
    return world._state.bodies.newest


def stage_times(world: WorldBase) -> Mapping[str, float]:
    """Return the seconds that each stage of the last step took."""
    return world._state.stopwatch.seconds


def snapshot_size(snapshot: Snapshot) -> int:
    """Return the memory that a snapshot takes, in bytes."""
    return sum(saved.size for _, saved in snapshot._tables)


# From rows to handles


def bodies_in_rows(world: WorldBase, rows: IndexArray) -> Bodies:
    """Return a sequence of the bodies in some rows, all of which must be in use."""
    return Bodies(world._state, rows)


def body_in_row(world: WorldBase, row: int) -> Body | None:
    """Return the body in a row, or None if there is no such row or the row is empty."""
    bodies = world._state.bodies
    return body_at(world._state, int(row)) if row < len(bodies) and bodies.generations[row] else None


def joint_in_row(world: WorldBase, row: int) -> Joint | None:
    """Return the joint in a row, or None if the row holds no joint that has a handle."""
    joints = world._state.joints
    return (
        joint_at(world._state, row) if row < len(joints) and 0 < true_kinds(joints, int(row)) < FILTER_JOINT else None
    )


def ignored_pairs(world: WorldBase) -> list[IgnoredPair]:
    """Return the pairs that `World.ignore` has made, oldest first."""
    rows = world._state.joints.living()
    return [
        IgnoredPair(world._state, row) for row in rows[world._state.joints.column("is_ignored_pair")[rows]].tolist()
    ]


# Handles


def row_of(handle: Handle) -> int:
    """Return the row that a handle names in its table, even if the item has been removed."""
    return handle._index


def generation_of(handle: Handle) -> int:
    """Return the serial number of the item that a handle names. No other item of its table ever has that number."""
    return handle._generation


def rows_of(bodies: Bodies) -> IndexArray:
    """Return the rows of the living members of a `Bodies`."""
    return bodies._rows()


def original_indices(bodies: Bodies) -> IndexArray:
    """Return the index that each living member of a `Bodies` had before any member was removed."""
    return bodies._original_indices()


def field_of(handle: Handle, name: str) -> Any:
    """Return one field of a handle's row, as a plain Python value."""
    return handle._read(name)


def belongs_to(handle: Handle | Bodies, world: WorldBase) -> bool:
    """Return True if a handle was made by this world, and not by another world or a fork."""
    return handle._state is world._state


def is_in_fabric(body: Body) -> bool:
    """Return True if a body is a particle of a rope, a cloth or a soft body."""
    return bool(body._read("fabric_id"))


def joints_on(body: Body, max_count: int) -> list[Joint]:
    """Return up to `max_count` of the joints that are attached to a body."""
    joints = body._state.joints
    is_attached = (joints.column("a") == body._index) | (joints.column("b") == body._index)
    rows = np.flatnonzero(is_attached & public_joint_mask(body._state))[:max_count]
    return [joint_at(body._state, row) for row in rows.tolist()]


def links_of(fabric: Fabric) -> dict[tuple[int, int], int]:
    """Return the row of each link of a fabric, shear links included, by the rows of the link's two particles."""
    joints, rows = fabric._state.joints, np.concatenate([fabric._links(), fabric._shear_links()])
    ends = zip(joints.column("a")[rows].tolist(), joints.column("b")[rows].tolist(), strict=True)
    return dict(zip(ends, rows.tolist(), strict=True))


def bounds_of(bodies: Bodies, points: Sequence[Point] = ()) -> tuple[Vec2, Vec2]:
    """Return the lower left and upper right corners of the shapes of some 2D bodies, and of some further points."""
    state = bodies._state
    centers, radii = shape_corners(state, np.flatnonzero(np.isin(state.shapes.column("body"), bodies._rows())))[:2]
    extremes = np.vstack([centers - radii[:, None], centers + radii[:, None], np.array(points, float).reshape(-1, 2)])
    low, high = (extremes.min(axis=0), extremes.max(axis=0)) if len(extremes) else np.zeros((2, 2))
    return Vec2(*low.tolist()), Vec2(*high.tolist())


def shape_corners(state: State, rows: IndexArray) -> tuple[Floats, Floats, IndexArray]:
    """Return the corners of some rows of 2D shapes in world coordinates, with the radius and the body of each."""
    shapes = state.shapes.array[rows]
    sides = np.maximum(shapes["sides"], 1)
    owner = np.repeat(np.arange(len(shapes)), sides)
    vertex = shapes["first_vertex"][owner] + np.arange(len(owner)) - (np.cumsum(sides) - sides)[owner]
    corners = to_world(state, shapes["body"][owner], shapes["centroid"][owner] + state.vertices.column("point")[vertex])
    return corners, shapes["radius"][owner], shapes["body"][owner]


def convex_pieces(shape: Shape) -> list[list[list[float]]]:
    """Return the corners of each convex piece of a shape, counter-clockwise and in the frame of its body."""
    return [(hull.vertices[:, :2] + hull.centroid).tolist() for hull in shape._hulls]


# Liquids


def liquid_emitters_of(liquid: Liquid) -> list[LiquidEmitter]:
    """Return the emitters of a liquid, oldest first."""
    table = liquid._state.liquid_emitters
    rows = table.living()
    return [LiquidEmitter(liquid._state, row) for row in rows[table.column("liquid")[rows] == liquid._index].tolist()]


# Swarms


def emitters_of(swarm: Swarm) -> list[Emitter]:
    """Return the emitters of a swarm, oldest first."""
    return [Emitter(swarm, row) for row in swarm._data.emitters.living().tolist()]


def emitted_mass(swarm: Swarm) -> float:
    """Return the mass of each point that a swarm's emitters add, in kg."""
    return float(swarm._data.settings.cells.mass[0])


def pinned_mask(swarm: Swarm) -> NDArray[np.bool_]:
    """Return, for each point of a swarm, whether the point is pinned."""
    return np.asarray(swarm._masses < 0)


def springs_of(swarm: Swarm) -> dict[str, NDArray[Any]]:
    """Return the springs of a swarm, as the arguments of `Swarm.add_springs` that would make them."""
    springs = swarm._data.springs.array[1:]
    pairs = np.column_stack([springs["a"], springs["b"]]) - living_span(swarm._data).start
    return {"pairs": pairs} | {name: springs[name] for name in ("length", "stiffness", "damping")}


def has_emitters(swarm: Swarm) -> bool:
    """Return True if an emitter has ever been added to a swarm."""
    return len(swarm._data.emitters) > 1
