"""Tests of the canvas's backgrounds, images and layers, of translucent colours, and of screenshots."""

import math
import subprocess
import sys

import numpy as np
import pytest
import shapely
from PIL import Image

from sandbox import (
    Box,
    Canvas,
    Capsule,
    Circle,
    Cuboid,
    Polygon,
    Runner,
    Scene,
    Scene3D,
    Sphere,
    Sprite,
    World,
    World3D,
    screenshot,
)
from sandbox.play.runner.internals import time_control_of
from sandbox.render.still import OffscreenRenderer, pixels_of
from tests.render.test_sprites import BLUE, GREEN, RED, SKY, file, picture  # noqa: F401 (`file` is a fixture.)

HALF_RED = "#ff000080"
NOTCHED = [(-1, -1), (1.5, -1), (1.5, 1.5), (1, 1.5), (1, 0), (0, 0), (0, 1.5), (-1, 1.5)]


def nothing(world):
    pass


def on_black(fill=nothing, draw=nothing):
    return picture(fill, lambda canvas: (draw(canvas), canvas.background("#000000")))


def test_a_background_is_a_gradient_with_no_grid():
    pixels = picture(nothing, lambda canvas: canvas.background((0, 0, 198), bottom=(99, 0, 0)))
    assert (pixels == [[(row, 0, 198 - 2 * row)] for row in range(100)]).all()


@pytest.mark.parametrize(("radius", "screen"), [(0.7, False), (1e15, False), (12, True)])
def test_a_line_with_a_radius_is_as_thick_as_a_circle_of_that_radius(radius, screen):
    point = (50, 50) if screen else (0, 0)
    line = on_black(draw=lambda canvas: canvas.line([point, point], radius=radius, screen=screen))
    assert (line == on_black(draw=lambda canvas: canvas.circle(point, radius, screen=screen))).all()
    assert line.any() or radius > 1e9
    with pytest.raises(ValueError, match="radius"):
        Canvas().line([point, point], radius=-radius)


@pytest.mark.parametrize("background", ["#000000", "#6090d0", "#ffffff"])
def test_text_in_the_default_colour_stands_out_from_any_background(background):
    pixels = picture(nothing, lambda canvas: (canvas.background(background), canvas.text("H", (0, 0), size=70)))
    assert (np.abs(pixels - pixels[0, 0]).max(axis=2) > 120).sum() > 500


@pytest.mark.parametrize("end", [(20.3, 30), (80, 30), (20.3, 90), (70, 33), (300, -90)])
@pytest.mark.parametrize("width", [3, 9, 41])
def test_each_pixel_of_a_line_is_covered_by_its_distance_from_the_line(end, width):
    red = on_black(draw=lambda canvas: canvas.line([(20.3, 30), end], width=width, color=RED, screen=True))[..., 0]
    pixels = shapely.points(*(np.indices((100, 100))[::-1] + 0.5))
    distances = shapely.distance(shapely.MultiPoint([(20.3, 30), end]).convex_hull, pixels)
    assert np.abs(red - 255 * np.clip(width / 2 + 0.5 - distances, 0, 1)).max() <= 2


def test_single_segments_that_are_drawn_together_look_like_longer_lines():
    def draw(canvas, repeats):
        for k, color in enumerate([HALF_RED, HALF_RED, "#00ff00f0", "#0000ff40"]):
            canvas.line([(-1, k - 1.5)] + [(1, 1.5 - k)] * repeats, color=color, width=9, radius=0.1 * k or None)

    together = on_black(draw=lambda canvas: draw(canvas, 1))
    assert together.any()
    assert (together == on_black(draw=lambda canvas: draw(canvas, 2))).all()


def test_a_translucent_background_lies_over_the_one_before():
    pixels = picture(nothing, lambda canvas: (canvas.background("#0000ff"), canvas.background(HALF_RED)))
    assert (pixels == (128, 0, 127)).all()


