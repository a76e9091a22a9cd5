"""Scenes, and everything that runs them without a window: input, tuning, rewinding, mouse tools and the `Runner`."""
