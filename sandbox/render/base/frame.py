"""The frame buffer and the other memory that the drawing kernels work on. Coordinates are in pixels, with y down."""

from sandbox.jit import Float32, Int32, Record, Rows, Struct, Vec

MAX_PIXEL = 1e15
"""The limit on pixel coordinates. A shape that reaches past the limit, or has a NaN coordinate, is not drawn."""


class Stroke(Record):
    """A line segment with round caps. If the two ends are the same point, the stroke is a disc."""

    start: Vec
    end: Vec
    radius: Float32
    color: Int32
    opacity: Float32
    head: Float32  # The length of the arrowhead at the end, or 0 for no arrowhead.


class Corner(Record):
    """A vertex of a convex polygon, and the edge that starts at the vertex.

    A point p is outside the edge if dot(normal, p) > offset.
    """

    point: Vec
    normal: Vec
    offset: float
    is_inner: bool  # The edge joins two pieces of a concave polygon, so it has no rim and no anti-aliasing.


class Pose(Record):
    """The position and colour with which a body is drawn. The position is interpolated between two steps."""

    position: Vec
    area: Float32  # Twice the current area of the cloth triangles that meet at this particle, in m².
    rest_area: Float32
    color: Int32
    is_tinted: bool  # A gizmo has set the colour, which overrides the colours of the body and its shapes.
    is_hidden: bool  # The art of a map stands in for the body's shapes.


class Texture(Record):
    """One mip level of an image, which is stored row by row in `Frame.texels` inside a clear border of one texel."""

    first: int
    width: int
    height: int


class Quad(Record):
    """An image with its place in the picture."""

    center: Vec
    across: Vec  # The unit vector along the image's rows.
    size: Vec  # The width and height. A negative width mirrors the image.
    opacity: float
    texture: Int32  # The row of `Frame.textures` at which the image's mip levels start.
    smooth: bool  # The texels are blended when they are magnified.
    is_tile: bool  # While the image is upright, its edges snap to whole pixels, so that neighbours leave no seam.
    is_highlighted: bool


class Frame(Struct):
    """The pixels of a picture, with the view, colours and scratch arrays that the drawing kernels need."""

    pixels: Rows[Int32]
    width: int
    height: int
    origin: Vec  # The pixel position of the world's origin.
    scale: float  # Pixels per metre.
    zoom: float  # The factor that enlarges thin lines and dots, to match the interface in a large window.
    blend: float  # The interpolation fraction, from the previous step (0) to the latest step (1).
    highlight: int  # The row of the highlighted body, or 0.
    dilation: float  # The distance by which the current polygon is grown, in pixels.
    transparency: float  # The transparency of the current shape, from 0 to 1. The rim is always opaque.
    rounding: float  # The radius by which the current polygon is inflated, in pixels.
    has_background: bool  # The scene has chosen a background, which may be light.

    drawing: int  # A number that changes with each call that draws, such as that of a world or of a line.
    coat: int  # The number of the current coat of translucent paint. See `raster.begin_coat`.
    coats: Rows[int]  # For each pixel, the last coat that reached it times 256, plus that coat's alpha there.
    backdrop: Rows[Int32]  # A copy of the pixels from before a world was drawn.

    strokes: Rows[Stroke]
    corners: Rows[Corner]
    crossings: Rows[int]  # A bit for each pixel at which a scanline crosses a polygon's edge. All are 0 between uses.
    spans: Rows[Vec]  # For each scanline, the left and right ends of the current piece of a polygon.
    poses: Rows[Pose]
    textures: Rows[Texture]
    texels: Rows[int]  # The texels of all textures, in the form that `images` describes.
    image_textures: Rows[Int32]  # For each row of the world's table of images, its first row of `textures`.
    quads: Rows[Quad]

    palette: Rows[Int32]
    static_color: int
    kinematic_color: int
    rope_color: int
    cloth_color: int
    joint_color: int
    accent_color: int
