"""Scripted players play `artillery`, `pool` and `racer` to their ends, by the keys and the mouse alone."""

import numpy as np
import pytest

from sandbox import Input, Runner, Vec2
from sandbox.play.loading.catalog import scene_files
from sandbox.play.runner.internals import time_control_of
from tests.scenes.test_bundled import play
from tests.scenes.test_games import until

GAMES = ("artillery", "pool", "racer")


def texts(runner):
    return [command.text for command in time_control_of(runner).draw() if command.kind == "text"]


@pytest.mark.parametrize("name", GAMES)
def test_game_is_short_and_uses_only_public_names(name):
    source = scene_files()[name].read_text(encoding="utf-8")
    assert len(source.splitlines()) <= 180
    assert "sandbox." not in source
    assert "._" not in source


@pytest.mark.parametrize(
    ("name", "change"),
    [("artillery", {"strongest_wind": 25}), ("pool", {"cloth_friction": 0.1}), ("racer", {"engine": 12})],
)
def test_game_plays_by_itself_and_what_if_changes_its_course_and_back(name, change):
    runner = Runner(name)
    before, played = {key: runner.values[key] for key in change}, play(runner, 160).world.state_hash()
    runner.what_if(10)
    runner.set(**change)
    assert (runner.steps, runner.world.state_hash() != played) == (160, True)
    runner.set(**before)
    assert (runner.world.state_hash(), runner.hints) == (played, ())


def gunner(scene):
    """Return the keys with which a player follows the computer's own firing solution."""
    stick, is_charging = scene.autopilot()
    return ["up"] * bool(stick.y > 0.3) + ["down"] * bool(stick.y < -0.3) + ["space"] * bool(is_charging)


def test_artillery_is_won_by_shelling_and_the_score_lasts_into_a_round_on_another_island():
    runner = Runner("artillery", values={"computer_skill": 1, "damage": 100, "blast_radius": 4})
    scene, area = runner.scene, sum(shape.area for shape in runner.scene.land.shapes)
    summit = play(runner, 1, ["2"]).world.raycast((0, 50), (0, 0)).point.y
    until(runner, lambda: scene.verdict, lambda: gunner(scene) if scene.turn == 0 else ["space"], most=2000)
    assert (scene.humans, scene.health[1], "Red wins!" in texts(runner)) == ([True, True], 0, True)
    assert area - sum(shape.area for shape in scene.land.shapes) > np.pi * 4**2 / 5
    until(runner, lambda: runner.scene is not scene)
    assert (runner.scene.health, runner.scene.turn, runner.hints) == ([100, 100], 1, ())
    assert {"Red · 1 won", "Blue · 0 won"} <= {*texts(runner)}
    assert abs(runner.world.raycast((0, 50), (0, 0)).point.y - summit) > 0.01


def test_artillerys_wind_carries_a_shell_as_linear_drag_does():
    runner = Runner("artillery", values={"strongest_wind": 25})
    play(runner, 60, ["space"])
    shell, wind = play(runner, 1).shell, runner.scene.wind.velocity.x
    start, speed = shell.position.x, shell.velocity.x
    play(runner, 60)
    assert shell.position.x - start == pytest.approx(wind + (speed - wind) * (1 - np.exp(-0.15)) / 0.15, abs=0.05)
    assert abs(wind) > 5


def test_artillerys_tank_drives_until_its_fuel_is_gone():
    runner = Runner("artillery")
    start = play(runner, 40).tanks[0].position.x
    end = play(runner, 170, ["right"]).tanks[0].position.x
    assert 3 < end - start < 2 * 3 + 1
    assert play(runner, 30, ["right"]).tanks[0].position.x == pytest.approx(end, abs=0.05)


def cue(runner, angle, power, wait=0):
    """Point the cue with the mouse, pull it back and let go. Return the paths that the preview showed."""
    way = Vec2(1, 0).rotated(angle)
    grip = runner.scene.white.position + way
    for keys, cursor in [([], grip), (["mouse"], grip)] + [(["mouse"], grip - way * (power / 2.5))] * (1 + wait):
        assert runner.step(Input(keys, cursor)), runner.error
    paths = runner.scene.paths
    assert play(runner, 1).is_rolling
    return paths


