"""Reading the JSON file that Aseprite exports beside a sprite sheet."""

import json
import re
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from sandbox.physics.base import checks

MAX_FRAMES = 4096
"""The maximum number of frames in a sheet, and of tags."""
MAX_BYTES = 2**24
MAX_SIDE = 2**24
"""The limit on any length in a sheet, in pixels."""
DIRECTIONS = ("forward", "reverse", "pingpong", "pingpong_reverse")
MILLISECONDS = checks.Range(1e-3, 1e9, positive=True)

Sides = tuple[int, int, int, int]


class SheetFrame(NamedTuple):
    """One frame's place in the sheet, and the time for which the frame shows."""

    region: Sides  # The left, top, width and height, in pixels.
    padding: Sides  # The transparent pixels that were trimmed from the left, top, right and bottom.
    seconds: float


class Sheet(NamedTuple):
    """The contents of one of Aseprite's JSON files."""

    image: Path
    size: tuple[int, ...] | None  # The picture's width and height in pixels, if the file states them.
    frames: list[SheetFrame]
    tags: dict[str, list[int]]  # The numbers of each tag's frames, in the order in which they play.


def read_sheet(file: Path) -> Sheet:
    """Read a file in Aseprite's "Hash" or "Array" layout. Raise `ValueError` or `TypeError` if it is in neither."""
    checks.integer("its size in bytes", file.stat().st_size, 0, MAX_BYTES)
    try:
        data = json.loads(file.read_bytes(), object_pairs_hook=_without_repeats)
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise ValueError(f'it is not JSON ({error}); use the "JSON Data" of File > Export Sprite Sheet') from None
    listed = _member(data, "frames", "the file")
    listed = _list('"frames"', _in_order(listed) if isinstance(listed, dict) else listed)
    checks.integer("the number of frames", len(listed), 1, MAX_FRAMES)
    frames = [_frame(entry, f"frame {number}") for number, entry in enumerate(listed)]
    meta = _object('"meta"', data.get("meta") or {})
    size = _pixels(meta, "size", "wh", '"meta"') if meta.get("size") else None
    return Sheet(_image(file, meta), size, frames, _tags(meta.get("frameTags") or [], len(frames)))


def _in_order(frames: dict[str, Any]) -> list[Any]:
    """Return the frames of the "Hash" layout in order.

    That is the order of the file, unless the names are Aseprite's default ones, as in "hero 12.aseprite". Their numbers
    still give the order after some tool has sorted the keys.
    """
    names = [match for name in frames if (match := re.fullmatch(r"(.*) (\d{1,9})\.\w+", name))]
    if len(names) < len(frames) or len({match[1] for match in names}) > 1:
        return list(frames.values())
    return [frames[match[0]] for match in sorted(names, key=lambda match: int(match[2]))]


def _image(file: Path, meta: dict[str, Any]) -> Path:
    """Return the path of the sheet's picture. Old files give a full path on the artist's computer, or none."""
    name = checks.text('"image"', meta.get("image") or file.with_suffix(".png").name)
    stated = file.parent / name.replace("\\", "/")
    beside = file.parent / PureWindowsPath(name).name
    return beside if beside.is_file() and not stated.is_file() else stated


def _frame(entry: Any, name: str) -> SheetFrame:
    x, y, width, height = _pixels(entry, "frame", "xywh", name)
    if checks.flag(f'"rotated" of {name}', entry.get("rotated", False)):
        raise ValueError(f"{name} is rotated; export the sheet without rotation")
    padding = (0, 0, 0, 0)
    if entry.get("trimmed") or ("spriteSourceSize" in entry and "sourceSize" in entry):
        left, top, kept_width, kept_height = _pixels(entry, "spriteSourceSize", "xywh", name)
        full_width, full_height = _pixels(entry, "sourceSize", "wh", name)
        padding = (left, top, full_width - left - kept_width, full_height - top - kept_height)
        inset = (width - kept_width) // 2  # This is the "Inner Padding" of the export.
        if min(inset, *padding) < 0 or (width - 2 * inset, height - 2 * inset) != (kept_width, kept_height):
            raise ValueError(f'the "frame", "spriteSourceSize" and "sourceSize" of {name} do not fit each other')
        x, y, width, height = x + inset, y + inset, kept_width, kept_height
    milliseconds = checks.number(f'"duration" of {name}', _member(entry, "duration", name), MILLISECONDS)
    return SheetFrame((x, y, width, height), padding, milliseconds / 1000)


def _tags(entries: Any, count: int) -> dict[str, list[int]]:
    """Return the frames of each tag. A ping-pong goes there and back, and shows its two end frames once."""
    tags: dict[str, list[int]] = {}
    checks.integer("the number of tags", len(_list('"frameTags"', entries)), 0, MAX_FRAMES)
    for entry in entries:
        name = checks.text("a tag's name", _member(entry, "name", "a tag"))
        if name in tags:
            raise ValueError(f'two tags are called "{name}"; rename one of them')
        first = _whole(f'"from" of tag "{name}"', _member(entry, "from", f'tag "{name}"'), 0, count - 1)
        last = _whole(f'"to" of tag "{name}"', _member(entry, "to", f'tag "{name}"'), first, count - 1)
        direction = checks.choice(f'"direction" of tag "{name}"', entry.get("direction", "forward"), DIRECTIONS)
        order = list(range(first, last + 1))[:: -1 if direction.endswith("reverse") else 1]
        tags[name] = order + order[-2:0:-1] if direction.startswith("pingpong") else order
    return {"all": list(range(count))} | tags


def _pixels(owner: Any, key: str, letters: str, name: str) -> tuple[int, ...]:
    """Return the whole numbers of a member such as `{"w": 16, "h": 16}`, in the order of `letters`."""
    values, name = _member(owner, key, name), f'"{key}" of {name}'
    return tuple(_whole(f'"{part}" in {name}', _member(values, part, name), 0, MAX_SIDE) for part in letters)


def _whole(name: str, value: Any, low: int, high: int) -> int:
    """Check a whole number, which JSON may also spell as 16.0."""
    return checks.integer(name, int(value) if isinstance(value, float) and value.is_integer() else value, low, high)


def _member(owner: Any, key: str, name: str) -> Any:
    if key not in _object(name, owner):
        raise ValueError(f'{name} has no "{key}"')
    return owner[key]


def _object(name: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"{name} must be a JSON object, got {checks.shown(value)}")
    return value


def _list(name: str, value: Any) -> list[Any]:
    if not isinstance(value, list):
        raise ValueError(f"{name} must be a list, got {checks.shown(value)}")
    return value


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Return a JSON object as a dict. A repeated key is refused, because it would silently drop a frame."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f'the key "{key}" is repeated; if frames share a name, export them as an "Array"')
        found[key] = value
    return found
