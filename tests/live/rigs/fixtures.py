"""Factories that end whatever they started, whether or not the test passes."""

import contextlib
import functools

import pytest

from tests.live.rigs.command import Command
from tests.live.rigs.player import Player
from tests.live.rigs.relay import Relay
from tests.live.rigs.servers import FlyingSquid, Minestom, Network

__all__ = ["flying_squid", "hodman", "join", "minestom", "network", "outside_server", "relay"]


def _factory(kind):
    with contextlib.ExitStack() as started:
        yield lambda *arguments, **options: started.enter_context(kind(*arguments, **options))


@pytest.fixture
def minestom():
    yield from _factory(Minestom)


@pytest.fixture
def flying_squid():
    yield from _factory(FlyingSquid)


@pytest.fixture(params=[Minestom, FlyingSquid], ids=["minestom", "flying_squid"])
def outside_server(request):
    """Runs the test once on each."""
    yield from _factory(request.param)


@pytest.fixture
def network():
    yield from _factory(Network)


@pytest.fixture
def join():
    yield from _factory(Player)


@pytest.fixture
def relay():
    yield from _factory(Relay)


@pytest.fixture
def hodman(home):
    yield from _factory(functools.partial(Command, home=home))
