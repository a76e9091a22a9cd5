"""Tests of `run` and `export` with `--recording`."""

import json

import pytest

from sandbox import Input, Runner

PUSHING = (
    ("    count =", "    uses_keys = ('q',)\n    count ="),
    ("self.presses += ", "self.box.position += (self.input.player(1).held('q') / self.mass, 0); self.presses += "),
)


@pytest.fixture
def recorded(write_scene):
    """Return a runner whose run is in try.json. The box is moved by half a metre in each of three steps."""
    runner = Runner(write_scene(*PUSHING), values={"mass": 2.0}, seed=4)
    for step in range(10):
        runner.step(Input(["q"] * (step < 3)))
    runner.save_recording("try.json")
    return runner


@pytest.mark.parametrize("steps", [None, 2, 15])
def test_run_follows_the_recording_and_then_goes_on_without_input(call, recorded, steps):
    code, out, err = call("run", "drop", "--recording", "try.json", "--json", *(["--steps", str(steps)] * bool(steps)))
    for _ in range(5):
        recorded.step()
    recorded.seek(steps or 10)
    assert (code, err, json.loads(out)["steps"], json.loads(out)["hash"]) == (
        0,
        "",
        steps or 10,
        recorded.world.state_hash(),
    )


@pytest.mark.parametrize(("settings", "x"), [((), -2.5), (("--set", "mass=4"), -3.25)])
def test_export_gives_the_world_at_the_end_of_the_recording(call, recorded, settings, x):
    code, out, err = call("export", "drop", "--recording", "try.json", *settings)
    box = next(body for body in json.loads(out)["bodies"] if body["name"] == "box")
    assert (code, err, box["position"][0]) == (0, "", pytest.approx(x, abs=1e-3))


@pytest.mark.parametrize("command", ["run", "export"])
def test_a_recording_that_is_missing_or_does_not_fit_is_named(call, recorded, write_scene, command):
    code, _, err = call(command, "drop", "--recording", "none.json")
    assert (code, "cannot read none.json" in err) == (2, True)
    write_scene(name="other")
    code, _, err = call(command, "other", "--recording", "try.json")
    assert (code, "a recording of 'drop'" in err, "parts from the recording at step 1" in err) == (0, True, True)
