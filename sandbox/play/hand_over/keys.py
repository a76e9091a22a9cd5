"""Finding what a scene's keys do to its motors, thrusters and characters.

A level says what it binds. What `update` does with a key is found by pressing the key in a separate run of the scene.
"""

import contextlib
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
from sandbox.play.scene.input import HALVES, KEYS, MAX_PLAYERS, MOUSE, WHEEL, Input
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
        try:
            with errors.without_warnings():
                bindings |= _try_keys(runner)
        except SCENE_ERRORS as error:
            left_out.append(f"the keys that update() reads, as trying them raised {type(error).__name__}: {error}")
    for joint in document.joints:
        if "motor_speed" in joint.options and (motors := bindings.get(joint.id)):
            (speed, maximum), name = motors.pop(None), "max_torque" if "max_torque" in joint.options else "max_force"
            options["joints", joint.id] = {"motor_speed": speed, name: maximum, "key_motors": motors}
    bodies = [replace(one, options=one.options | options.get(("bodies", one.id), {})) for one in document.bodies]
    joints = [replace(one, options=one.options | options.get(("joints", one.id), {})) for one in document.joints]
    return replace(document, bodies=bodies, joints=joints, left_out=left_out)


def with_players(document: Document, runner: Runner) -> Document:
    """Return a runner's document with the option `players`, if each of several players steers a character.

    That option has, for the id of each such character, the player's number and the player's half of the keyboard.
    """
    if len(document.characters) < 2:
        return document
    players: dict[int, tuple[int, dict[str, str]]] = {}
    with contextlib.suppress(*SCENE_ERRORS), errors.without_warnings():
        idle = _speeds_after(runner, Input())
        for number in range(min(len(document.characters), MAX_PLAYERS)):
            speeds = _speeds_after(runner, Input(players=[*[Input()] * number, Input(["right"])]))
            half = HALVES[number] if number < len(HALVES) else {}
            if moved := [id for id, speed in speeds.items() if speed != idle.get(id) and id not in players]:
                players[moved[0]] = number, {read: pressed for pressed, read in half.items()}
    return replace(document, options=document.options | {"players": players}) if len(players) > 1 else document


def _speeds_after(runner: Runner, given: Input) -> dict[int, float]:
    """Take one step of a new run, and return the sideways speed of each character, by its id.

    Return nothing if the scene has not asked for a player's input.
    """
    (run := _new_run(runner)).step(given)
    rows = views.table_of(run.world, "characters")["body"]
    heroes = views.bodies_in_rows(run.world, rows[rows > 0]) if run.key_use.has_players else ()
    return {views.generation_of(hero): hero.velocity.x for hero in heroes}


def _new_run(runner: Runner) -> Run:
    """Return a separate run, which is built as the runner's own was."""
    time = time_control_of(runner)
    return Run(type(runner.scene), time.run.values, time.timeline.log.seed, Input(), time.timeline.log.saved)


def _try_keys(runner: Runner) -> Bindings:
    """Press each key at the start of a new run.

    A key works a motor if it gives the same settings for two steps, and the old ones come back when it is released.
    """
    bindings: Bindings = {}
    run = None
    for key in sorted({*KEYS, *keys_of(type(runner.scene))} - {MOUSE, WHEEL}):
        if run is None:
            run = _new_run(runner)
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
