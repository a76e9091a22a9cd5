"""Tests of the tables, videos and sweeps that the command line writes."""

import csv
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pygame
import pytest
from PIL import Image

from sandbox import Input, Runner, sweep
from sandbox.render.video import Video

SHOT = """
from sandbox import Circle, Scene, tunable


class Shot(Scene):
    speed = tunable(1.0, 0, 50)
    count = tunable(1, 1, 9)

    def build(self):
        self.ball = self.world.add_body(Circle(0.5), velocity=(self.speed, 0), gravity_scale=0, color="#ff0000")
        self.camera.frame((-1, -1), (3, 1))

    def update(self):
        assert self.speed != 13, "unlucky"
        if self.input.pressed("space"):
            self.ball.velocity *= 2
        self.plot("=distance", self.ball.position.x * self.count)
"""


@pytest.fixture(autouse=True)
def shot(write_scene):
    return write_scene(name="shot", source=SHOT)


def table(file):
    with open(file, newline="", encoding="utf-8") as stream:
        return list(csv.DictReader(stream))


def test_csv_has_a_row_for_each_step_and_keeps_formulas_as_text(call):
    assert call("run", "shot", "--steps", "30", "--set", "speed=3", "--csv", "run.csv")[0] == 0
    rows = table("run.csv")
    assert [row["step"] for row in rows] == [str(step) for step in range(31)]
    assert [float(rows[30][name]) for name in ("time", "ball.x", "ball.vx")] == pytest.approx([0.5, 1.5, 3])
    assert (rows[0]["'=distance"], float(rows[30]["'=distance"])) == ("", pytest.approx(1.45))


def test_csv_follows_bodies_that_come_and_go(write_scene, call, monkeypatch):
    spawn = "[old.remove() for old in self.world.bodies[3:]]; self.world.add_body(Circle(1), position=(9, 9), tag='=x')"
    write_scene(("self.presses += ", f"{spawn}; self.presses += "))
    monkeypatch.setattr("sandbox.play.measure.sheet.MAX_BODIES", 4)
    code, _, err = call("run", "drop", "--steps", "3", "--csv", "run.csv")
    cells = [[row[name] for row in table("run.csv")] for name in ("'=x body 4.x", "'=x body 4 #2.x")]
    assert (code, cells) == (0, [["", "9.0", "", ""], ["", "", "9.0", ""]])
    assert "bodies only" in err


def red_middle(picture):
    pixels = np.asarray(picture.convert("RGB"), int)
    return np.argwhere((pixels[..., 0] > 200) & (pixels[..., 1] < 60))[:, 1].mean()


