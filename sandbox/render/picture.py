"""The picture that both the drawing kernels and pygame draw on."""

import contextlib
import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, cast

import numpy as np
import pygame

from sandbox.core.thread_pool import parallel_call
from sandbox.jit import Vec, load_kernels
from sandbox.physics.base.checks import Floats
from sandbox.physics.kit.art import art_of
from sandbox.physics.sprites.sprite import Sprite, image_of
from sandbox.physics.swarm.stepping import swarms_of
from sandbox.physics.views import dimensions_of, row_of, state_of
from sandbox.physics.world import World
from sandbox.physics.world_base import KERNEL_GROUPS
from sandbox.render.base.images import draw_quads, quad_area
from sandbox.render.base.marks import Crowd, draw_outlined, fade, fade_to_backdrop, thin_crowd
from sandbox.render.base.poses import place_bodies
from sandbox.render.base.raster import WORD, draw_strokes, fill_polygon
from sandbox.render.base.textures import Textures
from sandbox.render.base.theme import GIZMOS, INTERFACE, PALETTE, WORLD, rgb
from sandbox.render.base.view import View
from sandbox.render.base.view3d import View3D
from sandbox.render.dim2.bodies import draw_bodies
from sandbox.render.dim2.cloth import draw_cloth
from sandbox.render.dim2.contact_points import ContactPoints, gather_contact_points
from sandbox.render.dim2.joints import draw_links, draw_pins
from sandbox.render.dim2.liquids import Cover, draw_liquid
from sandbox.render.dim2.sprites import place_sprites
from sandbox.render.dim2.swarms import draw_swarm
from sandbox.render.dim2.tiles import hide_bodies, place_art
from sandbox.render.dim2.water import draw_water
from sandbox.render.dim3 import drawing
from sandbox.render.dim3.frame import Frame3D

MIN_GRID_SPACING = 14
"""The minimum distance between the lines of the background grid, in pixels."""
OUTLINE_WIDTH = 1.4
"""The width of the dark outline of a mark, in points."""
LUMA = (0.3, 0.59, 0.11)
"""The weights of red, green and blue in the brightness of a colour."""
LIGHT = 190
"""The brightness, from 0 to 255, above which a background counts as light."""
SECONDS_PER_PIXEL = 3e-9
"""Roughly the time that one pixel of an image takes to draw."""


