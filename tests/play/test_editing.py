"""Tests of editing a scene's code, helper modules and data files while the scene runs."""

import sys
from pathlib import Path

import PIL.Image
import pytest

from sandbox import Input, Runner
from sandbox.play.runner.internals import time_control_of

WALK = """
from _rules import pace, size

from sandbox import Circle, Scene


class Walk(Scene):
    def build(self):
        self.ball = self.world.add_body(Circle(size()), gravity_scale=0)
        self.state, self.distance = self.walking, 0

    def walking(self):
        self.ball.velocity = (pace(), 0)

    @property
    def label(self):
        return "far"

    def update(self):
        self.state()
        self.distance += 1

    def draw(self, canvas):
        canvas.text(self.label, (0, 0))
"""
RULES = "def pace():\n    return 1\n\n\ndef size():\n    return 1\n"


@pytest.fixture
def runner(write_scene):
    write_scene(name="_rules", source=RULES)
    runner = Runner(write_scene(name="walk", source=WALK))
    assert all(runner.step() for _ in range(60))
    return runner


def edit(runner, old, new, name="walk"):
    file = Path(f"scenes/{name}.py")
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))
    assert runner.poll()


def drawn(runner):
    return [command.text for command in time_control_of(runner).draw()]


@pytest.mark.parametrize(
    ("old", "new", "name"),
    [
        ("(pace(), 0)", "(3, 0)", "walk"),
        ("def pace():\n    return 1", "def pace():\n    return 3", "_rules"),
        ("        self.state()\n", "        self.run()\n", "walk"),
    ],
)
def test_an_edit_to_what_runs_after_build_is_live_and_the_timeline_stays_true(runner, old, new, name):
    scene = runner.scene
    added = "    def run(self, speed=3):\n        super().update()\n        self.ball.velocity = (speed, 0)\n\n"
    edit(runner, "    @property", added + "    @property")
    edit(runner, old, new, name)
    assert all(runner.step() for _ in range(60))
    for step, x in ((120, 4), (45, 0.75), (75, 1.75), (0, 0), (120, 4)):
        runner.seek(step)
        assert runner.scene.ball.position.x == pytest.approx(x)
    assert (runner.scene, runner.parted, runner.hints) == (scene, None, ())

    runner.seek(30)
    assert all(runner.step() for _ in range(30))
    assert runner.scene.ball.position.x == pytest.approx(2)
    runner.restart()
    assert all(runner.step() for _ in range(60))
    assert runner.scene.ball.position.x == pytest.approx(3)


@pytest.mark.parametrize(
    ("old", "new", "name"),
    [
        ("gravity_scale=0", "gravity_scale=0.0, mass=2", "walk"),
        ("def size():\n    return 1", "def size():\n    return 2", "_rules"),
        ("class Walk", "LIMIT = 3\n\n\nclass Walk", "walk"),
        ("    def update", "    def tune(self):\n        pass\n\n    def update", "walk"),
        ("def walking(self)", "def walking(self, size=size())", "walk"),
    ],
)
def test_any_other_edit_restarts(runner, old, new, name):
    edit(runner, old, new, name)
    assert (runner.steps, runner.error) == (0, None)


CLOSURES = """
from sandbox import Circle, Scene


class Closures(Scene):
    def build(self):
        self.ball, self.moves = self.world.add_body(Circle(1), gravity_scale=0), []

    def update(self):
        if not self.moves:
            ball = self.ball

            def move():
                ball.velocity = (1, 0)

            self.moves = [move, lambda: "first", lambda: "second"]
        self.moves[0]()
"""


@pytest.fixture
def closures(write_scene):
    runner = Runner(write_scene(name="walk", source=CLOSURES))
    assert all(runner.step() for _ in range(60))
    return runner


def test_a_closure_that_was_made_before_an_edit_gets_the_new_code_and_the_timeline_stays_true(closures):
    for old, new in (("(1, 0)", "(3, 0)"), ("(3, 0)", "(5, 0)")):
        edit(closures, old, new)
        assert all(closures.step() for _ in range(60))
    for step, x in ((180, 9), (45, 0.75), (75, 1.75), (0, 0), (135, 5.25), (59, 59 / 60), (180, 9)):
        closures.seek(step)
        assert (closures.scene.ball.position.x, closures.parted) == (pytest.approx(x), None)


