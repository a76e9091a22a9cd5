"""The memory that the 3D drawing kernels work on, and the projection from the world to the screen."""

from sandbox.core.base.vectors import dot
from sandbox.core.state.solids import Placement
from sandbox.jit import Float32, Int32, Record, Rows, Vec, Vec3, inline, vec
from sandbox.render.base.frame import Frame


class Vertex3D(Record):
    """A body's position as it is drawn, interpolated between two steps."""

    position: Vec3
    screen: Vec3  # The pixel position in x and y, and the depth in z.
    color: Vec3  # The lit colour of the cloth at this particle, as red, green and blue.


class Frame3D(Frame):
    """A frame with the camera, depth buffer and shadow map that 3D drawing needs."""

    depths: Rows[Float32]
    centers: Rows[Float32]  # The centres of eight adjacent pixels, 0.5 to 7.5, with one for each SIMD lane.
    scratch: Rows[Float32]
    eye: Vec3
    right: Vec3
    down: Vec3
    forward: Vec3
    focal: float  # The focal length, in pixels.
    opacity: float  # The opacity of the solid or the cloth that is being drawn.
    sky: Rows[Int32]  # The colour of the background in each row of pixels.

    shadow_map: Rows[Float32]  # The height of the highest occluder on each ray of sunlight.
    shadow_corner: Vec  # The world x and z of the shadow map's first corner.
    shadow_scale: float  # Texels per metre.
    shadow_low: Vec  # With `shadow_high`, the bounds of the texels that hold any shadow.
    shadow_high: Vec
    is_shadow_pass: bool  # The kernels draw into `shadow_map` instead of `pixels`.

    vertices: Rows[Vertex3D]
    order: Rows[Int32]  # The rows of the shapes, in drawing order.
    placement: Rows[Placement]  # One scratch row for the solid that is being drawn.


@inline
def to_view(frame: Frame3D, direction: Vec3) -> Vec3:
    """Rotate a direction from world axes to the camera's axes: right, down and forward."""
    return vec(dot(direction, frame.right), dot(direction, frame.down), dot(direction, frame.forward))


@inline
def project(frame: Frame3D, point: Vec3) -> Vec3:
    """Return a world point's pixel position as x and y, and its depth in metres as z."""
    local = to_view(frame, point - frame.eye)
    x, y = local.x * frame.focal / local.z, local.y * frame.focal / local.z
    return vec(0.5 * frame.width + x, 0.5 * frame.height + y, local.z)
