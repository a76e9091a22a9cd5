"""Tests of the hash by which a replay detects divergence, and of the older hash in recordings of version 1."""

import json
import zlib
from pathlib import Path

import numpy as np
import pytest

from sandbox import Circle, Runner, Sphere, World, World3D
from sandbox.physics.fingerprint import fingerprint, legacy_fingerprint
from sandbox.physics.views import table_of
from sandbox.play.history import log

SAMPLES = Path(__file__).parents[1] / "samples"


def row_of_balls(dimensions):
    """Return a world with three balls, whose outer two mirror each other, and the balls."""
    world, shape = (World(), Circle(0.25)) if dimensions == 2 else (World3D(), Sphere(0.25))
    return world, [world.add_body(shape, position=(x, 2, 0.5)[:dimensions]) for x in (-1, 0, 1)]


def naive_fingerprint(world):
    """Compute the fingerprint of a world without swarms in plain Python, from the names of the fields alone."""
    total, multiplier = 0, 0x9E3779B97F4A7C15
    for row, body in enumerate(table_of(world, "bodies")):
        if len(body["position"]) == 2:
            numbers = [0, *body["position"][::-1], 0, *body["velocity"][::-1], body["angle"], body["spin"]]
        else:
            vectors = (body["position"], body["velocity"], body["spin"], body["orientation"]["axis"])
            numbers = [*(part for vector in vectors for part in vector[::-1]), body["orientation"]["w"]]
        digest = row
        for bits in np.array(numbers, float).view(np.uint64).tolist():
            digest = (digest ^ bits) * multiplier % 2**64
            digest ^= digest >> 32
        total += digest * multiplier
    return zlib.crc32((total % 2**64 >> 1).to_bytes(8, "little"))


@pytest.mark.parametrize(
    ("dimensions", "name", "value"),
    [
        (2, "position", (0, np.nextafter(2, 3))),
        (2, "velocity", (0, 1e-300)),
        (2, "angle", 0.5),
        (2, "spin", 1),
        (3, "position", (0, 2, 1)),
        (3, "velocity", (0, 0, 1)),
        (3, "orientation", (0.5, 0.5, 0.5, 0.5)),
        *[(3, "spin", axis) for axis in np.eye(3).tolist()],
    ],
)
def test_it_sees_each_part_of_a_body_s_motion(dimensions, name, value):
    world, balls = row_of_balls(dimensions)
    before = fingerprint(world)
    setattr(balls[1], name, value)
    assert before != fingerprint(world) == naive_fingerprint(world)


@pytest.mark.parametrize("dimensions", [2, 3])
def test_it_sees_two_bodies_swap_places(dimensions):
    world, (left, _, right) = row_of_balls(dimensions)
    before, legacy = fingerprint(world), legacy_fingerprint(world)
    left.position, right.position = right.position, left.position
    assert (fingerprint(world) != before, legacy_fingerprint(world)) == (True, legacy)


def test_it_sees_a_swarm_move():
    world = World()
    world.add_swarm([(0, 0), (1, 0)])
    before = fingerprint(world)
    world.step()
    assert fingerprint(world) != before


@pytest.mark.parametrize(("dimensions", "expected"), [(2, 0x70C57740), (3, 0x67E1B019)])
def test_the_legacy_hash_has_the_values_that_version_1_wrote(dimensions, expected):
    world, balls = row_of_balls(dimensions)
    balls[0].velocity, balls[1].spin = (1, 2, 3)[:dimensions], 4 if dimensions == 2 else (4, 5, 6)
    world.add_swarm([(x, 1, 2)[:dimensions] for x in range(20)])
    assert legacy_fingerprint(world) == expected


@pytest.mark.parametrize(("version", "function"), [(1, "legacy_fingerprint"), (2, "fingerprint")])
def test_a_recording_is_checked_and_saved_with_the_hash_of_its_version(write_scene, monkeypatch, version, function):
    """Each step computes the hash of the recording's version once, and never computes the other version's hash."""
    runner, calls, sample = Runner(write_scene()), [], SAMPLES / f"recording-{version}.json"
    for counted in (fingerprint, legacy_fingerprint):
        monkeypatch.setattr(log, counted.__name__, lambda world, f=counted: calls.append(f.__name__) or f(world))
    runner.load_recording(sample)
    assert runner.parted is None
    for _ in range(5):
        runner.step()
    assert calls == [function] * 6
    runner.save_recording("again.json")
    runner.load_recording("again.json")
    runner.seek(5)
    assert (json.loads(Path("again.json").read_text())["version"], runner.parted) == (version, None)
    runner.restart()
    assert calls[-1] == "fingerprint"
