"""Drawing spheres, capsules and cylinders by casting a ray through each pixel, so that they are round at any size."""

from sandbox.core.base.vectors import clamp, dot, length, lower_corner, upper_corner
from sandbox.core.dim3.quaternions import cross, to_local
from sandbox.core.state.solids import CAPSULE, CYLINDER, SPHERE
from sandbox.jit import (
    LANES,
    Lanes,
    Mask,
    Vec,
    Vec3,
    WideVec3,
    any_lane,
    inline,
    kernel,
    like,
    load_lanes,
    maximum,
    minimum,
    sqrt,
    store_lanes,
    vec,
    where,
)
from sandbox.render.base.frame import MAX_PIXEL
from sandbox.render.base.raster import pixel_span
from sandbox.render.base.view3d import NEAR_PLANE
from sandbox.render.dim3.frame import DrawnSolid, Frame3D, Projection, homogeneous, mark_drawn, rows_between, to_view
from sandbox.render.dim3.shading import channels, lighting, packed, paint, sun

GLOSS = 46.0
"""The brightness that the sun's reflection adds to an opaque round solid, from 0 to 255."""


@kernel
def screen_capsule(view: Projection, start: Vec3, end: Vec3, radius: float) -> tuple[Vec, Vec, float]:
    """Return the ends and the radius, in pixels, of a 2D capsule that covers a capsule in view space."""
    a, b = homogeneous(view, start), homogeneous(view, end)
    if view.is_parallel:
        return vec(a.x, a.y), vec(b.x, b.y), radius * view.focal
    nearest = minimum(start.z, end.z) - radius
    if not nearest > NEAR_PLANE:
        return vec(0.0, 0.0), vec(0.0, 0.0), MAX_PIXEL if maximum(start.z, end.z) > -radius else 0.0
    stretch = maximum(length(start) / start.z, length(end) / end.z)  # Perspective stretches what is off centre.
    return vec(a.x, a.y) / a.z, vec(b.x, b.y) / b.z, radius * view.focal * stretch / nearest


@inline
def hit_sphere(origins: WideVec3, rays: WideVec3, radius: float) -> tuple[Lanes, Lanes, Mask]:
    """Return the parameters at which rays enter and leave a sphere about the origin, and whether they meet it."""
    inverse = 1.0 / (dot(rays, rays) + 1e-12)
    middle = -dot(origins, rays) * inverse
    closest = origins + rays * middle
    inside = radius * radius - dot(closest, closest)
    half_chord = sqrt(maximum(inside, 0.0) * inverse)
    return middle - half_chord, middle + half_chord, inside > 0.0


@inline
def hit_round(form: int, origins: WideVec3, rays: WideVec3, radius: float, half: float) -> tuple[Lanes, WideVec3, Mask]:
    """Return the parameters at which rays enter a round solid about the y axis, the normals there, and which rays hit.

    A ray meets a capsule where it meets the sphere that is level with the ray's entry into the endless cylinder.
    """
    zero = rays.x * 0.0
    if form != SPHERE:
        enters, leaves, hits = hit_sphere(vec(origins.x, zero, origins.z), vec(rays.x, zero, rays.z), radius)
        if form == CYLINDER:
            rate = 1.0 / (rays.y + 1e-12)
            cap_enters, cap_leaves = -origins.y * rate - abs(rate) * half, -origins.y * rate + abs(rate) * half
            on_side = where(cap_enters > enters, 0.0, 1.0 / radius)
            up = where(cap_enters > enters, where(rate > 0.0, -1.0, 1.0), 0.0)
            enters = maximum(cap_enters, enters)
            normals = vec((origins.x + rays.x * enters) * on_side, up, (origins.z + rays.z * enters) * on_side)
            return enters, normals, hits & (enters < minimum(cap_leaves, leaves))
        origins = vec(origins.x, origins.y - clamp(origins.y + rays.y * enters, -half, half), origins.z)
    enters, _, hits = hit_sphere(origins, rays, radius)
    return enters, (origins + rays * enters) * (1.0 / radius), hits


@inline
def pattern(points: WideVec3, is_sphere: bool, scale: float) -> Lanes:
    """Return the shade of a pattern of light and dark octants, or of quadrants about the y axis.

    `scale` is the number of pixels in a metre, with which the pattern's edges are smoothed.
    """
    y = points.y if is_sphere else points.y * 0.0 + 1e6
    edge = minimum(minimum(minimum(abs(points.x), abs(points.z)), abs(y)) * scale, 1.0)
    return edge * where(points.x * y * points.z > 0.0, 0.1, -0.1) + 0.9


