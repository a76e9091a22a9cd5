"""Maps of Tiled become the bodies that the editor shows."""

import base64
import gzip
import math
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
import shapely
from scipy import ndimage
from shapely import box

from sandbox import Box, Capsule, Chain, Circle
from tests.importers.maps import (
    TILESET,
    D,
    H,
    V,
    covers,
    layer,
    load,
    objects,
    properties,
    tmj,
    tmx,
    write,
    write_tileset,
)

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

PACKERS = {"": bytes, "zlib": zlib.compress, "gzip": gzip.compress, "zstd": zstd.compress}


def packed(gids, compression):
    text = base64.b64encode(PACKERS[compression](np.array(gids, "<u4").tobytes())).decode()
    return f'<data encoding="base64" compression="{compression}">\n {text}\n</data>'


@pytest.mark.parametrize("form", [*PACKERS, "xml"])
def test_every_encoding_gives_the_same_cells(form):
    data = (
        packed([0, 1 | H, 1, 0], form) if form != "xml" else '<data><tile/><tile gid="1"/><tile gid="1"/><tile/></data>'
    )
    _, level = load(tmx(f'<layer name="A" width="2" height="2">{data}</layer>', (2, 2)), tile=2, origin=(10, 20))
    assert (level.points("A"), level.low, level.high) == ([(13, 23), (11, 21)], (10, 20), (14, 24))
    assert covers(level.bodies("A"), box(12, 22, 14, 24) | box(10, 20, 12, 22))


def test_merged_cells_cover_the_same_area_in_one_body_for_each_island():
    cells = np.random.default_rng(0).random((14, 14)) < 0.55
    world, _ = load(tmx(layer(cells.astype(int)), (14, 14)))
    assert len(world.bodies) == ndimage.label(cells)[1]
    assert covers(world.bodies, shapely.union_all([box(x, 13 - y, x + 1, 14 - y) for y, x in np.argwhere(cells)]))
    assert sum(shape.area for body in world.bodies for shape in body.shapes) == cells.sum()


def test_different_and_flipped_tiles_merge_into_one_box():
    world, _ = load(tmx(layer([[1, 3, 1 | D, 1 | H | V], [3, 3, 1, 1]]), (4, 2)), {"Ground": {}})
    assert [body.shapes for body in world.bodies] == [(Box(4, 2),)]


def test_a_box_slides_along_a_ragged_floor_without_snagging():
    world, _ = load(tmx(layer([[1] * 12, [1, 0] * 6]), (12, 2)), {"Ground": {"friction": 0}})
    crate = world.add_body(Box(1, 1), position=(0.5, 2.5), velocity=(10, 0))
    for _ in range(60):
        world.step()
    assert (*crate.velocity, crate.angle) == pytest.approx((10, 0, 0), abs=1e-3)


@pytest.mark.parametrize("flags", [a | b | c for a in (0, H) for b in (0, V) for c in (0, D)])
def test_a_collision_shape_is_flipped_diagonally_and_then_across_and_down(flags):
    corners = np.array([(0, 0), (0.8, 0), (0, 0.4)])[:, :: -1 if flags & D else 1]
    corners = np.where([flags & H, not flags & V], 1 - corners, corners)
    world, _ = load(tmx(layer([[2 | flags, 2 | flags]]), (2, 1)))
    assert covers(world.bodies, shapely.Polygon(corners) | shapely.Polygon(corners + (1, 0)))
    assert world.at(corners.mean(axis=0) + (1, 0))


def test_a_large_tile_stands_on_its_cell_and_every_offset_adds_up():
    write_tileset(
        TILESET.replace('tilewidth="10"', 'tilewidth="20"').replace("<image", '<tileoffset x="1" y="2"/><image')
    )
    inner = layer([[0], [1]], more='offsetx="100"')
    world, level = load(tmx(f'<group name="All" offsety="-10"><group offsetx="30">{inner}</group></group>', (1, 2)))
    assert covers(world.bodies, box(13.1, 0.8, 14.1, 1.8))
    assert level.points("All") == [pytest.approx((13.5, 1.5))]


