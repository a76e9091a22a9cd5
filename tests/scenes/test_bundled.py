"""Every bundled scene runs, at its defaults and at the ends of its ranges."""

import os

import numpy as np
import pytest

from sandbox import Input, Runner, Scene
from sandbox.play.loading.catalog import BUNDLED, dimensions_in, scene_files
from sandbox.play.resources import ASSETS
from sandbox.play.runner.internals import time_control_of, tuning_of
from sandbox.play.scene.input import KEYS
from sandbox.play.scene.scene import describe, tunables_of
from tests.setups import speeds

FLAT = [name for name in BUNDLED if dimensions_in(scene_files()[name]) == 2]
LIGHT = {"ball_pit": {"balls": 300}, "cloth": {"columns": 31}, "galaxy": {"stars": 500}, "fountain": {"points": 1000}}
LIGHT |= {"dam_break": {"particles": 1000}, "tumbler": {"pieces": 80}, "pyramid": {"rows": 10}, "jenga": {"levels": 5}}
LIGHT |= {"long_rope": {"points": 1000}, "boat": {"spacing": 0.2}}
LIGHT |= {"sphere_pit": {"count": 200}, "tablecloth": {"resolution": 16}}
"""Values that make the large scenes small, for tests that do not depend on a scene's size."""
DRAWS_LATER = ("dominoes", "newtons_cradle")
"""The scenes whose `draw` shows nothing until something has happened."""


def play(runner, steps, keys=()):
    for _ in range(steps):
        assert runner.step(Input(keys)), runner.error
    return runner.scene


@pytest.mark.parametrize("name", BUNDLED)
def test_scene_is_complete_and_takes_every_key(name):
    runner = Runner(name)
    kind = type(runner.scene)
    assert all(describe(kind))
    assert (ASSETS / "thumbnails" / f"{name}.png").exists()
    defaults = {key: item.default for key, item in tunables_of(kind).items()}
    assert defaults.items() <= tuning_of(runner).saved.items(), "the tuning file should list the defaults"
    for key in KEYS:
        play(runner, 10, [key])
    commands = time_control_of(runner).draw()
    assert bool(commands) == (kind.draw is not Scene.draw and name not in DRAWS_LATER)
    assert all(np.isfinite(command.points).all() for command in commands)
    assert (runner.error, runner.hints) == (None, ())


@pytest.mark.parametrize("name", BUNDLED)
def test_every_tunable_works_at_both_ends(name):
    runner, light = Runner(name, values=LIGHT.get(name)), LIGHT.get(name, {})
    for key, item in tunables_of(type(runner.scene)).items():
        for value in item.choices or ((True, False) if isinstance(item.default, bool) else (item.low, item.high)):
            runner.set(**{key: value})
            play(runner, 12)
            assert speeds(runner.world.bodies).max(initial=0) < 200, (key, value)
        runner.set(**{key: light.get(key, item.default)})


@pytest.mark.parametrize("name", BUNDLED)
def test_nothing_explodes_with_keys_mashed_and_tunables_at_their_ends(name):
    rng, light = np.random.default_rng(int(os.environ.get("MONKEY_SEED", "0"))), LIGHT.get(name, {})
    runner = Runner(name, values=light)
    ranges = {key: item for key, item in tunables_of(type(runner.scene)).items() if isinstance(item.default, float)}
    runner.set(**{key: float(rng.choice([item.low, item.high])) for key, item in ranges.items() if key not in light})
    for _ in range(int(os.environ.get("MONKEY_MOVES", "20"))):
        play(runner, 3, rng.choice(KEYS, 3).tolist())
        assert speeds(runner.world.bodies).max(initial=0) < 400, "a cannonball of 200 m/s can give twice its speed"


def test_bridge_hangs_from_its_ropes_and_carries_the_boulder():
    runner = Runner("rope_bridge")
    runner.scene.boulder.position = (3, 3)
    scene = play(runner, 600)
    assert scene.boulder.position.y > -2
    assert abs(scene.boulder.position.x) < 6
    assert scene.cable.force.min() > 1000
    assert max(joint.error for joint in runner.world.joints) < 0.001


def test_paddle_stirs_the_pit_and_balls_leave_only_over_the_top():
    runner, splashed = Runner("ball_pit"), np.zeros(3000, bool)
    for _ in range(200):
        scene = play(runner, 1, ["right"])
        x, y = scene.pit.positions.T
        splashed |= (y > 7) & (np.abs(x) > 7.9)
        assert (splashed | (np.abs(x) < 8) & (y > 0)).all()
    assert scene.paddle.position.x > 5


def test_curtain_moves_in_the_breeze():
    scene = play(Runner("cloth"), 300)
    assert 0.05 < speeds(scene.cloth).mean() < 2


def test_pyramid_sleeps_until_the_cannonball_arrives():
    runner = Runner("pyramid")
    assert not play(runner, 145).blocks.awake.any()
    assert speeds(play(runner, 40).blocks).max() > 5


def test_tumbler_keeps_its_pieces_and_a_weak_motor_stalls():
    runner = Runner("tumbler", values={"pieces": 150})
    assert play(runner, 300).axle.b.spin == pytest.approx(0.6, rel=0.02)
    runner.set(motor=50)
    assert play(runner, 1200).axle.angle < 3 + 0.3 * 0.6 * 20
    assert np.hypot(*runner.world.bodies[1:].positions.T).max() < 5.2


def test_cradle_still_clicks_after_twenty_seconds():
    runner = Runner("newtons_cradle")
    play(runner, 1200)
    fastest = np.max([speeds(play(runner, 1).row) for _ in range(200)], axis=0)
    assert fastest[[0, -1]].min() > 0.95 * np.sqrt(2 * 9.81 * 2.4 * (1 - np.cos(0.8)))
    assert fastest[1:-1].max() < 0.2


