"""What kernels are written in: two decorators, vector values, and typed rows of memory.

Nothing here imports Numba until the first kernel is needed, so importing the package stays quick.
"""

from sandbox.jit.kernels import inline, kernel
from sandbox.jit.loading import load_kernels
from sandbox.jit.memory import (
    OutOfRoomError,
    Record,
    Rows,
    Struct,
    clear,
    gather,
    lane,
    push,
    resize,
    scatter,
    words,
)
from sandbox.jit.values import (
    LANES,
    Float32,
    Indices,
    Int32,
    Lanes,
    Mask,
    Vec,
    Vec32,
    Vector,
    WideVec,
    lowest_bit,
    maximum,
    minimum,
    sqrt,
    vec,
    where,
)

__all__ = [
    "LANES",
    "Float32",
    "Indices",
    "Int32",
    "Lanes",
    "Mask",
    "OutOfRoomError",
    "Record",
    "Rows",
    "Struct",
    "Vec",
    "Vec32",
    "Vector",
    "WideVec",
    "clear",
    "gather",
    "inline",
    "kernel",
    "lane",
    "load_kernels",
    "lowest_bit",
    "maximum",
    "minimum",
    "push",
    "resize",
    "scatter",
    "sqrt",
    "vec",
    "where",
    "words",
]