@pytest.mark.parametrize("behind", [False, True])
@pytest.mark.parametrize("kind", ["line", "circle", "polygon", "text", "image"])
def test_bodies_cover_what_is_drawn_behind(file, kind, behind):  # noqa: F811
    arguments = {
        "line": [[(-1, 0), (1, 0)]],
        "circle": [(0, 0), 1],
        "polygon": [NOTCHED],
        "text": ["H", (0, 0)],
        "image": [Sprite(file, 1), (0, 0)],
    }

    def draw(canvas):
        getattr(canvas, kind)(*arguments[kind], behind=behind)

    assert on_black(draw=draw).any()
    assert on_black(lambda world: world.add_body(Box(9, 9), color="#000000"), draw).any() != behind


@pytest.mark.parametrize("options", [{}, {"flip": True}, {"center": (0.5, 0.2)}, {"smooth": False}])
def test_an_image_looks_as_it_does_on_a_body(file, options):  # noqa: F811
    sprite = Sprite(file, 2, 1.5, **options)
    on_body = picture(lambda world: world.add_body(position=(0.3, -0.2), angle=0.7, kind="static", sprite=sprite))
    assert np.abs(picture(nothing, lambda canvas: canvas.image(sprite, (0.3, -0.2), angle=0.7)) - on_body).max() <= 2


def test_an_image_is_mirrored_scaled_and_faded_on_the_screen(file):  # noqa: F811
    sprite = Sprite(file, 2, center=(1, 0))
    pixels = on_black(draw=lambda canvas: canvas.image(sprite, (50, 20), width=40, flip=True, opacity=0.5, screen=True))
    assert pixels[10, [9, 10, 49, 50]] == pytest.approx(np.array([(0, 0, 0), GREEN, RED, (0, 0, 0)]) / 2, abs=1)


@pytest.mark.parametrize("smooth", [False, True])
@pytest.mark.parametrize("side", [2, 16, 200])
@pytest.mark.parametrize("angle", [0.01, 0.6, 2.0])
def test_a_turned_image_covers_its_area_with_smooth_edges(tmp_path, side, angle, smooth):
    Image.new("RGB", (side, side), RED).save(tmp_path / "red.png")
    sprite = Sprite(tmp_path / "red.png", 2, smooth=smooth)
    covered = on_black(draw=lambda canvas: canvas.image(sprite, (0, 0), angle=angle))[..., 0] / 255
    assert covered.sum() == pytest.approx(50**2, rel=0.005)
    assert 40 < ((covered > 0.1) & (covered < 0.9)).sum() < 300


def test_pixel_art_keeps_its_colours_upright_and_blends_only_at_edges_when_turned(tmp_path):
    Image.fromarray((np.indices((4, 4)).sum(axis=0) % 2 * 255).astype(np.uint8)).save(tmp_path / "art.png")
    sprite = Sprite(tmp_path / "art.png", 2.9, smooth=False)
    assert set(on_black(draw=lambda canvas: canvas.image(sprite, (0.013, 0.1))).flat) == {0, 255}
    turned = on_black(draw=lambda canvas: canvas.image(sprite, (0, 0), angle=0.4))[..., 0]
    assert 200 < ((turned > 0) & (turned < 255)).sum() < 10 * 72.5


@pytest.mark.parametrize("pitch", [0.77, 0.5, 0.3])
def test_tiles_with_sprites_leave_no_seams_and_do_not_overlap(tmp_path, pitch):
    Image.new("RGBA", (8, 8), (255, 0, 0, 128)).save(tmp_path / "tile.png")
    places, tile = (np.indices((16, 16)).reshape(2, -1).T - 8) * pitch, Sprite(tmp_path / "tile.png", pitch)
    pixels = on_black(lambda world: world.add_bodies(Box(pitch, pitch), places, kind="static", sprite=tile))
    assert (pixels == (128, 0, 0)).all()


@pytest.mark.parametrize("far", [1e9, -1e300, math.inf, math.nan])
def test_far_and_extreme_images_are_clipped(file, far):  # noqa: F811
    def draw(canvas):
        for width in (0, 1e-9, 1):
            canvas.image(Sprite(file, 1), (far, 0), width=width, angle=1, parallax=0.5)
        canvas.image(Sprite(file, 1), (0, 0), width=1e15)

    assert not on_black(draw=draw).any()


