"""Putting a scene's level into the world of a new run."""

from sandbox.document.builder import Builder
from sandbox.document.capture import WORLD_SETTINGS
from sandbox.document.loading import build_level
from sandbox.physics.views import dimensions_of
from sandbox.play.loading.level_file import LevelFile
from sandbox.play.loading.loader import file_of, program_of
from sandbox.play.scene.camera import framed_region
from sandbox.play.scene.errors import SceneError
from sandbox.play.scene.level_names import LevelNames
from sandbox.play.scene.scene import Scene


def level_file_of(scene_type: type[Scene]) -> LevelFile | None:
    """Return the level file of a scene's class, or None for a class that was typed at a prompt."""
    if program := program_of(scene_type):
        return program.level
    return LevelFile(file) if (file := file_of(scene_type)) else None


def load_level(scene: Scene, file: LevelFile | None) -> Builder | None:
    """Add a scene's level to its world, apply the level's settings, and return the builder that has its handles.

    The level becomes `scene.level`, unless the scene has its own use for that name. Return None if there is no level.
    Its liquids wait for `pour_level`.
    """
    if file is None or (document := file.document) is None:
        if file and file.error:
            raise file.error
        return None
    if dimensions_of(scene.world) == 3:
        raise SceneError("a level is 2D, so a 3D scene cannot have one", file.path)
    builder, options = Builder(scene.world, file.path.parent), document.options
    try:
        for name, value in builder.arguments.known(document.world, WORLD_SETTINGS).items():
            setattr(scene.world, name, value)
        level = build_level(builder, document, pours_later=True)
        if options.get("view") and not framed_region(scene.camera):
            scene.camera.frame(*options["view"])
    except (TypeError, ValueError) as error:
        raise SceneError(str(error), file.path) from None
    if options.get("follow") is not None:
        scene.camera.follow(builder.made["bodies", options["follow"]])
    if not hasattr(type(scene), "level") and vars(scene).get("level") is (scene._level and scene._level.level):
        scene.level = level
    scene._level = LevelNames(level, scene.world, builder.made)
    if program := program_of(type(scene)):
        for picture in builder.arguments.files:
            program.files_read.note(picture, is_written=False)
    return builder


def pour_level(builder: Builder, file: LevelFile) -> None:
    """Add a level's liquids. This comes after the scene's `build`, so that they go round what the code has made."""
    try:
        builder.pour()
    except ValueError as error:
        raise SceneError(str(error), file.path) from None
