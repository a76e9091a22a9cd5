"""The files of a project for Godot: what they hold, what they list as missing, and what they never overwrite."""

import io
import math
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from sandbox import Box, Circle, Input, Polygon, Runner, Scene, Sprite, tunable
from sandbox.document import schema
from sandbox.document.formats.godot.omissions import CARRIED, Omissions, carried_part
from sandbox.play.export import document_of
from sandbox.play.hand_over.godot import export_godot
from sandbox.play.scene.input import ALL_KEYS
from tests.godot.engine import VIEW, godot, holding, idle, in_godot, needs_godot, runner_of
from tests.godot.machines import MACHINES, add_floor
from tests.godot.reading import Export
from tests.scenes.test_bundled import LIGHT

VARIED = ("platformer", "rope_bridge", "drawbridge", "robot_arm", "racer", "pool", "jelly", "hammock", "galaxy")
"""Bundled scenes that have most kinds of thing between them. `test_agreement.py` runs them all in Godot."""


@pytest.mark.parametrize("name", VARIED)
def test_a_bundled_scene_has_a_node_for_each_rigid_body(name):
    runner = Runner(name, values=LIGHT.get(name))
    export, document = Export(runner), document_of(runner)
    rigid = [body for body in document.bodies if ("bodies", body.id) not in document.owners]
    assert {body.name for body in rigid if body.name} <= export.nodes.keys()
    masses = [node["mass"] for node in export.nodes.values() if "mass" in node]
    cloth = {id for fabric in document.fabrics if fabric.type == "cloth" for id in fabric.bodies}
    carried = [body for body in document.bodies if body.id not in cloth]
    moving = [body for body in carried if body.options["kind"] == "dynamic" or body not in rigid]
    assert sum(masses) == pytest.approx(sum(body.options["mass"] for body in moving))
    assert (len(export.of_type("Camera2D")), export.setting("run/main_scene")) == (1, "res://main.tscn")
    assert re.findall(r" var (\w+):", export.text("scripts/tunables.gd")) == list(document.values)


@pytest.mark.parametrize("name", MACHINES)
def test_each_property_of_a_scripted_node_is_a_variable_of_its_script(name):
    export = Export(runner_of(MACHINES[name]))
    for node in export.of_type("Node2D"):
        if "script" in node:
            variables = re.findall(r"^@export.* var (\w+)", export.text(node["script"]["@path"][6:]), re.MULTILINE)
            assert {key for key in node if key[0] != "@"} <= {*variables, "position", "script", "visible"}
    assert "b" in export.nodes


def test_a_body_is_written_in_pixels_with_y_down():
    def build(self):
        self.world.gravity, triangle = (0, -3), Polygon([(0, 0), (0.9, 0), (0, 0.9)])
        motion = {"position": (1, 2), "angle": 0.5, "velocity": (3, 4), "spin": 2}
        self.wedge = self.world.add_body(triangle, mass=2, color="#ff0000", tag="sharp", data={"hp": [3]}, **motion)
        self.hinge = self.world.add_hinge(None, self.wedge, (1, 2), limits=(-0.2, 1), motor_speed=3, max_torque=5)

    export = Export(runner_of(build))
    wedge, hinge = export.nodes["wedge"], export.nodes["hinge"]
    assert [wedge[key] for key in ("position", "linear_velocity", "center_of_mass")] == [
        ["Vector2", 100, -200],
        ["Vector2", 300, -400],
        ["Vector2", 30, -30],
    ]
    assert (wedge["rotation"], wedge["angular_velocity"], wedge["mass"]) == (-0.5, -2, 2)
    assert wedge["inertia"] == pytest.approx(2 * 2 * 90**2 / 18)
    assert (wedge["@groups"], wedge["metadata/data"]) == (["sharp"], {"hp": [3]})
    assert (export.nodes["wedge/Fill"]["color"], export.setting("2d/default_gravity")) == (["Color", 1, 0, 0, 1], 300)
    assert [hinge[key] for key in ("lower", "upper", "motor_speed", "max_motor_force")] == [-1, 0.2, -3, 5e4]
    assert export.left_out == []


