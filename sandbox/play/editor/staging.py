"""Making the preview of a scene's level, among the things that the scene's code makes."""

from collections.abc import Callable

from sandbox.document.builder import Builder
from sandbox.document.schema import Document
from sandbox.physics.base import errors
from sandbox.play.editor.preview import Preview
from sandbox.play.history.run import Run
from sandbox.play.runner.internals import level_of, loaded_scene, time_control_of, tuning_of
from sandbox.play.runner.runner import Runner
from sandbox.play.scene.errors import SCENE_ERRORS, SceneError, locate_error
from sandbox.play.scene.input import Input
from sandbox.play.scene.saved import saved_as_data


class _PartialRun(Run):
    """A run that keeps what the scene's hooks had made when one of them failed, and calls none after that."""

    failure: BaseException | None = None

    def _call(self, hook: Callable[[], None]) -> set[str]:
        try:
            return super()._call(hook) if self.failure is None else set()
        except SCENE_ERRORS as failure:
            self.failure = failure
            return set()


def preview_for(runner: Runner, document: Document) -> tuple[Preview, SceneError | None]:
    """Build a runner's scene once more, as it starts, and return the preview of `document` in that world.

    If the scene's code fails, return its error too. The preview then has what the code had made by that time. Raise
    ValueError if the level itself cannot be built.
    """
    time, level = time_control_of(runner), level_of(runner)
    with errors.without_warnings():
        error, file = time.load_error, time.run.program.file if time.run.program else None
        if scene_type := loaded_scene(runner):
            try:
                saved = saved_as_data(time.run.saved, lambda refused: None)
                run = _PartialRun(scene_type, tuning_of(runner).values, time.timeline.log.seed, Input(), saved)
                if run.failure is not None:
                    error = locate_error(run.failure, file)
                if builder := run.level_builder or (None if level.document else Builder(run.world, level.path.parent)):
                    return Preview(builder, document), error
            except SCENE_ERRORS as failure:
                error = locate_error(failure, file)
        return Preview.of(document, level.path.parent), error
