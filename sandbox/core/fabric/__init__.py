"""The iterative solver for links that are not solved directly, such as those of a large cloth or of any 3D cloth.

`particles` keeps the ends of the links in SIMD lanes, `packing` packs the links to match, and `links` solves them.
`tethers` keeps an iterated cloth from stretching.
"""
