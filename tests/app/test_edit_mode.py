"""Tests of Edit mode, driven by the events that a user makes."""

import json
from pathlib import Path

import numpy as np
import pygame
import pytest

from sandbox.app.editing.marks import limit_lines
from sandbox.play.editor.scene_copies import create_scene
from sandbox.play.loading.catalog import find_scene
from sandbox.play.loading.level_file import level_text
from sandbox.play.resources import ASSETS
from sandbox.play.runner.internals import time_control_of
from sandbox.render.base.theme import WORLD, rgb
from tests.setups import run

CTRL = pygame.KMOD_LCTRL


@pytest.fixture
def blank(driver, write_scene):
    """Return the driver, editing a scene that has only a floor."""
    create_scene(file := Path("scenes/blank.py").resolve())
    return driver.open(file).key(pygame.K_F2).frames(2)


def use(driver, key, *points):
    return driver.key(ord(key)).drag(*points)


def click_row(driver, label):
    """Click the right end of a row of the inspector, where its switch, its field or its next choice is."""
    return (
        driver.move((pygame.display.get_surface().width - 28, driver.place_of(label).y))
        .button(True)
        .button(False)
        .frames(2)
    )


def saved(name="blank"):
    return json.loads(Path(f"scenes/{name}.level.json").read_text(encoding="utf-8"))


def last_body(driver):
    return driver.editor.document.bodies[-1]


def test_a_car_is_built_driven_saved_and_edited_again(driver, write_scene):
    driver.open().click("New scene").type("my car").key(pygame.K_RETURN).frames(3)
    use(driver, "t", *((x, 0.4 - 0.4 * np.cos(x)) for x in np.linspace(0, 9, 12)))
    use(driver, "u", (-8, 0.75), (-5, 1.5))
    click_row(driver, "Camera follows")
    for x in (-7.5, -5.5):
        use(driver, "o", (x, 0.5), (x + 0.5, 0.5))
        use(driver, "w", (x, 0.9))
        click_row(click_row(driver, "Motor"), "Forward key").click("Right")
    built = driver.editor.document
    driver.key(pygame.K_z, CTRL).key(pygame.K_z, CTRL).frames()
    assert "motor_speed" not in driver.editor.document.joints[1].options
    assert driver.key(pygame.K_y, CTRL).key(pygame.K_z, CTRL | pygame.KMOD_LSHIFT).frames().editor.document is built

    chassis = driver.click("Play").frames(30).runner.world.bodies[2]
    assert chassis.position.x == pytest.approx(-6.5, abs=0.01)
    driver.post(pygame.KEYDOWN, key=pygame.K_RIGHT).frames(45, 1 / 15).post(pygame.KEYUP, key=pygame.K_RIGHT)
    assert chassis.position.x > 3
    assert driver.viewport.view.center.x == pytest.approx(chassis.position.x, abs=2)
    assert driver.key(pygame.K_r).frames(1, 0).runner.world.bodies[2].position.x == -6.5

    assert "Unsaved" in driver.screen
    assert "Unsaved" not in driver.key(pygame.K_s, CTRL).frames(2).screen
    assert not driver.post(pygame.QUIT).frames().app.running
    driver.open(find_scene("my_car")).key(pygame.K_F2).frames(2)
    assert driver.editor.document == built
    driver.drag((-6.5, 1.25), (-6, 2), (-4.5, 3.25)).key(pygame.K_s, CTRL).frames()
    assert [body["position"] for body in saved("my_car")["bodies"][2:]] == [[-4.5, 3.125], [-5.5, 2.5], [-3.5, 2.5]]


def test_moving_a_ledge_replays_the_last_jump_over_it_and_saves_as_a_copy(driver, write_scene):
    driver.open(find_scene("platformer")).frames(10).post(pygame.KEYDOWN, key=pygame.K_SPACE).frames(30, 1 / 30)
    landed = driver.scene.hero.position.y
    driver.post(pygame.KEYUP, key=pygame.K_SPACE).key(pygame.K_F2).frames(2)
    assert "comes from the scene's code" in driver.drag((8, 1)).screen
    driver.drag((4.5, 3.9), (4.5, 3.5), (4.5, 3))
    while not driver.frames(1, 1).app.scene.session.is_settled:
        pass
    assert driver.scene.hero.position.y == pytest.approx(landed - 1, abs=0.02)
    assert time_control_of(driver.runner).ghost.paths.lines().ends[:, 1].max() > landed
    driver.key(pygame.K_s, CTRL).frames(2).key(pygame.K_RETURN).frames(3)
    assert (driver.app.scene.file.name, driver.app.scene.is_editing, driver.runner.error) == (
        "my_platformer.py",
        True,
        None,
    )
    assert (driver.scene.level["low ledge"].position.y, driver.runner.hints) == (2.875, ())


