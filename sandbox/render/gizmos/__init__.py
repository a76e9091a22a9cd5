"""Gizmos, which are debug overlays that show why things move. To add one, write a function and list it in `GIZMOS`."""

from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np

from sandbox.core.state.tables import DYNAMIC, KINEMATIC
from sandbox.physics.swarm.stepping import swarms_of
from sandbox.physics.views import joint_count, state_of
from sandbox.physics.world import World
from sandbox.render.base import theme
from sandbox.render.gizmos.contacts import draw_contacts, draw_normals
from sandbox.render.gizmos.context import GizmoContext, Selection, amount
from sandbox.render.gizmos.engine import draw_bounds, draw_grid, draw_sleep, draw_tree
from sandbox.render.gizmos.joints import draw_joints
from sandbox.render.gizmos.liquids import draw_pressure
from sandbox.render.gizmos.motion import draw_forces, draw_masses, draw_velocities

__all__ = ["GIZMOS", "GizmoContext", "Report", "Selection", "amount", "draw_gizmos", "meaningful_in"]

DIMMING = 0.58
"""The fraction of the way by which the world fades towards the sky while a gizmo is on."""


class Gizmo(NamedTuple):
    """A gizmo's title on screen, its drawing function, and what a world must have for it to show anything."""

    title: str
    draw: Callable[[GizmoContext, int], str]
    """The function that draws the gizmo in a given colour, and returns the gizmo's note for the legend."""
    needs: str
    """One of the features that `meaningful_in` looks for."""
    layer: int
    """The gizmo's place in the order of drawing. Layer 0 recolours the world, and higher layers go on top."""


GIZMOS = {
    "velocities": Gizmo("Velocities", draw_velocities, "motion", 4),
    "normals": Gizmo("Normals", draw_normals, "collisions", 5),
    "contacts": Gizmo("Contacts", draw_contacts, "collisions", 6),
    "forces": Gizmo("Forces", draw_forces, "dynamic bodies", 3),
    "joints": Gizmo("Joints", draw_joints, "joints", 2),
    "bounds": Gizmo("Bounds", draw_bounds, "moving shapes", 1),
    "grid": Gizmo("Grid", draw_grid, "moving shapes", 1),
    "sleep": Gizmo("Sleep", draw_sleep, "dynamic bodies", 0),
    "tree": Gizmo("Tree", draw_tree, "mutual gravity", 1),
    "mass": Gizmo("Mass", draw_masses, "rigid bodies", 7),
    "pressure": Gizmo("Pressure", draw_pressure, "liquids", 1),
}
"""Every gizmo, by the name that `--gizmos` takes. The first ten have the keys from 1 to 9 and then 0."""


class Report(NamedTuple):
    """What the gizmos of one picture have to say in words."""

    notes: dict[str, str]
    """The legend's note for each gizmo that is on, by name."""
    hovered: str = ""
    """The numbers of the marks under the mouse."""


def draw_gizmos(context: GizmoContext, names: Collection[str]) -> Report:
    """Dim the world, and draw the named gizmos over it. A gizmo that only recolours bodies dims nothing."""
    notes, is_dimmed = dict.fromkeys((name for name in GIZMOS if name in names), ""), False
    for name in sorted(notes, key=lambda name: GIZMOS[name].layer):
        if GIZMOS[name].layer and not is_dimmed:
            context.picture.dim(DIMMING)
            is_dimmed = True
        notes[name] = GIZMOS[name].draw(context, theme.GIZMOS[name])
    if not context.hovers:
        return Report(notes)
    nearest = min(context.hovers.values(), key=lambda hover: hover.distance)
    center, radius = nearest.pixel[None], 9 * context.unit
    context.arcs(center, np.array([(radius, 0)]), np.array([(0, radius)]), 2 * np.pi, theme.INTERFACE["text"], False)
    hovers = [hover for hover in context.hovers.values() if np.abs(hover.pixel - nearest.pixel).max() < 1]
    return Report(notes, "\n".join(hover.text for hover in hovers))


def meaningful_in(world: World) -> set[str]:
    """Return the names of the gizmos that can show something in a world, with what the world holds at present."""
    state = state_of(world)
    kinds, fabrics, swarms = state.bodies.column("kind"), state.bodies.column("fabric_id"), swarms_of(state)
    is_dynamic, can_move = kinds == DYNAMIC, bool((kinds >= KINEMATIC).any())
    owners = state.shapes.column("body")
    owners = owners[owners > 0]
    parts = np.where(fabrics[owners], -fabrics[owners], owners)  # A whole fabric counts as one part.
    features = {
        "motion": can_move or bool(swarms or world.liquids),
        "liquids": bool(world.liquids),
        "collisions": is_dynamic.any() and ((parts != parts[:1]).any() or state.last_contacts.column("impulse").any()),
        "dynamic bodies": is_dynamic.any(),
        "rigid bodies": (is_dynamic & (fabrics == 0)).any(),
        "joints": joint_count(world) > 0,
        "moving shapes": can_move and len(owners) > 0,
        "mutual gravity": any(swarm.settings.column("mutual_gravity")[0] for swarm in swarms),
    }
    return {name for name, gizmo in GIZMOS.items() if features[gizmo.needs]}
