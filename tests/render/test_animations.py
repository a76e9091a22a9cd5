"""Tests of sprite sheets, of animations, and of reading Aseprite's JSON."""

import dataclasses
import json
import os

import numpy as np
import pytest
from PIL import Image

from sandbox import Animation, Runner, Sprite
from sandbox.physics.sprites.sprite import image_of
from sandbox.render.picture import Picture


def numbers(frames):
    """Return the number of each frame, which the fixtures paint as its red."""
    return [int(image_of(frame).pixels[..., 0].max()) for frame in frames]


@pytest.fixture
def png(tmp_path):
    """Write a sheet of 4 by 3 frames, each 6 by 4 pixels, and return its path."""
    pixels = np.full((12, 24, 4), 255, np.uint8)
    pixels[..., 0] = np.arange(12).reshape(3, 4).repeat(4, 0).repeat(6, 1)
    Image.fromarray(pixels).save(tmp_path / "hero.png")
    return tmp_path / "hero.png"


def entry(number, **more):
    place = {"x": number % 4 * 6, "y": number // 4 * 4, "w": 6, "h": 4}
    whole = {"spriteSourceSize": {"x": 0, "y": 0, "w": 6, "h": 4}, "sourceSize": {"w": 6, "h": 4}}
    return {"frame": place, "rotated": False, "trimmed": False, **whole, "duration": 100} | more


def write(png, frames=None, **meta):
    data = {"frames": [entry(number) for number in range(12)] if frames is None else frames, "meta": meta}
    png.with_suffix(".json").write_text(json.dumps(data), encoding="utf-8")
    return png.with_suffix(".json")


def tag(first=2, last=5, **more):
    return {"name": "walk", "from": first, "to": last} | more


def test_a_sheet_is_cut_row_by_row(png):
    frames = Sprite.sheet(png, 1.5, grid=(4, 3), flip=True)
    assert numbers(frames) == list(range(12))
    assert {(frame.width, frame.height, frame.flip) for frame in frames} == {(1.5, 1, True)}


@pytest.mark.parametrize(
    ("grid", "message"), [((5, 3), "24 by 12 pixels"), (4, "columns, rows"), ((0, 1), "from 1"), ((99, 99), "frames")]
)
def test_a_grid_that_does_not_fit_is_explained(png, grid, message):
    with pytest.raises(ValueError, match=message):
        Sprite.sheet(png, 1, grid=grid)


@pytest.mark.parametrize("layout", ["array", "hash", "sorted hash", "hash by tag"])
def test_each_layout_gives_the_frames_in_order(png, layout):
    named = {f"hero {number}.aseprite": entry(number) for number in range(12)}
    frames = {
        "array": list(named.values()),
        "hash": named,
        "sorted hash": dict(sorted(named.items())),
        "hash by tag": {f"{'zyx'[number // 4]} {number % 4}.png": entry(number) for number in range(12)},
    }[layout]
    animations = Sprite.animations(write(png, frames, frameTags=[tag(2.0)]), 3)
    assert {name: numbers(each.frames) for name, each in animations.items()} == {
        "all": list(range(12)),
        "walk": [2, 3, 4, 5],
    }
    assert (animations["walk"].duration, animations["walk"].frames[0].height) == pytest.approx((0.4, 2))


@pytest.mark.parametrize(
    ("direction", "last", "order"),
    [
        ("reverse", 5, [5, 4, 3, 2]),
        ("pingpong", 5, [2, 3, 4, 5, 4, 3]),
        ("pingpong_reverse", 5, [5, 4, 3, 2, 3, 4]),
        ("pingpong", 3, [2, 3]),
        ("pingpong", 2, [2]),
    ],
)
def test_a_tag_plays_in_its_direction(png, direction, last, order):
    file = write(png, frameTags=[tag(2, last, direction=direction)])
    assert numbers(Sprite.animations(file, 1)["walk"].frames) == order


def test_each_frame_shows_for_its_own_time(png):
    blink = Sprite.animations(write(png, [entry(0, duration=1000), entry(1, duration=50), entry(2)]), 1)["all"]
    assert numbers(map(blink.at, (0, 0.99, 1, 1.06, 1.15, 2.16, -0.01))) == [0, 0, 1, 2, 0, 1, 2]
    assert numbers(blink.at(time, loop=False) for time in (-1, 1.01, 99)) == [0, 1, 2]


def test_frames_change_after_a_whole_number_of_steps(png):
    walk, times = Animation(Sprite.sheet(png, 1, grid=(4, 3)), 0.1), np.cumsum([0] + [1 / 60] * 599)
    assert numbers(map(walk.at, times)) == [step // 6 % 12 for step in range(600)]


@pytest.mark.parametrize("inner_padding", [0, 1])
def test_a_trimmed_frame_keeps_its_place_and_is_rebuilt_from_its_fields(png, inner_padding):
    width, height = 6 - 2 * inner_padding, 4 - 2 * inner_padding
    trim = {"spriteSourceSize": {"x": 3, "y": 1, "w": width, "h": height}, "sourceSize": {"w": 10, "h": 20}}
    (frame,) = Sprite.animations(write(png, [entry(5, trimmed=True, **trim)]), 1)["all"].frames
    expected = np.zeros((20, 10))
    expected[1 : 1 + height, 3 : 3 + width] = 5
    fields = {field.name: getattr(frame, field.name) for field in dataclasses.fields(frame) if field.init}
    rebuilt = Sprite(**json.loads(json.dumps(fields, default=str)))
    assert (frame.width, frame.height, rebuilt) == (1, 2, frame)
    assert (image_of(rebuilt).pixels[..., 0] == expected).all()


@pytest.mark.parametrize("image", ["hero.png", "C:\\Users\\Ann\\hero.png", "/home/ann/hero.png"])
def test_the_picture_is_found_beside_the_file(png, image):
    file = write(png, image=image).rename(png.with_name("other.json"))
    assert Sprite.animations(file, 1)["all"].frames[0].file == png


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ({"frames": []}, "number of frames must be from 1"),
        ({"frames": [entry(0)] * 5000}, "to 4,096"),
        ({"frames": 3}, '"frames" must be a list'),
        ({"frames": [{"duration": 1}]}, 'frame 0 has no "frame"'),
        ({"frames": [entry(0), entry(12)]}, "24 by 12 pixels"),
        ({"frames": [entry(0, duration=0)]}, '"duration" of frame 0 must be positive'),
        ({"frames": [entry(0, rotated=True)]}, "without rotation"),
        ({"frames": [entry(0, sourceSize={"w": 2, "h": 2})]}, "do not fit"),
        ({"frames": [entry(0, sourceSize={"w": 10**6, "h": 10**6})]}, "number of pixels"),
        ({"frameTags": [tag(2, 12)]}, '"to" of tag "walk" must be from 2 to 11'),
        ({"frameTags": [tag(), tag()]}, "two tags"),
        ({"frameTags": [tag(direction="sideways")]}, "cannot be 'sideways'"),
        ({"image": "gone.png"}, "gone.png"),
        ({"size": {"w": 48, "h": 24}}, "is for a picture of"),
        ("", "not JSON"),
        ("[" * 100_000, "not JSON"),
        ("[]", "must be a JSON object"),
        ('{"frames": {"a": 1, "a": 2}}', 'the key "a" is repeated'),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_explained(png, contents, message):
    file = write(png, **({} if isinstance(contents, str) else contents))
    if isinstance(contents, str):
        file.write_text(contents, encoding="utf-8")
    with pytest.raises(ValueError, match=f"hero.json as an Aseprite sheet: .*{message}"):
        Sprite.animations(file, 1)


def test_a_huge_file_is_refused_unread(png):
    os.truncate(file := write(png), 2**30)
    with pytest.raises(ValueError, match="size in bytes"):
        Sprite.animations(file, 1)


def test_a_saved_sheet_or_picture_reloads_the_scene(png, tmp_path):
    write(png, [entry(1)])
    code = "from sandbox import Scene, Sprite\nHERO = Sprite.animations('hero.json', 1)\nclass Show(Scene):\n"
    (tmp_path / "show.py").write_text(code + "    def build(self): self.frames = HERO['all'].frames\n")
    runner = Runner(tmp_path / "show.py")
    for edit, shown in (
        (lambda: write(png, [entry(2), entry(3)]), [2, 3]),
        (lambda: Image.new("RGB", (24, 12), (77, 0, 0)).save(png), [77, 77]),
    ):
        edit()
        for _ in range(3):
            runner.poll()
        assert (numbers(runner.scene.frames), runner.error) == (shown, None)


def test_the_textures_of_pictures_that_are_gone_are_freed(png):
    picture, sprite = Picture(), Sprite(png, 1)
    for _ in range(50):
        picture._textures.tidy()
        picture._textures.row_of(dataclasses.replace(image_of(sprite)))
    assert len(picture._frame.texels) < 4 * 24 * 12
