"""Union-find (disjoint sets), stored in any rows that have a `parent` field."""

from typing import Any

from sandbox.jit import Rows, inline


@inline
def find_root(nodes: Rows[Any], body: int) -> int:
    """Return the body at the root of a body's set. The path to the root is halved on the way."""
    while nodes[body].parent != body:
        nodes[body].parent = nodes[nodes[body].parent].parent
        body = nodes[body].parent
    return body
