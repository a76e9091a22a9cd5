"""The properties of a liquid or a tap."""

from dataclasses import replace

from sandbox.document.schema import (
    Document,
    Liquid,
    Tap,
)
from sandbox.physics.base import checks
from sandbox.physics.base.vec2 import Vec2
from sandbox.physics.liquids import liquid
from sandbox.play.editor.edits import with_options, with_things
from sandbox.play.editor.preview import Preview
from sandbox.play.editor.properties.places import PLACE, size_properties
from sandbox.play.editor.properties.rows import DEGREES, LOOKS, Property, Things, for_each, option


def _set_spacing(preview: Preview, _: Things, spacing: float) -> Document:
    """Give a spacing to all the level's liquids and taps, as a world has only one."""
    if preview.liquids.others:
        raise ValueError("The scene's code has a liquid, which sets the spacing")
    if any(one.positions for one in preview.document.liquids):
        raise ValueError("The level lists the particles of a liquid, which sets the spacing")
    spacing = checks.number("spacing", spacing, liquid.SPACING)
    return with_things(preview.document, [with_options(one, spacing=spacing) for one in preview.document.pouring])


def _jet_of(tap: Tap) -> tuple[float, float]:
    """Return the speed of a tap's jet in m/s, and its direction in degrees. With no speed, it points down."""
    velocity = Vec2(*tap.velocity)
    return velocity.length, velocity.angle * DEGREES if velocity.length else -90.0


def _jet(label: str, index: int, unit: str, span: tuple[float, float], allowed: checks.Range) -> Property:
    def change(tap: Tap, value: float) -> Tap:
        jet = list(_jet_of(tap))
        jet[index] = checks.number(label, value, allowed)
        return replace(tap, velocity=Vec2(jet[0], 0.0).rotated(jet[1] / DEGREES))

    return Property("JET", label, "number", lambda _, tap: round(_jet_of(tap)[index], 4), for_each(change), unit, span)


def liquid_properties(thing: Liquid | Tap) -> list[Property]:
    rows = list(LOOKS)
    if isinstance(thing, Tap):
        set_rate = for_each(lambda tap, rate: replace(tap, rate=rate))
        rows += [Property("JET", "Rate", "number", lambda _, tap: tap.rate, set_rate, "m²/s", (0.01, 10))]
        rows += [_jet("Speed", 0, "m/s", (0, 20), checks.NOT_NEGATIVE)]
        rows += [_jet("Direction", 1, "°", (-180, 180), checks.COORDINATE)]
    spacing = lambda preview, _: preview.liquids.spacing_for(preview.document)  # noqa: E731
    rows += [
        option("MATERIAL", "Density", "density", liquid.DEFAULTS["density"], unit="kg/m²", span=(0.1, 10_000)),
        option("MATERIAL", "Viscosity", "viscosity", 0, span=(0, 1)),
        option("MATERIAL", "Cohesion", "cohesion", 0, span=(0, 1)),
        Property("ALL LIQUIDS", "Spacing", "number", spacing, _set_spacing, "m", (0.01, 1)),
        Property("ALL LIQUIDS", "Particles", "number", lambda preview, _: f"{sum(map(len, preview.world.liquids)):,}"),
    ]
    if isinstance(thing, Tap):
        return rows + PLACE
    return rows + ([*size_properties(thing), *PLACE] if thing.shapes else [])
