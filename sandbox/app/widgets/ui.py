"""A small immediate-mode GUI. In each frame, one call both draws a widget and returns what the user did to it.

Layout is in points. A point is one pixel in a window of 1280 by 720. It is more in a larger window, and less in a
window smaller than 800 by 600.
"""

import contextlib
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import pygame
from pygame import FRect

from sandbox.app.widgets import shapes
from sandbox.render.base import text as lettering
from sandbox.render.base.theme import INTERFACE, rgb

Point = tuple[float, float]
"""A position in the window, in points."""
Paint = str | int
"""A colour, given as the name of one of the theme's interface colours or as 0xRRGGBB."""

GAP = 8
RADIUS = 6
TEXT, SMALL = 14, 12


def _color(paint: Paint) -> int:
    return INTERFACE[paint] if isinstance(paint, str) else paint


class Ui:
    """The drawing functions and widgets, and the mouse and keyboard state that they share."""

    def __init__(self) -> None:
        self.scale = 1.0
        """The number of pixels in a point."""
        self.mouse: Point = (-1.0, -1.0)
        self.wheel = 0.0
        self.tip = ""
        """The tooltip of the hovered widget. Set it in every frame of the hover. It may have several lines."""
        self.typing: Hashable | None = None
        """The name of the text field that has the keyboard focus, or None."""
        self._typed = ""
        self._selected = self._is_typing_seen = False
        self._finished: tuple[Hashable, str] | None = None
        """The name and the text of the field whose editing finished in this frame."""
        self._press: Point | None = None
        """The position at which the left button went down. It is cleared in the frame after the release."""
        self._pressed = self._released = False
        self._dragged: Hashable | None = None

    def begin(self, surface: pygame.Surface, events: Sequence[pygame.Event]) -> list[pygame.Event]:
        """Start a frame, and return the events that no text field consumed."""
        self.surface = surface
        self.scale = max(1.0, int(3.5 * min(surface.width / 1280, surface.height / 720) + 0.5) / 4)
        self.scale = min(self.scale, max(int(20 * min(surface.width / 800, surface.height / 600)) / 20, 0.5))
        self.area = FRect(0, 0, surface.width / self.scale, surface.height / self.scale)
        self._clip = self.area
        if self._released:
            self._press = self._dragged = None
        self.typing = self.typing if self._is_typing_seen else None  # A field that was not drawn loses the focus.
        self._pressed = self._released = self._is_typing_seen = False
        self._finished, self.wheel, self.tip = None, 0.0, ""
        remaining = []
        for event in events:
            self._track_mouse(event)
            if self.typing is not None and event.type in (pygame.KEYDOWN, pygame.TEXTINPUT):
                self._type(event)
            else:
                remaining.append(event)
        return remaining

    # Drawing

    def pixels(self, box: FRect) -> pygame.Rect:
        """Convert a rectangle from points to pixels."""
        left, top, right, bottom = (round(edge * self.scale) for edge in (*box.topleft, *box.bottomright))
        return pygame.Rect(left, top, max(0, right - left), max(0, bottom - top))

    def fill(self, box: FRect, paint: Paint, radius: float = 0) -> None:
        shapes.rounded_box(self.surface, self.pixels(box), round(radius * self.scale), _color(paint))

    def framed(self, box: FRect, paint: Paint, border: Paint, radius: float, width: float = 1) -> None:
        """Fill a box, and draw a border round it. The border has the same whole number of pixels on every side."""
        inner, pixels = self.pixels(box), max(round(width * self.scale), 1)
        corner = round(radius * self.scale)
        shapes.rounded_box(self.surface, inner.inflate(2 * pixels, 2 * pixels), corner + pixels, _color(border))
        shapes.rounded_box(self.surface, inner, corner, _color(paint))

    def dim(self) -> None:
        """Darken everything that has been drawn so far."""
        self.surface.fill(rgb(0x606060), special_flags=pygame.BLEND_RGB_MULT)

    def disc(self, center: Point, radius: float, paint: Paint) -> None:
        self._blit(shapes.disc(round(radius * self.scale), _color(paint)), center, 0.5)

    def icon(self, name: str, center: Point, paint: Paint = "text", size: float = 16) -> None:
        self._blit(shapes.icon(name, round(size * self.scale), _color(paint)), center, 0.5)

    def width(self, text: str, size: int = TEXT, bold: bool = False) -> float:
        """Return the width of a line of text, in points."""
        return lettering.width_of(text, round(size * self.scale), bold) / self.scale

    def wrap(self, text: str, width: float, lines: int, size: int = TEXT, bold: bool = False) -> tuple[str, ...]:
        """Break text into at most `lines` lines, each at most `width` points wide."""
        return lettering.wrap(text, round(size * self.scale), round(width * self.scale), lines, bold)

    def text(
        self,
        text: str,
        at: Point,
        paint: Paint = "text",
        size: int = TEXT,
        *,
        bold: bool = False,
        align: float = 0.0,
        room: float | None = None,
    ) -> float:
        """Draw one line of text, centred vertically on `at`, and return its width.

        `align` is 0 to put the text's left end at `at`, 0.5 for its middle, and 1 for its right end. Text that is wider
        than `room` is shortened.
        """
        if room is not None and self.width(text, size, bold) > room:
            text = "".join(self.wrap(text, room, 1, size, bold)) if room > 2 * size else ""
        image = lettering.lettering(text, round(size * self.scale), _color(paint), bold)
        self._blit(image, at, align)
        return image.width / self.scale

    @contextlib.contextmanager
    def clipped(self, box: FRect, only_mouse: bool = False) -> Iterator[None]:
        """Limit drawing and mouse input to `box` for the duration of the `with` block, or else `only_mouse` input."""
        outer, self._clip, drawn = self._clip, box.clip(self._clip), self.surface.get_clip()
        self.surface.set_clip(drawn if only_mouse else drawn.clip(self.pixels(box)))
        yield
        self._clip = outer
        self.surface.set_clip(drawn)

    # The mouse

    @property
    def is_pressing(self) -> bool:
        """Whether the left button is down."""
        return self._press is not None

    def hovered(self, box: FRect) -> bool:
        """Return whether the mouse is over `box`. During a press, the press must also have begun in the box."""
        return self._within(box, self.mouse) and self._within(box, self._press or self.mouse)

    def clicked(self, box: FRect) -> bool:
        """Return whether a click that began in `box` ended there in this frame."""
        return self._released and self._press is not None and self.hovered(box)

    def drag(self, name: Hashable, box: FRect) -> float | None:
        """Return how far across `box` the mouse is, from 0 to 1, during a drag that began on the box, or else None."""
        if self._pressed and self._press and self._within(box.inflate(2 * GAP, 0), self._press):
            self._dragged = name
        return min(max((self.mouse[0] - box.x) / box.width, 0.0), 1.0) if self._dragged == name else None

    def swallow_click(self) -> bool:
        """Hide the current press from every widget. Return whether the button went down in this frame."""
        self._press = None
        return self._pressed

    # Widgets

    def button(
        self, box: FRect, label: str = "", *, icon: str = "", tip: str = "", lit: bool = False, enabled: bool = True
    ) -> bool:
        """Draw a button, and return whether it was clicked. A `lit` button has the accent colour."""
        hovered = self.hovered(box)
        self.fill(box, "accent" if lit else "hovered" if hovered and enabled else "raised", RADIUS)
        paint = "on_accent" if lit else "text" if enabled else "muted"
        shift = 9 if icon and label else 0
        if icon:
            self.icon(icon, (box.x + 16, box.centery) if label else box.center, paint)
        if label:
            self.text(label, (box.centerx + shift, box.centery), paint, 13, bold=True, align=0.5)
        self.tip = tip if hovered else self.tip
        return enabled and self.clicked(box)

    def switch(self, box: FRect, on: bool) -> bool:
        """Draw a switch at the right of `box`, and return whether any part of the box was clicked."""
        track = FRect(box.right - 34, box.centery - 9, 34, 18)
        self.fill(track, "accent" if on else "hovered" if self.hovered(box) else "raised", 9)
        self.disc((track.right - 9 if on else track.left + 9, track.centery), 6, "on_accent" if on else "muted")
        return self.clicked(box)

    def slider(self, name: Hashable, box: FRect, fraction: float) -> tuple[float | None, bool]:
        """Draw a slider. Return the fraction that it is dragged to, or None, and whether the drag has just ended."""
        hit_box, moved = box.inflate(2 * GAP, 0), self.drag(name, box)
        dragged, fraction = moved is not None, min(max(fraction, 0.0), 1.0) if moved is None else moved
        self.fill(FRect(box.x, box.centery - 2, box.width, 4), "hovered", 2)
        self.fill(FRect(box.x, box.centery - 2, box.width * fraction, 4), "accent", 2)
        self.disc((box.x + box.width * fraction, box.centery), 7 if dragged or self.hovered(hit_box) else 6, "text")
        return moved, dragged and self._released

    def choice(self, box: FRect, value: Any, choices: Sequence[Any]) -> Any:
        """Draw a value between two arrows. Return the previous or next choice if an arrow was clicked, or else None."""
        self.text(str(value), box.center, "text", 13, bold=True, align=0.5, room=box.width - 52)
        back = self.button(FRect(box.topleft, (24, box.height)), icon="back")
        step = self.button(FRect(box.right - 24, box.y, 24, box.height), icon="next") - back
        return choices[(choices.index(value) + step) % len(choices)] if step else None

    def tabs(self, box: FRect, names: Sequence[str], chosen: str) -> str:
        """Draw a row of tabs, and return the name of the tab that is selected after any click."""
        self.fill(FRect(box.x, box.bottom - 1, box.width, 1), "line")
        size = (box.width / len(names), box.height)
        tabs = {name: FRect((box.x + box.width * k / len(names), box.y), size) for k, name in enumerate(names)}
        chosen = next((name for name, tab in tabs.items() if self.clicked(tab)), chosen)
        for name, tab in tabs.items():
            paint = "text" if name == chosen or self.hovered(tab) else "muted"
            self.text(name, tab.center, paint, 13, bold=True, align=0.5)
        self.fill(FRect(tabs[chosen].x + GAP, box.bottom - 2, tabs[chosen].width - 2 * GAP, 2), "accent")
        return chosen

    def field(self, name: Hashable, box: FRect, shown: str, unit: str, enabled: bool = True) -> str | None:
        """Draw a value that the user can click and type over. Return the text once it is entered, or else None."""
        if enabled and self.clicked(box) and self.typing != name:
            self.typing, self._typed, self._selected = name, shown, True
        editing = self.typing == name
        self._is_typing_seen |= editing
        if editing or (enabled and self.hovered(box)):
            self.framed(box.inflate(-2, -2), "background", "accent" if editing else "hovered", 3)
        right = box.right - 5
        right -= self.text(unit, (right, box.centery), "muted", SMALL, align=1) + 4 if unit else 0
        shown = self._typed if editing else shown
        with self.clipped(box.inflate(-4, 0)):
            if editing:
                width = self.width(shown, 13, True) if self._selected else 0
                self.fill(FRect(right - width, box.y + 3, width + 1, box.height - 6), "accent")
            paint = "on_accent" if editing and self._selected else "text"
            self.text(shown, (right, box.centery), paint, 13, bold=True, align=1)
        return self._finished[1] if self._finished and self._finished[0] == name else None

    def scrollbar(self, box: FRect, offset: float, content: float) -> float:
        """Draw a scroll bar at the right of `box` if the height `content` overflows it. Return the new offset."""
        overflow = max(content - box.height, 0.0)
        if not overflow:
            return 0.0
        if self._within(box, self.mouse):
            offset -= 48 * self.wheel
        track, thumb = FRect(box.right - 8, box.y, 8, box.height), max(box.height**2 / content, 16)
        if self._press and self._dragged is None and self._within(track, self._press):
            offset = (self.mouse[1] - box.y - thumb / 2) / max(box.height - thumb, 1) * overflow
        offset = min(max(offset, 0.0), overflow)
        self.fill(FRect(track.x + 2, box.y + (box.height - thumb) * offset / overflow, 4, thumb), "hovered", 2)
        return offset

    def _within(self, box: FRect, point: Point) -> bool:
        return box.collidepoint(point) and self._clip.collidepoint(point)

    def _blit(self, image: pygame.Surface, at: Point, align: float) -> None:
        place = (round(at[0] * self.scale - image.width * align), round(at[1] * self.scale - image.height / 2))
        self.surface.blit(image, place)

    def _track_mouse(self, event: pygame.Event) -> None:
        if event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP) and not self._released:
            self.mouse = (event.pos[0] / self.scale, event.pos[1] / self.scale)
        if event.type == pygame.WINDOWLEAVE and self._press is None:
            self.mouse = (-1.0, -1.0)
        elif event.type == pygame.MOUSEWHEEL:
            self.wheel += getattr(event, "precise_y", event.y)
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            self._press, self._pressed, self._released = self.mouse, True, False
            self._finish_typing()
        elif event.type == pygame.MOUSEBUTTONUP and event.button == pygame.BUTTON_LEFT:
            self._released = True

    def _type(self, event: pygame.Event) -> None:
        """Apply a key or typed text to the field that has the focus."""
        kept = "" if self._selected else self._typed
        if event.type == pygame.TEXTINPUT:
            self._typed, self._selected = (kept + event.text)[:40], False
        elif event.key in (pygame.K_BACKSPACE, pygame.K_DELETE):
            self._typed, self._selected = kept[:-1], False
        elif event.key in (pygame.K_RETURN, pygame.K_KP_ENTER, pygame.K_TAB):
            self._finish_typing()
        elif event.key == pygame.K_ESCAPE:
            self.typing = None
        elif event.key in (pygame.K_RIGHT, pygame.K_END):
            self._selected = False

    def _finish_typing(self) -> None:
        """Take the focus from the text field, and submit its text if the user has edited it."""
        if self.typing is not None and not self._selected:
            self._finished = (self.typing, self._typed)
        self.typing = None
