"""Changes made in the tuning panel are never discarded without a warning."""

import shlex

import pygame
import pytest

from sandbox import Runner

QUESTION = "Save your changes before quitting?"


@pytest.fixture
def changed(driver, write_scene):
    """Open the scene `drop`, click its switch, and return the path of its tuning file."""
    scene = write_scene()
    driver.open(scene).click("Lively")
    return scene.with_suffix(".toml")


def close(driver):
    return driver.post(pygame.QUIT).frames(2)


def test_with_no_change_of_the_users_own_it_quits_at_once(driver, write_scene):
    assert not driver.open(write_scene(), mass=5).post(pygame.QUIT).frames().app.running


def test_cancel_goes_on_and_save_writes_the_file(driver, changed):
    steps = driver.runner.steps
    assert f"{QUESTION} Drop: lively" in close(driver).screen
    assert driver.runner.steps == steps
    assert QUESTION not in driver.click("Cancel").screen
    assert (driver.app.running, changed.exists()) == (True, False)
    close(driver).key(pygame.K_RETURN).frames()
    assert (driver.app.running, changed.read_text()) == (False, "lively = true\n")


def test_changes_wait_in_the_menu_and_give_way_to_an_edit_made_meanwhile(driver, changed):
    driver.runner.set(mass=7)
    assert "Unsaved" in driver.key(pygame.K_ESCAPE).frames(2).type("drop").frames().screen
    changed.write_text("mass = 9  # by hand\n")
    close(driver).key(pygame.K_RETURN).frames()
    assert changed.read_text() == "mass = 9  # by hand\nlively = true\n"


def test_a_failed_save_says_why_and_does_not_quit(driver, changed):
    close(driver)
    changed.write_text("[[")
    assert "Not saved: drop.toml line 1" in driver.key(pygame.K_RETURN).frames(2).screen
    assert (driver.app.running, changed.read_text()) == (True, "[[")


@pytest.mark.parametrize("discard", [lambda driver: driver.click("Don't save"), close])
def test_dropped_changes_leave_the_command_that_brings_them_back(driver, changed, discard, capsys):
    driver.runner.set(**{"world.gravity": (1.5, -2)})
    values = driver.runner.values
    discard(close(driver)).app.run()
    _, _, scene, *options = shlex.split(capsys.readouterr().err.splitlines()[-1])
    assert not changed.exists()
    assert Runner(scene, values=dict(option.split("=") for option in options[1::2])).values == values
