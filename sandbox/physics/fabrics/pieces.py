"""Listing the fabrics of a world as they are at present, with the options that would make each again.

A fabric's `Recipe` says what was made. The links say what is left of it, and how long and how stiff it has become.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from sandbox.core.base.table import IndexArray
from sandbox.core.state.state import State
from sandbox.physics.fabrics.cloth import Cloth
from sandbox.physics.fabrics.fabric import Fabric, Recipe
from sandbox.physics.fabrics.rope import Rope
from sandbox.physics.fabrics.soft_body import SoftBody


class Piece(NamedTuple):
    """A fabric, or one connected part of a rope that has been cut."""

    type: str  # "rope", "cloth" or "soft_body".
    fabric: Fabric
    links: IndexArray  # The rows of the links that the fabric was made with and still has.
    options: dict[str, Any]


def pieces_of(state: State) -> Iterator[Piece]:
    """Yield the pieces of all fabrics, oldest fabric first. The ring of a soft body that has burst counts as rope."""
    living = state.bodies.living()
    fabric_ids = state.bodies.column("fabric_id")[living]
    for row in state.fabrics.living():
        recipe, rows = state.fabrics.objects[row], living[fabric_ids == state.fabrics.array[row]]
        if recipe.type == "cloth":
            yield from _cloth_piece(Cloth(state, rows), recipe)
            continue
        links = Fabric(state, rows)._joints_within(state.joints.column("width") > 0)
        if recipe.type == "soft_body" and (body := SoftBody(state, rows)).hertz:
            options = {name: getattr(body, name) for name in ("hertz", "damping_ratio", "length")}
            yield Piece("soft_body", body, links, {"shape": recipe.shape, "particles": recipe.particles} | options)
        else:
            yield from _rope_pieces(state, links)


def _rope_pieces(state: State, rows: IndexArray) -> Iterator[Piece]:
    """Yield a rope for each unbroken chain among some links."""
    starts, ends = (state.joints.column(end)[rows].tolist() for end in "ab")
    successors = dict(zip(starts, zip(ends, rows.tolist(), strict=True), strict=True))
    for first in sorted(set(starts) - set(ends), key=starts.index):
        particles, links = [first], []
        while particles[-1] in successors:
            particle, link = successors[particles[-1]]
            particles.append(particle)
            links.append(link)
        rope, link = Rope(state, np.array(particles)), state.joints.array[links[0]]
        # A shorter piece is stiffer. The links of a soft body have a frequency instead of a stiffness.
        scale = float(link["stiffness_ratio"] / len(links))
        stiffness = None if link["by_frequency"] or rope.stiffness is None else rope.stiffness * scale
        length = float(state.joints.column("rest")[links].sum())
        yield Piece("rope", rope, np.array(links), {"length": length, "stiffness": stiffness, "bend": rope.bend})


def _cloth_piece(cloth: Cloth, recipe: Recipe) -> Iterator[Piece]:
    """Yield what is left of a cloth, on the smallest grid that holds it. `places` has each particle's grid index.

    Nothing is yielded if the cloth has no links left, or only one row or column.
    """
    state = cloth._state
    links = np.intersect1d(
        cloth._joints_within(state.joints.column("in_surface")), [*cloth._links(), *cloth._shear_links()]
    )
    rest = state.bodies.column("rest_position")[cloth._rows()].astype(np.float64) * (1, -1)
    if len(links) and (size := np.ptp(rest, axis=0)).all():
        rest -= rest.min(axis=0)
        cells = np.rint(size / [np.diff(np.unique(axis)).min() for axis in rest.T]).astype(int)
        places = np.rint(rest / size * cells).astype(int) @ (1, cells[0] + 1)
        options = {"size": size.tolist(), "grid": (cells + 1).tolist()}
        options |= {name: getattr(cloth, name) for name in ("stretch", "shear", "bend")}
        yield Piece("cloth", cloth, links, options | {"folds": recipe.folds, "places": places.tolist()})
