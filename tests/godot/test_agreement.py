"""An export moves in the real Godot as its scene does here. With `-s`, the tests print the figures of the manual."""

import math
from pathlib import Path

import numpy as np
import pytest

from sandbox import Box, Circle, Polygon, Runner
from sandbox.play.hand_over.godot import export_godot
from tests.godot.engine import VIEW, godot, holding, idle, in_both, in_godot, needs_godot, runner_of
from tests.godot.machines import MACHINES, add_floor
from tests.scenes.test_bundled import FLAT

pytestmark = needs_godot


def assert_agree(what, measure, both, tolerance):
    """Measure something in the poses of both engines, and assert that the results differ by less than a fraction."""
    ours, theirs = map(measure, both)
    print(f"\n{what}: {ours:.4g} here, {theirs:.4g} in Godot, {theirs / ours - 1:+.2%}")
    assert theirs == pytest.approx(ours, rel=tolerance)


def crossings(values):
    """Return the steps, with their fractions, at which a series falls through zero."""
    steps = np.flatnonzero((values[:-1] > 0) & (values[1:] <= 0))
    return steps + values[steps] / (values[steps] - values[steps + 1])


@pytest.mark.parametrize(("velocity", "drag"), [((8, 8), 0), ((3, 2), 0), ((20, 12), 0.5)])
def test_a_thrown_ball_has_the_same_range(velocity, drag, tmp_path):
    def build(self):
        self.ball = self.world.add_body(Circle(0.1), velocity=velocity, drag=drag)

    def reach(poses):
        x, y, _ = poses["ball"].T
        return np.interp(crossings(y)[0], range(len(x)), x)

    assert_agree(f"Range at {velocity}", reach, in_both(runner_of(build), tmp_path, idle(3)), 0.02)


@pytest.mark.parametrize(("boxes", "floors"), [([0.6], [0.6]), ([0.2, 0.9], [0.5]), ([0.3], [0.8, 0.05, 1.5])])
def test_a_box_slides_as_far(boxes, floors, tmp_path):
    pairs = [(box, floor) for box in boxes for floor in floors]

    def build(self):
        self.boxes = []
        for lane, (box, floor) in enumerate(pairs):
            add_floor(self.world, friction=floor).position = (0, 3 * lane - 0.5)
            self.boxes += [
                self.world.add_body(Box(1, 0.4), position=(0, 3 * lane + 0.2), velocity=(5, 0), friction=box)
            ]

    both = in_both(runner_of(build), tmp_path, idle(5))
    for lane, pair in enumerate(pairs):
        assert_agree(f"Slide with frictions {pair}", lambda poses, lane=lane: poses[f"boxes[{lane}]"][-1, 0], both, 0.1)


@pytest.mark.parametrize("joint", ["hinge", "rod", "rope"])
def test_a_pendulum_has_the_same_period(joint, tmp_path):
    def build(self):
        world, place = self.world, (2 * math.sin(0.5), -2 * math.cos(0.5))
        self.bob = world.add_body(Circle(0.2), position=place, mass=10)
        if joint == "rope":
            world.add_rope([(0, 0), place], end=self.bob)
        else:
            world.add_hinge(None, self.bob, (0, 0)) if joint == "hinge" else world.add_rod(
                None, self.bob, anchor_a=(0, 0)
            )

    both = in_both(runner_of(build), tmp_path, idle(10))
    assert_agree(f"Period on a {joint}", lambda poses: np.diff(crossings(poses["bob"][:, 0])).mean() / 60, both, 0.03)


def hero_runner(scenery=lambda world: None, **settings):
    def build(self):
        add_floor(self.world)
        self.thing = scenery(self.world)
        self.hero = self.world.add_character((0, 0.8), **settings)

    def update(self):
        if self.input.held("down"):
            self.hero.drop_through()
        self.hero.move(self.input.stick.x, self.input.held("space"))

    return runner_of(build, update=update)


@pytest.mark.parametrize(("seconds", "settings"), [(1, {}), (1, {"jump_height": 3.5, "time_to_apex": 0.3}), (0.1, {})])
def test_a_jump_is_as_high(seconds, settings, tmp_path):
    both = in_both(hero_runner(**settings), tmp_path, idle(0.2) + holding(seconds, "space") + idle(0.5))
    assert_agree(f"Jump held {seconds} s with {settings}", lambda poses: poses["hero"][:, 1].max() - 0.8, both, 0.03)


