"""Writing a document as the source of a scene, which rebuilds the world through the public API alone.

The functions here read the document as `plain_data` lays it out, so the id of a body or a joint is its list index.
"""

import ast
import itertools
import keyword
import math
import re
import textwrap
from collections.abc import Callable, Iterable
from typing import Any

from sandbox.document.formats.export_json import plain_data
from sandbox.document.formats.python_source import Code, assignment, call, exact
from sandbox.document.frames import rotated, turned_shape
from sandbox.document.schema import (
    BODY_OPTIONS,
    DEFAULTS,
    LIQUID_OPTIONS,
    MATERIALS,
    MOTION,
    RARE_OPTIONS,
    Document,
    Options,
    Point,
)

MIN_BATCH = 4
"""The minimum number of similar bodies in a row that are added by one call to `add_bodies`."""
MAXIMUMS = ("max_torque", "max_force", "max_spring_torque", "max_spring_force")


def scene_source(
    document: Document,
    title: str,
    class_name: Callable[[list[str]], str],
    reserved: Iterable[str],
    region: tuple[Point, Point] | None,
) -> str:
    """Return the source of a scene file that rebuilds a document.

    `title` names the original scene in the docstring. `class_name` is given the names that the file imports, and
    returns a different name for the class. `reserved` lists the attributes that the scene must not assign. `region`
    holds two opposite corners for the camera to frame.
    """
    build = _BuildMethod(plain_data(document), reserved)
    if region:
        build.lines += ["", call("self.camera.frame", *region)]
    body, drains = "\n".join(build.lines), _drains(document)
    calls = (node.func for node in ast.walk(ast.parse(f"{body}\n{drains}")) if isinstance(node, ast.Call))
    imports = sorted({"Scene", *(f.id for f in calls if isinstance(f, ast.Name) and f.id[0].isupper())})
    origin = re.sub(r"[^\w .-]", "", title)
    return "\n".join(
        [
            f"from sandbox import {', '.join(imports)}\n\n\nclass {class_name(imports)}(Scene):",
            f'    """The world of {origin} after {document.time:.1f} s, without its rules."""\n',
            "    def build(self) -> None:",
            *(f"        # Left out: {' '.join(note.split())}." for note in document.left_out),
            *(f"        {line}".rstrip() for line in body.split("\n")),
            *(["", "    def update(self) -> None:", textwrap.indent(drains, " " * 8)] if drains else []),
            "",
        ]
    )


def _without_defaults(options: Options) -> Options:
    """Return the options that differ from their defaults."""
    return {name: value for name, value in options.items() if value not in (None, DEFAULTS.get(name, 0))}


def _shape(shape: Options, *keep: str) -> Code:
    """Return the call that makes a shape. Besides its geometry, only the options named in `keep` are written."""
    sizes = {name: shape[name] for name in ("width", "height", "a", "b", "radius", "points") if name in shape}
    options = _without_defaults({name: shape.get(name) for name in ("center", "angle", "loop")})
    if shape["type"] in ("box", "polygon"):
        options |= _without_defaults({"holes": shape.get("holes") or None, "radius": sizes.pop("radius", 0)})
    return call(shape["type"].capitalize(), *sizes.values(), **options, **{name: shape[name] for name in keep})


def _materials(shapes: list[Options]) -> Options:
    """Return the materials to set on a body, which are those of its first shape.

    The body gets a colour only if every shape has one, and is a sensor only if every shape is.
    """
    first = shapes[0] if shapes else {}
    no_color = {"color": None} if any(shape["color"] is None for shape in shapes) else {}
    solid = {"sensor": False} if any(not shape["sensor"] for shape in shapes) else {}
    return {name: first.get(name) for name in MATERIALS} | no_color | solid


def _options(body: Options) -> Options:
    """Return the keyword arguments of `add_body` for a body, except for its motion and `collides_with`."""
    options = {name: body[name] for name in BODY_OPTIONS} | _materials(body["shapes"])
    options["sprite"] = body["sprite"] and call("Sprite", **body["sprite"])
    options |= {name: body.get(name, default) for name, default in RARE_OPTIONS.items()}
    return options | ({"mass": None} if body["kind"] != "dynamic" else {})


