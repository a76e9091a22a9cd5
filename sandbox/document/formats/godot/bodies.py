"""The nodes of bodies, with their collision shapes and sensors."""

import itertools
import math

from sandbox.document.formats.godot.controls import Controls
from sandbox.document.formats.godot.layers import Layers
from sandbox.document.formats.godot.materials import Materials, material_of, solid_shapes
from sandbox.document.formats.godot.omissions import CARRIED, Omissions
from sandbox.document.formats.godot.outlines import LINES, convex_pieces, extent_of, line_of
from sandbox.document.formats.godot.syntax import PIXELS, Code, Node, SceneFile, pose, vector, vectors
from sandbox.document.frames import rotated
from sandbox.document.schema import Body, Character, Document, Options, Shape

CLASSES = {"dynamic": "RigidBody2D", "static": "StaticBody2D", "kinematic": "AnimatableBody2D"}
CUSTOM_CENTER, REPLACE_DAMPING, CAST_RAY, DISABLED = 1, 1, 1, 4
"""Values of Godot's `CenterOfMassMode`, `DampMode`, `CCDMode` and `ProcessMode`."""
FLOOR_GRAVITY = 9.81
"""The gravity that presses a body on the floor of a world that is seen from above, in m/s²."""
CHARACTER_LENGTHS = ("run_speed", "jump_height", "step_height")
"""The settings of a character that are converted to pixels."""


