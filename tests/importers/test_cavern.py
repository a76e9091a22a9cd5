"""The bundled scene that plays a Tiled map can be won."""

import pytest

from sandbox import Input, Runner


def test_the_cavern_is_won_by_taking_every_gem_and_lava_sends_the_pod_back():
    scene = (runner := Runner("cavern")).scene
    for place in (*scene.map.points("gem"), scene.map.points("Lava")[2]):
        assert not scene.world.at(place, sensors=False)
        scene.pod.position = place
        assert all(runner.step(Input()) for _ in range(2))
    assert (scene.won_at > 0, scene.pod.position) == (True, pytest.approx(scene.map.points("pod")[0]))
