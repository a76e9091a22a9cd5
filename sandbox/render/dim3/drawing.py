"""The passes that draw a 3D world.

The world is drawn from the sun into the shadow map, and then its opaque part is drawn from the eye, nearest first.
Shadows and smooth edges are added to the finished pixels, so that hidden surfaces pay for neither. Whatever is
translucent goes on top, farthest first.
"""

from typing import Any

import numpy as np

from sandbox.jit import LANES
from sandbox.physics.swarm.stepping import swarms_of
from sandbox.physics.views import state_of
from sandbox.physics.world import World
from sandbox.render.base.poses import place_bodies
from sandbox.render.base.view3d import View3D
from sandbox.render.dim3.frame import GHOSTS, OPAQUE, SHADOWS, TRANSLUCENT, Frame3D
from sandbox.render.dim3.joints import draw_joints
from sandbox.render.dim3.polyhedra import draw_cloth
from sandbox.render.dim3.shading import SUN
from sandbox.render.dim3.shadows import apply_shadows
from sandbox.render.dim3.smoothing import smooth_edges
from sandbox.render.dim3.solids import draw_solids, orient_bodies, place_solids
from sandbox.render.dim3.swarms import draw_swarm

SHADOW_EXTENT = 3.0
"""The side of the square that the shadow map covers, as a multiple of the view's height."""
SHADOW_SIZES = (256, 2048)
"""The range of the number of texels along the side of the shadow map. Within it, that is twice the picture's height."""
SUN_AXES = np.array([(0.8, 0.0, 0.6), np.cross(np.negative(SUN), (0.8, 0.0, 0.6)), np.negative(SUN)])
"""The right, down and forward directions of the view from the sun."""


def start(frame: Frame3D, view: View3D) -> None:
    """Copy a view's camera into the frame, centre the shadow map on the view, and size the buffers."""
    camera: Any = frame.camera  # The vector fields accept arrays, which their types do not say.
    camera.origin, (camera.x, camera.y, camera.z) = view.eye, view.axes
    camera.focal, (camera.width, camera.height), frame.scale = view.focal, view.size, view.scale

    sun: Any = frame.sun
    sun.width = sun.height = min(max(2 * view.size[1], SHADOW_SIZES[0]), SHADOW_SIZES[1])
    sun.focal, sun.is_parallel = sun.width * view.scale / (SHADOW_EXTENT * view.size[1]), True
    # The map moves by whole texels, or the shadows' edges would shimmer as the camera follows a body.
    sun.origin, (sun.x, sun.y, sun.z) = np.rint(SUN_AXES @ view.center * sun.focal) @ SUN_AXES / sun.focal, SUN_AXES

    lookups = view.size[0] // LANES + 1
    for rows, count in (
        (camera.depths, len(frame.pixels)),
        (frame.surfaces, len(frame.pixels)),
        (frame.lookups, lookups),
        (frame.lookup_pixels, lookups),
        (frame.lookup_depths, lookups * LANES),
        (frame.lookup_texels, lookups * LANES),
        (frame.occluders, lookups * LANES),
        (frame.centers, LANES),
        (frame.colors, LANES),
        (frame.solid, 1),
    ):
        rows.resize(count)
    frame.centers.array[:] = np.arange(LANES) + 0.5


def draw_world(frame: Frame3D, world: World, keeps_colors: bool = False) -> None:
    """Draw a 3D world over `frame.backdrop`. With `keeps_colors`, the colours already in `frame.poses` are used."""
    frame.layer = OPAQUE
    _place(frame, state_of(world), keeps_colors)
    frame.pixels.array[:] = frame.backdrop.array
    frame.surfaces.array.fill(0)
    frame.camera.depths.array.fill(np.inf)
    _clear_shadows(frame.sun)
    _draw_layer(frame, world, SHADOWS)
    _draw_layer(frame, world, OPAQUE)
    apply_shadows(frame)
    smooth_edges(frame, True)
    smooth_edges(frame, False)
    frame.order.array[:] = frame.order.array[::-1].copy()
    _draw_layer(frame, world, TRANSLUCENT)


def draw_ghost(frame: Frame3D, world: World) -> None:
    """Draw the moving part of a world faintly, wherever it is not hidden by the world that was drawn before."""
    frame.layer = GHOSTS
    _place(frame, state_of(world), False)
    _draw_layer(frame, world, GHOSTS)


def _clear_shadows(sun: Any) -> None:
    """Empty the shadow map. Only the part that was drawn needs that, unless the map has changed its size."""
    if len(sun.depths) != sun.width**2:
        sun.depths.resize(sun.width**2)
        sun.low, sun.high = 0, sun.width
    (left, top), (right, bottom) = np.add((sun.low, sun.high), ((-1,), (2,))).clip(0, sun.width).astype(int)
    sun.depths.array.reshape(sun.width, -1)[top:bottom, left:right] = np.inf
    sun.low, sun.high = np.inf, -np.inf


def _place(frame: Frame3D, state: Any, keeps_colors: bool) -> None:
    """Interpolate the bodies and solids, sort the solids from near to far, and make room for the largest model."""
    if not keeps_colors:
        frame.retry(place_bodies, frame, state)
    state.cloth_normals.reserve(len(state.bodies))
    frame.bodies.resize(len(state.bodies))
    frame.solids.resize(len(state.shapes))
    orient_bodies(frame, state)
    place_solids(frame, state)
    depths = frame.solids.column("depth")
    shown = np.flatnonzero(depths < np.inf)
    frame.order.resize(len(shown))
    frame.order.array[:] = shown[np.argsort(depths[shown], kind="stable")]
    for rows in (frame.points, frame.normals):
        rows.resize(int(state.geometry.models.column("vertex_count").max(initial=0)))
    for corners in (frame.face, frame.edges):
        corners.resize(int(state.geometry.faces.column("count").max(initial=4)))


def _draw_layer(frame: Frame3D, world: World, layer: int) -> None:
    """Draw whatever belongs in one layer, from the sun for the shadows, and otherwise from the eye."""
    state: Any = state_of(world)
    frame.layer, view = layer, frame.sun if layer == SHADOWS else frame.camera
    frame.drawing += 1
    draw_solids(frame, view, state)
    draw_joints(frame, view, state)
    if len(state.faces) > 1:
        draw_cloth(frame, view, state)
    for swarm in swarms_of(state):
        frame.drawing += 1
        draw_swarm(frame, view, swarm, world.dt)
