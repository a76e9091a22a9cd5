"""The gizmos that mark bodies: their velocities and spins, the forces on them, and their centres of mass."""

from typing import Any

import numpy as np

from sandbox.core.state.tables import DYNAMIC, KINEMATIC
from sandbox.physics.base.checks import Floats
from sandbox.physics.base.coordinates import lengths_of
from sandbox.render.base.theme import GIZMOS
from sandbox.render.gizmos.context import GizmoContext, amount, components

MIN_SPEED = 0.05
"""The speed below which a point counts as still, and gets no arrow, in m/s."""
MIN_ACCELERATION = 0.1
"""The acceleration below which the forces on a body count as balanced, in m/s²."""
MIN_LENGTH, MAX_LENGTH = 13.0, 96.0
"""The range of an arrow's length, in points. Within it, the length follows the square root of what the arrow shows."""
SPEED_LENGTH, WEIGHT_LENGTH = 14.0, 24.0
"""The length that an arrow gains for a speed of 1 m/s, and for the weight of an average body, in points."""
SPACING = 24.0
"""The least distance between the starts of two arrows, in points."""
SPIN_RADII = (9.0, 24.0)
"""The range of the radius of the curved arrow that shows a spin, in points."""
SPIN_SPACINGS = (110.0, 30.0)
"""The least distance between curved arrows, for bodies of the two sizes in `SPIN_RADII`, in points."""
MAX_SWARM_POINTS = 4000
"""The number of a swarm's points that compete for arrows."""


def draw_velocities(context: GizmoContext, color: int) -> str:
    """Draw an arrow for the velocity of each moving body, swarm and liquid, and a curved arrow for each spin."""
    rows = context.selected(context.column("kind") >= KINEMATIC)
    velocities, spins = context.column("velocity")[rows], context.column("spin")[rows]
    speeds = lengths_of(velocities)
    rates = np.abs(spins) if spins.ndim == 1 else lengths_of(spins)
    rim_speeds, fastest = rates * context.column("max_extent")[rows], speeds.max(initial=0)
    moving = np.flatnonzero(np.maximum(speeds, rim_speeds) > MIN_SPEED)
    points, lengths = context.centers(rows[moving]), _lengths(speeds[moving], SPEED_LENGTH)
    kept = context.strongest(points, np.maximum(speeds, rim_speeds)[moving], SPACING, rows[moving], _growth(lengths))
    shown, points, lengths = moving[kept], points[kept], lengths[kept]

    # A curved arrow needs more room than a straight one, above all on a body that is too small to hold it.
    sizes = context.column("max_extent")[rows[shown]] * context.view.scale / context.unit
    turns = np.flatnonzero(rim_speeds[shown] > np.maximum(MIN_SPEED, speeds[shown] * (sizes < SPIN_RADII[0])))
    room = np.interp(sizes[turns], SPIN_RADII, SPIN_SPACINGS)
    turns = turns[context.strongest(points[turns], rim_speeds[shown[turns]], room)]
    _draw_spins(context, points[turns], spins[shown[turns]], (0.6 * sizes[turns]).clip(*SPIN_RADII), color)
    travels, starts = speeds[shown] > MIN_SPEED, context.view.to_pixels(points)
    ends = starts.copy()
    ends[travels] = context.arrows(points[travels], velocities[shown[travels]], lengths[travels], color)[1]

    def describe(index: int) -> str:
        at = shown[index]
        sense = "" if spins.ndim > 1 else " anticlockwise" if spins[at] > 0 else " clockwise"
        spin = f"\nIt spins{sense} at {rates[at]:.2f} rad/s" if rates[at] >= 0.005 else ""
        return f"{context.name(rows[at])} moves at {speeds[at]:.2f} m/s, {components(velocities[at])}{spin}"

    context.explain("velocity", starts, ends, describe)
    for group in (*context.world.swarms, *context.world.liquids) if context.selection is None else ():
        fastest = max(fastest, _draw_swarm_velocities(context, group, color))
    return f"up to {fastest:.2f} m/s; a curl is spin"


