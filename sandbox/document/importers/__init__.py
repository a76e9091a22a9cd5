"""Levels from other tools: Tiled, LDtk and SVG. Nothing here is imported until a world adds such a file.

`tiled`, `ldtk` and `svg` each read a file into a `Map` (`model`), which is still in the file's own pixels. `conversion`
applies the `legend` to that, and makes a `Document` and its `art`. `adding` builds those into a world.
"""
