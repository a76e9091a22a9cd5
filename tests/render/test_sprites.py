"""Tests of sprites, and of text in screen space."""

import math

import numpy as np
import pytest
from PIL import Image

from sandbox import Box, Runner, Scene, Sprite, World
from sandbox.render.base.theme import WORLD, rgb
from sandbox.render.still import OffscreenRenderer, pixels_of

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)
SKY = rgb(WORLD["sky"])


@pytest.fixture
def file(tmp_path):
    """Write an image with red and green above, and blue and half-transparent white below. Return its path."""
    corners = np.array([[(*RED, 255), (*GREEN, 255)], [(*BLUE, 255), (255, 255, 255, 128)]], np.uint8)
    Image.fromarray(corners.repeat(32, 0).repeat(32, 1)).save(tmp_path / "four.png")
    return tmp_path / "four.png"


def picture(fill, draw=lambda canvas: None):
    """Render a scene 100 pixels square, showing -2 to 2 m on each axis, and return the pixels."""

    class Still(Scene):
        def build(self):
            fill(self.world)
            self.camera.frame((-2, -2), (2, 2))

        def draw(self, canvas):
            draw(canvas)

    return pixels_of(OffscreenRenderer((100, 100), ()).shoot(Runner(Still))).astype(int)


@pytest.mark.parametrize("kind", ["static", "dynamic"])
@pytest.mark.parametrize(
    ("angle", "options", "top"),
    [(0, {}, [RED, GREEN]), (0, {"flip": True, "smooth": False}, [GREEN, RED]), (-math.pi / 2, {}, [BLUE, RED])],
)
def test_a_sprite_takes_the_place_of_the_shapes_and_turns_with_its_body(file, kind, angle, options, top):
    pixels = picture(
        lambda world: world.add_body(Box(3.5, 3.5), angle=angle, kind=kind, sprite=Sprite(file, 2, **options))
    )
    assert np.abs(pixels[37, [37, 62]] - top).max() <= 1
    assert pixels[15, 15].tolist() == list(SKY)


def test_clear_parts_show_what_is_behind_and_the_centre_moves_it(file):
    pixels = picture(lambda world: world.add_body(kind="static", sprite=Sprite(file, 2, 1, center=(1, -1))))
    assert pixels[82, 88] == pytest.approx(np.add(SKY, 255) / 2, abs=2)
    assert pixels[68, 62].tolist() == list(RED)


def test_a_fine_pattern_far_away_is_grey_and_a_huge_one_is_clipped(tmp_path):
    Image.fromarray((np.indices((256, 256)).sum(axis=0) % 2 * 255).astype(np.uint8)).save(tmp_path / "fine.png")
    pixels = picture(lambda world: world.add_body(mass=1, angle=0.3, sprite=Sprite(tmp_path / "fine.png", 1)))
    assert np.abs(pixels[44:56, 44:56] - 127).max() < 5
    assert np.ptp(picture(lambda world: world.add_body(mass=1, sprite=Sprite(tmp_path / "fine.png", 1e6)))) < 5


def test_sprites_are_options_like_any_other(file):
    world, one, two = World(), Sprite(file, 1), Sprite(file, 2, flip=True)
    bodies = world.add_bodies(Box(1, 1), [(0, 0), (2, 0), (4, 0)], sprite=[one, None, two])
    snapshot = world.snapshot()
    assert bodies.sprite.tolist() == world.fork()[bodies].sprite.tolist() == [one, None, two]
    bodies[0].sprite = None
    bodies[2].remove()
    assert (bodies.sprite.tolist(), world._state.sprites.living_count()) == ([None, None], 0)
    world.restore(snapshot)
    assert bodies[2].sprite == two


def test_a_file_is_found_beside_the_scene_and_a_bad_one_is_named(file, write_scene):
    file.rename(
        write_scene(("Circle,", "Circle, Sprite,"), ("0.25))", "0.25), sprite=Sprite('a.png', 1))")).with_name("a.png")
    )
    assert Runner("drop").scene.box.sprite.height == 1
    file.write_text("not a picture")
    for name, message in ((file, "cannot use"), ("none.png", "is not in")):
        with pytest.raises(ValueError, match=message):
            Sprite(name, 1)
    with pytest.raises(TypeError, match="must be a Sprite"):
        World().add_body(Box(1, 1), sprite="a.png")


@pytest.mark.parametrize(("align", "span"), [("left", (50, 80)), ("center", (35, 65)), ("right", (20, 50))])
def test_text_is_aligned_on_the_canvas(align, span):
    def draw(canvas):
        canvas.text("HHH", canvas.size / 2, size=14, align=align, screen=True)

    columns = np.flatnonzero(picture(lambda world: None, draw).max(axis=(0, 2)) > 120)
    assert (columns.min(), columns.max()) == pytest.approx(span, abs=3)


def test_tiles_of_scenery_leave_no_hairlines():
    pixels = picture(lambda world: world.add_bodies(Box(0.77, 9), [(0.77 * k, 0) for k in range(-3, 4)], kind="static"))
    assert np.abs(pixels - rgb(WORLD["static"])).max() <= 1
