"""In random closed rooms, energy never grows by itself, nothing escapes, no speed is absurd, and restore is exact."""

import os

import pytest

from tests.rooms import faults_of

SEEDS = sorted({*range(int(os.environ.get("ROOM_SEEDS", "10"))), 19, 87, 146, 806, 842})
"""The rooms to try.

In 19, a blow on liquid in a gap must not suck a body in. In 8 and 146, a crusher squeezes light bodies out of a wedge.
In 806, an active-set search fails. In 842, a pulley spins a concave body against a thin ceiling.
"""


@pytest.mark.parametrize("seed", SEEDS)
def test_random_room_holds(seed):
    assert faults_of(seed) == []