def contact_of(a, b):
    """Return the friction and the bounce that Godot gives a contact between two nodes."""
    materials = [node["physics_material_override"] for node in (a, b)]
    friction = abs(min(one["friction"] * (-1 if one.get("rough") else 1) for one in materials))
    return friction, min(sum(one.get("bounce", 0) for one in materials), 1)


@pytest.mark.parametrize(
    ("boxes", "floors"),
    [
        ([(0.2, 0.3)] * 2, [(0.8, 0.4), (0.05, 0), (2, 1)]),
        ([(0.2, 0), (0.9, 0.5), (0.9, 0.5), (3, 1)], [(0.5, 0.2)]),
        ([(0.2, 0), (0.9, 0.5)], [(0.5, 0.2), (0.1, 0.9)]),
    ],
)
def test_each_contact_has_its_friction_and_bounce_or_is_listed(boxes, floors):
    def build(self):
        self.floors = [add_floor(self.world, friction=f, restitution=r) for f, r in floors]
        self.boxes = [self.world.add_body(Box(1, 1), position=(0, 3), friction=f, restitution=r) for f, r in boxes]

    export, is_exact = Export(runner_of(build)), True
    things = [
        (f"{kind}[{k}]", one) for kind, ones in (("boxes", boxes), ("floors", floors)) for k, one in enumerate(ones)
    ]
    for name, (friction, bounce) in things[: len(boxes)]:
        for other, material in (thing for thing in things if thing[0] != name):
            due = pytest.approx((math.sqrt(friction * material[0]), max(bounce, material[1])))
            is_right = contact_of(export.nodes[name], export.nodes[other]) == due
            assert is_right or other != "floors[0]"
            is_exact &= is_right
    assert is_exact == (len(set(boxes)) == 1) == (export.left_out == [])


def test_layers_let_the_same_pairs_collide():
    filters = [("default", None), ("a", None), ("a", {"b"}), ("b", {"default", "b"}), ("b", {"a"}), ("c", set())]

    def build(self):
        self.things = [self.world.add_body(Circle(1), layer=layer, collides_with=mask) for layer, mask in filters]

    nodes = Export(runner_of(build)).nodes
    for j, (layer, mask) in enumerate(filters):
        for k, (other_layer, other_mask) in enumerate(filters):
            collides = (mask is None or other_layer in mask) and (other_mask is None or layer in other_mask)
            assert bool(nodes[f"things[{j}]"]["collision_mask"] & nodes[f"things[{k}]"]["collision_layer"]) == collides


def test_layers_beyond_those_of_godot_are_listed():
    export = Export(runner_of(lambda self: [self.world.add_body(Circle(1), layer=f"l{k}") for k in range(35)]))
    assert export.left_out == ["the layers of 3 bodies, as Godot has only 32: no other body feels them"]


def test_a_long_rope_is_merged_but_keeps_its_mass_and_its_ends():
    export = Export(runner_of(lambda self: self.world.add_rope([(0, 0), (30, 0)], segments=600, mass=7)))
    links, pins = export.of_type("RigidBody2D"), export.of_type("PinJoint2D")
    assert (len(links), len(pins), sum(link["mass"] for link in links)) == (100, 101, pytest.approx(7))
    assert (pins[-1]["position"], "merged" in export.left_out[0]) == (["Vector2", 3000, 0], True)


def test_the_keys_that_a_scene_reads_for_its_motors_are_bound_and_its_run_is_untouched():
    runner = Runner("hill_climb", values={"torque": 1000, "top_speed": 10})
    runner.step(Input(["left"]))
    before, export = runner.world.state_hash(), Export(runner)
    forwards, backwards = ["Vector2", 20, 500e4], ["Vector2", -20, 500e4]
    keys = {"key_right": forwards, "key_d": forwards, "key_left": backwards, "key_a": backwards}
    axle = export.nodes["axles[0]"]
    assert (axle["key_motors"], axle["max_motor_force"], "motor_speed" in axle) == (keys, 15e4, False)
    assert (runner.world.state_hash(), runner.steps, "key_d = " in export.text("project.godot")) == (before, 1, True)


def test_a_key_that_fails_when_it_is_tried_is_listed():
    export = Export(runner_of(MACHINES["car"], update=lambda self: 1 / (not self.input.held("x"))))
    assert any("ZeroDivisionError" in note for note in export.left_out)


