"""A run's past: what reached it from outside, keyframes to go back to, and recordings of it."""
