"""The script that holds a scene's tunables as exported variables."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

from sandbox.document.formats.godot.syntax import one_line, script_literal, unused
from sandbox.document.schema import Key, Options

KEYWORDS = """
    and as assert await bool break breakpoint class class_name const continue elif else enum extends false float for
    func if in int is match namespace not null or pass preload return self signal static super trait true var void when
    while yield
"""
NODE_MEMBERS = """
    auto_translate_mode child_entered_tree child_exiting_tree child_order_changed editor_description
    editor_description_changed editor_state_changed multiplayer name owner physics_interpolation_mode process_mode
    process_physics_priority process_priority process_thread_group process_thread_group_order process_thread_messages
    property_list_changed ready renamed replacing_by scene_file_path script script_changed tree_entered tree_exited
    tree_exiting unique_name_in_owner
"""
"""The properties and signals of Godot's `Node`, which no variable of its script may be named after."""
TYPES = {bool: "bool", int: "int", float: "float", str: "String"}
HEADING = """extends Node
## The scene's tunables, in the units that it gave them. The bodies and joints start with these values.
## A variable that has a setter passes a change on to them. The others are for the rules that you write here.
"""
ASSIGN = """

## Sets a property of one of the scene's nodes, unless that node is gone.
func _assign(node_path: NodePath, node_property: StringName, value: float) -> void:
\tif not is_node_ready():
\t\tawait ready
\tif get_parent().has_node(node_path):
\t\tget_parent().get_node(node_path).set(node_property, value)"""
MAX_ASSIGNMENTS = 100
"""The most properties that one variable's setter assigns. A tunable that would need more gets no setter."""


class Link(NamedTuple):
    """An option of a thing, which is a tunable's value times a factor."""

    key: Key
    option: str
    factor: float


class Assignment(NamedTuple):
    """A property of a node, which is a tunable's value times a factor."""

    path: str
    property: str
    factor: float


class Declared(Protocol):
    """The declaration of a tunable."""

    low: float | None
    high: float | None
    unit: str
    choices: tuple[Any, ...]


def tunables_script(
    values: Options, declarations: Mapping[str, Declared], setters: Mapping[str, list[Assignment]]
) -> str:
    """Return GDScript with a variable for each value. A name that GDScript would refuse is changed, and noted."""
    taken, lines = dict.fromkeys([*(KEYWORDS + NODE_MEMBERS).split(), "value"], 1), [HEADING]
    # The names that need no change are served first. Capitals go, as they could spell one of Godot's classes.
    stems = {name: _identifier(name) for name in values}
    names = {name: unused(stems[name], taken, "_") for name in sorted(values, key=lambda name: stems[name] != name)}
    helpers: list[str] = []
    for name, value in values.items():
        declared = declarations.get(name)
        notes = [f'Named "{name}" in the scene.'] * (names[name] != name)
        notes += [f"In {declared.unit}."] if declared and declared.unit else []
        notes += [f"One of {', '.join(map(str, declared.choices))}."] if declared and declared.choices else []
        lines += [f"## {one_line(' '.join(notes))}"] * bool(notes)
        kind = TYPES.get(type(value), "Variant")
        lines.append(f"{_annotation(value, declared)} var {names[name]}: {kind} = {script_literal(value)}")
        if 0 < len(assignments := setters.get(name, [])) <= MAX_ASSIGNMENTS:
            lines[-1] += f":\n\tset(value):\n\t\t{names[name]} = value"
            lines += map(_statement, assignments)
            helpers = [ASSIGN]
    return "\n".join(lines + helpers) + "\n"


def _statement(assignment: Assignment) -> str:
    path, name, factor = map(script_literal, assignment)
    return f"\t\t_assign({path}, {name}, value{'' if factor == '1.0' else f' * {factor}'})"


def _identifier(name: str) -> str:
    plain = unicodedata.normalize("NFKD", name.casefold()).encode("ascii", "ignore").decode()
    stem = re.sub(r"\W+", "_", plain).strip("_")
    return stem if stem[:1].isalpha() else f"value_{stem}".rstrip("_")


def _annotation(value: Any, declared: Declared | None) -> str:
    """Return the annotation that gives a variable its slider or its menu. A menu's items cannot hold "," or ":"."""
    if declared and declared.choices:
        is_menu = all(isinstance(choice, str) and re.fullmatch(r"[^,:]+", choice) for choice in declared.choices)
        return f"@export_enum({', '.join(map(script_literal, declared.choices))})" if is_menu else "@export"
    if not declared or declared.low is None or declared.high is None or isinstance(value, bool):
        return "@export"
    step = 1 if isinstance(value, int) else float(f"1e{int(f'{declared.high - declared.low:e}'.split('e')[1]) - 4}")
    return f"@export_range({', '.join(map(script_literal, (declared.low, declared.high, step)))})"
