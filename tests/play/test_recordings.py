"""Tests of saving a run, and of checking it with `sandbox replay`."""

import json
import re
import tomllib
from pathlib import Path

import pytest

from sandbox import Input, Runner
from sandbox.play.history.actions import Edit
from sandbox.play.history.recording import engine_version
from sandbox.play.runner.internals import time_control_of

SAMPLES = Path(__file__).parents[1] / "samples"


def record(file):
    runner = Runner("drop", values={"count": 2}, seed=5)
    for step in range(90):
        runner.step(
            Input(
                ["space"] * (step == 3) + ["mouse"] * (10 < step < 40),
                (-4, 0.25 + max(step - 11, 0) / 20),
                turn=0.5 * (step == 20),
            )
        )
        if step == 45:
            runner.set(mass=3.0, **{"world.gravity": (1, -5)})
            runner.use("box", (2, 1), (3, 2))
            time_control_of(runner).do(Edit("balls[1]", "velocity", (1, 2)))
    runner.save_recording(file)
    return runner


@pytest.fixture
def recorded(write_scene, tmp_path):
    write_scene()
    return tmp_path / "run.json", record(tmp_path / "run.json")


def test_a_recording_is_small_and_replays_to_the_same_hash(recorded, call):
    file, runner = recorded
    code, out, _ = call("replay", "run.json")
    assert (code, out) == (0, f"run.json: all 90 steps of drop match, hash {runner.world.state_hash()}\n")
    assert file.stat().st_size < 6000


@pytest.mark.parametrize("sample", ["recording-1.json", "recording-2.json"])
def test_the_sample_of_each_version_opens_whole(recorded, sample):
    """The inputs and actions are compared with a fresh run, as the version that saved them may move differently."""
    runner, expected = Runner("drop"), recorded[1]
    runner.load_recording(SAMPLES / sample)
    runner.seek(runner.end)
    assert (runner.steps, runner.values, runner.scene.presses) == (90, expected.values, 1)
    assert len(runner.world.bodies) == len(expected.world.bodies)
    for step in range(90):
        ours, theirs = (time_control_of(each).timeline.log.input_at(step) for each in (runner, expected))
        assert (ours._keys, ours.cursor, ours._turn) == (theirs._keys, theirs.cursor, theirs._turn)


def test_the_version_is_that_of_the_package(recorded):
    project = tomllib.loads((SAMPLES.parents[1] / "pyproject.toml").read_text())["project"]
    assert json.loads(recorded[0].read_text())["engine"] == project["version"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_recording_saved_again_by_an_editor_still_matches(recorded, call, encoding):
    file = recorded[0]
    file.write_text(json.dumps(json.loads(file.read_text()), indent=4), encoding, newline="\r\n")
    assert call("replay", "run.json")[0] == 0


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: re.sub(r'("box"|"balls[^"]*")|"[^"]*"', lambda word: word[1] or word[0].upper(), text),
        lambda text: re.sub(r'("(?:step|steps|seed|version|mass|reach)": ?)([\d.]+)', r'\1"\2"', text),
        lambda text: re.sub(r'("(?:step|steps|seed|count)": ?\d+)', r"\1.0", text),
    ],
    ids=["capitals", "quoted numbers", "floats for whole numbers"],
)
def test_a_retyped_recording_still_matches(recorded, call, retype):
    text = recorded[0].read_text()
    assert retype(text) != text
    recorded[0].write_text(retype(text))
    assert call("replay", "run.json")[::2] == (0, "")


def test_a_broken_tuning_file_does_not_keep_a_recording_from_playing(recorded, call):
    Path("scenes/drop.toml").write_text("mass = 3,5")
    assert call("replay", "run.json")[0] == 0


def test_an_edited_scene_plays_and_says_where_it_parts(recorded, write_scene, call):
    write_scene(("self.presses += ", "self.time > 0.51 and self.box.apply_force((1, 0)); self.presses += "))
    code, _, err = call("replay", "run.json")
    assert code == 1
    assert "parts from the recording at step 32 of 90; the scene has been edited since" in err
    runner = Runner("drop")
    runner.load_recording("run.json")
    runner.seek(90)
    assert (runner.parted, runner.steps, runner.error) == (32, 90, None)


def test_one_from_an_older_engine_says_so_only_if_it_parts(recorded, call):
    data = json.loads(recorded[0].read_text()) | {"engine": "0.0.1"}
    recorded[0].write_text(json.dumps(data))
    assert call("replay", "run.json")[0] == 0
    data["fingerprints"][70] = "00000000"
    recorded[0].write_text(json.dumps(data))
    code, _, err = call("replay", "run.json")
    assert (code, "step 70 of 90; it was made by version 0.0.1" in err) == (1, True)


