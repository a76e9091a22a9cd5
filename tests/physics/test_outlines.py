"""Tests of holes, rounded corners and outlines that are traced from pictures."""

import math

import numpy as np
import PIL.Image
import PIL.ImageDraw
import pytest
import shapely

from sandbox import Box, Capsule, Circle, Drag, Polygon, Water, World
from sandbox.physics.geometry.outlines import outline_of
from tests.setups import run

SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
FRAME = Polygon(2 * SQUARE, [SQUARE])
ROUNDED = [Box(3, 1, center=(1, 2), angle=0.3, radius=0.3), Polygon([(0, 0), (4, 0), (0, 1)], radius=0.5)]


def test_a_hole_has_no_mass_and_holds_a_ball():
    world = World()
    frame, ball = world.add_body(FRAME, kind="static"), world.add_body(Circle(0.25), velocity=(30, 7))
    assert (frame.mass, frame.inertia) == pytest.approx((12, (4**4 - 2**4) / 6))
    assert (list(world.at((0.9, 0.9))), world.raycast((0, 0.5), (0, 9)).point) == ([], pytest.approx((0, 1)))
    assert (run(world, 120).bodies[1].position.y, abs(ball.position.x) < 0.76) == (pytest.approx(-0.75, abs=0.01), True)


@pytest.mark.parametrize("shape", ROUNDED)
def test_a_rounded_shape_has_the_mass_of_its_outline(shape):
    rounded, fine = (
        World().add_body(each) for each in (shape, Polygon(shapely.get_coordinates(outline_of(shape, 200))))
    )
    assert (rounded.mass, rounded.inertia, *rounded.center_of_mass) == pytest.approx(
        (fine.mass, fine.inertia, *fine.center_of_mass), rel=1e-4
    )


def test_a_rounded_box_keeps_its_size_and_a_rounded_polygon_grows():
    assert Box(2, 1, radius=0.2).area == pytest.approx(2 - (4 - math.pi) * 0.04)
    assert (Box(2, 1, radius=0.5).area, Box(1, 1, radius=0.5).area) == (Capsule((0, 0), (1, 0), 0.5).area, math.pi / 4)
    assert Polygon(2 * SQUARE, [SQUARE], 0.25).area == pytest.approx(16 + 4 + math.pi / 16 - 1.5**2, abs=0.003)
    world = World()
    world.add_body(Box(20, 1), position=(0, -0.5), kind="static")
    stack = world.add_bodies(Box(1, 1, radius=0.2), [(0, 0.5 + y) for y in range(5)])
    world.add_body(Polygon(SQUARE, radius=0.5), position=(5, 2))
    assert run(world, 120).bodies[1:].positions == pytest.approx(
        np.array([*((0, 0.5 + y) for y in range(5)), (5, 1.5)]), abs=0.005
    )
    assert (list(world.at((0.48, 4.98))), list(world.at((0.48, 4.7)))) == ([], [stack[4]])


@pytest.mark.parametrize("shape", [Box(4, 1, radius=0.4), Polygon(SQUARE * (3, 1), [SQUARE / 2])])
def test_a_body_of_half_the_waters_density_floats_half_under(shape):
    world = World()
    world.add_field(Water(level=0, density=2))
    world.add_body(shape, position=(0, 0.2))
    assert run(world, 600).bodies[0].position.y == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Polygon(SQUARE, [SQUARE + 0.5]), "must lie inside the outline"),
        (lambda: Polygon(3 * SQUARE, [SQUARE, SQUARE + 0.5]), "clear of the other holes"),
        (lambda: Polygon(3 * SQUARE, SQUARE), r"holes\[0\] must have shape \(n, 2\)"),
        (lambda: Polygon(3 * SQUARE, [SQUARE[:2]]), "hole 0 needs three points"),
        (lambda: Polygon(SQUARE, 0.1), "holes must be a list of lists"),
        (lambda: Polygon(SQUARE, radius=-1), "radius must be at least 0"),
        (lambda: Box(2, 1, radius=0.6), "at most half the shorter side, 0.5"),
        (lambda: World().add_soft_body(FRAME), "cannot have holes"),
        (lambda: World().add_field(Drag(1), region=Box(1, 1, radius=0.1)), "cannot have rounded corners"),
    ],
)
def test_what_cannot_be_made_says_why(make, words):
    with pytest.raises((ValueError, TypeError), match=words):
        make()


def washer():
    """Return a picture of a ring in its upper left part, and of a smaller square."""
    image = PIL.Image.new("RGBA", (400, 200))
    draw = PIL.ImageDraw.Draw(image)
    draw.ellipse((20, 10, 179, 169), "red")
    draw.ellipse((60, 50, 139, 129), (0, 0, 0, 0))
    draw.rectangle((300, 20, 340, 60), "blue")
    return image


@pytest.mark.parametrize(
    ("mode", "name"), [("RGBA", "a.png"), ("P", "a.png"), ("LA", "a.png"), ("RGBA", "a.gif"), ("RGBA", "ä b.webp")]
)
def test_a_picture_gives_its_largest_part_with_its_holes_where_the_sprite_is(tmp_path, mode, name):
    washer().convert(mode).save(tmp_path / name)
    shape = Polygon.from_image(tmp_path / name, 4, friction=0.2)
    assert (len(shape.holes), shape.friction, shape.area) == (1, 0.2, pytest.approx(math.pi * (0.64 - 0.16), rel=0.015))
    for ring, radius in (shape.points, 0.8), (shape.holes[0], 0.4):
        assert np.hypot(*np.subtract(ring, (-1, 0.1)).T) == pytest.approx(radius, abs=0.008)
        assert len(ring) < 90


@pytest.mark.parametrize("size", [(1, 1), (16, 8), (50, 1)])
def test_a_picture_without_alpha_is_its_rectangle(tmp_path, size):
    PIL.Image.new("RGB", size).save(tmp_path / "a.jpg")
    assert sorted(Polygon.from_image(tmp_path / "a.jpg", 2).points) == sorted(
        map(tuple, SQUARE * (1, size[1] / size[0]))
    )


@pytest.mark.parametrize("seed", range(5))
def test_ragged_pixels_still_give_a_polygon(tmp_path, seed):
    alpha = np.random.default_rng(seed).random((24, 24)) < 0.8
    PIL.Image.fromarray(np.dstack([alpha] * 4).astype(np.uint8) * 255).save(tmp_path / "a.png")
    assert Polygon.from_image(tmp_path / "a.png", 24).area == pytest.approx(alpha.sum(), rel=0.12)


def test_a_picture_that_gives_no_outline_says_why(tmp_path):
    PIL.Image.new("RGBA", (9, 9)).save(tmp_path / "clear.png")
    PIL.Image.new("1", (5000, 5000)).save(tmp_path / "huge.png")
    PIL.Image.fromarray(np.random.default_rng(0).integers(90, 256, (700, 700, 2), np.uint8)).save(
        tmp_path / "noise.png"
    )
    (tmp_path / "text.png").write_text("hello")
    causes = {
        "clear": "transparent",
        "huge": "number of its pixels",
        "noise": "ragged",
        "text": "cannot use",
        "no": "not in",
    }
    for name, words in causes.items():
        with pytest.raises(ValueError, match=words):
            Polygon.from_image(tmp_path / f"{name}.png", 1)
