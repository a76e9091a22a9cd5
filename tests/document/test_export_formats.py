"""Tests of documents and of the files written from them. `tests/oracle/test_export.py` rebuilds the JSON in pymunk."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from sandbox import Box, Capsule, Chain, Circle, Polygon, Runner, Scene, Vortex, Water, World
from sandbox.document.capture import capture
from sandbox.physics.sprites.sprite import image_of
from sandbox.physics.views import count_of
from sandbox.play.export import document_of, export_json, export_python
from sandbox.play.hand_over.solids import export_3d
from tests.dim3.test_inspecting import Workshop
from tests.scenes.test_bundled import FLAT, LIGHT
from tests.setups import run

SAMPLES = Path(__file__).parents[1] / "samples"
DERIVED = ("id", "name", "anchor_a", "anchor_b", "reference_angle", "angle", "translation", "limits", "rest", "axis")


def exported(runner):
    return json.loads(export_json(document_of(runner)))


def rebuilt(runner, folder, name="saved"):
    """Export a runner's world as a Python scene, and return a runner of that scene."""
    file = folder / f"{name}.py"
    file.write_text(export_python(document_of(runner), name, runner.scene.camera._region), encoding="utf-8")
    again = Runner(file)
    assert again.error is None
    return again


def assert_alike(ours, theirs, where=""):
    """Assert that two JSON values are equal, except for round-off in their numbers."""
    if isinstance(ours, dict):
        assert ours.keys() == theirs.keys(), where
        for key in ours:
            assert_alike(ours[key], theirs[key], f"{where}.{key}")
    elif isinstance(ours, list) and ours and isinstance(ours[0], dict | list) and ours != theirs:
        assert len(ours) == len(theirs), where
        for place, pair in enumerate(zip(ours, theirs, strict=True)):
            assert_alike(*pair, f"{where}[{place}]")
    elif ours != theirs:
        np.testing.assert_allclose(theirs, ours, 1e-5, 1e-6, err_msg=where)


def flat_liquids(data):
    """Return the liquids of an export without their names, and with flat lists, which are quick to compare."""
    lists = ("positions", "velocities")
    return [one | {"name": None} | {key: np.ravel(one[key]).tolist() for key in lists} for one in data["liquids"]]


def canonical(runner):
    """Return a runner's export in a fixed order, without the values that depend on how the world was built."""
    data = exported(runner)
    bodies = sorted(data["bodies"], key=lambda body: (np.round(body["position"], 3).tolist(), len(body["shapes"])))
    places = {body["id"]: place for place, body in enumerate(bodies)} | {None: -1}
    for body in bodies:
        fixed = ("mass", "inertia") if body["kind"] != "dynamic" else ()
        body |= dict.fromkeys(("id", "name", *fixed))
        body["shapes"] = [shape | {"convex_pieces": None} for shape in body["shapes"]]
    joints = [joint | dict.fromkeys(DERIVED) | {end: places[joint[end]] for end in "ab"} for joint in data["joints"]]
    joints.sort(key=lambda joint: (joint["a"], joint["b"], joint["type"]))
    fabrics = [
        fabric | {"bodies": len(fabric["bodies"]), "joints": len(fabric["joints"])} for fabric in data["fabrics"]
    ]
    things = {"bodies": bodies, "joints": joints, "fabrics": fabrics, "liquids": flat_liquids(data)}
    return things | {key: data[key] for key in ("world", "fields")}


@pytest.mark.parametrize("name", FLAT)
def test_a_bundled_scene_is_written_as_a_scene_that_builds_the_same_world(name, tmp_path):
    runner = run(Runner(name, values=LIGHT.get(name)), 20)
    again = rebuilt(runner, tmp_path)
    assert_alike(canonical(runner), canonical(again))
    assert again.step()


