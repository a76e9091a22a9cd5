"""Tests of the joints' sparse LDLᵀ solve against a dense solve, and of its ordering against naive elimination.

A graph here is a list of blocks. Each block names the three bodies that it acts on, with 0 for none.
"""

import itertools

import numpy as np
import pytest

from sandbox import World, World3D
from sandbox.core.joints.factor import factorize, substitute_forward
from sandbox.core.joints.ordering import lay_out_matrix, list_updates, order_nodes
from sandbox.core.joints.passes import apply_solution
from sandbox.core.state.state import State
from sandbox.jit import configure, kernel
from tests.jit.compiling import TEST_GROUP, compile_now, fill

configure(__name__, TEST_GROUP)

UNLIMITED = 1 << 40


@kernel
def solve(state: State) -> None:
    system = state.joint_solver.systems[0]
    lay_out_matrix(state, system)
    list_updates(state, system)
    factorize(state, system)
    for index, block in enumerate(state.joint_solver.blocks):
        substitute_forward(state, index, block.unknown)
    apply_solution(state, system, False)


def make_graphs():
    rng = np.random.default_rng(0)
    chain = [(k, k + 1, 0) for k in range(20)]
    grid = np.arange(1, 26).reshape(5, 5)
    edges = [*zip(grid[:-1].flat, grid[1:].flat, strict=True), *zip(grid.T[:-1].flat, grid.T[1:].flat, strict=True)]
    graphs = {
        "single": chain[:1],
        "chain": chain,
        "tree": [(rng.integers(1, k), k, 0) for k in range(2, 40)],
        "star": [(1, k, 0) for k in range(2, 10)],
        "welded chain": chain * 2,
        "loop": [*chain, (20, 1, 0)],
        "truss bridge": [*chain, *((k, k + 2, 0) for k in range(1, 19)), (20, 0, 0)],
        "grid": [(a, b, 0) for a, b in edges],
        "loaded rope": [*chain, *((21 + k % 2, k, k + 1) for k in range(5, 12))],
        "tangle": [rng.choice(16, 3, replace=False) for _ in range(25)],
    }
    return {name: rng.permutation(np.array(graph)) for name, graph in graphs.items()}


GRAPHS = make_graphs()


def order(graph, budget=UNLIMITED, world_type=World):
    """Return a state in which a graph has been ordered, or None if the ordering exceeded its budget."""
    state = world_type()._state
    fill(state.joint_graph.nodes, graph.max() + 1)
    fill(state.ordering.nodes, len(graph), a=graph[:, 0], b=graph[:, 1], c=graph[:, 2])
    return state if state.retry(order_nodes, state, budget) else None


def columns_of(state):
    """Return, for each block, the later blocks in its column of the factor."""
    neighbors = state.ordering.neighbors.array
    return [sorted(neighbors[node["first"] :][: node["degree"]].tolist()) for node in state.ordering.nodes.array]


def couplings_of(graph):
    """Return the matrix that says which pairs of blocks share a body."""
    bodies = [set(block) - {0} for block in graph.tolist()]
    return np.array([[a is not b and bool(a & b) for b in bodies] for a in bodies])


@pytest.mark.parametrize("name", GRAPHS)
def test_each_block_is_eliminated_once_when_least_connected_and_fills_in_as_in_a_dense_matrix(name):
    state, coupled = order(GRAPHS[name]), couplings_of(GRAPHS[name])
    sequence, columns = state.ordering.order.array.tolist(), columns_of(state)
    assert sorted(sequence) == list(range(len(coupled)))
    assert state.ordering.nodes.column("rank")[sequence].tolist() == list(range(len(coupled)))
    for rank, block in enumerate(sequence):
        neighbors = np.flatnonzero(coupled[block])
        assert columns[block] == neighbors.tolist()
        assert len(neighbors) == coupled[sequence[rank:]].sum(axis=1).min()
        for a, b in itertools.permutations(neighbors, 2):
            coupled[a, b] = True
        coupled[block] = coupled[:, block] = False


def fill_in(graph):
    return sum(map(len, columns_of(order(graph)))) - couplings_of(graph).sum() // 2


@pytest.mark.parametrize("name", ["chain", "welded chain", "star"])
def test_a_chain_or_a_star_has_no_fill_in(name):
    assert fill_in(GRAPHS[name]) == 0