def test_a_level_gives_its_names_markers_and_keys(write_scene):
    Path("scenes/car.level.json").write_bytes((Path(__file__).parents[2] / "docs/images/car.level.json").read_bytes())
    nodes = Export(Runner("car")).nodes
    assert [nodes[name]["@type"] for name in ("floor", "chassis", "finish")] == [
        "StaticBody2D",
        "RigidBody2D",
        "Marker2D",
    ]
    assert nodes["Wheel"]["key_motors"]["key_right"] == ["Vector2", 12.566371, 14e4]


def test_a_character_keeps_its_settings_and_gets_keys():
    def build(self):
        self.hero = self.world.add_character((0, 0), run_speed=4, jump_height=3, time_to_apex=0.5)
        self.camera.follow(self.hero, within=((-5, -1), (50, 20)))

    export = Export(runner_of(build))
    hero, camera = export.nodes["hero"], export.nodes["hero/Camera"]
    assert [hero[key] for key in ("@type", "run_speed", "jump_height", "time_to_apex")] == [
        "CharacterBody2D",
        400,
        300,
        0.5,
    ]
    assert [camera[f"limit_{side}"] for side in ("left", "top", "right", "bottom")] == [-500, -2000, 5000, 100]
    for action in re.findall(r'"(run_\w+|jump|drop)"', export.text("scripts/character.gd")):
        assert f"\n{action} = " in export.text("project.godot")


def test_pictures_are_copied_in_as_png_files_of_different_names(tmp_path):
    for name in ("Art.png", "art.bmp"):
        Image.new("RGB", (8, 4), "red").save(tmp_path / name)

    def build(self):
        self.a = self.world.add_body(Box(1, 1), sprite=Sprite(tmp_path / "Art.png", 2))
        cut = Sprite(tmp_path / "art.bmp", 1, region=(2, 0, 4, 4), padding=(6, 0, 0, 0), flip=True)
        self.b = self.world.add_body(Box(1, 1), sprite=cut)

    export = Export(runner_of(build))
    a, b = export.nodes["a/Sprite"], export.nodes["b/Sprite"]
    assert (a["file"], a["scale"]) == ("res://sprites/art.png", ["Vector2", 25, 25])
    assert (b["scale"], b["offset"], b["region_rect"]) == (
        ["Vector2", 10, 10],
        ["Vector2", -3, 0],
        ["Rect2", 2, 0, 4, 4],
    )
    assert export.files["sprites/art_2.png"].startswith(b"\x89PNG")
    assert not any(str(tmp_path).encode() in contents for contents in export.files.values())


def test_the_tiles_of_a_map_are_drawn_with_their_bodies(tmp_path):
    pixels = Image.new("RGB", (8, 4), "red")
    pixels.paste("blue", (4, 0, 8, 4))
    pixels.save(tmp_path / "set.png")
    tileset = '<tileset firstgid="1" name="s" tilewidth="4" tileheight="4" tilecount="2" columns="2">'
    layer = '<layer name="{}" width="2" height="1"><data encoding="csv">{}</data></layer>'.format
    (tmp_path / "map.tmx").write_text(
        '<map version="1.10" orientation="orthogonal" width="2" height="1" tilewidth="4" tileheight="4">'
        f'{tileset}<image source="set.png" width="8" height="4"/></tileset>'
        f"{layer('sky', '2,2')}{layer('rock', '0,1')}</map>"
    )
    runner = runner_of(lambda self: setattr(self, "map", self.world.add_level(tmp_path / "map.tmx", {"rock": {}})))
    export = Export(runner)
    for path, count, color in (("Tiles", 2, (0, 0, 255, 255)), ("rock/Tiles", 1, (255, 0, 0, 255))):
        (look,), atlas = (
            export.nodes[path]["looks"],
            Image.open(io.BytesIO(export.files[export.nodes[path]["file"][6:]])),
        )
        assert (atlas.getpixel(look["region"][1:3]), look["size"]) == (color, ["Vector2", 100, 100])
        assert export.nodes[path]["indices"][1:] == [0] * count
    assert export.nodes["Tiles"]["centers"][1:] == [50, -50, 150, -50]
    assert (export.of_type("Polygon2D"), export.left_out, len(document_of(runner).left_out)) == ([], [], 1)


# What is left out


