"""Tests of the heap against Python's `heapq`, and of the union-find against a plain array of labels."""

import heapq

import numpy as np
import pytest

from sandbox import World
from sandbox.core.base.heap import heap_pop, heap_push
from sandbox.core.base.union_find import find_root
from sandbox.jit import Int32, Record, Rows, Struct, configure, kernel
from tests.jit.compiling import TEST_GROUP, compile_now, fill

configure(__name__, TEST_GROUP)


class Node(Record):
    parent: Int32


class Store(Struct):
    heap: Rows[int]
    nodes: Rows[Node]


@kernel
def put(store: Store, value: int) -> None:
    heap_push(store.heap, value)


@kernel
def take(store: Store) -> int:
    return heap_pop(store.heap)


@kernel
def find(store: Store, node: int) -> int:
    return find_root(store.nodes, node)


@pytest.fixture
def store():
    World()  # Creating a world loads the kernels of the core.
    for function in (put, take, find):
        compile_now(function)
    return Store()


@pytest.mark.parametrize("largest", [3, 1 << 62], ids=["many ties", "64 bits"])
def test_the_heap_always_pops_its_smallest_value(store, largest):
    rng, expected = np.random.default_rng(0), []
    for chance_of_push in [0.5] * 300 + [0.8] * 600 + [0.2] * 900:
        if not expected or rng.random() < chance_of_push:
            value = int(rng.integers(-largest, largest))
            heapq.heappush(expected, value)
            store.retry(put, store, value)
        else:
            assert take(store) == heapq.heappop(expected)
        assert len(store.heap) == len(expected)


def test_two_nodes_have_one_root_exactly_when_they_have_been_joined(store):
    labels = np.arange(60)
    parents = fill(store.nodes, len(labels), parent=labels)["parent"]
    for round_of_joins in np.random.default_rng(0).integers(len(labels), size=(8, 10, 2)).tolist():
        for a, b in round_of_joins:
            parents[find(store, a)] = find(store, b)
            labels[labels == labels[a]] = labels[b]
        assert [find(store, node) for node in range(len(labels))] == labels.tolist()


def test_finding_a_root_halves_the_path_to_it(store):
    parents = fill(store.nodes, 9, parent=[0, 0, 1, 2, 3, 4, 5, 6, 7])["parent"]
    assert find(store, 8) == 0
    assert parents[[8, 6, 4, 2]].tolist() == [6, 4, 2, 0]
