"""Loading a level file into a world, as a `Level`."""

import contextlib
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from sandbox.document import schema
from sandbox.document.builder import Builder
from sandbox.document.classes import naming
from sandbox.document.formats.export_json import FORMAT
from sandbox.document.formats.level_json import parse_level, read_bytes
from sandbox.document.frames import anchors_of
from sandbox.document.liquids import extremes_of
from sandbox.document.schema import Document, Key, key_of
from sandbox.document.transforms import shifted
from sandbox.physics import views
from sandbox.physics.base.errors import warn
from sandbox.physics.base.vec2 import Vec2
from sandbox.physics.bodies.body import Bodies, Body
from sandbox.physics.geometry.pictures import SPRITE_EVENT, find_file
from sandbox.physics.kit.drives import Drive, MotorDrive, Thruster
from sandbox.physics.kit.level import Level
from sandbox.physics.world import World


def add_level_file(world: World, file: Path, legend: object, tile: object, origin: Vec2, name: object = None) -> Level:
    """Add a level file, an export or another tool's map to a world. If that fails, the world is left unchanged.

    As for a sprite, a relative path is looked for beside the calling code, and then in the working folder.
    """
    with contextlib.suppress(ValueError):  # The reader words the error for a missing file.
        file = file if file.is_absolute() else find_file("a level", file, SPRITE_EVENT)
    if is_from_another_tool(file):
        from sandbox.document.importers.adding import add_map  # Most scenes never need its libraries.

        return add_map(world, file, legend, tile, origin, name)
    if legend is not None or tile != 1 or name is not None:
        raise ValueError(f"{file.name} has its own options and sizes, so it takes no legend and no tile, nor a name")
    before = world.snapshot()
    try:
        document = parse_level(read_bytes(file))
        return build_level(Builder(world, file.parent), shifted(document, origin) if any(origin) else document)
    except OSError as error:
        raise ValueError(f"cannot read the level {file}: {error.strerror}") from None
    except ValueError as error:
        world.restore(before)
        raise ValueError(f"{file.name}: {error}") from None


def is_from_another_tool(file: Path) -> bool:
    """Return True unless a file is ours. Tiled and LDtk can also save as .json, and have keys that ours never has."""
    if file.suffix.lower() != ".json":
        return True
    try:
        contents = read_bytes(file).replace(b"\0", b"")  # Without its zeros, UTF-16 can be searched too.
    except OSError:
        return False
    return f'"{FORMAT}"'.encode() not in contents and bool(re.search(rb'"(tilewidth|jsonVersion)"', contents))


class _Handles(Mapping[str, list[Any]]):
    """The handles of the things that have each key. Asking for a liquid or a tap pours those that are waiting."""

    def __init__(self, builder: Builder, members: Mapping[str, list[schema.Thing]]) -> None:
        self._builder, self._members = builder, members

    def __getitem__(self, key: str) -> list[Any]:
        builder, things = self._builder, self._members[key]
        if any(isinstance(thing, schema.Liquid | schema.Tap) for thing in things):
            builder.pour()
        found = (builder.made.get(one, builder.liquids.made.get(one)) for one in map(key_of, things))
        return [handle for handle in found if handle is not None]

    def __iter__(self) -> Iterator[str]:
        return iter(self._members)

    def __len__(self) -> int:
        return len(self._members)


def build_level(builder: Builder, document: Document, pours_later: bool = False) -> Level:
    """Add a document to a builder's world, and return the level through which a scene finds its things.

    With `pours_later`, the liquids wait until `builder.pour` is called, or until the level is asked for one of them.
    """
    builder.add_all(document)
    drives = [*drives_of(document, builder.made), *map(builder.drain, document.drains)]
    places = [*(marker.position for marker in document.markers), *extremes_of(document, builder.arguments)]
    for thing in document.pouring:
        builder.liquids.material_of(thing)  # This notes the keys that are unknown.
    if not pours_later:
        builder.pour()
    if unused := list(builder.arguments.unused):
        warn(f"the level has keys that this version does not use: {', '.join(map(repr, unused[:8]))}", "unknown_keys")
    world, made = builder.world, builder.made
    members: dict[str, list[schema.Thing]] = {}
    for thing in document.things.values():
        tag = None if key_of(thing) in document.owners else thing.options.get("tag")
        for key in dict.fromkeys(key for key in (thing.name, tag) if key and isinstance(key, str)):
            members.setdefault(key, []).append(thing)
    handles = {key: [made.get(key_of(thing)) for thing in things] for key, things in members.items()}
    return Level(
        *views.bounds_of(_bodies_among(world, made.values()), places),
        points={key: [_place_of(document, thing, made) for thing in things] for key, things in members.items()},
        bodies={key: _bodies_among(world, found) for key, found in handles.items()},
        things=_Handles(builder, members),
        drives=drives,
    )


def drives_of(document: Document, made: Mapping[Key, Any]) -> list[Drive]:
    """Return the motors and thrusters that are bound to keys."""
    drives: list[Drive] = []
    thing: Any
    for thing in (*document.joints, *document.bodies):
        options = thing.options
        if not options.get("keys") and not options.get("thruster"):
            continue
        with naming(thing):
            if isinstance(thing, schema.Joint) and options.get("keys"):
                drives.append(MotorDrive(made.get(key_of(thing)), options["keys"], options.get("brakes", False)))
            elif isinstance(thing, schema.Body) and options.get("thruster"):
                drives.append(Thruster(made[key_of(thing)], options["thruster"]))
    return drives


def _bodies_among(world: World, handles: Any) -> Bodies:
    """Return the bodies among some handles, with the particles of the fabrics among them."""
    rows: list[int] = []
    for handle in handles:
        if isinstance(handle, Body):
            rows.append(views.row_of(handle))
        elif isinstance(handle, Bodies):
            rows += views.rows_of(handle).tolist()
    return views.bodies_in_rows(world, np.array(list(dict.fromkeys(rows)), np.intp))


def _place_of(document: Document, thing: schema.Thing, made: Mapping[Key, Any]) -> Vec2:
    if isinstance(thing, schema.Fabric):
        return Vec2(*made[key_of(thing)].positions.mean(axis=0).tolist())
    if isinstance(thing, schema.Liquid) and thing.positions:
        return Vec2(*np.mean(thing.positions, axis=0).tolist())
    x, y = anchors_of(document, thing)[1] if isinstance(thing, schema.Joint) else thing.position
    return Vec2(float(x), float(y))
