"""In random closed rooms, energy never grows by itself, nothing escapes, no speed is absurd, and restore is exact."""

import os

import pytest

from tests.rooms import faults_of

WHIPPED = pytest.param(8, marks=pytest.mark.xfail(reason="its crusher drives a linkage through its dead centre"))
SEEDS = sorted({*range(int(os.environ.get("ROOM_SEEDS", "10"))), 19, 87, 806})
"""The rooms to try. In 19, a blow on liquid in a gap must not suck a body in. In 806, an active-set search fails."""


@pytest.mark.parametrize("seed", [WHIPPED if seed == 8 else seed for seed in SEEDS])
def test_random_room_holds(seed):
    assert faults_of(seed) == []
