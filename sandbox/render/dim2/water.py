"""Drawing water, as a translucent layer over the bodies in it."""

from sandbox.core.base.vectors import length, unrotate
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.tables import BOX_REGION, WATER
from sandbox.jit import kernel, vec
from sandbox.render.base.frame import Frame
from sandbox.render.base.poses import flip_y
from sandbox.render.base.raster import mix, pixel_span

OPACITY = 0.3


@kernel
def draw_water(frame: Frame, state: State2D, color: int) -> None:
    """Blend `color` over the part of each water field's region that is below its surface."""
    for field in state.force_fields:
        if field.kind != WATER:
            continue
        middle, half = frame.origin + flip_y(field.region_center) * frame.scale, field.region_half_size * frame.scale
        extent = length(half) if field.region else 1e18
        surface = frame.origin.y - field.vector.y * frame.scale
        top, bottom = pixel_span(max(surface, middle.y - extent), middle.y + extent, frame.height)
        left, right = pixel_span(middle.x - extent, middle.x + extent, frame.width)
        for y in range(top, bottom):
            for x in range(left, right):
                offset = vec(x + 0.5 - middle.x, middle.y - y - 0.5)
                if field.region == BOX_REGION:
                    offset = unrotate(offset, field.rotation)
                    inside = abs(offset.x) < half.x and abs(offset.y) < half.y
                else:
                    inside = not field.region or length(offset) < half.x
                if inside:
                    frame.pixels[y * frame.width + x] = mix(frame.pixels[y * frame.width + x], color, OPACITY)