def _unshared_options(body: Options) -> Options:
    """Return the keyword arguments of `add_body` that bodies cannot share in one call to `add_bodies`."""
    own = {name: body[name] for name in ("center_of_mass", "inertia") if body.get(f"own_{name}")}
    return own | ({"data": Code(ascii(body["data"]))} if "data" in body else {})


def _merged(rows: list[Options]) -> Options:
    """Merge the options of several things. Each option gets the value that all of them have, or else a list."""
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    return {name: values[0] if values == values[:1] * len(values) else values for name, values in columns.items()}


def _layer_filter(body: Options) -> Options:
    """Return a body's `collides_with` as a keyword argument, or nothing if the body collides with all layers."""
    return {} if body["collides_with"] is None else {"collides_with": body["collides_with"]}


class _BuildMethod:
    """The lines of a scene's `build` method. `_refs` maps the id of a body to the expression that refers to it."""

    def __init__(self, data: Options, reserved: Iterable[str]) -> None:
        self._bodies = [_without_noise(body) for body in data["bodies"]]
        self._refs: dict[int | None, Code] = {None: Code("None")}
        self._taken = set(reserved)
        self._jointed = {joint[end] for joint in data["joints"] for end in "ab"}.union(*data["ignored"])
        settings = data["world"] | {"dt": _time_step(data["world"]["dt"])}
        self.lines = ["world = self.world", *(assignment(f"world.{name}", value) for name, value in settings.items())]

        fabrics, joints = data["fabrics"], data["joints"]
        particles = {index for fabric in fabrics for index in fabric["bodies"]}
        self.lines.append("")
        for _, run in itertools.groupby((body for body in self._bodies if body["id"] not in particles), _batch_key):
            self._add_bodies(list(run))
        for fabric in fabrics:
            self._add_fabric(fabric, joints)
        written = {index for fabric in fabrics for index in fabric["joints"]} | self._add_pins(particles, joints)
        self._add_section(self._joint(joint) for joint in joints if joint["id"] not in written)
        self._add_section(call("world.ignore", self._refs[a], self._refs[b]) for a, b in data["ignored"])
        for liquid in data["liquids"]:
            self._add_section(_liquid(liquid, self._new_attribute(liquid["name"] or "liquid")))
        self._add_section(map(_field, data["fields"]))
        for swarm in data["swarms"]:
            self._add_section(_swarm(swarm, self._new_attribute("swarm")))

    def _add_section(self, lines: Iterable[str]) -> None:
        """Add lines after a blank line, unless there are none."""
        if listed := list(lines):
            self.lines += ["", *listed]

    def _new_attribute(self, wanted: str) -> Code:
        """Return `self.NAME` for a valid, unused name that is close to the wanted one."""
        stem = re.sub(r"\W+", "_", wanted, flags=re.ASCII).strip("_")
        stem = stem if stem.isidentifier() and not keyword.iskeyword(stem) else f"body_{stem}"
        numbered = (f"{stem}_{number}" for number in itertools.count(2))
        self._taken.add(name := next(one for one in itertools.chain([stem], numbered) if one not in self._taken))
        return Code(f"self.{name}")

    def _name_group(self, bodies: list[Options], kind: str) -> Code:
        """Return a new attribute for a sequence of bodies, and refer to each body by its index there."""
        name = self._new_attribute((bodies[0]["name"] or kind).partition("[")[0])
        self._refs |= {body["id"]: Code(f"{name}[{index}]") for index, body in enumerate(bodies)}
        return name

    def _add_bodies(self, bodies: list[Options]) -> None:
        """Add bodies that have the same `_batch_key`, by one call if there are enough of them."""
        if len(bodies) >= MIN_BATCH:
            motion = [{plural: body[name] for name, plural in MOTION.items()} for body in bodies]
            options = _merged([{**moves, **_options(body)} for moves, body in zip(motion, bodies, strict=True)])
            shape = bodies[0]["shapes"][0]
            if _is_ball(shape) and isinstance(radii := _merged([body["shapes"][0] for body in bodies])["radius"], list):
                shape, options["scale"] = shape | {"radius": 1}, radii
            options["positions"] = None
            positions, name = [body["position"] for body in bodies], self._name_group(bodies, "bodies")
            options = _without_defaults(options) | _layer_filter(bodies[0])
            self.lines.append(call(f"{name} = world.add_bodies", _shape(shape), positions, **options))
            return
        for body in bodies:
            options, shapes = _options(body), []
            for shape in body["shapes"]:
                own = [name for name in MATERIALS if shape[name] != options[name]]
                own += ["density"] * (shape["relative_density"] != 1)
                shapes.append(_shape(shape | {"density": shape["relative_density"]}, *own))
            target = "world.add_body"
            if body["name"] or body["id"] in self._jointed:
                self._refs[body["id"]] = self._new_attribute(body["name"] or body["tag"] or "body")
                target = f"{self._refs[body['id']]} = {target}"
            options = _without_defaults({name: body[name] for name in MOTION} | options) | _layer_filter(body)
            options |= _unshared_options(body)
            self.lines.append(call(target, *shapes, **options))

    def _add_fabric(self, fabric: Options, joints: list[Options]) -> None:
        """Add a fabric in its rest shape, and then give its particles their captured options and motion."""
        bodies, kind = [self._bodies[index] for index in fabric["bodies"]], fabric["type"]
        name, radius = self._name_group(bodies, kind), bodies[0]["shapes"][0]["radius"]
        each = _merged([_options(body | {"kind": "dynamic"}) | {"fixed_rotation": None} for body in bodies])
        masses = each.pop("mass")
        material = {key: fabric.get(key) for key in ("stiffness", "stretch", "shear", "bend", "folds", "break_force")}
        common = {key: value for key, value in each.items() if not isinstance(value, list)}
        mass = (masses[0] if isinstance(masses, list) else masses) * math.prod(fabric.get("grid", [len(bodies)]))
        options = _without_defaults(common | {"mass": mass}) | _layer_filter(bodies[0])
        lines: list[str]
        if kind == "rope":
            route, ends = [(0, 0), (fabric["length"], 0)], {"start": "free", "end": "free"}
            options = {"segments": len(bodies) - 1, "radius": radius} | ends | _without_defaults(material) | options
            lines = [call(f"{name} = world.add_rope", route, **options)]
        elif kind == "cloth":
            options = {"pins": [], "radius": radius} | _without_defaults(material) | options
            lines = [call(f"{name} = world.add_cloth", (0, 0), fabric["size"], fabric["grid"], **options)]
            lines += _damage_lines(name, fabric, joints)
        else:
            wobble = {key: fabric[key] for key in ("hertz", "damping_ratio", "particles")}
            # A rounded outline could give a different ring of particles, so every digit is written.
            shape = _shape({key: exact(value) for key, value in fabric["shape"].items()})
            lines = [call(f"{name} = world.add_soft_body", shape, **wobble, **options)]
            lines += [assignment(f"{name}.{key}", fabric[key]) for key in ("length", "break_force") if fabric[key]]
        lines += _strength_lines(name, fabric, joints)
        lines += [
            assignment(f"{name}[:].{key}", value)
            for key, value in (each | {"mass": masses}).items()
            if isinstance(value, list)
        ]
        for key in ("position", "velocity"):
            if any(any(body[key]) for body in bodies):
                lines.append(assignment(f"{name}.{MOTION[key]}", [body[key] for body in bodies]))
        for body_kind in ("static", "kinematic"):
            if held := [index for index, body in enumerate(bodies) if body["kind"] == body_kind]:
                is_pin = body_kind == "static"
                lines.append(call(f"{name}.pin", held) if is_pin else f'{name}[{held}].kind = "kinematic"')
        self._add_section(lines)

    def _add_pins(self, particles: set[int], joints: list[Options]) -> set[int]:
        """Add a call to `pin` for each particle that is tied to a body. Return the ids of those pin joints."""
        pins = [joint for joint in joints if joint["b"] in particles and joint["a"] is not None and joint.get("is_pin")]
        for joint in pins:
            fabric, _, index = self._refs[joint["b"]].removesuffix("]").partition("[")
            self.lines.append(call(f"{fabric}.pin", int(index), to=self._refs[joint["a"]]))
        return {joint["id"] for joint in pins}

    def _joint(self, joint: Options) -> str:
        """Return the source that adds a joint.

        A new joint measures its angle or translation from zero, so the limits and the spring's rest are shifted to
        match.
        """
        kind, current = joint["type"], joint.get("translation", joint.get("angle", 0.0))
        a, b = (None if joint[end] is None else self._bodies[joint[end]] for end in "ab")
        start, end = _to_world(a, joint["anchor_a"]), _to_world(b, joint["anchor_b"])
        options = {name: joint.get(name) for name in ("motor_speed", "break_force", *MAXIMUMS)}
        options["collide"] = joint["collide"] or None
        if limits := joint.get("limits"):
            ends = zip(limits, (-math.inf, math.inf), strict=True)
            options["limits"] = [infinite if limit is None else limit - current for limit, infinite in ends]
        if joint.get("stiffness") or joint.get("damping") or kind in ("spring", "wheel"):
            keys = ("hertz", "damping_ratio") if joint["by_frequency"] else ("stiffness", "damping")
            options |= {key: joint[key] for key in keys}
            options |= {"rest": joint["rest"] - current or None} if "rest" in joint else {}
        arguments: list[Any] = [rotated(joint["axis"], a["angle"] if a else 0.0)] if "axis" in joint else []
        if kind in ("rod", "spring", "pulley"):
            options = {"anchor_a": start, "anchor_b": end} | options
            options["length"] = None if kind == "pulley" or (kind == "rod" and limits) else joint["length"]
        arguments += [joint[name] for name in ("over_a", "over_b", "ratio") if name in joint]
        arguments += [end] if kind in ("hinge", "weld", "slider") else []
        named = self._new_attribute(joint["name"] or kind) if joint["name"] or kind == "pulley" else None
        target = f"{named} = world.add_{kind}" if named else f"world.add_{kind}"
        options = {name: value for name, value in options.items() if value is not None}
        line = call(target, self._refs[joint["a"]], self._refs[joint["b"]], *arguments, **options)
        return f"{line}\n{assignment(f'{named}.length', joint['length'])}" if kind == "pulley" else line


