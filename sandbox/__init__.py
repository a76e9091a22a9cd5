"""A real-time 2D physics sandbox for prototyping games. These names are the whole public API."""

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
from sandbox.physics.sprites import Sprite
from sandbox.physics.swarm.swarm import Emitter, Swarm
from sandbox.physics.vec2 import Vec2
from sandbox.physics.world import World, warm_up
from sandbox.play.camera import Camera
from sandbox.play.canvas import Canvas
from sandbox.play.faults import SceneError
from sandbox.play.input import Input
from sandbox.play.runner import Runner
from sandbox.play.scene import Scene
from sandbox.play.sweeps import Trial, sweep
from sandbox.play.timer import Timer
from sandbox.play.tunables import tunable

__all__ = [
    "Attractor",
    "Bodies",
    "Body",
    "Box",
    "Break",
    "Camera",
    "Canvas",
    "Capsule",
    "Chain",
    "Character",
    "Circle",
    "Cloth",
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
    "Polygon",
    "Pulley",
    "RayHit",
    "RayHits",
    "RemovedError",
    "Rod",
    "Rope",
    "Runner",
    "Scene",
    "SceneError",
    "Segment",
    "Shape",
    "SimulationError",
    "Slider",
    "SoftBody",
    "Spring",
    "Sprite",
    "Swarm",
    "Timer",
    "Touch",
    "Trial",
    "Vec2",
    "Vortex",
    "Water",
    "Weld",
    "Wheel",
    "Wind",
    "World",
    "sweep",
    "tunable",
    "warm_up",
]
