"""The iterative solver for links that are not solved directly, such as those of a large cloth or of any 3D cloth.

`patches` packs the links into SIMD lanes, and `links` solves them. `tethers` keeps an iterated cloth from stretching.
"""
