"""Adding the things of a `Document` to a world."""

import math
from pathlib import Path
from typing import Any

from sandbox.document import schema
from sandbox.document.classes import FIELDS, JOINTS, Arguments, naming
from sandbox.document.fabrics import add_fabric
from sandbox.document.frames import anchors_of, angle_of, rotated
from sandbox.document.liquids import Liquids
from sandbox.document.schema import EMITTER_OPTIONS, MOTION, Document, Key, Options, Thing, key_of
from sandbox.physics import views
from sandbox.physics.base import checks
from sandbox.physics.base.limits import MAX_JOINTS
from sandbox.physics.bodies.body import Body
from sandbox.physics.geometry.shapes import Box
from sandbox.physics.joints import options as joint_options
from sandbox.physics.joints.joint import Joint, set_frames
from sandbox.physics.kit.character import CharacterOptions
from sandbox.physics.kit.drives import Drain
from sandbox.physics.swarm.swarm import SwarmOptions
from sandbox.physics.world import World

KEYWORDS = {
    "hinge": joint_options.HingeOptions,
    "weld": joint_options.WeldOptions,
    "slider": joint_options.SliderOptions,
    "wheel": joint_options.WheelOptions,
    "gear": joint_options.JointOptions,
    "rod": joint_options.RodOptions,
    "spring": joint_options.SpringOptions,
    "pulley": joint_options.JointOptions,
}
"""The keywords that the `add_` method of each type of joint takes."""
GEOMETRY = ("angle", "translation", "reference_angle", "axis", "length", "ratio", "over_a", "over_b")
"""The options of a joint that are not keywords, but say how the joint lies."""
OTHER_JOINT_OPTIONS = (*GEOMETRY, "by_frequency", "pulls_only", "is_pin", "keys", "brakes")


