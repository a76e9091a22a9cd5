"""Finding the settings that a scene's `tune` copies from its tunables, so that those can work in Godot too.

Each tunable is given another value for a moment. A setting that changes in proportion is linked to that tunable.
"""

from collections import Counter

import numpy as np

from sandbox.document.formats.godot.tunables import Link
from sandbox.document.schema import Key
from sandbox.physics import views
from sandbox.physics.base import errors
from sandbox.physics.joints.joint import WithMotor
from sandbox.physics.kit.character import DEFAULTS
from sandbox.physics.world import World
from sandbox.play.history.timeline import Timeline
from sandbox.play.scene.errors import SCENE_ERRORS
from sandbox.play.scene.scene import tunables_of
from sandbox.play.scene.tunables import Tunable

BODY_SETTINGS = ("mass", "gravity_scale", "drag", "angular_drag")
MOTOR_SETTINGS = ("motor_speed", "max_torque", "max_force")
SHIFT = 0.37
"""The fraction of the way to the farther end of its range by which a tunable is moved."""

Settings = dict[tuple[Key, str], float]
"""Some settings of a world, each by the key of its thing and the name of its option."""


def links_of(timeline: Timeline) -> dict[str, list[Link]]:
    """Return the links of each tunable that has any. The run is left as it was."""
    run, changes = timeline.run, dict[str, tuple[float, Settings]]()
    world, values = run.world, run.values
    motors = [joint for joint in world.joints if isinstance(joint, WithMotor) and not views.is_in_fabric(joint.b)]
    before = _settings_of(world, motors)
    for name, declared in tunables_of(type(run.scene)).items():
        if type(values[name]) is float and not declared.choices and not run.restarts_on(name):
            other = _other_value(declared, values[name])
            try:
                with errors.without_warnings(), timeline.trial():
                    run.retune({**values, name: other})
                    changes[name] = other, dict(_settings_of(world, motors).items() - before.items())
            except SCENE_ERRORS:
                continue  # The scene refuses that value, so nothing is known about the tunable.
    counts = Counter(place for _, changed in changes.values() for place in changed)
    links: dict[str, list[Link]] = {}
    for name, (other, changed) in changes.items():
        for place in sorted(place for place in changed if counts[place] == 1 and place in before):
            factor = before[place] / values[name] if values[name] else 1.0
            if np.allclose((before[place], changed[place]), (factor * values[name], factor * other), 1e-5, 0):
                links.setdefault(name, []).append(Link(*place, factor))
    return links


def _other_value(declared: Tunable, value: float) -> float:
    low, high = (value if end is None else end for end in (declared.low, declared.high))
    high += (abs(value) or 1.0) * (declared.high is None)
    return value + SHIFT * (max(low, high, key=lambda end: abs(end - value)) - value)


def _settings_of(world: World, motors: list[WithMotor]) -> Settings:
    """Return the settings of the characters, the rigid dynamic bodies and the motors that a link could drive."""
    ids, settings = views.body_generations(world), Settings()
    bodies = world.bodies[world.bodies.kind == "dynamic"]
    rows = views.rows_of(bodies)
    is_rigid = views.table_of(world, "bodies")["fabric_id"][rows] == 0
    for option in BODY_SETTINGS:
        pairs = zip(ids[rows][is_rigid].tolist(), getattr(bodies, option)[is_rigid].tolist(), strict=True)
        settings |= {(("bodies", id), option): value for id, value in pairs}
    for row in views.table_of(world, "characters"):
        settings |= {(("bodies", int(ids[row["body"]])), name): row[name].item() for name in DEFAULTS if row["body"]}
    for joint in (joint for joint in motors if joint.alive):
        numbers = {option: getattr(joint, option, None) for option in MOTOR_SETTINGS}
        key = "joints", views.generation_of(joint)
        settings |= {(key, option): value for option, value in numbers.items() if value is not None}
    return settings
