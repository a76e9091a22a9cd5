"""The colours of `assets/theme.toml`, as integers of the form 0xRRGGBB."""

import tomllib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sandbox.physics.base import checks
from sandbox.play.resources import ASSETS

_FILE = tomllib.loads((ASSETS / "theme.toml").read_text(encoding="utf-8"))


def _colors(section: str) -> dict[str, int]:
    """Return the single colours in one section of the theme file, by name. Lists of colours are skipped."""
    return {name: checks.color(name, value) for name, value in _FILE[section].items() if isinstance(value, str)}


INTERFACE, WORLD, GIZMOS = _colors("interface"), _colors("world"), _colors("gizmos")
PALETTE = [checks.color("bodies", value) for value in _FILE["world"]["bodies"]]
ISLANDS = [checks.color("islands", value) for value in _FILE["gizmos"]["islands"]]
LOAD_RAMP = [checks.color("load", value) for value in _FILE["gizmos"]["load"]]
CURVES, RAMP = ([checks.color(name, value) for value in _FILE["charts"][name]] for name in ("curves", "ramp"))
EARLIER = _colors("charts")["earlier"]


def along_ramp(ramp: Sequence[int], fractions: ArrayLike) -> Any:
    """Return the colours that lie some fractions of the way along a ramp of evenly spaced colours."""
    stops, channels = np.linspace(0, 1, len(ramp)), zip(*map(rgb, ramp), strict=True)
    red, green, blue = (np.interp(np.asarray(fractions), stops, channel).astype(np.int32) for channel in channels)
    return red << 16 | green << 8 | blue


def rgb(color: int) -> tuple[int, int, int]:
    """Split a colour of the form 0xRRGGBB into red, green and blue."""
    return color >> 16, color >> 8 & 255, color & 255
