"""The physics engine's compiled core, which knows nothing of the public classes or of drawing.

Start with `step`, which is the whole algorithm, and `state`, which declares the data. The other packages are the stages
that 2D and 3D share. `dim2` and `dim3` hold what differs between the two.
"""

from sandbox.jit import configure

# LLVM would vectorise loops over records with gather instructions, which take three times as long on many processors.
configure(__name__, vectorize_loops=False)
