"""A strict reader of the files that an export writes, so that their structure can be tested without Godot."""

import json
import posixpath
import re

from sandbox.play.hand_over.godot import godot_project
from tests.godot.engine import VIEW

STRING = r'"(?:[^"\\\n]|\\.)*"'
TOKEN = re.compile(rf"{STRING}|\b[A-Z]\w+\(|\)|\binf\b")


def value_of(text):
    """Return a literal as JSON values. A built-in type becomes a list of its name and its arguments."""
    spelt = {")": "]", "inf": "Infinity"}
    return json.loads(TOKEN.sub(lambda m: f'["{m[0][:-1]}",' if m[0][-1] == "(" else spelt.get(m[0], m[0]), text))


class Export:
    """The files of a runner's project. Every reference in its scene is checked."""

    def __init__(self, runner):
        project = godot_project(runner, VIEW)
        self.files, self.left_out, self.nodes, self._resources = project.files, project.left_out, {}, {}
        for line in filter(None, self.text("main.tscn").split("\n")):
            if line.startswith("["):
                kind = re.match(r"\[(\w+)", line)[1]
                pairs = re.findall(rf" (\w+)=({STRING}|\d+|\[{STRING}\])", line)
                assert line == f"[{kind}{''.join(f' {key}={value}' for key, value in pairs)}]"
                self._add(kind, section := {f"@{key}": value_of(value) for key, value in pairs})
            else:
                key, value = re.fullmatch(r"([\w/]+) = (.+)", line).groups()
                section[key] = self._resolved(value_of(value))
        for path, node in self.nodes.items():
            for key in node.keys() & {"node_a", "node_b"}:
                assert self.nodes[posixpath.normpath(f"{path}/{node[key][1]}")]["@type"].endswith("Body2D")
            assert "file" not in node or node["file"].removeprefix("res://") in self.files

    def text(self, path):
        return self.files[path].decode()

    def setting(self, name):
        return value_of(re.search(rf"^{name} = (.+)$", self.text("project.godot"), re.MULTILINE)[1])

    def of_type(self, type):
        return [node for node in self.nodes.values() if node["@type"] == type]

    def _add(self, kind, section):
        if kind == "node":
            path = posixpath.normpath(f"{section['@parent']}/{section['@name']}") if self.nodes else "."
            assert path not in self.nodes
            assert not self.nodes or section["@parent"] in self.nodes
            assert re.fullmatch(r'[^.:@/"%]+', section["@name"])
            self.nodes[path] = section
        elif kind != "gd_scene":
            assert kind == "sub_resource" or section["@path"].removeprefix("res://") in self.files
            self._resources[section["@id"]] = section

    def _resolved(self, value):
        is_reference = isinstance(value, list) and value[:1] in (["ExtResource"], ["SubResource"])
        return self._resources[value[1]] if is_reference else value
