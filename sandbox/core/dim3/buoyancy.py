"""Buoyancy in 3D. Water pushes a body up with the weight of the displaced water, at the centroid of that water.

Positions are measured from a point on the surface, so the water is all that lies below y = 0. Each solid gives a
submerged volume and its first moment, which is the volume times its centroid.
"""

import math

from sandbox.core.base.vectors import clamp, dot
from sandbox.core.bodies.fields import accelerate
from sandbox.core.bodies.materials import is_sensor
from sandbox.core.dim3.collision.solids import place_solid
from sandbox.core.dim3.collision.sweeps import SWEPT_A, SWEPT_B, Path, place_at
from sandbox.core.dim3.quaternions import cross, to_world, transform
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.solids import CAPSULE, CUBOID, HULL, SPHERE, Geometry, Placement
from sandbox.core.state.tables import Field
from sandbox.jit import Vec3, inline, kernel, maximum, vec

ROUND_SIDES = 16
"""The number of sides of the prism that stands for a cylinder or a capsule. Its volume is scaled to the true one."""
CAP_RINGS = 3
"""The number of rings of faces that stand for each cap of a capsule."""


@inline
def cap_volume(depth: float, radius: float) -> float:
    """Return the volume of the part of a sphere that lies within `depth` of its lowest point."""
    return math.pi * depth * depth * (radius - depth / 3.0)


@kernel
def submerged_triangle(a: Vec3, b: Vec3, c: Vec3) -> tuple[float, Vec3]:
    """Return the signed volume and first moment of the pyramid between the origin and the submerged part of a triangle.

    The sum over a closed surface is its submerged volume. The waterline adds nothing, as it passes through the origin.
    """
    volume, moment, count, first, last = 0.0, a * 0.0, 0, a, a
    for start, end in ((a, b), (b, c), (c, a)):
        crossing = start + (end - start) * (start.y / (start.y - end.y))
        for point, is_corner in ((crossing, (start.y < 0.0) != (end.y < 0.0)), (end, end.y < 0.0)):
            if is_corner:
                first = first if count else point
                part = dot(first, cross(last, point)) / 6.0 if count > 1 else 0.0
                volume, moment, last, count = (
                    volume + part,
                    moment + (first + last + point) * (0.25 * part),
                    point,
                    count + 1,
                )
    return volume, moment


@kernel
def submerged_hull(geometry: Geometry, solid: Placement) -> tuple[float, Vec3]:
    """Return the submerged volume of a hull, and its first moment."""
    model, volume, moment = geometry.models[solid.model], 0.0, vec(0.0, 0.0, 0.0)
    for number in range(model.first_face, model.first_face + model.face_count):
        face, first, last = geometry.faces[number], moment, moment
        for index in range(face.count):
            vertex = geometry.vertices[model.first_vertex + geometry.corners[model.first_corner + face.first + index]]
            point = solid.center + to_world(solid, vertex * solid.scale)
            if index > 1:
                part, part_moment = submerged_triangle(first, last, point)
                volume, moment = volume + part, moment + part_moment
            first, last = first if index else point, point
    return volume, moment


@kernel
def submerged_prism(solid: Placement) -> tuple[float, Vec3]:
    """Return the submerged volume of a cuboid, a cylinder or a capsule, and its first moment.

    Each is a stack of polygons along its y axis, which starts and ends in a point.
    """
    half, radius, sides = solid.half_extents, solid.radius, 4 if solid.form == CUBOID else ROUND_SIDES
    rings = CAP_RINGS if solid.form == CAPSULE else 1
    x, z, turn = solid.x * (half.x + radius), solid.z * (half.z + radius), 2.0 * math.pi / sides
    if solid.form == CUBOID:
        x, z = x + z, z - x
    volume, moment, whole, old_width, old_height = 0.0, x * 0.0, 0.0, 0.0, -half.y - radius
    for ring in range(1, 2 * rings + 2):
        angle = 0.5 * math.pi * min(ring, 2 * rings + 1 - ring) / rings
        width, height = math.sin(angle), (half.y + radius * math.cos(angle)) * (1.0 if ring > rings else -1.0)
        whole += (height - old_height) * (width * width + width * old_width + old_width * old_width) / 3.0
        bottom, top, before = solid.center + solid.y * old_height, solid.center + solid.y * height, x
        for side in range(1, sides + 1):
            after = x * math.cos(turn * side) - z * math.sin(turn * side)
            corner, opposite = bottom + before * old_width, top + after * width
            one, two = (
                submerged_triangle(corner, bottom + after * old_width, opposite),
                submerged_triangle(corner, opposite, top + before * width),
            )
            volume, moment, before = volume + one[0] + two[0], moment + one[1] + two[1], after
        old_width, old_height = width, height
    scale = 1.0 if solid.form == CUBOID else (2.0 * half.y + 4.0 / 3.0 * radius) / whole * turn / math.sin(turn)
    return volume * scale, moment * scale


@kernel
def apply_buoyancy(state: State3D, index: int, water: Field) -> None:
    """Apply the buoyancy and the drag of water to a body. Both grow with the volume that is under water.

    As in 2D, a body that is not a ball is measured at the pose that it is heading for, which steadies a light one.
    """
    body, gravity, spare, rotation = (
        state.bodies[index],
        state.settings[0].gravity,
        state.manifold_collision.spare,
        state.rotation,
    )
    if body.is_ball:
        radius = state.shapes[body.first_shape].radius
        depth = clamp(water.vector.y - body.position.y + radius, 0.0, 2.0 * radius)
        mass_ratio = water.strength * math.pi * depth * depth * (radius - depth / 3.0) / body.mass
        accelerate(state, index, gravity * -mass_ratio, water.parameter * mass_ratio)
        return
    zero, center, velocity = (
        vec(0.0, 0.0, 0.0),
        state.motion.sweeps[index].center,
        state.motion.velocities[index].linear,
    )
    path = Path(
        center, -vec(center.x, water.vector.y, center.z), velocity, rotation.spins[index].angular, zero, 1.0, 1.0
    )
    volume, moment, shape, solid = 0.0, zero, body.first_shape, spare[SWEPT_B]
    while shape:
        if not is_sensor(state.shapes[shape], body):
            place_solid(state, shape, spare[SWEPT_A])
            place_at(spare[SWEPT_A], path, state.dt, solid)
            if solid.form == SPHERE:
                depth = clamp(solid.radius - solid.center.y, 0.0, 2.0 * solid.radius)
                part = cap_volume(depth, solid.radius)
                part_moment = solid.center * part - vec(
                    0.0, 0.25 * math.pi * (depth * (2.0 * solid.radius - depth)) ** 2, 0.0
                )
            else:
                part, part_moment = (
                    submerged_hull(state.geometry, solid) if solid.form == HULL else submerged_prism(solid)
                )
            volume, moment = volume + part, moment + part_moment
        shape = state.shapes[shape].next
    if volume > 0.0:
        mass_ratio, lever = (
            water.strength * volume / body.mass,
            moment / volume - (center + path.offset + velocity * state.dt),
        )
        drag = water.parameter * mass_ratio + 8.0 * maximum(
            mass_ratio - 8.0, 0.0
        )  # A very light body gets extra damping.
        accelerate(state, index, gravity * -mass_ratio, drag)
        torque = cross(lever, gravity * (-water.strength * volume))
        rotation.spin_increments[index].angular += transform(rotation.inverse_inertias[index], torque * state.h)
        rotation.damping_factors[index].angular /= 1.0 + state.h * drag
