"""The memory that the 3D drawing kernels work on, and the light."""

from sandbox.core.base.vectors import dot
from sandbox.core.state.dim3 import Placement
from sandbox.jit import Float32, Int32, Record, Rows, Vec, Vec3, inline, vec
from sandbox.render.base.frame import Frame


class Vertex3D(Record):
    """A body as it is drawn, between two steps."""

    position: Vec3
    screen: Vec3  # its pixel, and its depth
    color: Vec3  # of cloth there, when lit


class Frame3D(Frame):
    depths: Rows[Float32]
    centers: Rows[Float32]  # 0.5 to 7.5: the centres of eight pixels
    scratch: Rows[Float32]
    eye: Vec3
    right: Vec3
    down: Vec3
    forward: Vec3
    focal: float
    sky_color: int

    shadow_map: Rows[Float32]  # the height of the highest thing on each ray of the sun
    shadow_corner: Vec
    shadow_scale: float  # texels a metre
    shadow_low: Vec  # the texels outside these two have no shadow
    shadow_high: Vec
    is_shadow_pass: bool  # the kernels draw into `shadows`, and not the picture

    vertices: Rows[Vertex3D]
    order: Rows[Int32]  # the shapes, farthest first
    placement: Rows[Placement]


@inline
def to_view(frame: Frame3D, direction: Vec3) -> Vec3:
    return vec(dot(direction, frame.right), dot(direction, frame.down), dot(direction, frame.forward))


@inline
def project(frame: Frame3D, point: Vec3) -> Vec3:
    """Its pixel and its depth."""
    local = to_view(frame, point - frame.eye)
    x, y = local.x * frame.focal / local.z, local.y * frame.focal / local.z
    return vec(0.5 * frame.width + x, 0.5 * frame.height + y, local.z)
