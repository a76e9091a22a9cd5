"""Times a crater in 200 m of terrain with 2,000 corners, and the next step, against a rebuild in pymunk."""

import itertools
import time

import numpy as np
import pymunk
import shapely

from sandbox import Box, Circle, Polygon, World
from sandbox.physics.geometry.outlines import outline_of
from tests import setups

HEADER = ("Terrain", "Craters", "pymunk, ms", "Ours, ms", "Ratio", "Nine in ten within, ms", "At most, ms")
CASES = {"smooth hills": 0.0, "rough hills": 0.05}
"""The height of the bumps on each terrain, in metres."""
CRATERS, SAMPLE, MAX_MS = 550, 50, 3


def terrain(roughness):
    """Return a world and its ground, with sleeping crates on the ground and a shell in the air."""
    world, xs = World(), np.linspace(-100, 100, 1998)
    ys = 3 * np.sin(xs / 9) + np.sin(xs / 2.3) + np.random.default_rng(0).uniform(0, roughness, len(xs))
    ground = world.add_body(Polygon([(100, -40), (-100, -40), *zip(xs, ys, strict=True)]), kind="static")
    world.add_bodies(Box(0.8, 0.8), np.column_stack([xs, ys + 0.7])[100::200], friction=2)
    world.add_body(Circle(0.2), position=(0, 30), gravity_scale=0, spin=1)
    return setups.run(world, 240), ground


def rebuild_in_pymunk(ground, place):
    """Return the seconds that Shapely and pymunk take to carve the outline, rebuild it as segments, and step."""
    space, whole = pymunk.Space(), shapely.MultiPolygon([outline_of(shape, 8) for shape in ground.shapes])
    start = time.perf_counter()
    for ring in shapely.get_rings(shapely.get_parts(whole.difference(shapely.Point(place).buffer(1.5, 8)))):
        points = shapely.get_coordinates(ring).tolist()
        space.add(*(pymunk.Segment(space.static_body, a, b, 0) for a, b in itertools.pairwise(points)))
    space.step(1 / 60)
    return time.perf_counter() - start


def measure(name):
    (world, ground), rng, times, peer = terrain(CASES[name]), np.random.default_rng(1), [], {}
    world.fork()[ground].carve(Circle(1))  # This loads the modules.
    for number in range(CRATERS):
        x = rng.uniform(-98, 98)
        place = world.raycast((x, 20), (x, -50), ignore=world.bodies[1:]).point
        if number in (0, CRATERS - SAMPLE):
            peer[number] = 1e3 * min(rebuild_in_pymunk(ground, place) for _ in range(2))
        start = time.perf_counter()
        ground.carve(Circle(1.5), position=place)
        world.step()
        times.append(1e3 * (time.perf_counter() - start))
    for first, theirs in peer.items():
        median, most = np.percentile(times[first : first + SAMPLE], (50, 90))
        cells = [f"{theirs:.3g}", f"{median:.3g}", f"{median / theirs:.3f}", f"{most:.3g}", f"{MAX_MS}"]
        yield [name, f"{first + 1} to {first + SAMPLE}", *cells], most <= MAX_MS
