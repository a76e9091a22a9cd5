"""The nodes that draw a body: polygons in its colours, or its sprite."""

import io
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import PIL.Image

from sandbox.document.formats.godot.outlines import LINES, convex_pieces, line_of
from sandbox.document.formats.godot.syntax import PIXELS, Node, SceneFile, color, made, pose, unused, vectors
from sandbox.document.schema import Body, Options, Shape

SENSOR_OPACITY, ONE_WAY_OPACITY = 0.15, 0.55
RIM_BRIGHTNESS = 0.65
"""The brightness of a moving body's outline, as a fraction of that of its fill."""
NEAREST, LINEAR, LINEAR_WITH_MIPMAPS, IGNORE_MOUSE = 1, 2, 4, 2
"""Three values of Godot's `TextureFilter`, and one of its `MouseFilter`."""


class Looks:
    """Draws bodies, and collects their pictures. `colors` is the theme, and `zoom` is that of the scene's camera."""

    def __init__(self, scene: SceneFile, colors: Mapping[str, Any], zoom: float) -> None:
        self._scene, self._colors = scene, colors
        self.line_width = 1.5 / zoom
        """The width of a thin line, in Godot's pixels."""
        self.files: dict[str, bytes] = {}
        """The contents of each picture, by its path in the project."""
        self._pictures: dict[str, tuple[str, tuple[int, int]]] = {}
        self._stems: dict[str, int] = {}

    def add_sky(self) -> None:
        """Fill the window, behind all else, with a gradient from the sky's colour to the horizon's."""
        parts = (part / 255 for name in ("sky", "horizon") for part in (*bytes.fromhex(self._colors[name][1:]), 255))
        gradient = self._scene.resource("Gradient", colors=made("PackedColorArray", *parts))
        texture = self._scene.resource("GradientTexture2D", gradient=gradient, fill_to=made("Vector2", 0, 1))
        whole = {"anchor_right": 1.0, "anchor_bottom": 1.0, "mouse_filter": IGNORE_MOUSE, "texture": texture}
        self._scene.root.add("Background", "CanvasLayer", {"layer": -1}).add("Sky", "TextureRect", whole)

    def draw(self, node: Node, body: Body, is_link: bool) -> None:
        if body.sprite:
            self._add_sprite(node, body.sprite)
            return
        palette, kind = self._colors["bodies"], body.options["kind"]
        automatic = palette[(body.id * 0x9E3779B1 >> 16) % len(palette)] if kind == "dynamic" else self._colors[kind]
        for shape in (one for one in body.shapes if one.options["color"] or not body.options.get("is_hidden")):
            default = (
                self._colors["rope"] if is_link else self._colors["accent"] if shape.options["sensor"] else automatic
            )
            self._add_shape(node, body, shape, shape.options["color"] or default, is_link)

    def _add_shape(self, node: Node, body: Body, shape: Shape, fill: str, is_link: bool) -> None:
        options = shape.options
        if shape.type in LINES:
            line = {"points": vectors(line_of(shape)), "width": 2 * self.line_width, "default_color": color(fill)}
            node.add("Line", "Line2D", line)
            return
        pieces = convex_pieces(shape)
        if len(pieces) > 1 and not options.get("holes") and not options.get("radius"):
            pieces = [options["points"]]
        opacity = SENSOR_OPACITY if options["sensor"] else ONE_WAY_OPACITY if options["one_way"] else 1.0
        for piece in pieces:
            node.add("Fill", "Polygon2D", {"color": color(fill, opacity=opacity), "polygon": vectors(piece)})
        if len(pieces) == 1 and not is_link and (options["sensor"] or body.options["kind"] != "static"):
            has_spoke = shape.type == "circle" and not (body.options["fixed_rotation"] or options["sensor"])
            points = [*pieces[0], pieces[0][0], *([options["center"]] if has_spoke else [])]
            paint = color(fill, 1.0 if options["sensor"] else RIM_BRIGHTNESS)
            node.add("Rim", "Line2D", {"points": vectors(points), "width": self.line_width, "default_color": paint})

    def _add_sprite(self, node: Node, sprite: Options) -> None:
        path, size = self._picture(sprite["file"])
        (x, y, columns, rows), padding = sprite["region"] or (0, 0, *size), sprite["padding"] or (0, 0, 0, 0)
        (left, top, right, bottom), side = padding, -1 if sprite["flip"] else 1
        scale = sprite["width"] / (left + columns + right), sprite["height"] / (top + rows + bottom)
        properties = pose(sprite["center"]) | {
            "texture_filter": LINEAR_WITH_MIPMAPS if sprite["smooth"] else NEAREST,
            "scale": made("Vector2", scale[0] * PIXELS, scale[1] * PIXELS),
            "offset": made("Vector2", side * (left - right) / 2, (top - bottom) / 2) if any(padding) else None,
            "flip_h": sprite["flip"] or None,
        }
        if sprite["region"]:
            properties |= {"region_enabled": True, "region_rect": made("Rect2", x, y, columns, rows)}
            properties |= {"region_filter_clip_enabled": True}
        node.add(
            "Sprite", "Sprite2D", properties | {"script": self._scene.script("sprite.gd"), "file": f"res://{path}"}
        )

    def _picture(self, file: str) -> tuple[str, tuple[int, int]]:
        """Copy a picture into the project as a PNG file, once. Return its path there, and its size in pixels."""
        if file not in self._pictures:
            stem = re.sub(r"[^a-z0-9_-]+", "_", Path(file).stem.lower())[:60]
            path = f"sprites/{unused(stem, self._stems, '_')}.png"
            try:
                contents = Path(file).read_bytes()
                with PIL.Image.open(io.BytesIO(contents)) as image:
                    if image.format != "PNG":
                        image.convert("RGBA").save(converted := io.BytesIO(), "PNG")
                        contents = converted.getvalue()
                    self.files[path], self._pictures[file] = contents, (path, image.size)
            except OSError as error:
                raise ValueError(f"cannot read the picture {file}: {error.strerror or 'it is damaged'}") from None
        return self._pictures[file]
