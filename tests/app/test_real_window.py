"""Tests of the whole program, in a real window on a virtual screen, driven by real mouse and keyboard events."""

import contextlib
import os
import shutil
import subprocess
import sys
import time

import pytest

SCENE = '''
from pathlib import Path
from sandbox import Box, Scene, tunable

class Reporter(Scene):
    """It writes down what happens to it."""

    word = tunable(1)

    def build(self):
        self.box = self.world.add_body(Box(4, 4), gravity_scale=0)
        self.camera.frame((-5, -5), (5, 5))

    def update(self):
        Path("draft").write_text(f"word {self.word}, {'moved' if self.box.position.x > 1 else 'still'}")
        Path("draft").replace("report")
'''


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


@contextlib.contextmanager
def running(*command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@pytest.mark.skipif(not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool")
def test_pick_a_scene_drag_a_box_and_edit_a_value(write_scene, tmp_path):
    file, report = write_scene(name="reporter", source=SCENE), tmp_path / "report"
    # By default the X server resets when its only client, xdotool, exits, and refuses an app that connects just then.
    screen = ("Xvfb", "-noreset", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1280x720x24")
    with running(*screen, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        environment = os.environ | {"DISPLAY": f":{server.stdout.readline().strip()}", "SDL_VIDEODRIVER": "x11"}

        def xdotool(*words):
            return subprocess.run(["xdotool", *words], env=environment, capture_output=True, text=True).stdout.strip()

        with running(sys.executable, "-m", "sandbox", env=environment) as app:
            window = wait_for(lambda: xdotool("search", "--onlyvisible", "--pid", str(app.pid)))
            xdotool("mousemove", "5", "5", "windowfocus", "--sync", window, "sleep", "0.5", "type", "reporter")
            xdotool("key", "Return")
            wait_for(lambda: report.exists() and report.read_text() == "word 1, still")
            xdotool("mousemove", "504", "350", "mousedown", "1", "sleep", "0.2", "mousemove", "800", "350")
            wait_for(lambda: report.read_text() == "word 1, moved")
            file.with_suffix(".toml").write_text("word = 2")
            wait_for(lambda: report.read_text() == "word 2, moved")
            xdotool("mouseup", "1", "key", "F12")
            wait_for(lambda: list(tmp_path.glob("screenshots/reporter-*.png")))
            app.terminate()
            assert app.wait(30) == 0
