"""A real-time physics sandbox for prototyping games. These names are the whole public API."""

from sandbox.physics.bodies import Bodies
from sandbox.physics.body import Body
from sandbox.physics.character import Character
from sandbox.physics.cloth import Cloth
from sandbox.physics.errors import RemovedError, SimulationError
from sandbox.physics.events import Break, Events, Hit, Touch
from sandbox.physics.fields import Attractor, Drag, Field, Vortex, Water, Wind
from sandbox.physics.grab import Grab
from sandbox.physics.joints.base import Joint
from sandbox.physics.joints.links import Pulley, Rod, Spring
from sandbox.physics.joints.pins import Gear, Hinge, Slider, Weld, Wheel
from sandbox.physics.level import Level
from sandbox.physics.particles import Particles
from sandbox.physics.queries import RayHit, RayHits
from sandbox.physics.rope import Rope
from sandbox.physics.shapes import Box, Capsule, Chain, Circle, Polygon, Segment, Shape
from sandbox.physics.soft_body import SoftBody
from sandbox.physics.space.body import Body3D
from sandbox.physics.space.shapes import Cuboid, Plane, Sphere
from sandbox.physics.space.world import World3D
from sandbox.physics.sprites import Sprite
from sandbox.physics.swarm.swarm import Emitter, Swarm
from sandbox.physics.vec2 import Vec2
from sandbox.physics.vec3 import Vec3
from sandbox.physics.world import World, warm_up
from sandbox.play.camera import Camera
from sandbox.play.canvas import Canvas
from sandbox.play.faults import SceneError
from sandbox.play.input import Input, Ray
from sandbox.play.runner import Runner
from sandbox.play.scene import Scene, Scene3D
from sandbox.play.sweeps import Trial, sweep
from sandbox.play.timer import Timer
from sandbox.play.tunables import tunable

__all__ = [
    "Attractor",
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
    "Drag",
    "Emitter",
    "Events",
    "Field",
    "Gear",
    "Grab",
    "Hinge",
    "Hit",
    "Input",
    "Joint",
    "Level",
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
    "sweep",
    "tunable",
    "warm_up",
]
