import os

import pytest

from sandbox.jit import usable_cores


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="This system has no affinity.")
def test_a_process_confined_to_one_core_counts_one():
    usual = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(usual)})
    try:
        assert usable_cores() == 1
    finally:
        os.sched_setaffinity(0, usual)


@pytest.mark.parametrize(("reported", "expected"), [(6, 6), (None, 1)])
def test_a_system_without_affinity_counts_the_cores_of_the_machine(monkeypatch, reported, expected):
    monkeypatch.delattr(os, "sched_getaffinity", raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: reported)
    assert usable_cores() == expected