def _without_noise(body: Options) -> Options:
    """Return a body without the tiny angle and velocities that round-off leaves in a body at rest."""
    still = {name: round(body[name], 9) for name in ("angle", "spin")}
    return body | still | {"velocity": [round(part, 9) for part in body["velocity"]]}


def _time_step(dt: float) -> Any:
    """Return a time step as a fraction such as `1 / 60` if that is exact, or else as a number."""
    return Code(f"1 / {round(1 / dt)}") if 1 / round(1 / dt) == dt else dt


def _to_world(body: Options | None, point: Point) -> Point:
    """Convert a point from a body's frame to world coordinates. A `body` of None stands for the world."""
    return [p + q for p, q in zip(rotated(point, body["angle"]), body["position"], strict=True)] if body else point


def _is_ball(shape: Options) -> bool:
    return bool(shape["type"] == "circle" and shape["center"] == [0, 0])


def _batch_key(body: Options) -> Any:
    """Return a key that is equal for bodies that one call to `add_bodies` can add."""
    if len(body["shapes"]) != 1 or _unshared_options(body):
        return body["id"]
    (shape,) = body["shapes"]
    outline = "ball" if _is_ball(shape) else _shape(shape)
    return outline, body["kind"], body["collides_with"], (body["name"] or "").partition("[")[0]