class Picture:
    """A frame buffer with methods that draw worlds, lines and polygons. Coordinates are in pixels.

    `surface` is a pygame surface over the same memory. It is replaced when the picture's size changes.
    """

    def __init__(self) -> None:
        load_kernels()
        self._frame = frame = Frame3D()
        frame.palette.resize(len(PALETTE))
        frame.palette.array[:] = PALETTE
        frame.static_color, frame.kinematic_color = WORLD["static"], WORLD["kinematic"]
        frame.rope_color, frame.cloth_color, frame.joint_color = WORLD["rope"], WORLD["cloth"], WORLD["joint"]
        frame.accent_color = INTERFACE["accent"]
        frame.zoom = self.zoom = 1.0
        self._crowd, self._contact_points, self._cover = Crowd(), ContactPoints(), Cover()
        self._textures = Textures(frame)
        self.is_light = False
        """Whether the background is so light that marks should be dark."""
        self._resize((1, 1))

    @property
    def has_background(self) -> bool:
        """Whether the picture was cleared to a scene's own background."""
        return self._frame.has_background

    def clear(self, view: View, zoom: float = 1.0, backgrounds: Sequence[tuple[int, int]] = ()) -> None:
        """Start a new picture of `view`. `zoom` enlarges thin lines and dots.

        The picture is cleared to the sky colour. Each of `backgrounds` is the top and bottom colours of a gradient that
        is laid over the sky. With none, a 2D picture gets a faint grid whose spacing is a power of ten metres.
        """
        frame = self._frame
        frame.zoom = self.zoom = max(zoom, 1.0)
        frame.has_background = bool(backgrounds)
        self._textures.tidy()
        self.is_light = False
        if view.size != self.surface.get_size():
            self._resize(view.size)
        if isinstance(view, View3D):
            drawing.start(frame, view)
        else:
            frame.origin, frame.scale = cast(Vec, view.origin), view.scale
        if backgrounds or isinstance(view, View3D):
            frame.sky.array[:] = _sky_rows(backgrounds, frame.height)
            frame.pixels.array.reshape(frame.height, frame.width)[:] = frame.sky.array[:, None]
            self.is_light = bool(np.dot(rgb(int(frame.sky.array[frame.height // 2])), LUMA) > LIGHT)
        else:
            self._clear_to_grid(view)

    def _clear_to_grid(self, view: View) -> None:
        (width, height), fine = view.size, view.scale * 10 ** math.ceil(math.log10(MIN_GRID_SPACING / view.scale))
        row = np.full(width, WORLD["sky"], np.int32)
        grids = ((fine, WORLD["grid"]), (10 * fine, WORLD["major_grid"]))
        for spacing, color in grids:
            row[_grid_lines(view.origin.x, spacing, width)] = color
        pixels = self._frame.pixels.array.reshape(height, width)
        pixels[:] = row
        for spacing, color in grids:
            pixels[_grid_lines(view.origin.y, spacing, height)] = np.maximum(row, color)

    def world(self, world: World, blend: float, highlight: int) -> None:
        """Draw a world, interpolated by `blend` between two steps. `highlight` is a body's row, or 0 for none."""
        self._frame.blend, self._frame.highlight = blend, highlight
        load_kernels(groups=KERNEL_GROUPS[dimensions_of(world)] + ("liquid",) * bool(world.liquids))
        self._frame.drawing += 1
        if dimensions_of(world) == 3:
            self._keep_backdrop()
            drawing.draw_world(self._frame, world)
            return

        state = state_of(world)
        self._textures.use([None, *state.images.objects[1 : len(state.images)].tolist()])
        for liquid in world.liquids:
            self._cover.retry(draw_liquid, self._frame, self._cover, state, row_of(liquid))
        self._frame.retry(self._draw_world, state)
        for swarm in swarms_of(state):
            self._frame.drawing += 1
            draw_swarm(self._frame, swarm, world.dt)
        self._frame.retry(draw_water, self._frame, state, WORLD["water"])

    def ghost(self, world: World) -> None:
        """Draw the moving bodies of a 3D world faintly, wherever the world that was drawn last does not hide them."""
        self._frame.highlight = 0
        drawing.draw_ghost(self._frame, world)

    def art(self, world: World, blend: float, in_front: bool) -> None:
        """Draw the layers of a world's imported maps that lie behind its bodies, or else those in front of them."""
        if art_of(state := state_of(world)):
            self._frame.blend = blend
            place_art(self._frame, self._textures, state, in_front)
            self._draw_quads(state)

    def tint(self, world: World, rows: Any, colors: Any) -> None:
        """Redraw a world with the bodies in `rows` in `colors`. In 2D, the static bodies are not redrawn."""
        self._frame.poses.column("color")[rows], self._frame.poses.column("is_tinted")[rows] = colors, True
        if dimensions_of(world) == 3:
            self._frame.drawing += 1
            drawing.draw_world(self._frame, world, keeps_colors=True)
        else:
            self._frame.retry(self._draw_non_static, state_of(world))

    def dim(self, fraction: float) -> None:
        """Fade all that has been drawn so far, by a fraction of the way to the colour of the sky."""
        fade(self._frame, WORLD["sky"], fraction)

    @contextlib.contextmanager
    def faded(self, fraction: float) -> Iterator[None]:
        """Fade what a `with` block draws, by a fraction of the way to what lay under it."""
        self._keep_backdrop()
        yield
        fade_to_backdrop(self._frame, fraction)

    def images(
        self,
        world: World,
        sprites: Sequence[Sprite],
        positions: Floats,
        widths: Floats,
        angles: Floats,
        flips: Any,
        opacities: Floats,
    ) -> None:
        """Draw sprites as if on bodies at `positions` and `angles`. Each is scaled to its width, and may be flipped.

        The `world` sets the limit on the number of threads.
        """
        keys = np.fromiter(map(id, sprites), np.uintp, len(sprites))
        _, firsts, numbers = np.unique(keys, return_index=True, return_inverse=True)
        table = [
            (self._textures.row_of(image_of(s)), s.width, s.height, *s.center, s.flip, s.smooth)
            for s in (sprites[first] for first in firsts)
        ]
        texture, width, height, x, y, flip, smooth = np.array(table)[numbers].T
        self._frame.quads.resize(len(sprites))
        quads, cosine, sine, side = self._frame.quads.array, np.cos(angles), np.sin(angles), 1 - 2 * flips
        scale, x = widths / width, x * side
        quads["center"] = positions + (np.array([x * cosine - y * sine, -x * sine - y * cosine]) * scale).T
        quads["across"] = np.array([cosine, -sine]).T
        quads["size"] = np.array([widths * side * (1 - 2 * flip), height * scale]).T
        quads["texture"], quads["smooth"], quads["opacity"] = texture, smooth, opacities
        quads["is_tile"], quads["is_highlighted"] = True, False
        self._draw_quads(state_of(world))

    def line(self, points: Floats, radius: float, color: int) -> None:
        """Draw a line through some points. A translucent line is no darker at its corners."""
        self._load_strokes(points[:-1], points[1:], radius=radius, color=color, opacity=1.0)
        draw_strokes(self._frame, True)

    def strokes(self, starts: Floats, ends: Floats, radius: Any, color: Any, *, opacity: float = 1.0) -> None:
        """Draw lines with round caps. `radius` and `color` may have a value per line."""
        self._load_strokes(starts, ends, radius=radius, color=color, opacity=opacity)
        draw_strokes(self._frame, False)

    def outlined(self, starts: Floats, ends: Floats, radius: Any, color: Any, head: Any = 0.0) -> None:
        """Draw lines or dots with a dark outline, which shows on any colour. A line with a `head` is an arrow."""
        self._load_strokes(starts, ends, radius=radius, color=color, head=head)
        self._frame.corners.reserve(3)
        draw_outlined(self._frame, GIZMOS["outline"], OUTLINE_WIDTH * self.zoom)

    def thin(self, pixels: Floats, strengths: Floats, spacing: Any, growth: Any) -> Any:
        """Return the indices of the points in the picture that have no stronger, kept point within its `spacing`.

        Where the points are crowded, the spacing grows by a factor of up to `growth`. Both may have a value per point.
        """
        order, marks = np.argsort(-strengths), self._crowd.marks
        marks.resize(len(order))
        marks.column("center")[:] = pixels.take(order, axis=0)
        for name, value in (("radius", spacing), ("growth", growth)):
            marks.column(name)[:] = value[order] if np.ndim(value) else value
        self._crowd.retry(thin_crowd, self._crowd, self._frame)
        return order[marks.column("is_kept")]

    def contact_points(self, world: World) -> Any:
        """Return a world's contact points, as records with the fields of `ContactPoint`, valid until the next call."""
        state = state_of(world)
        if state.dimensions == 3:
            return state.last_contacts.array[state.last_contacts.column("impulse") > 0]
        self._contact_points.retry(gather_contact_points, self._contact_points, state)
        return self._contact_points.found.array

    def depths_at(self, pixels: Floats) -> Any:
        """Return the depth of what a 3D picture shows at some pixel positions, in metres from the eye."""
        (width, height), pixels = self.surface.get_size(), np.nan_to_num(pixels)
        x, y = pixels.clip(0, (width - 1, height - 1)).astype(np.intp).T
        return self._frame.depths.array[y * width + x]

    def rectangles(self, lows: Floats, highs: Floats, color: int, opacity: float) -> None:
        """Draw the outlines of axis-aligned rectangles, snapped to whole pixels."""
        (left, top), (right, bottom) = np.floor(lows.T) + 0.5, np.floor(highs.T) + 0.5
        corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom)]).transpose(0, 2, 1)
        self.strokes(corners.reshape(-1, 2), np.roll(corners, 1, axis=0).reshape(-1, 2), 0.5, color, opacity=opacity)

    def polygon(self, points: Floats, color: int) -> None:
        """Fill a polygon, which may be concave."""
        self._load_strokes(points, np.roll(points, 1, axis=0), radius=0.5, color=color, opacity=1.0)
        fill_polygon(self._frame, color)

    def opaque(self) -> pygame.Surface:
        """Return a copy of the picture with no alpha channel, for saving or scaling."""
        copy = pygame.Surface(self.surface.get_size(), depth=24)
        copy.blit(self.surface, (0, 0))
        return copy

    def _keep_backdrop(self) -> None:
        """Copy the pixels into the frame's backdrop, without the alpha that pygame may have written."""
        self._frame.backdrop.resize(len(self._frame.pixels))
        np.bitwise_and(self._frame.pixels.array, 0xFFFFFF, out=self._frame.backdrop.array)

    def _draw_world(self, state: Any) -> None:
        place_bodies(self._frame, state)
        hide_bodies(self._frame, state)
        draw_bodies(self._frame, state, True)
        self._draw_sprites(state, True)
        self._draw_non_static(state)

    def _draw_non_static(self, state: Any) -> None:
        draw_cloth(self._frame, state)
        draw_links(self._frame, state)
        draw_bodies(self._frame, state, False)
        draw_pins(self._frame, state)
        self._draw_sprites(state, False)

    def _draw_sprites(self, state: Any, static: bool) -> None:
        if len(state.sprites) > 1:
            self._frame.quads.reserve(len(state.sprites))
            place_sprites(self._frame, state, static)
            self._draw_quads(state)

    def _draw_quads(self, state: Any) -> None:
        """Draw the frame's quads, on as many threads as a world allows if they are large enough to gain by that."""
        frame = self._frame
        parallel_call(state, partial(draw_quads, frame), 0, frame.height, SECONDS_PER_PIXEL * quad_area(frame))

    def _load_strokes(self, starts: Floats, ends: Floats, **columns: Any) -> None:
        """Fill the frame's table of strokes. Each keyword sets one column of the table."""
        strokes = self._frame.strokes
        self._frame.drawing += 1
        strokes.resize(len(starts))
        with np.errstate(over="ignore"):
            for name, value in {"start": starts, "end": ends, **columns}.items():
                strokes.column(name)[:] = value

    def _resize(self, size: tuple[int, int]) -> None:
        frame = self._frame
        frame.width, frame.height = size
        frame.pixels.resize(size[0] * size[1])
        frame.coats.resize(size[0] * size[1])
        frame.crossings.resize((size[0] // WORD + 1) * size[1])
        frame.spans.resize(size[1])
        frame.sky.resize(size[1])
        self.surface = pygame.image.frombuffer(frame.pixels.raw.data, size, "BGRA")
        self.surface.set_alpha(None)


def _sky_rows(backgrounds: Sequence[tuple[int, int]], height: int) -> Any:
    """Return the colour of each row of pixels, once some gradients have been laid over the sky."""
    rows, down = np.tile(np.array(rgb(WORLD["sky"]), float), (height, 1)), np.linspace(0, 1, height)[:, None]
    for ends in backgrounds:
        top, bottom = (np.array([*rgb(end & 0xFFFFFF), 1]) * (1 - (end >> 24 & 255) / 255) for end in ends)
        premultiplied = top + (bottom - top) * down
        rows = rows * (1 - premultiplied[:, 3:]) + premultiplied[:, :3]
    return np.rint(rows).astype(np.int32) @ (1 << 16, 1 << 8, 1)


def _grid_lines(origin: float, spacing: float, size: int) -> Any:
    """Return the pixel indices of the grid lines along one axis of the picture."""
    return np.arange(origin % spacing, size, spacing).astype(np.intp).clip(0, size - 1)
