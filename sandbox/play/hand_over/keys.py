"""Finding what a scene's keys do to its motors and thrusters.

A level says what it binds. What `update` does with a key is found by pressing the key in a separate run of the scene.
"""

import math
from collections.abc import Iterable
from dataclasses import replace

from sandbox.document.schema import Document, Key, Options
from sandbox.physics import views
from sandbox.physics.base import errors
from sandbox.physics.joints.joint import WithAngularMotor, WithMotor
from sandbox.physics.kit.drives import Drive, MotorDrive, Thruster
from sandbox.play.history.run import Run
from sandbox.play.runner.internals import time_control_of
from sandbox.play.runner.runner import Runner
from sandbox.play.scene.declarations import keys_of
from sandbox.play.scene.errors import SCENE_ERRORS
from sandbox.play.scene.input import KEYS, MOUSE, WHEEL, Input
from sandbox.play.scene.scene import Scene

Motor = tuple[float | None, float | None]
"""The speed of a motor, and its maximum torque or force."""
Bindings = dict[int, dict[str | None, Motor]]
"""For the id of a joint, its motor's settings while each key is held. None stands for no key."""


def with_keys(document: Document, runner: Runner, drives: Iterable[Drive]) -> Document:
    """Return a runner's document with the options `thruster` and `key_motors` on the things that keys work.

    `key_motors` has a motor's settings while each key is held. The joint's own become those with no key held.
    """
    options: dict[Key, Options] = {}
    bindings: Bindings = {}
    left_out = list(document.left_out)
    for drive in drives:
        if isinstance(drive, Thruster) and drive._body.alive:
            thruster = {"key": drive._key, "force": drive._force.length, "angle": drive._force.angle - math.pi / 2}
            options["bodies", views.generation_of(drive._body)] = {"thruster": thruster}
        elif isinstance(drive, MotorDrive) and drive._joint.alive:
            speeds = {
                key: (side * drive._speed, drive._maximum) for key, side in zip(drive._keys, (1, -1), strict=True)
            }
            bindings[views.generation_of(drive._joint)] = {
                **speeds,
                None: (0.0, drive._maximum if drive._brakes else 0.0),
            }
    loose = (joint.options for joint in document.joints if ("joints", joint.id) not in document.owners)
    if type(runner.scene).update is not Scene.update and any(
        "motor_speed" in one and not one.get("is_pin") for one in loose
    ):
        token = errors.listener.set(lambda *_: None)
        try:
            bindings |= _try_keys(runner)
        except SCENE_ERRORS as error:
            left_out.append(f"the keys that update() reads, as trying them raised {type(error).__name__}: {error}")
        finally:
            errors.listener.reset(token)
    for joint in document.joints:
        if "motor_speed" in joint.options and (motors := bindings.get(joint.id)):
            (speed, maximum), name = motors.pop(None), "max_torque" if "max_torque" in joint.options else "max_force"
            options["joints", joint.id] = {"motor_speed": speed, name: maximum, "key_motors": motors}
    bodies = [replace(one, options=one.options | options.get(("bodies", one.id), {})) for one in document.bodies]
    joints = [replace(one, options=one.options | options.get(("joints", one.id), {})) for one in document.joints]
    return replace(document, bodies=bodies, joints=joints, left_out=left_out)


def _try_keys(runner: Runner) -> Bindings:
    """Press each key at the start of a new run, which is built as the runner's own was.

    A key works a motor if it gives the same settings for two steps, and the old ones come back when it is released.
    """
    scene, log = type(runner.scene), time_control_of(runner).timeline.log
    bindings: Bindings = {}
    run = None
    for key in sorted({*KEYS, *keys_of(scene)} - {MOUSE, WHEEL}):
        if run is None:
            run = Run(scene, time_control_of(runner).run.values, log.seed, Input(), log.saved)
            idle = _motors_after(run)
        first, second, released = _motors_after(run, key), _motors_after(run, key), _motors_after(run)
        for id, motor in first.items():
            if motor == second.get(id) and motor != released.get(id, motor) == idle.get(id):
                bindings.setdefault(id, {None: idle[id]})[key] = motor
        if released != idle:  # The key may have had a lasting effect, which the next must not see.
            run = None
    return bindings


def _motors_after(run: Run, *keys: str) -> dict[int, Motor]:
    """Take a step with some keys held, and return the settings of the motors by the ids of their joints."""
    run.step(Input(keys))
    return {
        views.generation_of(joint): (
            joint.motor_speed,
            joint.max_torque if isinstance(joint, WithAngularMotor) else getattr(joint, "max_force", None),
        )
        for joint in run.world.joints
        if isinstance(joint, WithMotor)
    }
