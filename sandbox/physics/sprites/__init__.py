"""Sprites and their animations. A body can show one in place of its shapes, and a canvas can draw one."""
