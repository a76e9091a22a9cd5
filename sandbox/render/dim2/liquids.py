"""Drawing a liquid as a smooth, translucent surface.

The particles are spread into a grid that is fixed to the world, and the grid is blurred. Its values, the *cover*, are 1
in the bulk of the liquid. The surface is where the cover crosses `SURFACE`. Only the cells there are interpolated.
"""

import math

from sandbox.core.base.vectors import clamp, length, lower_corner, upper_corner
from sandbox.core.dim2.liquid.smoothing import pace_of
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.liquid import LiquidParticle
from sandbox.jit import Float32, Rows, Struct, Vec, configure, inline, kernel, maximum, minimum, resize, vec
from sandbox.render.base.frame import Frame
from sandbox.render.base.poses import flip_y
from sandbox.render.base.raster import WHITE, mix, opacity_of, pixel_span

configure(__name__, "liquid")

CELL, MIN_CELL = 0.8, 2.0
"""The width of a cell in spacings, and its minimum in pixels."""
BORDER = 3
"""The number of empty cells round the particles, which the blur needs."""
SURFACE, BULK = 0.2, 0.5
"""The cover at the surface, which is low enough to show a lone drop, and the cover from which the fill is flat."""
OPACITY, RIM_WHITENESS = 0.72, 0.55
"""The opacity of the bulk, and the fraction of white that is mixed in at the surface."""
GLINT_SPACING, GLINT_SPEED = 7, 4.0
"""One in so many particles glints, to show the flow. It is brightest from this speed, in m/s at a spacing of 5 cm."""


class Cover(Struct):
    """The grid of one liquid, over the part of the picture that its particles are in."""

    corner: Vec  # The pixel position of the first node.
    cell: float  # The width of a cell, in pixels.
    columns: int
    rows: int
    values: Rows[Float32]
    blurred: Rows[Float32]


@inline
def pixel_of(frame: Frame, state: State2D, particle: LiquidParticle) -> Vec:
    """Return where a particle is drawn. Its position between two steps is estimated from its velocity."""
    position = particle.position - particle.velocity * ((1.0 - frame.blend) * state.settings[0].dt)
    return frame.origin + flip_y(position) * frame.scale


@kernel
def spread_particles(frame: Frame, cover: Cover, state: State2D, liquid: int) -> bool:
    """Fit the grid round a liquid's visible particles, and share each among four nodes. Return False if none shows."""
    spacing = state.settings[0].liquid.spacing * frame.scale
    cover.cell = cell = maximum(CELL * spacing, MIN_CELL * frame.zoom)
    low, high, margin = vec(math.inf, math.inf), vec(-math.inf, -math.inf), BORDER * cell
    for particle in state.liquid_particles:
        point = pixel_of(frame, state, particle)
        is_visible = -margin < point.x < frame.width + margin and -margin < point.y < frame.height + margin
        if particle.liquid == liquid and is_visible:
            low, high = lower_corner(point, low), upper_corner(point, high)
    if low.x > high.x:
        return False
    cover.corner = low - vec((low.x - frame.origin.x) % cell + margin, (low.y - frame.origin.y) % cell + margin)
    cover.columns = columns = int((high.x - cover.corner.x) / cell) + BORDER + 2
    cover.rows = int((high.y - cover.corner.y) / cell) + BORDER + 2
    values, weight = cover.values, (spacing / cell) ** 2
    resize(values, columns * cover.rows)
    resize(cover.blurred, len(values))
    for node in range(len(values)):
        values[node] = 0.0
    for particle in state.liquid_particles:
        point = pixel_of(frame, state, particle)
        if particle.liquid == liquid and low.x <= point.x <= high.x and low.y <= point.y <= high.y:
            place = (point - cover.corner) * (1.0 / cell)
            node, right, down = int(place.y) * columns + int(place.x), place.x - int(place.x), place.y - int(place.y)
            values[node] += weight * (1.0 - right) * (1.0 - down)
            values[node + 1] += weight * right * (1.0 - down)
            values[node + columns] += weight * (1.0 - right) * down
            values[node + columns + 1] += weight * right * down
    return True


