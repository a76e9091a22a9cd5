"""The clock that kernels read. `backend.threads` implements it."""

from sandbox.jit.values import compiled_only


def nanoseconds() -> int:
    """Return the time since a fixed moment, in nanoseconds. Reading it takes about 25 of them."""
    compiled_only()
