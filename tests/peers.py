"""Copies of a `World` in pymunk and in Box2D, made through the public API alone.

These peer engines are given shapes and densities, and compute mass and inertia for themselves. A particle that has a
link becomes a point mass without a shape, which is the cheapest way to build cloth in either engine.
"""

import math

import numpy as np

from sandbox import Box, Circle, Hinge, Polygon, Rod, Vec2


def corners(shape):
    if isinstance(shape, Polygon):
        return list(shape.points)
    signs = ((-1, -1), (1, -1), (1, 1), (-1, 1))
    return [(Vec2(x * shape.width, y * shape.height) / 2).rotated(shape.angle) + shape.center for x, y in signs]


def local_anchors(joint):
    return joint.a.to_local(joint.anchor_a) if joint.a else joint.anchor_a, joint.b.to_local(joint.anchor_b)


def point_masses(world):
    return {body for joint in world.joints for body in (joint.a, joint.b) if body and body.fixed_rotation}


class Pymunk:
    """A copy of a world in pymunk.

    Each step is divided into `slices` smaller steps, because pymunk's free fall has an error of g t dt / 2.
    """

    def __init__(self, world, slices=1, avx=False):
        import pymunk

        self.slices, self.dt = slices, world.dt
        self.space = pymunk.Space()
        self.space.gravity = world.gravity
        self.space.collision_slop = 0.005  # pymunk's default assumes that lengths are in pixels.
        if avx:
            self.space.solver_mode = pymunk.SolverMode.AUTO
        self.bodies = {None: self.space.static_body}
        points = point_masses(world)
        for body in world.bodies:
            kind = getattr(pymunk.Body, body.kind.upper())
            twin = pymunk.Body(body.mass, math.inf, kind) if body in points else pymunk.Body(body_type=kind)
            self.bodies[body] = twin
            shapes = [] if body in points else [self._shape(pymunk, body, shape) for shape in body.shapes]
            self.space.add(twin, *shapes)
            twin.angle = body.angle
            twin.position, twin.velocity, twin.angular_velocity = body.position, body.velocity, body.spin
            self.space.reindex_shapes_for_body(twin)
        for joint in world.joints:
            ends = (self.bodies[joint.a], self.bodies[joint.b], *local_anchors(joint))
            if isinstance(joint, Hinge | Rod):
                twin = (pymunk.PivotJoint if isinstance(joint, Hinge) else pymunk.PinJoint)(*ends)
            else:
                twin = pymunk.DampedSpring(*ends, joint.length, joint.stiffness, joint.damping)
            twin.collide_bodies = joint.collide
            self.space.add(twin)

    def _shape(self, pymunk, body, shape):
        twin = self.bodies[body]
        if isinstance(shape, Circle):
            made = pymunk.Circle(twin, shape.radius, shape.center)
        elif isinstance(shape, Box | Polygon):
            made = pymunk.Poly(twin, corners(shape))
        else:
            made = pymunk.Segment(twin, shape.a, shape.b, getattr(shape, "radius", 0))
        if body.kind == "dynamic":
            made.density = body.density
        # pymunk multiplies the two shapes' values, so this is right for pairs of equal restitution.
        made.friction, made.elasticity = math.sqrt(body.friction), math.sqrt(body.restitution)
        made.filter = pymunk.ShapeFilter(group=body.group)
        return made

    def step(self):
        for _ in range(self.slices):
            self.space.step(self.dt / self.slices)

    def positions(self):
        return np.array([twin.position for twin in list(self.bodies.values())[1:]])


class Box2D:
    """A copy of a world in Box2D v3 at its defaults of four substeps and one thread, but with sleep off."""

    def __init__(self, world):
        import pyb2d3 as b2

        self.dt = world.dt
        self.world = b2.World(gravity=tuple(world.gravity))
        self.world.sleeping_enabled = False
        self.bodies = {None: self.world.create_body(type=b2.BodyType.STATIC)}
        points = point_masses(world)
        for body in world.bodies:
            twin = self.bodies[body] = self.world.create_body(
                type=getattr(b2.BodyType, body.kind.upper()),
                position=tuple(body.position),
                rotation=body.angle,
                linear_velocity=tuple(body.velocity),
                angular_velocity=body.spin,
            )
            if body in points:
                data = twin.mass_data
                data.mass = body.mass
                twin.mass_data = data
            else:
                self._add_shapes(b2, body, twin)
        for joint in world.joints:
            a, b = self.bodies[joint.a], self.bodies[joint.b]
            anchors = dict(zip(("local_anchor_a", "local_anchor_b"), map(tuple, local_anchors(joint)), strict=True))
            if isinstance(joint, Hinge):
                self.world.create_revolute_joint(a, b, **anchors)
            else:
                self.world.create_distance_joint(a, b, length=joint.length, **anchors)

    def _add_shapes(self, b2, body, twin):
        material = b2.surface_material(friction=body.friction, restitution=body.restitution)
        definition = b2.shape_def(density=body.density, material=material)
        definition.filter = b2.make_filter(group_index=-body.group)
        for shape in body.shapes:
            if isinstance(shape, Circle):
                twin.create_shape(definition, b2.circle(radius=shape.radius))
            else:
                twin.create_shape(definition, b2.box(shape.width / 2, shape.height / 2, center=tuple(shape.center)))

    def step(self):
        self.world.step(self.dt, 4)

    def positions(self):
        return np.array([tuple(twin.position) for twin in list(self.bodies.values())[1:]])
