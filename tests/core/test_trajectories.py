"""Small worlds move exactly as they did when `tests/samples/trajectories.json` was written.

A failure means that the motion has changed, if only in the last bit. If that was intended, rewrite the file with

    python -m tests.core.test_trajectories

The kernels use neither fast-math nor fused multiply-adds, so their arithmetic is the same on every processor. But
`sin`, `exp` and their like come from the platform, as does the linear algebra with which NumPy builds a world. The file
therefore holds a probe of those, and the tests are skipped on a platform whose probe differs.
"""

import functools
import hashlib
import json
import math
from pathlib import Path

import numpy as np
import pytest

from sandbox import (
    Attractor,
    Box,
    Capsule,
    Chain,
    Circle,
    Cuboid,
    Drag,
    Plane,
    Polygon,
    Segment,
    Sphere,
    Vortex,
    Water,
    Wind,
    World,
    World3D,
)

SAMPLE = Path(__file__).parents[1] / "samples" / "trajectories.json"
STEPS = 120
WEDGE = Polygon([(-0.5, -0.3), (0.6, -0.2), (0.3, 0.4), (-0.2, 0.5)])


def on_ground():
    world = World()
    world.add_body(Box(60, 1), position=(0, -0.5), kind="static")
    return world


def on_ground_3d():
    world = World3D()
    world.add_body(Plane(), kind="static")
    return world


