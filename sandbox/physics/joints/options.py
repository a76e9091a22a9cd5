"""The keyword options of each kind of joint, and the checks that turn the options into fields of a joint's row."""

import math
from collections.abc import Mapping
from typing import Any, TypedDict

from sandbox.physics.base import checks
from sandbox.physics.base.checks import COORDINATE, NOT_NEGATIVE, POSITIVE
from sandbox.physics.base.errors import suggestion
from sandbox.physics.base.vec2 import Point

Fields = dict[str, Any]
"""Values for a row of the joint table, by field name."""

SPRING_OPTIONS = ("stiffness", "damping", "hertz", "damping_ratio")
DEFAULT_HERTZ = 2.0
DEFAULT_DAMPING_RATIO = 0.5


class JointOptions(TypedDict, total=False):
    """The options that every joint takes."""

    collide: bool
    break_force: float | None


class StiffnessOptions(JointOptions, total=False):
    """The options of every joint that has a spring."""

    stiffness: float | None
    damping: float | None
    hertz: float | None
    damping_ratio: float | None


class WeldOptions(StiffnessOptions, total=False):
    max_spring_torque: float | None


class SpringOptions(StiffnessOptions, total=False):
    limits: Point | None
    max_spring_force: float | None


class RodOptions(JointOptions, total=False):
    limits: Point | None
    motor_speed: float | None
    max_force: float | None


class SliderOptions(SpringOptions, total=False):
    rest: float
    motor_speed: float | None
    max_force: float | None


class HingeOptions(WeldOptions, total=False):
    limits: Point | None
    rest: float
    motor_speed: float | None
    max_torque: float | None


class BallJointOptions(WeldOptions, total=False):
    cone: float | None
    twist: Point | None
    max_torque: float | None


class WheelOptions(SpringOptions, total=False):
    rest: float
    motor_speed: float | None
    max_torque: float | None


def option_fields(kind: str, known: Mapping[str, Any], options: Mapping[str, Any], has_spring: bool = False) -> Fields:
    """Check the options of a new joint, and return them as fields of its row. An option that is None is left out.

    With `has_spring`, the joint gets the default spring unless the options describe another.
    """
    for name in options:
        if name not in known:
            counterpart = name.replace("force", "torque") if "force" in name else name.replace("torque", "force")
            advice = f'; did you mean "{counterpart}"?' if counterpart in known else suggestion(name, known)
            raise TypeError(f'a {kind} has no option "{name}"{advice}')
    given = {name: value for name, value in options.items() if value is not None}
    fields = spring_fields(*map(given.get, SPRING_OPTIONS)) if has_spring or given.keys() & SPRING_OPTIONS else {}
    for name in given.keys() - SPRING_OPTIONS:
        fields |= fields_of(name, given[name])
    return fields


def fields_of(name: str, value: Any) -> Fields:
    """Check one option, and return it as fields. The spring options depend on each other, so use `spring_fields`."""
    match name:
        case "collide":
            return {"collide": checks.flag(name, value)}
        case "break_force":
            return {"break_force": _check_maximum(name, value, POSITIVE)}
        case "max_force" | "max_torque":
            return {"max_motor_force": _check_maximum(name, value, NOT_NEGATIVE)}
        case "max_spring_force" | "max_spring_torque":
            return {"max_spring_force": _check_maximum(name, value, NOT_NEGATIVE)}
        case "motor_speed":
            speed = 0.0 if value is None else checks.number(name, value, COORDINATE)
            return {"motor_speed": speed, "has_motor_speed": value is not None}
        case "limits":
            return dict(zip(("low", "high"), check_limits(value), strict=True))
    return {"rest": checks.number(name, value, COORDINATE)}


def check_limits(limits: Any, name: str = "limits") -> tuple[float, float]:
    """Return limits as (low, high), after checking their order. Either may be infinite, and None means both are."""
    if limits is None:
        return -math.inf, math.inf
    are_floats = type(limits) is tuple and len(limits) == 2 and type(limits[0]) is type(limits[1]) is float
    given = limits if are_floats else checks.array(name, limits, None)
    if not ((are_floats or given.shape == (2,)) and given[0] <= given[1]):
        raise ValueError(f"{name} must be (low, high), got {checks.shown(limits)}")
    low, high = float(given[0]), float(given[1])
    return (
        low if low == -math.inf else checks.number(f"the lower of {name}", low, COORDINATE),
        high if high == math.inf else checks.number(f"the higher of {name}", high, COORDINATE),
    )


def spring_fields(stiffness: Any, damping: Any, hertz: Any, ratio: Any, count: int | None = None) -> Fields:
    """Check a spring's stiffness and damping, or its frequency and damping ratio, and return them as fields.

    Either pair is stored in the fields `stiffness` and `damping`. The field `by_frequency` says which pair it is.
    """
    by_frequency = stiffness is None and damping is None
    if not by_frequency and (hertz is not None or ratio is not None):
        raise ValueError("give a spring stiffness and damping, or hertz and damping_ratio, not a mix of the two")
    if by_frequency:
        given = {"hertz": DEFAULT_HERTZ if hertz is None else hertz}
        given["damping_ratio"] = DEFAULT_DAMPING_RATIO if ratio is None else ratio
    else:
        given = {"stiffness": 0.0 if stiffness is None else stiffness, "damping": 0.0 if damping is None else damping}
    first, second = (checks.numbers_for(name, value, count, NOT_NEGATIVE) for name, value in given.items())
    return {"stiffness": first, "damping": second, "by_frequency": by_frequency}


def _check_maximum(name: str, value: Any, allowed: checks.Range) -> float:
    """Return a checked maximum force or torque. None means no maximum, and becomes infinity."""
    unlimited = value is None or (isinstance(value, float) and value == math.inf)
    return math.inf if unlimited else checks.number(name, value, allowed)
