"""The basic edits of a document: adding, replacing, deleting, copying and pasting things."""

import dataclasses
import itertools
import os
import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from sandbox.document.liquids import stated_spacing
from sandbox.document.schema import LISTS, Body, Document, Fabric, Joint, Key, Liquid, Marker, Tap, Thing, key_of

T = TypeVar("T", bound=Thing)
ROPE_ENDS = ("start", "end")


def rounded(value: Any) -> Any:
    """Return a value as a level file holds it: with lists for sequences, and with numbers that have few digits."""
    if isinstance(value, float):
        number = round(float(value), 6) if abs(value) >= 1e-3 else float(f"{round(value, 10):.4g}")
        return int(number) if number.is_integer() and abs(number) < 1e15 else number
    if isinstance(value, list | tuple | np.ndarray):
        return [rounded(part) for part in (value.tolist() if isinstance(value, np.ndarray) else value)]
    if isinstance(value, dict):
        return {name: rounded(part) for name, part in value.items()}
    if dataclasses.is_dataclass(value):
        return type(value)(**rounded(vars(value)))  # type: ignore[misc]
    return value


def with_things(document: Document, things: Iterable[Thing]) -> Document:
    """Return a document in which each thing replaces the one with its key, or is added. Changed values are rounded."""
    merged, lists = dict(document.things), {name: list[Thing]() for name in LISTS.values()}
    for thing in things:
        before = merged.get(key := key_of(thing))
        changed = {name: rounded(v) for name, v in vars(thing).items() if not before or v is not vars(before)[name]}
        thing = replace(thing, **changed)
        merged[key] = before if thing == before else thing
    for (name, _), thing in merged.items():
        lists[name].append(thing)
    return replace(document, **lists)  # type: ignore[arg-type]


def with_options(thing: T, /, **options: Any) -> T:
    """Return a thing with some options changed. None takes an option out, so that it has its default."""
    kept = {name: value for name, value in thing.options.items() if name not in options}
    return replace(thing, options=kept | {name: value for name, value in options.items() if value is not None})


def new_id(document: Document, name: str) -> int:
    """Return an id that no thing in one of the document's lists has."""
    return 1 + max((thing.id for thing in getattr(document, name)), default=0)


def tied_to(fabric: Fabric) -> dict[str, int]:
    """Return the id of the body that each end of a rope is tied to, for the ends that are tied."""
    return {end: id for end in ROPE_ENDS if type(id := fabric.options.get(end)) is int}


def with_parts(document: Document, keys: Collection[Key]) -> set[Key]:
    """Return some keys, and those of the particles and links of the captured fabrics among them."""
    return {*keys, *(part for part, owner in document.owners.items() if owner in keys)}


def connected(document: Document, keys: Collection[Key]) -> set[Key]:
    """Return the keys of all that is joined to some things, through any number of joints and ropes.

    The search does not pass through a static body, unless that is one of the things.
    """
    ends = {key_of(joint): (joint.a, joint.b) for joint in document.joints}
    links = [(key, ("bodies", id)) for key, ids in ends.items() for id in ids if id is not None]
    links += [(key_of(rope), ("bodies", id)) for rope in document.fabrics for id in tied_to(rope).values()]
    neighbors: dict[Key, list[Key]] = {}
    for first, second in (*links, *document.owners.items()):
        neighbors.setdefault(first, []).append(second)
        neighbors.setdefault(second, []).append(first)
    found, waiting = set(keys), list(keys)
    for key in waiting:
        for other in neighbors.get(key, ()):
            is_ground = document.things[other].options.get("kind") == "static" and other not in document.owners
            if other not in found and not is_ground:
                found.add(other)
                waiting.append(other)
    return found - document.owners.keys()


def deleted(document: Document, keys: Collection[Key]) -> Document:
    """Return a document without some things, and without the joints on them. A rope that was tied to one is free."""
    return _only(document, document.things.keys() - with_parts(document, keys), loose_end="free")


def copied(document: Document, keys: Collection[Key]) -> Document:
    """Return a document of some things alone, with the joints and the ropes that join them to each other."""
    keys = with_parts(document, keys) | set(map(key_of, document.joints))
    ropes = (rope for rope in document.fabrics if len(ends := tied_to(rope)) == 2 and keys >= _keys(ends.values()))
    part = _only(document, keys | set(map(key_of, ropes)), loose_end="pinned")
    kept = (*LISTS.values(), "characters", "ignored")
    return Document(**{name: getattr(part, name) for name in kept})