def _damage_lines(name: str, cloth: Options, joints: list[Options]) -> list[str]:
    """Return the lines that remove, from a new cloth, the links and particles that the captured cloth has lost."""
    (columns, rows), places = cloth["grid"], dict(zip(cloth["bodies"], cloth["places"], strict=True))
    whole, left = range(columns * rows), set(cloth["places"])
    links = [(k, k + columns) for k in whole] + [(k, k + 1) for k in whole if (k + 1) % columns]
    if cloth["shear"]:
        links += [pair for k in whole if (k + 1) % columns for pair in ((k, k + columns + 1), (k + 1, k + columns))]
    kept = {(places[joints[index]["a"]], places[joints[index]["b"]]) for index in cloth["joints"]}
    lines = []
    if torn := [pair for pair in links if pair not in kept and left.issuperset(pair)]:
        lines += [assignment("torn", torn), f"ends = {{({name}[a], {name}[b]) for a, b in torn}}"]
        lines += ["for link in world.joints:", "    if (link.a, link.b) in ends:", "        link.remove()"]
    if lost := [k for k in whole if k not in left]:
        lines += [assignment("lost", lost), f"{name}[lost].remove()"]
    return lines


def _strength_lines(name: str, fabric: Options, joints: list[Options]) -> list[str]:
    """Return the lines that give a break force to each link of a fabric whose own differs from the fabric's."""
    places = {body: place for place, body in enumerate(fabric["bodies"])}
    links = [joints[index] for index in fabric["joints"] if joints[index]["break_force"] != fabric["break_force"]]
    if not links:
        return []
    return [
        assignment("strengths", [(places[link["a"]], places[link["b"]], link["break_force"]) for link in links]),
        f"forces = {{({name}[a], {name}[b]): force for a, b, force in strengths}}",
        "for link in world.joints:",
        "    if (link.a, link.b) in forces:",
        "        link.break_force = forces[link.a, link.b]",
    ]


