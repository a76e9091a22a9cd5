"""Choosing the places of new particles. They lie in a hexagonal packing, wherever nothing else is in the way.

This module needs Shapely and SciPy, which are slow to load, so it is imported on first use.
"""

import math
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy.spatial import KDTree

from sandbox.core.dim2.liquid.smoothing import PITCH
from sandbox.core.state.dim2 import State2D
from sandbox.physics.base.checks import COORDINATE, Floats
from sandbox.physics.base.limits import MAX_LIQUID_PARTICLES, check_count
from sandbox.physics.base.vec2 import Vec2
from sandbox.physics.bodies.layers import layers_in
from sandbox.physics.geometry.outlines import outline_of
from sandbox.physics.geometry.shapes import Shape
from sandbox.physics.liquids.particles import clear_of_shapes, spacing_of
from sandbox.physics.queries.casts import raycasts

ARC_POINTS = 32
"""The number of points to each quarter circle of a region's outline."""
WALL_CLEARANCE = 0.42
"""The minimum distance from a shape to a new particle, in spacings."""
ROOMY, CRAMPED = 0.85 * PITCH, 0.45 * PITCH
"""The distance from the nearest particle at which a place is free, and at which an emitter can still squeeze one in."""


def check_region(shape: Shape, count_held: int, spacing: float) -> None:
    """Raise `ValueError` if a shape has no area, or would hold too many particles."""
    if not shape.area:
        raise ValueError(f"a liquid needs a shape that has an area, got {type(shape).__name__}")
    count = max(shape.area / spacing**2, np.ptp(outline_of(shape, 1).bounds[1::2]) / spacing)
    try:
        check_count("particles of liquid", count_held, round(count), MAX_LIQUID_PARTICLES)
    except ValueError as error:
        raise ValueError(f"{error}; use a larger spacing than {spacing:g} m, or a smaller shape") from None


def is_inside(shape: Shape, position: Vec2, points: Floats) -> NDArray[np.bool_]:
    """Return, for each point in the world, whether it is inside a shape that is placed at `position`."""
    outline, local = outline_of(shape, ARC_POINTS), points - position
    inside = ((local >= outline.bounds[:2]) & (local <= outline.bounds[2:])).all(axis=1)
    inside[inside] = shapely.contains_xy(outline, local[inside])
    return np.asarray(inside)


def packing_of(shape: Shape, spacing: float) -> Floats:
    """Return the points of a hexagonal packing that lie in a shape, row by row from the bottom."""
    outline, pitch = outline_of(shape, ARC_POINTS), PITCH * spacing
    left, bottom, right, top = outline.bounds
    ys = np.arange(bottom + 0.5 * spacing / PITCH, top, spacing / PITCH)
    lines = shapely.linestrings(np.stack(np.broadcast_arrays([[left - pitch, right + pitch]], ys[:, None]), axis=2))
    parts, rows = shapely.get_parts(shapely.intersection(lines, outline), return_index=True)
    starts = left + pitch * (0.25 + 0.5 * (rows % 2))
    first, last = np.nan_to_num(np.ceil((shapely.bounds(parts)[:, ::2].T - starts) / pitch)).astype(np.intp)
    part = np.repeat(np.arange(len(parts)), last - first)
    columns = np.arange(len(part)) - np.cumsum(last - first)[part] + last[part]
    return np.column_stack([starts[part] + pitch * columns, ys[rows[part]]])


def free_places(state: State2D, liquid: int, places: Floats) -> Floats:
    """Return those of some places that have room for a particle."""
    places = places[_distances_to_particles(state, places) >= ROOMY]
    return places[_is_clear_of_bodies(state, liquid, places)]


