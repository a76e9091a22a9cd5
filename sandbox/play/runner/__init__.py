"""The `Runner`, which runs a scene without a window."""
