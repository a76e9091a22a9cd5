"""Writing a run's log to a JSON file, and reading it back.

`docs/files.md` describes the format. A recording holds only data, so reading one runs no code from it.
"""

import contextlib
import dataclasses
import itertools
import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from sandbox.physics.base import checks
from sandbox.physics.base.vec2 import Vec2
from sandbox.play.files import json_text, write_text
from sandbox.play.history.actions import Edit, Retune, StartGrab, Stroke
from sandbox.play.history.log import Log
from sandbox.play.scene.input import Input
from sandbox.play.scene.saved import saved_from_data

FORMAT, VERSION = "physics-sandbox recording", 2
FINGERPRINT_KEYS = {1: "hashes", 2: "fingerprints"}
"""The key under which each version of the format keeps its fingerprints. The versions differ in nothing else."""
ACTIONS: dict[str, tuple[Any, tuple[str, ...]]] = {
    "retune": (Retune, ("values",)),
    "stroke": (Stroke, ("tool", "points", "reach", "by_mass")),
    "take": (StartGrab, ("body", "anchor", "cursor", "patch")),
    "edit": (Edit, ("target", "option", "value")),
}
"""For each value of an action's "do" in a file: its class, and the file's keys for the class's fields, in order."""
MAX_FILE_BYTES = 2**28
"""The maximum number of bytes that are read from a recording."""
_INTEGER_KEYS = ("seed", "steps", "step", "patch")
_NUMBER_KEYS = (*_INTEGER_KEYS, "version", "cursor", "turn", "wheel", "stick", "ray", "points", "reach", "anchor")
"""The keys whose values are numbers, which `_normalized` also accepts in quotes."""
_LOWERCASE_KEYS = ("format", "source", "keys", "do", "tool", "option")
"""The keys whose values `_normalized` converts to lower case."""


class Recording(NamedTuple):
    """The log of a run, together with the scene and the version of the sandbox that made it."""

    scene: str  # The scene's name.
    source: str  # A hash of the scene's file.
    engine: str  # The version of the sandbox.
    log: Log


def engine_version() -> str:
    """Return the sandbox's version. The package metadata is not used, because an editable install leaves it stale."""
    return "0.2.0"


def write_recording(recording: Recording, file: Path) -> None:
    """Write a recording, with an input only at the steps where it changes. Raise ValueError if the start is gone."""
    log, inputs, last, version = recording.log, [], None, 1 if recording.log.is_legacy else VERSION
    if log.first:
        raise ValueError("this run is so long that its start has been forgotten; restart it, or give it more memory")
    steps = len(log.fingerprints) - 1  # This is less than `log.end` until a replay has reached the end.
    for step in range(steps):
        if (now := _encode(log.input_at(step))) != last:
            inputs.append({"step": step, **(last := now)})
    actions = [
        {"step": step, "do": name, **dict(zip(keys, dataclasses.astuple(action), strict=True))}
        for step, actions in sorted(log.actions.items())
        for action, (name, (kind, keys)) in itertools.product(actions, ACTIONS.items())
        if isinstance(action, kind) and step <= steps
    ]
    header = {"format": FORMAT, "version": version, "engine": recording.engine, "scene": recording.scene}
    header |= {"source": recording.source, "seed": log.seed, "values": log.values, "held": _encode(log.held)}
    if log.saved:
        header["saved"] = log.saved
    if log.unfinished and steps == log.end:
        header["failed_on"] = _encode(log.unfinished)
    hashes = {FINGERPRINT_KEYS[version]: [f"{number:08x}" for number in log.fingerprints]}
    write_text(file, json_text(header | {"steps": steps, "inputs": inputs, "actions": actions} | hashes))


def read_recording(file: Path) -> Recording:
    """Read a recording from a file. Raise ValueError, with the file's name and the cause, if that fails."""
    try:
        with file.open("rb") as stream:
            contents = stream.read(MAX_FILE_BYTES)
    except OSError as error:
        raise ValueError(f"cannot read {file}: {error.strerror}") from None
    try:
        data = _normalized(json.loads(contents))
    except (ValueError, RecursionError) as error:
        if not re.search(rb"(?i)physics-sandbox\W+recording", contents[:400].replace(b"\0", b"")):
            raise ValueError(f"{file.name} is not a recording") from None
        raise ValueError(f"{file.name} is cut short or damaged: {error}") from None
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise ValueError(f"{file.name} is not a recording")
    if data.get("version") not in list(FINGERPRINT_KEYS):
        version = checks.shown(data.get("version"))
        raise ValueError(f"{file.name} has format version {version}, and this sandbox reads {VERSION}; upgrade it")
    try:
        scene, source, engine = (checks.text(key, data[key]) for key in ("scene", "source", "engine"))
        # Only version 0.1.0 writes "unknown", which it does when it runs without being installed.
        return Recording(scene, source, "0.1.0" if engine == "unknown" else engine, _log_of(data))
    except KeyError as error:
        raise ValueError(f"{file.name} is damaged: it lacks {error}") from None
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{file.name} is damaged: {error}") from None


