"""Tunables, which are values that the user can change while a scene runs."""

import numbers
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar, cast

import numpy as np

from sandbox.physics.base import checks
from sandbox.physics.base.errors import suggestion
from sandbox.physics.world_base import DT, MAX_SUBSTEPS

T = TypeVar("T", float, int, bool, str)

COMMA_ADVICE = "use a point for decimals, and nothing between thousands"
_BOOLS = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}


@dataclass
class Tunable:
    """The descriptor that `tunable` creates.

    It records each read on the scene. That shows which hooks use the value, and so whether a change needs a restart.
    """

    default: Any
    low: float | None = None
    high: float | None = None
    unit: str = ""
    choices: tuple[Any, ...] = ()
    name: str = "the default of a tunable"

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, scene: Any, owner: type | None = None) -> Any:
        if scene is None:
            return self
        scene._reads.add(self.name)
        return scene._values.get(self.name, self.default)

    def __set__(self, scene: Any, value: Any) -> None:
        raise AttributeError(f'"{self.name}" is a tunable, which a scene only reads; keep state under another name')

    def check(self, value: Any) -> Any:
        """Return a value converted to this tunable's type, or raise if it is invalid. Text is parsed first."""
        if self.choices:
            return self._choice(value)
        if isinstance(self.default, bool):
            return checks.flag(self.name, _BOOLS.get(value.strip().lower(), value) if isinstance(value, str) else value)
        if isinstance(self.default, tuple):
            parts = re.split(r"[\s,]+", value.strip("[]() ")) if isinstance(value, str) else value
            return checks.any_vector(self.name, [*map(self._parse, parts)] if isinstance(parts, list) else parts)
        low = checks.ANY.low if self.low is None else self.low
        high = checks.ANY.high if self.high is None else self.high
        number = checks.number(self.name, self._parse(value), checks.Range(low, high))
        if isinstance(self.default, int) and not number.is_integer():
            raise ValueError(f"{self.name} must be a whole number, got {number:g}")
        return type(self.default)(number)

    def _parse(self, value: Any) -> Any:
        """Convert text such as "0.3", "1/120" or "3 kg" to a float. Return any other type of value unchanged."""
        if not isinstance(value, str):
            return value
        try:
            top, slash, bottom = value.strip().removesuffix(self.unit).replace("\N{MINUS SIGN}", "-").partition("/")
            return float(top) / float(bottom) if slash else float(top)
        except (ValueError, ZeroDivisionError):
            unit = f", in {self.unit}" if self.unit else ""
            advice = f"; {COMMA_ADVICE}" if re.search(r"\d[,\s']\d", value) else ""
            raise ValueError(f"{self.name} must be a number{unit}, got {value!r}{advice}") from None

    def _choice(self, value: Any) -> Any:
        """Return the choice that matches a value, ignoring case. Raise ValueError if no choice matches."""
        words = [str(choice).lower() for choice in self.choices]
        if isinstance(value, str | numbers.Real) and value in self.choices:
            return self.choices[self.choices.index(value)]
        if str(value).strip().lower() in words:
            return self.choices[words.index(str(value).strip().lower())]
        raise ValueError(f"{self.name} cannot be {checks.shown(value)}{suggestion(value, map(str, self.choices))}")


def tunable(
    default: T, low: float | None = None, high: float | None = None, *, unit: str = "", choices: Sequence[T] = ()
) -> T:
    """Declare a value that can be changed while a scene runs, from the side panel, the tuning file or `--set`.

    Call this in the body of the scene's class, and read the value like any other attribute. The type of `default`
    decides the control. A float or an int gets a slider, and a bool gets a switch. With `choices`, the user picks one
    of the listed values. `low` and `high` limit a number, and `unit` is shown beside it.

    If `build` reads the tunable and `tune` does not, a change restarts the scene. Any other change is live, which means
    that it applies to the running scene.
    """
    plain: Any = default.item() if isinstance(default, np.generic) else default
    if not isinstance(plain, float | int | str) or (isinstance(plain, str) and not choices):
        raise TypeError(f"a tunable is a float, an int, a bool or one of some choices; got {checks.shown(default)}")
    bounds = [None if bound is None else checks.number(name, bound) for name, bound in (("low", low), ("high", high))]
    if low is not None and high is not None and low >= high:
        raise ValueError(f"a tunable's low must be below its high, got {low} and {high}")
    if type(plain) is int and not choices and any(bound is not None and bound % 1 for bound in bounds):
        plain = float(plain)
    declared = Tunable(plain, bounds[0], bounds[1], checks.text("unit", unit), tuple(choices))
    declared.default = declared.check(plain)
    return cast(T, declared)


WORLD_PREFIX = "world."
WORLD_SETTINGS = {
    setting.name: setting
    for setting in (
        Tunable((0.0, -9.81), unit="m/s²", name="world.gravity"),
        Tunable(8, 1, MAX_SUBSTEPS, name="world.substeps"),
        Tunable(1 / 60, DT.low, DT.high, unit="s", name="world.dt"),
        Tunable(True, name="world.sleep"),
    )
}
"""The settings of a world that the user can change like tunables, by name."""
