"""Other encodings read the same. What is too large, too old or damaged is refused by name, and leaves nothing."""

import base64
import contextlib
import gzip
import os
import random
import re
import tracemalloc
from pathlib import Path

import pytest

from sandbox import SimulationError, World
from sandbox.document.importers.reading import LIMITS
from tests.importers.maps import layer, ldtk, load, objects, properties, svg, tmj, tmx, write
from tests.importers.test_art import colors
from tests.importers.test_tiled import PACKERS, packed
from tests.play.test_damaged_files import with_an_odd_value, with_damaged_bytes

TRIES = int(os.environ.get("FUZZ_TRIES", 12))
THINGS = f"""<object name="é" gid="2" x="5" y="9" width="8" height="8" rotation="20">{properties(mass=2.0)}</object>
    <object x="1" y="2"><polygon points="0,0 9,1 4,3 2,8"/></object><object width="9" height="4"><ellipse/></object>"""
SHAPES = """<g transform="rotate(20 5 5)" fill="#123" opacity="0.5"><rect id="é" width="90" height="40" rx="5" ry="9"/>
    <path d="M0,0 C0,90 90,90 90,0 A20,30 5 1 0 5,5 z m9,9 h20 v20 z"/></g>
    <use href="#é" x="5"/><line x2="9" y2="5"/>"""
PACKED = f'<layer name="B" width="2" height="1" offsetx="3" opacity="0.5">{packed([1, 2], "zlib")}</layer>'
SAMPLES = {
    "tmx": lambda: tmx(layer([[1, 2], [4, 0]]) + PACKED + objects(THINGS)),
    "tmj": lambda: write("map.tmj", tmj()),
    "ldtk": lambda: write("map.ldtk", ldtk()),
    "svg": lambda: svg(SHAPES),
}


@pytest.mark.parametrize("kind", SAMPLES)
def test_other_line_endings_and_encodings_read_the_same(kind):
    file = SAMPLES[kind]()
    text, keys = file.read_text(encoding="utf-8"), load(file)[1].keys
    expected = load(file, legend := {key: {} for key in keys})[0].state_hash()
    for encoding, ending in (("utf-8-sig", "\r\n"), ("utf-16", "\n"), ("utf-16-be", "\r"), ("ISO-8859-1", "\r\n")):
        file.write_bytes(text.replace("UTF-8", encoding).replace("\n", ending).encode(encoding))
        assert load(file, legend)[0].state_hash() == expected, encoding


def entities(levels):
    declared = "".join(f'<!ENTITY e{k} "{f"&e{k - 1};" * 10 if k else "ha"}">' for k in range(levels))
    return write("map.svg", f'<!DOCTYPE svg [{declared}]><svg><rect id="&e{levels - 1};" width="9" height="9"/></svg>')


def test_a_plain_entity_is_expanded():
    assert load(entities(1))[1].keys == ("ha",)


def old_tileset():
    (data := tmj())["tilesets"][0]["tiles"] = {"0": {}}
    return write("map.tmj", data)


REFUSALS = {
    "is isometric, and only orthogonal": lambda: tmx("", more='orientation="isometric"'),
    "older than 1.2; open it in a newer Tiled": old_tileset,
    "saved by LDtk 0.9.3; open it in LDtk 1.0": lambda: write("map.ldtk", ldtk() | {"jsonVersion": "0.9.3"}),
    "not a Tiled map, but a tileset": lambda: Path("set.tsx"),
    "there is no file .*gone.tsx": lambda: tmx('<tileset firstgid="9" source="gone.tsx"/>'),
    '"Ground": its size is 4 cells, but its data has 3': lambda: tmx(layer([[1, 1], [1]])),
    "more than 16,000,000 cells": lambda: tmx('<layer width="99999" height="99999"><data encoding="csv"/></layer>'),
    'entity "e1" is not short, plain text': lambda: entities(12),
    "nested more than 64 deep$": lambda: svg("<g>" * 9999 + "</g>" * 9999),
    "it is nested more than 64": lambda: write("map.ldtk", "[" * 99999),
    "a clone contains itself": lambda: svg('<g id="a"><use href="#a"/></g>'),
    'the path "p": its outline is damaged near .*oops': lambda: svg('<path id="p" d="M0,0 h9 v9 oops h-9 z"/>'),
    "its transform 'spin.3.' cannot be read": lambda: svg('<g transform="spin(3)"/>'),
    "line 3, column 6 is not XML: mismatched tag": lambda: svg("<g></a>"),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_what_cannot_be_imported_is_refused_by_name(message):
    file = REFUSALS[message]()
    with pytest.raises(ValueError, match=f"^{file.name}: .*{message}"):
        load(file)


@pytest.mark.parametrize("compression", ["zlib", "gzip", "zstd"])
def test_compressed_data_is_not_expanded_past_its_layer(compression):
    bomb = base64.b64encode(PACKERS[compression](bytes(8 << 20))).decode()
    data = f'<data encoding="base64" compression="{compression}">{bomb}</data>'
    world, _ = load(tmx(""))
    file = tmx(f'<layer width="2" height="2">{data}</layer>')
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match="its size is 4 cells, but its data has more"):
            world.add_level(file)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 2 << 20