class Bodies:
    """Adds the bodies of a document to a scene. `tick` is the length of Godot's step, in seconds."""

    def __init__(
        self, document: Document, scene: SceneFile, controls: Controls, omissions: Omissions, tick: float
    ) -> None:
        self._document, self._scene, self._controls, self._omissions = document, scene, controls, omissions
        self.layers, self._materials, self._tick = Layers(document, omissions), Materials(document, omissions), tick
        self._characters = {character.body: character for character in document.characters}
        self.with_parts: set[int] = set()
        """The ids of the bodies whose nodes have a child for a further material."""
        followed = document.options.get("follow")
        self._player = followed if followed in self._characters else next(iter(self._characters), None)

    def class_of(self, body: Body, has_joints: bool) -> str:
        """Return the class of a body's node."""
        kind = body.options["kind"]
        if body.id in self._characters:
            return "CharacterBody2D"
        if kind == "static" and not solid_shapes(body) and not has_joints:
            return "Area2D" if body.shapes else "Node2D"
        return CLASSES[kind]

    def fill(self, node: Node, body: Body) -> None:
        """Give a body's node its properties, its collision shapes and its sensors."""
        layers = self.layers.properties(body)
        node.properties |= pose(body.position, body.angle) | (layers if node.type != "Node2D" else {})
        if not body.options.get("enabled", True):
            node.properties |= {"process_mode": DISABLED, "visible": False}
        self._add_solids(node, body)
        if sensors := [shape for shape in body.shapes if shape.options["sensor"]]:
            area = node if node.type == "Area2D" else node.add("Sensor", "Area2D", layers)
            for shape in sensors:
                self._add_shape(area, body, shape)
        if node.type == "CharacterBody2D":
            node.properties |= self._character(body, self._characters[body.id])
        elif node.type == "RigidBody2D":
            node.properties |= self._dynamics(body) | self._forces(body)
        elif node.type == "AnimatableBody2D" and (any(body.velocity) or body.spin):
            motion = {"velocity": vector(body.velocity), "spin": -body.spin}
            center = {"center_of_mass": vector(body.center_of_mass or (0, 0))}
            node.properties |= {"script": self._scene.script("platform.gd")} | motion | center
        node.label(body.name, body.options)

    def properties_for(self, body: Body, option: str) -> dict[str, float]:
        """Return the properties that hold an option of a dynamic body, each with its factor on the option."""
        if body.id in self._characters:
            name = "floor_max_angle" if option == "max_slope" else option
            is_carried = option in (*CARRIED[Character], "mass")
            return {name: PIXELS if option in CHARACTER_LENGTHS else 1.0} if is_carried else {}
        if option == "mass" and body.inertia:
            return {"mass": 1.0, "inertia": body.inertia / body.options["mass"] * PIXELS**2}
        return {{"drag": "linear_damp", "angular_drag": "angular_damp"}.get(option, option): 1.0}

    def _add_solids(self, node: Node, body: Body) -> None:
        """Add the shapes that collide. A body that is not dynamic gets a child for each material after its first."""
        parts: dict[str, tuple[Options, list[Shape]]] = {}
        for shape in sorted(solid_shapes(body), key=lambda shape: -sum(extent_of(shape)) if body.shapes[1:] else 0):
            surface = self._surface(node, body, shape)
            parts.setdefault(repr(surface), (surface, []))[1].append(shape)
        for number, (surface, shapes) in enumerate(parts.values()):
            holder = node
            if not number:
                node.properties |= surface
            elif body.options["kind"] == "dynamic":
                self._omissions.add("the separate materials of the shapes of {}: the largest shape's is used", body)
            else:
                self.with_parts.add(body.id)
                follows = {"sync_to_physics": False} if node.type == "AnimatableBody2D" else {}
                holder = node.add("Part", node.type, self.layers.properties(body) | surface | follows)
            for shape in shapes:
                self._add_shape(holder, body, shape)

    def _surface(self, node: Node, body: Body, shape: Shape) -> Options:
        """Return the properties that give a node the material of a shape, and its speed as a conveyor."""
        if node.type == "CharacterBody2D":
            return {}
        material = self._materials.properties(material_of(body, shape))
        surface: Options = {"physics_material_override": self._scene.resource("PhysicsMaterial", **material)}
        if self._characters and body.options["kind"] != "dynamic":  # A character reads this to bounce.
            surface["metadata/restitution"] = shape.options["restitution"] or None
        if not (speed := shape.options["surface_speed"]):
            return surface
        if body.options["kind"] == "dynamic":
            self._omissions.add("the surface_speed of {}", body)
        elif shape.type == "circle" and not any(shape.options["center"]):
            surface["constant_angular_velocity"] = speed / shape.options["radius"]
        else:
            self._omissions.add("the return run of the conveyor belt of {}: every side moves as the top does", body)
            angle = body.angle + _slope_of(shape)
            surface["constant_linear_velocity"] = vector(rotated((speed, 0), angle))
        return surface

    def _add_shape(self, node: Node, body: Body, shape: Shape) -> None:
        one_way = {"one_way_collision": shape.options["one_way"] or None}
        for properties, resource in self._collision_shapes(shape, body.options["kind"] == "dynamic"):
            node.add("Shape", "CollisionShape2D", properties | {"shape": resource} | one_way)

    def _collision_shapes(self, shape: Shape, is_dynamic: bool) -> list[tuple[Options, Code]]:
        """Return the pose and the resource of each of Godot's shapes that make up a shape.

        A one-way shape is never rotated, because Godot takes the open side from the shape and not from its body.
        """
        options, resource = shape.options, self._scene.resource
        if shape.type == "circle":
            return [(pose(options["center"]), resource("CircleShape2D", radius=options["radius"] * PIXELS))]
        if shape.type == "box" and not options["radius"] and not (options["one_way"] and options["angle"]):
            size = vector((options["width"], -options["height"]))
            return [(pose(options["center"], options["angle"]), resource("RectangleShape2D", size=size))]
        if shape.type == "capsule" and not options["one_way"]:
            (x0, y0), (x1, y1), radius = options["a"], options["b"], options["radius"] * PIXELS
            height = math.hypot(x1 - x0, y1 - y0) * PIXELS + 2 * radius
            placed = pose(((x0 + x1) / 2, (y0 + y1) / 2), math.atan2(y1 - y0, x1 - x0) - math.pi / 2)
            return [(placed, resource("CapsuleShape2D", radius=radius, height=height))]
        if shape.type not in LINES:
            return [
                ({}, resource("ConvexPolygonShape2D", points=vectors(piece[::-1]))) for piece in convex_pieces(shape)
            ]
        segments = [(a, b) for a, b in itertools.pairwise(line_of(shape)) if a != b]
        if is_dynamic or len(segments) == 1:  # Two concave shapes would pass through each other.
            return [({}, resource("SegmentShape2D", a=vector(a), b=vector(b))) for a, b in segments]
        return [({}, resource("ConcavePolygonShape2D", segments=vectors(itertools.chain(*segments))))]

    def _dynamics(self, body: Body) -> Options:
        options = body.options
        return {
            "mass": options["mass"],
            "gravity_scale": None if options["gravity_scale"] == 1 else options["gravity_scale"],
            "center_of_mass_mode": CUSTOM_CENTER,
            "center_of_mass": vector(body.center_of_mass or (0, 0)),
            "inertia": (body.inertia or 0.0) * PIXELS**2 or None,
            "can_sleep": None if self._document.world["sleep"] else False,
            "lock_rotation": options["fixed_rotation"] or not body.inertia or None,
            "continuous_cd": CAST_RAY if self._is_swept(body) else None,
            "linear_velocity": vector(body.velocity) if any(body.velocity) else None,
            "linear_damp_mode": REPLACE_DAMPING,
            "linear_damp": self._damping(options["drag"]),
            "angular_velocity": -body.spin or None,
            "angular_damp_mode": REPLACE_DAMPING,
            "angular_damp": self._damping(options["angular_drag"]),
        }

    def _damping(self, rate: float) -> float | None:
        """Return the damping that slows a body at a rate, in 1/s. Godot takes a share of the speed in each step."""
        return -math.expm1(-rate * self._tick) / self._tick or None

    def _is_swept(self, body: Body) -> bool:
        """Return whether a body gets continuous collision detection.

        Godot's brakes a body just before it hits, which spoils a bounce and jerks a rope. So a bouncy body gets it only
        if it is already fast enough to pass through a wall.
        """
        shapes = solid_shapes(body)
        if not shapes or ("bodies", body.id) in self._document.owners:
            return False
        if not self._materials.has_bouncy_ground and not any(shape.options["restitution"] for shape in shapes):
            return True
        if is_fast := math.hypot(*body.velocity) * self._tick > max(min(extent_of(shape)) for shape in shapes) / 2:
            self._omissions.add("the full bounce of {}: Godot brakes so fast a body just before it hits", body)
        return is_fast

    def _forces(self, body: Body) -> Options:
        """Return the script and the properties for a thruster and for ground friction, if a body has either."""
        properties: Options = {}
        if thruster := body.options.get("thruster"):
            force = rotated((0, thruster["force"]), thruster.get("angle", 0))
            properties |= {"thrust": vector(force), "thrust_action": self._controls.action_of(thruster["key"])}
        if friction := body.options.get("ground_friction"):
            properties["ground_deceleration"] = friction * FLOOR_GRAVITY * PIXELS
        return {"script": self._scene.script("body.gd")} | properties if properties else {}

    def _character(self, body: Body, character: Character) -> Options:
        settings = {name: value for name, value in character.options.items() if name in CARRIED[Character]}
        settings |= {name: settings[name] * PIXELS for name in CHARACTER_LENGTHS}
        self._omissions.add("the pushes that bodies and joints give a character, in {}", body)
        players, prefix = self._document.options.get("players", {}), ""
        if is_played := body.id in (players or [self._player]):
            prefix = self._controls.add_player(*players[body.id]) if players else self._controls.add_character()
        else:
            self._omissions.add("the steering of {}: no key moves that character", body)
        slope = {"floor_max_angle": settings.pop("max_slope")}
        own = {
            "mass": body.options["mass"],
            "is_played": is_played,
            "action_prefix": prefix or None,
            "start_velocity": vector(body.velocity),
        }
        return slope | {"script": self._scene.script("character.gd")} | settings | own


def _slope_of(shape: Shape) -> float:
    """Return the angle of a shape's top in its body's frame, or 0 if the shape has no one top."""
    if "a" not in shape.options:
        return float(shape.options.get("angle", 0.0))
    (x0, y0), (x1, y1) = sorted(tuple(shape.options[end]) for end in "ab")
    return math.atan2(y1 - y0, x1 - x0)
