"""The handle of a character for platform games. `core.character` has the controller that steers it."""

import math
from collections.abc import Mapping
from typing import Any

from sandbox.core.character.steering import force_jump, ground_of, steer, wall_of
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.state import State
from sandbox.core.state.tables import DYNAMIC
from sandbox.jit import Cells, load_kernels
from sandbox.physics.base import checks
from sandbox.physics.base.checks import FRACTION, SIZE
from sandbox.physics.base.handles import Setting, within
from sandbox.physics.base.vec2 import Point
from sandbox.physics.bodies.body import Body, body_at
from sandbox.physics.bodies.creation import create_body
from sandbox.physics.bodies.options import BodyOptions
from sandbox.physics.geometry.shapes import Box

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
SWITCHES = {"slips": False}
"""The settings that are flags, with their defaults. `DEFAULTS` has those that are numbers."""
MASS = 70.0
"""The default mass of a character, in kg."""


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
    slips: bool


class Character(Body):
    """A dynamic `Body` that runs and jumps like the hero of a platform game. Get one from `World.add_character`.

    Call `move` before every step. For a character, up is always +y. A character pushes other bodies with its mass times
    its running acceleration, so a shorter `time_to_speed` makes it push harder.
    """

    __slots__ = ("_character",)
    _state: State2D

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
    slips = Setting[bool](checks.flag, "Whether ground with a friction below 0.6 gives less grip, as ice does.", bool)

    @property
    def ground(self) -> Body | None:
        """The body that the character stands on, or None."""
        row = self._find(ground_of)
        return body_at(self._state, row) if row else None

    @property
    def grounded(self) -> bool:
        """Whether the character stands on something."""
        return bool(self._find(ground_of))

    @property
    def wall(self) -> Body | None:
        """The body that the character touches with its left or right side, or None. A walkable slope is no wall."""
        row = self._find(wall_of)
        return body_at(self._state, row) if row else None

    @property
    def wall_side(self) -> int:
        """The side on which the character touches its `wall`: -1 for left, 1 for right, or 0 if there is none."""
        return self._state.steering.wall_side if self._find(wall_of) else 0

    def move(self, run: float = 0.0, jump: bool = False) -> bool:
        """Steer the character for the next step, and return True if it has just jumped.

        `run` goes from -1 for left to 1 for right. `jump` is whether the jump key is down.
        """
        run, jump = min(max(checks.number("run", run), -1.0), 1.0), checks.flag("jump", jump)
        if self._table.cells.kind[self._rows()] != DYNAMIC:
            return False
        steering = self._state.steering.own_cells
        steering.run[0], steering.is_jump_held[0] = run, jump
        has_jumped: bool = self._run(steer)
        self._apply_steering()
        return has_jumped

    def jump(self) -> None:
        """Jump at once, even in the air. Use this for a double jump or to jump off a rope, and call `move` after it."""
        self._run(force_jump)
        self._apply_steering()

    def _find(self, kernel: Any) -> int:
        """Return the row of the body that a kernel finds next to the character, or 0. A disabled one has none."""
        return 0 if self._table.cells.disabled_kind[self._rows()] else self._run(kernel)

    def _run(self, kernel: Any) -> Any:
        """Run one of the controller's kernels for this character, and return its result."""
        self._state.steering.own_cells.body[0] = self._rows()
        return self._state.retry(kernel, self._state)

    def _apply_steering(self) -> None:
        """Give the body what the controller has worked out. An edit that changes nothing does not wake the body."""
        result = self._state.steering.own_cells
        if (position := _vector_in(result.position)) != self.position:
            self.position = position
        self.velocity = _vector_in(result.velocity)
        self.apply_force(_vector_in(result.force))
        if pushed := result.pushed_body[0]:
            body_at(self._state, pushed).apply_force(_vector_in(result.push), point=_vector_in(result.push_point))

    def _assign(self, name: str, value: float) -> None:
        cells, row = self._settings()
        getattr(cells, name)[row] = value

    def _settings(self) -> tuple[Cells, int]:
        """Return the cells of `State.characters`, and the character's row, which stays the same while it lives."""
        body, characters = self._rows(), self._state.characters
        if not hasattr(self, "_character"):
            self._character = int((characters.column("body") == body).argmax())
        return characters.cells, self._character


def _vector_in(field: Any) -> Any:
    """Return a vector field of a struct's cells as a pair of numbers."""
    return field[0][0], field[1][0]


def add_character(state: State, position: Point, size: Point, options: Mapping[str, Any]) -> Character:
    width, height = checks.vector("size", size, SIZE)
    defaults = DEFAULTS | SWITCHES
    clean = {name: vars(Character)[name].check(name, options.get(name, default)) for name, default in defaults.items()}
    body_options = {"friction": 0.0, "fixed_rotation": True} | ({} if "density" in options else {"mass": MASS})
    body_options |= {name: value for name, value in options.items() if name not in defaults}
    load_kernels(groups=["2d", "character"])
    motion = (position, 0.0, (0, 0), 0.0)
    body = create_body(state, [Box(width, height)], motion, body_options, also_known=defaults)
    row = state.characters.add()
    for name, value in (clean | {"body": body, "normal": (0.0, 1.0)}).items():
        state.characters.column(name)[row] = value
    return Character(state, body)