@pytest.mark.parametrize("branches", [2, 3, 4])
def test_no_column_of_a_tree_is_longer_than_the_branches_of_one_body(branches):
    """The work of factoring a tree is therefore linear in its size.

    A minimum-degree ordering may still cause a little fill-in between the points where the tree branches.
    """
    tree = np.random.default_rng(0).permutation([((k + branches - 2) // branches, k, 0) for k in range(1, 200)])
    assert max(map(len, columns_of(order(tree)))) == branches


def test_a_loop_fills_in_as_a_polygon_is_cut_into_triangles():
    assert fill_in(np.array([(k + 1, (k + 1) % 20 + 1, 0) for k in range(20)])) == 20 - 3


@pytest.mark.parametrize("name", [name for name in GRAPHS if name != "single"])
def test_the_ordering_gives_up_exactly_when_the_updates_exceed_the_budget(name):
    updates = sum(len(column) * (len(column) + 1) // 2 for column in columns_of(order(GRAPHS[name])))
    assert [bool(order(GRAPHS[name], budget)) for budget in (0, updates - 1, updates)] == [False, False, True]


def randomize(rng, array, name, low=-1.0, high=1.0):
    """Fill a field with random numbers and return them."""
    array[name] = rng.uniform(low, high, array[name].shape)
    return array[name].copy()


def randomize_inertias(rng, bodies):
    """Give solver bodies random inverse inertias, and return them as matrices."""
    if "inverse_inertia" in bodies.dtype.names:
        return randomize(rng, bodies, "inverse_inertia", 0.1, 10).reshape(-1, 1, 1)
    roots = rng.normal(size=(len(bodies), 3, 3))
    tensors = roots @ roots.transpose(0, 2, 1)
    bodies["rotates"], bodies["inverse_tensor"]["diagonal"] = True, tensors.diagonal(axis1=1, axis2=2)
    bodies["inverse_tensor"]["products"] = tensors[:, (1, 2, 0), (2, 0, 1)]
    return tensors


@pytest.mark.parametrize("world_type", [World, World3D])
@pytest.mark.parametrize("name", GRAPHS)
def test_the_impulses_and_velocities_are_those_of_a_dense_solve(name, world_type):
    rng, state = np.random.default_rng(1), order(GRAPHS[name], world_type=world_type)
    graph, solver, size = GRAPHS[name][state.ordering.order.array], state.joint_solver, state.dimensions
    fill(solver.systems, 1, end_block=len(graph))
    bodies = fill(solver.bodies, graph.max() + 1)
    width = 3 if size == 2 else 6
    own = np.eye(width) * randomize(rng, bodies[1:], "inverse_mass", 0.1, 10)[:, None, None]
    own[:, size:, size:] = randomize_inertias(rng, bodies[1:])
    inverse_masses = np.einsum("ab,aij->aibj", np.eye(len(own)), own).reshape(width * len(own), -1)
    blocks = fill(solver.blocks, len(graph), a=graph[:, 0], b=graph[:, 1], c=graph[:, 2])
    fraction = blocks["fraction"] = rng.uniform(0.1, 0.9, len(graph)) * (graph[:, 2] > 0)

    # The Jacobian has a column for each component of each body's linear and angular velocity.
    jacobian, every = np.zeros((len(graph), 2, len(bodies), width)), np.arange(len(graph))
    softness, active = np.zeros((len(graph), 2)), rng.random((len(graph), 2)) < 0.85
    for side, rows in enumerate((blocks["first"], blocks["second"])):
        rows["active"], rows["soft"] = active[:, side], True
        softness[:, side] = randomize(rng, rows, "softness", 0.01, 0.1)
        linear_b = randomize(rng, rows, "linear_b")
        jacobian[every, side, graph[:, 0], :size] += randomize(rng, rows, "linear_a")
        jacobian[every, side, graph[:, 1], :size] += linear_b * (1 - fraction[:, None])
        jacobian[every, side, graph[:, 2], :size] += linear_b * fraction[:, None]
        jacobian[every, side, graph[:, 0], size:] += randomize(rng, rows, "angular_a").reshape(len(graph), -1)
        jacobian[every, side, graph[:, 1], size:] += randomize(rng, rows, "angular_b").reshape(len(graph), -1)
    right_side = blocks["unknown"] = rng.normal(size=active.shape)
    jacobian = jacobian[active][:, 1:].reshape(active.sum(), -1)
    expected = np.zeros(active.shape)
    matrix = jacobian @ inverse_masses @ jacobian.T + np.diag(softness[active])
    expected[active] = np.linalg.solve(matrix, right_side[active])
    velocities = (inverse_masses @ (expected[active] @ jacobian)).reshape(-1, width)

    solver.columns.reserve(len(graph))
    solver.matrix.reserve(len(graph) ** 2)
    solver.updates.reserve(len(graph) ** 3)
    compile_now(solve)(state)
    impulses = np.column_stack([blocks["first"]["impulse"], blocks["second"]["impulse"]])
    assert impulses == pytest.approx(expected, abs=1e-9)
    assert bodies["velocity"][1:] == pytest.approx(velocities[:, :size], abs=1e-9)
    spins = bodies["spin" if size == 2 else "angular_velocity"][1:]
    assert spins.reshape(len(own), -1) == pytest.approx(velocities[:, size:], abs=1e-9)
