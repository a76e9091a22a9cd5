"""The broad phase, compiled for three dimensions."""

from sandbox.core.broad_phase import bounds, grid
from sandbox.core.dim3.collision.solids import swept_box, update_bounds
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.state import State
from sandbox.jit import Twins, Vec, Vec3, kernel, resize

twin = Twins(__name__, [grid], {State: State3D, Vec: Vec3, bounds.update_bounds: update_bounds})
build_grid, find_pairs, query_level = twin(grid.build_grid), twin(grid.find_pairs), twin(grid.query_level)


@kernel
def search_grid(state: State3D, shape: int, start: Vec3, end: Vec3, levels: int) -> None:
    low, high = swept_box(state, shape, start, end)
    resize(state.found, 0)
    for number in range(levels):
        query_level(state, state.levels[number], low, high)
