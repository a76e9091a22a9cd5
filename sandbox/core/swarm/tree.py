"""Mutual gravity by the method of Barnes and Hut (1986), with a quadtree in 2D and an octree in 3D.

A distant cell of the tree attracts as a single point at its centre of mass. The cells are stored depth first, so a
traversal needs no stack. Building the tree also sorts the points by position, so eight neighbours can traverse it
together.
"""

import math

from sandbox.core.base.vectors import dot, longest_side, lower_corner, upper_corner
from sandbox.core.state.swarm import SwarmState
from sandbox.jit import LANES, Vec, any_lane, inline, is_3d, kernel, lane, like, push, resize, sqrt, vec

OPENING_ANGLE = 0.45
"""The opening angle: a cell acts as a single point if its side is at most this fraction of its distance."""
MAX_DEPTH = 24
"""The maximum depth of the tree. It ends the subdivision of points that coincide."""


@kernel
def partition(swarm: SwarmState, first: int, end: int, axis: Vec, middle: float) -> int:
    """Move the points of a range that lie below `middle` along an axis to its front. Return where the rest start."""
    points = swarm.tree_points
    for index in range(first, end):
        point, front = points[index], points[first]
        if dot(point.position, axis) < middle:
            point.position, front.position = front.position, point.position
            point.mass, front.mass, point.source, front.source = front.mass, point.mass, front.source, point.source
            first += 1
    return first


@kernel
def build_children(swarm: SwarmState, first: int, end: int, low: Vec, half: float, depth: int, axis_index: int) -> None:
    """Split a range of points along one axis and then along each lower axis, and build a cell for each part."""
    axis = like(vec(1.0 * (axis_index == 0), 1.0 * (axis_index == 1), 1.0 * (axis_index == 2)), low)
    middle = partition(swarm, first, end, axis, dot(low, axis) + half)
    for start, stop, corner in ((first, middle, low), (middle, end, low + axis * half)):
        if start < stop and axis_index:
            build_children(swarm, start, stop, corner, half, depth, axis_index - 1)
        elif start < stop:
            build_cell(swarm, start, stop, corner, half, depth)


@kernel
def build_cell(swarm: SwarmState, first: int, end: int, low: Vec, side: float, depth: int) -> None:
    """Append the cell that holds a range of points, followed by all its descendants."""
    cell, mass, moment, half = swarm.cells[push(swarm.cells)], 0.0, low * 0.0, 0.5 * side
    for index in range(first, end):
        point = swarm.tree_points[index]
        mass, moment = mass + point.mass, moment + point.position * point.mass
    cell.center, cell.mass, cell.low, cell.side = moment / mass, mass, low, side
    if end - first > 1 and depth < MAX_DEPTH:
        cell.opening_size = side
        build_children(swarm, first, end, low, half, depth + 1, 1 + is_3d(low))
    cell.after = len(swarm.cells)


@kernel
def build_tree(swarm: SwarmState) -> None:
    """Build the tree of the points in `swarm.trial`."""
    settings, low = swarm.settings[0], like(vec(math.inf, math.inf, math.inf), lane(swarm.trial, 0).position)
    high = -low
    resize(swarm.tree_points, settings.end - settings.first)
    resize(swarm.cells, 2 * len(swarm.tree_points))  # Reserving room saves many small reallocations.
    resize(swarm.cells, 0)
    for index, point in enumerate(swarm.tree_points):
        point.source = settings.first + index
        point.position, point.mass = lane(swarm.trial, point.source).position, abs(swarm.masses[point.source])
        low, high = lower_corner(point.position, low), upper_corner(point.position, high)
    if len(swarm.tree_points):
        build_cell(swarm, 0, len(swarm.tree_points), low, longest_side(high - low), 0)


@inline
def traverse(swarm: SwarmState) -> None:
    """Compute the acceleration at the positions in `swarm.scratch_blocks`, and store it as their velocity."""
    group, softening, index = swarm.scratch_blocks[0], swarm.settings[0].softening ** 2, 0
    position, total = group.position, group.position * 0.0
    while index < len(swarm.cells):
        cell = swarm.cells[index]
        offset = like(cell.center, position) - position
        squared = dot(offset, offset)
        if any_lane(squared * (OPENING_ANGLE * OPENING_ANGLE) < cell.opening_size * cell.opening_size):
            index += 1
        else:
            total += offset * (cell.mass / ((squared + softening) * sqrt(squared + softening)))
            index = cell.after
    group.velocity = total * swarm.settings[0].mutual_gravity


@kernel
def add_mutual_gravity(swarm: SwarmState) -> None:
    """Add to `swarm.accelerations` the acceleration that each point gets from the gravity of the other points."""
    build_tree(swarm)
    resize(swarm.scratch_blocks, 1)
    points = swarm.tree_points
    for first in range(0, len(points), LANES):
        for slot in range(LANES):
            lane(swarm.scratch_blocks, slot).position = points[min(first + slot, len(points) - 1)].position
        traverse(swarm)
        for slot in range(min(LANES, len(points) - first)):
            acceleration = lane(swarm.scratch_blocks, slot).velocity
            lane(swarm.accelerations, points[first + slot].source).acceleration += acceleration
