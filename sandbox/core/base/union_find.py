"""Disjoint sets, kept in any rows that have a `parent` field."""

from typing import Any

from sandbox.jit import Rows, inline


@inline
def root_of(nodes: Rows[Any], body: int) -> int:
    """Return the body that stands for the set of a body, and halve the path to it on the way."""
    while nodes[body].parent != body:
        nodes[body].parent = nodes[nodes[body].parent].parent
        body = nodes[body].parent
    return body