def _draw_swarm_velocities(context: GizmoContext, swarm: Any, color: int) -> float:
    """Draw arrows for a sample of the points of a swarm or a liquid, and return their highest speed."""
    sample = np.s_[:: len(swarm) // MAX_SWARM_POINTS + 1]
    velocities = swarm.velocities[sample]
    points, speeds = (
        swarm.positions[sample] + velocities * (context.blend - 1) * context.world.dt,
        lengths_of(velocities),
    )
    lengths = _lengths(speeds, SPEED_LENGTH)
    kept = context.strongest(points, speeds, SPACING, growth=_growth(lengths))
    kept = kept[speeds[kept] > MIN_SPEED]
    context.explain(
        "velocity",
        *context.arrows(points[kept], velocities[kept], lengths[kept], color),
        lambda index: f"A point moves at {speeds[kept[index]]:.2f} m/s, {components(velocities[kept[index]])}",
    )
    return float(speeds.max(initial=0))


def _draw_spins(context: GizmoContext, points: Floats, spins: Floats, radii: Floats, color: int) -> None:
    """Draw a curved arrow about each world point, in the plane of its spin. A faster spin has a longer arrow."""
    if spins.ndim == 1:
        rates, firsts, seconds = np.abs(spins), np.tile((0.0, 1.0), (len(spins), 1)), np.sign(spins)[:, None] * (-1, 0)
    else:
        rates = lengths_of(spins)
        axes = spins / rates[:, None]
        firsts = np.cross(axes, np.where(np.abs(axes[:, 1:2]) < 0.9, (0, 1, 0), (1, 0, 0)))
        firsts /= lengths_of(firsts)[:, None]
        seconds = np.cross(axes, firsts)
    first, second = (context.view.slant(points, axis) * (radii * context.unit)[:, None] for axis in (firsts, seconds))
    sweeps = np.minimum(1.0 + 1.1 * np.sqrt(rates), 4.6)
    context.arcs(context.view.to_pixels(points), first, second, sweeps, color, head=True)


def draw_forces(context: GizmoContext, color: int) -> str:
    """Draw an arrow for the net force on each dynamic body."""
    is_dynamic = context.column("kind") == DYNAMIC
    weight = 9.81 * (context.column("mass")[is_dynamic].mean() if is_dynamic.any() else 1.0)
    rows = context.selected(is_dynamic & (lengths_of(context.column("acceleration")) > MIN_ACCELERATION))
    forces = context.column("acceleration")[rows] * context.column("mass")[rows, None]
    points, sizes = context.centers(rows), lengths_of(forces)
    lengths = _lengths(sizes / weight, WEIGHT_LENGTH)
    kept = context.strongest(points, sizes, SPACING, rows, _growth(lengths))
    context.explain(
        "force",
        *context.arrows(points[kept], forces[kept], lengths[kept], color),
        lambda index: f"The net force on {context.name(rows[kept[index]])} is {amount(sizes[kept[index]], 'N')}",
    )
    return f"net force, up to {amount(sizes.max(), 'N')}" if len(rows) else "all forces balance"


def draw_masses(context: GizmoContext, color: int) -> str:
    """Draw a crossed disc at the centre of mass of each rigid dynamic body. A heavier body has a larger disc."""
    rows = context.selected((context.column("kind") == DYNAMIC) & (context.column("fabric_id") == 0))
    points, masses = context.centers(rows), context.column("mass")[rows]
    heaviest, kept = masses.max(initial=0), context.strongest(points, masses, 22.0, rows)
    pixels = context.view.to_pixels(points[kept])
    radii = (4 + 3 * np.sqrt(masses[kept] / (heaviest or 1))) * context.unit
    context.picture.outlined(pixels, pixels, radii, color)
    for arm in radii[:, None] * np.eye(2)[:, None]:
        context.picture.strokes(pixels - arm, pixels + arm, 0.65 * context.unit, GIZMOS["outline"])

    def describe(index: int) -> str:
        at = kept[index]
        return f"{context.name(rows[at])} has {masses[at]:,.4g} kg, centred at {components(points[at])}"

    context.explain("mass", pixels, pixels, describe)
    return f"centres of mass, up to {heaviest:,.4g} kg"


def _lengths(sizes: Floats, gain: float) -> Floats:
    """Return the lengths of arrows, in points. An arrow gains the length `gain` for a size of 1."""
    return np.minimum(MIN_LENGTH + gain * np.sqrt(sizes), MAX_LENGTH)


def _growth(lengths: Floats) -> Floats:
    """Return the factors by which `SPACING` grows in a crowd, so that arrows of some lengths seldom cross."""
    return 1.2 + lengths / SPACING
