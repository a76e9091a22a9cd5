"""Times a whole step of a bundled scene against the bare step of its world.

The difference is what the scene's rules, the calls that they make, and the `Runner` add.
"""

from sandbox import Input, Runner
from tests.benchmarks.calls import best_times, shown

HEADER = ("Scene", "Driven by", "Whole step, µs", "World's step, µs", "Ratio", "Most wanted")
BALANCING_GAINS = (0.13, 0.2, -2, -0.6)
"""The weights of the observations in an action that keeps the pole of `cart_pole` upright."""


def in_runner(name):
    """Return a scene's world, and a function that takes a step of the scene with the Right key held down."""
    runner, right = Runner(name), Input(keys=["right"])
    for _ in range(30):
        runner.step(right)
    return runner.world, lambda: runner.step(right)


def in_environment(name):
    """Return an environment's world, and a function that chooses an action and takes a step with it."""
    from sandbox.gym import SceneEnv

    environment = SceneEnv(name)
    observation, _ = environment.reset(seed=0)

    def balance():
        nonlocal observation
        observation = environment.step([observation @ BALANCING_GAINS])[0]

    return environment.scene.world, balance


# Each case gives what drives the scene, the function that starts it, the steps in a turn, the turns, and the target.
CASES = {
    "platformer": ("`Runner`", in_runner, 20, 5, 2),
    "hill_climb": ("`Runner`", in_runner, 20, 5, 3),
    "cart_pole": ("`SceneEnv`", in_environment, 100, 9, 2.5),
}


def measure(name):
    driver, start, steps, turns, target = CASES[name]
    world, step = start(name)
    fork = world.fork()
    fork.sleep = False
    whole, bare = best_times([step, fork.step], steps, turns)
    yield [f"`{name}`", driver, shown(whole), shown(bare), f"{whole / bare:.2f}", f"{target:g}"], whole / bare <= target
