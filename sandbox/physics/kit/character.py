"""A body that runs and jumps.

It is an ordinary dynamic box with no friction, steered by forces. So the solver still does all the colliding,
and the character pushes things, weighs on them and is knocked about like any other body.
"""

import math
from collections.abc import Mapping
from typing import Any

from sandbox.core.state.state import State
from sandbox.physics.base import checks
from sandbox.physics.base.checks import SIZE
from sandbox.physics.base.handles import Setting, within
from sandbox.physics.base.vec2 import Point, Vec2
from sandbox.physics.bodies.body import Body
from sandbox.physics.bodies.creation import create_bodies
from sandbox.physics.bodies.options import BodyOptions
from sandbox.physics.geometry.shapes import Box
from sandbox.physics.kit.footing import (
    LEAVING_SPEED,
    ROUND_OFF,
    SKIN,
    UP,
    Footing,
    Push,
    cast,
    footing_at,
    footing_of,
    is_walkable,
    kick_of,
    pushes_on,
    tangent_of,
    turning_of,
)
from sandbox.physics.kit.stride import advance, plan_stride
from sandbox.physics.queries.casts import RayHit

LENGTH, DURATION = checks.Range(0, 1e4), checks.Range(0, 100)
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
MAX_KICK = 300.0
"""m/s². The feet push their ground no harder. The force lasts a whole step, and would fire a pebble that slips away."""
UPRIGHT = 0.05
"""A face whose normal points up by less than this is a wall, which a character can press on without riding up."""


