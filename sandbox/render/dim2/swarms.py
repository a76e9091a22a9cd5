"""Drawing 2D swarms. The points of a large swarm are dim and blend additively, so brightness shows density.

A scene's own background may be too light to add to, so the points are laid over such a background instead.
"""

from sandbox.core.state.swarm import SwarmState2D
from sandbox.jit import LANES, Vec, inline, kernel, lane
from sandbox.render.base.frame import Frame
from sandbox.render.base.poses import flip_y
from sandbox.render.base.raster import BLACK, add_color, begin_coat, fill_disc, mix, point_color, point_opacity, stroke


@inline
def pixel_at(frame: Frame, swarm: SwarmState2D, index: int, lag: float) -> Vec:
    """Return the pixel position of a point `lag` seconds ago, estimated from its velocity."""
    point = lane(swarm.points, index)
    position: Vec = point.position - point.velocity * lag
    return frame.origin + flip_y(position) * frame.scale


@kernel
def draw_swarm(frame: Frame, swarm: SwarmState2D, dt: float) -> None:
    """Draw a swarm's springs and points. Points too small to be discs are added to the pixels as small squares."""
    settings, lag = swarm.settings[0], (1.0 - frame.blend) * dt
    color, radius = settings.color, settings.radius * frame.scale
    begin_coat(frame, -1, color)
    for spring in swarm.springs:
        if spring.a != spring.b:
            start, end = pixel_at(frame, swarm, spring.a, lag), pixel_at(frame, swarm, spring.b, lag)
            stroke(frame, start, end, 0.6 * frame.zoom, color, 1.0)
    if radius > 0.7 * frame.zoom:
        for index in range(settings.first, settings.end):
            begin_coat(frame, index, color)
            fill_disc(frame, pixel_at(frame, swarm, index, lag), radius, color, mix(color, BLACK, 0.3), 0.0)
        return

    faint = point_color(color, settings.end - settings.first)
    red, green, blue = faint >> 16, faint >> 8 & 255, faint & 255
    pixels, width, height = frame.pixels, frame.width, frame.height
    side, opacity = int(frame.zoom + 0.5), point_opacity(color, settings.end - settings.first)
    is_added = not frame.has_background
    for number in range(settings.first // LANES, len(swarm.points)):
        place = swarm.points[number].position - swarm.points[number].velocity * lag
        xs, ys = place.x * frame.scale + frame.origin.x, frame.origin.y - place.y * frame.scale
        for slot in range(max(settings.first - LANES * number, 0), min(settings.end - LANES * number, LANES)):
            if 0.0 <= xs[slot] < width + 1 - side and 0.0 <= ys[slot] < height + 1 - side:
                corner = int(ys[slot]) * width + int(xs[slot])
                if side == 1 and is_added:
                    pixels[corner] = add_color(pixels[corner], red, green, blue)
                    continue
                for row in range(side):
                    for index in range(corner + row * width, corner + row * width + side):
                        under = pixels[index]
                        pixels[index] = add_color(under, red, green, blue) if is_added else mix(under, color, opacity)
