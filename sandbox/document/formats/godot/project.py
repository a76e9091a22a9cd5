"""Putting together the files of a project for Godot: its settings, scene, scripts, pictures and README."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from importlib import resources
from typing import Any

from sandbox.document.formats.godot.bodies import Bodies
from sandbox.document.formats.godot.chains import with_steady_chains
from sandbox.document.formats.godot.controls import Controls
from sandbox.document.formats.godot.joints import is_plain, motor_properties, pin_properties, script_properties
from sandbox.document.formats.godot.looks import Looks
from sandbox.document.formats.godot.omissions import Omissions, carried_part
from sandbox.document.formats.godot.rigid import made_rigid
from sandbox.document.formats.godot.syntax import (
    PIXELS,
    Node,
    SceneFile,
    assignments,
    color,
    made,
    one_line,
    pose,
    vector,
)
from sandbox.document.formats.godot.tiles import TileLayer, add_tiles
from sandbox.document.formats.godot.tunables import Assignment, Declared, Link, tunables_script
from sandbox.document.schema import Body, Document, Joint, Options

WINDOW = (1280, 720)
TICK_RATES = {240: 350, 120: 1000, 60: math.inf}
"""Godot's steps in a second, each with the most dynamic bodies for which it is used. Godot has no substeps."""
SCRIPTED_JOINT_COST = 8
"""The number of bodies that take Godot as long as one joint that has a script."""
MIN_ITERATIONS, JOINT_ITERATIONS, ROPE_ITERATIONS = 16, 64, 512
"""The iterations of Godot's solver: its default, and the most for a scene with joints and for one with ropes."""
SOLVER_BUDGET = 12_000_000
"""The most times in a second that Godot should solve a joint or a contact. Each body counts as two contacts."""
SLEEP_SPEED = 0.005
"""The speed below which a body may sleep, in m/s. Godot's default would stop a slow body in mid-swing."""
ALLOWED_OVERLAP = 0.0005
"""The overlap that contacts keep, in m. With Godot's 3 mm, a sliding box often catches on the seams of the ground."""
FILES = resources.files(__package__)


@dataclass
class Project:
    """The contents of a project's files by their paths, and a description of each thing that it does not carry."""

    files: dict[str, bytes]
    left_out: list[str]


def project_of(
    document: Document,
    colors: Mapping[str, Any],
    tunables: Mapping[str, Declared],
    links: Mapping[str, Sequence[Link]],
    art: Sequence[TileLayer],
) -> Project:
    """Return the project for a captured document. Raise ValueError if a picture cannot be read.

    The document's options must have a `view`. `colors` has the theme's colours for the world, its `accent`, and
    perhaps a `horizon`, to which the sky fades. `links` has the options that follow each tunable.
    """
    omissions = Omissions()
    writer = _Writer(
        _without_idle_joints(made_rigid(carried_part(document, omissions), omissions), omissions), colors, omissions
    )
    scene, left_out = writer.scene, omissions.lines()
    pictures = writer.looks.files | add_tiles(scene, art, writer.nodes)
    texts = {f"scripts/{name}": (FILES / "scripts" / name).read_text("utf-8") for name in scene.scripts}
    if document.values:
        scene.root.add("Tunables", "Node", {"script": scene.script("tunables.gd")})
        setters = {name: [one for link in links[name] for one in writer.assignments_for(link)] for name in links}
        texts["scripts/tunables.gd"] = tunables_script(document.values, tunables, setters)
    texts["main.tscn"], texts["project.godot"] = scene.text(), writer.settings()
    texts["README.md"] = _readme(document, writer.controls, writer.rate, left_out)
    return Project({path: text.encode() for path, text in texts.items()} | pictures, left_out)


def _without_idle_joints(document: Document, omissions: Omissions) -> Document:
    """Return a document without the joints that could move nothing in Godot."""
    characters, joints = {character.body for character in document.characters}, []
    for joint in document.joints:
        ends = [body for id in (joint.a, joint.b) if (body := document.body(id))]
        if not all(body.options.get("enabled", True) for body in ends):
            omissions.add("{} with a disabled body", joint)
        elif not any(body.options["kind"] == "dynamic" and body.id not in characters for body in ends):
            omissions.add("{} with no rigid body to move", joint)
        else:
            joints.append(joint)
    return replace(document, joints=joints)