def test_handles_turn_and_resize_with_snapping_and_show_sizes(blank):
    use(blank, "u", (0.03, 2.04), (1.97, 3.06)).key(pygame.K_ESCAPE).frames()
    assert (last_body(blank).position, last_body(blank).shapes[0].options) == ([1, 2.5], {"width": 2, "height": 1})
    stage = blank.app.scene.edit_screen.stage
    corner = stage.side_handle(stage.selected.frame, (1, 1))
    blank.point_at(corner).button(True).frames().point_at(corner + (1, 1)).frames(2)
    assert "3 \u00d7 2 m" in blank.screen
    blank.button(False).frames().drag(stage.turn_handle(stage.selected.frame), (0, 5), (-0.4, 5))
    assert (last_body(blank).position, last_body(blank).angle) == ([1.5, 3], pytest.approx(np.pi / 4))
    assert [entry.label for entry in blank.editor.done] == ["Add a box", "Resize", "Turn"]


def test_selecting_and_changing_several_things(blank):
    for x in (0, 3, 6):
        use(blank, "o", (x, 3), (x + 1, 3))
    blank.key(pygame.K_ESCAPE).drag((-2, 5), (2, 2), (4.5, 1))
    assert "2 bodies" in blank.screen
    blank.post(pygame.KEYDOWN, key=pygame.K_LSHIFT, mod=pygame.KMOD_LSHIFT).drag((6, 3)).drag((0, 3))
    blank.post(pygame.KEYUP, key=pygame.K_LSHIFT, mod=0)
    click_row(blank, "Tag").type("ball").key(pygame.K_RETURN).frames(2)
    assert [body.options.get("tag") for body in blank.editor.document.bodies] == [None, None, "ball", "ball"]
    assert "friction must" in click_row(blank, "Friction").type("-1").key(pygame.K_RETURN).frames(2).screen.lower()
    assert len(blank.key(pygame.K_a, CTRL).frames().editor.selection) == 4
    blank.click("Level").click("ball").point_at((3, 3)).button(True, 3).button(False, 3).frames(2).click("Delete")
    assert len(blank.editor.document.bodies) == 2


def test_what_is_copied_can_be_pasted_into_another_scene(blank, write_scene):
    blank.point_at((0, 4)).post(pygame.DROPFILE, file=str(ASSETS / "sprites/crate.png")).frames()
    blank.key(pygame.K_c, CTRL).frames()
    blank.open(write_scene()).key(pygame.K_F2).frames(2).point_at((5, 5)).key(pygame.K_v, CTRL).frames()
    blank.key(pygame.K_F2).frames(1, 0)
    crate = blank.runner.world.bodies[0]
    assert (crate.position, crate.sprite.file.name) == (pytest.approx((5, 5), abs=0.3), "crate.png")


def test_escape_leaves_the_tool_first_and_then_asks_about_unsaved_work(blank):
    use(blank, "u", (0, 1), (1, 2))
    for _ in range(2):
        assert blank.key(pygame.K_ESCAPE).frames(2).app.question is None
    assert "Save your level?" in blank.key(pygame.K_ESCAPE).frames(2).screen
    assert blank.click("Cancel").app.scene is not None
    blank.post(pygame.QUIT).frames(2).key(pygame.K_RETURN).frames()
    assert (blank.app.running, len(saved()["bodies"])) == (False, 2)


def test_what_is_drawn_during_play_is_asked_about_and_kept_by_one_click(driver, write_scene):
    driver.open(write_scene()).key(pygame.K_p)
    use(driver, "u", (4, 4), (5, 5))
    assert "Keep what you drew?" in driver.key(pygame.K_r).frames(2).screen
    assert len(driver.key(pygame.K_r).frames(2).runner.world.bodies) == 3
    use(driver, "u", (4, 4), (5, 5)).click("Keep in level").key(pygame.K_r).frames(2)
    assert (driver.app.question, driver.runner.world.bodies[0].position) == (None, pytest.approx((4.5, 4.5)))
    driver.key(pygame.K_s, CTRL).frames()
    assert len(saved("drop")["bodies"]) == 1


@pytest.mark.parametrize(("answer", "bodies"), [("Restore", 2), ("Discard", 1)])
def test_unsaved_edits_are_offered_again_after_a_kill(blank, answer, bodies):
    file = use(blank, "u", (0, 1), (1, 2)).app.scene.file  # The app is then dropped, without a word.
    assert len(blank.open(file).frames().click(answer).runner.world.bodies) == bodies
    blank.key(pygame.K_s, CTRL).frames(2).post(pygame.QUIT).frames()
    assert (len(saved()["bodies"]), list(Path("unsaved").iterdir())) == (bodies, [])


