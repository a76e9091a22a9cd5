"""Mutual gravity through a quadtree (Barnes and Hut, 1986): a far cell pulls as one point.

Building the tree sorts the points by place, so eight neighbours can walk it together.
"""

import math

from sandbox.core.swarm.state import SwarmState
from sandbox.core.vectors import dot, lower_corner, upper_corner
from sandbox.jit import LANES, Vec, any_lane, inline, kernel, lane, maximum, push, resize, sqrt, vec

OPENING = 0.45
"""A cell counts as far when its side is less than this share of its distance."""
DEEPEST = 24


@kernel
def split(swarm: SwarmState, first: int, end: int, along_x: bool, middle: float) -> int:
    """Move the stars below a line to the front, and return where the others start."""
    stars = swarm.stars
    for index in range(first, end):
        star, front = stars[index], stars[first]
        if (star.position.x if along_x else star.position.y) < middle:
            star.position, front.position = front.position, star.position
            star.mass, front.mass, star.point, front.point = front.mass, star.mass, front.point, star.point
            first += 1
    return first


@kernel
def grow_cell(swarm: SwarmState, first: int, end: int, low: Vec, side: float, depth: int) -> None:
    cell, mass, moment, half = swarm.cells[push(swarm.cells)], 0.0, vec(0.0, 0.0), 0.5 * side
    for index in range(first, end):
        mass, moment = mass + swarm.stars[index].mass, moment + swarm.stars[index].position * swarm.stars[index].mass
    cell.center, cell.mass, cell.low, cell.side = moment / mass, mass, low, side
    if end - first > 1 and depth < DEEPEST:
        cell.size, upper = side, split(swarm, first, end, False, low.y + half)
        bounds = (
            first,
            split(swarm, first, upper, True, low.x + half),
            upper,
            split(swarm, upper, end, True, low.x + half),
            end,
        )
        for quarter in range(4):
            if bounds[quarter] < bounds[quarter + 1]:
                corner = low + vec(half * (quarter & 1), half * (quarter >> 1))
                grow_cell(swarm, bounds[quarter], bounds[quarter + 1], corner, half, depth + 1)
    cell.after = len(swarm.cells)


@kernel
def grow_tree(swarm: SwarmState) -> None:
    """Of the points in `swarm.trial`."""
    settings, low, high = swarm.settings[0], vec(math.inf, math.inf), vec(-math.inf, -math.inf)
    resize(swarm.stars, settings.end - settings.first)
    resize(swarm.cells, 2 * len(swarm.stars))  # A first guess, to spare many small growths.
    resize(swarm.cells, 0)
    for index, star in enumerate(swarm.stars):
        star.point = settings.first + index
        star.position, star.mass = lane(swarm.trial, star.point).position, abs(swarm.masses[star.point])
        low, high = lower_corner(star.position, low), upper_corner(star.position, high)
    if len(swarm.stars):
        grow_cell(swarm, 0, len(swarm.stars), low, maximum(high.x - low.x, high.y - low.y), 0)


@inline
def walk(swarm: SwarmState) -> None:
    """Put the pull on the eight positions of `swarm.group` into its velocities."""
    group, softening, index = swarm.group[0], swarm.settings[0].softening ** 2, 0
    position, total = group.position, group.position * 0.0
    while index < len(swarm.cells):
        cell = swarm.cells[index]
        offset = vec(cell.center.x - position.x, cell.center.y - position.y)
        squared = dot(offset, offset)
        if any_lane(squared * (OPENING * OPENING) < cell.size * cell.size):
            index += 1
        else:
            total += offset * (cell.mass / ((squared + softening) * sqrt(squared + softening)))
            index = cell.after
    group.velocity = total * swarm.settings[0].mutual_gravity


@kernel
def add_mutual_gravity(swarm: SwarmState) -> None:
    grow_tree(swarm)
    resize(swarm.group, 1)
    stars = swarm.stars
    for first in range(0, len(stars), LANES):
        for slot in range(LANES):
            lane(swarm.group, slot).position = stars[min(first + slot, len(stars) - 1)].position
        walk(swarm)
        for slot in range(min(LANES, len(stars) - first)):
            lane(swarm.pulls, stars[first + slot].point).acceleration += lane(swarm.group, slot).velocity
