"""Tests of tunables, tuning files, and reloading edited files."""

import time
from pathlib import Path

import pytest

from sandbox import Runner, Scene, tunable
from sandbox.play.watch import SETTLE_SECONDS

SAMPLE = (Path(__file__).parents[1] / "samples" / "tuning_v1.toml").read_text()
SAMPLE_VALUES = {"world.sleep": True, "count": 3, "mass": 2.5, "lively": True, "mood": "wild"}
SAMPLE_VALUES |= {"world.gravity": (1, -5), "world.dt": 0.01, "world.substeps": 4}


@pytest.fixture
def toml(write_scene):
    return write_scene().with_suffix(".toml")


def settle(runner):
    runner.poll()
    time.sleep(SETTLE_SECONDS)
    runner.poll()


@pytest.mark.parametrize(
    "contents",
    [
        SAMPLE.encode(),
        SAMPLE.encode("utf-8-sig"),
        SAMPLE.encode("utf-16"),
        SAMPLE.replace("\n", "\r\n").encode(),
        SAMPLE.replace("2.5", '"2.5"').replace("= 3", "= 3.0").replace('"wild"', '"Wild"').encode(),
        SAMPLE.replace(" ", "\N{NO-BREAK SPACE}").encode(),
        SAMPLE.upper().encode("utf-16-le"),
        SAMPLE.replace("true", "True").replace('"wild"', "wild").replace("0.01", ".01").replace("= 3", "= 03").encode(),
        SAMPLE.replace("2.5", "2.5 kg").replace("[1.0, -5.0]", "(1, \N{MINUS SIGN}5)").encode(),
    ],
)
def test_file_opens_however_it_was_saved(toml, contents):
    toml.write_bytes(contents)
    runner = Runner("drop")
    assert (runner.error, runner.values) == (None, SAMPLE_VALUES)
    assert (len(runner.scene.balls), runner.world.gravity) == (3, (1, -5))


def test_given_values_win_over_the_file(toml):
    toml.write_text(SAMPLE)
    assert Runner("drop", values={"mass": 9}).values == SAMPLE_VALUES | {"mass": 9}


def test_only_a_value_that_build_alone_reads_restarts(toml):
    runner = Runner("drop")
    runner.step()
    runner.set(mass=4, lively=True, **{"world.gravity": (0, 1)})
    assert (runner.steps, runner.scene.box.mass, runner.world.gravity) == (1, 4, (0, 1))
    runner.set(count=2)
    assert (runner.steps, len(runner.scene.balls), runner.scene.box.mass) == (0, 2, 4)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"mas": 1}, 'no tunable "mas"; did you mean "mass"'),
        ({"mass": float("nan")}, "mass must be finite"),
        ({"mass": 101}, "mass must be at most 100"),
        ({"mass": 2, "count": 1.5}, "count must be a whole number"),
        ({"mood": "wilde"}, 'did you mean "wild"'),
        ({"gravity": (0, 0)}, "world.gravity"),
    ],
)
def test_bad_value_is_named_and_changes_nothing(toml, values, message):
    runner = Runner("drop")
    before = runner.values
    with pytest.raises(ValueError, match=message):
        runner.set(**values)
    assert runner.values == before


def overwrite(runner, toml):
    toml.write_text("mass = 20.0\n")


def rename(runner, toml):
    toml.rename(toml.with_suffix(".bak"))
    runner.poll()
    toml.with_suffix(".new").write_text("mass = 20.0\n")
    toml.with_suffix(".new").replace(toml)


def truncate(runner, toml):
    toml.write_text("")
    runner.poll()
    overwrite(runner, toml)


@pytest.mark.parametrize("save", [overwrite, rename, truncate])
def test_edit_arrives_once_and_never_by_way_of_the_default(toml, save):
    toml.write_text("mass = 10.0\n")
    runner = Runner("drop")
    save(runner, toml)
    settle(runner)
    assert runner.scene.masses == [10, 20]


