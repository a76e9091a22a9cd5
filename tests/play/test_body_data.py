"""Tests of the option `data`, in snapshots, forks and rewinding."""

import dataclasses

import numpy as np
import pytest

from sandbox import Box, Circle, Runner, Scene, World


@dataclasses.dataclass
class Enemy:
    health: int
    target: object = None


def test_data_is_any_value_for_one_body_or_for_each_of_many():
    world, places = World(), [(0, 0), (3, 0)]
    body = world.add_body(Circle(1), data=[1, 2])
    each, same = (
        world.add_bodies(Circle(1), places, data=[(1, 2), (3, 4)]),
        world.add_bodies(Circle(1), places, data={"a": 1}),
    )
    assert (body.data, each[1].data, same.data.tolist()) == ([1, 2], (3, 4), [{"a": 1}] * 2)
    each.data = range(2)
    body.remove()
    assert (body.data, each.data.tolist(), world.add_body(Circle(1)).data) == ([1, 2], [0, 1], None)
    with pytest.raises(ValueError, match="one for each of the 2 bodies"):
        each.data = [1, 2, 3]


def test_a_restore_undoes_assignments_and_changes_in_place():
    world, enemy = World(), Enemy(3, [np.zeros(2)])
    body, counter = world.add_body(Circle(1), data=enemy), world.add_body(Circle(1), data=iter(range(9)))
    snapshot = world.snapshot()
    for _ in range(2):
        enemy.health, enemy.target[0][1], body.data = 0, 5, "gone"
        assert next(counter.data) == 0
        world.restore(snapshot)
        assert (body.data is enemy, enemy.health, enemy.target[0].tolist()) == (True, 3, [0, 0])


def test_a_fork_has_its_own_data_which_names_its_own_bodies():
    world, steps = World(), (step for step in range(3))
    hero = world.add_body(Circle(1))
    enemy = Enemy(3, {"hero": hero, "world": world, "rule": lambda: 1, "steps": steps, "path": np.zeros(2)})
    twins = world.add_bodies(Circle(1), [(3, 0), (6, 0)], data=enemy)
    fork = world.fork()
    copy = fork[twins][0].data
    copy.health, copy.target["path"][0] = 0, 1
    assert (enemy.health, enemy.target["path"][0], fork[twins][1].data is copy) == (3, 0, True)
    assert (copy.target["hero"], copy.target["rule"](), copy.target["steps"]) == (fork[hero], 1, steps)


class Quarry(Scene):
    def build(self):
        self.ground = self.world.add_body(Box(40, 9, center=(0, -5)), kind="static", data={"hits": [], "scene": self})
        self.enemy = Enemy(1000)
        self.world.add_body(Circle(0.5), data=self.enemy)

    def update(self):
        ball = self.world.bodies[1]
        ball.data.health -= 1
        if ball.data.health % 10 == 0:
            self.ground.data["hits"].append(ball.position)
            self.ground.carve(Circle(0.8), position=ball.position + (self.rng.uniform(-0.3, 0.3), 0))
            ball.resize(0.99)


def test_rewinding_brings_back_data_and_shapes():
    runner, seen = Runner(Quarry), []

    def state():
        scene = runner.scene
        assert scene.world.bodies[1].data is scene.enemy
        return scene.enemy.health, list(scene.ground.data["hits"]), scene.ground.shapes, scene.world.state_hash()

    for _ in range(100):
        seen.append(state())
        runner.step()
    for step in (75, 12, 45):
        runner.seek(step)
        assert state() == seen[step]