def test_an_infinite_map_starts_at_its_used_cells():
    chunks = (
        '<chunk x="-4" y="-2" width="2" height="1">0,1</chunk><chunk x="-2" y="-2" width="1" height="2">1,1</chunk>'
    )
    inner = f'<layer name="A" width="9" height="9"><data encoding="csv">{chunks}</data></layer>'
    inner += '<layer name="Empty" width="9" height="9"><data encoding="csv"/></layer>'
    world, level = load(tmx(inner, more='orientation="orthogonal" infinite="1"'))
    assert (level.high, len(world.bodies), level.points("Empty")) == ((2, 2), 1, [])
    assert covers(world.bodies, box(0, 1, 2, 2) | box(1, 0, 2, 1))


def test_each_kind_of_object_has_its_shape_and_turns_clockwise_about_its_corner():
    things = """<object name="plank" x="10" y="10" width="20" height="10" rotation="90"/>
        <object name="ball" x="0" y="0" width="10" height="10"><ellipse/></object>
        <object name="egg" x="0" y="0" width="40" height="20"><ellipse/></object>
        <object name="pill" x="0" y="0" width="10" height="30"><capsule/></object>
        <object name="bow" x="10" y="20"><polygon points="0,0 20,20 20,0 0,20"/></object>
        <object name="wire" x="10" y="20"><polyline points="0,0 20,0"/></object>
        <object name="spot" x="5" y="5"><point/></object>"""
    _, level = load(tmx(objects(things)))
    assert covers([level["plank"]], box(0, 1, 1, 3))
    assert (level["ball"].shapes, level["ball"].position) == ((Circle(0.5),), (0.5, 3.5))
    assert level["egg"].shapes[0].area == pytest.approx(2 * math.pi, rel=0.003)
    assert level["pill"].shapes == (Capsule((0, 1), (0, -1), 0.5),)
    assert [shape.area for shape in level["bow"].shapes] == pytest.approx([1, 1])
    assert (level["wire"].shapes, level["wire"].position) == ((Chain([(-1, 0), (1, 0)]),), (2, 2))
    assert (level.points("spot"), len(level.bodies("spot"))) == ([(0.5, 3.5)], 0)


@pytest.mark.parametrize(("alignment", "left", "top"), [("unspecified", 1, 4), ("top", 0, 2), ("right", -1, 3)])
def test_a_tile_object_is_aligned_and_scales_its_collision_shape(alignment, left, top):
    write_tileset(TILESET.replace("name=", f'objectalignment="{alignment}" name=', 1))
    world, level = load(tmx(objects(f'<object gid="{2 | H}" x="10" y="20" width="20" height="20"/>')))
    assert covers(world.bodies, shapely.Polygon([(left + 2, top), (left + 0.4, top), (left + 2, top - 0.8)]))
    assert level.points("corner") == [(left + 1, top - 1)]


def test_an_object_overrides_its_template_whose_tile_is_of_its_own_tileset():
    tile = '<tileset firstgid="7" source="../set.tsx"/><object name="rock" gid="8" width="20" height="20">'
    write("parts/rock.tx", f"<template>{tile}{properties(mass=3.0, hits=1, loot='gem')}</object></template>")
    corners = [{"x": x, "y": y} for x, y in ((0, 0), (90, 0), (0, 90))]
    write("ramp.tj", {"type": "template", "object": {"name": "ramp", "polygon": corners}})
    things = f'<object template="parts/rock.tx" x="0" y="40" width="10">{properties(hits=2)}</object>'
    _, level = load(tmx(objects(things + '<object template="ramp.tj"><polygon points="0,0 10,0 0,10"/></object>')))
    assert covers([level["rock"]], shapely.Polygon([(0, 2), (0.8, 2), (0, 1.2)]))
    assert (level["rock"].mass, level["rock"].data) == (3, {"hits": 2, "loot": "gem"})
    assert level["ramp"].shapes[0].area == pytest.approx(0.5)


