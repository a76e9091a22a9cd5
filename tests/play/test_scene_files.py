"""Tests of sending a scene's files to the workers of a sweep."""

import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor

import PIL.Image
import pytest

from sandbox import sweep
from sandbox.play.loading import catalog

SCENE = """
from pathlib import Path

from _rules import PACE
from sandbox import Scene, Sprite, tunable


class Sent(Scene):
    level = tunable(1, 1, 2)

    def build(self):
        self.tiles = self.world.add_level(Path(__file__).parent / "levels" / f"{self.level}.txt", {"#": {}})
        self.sprite = Sprite("hero.png", 1)

    def update(self):
        from _late import BONUS

        self.plot("sum", PACE * len(self.tiles.points("#")) + BONUS + self.sprite.height)
"""


class Elsewhere(ThreadPoolExecutor):
    """An executor whose worker gets only what is pickled, after something has happened to the scene's folder."""

    def __init__(self, meanwhile):
        super().__init__(2)
        self.meanwhile = meanwhile

    def submit(self, task, *arguments):
        self.meanwhile()
        return super().submit(task, *pickle.loads(pickle.dumps(arguments)))


@pytest.mark.parametrize("is_shared", [True, False])
def test_a_worker_runs_the_files_that_the_caller_saw(write_scene, is_shared):
    rules, folder = write_scene(name="_rules", source="PACE = 10"), write_scene(source=SCENE).parent
    write_scene(name="_late", source="BONUS = 100")
    PIL.Image.new("RGB", (1, 3)).save(folder / "hero.png")
    (folder / "levels").mkdir()
    for level in (1, 2):
        (folder / f"levels/{level}.txt").write_text("#" * level)
    meanwhile = (lambda: rules.write_text("PACE = 0")) if is_shared else (lambda: shutil.rmtree(folder, True))
    with Elsewhere(meanwhile) as executor:
        trials = sweep("drop", {"level": [1, 2]}, steps=1, executor=executor)
    assert [(trial.error, trial.plots["sum"][-1]) for trial in trials] == [(None, 113), (None, 123)]


def test_a_scene_that_a_user_saves_among_the_bundled_ones_is_still_the_users(write_scene, monkeypatch):
    own, shipped = write_scene(name="mine").resolve(), write_scene(name="pyramid").resolve()
    monkeypatch.setattr("sandbox.play.resources.SCENES", own.parent)
    assert (catalog.is_bundled(own), catalog.group_of(own)) == (False, catalog.USER_GROUP)
    assert (catalog.is_bundled(shipped), catalog.group_of(shipped)) == (True, "Rigid bodies")
    assert list(catalog.scene_files()) == ["mine", "pyramid"]