def test_a_run_and_a_leap_go_as_far(tmp_path):
    keys = holding(1, "right") + holding(0.5, "right", "space") + idle(1) + holding(0.5, "a") + idle(0.5)
    both = in_both(hero_runner(time_to_speed=0.4), tmp_path, keys)
    assert_agree("Run, leap and run back", lambda poses: poses["hero"][-1, 0], both, 0.03)


def add_static(*shapes, **options):
    return lambda world: world.add_body(*shapes, kind="static", **options)


LEDGE = add_static(Box(4, 0.2, center=(0, 1.5 + 0.2)), one_way=True)
COURSES = {
    "step": (add_static(Box(20, 0.25, center=(12, 0.125))), holding(1, "right")),
    "wall": (add_static(Box(20, 0.4, center=(12, 0.2))), holding(1, "right")),
    "slope": (add_static(Polygon([(1, 0), (21, 0), (21, 14)])), holding(1, "right") + idle(1)),
    "down a slope": (add_static(Polygon([(1, 0), (21, 0), (21, 14)])), holding(2, "right") + holding(1, "left")),
    "steep slope": (add_static(Polygon([(1, 0), (5, 0), (5, 8)])), holding(1, "right")),
    "up through a ledge": (LEDGE, idle(0.1) + holding(1, "space")),
    "down through a ledge": (LEDGE, idle(0.1) + holding(1, "space") + holding(0.1, "down") + idle(1)),
    "crate": (lambda world: world.add_body(Box(1.5, 1), position=(2, 0.5), mass=30), holding(1.5, "right")),
    "boulder": (lambda world: world.add_body(Box(2, 2), position=(2, 1), mass=3000), holding(1.5, "right")),
    "lift": (lambda world: world.add_body(Box(4, 1), position=(0, -0.5), kind="kinematic", velocity=(1, 1)), idle(2)),
    "jump on a conveyor": (
        add_static(Box(40, 0.2, center=(0, -0.09)), surface_speed=3),
        idle(0.5) + holding(1.5, "space"),
    ),
    "trampoline": (
        add_static(Box(2, 0.1, center=(5, 0.05)), restitution=1),
        holding(0.7, "right", "space") + idle(0.5),
    ),
}


@pytest.mark.parametrize("name", COURSES)
def test_a_character_ends_where_it_does_here(name, tmp_path):
    scenery, keys = COURSES[name]
    ours, theirs = in_both(hero_runner(scenery), tmp_path, keys)
    assert theirs["hero"][-1] == pytest.approx(ours["hero"][-1], rel=0.08, abs=0.05)


def test_the_car_of_hill_climb_drives(tmp_path):
    both = in_both(Runner("hill_climb"), tmp_path, holding(10, "right"))
    assert_agree("The car's way in 10 s", lambda poses: poses["car"][-1, 0], both, 0.1)
    car, crate = both[1]["car"], both[1]["crate"]
    assert (np.abs(car[:, 2]).max() < 1, np.hypot(*(car - crate)[:, :2].T).max() < 5) == (True, True)


def test_the_rope_bridge_holds_its_crates(tmp_path):
    runner = Runner("rope_bridge")
    runner.scene.loads = [body for body in runner.world.bodies if body.tag == "crate" and abs(body.position.x) < 5]
    runner.scene.deck = [body for body in runner.world.bodies if body.tag == "plank"]
    ours, theirs = both = in_both(runner, tmp_path, idle(15))
    assert_agree(
        "The deck's sag", lambda poses: -min(poses[f"deck[{k}]"][-180:, 1].mean() for k in range(14)), both, 0.1
    )
    for name in ("loads[0]", "loads[1]", "loads[2]"):
        assert theirs[name][-1, 1] == pytest.approx(ours[name][-1, 1], abs=0.2)