@pytest.mark.parametrize("is_stopped", [False, True])
def test_a_large_edit_reaches_the_spare_copy_some_frames_later_or_when_the_app_stops(blank, is_stopped, monkeypatch):
    monkeypatch.setattr("sandbox.play.editor.recovery.MAX_NEW_LINES", 1)
    for x in range(3):
        use(blank, "u", (x, 1), (x + 0.5, 2))
    (copy,) = Path("unsaved").iterdir()
    before = copy.read_text()
    blank.key(pygame.K_a, CTRL).key(pygame.K_UP).frames()
    assert copy.read_text() == before
    moved, blank.app.running = blank.editor.document, not is_stopped
    blank.frames(1 if is_stopped else 3)
    assert copy.read_text() == level_text(moved) != before


def change_on_disk(driver):
    file = Path("scenes/blank.level.json")
    file.write_text(file.read_text().replace('"floor"', '"ground"'))
    return driver.frames(3)


def test_a_file_that_changes_on_disk_reloads(blank):
    assert change_on_disk(blank).editor.document.bodies[0].name == "ground"
    assert "Unsaved" not in blank.screen


@pytest.mark.parametrize(("answer", "names"), [("Keep my edits", ["floor", None]), ("Load the file", ["ground"])])
def test_the_user_chooses_between_unsaved_edits_and_a_changed_file(blank, answer, names):
    change_on_disk(use(blank, "u", (0, 1), (1, 2))).click(answer).key(pygame.K_s, CTRL).frames(2)
    assert [body.get("name") for body in saved()["bodies"]] == names


def test_edits_go_into_a_copy_if_the_file_has_been_damaged(blank):
    use(blank, "u", (0, 1), (1, 2))
    Path("scenes/blank.level.json").write_text("{,")
    assert "line 1, column 2" in blank.frames(2).screen
    blank.key(pygame.K_s, CTRL).frames(2).type("blank").key(pygame.K_RETURN).frames(2)
    assert 'There is a scene called "blank" already' in blank.screen
    blank.type("2").key(pygame.K_RETURN).frames(3)
    assert (len(saved("blank2")["bodies"]), Path("scenes/blank.level.json").read_text()) == (2, "{,")


def test_a_level_that_breaks_the_code_can_still_be_edited(driver, write_scene):
    driver.open(find_scene("platformer")).key(pygame.K_F2).frames(2).drag((2.5, 2.7)).key(pygame.K_DELETE).frames(3, 5)
    assert "'start' is not in the level" in driver.screen
    assert "not in the level" not in driver.key(pygame.K_z, CTRL).frames(3, 5).screen


def test_code_that_waits_for_a_marker_shows_what_it_has_made_so_far(driver, write_scene):
    file = write_scene(("self.masses, ", 'self.level.points("marker"); self.masses, '))
    assert "You can go on editing" in driver.open(file).key(pygame.K_F2).frames(2).screen
    assert "static" in driver.editor.preview.world.bodies.kind
    assert "You can go on editing" not in use(driver, "m", (0, 1)).frames(3, 5).screen


@pytest.fixture
def arm(blank):
    """Return the driver, with the motor of a hinge at (0, 3) selected. Its arm reaches 4 m to the right."""
    return click_row(use(use(blank, "u", (-0.5, 2.5), (4.5, 3.5)), "h", (0, 3)), "Motor")


def test_a_key_is_bound_by_pressing_it_in_one_edit(arm):
    before, count = arm.editor.document, len(arm.editor.done)
    assert "Press a key" in click_row(arm, "Forward key").screen
    assert "one of the app's keys" in arm.key(pygame.K_u).frames().screen
    for _ in range(3):  # The key repeats while it is held.
        arm.post(pygame.KEYDOWN, key=pygame.K_UP).frames(2)
    (joint,) = arm.post(pygame.KEYUP, key=pygame.K_UP).frames().editor.document.joints
    assert (joint.options["keys"], joint.anchor_a, len(arm.editor.done)) == (["up", "down"], [0, 3], count + 1)
    assert "Press a key" not in click_row(arm, "Backward key").key(pygame.K_ESCAPE).frames().screen
    assert arm.key(pygame.K_z, CTRL).frames().editor.document is before


def test_play_and_its_help_name_the_keys_and_the_file_of_a_level(arm):
    click_row(arm, "Forward key").key(pygame.K_SPACE).frames()
    assert "Space drives the motor." in arm.key(pygame.K_F2).frames(2).screen
    screen = arm.key(pygame.K_F1).frames(2).screen
    assert "Its keys Space Edit as it runs" in screen
    assert [name in screen for name in ("blank.level.json", "blank.py", "blank.toml")] == [True, False, False]


