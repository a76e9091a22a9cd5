"""Tests of timers, sounds, the gamepad stick and the camera."""

import pytest

from sandbox import Circle, Input, Runner, Scene
from sandbox.render.base.view import View, aim_of


@pytest.mark.parametrize(("seconds", "step"), [(0, 11), (0.001, 11), (0.5, 40), (0.51, 41), (20, 1210)])
def test_a_timer_rings_once_on_time_and_again_after_a_rewind(seconds, step):
    class Fuse(Scene):
        def build(self):
            self.fuse, self.count, self.rang = None, 0, []

        def update(self):
            if self.count == 10:
                self.fuse = self.after(seconds)
                assert (self.fuse.done, self.fuse.left) == (False, pytest.approx(seconds))
            if self.fuse and self.fuse.rings:
                self.rang.append(self.count)
            self.count += 1

    runner = Runner(Fuse)
    assert all(runner.step() for _ in range(step + 40))
    assert (runner.scene.rang, runner.scene.fuse.done, runner.scene.fuse.left) == ([step], True, 0)
    runner.seek(step)
    assert runner.scene.rang == []
    assert (runner.step(), runner.scene.rang) == (True, [step])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ('"jmup"', 'did you mean "jump"'),
        ('"boom.wav"', '"boom.wav" is not in'),
        ('"hit", volume="loud"', "volume must be a number"),
        ('"hit", pitch=0', "pitch must be positive"),
    ],
)
def test_a_wrong_sound_is_an_error_even_with_no_window(write_scene, call, message):
    write_scene(("self.presses += ", f"self.sound({call}); self.presses += "))
    runner = Runner("drop")
    assert (runner.step(), message in str(runner.error)) == (False, True)


@pytest.mark.parametrize(
    ("given", "stick"),
    [
        (Input(["left", "w"]), (-1, 1)),
        (Input(["a", "right", "s"]), (0, -1)),
        (Input(["right"], stick=(0.6, 0)), (0.6, 0)),
    ],
)
def test_the_stick_is_a_gamepads_or_else_the_keys(given, stick):
    assert given.stick == stick


def test_the_stick_is_recorded(write_scene, call):
    write_scene(("self.presses += ", "self.box.apply_force(self.input.stick * 50); self.presses += "))
    runner = Runner("drop")
    assert all(runner.step(Input(stick=(step / 30, 0.1))) for step in range(30))
    runner.save_recording("run.json")
    assert runner.scene.box.position.x > -3.5
    assert runner.world.state_hash() in call("replay", "run.json")[1]


@pytest.mark.parametrize(("place", "aim"), [((50, 3), (52, 5)), ((1, 30), (10, 5)), ((99, 0), (90, 5))])
def test_a_following_camera_keeps_its_offset_within_its_bounds(place, aim):
    class Walk(Scene):
        def build(self):
            self.camera.follow(self.world.add_body(Circle(1), position=place), offset=(2, 0), within=((0, 0), (100, 8)))

    assert aim_of(Runner(Walk).scene.camera, View((200, 100), scale=10), 1) == aim
