"""Tests of a scene's further keys, its wheel and its players."""

import json
from pathlib import Path

import pytest

from sandbox import Input, Runner, Scene, tunable
from sandbox.play.runner.internals import time_control_of
from sandbox.play.scene.input import ALL_KEYS, KEYS


class Listener(Scene):
    """A scene that notes all that it can read in each step."""

    uses_keys = (*ALL_KEYS, "wheel")

    def build(self):
        self.heard = []

    def update(self):
        inputs = [self.input, *map(self.input.player, range(3))]
        edges = [[(key, one.pressed(key)) for key in ALL_KEYS if one.held(key) or one.released(key)] for one in inputs]
        self.heard.append((edges, [one.stick for one in inputs], self.input.wheel))


SCRIPT = [
    Input(["q", "mouse_back", "w"], (1, 2), wheel=-1.5),
    Input(["q", "up", "enter"], players=[Input(), Input(["z"], stick=(0.25, -0.5))]),
    Input(["space"]),
    Input(stick=(0.5, 0), players=[Input(["left"]), Input(), Input(["space", "1"])]),
    Input(ALL_KEYS),
    Input(),
]


def played(script, scene=Listener):
    runner = Runner(scene)
    for given in script:
        assert runner.step(given), runner.error
    return runner


def down(given):
    return {key for key in KEYS if given.held(key)}


def test_a_listed_key_is_pressed_held_and_released():
    runner, seen = Runner(Listener), []
    for keys in (["q"], ["q"], [], []):
        runner.step(Input(keys))
        seen.append(
            [ask("q") for ask in (runner.scene.input.pressed, runner.scene.input.held, runner.scene.input.released)]
        )
    assert seen == [[True, True, False], [False, True, False], [False, False, True], [False, False, False]]


@pytest.mark.parametrize(
    ("key", "words"),
    [
        ("Q", 'did you mean "q"'),
        ("mouse_rihgt", 'did you mean "mouse_right"'),
        ("return", 'did you mean "enter"'),
        ("weel", 'did you mean "wheel"'),
        ("f3", "stay the app's"),
        ("escape", "stay the app's"),
        ("ctrl", "stay the app's"),
        (1, 'did you mean "1"'),
        ("é", "a key is a letter"),
    ],
)
def test_a_wrong_name_in_uses_keys_is_an_error_at_the_class(write_scene, key, words):
    error = Runner(write_scene(("    count =", f"    uses_keys = ('e', {key!r})\n    count ="))).error
    assert (error.line, "uses_keys" in error.cause, words in error.cause) == (4, True, True)


@pytest.mark.parametrize(("read", "key"), [("pressed('q')", "q"), ("player(1).held('q')", "q"), ("wheel", "wheel")])
def test_reading_what_is_not_listed_says_how_to_list_it(write_scene, read, key):
    runner = Runner(write_scene(('pressed("space")', read)))
    assert (runner.step(), f"uses_keys = ('{key}',)" in runner.error.cause) == (False, True)


def test_listing_the_left_button_takes_it_from_the_grab():
    assert Listener.uses_mouse


@pytest.mark.parametrize("own", [True, "the arrows", {"jump": "space"}, tunable(2.0), lambda self: 1])
@pytest.mark.parametrize("name", ["uses_keys", "silenced_hints", "saved"])
def test_a_scene_keeps_its_own_attribute_of_a_newer_name(name, own):
    mixin = type("Mixin", (), {name: own})
    if hasattr(own, "__set_name__"):
        own.__set_name__(mixin, name)
    for bases, members in (((Scene,), {name: own}), ((Scene, mixin), {})):
        runner = played([Input()], type("Old", bases, {"build": lambda self: None, **members}))
        found = getattr(runner.scene, name)
        assert found() == 1 if callable(own) else found == getattr(own, "default", own)


def test_a_scene_keeps_its_own_list_of_words():
    class Old(Scene):
        uses_keys = ("Arrows", "Space bar")

        def build(self):
            self.help = ", ".join(self.uses_keys)

    assert played([Input()], Old).scene.help == "Arrows, Space bar"


def test_each_player_has_half_of_the_keyboard():
    given = played([Input(["w", "d", "z", "left", "enter", "shift", "right_shift", "q"])]).scene.input
    first, second, third = map(given.player, range(3))
    assert (down(first), first.stick) == ({"w", "d", "up", "right", "z"}, (1, 1))
    assert (down(second), second.stick) == ({"left", "space", "shift"}, (-1, 0))
    assert (down(third), third.stick) == (set(), (0, 0))
    assert [player.pressed("q") for player in (first, second, third)] == [True] * 3
    assert [Input(["shift"]).player(n).held("shift") for n in (0, 1)] == [True, False]


def test_players_are_apart_and_all_count_towards_the_whole_input():
    both = Input(cursor=(3, 4), players=[Input(["left"], stick=(0.1, 0)), Input(["space"], stick=(0, -0.9))])
    given = played([Input(players=[Input(["space"])]), both]).scene.input
    first, second = given.player(0), given.player(1)
    assert (down(first), first.stick, first.released("space")) == ({"left"}, (0.1, 0), True)
    assert (down(second), second.stick, second.pressed("space"), second.cursor) == ({"space"}, (0, -0.9), True, (3, 4))
    assert (down(given), given.stick, given.pressed("space")) == ({"left", "space"}, (0, -0.9), False)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Input(players=[["left"]]), "an Input for each player"),
        (lambda: Input(players=[Input()] * 9), "the number of players"),
        (lambda: Input(players=[Input(cursor=(0, 0))]), "only keys and a stick"),
        (lambda: Input().player(-1), "the number of a player"),
        (lambda: Input(["wheel"]), "input.wheel"),
        (lambda: Input(wheel=float("nan")), "wheel"),
    ],
)
def test_a_bad_input_is_refused(make, words):
    with pytest.raises((TypeError, ValueError), match=words):
        make()


def test_further_keys_the_wheel_and_players_are_replayed_and_recorded(tmp_path):
    runner = played(SCRIPT)
    heard = list(runner.scene.heard)
    assert [wheel for *_, wheel in heard] == [-1.5, 0, 0, 0, 0, 0]
    runner.seek(0)
    runner.seek(runner.end)
    assert runner.scene.heard == heard
    runner.save_recording(file := tmp_path / "run.json")
    other = Runner(Listener)
    other.load_recording(file)
    other.seek(other.end)
    assert other.scene.heard == heard
    entry = json.loads(file.read_text())["inputs"][1]  # A reader that knows no players still sees all the devices.
    assert (entry["keys"], entry["stick"]) == (["enter", "q", "up", "z"], [0.25, -0.5])


def test_playing_on_after_a_rewind_forgets_the_later_keys():
    runner = played(SCRIPT)
    runner.seek(0)
    for _ in SCRIPT:
        runner.step()
    runner.seek(0)
    runner.seek(runner.end)
    fresh = played([Input()] * len(SCRIPT))
    assert runner.scene.heard == fresh.scene.heard
    assert time_control_of(runner).timeline.log.size == time_control_of(fresh).timeline.log.size


def test_the_sample_recording_with_players_still_plays():
    runner = Runner(Listener)
    runner.load_recording(Path(__file__).parents[1] / "samples/recording-2-players.json")
    runner.seek(runner.end)
    assert runner.scene.heard == played(SCRIPT[:4]).scene.heard
    assert runner.scene.saved == {"best": float("inf"), "laps": {1: (2.5, "Red")}}