def test_images_of_any_size_and_angle_stay_inside_their_textures(tmp_path):
    """The kernels' bounds checks catch a read outside the texels."""
    rng, sprites = np.random.default_rng(0), []
    for number, size in enumerate([(1, 1), (1, 300), (300, 2), (37, 37)]):
        Image.new("RGB", size, RED).save(path := tmp_path / f"{number}.png")
        sprites += [Sprite(path, 1, 10 ** rng.uniform(-4, 4), smooth=k % 2 == 0, flip=k > 5) for k in range(10)]

    def draw(canvas):
        canvas.image(Sprite(tmp_path / "0.png", 1), (0, 0))
        for sprite in sprites * 10:
            width, angle = 10 ** rng.uniform(-5, 12), rng.choice([0, math.pi / 2, 1e-8, rng.uniform(0, 7)])
            canvas.image(sprite, rng.uniform(-0.5, 0.5, 2) * (4, width), angle=angle, width=width)

    pixels = on_black(draw=draw)
    assert (pixels[..., 0].max(), pixels[..., 1:].max()) == (255, 0)


def test_threads_draw_the_same_images_as_one_thread(file):  # noqa: F811
    def fill(world, threads):
        world.threads, places = threads, np.random.default_rng(0).uniform(-2, 2, (400, 2))
        world.add_bodies(Circle(0.01), places, sprite=Sprite(file, 2)).angles = places[:, 0]

    assert (picture(lambda world: fill(world, 1)) == picture(lambda world: fill(world, 2))).all()


@pytest.mark.parametrize(("parallax", "pixel"), [(1, (25, 75)), (0.4, (40, 60)), (0, (50, 50)), ((0, 1), (50, 75))])
def test_a_layer_scrolls_by_its_fraction_of_the_cameras_motion(parallax, pixel):
    class Hills(Scene):
        def build(self):
            self.camera.frame((-1, -1), (3, 3))

        def draw(self, canvas):
            canvas.circle((0, 0), 0.2, color=RED, parallax=parallax)

    rows, columns = np.nonzero(pixels_of(OffscreenRenderer((100, 100), ()).shoot(Runner(Hills)))[..., 0] > 200)
    assert (columns.mean() + 0.5, rows.mean() + 0.5) == pytest.approx(pixel, abs=0.1)


TRANSLUCENT = {
    "line": (nothing, lambda canvas: canvas.line(NOTCHED, color=HALF_RED, width=12)),
    "circle": (nothing, lambda canvas: canvas.circle((0, 0), 1, color=(255, 0, 0, 128))),
    "polygon": (nothing, lambda canvas: canvas.polygon(NOTCHED, color=HALF_RED)),
    "text": (nothing, lambda canvas: canvas.text("HH", (0, 0), size=70, color=HALF_RED)),
    "concave": (lambda world: world.add_body(Polygon(NOTCHED), angle=0.3, color=HALF_RED), nothing),
    "shapes": (lambda world: world.add_body(Box(3, 1, color=HALF_RED), Circle(1, color=HALF_RED)), nothing),
    "capsule": (lambda world: world.add_body(Capsule((-1, 0), (1, 0), 0.5), color=HALF_RED), nothing),
    "tiles": (lambda w: w.add_bodies(Box(0.77, 2), [(0, 0), (0.77, 0)], kind="static", color=HALF_RED), nothing),
    "rope": (lambda w: w.add_rope([(-2, 0), (2, 0)], start="free", end="free", radius=0.2, color=HALF_RED), nothing),
    "soft body": (lambda world: world.add_soft_body(Circle(1), color=HALF_RED), nothing),
    "swarm": (lambda world: world.add_swarm([(0, 0)], radius=1, color=HALF_RED), nothing),
}


@pytest.mark.parametrize("name", TRANSLUCENT)
def test_a_translucent_thing_is_one_even_coat(name):
    red = on_black(*TRANSLUCENT[name])[..., 0]
    assert red.max() == pytest.approx(128, abs=2)
    assert (red > 124).sum() > 0.6 * (red > 0).sum()


