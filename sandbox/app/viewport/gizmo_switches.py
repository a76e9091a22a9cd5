"""Which gizmos are on and on offer, and what they are limited to."""

import functools
from collections.abc import Callable

from sandbox.physics.bodies.body import Body
from sandbox.physics.views import row_of
from sandbox.physics.world import World
from sandbox.play.measure.probes import Subject
from sandbox.render.gizmos import GIZMOS, Report, Selection, meaningful_in

GIZMO_KEYS = dict(zip(GIZMOS, "1234567890", strict=False))
"""The digit that switches each gizmo."""


class GizmoSwitches:
    """The state of the switches under the timeline, and what the gizmos said about the last picture."""

    def __init__(self) -> None:
        self.on: set[str] = set()
        self.is_limited = False
        """Whether gizmos and What if paths are limited to `subject`, if there is one."""
        self.subject: Subject | None = None
        """The body or joint that is selected."""
        self.report = Report({})
        self._meaningful: set[str] = set()
        self.actions: dict[str, Callable[[], object]] = {
            "selection only": lambda: setattr(self, "is_limited", not self.is_limited),
            **{f"gizmo {name}": functools.partial(self.toggle, name) for name in GIZMOS},
        }

    def toggle(self, name: str) -> None:
        self.on ^= {name}

    def survey(self, world: World) -> None:
        """Offer the gizmos that mean something in a world. None is withdrawn, so the switches do not come and go."""
        self._meaningful |= meaningful_in(world)

    @property
    def offered(self) -> list[str]:
        """The names of the gizmos that have a switch, which include any that a key has switched on."""
        return [name for name in GIZMOS if name in self._meaningful or name in self.on]

    @property
    def selection(self) -> Selection | None:
        """What the gizmos are limited to, or None. A selected joint brings its two bodies with it."""
        if not (self.is_limited and self.subject):
            return None
        if (thing := self.subject.thing) is None:
            return Selection()
        if isinstance(thing, Body):
            return Selection((row_of(thing),))
        return Selection(tuple(row_of(body) for body in (thing.a, thing.b) if body), (row_of(thing),))
