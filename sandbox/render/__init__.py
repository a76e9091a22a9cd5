"""Rendering, which turns a world into pixels, with or without a window.

The modules here compose whole pictures, charts and videos. `dim2` and `dim3` draw each kind of world, on top of `base`.
"""

import os

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
