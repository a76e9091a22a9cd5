"""Tests of moving data between rows and lanes, against NumPy's indexing, and of `Zero` fields and nested structs."""

from typing import NamedTuple

import numpy as np
import pytest

from sandbox.jit import (
    LANES,
    Float32,
    Indices,
    Int32,
    Lanes,
    OutOfRoomError,
    Record,
    Rows,
    ShortVec3,
    Struct,
    TooManyRowsError,
    Vec,
    Vec32,
    WideVec,
    WideVec3,
    Zero,
    bits_of,
    configure,
    each_bit,
    expect,
    gather,
    kernel,
    lane,
    list_bits,
    load_lanes,
    push,
    resize,
    scatter,
    scatter_fields,
    store_lanes,
)
from tests.jit.compiling import TEST_GROUP, compile_now, fill

configure(__name__, TEST_GROUP)

ROWS, BLOCKS = 50, 3
SLOTS = BLOCKS * LANES


class Source(Record):
    """A record of two groups of four words, with a vector that straddles the two groups."""

    number: Float32
    link: Int32
    absent: Zero
    triple: ShortVec3
    pair: Vec32
    padding: Float32


class Flat(Record):
    pair: Vec32
    number: Float32
    padding: Float32


class Spatial(Record):
    triple: ShortVec3
    padding: Float32


class Block(Record):
    index: Indices
    number: Lanes
    link: Indices
    pair: WideVec
    triple: WideVec3
    absent: Lanes


class Mixed(Record):
    """A record whose float64 vector starts in the middle of a group of four words."""

    link: Int32
    other_flag: bool
    flag: bool
    position: Vec


class SourceFields(NamedTuple):
    link: Indices
    triple: WideVec3
    pair: WideVec


class Store(Struct):
    mixed: Rows[Mixed]
    positions: Rows[int]
    sources: Rows[Source]
    flat: Rows[Flat]
    spatial: Rows[Spatial]
    blocks: Rows[Block]
    floats: Rows[Float32]
    integers: Rows[Int32]


@kernel
def set_index(store: Store, slot: int, index: int) -> None:
    lane(store.blocks, slot).index = index


@kernel
def get_link(store: Store, slot: int) -> int:
    return lane(store.blocks, slot).link


@kernel
def gather_all(store: Store) -> None:
    for block in store.blocks:
        found = gather(store.sources, block.index)
        block.number, block.link, block.absent = found.number, found.link, found.absent
        block.pair, block.triple = found.pair, found.triple


@kernel
def scatter_all(store: Store) -> None:
    for block in store.blocks:
        scatter(store.flat, block.index, block.pair, block.number)
        scatter(store.spatial, block.index, block.triple, block.number)


@kernel
def scale_lane(store: Store, slot: int) -> None:
    one = lane(store.blocks, slot)
    one.pair, one.triple = one.pair * one.number, one.triple * one.number
    one.number = -1.0


@kernel
def swap_runs(store: Store, in_floats: int, in_integers: int) -> None:
    floats, integers = load_lanes(store.floats, in_floats), load_lanes(store.integers, in_integers)
    store_lanes(store.floats, in_floats, integers)
    store_lanes(store.integers, in_integers, floats)


@kernel
def write_absent(store: Store, index: int) -> float:
    store.sources[index].absent = 5.0
    return store.sources[index].absent


@kernel
def gather_run(store: Store, first: int) -> tuple[int, int]:
    found = gather(store.mixed, first)
    store.blocks[0].pair = found.position
    return bits_of(~found.flag), bits_of(found.link > -5)


@kernel
def scatter_run(store: Store, first: int, bits: int) -> None:
    block = store.blocks[0]
    scatter_fields(store.sources, first, bits, SourceFields(block.index, block.triple, block.pair))


@kernel
def list_twice(store: Store, bits: int, first: int) -> int:
    count = list_bits(store.positions, 0, bits, first)
    for position in each_bit(bits):
        store.positions[count] = first + position
        count += 1
    return count


@kernel
def grow_two(store: Store, count: int) -> None:
    expect(store.integers, count)
    resize(store.floats, count)
    resize(store.integers, count)


