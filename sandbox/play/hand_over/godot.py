"""Writing a running scene as a project for Godot 4."""

import tomllib
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from sandbox.document import schema
from sandbox.document.formats.godot.project import Project, project_of
from sandbox.document.schema import Document, Key, Options, Point
from sandbox.physics import views
from sandbox.physics.bodies.body import Body
from sandbox.physics.fabrics.fabric import Fabric
from sandbox.physics.joints.joint import Joint
from sandbox.physics.kit.level import Level
from sandbox.play.export import document_of
from sandbox.play.hand_over.art import with_art
from sandbox.play.hand_over.folder import write_folder
from sandbox.play.hand_over.keys import with_keys, with_players
from sandbox.play.hand_over.links import links_of
from sandbox.play.resources import ASSETS
from sandbox.play.runner.internals import time_control_of
from sandbox.play.runner.runner import Runner
from sandbox.play.scene.camera import follow_settings
from sandbox.play.scene.scene import Scene, tunables_of

HOOKS = {
    "tune": "the scene's tune(), except where it copies a tunable to a character, a mass, a drag or a motor",
    "update": "the scene's rules in update(), except for keys that work a motor while they are held",
    "draw": "what the scene's draw() adds to the picture, except for a background",
}
"""What is lost with each method that a scene overrides."""
MAX_MARKERS = 100
"""The most places that one key of a level may have, and still get a marker for each."""


class Outcome(NamedTuple):
    """What an export has not done."""

    left_out: list[str]  # A description of each thing that could not be carried.
    kept: list[str]  # The paths of the files that the user has edited, which were left as they are.


def export_godot(runner: Runner, folder: Path, view: tuple[Point, Point]) -> Outcome:
    """Write a project whose camera frames the corners `view`. Raise ValueError if a file would be overwritten."""
    project = godot_project(runner, view)
    return Outcome(project.left_out, write_folder(folder, project.files))


def godot_project(runner: Runner, view: tuple[Point, Point]) -> Project:
    """Return the files of a runner's project. Raise ValueError for a 3D world."""
    document, scene = document_of(runner), runner.scene
    levels = [scene._level.level] if scene._level else []
    levels += [value for value in vars(scene).values() if isinstance(value, Level) and value not in levels]
    levels = [level for level in levels if all(views.belongs_to(one, scene.world) for one in level._bodies.values())]
    document = with_keys(
        _with_names(document, scene, levels), runner, (one for level in levels for one in level._drives)
    )
    document, links = with_players(document, runner), links_of(time_control_of(runner).timeline)
    lost = [text for hook, text in HOOKS.items() if getattr(type(scene), hook) is not getattr(Scene, hook)]
    target, offset, bounds = follow_settings(scene.camera)
    targets = [body for body in ([target] if isinstance(target, Body) else target or ()) if body.alive]
    lost += ["the camera's zooming to several bodies: it follows the first"] * (len(targets) > 1)
    camera: Options = {"view": view, "follow_offset": offset, "follow_within": bounds}
    camera |= {"follow": views.generation_of(targets[0])} if targets else {}
    document = replace(document, options=document.options | camera, left_out=lost + document.left_out)
    document, art = with_art(document, scene.world, "horizon" in (colors := _colors_of(runner)))
    return project_of(document, colors, tunables_of(type(scene)), links, art)


def _colors_of(runner: Runner) -> Options:
    """Return the theme's colours. If the scene draws a background, `sky` is its top and `horizon` is its bottom."""
    theme = tomllib.loads((ASSETS / "theme.toml").read_text(encoding="utf-8"))
    colors: Options = theme["world"] | {"accent": theme["interface"]["accent"]}
    for command in time_control_of(runner).draw():
        if command.kind == "background":
            colors |= {
                "sky": f"#{(command.color or 0) & 0xFFFFFF:06x}",
                "horizon": f"#{(command.bottom or 0) & 0xFFFFFF:06x}",
            }
    return colors


def _with_names(document: Document, scene: Scene, levels: list[Level]) -> Document:
    """Return a document with the names of its fabrics, and the names and markers of levels.

    An attribute of the scene wins over a level's names, and among those the one that the fewest things share.
    """
    names: dict[Key | None, str] = {}
    markers, left_out = list[schema.Marker](), list(document.left_out)
    for level in levels:
        for name, things in sorted(level._things.items(), key=lambda item: -len(item[1])):
            keys = [key for thing in things if (key := _key_of(thing, scene)) in document.things]
            names |= {key: name for key in keys if _tag_of(document, key) != name}
            places = () if len(things) else level.points(name)
            if len(places) > MAX_MARKERS:
                left_out.append(f'the {len(places):,} places of "{name}", which are too many for markers')
                continue
            markers += [schema.Marker(len(markers) + k, name, place) for k, place in enumerate(places, 1)]
    names |= {_key_of(value, scene): name for name, value in vars(scene).items() if isinstance(value, Fabric)}
    lists: Any = {
        kind: [replace(thing, name=thing.name or names.get((kind, thing.id))) for thing in getattr(document, kind)]
        for kind in ("bodies", "joints", "fabrics")
    }
    return replace(document, markers=markers, left_out=left_out, **lists)


def _key_of(thing: Any, scene: Scene) -> Any:
    """Return the key that a handle has in a capture of a scene's world, or None if it is not in that world."""
    if isinstance(thing, Fabric) and views.belongs_to(thing, scene.world):
        return next((("fabrics", views.generation_of(body)) for body in thing if body.alive), None)
    if isinstance(thing, Body | Joint) and views.belongs_to(thing, scene.world) and thing.alive:
        return "bodies" if isinstance(thing, Body) else "joints", views.generation_of(thing)
    return None


def _tag_of(document: Document, key: Key) -> Any:
    """Return the tag of a thing. A fabric has the id of its first particle, and takes that particle's tag."""
    return document.things[("bodies", key[1]) if key[0] == "fabrics" else key].options.get("tag")
