"""Tethers, the long-range attachments that keep a cloth from stretching (Kim, Chentanez and Müller, 2012).

Iteration passes a load along only one link at a time, so a large cloth would stretch. A tether keeps a particle within
its rest distance of the nearest pin, however many links lie between the two. The tether pulls only on the particle, and
not on its anchor. A grabbed particle anchors a second set of tethers, so that the whole cloth follows the cursor.
"""

import math
from collections.abc import Callable
from typing import Any

from sandbox.core.base.vectors import dot, length
from sandbox.core.fabric.links import axis_and_distance
from sandbox.core.fabric.particles import (
    BLOCK_GRAIN,
    delta_position_of,
    set_velocity,
    starting_offset,
    velocity_of,
)
from sandbox.core.solver.coloring import movable
from sandbox.core.solver.softness import JOINT_CORRECTION, JOINT_CORRECTION_SPEED
from sandbox.core.state.fabric import TetherBlock
from sandbox.core.state.joints import JointIsland
from sandbox.core.state.state import State
from sandbox.core.state.tables import Body
from sandbox.core.thread_pool import parallel_for
from sandbox.jit import LANES, any_lane, clear, gather, inline, kernel, lane, maximum, push, resize, where


@inline
def rest_distance(a: Body, b: Body) -> float:
    """Return the rest distance between two particles, or infinity unless both belong to one undamaged cloth."""
    return length(a.rest_position - b.rest_position) if a.tethered and a.fabric_id == b.fabric_id else math.inf


@kernel
def add_tethers(state: State, number: int) -> None:
    """Tether the cloth of island `number`, which has just been collected, to its pins and its grabbed particles.

    A cloth that is solved directly needs no tethers. A cloth that can tear gets none, because they would take the load
    off its links.
    """
    island, layer = state.joint_graph.islands[number], 0
    if not (island.is_direct or island.can_tear):
        tether_to(state, island, 0, layer)
        for grab in state.grabs:
            if state.joint_graph.nodes[grab.body].island == number and movable(state, grab.body):
                layer += 1
                tether_to(state, island, grab.body, layer)


@kernel
def tether_to(state: State, island: JointIsland, grabbed: int, layer: int) -> None:
    """Tether each particle of the current island to the particle `grabbed`, or if that is 0 to its nearest pin."""
    for index in state.joint_graph.island_bodies:
        body = state.bodies[index]
        anchor, distance = grabbed, rest_distance(body, state.bodies[grabbed])
        for place in range(island.first_pin, island.first_pin if grabbed else island.end_pin):
            to_pin = rest_distance(body, state.bodies[state.joint_graph.pins[place]])
            if to_pin < distance:
                anchor, distance = state.joint_graph.pins[place], to_pin
        if distance < math.inf and index != grabbed:
            tether = state.fabric.tethers[push(state.fabric.tethers)]
            tether.anchor, tether.body, tether.layer, tether.length = anchor, index, layer, distance


@kernel
def pack_tethers(state: State) -> None:
    """Give each tether the lane that its particle has, within the tether's layer."""
    fabric, blocks, layers = state.fabric, state.fabric.tether_blocks, 0
    for tether in fabric.tethers:
        layers = max(layers, tether.layer + 1)
    resize(blocks, layers * len(fabric.particles))
    for block in blocks:
        clear(block)
        block.length += math.inf  # An unused lane is never taut.
    for tether in fabric.tethers:
        slot = lane(blocks, LANES * len(fabric.particles) * tether.layer + fabric.particle_slots[tether.body])
        slot.anchors, slot.length = tether.anchor, tether.length


@inline
def for_each_layer(state: State, task: Callable[[Any, int, int], None]) -> None:
    """Run `task(state, first, end)` over all blocks of tethers: one layer after another, and each layer in parallel."""
    size = len(state.fabric.particles)
    for first in range(0, len(state.fabric.tether_blocks), max(size, 1)):
        parallel_for(state, task, first, first + size, BLOCK_GRAIN)


@inline
def layer_start(state: State, index: int) -> int:
    """Return the first block of the layer that a block of tethers is in."""
    return index - index % len(state.fabric.particles)


@kernel
def measure_tethers(state: State, first: int, end: int) -> None:
    """Measure a range of tethers at the start of the step, and note if any of their anchors can move."""
    fabric, start, anchors_move = state.fabric, layer_start(state, first), False
    for index in range(first, end):
        block = fabric.tether_blocks[index]
        block.offset = starting_offset(state, block.anchors, fabric.particles[index - start].bodies)
        velocity = gather(state.motion.velocities, block.anchors).linear
        inverse_mass = gather(state.motion.inverse_masses, block.anchors).linear
        anchors_move |= any_lane(dot(velocity, velocity) + inverse_mass > 0.0)
    if anchors_move:
        fabric.tether_anchors_move = True


@kernel
def prepare_tethers(state: State) -> None:
    """Measure the tethers at the start of the step, and record whether any of their anchors can move."""
    state.fabric.tether_anchors_move = False
    for_each_layer(state, measure_tethers)


@inline
def solve_tether_block(state: State, block: TetherBlock, particles: int) -> None:
    """Remove the speed by which each of eight particles moves away from its anchor faster than its tether allows."""
    velocity = velocity_of(state, particles)
    excess = maximum(dot(block.axis, velocity) - block.speed_limit, 0.0)
    if any_lane(excess > 0.0):
        set_velocity(state, particles, velocity - block.axis * excess)


@kernel
def update_tether_blocks(state: State, first: int, end: int) -> None:
    """Set the speed limits of a range of tethers for this substep, and solve the tethers once."""
    motion, start, inverse_h = state.motion, layer_start(state, first), 1.0 / state.h
    for index in range(first, end):
        block = state.fabric.tether_blocks[index]
        delta = delta_position_of(state, index - start)
        if state.fabric.tether_anchors_move:
            delta -= gather(motion.delta_positions, block.anchors).linear
        block.axis, distance = axis_and_distance(block.offset + delta)
        slack_speed = (block.length - distance) * inverse_h
        correction = maximum(slack_speed * JOINT_CORRECTION, -JOINT_CORRECTION_SPEED)
        block.speed_limit = where(slack_speed > 0.0, slack_speed, correction)
        if state.fabric.tether_anchors_move:
            block.speed_limit += dot(block.axis, gather(motion.velocities, block.anchors).linear)
        solve_tether_block(state, block, index - start)


@kernel
def solve_tether_blocks(state: State, first: int, end: int) -> None:
    start = layer_start(state, first)
    for index in range(first, end):
        solve_tether_block(state, state.fabric.tether_blocks[index], index - start)


@kernel
def update_tethers(state: State) -> None:
    """Work out how fast each particle may move away from its anchor in this substep, and solve the tethers once."""
    for_each_layer(state, update_tether_blocks)


@kernel
def solve_tethers(state: State) -> None:
    """Solve the tethers again, with the speed limits that `update_tethers` has set."""
    for_each_layer(state, solve_tether_blocks)
