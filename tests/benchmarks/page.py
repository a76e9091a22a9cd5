"""Writes the tables into docs/performance.md, between their markers, and draws the page's chart from them."""

import importlib.metadata
import math
import platform
import re
from pathlib import Path

from sandbox.jit import usable_cores

PAGE = Path(__file__).parents[2] / "docs" / "performance.md"
ENGINES = {"Physics Sandbox": "#d9822b", "Box2D v3 (pyb2d3)": "#5b8fd0", "pymunk, AVX2": "#9aa3b2"}
ROW, PANEL, LABELS, BARS = 46, 480, 190, 230


def machine():
    facts = Path("/proc/cpuinfo")
    models = re.findall(r"model name\s*: (.*)", facts.read_text()) if facts.exists() else []
    versions = ", ".join(f"{name} {importlib.metadata.version(name)}" for name in ("numba", "pyb2d3", "pymunk"))
    processor = f"{usable_cores()} cores of {models[0] if models else platform.processor()}"
    return f"Measured on {processor}, under {platform.system()}, with Python {platform.python_version()}, {versions}."


def block(title):
    return re.compile(rf"(?<=<!-- {title} -->\n).*?(?=<!-- end -->)", re.DOTALL)


def write(title, lines):
    text = block("machine").sub(machine() + "\n", PAGE.read_text(encoding="utf-8"), count=1)
    text = block(title).sub("\n".join(["", *lines, "", ""]), text, count=1)
    PAGE.write_text(text, encoding="utf-8")
    PAGE.with_suffix(".svg").write_text(chart(text), encoding="utf-8")


def rows(text, title):
    lines = block(title).search(text).group().replace("`", "").strip().split("\n")
    return [line.strip("| ").split(" | ") for line in lines[2:]]


def panel(left, heading, entries):
    """Yield the SVG elements of one panel of the chart.

    Each entry is a label and three figures. An entry's bars are scaled to its own largest figure.
    """
    yield f'<text x="{left + LABELS}" y="62" font-weight="bold">{heading}</text>'
    for number, (label, figures) in enumerate(entries):
        top, values = 76 + ROW * number, [float(figure.replace(",", "")) for figure in figures]
        for line, words in enumerate(label):
            middle = top + 22 + 14 * line - 7 * (len(label) - 1)
            yield f'<text x="{left + LABELS - 8}" y="{middle}" text-anchor="end">{words}</text>'
        for place, (figure, value, color) in enumerate(zip(figures, values, ENGINES.values(), strict=True)):
            x, y, width = left + LABELS, top + 12 * place, math.ceil(BARS * value / max(values))
            yield f'<rect x="{x}" y="{y}" width="{width}" height="11" fill="{color}"/>'
            yield f'<text x="{x + width + 4}" y="{y + 9}" font-size="10">{figure}</text>'


def chart(text):
    times = [(row[:1], row[1:4]) for row in rows(text, "speed")]
    errors = [(row[:2], row[2:5]) for row in rows(text, "quality") if set(row[2:5]) != {"0"}]
    parts = ['<rect width="100%" height="100%" fill="white"/>']
    for place, (engine, color) in enumerate(ENGINES.items()):
        parts.append(f'<rect x="{LABELS + 170 * place}" y="18" width="12" height="12" fill="{color}"/>')
        parts.append(f'<text x="{LABELS + 170 * place + 17}" y="28">{engine}</text>')
    parts += [*panel(0, "Milliseconds a step, on one thread", times), *panel(PANEL, "Errors; less is better", errors)]
    size = f'viewBox="0 0 {2 * PANEL} {84 + ROW * len(times)}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12" fill="#222">'
    return "\n".join([opening, *parts, "</svg>\n"])
