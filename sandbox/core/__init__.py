"""Compiled physics. `step.py` is the place to start reading."""

from sandbox.jit import configure

# LLVM would vectorise a loop over records with gather instructions, which take three times as long on many processors.
configure(__name__, vectorize_loops=False)
