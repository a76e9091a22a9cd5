"""Tests of the editor's edits, without a window."""

import contextlib
import math
import os
import random
from pathlib import Path

import numpy as np
import pytest

from sandbox import Vec2
from sandbox.document.formats.level_json import parse_level
from sandbox.document.schema import key_of
from sandbox.document.transforms import Transform, shifted
from sandbox.play.editor import drawing, edits, handles
from sandbox.play.editor.moving import transformed
from sandbox.play.editor.preview import Preview
from sandbox.play.editor.properties import properties_of
from sandbox.play.loading.level_file import level_text
from sandbox.play.resources import ASSETS
from tests.editor.conftest import TOOLS, Designer
from tests.setups import run

SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.fixture
def car(designer):
    """Return the keys of a chassis from (0, 1) to (4, 2), of its two wheels, and of their joints."""
    chassis = designer.use("box", (0, 1), (4, 2))
    wheels = [designer.use("circle", (x, 1), (x + 0.5, 1)) for x in (1, 3)]
    return chassis, wheels, [designer.use("wheel", (x, 1.2)) for x in (1, 3)]


def transform(designer, keys, **parts):
    designer.commit("", transformed(designer.document, keys, Transform(**parts)))


def places(designer, keys):
    return np.array([designer.live(key).position for key in keys])


def test_wheels_follow_their_chassis_but_keep_their_size(designer, car):
    chassis, wheels, joints = car
    transform(designer, {chassis}, pivot=(0, 1), scale=(2, 1), turn=math.pi / 2, shift=(10, 0))
    np.testing.assert_allclose(places(designer, wheels), [(10, 3), (10, 7)], atol=1e-5)
    assert [designer[key].shapes[0].options["radius"] for key in wheels] == [0.5, 0.5]
    for joint in map(designer.live, joints):
        assert (joint.error, *joint.axis) == pytest.approx((0, -1, 0), abs=1e-5)


def test_a_wheel_takes_its_axle_along_and_leaves_the_chassis(designer, car):
    chassis, wheels, joints = car
    transform(designer, {wheels[0]}, shift=(-1, 0.25))
    assert (designer[chassis].position, designer.live(joints[0]).anchor_a) == ([2, 1.5], (0, 1.25))


@pytest.mark.parametrize("wheel_first", [False, True])
@pytest.mark.parametrize("points", [[(3.9, 1.1)], [(1, 1.5), (4, 0.8)], [(4, 0.8), (1, 1.5)]])
def test_a_motor_turns_the_lighter_body_whichever_came_first(designer, wheel_first, points):
    strokes = [("box", (0, 1), (4, 2)), ("circle", (4, 1), (4.5, 1))]
    keys = {stroke[0]: designer.use(*stroke) for stroke in strokes[:: -1 if wheel_first else 1]}
    designer.set(designer.use("hinge", *points), "Motor", True)
    run(designer.preview.world, 30)
    assert designer.live(keys["circle"]).spin - designer.live(keys["box"]).spin == pytest.approx(-math.pi, rel=0.01)


def test_a_rope_keeps_its_slack_and_a_spring_its_stretch(designer):
    crate = designer.use("box", (3, -1), (5, 1))
    rope, spring = designer.use("rope", (0, 0), (4, 0)), designer.use("spring", (4, 5), (4, 0))
    designer.set(rope, "Length", 6)
    designer.set(spring, "Rest length", 4)
    transform(designer, {crate}, shift=(0, -3))
    assert (designer.live(rope).length, designer.live(spring).length) == pytest.approx((7.5, 7))
    assert designer.live(rope).positions[-1] == pytest.approx((4, -3))


def test_a_flipped_machine_moves_as_its_mirror_image(designer, tmp_path):
    arm = designer.use("polygon", (0, 0), (3, 0.2), (0, 0.6))
    hinge = designer.use("hinge", (0.3, 0.3))
    for label, value in (("Motor", True), ("Limits", True), ("Lower", -60), ("Upper", 10)):
        designer.set(hinge, label, value)
    tips = []
    for _ in range(2):
        preview = Preview.of(designer.document, tmp_path)
        run(preview.world, 60)
        tips.append(preview.handle_of(arm).position)
        transform(designer, {arm, hinge}, scale=(-1, 1))
    assert tips[1] == pytest.approx((-tips[0].x, tips[0].y), abs=1e-4)
    assert tips[0].y < -0.5