def places_at_nozzle(state: State2D, emitter: Any, count: int) -> Floats:
    """Return up to `count` places for the particles that an emitter has pushed out during the last step.

    The packing moves along with the jet, so that new particles fit in behind the last ones. The places nearest to the
    jet's axis are taken first. So the jet gets as wide as its rate needs.
    """
    settings, spacing, nozzle = state.settings.cells, spacing_of(state), emitter["position"]
    speed = math.hypot(*emitter["velocity"])
    axis = emitter["velocity"] / speed if speed else np.array([0.0, -1.0])
    length, radius = speed * settings.dt[0] / spacing, 2 + math.sqrt(count)
    advance = speed * settings.time[0] / spacing % (2 / PITCH)
    rows = np.arange(math.floor(-(radius + advance) * PITCH), math.ceil((length + radius) * PITCH))[:, None]
    columns = np.arange(-math.ceil(radius), math.ceil(radius) + 1) + 0.5 * (rows % 2) - 0.25
    along, across = (values.ravel() for values in np.broadcast_arrays(rows / PITCH + advance, columns * PITCH))
    distances = np.hypot(along - along.clip(0, length), across)
    order = np.argsort(distances, kind="stable")[: np.count_nonzero(distances < radius)]
    places = nozzle + spacing * (along[order, None] * axis + across[order, None] * (-axis[1], axis[0]))
    places = places[(np.abs(places) <= COORDINATE.high).all(axis=1)]

    gaps = _distances_to_particles(state, places)
    places = np.vstack([places[gaps >= ROOMY], places[(gaps >= CRAMPED) & (gaps < ROOMY)]])
    places = places[_is_clear_of_bodies(state, int(emitter["liquid"]), places)]
    chosen: Floats = places[_is_in_sight(state, int(emitter["liquid"]), nozzle, places)]
    return chosen[:count]


def _is_in_sight(state: State2D, liquid: int, nozzle: Floats, places: Floats) -> NDArray[np.bool_]:
    """Return, for each place, whether no body that is solid to a liquid stands between it and a nozzle."""
    material = state.liquids.array[liquid]
    if not len(places):
        return np.zeros(0, bool)
    hits = raycasts(state, nozzle, places, {"layers": layers_in(state, int(material["mask"]))})
    masks = state.bodies.column("mask")[state.queries.casts.column("body")]
    return np.asarray(~hits.hit | (masks >> material["layer"] & 1 == 0))


def _distances_to_particles(state: State2D, places: Floats) -> Floats:
    """Return the distance from each place to the nearest particle, in spacings. Beyond `PITCH`, it may be infinite."""
    spacing, points = spacing_of(state), state.liquid_particles.column("position")[1:]
    low, high = places.min(axis=0, initial=math.inf), places.max(axis=0, initial=-math.inf)
    for axis in range(2):
        points = points[(points[:, axis] > low[axis] - 2 * spacing) & (points[:, axis] < high[axis] + 2 * spacing)]
    if not len(points):
        return np.full(len(places), math.inf)
    return np.asarray(KDTree(points).query(places, distance_upper_bound=PITCH * spacing)[0] / spacing)


def _is_clear_of_bodies(state: State2D, liquid: int, places: Floats) -> NDArray[np.bool_]:
    """Return, for each place, whether it is clear of the shapes, links and soft bodies that a liquid collides with."""
    clearance, bodies, material = WALL_CLEARANCE * spacing_of(state), state.bodies.array, state.liquids.array[liquid]
    is_clear = clear_of_shapes(state, liquid, places, clearance)
    if len(links := state.joints.array[state.joints.column("width") > 0]):
        is_solid = (material["mask"] >> bodies["layer"]) & (bodies["mask"] >> material["layer"]) & 1 == 1
        links = links[is_solid[links["b"]]]
        lines = shapely.linestrings(np.stack([bodies["position"][links[end]] for end in "ab"], axis=1))
        is_clear[shapely.STRtree(shapely.points(places)).query(lines, "dwithin", links["width"] / 2 + clearance)[1]] = (
            False
        )
        for first, count in state.soft_bodies.array[["first", "count"]].tolist():
            ring = [first]
            while len(ring) < count:
                ring.append(bodies["next_in_ring"][ring[-1]])
            if count and is_solid[first]:
                is_clear &= ~shapely.contains_xy(shapely.Polygon(bodies["position"][ring]), places)
    return is_clear