def _liquid(liquid: Options, name: Code) -> list[str]:
    """Return the lines that add a captured liquid, with its particles and emitters."""
    options = _without_defaults({key: liquid[key] for key in LIQUID_OPTIONS}) | {"density": liquid["density"]}
    lines: list[str] = [call(f"{name} = world.add_liquid", **options)]
    if liquid["positions"]:
        motion = {"velocities": liquid["velocities"]} if any(map(any, liquid["velocities"])) else {}
        lines.append(call(f"{name}.emit", liquid["positions"], **motion))
    return lines + [call(f"{name}.add_emitter", **emitter) for emitter in liquid["emitters"]]


def _drains(document: Document) -> str:
    """Return the source that works a document's drains for one step, or "" if it has none."""
    turned = ((turned_shape(shape, drain.angle), drain) for drain in document.drains for shape in drain.shapes)
    calls = [call("liquid.drain", _shape({"type": s.type} | s.options), position=at.position) for s, at in turned]
    return "for liquid in self.world.liquids:\n" + textwrap.indent("\n".join(calls), "    ") if calls else ""


def _field(field: Options) -> str:
    """Return the call that adds a field."""
    values = {name: value for name, value in field.items() if name not in ("type", "region")}
    region = {"region": _shape(field["region"])} if field["region"] else {}
    return call("world.add_field", call(field["type"].capitalize(), **values), **region)


def _swarm(swarm: Options, name: Code) -> list[str]:
    """Return the lines that add a swarm, with its pins, springs and emitters."""
    separate = ("positions", "emitters", "emitted_mass", "pinned", "springs")
    options = {key: value for key, value in swarm.items() if key not in separate}
    if len(set(swarm["mass"])) < 2:
        options["mass"] = swarm["emitted_mass"]
    options["velocities"] = swarm["velocities"] or (0, 0)
    lines: list[str] = [call(f"{name} = world.add_swarm", swarm["positions"], **options)]
    lines += [call(f"{name}.pin", swarm["pinned"])] if swarm["pinned"] else []
    lines += [call(f"{name}.add_springs", **swarm["springs"])] if swarm["springs"]["pairs"] else []
    return lines + [call(f"{name}.add_emitter", **emitter) for emitter in swarm["emitters"]]