@pytest.mark.parametrize("floppiness", [0, 0.7, 1])
def test_ragdolls_reach_the_bottom_whole_and_within_their_limits(floppiness):
    runner = Runner("ragdolls", values={"floppiness": floppiness})
    for _ in range(100):
        play(runner, 4)
        assert max(joint.error for joint in runner.world.joints) < 0.005
        assert all(joint.limits[0] - 0.05 < joint.angle < joint.limits[1] + 0.05 for joint in runner.world.joints)
    assert runner.scene.dolls[0][0].position.y < 3


def test_dominoes_fall_in_order_and_knock_the_ball_into_the_cup():
    runner = Runner("dominoes")
    fallen = [np.abs(play(runner, 10).dominoes.angles) > 0.5 for _ in range(120)]
    assert (np.diff(np.argmax(fallen, axis=0)) >= 0).all()
    assert runner.scene.finish > 8


def test_machines_run_and_the_beam_snaps_under_a_heavy_hand():
    runner = Runner("machines")
    scene = play(runner, 900)
    assert (scene.drive.angle, scene.crank.angle) == pytest.approx((30, 30), rel=0.01)
    assert (scene.car.position - scene.bays["car"]).length < 2
    assert all(weld.alive for weld in scene.welds)
    scene.welds[-1].b.apply_force((0, -500))
    assert not all(weld.alive for weld in play(runner, 2).welds)


def test_pulling_the_weight_raises_the_drawbridge_and_cutting_the_rope_drops_it():
    runner = Runner("drawbridge")
    handle = runner.scene.weight.position
    for step in range(200):
        assert runner.step(Input(["mouse"], handle - (0, min(0.05 * step, 5))))
    assert runner.scene.hinge.angle < -1.3
    runner.use("cut", (3, 9), (3, 5))
    assert play(runner, 400).hinge.angle > -0.01


def test_the_drawbridge_goes_on_after_its_weight_is_thrown_far_away():
    runner = Runner("drawbridge")
    runner.use("cut", (3, 9), (3, 5))
    runner.scene.weight.velocity = (60, 20)
    assert abs(play(runner, 70).weight.position.x) > 25


def test_long_rope_keeps_the_length_that_it_is_tuned_to():
    runner = Runner("long_rope", values={"length": 50})
    rope = play(runner, 90).rope
    assert len(rope) == 5000
    assert np.hypot(*np.diff(rope.positions, axis=0).T).sum() == pytest.approx(50, rel=0.002)
    assert rope.positions[np.abs(rope.positions[:, 0]) < 0.3, 1].min() > 4.4


@pytest.mark.parametrize(("strength", "holds"), [(50_000, True), (200, False)])
def test_hammock_holds_its_load_unless_its_threads_are_weak(strength, holds):
    runner = Runner("hammock", values={"thread_strength": strength})
    bodies = play(runner, 300).world.bodies
    assert (bodies[bodies.tag == "load"].positions[:, 1].min() > 1.5) == holds


def test_curtain_tears_in_the_hand_but_not_in_the_wind():
    runner = Runner("cloth")
    links = len(runner.scene.cloth.pairs)
    assert len(play(play(runner, 120, ["space"]) and runner, 60, ["left"]).cloth.pairs) == links
    start = runner.scene.cloth[len(runner.scene.cloth) // 2].position
    for step in range(60):
        runner.step(Input(["mouse"], start + (0.1 * step, -0.05 * step)))
    assert len(runner.scene.cloth.pairs) < links


def test_bridge_falls_when_its_cable_is_cut_and_can_still_be_tuned():
    runner = Runner("rope_bridge")
    runner.use("cut", (0.2, 0.5), (0.2, 3))
    runner.set(plank_mass=9)
    assert play(runner, 120).cable.positions[:, 1].min() < 0
    assert np.ptp([joint.length for joint in runner.world.joints[:10]]) < 1e-9


def test_fountain_reaches_the_number_of_points_asked_for():
    scene = play(Runner("fountain", values={"points": 30_000}), 300)
    assert sum(map(len, scene.swarms)) == pytest.approx(30_000, rel=0.01)


def test_galaxies_keep_their_momentum():
    swarm = play(Runner("galaxy", values={"stars": 1000}), 0).swarm
    runner = Runner("galaxy", values={"stars": 1000})
    after = play(runner, 300).swarm
    assert after.mass @ after.velocities == pytest.approx(swarm.mass @ swarm.velocities, abs=0.01 * 140 * 3)


def test_integrators_rank_by_their_order():
    benches = play(Runner("integrators"), 60).benches
    explicit, semi_implicit, verlet, velocity_verlet, rk4 = (np.abs(bench.gains).max(axis=0) for bench in benches)
    assert (explicit > semi_implicit).all()
    assert (semi_implicit > np.maximum(verlet, velocity_verlet)).all()
    assert (np.minimum(verlet, velocity_verlet) > rk4).all()


def test_our_cloth_stretches_least_and_iterations_help_projection():
    def stretches(iterations):
        scene = play(Runner("cloth_methods", values={"iterations": iterations}), 120)
        grids = (points.reshape(13, 13, 2) for points in (scene.springs.positions, scene.points, scene.cloth.positions))
        return [np.linalg.norm(np.diff(grid, axis=0), axis=2).max() / 0.25 - 1 for grid in grids]

    springs, projection, ours = stretches(8)
    assert ours < min(springs, projection) / 10
    assert stretches(60)[1] < projection / 3
