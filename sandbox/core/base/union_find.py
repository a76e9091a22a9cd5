"""Disjoint sets, kept in any rows that have a `parent` field."""

from typing import Any

from sandbox.jit import Rows, inline


@inline
def root_of(roots: Rows[Any], body: int) -> int:
    """Return the body that stands for the set of a body, and halve the path to it on the way."""
    while roots[body].parent != body:
        roots[body].parent = roots[roots[body].parent].parent
        body = roots[body].parent
    return body