class Everything(Scene):
    def build(self):
        world = self.world
        world.dt, world.gravity = 1 / 90, (0.5, -8)
        world.add_body(Chain([(-30, 1), (-20, 0), (60, 0)]), kind="static", friction=0.2, layer='the "ground"')
        notch = Polygon([(0, 0), (2, 0), (2, 1), (1, 0.4), (0, 1)], friction=0.1)
        self.odd = world.add_body(notch, Circle(0.3, center=(2, 1), density=9), density=3, position=(-9, 2), spin=1)
        world.add_body(
            Box(1, 1, sensor=True), Capsule((0, 0), (1, 0), 0.2, color="#ff0000"), position=(-15, 3), tag="é\n"
        )
        arm = world.add_body(Box(2, 0.2), position=(1, 6))
        self.hinge = world.add_hinge(None, arm, (0, 6), limits=(-1, np.inf), hertz=0.3, damping_ratio=0.1, rest=0.2)
        piston = world.add_body(Box(0.5, 0.5), position=(2.5, 6))
        world.add_slider(arm, piston, (1, 0), limits=(0, 0.5), stiffness=1, damping=0.1, rest=0.1)
        car = world.add_body(Box(3, 0.5), position=(20, 1), mass=50)
        for x in (19, 21):
            world.add_wheel(car, world.add_body(Circle(0.4), position=(x, 0.4), mass=5), motor_speed=-4, max_torque=30)
        left, right = (world.add_body(Box(0.5, 0.5), position=(x, 4), mass=x - 5) for x in (6, 8))
        world.add_pulley(left, right, (6, 9), (8, 9), 2).length += 0.1
        self.rope = world.add_rope([(30, 9), (32, 9)], segments=12, stiffness=500, end="free")
        self.cloth = world.add_cloth((40, 9), (3, 2), (7, 5), pins=range(7), stretch=300, shear=20, color="#123456")
        self.jelly = world.add_soft_body(Box(1, 1), position=(50, 4), particles=12)
        world.add_field(Water(1.0), region=Box(5, 5, center=(-9, 0)))
        world.add_field(Vortex((10, 30), 2), region=Circle(3, center=(10, 30)))
        swarm = world.add_swarm([(10, 30), (11, 30), (12, 31)], mass=[1, 2, 3], integrator="rk4")
        swarm.add_springs([(0, 1), (1, 2)], [30, 40])
        swarm.pin([0])


def test_the_saved_scene_goes_on_as_the_world_would_have(tmp_path):
    runner = run(Runner(Everything), 25)
    runner.world.cut((30.7, 5), (30.7, 12))
    runner.world.cut((40.7, 8.2), (41.7, 8.2))
    runner.scene.cloth[-1].remove()
    again = rebuilt(runner, tmp_path)
    assert_alike(canonical(runner), canonical(again))

    def places(runner):
        points = np.concatenate([run(runner, 40).world.bodies.positions, runner.world.swarms[0].positions])
        return points @ (1, 1j)

    ours, theirs = places(runner), places(again)
    assert np.abs(ours[:, None] - theirs).min(axis=1).max() < 0.02


def test_each_link_of_a_fabric_keeps_its_own_break_force(tmp_path):
    runner = Runner(Everything)
    for number, link in enumerate(runner.world.joints[::5]):
        link.break_force = 1e6 + 1e3 * number
    runner.scene.cloth[3].remove()
    assert_alike(canonical(runner), canonical(rebuilt(runner, tmp_path)))


@pytest.mark.parametrize("name", ["box", "2 fast", "none", "größe"])
def test_any_file_name_gives_a_scene_that_loads(name, write_scene, tmp_path):
    write_scene()
    assert len(rebuilt(Runner("drop"), tmp_path, name).world.bodies) == 3


def test_what_cannot_be_written_is_named(write_scene, call):
    write_scene(("self.masses, ", "self.world.add_field(lambda p, v: -v); self.masses, "))
    code, out, err = call("export", "drop", "--python")
    assert (code, "left out: the field <lambda>" in err, "# Left out: the field <lambda>" in out) == (0, True, True)


def test_the_command_writes_tuned_values_and_never_overwrites_code(write_scene, call, tmp_path):
    file = write_scene()
    assert call("export", "drop", "--set", "mass=7", "--steps", "6", "-o", "out/drop.json")[0] == 0
    data = json.loads((tmp_path / "out/drop.json").read_text())
    box = next(body for body in data["bodies"] if body["name"] == "box")
    assert (data["values"]["mass"], box["mass"], data["time"]) == (7, 7, pytest.approx(0.1))
    before = file.read_text()
    code, _, err = call("export", "drop", "--python", "-o", str(file))
    assert (code, "exists already" in err, file.read_text()) == (2, True, before)


