"""Tests of levels built from text maps."""

import numpy as np
import pytest

from sandbox import Box, Polygon, World

MAP = """
    #
    # ===  LL
    #@..../#
    ########
"""
LEGEND = {
    "#": {"friction": 0.2},
    "=": {"shape": Box(1, 0.2, center=(0, 0.4)), "one_way": True},
    "/": {"shape": Polygon([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5)])},
    "L": {"kind": "kinematic", "tag": "lift"},
    "@": None,
    "?": None,
}


def built(source):
    world = World()
    return world, world.add_level(source, LEGEND)


def test_tiles_are_placed_and_merged():
    world, level = built(MAP)
    (ground,), (ledge,), (lift,) = (level.bodies(symbol) for symbol in "#=L")
    assert (level.low, level.high, level.points("@"), level.points("?")) == ((0, 0), (9, 4), [(1.5, 1.5)], [])
    assert (len(ground.shapes), ground.kind, ground.friction) == (3, "static", 0.2)
    assert (ledge.position, ledge.shapes, ledge.one_way) == ((3.5, 2.5), (Box(3, 0.2, center=(0, 0.4)),), True)
    assert (lift.position, lift.shapes, lift.kind) == ((8, 2.5), (Box(2, 1),), "kinematic")
    assert world.raycast((6.25, 2), (6.25, 0)).point == pytest.approx((6.25, 1.25))


@pytest.mark.parametrize("seed", range(5))
def test_a_random_map_is_covered_exactly_once(seed):
    solid = np.random.default_rng(seed).random((9, 12)) < 0.6
    world = World()
    text = "\n".join("".join(".#"[int(cell)] for cell in row) for row in solid)
    level = world.add_level(text, {"#": {}}, tile=0.5, origin=(3, -1))
    found = [[len(world.at((3.25 + column / 2, 3.25 - row / 2))) for column in range(12)] for row in range(9)]
    shapes = [shape for body in level.bodies("#") for shape in body.shapes]
    assert (found, sum(shape.area for shape in shapes)) == (solid.tolist(), pytest.approx(solid.sum() / 4))
    assert len(shapes) < solid.sum() / 1.8


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "  \r\n"), ("utf-16-le", "\r")]
)
def test_a_file_gives_the_same_level_however_it_was_saved(tmp_path, encoding, newline):
    file = tmp_path / "nível 1.txt"
    file.write_bytes(newline.join(line[4:] for line in MAP.split("\n")).encode(encoding))
    assert built(file)[0].state_hash() == built(MAP)[0].state_hash()


def test_case_counts_only_where_the_legend_has_both():
    assert built(MAP.lower())[0].state_hash() == built(MAP)[0].state_hash()
    level = World().add_level("aA", {"A": None, "a": None})
    assert (level.points("a"), level.points("A")) == ([(0.5, 0.5)], [(1.5, 0.5)])


@pytest.mark.parametrize(
    ("text", "legend", "message"),
    [
        ("##\n#k", LEGEND, "line 2, column 2: 'k' is not in the legend; choose from # = / L @ ?"),
        ("#\t#", LEGEND, "use spaces"),
        ("\n  \n", LEGEND, "is empty"),
        ("one.txt", LEGEND, "pass a Path"),
        ("#=", {"#": {}, "=": {"fricton": 1}}, "legend for '=': there is no body option \"fricton\""),
        ("#", {"##": {}}, "one character"),
        ("#", {"#": "static"}, "body options or None"),
    ],
)
def test_a_mistake_is_placed_and_leaves_the_world_as_it_was(text, legend, message):
    world = World()
    with pytest.raises((TypeError, ValueError), match=message):
        world.add_level(text, legend)
    assert world.state_hash() == World().state_hash()