@pytest.fixture(params=["drawn static", "made static"])
def catapult(designer, request):
    """Return the keys of a post, of an arm from (-4, 1) to (0, 1.5) on it, and of their hinge at (-0.5, 1.25)."""
    post = designer.use("box", (-1, 0), (0, 1.5), **({"kind": "static"} if request.param == "drawn static" else {}))
    arm = designer.use("box", (-4, 1), (0, 1.5))
    hinge = designer.use("hinge", (-0.5, 1.25))
    designer.set(post, "Kind", "static")  # If the post was dynamic, the heavier arm is the joint's body `a`.
    return post, arm, hinge


def frame_of(designer, keys):
    segments = np.vstack([designer.preview.segments(key) for key in keys])
    return handles.frame_of(designer.document, [designer[key] for key in sorted(keys)], segments)


def assert_on_the_post(designer, hinge):
    live = designer.live(hinge)
    assert (*live.anchor_a, *live.anchor_b) == pytest.approx((-0.5, 1.25) * 2, abs=1e-5)


def test_a_typed_size_grows_a_hinged_body_about_its_hinge(designer, catapult):
    _, arm, hinge = catapult
    designer.set(arm, "Width", 6)
    assert designer[arm].position == pytest.approx([-0.5 - 1.5 * 1.5, 1.25])
    assert_on_the_post(designer, hinge)


def test_a_dragged_size_leaves_the_hinge_on_both_bodies(designer, catapult):
    _, arm, hinge = catapult

    def drag(side, point):
        resizing = frame_of(designer, {arm}).resizing(side, Vec2(*point), keeps_proportions=False)
        designer.commit("", transformed(designer.document, {arm}, resizing))

    drag((-1, 0), (-6, 1.25))
    assert designer[arm].position == [-3, 1.25]
    assert_on_the_post(designer, hinge)
    with pytest.raises(ValueError, match="pull a body off hinge 1"):
        drag((1, 0), (-2, 1.25))


def test_a_wheel_grows_about_its_axle(designer, car):
    _, (wheel, _), _ = car
    resizing = frame_of(designer, {wheel}).resizing((1, 1), Vec2(2, 2), keeps_proportions=False)
    designer.commit("", transformed(designer.document, {wheel}, resizing))
    assert (designer[wheel].position, designer[wheel].shapes[0].options["radius"]) == ([1, 1], 1)


def test_joined_parts_flip_and_turn_about_their_hinge_on_a_post(designer, catapult):
    post, arm, hinge = catapult
    lip = designer.use("box", (-4, 1), (-3.75, 2))
    designer.use("weld", (-3.9, 1.25))
    designer.set(hinge, "Motor", True)
    keys = edits.connected(designer.document, {arm})
    designer.commit("", transformed(designer.document, keys, frame_of(designer, keys).flipping()))
    np.testing.assert_allclose(places(designer, [post, arm, lip]), [(-0.5, 0.75), (1, 1.25), (2.875, 1.5)])
    assert designer.live(hinge).motor_speed == pytest.approx(math.pi)
    transform(designer, keys, pivot=frame_of(designer, keys).pivot, turn=math.pi / 2)
    assert designer[arm].position == pytest.approx([-0.5, 2.75])
    assert_on_the_post(designer, hinge)


def test_a_beam_on_two_hinges_cannot_be_turned_off_them(designer, catapult):
    designer.use("hinge", (-3.5, 1.25))
    with pytest.raises(ValueError, match="pull a body off"):
        designer.set(catapult[1], "Angle", 45)


def test_a_copy_has_the_joints_among_its_bodies_and_names_of_its_own(designer, car):
    chassis, wheels, _ = car
    designer.set(chassis, "Name", "car")
    part = edits.copied(designer.document, {chassis, wheels[0]})
    document, keys = edits.pasted(designer.document, shifted(part, (0, 5)))
    designer.commit("Paste", document)
    (joint,) = (designer.live(key) for key in keys if key[0] == "joints")
    assert (joint.a.position, joint.b.position, joint.error) == ((2, 6.5), (1, 6), 0)
    assert [body.name for body in document.bodies if body.name] == ["car", "car 2"]


def test_deleting_a_body_takes_its_joints_and_frees_its_ropes(designer, car):
    chassis, _, _ = car
    rope = designer.use("rope", (2, 6), (2, 1.8))
    designer.set(chassis, "Camera follows", True)
    designer.commit("Delete", edits.deleted(designer.document, {chassis}))
    assert (designer.document.joints, designer[rope].options["end"], designer.document.options) == ([], "free", {})


def test_corners_can_be_moved_added_and_removed_but_not_crossed(designer):
    key = designer.use("polygon", (0, 0), (2, 0), (2, 2), (0, 2))

    def handle_at(point):
        return next(one for one in handles.point_handles(designer.document, designer[key]) if one.position == point)

    designer.commit("", handle_at((1, 2)).moved((1, 3)))
    assert designer.live(key).mass == pytest.approx(5)
    designer.commit("", handle_at((0, 0)).removed())
    assert designer.live(key).mass == pytest.approx(3)
    before = designer.document
    with pytest.raises(ValueError, match="cross"):
        designer.commit("", handle_at((2, 2)).moved((0, 4)))
    assert designer.document is designer.preview.document is before
    assert designer.live(key).mass == pytest.approx(3)


