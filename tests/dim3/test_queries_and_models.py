"""The queries of a 3D world, and the hulls and meshes that it is given."""

import math

import numpy as np
import pytest

from sandbox import Capsule, Cuboid, Cylinder, Hull, Mesh, Plane, Sphere, World3D
from sandbox.physics.geometry.shapes3d import MAX_FILE_BYTES
from tests.dim3.test_solids import CUBE, FLOORS, floored, terrain, turn
from tests.setups import run

TRIANGLE = [(0, 0, 0), (1, 0, 0), (0, 0, 1)]


@pytest.mark.parametrize("floor", FLOORS)
def test_rays_and_shapes_hit_every_floor_where_they_should(floor):
    world = floored(floor)
    hit = world.raycast((1, 3, 2), (5, -1, 2))
    assert (*hit.point, *hit.normal, hit.fraction) == pytest.approx((4, 0, 2, 0, 1, 0, 0.75), abs=1e-4)
    tilt = turn((0, 0, 1), math.pi / 4)
    lowest = {Sphere(0.5): 0.5, Cuboid(1, 1, 1): 0.5**0.5, CUBE: 0.5**0.5, Cylinder(0.5, 1): 0.5**0.5}
    for shape, depth in (lowest | {Capsule((0, -1, 0), (0, 1, 0), 0.2): 0.5**0.5 + 0.2}).items():
        hit = world.shapecast(shape, (0.3, 4, 0.4), (2, 0, 0.4), orientation=tilt)
        assert (hit.fraction, hit.point.y, hit.normal.y) == pytest.approx((1 - depth / 4, 0, 1), abs=1e-4)
        assert world.shapecast(shape, (0, depth, 0), (3, depth, 1), orientation=tilt) is None
        found = [len(world.overlapping(shape, (0.3, depth + gap, 0.4), orientation=tilt)) for gap in (-1e-3, 1e-3)]
        assert found == [1, 0]
    assert [len(world.at((1.2, 0.5, 0.3), reach=reach)) for reach in (0.49, 0.51)] == [0, 1]


def test_many_rays_find_the_height_of_a_terrain():
    world, (xs, zs) = World3D(), np.random.default_rng(0).uniform(-9, 9, (2, 300))
    world.add_body(terrain(lambda x, z: abs(x) + 0.5 * z), position=(0, 1, 0), kind="static")
    hits = world.raycasts(np.column_stack([xs, 0 * xs + 30, zs]), np.column_stack([xs, 0 * xs - 30, zs]))
    assert hits.points[:, 1] == pytest.approx(1 + np.abs(xs) + 0.5 * zs)
    assert hits.normals == pytest.approx(np.column_stack([-np.sign(xs), 1 + 0 * xs, 0 * xs - 0.5]) / 1.5)


def test_queries_see_edits_obey_filters_and_change_nothing():
    world = World3D(gravity=(0, 0, 0))
    near, far = world.add_bodies(CUBE, [(2, 0, 0), (5, 0, 0)])
    sensor = world.add_body(Sphere(0.2), position=(1, 0, 0), kind="static", sensor=True)

    def first(**options):
        return world.raycast((0, 0, 0), (9, 0, 0), **options).body

    assert (first(), first(ignore=near), first(sensors=True)) == (near, far, sensor)
    near.position = (2, 0.6, 0)
    assert first() == far
    near.orientation = turn((0, 0, 1), math.pi / 4)
    assert first() == near
    before = world.state_hash()
    assert list(world.overlapping(Hull(np.multiply(CUBE.points, 20)), sensors=False)) == [near, far]
    assert (world.state_hash(), first()) == (before, near)


def test_snapshots_and_forks_keep_their_hulls_and_meshes():
    world, dice = floored("mesh"), np.random.default_rng(0)
    rocks = [world.add_body(Hull(dice.normal(0, 0.3, (12, 3))), position=(0, 1 + k, 0)) for k in range(5)]
    snapshot, fork = run(world, 20).snapshot(), world.fork()
    future = run(world, 150).state_hash()
    for rock in rocks:
        rock.remove()
    for _ in range(3):
        world.add_body(terrain(lambda x, z: dice.random(), count=40), kind="static").remove()
    world.restore(snapshot)
    assert run(world, 150).state_hash() == run(fork, 150).state_hash() == future


def test_a_mesh_is_loaded_from_each_kind_of_file(tmp_path):
    import trimesh

    for suffix in ("obj", "stl", "glb"):
        trimesh.creation.box((2, 4, 6)).export(file := tmp_path / f"box.{suffix}")
        world = World3D()
        world.add_body(Mesh.load(file, scale=0.5), kind="static")
        assert world.raycast((0.1, 5, 0.2), (0.1, 0, 0.2)).point == pytest.approx((0.1, 1, 0.2))


def test_a_bad_mesh_file_is_named(tmp_path):
    (tmp_path / "empty.obj").write_text("v 0 0 0\n")
    (tmp_path / "damaged.glb").write_text("glTF and nothing more")
    with (tmp_path / "huge.stl").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 2**20)
    problems = {
        "empty.obj": "has 0",
        "damaged.glb": "cannot be read",
        "huge.stl": "at most 64 MB",
        "no.obj": "is not in",
    }
    for name, message in problems.items():
        with pytest.raises(ValueError, match=message):
            Mesh.load(tmp_path / name)


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda world: Hull([*TRIANGLE, (1, 0, 1)]), "not in one plane.* flat"),
        (lambda world: Hull([*TRIANGLE, (1, 1e-6, 1)]), "flat, with a thickness"),
        (lambda world: Hull([]), "at least four points"),
        (lambda world: Mesh(TRIANGLE, [(0, 1, 3)]), r"triangles\[0, 2\] must be the index of one of the 3 vertices"),
        (lambda world: Mesh(TRIANGLE, [(0, 1, -1)]), "must be the index"),
        (lambda world: Mesh([*TRIANGLE[:2], (0, math.nan, 1)], [(0, 1, 2)]), r"vertices\[2, 1\].*nan"),
        (lambda world: Mesh(TRIANGLE, [(0, 1, 1)]), "one triangle that has an area"),
        (lambda world: world.add_body(Mesh(TRIANGLE, [(0, 1, 2)]), mass=1), "cannot be dynamic"),
        (lambda world: setattr(world.bodies[0], "kind", "dynamic"), "cannot be dynamic"),
        (lambda world: world.overlapping(Plane()), "must be convex"),
    ],
)
def test_a_bad_shape_is_named_and_changes_nothing(act, message):
    world = floored("mesh")
    before = world.state_hash()
    with pytest.raises((TypeError, ValueError), match=message):
        act(world)
    assert world.state_hash() == before