@kernel
def draw_round(frame: Frame3D, view: Projection, solid: DrawnSolid) -> None:
    """Draw a sphere, a capsule or a cylinder that is given in view space."""
    form, center, is_parallel = solid.form, solid.center, view.is_parallel
    radius = solid.half_extents.x if form == CYLINDER else solid.radius
    half = 0.0 if form == SPHERE else solid.half_extents.y
    start, end, reach = screen_capsule(view, center - solid.y * half, center + solid.y * half, radius)
    low, high = lower_corner(start, end) - vec(reach, reach), upper_corner(start, end) + vec(reach, reach)
    mark_drawn(view, low, high)
    top, bottom = rows_between(view, low.y, high.y)
    if top == bottom:
        return
    nearest, along, rate = center.z - abs(solid.y.z) * half - radius, end.x - start.x, 1.0 / (end.y - start.y + 1e-9)

    # Rays are in the solid's own axes. They start level with its centre, where float32 is precise enough.
    centers, depths, width = load_lanes(frame.centers, 0), view.depths, view.width
    wide = vec(centers, centers, centers)
    right, down = vec(solid.x.x, solid.y.x, solid.z.x), vec(solid.x.y, solid.y.y, solid.z.y)
    forward, offset = vec(solid.x.z, solid.y.z, solid.z.z), right * center.x + down * center.y
    spread, distance = (0.0, 1.0) if is_parallel else (1.0, center.z)
    light, up = to_local(solid, to_local(view, sun())), to_local(solid, vec(view.x.y, view.y.y, view.z.y))
    halfway = light - to_local(solid, center) / length(center)
    halfway, gloss, pixel = halfway / length(halfway), 0.0 if frame.alpha else GLOSS, 1.0 / view.focal
    albedo = like(channels(solid.color), wide)
    for y in range(top, bottom):
        a = along * clamp((y + 0.5 - reach - start.y) * rate, 0.0, 1.0)
        b = along * clamp((y + 0.5 + reach - start.y) * rate, 0.0, 1.0)
        left, stop = pixel_span(start.x + minimum(a, b) - reach, start.x + maximum(a, b) + reach, width)
        for x in range(left, stop, LANES):
            index = y * width + x
            before = load_lanes(depths, index)
            shown = (centers < stop - x) & (before > nearest)
            if not any_lane(shown):
                continue
            aside = like(right, wide) * ((centers + (x - 0.5 * width)) * pixel)
            aside += like(down * ((y + 0.5 - 0.5 * view.height) * pixel), wide)
            origins, rays = aside * distance - like(offset, wide), aside * spread + like(forward, wide)
            enters, normals, hits = hit_round(form, origins, rays, radius, half)
            depth = enters + center.z
            shown = shown & hits & (depth < before)
            if is_parallel:
                store_lanes(depths, index, where(shown, depth, before))
            elif any_lane(shown := shown & (depth > NEAR_PLANE)):
                facing = clamp(dot(normals, like(light, wide)), -1.0, 1.0)
                shade = lighting(dot(normals, like(up, wide)), facing)
                if solid.is_marked:
                    shade *= pattern(origins + rays * enters, form == SPHERE, view.focal / abs(center.z))
                shine = maximum(dot(normals, like(halfway, wide)) * 12.0 - 11.0, 0.0)
                shine = shine * shine * shine * gloss
                color = lower_corner(albedo * shade + vec(shine, shine, shine), like(vec(255.0, 255.0, 255.0), wide))
                paint(frame, index, packed(color), facing, depth, shown)


@kernel
def draw_capsule(frame: Frame3D, view: Projection, start: Vec3, end: Vec3, radius: float, color: int) -> None:
    """Draw a plain capsule between two world points."""
    solid, axis = frame.solid[0], to_local(view, end - start)
    size = length(axis)
    y = axis / size if size > 0.0 else vec(0.0, 1.0, 0.0)
    x = vec(y.y, -y.x, 0.0) if abs(y.z) < 0.7 else vec(0.0, y.z, -y.y)
    x /= length(x)
    solid.x, solid.y, solid.z = x, y, cross(x, y)
    solid.center, solid.half_extents = to_view(view, (start + end) * 0.5), vec(0.0, 0.5 * size, 0.0)
    solid.form, solid.radius, solid.color, solid.is_marked = CAPSULE if size > 0.0 else SPHERE, radius, color, False
    draw_round(frame, view, solid)
