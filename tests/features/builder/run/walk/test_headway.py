import pytest

from hodman_features.builder.run.walk.headway import Headway
from hodman_protocol.geometry import BlockPos

INSIDE, OUTSIDE = {BlockPos(0, 64, 0)}, {BlockPos(3, 64, 0)}


@pytest.mark.parametrize(("fetched", "is_futile"), [(0, True), (1, False)])
def test_a_pillar_that_keeps_going_up_is_futile_unless_it_gains_something(fetched, is_futile):
    headway = Headway()
    for turn in range(5):
        headway.note(INSIDE, 10 - turn * fetched)
        headway.note(OUTSIDE, 10 - turn * fetched)

    assert headway.is_going_in_circles == is_futile