def test_clones_of_clones_and_a_compressed_file_are_held_to_the_limits(monkeypatch):
    monkeypatch.setattr("sandbox.document.importers.reading.MAX_BYTES", 1 << 20)
    monkeypatch.setitem(LIMITS, "objects", 200)
    with pytest.raises(ValueError, match="more than 200 objects"):
        load(svg("".join(f'<g id="g{k}">' + f'<use href="#g{k - 1}"/>' * 10 * (k > 0) + "</g>" for k in range(20))))
    Path("map.svgz").write_bytes(gzip.compress(b"<svg>" + b" " * (2 << 20)))
    with pytest.raises(ValueError, match="larger than 1 MB"):
        load(Path("map.svgz"))


@pytest.mark.parametrize(
    ("legend", "message"),
    [
        ({"Grund": {}}, 'did you mean "Ground"\\? Its keys are "Ground", "corner", "ice", "B", "Things", "é"'),
        ({"Ground": {"bounce": 1}}, "in the legend for 'Ground'.*did you mean \"restitution\""),
        ({"Ground": {}, "Things": {"kind": "dynamic", "density": 1e-15}}, "mass"),
    ],
)
def test_a_mistake_in_the_legend_is_named_and_leaves_the_world_unchanged(legend, message):
    world = World()
    with pytest.raises((ValueError, TypeError), match=message):
        world.add_level(SAMPLES["tmx"](), legend)
    assert world.state_hash() == World().state_hash()


def with_an_odd_attribute(contents, rng):
    start, end = rng.choice([found.span() for found in re.finditer(rb'(?<==")[^"]*|-?\d+', contents)])
    return (
        contents[:start] + rng.choice(b",0,-1,0.5,99999,1e9,1e-9,1e308,nan,x,.,4294967295".split(b",")) + contents[end:]
    )


def with_an_odd_part(contents, rng):
    return with_an_odd_value(
        contents, rng, ("levels", "defs") * 5 if b"defs" in contents else ("layers", "tilesets") * 9
    )


@pytest.mark.filterwarnings("ignore:map")
@pytest.mark.parametrize("kind", [*SAMPLES, "tsx"])
def test_a_damaged_file_is_refused_by_name_or_else_steps_and_is_drawn(kind):
    file, rng, refusals = SAMPLES.get(kind, SAMPLES["tmx"])(), random.Random(0), []
    damaged = Path("set.tsx") if kind == "tsx" else file
    contents, odd = damaged.read_bytes(), with_an_odd_part if kind in ("tmj", "ldtk") else with_an_odd_attribute
    for _ in range(TRIES):
        damaged.write_bytes(rng.choice([with_damaged_bytes, odd, odd])(contents, rng))
        world = World()
        try:
            world.add_level(file, rng.choice([None, {}, {"Walls": {}, "Chest": {}} if kind == "ldtk" else None]))
        except ValueError as error:
            refusals.append((str(error), len(world.bodies)))
            continue
        with contextlib.suppress(SimulationError):
            world.step()
        colors(world, (1, 1))
    assert all(message.startswith(f"{file.name}: ") and left == 0 for message, left in refusals)
    assert 0 < len(refusals) < TRIES