def test_a_rope_runs_over_a_peg(tmp_path):
    def build(self):
        add_floor(self.world)
        self.world.add_body(Circle(0.5), position=(0, 6), kind="static", friction=0)
        self.b, other = (self.world.add_body(Box(0.5, 0.5), position=(x, 2), mass=10 + 4 * x) for x in (-0.54, 0.54))
        arc = [(-0.54 * math.cos(k * math.pi / 8), 6 + 0.54 * math.sin(k * math.pi / 8)) for k in range(9)]
        self.world.add_rope([(-0.54, 2.25), *arc, (0.54, 2.25)], start=self.b, end=other)

    both = in_both(runner_of(build), tmp_path, idle(1.25))
    assert_agree("The rise of the lighter weight", lambda poses: poses["b"][-1, 1] - 2, both, 0.15)


def test_a_character_crosses_the_rope_bridge(tmp_path):
    runner = Runner("rope_bridge")
    runner.world.bodies[runner.world.bodies.tag == "crate"].remove()
    runner.scene.hero = runner.world.add_character((-8, 0.8), run_speed=3)
    x, y, _ = in_godot(runner, tmp_path, idle(0.5) + holding(5.5, "right")).poses["hero"].T
    assert (7.5 < x[-1] < 9, -0.6 < y.min() < 0.3, y.max() < 1.2) == (True, True, True)


def test_joints_survive_the_removal_of_bodies_and_a_reload(tmp_path):
    export_godot(Runner("machines"), tmp_path, VIEW)
    godot(tmp_path, "--script", Path(__file__).with_name("removal.gd"))


LOOSE = {"car_on_light_wheels": 0.3, "weak_hinge": 0.2, "ball_in_a_sling": 0.15}
"""The machines that may stray by more than 0.1 m or 0.1 rad, with how far."""


@pytest.mark.parametrize("name", MACHINES)
def test_a_machine_takes_the_same_path(name, tmp_path):
    ours, theirs = in_both(runner_of(MACHINES[name]), tmp_path, idle(3))
    error = np.abs(ours["b"] - theirs["b"])
    print(f"\n{name}: {error[:, :2].max():.3f} m, {error[:, 2].max():.3f} rad")
    assert error.max() < LOOSE.get(name, 0.1)


@pytest.mark.parametrize("name", ["hinge_limit", "hinge_spring", "gears", "slider_on_a_turning_arm", "car", "rope"])
def test_an_export_in_mid_run_goes_on_as_the_scene_does(name, tmp_path):
    runner = runner_of(MACHINES[name])
    for _ in range(130 if name != "hinge_limit" else 10):
        runner.step()
    ours, theirs = in_both(runner, tmp_path, idle(1.5))
    error = ours["b"] - theirs["b"]
    assert np.abs([*error[:, :2].T, np.sin(error[:, 2] / 2)]).max() < 0.05


def test_the_keys_of_a_level_work_its_motors_and_thrusters(write_scene, tmp_path):
    text = (Path(__file__).parents[2] / "docs/images/car.level.json").read_text()
    thruster = '"name":"chassis","thruster":{"key":"z","force":110,"angle":0.3},'
    Path("scenes/car.level.json").write_text(text.replace('"name":"chassis",', thruster))
    runner = Runner("car")
    runner.scene.chassis = runner.scene.level["chassis"]
    keys = idle(0.5) + holding(1, "right") + idle(0.3) + holding(1, "left") + holding(1, "z")
    ours, theirs = in_both(runner, tmp_path, keys)
    assert np.ptp(ours["chassis"], axis=0)[:2].min() > 0.5
    assert np.abs(ours["chassis"] - theirs["chassis"]).max() < 0.25
    assert theirs["finish"][0, :2].tolist() == [8.5, 3.5]


def test_a_sensor_reports_what_is_inside_it(tmp_path):
    def build(self):
        self.zone = self.world.add_body(Box(4, 4), kind="static", sensor=True, collides_with={"default"})
        self.ball = self.world.add_body(Circle(0.1), position=(0, 2.5))
        self.ghost = self.world.add_body(Circle(0.1), position=(1, 2.5), layer="ghost")

    questions = [f"get_node('zone').overlaps_body(get_node('{name}'))" for name in ("ball", "ghost")]
    assert in_godot(runner_of(build), tmp_path, idle(0.6), questions).answers == [True, False]


@pytest.mark.parametrize("name", FLAT)
def test_a_bundled_scene_runs_with_no_error(name, tmp_path):
    runner = Runner(name)
    for _ in range(3):  # Some scenes add their things in `update`.
        runner.step()
    export_godot(runner, tmp_path, VIEW)
    godot(tmp_path, "--quit-after", "30")
