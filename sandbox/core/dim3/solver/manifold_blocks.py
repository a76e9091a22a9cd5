"""Packing the manifolds into blocks before the substeps, and storing their forces afterwards."""

import math
from typing import NamedTuple

from sandbox.core.base.vectors import dot, length
from sandbox.core.dim3.collision.manifolds import UNUSED_SEPARATION
from sandbox.core.dim3.quaternions import cross
from sandbox.core.dim3.solver.manifolds import gather_motions, reciprocal, speeds_of, update_masses
from sandbox.core.solver.batches import face_blocks_of
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.rigid3d import MAX_POINTS
from sandbox.core.thread_pool import parallel_for
from sandbox.jit import (
    LANES,
    Lanes,
    WideVec3,
    any_lane,
    bits_of,
    each_bit,
    expect,
    gather,
    indices_where,
    inline,
    kernel,
    lane,
    like,
    minimum,
    push,
    resize,
    scatter_fields,
    sqrt,
    vec,
    where,
)

STORE_GRAIN = 64
"""The minimum number of blocks that is worth handing to another thread to store."""


class ContactResults(NamedTuple):
    """The fields of `Contact3D` that the solver writes."""

    separation: Lanes
    force: Lanes
    friction_force: WideVec3
    impulse: Lanes


class ManifoldResults(NamedTuple):
    """The fields of `Manifold` that the solver writes."""

    leading_separation: Lanes
    reach: Lanes
    twist_torque: Lanes
    rolling_torque: WideVec3
    drift: Lanes


class PointResults(NamedTuple):
    """The fields of `ManifoldPoint` that the solver writes."""

    separation: Lanes
    share: Lanes


@kernel
def sort_by_points(state: State3D) -> None:
    """Order the manifolds of each batch by their number of points, so that most blocks have no unused points."""
    edges = state.coloring.edges
    for batch in state.coloring.batches:
        place = batch.first_face_edge
        for count in (1, 2):
            for index in range(place, batch.end):
                one, other = edges[place], edges[index]
                if state.narrow_phase.contacts[other.source].manifold_points == count:
                    one.a, one.b, one.source, other.a, other.b, other.source = (
                        other.a,
                        other.b,
                        other.source,
                        one.a,
                        one.b,
                        one.source,
                    )
                    place += 1


@kernel
def load_block(state: State3D, index: int) -> None:
    """Fill a block whose lanes have been given their contacts and points."""
    solver, collision, h = state.manifold_solver, state.manifold_collision, state.h
    block = solver.face_blocks[index]
    contact = gather(state.narrow_phase.contacts, block.source)
    manifold = gather(collision.manifolds, contact.manifold)
    normal, tangent, bitangent = contact.normal, manifold.tangent, cross(contact.normal, manifold.tangent)
    block.a, block.b, block.manifold, block.friction = contact.a, contact.b, contact.manifold, contact.friction
    block.normal, block.tangent, block.bitangent = normal, tangent, bitangent
    block.anchor_a, block.anchor_b, block.total_impulse = manifold.anchor_a, manifold.anchor_b, contact.impulse
    block.inverse_mass_a = gather(state.motion.inverse_masses, contact.a).linear
    block.inverse_mass_b = gather(state.motion.inverse_masses, contact.b).linear
    block.belt_x, block.belt_y = dot(contact.surface_velocity, tangent), dot(contact.surface_velocity, bitangent)
    force = contact.friction_force
    block.friction_impulse = vec(dot(force, tangent), dot(force, bitangent), manifold.twist_torque) * h
    block.rolling_resistance = manifold.rolling_resistance
    block.rolling_impulse = manifold.rolling_torque * where(manifold.rolling_resistance > 0.0, h, 0.0)
    moved = speeds_of(block, gather_motions(state.motion.delta_positions, state.rotation.delta_rotations, block))[0]
    block.pressing = like(vec(0.0, 0.0, 0.0), normal)
    hidden_depth = contact.separation - manifold.leading_separation  # See `deep_overlap`.
    for row in range(MAX_POINTS * index, MAX_POINTS * index + solver.point_counts[index]):
        point = solver.points[row]
        given = gather(collision.points, point.source)
        x, y, impulse = given.lever_x, given.lever_y, given.share * contact.force * h
        point.lever_x, point.lever_y, point.friction_arm, point.impulse = x, y, sqrt(x * x + y * y), impulse
        point.base_separation = given.separation + hidden_depth
        point.separation = point.base_separation + (moved.x + moved.y * x + moved.z * y)
        block.pressing += vec(impulse, impulse * x, impulse * y)
    update_masses(state, index)


