"""Placing a 2D shape in the world from the tables alone, for a still body or for a query."""

from sandbox.core.base.vectors import rotate, rotation_of
from sandbox.core.bodies.motion import pivot_of
from sandbox.core.broad_phase.bounds import update_proxy
from sandbox.core.dim2.collision.bounds import swept_box
from sandbox.core.dim2.collision.manifold import rotate_vertex
from sandbox.core.state.collision import Bounds
from sandbox.core.state.dim2 import State2D
from sandbox.jit import kernel, vec


@kernel
def place_shape(state: State2D, index: int, bounds: Bounds) -> None:
    """Fill in a shape's proxy, its rotated vertices and its `bounds`, as if its body were at rest."""
    shape, proxy, vertices = state.shapes[index], state.broad_phase.proxies[index], state.broad_phase.rotated_vertices
    body = state.bodies[shape.body]
    update_proxy(state, index)
    rotation = vec(1.0, 0.0) if body.is_ball else rotation_of(body.angle)
    for vertex in range(shape.first_vertex, shape.first_vertex + shape.sides):
        rotate_vertex(vertices[vertex], state.vertices[vertex], rotation)
    offset = rotate(shape.centroid - pivot_of(body), rotation)
    proxy.center, proxy.centroid_offset = body.position + rotate(pivot_of(body), rotation) + offset, offset
    proxy.margin, proxy.fast_rotating = state.broad_phase.traits[index].margin, False
    bounds.low, bounds.high = swept_box(state, proxy, vec(0.0, 0.0), vec(0.0, 0.0), 0.0)
    bounds.shape = index
