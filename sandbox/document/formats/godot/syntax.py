"""The text of Godot's files: its units, its literals, and the nodes of a scene."""

import itertools
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from sandbox.document.schema import Options, Point

PIXELS = 100.0
"""The number of Godot's pixels in a metre. Godot's y axis points down, so its angles are clockwise."""
MAX_NAME = 100
"""The most characters that a node's name keeps."""


class Code(str):
    """A string that is already in Godot's syntax, so `literal` does not quote it."""


def literal(value: Any) -> str:
    """Return a number, a flag, a text, None, a list or a dict as a scene or a project's settings would hold it."""
    if isinstance(value, Code):
        return value
    if isinstance(value, str):
        # Godot cannot hold a null or half of a surrogate pair. It misreads the escape of any character beyond ASCII.
        text = re.sub(r'["\\]', r"\\\g<0>", re.sub("[\0\ud800-\udfff]", "\ufffd", value))
        return '"' + re.sub(r"[\x01-\x1f\x7f]", lambda found: f"\\u{ord(found[0]):04x}", text) + '"'
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    if isinstance(value, dict):
        return "{" + ", ".join(f"{literal(key)}: {literal(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, int):
        return str(value) if abs(value) < 2**63 else f'"{value}"'
    return repr(float(f"{value:.9g}") + 0.0)  # Adding zero drops the sign of a negative zero.


def script_literal(value: Any) -> str:
    """Return a value as GDScript, which refuses invisible characters that a scene may hold."""
    return "".join(one if one.isprintable() else f"\\U{ord(one):06x}" for one in literal(value))


def one_line(text: str) -> str:
    """Return text with a space in place of each line break or other invisible character."""
    return "".join(one if one.isprintable() else " " for one in text).strip()


def made(kind: str, *arguments: Any) -> Code:
    """Return the literal of a built-in type, such as `Vector2(1.0, 2.0)`."""
    return Code(f"{kind}({', '.join(map(literal, arguments))})")


def _coordinates(point: Point) -> tuple[float, float]:
    return round(point[0] * PIXELS, 5), round(point[1] * -PIXELS, 5)


def vector(point: Point) -> Code:
    """Return a point, a velocity or a force in Godot's units."""
    return made("Vector2", *_coordinates(point))


def vectors(points: Iterable[Point]) -> Code:
    return made("PackedVector2Array", *itertools.chain.from_iterable(map(_coordinates, points)))


def pose(position: Point, angle: float = 0.0) -> Options:
    """Return the properties that place a node."""
    return {
        "position": vector(position) if any(position) else None,
        "rotation": -math.remainder(angle, math.tau) or None,
    }


def color(text: str, brightness: float = 1.0, opacity: float = 1.0) -> Code:
    """Return a colour of the form "#rrggbb" or "#rrggbbaa", darkened and made translucent by two factors."""
    parts = zip(bytes.fromhex(text[1:].ljust(8, "f")), (*[brightness] * 3, opacity), strict=True)
    return made("Color", *(round(part / 255 * factor, 4) for part, factor in parts))


def unused(stem: str, taken: dict[str, int], separator: str = "") -> str:
    """Return `stem`, with a number after it if it is taken, and take that name. `taken` counts the tries of each."""
    name = stem
    while name in taken:
        taken[stem] += 1
        name = f"{stem}{separator}{taken[stem]}"
    taken[name] = 1
    return name


@dataclass
class Node:
    """A node of a scene. A property that is None keeps Godot's default."""

    name: str
    type: str
    properties: Options = field(default_factory=dict)
    groups: list[str] = field(default_factory=list)
    children: list["Node"] = field(default_factory=list)
    path: str = "."
    """The path from the scene's root."""
    _names: dict[str, int] = field(default_factory=dict)

    def add(self, name: str, type: str, properties: Options | None = None) -> "Node":
        """Add a child, and return it. It gets the nearest name that Godot allows and that no sibling has."""
        name = unused(re.sub(r'[.:@/"%]', "_", one_line(name))[:MAX_NAME] or type, self._names)
        path = name if self.path == "." else f"{self.path}/{name}"
        self.children.append(child := Node(name, type, properties or {}, path=path))
        return child

    def label(self, name: str | None, options: Options) -> None:
        """Keep a thing's tag and data, and its name if the node could not take that. A tag is also a group."""
        self.groups += [options["tag"]] if options.get("tag") else []
        texts = {"name": None if name == self.name else name, "tag": options.get("tag"), "data": options.get("data")}
        self.properties |= {f"metadata/{key}": value for key, value in texts.items()}

    def path_to(self, other: "Node") -> Code:
        return made("NodePath", "../" * (self.path.count("/") + (self.path != ".")) + other.path)


class SceneFile:
    """A tree of nodes, and the resources that they share."""

    def __init__(self, name: str) -> None:
        self.root = Node(Node("", "").add(name, "Node2D").name, "Node2D")
        self.scripts: list[str] = []
        """The file names of the scripts that the nodes use."""
        self._resources: dict[tuple[str, str], str] = {}

    def script(self, name: str) -> Code:
        """Return a reference to a script in the project's folder `scripts`."""
        self.scripts += [name] * (name not in self.scripts)
        return made("ExtResource", name.removesuffix(".gd"))

    def resource(self, type: str, **properties: Any) -> Code:
        """Return a reference to a resource. Equal resources are written once."""
        id = self._resources.setdefault((type, assignments(properties)), f"{type}_{len(self._resources) + 1}")
        return made("SubResource", id)

    def text(self) -> str:
        """Return the contents of the `.tscn` file."""
        scripts = (
            f'type="Script" path="res://scripts/{name}" id="{name.removesuffix(".gd")}"' for name in self.scripts
        )
        sections = ["[gd_scene format=3]\n", *(f"[ext_resource {script}]\n" for script in scripts)]
        sections += [
            f'[sub_resource type="{type}" id="{id}"]\n{lines}' for (type, lines), id in self._resources.items()
        ]
        pending = [(self.root, "")]
        while pending:
            node, parent = pending.pop()
            groups = f" groups={literal(node.groups)}" if node.groups else ""
            heading = f'[node name={literal(node.name)} type="{node.type}"{parent}{groups}]'
            sections.append(f"{heading}\n{assignments(node.properties)}")
            pending += [(child, f" parent={literal(node.path)}") for child in reversed(node.children)]
        return "\n".join(sections)


def assignments(properties: Options) -> str:
    """Return a line for each property that is not None."""
    return "".join(f"{name} = {literal(value)}\n" for name, value in properties.items() if value is not None)
