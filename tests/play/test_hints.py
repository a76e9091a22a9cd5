"""Each common mistake gets its hint exactly once, and a correct scene gets no hint."""

import ast
import re
from pathlib import Path

import pytest

import sandbox
from sandbox import Box, Circle, Plane, Runner, Scene, Scene3D, Sphere
from sandbox.play.scene.declarations import HINT_NAMES


def pixels(world):
    world.gravity = (0, 0)
    world.add_body(Circle(50), position=(400, 300))
    world.add_body(Circle(40), position=(100, 300))


def overlapping(world):
    world.add_bodies(Box(1, 1), [(0, 0.5), (0.1, 0.6), (5, 0.5), (5.1, 0.6)])


def falling(world):
    world.add_bodies(Circle(0.5), [(50, 0), (60, 0)])


def growing(world):
    swarm = world.add_swarm([(0, 50), (1.1, 50)], gravity_scale=0, integrator="explicit_euler")
    swarm.add_springs([(0, 1)], 5, length=1)


def hooked(world, collide=False):
    world.add_rod(world.bodies[0], world.add_character((0, 0.8)), anchor_a=(0, 0), limits=(0, 3), collide=collide)


def hooked_rightly(world):
    hooked(world, collide=True)
    world.add_rod(world.add_body(Circle(0.2), position=(5, 6), kind="static"), world.add_character((5, 3)))


def bouncing(world):
    world.add_body(Circle(0.5), position=(0, 5), restitution=1)
    world.add_rod(None, world.add_body(Circle(0.2), position=(9, 5)), anchor_a=(6, 5))


def driven(world):
    wheel = world.add_body(Circle(1), position=(0, 5))
    world.add_hinge(None, wheel, (0, 5), motor_speed=1000, max_torque=1)


@pytest.mark.parametrize(
    ("fill", "words"),
    [
        (pixels, ["pixels"]),
        (overlapping, ["deep inside each other"]),
        (falling, ["fall for ever"]),
        (growing, ["energy keeps growing"]),
        (hooked, ["collide=True"]),
        (hooked_rightly, []),
        (bouncing, []),
        (driven, []),
    ],
)
def test_hint(fill, words):
    class Case(Scene):
        def build(self):
            self.world.add_body(Box(30, 1), position=(0, -0.5), kind="static")
            fill(self.world)

    runner = Runner(Case)
    for _ in range(2):
        runner.restart()
        assert all(runner.step() for _ in range(500))
    assert len(runner.hints) == len(words)
    assert all(word in hint for word, hint in zip(words, runner.hints, strict=True))


@pytest.mark.parametrize(("density", "count"), [(2, 1), (70, 0)])
def test_a_liquid_that_is_far_lighter_than_a_character_gets_a_hint(density, count):
    class Pool(Scene):
        def build(self):
            self.world.add_body(Box(30, 1), position=(0, -0.5), kind="static")
            self.world.add_character((5, 0.8))
            self.world.add_liquid(Box(0.2, 0.2), position=(0, 0.1), density=density)

    runner = Runner(Pool)
    assert all(runner.step() for _ in range(61))
    assert ["density near 73, or the character a mass near 1.9 kg" in hint for hint in runner.hints] == [True] * count


def test_a_level_that_is_not_there_is_explained():
    error = Runner(type("Early", (Scene,), {"build": lambda self: self.level.points("start")})).error
    assert "has no level yet" in str(error)


def test_an_overlap_that_is_made_during_play_gets_advice_that_suits_it():
    class Merge(Scene):
        def build(self):
            self.world.add_body(Box(30, 1), position=(0, -0.5), kind="static")

        def update(self):
            if self.every(0.1):
                overlapping(self.world)

    runner = Runner(Merge)
    assert all(runner.step() for _ in range(8))
    assert [words in runner.hints[0] for words in ('silenced_hints = ("overlap",)', "full width")] == [True, False]


def test_a_heavy_sphere_on_cloth_gets_no_hint():
    class Sheet(Scene3D):
        def build(self):
            self.world.add_body(Plane(), kind="static")
            self.world.add_cloth((-1, 1, -1), (2, 2), (20, 20), down=(0, 0, 1), pins=[0, 19, 380, 399])
            self.world.add_body(Sphere(0.3), position=(0, 2, 0), mass=113)

    runner = Runner(Sheet)
    for _ in range(150):
        runner.step()
    assert (list(runner.hints), runner.world.bodies[-1].position.y > 0.8) == ([], True)


def test_a_scene_silences_only_the_hints_that_it_names(write_scene):
    mistakes = ("(0.1 * k, 3 + k) for k in range(self.count)", "(0, -0.5)"), ("Box(0.5, 0.5)", "Box(50, 50)")
    for names, count in (((), 2), (("overlap",), 1), (("overlap", "pixel_sizes"), 0)):
        runner = Runner(write_scene(*mistakes, ("    count =", f"    silenced_hints = {names}\n    count =")))
        runner.step()
        assert (runner.error, len(runner.hints)) == (None, count)


def test_an_unknown_name_of_a_hint_is_refused(write_scene):
    error = Runner(write_scene(("    count =", "    silenced_hints = ['overlaps']\n    count ="))).error
    assert error.cause.endswith("""there is no hint 'overlaps'; did you mean "overlap"?""")


def test_every_hint_has_a_name_that_a_scene_can_list():
    given = set()
    for layer in ("physics", "document", "play"):
        for file in (Path(sandbox.__file__).parent / layer).rglob("*.py"):
            text = file.read_text(encoding="utf-8")
            for node in ast.walk(ast.parse(text)) if "warn(" in text or "hint(" in text else ():
                if isinstance(node, ast.Call) and re.fullmatch(r"warn|(.*\.)?_?hint", ast.unparse(node.func)):
                    assert len(node.args) == 2, f"{file.name} line {node.lineno} gives a hint without a name"
                    given.add(node.args[1].value)
    assert given == set(HINT_NAMES)
    manual = (Path(__file__).parents[2] / "docs/app.md").read_text(encoding="utf-8")
    assert [name for name in HINT_NAMES if f"`{name}`" not in manual] == []
