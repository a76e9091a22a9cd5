"""The passes that draw a 3D world, in order: shadows, solids, cloth and swarms."""

from typing import Any

import numpy as np

from sandbox.core.state.dim3 import PLANE
from sandbox.jit import LANES
from sandbox.physics.swarm.stepping import swarms_of
from sandbox.physics.views import state_of
from sandbox.physics.world import World
from sandbox.render.base.poses import place_bodies
from sandbox.render.base.theme import WORLD
from sandbox.render.base.view3d import View3D
from sandbox.render.dim3.frame import Frame3D
from sandbox.render.dim3.shadows import SHADOW_SIZE
from sandbox.render.dim3.solids import draw_cloth, draw_solids, draw_swarm, project_bodies

SHADOW_EXTENT = 1.7
"""The side of the square of ground that the shadow map covers, as a multiple of the view's height."""


def start(frame: Frame3D, view: View3D) -> None:
    """Copy a view's camera into the frame, centre the shadow map on the view, and size the buffers."""
    side = SHADOW_EXTENT * view.size[1] / view.scale
    fields: Any = frame  # The vector fields accept arrays and numbers, which their types do not say.
    fields.eye, (fields.right, fields.down, fields.forward) = view.eye, view.axes
    frame.focal, frame.scale, frame.sky_color = view.focal, view.scale, WORLD["sky"]
    fields.shadow_corner, frame.shadow_scale = np.subtract(view.center[::2], side / 2), SHADOW_SIZE / side
    fields.shadow_low, fields.shadow_high = np.inf, -np.inf
    frame.depths.resize(len(frame.pixels))
    frame.corners.reserve(8)
    for rows in (frame.centers, frame.scratch):
        rows.resize(LANES)
        rows.array[:] = np.arange(LANES) + 0.5
    frame.shadow_map.resize(SHADOW_SIZE**2)


def draw_world(frame: Frame3D, world: World, keeps_colors: bool = False) -> None:
    """Clear the frame and draw a 3D world. With `keeps_colors`, the colours already in `frame.poses` are used.

    Planes are drawn first, then cuboids, then round shapes. Each group goes from far to near, so that anti-aliased
    edges blend with what is behind them.
    """
    state: Any = state_of(world)
    if not keeps_colors:
        frame.retry(place_bodies, frame, state)
    state.cloth_normals.reserve(len(state.bodies))
    frame.retry(project_bodies, frame, state)
    shapes = np.flatnonzero(state.shapes.column("body"))
    depths = frame.vertices.column("screen")[state.shapes.column("body")[shapes], 2]
    is_round = state.shapes.column("radius")[shapes] > 0
    frame.order.resize(len(shapes))
    frame.order.array[:] = shapes[np.lexsort((-depths, is_round, state.solids.column("form")[shapes] != PLANE))]
    frame.pixels.array[:], frame.depths.array[:], frame.shadow_map.array[:] = WORLD["sky"], np.inf, -np.inf
    for frame.is_shadow_pass in (True, False):
        draw_solids(frame, state)
    if len(state.faces) > 1:
        draw_cloth(frame, state)
    for swarm in swarms_of(state):
        draw_swarm(frame, swarm, world.dt)
