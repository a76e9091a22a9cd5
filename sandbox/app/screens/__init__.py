"""The main loop and the screens that it shows."""
