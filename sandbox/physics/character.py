"""A body that runs and jumps.

It is an ordinary dynamic box with no friction, steered by forces. So the solver still does all the colliding,
and the character pushes things, weighs on them and is knocked about like any other body.
"""

import math
from collections.abc import Mapping
from typing import Any

from sandbox.core.state import State
from sandbox.physics import checks
from sandbox.physics.body import Body
from sandbox.physics.checks import SIZE
from sandbox.physics.footing import SKIN, Footing, cast, footing_of, is_walkable
from sandbox.physics.handles import Setting, within
from sandbox.physics.lifecycle import create_bodies
from sandbox.physics.options import BodyOptions
from sandbox.physics.shapes import Box
from sandbox.physics.vec2 import Point, Vec2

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
    air_control = Setting[float](within(checks.SHARE), "The share of that acceleration that it has in the air.")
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
        footing = footing_of(self, self._row())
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
        dt, footing = self._dt, footing_of(self, row, run)
        if footing:
            footing = self._round_the_top(footing) or footing
            self._settle_on(footing)
        row["ground"] = footing.body._index if footing else 0
        # Each is what is left of its time, and negative once that has run out.
        row["coyote"] = self.coyote_time + dt / 2 if footing else max(row["coyote"] - dt, -1)
        row["buffered"] = self.jump_buffer + dt / 2 if jump and not row["held"] else max(row["buffered"] - dt, -1)
        row["held"] = jump
        if jumps := bool(row["buffered"] > 0 and row["coyote"] > 0):
            self.jump()
        if footing and not jumps:
            self._run_on(footing, run)
        else:
            self._fly(run, jump)
        return jumps

    def jump(self) -> None:
        """Jump now, wherever it is: for a double jump, or off a rope. Call `move` as well, after it."""
        row, substep = self._row(), self._dt / int(self._state.settings.column("substeps")[0])
        lift = max(row["carried"][1], 0.0) if row["coyote"] > 0 else 0.0
        # The solver takes half a substep's gravity from the first move, so that is given in advance.
        self.velocity = (self.velocity.x, lift + self._air_gravity * (self.time_to_apex + substep / 2))
        row["ground"], row["coyote"], row["buffered"], row["rising"], row["held"] = 0, -1, -1, True, True

    def _settle_on(self, footing: Footing) -> None:
        """Keep to ground that falls away, and keep up with a platform that changes its speed."""
        row = self._row()
        if footing.gap or (row["ground"] == footing.body._index and footing.body.kind == "kinematic"):
            along = Vec2(footing.normal.y, -footing.normal.x)
            self.velocity = footing.velocity + along * (self.velocity - row["carried"].tolist()).dot(along)
        if footing.gap:
            self.position -= (0, footing.gap)
        row["carried"], row["normal"], row["rising"] = footing.velocity, footing.normal, False

    def _run_on(self, footing: Footing, run: float) -> None:
        along = Vec2(footing.normal.y, -footing.normal.x)
        drive = self._drive((self.velocity - footing.velocity).dot(along), run, 1.0)
        grip = along * (-self.mass * self._gravity.dot(along))  # What friction would do to hold it on a slope.
        footing.body.apply_force(-grip, point=footing.point)
        is_free = not run or self._clear_the_way(self.velocity + along * (drive * self._dt / 2), footing)
        self.apply_force(grip + along * (self.mass * drive * is_free))

    def _round_the_top(self, footing: Footing) -> Footing | None:
        """Where a slope levels off within this stride, the ground there, so that it does not shoot into the air."""
        stride = (self.velocity - footing.velocity) * self._dt
        if stride.y < SKIN or stride.x * footing.normal.x >= 0:
            return None
        start = self.position + stride + (0, SKIN)
        hit = cast(self, start, start - (0, stride.y + SKIN))
        if hit is None or not footing.normal.y + 0.01 < hit.normal.y:
            return None
        gap = (hit.fraction - 1) * (stride.y + SKIN) - SKIN
        along = Vec2(hit.normal.y, -hit.normal.x)
        self.velocity = footing.velocity + along * math.copysign(stride.length / self._dt, stride.x)
        return footing._replace(normal=hit.normal, gap=gap)

    def _fly(self, run: float, is_held: bool) -> None:
        """Speed beyond the run's is kept for as long as the player steers that way."""
        row = self._row()
        speed = self.velocity.x - float(row["carried"][0])
        drive = 0.0 if speed * run > self.run_speed * run**2 else self._drive(speed, run, self.air_control)
        is_free = not run or self._clear_the_way(Vec2(self.velocity.x + drive * self._dt / 2, 0.0), None)
        row["rising"] &= self.velocity.y > 0
        gravity = self._air_gravity / (self.short_jump if row["rising"] and not is_held else 1.0)
        self.apply_force(Vec2(drive * is_free, -gravity - self._gravity.y) * self.mass)

    def _drive(self, speed: float, run: float, share: float) -> float:
        """The acceleration towards the speed that is asked for."""
        most = share * max(self.run_speed, 1.0) / max(self.time_to_speed, self._dt)
        change = run * self.run_speed - speed
        return min(max(change / self._dt, -most), most) if abs(change) > 1e-5 else 0.0  # At rest, it may sleep.

    def _clear_the_way(self, velocity: Vec2, footing: Footing | None) -> bool:
        """Climb a step that lies just ahead. Returns False at a slope that is too steep, having stopped there."""
        start, travel = self.position, velocity * self._dt
        ahead = travel + (math.copysign(SKIN, travel.x), 0)
        hit = cast(self, start, start + ahead)
        if hit is None or is_walkable(hit.normal, self.max_slope):
            return True
        if footing and self.step_height:
            raised = start + (0, self.step_height + SKIN)
            roof = cast(self, start, raised)
            raised = start + (raised - start) * (roof.fraction if roof else 1.0)
            top = None if cast(self, raised, raised + ahead) else cast(self, raised + ahead, start + ahead)
            if top and is_walkable(top.normal, self.max_slope):
                self.position += (0, (raised.y - start.y) * (1 - top.fraction) + SKIN / 2)
                return True
        if hit.normal.y < 0.05 or hit.body.kind == "dynamic":
            return True
        self.velocity = (hit.body.velocity.x + self.velocity.x * hit.fraction / 2, self.velocity.y)
        return False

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
    for name, value in (clean | {"body": body}).items():
        state.characters.column(name)[row] = value
    return Character(state, body)
