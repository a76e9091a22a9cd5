"""A character controller for platform games.

A character is an ordinary dynamic box without friction, which the controller steers before each step. The solver still
handles all collisions, so the character pushes other bodies, weighs on them and is pushed by them.

The module `ground` finds what the character stands on, and `move_planning` makes it follow bends and steps.
"""

import math
from collections.abc import Mapping
from typing import Any

from sandbox.core.state.state import State
from sandbox.physics.base import checks
from sandbox.physics.base.checks import FRACTION, SIZE
from sandbox.physics.base.handles import Setting, within
from sandbox.physics.base.vec2 import Point, Vec2
from sandbox.physics.bodies.body import Body
from sandbox.physics.bodies.creation import create_body
from sandbox.physics.bodies.options import BodyOptions
from sandbox.physics.geometry.shapes import Box
from sandbox.physics.kit.ground import (
    SKIN,
    SPEED_TOLERANCE,
    TAKEOFF_SPEED,
    UP,
    Contact,
    Surface,
    cast,
    external_change,
    find_ground,
    ground_reaction,
    is_walkable,
    last_contacts,
    surface_at,
    tangent_of,
)
from sandbox.physics.kit.move_planning import advance, plan_move
from sandbox.physics.queries.casts import RayHit

LENGTH, DURATION = checks.Range(0, 1e4), checks.Range(0, 100)
HEIGHT, APEX_TIME = checks.Range(1e-3, 1e4, positive=True), checks.Range(0.02, 100, positive=True)
DEFAULTS = {
    "run_speed": 6.0,
    "time_to_speed": 0.12,
    "air_control": 0.6,
    "jump_height": 2.0,
    "time_to_apex": 0.4,
    "short_jump": 0.35,
    "coyote_time": 0.1,
    "jump_buffer": 0.1,
    "max_slope": math.radians(50),
    "step_height": 0.3,
}
MASS = 70.0
"""The default mass of a character, in kg."""
MAX_GROUND_ACCELERATION = 300.0
"""The maximum acceleration that a character's feet give to the body under them, in m/s².

The force lasts for a whole step, so without a limit it would launch a pebble that slips out from under the feet.
"""
WALL_NORMAL_Y = 0.05
"""The y component of the normal below which a face is a wall. A character can press on a wall without riding up it."""


class CharacterOptions(BodyOptions, total=False):
    """The options of `World.add_character`: those of a body, and the settings of a `Character`."""

    run_speed: float
    time_to_speed: float
    air_control: float
    jump_height: float
    time_to_apex: float
    short_jump: float
    coyote_time: float
    jump_buffer: float
    max_slope: float
    step_height: float