def test_a_closure_gets_its_old_code_back_when_an_edit_is_taken_back(closures):
    edit(closures, "(1, 0)", "(1 / 0, 0)")
    for _ in range(5):
        closures.step()
    assert "ZeroDivisionError" in str(closures.error)
    assert (closures.step(), closures.scene.ball.velocity) == (True, (1, 0))


def test_closures_that_cannot_be_told_apart_keep_their_code(closures):
    edit(closures, 'lambda: "first", lambda: "second"', 'lambda: "second"')
    closures.step()
    assert [function() for function in closures.scene.moves[1:]] == ["first", "second"]


def test_an_edit_to_draw_shows_at_every_step_and_keeps_the_steps_ahead(runner):
    runner.seek(20)
    edit(runner, '"far"', "str(self.distance)")
    assert (drawn(runner), runner.end) == (["20"], 60)
    runner.seek(50)
    assert drawn(runner) == ["50"]
    edit(runner, WALK[WALK.index("    def draw") :], "")
    assert (drawn(runner), runner.steps) == ([], 50)


def test_a_draw_that_needs_the_new_update_leaves_the_earlier_steps_as_they_were(runner):
    edit(runner, "self.distance += 1", "self.fresh = 7")
    edit(runner, "self.label,", "self.fresh,")
    runner.step()
    assert drawn(runner) == ["7"]
    runner.seek(10)
    assert (drawn(runner), runner.error, "old draw" in runner.hints[0]) == (["far"], None, True)


def test_a_scene_that_has_failed_goes_on_from_that_moment_after_a_fix(runner):
    edit(runner, "        self.state()\n", '\n\n        assert not self.input.held("x")\n')
    assert (runner.step(), runner.step(Input(["x"])), runner.error.line) == (True, False, 21)
    edit(runner, 'assert not self.input.held("x")', "pass")
    assert (runner.error, runner.step(Input(["x"])), runner.steps, runner.scene.distance) == (None, True, 62, 62)


def test_a_mistake_in_a_helper_is_placed_there_and_the_last_good_version_stays(runner):
    for mistake, cause in (("return 1 / 0", "ZeroDivisionError"), ("return (", "SyntaxError")):
        Path("scenes/_rules.py").write_text(RULES.replace("return 1", mistake, 1))
        assert runner.poll()
        runner.step()
        assert str(runner.error).startswith(f"_rules.py line 2: {cause}")
        assert runner.step()
    Path("scenes/_rules.py").write_text(RULES)
    assert (runner.poll(), runner.error, runner.steps) == (True, None, 63)


def test_a_missing_helper_is_waited_for(write_scene):
    runner = Runner(write_scene(name="walk", source=WALK))
    assert "_rules" in str(runner.error)
    write_scene(name="_rules", source=RULES)
    assert (runner.poll(), runner.error) == (True, None)


def test_a_recording_across_an_edit_says_so(runner, tmp_path):
    edit(runner, "(pace(), 0)", "(3, 0)")
    runner.step()
    runner.save_recording(tmp_path / "run.json")
    assert "edited during this run" in runner.hints[0]
    runner.load_recording(tmp_path / "run.json")
    runner.seek(runner.end)
    assert "has been edited" in time_control_of(runner).divergence


@pytest.mark.parametrize("is_on_path", [False, True])
def test_two_folders_each_have_their_own_helpers(tmp_path, monkeypatch, is_on_path):
    late = "        from _lib.more import NAME\n        self.name = NAME\n"
    runners = []
    for pace in (2, 5):
        (folder := tmp_path / str(pace)).joinpath("_lib").mkdir(parents=True)
        (folder / "_rules.py").write_text(RULES.replace("return 1", f"return {pace}"))
        (folder / "_lib/more.py").write_text(f"NAME = {pace}")
        (folder / "walk.py").write_text(WALK.replace("        self.distance += 1\n", late))
        if is_on_path and pace == 2:
            monkeypatch.syspath_prepend(folder)
        runners.append(Runner(folder / "walk.py"))
    assert all(runner.step() for runner in runners * 2)
    assert [(runner.scene.ball.velocity.x, runner.scene.name) for runner in runners] == [(2, 2), (5, 5)]


def test_a_file_beside_the_scene_hides_no_installed_module(write_scene, monkeypatch):
    monkeypatch.delitem(sys.modules, "colorsys", raising=False)
    write_scene(name="colorsys", source="raise SystemExit")
    assert Runner(write_scene(("from sandbox", "from colorsys import rgb_to_hsv\nfrom sandbox"))).error is None


