import pytest

from hodman.config import Settings
from hodman_features.builder.model.options import BuildOptions
from hodman_protocol.errors import UsageError
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import NEWEST

LIVELY = """
tnt redstone_block ice packed_ice blue_ice glass oak_leaves magma_block slime_block honey_block sponge
wet_sponge infested_stone sand red_concrete_powder observer note_block target redstone_lamp chest
crafting_table tube_coral_block copper_block bedrock glowstone diamond_ore budding_amethyst soul_sand
oak_slab water
"""


def options(**blocks):
    return BuildOptions.from_settings(Settings().build, registry_for(NEWEST), wait=0, **blocks)


@pytest.mark.parametrize("use", ["scaffold", "support"])
def test_only_inert_blocks_that_come_back_will_do(use):
    for name in LIVELY.split():
        with pytest.raises(UsageError, match=f"^{name} will not do as .*: .*such as dirt"):
            options(**{use: name})
    for name in (
        "dirt",
        "cobblestone",
        "netherrack",
        "cobbled_deepslate",
        "oak_planks",
        "oak_log",
        "red_wool",
    ):
        assert getattr(options(**{use: name}), use).name == name


def test_stone_will_do_only_where_it_stays():
    assert options(support="stone").support.name == "stone"
    with pytest.raises(UsageError, match="not get it back"):
        options(scaffold="stone")
