"""The art of a map is drawn where its tool draws it, and follows its bodies and the world's history."""

import numpy as np
import pytest

from sandbox import Box, Vec2
from sandbox.render.base.theme import WORLD, rgb
from sandbox.render.base.view import View
from sandbox.render.painter import paint_world
from sandbox.render.picture import Picture
from tests.importers.maps import (
    BLUE,
    GREEN,
    RED,
    TILESET,
    YELLOW,
    D,
    H,
    V,
    layer,
    ldtk,
    load,
    objects,
    properties,
    svg,
    tmx,
    write,
    write_tileset,
)

SKY = None


def colors(world, *points, center=(2, 2), scale=40):
    """Return the colour at each point, or None where only the empty background shows."""
    view, picture = View((240, 240), Vec2(*center), scale), Picture()
    paint_world(picture, world, view)
    found = [picture.surface.get_at(pixel)[:3] for pixel in view.to_pixels(np.array(points)).astype(int).tolist()]
    return [
        None if color in [tuple(rgb(WORLD[n])) for n in ("sky", "grid", "major_grid")] else color for color in found
    ]


@pytest.mark.parametrize("flags", [a | b | c for a in (0, H) for b in (0, V) for c in (0, D)])
def test_a_flipped_tile_is_drawn_flipped(flags):
    quarters = np.array([[0, 1], [2, 3]])
    quarters = (quarters.T if flags & D else quarters)[:: -1 if flags & V else 1, :: -1 if flags & H else 1]
    world, _ = load(tmx(layer([[2 | flags]]) + objects(f'<object gid="{2 | flags}" x="10" y="10"/>'), (2, 1)))
    points = [(left + x, y) for left in (0, 1) for y in (0.75, 0.25) for x in (0.25, 0.75)]
    assert colors(world, *points) == [(RED, GREEN, BLUE, YELLOW)[k] for k in quarters.ravel()] * 2


@pytest.mark.parametrize("few", [0, 1000])
def test_tiles_go_and_move_with_their_body_and_come_back_with_a_snapshot(monkeypatch, few):
    monkeypatch.setattr("sandbox.render.dim2.tiles.FEW_TILES", few)
    world, level = load(tmx(layer([[1, 3, 0, 4]]), (4, 1)), {"Ground": {}})
    points, before = [(0.5, 0.5), (1.5, 0.5), (3.5, 0.5), (1, 1.5), (1, 2.5)], world.snapshot()
    fork, (plank, ice) = world.fork(), level.bodies("Ground")
    plank.position, plank.angle = (1, 2), np.pi / 2
    ice.remove()
    assert colors(world, *points) == [SKY, SKY, SKY, RED, BLUE]
    world.restore(before)
    assert colors(world, *points) == colors(fork, *points) == [RED, BLUE, GREEN, SKY, SKY]


def test_art_is_no_part_of_an_earlier_snapshot_or_a_cleared_world():
    world, _ = load(file := tmx(layer([[3]]), (1, 1)))
    before = world.snapshot()
    world.add_level(file, origin=(1, 0))
    assert colors(world, (0.5, 0.5), (1.5, 0.5)) == [BLUE, BLUE]
    world.restore(before)
    assert colors(world, (0.5, 0.5), (1.5, 0.5)) == [BLUE, SKY]
    world.clear()
    assert colors(world, (0.5, 0.5)) == [SKY]


def test_layers_above_the_objects_cover_the_bodies_and_hidden_layers_do_not_show():
    inner = layer([[1, 1, 1]]) + objects("") + layer([[0, 3, 0]], "Front") + layer([[4, 4, 1]], "Walls", 'visible="0"')
    inner += layer([[4, 0, 0]], "Back", inner=properties(in_front=False))
    world, _ = load(tmx(inner, (3, 1)), {"Walls": {}})
    world.add_body(Box(2, 1), position=(1, 0.5), color=YELLOW)
    assert colors(world, (0.5, 0.5), (1.5, 0.5), (2.5, 0.5)) == [YELLOW, BLUE, RED]


def test_animation_tint_parallax_and_repetition():
    frames = '<animation><frame tileid="2" duration="10"/><frame tileid="3" duration="90"/></animation>'
    write_tileset(TILESET.replace("</tileset>", f'<tile id="2">{frames}</tile></tileset>'))
    inner = layer([[3]]) + layer([[4]], "Far", 'parallaxx="0.5" tintcolor="#008000"')
    inner += '<imagelayer offsety="-10" repeatx="1"><image source="set.png"/></imagelayer>'
    world, _ = load(tmx(inner, (1, 1)), {})
    assert colors(world, (0.5, 0.5), (1.5, 0.5), (4.5, 1.5), (-0.5, 1.5)) == [BLUE, (0, 128, 0), RED, GREEN]
    world.step()
    assert colors(world, (0.5, 0.5)) == [GREEN]


def test_a_map_from_afar_looks_the_same_and_loses_the_tiles_of_a_removed_body():
    cells = np.full((140, 140), 3)
    cells[:70, :70] = 1
    world, level = load(tmx(layer(cells), (140, 140)))
    points, view = [(30, 100), (100, 100), (30, 30), (150, 150)], {"center": (70, 70), "scale": 1.4}
    assert colors(world, *points, **view) == [RED, BLUE, BLUE, SKY]
    assert colors(world, (69.5, 70.5), (70.5, 70.5), (69.5, 69.5), center=(70, 70)) == [RED, BLUE, BLUE]
    level["Ground"].remove()
    assert colors(world, *points, **view) == [SKY, BLUE, BLUE, SKY]


def test_ldtk_stacks_its_tiles_over_its_background_and_a_marker_is_not_drawn():
    file, points = write("map.ldtk", ldtk()), [(0.25, 0.75), (0.75, 0.75), (1.5, 0.5), (1.5, 1.5)]
    assert colors(load(file, {"Walls": {}})[0], *points) == [GREEN, RED, (16, 32, 48), GREEN]
    assert colors(load(file, {"Chest": None})[0], points[-1]) == [(16, 32, 48)]


def test_an_svg_shape_that_no_key_names_is_drawn_with_its_hole():
    world, _ = load(svg('<path d="M0,0 h300 v300 h-300 z M100,100 v100 h100 v-100 z" fill="red"/>'), {})
    assert (colors(world, (0.5, 3.5), (1.5, 2.5), (3.5, 0.5)), len(world.bodies)) == ([RED, SKY, SKY], 0)
