"""The memory that the 3D drawing kernels work on, and the projections from the world to the screen and to the sun."""

import functools
from typing import Any

from sandbox.core.base.vectors import lower_corner, upper_corner
from sandbox.core.dim3.quaternions import to_local
from sandbox.core.state.solids import Placement
from sandbox.jit import Float32, Int32, Lanes, Record, Rows, Struct, Vec, Vec3, inline, maximum, vec
from sandbox.render.base.frame import Frame
from sandbox.render.base.raster import pixel_span

SHADOWS, OPAQUE, TRANSLUCENT, GHOSTS = range(4)
"""The values of `Frame3D.layer`. Each is a pass over the world, which draws only what belongs to it."""
BANDS = 8
"""The number of bands into which a large picture is cut, for threads to share."""
SCRATCH: tuple[str, ...] = ("solid", "points", "face", "edges")
SCRATCH += ("lookups", "lookup_pixels", "lookup_depths", "lookup_texels", "occluders")
"""The arrays of a `Frame3D` of which each thread needs its own."""


class Projection(Struct):
    """A camera and its depth buffer. Its *view space* has x to the right, y down and z forward, in metres."""

    origin: Vec3
    x: Vec3  # The direction of the view space's x axis, in the world.
    y: Vec3
    z: Vec3
    focal: float  # The focal length, in pixels. In a parallel projection, it is the number of pixels per metre.
    is_parallel: bool
    width: int
    height: int
    top: int  # With `bottom`, the half-open range of the rows of pixels to draw.
    bottom: int
    depths: Rows[Float32]  # For each pixel, the z of the nearest opaque surface.
    low: Vec  # With `high`, the corners of a rectangle of pixels that holds all that has been drawn.
    high: Vec


class DrawnBody(Record):
    """A body's position and axes as it is drawn, interpolated between two steps."""

    position: Vec3
    x: Vec3
    y: Vec3
    z: Vec3


class DrawnSolid(Placement):
    """A solid as it is drawn, interpolated between two steps."""

    depth: float  # The solid's place in the order of drawing, which is usually its distance along the view.
    color: Int32
    owner: Int32  # A number that sets the solid apart from its neighbours, which get an outline between them.
    is_marked: bool  # The solid is round, and has a pattern that shows its rotation.


class Vertex(Record):
    """A corner of a face, in view space."""

    point: Vec3
    color: Vec3  # The lit colour, as red, green and blue from 0 to 255.
    facing: float  # The cosine of the angle between the normal and the sun.


class Edge(Record):
    """The line of a face's edge on the screen, as a limit on x that depends on y."""

    slope: Float32
    left: Float32  # The line's x where y is 0, if the face lies to its right. Otherwise it is minus infinity.
    right: Float32  # The line's x where y is 0, if the face lies to its left. Otherwise it is infinity.


class ShadowLookup(Record):
    """Eight adjacent pixels that may be in shadow."""

    across: Lanes  # The offset of each pixel from the centre of its nearest texel, in texels.
    down: Lanes
    sunlight: Lanes  # The fraction of the pixel's light that comes from the sun.


class Frame3D(Frame):
    """A frame with the cameras and buffers that 3D drawing needs."""

    camera: Projection
    sun: Projection  # Its depth buffer is the shadow map.
    layer: int  # `SHADOWS`, `OPAQUE` and so on.
    sky: Rows[Int32]  # The colour of the background in each row of pixels.
    surfaces: Rows[Float32]  # For each pixel, the `surface` that it shows, plus the cosine of its angle to the sun.
    surface: float  # A multiple of `SURFACE_STEP` that stands for the surface being drawn. The background has 0.
    alpha: int  # The transparency of what is being drawn, in the top byte of a colour.

    bodies: Rows[DrawnBody]
    solids: Rows[DrawnSolid]  # The solids, by the rows of their shapes.
    normals: Rows[Vec3]  # For each of the world's vertices that is part of a mesh, its unit normal in the mesh's axes.
    order: Rows[Int32]  # The rows of `solids`, in drawing order.

    centers: Rows[Float32]  # The centres of eight adjacent pixels, 0.5 to 7.5, with one for each SIMD lane.
    colors: Rows[Int32]  # The colours of eight pixels that are about to be blended.
    solid: Rows[DrawnSolid]  # One row for the solid that is being drawn, in view space.
    points: Rows[Vec3]  # The vertices of the mesh that is being drawn, in view space.
    face: Rows[Vertex]
    edges: Rows[Edge]
    lookups: Rows[ShadowLookup]
    lookup_pixels: Rows[Int32]  # The first pixel of each lookup.
    lookup_depths: Rows[Float32]  # For each lane of each lookup, its depth from the sun, less a bias.
    lookup_texels: Rows[Int32]  # For each lane of each lookup, the first of its three by three texels.
    occluders: Rows[Int32]  # For each lane of each lookup, a bit for each of those texels that hides the sun.

    @property
    def depths(self) -> Rows[Float32]:
        """The depth of what each pixel shows, in metres from the eye."""
        return self.camera.depths

    @property
    def memory(self) -> Any:
        """The bytes of the frame's own fields, in which each array is only an address."""
        return self._memory.view("u1")

    def mirror(self, main: "Frame3D") -> None:
        """Make kernels see another frame in this one, apart from the scratch arrays, so that two threads can draw."""
        self.memory[:] = main.memory
        for name in SCRATCH:
            self._memory[name] = self.all_rows[name].address
            self.all_rows[name].resize(len(main.all_rows[name]))

    @functools.cached_property
    def mirrors(self) -> list["Frame3D"]:
        """A frame for each band of the picture."""
        return [Frame3D() for _ in range(BANDS)]


@inline
def rows_between(view: Projection, low: float, high: float) -> tuple[int, int]:
    """Return the half-open range of the rows to draw whose centres lie between two coordinates."""
    return pixel_span(maximum(low, view.top), high, view.bottom)


@inline
def mark_drawn(view: Projection, low: Vec, high: Vec) -> None:
    """Grow the rectangle of drawn pixels to hold another."""
    view.low, view.high = lower_corner(low, view.low), upper_corner(high, view.high)


@inline
def to_view(view: Projection, point: Vec3) -> Vec3:
    """Convert a point from the world to view space."""
    return to_local(view, point - view.origin)


@inline
def homogeneous(view: Projection, point: Vec3) -> Vec3:
    """Project a point in view space to homogeneous coordinates. Its pixel position is x / z and y / z."""
    weight = 1.0 if view.is_parallel else point.z
    return vec(
        point.x * view.focal + 0.5 * view.width * weight, point.y * view.focal + 0.5 * view.height * weight, weight
    )
