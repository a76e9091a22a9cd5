"""The changes that a user can make to a run between two steps.

Each action is plain data, so that it can be logged and replayed. Its `apply` method returns False if there was nothing
to change, and such an action is not logged.
"""

from dataclasses import dataclass
from types import FunctionType
from typing import Any

from sandbox.physics.base import checks
from sandbox.physics.base.vec2 import Vec2
from sandbox.physics.bodies.body import Body
from sandbox.physics.bodies.properties import OptionProperty
from sandbox.physics.kit.grab import set_anchor
from sandbox.physics.kit.patch_grab import MAX_PATCH_RADIUS, with_patch
from sandbox.physics.views import dimensions_of
from sandbox.play.history.run import Run
from sandbox.play.loading.revisions import Revision
from sandbox.play.objects.saved_objects import SavedObjects
from sandbox.play.tools.names import find
from sandbox.play.tools.tools import TOOLS, hinge_as_drawn

MAX_POINTS = 5000


@dataclass
class Retune:
    """A change of tunables or world settings. None resets a world setting to the value that the scene assigns."""

    values: dict[str, Any]

    def __post_init__(self) -> None:
        if not isinstance(self.values, dict):
            raise TypeError(f"values must be a table, got {checks.shown(self.values)}")

    def apply(self, run: Run) -> bool:
        run.retune({name: value for name, value in {**run.values, **self.values}.items() if value is not None})
        return True


@dataclass
class Stroke:
    """One use of a mouse tool, with the points that the mouse passed through and the pick radius in metres.

    With `by_mass`, a new hinge has the lighter body as `b`. Older recordings lack it, and keep their motors' signs.
    """

    tool: str
    points: list[Vec2]
    reach: float
    by_mass: bool = False

    def __post_init__(self) -> None:
        self.tool, self.reach = checks.choice("tool", self.tool, TOOLS), checks.number("reach", self.reach, checks.SIZE)
        self.points = [Vec2(*point) for point in checks.points("points", self.points).tolist()]
        self.by_mass = checks.flag("by_mass", self.by_mass)
        checks.integer("the number of points", len(self.points), 1, MAX_POINTS)

    def apply(self, run: Run) -> bool:
        if dimensions_of(run.world) == 3:
            raise ValueError(f'the tool "{self.tool}" is not available in 3D')
        tool = hinge_as_drawn if self.tool == "hinge" and not self.by_mass else TOOLS[self.tool]
        with run.drawn.noting(run.world):
            return tool(run.world, self.points, self.reach)


@dataclass
class StartGrab:
    """The start of a grab.

    `anchor` is in the body's local frame, so a replay takes hold of the same point even if the body is somewhere else.
    `patch` is the radius of the patch of cloth that is held with the body, in links.
    """

    body: str
    anchor: Vec2
    cursor: Vec2
    patch: int = 0

    def __post_init__(self) -> None:
        self.body = checks.text("body", self.body)
        self.anchor, self.cursor = checks.any_vector("anchor", self.anchor), checks.any_vector("cursor", self.cursor)
        self.patch = checks.integer("patch", self.patch, 0, MAX_PATCH_RADIUS)

    def apply(self, run: Run) -> bool:
        body = find(run.scene, self.body)
        run.release_grab()
        run.grab = run.world.grab(self.cursor, body) if isinstance(body, Body) and body.kind == "dynamic" else None
        if run.grab:
            set_anchor(run.grab, self.anchor)
            run.grab = with_patch(run.grab, self.patch)
        return True


@dataclass
class Edit:
    """An assignment to one option of a named body or joint."""

    target: str
    option: str
    value: Any

    def __post_init__(self) -> None:
        self.target, self.option = checks.text("target", self.target), checks.text("option", self.option)

    def apply(self, run: Run) -> bool:
        thing = find(run.scene, self.target)
        if thing is None:
            raise ValueError(f'there is no body or joint "{self.target}"')
        declared = getattr(type(thing), self.option, None)
        if not (isinstance(declared, OptionProperty) or (isinstance(declared, property) and declared.fset)):
            raise ValueError(f'{self.target} has no option "{self.option}" that can be assigned')
        setattr(thing, self.option, self.value)
        return True


@dataclass
class Revise:
    """The point from which a live edit to the scene's code is in force. It is code, so a recording leaves it out.

    The closures that the scene holds get their new code here. A keyframe saves their code, so rewinding undoes that.
    """

    revision: Revision

    def apply(self, run: Run) -> bool:
        run.revision = self.revision
        for item in SavedObjects([vars(run.scene)], [run.scene], is_restorable=False).objects.values():
            if isinstance(item, FunctionType):
                run.revisions.update_closure(item, self.revision)
        return True


Action = Retune | Stroke | StartGrab | Edit | Revise
