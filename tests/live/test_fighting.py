"""Armour, a shield and blows on Minestom, before and after 26.1 gave attacking a packet of its own."""

from itertools import pairwise

import pytest

from hodman_protocol.geometry import BlockPos
from tests.live.rigs.process import wait_until
from tests.support.nights import ARMOUR, IRON


@pytest.mark.parametrize("version", ["1.21.11", "26.2"])
def test_it_arms_itself_from_a_chest_and_beats_a_skeleton(minestom, hodman, version):
    server = minestom(version, mode="survival", view_distance=2)
    chest = BlockPos(2, server.ground, 0)
    server.set_chest(chest, IRON)
    bot = hodman("run", server.address, "--owner", "Owner")
    bot.wait_for_line(r"pair \d+")
    server.wait_for_player("Hodman")
    bot.type(f"chest add {chest}")
    wait_until(lambda: not server.chest(chest), what=lambda: bot.log)

    server.spawn_skeleton((0.5, server.ground, 12.5))
    wait_until(lambda: len(server.fights("blow")) == 4, what=lambda: f"{server.fights('blow')}\n{bot.log}")

    blows = server.fights("blow")
    assert all(set(blow["worn"]) == set(ARMOUR) for blow in blows), blows
    assert {(blow["held"], blow["using"]) for blow in blows} == {("iron_sword", "air")}
    assert all(blow["distance"] < 3.5 for blow in blows)
    assert all(later["tick"] - blow["tick"] >= 12 for blow, later in pairwise(blows))
    assert "shield" in {shot["using"] for shot in server.fights("shot")}
