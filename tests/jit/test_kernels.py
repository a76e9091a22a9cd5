"""Tests of compiling, caching and calling kernels. Each cache test uses its own small module, in a new process."""

import os
import subprocess
import sys

import pytest

MODULE = """
from sandbox.jit import Int32, Rows, Struct, kernel, push

class Store(Struct):
    rows: Rows[Int32]

@kernel
def fill(store: Store, count: int) -> int:
    while len(store.rows) < count:
        store.rows[push(store.rows)] = 7
    return store.rows[count - 1] * FACTOR

FACTOR = 2
"""
PROGRAM = """
import sys
from sandbox.jit import kernels, load_kernels
kernels.KERNELS.clear()
import toy
load_kernels()
store = toy.Store()
print(store.retry(toy.fill, store, int(sys.argv[1])), "numba" not in sys.modules)
"""


@pytest.fixture
def toy(tmp_path):
    (tmp_path / "toy.py").write_text(MODULE)

    def call(count=1000, cache=tmp_path / "cache"):
        environment = os.environ | {
            "SANDBOX_CACHE_DIR": str(cache),
            "PYTHONPATH": str(tmp_path),
            "NUMBA_BOUNDSCHECK": "1",
        }
        command = [sys.executable, "-B", "-c", PROGRAM, str(count)]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        return done.stdout.strip() or done.stderr

    return call


def test_cache_is_used_follows_edits_and_survives_damage(toy, tmp_path):
    assert toy() == "14 True"
    (tmp_path / "toy.py").write_text(MODULE.replace("FACTOR = 2", "FACTOR = 3"))
    assert toy() == "21 True"
    for file in tmp_path.glob("cache/**/toy.fill"):
        file.write_bytes(file.read_bytes()[:-200] + bytes(200))
    assert toy() == "21 True"


def test_unwritable_cache_still_works_and_bounds_checks_catch_a_bad_index(toy, tmp_path):
    assert "IndexError: index out of range" in toy(count=0, cache=tmp_path / "toy.py" / "cache")


@pytest.mark.skipif(sys.platform == "win32", reason="there Numba supplies the maths library")
def test_once_compiled_a_scene_plays_without_numba():
    code = "import sys, sandbox; runner = sandbox.Runner('rope_bridge'); print(runner.step(), 'numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["True", "False"]


def test_kernels_use_lanes_and_count_no_references():
    """Guard against reference counting, which can make a helper function twelve times slower."""
    from sandbox.core.fabric.tethers import solve_tether_blocks
    from sandbox.core.state.dim2 import State2D
    from sandbox.jit.backend import calls, compiling

    in_2d = solve_tether_blocks.choose(State2D)
    lowered = compiling.lower(in_2d.function, calls._signature(in_2d).args)
    code = str(compiling.optimise(lowered, vectorize_loops=False))
    assert ("<8 x float>" in code, "NRT_" in code) == (True, False)


def test_physics_imports_neither_pygame_nor_numba_until_needed():
    code = "import sys, sandbox; print({'pygame', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