def _normalized(item: Any, key: str = "") -> Any:
    """Undo what an editor may have done to a recording: changed the case of letters, quoted numbers or added `.0`."""
    if isinstance(item, dict) and key not in ("values", "saved"):
        return {name.lower(): _normalized(value, name.lower()) for name, value in item.items()}
    if isinstance(item, list) and key not in FINGERPRINT_KEYS.values():
        return [_normalized(value, key) for value in item]
    if isinstance(item, str) and key in _NUMBER_KEYS:
        with contextlib.suppress(ValueError):
            item = int(item) if item.isdecimal() else float(item)
    if isinstance(item, float) and key in _INTEGER_KEYS and item.is_integer():
        return int(item)
    return item.lower() if isinstance(item, str) and key in _LOWERCASE_KEYS else item


def _log_of(data: dict[str, Any]) -> Log:
    """Check the parsed JSON of a recording, and return its log."""
    seed, hashes_key = checks.integer("seed", data["seed"], 0, 2**63 - 1), FINGERPRINT_KEYS[data["version"]]
    hashes = _typed(hashes_key, data[hashes_key], list)
    saved_from_data(saved := data.get("saved", {}))  # Damage is reported here, and not as a mistake of the scene.
    log = Log(_typed("values", data["values"], dict), seed, _decode(data["held"]), saved)
    steps, log.is_legacy = checks.integer("steps", data["steps"], 0, MAX_FILE_BYTES), data["version"] == 1
    if len(hashes) != steps + 1 or not all(re.fullmatch("[0-9a-fA-F]{8}", checks.text("a hash", x)) for x in hashes):
        raise ValueError(f"it should have {steps + 1} {hashes_key}, each of eight hexadecimal digits")
    log.fingerprints.extend(int(text, 16) for text in hashes)

    def entries(key: str) -> list[tuple[int, dict[str, Any]]]:
        """Return each entry of the list under `key` as its step and its other fields."""
        items = [dict(_typed(f"each of {key}", item, dict)) for item in _typed(key, data[key], list)]
        return [(checks.integer(f"a step in {key}", item.pop("step"), 0, steps), item) for item in items]

    changes, given = {step: _decode(item) for step, item in entries("inputs")}, Input()
    for step in range(steps):
        log.add_input(given := changes.get(step, given))
    if "failed_on" in data:
        log.add_input(_decode(data["failed_on"]))
    for step, item in entries("actions"):
        kind, keys = ACTIONS[checks.choice("an action", item.pop("do"), ACTIONS)]
        fields = dict(zip(keys, kind.__match_args__, strict=True))
        log.add_action(step, kind(**{fields.get(key, key): value for key, value in item.items()}))
    return log


def _encode(given: Input) -> dict[str, Any]:
    """Return an input as JSON data. All but the keys and the cursor is left out when it is unused.

    The keys and the stick are those of all devices together, which is all that a reader with one player needs.
    """
    optional = {name: getattr(given, f"_{name}") for name in ("turn", "stick", "ray", "wheel", "reach")}
    optional = {name: value for name, value in optional.items() if value not in (0, (0, 0), None)}
    if (devices := given._devices).gamepads:
        optional["keyboard"] = _encode_device(devices.keys, devices.stick)
        optional["players"] = [_encode_device(*gamepad) for gamepad in devices.gamepads]
    return {"keys": sorted(given._keys), "cursor": given._cursor} | optional


def _encode_device(keys: frozenset[str], stick: Vec2) -> dict[str, Any]:
    return {"keys": sorted(keys), "stick": stick} if any(stick) else {"keys": sorted(keys)}


def _decode(item: Any) -> Input:
    """Return the input that `_encode` turned into JSON data."""
    own = _decode_device(_typed("an input", item, dict).get("keyboard", item))
    players = [Input(**_decode_device(player)) for player in _typed("players", item.get("players", []), list)]
    mouse = {name: item[name] for name in ("turn", "wheel", "ray", "reach") if name in item}
    return Input(cursor=item["cursor"], players=players, **own, **mouse)


def _decode_device(item: Any) -> dict[str, Any]:
    """Return the keys and the stick in some JSON data, as arguments of `Input`."""
    keys = _typed("keys", _typed("an input", item, dict)["keys"], list)
    return {"keys": keys, "stick": item.get("stick", (0, 0))}


def _typed(name: str, value: Any, kind: type) -> Any:
    """Return a value, or raise TypeError if it is not the expected list or dictionary."""
    if not isinstance(value, kind):
        raise TypeError(f"{name} must be {'a list' if kind is list else 'a table'}, got {checks.shown(value)}")
    return value
