"""Tests of pulling cloth with the mouse, and of replaying that."""

import json

import numpy as np
import pytest

from sandbox import Input, Runner
from sandbox.physics.views import count_of

COLUMNS = 31


def pulled(travel, steps):
    """Return a runner of the curtain whose middle the mouse has pulled by `travel` metres, and still holds."""
    runner = Runner("cloth", values={"columns": COLUMNS, "gather": 0})
    start = np.array(runner.scene.cloth[10 * COLUMNS + 15].position)
    for fraction in np.linspace(0, 1, steps):
        runner.step(Input(["mouse"], start + fraction * np.array(travel), reach=0.1))
    return runner


def test_the_curtain_follows_a_slow_pull_and_a_hard_pull_rips_it_below_its_hem():
    whole = len(Runner("cloth", values={"columns": COLUMNS}).scene.cloth.pairs)
    assert len(pulled((0.8, 0.5), 60).scene.cloth.pairs) == whole
    scene = pulled((0, -2), 40).scene
    assert whole - len(scene.cloth.pairs) > 10
    assert set(scene.cloth.pairs.ravel()) >= {10 * COLUMNS + 15}
    assert all(link.alive for link in scene.hem)


def test_a_rip_is_replayed_exactly_by_a_rewind_a_recording_and_what_if(tmp_path):
    runner = pulled((0, -2), 70)
    for _ in range(5):
        runner.step()
    ripped = runner.world.state_hash()
    assert count_of(runner.world, "grabs") == 0
    for step in (65, 5, runner.end):
        runner.seek(step)
    assert runner.world.state_hash() == ripped

    runner.save_recording(tmp_path / "rip.json")
    again = Runner("cloth")
    again.load_recording(tmp_path / "rip.json")
    again.seek(again.end)
    assert (again.parted, again.world.state_hash()) == (None, ripped)

    positions = runner.scene.cloth.positions.copy()
    runner.what_if(0)
    runner.set(strength=200)
    assert runner.scene.cloth.positions != pytest.approx(positions)
    runner.set(strength=60)
    assert runner.scene.cloth.positions == pytest.approx(positions)


def test_a_recorded_grab_that_names_no_patch_holds_one_particle(tmp_path):
    file = tmp_path / "pull.json"
    pulled((0, 0.1), 3).save_recording(file)
    data = json.loads(file.read_text())
    del data["actions"][0]["patch"]
    file.write_text(json.dumps(data))
    runner = Runner("cloth")
    runner.load_recording(file)
    runner.seek(2)
    assert count_of(runner.world, "grabs") == 1
