"""The Python interface of the engine: the worlds, their handles, and the checks on what users pass in.

Start with `world_base.py` and `world.py`, whose methods call the modules below them. Code that serves both 2D and 3D
tells the two apart by the state that it is given. The layers above read a world through `views.py` and `picking.py`.
"""
