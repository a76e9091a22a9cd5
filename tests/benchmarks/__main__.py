"""Measures speed and quality beside the peers, and memory and start-up. Prints Markdown tables.

    python -m tests.benchmarks                  everything, in a few minutes
    python -m tests.benchmarks speed pit_10k    one part, or some workloads of it

Exits with 1 if a target is missed. Run nothing else meanwhile.
"""

import argparse
import importlib.metadata
import os
import platform

from tests.benchmarks import footprint, frames, growth, quality, scale, sleep, space, speed, threads

PARTS = {
    "footprint": footprint,
    "speed": speed,
    "threads": threads,
    "frames": frames,
    "growth": growth,
    "scale": scale,
    "sleep": sleep,
    "quality": quality,
    "space": space,
}
"""Memory is measured first, as a child's peak includes the size of the parent that started it."""


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", nargs="?", choices=PARTS)
    parser.add_argument("names", nargs="*", help="workloads of that part")
    options = parser.parse_args()
    versions = [f"{name} {importlib.metadata.version(name)}" for name in ("numba", "pymunk", "pyb2d3")]
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}, {', '.join(versions)}")
    missed = False
    for part in [PARTS[options.part]] if options.part else PARTS.values():
        if unknown := set(options.names) - set(part.CASES):
            parser.error(f"no workload {', '.join(unknown)}; choose from {', '.join(part.CASES)}")
        print(f"\n| {' | '.join(part.HEADER)} |\n|{'---|' * len(part.HEADER)}")
        for name in options.names or part.CASES:
            for cells, met in part.measure(name):
                print(f"| {' | '.join(cells)}{'' if met else ' (missed)'} |", flush=True)
                missed |= not met
    return int(missed)


if __name__ == "__main__":
    raise SystemExit(main())
