"""Adding the liquids and the taps of a document to a world."""

import math
from typing import Any

from sandbox.document import schema
from sandbox.document.classes import Arguments, naming
from sandbox.document.schema import Document, Key, Options, Tap, key_of, label_of
from sandbox.physics.base import checks
from sandbox.physics.base.vec2 import Point
from sandbox.physics.liquids.liquid import DEFAULT_SPACING, DEFAULTS, SPACING, Liquid
from sandbox.physics.world import World

SPACING_TOLERANCE = 1e-6
"""The difference within which two spacings count as one, in metres. The editor rounds numbers to this."""


class Liquids:
    """The liquids that one document has put into a world. `made` has the handles of its liquids and its taps.

    Things of one material share a `Liquid` where they can, so that no border is drawn between them. A tap adds to the
    first liquid of its material. Liquids that have shapes share one, unless a name or a tag tells them apart.
    """

    def __init__(self, world: World, arguments: Arguments) -> None:
        self._world, self._arguments = world, arguments
        self.made: dict[Key, Any] = {}
        self.added: list[Liquid] = []

    @property
    def others(self) -> list[Liquid]:
        """The world's liquids that do not come from the document."""
        return [liquid for liquid in self._world.liquids if liquid not in self.added]

    def spacing_for(self, document: Document) -> float:
        """Return the spacing that a document's liquids get. That of any others wins, as a world has only one."""
        return others[0].spacing if (others := self.others) else stated_spacing(document) or DEFAULT_SPACING

    def pour(self, document: Document) -> None:
        """Add a document's liquids and taps, in place of those that were added before."""
        stated, spacing = stated_spacing(document), self.spacing_for(document)
        for liquid in self.added:
            liquid.remove()
        self.made, self.added = {}, []
        self._check_sizes(document, spacing)
        shared: list[tuple[Options, Liquid]] = []
        every: list[tuple[Options, Liquid]] = []
        for thing in sorted(document.liquids, key=lambda thing: not thing.positions):  # A fill goes round the others.
            with naming(thing):
                if thing.positions and stated and not _is_same(stated, spacing):
                    raise ValueError(f"its particles are {stated:g} m apart, but those of the world are {spacing:g} m")
                can_share = thing.shapes and not thing.name and not thing.options.get("tag")
                liquid = self.made[key_of(thing)] = self._liquid_for(thing, spacing, shared if can_share else [])
                every.append((self.material_of(thing), liquid))
                self._fill(liquid, thing)
        for tap in document.taps:
            with naming(tap):
                liquid = self._liquid_for(tap, spacing, every)
                self.made[key_of(tap)] = liquid.add_emitter(tap.position, tap.rate, velocity=tap.velocity)

    def _check_sizes(self, document: Document, spacing: float) -> None:
        """Raise ValueError if the shapes are too large for a world together. That is far quicker than filling them."""
        count = sum(map(len, self._world.liquids))
        for thing in (thing for thing in document.liquids if thing.shapes):
            from sandbox.physics.liquids.room import check_region  # The import is deferred because it is slow.

            with naming(thing):
                for shape in self._arguments.turned_shapes(thing):
                    check_region(shape, count, spacing)
                    count += round(shape.area / spacing**2)

    def material_of(self, thing: schema.Liquid | Tap) -> Options:
        """Return the options of `World.add_liquid` for a thing, except for the spacing."""
        return DEFAULTS | self._arguments.known(thing.options, DEFAULTS, ("spacing", "tag"))

    def _liquid_for(self, thing: schema.Liquid | Tap, spacing: float, offered: list[tuple[Options, Liquid]]) -> Liquid:
        """Return the first offered liquid that has a thing's material. If there is none, add one and offer it too."""
        material = self.material_of(thing)
        liquid = next((liquid for other, liquid in offered if other == material), None)
        if liquid is None:
            self.added.append(liquid := self._world.add_liquid(spacing=spacing, **material))
            offered.append((material, liquid))
        return liquid

    def _fill(self, liquid: Liquid, thing: schema.Liquid) -> None:
        liquid.emit(thing.positions, velocities=thing.velocities or None)
        for shape in self._arguments.turned_shapes(thing):
            liquid.fill(shape, position=thing.position, velocity=thing.velocity)
        for emitter in thing.emitters:
            liquid.add_emitter(emitter["position"], emitter["rate"], velocity=emitter["velocity"])


def stated_spacing(document: Document) -> float | None:
    """Return the spacing that a document's liquids and taps give, or None if none does. All must give the same."""
    first: tuple[schema.Liquid | Tap, float] | None = None
    for thing in (thing for thing in document.pouring if thing.options.get("spacing") is not None):
        with naming(thing):
            spacing = checks.number("spacing", thing.options["spacing"], SPACING)
            if not _is_same(spacing, (first := first or (thing, spacing))[1]):
                other = f"that of {label_of(first[0])} is {first[1]:g} m"
                raise ValueError(f"its spacing is {spacing:g} m, but {other}; a level has only one spacing")
    return first[1] if first else None


def extremes_of(document: Document, arguments: Arguments) -> list[Point]:
    """Return some points whose bounding box is that of a document's liquids, taps and drains."""
    points: list[Point] = [tap.position for tap in document.taps]
    for liquid in (liquid for liquid in document.liquids if liquid.positions):
        points += [[bound(axis) for axis in zip(*liquid.positions, strict=True)] for bound in (min, max)]
    regions: list[schema.Liquid | schema.Drain] = [*document.liquids, *document.drains]
    for region in regions:
        from sandbox.physics.geometry.outlines import outline_of  # The import is deferred because it is slow.

        with naming(region):
            origin = checks.vector("position", region.position)
            for bounds in (outline_of(shape, 4).bounds for shape in arguments.turned_shapes(region)):
                points += [origin + bounds[:2], origin + bounds[2:]]
    return points


def _is_same(spacing: float, other: float) -> bool:
    return math.isclose(spacing, other, abs_tol=SPACING_TOLERANCE)