def after_the_break(**values):
    runner = Runner("pool", values=values)
    until(runner, lambda: runner.scene.turn == 0)
    return runner, runner.scene


def test_pool_is_won_by_potting_the_reds_and_then_the_black():
    runner, scene = after_the_break(computer_skill=1)
    play(runner, 1, ["2"])
    while not scene.is_over:
        assert runner.steps < 20_000
        start = runner.steps
        for force in (1, 1.3, 0.8, 1.6, 0.4, 0.1):  # A shot that loses the game is taken back, and played differently.
            runner.seek(start)
            angle, power = scene.best_shot() if scene.turn == 0 else (0, 0.1)
            cue(runner, angle, power * force)
            until(runner, lambda: scene.is_over or not scene.is_rolling)
            if scene.message != "Yellow wins!":
                break
    assert ("Red wins!" in texts(runner), scene.left("Red"), scene.left("Black")) == (True, [], [])
    assert (np.abs(scene.balls[scene.balls.enabled].positions) < (0.96, 0.5)).all()
    assert len(play(runner, 1, ["space"]).left("Red")) == 7
    assert ("Red · 1 won" in texts(runner), runner.hints) == (True, ())


def test_pools_preview_ends_where_the_balls_then_are():
    runner, scene = after_the_break(preview=0.79)
    paths = cue(runner, scene.angle, 0.5, wait=3)
    play(runner, 47)
    assert [path[-1] for path in paths.values()] == [ball.position for ball in paths]
    assert len(paths) == 2


def test_pools_gentlest_shot_rolls_as_far_as_friction_and_drag_allow():
    runner, scene = after_the_break()
    start, speed, braking, drag = scene.white.position, 8 * 0.1**2, 0.02 * 9.81, 0.45
    cue(runner, (-start).angle, 0.1)
    until(runner, lambda: scene.turn == 1)
    distance = speed / drag - braking / drag**2 * np.log(1 + drag * speed / braking)
    assert (scene.white.position - start).length == pytest.approx(distance, rel=0.03)


def test_pools_white_comes_back_after_a_foul():
    runner, scene = after_the_break()
    start = runner.steps
    for angle in np.arange(0, 2 * np.pi, 0.05):
        runner.seek(start)
        cue(runner, angle, 0.6)
        until(runner, lambda: not scene.is_rolling)
        if scene.potted == ["White"]:
            break
    assert (scene.message, scene.white.enabled, scene.white.velocity) == ("Foul! Yellow to play", True, (0, 0))


def test_racer_is_won_with_the_arrows_by_drifting_and_the_best_lap_is_kept():
    runner = Runner("racer", values={"laps": 1, "computer_skill": 0.6})
    scene, turbos = runner.scene, []

    def keys():
        turbos.append(scene.cars[1].turbo)
        steer = scene.autopilot(1).x
        return ["up"] + ["left"] * (steer < -0.4) + ["right"] * (steer > 0.4)

    until(runner, lambda: scene.podium, keys, most=1500)
    lap_time, holder = scene.saved["best"]
    assert ([car.is_human for car in scene.cars], "Blue wins!" in texts(runner), holder) == ([False, True], True, 1)
    assert (max(turbos) > 0.3, 1.8 < scene.time - lap_time < 3.5) == (True, True)
    until(runner, lambda: runner.scene is not scene)
    assert {f"Best {lap_time:.2f}", "Blue · 1 won"} <= {*texts(runner)}
    assert runner.hints == ()


def test_racers_players_drive_at_once_and_crossing_the_line_backwards_is_no_lap():
    runner = Runner("racer", values={"laps": 1})
    play(runner, 170, ["w", "down"])
    red, blue = runner.scene.cars
    assert red.progress > 0 > blue.progress
    play(runner, 130, ["s"])
    assert (red.progress < 0, red.lap, "best" in runner.scene.saved) == (True, 0, False)
