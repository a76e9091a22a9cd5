"""Tests of rewinding, What if, the inspector, hints and the Share page, driven by real events."""

import csv
import json
import sys
import time

import numpy as np
import pygame
import pytest
from PIL import Image

from sandbox import Runner
from sandbox.play.history.recording import read_recording
from sandbox.play.runner.internals import time_control_of
from sandbox.render.base.theme import WORLD, rgb


@pytest.fixture
def playing(driver, write_scene):
    driver.file = write_scene(("self.presses += ", "self.plot('height', self.balls[0].position.y); self.presses += "))
    return driver.open(driver.file).frames(60)


def scrub(driver, *shares):
    """Drag the mouse through these fractions of the timeline's track.

    The track runs from x = 107 to x = 976 pixels, level with the What if switch.
    """
    y = driver.place_of("What if").y
    driver.move((107 + 869 * shares[0], y)).button(True).frames()
    for share in shares[1:]:
        driver.move((107 + 869 * share, y)).frames()
    return driver.button(False).frames(2)


def enter(driver, label, text, across=170):
    return driver.click(label, (across, 0)).type(text).key(pygame.K_RETURN).frames(3)


def test_scrubbing_stepping_and_playing_on(playing):
    runner, end = playing.runner, playing.key(pygame.K_p).frames().runner.end
    last = runner.world.state_hash()
    assert (scrub(playing, 0.9, 0.2, 0.5).runner.steps, playing.viewport.pacing.paused) == (round(end / 2), True)
    assert playing.key(pygame.K_COMMA).key(pygame.K_COMMA).frames(2).runner.steps == round(end / 2) - 2
    assert (playing.key(pygame.K_PERIOD).frames().runner.steps, runner.end) == (round(end / 2) - 1, end)
    playing.key(pygame.K_RETURN).frames(60)
    assert (runner.steps, runner.world.state_hash(), playing.viewport.pacing.paused) == (end, last, True)
    scrub(playing, 0).key(pygame.K_COMMA).frames().key(pygame.K_p).frames(5)
    assert runner.steps == runner.end < 7


def test_what_if_draws_the_run_before_a_whole_drag_as_a_ghost(playing):
    runner, end = playing.runner, playing.key(pygame.K_p).frames().runner.end
    before = runner.scene.balls[0].position
    scrub(playing, 0.25).key(pygame.K_m).key(pygame.K_i).frames(2)
    assert (runner.steps, time_control_of(runner).timeline.mark) == (end, round(end / 4))
    track = playing.place_of("Gravity, sideways") + (120, 20)
    playing.move(track).button(True).frames()
    for shift in (20, 40, 60):
        playing.move(track + (shift, 0)).frames(2)
    playing.button(False).frames(2)
    assert (runner.steps, runner.scene.balls[0].position.x > 2) == (end, True)
    assert time_control_of(runner).what_if.ghost.world[runner.scene.balls[0]].position == before
    pixel = playing.viewport.view.to_pixels(np.array([before]))[0].astype(int).tolist()
    assert playing.viewport.picture.surface.get_at(pixel)[:3] == rgb(WORLD["ghost"])


def test_a_long_replay_shows_progress_and_the_window_answers(playing, monkeypatch):
    monkeypatch.setattr("sandbox.app.viewport.viewport.STEPPING_BUDGET", 0)  # The app then takes one step a frame.
    playing.key(pygame.K_i).frames(30)
    assert "Replaying: 4" in playing.screen
    assert playing.key(pygame.K_1).frames().viewport.gizmos == {"velocities"}
    assert "Replaying" not in playing.frames(35).screen
    assert playing.runner.steps == playing.runner.end


