"""The part of the window that shows, steps and steers the world."""
