"""Each game can be won, and lost, by its keys and mouse alone. The scripted players read a scene but never edit it."""

import numpy as np
import pytest

from sandbox import Input, Runner, Vec2
from tests.scenes.test_bundled import play


def until(runner, is_done, keys=lambda: (), most=900):
    for _ in range(most):
        if is_done():
            return
        assert runner.step(Input(keys() if callable(keys) else keys)), runner.error
    raise AssertionError(f"not done after {most} steps")


def shoot(runner, pull):
    for keys in (["mouse"],) * 4 + ([],):
        path = runner.scene.path
        runner.step(Input(keys, Vec2(-13, 3.2) + pull))
    return path


def aimed_at(target, speed=23.0, g=9.81):
    """Return the pull of the sling that hits a target, along the lower of the two possible parabolas."""
    x, y = target - Vec2(-13, 3.2)
    return Vec2(-3, 0).rotated(np.arctan((speed**2 - np.sqrt(speed**4 - g * (g * x * x + 2 * y * speed**2))) / (g * x)))


def test_castle_is_won_by_aiming_at_the_kings():
    runner = Runner("castle")
    scene, bodies = runner.scene, lambda: runner.world.bodies
    while not scene.verdict:
        before = scene.score
        shoot(runner, aimed_at(bodies()[bodies().tag == "king"][0].position))
        assert play(runner, 60).score == before, "it counts only once things have settled"
        until(runner, lambda: scene.flight is None)
    assert (scene.verdict, scene.score > 8000, runner.hints) == ("Every castle has fallen", True, ())
    assert (play(runner, 1, ["space"]).shots, runner.steps) == (4, 0)


def test_castles_preview_is_the_path_that_the_stone_takes_and_misses_lose():
    runner = Runner("castle")
    path, flown = shoot(runner, (-0.5, -1.5)), []
    stone = runner.world.bodies[-1]
    for _ in path:
        flown.append(stone.position)
        runner.step()
    assert (len(path) > 40, flown) == (True, path)
    for _ in range(3):
        until(runner, lambda: runner.scene.flight is None)
        shoot(runner, (0, 1))
    until(runner, lambda: runner.scene.verdict == "Out of stones")


def test_platformer_is_won_by_ledge_lift_rope_and_drawbridge():
    runner = Runner("platformer")
    scene = play(runner, 5)
    hero = scene.hero

    def run_to(x):
        until(runner, lambda: hero.position.x > x, ["right"])

    def leap(x):
        """Jump, and steer towards `x` until the character lands."""

        def keys():
            ahead = x - hero.position.x - 0.08 * hero.velocity.x
            return ["space"] + ["right"] * (ahead > 0.2) + ["left"] * (ahead < -0.2)

        play(runner, 1)
        play(runner, 3, keys())
        until(runner, lambda: hero.grounded, keys)

    leap(4)
    run_to(5.5)
    leap(10)
    run_to(11.5)
    leap(16)
    until(runner, lambda: scene.lift.position.x < scene.lift_start.x + 0.1)
    run_to(20)
    until(runner, lambda: scene.lift.position.x > scene.lift_start.x + 5.9)
    assert hero.ground == scene.lift
    run_to(33.5)
    until(runner, lambda: scene.grip, ["right", "space"])
    until(runner, lambda: hero.position.x > 40.5, ["right"])
    play(runner, 1, ["right", "space"])
    until(runner, lambda: hero.grounded, ["right", "space"])
    assert hero.position.x > 43
    assert scene.bridge.angle < -1.2
    run_to(48.5)
    leap(51.3)
    until(runner, lambda: scene.crate.position.x > 60.6, lambda: ["right"] * (hero.velocity.x < 3))
    until(runner, lambda: scene.bridge.angle > -0.02)
    leap(63)
    run_to(80)
    assert (scene.won_at > 0, scene.coins > 2, runner.hints) == (True, True, ())


def test_falling_into_a_pit_goes_back_to_the_checkpoint():
    runner = Runner("platformer")
    runner.scene.hero.position = (15, 8)
    runner.scene.lift.collides_with = ()
    until(runner, lambda: runner.scene.hero.position.y < 0, ["right"])
    assert play(runner, 40).hero.position.x == pytest.approx(15.5, abs=0.1)


def drive(runner):
    """Drive until the game ends, releasing the throttle whenever the car's nose lifts from the slope."""
    scene = runner.scene

    def keys():
        x, y = scene.surface.T
        slope = np.arctan(np.interp(scene.car.position.x + 0.3 * scene.car.velocity.x, x, np.gradient(y)))
        lift = scene.car.angle + 0.25 * scene.car.spin - slope
        return ["right"] if lift < 0.45 else ["left"] if lift > 0.8 else []

    until(runner, lambda: scene.verdict, keys, most=6000)
    return scene


def test_hill_climb_is_won_with_a_careful_foot():
    runner = Runner("hill_climb")
    scene = drive(runner)
    assert (scene.verdict.split()[0], scene.coins > 10, runner.hints) == ("Delivered", True, ())
    assert not np.allclose(Runner("hill_climb", seed=1).scene.surface, scene.surface)


def test_hill_climb_is_lost_by_flipping_or_by_running_dry():
    runner = Runner("hill_climb", values={"torque": 3000, "top_speed": 35})
    until(runner, lambda: runner.scene.verdict == "Ouch", ["right"])
    runner = Runner("hill_climb")
    until(runner, lambda: runner.scene.verdict == "Out of fuel", ["left"], most=1500)


def test_the_arm_reaches_each_target_unless_gravity_is_left_to_soft_gains():
    runner = Runner("robot_arm")
    assert play(runner, 600).reached >= 5
    assert np.nanmin(runner.plots["Error, m"]) < 0.02
    assert play(Runner("robot_arm", values={"cancel_gravity": False, "stiffness": 20}), 300).reached == 0


def test_the_cart_balances_its_pole_through_a_nudge_and_drops_it_without_its_controller():
    runner = Runner("cart_pole")
    play(runner, 120), play(runner, 20, ["right"])
    assert (np.abs(play(runner, 600).observe()).max() < 0.02, runner.steps) == (True, 740)
    assert play(Runner("cart_pole", values={"controller": False}), 90).finished()


def test_the_stream_works_the_hammer_unless_the_hammer_is_too_heavy():
    assert play(Runner("water_mill"), 360).blows >= 4
    assert play(Runner("water_mill", values={"hammer_mass": 3000, "flow": 0.2}), 240).blows <= 1


def test_the_boat_brings_most_of_its_cargo_to_the_flag():
    runner = Runner("boat", values={"engine": 3500, "wave_height": 0.4, "spacing": 0.16})
    until(runner, lambda: runner.scene.verdict, lambda: ["right"])
    assert ("delivered" in runner.scene.verdict, runner.scene.aboard() > 3, runner.hints) == (True, True, ())