def test_a_clicked_body_can_be_read_edited_plotted_and_trailed(playing):
    runner, probes = playing.runner, playing.app.play_screen.probes
    playing.key(pygame.K_p).point_at((-4, 0.25)).button(True).button(False).frames(2)
    assert "box body" in playing.screen
    playing.click("Speed", (232, 0)).click("Trail")
    enter(playing, "Velocity y", "4")
    assert runner.scene.box.velocity.y == 4
    start = runner.steps
    playing.key(pygame.K_p).frames(20)
    speeds = probes.curves("box: speed, m/s", start + 1, runner.steps)["box: speed, m/s"]
    assert speeds == pytest.approx(4 - 9.81 * np.arange(1, len(speeds) + 1) / 60, abs=1e-3)
    assert probes.trails()[0][-1, 1] == runner.scene.box.position.y
    assert "positive" in enter(playing, "Mass", "-1").screen
    assert "use a point for decimals" in enter(playing, "Mass", "1,5").screen
    runner.restart()
    assert playing.frames(2).app.play_screen.inspector.subject.thing == runner.scene.box


def test_a_bodys_contacts_and_joints_are_listed_and_lead_on(driver, write_scene):
    hung = "self.rod = self.world.add_rod(None, self.balls[0], anchor_a=(0, 6)); self.masses, "
    driver.open(write_scene(("self.masses, ", hung)), mass=2).frames(20)
    pygame.display.set_mode((1280, 1000))
    driver.key(pygame.K_p).frames(2).point_at((-4, 0.25)).button(True).button(False).frames(2)
    assert "CONTACTS body 1 9.81 N body 1 9.81 N" in driver.screen
    driver.point_at((0, 3)).move(np.add(driver.mouse, (0, 12))).button(True).button(False).frames(2)
    assert "JOINTS rod 2.77 N" in driver.screen
    enter(driver.click("rod", (5, 0)), "Length", "2")
    assert driver.key(pygame.K_p).frames(60).scene.balls[0].position.y == pytest.approx(4, abs=0.01)
    driver.scene.rod.remove()
    assert "rod is not in the world" in driver.frames().screen


def test_plots_of_the_scene_of_energy_and_of_time_go_into_a_csv(playing, tmp_path):
    assert "height" in playing.screen
    playing.click("Inspect").click("Energy, J", (5, 0)).click("Time per phase, ms", (5, 0))
    while time_control_of(playing.runner).goal is not None:
        playing.frames()
    playing.frames(5)
    playing.key(pygame.K_p).click("Share").click("Export the plots")
    with next(tmp_path.glob("exports/drop-*.csv")).open(encoding="utf-8") as stream:
        rows = list(csv.DictReader(stream))
    assert len(rows) == playing.runner.steps + 1
    assert float(rows[5]["Energy, J"]) == pytest.approx(float(rows[0]["Energy, J"]), rel=1e-3)
    assert float(rows[-1]["Energy, J"]) == playing.runner.world.energy()
    assert float(rows[-1]["solve, ms"]) > 0
    assert float(rows[31]["height"]) == pytest.approx(3 - 9.81 / 8, abs=0.01)


def test_a_hint_is_shown_once_and_a_click_dismisses_it(driver, write_scene):
    driver.open(write_scene(("Circle(0.3)", "Circle(50)"))).frames()
    assert "Units are metres" in driver.screen
    assert "Units are metres" not in driver.click("Hint").key(pygame.K_r).frames(3).screen


def test_what_is_built_with_the_mouse_is_kept_as_a_scene_and_as_json(playing, tmp_path):
    playing.runner.use("circle", (6, 6), (7, 6))
    playing.click("Share").click("Save as a scene").click("Save as a scene").click("Export the world")
    assert sorted(path.name for path in tmp_path.glob("scenes/*")) == ["drop.py", "drop_2.py", "drop_3.py"]
    assert Runner("drop_2").world.bodies[-1].shapes[0].radius == 1
    assert len(json.loads(next(tmp_path.glob("exports/*.json")).read_text())["bodies"]) == 4


