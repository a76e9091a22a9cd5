"""Reading the shapes of an SVG file, such as Inkscape saves.

The tree is walked here, and svgelements parses the paths, transforms and colours. Its own walk has no limit on `use`,
and keeps hidden shapes and the contents of masks.
"""

from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import numpy as np
import shapely

from sandbox.document.importers.figures import outline_of
from sandbox.document.importers.model import Item, Layer, Map, Matrix, Pair, Part, transform
from sandbox.document.importers.reading import MAX_NESTING, Source, inside, keys_among
from sandbox.document.importers.svg.shapes import SHAPES, Outlines, lengths, transform_of, view_box, viewport_transform
from sandbox.document.importers.svg.styles import INITIAL, Style, Styles, fraction, link_of, name_of

UNIT = 100
"""The number of pixels that `tile` metres stand for."""
INKSCAPE = "http://www.inkscape.org/namespaces/inkscape"
LABELS = (f"{INKSCAPE} label", "data-name", "http://www.serif.com/ id")
"""The attributes in which Inkscape, Illustrator and Affinity keep the name that the user gave."""
GROUPS = ("svg", "g", "a", "switch", "use")
UNSUPPORTED = {
    **dict.fromkeys(("text", "flowRoot"), "text is not imported ({}); turn it into paths with Path > Object to Path"),
    "image": "pictures are not imported ({}); draw them with canvas.image, or trace them with Path > Trace Bitmap",
    "foreignObject": "HTML is not imported ({}); draw it with paths",
}
"""The hint for each element that shows something, but has no outline."""
DEFAULT_VIEWPORT = (300.0, 150.0)


class Context(NamedTuple):
    """What an element takes from the elements around it."""

    style: Style
    matrix: Matrix
    viewport: Pair
    keys: tuple[str, ...] = ()
    opacity: float = 1.0
    is_visible: bool = True
    is_clone: bool = False  # It is a copy of something that shows elsewhere, and whose ids stay the original's.
    depth: int = 0


def read_svg(source: Source, root: Any, tile: float) -> Map:
    """Return the page whose file holds `root`. Curves are flattened finely enough for a scale of `tile`."""
    if not isinstance(root, Element) or name_of(root) != "svg":
        raise ValueError("it is not an SVG drawing")
    size, reader = _page_size(root), _Reader(source, root, tile / UNIT)
    reader.walk(root, Context(INITIAL, transform(), size or DEFAULT_VIEWPORT))
    corner = size or (max(reader.extent[0], 0.0), max(reader.extent[1], 0.0))
    return Map(UNIT, (0, 0), corner, [Layer(items=reader.items)], keys_among(*reader.layers), paints_figures=True)


def _page_size(root: Element) -> Pair | None:
    """Return the size of the page in pixels, or None if the file gives none."""
    box = view_box(root)
    width, height = (max(side, 0.0) for side in lengths(root, "width height", (0, 0)))
    if box and not (width and height):
        scale = width / box[2] or height / box[3] or 1.0
        return box[2] * scale, box[3] * scale
    return (width, height) if width and height else None


