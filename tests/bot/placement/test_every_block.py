import pytest

from hodman.placement import Hindrance, Match, rulebook_for
from hodman.placement.families import ORIENTING
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import SUPPORTED

# What the world, the neighbours or a block's contents set. A new version's new property must be classed.
VOLATILE = frozenset(
    """age attached berries bites bloom bottom can_summon charges cracked crafting creaking
    creaking_heart_state active disarmed distance down drag dusted east enabled extended eye has_book
    has_bottle_0 has_bottle_1 has_bottle_2 has_record hatch honey_level hydration in_wall instrument leaves
    level lit locked moisture
    natural north occupied ominous open persistent potent_sulfur_state power powered sculk_sensor_phase shape
    shrieking side_chain signal_fire slot_0_occupied slot_1_occupied slot_2_occupied slot_3_occupied
    slot_4_occupied slot_5_occupied snowy south stage thickness tilt tip trial_spawner_state triggered
    unstable up vault_state west""".split()  # noqa: SIM905
)
WITHOUT_A_RULE = {
    Hindrance.NO_ITEM: {"fire", "end_portal", "end_gateway", "frosted_ice"},
    Hindrance.OPERATOR_ONLY: {
        "command_block",
        "chain_command_block",
        "repeating_command_block",
        "structure_block",
    }
    | {"jigsaw", "test_block", "test_instance_block", "light"},
}


@pytest.mark.parametrize("version", SUPPORTED, ids=str)
def test_every_block_has_a_rule_or_a_stated_reason(version):
    registry = registry_for(version)
    book, faults, kinds = rulebook_for(registry), [], {}
    for name, block in registry.blocks.items():
        state_id = _telling_state(registry, block)
        family, reason = book.family(state_id), book.why_never(state_id, creative=False)
        if block.default.is_air or name in ("piston_head", "moving_piston", "nether_portal"):
            continue
        if reason is not None:
            faults += [] if name in WITHOUT_A_RULE.get(reason, ()) else [f"{name}: {reason.value}"]
            continue
        ruled = {*family.fixed, *family.adjustable, "waterlogged"}
        if unknown := set(book.form(state_id).properties) - ruled - (VOLATILE - ORIENTING):
            faults.append(f"{name}: nothing sets {unknown}")
        if book.item(state_id) not in registry.items:
            faults.append(f"{name}: no item places it")
        kinds[family, *block.properties] = state_id
    faults += [f"{registry.state(each)}: no click gives it" for each in kinds.values() if not book.ways(each)]
    assert faults == []


@pytest.mark.parametrize("version", [SUPPORTED[0], SUPPORTED[-1]], ids=str)
def test_states_with_equal_keys_are_right_for_each_other(version):
    registry = registry_for(version)
    book = rulebook_for(registry)
    for state_id in range(0, registry.state_count, 7):
        first = book.keys.item(state_id)
        assert book.compare(state_id, first) is Match.RIGHT, registry.state(state_id)
        assert book.compare(first, state_id) is Match.RIGHT, registry.state(state_id)


def _telling_state(registry, block):
    """The default state, but with a face for what has none by default."""
    is_bare = block.name in ("vine", "glow_lichen", "sculk_vein", "resin_clump")
    return registry.state_id(block.default.with_properties(north="true") if is_bare else block.default)