def test_a_key_records_a_clip_and_leaving_finishes_it(playing, tmp_path):
    assert "Recording a clip" in playing.key(pygame.K_v).frames(24).screen
    playing.key(pygame.K_v).frames().key(pygame.K_v).frames(12).key(pygame.K_ESCAPE).frames()
    lengths = []
    for file in sorted(tmp_path.glob("screenshots/*")):
        with Image.open(file) as clip:
            lengths.append(clip.n_frames)
    assert lengths == [pytest.approx(10.5, abs=0.5), pytest.approx(6, abs=1)]


def test_the_sign_of_a_clip_is_under_the_game_and_hides_no_score(playing):
    (place,) = (at for text, at in playing.key(pygame.K_v).frames(2).texts if "Recording a clip" in text)
    assert place[1] > playing.viewport.box.bottom
    assert "Recording a clip" not in playing.key(pygame.K_v).frames(2).screen


def test_a_recording_is_saved_by_a_key_shown_and_says_where_it_parts(playing, write_scene, tmp_path):
    playing.key(pygame.K_p).key(pygame.K_F5).frames()
    recording, last = read_recording(next(tmp_path.glob("recordings/*.json"))), playing.runner.world.state_hash()
    playing.open(playing.file, recording).frames(70)
    assert (playing.runner.world.state_hash(), "parts" in playing.screen) == (last, False)
    playing.open(write_scene(("3 + k", "4 + k")), recording).frames(70)
    assert (playing.runner.steps, "parts from the recording at step 0" in playing.screen) == (recording.log.end, True)
    playing.open(playing.file, recording._replace(engine="0.1.0")).frames(70)
    assert (playing.runner.steps, playing.screen.count("version 0.1.0, and this is")) == (recording.log.end, 1)
    assert "edited" not in playing.screen


def test_a_folder_that_cannot_be_written_gets_a_message(playing, tmp_path):
    for name in ("recordings", "screenshots"):
        (tmp_path / name).write_text("in the way")
    assert "Not saved" in playing.key(pygame.K_F5).frames().screen
    assert "Not saved" in playing.frames(250).key(pygame.K_v).frames(3).key(pygame.K_v).frames().screen


def test_a_key_opens_the_source_in_the_users_editor(playing, monkeypatch, tmp_path):
    monkeypatch.setenv("VISUAL", f'"{sys.executable}" -c "import shutil, sys; shutil.copy(sys.argv[1], \'opened\')"')
    playing.key(pygame.K_e).frames()
    deadline = time.monotonic() + 30
    while not (tmp_path / "opened").exists() and time.monotonic() < deadline:
        time.sleep(0.01)
    assert (tmp_path / "opened").exists()
    monkeypatch.setenv("VISUAL", "no-such-editor")
    assert "set VISUAL or EDITOR" in playing.key(pygame.K_e).frames().screen


def test_the_timeline_drags_back_into_the_run_before_a_restart_and_out_again(playing):
    runner, first = playing.runner, playing.runner.scene
    playing.key(pygame.K_r).frames(60).key(pygame.K_p).frames()
    second, end = runner.scene, runner.end
    assert (scrub(playing, 0.9, 0.245).runner.scene, runner.steps) == (first, pytest.approx(30, abs=1))
    assert (scrub(playing, 0.1, 0.4, 1).runner.scene, runner.steps) == (second, end)
    scrub(playing, 0.51).key(pygame.K_COMMA).frames(2)
    assert (runner.scene, runner.steps) == (first, runner.end)


def test_the_timeline_has_ticks_and_names_its_marks(playing):
    playing.runner.set(mass=3)
    playing.frames(60).key(pygame.K_p).frames()
    assert "1 s" in playing.screen
    assert "Set mass to 3" in playing.move((107 + 869 / 2, playing.place_of("What if").y)).frames(30).screen


def test_the_pin_keeps_a_run_as_the_baseline(playing):
    time = time_control_of(playing.runner)
    playing.key(pygame.K_i).frames(3).click("What if", (-28, 0)).frames()
    pinned = time.ghost
    for mass in (2, 3):
        playing.runner.set(mass=mass)
        playing.frames(3)
    assert time.ghost is pinned
    assert "The baseline has mass 1.0" in playing.frames(30).screen
