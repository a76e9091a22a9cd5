"""Tests of the editor's liquids, taps and drains, without a window."""

import math

import numpy as np
import pytest

from sandbox import Vec2
from sandbox.document.schema import Document, Liquid
from sandbox.document.transforms import Transform
from sandbox.play.editor import edits, handles, pouring
from sandbox.play.editor.drawing import Sketch
from sandbox.play.editor.moving import transformed
from tests.editor.conftest import Designer
from tests.setups import run


def area(designer):
    return sum(liquid.mass / liquid.density for liquid in designer.preview.world.liquids)


def moved(designer, key, **transform):
    return transformed(designer.document, {key}, Transform(**transform))


def test_a_liquid_makes_way_for_a_wall_and_comes_back(designer):
    pool, wall = designer.use("liquid", (0, 0), (2, 1)), designer.use("box", (3, -1), (3.5, 2), kind="static")
    full, spacing = area(designer), designer[pool].options["spacing"]
    designer.show(moved(designer, wall, shift=(-2, 0)))
    assert 0.5 <= full - area(designer) < 0.5 + 2 * spacing  # It also keeps clear of both faces.
    designer.cancel()
    assert area(designer) == full == pytest.approx(2, rel=0.05)
    designer.set(pool, "Width", 1)
    assert area(designer) == pytest.approx(1, rel=0.05)
    designer.commit("", edits.deleted(designer.document, {pool}))
    assert designer.preview.world.liquids == ()


def test_a_large_liquid_is_poured_again_only_when_a_drag_ends(designer, monkeypatch):
    monkeypatch.setattr("sandbox.play.editor.preview.MAX_DRAFT_PARTICLES", 10)
    document = moved(designer, designer.use("liquid", (0, 0), (1, 1)), shift=(5, 0))
    designer.show(document)
    assert designer.preview.world.liquids[0].positions[:, 0].max() < 1
    designer.commit("", document)
    assert designer.preview.world.liquids[0].positions[:, 0].min() > 5


@pytest.mark.parametrize(("size", "density"), [(0.1, 500), (1, 1), (20, 3)])
def test_a_new_liquid_floats_the_bodies_at_any_zoom(designer, size, density):
    for corners in ((-1.5, -1), (1.5, 0)), ((-2, -1), (-1.5, 3)), ((1.5, -1), (2, 3)):
        designer.use("box", *np.multiply(corners, size), kind="static")
    crate = designer.use("box", *np.multiply([(-0.8, 0.65), (0.8, 1.35)], size), density=density)
    sketch = Sketch(designer.document, designer.preview, [Vec2(-1.5, 0) * size, Vec2(1.5, 1) * size], 0.2 * size, {})
    designer.commit("", edits.with_things(designer.document, pouring.liquid(sketch)))
    run(designer.preview.world, round(60 * math.sqrt(size)))
    surface = (area(designer) + 1.6 * 0.7 * size**2 / 2) / (3 * size)  # Half of the crate is under water.
    assert designer.live(crate).position.y == pytest.approx(surface, rel=0.08)
    assert len(designer.preview.world.liquids[0]) < 1000


def test_the_level_keeps_one_spacing(designer, tmp_path):
    pool, tap = designer.use("liquid", (0, 0), (1, 1)), designer.use("tap", (0, 3))
    designer.set(tap, "Spacing", 0.2)
    (other := Designer(tmp_path)).use("liquid", (4, 0), (5, 1))
    designer.commit("", edits.pasted(designer.document, other.document)[0])
    assert [thing.options["spacing"] for thing in designer.document.pouring] == [0.2] * 3
    with pytest.raises(ValueError, match="use a larger spacing"):
        designer.commit("", moved(designer, pool, scale=(900, 900)))
    assert designer.preview.world.liquids[0].spacing == 0.2


def test_a_tap_is_aimed_and_pours_the_last_liquid(designer):
    designer.set(designer.use("liquid", (0, 0), (1, 1)), "Viscosity", 0.5)
    tap = designer.use("tap", (0, 3), (1, 3))
    assert (designer[tap].velocity, len(designer.preview.world.liquids)) == ([4, 0], 1)
    designer.commit("", handles.point_handles(designer.document, designer[tap])[0].moved((0, 5)))
    assert designer[tap].velocity == [0, 8]
    designer.set(tap, "Direction", 180)
    designer.commit("", moved(designer, tap, scale=(-2, 2)))
    assert (designer[tap].position, designer[tap].velocity) == ([0, 6], [8, 0])


def test_a_click_finds_a_body_before_a_drain_and_a_drain_before_a_liquid(designer):
    drain, pool = designer.use("drain", (0, 0), (2, 1)), designer.use("liquid", (0, 0), (4, 2))
    crate, tap = designer.use("box", (1, 0.2), (1.6, 0.8)), designer.use("tap", (3, 1.5))
    found = [designer.preview.key_at(Vec2(*at), 0.1) for at in ((1.3, 0.5), (0.5, 0.5), (3, 1.4), (3.5, 1), (5, 1))]
    assert found == [crate, drain, tap, pool, None]


def test_captured_particles_turn_and_move_but_stay_as_far_apart(tmp_path):
    designer = Designer(tmp_path, Document(liquids=[Liquid(1, positions=[[0, 0], [2, 0]], velocities=[[1, 0]] * 2)]))
    designer.commit("", moved(designer, ("liquids", 1), turn=math.pi / 2, scale=(3, 3)))
    assert designer.document.liquids == [Liquid(1, positions=[[0, 2], [0, 4]], velocities=[[0, 1]] * 2)]
