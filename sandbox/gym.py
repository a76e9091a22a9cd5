"""A Gymnasium environment that wraps a scene. `docs/control.md` says what the scene has to define."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sandbox.physics.base import checks
from sandbox.play.runner.internals import restart_with, time_control_of
from sandbox.play.runner.runner import NO_INPUT, Runner
from sandbox.play.scene.scene import Scene

try:
    import gymnasium
except ModuleNotFoundError:
    raise ModuleNotFoundError('sandbox.gym needs Gymnasium: pip install "physics-sandbox[gym]"') from None

__all__ = ["SceneEnv"]

NAME = "sandbox/Scene-v0"
REQUIRED = ("actions", "observe", "act", "reward")
"""The attributes that a scene needs in order to be an environment."""
BOUND = 1e15
"""The bound that the observation space declares for the magnitude of each value."""
MAX_PLAIN_NUMBERS = 32
"""The length above which NumPy checks an action or an observation faster than a loop does."""

Observation = NDArray[np.float32]


class SceneEnv(gymnasium.Env[Observation, Any]):
    """A Gymnasium environment that runs a scene, for reinforcement learning.

    One step of the environment is `repeat` steps of the scene, all with the same action. Its reward is the sum of their
    rewards. `values` sets the scene's tunables, and `size` is the size of the rendered picture, in pixels. If the scene
    fails, `SceneError` is raised.

    `action_space`, `observation_space`, `render_mode`, `metadata` and `spec` are as Gymnasium defines them.
    """

    metadata: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": 60}  # noqa: RUF012

    def __init__(
        self,
        scene: str | Path | type[Scene],
        *,
        values: Mapping[str, Any] | None = None,
        repeat: int = 1,
        render_mode: str | None = None,
        size: tuple[int, int] = (640, 360),
    ) -> None:
        self._repeat = checks.integer("repeat", repeat, 1, 10_000)
        self._size = (checks.integer("width", size[0], 16, 8192), checks.integer("height", size[1], 16, 8192))
        self.render_mode = render_mode and checks.choice("render_mode", render_mode, self.metadata["render_modes"])
        self._runner = Runner(scene, values=values, memory=8)
        self._time = time_control_of(self._runner)
        self._time.keeps_history = False  # Nothing can rewind an environment.
        self._renderer: Any = None
        self._raise_scene_error()
        if missing := [name for name in REQUIRED if not hasattr(self.scene, name)]:
            raise TypeError(f"to be an environment, {type(self.scene).__name__} needs to define {', '.join(missing)}")
        self.action_space = _space_of(self.scene.actions)
        self.observation_space = gymnasium.spaces.Box(-BOUND, BOUND, self._observe().shape, np.float32)
        self.metadata = self.metadata | {"render_fps": 1 / (self._runner.world.dt * self._repeat)}
        given = {"scene": scene, "values": values, "repeat": repeat, "render_mode": render_mode, "size": size}
        self.spec = gymnasium.envs.registration.EnvSpec(NAME, f"{__name__}:SceneEnv", kwargs=given)

    @property
    def scene(self) -> Any:
        """The running scene. Each `reset` creates a new scene object."""
        return self._time.timeline.run.scene

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Rebuild the scene with a new seed for its `rng`, and return (observation, info).

        `options` sets tunables. Each value lasts through later resets, until one of them gives it another value. The
        scene's `saved` starts empty, so that no episode depends on the episodes before it.
        """
        super().reset(seed=seed)
        restart_with(self._runner, int(self.np_random.integers(2**63)), options or {})
        self._raise_scene_error()
        return self._observe(), {}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Apply an action, and return (observation, reward, terminated, truncated, info).

        The episode terminates when the scene's `finished` returns True, or when the scene asks to restart.
        """
        time, reward, is_over = self._time, 0.0, False
        scene: Any = time.timeline.run.scene
        scene.has_agent, action = True, self._validate_action(action)
        for _ in range(self._repeat):
            scene.act(action)
            time.step(NO_INPUT)
            self._raise_scene_error()
            reward += checks.number("the reward", float(scene.reward()))
            has_restarted = time.timeline.run.scene is not scene
            if is_over := has_restarted or (hasattr(scene, "finished") and bool(scene.finished())):
                break
        return self._observe(scene), reward, is_over, False, {}

    def render(self) -> Any:
        """Return the picture as a byte array of shape (height, width, 3), or None if `render_mode` is None."""
        if self.render_mode is None:
            return None
        # The import is late, because training does not need pygame.
        from sandbox.render.still import OffscreenRenderer, pixels_of

        self._renderer = self._renderer or OffscreenRenderer(self._size, ())
        return pixels_of(self._renderer.shoot(self._runner))

    def _validate_action(self, action: Any) -> Any:
        """Validate an action, and return it in the form that the scene takes. Clip continuous values to their range."""
        space = self.action_space
        if isinstance(space, gymnasium.spaces.Discrete):
            choice = action if type(action) is int else np.asarray(action).item()
            return checks.integer("action", choice, 0, int(space.n) - 1)
        assert isinstance(space, gymnasium.spaces.Box)
        lows, highs = space.low.tolist(), space.high.tolist()
        if (numbers := _plain_numbers(action)) and len(numbers) == len(lows):
            return np.array([*map(min, map(max, numbers, lows), highs)])
        given = np.atleast_1d(checks.array("action", action))
        if given.shape != space.shape:
            raise ValueError(f"action must have the shape {space.shape}, got {checks.shown(action)}")
        return given.clip(space.low, space.high)

    def _observe(self, scene: Any = None) -> Observation:
        seen = (scene or self.scene).observe()
        if not _plain_numbers(seen):
            seen = np.atleast_1d(checks.array("the observation", seen))
        return np.array(seen, np.float32)

    def _raise_scene_error(self) -> None:
        if error := self._runner.error:
            raise error


def _plain_numbers(value: Any) -> Sequence[float] | None:
    """Return a short, flat sequence of floats within `BOUND` as a list or a tuple. Return None for anything else.

    For so few numbers, a loop checks and clips several times faster than NumPy does.
    """
    if type(value) is np.ndarray and value.size <= MAX_PLAIN_NUMBERS and value.dtype.kind == "f":
        value = value.tolist()
    if not isinstance(value, (list, tuple)) or len(value) > MAX_PLAIN_NUMBERS:
        return None
    for number in value:
        if not isinstance(number, float) or not -BOUND <= number <= BOUND:
            return None
    return value


def _space_of(actions: Any) -> gymnasium.Space[Any]:
    """Return the action space for a scene's `actions`: a number of choices, or a list of (low, high) ranges."""
    if isinstance(actions, int):
        return gymnasium.spaces.Discrete(checks.integer("actions", actions, 1, 2**31))
    ranges = checks.array("actions", actions).astype(np.float32)
    if ranges.ndim != 2 or ranges.shape[1] != 2 or (ranges[:, 0] >= ranges[:, 1]).any():
        raise ValueError(f"actions must be a number of choices, or a list of (low, high); got {checks.shown(actions)}")
    return gymnasium.spaces.Box(ranges[:, 0], ranges[:, 1], dtype=np.float32)


gymnasium.register(NAME, f"{__name__}:SceneEnv", max_episode_steps=1000)
