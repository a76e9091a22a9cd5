"""A scene that plays a map follows its files, and `sandbox new --level` writes such a scene."""

from pathlib import Path

import pytest

from sandbox import Runner
from tests.importers.maps import TILESET, layer, tmx, write
from tests.importers.test_files import SAMPLES
from tests.scenes.test_bundled import play

SCENE = """
from pathlib import Path

from sandbox import Scene


class Walk(Scene):
    def build(self):
        self.world.add_level(Path("map.tmx"))
        self.hero = self.world.add_character((0.5, 1.8))

    def update(self):
        self.hero.move(self.input.stick.x)
"""


def test_saving_the_map_or_its_tileset_reloads_it_and_what_if_replays_over_it():
    tmx(layer([[0] * 6, [1] * 6]), (6, 2))
    runner = Runner(write("walk.py", SCENE))
    free = play(runner, 40, ["right"]).hero.position.x
    runner.what_if(0)
    tmx(layer([[0, 0, 0, 1, 0, 0], [1] * 6]), (6, 2))
    runner.poll()
    assert (free > 3.5, runner.steps, runner.scene.hero.position.x) == (True, 40, pytest.approx(2.7, abs=0.02))
    write("set.tsx", TILESET.replace('x="0" y="0" width="10"', 'x="-5" y="0" width="15"'))
    runner.poll()
    assert (runner.steps, runner.scene.hero.position.x) == (40, pytest.approx(2.2, abs=0.02))
    Path("set.tsx").unlink()
    runner.poll()
    assert "there is no file" in runner.error.cause
    write("set.tsx", TILESET)
    runner.poll()
    assert runner.error is None


@pytest.mark.parametrize("kind", SAMPLES)
def test_a_starter_lists_every_key_and_plays(kind, call):
    code, _, err = call("new", "cave", "--level", str(SAMPLES[kind]()))
    assert (code, err) == (0, "")
    scene = play(runner := Runner("cave"), 5, ["right"])
    source = Path("scenes/cave.py").read_text(encoding="utf-8")
    assert all(f'"{key}": ' in source for key in scene.map.keys)
    assert (len(scene.world.bodies) > 1, runner.hints) == (True, ())


def test_no_starter_is_written_for_a_map_that_is_refused(call):
    code, _, err = call("new", "cave", "--level", str(tmx("", more='orientation="hexagonal"')))
    assert (code, "hexagonal" in err, Path("scenes").exists()) == (2, True, False)