@pytest.mark.parametrize("engine", ["0.1.0", "unknown"])
def test_one_from_another_version_plays_to_its_end_and_names_both_versions(recorded, call, engine):
    data = json.loads(recorded[0].read_text()) | {"engine": engine, "source": "0" * 16}
    data["fingerprints"][2:] = ["00000000"] * 89
    recorded[0].write_text(json.dumps(data))
    message = "the replay parts from the recording at step 2 of 90; "
    message += f"it was made by version 0.1.0, and this is version {engine_version()}"
    code, out, err = call("replay", "run.json")
    assert (code, out, err) == (1, "run.json: played all 90 steps of drop\n", f"sandbox: run.json: {message}\n")
    runner = Runner("drop")
    runner.load_recording("run.json")
    runner.seek(runner.end)
    assert (runner.parted, runner.hints) == (2, (message,))
    assert runner.world.state_hash() == recorded[1].world.state_hash()


def test_a_deletion_that_now_hits_what_the_scene_needs_is_left_out_and_the_rest_plays(recorded, write_scene, call):
    write_scene(("self.presses += ", "self.time > 0.2 and self.box.position; self.presses += "))
    data = json.loads(recorded[0].read_text()) | {"engine": "0.1.0"}
    data["fingerprints"][1] = "00000000"
    data["actions"].insert(0, {"step": 2, "do": "stroke", "tool": "delete", "points": [[-4, 0.25]], "reach": 0.1})
    recorded[0].write_text(json.dumps(data))
    assert call("replay", "run.json")[:2] == (1, "run.json: played all 90 steps of drop\n")
    runner = Runner("drop")
    runner.load_recording("run.json")
    runner.seek(runner.end)
    assert (runner.steps, runner.parted, runner.error) == (90, 1, None)
    assert runner.world.state_hash() == recorded[1].world.state_hash()


def test_a_value_that_the_scene_has_lost_is_left_out(recorded, write_scene, call):
    write_scene(("    lively = tunable(False)\n", ""))
    code, _, err = call("replay", "run.json")
    assert (code, 'no longer takes the recorded value of "lively"' in err) == (0, True)


def test_a_recording_cannot_lead_to_a_file_outside_the_scene_folders(recorded, tmp_path, call):
    (tmp_path / "trap.py").write_text("open('sprung', 'w').close()")
    for name in ("trap.py", "../trap", str(tmp_path / "trap.py")):
        recorded[0].write_text(json.dumps(json.loads(recorded[0].read_text()) | {"scene": name}))
        code, _, err = call("replay", "run.json")
        assert (code, "not in the scene folders" in err) == (2, True)
    assert not (tmp_path / "sprung").exists()
    assert call("replay", "run.json", "--scene", "scenes/drop.py")[0] == 0


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[: len(data) // 2], "cut short or damaged"),
        (lambda data: b"", "not a recording"),
        (lambda data: b"\x89PNG\r\n\x1a\n\xff", "not a recording"),
        (lambda data: b'{"format": "physics-sandbox export"}', "not a recording"),
        (lambda data: b"[" * 100_000, "not a recording"),
        (lambda data: data.replace(b'"version": 2', b'"version": 3'), "format version 3"),
        (lambda data: data.replace(b'"seed"', b'"sede"'), "lacks 'seed'"),
        (lambda data: data.replace(b'"steps": 90', b'"steps": 91'), "92 fingerprints"),
        (lambda data: data.replace(b'"space"', b'"spade"'), "'spade' is not a key"),
        (lambda data: data.replace(b'"box","points', b'"bomb","points'), "tool"),
    ],
)
def test_a_damaged_or_foreign_file_gets_a_clear_error(recorded, call, damage, message):
    recorded[0].write_bytes(damage(recorded[0].read_bytes()))
    code, out, err = call("replay", "run.json")
    assert (code, out) == (2, "")
    assert "run.json" in err
    assert message in err


def test_a_failed_save_leaves_the_old_file_whole(recorded, monkeypatch):
    file, runner = recorded
    before = file.read_bytes()

    def half(path, text, **options):
        path.write_bytes(text[:20].encode())
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_text", half)
    with pytest.raises(OSError, match="No space"):
        runner.save_recording(file)
    assert (file.read_bytes(), sorted(path.name for path in file.parent.iterdir())) == (before, ["run.json", "scenes"])


def test_a_recording_of_a_failure_fails_in_the_same_way(write_scene, call):
    write_scene(("self.presses += ", "self.presses += 1 // (not self.input.held('x')) * "))
    runner = Runner("drop")
    assert [runner.step(Input(keys)) for keys in ([], [], ["x"])] == [True, True, False]
    runner.save_recording("bug.json")
    code, _, err = call("replay", "bug.json")
    assert (code, f"{runner.error} (in step 3)" in err) == (1, True)
