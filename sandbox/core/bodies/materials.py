"""Surface options that a shape inherits from its body, unless the shape overrides them."""

from sandbox.core.state.tables import (
    OWN_FRICTION,
    OWN_ONE_WAY,
    OWN_RESTITUTION,
    OWN_ROLLING_RESISTANCE,
    OWN_SENSOR,
    OWN_SURFACE_SPEED,
    Body,
    Shape,
)
from sandbox.jit import inline


@inline
def is_sensor(shape: Shape, body: Body) -> bool:
    return shape.sensor if shape.overrides & OWN_SENSOR else body.sensor


@inline
def is_one_way(shape: Shape, body: Body) -> bool:
    return shape.one_way if shape.overrides & OWN_ONE_WAY else body.one_way


@inline
def friction_of(shape: Shape, body: Body) -> float:
    return shape.friction if shape.overrides & OWN_FRICTION else body.friction


@inline
def restitution_of(shape: Shape, body: Body) -> float:
    return shape.restitution if shape.overrides & OWN_RESTITUTION else body.restitution


@inline
def rolling_resistance_of(shape: Shape, body: Body) -> float:
    return shape.rolling_resistance if shape.overrides & OWN_ROLLING_RESISTANCE else body.rolling_resistance


@inline
def surface_speed_of(shape: Shape, body: Body) -> float:
    return shape.surface_speed if shape.overrides & OWN_SURFACE_SPEED else body.surface_speed
