"""The Python interface of the engine: the worlds, their handles, and the checks on what users pass in.

Start with `world_base.py` and `world.py`, whose methods call the other modules. Code that serves both 2D and 3D finds
the number of dimensions in the state that it is given. Higher layers read a world through `views.py` and `picking.py`.
"""
