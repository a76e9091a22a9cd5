"""Tests of the command line."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pygame
import pytest

from sandbox import Input, Runner
from sandbox.play.runner.internals import time_control_of


def test_list_shows_bundled_own_and_broken_scenes(write_scene, call):
    write_scene()
    write_scene(name="bad", source="import nothing_of_the_kind")
    code, out, _ = call("list")
    lines = dict(line.split(maxsplit=1) for line in out.splitlines())
    assert (code, list(lines)[:3], lines["drop"]) == (0, ["rope_bridge", "ball_pit", "cloth"], "A ball and a box.")
    assert lines["bad"].startswith("broken: bad.py line 1: ModuleNotFoundError")


def test_run_prints_json_that_matches_the_runner(write_scene, call):
    write_scene(("self.masses.append", "print"))
    sets = ("--set", "count=3", "--set", "world.gravity=0,-2")
    code, out, _ = call("run", "drop", "--steps", "30", *sets, "--json")
    runner, result = Runner("drop", values={"count": 3, "world.gravity": (0, -2)}), json.loads(out)
    assert all(runner.step() for _ in range(30))
    assert (code, result["bodies"], result["hash"]) == (0, 5, runner.world.state_hash())


def test_run_saves_a_picture_with_gizmos(write_scene, call):
    file = str(write_scene())
    assert call("run", file, "--steps", "9", "--png", "a.png", "--size", "400x300")[0] == 0
    assert call("run", file, "--steps", "9", "--png", "b.png", "--size", "400x300", "--gizmos", "all")[0] == 0
    assert pygame.image.load("a.png").get_size() == (400, 300)
    assert Path("a.png").read_bytes() != Path("b.png").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "dorp"], 'did you mean "drop"'),
        (["play", "missing.py"], 'no scene file "missing.py"'),
        (["run", "drop", "--set", "mas=1"], 'did you mean "mass"'),
        (["run", "drop", "--set", "mass=nan"], "mass must be finite"),
        (["run", "drop", "--set", "mass"], "KEY=VALUE"),
        (["run", "drop", "--steps", "-1"], "whole number"),
        (["run", "drop", "--png", "a.png", "--gizmos", "velocity"], 'did you mean "velocities"'),
        (["run", "drop", "--steps", "0", "--png", "scenes/drop.py/a.png"], "cannot write"),
        (["--scenes", "nowhere", "list"], "no folder 'nowhere'"),
    ],
)
def test_wrong_call_exits_2(write_scene, call, arguments, message):
    write_scene()
    code, _, err = call(*arguments)
    assert code == 2
    assert message in err


def test_failing_scene_exits_1(write_scene, call):
    write_scene(("self.presses +=", "1 / (self.time < 0.1); self.presses +="))
    code, _, err = call("run", "drop")
    assert code == 1
    assert "drop.py line 24: ZeroDivisionError" in err


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize("program", [["-m", "sandbox"], [str(Path(__file__).parents[2] / "run_sandbox.py")]])
def test_with_no_display_it_says_so_and_points_to_run(program):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER", "XDG_RUNTIME_DIR")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    done = subprocess.run([sys.executable, *program], env=environment, capture_output=True, text=True, timeout=60)
    assert done.returncode == 2
    assert "no display" in done.stderr
    assert "sandbox run" in done.stderr


@pytest.mark.parametrize("name", ["my_game", "box", "2 fast.py", "deep/er/jeu_d_été"])
def test_new_writes_a_scene_that_plays_and_never_overwrites(name, write_scene, call):
    code, out, _ = call("new", name)
    file = Path(out.split("Wrote ")[1].split(". Open")[0])
    runner = Runner(file)
    assert all(runner.step(Input(["right"])) for _ in range(150))
    assert (code, runner.scene.hits > 0, runner.hints) == (0, True, ())
    assert any(str(runner.scene.hits) in command.text for command in time_control_of(runner).draw())
    file.write_text("mine")
    code, _, err = call("new", name)
    assert (code, "exists already" in err, file.read_text()) == (2, True, "mine")


@pytest.mark.parametrize("name", ["", "_hidden", "a:b", ".."])
def test_new_refuses_a_name_that_would_not_be_listed(name, write_scene, call):
    assert (call("new", name)[0], list(Path().rglob("*.py"))) == (2, [])
