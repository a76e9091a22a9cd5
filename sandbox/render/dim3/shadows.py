"""The shadow map, which is a grid on the ground that records the highest occluder on each ray of sunlight."""

from sandbox.core.base.vectors import lower_corner, upper_corner
from sandbox.jit import LANES, Lanes, Mask, Vec, Vec3, WideVec3, any_lane, inline, like, load_lanes, vec, where
from sandbox.render.dim3.frame import Frame3D

SHADOW_SIZE = 400
"""The number of texels along each side of the shadow map."""
SUN_X, SUN_Y, SUN_Z = -0.36, 0.8, 0.48


@inline
def sun() -> Vec3:
    """Return the unit vector that points towards the sun."""
    return vec(SUN_X, SUN_Y, SUN_Z)


@inline
def shadow_texel(frame: Frame3D, point: Vec3) -> Vec:
    """Return the shadow map coordinates at which the ray of sunlight through a point meets the ground."""
    ground = point - sun() * (point.y / SUN_Y)
    return (vec(ground.x, ground.z) - frame.shadow_corner) * frame.shadow_scale


@inline
def grow_shadow_bounds(frame: Frame3D, texel: Vec, extent: float) -> None:
    """Grow the bounds of the shadowed texels to include everything within `extent` of `texel`."""
    margin, last = vec(extent + 2.0, extent + 2.0), vec(SHADOW_SIZE - 1.0, SHADOW_SIZE - 1.0)
    frame.shadow_low = upper_corner(lower_corner(texel - margin, frame.shadow_low), vec(0.0, 0.0))
    frame.shadow_high = lower_corner(upper_corner(texel + margin, frame.shadow_high), last)


@inline
def sample_shadow(frame: Frame3D, x: float, y: float, height: float) -> float:
    """Return how lit a point at `height` is, from 0 to 1, by filtering the shadow tests of four texels."""
    column, row, shadow_map = int(x), int(y), frame.shadow_map
    index, right = row * SHADOW_SIZE + column, x - column
    upper = (shadow_map[index] < height) * (1.0 - right) + (shadow_map[index + 1] < height) * right
    index += SHADOW_SIZE
    lower = (shadow_map[index] < height) * (1.0 - right) + (shadow_map[index + 1] < height) * right
    return upper + (lower - upper) * (y - row)


@inline
def sun_visibility(frame: Frame3D, points: WideVec3, mask: Mask) -> Lanes:
    """Return the fraction of sunlight that reaches each of eight points. Lanes outside `mask` get 1."""
    ground, corner = points - like(sun(), points) * (points.y * (1.0 / SUN_Y)), frame.shadow_corner
    low, high = frame.shadow_low, frame.shadow_high
    x, y = (ground.x - corner.x) * frame.shadow_scale - 0.5, (ground.z - corner.y) * frame.shadow_scale - 0.5
    fractions = where(mask & (x >= low.x) & (x < high.x) & (y >= low.y) & (y < high.y), 0.0, 1.0)
    if not any_lane(fractions < 1.0):
        return fractions
    for slot in range(LANES):
        frame.scratch[slot] = 1.0 if fractions[slot] else sample_shadow(frame, x[slot], y[slot], points.y[slot])
    return load_lanes(frame.scratch, 0)
