"""Drawing cuboids, hulls, meshes and cloth, face by face."""

import math

from sandbox.core.base.vectors import direction, dot, length
from sandbox.core.dim3.quaternions import cross, to_local, to_world
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.tables import AUTOMATIC_COLOR, EMPTY
from sandbox.jit import Vec3, inline, kernel, maximum, minimum, vec
from sandbox.render.dim3.faces import fill_face
from sandbox.render.dim3.frame import DrawnSolid, Frame3D, Projection, Vertex, homogeneous, to_view
from sandbox.render.dim3.shading import SURFACE_STEP, begin_surface, channels, lighting, sun

CREASE_COSINE = 0.87
"""The cosine of the largest angle between a triangle's normal and a corner's, at which a mesh is shaded smoothly."""
CLOTH_BIAS = 5.0
"""The distance by which a cloth's shadow starts behind it, in texels. Else its flat triangles would speckle it."""
TRANSLUCENCE = 0.6
"""The fraction of the sunlight on the back of a cloth that shows on its front."""


@kernel
def light_vertex(view: Projection, vertex: Vertex, normal: Vec3, color: int) -> None:
    """Give a vertex its lit colour. `normal` is a unit vector in view space."""
    normal = to_world(view, normal)
    vertex.facing = dot(normal, sun())
    vertex.color = channels(color) * lighting(normal.y, vertex.facing)


@inline
def is_facing(view: Projection, normal: Vec3, point: Vec3) -> bool:
    """Return whether the front of a face is turned towards the camera, given its normal and a point on it."""
    return (normal.z if view.is_parallel else dot(normal, point)) < 0.0


@kernel
def draw_cuboid(frame: Frame3D, view: Projection, box: DrawnSolid) -> None:
    """Draw the faces of a cuboid in view space that are turned towards the camera."""
    u, v, w = box.x * box.half_extents.x, box.y * box.half_extents.y, box.z * box.half_extents.z
    for axis in (box.x, box.y, box.z):
        sign = 1.0 if is_facing(view, axis, box.center) else -1.0
        middle, face = box.center + u * sign, frame.face
        if is_facing(view, axis * sign, middle):
            face[0].point, face[1].point = middle - v - w * sign, middle + v - w * sign
            face[2].point, face[3].point = middle + v + w * sign, middle - v + w * sign
            light_vertex(view, face[0], axis * sign, box.color)
            fill_face(frame, view, 4, axis * sign, False)
        u, v, w = v, w, u
        frame.surface += SURFACE_STEP


@kernel
def draw_hull(frame: Frame3D, view: Projection, state: State3D, hull: DrawnSolid) -> None:
    """Draw the faces of a hull in view space that are turned towards the camera."""
    geometry = state.geometry
    model = geometry.models[hull.model]
    for number in range(model.face_count):
        face = geometry.faces[model.first_face + number]
        normal = to_world(hull, face.normal)
        if is_facing(view, normal, hull.center + normal * (face.distance * hull.scale)):
            for corner in range(face.count):
                vertex = model.first_vertex + geometry.corners[model.first_corner + face.first + corner]
                frame.face[corner].point = hull.center + to_world(hull, geometry.vertices[vertex] * hull.scale)
            light_vertex(view, frame.face[0], normal, hull.color)
            fill_face(frame, view, face.count, normal, False)
            frame.surface += SURFACE_STEP


@inline
def is_in_view(view: Projection, first: Vec3, second: Vec3, third: Vec3) -> bool:
    """Return False if a triangle in view space lies wholly beyond one side of the rows to draw."""
    a, b, c = homogeneous(view, first), homogeneous(view, second), homogeneous(view, third)
    top, bottom, width = 1.0 * view.top, 1.0 * view.bottom, 1.0 * view.width
    return (
        maximum(maximum(a.y - top * a.z, b.y - top * b.z), c.y - top * c.z) > 0.0
        and minimum(minimum(a.y - bottom * a.z, b.y - bottom * b.z), c.y - bottom * c.z) < 0.0
        and maximum(maximum(a.x, b.x), c.x) > 0.0
        and minimum(minimum(a.x - width * a.z, b.x - width * b.z), c.x - width * c.z) < 0.0
    )


@inline
def unit_normal(a: Vec3, b: Vec3, c: Vec3) -> Vec3:
    """Return the unit normal about which the corners of a triangle run counter-clockwise."""
    normal = cross(b - a, c - a)
    return normal / maximum(length(normal), 1e-300)


@kernel
def draw_mesh(frame: Frame3D, view: Projection, state: State3D, mesh: DrawnSolid) -> None:
    """Draw both sides of a mesh in view space. It is shaded smoothly, apart from its creases."""
    geometry, points, normals = state.geometry, frame.points, frame.normals
    model = geometry.models[mesh.model]
    for number in range(model.vertex_count):
        points[number] = mesh.center + to_world(mesh, geometry.vertices[model.first_vertex + number] * mesh.scale)
    for number in range(model.triangle_count):
        triangle = geometry.triangles[model.first_triangle + number]
        a, b, c = points[triangle.a], points[triangle.b], points[triangle.c]
        if is_in_view(view, a, b, c):
            normal = unit_normal(a, b, c)
            for corner, vertex in enumerate((triangle.a, triangle.b, triangle.c)):
                frame.face[corner].point = points[vertex]
                if not view.is_parallel:
                    smooth = to_world(mesh, normals[model.first_vertex + vertex])
                    smooth = smooth if dot(smooth, normal) > CREASE_COSINE else normal
                    light_vertex(view, frame.face[corner], smooth * -math.copysign(1.0, dot(normal, a)), mesh.color)
            fill_face(frame, view, 3, normal, not view.is_parallel)


@kernel
def draw_cloth(frame: Frame3D, view: Projection, state: State3D) -> None:
    """Draw all cloth. The visible side is lit, and some sunlight comes through from the other side."""
    shift = vec(0.0, 0.0, CLOTH_BIAS / view.focal if view.is_parallel else 0.0)
    for face in state.faces:
        body = state.bodies[face.a]
        if not (face.a and body.kind != EMPTY and begin_surface(frame, -body.fabric_id, frame.poses[face.a].color)):
            continue
        for corner, row in enumerate((face.a, face.b, face.c)):
            frame.face[corner].point = to_view(view, frame.bodies[row].position) + shift
        a, b, c = frame.face[0].point, frame.face[1].point, frame.face[2].point
        if not is_in_view(view, a, b, c):
            continue
        for corner, row in enumerate((face.a, face.b, face.c)):
            if view.is_parallel:
                break
            vertex, pose, normal = frame.face[corner], frame.poses[row], state.cloth_normals[row]
            normal = direction(normal, length(normal)) * -math.copysign(1.0, dot(to_local(view, normal), vertex.point))
            is_automatic = state.bodies[row].color == AUTOMATIC_COLOR and not pose.is_tinted
            vertex.facing = dot(normal, sun())
            light = lighting(normal.y, maximum(vertex.facing, -TRANSLUCENCE * vertex.facing))
            vertex.color = channels(frame.cloth_color if is_automatic else pose.color) * light
        fill_face(frame, view, 3, cross(b - a, c - a), not view.is_parallel)
