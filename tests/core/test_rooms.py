"""In random closed rooms, energy never grows by itself, nothing escapes, no speed is absurd, and restore is exact."""

import os

import pytest

from tests.rooms import faults_of


@pytest.mark.parametrize("seed", sorted({*range(int(os.environ.get("ROOM_SEEDS", "15"))), 87}))
def test_random_room_holds(seed):
    assert faults_of(seed) == []
