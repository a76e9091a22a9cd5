"""Tests of results that the caller keeps while bodies are removed, rows are reused, or the world is restored."""

import numpy as np
import pytest

from sandbox import Box, Circle, Cuboid, RemovedError, Scene, Sphere, World, World3D
from sandbox.play.tools.names import find, name_of, names_of


def resting(dimensions=2):
    """Return a world with a ball on each of three pads, at x = 0, 3 and 6, and the balls."""
    world, pad, ball = (
        (World(), Box(1, 1), Circle(0.3)) if dimensions == 2 else (World3D(), Cuboid(1, 1, 1), Sphere(0.3))
    )
    for k in range(3):
        world.add_body(pad, position=(3 * k, -0.5, 0)[:dimensions], kind="static")
    balls = [world.add_body(ball, position=(3 * k, 0.3, 0)[:dimensions], tag=f"ball {k}") for k in range(3)]
    world.step()
    return world, balls


def rays(world):
    return world.raycasts([(0, 5), (1.5, 5), (3, 5), (6, 5)], [(0, 0), (1.5, 0), (3, 0), (6, 0)])


@pytest.mark.parametrize("dimensions", [2, 3])
def test_contacts_keep_their_rows_across_removal_reuse_and_restore(dimensions):
    world, balls = resting(dimensions)
    snapshot, contacts = world.snapshot(), world.contacts

    def rows():
        ends = zip(contacts.a, contacts.b, contacts.points, strict=True)
        return sorted((round(point[0]), a.tag or b.tag, a.alive and b.alive) for a, b, point in ends)

    shape = balls[1].shapes[0]
    balls[1].remove()
    assert rows() == [(0, "ball 0", True), (3, "ball 1", False), (6, "ball 2", True)]
    assert len(world.contacts.a) == len(world.contacts.b) == len(world.contacts.points) == 2
    newcomer = world.add_body(shape, tag="new")
    assert (rows()[1], newcomer in contacts.a, newcomer in contacts.b) == ((3, "ball 1", False), False, False)
    world.restore(snapshot)
    assert rows()[1] == (3, "ball 1", True)


def test_ray_hits_keep_their_rows_when_a_restore_takes_a_body_away():
    world, balls = resting()
    snapshot, extra = world.snapshot(), world.add_body(Circle(0.2), position=(1.5, 1))
    hits = rays(world)
    world.restore(snapshot)
    assert list(hits.bodies) == [balls[0], extra, *balls[1:]]
    assert list(world.fork()[hits.bodies].tag) == ["ball 0", None, "ball 1", "ball 2"]


def test_a_loop_may_remove_bodies_that_are_still_to_come():
    world, balls = resting()
    hits, seen = rays(world), []
    for body, point in zip(hits.bodies, hits.points[hits.hit], strict=True):
        balls[1].remove()
        seen.append((body, round(point[0])))
    assert seen == list(zip(balls, (0, 3, 6), strict=True))


def test_arrays_masks_and_indices_keep_a_place_for_a_removed_body():
    world, balls = resting()
    bodies = rays(world).bodies
    balls[1].remove()
    assert bodies.positions[:, 0] == pytest.approx([0, np.nan, 6], nan_ok=True)
    assert (list(bodies.kind), list(bodies.awake)) == (["dynamic", None, "dynamic"], [True, False, True])
    assert (bodies[1], bodies[-1], list(bodies[[False, True, True]])) == (balls[1], balls[2], balls[1:])
    assert list(bodies[1:].tag) == ["ball 1", "ball 2"]
    with pytest.raises(IndexError, match="these 3 bodies"):
        bodies[3]
    with pytest.raises(RemovedError):
        world.add_links(bodies, [(0, 1)])


def test_assignments_and_pushes_pass_over_a_removed_body():
    world, balls = resting()
    bodies = rays(world).bodies
    balls[1].remove()
    newcomer = world.add_body(Circle(1), mass=7)
    bodies.mass, bodies.velocities, bodies.color = [1, 2, 4], (0, 1), (255, 0, 0)
    bodies.velocities = bodies.velocities * 2
    bodies.apply_impulse([(1, 0), (2, 0), (8, 0)])
    assert [(ball.velocity, ball.color) for ball in balls[::2]] == [((1, 2), "#ff0000"), ((2, 2), "#ff0000")]
    bodies.remove()
    assert (newcomer.mass, newcomer.velocity, len(world.bodies)) == (7, (0, 0), 4)


def test_a_scene_that_keeps_a_result_can_still_name_its_bodies():
    scene, (world, balls) = Scene.__new__(Scene), resting()
    vars(scene).update(world=world, seen=rays(world).bodies)
    balls[1].remove()
    assert (name_of(scene, balls[2]), names_of(scene)[balls[2]], find(scene, "seen[2]")) == ("seen[2]",) * 2 + (
        balls[2],
    )


def test_events_keep_their_bodies_across_removal_and_reuse():
    world, balls = resting()
    began = world.events.began
    balls[1].remove()
    world.add_body(Circle(1), tag="new")
    assert sorted(touch.a.tag or touch.b.tag for touch in began) == ["ball 0", "ball 1", "ball 2"]


def test_the_links_and_triangles_of_a_cloth_index_what_is_left_of_it():
    world = World()
    cloth = world.add_cloth((0, 0), (3, 3), (4, 4))
    snapshot = world.snapshot()
    cloth[5].remove()
    world.add_body(Circle(0.1), position=(50, 0))
    for links, triangles in ((20, 12), (24, 18)):
        ends, corners = cloth.positions[cloth.pairs], cloth.positions[cloth.triangles]
        assert (len(cloth.force), len(corners)) == (links, triangles)
        assert np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1) == pytest.approx([1] * links)
        assert np.linalg.det(corners[:, 1:] - corners[:, :1]) == pytest.approx([1] * triangles)
        world.restore(snapshot)