@kernel
def blur(cover: Cover) -> None:
    """Blur the grid by the weights 1, 2, 1, across and then down."""
    values, blurred, columns = cover.values, cover.blurred, cover.columns
    blurred[0] = blurred[len(blurred) - 1] = 0.0
    for node in range(1, len(values) - 1):
        blurred[node] = values[node - 1] + 2.0 * values[node] + values[node + 1]
    for node in range(columns, len(values) - columns):
        values[node] = (blurred[node - columns] + 2.0 * blurred[node] + blurred[node + columns]) * (1 / 16)


@kernel
def fill_flat(frame: Frame, top: int, bottom: int, left: int, right: int, color: int) -> None:
    pixels, opacity = frame.pixels, OPACITY * opacity_of(color)
    for y in range(top, bottom):
        for index in range(y * frame.width + left, y * frame.width + right):
            pixels[index] = mix(pixels[index], color, opacity)


@kernel
def fill_edge(frame: Frame, cover: Cover, row: int, column: int, color: int) -> None:
    """Paint a cell that is near the surface, pixel by pixel."""
    node, corner = row * cover.columns + column, cover.corner + vec(float(column), float(row)) * cover.cell
    top, bottom = pixel_span(corner.y, cover.corner.y + (row + 1) * cover.cell, frame.height)
    left, right = pixel_span(corner.x, cover.corner.x + (column + 1) * cover.cell, frame.width)
    values, scale, below = cover.values, 1.0 / cover.cell, node + cover.columns
    for y in range(top, bottom):
        down = (y + 0.5 - corner.y) * scale
        start = values[node] + (values[below] - values[node]) * down
        slope = (values[node + 1] + (values[below + 1] - values[node + 1]) * down - start) * scale
        for x in range(left, right):
            value, index = start + slope * (x + 0.5 - corner.x), y * frame.width + x
            coverage = clamp((value - SURFACE) * 3.0 * cover.cell + 0.5, 0.0, 1.0)
            rim = clamp((BULK - value) * (1.0 / (BULK - SURFACE)), 0.0, 1.0)
            opacity = coverage * (OPACITY + (1.0 - OPACITY) * rim) * opacity_of(color)
            frame.pixels[index] = mix(frame.pixels[index], mix(color, WHITE, RIM_WHITENESS * rim), opacity)


@kernel
def fill_cover(frame: Frame, cover: Cover, color: int) -> None:
    """Paint the runs of cells that are in the bulk flat, and the cells near the surface smoothly."""
    values, columns, cell, corner = cover.values, cover.columns, cover.cell, cover.corner
    for row in range(cover.rows - 1):
        top, bottom = pixel_span(corner.y + row * cell, corner.y + (row + 1) * cell, frame.height)
        run = 0
        for column in range(columns - 1 if top < bottom else 0):
            node = row * columns + column
            a, b, c, d = values[node], values[node + 1], values[node + columns], values[node + columns + 1]
            if minimum(minimum(a, b), minimum(c, d)) >= BULK:
                run += 1
                continue
            if run:
                left, right = pixel_span(corner.x + (column - run) * cell, corner.x + column * cell, frame.width)
                fill_flat(frame, top, bottom, left, right, color)
                run = 0
            if maximum(maximum(a, b), maximum(c, d)) > 0.6 * SURFACE:
                fill_edge(frame, cover, row, column, color)


@kernel
def draw_glints(frame: Frame, state: State2D, liquid: int) -> None:
    side, scale = int(2.0 * frame.zoom), 0.35 * opacity_of(state.liquids[liquid].color)
    for particle in state.liquid_particles:
        if particle.liquid == liquid and particle.serial % GLINT_SPACING == 0:
            point = pixel_of(frame, state, particle)
            opacity = scale * minimum(length(particle.velocity) / (GLINT_SPEED * pace_of(state)), 1.0)
            if 0.0 <= point.x < frame.width - side and 0.0 <= point.y < frame.height - side:
                for y in range(int(point.y), int(point.y) + side):
                    for index in range(y * frame.width + int(point.x), y * frame.width + int(point.x) + side):
                        frame.pixels[index] = mix(frame.pixels[index], WHITE, opacity)


@kernel
def draw_liquid(frame: Frame, cover: Cover, state: State2D, liquid: int) -> None:
    """Draw one liquid. Draw the bodies afterwards, as the surface swells a little into walls."""
    if spread_particles(frame, cover, state, liquid):
        blur(cover)
        fill_cover(frame, cover, state.liquids[liquid].color)
        draw_glints(frame, state, liquid)