class _Reader:
    """Collects the shapes of one file."""

    def __init__(self, source: Source, root: Element, scale: float) -> None:
        self._source, self._root, self._scale = source, root, scale
        self._styles, self._outlines = Styles(source, root), Outlines(source, scale)
        self._defined = {inner for outer in root.iter() if name_of(outer) == "defs" for inner in outer.iter()}
        self.items: list[Item] = []
        self.layers: list[str] = []
        self.extent = [0.0, 0.0]
        """The bottom right corner of all the shapes."""

    def walk(self, element: Element, outer: Context, user: Element | None = None) -> None:
        """Collect the shapes in an element. `user` is the `use` element that shows it, if any does."""
        self._source.count("elements")
        tag = name_of(element)
        if tag not in (*GROUPS, *SHAPES, *UNSUPPORTED) and not (tag == "symbol" and user is not None):
            return
        self._source.count("objects")
        if outer.depth > MAX_NESTING:
            raise ValueError(
                f"its groups and clones are nested more than {MAX_NESTING} deep, or a clone contains itself"
            )
        names = [element.get(name) for name in LABELS]
        label = next((f'the {tag} "{name}"' for name in (*names, element.get("id")) if name), f"a {tag}")
        with inside(label):
            if not (context := self._entered(element, outer, user, label)):
                return
            if context.style.get("visibility", "visible") == "visible":
                if tag in SHAPES:
                    self._add_shape(element, context, label)
                elif tag in UNSUPPORTED and context.is_visible:
                    self._source.note_unsupported(UNSUPPORTED[tag], label)
        if tag == "use":
            self._walk_clone(element, context, label)
        elif tag == "switch":
            for child in [child for child in element if child.get("requiredExtensions") is None][:1]:
                self.walk(child, context)
        elif tag in (*GROUPS, "symbol"):
            for child in element:
                self.walk(child, context)

    def _entered(self, element: Element, outer: Context, user: Element | None, label: str) -> Context | None:
        """Return the context inside an element, or None if it is not displayed.

        A hidden layer often holds the collision shapes, so it is kept, for a legend that names it.
        """
        style, is_layer = self._styles.of(element, outer.style), element.get(f"{INKSCAPE} groupmode") == "layer"
        if (is_hidden := style.get("display") == "none") and not is_layer:
            return None
        own = keys_among(None if outer.is_clone else element.get("id"), *(element.get(name) for name in LABELS))
        keys = () if element is self._root else own if is_hidden else keys_among(*own, *outer.keys)
        if user is not None:  # The name of a clone is more specific than that of its original.
            keys = keys_among(*(user.get(name) for name in ("id", *LABELS) if user.get(name) in outer.keys), *keys)
        self.layers += own if is_layer else ()
        for name in ("clip-path", "mask"):
            if style.get(name, "none") != "none":
                self._source.note_unsupported(
                    "clips and masks are ignored ({}); cut the shape with Path > Intersection", label
                )
        if style.get("transform-box", "view-box") != "view-box" and style.get("transform", "none") != "none":
            raise ValueError("transform-box is not supported; save it as plain SVG, with the transforms applied")
        matrix, viewport = outer.matrix @ transform_of(style, outer.viewport), outer.viewport
        if name_of(element) in ("use", "svg", "symbol") and element is not self._root:
            matrix = matrix @ transform(lengths(element, "x y", viewport))
        if name_of(element) in ("svg", "symbol"):
            sized = Element("svg", {} if element is self._root else element.attrib | getattr(user, "attrib", {}))
            width, height = lengths(sized, "width height", viewport, "100%")
            fit, viewport = viewport_transform(element, (width, height))
            matrix = matrix @ fit
        if not np.abs(matrix).max() < 1e12:
            raise ValueError("its transform is too large")
        opacity, is_visible = outer.opacity * fraction(style, "opacity"), outer.is_visible and not is_hidden
        return Context(style, matrix, viewport, keys, opacity, is_visible, outer.is_clone, outer.depth + 1)

    def _walk_clone(self, element: Element, context: Context, label: str) -> None:
        link = link_of(element)
        if not link.startswith("#") or (original := self._styles.ids.get(link[1:])) is None:
            self._source.note_unsupported(
                "a clone whose original is not in the file is left out ({}); unlink or delete it", label
            )
            return
        is_clone = context.is_clone or not (original in self._defined or name_of(original) == "symbol")
        self.walk(original, context._replace(is_clone=is_clone), element)

    def _add_shape(self, element: Element, context: Context, label: str) -> None:
        figures = self._outlines.figures_of(element, context.style, context.matrix, context.viewport)
        if figures:
            outlines = [outline_of(figure, transform(), self._scale) for figure in figures]
            left, top, right, bottom = shapely.total_bounds(outlines).tolist()
            center, color = (
                ((left + right) / 2, (top + bottom) / 2),
                self._styles.fill_of(context.style, context.opacity),
            )
            color = color if any(figure.kind != "line" for figure in figures) else None
            figures = [figure.moved(transform((-center[0], -center[1]))) for figure in figures]
            part = Part(context.keys, figures=figures, is_solid=context.is_visible, color=color)
            self.items.append(Item(label, part, center, is_visible=context.is_visible))
            self.extent = [max(self.extent[0], right), max(self.extent[1], bottom)]
