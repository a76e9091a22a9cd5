"""The whole public API. Users import these names from `sandbox`."""

from sandbox.physics.base.errors import RemovedError, SimulationError
from sandbox.physics.base.vec2 import Vec2
from sandbox.physics.base.vec3 import Vec3
from sandbox.physics.bodies.body import Bodies, Body, Body3D
from sandbox.physics.events import Break, Events, Hit, Touch
from sandbox.physics.fabrics.cloth import Cloth
from sandbox.physics.fabrics.particles import Particles
from sandbox.physics.fabrics.rope import Rope
from sandbox.physics.fabrics.soft_body import SoftBody
from sandbox.physics.fields import Attractor, Drag, Field, Vortex, Water, Wind
from sandbox.physics.geometry.shapes import Box, Capsule, Chain, Circle, Polygon, Segment, Shape
from sandbox.physics.geometry.shapes3d import Cuboid, Cylinder, Hull, Mesh, Plane, Sphere
from sandbox.physics.joints.distance_joints import Pulley, Rod, Spring
from sandbox.physics.joints.ignored_pairs import IgnoredPair
from sandbox.physics.joints.joint import Joint
from sandbox.physics.joints.joints3d import BallJoint
from sandbox.physics.joints.point_joints import Gear, Hinge, Slider, Weld, Wheel
from sandbox.physics.kit.character import Character
from sandbox.physics.kit.grab import Grab
from sandbox.physics.kit.level import Level
from sandbox.physics.liquids.liquid import Liquid, LiquidEmitter
from sandbox.physics.queries.casts import RayHit, RayHits
from sandbox.physics.sprites.sprite import Animation, Sprite
from sandbox.physics.swarm.swarm import Emitter, Swarm
from sandbox.physics.world import World
from sandbox.physics.world3d import World3D
from sandbox.physics.world_base import warm_up
from sandbox.play.measure.fitting import fit
from sandbox.play.measure.search import Fit
from sandbox.play.measure.sweeps import Trial, sweep
from sandbox.play.runner.runner import Runner
from sandbox.play.scene.camera import Camera
from sandbox.play.scene.canvas import Canvas
from sandbox.play.scene.errors import SceneError
from sandbox.play.scene.input import Input, Ray
from sandbox.play.scene.scene import Scene, Scene3D
from sandbox.play.scene.timer import Timer
from sandbox.play.scene.tunables import tunable
from sandbox.render.screenshots import screenshot

__all__ = [
    "Animation",
    "Attractor",
    "BallJoint",
    "Bodies",
    "Body",
    "Body3D",
    "Box",
    "Break",
    "Camera",
    "Canvas",
    "Capsule",
    "Chain",
    "Character",
    "Circle",
    "Cloth",
    "Cuboid",
    "Cylinder",
    "Drag",
    "Emitter",
    "Events",
    "Field",
    "Fit",
    "Gear",
    "Grab",
    "Hinge",
    "Hit",
    "Hull",
    "IgnoredPair",
    "Input",
    "Joint",
    "Level",
    "Liquid",
    "LiquidEmitter",
    "Mesh",
    "Particles",
    "Plane",
    "Polygon",
    "Pulley",
    "Ray",
    "RayHit",
    "RayHits",
    "RemovedError",
    "Rod",
    "Rope",
    "Runner",
    "Scene",
    "Scene3D",
    "SceneError",
    "Segment",
    "Shape",
    "SimulationError",
    "Slider",
    "SoftBody",
    "Sphere",
    "Spring",
    "Sprite",
    "Swarm",
    "Timer",
    "Touch",
    "Trial",
    "Vec2",
    "Vec3",
    "Vortex",
    "Water",
    "Weld",
    "Wheel",
    "Wind",
    "World",
    "World3D",
    "fit",
    "screenshot",
    "sweep",
    "tunable",
    "warm_up",
]
