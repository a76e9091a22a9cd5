"""Scenes and all that runs them, with no window: input, tuning, loading and the `Runner`."""
