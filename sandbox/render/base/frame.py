"""The memory that the drawing kernels work on. Coordinates are pixels, with y down."""

from sandbox.jit import Float32, Int32, Record, Rows, Struct, Vec

MAX_PIXEL = 1e15
"""Anything that reaches past this many pixels, or is NaN, is not drawn."""


class Stroke(Record):
    """A line with round ends; a disc, if they are the same point."""

    start: Vec
    end: Vec
    radius: Float32
    color: Int32
    opacity: Float32
    head: Float32  # the size of an arrowhead at the end, or 0


class Corner(Record):
    """A corner of a convex outline, and the edge that starts there: points with normal . p > offset are outside."""

    point: Vec
    normal: Vec
    offset: float
    is_inner: bool  # another piece lies beyond this edge, so it is hard and has no rim


class Pose(Record):
    """A body as it is drawn, between two steps."""

    position: Vec
    area: Float32  # of the cloth around it now
    rest_area: Float32
    color: Int32
    is_tinted: bool  # by a gizmo, whose colour wins over all others


class Texture(Record):
    """A picture at one size, in `Frame.texels`."""

    first: int
    width: int
    height: int


class Frame(Struct):
    pixels: Rows[Int32]
    width: int
    height: int
    origin: Vec  # the pixel of the world's origin
    scale: float  # pixels a metre
    zoom: float  # what thin lines and dots are enlarged by, as the interface is in a large window
    blend: float  # how far to draw from the previous step (0) to the last (1)
    highlight: int  # a body, or 0
    dilation: float  # pixels by which the polygon being drawn is grown
    transparency: float  # how much shows through the shape being drawn; its rim is always solid

    strokes: Rows[Stroke]
    corners: Rows[Corner]
    crossings: Rows[float]
    poses: Rows[Pose]
    textures: Rows[Texture]
    texels: Rows[Int32]  # 0xAARRGGBB

    palette: Rows[Int32]
    static_color: int
    kinematic_color: int
    rope_color: int
    cloth_color: int
    joint_color: int
    accent_color: int