def pile():
    world = World()
    world.add_body(Chain([(-4, 5), (-2, 0.5), (0, 0), (2, 0.5), (4, 5)]), kind="static")
    world.add_body(Segment((-1, 1.5), (0, 1.2)), kind="static")
    shapes = [Circle(0.35), Box(0.7, 0.5), Capsule((-0.3, 0), (0.3, 0), 0.2), WEDGE]
    for k in range(24):
        world.add_body(shapes[k % 4], position=(1.2 * (k % 3) - 1.1, 2.2 + 1.1 * (k // 3)), angle=0.3 * k)
    return world


def stacks():
    """Build face contacts: a pyramid that falls asleep and is then hit, and a heavy box on a light box."""
    world = on_ground()
    world.add_bodies(Box(1, 1), [(k + row / 2, row + 0.5) for row in range(4) for k in range(4 - row)])
    world.add_body(Circle(0.5), position=(-10, 0.5), velocity=(10, 0), density=5)
    world.add_bodies(Box(1, 1), [(10, 0.5), (10.1, 1.6)], mass=[1, 500])
    return world


def surfaces():
    world = on_ground()
    world.add_body(Box(6, 0.5), position=(-10, 1), kind="static", surface_speed=2)
    world.add_body(Box(1, 1), position=(-11, 1.8))
    world.add_body(Box(3, 0.2), position=(-3, 2), kind="static", one_way=True)
    world.add_body(Circle(0.3), position=(-3, 0.5), velocity=(0, 8), restitution=0.6)
    world.add_body(Circle(0.5), position=(0, 0.5), velocity=(2, 0), rolling_resistance=0.1)
    world.add_body(Box(4, 0.3), position=(10, 3), kind="kinematic", spin=1.5)
    world.add_bodies(Box(0.4, 0.4), [(9, 3.4), (11, 3.4)])
    return world


def hinges():
    """Build a loaded bridge, a welded beam that breaks, and a grabbed arm with limits."""
    world = on_ground()
    planks = world.add_bodies(Box(1, 0.2), [(k + 0.5, 4) for k in range(8)])
    for k, (a, b) in enumerate(zip([None, *planks], planks, strict=False)):
        world.add_hinge(a, b, (k, 4))
    world.add_hinge(None, planks[-1], (8, 4))
    world.add_body(Box(1, 1), position=(3, 5.5), mass=30)
    beam = world.add_bodies(Box(1, 0.2), [(-9.5, 3), (-8.5, 3)])
    world.add_weld(None, beam[0], (-10, 3))
    world.add_weld(*beam, break_force=50)
    world.add_body(Circle(0.3), position=(-8.5, 6), mass=10)
    arm = world.add_body(Box(2, 0.2), position=(15, 4))
    world.add_hinge(None, arm, (14, 4), limits=(-0.5, 0.5), hertz=1)
    world.grab((15.8, 4)).move_to((15, 7))
    return world


def machines():
    """Build a car on wheel joints, and a motor that drives a gear and a piston."""
    world = on_ground()
    chassis = world.add_body(Box(3, 0.5), position=(-20, 1))
    for x in (-21, -19):
        world.add_wheel(chassis, world.add_body(Circle(0.4), position=(x, 0.4)), motor_speed=-9, max_torque=5, hertz=4)
    discs = world.add_bodies(Circle(0.5), [(0, 3), (-2, 3)])
    world.add_hinge(None, discs[0], (0, 3), motor_speed=4, max_torque=50)
    world.add_hinge(None, discs[1], (-2, 3))
    world.add_gear(*discs, 2)
    piston = world.add_body(Box(0.5, 0.5), position=(3, 3))
    world.add_slider(None, piston, (1, 0), limits=(-0.7, 1))
    world.add_rod(discs[0], piston, anchor_a=(0.4, 3))
    return world


def links():
    world = on_ground()
    balls = world.add_bodies(Circle(0.2), [(1, 6), (2, 6), (3, 6), (8, 3), (10, 3)], mass=[1, 2, 1, 1, 3])
    world.add_rod(None, balls[0], anchor_a=(0, 6))
    world.add_rod(balls[0], balls[1], limits=(0, 1.5))
    world.add_spring(balls[1], balls[2], hertz=3)
    world.add_pulley(balls[3], balls[4], (8.5, 7), (10, 7), 1.5)
    return world


def ropes():
    world = on_ground()
    world.add_rope([(0, 6), (3, 6)], segments=12, end=world.add_body(Box(0.5, 0.5), position=(3.25, 6), mass=20))
    world.add_rope([(8, 3), (12, 3)], segments=12, length=4.3, bend=0.1)
    world.add_body(Circle(0.4), position=(9.7, 4))
    return world


def cloth():
    world = on_ground()
    world.add_cloth((0, 4), (2, 2), (8, 8), pins=[0, 7]).velocities = (2, 0)
    world.add_cloth((6, 4), (1, 1), (5, 5), pins=[0], break_force=1.5, mass=0.5)
    world.add_body(Circle(0.3), position=(-2, 3), velocity=(6, 1))
    return world


def soft_bodies():
    world = on_ground()
    world.add_soft_body(Circle(0.7), position=(0, 1), particles=16)
    world.add_soft_body(Box(1, 1), position=(0.3, 3), angle=0.4, particles=16)
    world.add_body(Box(0.5, 0.5), position=(0, 5))
    return world


def impacts():
    world = on_ground()
    world.add_body(Box(0.05, 8), position=(6, 4), kind="static")
    world.add_bodies(Box(0.2, 1), [(3, 0.5), (3, 1.5)])
    world.add_body(Circle(0.05), position=(-9, 1.4), velocity=(300, 0), mass=0.05)
    world.add_body(Box(1, 0.1), position=(-9, 5), velocity=(120, 0), spin=40, restitution=0.5)
    world.add_bodies(Circle(0.25), [(-20, 0.25), (-18, 0.25), (-17.5, 0.25)], restitution=1)[0].velocity = (9, 0)
    return world


def fields():
    world = World()
    for field in Water(0), Wind((3, 0), gusts=0.5), Drag(0.1, 0.05), Attractor((0, 6), 20), Vortex((3, 2), 4):
        world.add_field(field)
    for k, shape in enumerate([Circle(0.4), Box(1, 0.4), WEDGE, Capsule((-0.3, 0), (0.3, 0), 0.2)]):
        world.add_body(shape, position=(2 * k - 3, 1), angle=0.3)
    return world


def swarms():
    world = on_ground()
    world.add_body(WEDGE, position=(0, 1), kind="static")
    world.add_swarm([(0.1 * k - 1, 3) for k in range(20)], restitution=0.5).add_emitter((2, 2), 20, spread=1)
    stars = [(k % 20, 30 + k // 20 + 0.01 * (k % 7)) for k in range(300)]
    world.add_swarm(stars, gravity_scale=0, mutual_gravity=0.1).add_springs([(0, 1), (1, 2)], 30)
    return world


def spheres_3d():
    world = on_ground_3d()
    world.add_body(Cuboid(3, 0.4, 3), position=(0, 1, 0), orientation=(0.1, 0, 0.1, 1), kind="static")
    world.add_body(Cuboid(4, 1, 0.2), position=(3, 0.5, 0), kind="kinematic", spin=(0, 2, 0))
    places = [(0.65 * (k % 3) + 0.02 * k, 2 + 0.7 * (k // 9), 0.65 * (k // 3 % 3) - 0.6) for k in range(27)]
    world.add_bodies(Sphere(0.3), places, restitution=0.3)
    world.add_body(Sphere(0.05), position=(0, 9, -1), velocity=(0, -200, 0))
    return world


def fabrics_3d():
    world = on_ground_3d()
    world.add_body(Sphere(0.5), position=(0.6, 0.5, 0.7), kind="static")
    world.add_cloth((0, 1.3, 0), (1.5, 1.5), (8, 8), down=(0, 0, 1), self_collide=True)
    world.add_cloth((4, 3, 0), (1, 1), (5, 5), pins=[0, 4])
    world.add_field(Wind((0, 0, 3)))
    balls = world.add_bodies(Sphere(0.2), [(-3, 5, 1), (-3, 5, 2)])
    world.add_rope([(-5, 5, 0), (-3.2, 5, 1)], segments=8, end=balls[0])
    world.add_spring(*balls, hertz=3)
    world.add_swarm([(0.2 * k, 2, -2) for k in range(10)], restitution=0.5)
    return world


FLAT = (pile, stacks, surfaces, hinges, machines, links, ropes, cloth, soft_bodies, impacts, fields, swarms)
WORLDS = {build.__name__: build for build in (*FLAT, spheres_3d, fabrics_3d)}


def digest(arrays):
    # Adding zero turns -0.0 into 0.0.
    return hashlib.sha256(b"".join((np.asarray(array, "<f8") + 0.0).tobytes() for array in arrays)).hexdigest()[:16]


def trajectory(name):
    """Return a digest of the poses and velocities of everything in a world, after each of its steps."""
    world, arrays = WORLDS[name](), []
    for _ in range(STEPS):
        world.step()
        bodies = world.bodies
        rotations = bodies.orientations if isinstance(world, World3D) else bodies.angles
        points = [array for swarm in world.swarms for array in (swarm.positions, swarm.velocities)]
        arrays += map(np.array, (bodies.positions, bodies.velocities, rotations, bodies.spins, *points))
    return digest(arrays)


@functools.cache
def probe_maths():
    """Return a digest of the functions whose last bit may depend on the platform."""
    inputs = np.arange(1, 4001) / 397
    pairs = inputs.reshape(-1, 2)
    results = [[function(x) for x in inputs] for function in (math.sin, math.cos, math.tan, math.exp, math.log)]
    results += [[function(*pair) for pair in pairs] for function in (math.atan2, math.pow)]
    results += [np.sin(inputs), np.cos(inputs), np.hypot(*pairs.T), pairs @ pairs[7:9]]
    return digest(results)


def test_every_world_has_a_stored_trajectory():
    assert list(json.loads(SAMPLE.read_text())["trajectories"]) == list(WORLDS)


@pytest.mark.parametrize("name", WORLDS)
def test_a_world_moves_exactly_as_it_did_when_its_trajectory_was_stored(name):
    stored = json.loads(SAMPLE.read_text())
    if stored["maths_probe"] != probe_maths():
        pytest.skip("this platform's maths library rounds differently from the one that wrote trajectories.json")
    assert trajectory(name) == stored["trajectories"][name], f"if intended, run: python -m {__name__}"


if __name__ == "__main__":
    sample = {"maths_probe": probe_maths(), "trajectories": {name: trajectory(name) for name in WORLDS}}
    SAMPLE.write_text(json.dumps(sample, indent=2) + "\n")
