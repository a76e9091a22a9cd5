"""Handing a running scene over to a game engine.

`godot` describes the scene and writes its project. `keys` finds what the scene's keys do to its motors, and `art` reads
the tiles of its maps. `folder` writes files without overwriting anyone's work. The project's text comes from
`sandbox.document.formats.godot`. `solids` describes a 3D world as JSON.
"""