@pytest.fixture
def store():
    """Return a store in which every field holds random whole numbers, which float32 arithmetic keeps exact."""
    store, rng = Store(), np.random.default_rng(0)
    for name, rows in store.all_rows.items():
        array = fill(rows, BLOCKS if name == "blocks" else ROWS)
        for column in [array[field] for field in array.dtype.names] if array.dtype.names else [array]:
            column[:] = rng.integers(-1000, 1000, column.shape)
    return store


def set_indices(store, indices):
    for slot, index in enumerate(indices):
        compile_now(set_index)(store, slot, int(index))


def by_slot(store, name):
    """Return a copy of a wide field, with a row for each lane of each block."""
    column = np.moveaxis(store.blocks.column(name), -1, 1)
    return column.reshape(SLOTS, *column.shape[2:]).copy()


def test_gather_reads_every_field_of_the_rows_that_it_is_given(store):
    indices = [0, ROWS - 1, 7, 7, *np.random.default_rng(1).integers(ROWS, size=SLOTS - 4)]
    set_indices(store, indices)
    compile_now(gather_all)(store)
    expected = store.sources.array[indices]
    for name in ("number", "pair", "triple"):
        assert by_slot(store, name).tolist() == expected[name].tolist()
    assert [compile_now(get_link)(store, slot) for slot in range(SLOTS)] == expected["link"].tolist()
    assert not by_slot(store, "absent").any()


def test_scatter_overwrites_the_rows_that_it_is_given_and_no_others(store):
    indices = np.random.default_rng(1).permutation(ROWS)[:SLOTS]
    set_indices(store, indices)
    flat, spatial = store.flat.array.copy(), store.spatial.array.copy()
    flat["pair"][indices], flat["number"][indices] = by_slot(store, "pair"), by_slot(store, "number")
    spatial["triple"][indices] = by_slot(store, "triple")
    flat["padding"][indices] = spatial["padding"][indices] = 0
    compile_now(scatter_all)(store)
    assert (store.flat.array.tobytes(), store.spatial.array.tobytes()) == (flat.tobytes(), spatial.tobytes())


def test_gather_reads_consecutive_rows_with_flags_and_float64_vectors(store):
    store.mixed.column("flag")[:] = np.arange(ROWS) % 3 == 0
    expected, bits = store.mixed.array[-LANES:], 1 << np.arange(LANES)
    assert compile_now(gather_run)(store, ROWS - LANES) == (bits @ ~expected["flag"], bits @ (expected["link"] > -5))
    assert by_slot(store, "pair")[:LANES].tolist() == expected["position"].tolist()


def test_scatter_fields_writes_only_the_named_fields_with_zeros_where_a_lane_has_no_bit(store):
    set_indices(store, range(20, 28))
    expected, is_set = store.sources.array.copy(), np.array([1, 0, 1, 1, 0, 0, 0, 1])
    expected["link"][3:11] = np.arange(20, 28) * is_set
    for name in ("triple", "pair"):
        expected[name][3:11] = by_slot(store, name)[:LANES] * is_set[:, None]
    compile_now(scatter_run)(store, 3, 0b10001101)
    assert np.array_equal(store.sources.array, expected)


def test_the_set_bits_of_every_byte_are_listed_from_the_lowest(store):
    for bits in range(256):
        count = compile_now(list_twice)(store, bits, 2**40)
        assert store.positions.array[:count].tolist() == 2 * [2**40 + n for n in range(LANES) if bits >> n & 1]


def test_expected_rows_grow_in_the_same_retry_as_the_rows_that_ran_out(store):
    tries = []
    store.retry(lambda: (tries.append(1), compile_now(grow_two)(store, 5000)))
    assert (len(tries), len(store.floats), len(store.integers)) == (2, 5000, 5000)


@pytest.mark.parametrize("slot", [0, LANES - 1, LANES, SLOTS - 3])
def test_a_lane_reads_and_writes_as_scalars_and_leaves_the_other_lanes_alone(store, slot):
    expected = {name: by_slot(store, name) for name in Block.fields}
    for name in ("pair", "triple"):
        expected[name][slot] *= expected["number"][slot]
    expected["number"][slot] = -1
    compile_now(scale_lane)(store, slot)
    for name, values in expected.items():
        assert by_slot(store, name).tolist() == values.tolist()


