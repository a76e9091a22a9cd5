"""The app's links to the outside: the display, the keyboard, gamepads, sound and the user's editor."""