class _Writer:
    """The scene and the settings for a document that has only rigid bodies."""

    def __init__(self, document: Document, colors: Mapping[str, Any], omissions: Omissions) -> None:
        self._colors = colors
        self.scene, self.controls = SceneFile(document.scene), Controls()
        load = sum(body.options["kind"] == "dynamic" for body in document.bodies)
        load += SCRIPTED_JOINT_COST * sum(not is_plain(joint) for joint in document.joints)
        self.rate = max(
            next(rate for rate, most in TICK_RATES.items() if load <= most), round(1 / document.world["dt"])
        )
        constraints = len(document.joints) + 2 * load
        most = ROPE_ITERATIONS if document.fabrics else JOINT_ITERATIONS if document.joints else MIN_ITERATIONS
        self._iterations = min(max(SOLVER_BUDGET // (self.rate * constraints + 1), MIN_ITERATIONS), most)
        self._document = document = with_steady_chains(document, 1 / self.rate, self._iterations)
        (left, bottom), (right, top) = document.options["view"]
        self._zoom = min(WINDOW[0] / (right - left), WINDOW[1] / (top - bottom)) / PIXELS
        self.looks = Looks(self.scene, colors, self._zoom)
        self._bodies = Bodies(document, self.scene, self.controls, omissions, 1 / self.rate)
        self.nodes = self._add_nodes()
        for body in document.bodies:
            self._bodies.fill(self.nodes["bodies", body.id], body)
            self.looks.draw(self.nodes["bodies", body.id], body, ("bodies", body.id) in document.owners)
        for joint in document.joints:
            self._fill_joint(self.nodes["joints", joint.id], joint)
        for marker in document.markers:
            self.nodes["markers", marker.id].properties |= pose(marker.position)
            self.nodes["markers", marker.id].label(marker.name, marker.options)
        if document.options.get("follow") and ("bodies", document.options["follow"]) not in self.nodes:
            omissions.add("the camera's following of a fabric")
        self._add_camera(((left + right) / 2, (bottom + top) / 2))
        if colors.get("horizon", colors["sky"]) != colors["sky"]:
            self.looks.add_sky()
        # A joint keeps only its own two nodes apart, so the parts of a body that has several materials are listed too.
        joined = ([joint.a, joint.b] for joint in document.joints if not joint.options.get("collide"))
        groups: list[Any] = [ends for ends in joined if self._bodies.with_parts.intersection(ends)]
        if groups := self._bodies.layers.exceptions + groups:
            paths = [[self.scene.root.path_to(self.nodes["bodies", id]) for id in group] for group in groups]
            self.scene.root.properties |= {"script": self.scene.script("exceptions.gd"), "never_collide": paths}

    def _add_nodes(self) -> dict[Any, Node]:
        """Add an empty node for each thing, and return the nodes by the things' keys.

        The user's own names are served first. The nodes are then put in the order in which they are drawn.
        """
        document, root, nodes = self._document, self.scene.root, dict[Any, Node]()
        jointed = {end for joint in document.joints for end in (joint.a, joint.b)}
        ranks: dict[str, int] = {}
        for key, thing in sorted(
            document.things.items(), key=lambda item: (item[0] in document.owners, not item[1].name)
        ):
            if isinstance(thing, Body):
                kind, noun = (
                    self._bodies.class_of(thing, thing.id in jointed),
                    "Link" if key in document.owners else "Body",
                )
                rank = 0 if thing.options["kind"] == "static" else 2
            elif isinstance(thing, Joint):
                kind, noun, rank = "PinJoint2D" if is_plain(thing) else "Node2D", thing.type.capitalize(), 3
                noun = "Tether" if thing.options.get("is_tether") else noun
            else:
                kind, noun, rank = ("Node2D", "Rope", 1) if key[0] == "fabrics" else ("Marker2D", "Marker", 4)
            parent = nodes[document.owners[key]] if key in document.owners else root
            nodes[key] = parent.add(thing.name or thing.options.get("tag") or noun, kind)
            ranks[nodes[key].path] = rank * 2**64 + thing.id
        root.children.sort(key=lambda node: ranks[node.path])
        if None in jointed:
            nodes["bodies", None] = root.add("World", "StaticBody2D", {"collision_layer": 0, "collision_mask": 0})
        return nodes

    def _fill_joint(self, node: Node, joint: Joint) -> None:
        ends = {f"node_{end}": node.path_to(self.nodes["bodies", getattr(joint, end)]) for end in "ab"}
        if is_plain(joint):
            node.properties |= pin_properties(self._document, joint) | ends
        else:
            variables = script_properties(self._document, joint, self.controls)
            looks = {"color": color(self._colors["joint"]), "line_width": self.looks.line_width}
            node.properties |= {"script": self.scene.script("joint.gd")} | ends | variables | looks
        node.label(joint.name, {})

    def _add_camera(self, center: tuple[float, float]) -> None:
        """Add a camera, as a child of the body that it follows if there is one."""
        options, properties = self._document.options, {"zoom": made("Vector2", self._zoom, self._zoom)}
        if (target := self.nodes.get(("bodies", options.get("follow") or -1))) is None:
            self.scene.root.add("Camera", "Camera2D", pose(center) | properties)
            return
        x, y = options.get("follow_offset") or (0, 0)
        limits: Options = {"offset": vector((x, y)) if x or y else None}
        if corners := options.get("follow_within"):  # Godot applies the offset after the limits.
            (left, bottom), (right, top) = corners
            sides = {"left": left - x, "top": y - top, "right": right - x, "bottom": y - bottom}
            limits |= {f"limit_{side}": round(place * PIXELS) for side, place in sides.items()}
        target.add("Camera", "Camera2D", properties | limits)

    def assignments_for(self, link: Link) -> list[Assignment]:
        """Return the properties of a node that hold a linked option. A thing that was left out has none."""
        if (thing := self._document.things.get(link.key)) is None:
            return []
        factors = (motor_properties if isinstance(thing, Joint) else self._bodies.properties_for)(thing, link.option)
        return [Assignment(self.nodes[link.key].path, name, link.factor * factor) for name, factor in factors.items()]

    def settings(self) -> str:
        """Return the text of `project.godot`."""
        x, y = self._document.world["gravity"]
        gravity = math.hypot(x, y)
        sections: dict[str, Options] = {
            "application": {"config/name": one_line(self._document.scene), "run/main_scene": "res://main.tscn"},
            "display": {
                "window/size/viewport_width": WINDOW[0],
                "window/size/viewport_height": WINDOW[1],
                "window/stretch/mode": "canvas_items",
                "window/stretch/aspect": "expand",
            },
            "importer_defaults": {"texture": {"mipmaps/generate": True}},
            "input": self.controls.settings(),
            "layer_names": {f"2d_physics/layer_{k}": name for k, name in enumerate(self._bodies.layers.names, 1)},
            "physics": {
                "common/physics_ticks_per_second": self.rate,
                "common/max_physics_steps_per_frame": max(8, math.ceil(self.rate / 20)),
                "2d/default_gravity": gravity * PIXELS,
                "2d/default_gravity_vector": made("Vector2", x / gravity, -y / gravity) if gravity else None,
                "2d/default_linear_damp": 0.0,
                "2d/default_angular_damp": 0.0,
                "2d/sleep_threshold_linear": SLEEP_SPEED * PIXELS,
                "2d/sleep_threshold_angular": 2 * SLEEP_SPEED,
                "2d/solver/contact_max_allowed_penetration": ALLOWED_OVERLAP * PIXELS,
                "2d/solver/solver_iterations": self._iterations,
            },
            "rendering": {
                "renderer/rendering_method": "gl_compatibility",
                "environment/defaults/default_clear_color": color(self._colors["sky"]),
            },
        }
        parts = (f"\n[{name}]\n\n{assignments(settings)}" for name, settings in sections.items() if settings)
        return "config_version=5\n" + "".join(parts)


def _readme(document: Document, controls: Controls, rate: int, left_out: list[str]) -> str:
    gamepads = {action: [f"gamepad {number}"] for action, (number, _) in controls.gamepads.items()}
    named = {action: " or ".join([*keys, *gamepads.get(action, ())]) for action, keys in controls.actions.items()}
    keys = [f"- `{action}`: {_markdown(names)}" for action, names in named.items()]
    return (
        (FILES / "readme.md")
        .read_text("utf-8")
        .format(
            scene=_markdown(document.scene),
            time=f"{document.time:.1f}",
            rate=rate,
            keys="\n".join(keys) or "No keys are bound.",
            left_out="\n".join(f"- {_markdown(note[:1].upper() + note[1:])}." for note in left_out)
            or "Nothing is missing.",
        )
    )


def _markdown(text: str) -> str:
    """Return text on one line, with a backslash before each sign that Markdown or HTML could act on."""
    return re.sub(r"[\\`*_\[\]<>&#|~!$@]|:(?=//)|(?<=www)\.", r"\\\g<0>", one_line(text))
