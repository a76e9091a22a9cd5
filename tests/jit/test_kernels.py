"""Compiling, caching and calling kernels. Each cache test uses a small module of its own, in a new process."""

import os
import subprocess
import sys

import pytest

from sandbox import Runner
from sandbox.jit.backend.calls import DISPATCHERS
from sandbox.jit.kernels import KERNELS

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
from sandbox.jit.backend.calls import DISPATCHERS
store = toy.Store()
print(store.retry(toy.fill, store, int(sys.argv[1])), bool(DISPATCHERS[toy.fill].stats.cache_hits))
"""


@pytest.fixture
def toy(tmp_path):
    (tmp_path / "toy.py").write_text(MODULE)

    def call(count=1000, cache=tmp_path / "cache"):
        environment = os.environ | {"SANDBOX_CACHE_DIR": str(cache), "PYTHONPATH": str(tmp_path)}
        command = [sys.executable, "-B", "-c", PROGRAM, str(count)]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        return done.stdout.strip() or done.stderr

    return call


def test_cache_is_used_follows_edits_and_survives_damage(toy, tmp_path):
    assert toy() == "14 True"
    (tmp_path / "toy.py").write_text(MODULE.replace("FACTOR = 2", "FACTOR = 3"))
    assert toy() == "21 True"
    for file in tmp_path.glob("cache/**/*.nb?"):
        file.write_bytes(file.read_bytes()[:40])
    assert toy() == "21 False"


def test_unwritable_cache_still_works(toy, tmp_path):
    assert toy(cache=tmp_path / "toy.py" / "cache") == "14 True"


def test_bounds_checks_catch_a_bad_index(toy):
    assert "IndexError" in toy(count=0)


def test_cache_key_covers_everything_a_kernel_imports():
    from sandbox.jit.cache import _dependencies

    assert {"sandbox.core.constants", "sandbox.core.records"} <= _dependencies("sandbox.core.solve.contacts")


def test_nothing_compiles_in_mid_play():
    from numba.core import event

    runner = Runner("rope_bridge")
    with event.install_recorder("numba:compile") as recorder:
        runner.world.add_cloth((0, 5), (1, 1), (5, 5))
        runner.world.grab((0.5, 4.5))
        assert all(runner.step() for _ in range(100))
    assert recorder.buffer == []
    assert all(len(dispatcher.overloads) == 1 for dispatcher in DISPATCHERS.values())


def test_kernels_count_no_references():
    """Reference counting once made a helper twelve times slower."""
    import numba

    from sandbox.jit.backend import calls

    kernel = KERNELS["sandbox.core.solve.contacts.solve_points"]
    Runner("cloth")
    fresh = numba.njit(calls._signature(kernel), **calls._OPTIONS)(kernel.function)
    (code,) = fresh.inspect_llvm().values()
    assert "<8 x float>" in code
    assert "NRT_incref" not in code


def test_physics_imports_neither_pygame_nor_numba_until_needed():
    code = "import sys, sandbox; print({'pygame', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
