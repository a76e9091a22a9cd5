"""Fuzz tests of the readers of recordings, levels and tuning files. Each must read a file or say what is wrong."""

import contextlib
import json
import os
import random
from pathlib import Path

import numpy as np
import pytest

from sandbox import Runner, SimulationError, World
from sandbox.document.formats.level_json import parse_level
from sandbox.play.editor.preview import Preview
from sandbox.play.editor.properties import properties_of
from tests.physics.test_levels import LEGEND, MAP

SAMPLES = Path(__file__).parents[1] / "samples"
TRIES = int(os.environ.get("FUZZ_TRIES", 80))
ODD = [None, True, 0, -1, 0.5, 1e9, 1e308, 10**30, float("nan"), float("inf"), "", "3", "mouse", "box", "joint 1"]
ODD += [[], {}, [[]], [0], [1e9, -1e9], [1, 2, 3], [[0, 0], [0, 0]], [None, None], {"step": 1}, "__class__", "position"]


def with_damaged_bytes(contents, rng):
    data = bytearray(contents)
    for _ in range(rng.randint(1, 3)):
        start, other = rng.randrange(len(data) + 1), rng.randrange(len(data) + 1)
        pieces = [b"", rng.randbytes(1), bytes([rng.choice(b"\0\n\t \"'[]{},.=#-e9")]), data[other : other + 30]]
        data[start : start + rng.choice([0, 1, 1, 8])] = rng.choice(pieces)
    return bytes(data)


def with_an_odd_value(contents, rng, favoured=("actions",) * 12 + ("inputs",) * 4 + ("values",) * 3):
    data = json.loads(contents)
    holder, key = data, rng.choice([*data, *favoured])
    while isinstance(inner := holder[key], dict | list) and inner and rng.random() < 0.85:
        holder, key = inner, rng.choice(list(inner) if isinstance(inner, dict) else range(len(inner)))
    if rng.random() < 0.1:
        del holder[key]
    else:
        holder[key] = rng.choice(ODD)
    return json.dumps(data).encode()


@pytest.mark.parametrize("damage", [with_damaged_bytes, with_an_odd_value])
@pytest.mark.parametrize("sample", ["recording-1.json", "recording-2.json"])
def test_a_recording_is_refused_by_name_or_else_plays(write_scene, damage, sample):
    runner, file, rng, refusals = Runner(write_scene()), Path("run.json"), random.Random(0), []
    for _ in range(TRIES):
        file.write_bytes(damage((SAMPLES / sample).read_bytes(), rng))
        try:
            runner.load_recording(file)
        except ValueError as error:
            refusals.append(str(error))
        else:
            runner.seek(min(runner.end, 50))
            assert np.isfinite(runner.world.bodies.positions).all()
    assert all(message.startswith("run.json ") for message in refusals)
    assert 0 < len(refusals) < TRIES


def test_a_level_is_refused_by_name_and_leaves_nothing_or_else_steps(tmp_path):
    file, rng, refusals = tmp_path / "map.txt", random.Random(0), []
    for _ in range(TRIES):
        file.write_bytes(with_damaged_bytes(MAP.encode(rng.choice(["utf-8", "utf-8", "utf-16"])), rng))
        world = World()
        try:
            world.add_level(file, LEGEND)
        except ValueError as error:
            refusals.append((str(error), len(world.bodies)))
        else:
            world.step()
    assert all("map.txt" in message and left == 0 for message, left in refusals)
    assert 0 < len(refusals) < TRIES


def with_an_odd_thing(contents, rng):
    lists = ("bodies", "joints", "fabrics") * 4 + ("liquids", "taps", "drains") * 3 * (b'"taps"' in contents)
    return with_an_odd_value(contents, rng, lists)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("damage", [with_damaged_bytes, with_an_odd_thing])
@pytest.mark.parametrize("sample", ["export-1.json", "level-2.json"])
def test_a_level_file_is_refused_by_name_or_else_steps_and_can_be_edited(tmp_path, damage, sample):
    file, rng, refusals = tmp_path / "my.json", random.Random(0), []
    for _ in range(TRIES // 2):
        file.write_bytes(damage((SAMPLES / sample).read_bytes(), rng))
        world = World()
        try:
            world.add_level(file, origin=rng.choice([(0, 0), (1, 2)]))
        except ValueError as error:
            refusals.append((str(error), len(world.bodies)))
            continue
        with contextlib.suppress(SimulationError):  # A speed of 1e9 is in range, but no step can follow it.
            world.step()
        preview = Preview.of(document := parse_level(file.read_bytes()), tmp_path)
        for key in document.things.keys() - document.owners.keys():
            assert np.isfinite(preview.segments(key)).all()
            assert [row.get(preview, document.things[key]) for row in properties_of(document.things[key])]
    assert all(message.startswith("my.json: ") and left == 0 for message, left in refusals)
    assert 0 < len(refusals) < TRIES // 2


def test_a_tuning_file_never_stops_its_scene_and_a_mistake_has_a_line(write_scene):
    file, rng, errors = write_scene().with_suffix(".toml"), random.Random(0), []
    for _ in range(TRIES):
        file.write_bytes(with_damaged_bytes((SAMPLES / "tuning_v1.toml").read_bytes(), rng))
        runner = Runner("drop")
        assert runner.step(), file.read_bytes()
        errors += [runner.error] * bool(runner.error)
    assert [error for error in errors if not error.place.startswith("drop.toml line ")] == []
    assert 0 < len(errors) < TRIES
