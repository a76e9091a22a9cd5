"""The display, the keyboard, gamepads, sound, and other programs."""
