"""The viewport, which is the part of the window that shows the world, with its time stepping and mouse tools."""
