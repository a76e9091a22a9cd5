"""Times a dam break against LiquidFun, and measures how true a liquid is in tanks too large for the tests."""

import functools
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np

from sandbox import Box, Vec2
from sandbox.render.base.view import View
from sandbox.render.picture import Picture
from tests import setups, tanks
from tests.benchmarks.growth import megabytes
from tests.benchmarks.speed import race
from tests.tanks import seconds

HEADER = ("Measure", "Ours", "Against", "Ratio", "Target")
STEPS, ROUNDS = 600, 3


def at_most(label, value, most, against="", ratio=None):
    cells = [label, f"{value:.3g}", against, "" if ratio is None else f"{ratio:.2f}", f"at most {most:g}"]
    return cells, (value if ratio is None else ratio) <= most


def liquidfun():
    """Return the milliseconds of LiquidFun's step, or None if Node or the package is missing."""
    command = ["node", Path(__file__).with_name("liquidfun.cjs"), str(STEPS)]
    result = shutil.which("node") and subprocess.run(command, capture_output=True, text=True, check=False)
    return float(result.stdout.split()[0]) if result and not result.returncode else None


def dam(scale=1, threads=1):
    world, _ = tanks.dam_break(scale)
    world.threads = threads
    return setups.run(world, 1)


def dam_break():
    ours, theirs = [], []
    for _ in range(ROUNDS):
        world, start = dam(), time.perf_counter()
        setups.run(world, STEPS)
        ours.append(1e3 * (time.perf_counter() - start) / STEPS)
        theirs.append(liquidfun())
    if None in theirs:
        yield ["Dam break: step, ms", f"{min(ours):.3g}", "LiquidFun is not installed", "", "at most 0.75"], True
    else:
        yield at_most("Dam break: step, ms", min(ours), 0.75, f"LiquidFun: {min(theirs):.3g}", min(ours) / min(theirs))


def threads():
    worlds = [dam(threads=count) for count in (1, 2)]
    one, two = 1e3 * race(worlds, STEPS // 10)
    assert worlds[0].state_hash() == worlds[1].state_hash()
    yield (
        ["On two threads: step, ms", f"{two:.3g}", f"One: {one:.3g}", f"{one / two:.2f}", "at least 1.4"],
        one / two >= 1.4,
    )


def growth():
    """Compare the dam break with ten of them side by side, so that both have the same flow."""
    large, water = tanks.dam_break()
    for k in range(1, 10):
        large.add_body(*large.bodies[0].shapes, position=(17 * k, 0), kind="static")
        water.fill(Box(5, 5), position=(17 * k + 2.5, 2.5))
    worlds, large.threads = [setups.run(large, 1), dam()], 1
    times = 1e3 * race(worlds, 20)
    for label, (many, few), most in (("step, ms", times, 13), ("memory, MB", map(megabytes, worlds), 10)):
        yield at_most(f"100,000 particles: {label}", many, most, f"10,000: {few:.3g}", many / few)


def drawing():
    world, picture, view = seconds(dam(), 2), Picture(), View((1280, 720), Vec2(6.25, 3.5), 100)
    dry, times = world.fork(), []
    dry.liquids[0].remove()
    for each in [world, dry] * 30:
        picture.clear(view)
        start = time.perf_counter()
        picture.world(each, 1.0, 0)
        times.append(1e3 * (time.perf_counter() - start))
    yield at_most("Drawing it at 1280 by 720, ms", np.median(times[::2]) - np.median(times[1::2]), 0.7)


def still(depth, substeps, most):
    world, water = tanks.tank(5, depth, substeps=substeps)
    seconds(world, 10)
    yield at_most(
        f"Still, {depth} m deep, {substeps} substeps: compression, %", 100 * tanks.compression(water, 5), most
    )
    if (depth, substeps) == (2, 8):
        yield at_most("Its mean speed after 10 s, m/s", tanks.rms_speed(water), 0.05)
        yield at_most("Its mean speed after 30 s, m/s", seconds(world, 20) and tanks.rms_speed(water), 0.02)


def floating():
    for density in (100, 500, 900):
        world, water = tanks.tank(5, 1.5)
        box = world.add_body(Box(2, 0.5), position=(2.5, 1.76), density=density)
        error = tanks.draught(world, water, box, 0.25) / 0.5 - density / tanks.WATER
        yield at_most(f"Box of density {density}: error in the sunk share", abs(error), 0.04)
    for density in (100, 20):
        world, water = tanks.tank(7, 1.2)
        raft = world.add_body(Box(3, 0.5), position=(3.5, 1.46), density=density)
        world.add_body(Box(0.6, 0.6), position=(3.5, 2.01), mass=600)
        error = tanks.draught(world, water, raft, 0.25, 10, 15) - (600 + raft.mass) / (3 * tanks.WATER)
        yield at_most(f"Raft of density {density} under 600 kg: error in draught, cm", 100 * abs(error), 2)
    world, _ = tanks.tank(5, 1.5)
    box = world.add_body(Box(2, 0.5), position=(2.5, 1.76), density=2000)
    while box.position.y > 0.35 and world.time < 20:
        world.step()
    yield at_most("Box of density 2000: time to sink 1.4 m, s", world.time, 2.5)


STILL = {(2, 8): 1.7, (5, 8): 3.8, (2, 16): 0.5, (5, 16): 1.0}
"""The maximum compression of a tank in per cent, by its depth in metres and its substeps."""
CASES = {case.__name__: case for case in (dam_break, threads, growth, drawing, floating)}
CASES |= {f"still_{a}_{b}": functools.partial(still, a, b, most) for (a, b), most in STILL.items()}


def measure(name):
    return CASES[name]()