def test_what_is_left_out_is_on_the_screen_and_in_the_readme(write_scene, call):
    extras = "self.world.add_field(Wind((1, 0))); self.world.add_swarm(); self.box.rolling_resistance = 0.1; "
    write_scene(
        ("self.masses, ", f"{extras}self.world.add_cloth((5, 5), (1, 1), (3, 3)); self.masses, "),
        ("Box, ", "Box, Wind, "),
    )
    code, _, err = call("export", "drop", "--godot", "out")
    readme = Path("out/README.md").read_text(encoding="utf-8").replace("\\", "")
    for words in ("1 wind", "1 swarm", "1 cloth", 'rolling_resistance of 1 body ("box")', "update()", "draw()"):
        assert (code, words in err, words in readme) == (0, True, True)


def test_anything_new_in_a_document_is_listed(monkeypatch):
    @dataclass
    class Puddle:
        id: int

    @dataclass
    class Later(schema.Document):
        puddles: list = field(default_factory=list)

    monkeypatch.setitem(CARRIED, Later, CARRIED[schema.Document])
    document = document_of(runner_of(MACHINES["hinge"]))
    (body,), (joint,) = document.bodies, document.joints
    body = replace(body, options=body.options | {"glow": 2}, shapes=[schema.Shape("blob", {})])
    changes = {"bodies": [body], "joints": [replace(joint, type="magnet")], "options": {"tiles": [1]}}
    kept = carried_part(Later(**vars(document) | changes, puddles=[Puddle(1), Puddle(2)]), omissions := Omissions())
    words = ["2 puddles", "tiles", 'blob shapes of 1 body ("b")', "glow", "1 magnet"]
    assert [word in line for word, line in zip(words, omissions.lines(), strict=True)] == [True] * 5
    assert (kept.joints, kept.bodies[0].shapes) == ([], [])


# Text

TEXTS = [
    'a"]\n[node name="x" type="Node"]\nscript = 1',
    "..",
    "a/b:c@d%e",
    "back\\slash\\",
    "größe 速度 😀\u202e\u2028\t\r",
]
TEXTS += ["World", "Camera", "Tunables", "<b>[x](http://y) # `z` {}", " ", "; = #", "x" * 300]
AWKWARD = ("name", "signal", "Node", "größe", "grosse", "速度", "_", "2 fast", 'x = 1\nfunc _init(): OS.crash("")')


def wordy_runner():
    def build(self):
        for number, text in enumerate(TEXTS):
            body = self.world.add_body(
                Circle(0.1), position=(number, 0), tag=text, layer=text, data={text: text}, group=1
            )
            vars(self)[text] = body
            self.world.add_rod(None, body, anchor_a=(number, 1))
        self.world.add_body(Circle(0.1), position=(-1, 0), tag="\0\ud800", rolling_resistance=1)
        self.world.bodies.rolling_resistance = 0.1

    tunables = {name: tunable(float(k), -1, 20, unit=TEXTS[k]) for k, name in enumerate(AWKWARD)}
    tunables |= {"menu": tunable(TEXTS[4], choices=TEXTS[3:6]), "commas": tunable(TEXTS[0], choices=[TEXTS[0], "a,b"])}
    runner = runner_of(build, **tunables)
    type(runner.scene).__name__ = TEXTS[0]
    return runner


def test_names_and_tags_stay_text_in_every_file():
    export = Export(wordy_runner())
    bodies = export.of_type("RigidBody2D")[:-1]
    assert [(body.get("metadata/name", body["@name"]), body["metadata/tag"]) for body in bodies] == [
        (t, t) for t in TEXTS
    ]
    assert [body["metadata/data"] for body in bodies] == [{text: text} for text in TEXTS]
    assert [export.setting(f"2d_physics/layer_{k}") for k in range(2, len(TEXTS) + 2)] == TEXTS
    assert all(re.match(r"(\[\w+\]|[\w/]+ ?=.+|)$", line) for line in export.text("project.godot").split("\n"))
    script = export.text("scripts/tunables.gd").splitlines()
    assert all(re.match(r"(extends Node|##.*|@export.* var [a-z]\w*: \w+ = .+|)$", line, re.ASCII) for line in script)
    assert len({found[1] for line in script if (found := re.match(r"@export.*? var (\w+)", line))}) == len(AWKWARD) + 2
    assert not re.search(r"(?<!\\)[<\[]", export.text("README.md"))


