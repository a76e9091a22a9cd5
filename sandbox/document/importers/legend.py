"""Deciding from a legend and from custom properties what makes a body, and with which options."""

import contextlib
import dataclasses
import json
from collections.abc import Collection, Mapping
from typing import Any

from sandbox.document import schema
from sandbox.document.classes import SHAPES
from sandbox.document.importers.model import Layer, Matrix, Part, Place, applied
from sandbox.document.importers.reading import Source
from sandbox.document.schema import Options
from sandbox.physics.base import checks
from sandbox.physics.base.errors import suggestion
from sandbox.physics.base.vec2 import Vec2
from sandbox.physics.bodies.options import OPTIONS, BodyOptions
from sandbox.physics.geometry.shapes import OVERRIDES, check_shape

FROM_PROPERTIES = BodyOptions.__annotations__.keys() - {"data", "sprite"}
"""The body options that a custom property can set."""
MAX_LISTED_KEYS = 200


class Rules:
    """A checked legend, or the lack of one. `keys` are all that the map has, and `to_world` maps its pixels."""

    def __init__(self, legend: Any, keys: Collection[str], source: Source, to_world: Matrix) -> None:
        self._source, self._to_world = source, to_world
        if legend is not None and not isinstance(legend, Mapping):
            example = f'{{"{next(iter(keys), "Ground")}": {{}}}}'
            raise TypeError(f"legend must give each key its options, as in {example}; got {checks.shown(legend)}")
        for key in legend or ():
            if key not in keys:
                listed = ", ".join(f'"{one}"' for one in list(keys)[:MAX_LISTED_KEYS]) or "none"
                close = suggestion(key, keys) if len(keys) < 10_000 else ""
                advice = f"{close} Its" if close.endswith("?") else ". Its"
                raise ValueError(f"the legend's key {checks.shown(key)} matches nothing{advice} keys are {listed}")
        self.entries = None if legend is None else {key: _checked(key, entry) for key, entry in legend.items()}

    def options_of(self, layer: Layer, part: Part) -> tuple[str | None, Options | None]:
        """Return the legend's key for a part, and the options of its body. They are None if it makes no body.

        From weakest to strongest, the options come from: the legend for the layer, the layer's properties, the legend
        for the part, and the part's properties.
        """
        key = next((key for key in (*part.keys, *layer.keys) if key in (self.entries or ())), None)
        entry = ({} if part.is_solid else None) if self.entries is None else self.entries.get(key or "")
        if entry is None:
            return key, None
        inherited, own = (self._split(one.properties, FROM_PROPERTIES) for one in (layer, part))
        options: Options = {"kind": "static"}
        for given in (inherited, entry, own) if key in part.keys else (entry, inherited, own):
            if "mass" in given or "density" in given:
                options = {name: value for name, value in options.items() if name not in ("mass", "density")}
            both = [one["data"] for one in (options, given) if "data" in one]
            options |= given | ({"data": both[0] | both[1]} if [*map(type, both)] == [dict, dict] else {})
        is_own_data = not isinstance(entry.get("data", {}), dict)  # Such data cannot take the properties in.
        return key, options | {"data": entry["data"]} if is_own_data else options

    def shape_options(self, properties: Options | None) -> Options:
        """Return the options in which a collision shape of a tile differs from its body."""
        return {name: value for name, value in self._split(properties or {}, OVERRIDES).items() if name != "data"}

    def _split(self, properties: Options, names: Collection[str]) -> Options:
        """Return the properties that are valid options among `names`, with all the others as the option `data`."""
        options, data = {}, {}
        for name, value in properties.items():
            if name.lower() in names and value not in (None, ""):
                try:
                    options[name.lower()] = _as_option(name.lower(), value)
                    continue
                except (TypeError, ValueError) as error:
                    self._source.note_unsupported(
                        "a property goes to body.data, as it is no valid option: {}", str(error)
                    )
            data[name] = self._in_world(value)
        if "mass" in options:
            options.pop("density", None)
        return options | ({"data": data} if data else {})

    def _in_world(self, value: Any) -> Any:
        if isinstance(value, Place):
            return Vec2(*applied(self._to_world, value).tolist())
        return [*map(self._in_world, value)] if isinstance(value, list) else value


def _as_option(name: str, value: Any) -> Any:
    """Return a property's value as a body option. Text may stand for a number, a flag, or a list of layers."""
    if isinstance(value, str) and name == "collides_with":
        value = [layer.strip() for layer in value.split(",")]
    elif isinstance(value, str) and name == "kind":
        value = value.lower()
    elif isinstance(value, str) and name not in ("layer", "tag"):
        with contextlib.suppress(ValueError, RecursionError):
            value = json.loads(value)
    OPTIONS[name].check(name, value, None)
    return value


def _checked(key: str, entry: Any) -> Options | None:
    """Check one entry of a legend. Return it with its shape, if it has one, as that of a document."""
    if entry is None:
        return None
    if not isinstance(entry, Mapping):
        raise TypeError(f"the legend for {key!r} must be body options or None, got {checks.shown(entry)}")
    options, known = dict(entry), BodyOptions.__annotations__
    try:
        for name, value in entry.items():
            if name == "shape":
                kind = next(word for word, kind in SHAPES.items() if isinstance(check_shape(value), kind))
                given = {field.name: getattr(value, field.name) for field in dataclasses.fields(value) if field.init}
                options[name] = schema.Shape(kind, {name: one for name, one in given.items() if one is not None})
            elif name in known:
                OPTIONS[name].check(name, value, None)
            else:
                raise TypeError(f'there is no body option "{name}"{suggestion(name, [*known, "shape"])}')
    except (TypeError, ValueError) as error:
        raise type(error)(f"in the legend for {key!r}: {error}") from None
    return options
