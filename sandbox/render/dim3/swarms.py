"""Drawing swarms in 3D. Large points are spheres, small ones are soft dots, and the smallest are single pixels."""

from sandbox.core.base.vectors import clamp, dot
from sandbox.core.dim3.quaternions import to_local
from sandbox.core.state.swarm3d import SwarmState3D
from sandbox.jit import Vec3, inline, kernel, lane, maximum, sqrt, vec
from sandbox.render.base.raster import (
    add_color,
    begin_coat,
    mix,
    paint_pixel,
    pixel_span,
    point_color,
    point_opacity,
    shaded,
)
from sandbox.render.base.view3d import NEAR_PLANE
from sandbox.render.dim3.frame import SHADOWS, TRANSLUCENT, Frame3D, Projection, homogeneous, to_view
from sandbox.render.dim3.round_solids import draw_capsule
from sandbox.render.dim3.shading import begin_surface, lighting, sun

MIN_DOT, MIN_SPHERE = 0.7, 3.0
"""The radii from which the points of a swarm are drawn as dots and as spheres, in pixels at the view's centre."""
SPRING_RADIUS = 0.8
"""The radius of a swarm's springs, in pixels at the view's centre."""


@inline
def point_of(swarm: SwarmState3D, index: int, lag: float) -> Vec3:
    """Return the position of a swarm's point `lag` seconds ago, estimated from its velocity."""
    position: Vec3 = lane(swarm.points, index).position - lane(swarm.points, index).velocity * lag
    return position


@kernel
def draw_dot(frame: Frame3D, x: float, y: float, depth: float, size: float, color: int) -> None:
    """Draw a small shaded disc of `size` pixels in radius, behind whatever is nearer than `depth`."""
    light = to_local(frame.camera, sun())
    top, bottom = pixel_span(y - size - 0.5, y + size + 0.5, frame.height)
    left, right = pixel_span(x - size - 0.5, x + size + 0.5, frame.width)
    for row in range(top, bottom):
        for column in range(left, right):
            index, across, down = row * frame.width + column, (column + 0.5 - x) / size, (row + 0.5 - y) / size
            inside = 1.0 - across * across - down * down
            coverage = clamp(inside * (0.5 * size) + 0.5, 0.0, 1.0)
            if coverage > 0.0 and depth < frame.camera.depths[index]:
                shade = lighting(-down, dot(vec(across, down, -sqrt(maximum(inside, 0.0))), light))
                paint_pixel(frame, index, shaded(color, 0, 1.0 - shade), coverage)


@kernel
def draw_swarm(frame: Frame3D, view: Projection, swarm: SwarmState3D, dt: float) -> None:
    """Draw what belongs in the current layer of a swarm's springs and points. Only spheres cast shadows."""
    settings, lag = swarm.settings[0], (1.0 - frame.blend) * dt
    color, size = settings.color, settings.radius * frame.scale
    if frame.layer != SHADOWS and begin_surface(frame, -1, color):
        for spring in swarm.springs:
            if spring.a != spring.b:
                start, end = point_of(swarm, spring.a, lag), point_of(swarm, spring.b, lag)
                draw_capsule(frame, view, start, end, SPRING_RADIUS / frame.scale, color)
    faint = point_color(color, settings.end - settings.first)
    opacity = point_opacity(color, settings.end - settings.first)
    for number in range(settings.first, settings.end if size > MIN_SPHERE or frame.layer == TRANSLUCENT else 0):
        point = point_of(swarm, number, lag)
        if size > MIN_SPHERE:
            if begin_surface(frame, number, color):
                draw_capsule(frame, view, point, point, settings.radius, color)
            continue
        screen = homogeneous(view, to_view(view, point))
        x, y, depth = screen.x / screen.z, screen.y / screen.z, screen.z
        if size > MIN_DOT:
            if depth > settings.radius + NEAR_PLANE:
                begin_coat(frame, number, 0)
                draw_dot(frame, x, y, depth, maximum(settings.radius * view.focal / depth, MIN_DOT), color)
        elif 0.0 <= x < frame.width and 0.0 <= y < frame.height:
            index = int(y) * frame.width + int(x)
            if NEAR_PLANE < depth < view.depths[index]:
                under = frame.pixels[index]
                added = add_color(under, faint >> 16, faint >> 8 & 255, faint & 255)
                frame.pixels[index] = mix(under, color, opacity) if frame.has_background else added