class Character(Body):
    """A dynamic `Body` that runs and jumps like the hero of a platform game. Get one from `World.add_character`.

    Call `move` before every step. For a character, up is always +y. A character pushes other bodies with its mass times
    its running acceleration, so a shorter `time_to_speed` makes it push harder.
    """

    __slots__ = ()

    run_speed = Setting[float](within(LENGTH), "The top speed along the ground, in m/s.")
    time_to_speed = Setting[float](within(DURATION), "The time from rest to `run_speed`, in seconds.")
    air_control = Setting[float](within(FRACTION), "The fraction of the running acceleration available in the air.")
    jump_height = Setting[float](within(HEIGHT), "The height of a jump with the key held down, in metres.")
    time_to_apex = Setting[float](within(APEX_TIME), "The time to the top of a full jump, in seconds.")
    short_jump = Setting[float](within(checks.Range(0.05, 1)), "The fraction of `jump_height` that a brief tap gives.")
    coyote_time = Setting[float](within(DURATION), "How long after leaving an edge a jump still works, in seconds.")
    jump_buffer = Setting[float](within(DURATION), "How long before landing a jump press still counts, in seconds.")
    max_slope = Setting[float](within(checks.Range(0, 1.5)), "The steepest walkable slope, in radians.")
    step_height = Setting[float](within(LENGTH), "The highest step that the character walks up or down, in metres.")

    @property
    def ground(self) -> Body | None:
        """The body that the character stands on, or None."""
        ground = find_ground(self, self._row(), last_contacts(self))
        return ground.body if ground else None

    @property
    def grounded(self) -> bool:
        """Whether the character stands on something."""
        return self.ground is not None

    def move(self, run: float = 0.0, jump: bool = False) -> bool:
        """Steer the character for the next step, and return True if it has just jumped.

        `run` goes from -1 for left to 1 for right. `jump` is whether the jump key is down.
        """
        run, jump = min(max(checks.number("run", run), -1.0), 1.0), checks.flag("jump", jump)
        row = self._row()
        if self.kind != "dynamic":
            return False
        dt, contacts = self._dt, last_contacts(self)
        ground = find_ground(self, row, contacts, run)
        if ground:
            self._stand_on(ground, contacts)
        elif row["rising"] and self._is_launched():
            row["rising"] = False
        row["ground"] = ground.body._index if ground else 0
        # Each of these two timers counts down, and is negative once it has run out.
        row["coyote_left"] = self.coyote_time + dt / 2 if ground else max(row["coyote_left"] - dt, -1)
        is_pressed = jump and not row["jump_held"]
        row["buffer_left"] = self.jump_buffer + dt / 2 if is_pressed else max(row["buffer_left"] - dt, -1)
        row["jump_held"] = jump
        if jumps := bool(row["buffer_left"] > 0 and row["coyote_left"] > 0):
            self.jump()
        if ground and not jumps:
            self._run_on(ground, run)
        else:
            self._steer_in_air(run, jump)
        self._record_velocity()
        return jumps

    def jump(self) -> None:
        """Jump at once, even in the air. Use this for a double jump or to jump off a rope, and call `move` after it."""
        row, substep = self._row(), self._dt / self._substeps
        lift = max(row["ground_velocity"][1], 0.0) if row["coyote_left"] > 0 else 0.0
        # The integrator loses half a substep's worth of gravity from the jump, so that speed is added in advance.
        self.velocity = (self.velocity.x, lift + self._air_gravity * (self.time_to_apex + substep / 2))
        row["ground"], row["coyote_left"], row["buffer_left"], row["rising"], row["jump_held"] = 0, -1, -1, True, True
        self._record_velocity()

    def _record_velocity(self) -> None:
        """Record the velocity that the controller has set, so that `external_change` can detect later changes."""
        row = self._row()
        row["given_velocity"], row["steered_at"] = self.velocity, self._state.settings.column("time")[0]

    def _is_launched(self) -> bool:
        """Return True if something other than the jump has changed the character's vertical speed."""
        row = self._row()
        has_gained = self.velocity.y > row["given_velocity"][1] + SPEED_TOLERANCE
        return bool(has_gained or abs(external_change(self, row).y) > SPEED_TOLERANCE)

    def _stand_on(self, ground: Surface, contacts: list[Contact]) -> None:
        """Put the character on the ground, with the speed that it had along the line of its last move.

        Walkable ground should redirect a character, but should neither slow it at a bend nor turn its fall into a
        slide. So the ground's effect on that speed is undone. A character also keeps its speed relative to a kinematic
        platform when the platform's speed changes.
        """
        row, velocity, along = self._row(), self.velocity, tangent_of(ground.normal)
        last_ground_velocity = Vec2(*row["ground_velocity"].tolist())
        heading = tangent_of(Vec2(*row["normal"].tolist()))
        if external_change(self, row).length > SPEED_TOLERANCE:
            speed, heading = (velocity - last_ground_velocity).dot(along), along
        else:
            change = (velocity - row["expected_velocity"].tolist()).dot(heading)
            undone = change - ground_reaction(self, row, contacts).dot(heading)
            speed = float(row["speed"]) + min(max(undone, min(change, 0.0)), max(change, 0.0))
        if ground.body.kind == "dynamic":
            speed += last_ground_velocity.dot(heading) - ground.velocity.dot(along)
        elif row["ground"] != ground.body._index or ground.body.kind != "kinematic":
            speed += (last_ground_velocity - ground.velocity).dot(heading)
        rise = (velocity - ground.velocity).dot(ground.normal) if ground.body.kind == "dynamic" else 0.0
        target = ground.velocity + along * speed + ground.normal * (min(rise, 0.0) if ground.separation else rise)
        if (target - velocity).length > SPEED_TOLERANCE:  # An assignment would keep a resting character awake.
            self.velocity = target
        if ground.separation:
            self.position -= (0, ground.separation)
        row["ground_velocity"], row["rising"] = ground.velocity, False

    def _run_on(self, ground: Surface, run: float) -> None:
        """Drive the character along the ground, or along the line that `plan_move` finds where the ground bends."""
        row, dt, normal, along = self._row(), self._dt, ground.normal, tangent_of(ground.normal)
        speed = (self.velocity - ground.velocity).dot(along)
        drive = self._run_acceleration(speed, run, 1.0)
        travel = speed + ground.tangent_speed
        if ground.body.kind == "dynamic":  # A body that shoots away underfoot must not add its speed to the move.
            travel = min(travel, self.velocity.dot(along), key=abs)
        mean_speed = travel + drive * self._lead_time
        move = plan_move(self, row, ground, mean_speed * dt) if abs(mean_speed) > SPEED_TOLERANCE else None
        frame = self.velocity - along * travel  # The velocity of the frame in which the move is planned.
        acceleration, speed = along * drive, speed + drive * dt
        expected, row["on_riser"] = self.velocity + acceleration * dt, move.on_riser if move else ground.is_riser
        if move:
            self.position = move.start
        if move and move.wall:
            # The character keeps only its motion straight into a wall, so that the wall feels the push. Against a
            # steep slope it keeps none, because that motion would carry it up the slope.
            inward = -move.wall.normal * (move.wall.normal.y < WALL_NORMAL_Y)
            self.velocity = frame + inward * max((self.velocity - frame).dot(inward), 0.0)
            acceleration = inward * max(acceleration.dot(inward), 0.0)
            normal, speed, expected = move.normal, (frame - ground.velocity).dot(along), frame
        elif move:
            line = move.end - move.start
            self.velocity = expected = frame + line / dt
            normal, acceleration = Vec2(-line.y, line.x).normalized() * math.copysign(1, line.x), Vec2(0.0, 0.0)
        row["normal"], row["speed"], row["expected_velocity"] = normal, speed, expected

        # A force does the work of friction on a slope. On a riser, or on a planned line above non-dynamic ground, no
        # contact supports the character, so the force bears its whole weight.
        is_held_up = row["on_riser"] or (move and not move.wall and ground.body.kind != "dynamic")
        along = tangent_of(normal) if move and move.wall else along
        support = (self._gravity if is_held_up else along * self._gravity.dot(along)) * -self.mass
        if not is_held_up:
            limit = ground.body.mass * MAX_GROUND_ACCELERATION if ground.body.kind == "dynamic" else math.inf
            ground.body.apply_force(-support * min(limit / max(support.length, 1e-30), 1.0), point=ground.point)
        self.apply_force(support + acceleration * self.mass)

    def _steer_in_air(self, run: float, is_held: bool) -> None:
        """Steer the character in the air. A speed above `run_speed` is kept while the player steers that way."""
        row = self._row()
        speed = self.velocity.x - float(row["ground_velocity"][0])
        drive = 0.0 if speed * run > self.run_speed * run**2 else self._run_acceleration(speed, run, self.air_control)
        if run and self._stop_at_steep_slope(self.velocity.x + drive * self._dt / 2):
            drive = 0.0
        row["rising"] &= self.velocity.y > 0
        gravity = self._air_gravity / (self.short_jump if row["rising"] and not is_held else 1.0)
        acceleration, normal = Vec2(drive + self._gravity.x, -gravity), UP
        if slope := self._slope_ahead(acceleration):
            normal = slope.normal
            acceleration = self._land_on(slope, acceleration)
        expected = self.velocity + acceleration * self._dt
        row["normal"], row["expected_velocity"], row["on_riser"] = normal, expected, False
        row["speed"] = (expected - row["ground_velocity"].tolist()).dot(tangent_of(normal))
        self.apply_force((acceleration - self._gravity) * self.mass)

    def _slope_ahead(self, acceleration: Vec2) -> RayHit | None:
        """Return the walkable slope that the character will land on in this step, unless it will bounce off."""
        start, velocity = self.position, self.velocity + acceleration * self._lead_time
        hit = cast(self, start, start + velocity * self._dt)
        if hit and hit.body.kind != "static":
            velocity -= hit.body.velocity
            hit = cast(self, start, start + velocity * self._dt)
        if hit is None or abs(hit.normal.x) < 1e-3 or not is_walkable(hit.normal, self.max_slope):
            return None
        overrides = (shape.restitution or 0.0 for shape in hit.body.shapes)
        bounce = -velocity.dot(hit.normal) * max(self.restitution, hit.body.restitution, *overrides)
        return hit if bounce < TAKEOFF_SPEED else None

    def _land_on(self, slope: RayHit, acceleration: Vec2) -> Vec2:
        """Remove the part of the fall that would slide the character down a slope, and return the new acceleration.

        The character still lands at the same place and time, and hits as hard. Its horizontal speed becomes its speed
        along the slope.
        """
        surface, normal, along = surface_at(slope), slope.normal, tangent_of(slope.normal)
        velocity, seconds = self.velocity, self._dt * slope.fraction
        fall = (velocity - surface.velocity).y
        change = along * ((velocity - surface.velocity).x * (1 - along.x) - fall * along.y)
        redirected = along * acceleration.x + normal * acceleration.dot(normal)
        travel = (velocity + acceleration * self._lead_time - slope.body.velocity) * seconds
        back = -travel - (change + (redirected - acceleration) * self._lead_time) * seconds
        self.position = advance(self, self.position + travel, back)
        self.velocity, self._row()["ground_velocity"] = velocity + change, surface.velocity
        return redirected

    def _run_acceleration(self, speed: float, run: float, fraction: float) -> float:
        """Return the acceleration from `speed` towards the requested speed, limited to `fraction` of the maximum."""
        limit = fraction * max(self.run_speed, 1.0) / max(self.time_to_speed, self._dt)
        change = run * self.run_speed - speed
        # A tiny force would keep a resting character awake.
        return min(max(change / self._dt, -limit), limit) if abs(change) > 1e-5 else 0.0

    def _stop_at_steep_slope(self, speed: float) -> bool:
        """Keep an airborne character from riding up a slope that is too steep. Return True if one is just ahead."""
        hit = cast(self, self.position, self.position + (speed * self._dt + math.copysign(SKIN, speed), 0))
        is_steep = hit and hit.normal.y >= WALL_NORMAL_Y and not is_walkable(hit.normal, self.max_slope)
        if not hit or not is_steep or hit.body.kind == "dynamic":
            return False
        self.velocity = (hit.body.velocity.x + self.velocity.x * hit.fraction / 2, self.velocity.y)
        return True

    @property
    def _substeps(self) -> int:
        return int(self._state.settings.column("substeps")[0])

    @property
    def _lead_time(self) -> float:
        """The time for which a constant acceleration counts towards the mean velocity of a step, in seconds."""
        return self._dt * (1 + 1 / self._substeps) / 2

    @property
    def _dt(self) -> float:
        return float(self._state.settings.column("dt")[0])

    @property
    def _gravity(self) -> Vec2:
        return Vec2(*self._state.settings.column("gravity")[0].tolist()) * self.gravity_scale

    @property
    def _air_gravity(self) -> float:
        """The downward acceleration in the air that gives `jump_height` and `time_to_apex`, in m/s²."""
        return 2 * self.jump_height / self.time_to_apex**2

    def _assign(self, name: str, value: float) -> None:
        self._row()[name] = value

    def _row(self) -> Any:
        """Return the character's record in `State.characters`."""
        characters = self._state.characters
        return characters.array[int((characters.column("body") == self._rows()).argmax())]


def add_character(state: State, position: Point, size: Point, options: Mapping[str, Any]) -> Character:
    width, height = checks.vector("size", size, SIZE)
    clean = {name: vars(Character)[name].check(name, options.get(name, default)) for name, default in DEFAULTS.items()}
    body_options = {"friction": 0.0, "fixed_rotation": True} | ({} if "density" in options else {"mass": MASS})
    body_options |= {name: value for name, value in options.items() if name not in DEFAULTS}
    motion = {"position": position, "angle": 0.0, "velocity": (0, 0), "spin": 0.0}
    body = create_body(state, [Box(width, height)], motion, body_options, also_known=DEFAULTS)
    row = state.characters.add()
    for name, value in (clean | {"body": body, "normal": UP}).items():
        state.characters.column(name)[row] = value
    return Character(state, body)