def test_the_sample_of_version_1_is_still_what_is_written():
    """Keys may be added within a version, but no key may be removed or change its meaning."""

    def known(new, old):
        if isinstance(old, dict):
            return {key: known(new[key], old[key]) for key in old}
        return list(map(known, new, old)) if isinstance(old, list) else new

    sample = json.loads((SAMPLES / "export-1.json").read_text())
    assert_alike(sample, known(exported(Runner(Everything)), sample) | {"engine": sample["engine"]})


def test_ids_stay_when_other_things_are_removed_but_those_in_the_file_are_positions():
    runner = Runner(Everything)
    before = document_of(runner)
    runner.world.bodies[0].remove()
    runner.scene.hinge.remove()
    runner.scene.rope.remove()
    after = document_of(runner)
    assert after.fabrics == before.fabrics[1:]
    assert all(body in before.bodies for body in after.bodies)
    assert all(joint in before.joints for joint in after.joints)
    assert [body["id"] for body in exported(runner)["bodies"]] == list(range(len(after.bodies)))


def test_a_world_needs_no_runner_and_its_fabrics_survive_a_fork_and_a_restore():
    world = World()
    jelly = world.add_soft_body(Box(1, 1), particles=12)
    before, snapshot = capture(world, "jelly", {}, {}), world.snapshot()
    assert [(fabric.type, fabric.options["particles"]) for fabric in before.fabrics] == [("soft_body", 12)]
    assert capture(world.fork(), "jelly", {}, {}) == before
    jelly.remove()
    for _ in range(50):
        world.add_rope([(0, 0), (1, 0)]).remove()
    assert (count_of(world, "fabrics"), capture(world, "jelly", {}, {}).fabrics) == (1, [])
    world.restore(snapshot)
    assert capture(world, "jelly", {}, {}) == before


PICTURED = """
from sandbox import Box, Scene, Sprite

class Pictured(Scene):
    def build(self):
        for x, folder in enumerate(("red", "blue", "red")):
            self.world.add_body(Box(1, 1), position=(2 * x, 0), sprite=Sprite(f"{folder}/art.png", 1))
"""


@pytest.fixture
def pictured(write_scene):
    """Write a scene whose sprites come from two files of one name."""
    folder = write_scene(name="pictured", source=PICTURED).parent
    for color in ("red", "blue"):
        (folder / color).mkdir()
        Image.new("RGB", (2, 2), color).save(folder / color / "art.png")


@pytest.mark.parametrize("name", ["copy.json", "copy.py"])
def test_an_export_finds_its_sprites_after_its_folder_has_moved(name, pictured, call, tmp_path):
    (tmp_path / "out/sprites").mkdir(parents=True)
    (tmp_path / "out/sprites/art.png").write_text("mine")
    assert call("export", "pictured", "-o", f"out/{name}")[0] == call("export", "pictured", "-o", "out/b.json")[0] == 0
    shutil.rmtree(tmp_path / "scenes")
    moved = (tmp_path / "out").rename(tmp_path / "elsewhere")
    world = Runner(moved / name).world if name == "copy.py" else World()
    if name == "copy.json":
        world.add_level(moved / name)
    assert [image_of(body.sprite).pixels[0, 0, 0] for body in world.bodies] == [255, 0, 255]
    assert ((moved / "sprites/art.png").read_text(), len(list(moved.glob("sprites/*")))) == ("mine", 3)


@pytest.mark.parametrize("where", [(), ("-o", "copy.json")])
def test_a_picture_in_the_folder_of_an_export_is_named_and_not_copied(where, pictured, call, tmp_path):
    text = call("export", "pictured", *where)[1] or (tmp_path / "copy.json").read_text()
    assert json.loads(text)["bodies"][1]["sprite"]["file"] == "scenes/blue/art.png"
    assert not (tmp_path / "sprites").exists()


def test_an_export_with_the_full_paths_of_its_sprites_loads(pictured, tmp_path):
    (file := tmp_path / "old.json").write_text(export_json(document_of(Runner("pictured"))))
    assert Path(json.loads(file.read_text())["bodies"][0]["sprite"]["file"]).is_absolute()
    World().add_level(file)  # A missing picture would warn, and so fail the test.


def test_a_3d_export_still_has_all_that_its_sample_has():
    sample, ours = json.loads((SAMPLES / "export-3d-1.json").read_text()), json.loads(export_3d(Runner(Workshop))[0])
    for key in sample.keys() - {"engine"}:
        assert_alike(ours[key], sample[key], key)
