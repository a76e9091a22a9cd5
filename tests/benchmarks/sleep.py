"""Times a settled pile asleep against the same pile awake. A ball bounces beside it, to give the step some work."""

from sandbox import Circle
from tests.benchmarks import speed

HEADER = ("Workload", "Asleep after, s", "Asleep, ms", "Awake, ms", "Share", "Target")
CASES = ("pyramid_100",)


def measure(name):
    asleep, awake = (speed.CASES[name][0]() for _ in range(2))
    awake.sleep, awake.threads, asleep.threads = False, 1, 1
    while asleep.bodies.awake.any() and asleep.time < 60:
        asleep.step()
        awake.step()
    settled = asleep.time
    for world in (asleep, awake):
        world.add_body(Circle(0.5), position=(-100, 5), restitution=1)
    times = speed.race([asleep, awake], 20)
    share = times[0] / times[1]
    yield [f"`{name}`", f"{settled:.1f}", *(f"{1e3 * time:.3g}" for time in times), f"{share:.3f}", "0.1"], share < 0.1