class CharacterOptions(BodyOptions, total=False):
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
    """A `Body` with a platform game's controls. Call `move` before every step. Up is +y."""

    __slots__ = ()

    run_speed = Setting[float](within(LENGTH), "In m/s, along the ground.")
    time_to_speed = Setting[float](within(DURATION), "Seconds from rest to `run_speed`. Less also pushes harder.")
    air_control = Setting[float](within(checks.FRACTION), "The share of that acceleration that it has in the air.")
    jump_height = Setting[float](within(checks.Range(1e-3, 1e4, positive=True)), "In metres, with the key held.")
    time_to_apex = Setting[float](within(checks.Range(0.02, 100, positive=True)), "Seconds to the top of that jump.")
    short_jump = Setting[float](within(checks.Range(0.05, 1)), "The share of the height that the briefest tap gives.")
    coyote_time = Setting[float](within(DURATION), "Seconds after running off an edge in which it can still jump.")
    jump_buffer = Setting[float](within(DURATION), "Seconds before landing in which a press still counts.")
    max_slope = Setting[float](within(checks.Range(0, 1.5)), "The steepest that it can stand on, in radians.")
    step_height = Setting[float](within(LENGTH), "The highest step that it walks up or down, in metres.")

    @property
    def ground(self) -> Body | None:
        """What it stands on, if anything."""
        footing = footing_of(self, self._row(), pushes_on(self))
        return footing.body if footing else None

    @property
    def grounded(self) -> bool:
        """Whether it stands on something."""
        return self.ground is not None

    def move(self, run: float = 0.0, jump: bool = False) -> bool:
        """Steer it for the next step. `run` is from -1 (left) to 1; `jump` is whether that key is down.

        Returns whether it has jumped just now.
        """
        run, jump = min(max(checks.number("run", run), -1.0), 1.0), checks.flag("jump", jump)
        row = self._row()
        if self.kind != "dynamic":
            return False
        dt, pushes = self._dt, pushes_on(self)
        footing = footing_of(self, row, pushes, run)
        if footing:
            self._stand_on(footing, pushes)
        elif row["rising"] and self._is_launched():
            row["rising"] = False
        row["ground"] = footing.body._index if footing else 0
        # Each is what is left of its time, and negative once that has run out.
        row["coyote_left"] = self.coyote_time + dt / 2 if footing else max(row["coyote_left"] - dt, -1)
        row["buffer_left"] = (
            self.jump_buffer + dt / 2 if jump and not row["jump_held"] else max(row["buffer_left"] - dt, -1)
        )
        row["jump_held"] = jump
        if jumps := bool(row["buffer_left"] > 0 and row["coyote_left"] > 0):
            self.jump()
        if footing and not jumps:
            self._run_on(footing, run)
        else:
            self._fly(run, jump)
        self._note_velocity()
        return jumps

    def jump(self) -> None:
        """Jump now, wherever it is: for a double jump, or off a rope. Call `move` as well, after it."""
        row, substep = self._row(), self._dt / self._substeps
        lift = max(row["ground_velocity"][1], 0.0) if row["coyote_left"] > 0 else 0.0
        # The solver takes half a substep's gravity from the first move, so that is given in advance.
        self.velocity = (self.velocity.x, lift + self._air_gravity * (self.time_to_apex + substep / 2))
        row["ground"], row["coyote_left"], row["buffer_left"], row["rising"], row["jump_held"] = 0, -1, -1, True, True
        self._note_velocity()

    def _note_velocity(self) -> None:
        """Record the velocity as the controller leaves it, so that `kick_of` can tell what others do to it."""
        row = self._row()
        row["given_velocity"], row["steered_at"] = self.velocity, self._time

    def _is_launched(self) -> bool:
        """Return True if something other than the jump has taken charge of the character's vertical speed."""
        row = self._row()
        has_gained = self.velocity.y > row["given_velocity"][1] + ROUND_OFF
        return bool(has_gained or abs(kick_of(self, row).y) > ROUND_OFF)

    def _stand_on(self, footing: Footing, pushes: list[Push]) -> None:
        """Put the character on its ground, with the speed that it had along the line of its last step.

        Walkable ground turns a character, but neither brakes it at a bend nor turns its fall into a slide. So what
        such ground did to that speed is undone. A kinematic platform also carries it through any change of speed.
        """
        row, velocity, along = self._row(), self.velocity, tangent_of(footing.normal)
        carried, heading = Vec2(*row["ground_velocity"].tolist()), tangent_of(Vec2(*row["normal"].tolist()))
        if kick_of(self, row).length > ROUND_OFF:
            speed, heading = (velocity - carried).dot(along), along
        else:
            change = (velocity - row["expected_velocity"].tolist()).dot(heading)
            undone = change - turning_of(self, row, pushes).dot(heading)
            speed = float(row["speed"]) + min(max(undone, min(change, 0.0)), max(change, 0.0))
        if footing.body.kind == "dynamic":
            speed += carried.dot(heading) - footing.velocity.dot(along)
        elif row["ground"] != footing.body._index or footing.body.kind != "kinematic":
            speed += (carried - footing.velocity).dot(heading)
        rise = (velocity - footing.velocity).dot(footing.normal) if footing.body.kind == "dynamic" else 0.0
        settled = footing.velocity + along * speed + footing.normal * (min(rise, 0.0) if footing.separation else rise)
        if (settled - velocity).length > ROUND_OFF:  # At rest, it may sleep.
            self.velocity = settled
        if footing.separation:
            self.position -= (0, footing.separation)
        row["ground_velocity"], row["rising"] = footing.velocity, False

    def _run_on(self, footing: Footing, run: float) -> None:
        """Drive the character along the ground, or along the line that `plan_stride` finds where the ground bends."""
        row, dt, normal, along = self._row(), self._dt, footing.normal, tangent_of(footing.normal)
        speed = (self.velocity - footing.velocity).dot(along)
        drive = self._drive(speed, run, 1.0)
        travel = speed + footing.tangent_speed
        if footing.body.kind == "dynamic":  # A piece that shoots away underfoot must not lend the stride its speed.
            travel = min(travel, self.velocity.dot(along), key=abs)
        pace = travel + drive * self._lead
        stride = plan_stride(self, row, footing, pace * dt) if abs(pace) > ROUND_OFF else None
        frame = self.velocity - along * travel  # The velocity of the frame in which the stride is planned.
        acceleration, speed = along * drive, speed + drive * dt
        expected, row["on_riser"] = self.velocity + acceleration * dt, stride.on_riser if stride else footing.is_riser
        if stride:
            self.position = stride.start
        if stride and stride.wall:
            # Square on, the wall takes all the speed and feels the push. A steep slope would be climbed that way.
            inward = -stride.wall.normal * (stride.wall.normal.y < UPRIGHT)
            self.velocity = frame + inward * max((self.velocity - frame).dot(inward), 0.0)
            acceleration = inward * max(acceleration.dot(inward), 0.0)
            normal, speed, expected = stride.normal, (frame - footing.velocity).dot(along), frame
        elif stride:
            line = stride.end - stride.start
            self.velocity = expected = frame + line / dt
            normal, acceleration = Vec2(-line.y, line.x).normalized() * math.copysign(1, line.x), Vec2(0.0, 0.0)
        row["normal"], row["speed"], row["expected_velocity"] = normal, speed, expected

        # The feet do what friction would do on a slope. Off the surface of scenery, they bear the whole weight.
        is_carried = row["on_riser"] or (stride and not stride.wall and footing.body.kind != "dynamic")
        along = tangent_of(normal) if stride and stride.wall else along
        grip = (self._gravity if is_carried else along * self._gravity.dot(along)) * -self.mass
        if not is_carried:
            limit = footing.body.mass * MAX_KICK if footing.body.kind == "dynamic" else math.inf
            footing.body.apply_force(-grip * min(limit / max(grip.length, 1e-30), 1.0), point=footing.point)
        self.apply_force(grip + acceleration * self.mass)

    def _fly(self, run: float, is_held: bool) -> None:
        """Steer the character in the air. Speed beyond the run's is kept for as long as the player steers that way."""
        row = self._row()
        speed = self.velocity.x - float(row["ground_velocity"][0])
        drive = 0.0 if speed * run > self.run_speed * run**2 else self._drive(speed, run, self.air_control)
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
        """Return the walkable slope that the character will land on in this step, unless it will bounce off that."""
        start, velocity = self.position, self.velocity + acceleration * self._lead
        hit = cast(self, start, start + velocity * self._dt)
        if hit and hit.body.kind != "static":
            velocity -= hit.body.velocity
            hit = cast(self, start, start + velocity * self._dt)
        if hit is None or abs(hit.normal.x) < 1e-3 or not is_walkable(hit.normal, self.max_slope):
            return None
        own = (shape.restitution or 0.0 for shape in hit.body.shapes)
        bounce = -velocity.dot(hit.normal) * max(self.restitution, hit.body.restitution, *own)
        return hit if bounce < LEAVING_SPEED else None

    def _land_on(self, slope: RayHit, acceleration: Vec2) -> Vec2:
        """Take out the part of the fall that would slide the character down a slope, and return its acceleration.

        The character still arrives at the same place and time, and hits as hard. Its speed across becomes its run.
        """
        footing, normal, along = footing_at(slope), slope.normal, tangent_of(slope.normal)
        velocity, seconds = self.velocity, self._dt * slope.fraction
        fall = (velocity - footing.velocity).y
        change = along * ((velocity - footing.velocity).x * (1 - along.x) - fall * along.y)
        turned = along * acceleration.x + normal * acceleration.dot(normal)
        travel = (velocity + acceleration * self._lead - slope.body.velocity) * seconds
        back = -travel - (change + (turned - acceleration) * self._lead) * seconds
        self.position = advance(self, self.position + travel, back)
        self.velocity, self._row()["ground_velocity"] = velocity + change, footing.velocity
        return turned

    def _drive(self, speed: float, run: float, fraction: float) -> float:
        """The acceleration towards the speed that is asked for."""
        limit = fraction * max(self.run_speed, 1.0) / max(self.time_to_speed, self._dt)
        change = run * self.run_speed - speed
        return min(max(change / self._dt, -limit), limit) if abs(change) > 1e-5 else 0.0  # At rest, it may sleep.

    def _stop_at_steep_slope(self, speed: float) -> bool:
        """Keep a character in the air from riding up a slope that is too steep. Return True if one is just ahead."""
        hit = cast(self, self.position, self.position + (speed * self._dt + math.copysign(SKIN, speed), 0))
        if not hit or hit.normal.y < UPRIGHT or is_walkable(hit.normal, self.max_slope) or hit.body.kind == "dynamic":
            return False
        self.velocity = (hit.body.velocity.x + self.velocity.x * hit.fraction / 2, self.velocity.y)
        return True

    @property
    def _time(self) -> float:
        return float(self._state.settings.column("time")[0])

    @property
    def _substeps(self) -> int:
        return int(self._state.settings.column("substeps")[0])

    @property
    def _lead(self) -> float:
        """The seconds of a steady acceleration that count towards the mean velocity of a step."""
        return self._dt * (1 + 1 / self._substeps) / 2

    @property
    def _dt(self) -> float:
        return float(self._state.settings.column("dt")[0])

    @property
    def _gravity(self) -> Vec2:
        return Vec2(*self._state.settings.column("gravity")[0].tolist()) * self.gravity_scale

    @property
    def _air_gravity(self) -> float:
        return 2 * self.jump_height / self.time_to_apex**2

    def _assign(self, name: str, value: float) -> None:
        self._row()[name] = value

    def _row(self) -> Any:
        characters = self._state.characters
        return characters.array[int((characters.column("body") == self._rows()).argmax())]


def add_character(state: State, position: Point, size: Point, options: Mapping[str, Any]) -> Character:
    width, height = checks.vector("size", size, SIZE)
    clean = {name: vars(Character)[name].check(name, options.get(name, usual)) for name, usual in DEFAULTS.items()}
    own = {"friction": 0.0, "fixed_rotation": True} | ({} if "density" in options else {"mass": MASS})
    own |= {name: value for name, value in options.items() if name not in DEFAULTS}
    motion = {"position": position, "angle": 0.0, "velocity": (0, 0), "spin": 0.0}
    body = create_bodies(state, [Box(width, height)], None, motion, own, also_known=DEFAULTS)
    row = state.characters.add()
    for name, value in (clean | {"body": body, "normal": UP}).items():
        state.characters.column(name)[row] = value
    return Character(state, body)
