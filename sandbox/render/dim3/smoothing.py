"""Smoothing the edges between surfaces, and outlining them faintly, so that bodies of one colour can be told apart.

This is morphological anti-aliasing, after Reshetov. On the pixel grid an edge is a staircase. Each *run* of it lies
between two rows or two columns, and the steps at the run's ends show how the true edge slants across it.
"""

from sandbox.jit import LANES, bits_of, each_bit, inline, kernel, load_lanes, maximum
from sandbox.render.dim3.frame import Frame3D
from sandbox.render.dim3.shading import SURFACE_STEP

FOLD = 0.5
"""The change in the cosine of the angle to the sun, from one pixel to the next, that counts as an edge."""
OUTLINE = 0.26
"""The opacity of the dark line between two surfaces."""


@inline
def differ(frame: Frame3D, a: int, b: int) -> bool:
    """Return whether an edge runs between two pixels."""
    return abs(frame.surfaces[a] - frame.surfaces[b]) > FOLD


@inline
def step_between(frame: Frame3D, inside: int, outside: int, across: int) -> float:
    """Return the way that an edge steps at the end of a run: 1 towards the run's first side, -1 away, or 0."""
    return 1.0 * differ(frame, inside, outside) - 1.0 * differ(frame, inside + across, outside + across)


@inline
def blend(own: int, other: int, fraction: float, brightness: float) -> int:
    """Return the colour that lies `fraction` of the way from `own` to `other`, dimmed to a brightness."""
    weight = int(fraction * brightness * 256.0)
    rest = int(brightness * 256.0) - weight
    red_blue, green = (
        (own & 0xFF00FF) * rest + (other & 0xFF00FF) * weight,
        (own & 0xFF00) * rest + (other & 0xFF00) * weight,
    )
    return (red_blue & 0xFF00FF00 | green & 0xFF0000) >> 8


@inline
def smooth_run(frame: Frame3D, start: int, along: int, across: int, room: int) -> None:
    """Blend the pixels on the two sides of a run, which is at most `room` long.

    The first side begins at the pixel `start`. `along` and `across` are the strides along the run and over it.
    """
    pixels, count, end = frame.pixels, 1, start + along
    while count < room and differ(frame, end, end + across):
        count, end = count + 1, end + along
    first, last = step_between(frame, start, start - along, across), step_between(frame, end - along, end, across)
    is_outlined = abs(frame.surfaces[start] - frame.surfaces[start + across]) > 0.5 * SURFACE_STEP
    outline, rate = OUTLINE * is_outlined * (1.0 if count > 1 else 0.5), 1.0 / count
    for number in range(count):
        index, place = start + number * along, (number + 0.5) * rate - 0.5
        # These are the areas of the two pixels that belong to each other's surface.
        near = first * -place if place < 0.0 else last * place
        near, far = maximum(near, 0.0), maximum(-near, 0.0)
        if place == 0.0:
            near, far = 0.125 * rate * (first > 0.0 or last > 0.0), 0.125 * rate * (first < 0.0 or last < 0.0)
        a, b = pixels[index], pixels[index + across]
        pixels[index] = blend(a, b, near, 1.0 - outline * (0.5 + near - far))
        pixels[index + across] = blend(b, a, far, 1.0 - outline * (0.5 - near + far))


@kernel
def smooth_edges(frame: Frame3D, is_level: bool, first: int, end: int) -> None:
    """Smooth the runs below a range of rows if `is_level`, or else those to the right of a range of columns.

    The picture's border is left out.
    """
    surfaces, width, height, centers = frame.surfaces, frame.width, frame.height, load_lanes(frame.centers, 0)
    along, across = (1, width) if is_level else (width, 1)
    top, bottom = (max(first, 1), min(end, height - 1)) if is_level else (1, height - 1)
    left, right = (1, width - 1) if is_level else (max(first, 1), min(end, width - 1))
    for y in range(top, bottom):
        for x in range(left, right, LANES):
            index = y * width + x
            is_edge = abs(load_lanes(surfaces, index) - load_lanes(surfaces, index + across)) > FOLD
            goes_on = abs(load_lanes(surfaces, index - along) - load_lanes(surfaces, index - along + across)) > FOLD
            is_first = centers + x < 2.0 if is_level else centers * 0.0 + y < 2.0
            for slot in each_bit(bits_of(is_edge & (is_first | ~goes_on) & (centers < right - x))):
                smooth_run(frame, index + slot, along, across, width - 1 - x - slot if is_level else height - 1 - y)