def test_value_deleted_from_the_file_goes_back_to_its_default(toml):
    toml.write_text("mass = 10.0\n[world]\ndt = 0.01\n")
    runner = Runner("drop")
    toml.write_text("")
    settle(runner)
    assert (runner.scene.box.mass, runner.world.dt) == (1, 1 / 60)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("mass = ", "Unexpected character"),
        ("mass = 2,5", "use a point for decimals"),
        ("world.gravity = -9,81", "use a point for decimals"),
        ("world.gravity = [0, -9,81]", "use a point for decimals"),
        ("world.gravity = [0, -9, 81]", "must be two numbers"),
        ("world = {dt = 0.1, dt = 0.2}", "already exists; keep one"),
        ("ball mass = 3", "_ in place of spaces"),
        ("mass = 500 g", "must be a number, in kg"),
        ("xyzzy = 1", "remove it, or choose from count"),
        ("world.gravity = [0, -9.81\n\n# more\nmass = 3", "every bracket and quote is closed"),
        ("world = {dt = 0.1\nmass = 3", "every bracket and quote is closed"),
        ("world.sub.steps = 4", 'no tunable "world.sub"'),
        ("mass: 3", "a line holds name = value"),
        ("mass = nan", "mass must be finite"),
        ("masss = 3", 'no tunable "masss"; did you mean "mass"?'),
    ],
)
def test_mistake_in_the_file_is_placed_and_the_last_good_value_stays(toml, line, cause):
    toml.write_text("mass = 10.0\n")
    runner = Runner("drop")
    toml.write_text(f"# note\n{line}\n")
    settle(runner)
    assert str(runner.error).startswith("drop.toml line 2: ")
    assert cause in str(runner.error)
    assert runner.step()
    toml.write_text("mass = 30.0\n")
    runner.poll()
    assert (runner.error, runner.scene.masses) == (None, [10, 30])


def test_saving_keeps_comments_line_ends_and_an_edit_made_meanwhile(toml):
    toml.write_bytes(SAMPLE.replace("\n", "\r\n").encode())
    runner = Runner("drop")
    runner.set(mass=7.5, **{"world.substeps": 6})
    toml.write_bytes(toml.read_bytes().replace(b"count = 3", b"count = 4"))
    runner.save()
    expected = SAMPLE.replace("2.5", "7.5").replace("count = 3", "count = 4").replace("steps = 4", "steps = 6")
    assert toml.read_bytes() == expected.replace("\n", "\r\n").encode()
    assert runner.values == Runner("drop").values


def test_saving_keeps_the_users_own_spelling(toml):
    toml.write_text("Mass = 2\nlively = True  # so far\n[World]\ndt = .01\n")
    Runner("DROP", values={"MASS": 3, "world.substeps": 4}).save()
    assert toml.read_text() == "Mass = 3.0\nlively = True  # so far\n[World]\ndt = .01\nsubsteps = 4\n"


def test_case_counts_only_between_tunables_that_differ_in_nothing_else(write_scene, toml):
    toml.write_text("mass = 2\nMass = 3\n")
    assert str(Runner("drop").error).startswith('drop.toml line 2: "mass" is set twice')
    write_scene(("    lively =", "    Mass = tunable(1.0)\n    lively ="))
    assert (Runner("drop").values["mass"], Runner("drop").values["Mass"]) == (2, 3)


def test_a_tunable_that_the_panels_gravity_overrides_gets_a_hint(write_scene):
    runner = Runner(write_scene(("self.box.mass = self.mass", "self.world.gravity = (0, -self.mass)")))
    runner.set(mass=2)
    runner.set(**{"world.gravity": (0, -9)})
    assert runner.hints == ()
    runner.set(mass=3)
    assert (runner.world.gravity, "tune() changes world.gravity" in runner.hints[0]) == ((0, -9), True)


def test_what_if_at_another_step_rate_gets_a_hint(toml):
    runner = Runner("drop")
    runner.step()
    runner.what_if(0)
    runner.set(**{"world.dt": 0.01})
    assert "at another step rate" in runner.hints[0]


def test_new_key_is_saved_above_the_world_table(toml):
    toml.write_text("[world]\ndt = 0.01\n")
    runner = Runner("drop", values={"mass": 3})
    runner.save()
    again = Runner("drop")
    assert (again.error, again.values["mass"]) == (None, 3)


def test_bad_declarations_are_refused():
    with pytest.raises(ValueError, match="at most 5"):
        tunable(9, 0, 5)
    with pytest.raises(TypeError, match='cannot be called "time"'):
        type("Bad", (Scene,), {"time": tunable(1.0)})
