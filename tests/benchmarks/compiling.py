"""Measures how long each kernel takes to compile, in one process.

A helper function's time counts towards the first kernel that uses it.
"""

import time

import sandbox.render.picture  # noqa: F401 (it has kernels too)
from sandbox.jit.kernels import KERNELS

HEADER = ("Part", "Kernel", "Seconds")
CASES = ("2d", "swarm", "character", "3d")


def part_of(kernel):
    return next((group for group in ("swarm", "character", "3d") if group in kernel.groups), "2d")


def measure(name):
    from sandbox.jit.backend import compile_kernel

    seconds = {}
    for kernel in [kernel for kernel in KERNELS.values() if part_of(kernel) == name]:
        start = time.perf_counter()
        compile_kernel(kernel)
        seconds[kernel.name] = time.perf_counter() - start
    seconds[f"all {len(seconds)}"] = sum(seconds.values())
    for label in sorted(seconds, key=seconds.get, reverse=True):
        yield [name, label, f"{seconds[label]:.2f}"], True
