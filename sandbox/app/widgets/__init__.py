"""The immediate-mode widgets that screens and panels are built from."""