@pytest.mark.parametrize("kind", ["static", "dynamic"])
@pytest.mark.parametrize("alpha", [255, 128])
def test_a_carved_polygon_with_a_hole_has_no_seams_and_no_rim_inside(kind, alpha):
    hole, craters = [(-1.2, -1.2), (-0.4, -1.1), (-0.9, -0.3)], [(1.2, 1.5), (0.9, -0.6), (-1.7, 0.9), (0, 0.5)]
    square = [(-1.8, -1.8), (1.8, -1.8), (1.8, 1.8), (-1.8, 1.8)]

    def fill(world):
        body = world.add_body(Polygon(square, holes=[hole]), kind=kind, color=(255, 0, 0, alpha))
        for crater in craters:
            body.carve(Circle(0.4), position=crater)

    solid = shapely.Polygon(square, [hole]) - shapely.MultiPoint(craters).buffer(0.4)
    red, (rows, columns) = on_black(fill)[..., 0], (np.indices((100, 100)) - 49.5) / 25
    assert np.abs(red[shapely.contains_xy(solid.buffer(-2.2 / 25), columns, -rows)] - alpha).max() <= 1
    assert not red[~shapely.contains_xy(solid.buffer(1.5 / 25), columns, -rows)].any()


@pytest.mark.parametrize("shape", [Box(3, 2, radius=0.7, angle=0.2), Polygon([(-1, -1), (1, -1), (0, 1)], radius=0.5)])
def test_a_rounded_shape_covers_its_area(shape):
    red = on_black(lambda world: world.add_body(shape, kind="static", color=RED))[..., 0]
    outline = 10  # Both outlines are about 10 m long, and a static shape is drawn 0.4 of a pixel larger.
    assert red.sum() / 255 / 25**2 == pytest.approx(shape.area + outline * 0.4 / 25, rel=0.01)


def test_disabled_things_are_not_drawn(file):  # noqa: F811
    def fill(world):
        world.add_body(Polygon(NOTCHED))
        world.add_body(Box(1, 1), sprite=Sprite(file, 1))
        world.add_hinge(*world.bodies, (0, 0))
        world.bodies.enabled = False

    assert not on_black(fill).any()


def test_separate_translucent_things_add_up():
    bodies = on_black(lambda world: world.add_bodies(Box(2, 2), [(0, 0), (0.1, 0)], color=HALF_RED))
    circles = on_black(draw=lambda canvas: [canvas.circle((0, 0), 1, color=HALF_RED) for _ in range(2)])
    assert (bodies[50, 50, 0], circles[50, 50, 0]) == pytest.approx((191, 191), abs=2)


def test_the_alpha_of_a_body_fades_its_sprite(file):  # noqa: F811
    pixels = on_black(lambda world: world.add_body(Box(1, 1), sprite=Sprite(file, 2), color="#ffffff40"))
    assert pixels[37, 37].tolist() == pytest.approx([64, 0, 0], abs=1)


@pytest.mark.parametrize("shape", [Sphere(1), Cuboid(2, 2, 2), Capsule((-1, 0, 0), (1, 0, 0), 0.7)])
def test_a_translucent_solid_shows_half_of_what_is_behind_it(shape):
    class Glass(Scene3D):
        def build(self):
            self.world.add_body(shape, kind="static", color="#00000080")
            self.camera.frame((-2, -2, -2), (2, 2, 2))

        def draw(self, canvas):
            canvas.background("#0000c8")
            canvas.text("behind", (0, 0), screen=True, behind=True)

    pixels = pixels_of(OffscreenRenderer((100, 100), ()).shoot(Runner(Glass))).astype(int)
    assert np.abs(pixels[46:54, 46:54] - (0, 0, 100)).max() <= 2
    assert pixels[95, 5].tolist() == [0, 0, 200]


@pytest.mark.parametrize(
    ("given", "read"),
    [("#11223344", "#11223344"), ("#112233FF", "#112233"), ((1, 2, 3, 200), "#010203c8"), ("#ffffff00", "#00000000")],
)
def test_an_alpha_reads_back(given, read):
    world = World()
    body, swarm = world.add_body(Box(1, 1, color=given), color=given), world.add_swarm([(0, 0)], color=given)
    assert [body.color, body.shapes[0].color, swarm.color, *world.fork().bodies.color] == [read] * 4


