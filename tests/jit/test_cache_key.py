"""The cache key changes with everything that can change a kernel's machine code."""

import importlib
import sys

import pytest

from sandbox.jit import cache, packages

IMPORTS = [
    "import toybox.numbers",
    "import os, toybox.numbers as numbers",
    "from toybox import numbers",
    "from toybox import (\n    other,\n    numbers,\n)",
    "from toybox.numbers import FACTOR",
    "from toybox.numbers import *",
    "from . import numbers",
    "from .numbers import FACTOR",
    "from toybox.relay import FACTOR",
    "def early():\n    pass\n\n\nfrom . import numbers\n\n\n@staticmethod\ndef late():\n    pass",
    "@staticmethod\ndef imports(): pass\n\n\nimport toybox.numbers\n\n\n@staticmethod\ndef important(): pass",
    "if True:\n    from toybox.numbers import FACTOR",
    "try:\n    import absent\nexcept ImportError:\n    from toybox.numbers import FACTOR",
]


def forget_keys():
    for function in vars(cache).values():
        if hasattr(function, "cache_clear") and function is not cache.root:
            function.cache_clear()


@pytest.fixture
def key(tmp_path, monkeypatch):
    """Write the package `toybox` with some files replaced, and return the cache folder of `toybox.main`."""
    (tmp_path / "toybox").mkdir()
    monkeypatch.syspath_prepend(tmp_path)

    def write_and_hash(**files):
        usual = {"__init__": "", "main": "", "numbers": "FACTOR = 2", "other": "", "relay": "from .numbers import *"}
        for name, text in (usual | files).items():
            (tmp_path / "toybox" / f"{name}.py").write_text(text)
        importlib.invalidate_caches()
        importlib.import_module("toybox.main")
        forget_keys()
        return cache.folder_of("toybox.main")

    yield write_and_hash
    forget_keys()
    for name in [name for name in sys.modules if name.startswith("toybox")]:
        del sys.modules[name]


@pytest.mark.parametrize("statement", IMPORTS)
def test_key_follows_every_form_of_import(key, statement):
    assert key(main=statement) == key(main=statement) != key(main=statement, numbers="FACTOR = 3")


def test_key_ignores_a_module_that_is_not_imported(key):
    assert key(main="from . import other") == key(main="from . import other", numbers="FACTOR = 3")


@pytest.mark.parametrize("name", ["NUMBA_OPT", "NUMBA_ENABLE_AVX", "NUMBA_BOUNDSCHECK", "NUMBA_CPU_NAME"])
def test_key_covers_the_settings_of_numba(key, monkeypatch, name):
    before = key()
    monkeypatch.setenv(name, "2")
    assert key() != before


def test_key_covers_the_settings_file_of_numba_but_not_its_thread_count(key, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    before = key()
    monkeypatch.setenv("NUMBA_NUM_THREADS", "1")
    assert key() == before
    (tmp_path / ".numba_config.yaml").write_text("opt: 1")
    assert key() != before


def test_key_covers_the_options_of_the_package(key, monkeypatch):
    before = key()
    monkeypatch.setattr(packages, "_declared", {})
    packages.configure("toybox", vectorize_loops=False)
    assert key() != before
