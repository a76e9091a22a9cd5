"""In random closed rooms, energy never grows by itself, nothing escapes, no speed is absurd, and restore is exact."""

import os

import pytest

from tests.rooms import faults_of

SEEDS = sorted({*range(int(os.environ.get("ROOM_SEEDS", "10"))), 87})


@pytest.mark.parametrize("seed", SEEDS)
def test_random_room_holds(seed):
    assert faults_of(seed) == []
