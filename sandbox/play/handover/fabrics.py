"""Telling, from a world's tables, which bodies and joints are the parts of a rope, a cloth or a soft body."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from sandbox.physics.fabrics.cloth import Cloth
from sandbox.physics.fabrics.fabric import Fabric
from sandbox.physics.fabrics.rope import Rope
from sandbox.physics.fabrics.soft_body import SoftBody
from sandbox.physics.geometry.shapes import Shape
from sandbox.physics.views import IndexArray, State

Found = tuple[Fabric, IndexArray, dict[str, Any]]
"""A fabric, the rows of its own joints, and how it is made."""


def fabrics_of(
    state: State, body_ids: dict[int, int], joint_ids: dict[int, int], describe: Callable[[Shape], Any]
) -> list[dict[str, Any]]:
    rows = state.bodies.living()
    families, fabrics = state.bodies.column("fabric_id")[rows], []
    for family in np.unique(families[families != 0]).tolist():
        for fabric, links, make in _recognised(state, rows[families == family], describe):
            members = {"bodies": [body_ids[row] for row in fabric._rows().tolist()]}
            members["joints"] = [joint_ids[row] for row in links.tolist()]
            fabrics.append(make | {"break_force": fabric.break_force} | members)
    return fabrics


def _recognised(state: State, rows: IndexArray, describe: Callable[[Shape], Any]) -> Iterator[Found]:
    body, joints = SoftBody(state, rows), state.joints
    strands = body._joints(joints.column("width") > 0)
    if len(blob := body._record_rows()):
        shape, particles = state.soft_bodies.objects[blob[0]]
        feel = {"particles": particles, "hertz": body.hertz, "damping_ratio": body.damping_ratio}
        yield body, strands, {"type": "soft_body", "shape": describe(shape), **feel, "length": body.length}
    elif len(strands):
        yield from _ropes(state, strands)
    elif np.ptp(state.bodies.column("rest_position")[rows], axis=0).all() and len(
        body._joints(joints.column("in_surface"))
    ):
        yield _cloth(Cloth(state, rows))


def _ropes(state: State, strands: IndexArray) -> Iterator[Found]:
    """Each piece of one that was cut is a rope of its own. So is the skin of a soft body that has burst."""
    starts, ends = (state.joints.column(end)[strands].tolist() for end in "ab")
    onward = dict(zip(starts, zip(ends, strands.tolist(), strict=True), strict=True))
    for first in sorted(set(starts) - set(ends), key=starts.index):
        particles, links = [first], []
        while particles[-1] in onward:
            particle, link = onward[particles[-1]]
            particles.append(particle)
            links.append(link)
        rope = Rope(state, np.array(particles))
        is_skin = state.joints.column("by_frequency")[links[0]]
        whole = state.joints.column("stiffness_ratio")[links[0]] / len(links)  # A shorter piece is stiffer.
        stiffness = None if is_skin or rope.stiffness is None else rope.stiffness * float(whole)
        length = float(state.joints.column("rest")[links].sum())
        yield rope, np.array(links), {"type": "rope", "length": length, "stiffness": stiffness, "bend": rope.bend}


def _cloth(cloth: Cloth) -> Found:
    joints = cloth._state.joints
    rest = cloth._state.bodies.column("rest_position")[cloth._rows()].astype(np.float64) * (1, -1)
    rest -= rest.min(axis=0)
    size = rest.max(axis=0)
    cells = np.rint(size / [np.diff(np.unique(axis)).min() for axis in rest.T])
    column, row = np.rint(rest / size * cells).astype(int).T
    links = np.intersect1d(cloth._joints(joints.column("in_surface")), [*cloth._links(), *cloth._braces()])
    make = {"type": "cloth", "size": size.tolist(), "grid": (cells + 1).astype(int).tolist()}
    weave = {name: getattr(cloth, name) for name in ("stretch", "shear", "bend")}
    places = (row * int(cells[0] + 1) + column).tolist()
    return cloth, links, make | weave | {"folds": bool(joints.column("pulls_only")[links].any()), "places": places}