@needs_godot
def test_godot_reads_names_and_tags_as_they_were_given(tmp_path):
    questions = [f"get_child({k}).get_meta('tag')" for k in range(len(TEXTS))]
    questions += [f"get_child({k}).get_groups()[0]" for k in range(len(TEXTS))]
    questions += [f"ProjectSettings.get_setting('layer_names/2d_physics/layer_{k + 2}')" for k in range(len(TEXTS))]
    questions += [f"get_node('Tunables2').{name}" for name in ("name_2", "grosse", "grosse_2", "menu", "commas")]
    assert in_godot(wordy_runner(), tmp_path, idle(0.1), questions).answers == [*TEXTS * 3, 0, 4, 3, TEXTS[4], TEXTS[0]]


@needs_godot
def test_every_key_has_the_code_that_godot_gives_it(tmp_path):
    keys = [key for key in ALL_KEYS if not key.startswith("mouse")]

    def update(self):
        self.world.joints[0].motor_speed = sum(k for k, key in enumerate(keys, 1) if self.input.held(key))

    runner = runner_of(MACHINES["hinge"], update=update, uses_keys=keys)
    actions = [f"key_{key if key.replace('_', '').isalnum() else ord(key)}" for key in keys]
    questions = [
        f"ProjectSettings.get_setting('input/{action}').events[0].as_text_physical_keycode()" for action in actions
    ]
    others = {"keypad_plus": "kp add", "keypad_minus": "kp subtract", "left_shift": "shift", "right_shift": "shift"}
    for key, answer in zip(keys, in_godot(runner, tmp_path, [], questions).answers, strict=True):
        expected = others.get(key, key.replace("keypad_", "kp ").replace("_", ""))
        assert answer.lower() == expected or (len(key) == 1 and not key.isalnum() and answer.isalpha())


@needs_godot
def test_a_project_runs_and_can_be_exported_again_after_the_editor_has_opened_it(tmp_path):
    export_godot(Runner("platformer"), tmp_path, VIEW)
    godot(tmp_path, "--import")
    export_godot(Runner("platformer", values={"run_speed": 3}), tmp_path, VIEW)
    assert in_godot(
        Runner("hill_climb"), tmp_path, [], ["get_node('crate/Sprite').texture.get_width() > 0"]
    ).answers == [True]
    godot(tmp_path, "--quit-after", "10")


# The folder