def test_an_array_gives_each_body_its_alpha():
    colors = np.array([(1, 2, 3, 4), (255, 255, 255, 0), (9, 9, 9, 255)])
    bodies = World().add_bodies(Circle(1), np.zeros((3, 2)), color=colors)
    assert bodies.color.tolist() == ["#01020304", "#00000000", "#090909"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda canvas: canvas.background("#12345"), "#rrggbbaa"),
        (lambda canvas: canvas.background("#123456", bottom=(1, 2, 3, 256)), "bottom must be at most 255"),
        (lambda canvas: canvas.image("hero.png", (0, 0)), "must be a Sprite"),
        (lambda canvas: canvas.circle((0, 0), 1, behind=1), "behind must be True or False"),
        (lambda canvas: canvas.circle((0, 0), 1, parallax=math.nan), "parallax must be finite"),
        (lambda canvas: canvas.circle((0, 0), 1, parallax=0.5, screen=True), "screen does not scroll"),
    ],
)
def test_a_bad_call_on_the_canvas_is_explained(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call(Canvas())


class Flight(Scene):
    def build(self):
        self.ball = self.world.add_body(Circle(0.2), velocity=(60, 0), spin=6, gravity_scale=0)
        self.camera.frame((-2, -2), (2, 2))
        self.camera.follow(self.ball)
        self.seen = []

    def draw(self, canvas):
        canvas.background("#000000")
        canvas.circle(self.ball.position + (0, 1), 0.3, color=GREEN)
        self.world.raycast((0, 5), (0, -5))
        self.seen[:] = self.ball.to_world((1, 0)), self.world.bodies.positions[0], self.world.fork()[self.ball].position


def test_a_drawing_at_a_body_stays_with_the_body_between_steps():
    runner, renderer = Runner(Flight), OffscreenRenderer((100, 100), ())
    runner.step()
    before, shots = runner.world.state_hash(), [pixels_of(renderer.shoot(runner, blend)) for blend in (1, 0.7, 0.25)]
    assert all((shot[:40] == shots[0][:40]).all() and shot[25, 50, 1] == 255 for shot in shots)
    expected = [(0.25 + math.cos(0.025), math.sin(0.025)), (0.25, 0), (1, 0)]
    assert np.array(runner.scene.seen) == pytest.approx(np.array(expected), abs=1e-4)
    assert (runner.world.state_hash(), runner.scene.ball.position.x) == (before, pytest.approx(1))


def test_a_draw_that_moves_or_adds_a_body_is_obeyed():
    class Meddling(Flight):
        def draw(self, canvas):
            self.ball.position, self.added = (7, 8), self.world.add_body(Circle(1), position=(3, 4))

    runner = Runner(Meddling)
    runner.step()
    time_control_of(runner).draw(blend=0.5)
    assert runner.world.bodies.positions.tolist() == [[7, 8], [3, 4]]


@pytest.mark.parametrize("kind", [World, World3D])
def test_a_screenshot_of_a_world_shows_its_bodies_and_changes_nothing(tmp_path, kind):
    world = kind()
    world.add_body(Circle(1) if kind is World else Sphere(1), color=BLUE)
    world.step()
    before = world.state_hash()
    screenshot(world, tmp_path / "plain.png", size=(200, 120))
    screenshot(world, str(tmp_path / "new" / "marked.png"), size=(200, 120), gizmos="all")
    plain, marked = (np.asarray(Image.open(tmp_path / name)) for name in ("plain.png", "new/marked.png"))
    assert plain.shape == marked.shape == (120, 200, 3)
    assert plain[60, 90, 2] > 100 > plain[60, 90, 0]
    assert (plain != marked).any()
    assert world.state_hash() == before


def test_a_screenshot_of_a_runner_has_the_scenes_camera_and_drawing(tmp_path):
    screenshot(Runner(Flight), tmp_path / "shot.png", size=(100, 100))
    assert Image.open(tmp_path / "shot.png").getpixel((50, 25)) == GREEN


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"source": "castle"}, "a Runner or a World"),
        ({"file": "shot.gif"}, 'ends in ".png"'),
        ({"size": (10**6, 100)}, "from 16 to 8,192"),
        ({"size": 100}, "two numbers"),
        ({"gizmos": ["velocity"]}, "velocities"),
    ],
)
def test_a_bad_screenshot_is_explained(tmp_path, arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        screenshot(**{"source": World(), "file": tmp_path / "shot.png"} | arguments)


def test_importing_the_screenshot_loads_no_pygame():
    program = "import sys; from sandbox import screenshot; print('pygame' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"
