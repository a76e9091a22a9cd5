"""Choosing the friction and the bounce that make Godot's contacts behave as the sandbox's do.

A contact here has the geometric mean of two frictions, and the larger of two restitutions. In Godot it has the smaller
friction, unless a material is rough, and the sum of the bounces. No values suit every pair, so those chosen are exact
for each dynamic body on the main ground, and for the commonest dynamic body on any ground. The other pairs are listed.
"""

import math
from collections import Counter
from collections.abc import Callable

from sandbox.document.formats.godot.omissions import Omissions
from sandbox.document.formats.godot.outlines import extent_of
from sandbox.document.schema import DEFAULTS, Body, Document, Options, Shape

TOLERANCE = 0.05
"""The fraction by which the friction or the bounce of a pair may be off without a note."""
MAX_COMPARED = 200
"""The number of different materials, commonest first, that are compared with each other for the notes."""

Material = tuple[bool, float, float]
"""Whether a body is dynamic, and its friction and restitution."""


def solid_shapes(body: Body) -> list[Shape]:
    return [shape for shape in body.shapes if not shape.options["sensor"]]


def material_of(body: Body, shape: Shape) -> Material:
    return body.options["kind"] == "dynamic", shape.options["friction"], min(shape.options["restitution"], 1.0)


class Materials:
    """The properties of a `PhysicsMaterial` for each material of a document."""

    def __init__(self, document: Document, omissions: Omissions) -> None:
        self._users: dict[Material, dict[int, None]] = {}
        weights, characters = Counter[Material](), {character.body for character in document.characters}
        for body in document.bodies:
            is_link = ("bodies", body.id) in document.owners
            for shape in solid_shapes(body) if body.collides_with != [] and body.id not in characters else ():
                self._users.setdefault(material := material_of(body, shape), {})[body.id] = None
                weights[material] += (not is_link) if material[0] else round(1e3 * sum(extent_of(shape)))
                if shape.options["restitution"] > 1:
                    omissions.add("the restitution above 1 of {}", body)
        ranked = [material for material, _ in weights.most_common()]
        moving, still = ([material for material in ranked if material[0] == side] for side in (True, False))
        self._common = (*moving, (True, DEFAULTS["friction"], 0.0))[0]
        self._ground = (*still, self._common)[0]
        self._has_one_friction = len({friction for _, friction, _ in moving}) < 2
        self._most_friction = max((friction for _, friction, _ in moving), default=0.0)
        # The main ground takes the part of each bounce that lets two of the commonest bodies bounce rightly too.
        common, ground = self._common[2], self._ground[2]
        share = max(common, ground) - common / 2 if weights[self._common] > 1 or not still else ground
        self._ground_bounce = min([share, *(max(restitution, ground) for _, _, restitution in moving)])
        self.has_bouncy_ground = any(restitution for _, _, restitution in still)
        self._note_misfits(document, ranked[:MAX_COMPARED], omissions)

    def properties(self, material: Material) -> Options:
        """Return the properties of a material. Godot gives a contact the friction of the rougher rough material."""
        (is_dynamic, friction, restitution), (_, common, _), (_, ground, _) = material, self._common, self._ground
        is_rough = not is_dynamic and (self._has_one_friction or friction != ground)
        if is_dynamic:
            friction = friction if self._has_one_friction else math.sqrt(friction * ground)
            bounce = self._dynamic_bounce(restitution)
        else:
            friction = math.sqrt(friction * (common if is_rough else self._most_friction))
            bounce = max(restitution, self._common[2]) - self._dynamic_bounce(self._common[2])
        return {"friction": friction, "rough": is_rough or None, "bounce": max(round(bounce, 9), 0.0) or None}

    def _dynamic_bounce(self, restitution: float) -> float:
        return max(restitution, self._ground[2]) - self._ground_bounce

    def _can_meet(self, a: Material, b: Material) -> bool:
        """Return False if only one body has either of two materials."""
        return len(self._users[a]) > 1 or self._users[a].keys() != self._users[b].keys()

    def _note_misfits(self, document: Document, materials: list[Material], omissions: Omissions) -> None:
        """Note the dynamic bodies that may meet something with the wrong friction or bounce, and the worst case."""
        written = {material: self.properties(material) for material in materials}

        def friction(a: Material, b: Material) -> tuple[float, float]:
            signed = (written[one]["friction"] * (-1 if written[one]["rough"] else 1) for one in (a, b))
            return math.sqrt(a[1] * b[1]), abs(min(signed))

        def bounce(a: Material, b: Material) -> tuple[float, float]:
            return max(a[2], b[2]), min((written[a]["bounce"] or 0.0) + (written[b]["bounce"] or 0.0), 1.0)

        pairs = [(a, b) for a in materials for b in materials if a[0] and self._can_meet(a, b)]
        rule: Callable[[Material, Material], tuple[float, float]]
        for rule in (friction, bounce):
            values = ((pair[0], *rule(*pair)) for pair in pairs)
            misfits = [
                (abs(got - due), due, got, a) for a, due, got in values if abs(got - due) > TOLERANCE * due + 1e-6
            ]
            _, due, got, _ = max(misfits, default=(0, 0, 0, None))
            loss = f"the exact {rule.__name__} in some contacts of {{}}: at worst it is {got:.2g}, not {due:.2g}"
            for material in dict.fromkeys(misfit[-1] for misfit in misfits):
                for id in self._users[material]:
                    omissions.add(loss, document.things[document.owners.get(("bodies", id), ("bodies", id))])
