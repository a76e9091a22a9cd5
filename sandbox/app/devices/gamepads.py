"""Gamepad input, mapped to the scene's keys and stick. SDL gives every make of gamepad the same layout."""

import contextlib

import pygame
from pygame._sdl2 import controller

from sandbox.physics.base.vec2 import Vec2
from sandbox.play.scene.input import MAX_PLAYERS

BUTTONS = {
    pygame.CONTROLLER_BUTTON_DPAD_LEFT: "left",
    pygame.CONTROLLER_BUTTON_DPAD_RIGHT: "right",
    pygame.CONTROLLER_BUTTON_DPAD_UP: "up",
    pygame.CONTROLLER_BUTTON_DPAD_DOWN: "down",
    pygame.CONTROLLER_BUTTON_A: "space",
    pygame.CONTROLLER_BUTTON_X: "z",
    pygame.CONTROLLER_BUTTON_B: "x",
    pygame.CONTROLLER_BUTTON_Y: "c",
    pygame.CONTROLLER_BUTTON_LEFTSHOULDER: "shift",
    pygame.CONTROLLER_BUTTON_RIGHTSHOULDER: "shift",
}
AXES = (pygame.CONTROLLER_AXIS_LEFTX, pygame.CONTROLLER_AXIS_LEFTY)
DEAD_ZONE = 0.2
"""The deflection below which the stick counts as centred, as a fraction of its full travel."""
ARROW_THRESHOLD = 0.5
"""The deflection along an axis beyond which the stick also holds down an arrow key."""


class Gamepad:
    """The buttons and the left stick of one gamepad."""

    def __init__(self, instance_id: int) -> None:
        self.instance_id = instance_id
        self.buttons: set[int] = set()
        self.axes = dict.fromkeys(AXES, 0.0)

    @property
    def stick(self) -> Vec2:
        """The deflection of the left stick, with y up. Its length is 0 in the dead zone, and at most 1."""
        tilt = Vec2(self.axes[AXES[0]], -self.axes[AXES[1]])
        strength = min((tilt.length - DEAD_ZONE) / (0.95 - DEAD_ZONE), 1.0)
        return tilt.normalized() * strength if strength > 0 else Vec2(0.0, 0.0)

    @property
    def keys(self) -> set[str]:
        """The names of the scene keys that the buttons and the stick hold down."""
        arrows = zip((("left", "right"), ("down", "up")), self.stick, strict=True)
        tilted = {names[tilt > 0] for names, tilt in arrows if abs(tilt) > ARROW_THRESHOLD}
        return tilted | {BUTTONS[button] for button in self.buttons}


class Gamepads:
    """The connected gamepads, one for each player. A gamepad can be plugged in at any time.

    A new gamepad goes to the first player who has none. Unplugging one leaves the others with their players.
    """

    def __init__(self) -> None:
        self.by_player: dict[int, Gamepad] = {}
        self._controllers: list[controller.Controller] = []
        with contextlib.suppress(pygame.error):
            controller.init()
            self._connect()

    def handle(self, event: pygame.Event) -> bool:
        """Update one gamepad from an event. Return whether the event came from a gamepad."""
        if event.type == pygame.CONTROLLERBUTTONDOWN:
            self._find(event.instance_id).buttons |= {event.button} & BUTTONS.keys()
        elif event.type == pygame.CONTROLLERBUTTONUP:
            self._find(event.instance_id).buttons.discard(event.button)
        elif event.type == pygame.CONTROLLERAXISMOTION:
            self._find(event.instance_id).axes[event.axis] = event.value / 32767
        elif event.type == pygame.CONTROLLERDEVICEREMOVED:
            self.by_player = {n: pad for n, pad in self.by_player.items() if pad.instance_id != event.instance_id}
        elif event.type == pygame.CONTROLLERDEVICEADDED:
            with contextlib.suppress(pygame.error):
                self._connect()
        else:
            return False
        return True

    def _find(self, instance_id: int) -> Gamepad:
        """Return the gamepad that SDL knows by an id. A new one goes to the first player who has none, if any."""
        for gamepad in self.by_player.values():
            if gamepad.instance_id == instance_id:
                return gamepad
        gamepad = Gamepad(instance_id)
        if free := set(range(MAX_PLAYERS)) - self.by_player.keys():
            self.by_player[min(free)] = gamepad
        return gamepad

    def _connect(self) -> None:
        """Open every connected gamepad, because a gamepad sends events only while it is open."""
        indices = filter(controller.is_controller, range(controller.get_count()))
        self._controllers = [controller.Controller(index) for index in indices]
        for opened in self._controllers:
            self._find(opened.as_joystick().get_instance_id())