class Builder:
    """Adds things to one world, and keeps their handles in `made`. `folder` is where sprites are looked for.

    A value that the world refuses raises ValueError, with a message that names the thing.
    """

    def __init__(self, world: World, folder: Path) -> None:
        self.world, self.arguments = world, Arguments(folder)
        self.made: dict[Key, Any] = {}
        self.liquids = Liquids(world, self.arguments)
        self._unpoured: Document | None = None

    def add_all(self, document: Document) -> None:
        """Add everything in a document but its liquids and taps, which wait for `pour`.

        A captured fabric is added in the place of its first particle.
        """
        self._unpoured = document
        for thing in document.in_building_order:
            key = document.owners.get(key_of(thing), key_of(thing))
            if key not in self.made:
                self.add(document, document.things[key])
        for index, (a, b) in enumerate(document.ignored):
            with naming(f"ignored[{index}]"):
                self.world.ignore(self.made["bodies", a], self.made["bodies", b])
        for field in document.fields:
            with naming(f"field {field.id}"):
                force = self.arguments.instance(FIELDS[checks.choice("type", field.type, FIELDS)], field.options)
                self.world.add_field(force, region=field.region and self.arguments.shape(field.region))  # type: ignore[arg-type]
        for swarm in document.swarms:
            with naming(f"swarm {swarm.id}"):
                self._add_swarm(swarm)

    def pour(self) -> None:
        """Add the liquids and the taps that are waiting, if any. They go round whatever the world holds by now."""
        if document := self._unpoured:
            self.liquids.pour(document)
            self._unpoured = None

    def drain(self, drain: schema.Drain) -> Drain:
        """Return what works one of a document's drains."""
        with naming(drain):
            self.arguments.known(drain.options, ("tag",))
            return Drain(views.state_of(self.world), self.arguments.turned_shapes(drain), drain.position)

    def add(self, document: Document, thing: Thing) -> None:
        """Add one thing. The bodies that it refers to must have been added."""
        with naming(thing):
            if isinstance(thing, schema.Body):
                self.made[key_of(thing)] = self._add_body(document, thing)
            elif isinstance(thing, schema.Joint):
                self.made[key_of(thing)] = self._add_joint(document, thing)
            elif isinstance(thing, schema.Fabric):
                self.made |= add_fabric(self.world, document, thing, self.arguments, self.made)

    def _add_body(self, document: Document, body: schema.Body) -> Body:
        options, motion = self.arguments.body(body), {name: getattr(body, name) for name in MOTION}
        shapes = [self.arguments.shape(shape, options.get("density", 1)) for shape in body.shapes]
        options |= {name: value for name in ("center_of_mass", "inertia") if (value := getattr(body, name)) is not None}
        added: Body
        if settings := next((character for character in document.characters if character.body == body.id), None):
            options |= self.arguments.known(settings.options, CharacterOptions.__annotations__)
            if len(shapes) != 1 or not isinstance(box := shapes[0], Box):
                raise ValueError("a character must have one box as its shape")
            defaults = {"friction": schema.DEFAULTS["friction"], "fixed_rotation": False}
            added = self.world.add_character(body.position, size=(box.width, box.height), **defaults | options)
            added.angle, added.velocity, added.spin = body.angle, body.velocity, body.spin
        else:
            added = self.world.add_body(*shapes, **motion, **options)
        return added

    def _add_joint(self, document: Document, joint: schema.Joint) -> Joint:
        a, b = None if joint.a is None else self.made["bodies", joint.a], self.made["bodies", joint.b]
        if joint.options.get("is_pin") and a and (owner := document.owners.get(("bodies", joint.b))):
            self.made[owner].pin(document.things[owner].bodies.index(joint.b), to=a)
            added = next(one for one in views.joints_on(b, MAX_JOINTS) if one.b == b and views.field_of(one, "is_pin"))
        else:
            added = self._call_add(document, joint, a, b)
        reference = views.field_of(added, "reference_angle") - checks.number("angle", joint.options.get("angle", 0))
        set_frames(added, joint.anchor_a, joint.anchor_b, joint.options.get("reference_angle", reference))
        return added

    def _call_add(self, document: Document, joint: schema.Joint, a: Body | None, b: Body) -> Joint:
        """Call the world's `add_` method for a joint."""
        kind, given = checks.choice("a joint's type", joint.type, JOINTS), joint.options
        options, (start, end) = self._joint_keywords(joint), anchors_of(document, joint)
        if kind in ("rod", "spring", "pulley"):
            options |= {"anchor_a": start, "anchor_b": end}
        if kind == "spring" or (kind == "rod" and not options.get("limits")):
            options["length"] = given.get("length")
        turned = angle_of(document.body(joint.a))
        axis = rotated(checks.vector("axis", given.get("axis", (0, 1))), turned)
        arguments = {"hinge": [end], "weld": [end], "slider": [axis, end], "wheel": [axis]}.get(kind, [])
        arguments += [given.get("over_a"), given.get("over_b")] * (kind == "pulley")  # type: ignore[list-item]
        arguments += [given.get("ratio", 1)] * (kind in ("gear", "pulley"))
        added: Any = getattr(self.world, f"add_{kind}")(a, b, *arguments, **options)
        if kind == "pulley" and given.get("length"):
            added.length = given["length"]
        return added  # type: ignore[no-any-return]

    def _joint_keywords(self, joint: schema.Joint) -> Options:
        options = self.arguments.known(joint.options, KEYWORDS[joint.type].__annotations__, OTHER_JOINT_OPTIONS)
        if isinstance(limits := options.get("limits"), list) and len(limits) == 2:
            ends = zip(limits, (-math.inf, math.inf), strict=True)
            options["limits"] = [infinite if limit is None else limit for limit, infinite in ends]
        if "by_frequency" in joint.options:  # An export describes a spring in both ways.
            for name in ("stiffness", "damping") if joint.options["by_frequency"] else ("hertz", "damping_ratio"):
                options.pop(name, None)
        return options

    def _add_swarm(self, swarm: schema.Swarm) -> None:
        options = self.arguments.known(swarm.options, SwarmOptions.__annotations__)
        velocities = swarm.velocities or None
        added = self.world.add_swarm(swarm.positions, velocities=velocities, mass=swarm.emitted_mass, **options)
        if swarm.mass:
            added.mass = swarm.mass
        if swarm.pinned:
            added.pin(swarm.pinned)
        if swarm.springs.get("pairs"):
            added.add_springs(**self.arguments.known(swarm.springs, ("pairs", "stiffness", "length", "damping")))
        for emitter in swarm.emitters:
            added.add_emitter(**self.arguments.known(emitter, EMITTER_OPTIONS))