@kernel
def pack_batches(state: State3D, first: int, end: int) -> None:
    """Put the manifolds of a range of batches into the lanes that colouring has given them."""
    solver = state.manifold_solver
    for number in range(first, end):
        batch = state.coloring.batches[number]
        for index in face_blocks_of(batch):
            block, solver.point_counts[index] = solver.face_blocks[index], 0
            block.source = indices_where(block.friction < -math.inf, block.source)  # This empties every lane.
            for row in range(MAX_POINTS * index, MAX_POINTS * (index + 1)):
                solver.points[row].source = block.source
        for place in range(batch.first_face_edge, batch.end):
            edge = state.coloring.edges[place]
            contact, index = state.narrow_phase.contacts[edge.source], batch.first_face_block + edge.slot // LANES
            lane(solver.face_blocks, LANES * batch.first_face_block + edge.slot).source = edge.source
            solver.point_counts[index] = max(solver.point_counts[index], contact.manifold_points)
            for point in range(MAX_POINTS):
                slot = lane(solver.points, LANES * (MAX_POINTS * index + point) + edge.slot % LANES)
                slot.source = MAX_POINTS * contact.manifold + point
        for index in face_blocks_of(batch):
            load_block(state, index)


@inline
def prepare_manifolds(state: State3D, count: int) -> None:
    """Pack the manifolds into `count` blocks, and list the blocks that have rolling resistance."""
    solver = state.manifold_solver
    expect(solver.points, MAX_POINTS * count)
    expect(solver.point_counts, count)
    resize(solver.face_blocks, count)
    resize(solver.points, MAX_POINTS * count)
    resize(solver.point_counts, count)
    resize(solver.rolling, 0)
    parallel_for(state, pack_batches, 0, len(state.coloring.batches) if count else 0, 1)
    for index, block in enumerate(solver.face_blocks):
        if any_lane(block.rolling_resistance > 0.0):
            solver.rolling[push(solver.rolling)] = index


@kernel
def store_blocks(state: State3D, first: int, end: int) -> None:
    """Write the forces and the final separations of a range of blocks back to their contacts and manifolds."""
    solver, collision, contacts, inverse_h = (
        state.manifold_solver,
        state.manifold_collision,
        state.narrow_phase.contacts,
        1.0 / state.h,
    )
    for index in range(first, end):
        block = solver.face_blocks[index]
        bits, inverse_total = bits_of(block.source > 0), reciprocal(block.pressing.x)
        deepest = where(block.friction > 0.0, UNUSED_SEPARATION, UNUSED_SEPARATION)
        for row in range(MAX_POINTS * index, MAX_POINTS * index + solver.point_counts[index]):
            point = solver.points[row]
            deepest = minimum(point.separation, deepest)
            scatter_fields(
                collision.points, point.source, bits, PointResults(point.separation, point.impulse * inverse_total)
            )

        deltas = gather_motions(state.motion.delta_positions, state.rotation.delta_rotations, block)
        old, linear, friction = (
            gather(collision.manifolds, block.manifold),
            deltas.linear_b - deltas.linear_a,
            block.friction_impulse * inverse_h,
        )
        drift = old.drift + length(linear) + (length(deltas.angular_a) + length(deltas.angular_b)) * old.reach
        manifolds = ManifoldResults(deepest, old.reach, friction.z, block.rolling_impulse * inverse_h, drift)
        scatter_fields(collision.manifolds, block.manifold, bits, manifolds)
        force, start = block.tangent * friction.x + block.bitangent * friction.y, deepest - dot(block.normal, linear)
        scatter_fields(
            contacts,
            block.source,
            bits,
            ContactResults(start, block.pressing.x * inverse_h, force, block.total_impulse),
        )

        pressed = (
            block.anchor_b + (block.bitangent * block.pressing.y - block.tangent * block.pressing.z) * inverse_total
        )
        for slot in each_bit(bits):
            contact = contacts[block.source[slot]]
            offset = vec(pressed.x[slot], pressed.y[slot], pressed.z[slot])
            contact.point, contact.normal_surface_speed = state.motion.sweeps[contact.b].center + offset, 0.0


@kernel
def store_manifolds(state: State3D) -> None:
    """Store the results of all the blocks, and list the contacts that may have begun or ended touching."""
    parallel_for(state, store_blocks, 0, len(state.manifold_solver.face_blocks), STORE_GRAIN)
    for block in state.manifold_solver.face_blocks:
        contact = gather(state.narrow_phase.contacts, block.source)
        for slot in each_bit(
            bits_of((block.source > 0) & (contact.compound | ~(contact.touching & (contact.force > 0.0))))
        ):
            state.events.touch_candidates[push(state.events.touch_candidates)] = block.source[slot]
