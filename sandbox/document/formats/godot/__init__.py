"""Writing a captured document as a project for Godot 4. `docs/godot.md` describes the result.

`project` puts the files together. `rigid` first replaces the fabrics, which Godot lacks, and `chains` steadies
the ropes. `bodies`, `joints`, `looks`, `tiles`, `controls` and `tunables` write their parts, with the help of
`materials`, `layers` and `outlines`. `omissions` lists what stays behind, and `syntax` turns values into Godot's text.
`scripts` holds the GDScript that ships with a project.
"""