def test_a_selection_with_joints_offers_the_values_of_each_kind(arm):
    pygame.display.set_mode((1280, 1400), pygame.RESIZABLE)
    arm.frames(2).key(pygame.K_ESCAPE).drag((-2, 5), (2, 2), (6, 1))
    click_row(click_row(arm, "Limits"), "Friction").type("0.1").key(pygame.K_RETURN).frames(2)
    (joint,) = arm.editor.document.joints
    assert (last_body(arm).options["friction"], "limits" in joint.options) == (0.1, True)
    assert ("friction" in joint.options, "limits" in last_body(arm).options) == (False, False)


def test_the_limits_of_a_selected_joint_are_drawn(arm):
    def lines():
        return limit_lines(arm.editor.preview, arm.editor.selection, 0.02)

    click_row(click_row(arm, "Limits"), "Upper").type("90").key(pygame.K_RETURN).frames(2)
    np.testing.assert_allclose(lines()[-2:, 1], [(2**0.5, 3 - 2**0.5), (0, 5)], atol=1e-4)
    use(use(arm, "u", (-5, 1), (-4, 2)), "s", (-4.5, 1.5), (-4.5, 4))
    np.testing.assert_allclose(lines()[0], [(-4.5, 1.5), (-4.5, 4)])
    assert len(lines()) == 3


def test_a_duplicate_lands_on_a_free_place_beside_its_original(blank):
    use(blank, "u", (0, 0), (1, 3)).key(pygame.K_ESCAPE).key(pygame.K_d, CTRL).frames()
    blank.drag((0.5, 1)).key(pygame.K_d, CTRL).frames()
    assert [body.position for body in blank.editor.document.bodies[1:]] == [[0.5, 1.5], [1.5, 1.5], [-0.5, 1.5]]


def test_a_smaller_window_shows_as_much_of_the_level(blank):
    view = blank.app.scene.edit_screen.stage.view
    scale, extent = view.scale, np.divide(view.size, view.scale)
    pygame.display.set_mode((800, 600), pygame.RESIZABLE)
    blank.frames(2)
    assert (np.divide(view.size, view.scale) >= extent - 1e-9).all()
    pygame.display.set_mode((1280, 720), pygame.RESIZABLE)
    blank.frames(2)
    assert view.scale == pytest.approx(scale)


def test_a_message_is_at_the_top_and_gives_way_to_the_next_action(arm):
    assert arm.key(pygame.K_z, CTRL).frames().place_of("Undone: Motor").y < 100
    assert "Undone" in arm.frames(12, 0.1).screen
    assert "Undone" not in arm.key(pygame.K_g).frames().screen


def test_a_message_of_play_is_under_the_game(blank):
    blank.key(pygame.K_F2).frames(2).key(pygame.K_m).frames()
    assert blank.place_of(blank.app.play_screen.notices.message).y > blank.viewport.box.bottom


def test_every_tool_fits_a_small_window(blank):
    pygame.display.set_mode((800, 500), pygame.RESIZABLE)
    blank.frames(2).key(pygame.K_F1).frames(2)
    assert all(0 <= x <= 800 and 0 <= y <= 500 for _, (x, y) in blank.texts)


def color_at(driver, point):
    pixel = driver.viewport.view.to_pixels(np.array(point, float))
    return driver.viewport.picture.surface.get_at(pixel.astype(int).tolist())[:3]


def test_a_tap_fills_a_tank_and_what_if_replays_that_with_the_drain_on_the_floor(blank):
    blank.key(pygame.K_u).frames().click("Static").drag((-2, 0), (-1.5, 3)).drag((1.5, 0), (2, 3))
    blank.click("Static").drag((-1, 0.75), (0, 1.25))
    use(blank, "p", (-1.5, 0), (1.5, 1))
    click_row(use(blank, "v", (0.5, 3)), "Rate").type("0.5").key(pygame.K_RETURN).frames(2)
    use(blank, "r", (0.75, 1.5), (1.5, 2)).key(pygame.K_s, CTRL).frames()
    assert [len(saved()[name]) for name in ("liquids", "taps", "drains")] == [1, 1, 1]
    (water,) = blank.key(pygame.K_F2).frames(1, 0).runner.world.liquids
    start = water.mass
    assert color_at(blank.frames(1, 0), (0.5, 3)) == rgb(WORLD["joint"])
    assert color_at(blank, (1.1, 2))[0] > color_at(blank, (1.1, 2.3))[0] + 50
    run(blank.runner, 60)
    assert water.mass - start == pytest.approx(0.5 * water.density, rel=0.05)
    assert blank.runner.world.bodies[3].position.y == pytest.approx(1.1, abs=0.15)
    blank.key(pygame.K_F2).frames(2).key(pygame.K_i).key(pygame.K_g).drag((1.1, 1.75), (1.1, 1.2), (1.1, 0.25))
    while not blank.frames(1, 1).app.scene.session.is_settled:
        pass
    assert blank.runner.steps >= 60
    assert blank.runner.world.liquids[0].mass < 0.8 * start
