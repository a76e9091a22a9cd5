"""Times the calls that a game makes from Python, and a whole frame of game code, here and in pymunk.

Each engine holds 200 discs in a box. The engines take turns, and each figure is the best turn in processor time.
"""

import math
import time

from sandbox import Chain, Circle, Vec2, World

HEADER = ("Call", "Ours, µs", "pymunk, µs", "Times pymunk", "Least wanted")

# Each case gives the number of calls in one turn, and the target speed-up over pymunk.
CASES = {
    "read_position": (3000, 1.5),
    "every_position": (20, 1),
    "read_angle": (3000, 1),
    "set_velocity": (3000, 1),
    "apply_force": (3000, 1),
    "apply_impulse": (3000, 1),
    "to_world": (3000, 1),
    "raycast": (500, 1),
    "add_and_remove": (200, 0.7),
    "game_frame": (30, 1.5),
}

WIDTH, RADIUS = 30.0, 0.2
CORNERS = [(0, 0), (WIDTH, 0), (WIDTH, WIDTH), (0, WIDTH)]
PLACES = [(1 + 1.4 * column, 1 + 1.4 * row) for row in range(10) for column in range(20)]
NOSE = (0.3, 0)
"""The point from which a disc looks ahead, in the disc's own frame."""
GUNS = [(1, 10), (1, 15)]
MAX_SHOTS = 60
WARM_UP_FRAMES = 200
"""The number of frames in which the discs gather into a crowd, and the shots reach their full number."""


def target_at(frame):
    """Return the point that the discs chase, which circles the middle of the box."""
    return WIDTH * (0.5 + 0.3 * math.cos(frame / 40)), WIDTH * (0.5 + 0.3 * math.sin(frame / 40))


class SandboxGame:
    """The game in this engine. It has a method for each case."""

    def __init__(self):
        self.world = World(gravity=(0, 0), sleep=False)
        self.world.threads = 1
        self.world.add_body(Chain(CORNERS, loop=True), kind="static")
        self.discs = [self.world.add_body(Circle(RADIUS), position=place, mass=1) for place in PLACES]
        self.disc, self.shots, self.frames, self.touches = self.discs[45], [], 0, 0
        self.world.step()

    def read_position(self):
        return self.disc.position

    def every_position(self):
        return [body.position for body in self.world.bodies]

    def read_angle(self):
        return self.disc.angle

    def set_velocity(self):
        self.disc.velocity = (1, 2)

    def apply_force(self):
        self.disc.apply_force((1, 2))

    def apply_impulse(self):
        self.disc.apply_impulse((1e-3, 0))

    def to_world(self):
        return self.disc.to_world(NOSE)

    def raycast(self):
        return self.world.raycast((0.5, 2), (29, 2.5))

    def add_and_remove(self):
        self.world.add_body(Circle(0.1), position=(20, 25), mass=1).remove()

    def game_frame(self):
        """Steer every disc towards the target, cast twenty rays, replace two shots, step, and count the new touches."""
        world, target = self.world, Vec2(*target_at(self.frames))
        for disc in self.discs:
            disc.apply_force((target - disc.position).normalized() * 6 - disc.velocity * 0.5)
        for disc in self.discs[:20]:
            world.raycast(disc.to_world(NOSE), target)
        for gun in GUNS:
            self.shots.append(world.add_body(Circle(0.1), position=gun, velocity=(15, 0), mass=0.1))
        while len(self.shots) > MAX_SHOTS:
            self.shots.pop(0).remove()
        world.step()
        for touch in world.events.began:
            self.touches += touch.a != touch.b
        self.frames += 1


class PymunkGame:
    """The game in pymunk, with the same methods as `SandboxGame`."""

    def __init__(self):
        import pymunk

        self.pymunk, self.space, self.filter = pymunk, pymunk.Space(), pymunk.ShapeFilter()
        self.space.collision_slop = 0.005  # pymunk's default assumes that lengths are in pixels.
        self.space.add(*(pymunk.Segment(self.space.static_body, CORNERS[k - 1], CORNERS[k], 0.1) for k in range(4)))
        self.discs = [self.add_disc(place, RADIUS, 1)[0] for place in PLACES]
        self.disc, self.shots, self.frames, self.touches = self.discs[45], [], 0, 0
        self.space.on_collision(begin=self.count_touch)
        self.space.step(1 / 60)

    def add_disc(self, position, radius, mass):
        body = self.pymunk.Body(mass, self.pymunk.moment_for_circle(mass, 0, radius))
        body.position = position
        shape = self.pymunk.Circle(body, radius)
        shape.friction = math.sqrt(0.6)
        self.space.add(body, shape)
        return body, shape

    def count_touch(self, arbiter, space, data):
        a, b = arbiter.bodies
        self.touches += a != b

    def read_position(self):
        return self.disc.position

    def every_position(self):
        return [body.position for body in self.space.bodies]

    def read_angle(self):
        return self.disc.angle

    def set_velocity(self):
        self.disc.velocity = (1, 2)

    def apply_force(self):
        self.disc.apply_force_at_local_point((1, 2))

    def apply_impulse(self):
        self.disc.apply_impulse_at_local_point((1e-3, 0))

    def to_world(self):
        return self.disc.local_to_world(NOSE)

    def raycast(self):
        return self.space.segment_query_first((0.5, 2), (29, 2.5), 0, self.filter)

    def add_and_remove(self):
        self.space.remove(*self.add_disc((20, 25), 0.1, 1))

    def game_frame(self):
        space, target = self.space, self.pymunk.Vec2d(*target_at(self.frames))
        for disc in self.discs:
            disc.force = (target - disc.position).normalized() * 6 - disc.velocity * 0.5
        for disc in self.discs[:20]:
            space.segment_query_first(disc.local_to_world(NOSE), target, 0, self.filter)
        for gun in GUNS:
            self.shots.append(self.add_disc(gun, 0.1, 0.1))
            self.shots[-1][0].velocity = (15, 0)
        while len(self.shots) > MAX_SHOTS:
            space.remove(*self.shots.pop(0))
        space.step(1 / 60)
        self.frames += 1


def turn(call, repeats):
    start = time.process_time()
    for _ in range(repeats):
        call()
    return 1e6 * (time.process_time() - start) / repeats


def best_times(calls, repeats, turns):
    """Run the calls in turns, and return the processor time of each call in its best turn, in microseconds."""
    times = [[turn(call, repeats) for call in calls] for _ in range(turns)]
    return [min(column) for column in zip(*times, strict=True)]


def shown(microseconds):
    return f"{microseconds:.3g}" if microseconds < 100 else f"{microseconds:,.0f}"


def measure(name):
    repeats, target = CASES[name]
    calls = [getattr(game(), name) for game in (SandboxGame, PymunkGame)]
    if name == "game_frame":
        best_times(calls, WARM_UP_FRAMES, turns=1)
    ours, theirs = best_times(calls, repeats, turns=9)
    yield [f"`{name}`", shown(ours), shown(theirs), f"{theirs / ours:.2f}", f"{target:g}"], theirs / ours >= target
