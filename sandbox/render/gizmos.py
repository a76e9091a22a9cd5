"""Gizmos, which are debug overlays that show why things move. To add one, write a function and list it in `GIZMOS`."""

import functools
import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from sandbox.core.bodies.sleep import find_islands
from sandbox.core.state.tables import DYNAMIC, FILTER_JOINT, GEAR, KINEMATIC, PULLEY, ROD, SPRING
from sandbox.core.step import refresh
from sandbox.core.swarm.tree import build_tree
from sandbox.physics.base.checks import Floats
from sandbox.physics.base.coordinates import anchors_of, centers_of_mass, lengths_of
from sandbox.physics.queries.readouts import Contacts
from sandbox.physics.swarm.stepping import swarms_of
from sandbox.physics.views import rows_of, state_of
from sandbox.physics.world import World
from sandbox.render.base import theme
from sandbox.render.base.view import View
from sandbox.render.picture import Picture

LOOK_AHEAD = 0.15
"""The time that a velocity arrow stands for, in s. The arrow ends where the body would be after this time."""
WEIGHT_ARROW = 26
"""The arrow length for an average body's weight, in pixels, if `mark_size` is 16. Lengths go by the root of force."""
MAX_ARROW_LENGTH = 160


@dataclass
class GizmoContext:
    """The world and view that gizmos draw, with drawing helpers and the cached values that several gizmos need."""

    picture: Picture
    view: View
    world: World
    blend: float

    def __post_init__(self) -> None:
        self.state = state_of(self.world)

    def drawn_points(self, points: Floats, rows: Any) -> Floats:
        """Shift points that move with the bodies in `rows` to where those bodies are drawn, between two steps."""
        drawn_points: Floats = points + self.blend_offsets.take(rows, axis=0)
        return drawn_points

    @functools.cached_property
    def blend_offsets(self) -> Any:
        """The offset from each body's latest position to its drawn position."""
        now, before = (self.state.bodies.column(name) for name in ("position", "previous_position"))
        return (now - before) * (self.blend - 1)

    def pixels(self, points: Floats, rows: Any) -> Floats:
        """Return the pixel positions of points that move with the bodies in `rows`."""
        return self.view.to_pixels(self.drawn_points(points, rows))

    @functools.cached_property
    def contacts(self) -> tuple[Contacts, Floats]:
        """The world's contacts, and the pixel position of each."""
        contacts = self.world.contacts
        a, b = rows_of(contacts.a), rows_of(contacts.b)
        return contacts, self.pixels(contacts.points, np.where(self.state.bodies.column("kind")[b] == DYNAMIC, b, a))

    @functools.cached_property
    def bounds(self) -> Any:
        """The broad phase's bounding boxes, apart from the unbounded ones."""
        refresh(self.state)
        bounds = self.state.broad_phase.bounds.array
        return bounds[(bounds["high"] - bounds["low"]).max(axis=1, initial=0) < 1e9]  # A plane is unbounded.

    @functools.cached_property
    def mark_size(self) -> float:
        """A typical shape's inner size in pixels, clamped. Marks scale with it so that they do not hide a pile."""
        inner_radii = self.state.shapes.column("inner_radius")[:: max(1, len(self.state.shapes) // 200)]
        across = np.median(inner_radii[inner_radii > 0]) * 2 * self.view.scale if inner_radii.any() else np.inf
        return float(np.clip(across, 3, 16 * self.picture.zoom))

    def arrows(self, rows: Any, vectors: Floats, color: int) -> None:
        """Draw `vectors`, in pixels, from the centres of mass of the bodies in `rows`. Tiny arrows are skipped."""
        shown = np.flatnonzero(lengths_of(vectors) > 2)
        points = self.drawn_points(centers_of_mass(self.state, rows[shown]), rows[shown])
        starts, offsets = self.view.to_pixels(points), self.view.slant(points, vectors[shown])
        self.picture.strokes(starts, starts + offsets, 0.5 + self.mark_size / 40, color, head=7)

    def boxes(self, lows: Floats, highs: Floats, color: int, opacity: float) -> None:
        """Draw the outlines of axis-aligned boxes, which are given in world coordinates."""
        if self.state.dimensions == 2:
            self.picture.rectangles(self.view.to_pixels(lows), self.view.to_pixels(highs), color, opacity)
            return
        corners = np.indices((2, 2, 2)).reshape(3, -1).T
        pixels = self.view.to_pixels(np.where(corners[:, None], highs, lows))
        edges = np.nonzero(np.triu(np.abs(corners[:, None] - corners).sum(axis=2) == 1))
        starts, ends = (pixels[end].reshape(-1, 2) for end in edges)
        self.picture.strokes(starts, ends, 0.5, color, opacity=opacity / 2)


def amount(value: float, unit: str) -> str:
    """Format a non-negative value with three significant figures, a metric prefix and a unit."""
    for prefix, size in (("G", 1e9), ("M", 1e6), ("k", 1e3), ("", 1.0), ("m", 1e-3)):
        if value >= 0.9995 * size:
            return f"{value / size:.3g} {prefix}{unit}"
    return f"{value:.2g} {unit}"


def _velocities(context: GizmoContext, color: int) -> str:
    """Draw an arrow for the velocity of each kinematic or dynamic body."""
    rows = np.flatnonzero(context.state.bodies.column("kind") >= KINEMATIC)
    velocities = context.state.bodies.column("velocity")[rows]
    context.arrows(rows, velocities * LOOK_AHEAD * context.view.scale, color)
    return f"{LOOK_AHEAD} s ahead; fastest {lengths_of(velocities).max(initial=0):.2f} m/s"


def _normals(context: GizmoContext, color: int) -> str:
    """Draw a short line along the normal of each contact."""
    contacts, pixels = context.contacts
    half = context.view.slant(contacts.points, contacts.normals) * context.mark_size * 0.7
    context.picture.strokes(pixels - half, pixels + half, 0.4 + context.mark_size / 30, color)
    return "the line along which each contact pushes"


def _contacts(context: GizmoContext, color: int) -> str:
    """Draw a dot at each contact, sized by the contact's impulse."""
    contacts, pixels = context.contacts
    largest = float(contacts.impulses.max(initial=0))
    radii = 0.7 + context.mark_size * (0.08 + 0.5 * np.sqrt(contacts.impulses / (largest or 1)))
    context.picture.strokes(pixels, pixels, radii, color, opacity=0.9)
    return f"sized by impulse; largest {amount(largest, 'N·s')}"


def _forces(context: GizmoContext, color: int) -> str:
    """Draw an arrow for the net force on each dynamic body."""
    bodies = context.state.bodies
    rows = np.flatnonzero(bodies.column("kind") == DYNAMIC)
    masses = bodies.column("mass")[rows]
    forces = bodies.column("acceleration")[rows] * masses[:, None]
    sizes = lengths_of(forces)
    weight = 9.81 * (masses.mean() if len(rows) else 1.0)
    lengths = np.minimum(WEIGHT_ARROW * context.mark_size**0.5 / 4 * np.sqrt(sizes / weight), MAX_ARROW_LENGTH)
    offsets = forces * (lengths / np.maximum(sizes, 1e-30))[:, None]
    context.arrows(rows, offsets, color)
    return f"all forces on a body, summed; largest {amount(sizes.max(initial=0), 'N')}"


def _joints(context: GizmoContext, color: int) -> str:
    """Draw each joint in a colour that shows its load, relative to the largest load."""
    joints = context.state.joints
    kinds = joints.column("kind")
    rows = np.flatnonzero((kinds != 0) & (kinds < FILTER_JOINT) & (kinds != GEAR))  # A gear's load is a torque.
    ends = [context.pixels(anchors_of(context.state, rows, side), joints.column(side)[rows]) for side in "ab"]
    loads = joints.column("load")[rows]
    largest = float(loads.max(initial=0))
    fractions, stops = np.sqrt(loads / (largest or 1)), np.linspace(0, 1, len(theme.LOAD_RAMP))
    channels = np.array([theme.rgb(step) for step in theme.LOAD_RAMP]).T
    red, green, blue = (np.interp(fractions, stops, channel).astype(np.int32) for channel in channels)
    colors, is_link = red << 16 | green << 8 | blue, np.isin(kinds[rows], (ROD, SPRING))
    radii = np.where(is_link, np.where(joints.column("in_surface")[rows], 0.6, 1.6), 3.5)
    context.picture.strokes(np.where(is_link[:, None], *ends), ends[1], radii, colors)
    pulleys = kinds[rows] == PULLEY
    if pulleys.any():
        wheels = [context.view.to_pixels(joints.column(f"ground_anchor_{side}")[rows[pulleys]]) for side in "ab"]
        for start, end in itertools.pairwise([ends[0][pulleys], *wheels, ends[1][pulleys]]):
            context.picture.strokes(start, end, 1.6, colors[pulleys])
    return f"blue is slack, red is {amount(largest, 'N')}"


def _bounds(context: GizmoContext, color: int) -> str:
    """Draw each shape's bounding box in the broad phase."""
    context.boxes(context.bounds["low"].astype(float), context.bounds["high"].astype(float), color, 0.7)
    return "what each shape can reach in the next step"


def _grid(context: GizmoContext, color: int) -> str:
    """Draw the occupied cells of each level of the broad phase's grid."""
    bounds, levels = context.bounds, context.state.broad_phase.levels.array
    for number in np.flatnonzero(levels["count"]):
        size = 1 / levels["cells_per_metre"][number]
        low, high = (np.floor(bounds[end][bounds["level"] == number].astype(float) / size) for end in ("low", "high"))
        cells = np.vstack([np.where(side, high, low) for side in itertools.product((0, 1), repeat=low.shape[1])])
        corners = cells[np.unique(cells @ (1, 1e5, 1e10)[: low.shape[1]], return_index=True)[1]] * size
        context.boxes(corners, corners + size, color, 0.55)
    return f"cells in use, in {np.count_nonzero(levels['count'])} size classes"


def _sleep(context: GizmoContext, color: int) -> str:
    """Tint each awake island in one colour, and the sleeping bodies in grey."""
    state = context.state
    refresh(state)
    find_islands(state, 1)
    rows = np.flatnonzero(state.bodies.column("kind") == DYNAMIC)
    roots, awake = state.sleep.nodes.column("parent")[rows].astype(np.int64), state.motion.moving.array[rows]
    shades = np.array(theme.ISLANDS)[(roots * 0x9E3779B1 >> 16) % len(theme.ISLANDS)]
    context.picture.tint(context.world, rows, np.where(awake, shades, theme.GIZMOS["asleep"]))
    return f"islands awake, in colour: {len(np.unique(roots[awake])):,}; asleep, in grey: {np.sum(~awake):,} bodies"


def _tree(context: GizmoContext, color: int) -> str:
    """Draw the Barnes-Hut tree of each swarm that has mutual gravity. Cells too small to see are skipped."""
    count = 0
    for swarm in swarms_of(context.state):
        if swarm.settings.column("mutual_gravity")[0]:
            swarm.trial.resize(len(swarm.points))
            swarm.trial.raw[:] = swarm.points.raw
            swarm.retry(build_tree, swarm)
            count += len(swarm.cells)
            cells = swarm.cells.array[swarm.cells.column("opening_size") * context.view.scale > 12]
            lows, highs = cells["low"].astype(float), cells["low"].astype(float) + cells["side"][:, None]
            context.boxes(lows, highs, color, 0.3)
    return f"the {count:,} cells through which a swarm pulls on itself"


class Gizmo(NamedTuple):
    """A gizmo's title on screen, and its drawing function."""

    title: str
    draw: Callable[[GizmoContext, int], str]
    """The function that draws the gizmo in a given colour, and returns the gizmo's line of the legend."""


GIZMOS = {
    "velocities": Gizmo("Velocities", _velocities),
    "normals": Gizmo("Normals", _normals),
    "contacts": Gizmo("Contacts", _contacts),
    "forces": Gizmo("Forces", _forces),
    "joints": Gizmo("Loads", _joints),
    "bounds": Gizmo("Bounds", _bounds),
    "grid": Gizmo("Grid", _grid),
    "sleep": Gizmo("Sleep", _sleep),
    "tree": Gizmo("Tree", _tree),
}
"""Every gizmo, by the name that `--gizmos` takes. The order is that of the keyboard shortcuts."""
