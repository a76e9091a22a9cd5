"""The properties of a rope, a cloth or a soft body."""

from dataclasses import replace

from sandbox.document.schema import (
    Fabric,
)
from sandbox.play.editor.edits import with_options
from sandbox.play.editor.properties.bodies import MASS
from sandbox.play.editor.properties.rows import BREAK_FORCE, LOOKS, MATERIAL, Property, for_each, handle_of, option


def fabric_properties(fabric: Fabric) -> list[Property]:
    if fabric.bodies:  # The particles of a captured fabric each have their own options.
        return [replace(MASS, set=None)]
    mass = replace(MASS, set=for_each(lambda one, value: with_options(one, mass=value, density=None)))
    rows = [*LOOKS, *MATERIAL, mass]
    if fabric.type == "rope":
        length = option("ROPE", "Length", "length", unit="m", span=(0.1, 50))
        rows += [replace(length, get=lambda preview, one: handle_of(preview, one).length)]
        rows += [option("ROPE", "Radius", "radius", 0.04, unit="m", span=(0.01, 0.5))]
        rows += [option("ROPE", "Stiffness", "stiffness", unit="N/m", span=(1, 1e5))]
        for end in ("start", "end"):
            if isinstance(fabric.options.get(end, ""), str):
                rows += [option("ROPE", end.capitalize(), end, "pinned", choices=("pinned", "free"))]
    elif fabric.type == "cloth":
        rows += [
            option("CLOTH", "Folds", "folds", False),
            option("CLOTH", "Stretch", "stretch", unit="N/m", span=(1, 1e4)),
        ]
    else:
        rows += [option("SOFT BODY", "Frequency", "hertz", 6, unit="Hz", span=(1, 20))]
        rows += [option("SOFT BODY", "Damping ratio", "damping_ratio", 0.15, span=(0, 1))]
    return [*rows, BREAK_FORCE]
