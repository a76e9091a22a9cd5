"""The passes that draw a 3D world, in order: shadows, solids, cloth, swarms and translucent solids."""

from typing import Any

import numpy as np

from sandbox.core.state.solids import PLANE
from sandbox.core.state.tables import AUTOMATIC_COLOR
from sandbox.jit import LANES
from sandbox.physics.swarm.stepping import swarms_of
from sandbox.physics.views import state_of
from sandbox.physics.world import World
from sandbox.render.base.poses import place_bodies
from sandbox.render.base.view3d import View3D
from sandbox.render.dim3.frame import Frame3D
from sandbox.render.dim3.shadows import SHADOW_SIZE
from sandbox.render.dim3.solids import draw_cloth, draw_links, draw_solids, draw_swarm, project_bodies

SHADOW_EXTENT = 1.7
"""The side of the square of ground that the shadow map covers, as a multiple of the view's height."""


def start(frame: Frame3D, view: View3D) -> None:
    """Copy a view's camera into the frame, centre the shadow map on the view, and size the buffers."""
    side = SHADOW_EXTENT * view.size[1] / view.scale
    fields: Any = frame  # The vector fields accept arrays and numbers, which their types do not say.
    fields.eye, (fields.right, fields.down, fields.forward) = view.eye, view.axes
    frame.focal, frame.scale = view.focal, view.scale
    fields.shadow_corner, frame.shadow_scale = np.subtract(view.center[::2], side / 2), SHADOW_SIZE / side
    fields.shadow_low, fields.shadow_high = np.inf, -np.inf
    frame.depths.resize(len(frame.pixels))
    frame.corners.reserve(8)
    for rows in (frame.centers, frame.scratch):
        rows.resize(LANES)
        rows.array[:] = np.arange(LANES) + 0.5
    frame.shadow_map.resize(SHADOW_SIZE**2)


def draw_world(frame: Frame3D, world: World, keeps_colors: bool = False) -> None:
    """Draw a 3D world over `frame.backdrop`. With `keeps_colors`, the colours already in `frame.poses` are used.

    Planes are drawn first, then cuboids, then round shapes, and translucent shapes last. Each group goes from far to
    near, so that anti-aliased edges blend with what is behind them.
    """
    state: Any = state_of(world)
    if not keeps_colors:
        frame.retry(place_bodies, frame, state)
    state.cloth_normals.reserve(len(state.bodies))
    frame.retry(project_bodies, frame, state)
    shapes = np.flatnonzero(state.shapes.column("body"))
    owners = state.shapes.column("body")[shapes]
    depths = frame.vertices.column("screen")[owners, 2]
    is_round = state.shapes.column("radius")[shapes] > 0
    colors = state.shapes.column("color")[shapes]
    colors = np.where(colors == AUTOMATIC_COLOR, frame.poses.column("color")[owners], colors)
    is_translucent = colors >> 24 != 0
    groups = np.where(is_translucent, 3, np.where(state.solids.column("form")[shapes] == PLANE, 0, 1 + is_round))
    frame.order.resize(len(shapes))
    frame.order.array[:], opaque_count = shapes[np.lexsort((-depths, groups))], int((~is_translucent).sum())
    frame.pixels.array[:], frame.depths.array[:], frame.shadow_map.array[:] = frame.backdrop.array, np.inf, -np.inf
    for frame.is_shadow_pass in (True, False):
        draw_solids(frame, state, 0, len(shapes) if frame.is_shadow_pass else opaque_count)
        draw_links(frame, state)
    if len(state.faces) > 1:
        draw_cloth(frame, state)
    for swarm in swarms_of(state):
        frame.drawing += 1
        draw_swarm(frame, swarm, world.dt)
    frame.drawing += 1
    draw_solids(frame, state, opaque_count, len(shapes))
