"""A walker and a server that has stopped telling the time."""

import pytest

from hodman_protocol.messages import WorldTime
from tests.support.walker import Walker, flat_world


def ticks_of_a_walk(gaps):
    """After the time was told once, and then again after each gap."""
    walker = Walker(flat_world())
    for gap in (0, *gaps):
        walker.tick(gap)
        walker.inbox.emit(WorldTime(0, 0, 0.0))
    return walker.walk_to(20, 64, 0)


@pytest.mark.parametrize("gaps", [(), (1,), (20, 400)], ids=["once", "twice on joining", "seldom"])
def test_it_does_not_wait_for_a_server_that_is_always_quiet(gaps):
    assert ticks_of_a_walk(gaps) == pytest.approx(Walker(flat_world()).walk_to(20, 64, 0), abs=5)


def test_it_waits_for_a_server_that_told_the_time_every_second():
    assert ticks_of_a_walk((20, 20)) > Walker(flat_world()).walk_to(20, 64, 0) + 60
