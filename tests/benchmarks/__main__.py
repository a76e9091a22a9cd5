"""Measures speed and quality against other engines, and also memory and start-up time. Prints Markdown tables.

    python -m tests.benchmarks                  everything, in a quarter of an hour
    python -m tests.benchmarks speed pit_10k    one part, or some workloads of it
    python -m tests.benchmarks --write          also put the tables and the chart into docs/performance.md

Exits with 1 if a target is missed. Run nothing else meanwhile.
"""

import argparse

from tests.benchmarks import (
    calls,
    compiling,
    craters,
    editor,
    edits,
    footprint,
    frames,
    growth,
    liquids,
    maps,
    overhead,
    page,
    quality,
    scale,
    sleep,
    space,
    speed,
    threads,
)

MODULES = (
    footprint,
    calls,
    overhead,
    edits,
    craters,
    speed,
    quality,
    threads,
    frames,
    editor,
    maps,
    growth,
    liquids,
    scale,
    sleep,
    space,
    compiling,
)
"""The parts, in running order. Memory is measured first, as a child process's peak includes its parent's size."""
PARTS = {module.__name__.rpartition(".")[2]: module for module in MODULES}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", nargs="?", choices=PARTS)
    parser.add_argument("names", nargs="*", help="workloads of that part")
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    if options.write and options.names:
        parser.error("--write takes whole parts")
    print(page.machine())
    missed = False
    for title in [options.part] if options.part else PARTS:
        part = PARTS[title]
        if unknown := set(options.names) - set(part.CASES):
            parser.error(f"no workload {', '.join(unknown)}; choose from {', '.join(part.CASES)}")
        lines = [f"| {' | '.join(part.HEADER)} |", f"|{'---|' * len(part.HEADER)}"]
        print("", *lines, sep="\n")
        for name in options.names or part.CASES:
            for cells, met in part.measure(name):
                lines.append(f"| {' | '.join(cells)}{'' if met else ' (missed)'} |")
                print(lines[-1], flush=True)
                missed |= not met
        if options.write:
            page.write(title, lines)
    return int(missed)


if __name__ == "__main__":
    raise SystemExit(main())
