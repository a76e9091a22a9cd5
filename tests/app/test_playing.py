"""Tests of a scene in the window: dragging bodies, the time controls, the view and the tuning panel."""

import time

import pygame
import pytest

from sandbox.play.runner.internals import time_control_of

WALL = ("self.masses, self", 'self.world.add_body(Box(0.05, 40), position=(-2, 0), kind="static"); self.masses, self')


def test_held_box_stops_at_a_thin_wall_when_the_cursor_jumps_past_it(driver, write_scene):
    driver.open(write_scene(WALL)).point_at((-4, 0.25)).button(True).frames(2)
    driver.point_at((6, 1)).frames(60)
    assert driver.scene.box.position.x == pytest.approx(-2.275, abs=0.02)


@pytest.mark.parametrize("mass", [0.1, 100])
@pytest.mark.parametrize("hertz", [30, 60, 144])
def test_release_throws_at_the_speed_of_the_cursor(driver, write_scene, mass, hertz):
    driver.open(write_scene(), mass=mass).point_at((-4, 0.25)).button(True).frames(2)
    driver.point_at((-4, 6)).frames(40)
    for frame in range(1, hertz // 2):
        driver.point_at((-4 + 6 * frame / hertz, 6)).frames(1, 1 / hertz)
    driver.button(False).frames(3, 1 / hertz)
    assert time_control_of(driver.runner).run.grab is None
    assert driver.scene.box.velocity.x == pytest.approx(6, rel=0.15)


def test_release_after_holding_still_drops(driver, write_scene):
    driver.open(write_scene()).point_at((-4, 0.25)).button(True).frames(2)
    driver.point_at((4, 6)).frames(40).button(False).frames(6)
    assert driver.scene.box.velocity == pytest.approx((0, -0.98), abs=0.05)


def test_what_can_be_grabbed_lights_up_under_the_cursor(driver, write_scene):
    def brightness():
        return sum(pygame.display.get_surface().get_at([round(part) for part in spot])[:3])

    spot = driver.open(write_scene()).point_at((-4, 0.25)).frames().mouse
    lit = brightness()
    driver.point_at((8, 8)).frames()
    assert lit > brightness() + 30


def test_any_frame_rate_gives_the_same_step_600_and_each_press_reaches_one_step(driver, write_scene):
    stop = ("    def update(self):\n", "    def update(self):\n        self.hashes.append(self.world.state_hash())\n")
    file, hashes = write_scene(stop, ("self.masses, self", "self.hashes = []; self.masses, self")), set()
    for hertz in (30, 60, 144):
        driver.open(file, count=9)
        # Drawing would take most of the test's time, and does not affect the result.
        driver.app.play_screen._draw = lambda *arguments: None
        for frame in range(10 * hertz + 5):
            if frame % (hertz // 2) == 1 and frame < 10 * hertz:
                driver.key(pygame.K_SPACE).key(pygame.K_SPACE)
            driver.frames(1, 1 / hertz)
        assert driver.scene.presses == 40
        hashes.add(driver.scene.hashes[600])
    assert len(hashes) == 1


def test_long_frame_drops_its_backlog_and_lasting_overload_says_so(driver, write_scene):
    driver.open(write_scene()).frames(1, 5.0)
    assert driver.runner.steps == 5
    assert driver.frames().runner.steps == 6
    assert "slow motion" not in driver.screen
    assert "slow motion, at 0.33" in driver.frames(25, 0.25).screen
    assert "slow motion" not in driver.frames(25).screen


def test_pause_single_step_slow_motion_and_restart(driver, write_scene):
    driver.open(write_scene()).frames(4)
    assert driver.key(pygame.K_p).frames(5).runner.steps == 4
    assert driver.key(pygame.K_PERIOD).frames(5).runner.steps == 5
    assert driver.key(pygame.K_p).key(pygame.K_LEFTBRACKET).frames(20).runner.steps == pytest.approx(15, abs=1)
    assert driver.key(pygame.K_p).key(pygame.K_r).frames().runner.steps == 0


def test_zoom_keeps_the_point_under_the_cursor_up_to_its_limits_and_f_comes_back(driver, write_scene):
    view = driver.open(write_scene()).viewport.view
    framed = (view.center, view.scale)
    driver.point_at((3, 1))
    for notches in (3, 500, 500, -500, -500, -500):
        driver.post(pygame.MOUSEWHEEL, y=notches).frames()
        assert driver.viewport._cursor() == pytest.approx((3, 1), abs=1e-6)
    view = driver.key(pygame.K_f).frames().viewport.view
    assert (view.center, view.scale) == framed
    driver.move((400, 300)).button(True, pygame.BUTTON_RIGHT).move((500, 300)).frames()
    assert view.center == pytest.approx(framed[0] - (100 / view.scale, 0))


def test_gizmos_switch_by_key_and_by_click(driver, write_scene):
    driver.open(write_scene()).key(pygame.K_1).key(pygame.K_3).frames().click("Bounds").click("Contacts")
    assert driver.viewport.gizmos == {"velocities", "bounds"}


def test_slider_applies_live_or_on_release_and_keeps_the_pause(driver, write_scene):
    driver.open(write_scene()).frames(3).key(pygame.K_p)
    driver.move(driver.place_of("Mass") + (20, 20)).button(True).frames().move((1279, 0)).frames()
    assert (driver.scene.box.mass, driver.runner.steps) == (100, 3)
    driver.button(False).frames()
    driver.move(driver.place_of("Count") + (20, 20)).button(True).frames().move((1279, 0)).frames()
    assert len(driver.scene.balls) == 1
    driver.button(False).frames(3)
    assert (len(driver.scene.balls), driver.runner.steps) == (9, 0)


def test_typed_entry_switch_reset_and_save(driver, write_scene):
    file = write_scene()
    driver.open(file).click("Mass", (200, 0)).key(pygame.K_2).type("2,5").key(pygame.K_RETURN).frames(2)
    assert "use a point for decimals" in driver.screen
    assert not driver.viewport.gizmos
    driver.click("Mass", (200, 0)).type("2.5").key(pygame.K_RETURN).frames().click("Lively")
    driver.key(pygame.K_s, pygame.KMOD_LCTRL).frames()
    assert file.with_suffix(".toml").read_text() == "mass = 2.5\nlively = true\n"
    assert driver.click("Lively").scene.lively is False
    assert driver.click("Reset").scene.lively is True


def test_edits_and_their_mistakes_show_within_a_quarter_of_a_second(driver, write_scene):
    driver.open(write_scene()).frames(70)
    write_scene().with_suffix(".toml").write_text("mass = 20")
    assert driver.frames(15).scene.box.mass == 20
    write_scene(("Box(40, 1)", "Box(40, -1)"))
    assert "drop.py line 13 ValueError: Box height must be positive" in driver.frames(15).screen
    write_scene()
    assert "ValueError" not in driver.frames(15).screen


def test_endless_loop_in_a_scene_is_broken_off(driver, write_scene, monkeypatch):
    from sandbox.app.viewport.watchdog import Watchdog

    driver.open(write_scene(("self.presses += ", "while True: ")))
    monkeypatch.setattr("sandbox.app.viewport.watchdog.PATIENCE", 0.2)
    watchdog = Watchdog()
    driver.frames()
    watchdog.stop()
    time.sleep(0.05)
    assert "endless loop" in driver.screen


@pytest.mark.parametrize("size", [(1, 1), (200, 100), (800, 600), (2560, 1440)])
def test_any_window_size_works(driver, write_scene, size):
    driver.open(write_scene())
    pygame.display.set_mode(size)
    assert "Controls" in driver.key(pygame.K_1).key(pygame.K_F1).frames(2).screen
    assert "Physics Sandbox" in driver.key(pygame.K_ESCAPE).key(pygame.K_ESCAPE).frames(2).screen


def test_a_window_rests_only_while_its_picture_would_not_change(driver, write_scene):
    def drawn(frames):
        count = 0
        for _ in range(frames):
            driver.texts.clear()
            driver.app.frame(1 / 60, may_idle=True)
            count += bool(driver.texts)
        return count

    driver.open(write_scene())
    pygame.display.set_mode((320, 240))
    assert drawn(30) == 30
    driver.key(pygame.K_p)
    assert (drawn(70) > 59, drawn(122)) == (True, 2)
    driver.key(pygame.K_p)
    assert drawn(10) == 10
    while driver.scene.balls.awake.any():
        driver.runner.step()
    steps = driver.runner.steps
    assert (drawn(70) > 59, drawn(122), driver.runner.steps - steps) == (True, 2, pytest.approx(192, abs=1))
    driver.scene.presses += 1
    assert drawn(5) == 5
