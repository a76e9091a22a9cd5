"""The mouse tools, and the code that picks, names and inspects the bodies and joints under the mouse."""