FILES = """
from pathlib import Path

from sandbox import Circle, Scene, Sprite

HERE = Path(__file__).parent


class Files(Scene):
    def build(self):
        self.level = self.world.add_level(HERE / "level.txt", {"#": {}})
        self.greeting = (HERE / "greeting.txt").read_text()
        self.sprite = Sprite("hero.png", 1)
        self.best = (HERE / "best.txt").read_text()

    def update(self):
        (HERE / "best.txt").write_text(str(self.time))
"""


def test_levels_sprites_and_other_files_that_the_scene_reads_reload_but_its_own_output_does_not(write_scene):
    folder = write_scene(source=FILES).parent
    for name in ("level", "greeting", "best"):
        (folder / f"{name}.txt").write_text("#.")
    PIL.Image.new("RGB", (2, 2)).save(folder / "hero.png")
    Runner("drop")  # This puts the picture into the cache.
    runner = Runner("drop")
    assert (runner.step(), runner.poll()) == (True, False)
    (folder / "level.txt").write_text(".#")
    assert (runner.poll(), runner.scene.level.points("#"), runner.poll()) == (True, [(1.5, 0.5)], False)
    (folder / "greeting.txt").write_text("hi")
    assert (runner.poll(), runner.scene.greeting) == (True, "hi")
    (folder / "hero.png").unlink()
    assert (runner.poll(), "hero.png" in str(runner.error), runner.step()) == (True, True, True)
    PIL.Image.new("RGB", (2, 6)).save(folder / "hero.png")
    assert (runner.poll(), runner.error, runner.scene.sprite.height) == (True, None, 3)


def test_a_live_edit_runs_none_of_the_scenes_code(runner, capsys):
    edit(runner, "        self.state, self", "        print('built')\n        self.state, self")
    edit(runner, "        self.state()", "        print('updated')\n        self.state()")
    assert capsys.readouterr().out == "built\n"


def test_an_edit_that_needs_a_fresh_start_gets_one(runner):
    edit(runner, "self.distance += 1", "self.hp = self.hp - 1 if self.time else 5")
    assert (runner.step(), runner.error, runner.steps, runner.scene.hp) == (True, None, 1, 5)


def test_a_typo_and_its_fix_keep_the_moment(runner):
    edit(runner, "self.distance += 1", "self.distanse += 2")
    assert (runner.step(), "distanse" in str(runner.error), runner.steps) == (False, True, 60)
    edit(runner, "distanse", "distance")
    assert (runner.step(), runner.error, runner.scene.distance) == (True, None, 62)


@pytest.mark.parametrize(
    "use",
    [
        "import functools\n\n\n@functools.cache\ndef kept():\n    return pace()\n",
        "import functools\n\nkept = functools.cache(pace)\n",
        "class Later:\n    pass\n\n\nPACE = pace()\n",
    ],
)
def test_an_edit_to_a_function_whose_result_is_kept_restarts(write_scene, use):
    write_scene(name="_rules", source=RULES)
    write_scene(name="_late", source=f"from _rules import pace\n{use}")
    runner = Runner(write_scene(("self.distance += 1", "import _late"), name="walk", source=WALK))
    runner.step()
    edit(runner, "def pace():\n    return 1", "def pace():\n    return 3", "_rules")
    assert runner.steps == 0


def test_what_if_replays_with_the_newest_code_from_the_mark(runner):
    edit(runner, "(pace(), 0)", "(3, 0)")
    runner.what_if(30)
    runner.set(**{"world.substeps": 4})
    assert runner.scene.ball.position.x == pytest.approx(0.5 + 1.5)


def test_a_scene_imports_pickles_and_sees_builtins_as_any_module_does(write_scene, monkeypatch):
    uses = "self.seen = _(importlib.import_module('_rules').pace()), pickle.loads(pickle.dumps(Walk)) is Walk"
    write_scene(name="_rules", source=RULES)
    changes = ("self.distance += 1", uses), ("from sandbox", "import importlib, pickle\nfrom sandbox")
    runners = [Runner(write_scene(*changes, name="walk", source=WALK)) for _ in range(2)]
    monkeypatch.setattr("builtins._", str, raising=False)
    assert [(runner.step(), runner.scene.seen) for runner in runners] == [(True, ("1", True))] * 2