@pytest.mark.parametrize(("in_floats", "in_integers"), [(0, 0), (3, 13), (ROWS - LANES, 1)])
def test_runs_of_eight_load_and_store_at_any_index_and_keep_24_bits(store, in_floats, in_integers):
    store.floats.array[in_floats], store.integers.array[in_integers] = 2**24 - 1, 1 - 2**24
    floats, integers = store.floats.array.copy(), store.integers.array.copy()
    floats[in_floats:][:LANES] = store.integers.array[in_integers:][:LANES]
    integers[in_integers:][:LANES] = store.floats.array[in_floats:][:LANES]
    compile_now(swap_runs)(store, in_floats, in_integers)
    assert (store.floats.array.tolist(), store.integers.array.tolist()) == (floats.tolist(), integers.tolist())


def test_a_zero_field_takes_no_memory_reads_as_zero_and_ignores_writes(store):
    before = store.sources.raw.tobytes()
    assert Source.dtype.itemsize == 32
    assert compile_now(write_absent)(store, 3) == 0
    assert store.sources.raw.tobytes() == before


class Inner(Struct):
    total: int
    squares: Rows[int]


class Middle(Struct):
    flag: bool
    inner: Inner


class Outer(Struct):
    attempts: int
    left: Inner
    middle: Middle


@kernel
def list_squares(inner: Inner, count: int) -> None:
    while len(inner.squares) < count:
        index = push(inner.squares)
        inner.squares[index] = index * index
        inner.total += index


@kernel
def list_both(outer: Outer, left: int, right: int) -> None:
    outer.attempts += 1
    list_squares(outer.left, left)
    list_squares(outer.middle.inner, right)


@pytest.fixture
def outer():
    compile_now(list_squares)
    compile_now(list_both)
    return Outer()


def test_python_and_kernels_see_the_same_nested_structs(outer):
    outer.middle.inner.total = 100
    list_both(outer, 3, 5)
    list_squares(outer.left, 4)
    assert (outer.attempts, outer.left.total, outer.middle.flag, outer.middle.inner.total) == (1, 6, False, 110)
    assert outer.left.squares.array.tolist() == [0, 1, 4, 9]


def test_a_retry_grows_the_rows_of_a_nested_struct_and_keeps_their_contents(outer):
    with pytest.raises(OutOfRoomError):
        list_both(outer, 5, 50_000)
    outer.retry(list_both, outer, 1000, 50_000)
    assert outer.left.squares.array.tolist() == (np.arange(1000) ** 2).tolist()
    assert outer.middle.inner.squares.array.tolist() == (np.arange(50_000) ** 2).tolist()
    assert outer.attempts < 12


def test_nested_rows_grow_as_far_as_their_limit_and_no_farther(outer):
    outer.middle.inner.squares.max_count = 800
    outer.retry(list_both, outer, 0, 800)
    with pytest.raises(TooManyRowsError):
        outer.retry(list_both, outer, 0, 801)


def test_cells_read_and_write_the_numbers_that_the_array_holds():
    rows = Rows(Source)
    rows.resize(3)
    rows.cells.number[1], rows.cells.link[2], rows.cells.triple[2][1] = 0.1, -7, 2.5
    rows.column("pair")[2] = 3, 4
    assert rows.array[1]["number"] == np.float32(0.1)
    assert (rows.array[2]["link"], rows.array[1]["triple"].tolist()) == (-7, [0, 0, 2.5])
    assert [part[2] for part in rows.cells.pair] == [3, 4]
    assert bytes(rows.buffer[: 3 * rows.row_size]) == rows.raw.tobytes()


def test_cells_follow_rows_that_grow_or_swap():
    first, second = Rows(Int32), Rows(Int32)
    first.cells.value[0], second.cells.value[0] = 1, 2
    first.resize(1000)
    first.cells.value[999] = 3
    first.swap(second)
    assert (len(first), first.cells.value[0]) == (0, 2)
    assert (second.cells.value[0], second.cells.value[999], second.array[999]) == (1, 3, 3)