def test_gif_shows_the_run_in_real_time(call):
    assert call("run", "shot", "--steps", "60", "--video", "run.gif", "--size", "200x100")[0] == 0
    with Image.open("run.gif") as gif:
        assert (gif.size, gif.n_frames, gif.info["duration"], gif.info["loop"]) == ((200, 100), 26, 40, 0)
        for frame in (0, 11, 25):
            gif.seek(frame)
            assert red_middle(gif) == pytest.approx(50 + 50 * frame / 25, abs=1.5)


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")
def test_mp4_shows_every_step_even_at_an_odd_size(call):
    assert call("run", "shot", "--steps", "30", "--video", "run.mp4", "--size", "201x101")[0] == 0
    command = ["ffmpeg", "-v", "error", "-i", "run.mp4", "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
    frames = np.frombuffer(subprocess.check_output(command), np.uint8).reshape(31, 102, 202, 3)
    assert red_middle(Image.fromarray(frames[30])) == pytest.approx(75, abs=2)


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")
def test_mp4_is_written_and_tagged_as_bt709(tmp_path):
    colors = np.array([(255, 0, 0), (0, 255, 0), (0, 0, 255), (88, 183, 245), (18, 21, 28), (255, 255, 255)])
    stripes = pygame.surfarray.make_surface(np.tile(colors.repeat(32, axis=0)[:, None], (1, 32, 1)))
    video = Video(tmp_path / "stripes.mp4", stripes.size)
    video.add(stripes)
    video.finish()

    def middles(pixel_format):
        command = ["ffmpeg", "-v", "error", "-i", video.file, "-f", "rawvideo", "-pix_fmt", pixel_format, "-"]
        samples = np.frombuffer(subprocess.check_output(command), np.uint8)
        return samples.reshape(32, 192, 3)[16, 16::32] if pixel_format == "rgb24" else samples[16:192:32]

    streams = subprocess.check_output(["ffprobe", "-v", "error", "-show_streams", video.file], text=True).split()
    assert {"color_space=bt709", "color_primaries=bt709", "color_transfer=bt709", "color_range=tv"} <= {*streams}
    assert middles("yuv420p") == pytest.approx(16 + 219 * colors @ (0.2126, 0.7152, 0.0722) / 255, abs=1.5)
    assert middles("rgb24") == pytest.approx(colors, abs=3)


@pytest.mark.skipif(sys.platform == "win32", reason="its stand-in for ffmpeg is a shell script")
def test_a_video_that_cannot_be_made_says_why_and_leaves_no_file(call, monkeypatch, tmp_path):
    assert call("run", "shot", "--set", "speed=13", "--video", "run.gif", "--csv", "run.csv")[0] == 1
    assert "must end in .gif or .mp4" in call("run", "shot", "--video", "run.avi")[2]
    monkeypatch.setenv("PATH", str(tmp_path / "scenes"))
    assert "needs ffmpeg" in call("run", "shot", "--video", "run.mp4")[2]
    (tmp_path / "scenes/ffmpeg").write_text("#!/bin/sh\necho no such encoder >&2; exit 1")
    (tmp_path / "scenes/ffmpeg").chmod(0o755)
    code, _, err = call("run", "shot", "--steps", "50", "--video", "run.mp4")
    assert (code, "ffmpeg failed: no such encoder" in err) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["scenes"]


def test_sweep_runs_a_grid_across_processes_and_reports_the_run_that_fails(call):
    code, _, err = call("sweep", "shot", "--vary", "speed=11:13:3", "--vary", "count=1,2", "--steps", "61")
    rows = table("shot-sweep.csv")
    assert [(row["speed"], row["count"]) for row in rows] == [(f"{x}.0", n) for x in (11, 12, 13) for n in "12"]
    assert [float(row["'=distance"]) for row in rows[:4]] == pytest.approx([11, 22, 12, 24], 1e-5)
    assert [row["error"] for row in rows[3:5]] == ["", "shot.py line 13: AssertionError: unlucky"]
    assert (code, "2 of them failed" in err) == (1, True)
    with Image.open("shot-sweep.png") as picture:
        assert len(picture.getcolors(1 << 20)) > 100


@pytest.mark.parametrize(
    ("vary", "message"),
    [
        ("sped=1:2:3", 'did you mean "speed"'),
        ("speed=1:2", "LOW:HIGH:COUNT"),
        ("speed=1:99:3", "at most 50"),
        ("speed=1:2:0", "count for speed"),
        ("speed=1:2:x", "count for speed"),
        ("world.sleep=on:off:2", "list its values"),
    ],
)
def test_a_wrong_sweep_is_refused(call, vary, message):
    code, _, err = call("sweep", "shot", "--vary", vary)
    assert (code, message in err) == (2, True)


def test_sweep_takes_any_executor_and_a_recordings_inputs():
    runner, shares = Runner("shot", values={"count": 3}), []
    assert all(runner.step(Input(["space"] * (step == 30))) for step in range(61))
    runner.save_recording("run.json")
    with ThreadPoolExecutor(2) as pool:
        trials = sweep("shot", {"speed": np.arange(1, 4)}, recording="run.json", executor=pool, progress=shares.append)
    assert [trial.plots["=distance"][-1] for trial in trials] == pytest.approx([4.5, 9, 13.5], 1e-5)
    assert (shares[-1], trials[0].times[-1]) == (1, pytest.approx(61 / 60))
    alone = sweep("shot", {"speed": [3]}, recording="run.json")[0]
    assert alone.plots["=distance"][1:].tolist() == trials[2].plots["=distance"][1:].tolist()


def test_a_scene_that_plots_nothing_is_swept_by_its_energy(write_scene):
    write_scene()
    light, heavy = (trial.plots["Energy, J"][0] for trial in sweep("drop", {"mass": [1, 3]}, steps=2))
    assert heavy - light == pytest.approx(2 * 9.81 * 0.25)


def test_a_swept_run_ends_where_its_scene_restarts(write_scene):
    write_scene(
        ("        self.plot(", "        self.ball.position.x > 0.99 and self.restart()\n        self.plot("),
        source=SHOT,
    )
    slow, fast = sweep("drop", {"speed": [0.5, 6]}, steps=60)
    assert (len(slow.times), len(fast.times), fast.plots["=distance"][-1]) == (61, 12, pytest.approx(1))


@pytest.mark.parametrize("values", ["0,-3:0,-9:2", "0,-3;0,-9"])
def test_gravity_can_be_swept(call, values, monkeypatch):
    monkeypatch.setattr("sandbox.cli.sweep.ProcessPoolExecutor", lambda *options: ThreadPoolExecutor(1))
    assert call("sweep", "shot", "--vary", f"world.gravity={values}", "--steps", "2")[0] == 0
    assert [row["world.gravity"] for row in table("shot-sweep.csv")] == ["(0, -3)", "(0, -9)"]


def test_no_output_takes_the_place_of_code_or_of_another(call, shot):
    assert "never overwritten" in call("run", "shot", "--csv", str(shot))[2]
    assert "two outputs" in call("run", "shot", "--csv", "a.png", "--png", "./a.png")[2]
    assert (call("export", "shot", "-o", "copy.py")[0], Runner("copy.py").error) == (0, None)