def test_a_refused_value_leaves_no_second_soft_body_on_show(designer):
    key = designer.use("soft body", (0, 0), (2, 2))
    count = len(designer.preview.world.bodies)
    with pytest.raises(ValueError, match="break_force"):
        designer.set(key, "Break force", -2)
    assert len(designer.preview.world.bodies) == count


def test_a_picture_becomes_a_body_with_its_outline(designer, tmp_path):
    sketch = drawing.Sketch(designer.document, designer.preview, [Vec2(1, 2)], 0.125, {})
    (body,) = drawing.picture(sketch, ASSETS / "sprites/coin.png", tmp_path)
    designer.commit("", edits.with_things(designer.document, [body]))
    live = designer.live(key_of(body))
    assert (live.mass, live.sprite.width) == (pytest.approx(math.pi, rel=0.2), 2)


def random_edit(designer, rng):
    """Make one edit of any kind, which may be refused."""
    document = designer.document
    keys = [key for key in document.things if key not in document.owners]
    some = set(rng.sample(keys, min(len(keys), rng.choice([1, 1, 2, 5]))))

    def point():
        near = rng.choice(document.bodies).position if document.bodies and rng.random() < 0.7 else (0, 0)
        return near[0] + rng.gauss(0, 0.5), near[1] + rng.gauss(0, 0.5)

    choice = rng.choice(["use", "use", "use", "transform", "transform", "set", "set", "handle", "paste", "delete"])
    if choice == "use" or not some:
        designer.use(rng.choice(list(TOOLS)), *(point() for _ in range(rng.randint(1, 4))))
    elif choice == "transform":
        scale = rng.choice([(1, 1), (-1, 1), (1.5, 1.5), (0.5, 0.5)])
        transform(designer, some, shift=(rng.gauss(0, 1), 0), pivot=point(), turn=rng.choice([0, 1]), scale=scale)
    elif choice == "set":
        key = min(some)
        row = rng.choice([row for row in properties_of(designer[key]) if row.set])
        values = {
            "number": [0, 0.5, 3, -2, None],
            "switch": [True, False],
            "color": ["#ff0000", None],
            "text": ["é", ""],
        }
        row.get(designer.preview, designer[key])
        designer.set(key, row.label, rng.choice(values.get(row.kind, row.choices)))
    elif choice == "handle" and (found := handles.point_handles(document, designer[min(some)])):
        designer.commit("", rng.choice(found).moved(point()))
    elif choice == "paste":
        designer.commit("", edits.pasted(document, shifted(edits.copied(document, some), (1, 1)))[0])
    elif choice == "delete":
        designer.commit("", edits.deleted(document, {min(some)}))


def summary(preview):
    """Return what a preview's world holds, in an order that does not depend on its history."""
    bodies, joints = preview.world.bodies, preview.world.joints
    rows = np.column_stack([bodies.positions, bodies.angles, bodies.mass, bodies.friction]).round(4).tolist()
    anchors = sorted((type(j).__name__, *np.round([*j.anchor_a, *j.anchor_b], 4)) for j in joints)
    return sorted(rows), anchors, [(one.density, one.color, one.positions.tolist()) for one in preview.world.liquids]


@pytest.mark.parametrize("seed", range(int(os.environ.get("EDIT_SEEDS", 6))))
def test_any_edits_undone_give_the_first_document_and_each_survives_saving(seed, tmp_path):
    sample = [None, "level-2.json", "export-1.json"][seed % 3]
    designer = Designer(tmp_path, sample and parse_level((SAMPLES / sample).read_bytes()))
    rng, texts = random.Random(seed), [level_text(designer.document)]
    for _ in range(40):
        with contextlib.suppress(TypeError, ValueError):
            random_edit(designer, rng)
        if len(designer.done) == len(texts):
            texts.append(level_text(designer.document))
            assert parse_level(texts[-1].encode()) == designer.document
    assert len(texts) > 15
    assert summary(designer.preview) == summary(Preview.of(designer.document, tmp_path))
    for text in texts[-2::-1]:
        designer.undo()
        assert level_text(designer.document) == text
    assert designer.undo() is None
    assert summary(designer.preview) == summary(Preview.of(designer.document, tmp_path))
    while designer.redo() is not None:
        pass
    assert level_text(designer.document) == texts[-1]
