"""Tests of reading level files and exports, and of adding them to a world."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from sandbox import Box, Circle, Input, Runner, Scene, Sprite, World
from sandbox.document.capture import capture
from sandbox.document.formats import level_json
from sandbox.document.formats.export_json import FORMAT, plain_data
from sandbox.document.formats.level_json import parse_level
from sandbox.play.export import document_of, export_json
from sandbox.play.loading.level_file import level_text
from sandbox.play.resources import ASSETS
from tests.document.test_export_formats import Everything, assert_alike, exported, flat_liquids, rebuilt
from tests.scenes.test_bundled import FLAT, LIGHT
from tests.setups import run

SAMPLES = Path(__file__).parents[1] / "samples"
BALL = {"id": 7, "shapes": [{"type": "circle", "radius": 0.5}]}


def written(folder, **contents):
    file = folder / "test.level.json"
    file.write_text(json.dumps({"format": FORMAT, "version": 2} | contents), encoding="utf-8")
    return file


def described(world):
    """Return a world's things as JSON values, with the joints in an order that does not depend on their age."""
    data = plain_data(capture(world, "", {}, {}))
    joints = sorted(data["joints"], key=lambda joint: (joint["a"] or -1, joint["b"], joint["type"]))
    for body in data["bodies"]:
        body["shapes"] = [shape | {"convex_pieces": None} for shape in body["shapes"]]
    fabrics = [fabric | {"joints": len(fabric["joints"])} for fabric in data["fabrics"]]
    others = {key: data[key] for key in ("bodies", "ignored", "characters", "fields", "swarms")} | {
        "liquids": flat_liquids(data)
    }
    return others | {"joints": [joint | {"id": None} for joint in joints], "fabrics": fabrics}


def loaded(runner, folder):
    (file := folder / "world.json").write_text(export_json(document_of(runner)), encoding="utf-8")
    world = World(gravity=runner.world.gravity, dt=runner.world.dt, substeps=runner.world.substeps)
    world.add_level(file)
    return world


@pytest.mark.parametrize("scene", [*FLAT, Everything])
def test_an_export_loads_with_the_same_bodies_joints_and_fabrics(scene, tmp_path):
    runner = run(Runner(scene, values=LIGHT.get(scene)), 20)
    assert_alike(described(runner.world), described(loaded(runner, tmp_path)))


class Rare(Scene):
    def build(self):
        world = self.world
        self.saved["best"] = 3
        toy = world.add_body(Circle(1), center_of_mass=(0, -0.5), inertia=0.1, data={"hits": [1, 2], "name": "é"})
        puck = world.add_body(Box(1, 1, radius=0.2), position=(4, 0), ground_friction=0.3, restitution=2)
        spare = world.add_body(Circle(0.2), position=(8, 0), enabled=False, sensor=True, detects_sensors=True)
        world.ignore(toy, spare)
        world.add_weld(toy, puck, hertz=3, damping_ratio=0.4, max_spring_torque=5)
        world.add_spring(None, spare, anchor_a=(8, 3), max_spring_force=2)
        world.add_body(Circle(0.2), position=(12, 0), data=object())


def test_both_exports_hold_the_rarer_options(tmp_path):
    runner = Runner(Rare)
    toy, puck, spare, _ = (data := exported(runner))["bodies"]
    assert (toy["center_of_mass"], toy["inertia"]) == ([0, -0.5], pytest.approx(0.1))
    assert (toy["data"]["hits"], puck["ground_friction"]) == ([1, 2], pytest.approx(0.3))
    assert (spare["enabled"], data["ignored"], len(data["left_out"])) == (False, [[0, 2]], 1)
    assert "best" in json.dumps(data["saved"])
    for world in (loaded(runner, tmp_path), rebuilt(runner, tmp_path).world):
        assert_alike(described(runner.world), described(world))


def test_a_loaded_export_moves_on_as_the_original_does(tmp_path):
    runner = run(Runner("drawbridge"), 1)
    ours, theirs = loaded(runner, tmp_path), runner.world.fork()
    np.testing.assert_allclose(run(ours, 30).bodies.positions, run(theirs, 30).bodies.positions, atol=0.01)


@pytest.mark.parametrize(("sample", "bodies"), [("export-1.json", None), ("level-2.json", 147)])
def test_each_version_of_the_format_loads(sample, bodies):
    (world := World()).add_level(SAMPLES / sample)
    assert len(world.bodies) == (bodies or len(json.loads((SAMPLES / sample).read_text())["bodies"]))
    world.step()


@pytest.mark.parametrize("sample", ["export-1.json", "level-2.json"])
def test_saving_and_loading_change_nothing(sample):
    document = parse_level((SAMPLES / sample).read_bytes())
    again = parse_level((text := level_text(document)).encode())
    assert (again, level_text(again)) == (document, text)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
def test_other_encodings_and_line_endings_read_the_same(encoding):
    text = (SAMPLES / "level-2.json").read_text().replace('"floor"', '"sol é"')
    assert parse_level(text.replace("\n", "\r\n").encode(encoding)) == parse_level(text.encode())


def test_origin_shifts_everything():
    worlds = [World(), World()]
    for world, origin in zip(worlds, [(0, 0), (100, 20)], strict=True):
        world.add_level(SAMPLES / "level-2.json", origin=origin)
        run(world, 5)
    np.testing.assert_allclose(worlds[1].bodies.positions - (100, 20), worlds[0].bodies.positions, atol=1e-3)
    for near, far in zip(*(world.liquids for world in worlds), strict=True):
        np.testing.assert_allclose(far.positions - (100, 20), near.positions, atol=1e-3)