@pytest.mark.parametrize("name", ["map.tmj", "map.json"])
def test_the_json_form_is_read(name):
    _, level = load(write(name, tmj()))
    assert level.keys == ("All", "Ground", "Things", "pill", "ramp", "box")
    assert covers(level.bodies("All"), box(1, 0, 3, 0.5))
    assert (type(level["pill"].shapes[0]), level["pill"].data) == (Capsule, {"stats": {"lives": 3}})
    assert level.points("box") == [pytest.approx((2.5, -0.5))]


def test_the_most_specific_key_wins_and_what_no_key_names_is_not_solid():
    file = tmx(layer([[1, 2, 3, 4]]) + layer([[1, 1, 1, 1]], "Art") + objects('<object width="5" height="5"/>'), (4, 1))
    world, level = load(file, {"Ground": {"friction": 0.9, "tag": "ground"}, "corner": None, "ice": {"sensor": True}})
    assert [(b.position.x, b.friction, b.sensor, b.tag) for b in world.bodies] == [
        (0.5, pytest.approx(0.9), False, "ground"),
        (2.5, pytest.approx(0.9), False, "ground"),
        (3.5, pytest.approx(0.1), True, None),
    ]
    assert (len(level.points("Art")), len(level.bodies("Art")), len(level.bodies("Ground"))) == (4, 0, 3)


def test_properties_set_options_and_the_rest_is_data():
    more = """<property name="color" type="color" value="#80ff0000"/><property name="note">two\nlines</property>
        <property name="stats" type="class"><properties><property name="lives" type="int" value="3"/></properties>
        </property><property name="unset" type="color" value=""/></properties>"""
    own = properties(kind="dynamic", mass=4.0, restitution="0.5", collides_with="a, b").replace("</properties>", more)
    inner = properties(friction=0.25, mass=9.0, zone=1) + f'<object name="box" width="9" height="9">{own}</object>'
    body = load(tmx(objects(inner)), {"Things": {"density": 7, "friction": 1, "data": {"mine": 1}}})[1]["box"]
    assert (body.kind, body.mass, body.friction, body.restitution) == ("dynamic", 4, 0.25, 0.5)
    assert (body.color, body.collides_with) == ("#ff000080", {"a", "b"})
    assert body.data == {"mine": 1, "zone": 1, "note": "two\nlines", "stats": {"lives": 3}, "unset": None}


def test_a_shape_in_the_legend_replaces_that_of_cells_and_points():
    legend = {"Ground": {"shape": Box(1, 0.2, center=(0, 0.4))}, "spot": {"shape": Circle(0.3), "kind": "dynamic"}}
    _, level = load(tmx(layer([[2, 3]]) + objects('<object name="spot"><point/></object>'), (2, 1)), legend)
    assert (level["Ground"].shapes, level["spot"].shapes) == ((Box(2, 0.2, center=(0, 0.4)),), (Circle(0.3),))


@pytest.mark.parametrize(
    ("inner", "legend", "hint"),
    [
        (objects('<object name="sign" width="9" height="9"><text>Hi</text></object>'), None, 'text .*"sign"'),
        (layer([[1]], more='mode="add"'), None, 'blend modes .*"Ground"'),
        (layer([[1]], more='parallaxx="0.5"'), None, "loses its parallax"),
        (layer([[1]], inner=properties(kind="goblin")), None, "goes to body.data.*goblin"),
        (layer([[1, 9]]), None, "outside the picture set.png"),
        (objects('<object name="spot"><point/></object>'), {"spot": {}}, 'a point makes no body \\("spot"'),
    ],
)
def test_what_is_not_imported_is_hinted_by_name(inner, legend, hint):
    with pytest.warns(UserWarning, match=f"^map.tmx: .*{hint}"):
        load(tmx(inner), legend)


def test_a_missing_picture_is_a_hint_and_collision_still_works():
    Path("set.png").unlink()
    with pytest.warns(UserWarning, match=r"a picture is missing \(.*set.png\)"):
        world, _ = load(tmx(layer([[1, 1]]), (2, 1)))
    assert covers(world.bodies, box(0, 0, 2, 1))
