"""The window's Edit mode: its mouse gestures, commands, panels and marks, and the saving of a level."""
