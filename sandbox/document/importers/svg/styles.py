"""The cascade of an SVG file's styles, and its colours."""

import re
from xml.etree.ElementTree import Element

import numpy as np
from svgelements import Color

from sandbox.document.importers.reading import Source, number

Style = dict[str, str]

INHERITED = ("fill", "fill-opacity", "fill-rule", "color", "visibility")
"""The properties that matter here, and that an element takes from its parent."""
OWN: tuple[str, ...] = ("display", "opacity", "transform", "transform-origin", "transform-box", "clip-path", "mask")
OWN += ("stop-color", "stop-opacity")
INITIAL: Style = {"fill": "black", "color": "black"}
MAX_GRADIENT_LINKS = 8


def name_of(element: Element) -> str:
    """Return an element's tag without the namespace of SVG. An element of any other namespace keeps its own."""
    return element.tag.removeprefix("http://www.w3.org/2000/svg ")


def link_of(element: Element) -> str:
    return element.get("href") or element.get("http://www.w3.org/1999/xlink href") or ""


class Styles:
    """The style sheets of one file, and its elements by their ids."""

    def __init__(self, source: Source, root: Element) -> None:
        self._source = source
        self.ids = {id: element for element in reversed(list(root.iter())) if (id := element.get("id"))}
        self._rules: dict[str, list[tuple[tuple[int, ...], set[str], Style]]] = {}
        sheets = "\n".join(element.text or "" for element in root.iter() if name_of(element) == "style")
        for order, rule in enumerate(re.sub(r"/\*.*?(\*/|\Z)", "", sheets, flags=re.DOTALL).split("}")):
            selectors, _, body = rule.rpartition("{")
            for selector in selectors.split(",") if (style := _declared(body)) else ():
                self._add_rule(selector.strip(), order, style)

    def _add_rule(self, selector: str, order: int, style: Style) -> None:
        parts = re.findall(r"[#.]?[\w-]+|\*", selector)
        if not parts or "".join(parts) != selector:
            message = "a style rule is ignored ({}); save with presentation attributes or inline styles"
            self._source.note_unsupported(message, f'"{selector[:40]}"')
            return
        rank = (selector.count("#"), selector.count("."), selector[0] not in "#.*", order)
        self._rules.setdefault(parts[-1], []).append((rank, set(parts), style))

    def of(self, element: Element, parent: Style) -> Style:
        """Return an element's style, given that of its parent."""
        marks = {"*", name_of(element), f"#{element.get('id')}", *(f".{n}" for n in element.get("class", "").split())}
        own = {name: value.strip() for name, value in element.items() if name in INHERITED or name in OWN}
        for _, parts, style in sorted((r for mark in marks for r in self._rules.get(mark, ())), key=lambda r: r[0]):
            own |= style if parts <= marks else {}
        own |= _declared(element.get("style", ""))
        inherited = {name: parent[name] for name in INHERITED if name in parent}
        return inherited | {name: value for name, value in own.items() if value not in ("inherit", "")}

    def fill_of(self, style: Style, opacity: float) -> str | None:
        """Return the colour of a fill, or None if it has none. A gradient gives the mean of its colours."""
        if (paint := style["fill"]).lower() == "none":
            return None
        if link := re.match(r"""url\(\s*["']?#([^"')\s]*)""", paint):
            if not (stops := self._stops_of(link[1])):
                self._source.note_unsupported(
                    "patterns are not imported ({}); fill with a colour or a gradient", f'"{link[1]}"'
                )
                return None
            colors = [_channels(s.get("stop-color", "black"), s, fraction(s, "stop-opacity")) for s in stops]
        else:
            colors = [_channels(paint, style, 1.0)]
        channels = np.mean(colors, axis=0) * (1, 1, 1, opacity * fraction(style, "fill-opacity"))
        written = bytes(np.rint(channels).astype(np.uint8)).hex()
        return f"#{written[:6]}{written[6:].removeprefix('ff')}"

    def _stops_of(self, id: str) -> list[Style]:
        for _ in range(MAX_GRADIENT_LINKS):
            if (gradient := self.ids.get(id)) is None:
                break
            if stops := [self.of(stop, INITIAL) for stop in gradient[:64] if name_of(stop) == "stop"]:
                return stops
            id = link_of(gradient)[1:]
        return []


def fraction(style: Style, name: str) -> float:
    """Return an opacity, which may be written as a percentage."""
    written = style.get(name, "1")
    return min(max(number(name, written.removesuffix("%")) / (100 if written.endswith("%") else 1), 0.0), 1.0)


def _declared(body: str) -> Style:
    pairs = (declaration.partition(":") for declaration in body.split(";"))
    style = {name.strip().lower(): value.replace("!important", "").strip() for name, _, value in pairs}
    return {name: value for name, value in style.items() if name in INHERITED or name in OWN}


def _channels(paint: str, style: Style, opacity: float) -> tuple[float, ...]:
    paint = style["color"] if paint.lower() == "currentcolor" else paint
    color = Color(paint.partition(" icc-color")[0])
    return (0, 0, 0, 0) if color.value is None else (color.red, color.green, color.blue, color.alpha * opacity)