def contents_of(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_exporting_again_replaces_only_files_that_nobody_has_edited(write_scene, call):
    write_scene()
    Path("out").mkdir()
    Path("out/notes.txt").write_text("mine")
    assert call("export", "drop", "--godot", "out")[0] == 0
    Path("out/project.godot").write_text("edited")
    code, _, err = call("export", "drop", "--godot", "out", "--set", "mass=7")
    assert (code, "kept your edited project.godot" in err, "mass = 7.0" in Path("out/main.tscn").read_text()) == (
        0,
        True,
        True,
    )
    assert (Path("out/project.godot").read_text(), Path("out/notes.txt").read_text()) == ("edited", "mine")

    Path("out/main.tscn").write_text("edited")
    before = contents_of("out")
    for _ in range(2):
        code, _, err = call("export", "drop", "--godot", "out", "--set", "mass=8")
        assert (code, "main.tscn, edited since" in err, contents_of("out")) == (2, True, before)


@pytest.mark.parametrize("path", ["README.md", "scripts", "main.tscn/inner", ".sandbox-export.json", ""])
def test_nothing_is_written_if_a_file_of_the_users_is_in_the_way(path, write_scene, call):
    write_scene()
    (file := Path("out", path)).parent.mkdir(parents=True, exist_ok=True)
    file.write_text("[1]")
    before, (code, _, err) = contents_of("."), call("export", "drop", "--godot", "out")
    after = {path: contents for path, contents in contents_of(".").items() if "__pycache__" not in path.parts}
    assert (code, (path.partition("/")[0] or "not a folder") in err, after) == (2, True, before)


def test_a_link_is_not_written_through(write_scene, call, tmp_path):
    write_scene()
    Path("out").mkdir()
    Path("out/README.md").symlink_to(tmp_path / "elsewhere.md")
    assert (call("export", "drop", "--godot", "out")[0], (tmp_path / "elsewhere.md").exists()) == (2, False)


@pytest.mark.parametrize("arguments", [("-o", "x.tscn"), ("-o", "x.GD"), ("--godot", "x", "--python")])
def test_a_name_for_godot_is_not_given_json(arguments, write_scene, call):
    write_scene()
    code, _, err = call("export", "drop", *arguments)
    assert (code, "--godot" in err, list(Path().glob("x*"))) == (2, True, [])


def test_json_under_another_name_is_remarked_on(write_scene, call):
    write_scene()
    code, _, err = call("export", "drop", "-o", "x.yaml")
    assert (code, "x.yaml holds JSON" in err) == (0, True)


class Race(Scene):
    """Two players, a guard whom nobody steers, a crate and a fan."""

    jump = tunable(2.0, 1, 5)
    crate_mass = tunable(10.0, 1, 100)
    fan_speed = tunable(0.0, -5, 5)
    squared = tunable(0.5, 0, 1)
    length = tunable(1.0, 0.5, 2)
    width = tunable(1.0, 0.5, 2)

    def build(self):
        self.world.add_body(Box(40, 1), position=(0, -0.5), kind="static")
        self.guard, self.second, self.first = (self.world.add_character((x, 0.8)) for x in (9, 3, -3))
        self.crate, self.blade = self.world.add_bodies(Box(1, 1), [(-9, 0.5), (0, 9)])
        self.fan = self.world.add_hinge(None, self.blade, (0, 9))

    def tune(self):
        self.first.jump_height, self.second.jump_height = self.jump, self.jump / 2
        self.crate.mass, self.fan.motor_speed = self.crate_mass, self.fan_speed
        self.crate.drag, self.blade.mass = self.squared**2, self.length * self.width

    def update(self):
        for number, hero in enumerate((self.first, self.second)):
            player = self.input.player(number)
            hero.move(player.stick.x, jump=player.held("space"))


def test_a_tunable_sets_just_what_is_in_proportion_to_it_alone_and_the_run_is_untouched():
    runner = Runner(Race)
    before, script = (runner.world.state_hash(), runner.values), Export(runner).text("scripts/tunables.gd")
    assert re.findall(r"\t_assign\((.+)\)", script) == [
        '"second", "jump_height", value * 50.0',
        '"first", "jump_height", value * 100.0',
        '"crate", "mass", value',
        '"crate", "inertia", value * 1666.66667',
        '"fan", "motor_speed", value * -1.0',
    ]
    assert (runner.world.state_hash(), runner.values, runner.scene.jump) == (*before, 2)


def test_each_player_keeps_a_character_and_a_gamepad():
    export = Export(Runner(Race))
    heroes = [export.nodes[name] for name in ("first", "second", "guard")]
    assert [(hero["is_played"], hero.get("action_prefix")) for hero in heroes] == [
        (True, "player_0_"),
        (True, "player_1_"),
        (False, None),
    ]
    assert re.search(r'\nplayer_1_jump = .*JoypadButton,"device":1,', export.text("project.godot"))


@needs_godot
def test_in_godot_two_players_move_as_here_with_values_that_were_changed_there(tmp_path):
    keys = idle(0.2) + holding(0.6, "a", "right", "space") + holding(0.6, "enter") + idle(0.5)
    export_godot(Runner(Race), tmp_path / "project", VIEW)
    main = tmp_path / "project/main.tscn"  # Godot's inspector saves a change in this way.
    main.write_text(main.read_text() + "jump = 3.0\nfan_speed = 2.0\ncrate_mass = 50.0\n")
    trace = in_godot(Runner(Race), tmp_path, keys, ["get_node('crate').mass"])
    runner, ours = Runner(Race, values={"jump": 3, "fan_speed": 2}), []
    for held in keys:
        runner.step(Input(held))
        ours.append([runner.scene.first.position, runner.scene.second.position])
    theirs = np.stack([trace.poses[name][1:, :2] for name in ("first", "second")], axis=1)
    assert np.abs(theirs - ours).max() < 0.25
    assert (trace.poses["blade"][-1, 2], trace.answers) == (pytest.approx(runner.scene.blade.angle, rel=0.03), [50])
