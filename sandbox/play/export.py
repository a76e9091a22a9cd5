"""Exporting the world of a running scene, as JSON or as a Python scene. The work is done in `sandbox.document`."""

import contextlib
import itertools
import os
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from sandbox.document.capture import capture
from sandbox.document.formats.export_json import export_data
from sandbox.document.formats.python_scene import scene_source
from sandbox.document.schema import Document, Point, key_of
from sandbox.physics.liquids.liquid import Liquid
from sandbox.play.files import json_text, replacing, write_text
from sandbox.play.history.recording import engine_version
from sandbox.play.loading.catalog import class_name_of, title_of
from sandbox.play.runner.internals import scene_name, time_control_of
from sandbox.play.runner.runner import Runner
from sandbox.play.scene.saved import saved_as_data
from sandbox.play.scene.scene import Scene
from sandbox.play.scene.tunables import WORLD_PREFIX
from sandbox.play.tools.names import names_of

SPRITE_FOLDER = "sprites"
"""The folder beside an export into which its pictures are copied."""


def document_of(runner: Runner) -> Document:
    """Describe a runner's world, with its scene's names, tunables and drains. Raise ValueError for a 3D world."""
    values = {name: value for name, value in runner.values.items() if not name.startswith(WORLD_PREFIX)}
    run, names = time_control_of(runner).run, dict[Any, str]()
    level = run.document or Document()
    poured = run.level_builder.liquids.made if run.level_builder else {}
    names |= {poured[key_of(liquid)]: liquid.name for liquid in level.liquids if liquid.name and poured}
    names |= {value: name for name, value in vars(runner.scene).items() if isinstance(value, Liquid)}
    document = capture(runner.world, scene_name(runner), values, names | names_of(runner.scene))
    document = replace(document, drains=level.drains)
    saved = saved_as_data(run.saved, lambda error: document.left_out.append(str(error)))
    return replace(document, options={"saved": saved}) if saved else document


def export_json(document: Document) -> str:
    """Return the text of a JSON export. Raise ValueError if a number is not finite."""
    return json_text(export_data(document, engine_version()))


def export_python(document: Document, name: str, region: tuple[Point, Point] | None) -> str:
    """Return the source of a scene called `name` that rebuilds a document. Its camera frames `region`, if given."""
    reserved = {*dir(Scene), *Scene.__annotations__}
    return scene_source(document, title_of(document.scene), partial(class_name_of, name), reserved, region)


def write_export(file: Path, document: Document, text_of: Callable[[Document], str]) -> None:
    """Write `text_of` a document to a file, in a form that works wherever the file's folder is moved.

    Each picture that is outside that folder is copied into it. A pipe or a device has no folder, and gets no copies.
    """
    if file.exists() and not file.is_file():
        write_text(file, text_of(with_relative_sprites(document)))
        return
    folder = file.resolve().parent
    write_text(file, text_of(_with_sprites(document, lambda picture: _copy_in(folder, picture).relative_to(folder))))


def with_relative_sprites(document: Document) -> Document:
    """Return a document whose pictures are named by their paths from the working folder."""

    def relative(picture: Path) -> Path:
        with contextlib.suppress(ValueError):  # On Windows, no relative path leads to another drive.
            return Path(os.path.relpath(picture))
        return picture

    return _with_sprites(document, relative)


def _with_sprites(document: Document, moved: Callable[[Path], Path]) -> Document:
    """Return a document in which each sprite has the file that `moved` returns for its present one."""
    path_of = cache(lambda file: moved(Path(file)).as_posix())
    bodies = [
        replace(body, sprite=body.sprite | {"file": path_of(body.sprite["file"])}) if body.sprite else body
        for body in document.bodies
    ]
    return replace(document, bodies=bodies)


def _copy_in(folder: Path, picture: Path) -> Path:
    """Return the path of a picture within a folder, after copying it there if need be. No file is overwritten."""
    if picture.is_relative_to(folder):
        return picture
    try:
        contents = picture.read_bytes()
    except OSError as error:
        raise ValueError(f"cannot read the picture {picture}: {error.strerror}") from None
    names = itertools.chain([picture.name], (f"{picture.stem}_{k}{picture.suffix}" for k in itertools.count(2)))
    paths = (folder / SPRITE_FOLDER / name for name in names)
    copy = next(
        path for path in paths if not os.path.lexists(path) or (path.is_file() and path.read_bytes() == contents)
    )
    if not copy.exists():
        with replacing(copy) as temporary:
            temporary.write_bytes(contents)
    return copy
