"""The shapes of SVG files become bodies with the same outlines."""

import math

import pytest
import shapely
from shapely import box

from sandbox import Box, Chain, Circle
from tests.importers.maps import covers, load, region_of, svg

RING = "M0,0 h300 v300 h-300 z M100,100 {} z"
SAME_WAY, OTHER_WAY = RING.format("h100 v100 h-100"), RING.format("v100 h100 v-100")


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ('width="400" height="200"', box(0, 1.9, 0.2, 2)),
        ('width="25.4mm" height="1in" viewBox="0 0 48 48"', box(0, 0.76, 0.4, 0.96)),
        ('width="400" height="100" viewBox="-10 0 20 10"', box(2, 0, 4, 1)),
        ('width="400" height="100" viewBox="0 0 20 10" preserveAspectRatio="none"', box(0, 0, 4, 1)),
        ('width="100%" viewBox="0 0 50 50"', box(0, 0.4, 0.2, 0.5)),
        ("", box(0, 0, 0.2, 0.1)),
    ],
)
def test_units_and_the_view_box_place_a_shape_on_the_page(page, expected):
    assert covers(load(svg('<rect width="20" height="10"/>', page))[0].bodies, expected)


def test_transforms_nest_and_exact_shapes_stay_exact():
    shapes = '<rect id="a" width="100" height="50" rx="10" transform="rotate(90)"/><circle id="b" cx="50" r="25"/>'
    _, level = load(svg(f'<g transform="translate(200 100)"><g transform="scale(2)">{shapes}</g></g>'))
    assert (level["a"].shapes, level["b"].shapes) == ((Box(1, 2, radius=0.2),), (Circle(0.5),))
    assert (*level["a"].position, *level["b"].position) == pytest.approx((1.5, 2, 3, 3), abs=1e-3)


@pytest.mark.parametrize("shape", ['circle r="100"', 'path d="M100,0 A100,100 0 0 0 -100,0 a100 100 0 00200 0"'])
@pytest.mark.parametrize("tile", [0.1, 10])
def test_a_skewed_circle_keeps_its_area_and_strays_by_two_millimetres_at_most(shape, tile):
    world, _ = load(svg(f'<{shape} transform="translate(0,400) skewX(45)"/>'), tile=tile)
    exact = shapely.affinity.skew(shapely.Point(0, 0).buffer(tile, 128), -45)
    assert shapely.hausdorff_distance(exact.exterior, region_of(*world.bodies).exterior) < 0.002
    assert region_of(*world.bodies).area == pytest.approx(math.pi * tile**2, rel=0.004)


def test_bezier_curves_enclose_their_exact_area():
    _, level = load(svg('<path id="q" d="M0,0 Q100,200 200.,0z"/><path id="c" d="M0,0 C0,100 100,100 100,0"/>'))
    assert [level[key].shapes[0].area for key in "qc"] == pytest.approx([4 / 3, 0.6], rel=0.003)


@pytest.mark.parametrize(
    ("data", "rule", "area"), [(SAME_WAY, "nonzero", 9), (OTHER_WAY, "nonzero", 8), (SAME_WAY, "evenodd", 8)]
)
def test_the_inherited_fill_rule_decides_what_is_a_hole(data, rule, area):
    world, _ = load(svg(f'<g fill-rule="{rule}"><path d="{data}"/></g>'))
    assert (region_of(*world.bodies).area, bool(world.at((1.5, 2.5)))) == (pytest.approx(area), area == 9)


def test_a_spike_with_no_width_is_dropped():
    world, _ = load(svg('<path d="M0,0 H100 V100 H200 L100,100.0000000001 V200 H0 z"/>'))
    assert covers(world.bodies, box(0, 2, 1, 4), 1e-6)
    assert not world.at((1.5, 3), reach=0.1)


def test_an_open_path_with_no_fill_is_a_chain_and_a_closed_one_is_solid():
    _, level = load(svg('<g fill="none"><path id="a" d="M0,0 h200 v200"/><path id="b" d="M0,0 h200 v200 z"/></g>'))
    assert (level["a"].shapes, level["b"].shapes[0].area) == ((Chain([(-1, 1), (1, 1), (1, -1)]),), pytest.approx(2))


def test_fills_follow_the_cascade():
    fills = ['fill="red"', 'class="x" fill="red"', 'class="x" id="y"', 'class="x" style="fill: rgb(1,2,3)"']
    fills += ['fill-opacity="0.5"', 'fill="url(#link)"', 'fill="currentColor" color="#abc"']
    stops = '<linearGradient id="g"><stop stop-color="#000"/><stop style="stop-color:#406080"/></linearGradient>'
    inner = "".join(f'<rect width="9" height="9" {fill}/>' for fill in fills)
    sheet = "<style>#y {fill: blue} /* a } */ rect.x, .z {fill: lime}</style>"
    world, _ = load(svg(f'<g fill="white">{inner}</g>{sheet}<defs>{stops}<linearGradient id="link" href="#g"/></defs>'))
    assert list(world.bodies.color) == ["#ff0000", "#00ff00", "#0000ff", "#010203", "#ffffff80", "#203040", "#aabbcc"]


def test_clones_and_symbols_are_placed_and_leave_the_original_its_id():
    symbol = '<symbol id="s" viewBox="0 0 1 1"><rect width="1" height="1"/></symbol>'
    clones = (
        '<use id="b" href="#a" x="100" transform="translate(0,100)"/><use href="#s" x="200" width="50" height="50"/>'
    )
    _, level = load(svg(f'{symbol}<rect id="a" inkscape:label="crate" width="100" height="100"/>{clones}'))
    assert (level.points("a"), level.points("crate")) == ([(0.5, 3.5)], [(0.5, 3.5), (1.5, 2.5)])
    assert covers([level["s"]], box(2, 3.5, 2.5, 4))


def test_what_does_not_show_is_left_out_unless_the_legend_names_its_hidden_layer():
    rect = '<rect width="9" height="9"/>'
    inner = "".join(f"<{tag}>{rect}</{tag}>" for tag in ("defs", "mask", "marker", "symbol", "clipPath", "pattern"))
    inner += f'<g visibility="hidden">{rect}</g><g style="display:none">{rect}</g>'
    file = svg(f'{inner}<g inkscape:groupmode="layer" inkscape:label="Walls" display="none">{rect}</g>')
    assert (len(load(file)[0].bodies), len(load(file, {"Walls": {}})[0].bodies)) == (0, 1)


@pytest.mark.parametrize(
    ("inner", "hint"),
    [
        ('<text id="title">Hi</text>', 'text .*"title".*Object to Path'),
        ('<image id="photo"/>', 'pictures .*"photo"'),
        ('<rect id="a" width="9" height="9" clip-path="url(#c)"/>', 'clips and masks .*"a"'),
        ('<use id="a" href="other.svg#b"/>', 'original is not in the file.*"a"'),
        ("<style>g > rect {display: none}</style>", "style rule .*g > rect"),
        ('<rect id="a" width="9" height="0.001"/>', 'thinner .*"a"'),
    ],
)
def test_what_is_not_imported_is_hinted_by_name(inner, hint):
    with pytest.warns(UserWarning, match=f"^map.svg: .*{hint}"):
        load(svg(inner))
