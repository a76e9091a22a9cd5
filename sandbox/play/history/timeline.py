"""Rewinding a run. To reach a step, the timeline restores an earlier keyframe and replays the log from there."""

import contextlib
from collections.abc import Callable, Iterator

from sandbox.physics.base.errors import RemovedError
from sandbox.physics.kit.grab import anchor_on
from sandbox.physics.kit.patch_grab import patch_radius
from sandbox.play.history.actions import Action, Retune, Revise, StartGrab, Stroke
from sandbox.play.history.keyframes import MAX_PERIOD, MIN_PERIOD, Keyframe, Keyframes
from sandbox.play.history.log import Log
from sandbox.play.history.plots import Plots
from sandbox.play.history.rewind_hints import RewindChecker
from sandbox.play.history.run import Run
from sandbox.play.scene.errors import SCENE_ERRORS
from sandbox.play.scene.input import Input
from sandbox.play.scene.sounds import Sound
from sandbox.play.tools.names import name_of
from sandbox.play.tools.tools import DESTRUCTIVE

BLAMED_STEPS = 300
"""The number of steps in which any error is blamed on a deletion. Later, only a `RemovedError` or `LookupError` is."""
UNDONE = "The scene cannot do without that, so it was put back"


class Timeline:
    """A run together with its log, its keyframes and its plots, so that it can move to any recorded step.

    Exceptions from the scene's hooks pass to the caller. The run is then stale until a keyframe is restored.
    """

    def __init__(self, run: Run, log: Log, budget: Callable[[], int], hint: Callable[[str, str], None]) -> None:
        """Begin the history of a run that has just been built. `budget` returns the memory to use, in bytes."""
        run.revision = log.revision = log.revision or run.revision
        self.run, self.log, self.plots, self.times = run, log, Plots(), Plots()
        self.sounds: list[Sound] = []
        """The sounds that the scene asked for in the last step."""
        self.is_stale = False
        """Whether the run no longer matches the log, because a step failed half way or the log was rewritten."""
        self.mark = 0
        """The step at which What if starts its replays. It gets a keyframe, because it is visited often."""
        self.diverged_at: int | None = None
        """The first step at which a replay has differed from the log."""
        self.restart_asked: int | None = None
        """The first step at which a replay ignored the scene's request to restart."""
        self.hints: dict[int, str] = {}
        """The hint that came up at each step that had one."""
        self.checker = RewindChecker(run.scene, hint)
        self._budget, self._hint = budget, hint
        self._keyframes = Keyframes()
        self._keyframes.add(frame := Keyframe(run))
        self.checker.check_keyframe(frame, None)
        self._record_step()

    @property
    def size(self) -> int:
        """The memory that the history uses, in bytes."""
        return self._record_size + self._keyframes.size

    @property
    def _record_size(self) -> int:
        """The memory that the log and the plots use, in bytes."""
        return self.log.size + self.plots.size + self.times.size

    def step(self, given: Input) -> None:
        """Take a new step with this input, and discard any later recorded steps."""
        self._discard_future()
        self._revise()
        if target := self.run.grab_target_for(given):
            body, point = target
            self.do(StartGrab(name_of(self.run.scene, body), anchor_on(body, point), point, patch_radius(body)))
        self.is_stale, self.log.unfinished = True, given
        self.run.step(given)
        self.log.add_input(given)
        self._record_step()

    def step_and_forget(self, given: Input) -> None:
        """Take a new step without recording it, for a run that is never rewound. The log stays empty."""
        self.is_stale = True
        self.run.step(given)
        self.run.take_output()
        self.is_stale, self.log.first = False, self.run.steps

    def do(self, action: Action) -> None:
        """Apply an action and log it, and discard any later recorded steps.

        Raise ValueError if the action is not possible. A destructive action is tested with a dry run first. If the
        scene then fails, the action is undone, and ValueError is raised too.
        """
        if _is_destructive(action):
            with self.trial():
                if not action.apply(self.run):
                    return
                try:
                    self.run.dry_run()
                except SCENE_ERRORS:
                    raise ValueError(UNDONE) from None
        revision, self.run.revision = self.run.revision, self.run.revisions.newest
        try:
            if not action.apply(self.run):
                return
        finally:
            self.run.revision = revision
        self._discard_future()
        self._revise()
        self.log.add_action(self.run.steps, action)

    @contextlib.contextmanager
    def trial(self) -> Iterator[None]:
        """Undo whatever a `with` block does to the run."""
        before = Keyframe(self.run)
        try:
            yield
        finally:
            before.restore(self.run)

    def replays_exactly(self) -> bool:
        """Return False if a replay has diverged, or if the scene has state that rewinding cannot restore."""
        if self.checker.is_exact:
            self.checker.check_outside(self._keyframes.at_or_before(self.run.steps))
        return self.diverged_at is None and self.checker.is_exact

    def shrink(self, budget: int) -> None:
        """Discard keyframes until the history fits in `budget` bytes, if it can."""
        self._keyframes.thin(budget - self._record_size, self.run.steps, self.mark)

    def move_towards(self, step: int) -> None:
        """Make one move towards a step: restore a keyframe if that is needed or quicker, or else replay one step."""
        frame, run = self._keyframes.at_or_before(step), self.run
        restores, self.is_stale = self.is_stale or not frame.step <= run.steps + 1 <= step, True
        if restores:
            self.checker.check_outside(frame)
            frame.restore(run)
        else:
            run.step(self.log.input_at(run.steps))
        if run.wants_restart:
            self.restart_asked = self.restart_asked or run.steps
            if run.steps < self.log.end:  # At the end, the request stays for the next new step.
                run.wants_restart = False
                text = f"the scene asks to restart at step {run.steps}, but a replay goes on to its end"
                self._hint(text, "restart_in_replay")
        self._record_step(is_near_goal=step - run.steps < MAX_PERIOD)

    def rewrite_from(self, step: int) -> None:
        """Discard the results after a step at which the log has been changed, so that they are replayed."""
        self._keyframes.keep(0, step)
        self.log.drop_fingerprints_after(step)
        self.plots.cut_after(step)
        self.is_stale, self.diverged_at = True, None

    def drop_deletion(self, error: BaseException, keeps_input: bool) -> int | None:
        """If the last deletion may have caused an error, remove it from the log and return its step.

        The log then ends just before the deletion, unless `keeps_input` is set.
        """
        for step in sorted((step for step in self.log.actions if step <= self.run.steps), reverse=True):
            if self.run.steps - step > BLAMED_STEPS and not isinstance(error, RemovedError | LookupError):
                break
            if indices := [index for index, action in enumerate(self.log.actions[step]) if _is_destructive(action)]:
                actions, diverged_at = self.log.actions[step], self.diverged_at
                self.log.actions[step] = actions[: indices[-1]] + (actions[indices[-1] + 1 :] if keeps_input else ())
                if not keeps_input:
                    self.log.cut_after(step)
                self.rewrite_from(step)
                self.diverged_at = diverged_at if keeps_input else None
                return step
        return None

    def _revise(self) -> None:
        """Put the newest code in force from the present step, which must be the last in the log."""
        if self.run.revision is not (newest := self.run.revisions.newest):
            revise = Revise(newest)
            revise.apply(self.run)
            self.log.add_action(self.run.steps, revise)
            self.log.revision = self.log.revision if self.run.steps else newest

    def _discard_future(self) -> None:
        """Discard the recorded steps after the present step, because the run is about to take another course."""
        if (step := self.run.steps) < self.log.end:
            self.log.cut_after(step)
            self._keyframes.keep(0, step)
            self.plots.cut_after(step)
            self.mark = min(self.mark, step)
            self.hints = {when: hint for when, hint in self.hints.items() if when <= step}

    def _record_step(self, is_near_goal: bool = False) -> None:
        """Record the fingerprint, the plots and any keyframe of the step just reached, and apply its logged actions.

        `is_near_goal` means that the goal of a seek is near. Keyframes are then closer together, so that dragging the
        timeline there is quick.
        """
        run, step = self.run, self.run.steps
        if not self.log.check_fingerprint(step, run.world):
            self.diverged_at = step if self.diverged_at is None else min(self.diverged_at, step)
        plotted, self.sounds = run.take_output()
        for name, value in plotted.items():
            self.plots.put_one(step, name, value)
        self.times.put_one(step, "time", run.time)
        last = self._keyframes.at_or_before(step)
        if step - last.step >= (MIN_PERIOD if is_near_goal else last.period) or step == self.mark != last.step:
            self._add_keyframe()
        for action in self.log.actions.get(step, ()):
            # If the replay has diverged, the target of an action may be missing.
            with contextlib.suppress(*(() if isinstance(action, Retune) else (TypeError, ValueError))):
                action.apply(run)
        self.is_stale = False

    def _add_keyframe(self) -> None:
        """Add a keyframe for the present step, and then bring the history back within its memory budget."""
        step, budget, frame = self.run.steps, self._budget(), Keyframe(self.run)
        self.checker.check_keyframe(frame, self._keyframes.at_or_before(step))
        self._keyframes.add(frame)
        if self._record_size > budget / 2:  # After hours of play, discard the older half of the log.
            first = next(kept for kept in self._keyframes.steps if 2 * kept >= self.log.first + step)
            self.log.drop_before(first)
            self.plots.drop_before(first)
            self.times.drop_before(first)
            self._keyframes.keep(first, self.log.end)
            self.mark = max(self.mark, first)
            self.hints = {when: hint for when, hint in self.hints.items() if when >= first}
        self.shrink(budget)


def _is_destructive(action: Action) -> bool:
    return isinstance(action, Stroke) and action.tool in DESTRUCTIVE
