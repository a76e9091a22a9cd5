"""The passes that draw a 3D world.

The world is drawn from the sun into the shadow map, and then its opaque part is drawn from the eye, nearest first.
Shadows and smooth edges are added to the finished pixels, so that hidden surfaces pay for neither. Whatever is
translucent goes on top, farthest first.
"""

import itertools
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from sandbox.core.thread_pool import parallel_call
from sandbox.jit import LANES
from sandbox.physics.base.checks import Floats
from sandbox.physics.base.coordinates import lengths_of
from sandbox.physics.geometry.models3d import ModelArrays
from sandbox.physics.swarm.stepping import swarms_of
from sandbox.physics.views import state_of
from sandbox.physics.world import World
from sandbox.render.base.poses import place_bodies
from sandbox.render.base.view3d import View3D
from sandbox.render.dim3.frame import BANDS, GHOSTS, OPAQUE, SHADOWS, TRANSLUCENT, Frame3D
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
MIN_BANDED_PIXELS = 200_000
"""The number of pixels from which a picture is cut into bands, for threads to share."""
SECONDS_PER_JOB = 5e-4
"""Roughly the least time that one pass takes over one band."""

Job = Callable[[], None]
_NORMALS: WeakKeyDictionary[ModelArrays, Floats] = WeakKeyDictionary()


class _Band(NamedTuple):
    """A half-open range of the picture's rows, and the frame through which one thread draws it."""

    frame: Frame3D
    top: int
    bottom: int


def start(frame: Frame3D, view: View3D) -> None:
    """Copy a view's camera into the frame, centre the shadow map on the view, and size the buffers."""
    camera: Any = frame.camera  # The vector fields accept arrays, which their types do not say.
    camera.origin, (camera.x, camera.y, camera.z) = view.eye, view.axes
    camera.focal, (camera.width, camera.height), frame.scale = view.focal, view.size, view.scale
    camera.bottom = camera.height

    sun: Any = frame.sun
    sun.width = sun.height = sun.bottom = min(max(2 * view.size[1], SHADOW_SIZES[0]), SHADOW_SIZES[1])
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
    count = BANDS if len(frame.pixels) >= MIN_BANDED_PIXELS else 1
    bands = [
        _Band(mirror, *(frame.height * k // count for k in (n, n + 1)))
        for n, mirror in enumerate(frame.mirrors[:count])
    ]
    _mirror(frame, bands)
    _run_bands(
        world, [partial(_draw_opaque, frame, world, band) for band in bands], partial(_draw_shadows, frame, world)
    )
    drawn = frame.sun.low, frame.sun.high
    _run_bands(world, [partial(_finish, band, drawn) for band in bands])
    columns = itertools.pairwise(frame.width * number // count for number in range(count + 1))
    _run_bands(world, [partial(smooth_edges, frame, False, first, end) for first, end in columns])
    frame.order.array[:] = frame.order.array[::-1].copy()
    _draw_layer(frame, world, TRANSLUCENT)


def draw_ghost(frame: Frame3D, world: World) -> None:
    """Draw the moving part of a world faintly, wherever it is not hidden by the world that was drawn before."""
    frame.layer = GHOSTS
    _place(frame, state_of(world), False)
    _draw_layer(frame, world, GHOSTS)


def _mirror(frame: Frame3D, bands: list[_Band]) -> None:
    """Bring the frame of each band up to date with the whole frame."""
    for band in bands:
        band.frame.mirror(frame)
        band.frame.camera.top, band.frame.camera.bottom = band.top, band.bottom


def _run_bands(world: World, jobs: Sequence[Job], *others: Job) -> None:
    """Run a job for each band of the picture, and some other jobs, on as many threads as a world allows.

    A job may touch the first pixels of the next band. So the even bands go first and then the odd ones, which gives the
    same picture on any number of threads.
    """

    def run(turn: Sequence[Job], first: int, end: int) -> None:
        for job in turn[first:end]:
            job()

    for turn in ([*others, *jobs[::2]], jobs[1::2]):
        seconds = SECONDS_PER_JOB * len(turn) * (len(jobs) > 1)
        parallel_call(state_of(world), partial(run, turn), 0, len(turn), seconds)


def _draw_opaque(frame: Frame3D, world: World, band: _Band) -> None:
    """Clear a band of the picture to the backdrop, and draw the opaque layer into it."""
    pixels = np.s_[band.top * frame.width : band.bottom * frame.width]
    frame.pixels.array[pixels] = frame.backdrop.array[pixels]
    frame.surfaces.array[pixels], frame.depths.array[pixels] = 0, np.inf
    _draw_layer(band.frame, world, OPAQUE)


def _finish(band: _Band, drawn: tuple[Any, Any]) -> None:
    """Add a band's shadows, and smooth the edges between its rows. `drawn` has the corners of the shadow map in use."""
    band.frame.sun.low, band.frame.sun.high = drawn
    apply_shadows(band.frame)
    smooth_edges(band.frame, True, band.top, band.bottom)


def _draw_shadows(frame: Frame3D, world: World) -> None:
    """Fill the shadow map afresh."""
    _clear_shadows(frame.sun)
    _draw_layer(frame, world, SHADOWS)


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
    frame.points.resize(int(state.geometry.models.column("vertex_count").max(initial=0)))
    frame.normals.resize(len(state.geometry.vertices))
    for row in np.flatnonzero(state.geometry.models.column("triangle_count")).tolist():
        if model := state.loaded_models.get(row):
            first = state.geometry.models.column("first_vertex")[row]
            frame.normals.array[first : first + len(model.vertices)] = _normals_of(model)
    for corners in (frame.face, frame.edges):
        corners.resize(int(state.geometry.faces.column("count").max(initial=4)))


def _normals_of(mesh: ModelArrays) -> Floats:
    """Return the unit normal at each vertex of a mesh, which is the mean of those of the triangles that meet there."""

    def unit(vectors: Floats) -> Any:
        return vectors / np.maximum(lengths_of(vectors), 1e-300)[:, None]

    if mesh not in _NORMALS:
        corners, sums = np.array([mesh.triangles[name] for name in "abc"]), np.zeros_like(mesh.vertices)
        a, b, c = mesh.vertices[corners]
        np.add.at(sums, corners, unit(np.cross(b - a, c - a)))
        _NORMALS[mesh] = unit(sums)
    return _NORMALS[mesh]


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
