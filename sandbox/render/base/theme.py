"""The colours of `assets/theme.toml`, as 0xRRGGBB."""

import tomllib

from sandbox.physics.base import checks
from sandbox.play.scene.resources import ASSETS

_FILE = tomllib.loads((ASSETS / "theme.toml").read_text(encoding="utf-8"))


def _colors(section: str) -> dict[str, int]:
    return {name: checks.color(name, value) for name, value in _FILE[section].items() if isinstance(value, str)}


INTERFACE, WORLD, GIZMOS = _colors("interface"), _colors("world"), _colors("gizmos")
PALETTE = [checks.color("bodies", value) for value in _FILE["world"]["bodies"]]
ISLANDS = [checks.color("islands", value) for value in _FILE["gizmos"]["islands"]]
LOAD_RAMP = [checks.color("load", value) for value in _FILE["gizmos"]["load"]]
CURVES, RAMP = ([checks.color(name, value) for value in _FILE["charts"][name]] for name in ("curves", "ramp"))
EARLIER = _colors("charts")["earlier"]


def rgb(color: int) -> tuple[int, int, int]:
    return color >> 16, color >> 8 & 255, color & 255