def test_unknown_keys_are_hinted_and_survive(tmp_path):
    shape = {"type": "circle", "radius": 1, "glow": 2}
    file = written(tmp_path, bodies=[{"id": 1, "frction": [1, {"a": None}], "shapes": [shape]}], **{'la"ter': {"x": 1}})
    with pytest.warns(UserWarning, match="'frction', 'glow'"):
        World().add_level(file)
    assert json.loads(level_text(parse_level(file.read_bytes()))) == json.loads(file.read_text())


def test_things_are_found_by_name_and_by_tag(tmp_path):
    coins = [BALL | {"id": k, "tag": "coin", "position": [k, 0]} for k in (1, 2)]
    file = written(
        tmp_path,
        bodies=[*coins, BALL | {"name": "door", "position": [5, 3]}],
        joints=[{"type": "hinge", "name": "pin", "b": 7, "anchor_a": [5, 3]}],
        fabrics=[{"type": "rope", "name": "vine", "points": [[0, 5], [0, 4]], "end": "free"}],
        markers=[{"name": "start", "position": [-4, 1]}],
    )
    level = World().add_level(file)
    assert (level.keys, "door" in level, "dor" in level) == (("coin", "door", "pin", "vine", "start"), True, False)
    assert (level.points("start"), level.points("coin"), len(level.bodies("coin"))) == ([(-4, 1)], [(1, 0), (2, 0)], 2)
    assert (level["pin"].b, level["vine"].length) == (level["door"], pytest.approx(1))
    assert (*level.low, *level.high) == pytest.approx((-4, -0.5, 5.5, 5.04))
    for key, message in (("coin", "2 things; use bodies"), ("start", "use points"), ("dor", 'did you mean "door"')):
        with pytest.raises(ValueError, match=message):
            level[key]


def test_keys_drive_motors_and_thrusters(tmp_path):
    motor = {"type": "hinge", "b": 1, "motor_speed": -2, "max_torque": 50, "keys": ["right", "left"]}
    rocket = BALL | {"position": [5, 0], "mass": 2, "thruster": {"key": "up", "force": 6, "angle": -np.pi / 2}}
    world = World(gravity=(0, 0))
    level = world.add_level(written(tmp_path, bodies=[BALL | {"id": 1}, rocket], joints=[motor]))
    seen = []
    for keys in ([], ["right"], [], ["left", "up"]):
        for _ in range(60):
            level.drive(Input(keys))
            world.step()
        seen.append((world.bodies[0].spin, world.bodies[1].velocity.x))
    np.testing.assert_allclose(seen, [(0, 0), (-2, 0), (-2, 0), (2, 3)], atol=1e-3)


def test_a_sprite_is_found_beside_the_level_and_a_missing_one_is_a_hint(tmp_path):
    shutil.copy(ASSETS / "sprites/coin.png", tmp_path)
    sprites = [
        BALL | {"id": k, "sprite": {"file": name, "width": 1}} for k, name in enumerate(("coin.png", "gone.png"))
    ]
    with pytest.warns(UserWarning, match=r"gone\.png is missing"):
        (world := World()).add_level(written(tmp_path, bodies=sprites))
    assert list(world.bodies.sprite) == [Sprite(tmp_path / "coin.png", 1), None]


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ({"version": 3}, "upgrade the sandbox"),
        ({"format": "tiled"}, "not a level or an export"),
        ({"bodies": [BALL, BALL]}, "two bodies have the id 7"),
        ({"bodies": [BALL | {"position": [1]}]}, r"bodies\[0\].position must be two numbers, got \[1\]"),
        ({"bodies": [BALL | {"id": 1}, BALL | {"name": "door", "friction": -1}]}, 'body "door": friction must'),
        ({"bodies": [{"id": 2, "shapes": [{"type": "box", "width": 1}]}]}, 'body 2: a box needs the key "height"'),
        ({"bodies": [BALL], "joints": [{"type": "hinge", "b": 8}]}, "hinge 0 refers to the id 8"),
        ({"bodies": [BALL], "joints": [{"type": "hing", "b": 7}]}, 'did you mean "hinge"'),
        ({"bodies": [BALL], "joints": [{"type": "weld", "b": 7, "keys": ["up", None]}]}, "need a motor"),
        ({"extra": float("nan")}, "numbers must be finite"),
        ({"extra": json.loads("[" * 40 + "]" * 40)}, "nested more than 32 deep"),
    ],
)
def test_a_damaged_level_is_named_with_its_place_and_cause_and_adds_nothing(tmp_path, contents, message):
    world = World()
    with pytest.raises(ValueError, match=f"^test.level.json: .*{message}"):
        world.add_level(written(tmp_path, **contents))
    assert len(world.bodies) == 0


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (b'{\n "a": 1,\n "b" 2}', "line 3, column 6 is not JSON"),
        (b'{"bodies": [', "ends too soon"),
        (b"[" * 100_000, "nested more than"),
        (b'{"name": "caf\xe9"}', "not UTF-8"),
    ],
    ids=["syntax", "cut off", "deep", "encoding"],
)
def test_what_is_not_json_is_refused(contents, message):
    with pytest.raises(ValueError, match=message):
        parse_level(contents)


def test_a_huge_file_is_refused_without_being_read_to_its_end(tmp_path):
    with (file := tmp_path / "huge.json").open("wb") as stream:
        stream.truncate(100 * level_json.MAX_BYTES)
    with pytest.raises(ValueError, match="larger than 64 MB"):
        World().add_level(file)