def pasted(document: Document, part: Document) -> tuple[Document, set[Key]]:
    """Return a document with the things of another added under new ids, and the keys of those things.

    A name that is taken gets a number, except for a marker's, as many markers may share a name. A liquid or a tap
    gets the document's spacing.
    """
    counters = {name: itertools.count(new_id(document, name)) for name in LISTS.values()}
    ids = {key: next(counters[key[0]]) for key in part.things}
    taken, things = {thing.name for thing in document.things.values()}, []
    spacing = stated_spacing(document)
    for key, thing in part.things.items():
        name = thing.name if isinstance(thing, Marker) else _unused_name(thing.name, taken)
        thing = replace(thing, id=ids[key], name=name)
        taken.add(name)
        if isinstance(thing, Joint):
            thing.a, thing.b = None if thing.a is None else ids["bodies", thing.a], ids["bodies", thing.b]
        elif isinstance(thing, Fabric):
            thing.bodies, thing.joints = ([ids[n, id] for id in getattr(thing, n)] for n in ("bodies", "joints"))
            thing = with_options(thing, **{end: ids["bodies", id] for end, id in tied_to(thing).items()})
        elif spacing and (isinstance(thing, Tap) or (isinstance(thing, Liquid) and not thing.positions)):
            thing = with_options(thing, spacing=spacing)
        things.append(thing)
    characters = [replace(character, body=ids["bodies", character.body]) for character in part.characters]
    ignored = [[ids["bodies", id] for id in pair] for pair in part.ignored]
    merged = replace(document, characters=document.characters + characters, ignored=document.ignored + ignored)
    merged = with_things(merged, things)
    return merged, {key_of(thing) for thing in things} - merged.owners.keys()


def with_sprite_files(document: Document, change: Callable[[str], str]) -> Document:
    """Return a document in which the file of each sprite has been passed through a function."""
    pictured = ((body, body.sprite) for body in document.bodies if body.sprite)
    return with_things(document, [replace(b, sprite=s | {"file": change(s["file"])}) for b, s in pictured])


def path_from(folder: Path, file: Path) -> str:
    """Return how a level in a folder refers to a file: by a relative path, unless the file is on another drive."""
    return Path(os.path.relpath(file, folder) if file.drive == folder.drive else file).as_posix()


def _keys(ids: Iterable[int | None]) -> set[Key]:
    return {("bodies", id) for id in ids if id is not None}


def _only(document: Document, keys: set[Key], loose_end: str) -> Document:
    """Return a document with only some of its things, less whatever refers to a body that is not among them."""

    def untied(fabric: Fabric) -> Fabric:
        loose = [end for end, id in tied_to(fabric).items() if ("bodies", id) not in keys]
        return with_options(fabric, **dict.fromkeys(loose, loose_end)) if loose else fabric

    options = {name: v for name, v in document.options.items() if name != "follow" or ("bodies", v) in keys}
    return replace(
        document,
        options=options,
        bodies=[body for body in document.bodies if key_of(body) in keys],
        joints=[joint for joint in document.joints if keys >= {key_of(joint), *_keys((joint.a, joint.b))}],
        fabrics=[untied(fabric) for fabric in document.fabrics if key_of(fabric) in keys],
        markers=[marker for marker in document.markers if key_of(marker) in keys],
        liquids=[liquid for liquid in document.liquids if key_of(liquid) in keys],
        taps=[tap for tap in document.taps if key_of(tap) in keys],
        drains=[drain for drain in document.drains if key_of(drain) in keys],
        characters=[character for character in document.characters if ("bodies", character.body) in keys],
        ignored=[pair for pair in document.ignored if keys >= _keys(pair)],
    )


def _unused_name(name: str | None, taken: Collection[str | None]) -> str | None:
    if not name or name not in taken:
        return name
    stem = re.sub(r" \d+$", "", name)
    return next(numbered for number in itertools.count(2) if (numbered := f"{stem} {number}") not in taken)


def noun_of(thing: Thing) -> str:
    """Return the word for a kind of thing, such as "body", "hinge" or "soft body"."""
    return getattr(thing, "type", type(thing).__name__.lower()).replace("_", " ")


def is_static(body: Body | None) -> bool:
    return body is None or body.options.get("kind") == "static"
