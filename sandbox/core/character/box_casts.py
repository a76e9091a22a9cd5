"""Casting a character's box, to find what lies in its way."""

from typing import NamedTuple

from sandbox.core.base.vectors import rotation_of
from sandbox.core.bodies.materials import is_one_way
from sandbox.core.broad_phase.filters import filters_allow
from sandbox.core.dim2.queries.casts import run_casts
from sandbox.core.state.dim2 import State2D
from sandbox.core.step import rebuild_for_queries
from sandbox.jit import Vec, copy, inline, kernel, resize, vec

SKIN = 0.004
"""The distance by which a character's casts reach further than it moves, in metres."""
MAX_IGNORED = 8
"""The maximum number of bodies that one cast can look past."""


class Hit(NamedTuple):
    """The first thing that a cast of a character's box meets."""

    body: int  # The body that is hit, or 0 if the way is free.
    shape: int
    point: Vec
    normal: Vec  # The unit normal, which points out of that body.
    fraction: float  # How far along the cast the hit is. It is 1 if the way is free.


@inline
def no_hit() -> Hit:
    return Hit(0, 0, vec(0.0, 0.0), vec(0.0, 0.0), 1.0)


@kernel
def cast_box(state: State2D, start: Vec, end: Vec) -> Hit:
    """Cast the character's box from `start` to `end`, and return the first hit that would stop it.

    A one-way shape stops only the character's feet, and only from above.
    """
    begin_cast(state, start)
    index, queries, cast = state.steering.body, state.queries, state.queries.casts[0]
    body, half_height = state.bodies[index], abs(queries.probe[0].point.y)
    for _ in range(MAX_IGNORED):
        cast.start, cast.end, cast.fraction, cast.shape, cast.body = start, end, 1.0, 0, 0
        run_casts(state, False)
        if cast.body == 0:
            break
        feet = start.y + (end.y - start.y) * cast.fraction - half_height
        is_landing = cast.normal.y > 0.5 and cast.point.y < feet + 2 * SKIN and body.drop_through_time == 0.0
        if filters_allow(state, index, cast.body) and (is_landing or not has_one_way_shape(state, cast.body)):
            return Hit(cast.body, cast.shape, cast.point, cast.normal, cast.fraction)
        queries.ignored[cast.body] = queries.number
    return no_hit()


@inline
def begin_cast(state: State2D, start: Vec) -> None:
    """Begin a query of one cast of the character's box, which sees every solid shape but that box."""
    if not (state.broad_phase.is_current and state.joint_graph.is_current):  # Joints can keep bodies from colliding.
        rebuild_for_queries(state)
    index, queries = state.steering.body, state.queries
    box = state.shapes[state.bodies[index].first_shape]
    resize(queries.probe, box.sides)
    for number, vertex in enumerate(queries.probe):
        copy(vertex, state.vertices[box.first_vertex + number])
    queries.probe_center, queries.probe_radius = start, 0.0
    queries.probe_rotation = rotation_of(state.bodies[index].angle)
    queries.number, queries.mask, queries.with_sensors = queries.number + 1, -1, False
    resize(queries.ignored, len(state.bodies))
    queries.ignored[index] = queries.number
    resize(queries.casts, 1)


@kernel
def advance(state: State2D, start: Vec, travel: Vec) -> Vec:
    """Return the position that the character reaches by moving `travel` from `start`, stopping at the first hit."""
    return start + travel * cast_box(state, start, start + travel).fraction


@kernel
def has_one_way_shape(state: State2D, index: int) -> bool:
    body = state.bodies[index]
    shape = body.first_shape
    while shape and not is_one_way(state.shapes[shape], body):
        shape = state.shapes[shape].next
    return shape != 0
