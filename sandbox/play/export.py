"""Exporting the world of a running scene, as JSON or as a Python scene. The work is done in `sandbox.document`."""

from dataclasses import replace
from functools import partial

from sandbox.document.capture import capture
from sandbox.document.formats.export_json import export_data
from sandbox.document.formats.python_scene import scene_source
from sandbox.document.schema import Document, Point
from sandbox.play.files import json_text
from sandbox.play.history.recording import engine_version
from sandbox.play.runner.internals import scene_name, time_control_of
from sandbox.play.runner.runner import Runner
from sandbox.play.scene.catalog import class_name_of, title_of
from sandbox.play.scene.saved import saved_as_data
from sandbox.play.scene.scene import Scene
from sandbox.play.scene.tunables import WORLD_PREFIX
from sandbox.play.tools.names import names_of


def document_of(runner: Runner) -> Document:
    """Describe a runner's world, with its scene's names and tunables. Raise ValueError for a 3D world."""
    values = {name: value for name, value in runner.values.items() if not name.startswith(WORLD_PREFIX)}
    document = capture(runner.world, scene_name(runner), values, names_of(runner.scene))
    saved = saved_as_data(time_control_of(runner).run.saved, lambda error: document.left_out.append(str(error)))
    return replace(document, options={"saved": saved}) if saved else document


def export_json(document: Document) -> str:
    """Return the text of a JSON export. Raise ValueError if a number is not finite."""
    return json_text(export_data(document, engine_version()))


def export_python(document: Document, name: str, region: tuple[Point, Point] | None) -> str:
    """Return the source of a scene called `name` that rebuilds a document. Its camera frames `region`, if given."""
    reserved = {*dir(Scene), *Scene.__annotations__}
    return scene_source(document, title_of(document.scene), partial(class_name_of, name), reserved, region)
