"""Which tool will do for another."""

import pytest

from hodman.inventory import tool_like
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import NEWEST


@pytest.mark.parametrize(
    ("least", "have", "chosen"),
    [
        ("wooden_hoe", ["diamond_hoe", "stone_hoe", "wooden_axe"], "stone_hoe"),
        ("stone_pickaxe", ["wooden_pickaxe"], None),
        ("fishing_rod", ["end_rod", "fishing_rod"], "fishing_rod"),
        ("carrot_on_a_stick", ["stick"], None),
    ],
)
def test_only_a_tool_stands_in_for_a_tool(least, have, chosen):
    assert tool_like(registry_for(NEWEST), least, have) == chosen
