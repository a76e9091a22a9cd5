"""Vectors of three, rotations, and where a body keeps its z."""

import math
from typing import Any

from sandbox.core.base.vectors import dot, length, vector_product
from sandbox.core.contacts.axes import Axis
from sandbox.core.state.dim3 import Quaternion, State3D
from sandbox.core.state.tables import Body, Contact
from sandbox.jit import Indices, Vec3, WideVec3, gather, inline, sqrt, vec

cross = vector_product


@inline
def rotate(v: Vec3, rotation: Quaternion) -> Vec3:
    twice = cross(rotation.axis, v) * 2.0
    return v + twice * rotation.w + cross(rotation.axis, twice)


@inline
def turn(rotation: Quaternion, angle: Vec3) -> None:
    """Turn it further, by a rotation vector in the world."""
    size = length(angle)
    axis, w = angle * (math.sin(0.5 * size) / size), math.cos(0.5 * size)
    axis, w = (
        rotation.axis * w + axis * rotation.w + cross(axis, rotation.axis),
        w * rotation.w - dot(axis, rotation.axis),
    )
    scale = 1.0 / sqrt(dot(axis, axis) + w * w)
    rotation.axis, rotation.w = axis * scale, w * scale


@inline
def linear_of(motion: Any) -> Any:
    return vec(motion.linear.x, motion.linear.y, motion.angular)


@inline
def add_to(motion: Any, change: Vec3) -> None:
    motion.linear += vec(change.x, change.y)
    motion.angular += change.z


@inline
def put(motion: Any, value: Vec3) -> None:
    motion.linear, motion.angular = vec(value.x, value.y), value.z


@inline
def position_of(body: Body) -> Vec3:
    return vec(body.position.x, body.position.y, body.angle)


@inline
def center_of(state: State3D, body: int) -> Vec3:
    return position_of(state.bodies[body])


@inline
def gravity_of(state: State3D) -> Vec3:
    settings = state.settings[0]
    return vec(settings.gravity.x, settings.gravity.y, settings.gravity_z)


@inline
def last_acceleration(state: State3D, body: int) -> Vec3:
    flat = state.bodies[body].acceleration
    return vec(float(flat.x), float(flat.y), state.poses[body].acceleration_z)


@inline
def normal_of(contact: Contact) -> Vec3:
    return vec(contact.normal.x, contact.normal.y, contact.span)


@inline
def normal_axis(contact: Contact, point: int) -> Axis:
    """The lever on the third coordinate is the z of the normal."""
    return Axis(contact.a, contact.b, contact.normal, contact.span, contact.span, contact.tangent_speed)


@inline
def starting_offset(state: State3D, a: Indices, b: Indices) -> WideVec3:
    start, end = gather(state.places, a), gather(state.places, b)
    offset: WideVec3 = (end.coarse - start.coarse) + (end.fine - start.fine)
    return offset
