from collections import Counter
from random import Random

import pytest

from hodman.inventory.goods import pack, slots_for
from hodman.tasks.recipes import Station, plan_crafting
from hodman_features.supplies.availability import Availability
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import NEWEST

REGISTRY = registry_for(NEWEST)
TABLE = [Station.TABLE]


def plan(short, spare, stations=TABLE, **options):
    return plan_crafting(REGISTRY, short, spare, stations, **options)


def test_the_soonest_need_gets_the_wood():
    assert plan({"oak_stairs": 8, "oak_slab": 12}, {"oak_log": 3}).made == {"oak_stairs": 8}
    assert plan({"oak_slab": 12, "oak_stairs": 8}, {"oak_log": 3}).made == {"oak_slab": 12, "oak_stairs": 4}


def test_two_ingredients_share_what_both_are_made_of():
    # Three fences take five planks, sticks included.
    assert plan({"oak_fence": 99}, {"oak_planks": 20}).made == {"oak_fence": 12}


def test_ingots_and_blocks_do_not_make_each_other_for_ever():
    assert plan({"iron_block": 3}, {"iron_ingot": 20}).made == {"iron_block": 2}
    assert plan({"iron_ingot": 9, "iron_block": 1}, {}).steps == ()


def test_a_skipped_item_is_not_made_even_on_the_way():
    assert plan({"oak_stairs": 4}, {"oak_log": 9}, never={"oak_planks"}).steps == ()


def test_what_the_build_needs_is_not_used_up():
    bill, have = Counter(oak_stairs=4, oak_planks=10), Counter(oak_planks=15)
    availability = Availability(REGISTRY, bill, have, Counter(), TABLE)
    assert [(each.item, each.short, each.lacks) for each in availability.materials({})] == [
        ("oak_stairs", 4, "oak_planks"),
        ("oak_planks", 0, ""),
    ]


def test_smelting_takes_fuel_and_a_furnace():
    assert plan({"glass": 20}, {"sand": 64, "coal": 2}, [Station.FURNACE]).made == {"glass": 16}
    assert plan({"glass": 20}, {"sand": 64}, [Station.FURNACE]).lacks == {"glass": "coal"}
    assert plan({"glass": 20}, {"sand": 64, "coal": 9}).lacks == {"glass": "a linked furnace"}


@pytest.mark.parametrize("seed", range(25))
def test_any_plan_can_be_carried_out_from_what_is_spare(seed):
    random = Random(seed)
    wanted = random.sample(sorted(REGISTRY.recipes), 12)
    spare, layer = Counter(), wanted
    for _ in range(3):
        recipes = [random.choice(REGISTRY.recipes[item]) for item in layer if item in REGISTRY.recipes]
        layer = sorted({min(choices) for recipe in recipes for choices in recipe.ingredients if choices})
        spare.update({item: random.randint(1, 200) for item in layer if random.random() < 0.6})
    spare["coal"] += 5
    short = {item: random.randint(1, 300) for item in wanted if not spare[item]}

    planned = plan(short, spare, list(Station))

    assert planned.made and not planned.raw - spare
    for step in planned.steps:
        assert all(
            cell in (kind or [None]) for cell, kind in zip(step.cells, step.recipe.ingredients, strict=True)
        )
        spare.subtract(step.inputs(step.times))
        assert min(spare.values()) >= 0
        spare[step.recipe.result] += step.times * step.recipe.count
    assert not planned.made - spare and not planned.made - Counter(short)


def test_a_load_holds_the_earliest_needs_and_tops_its_stacks_up():
    needs = [("stone", 70), ("oak_sign", 3), ("dirt", 5), ("stone", 100), ("oak_sign", 30)]
    load = pack(REGISTRY, needs, {"stone": 170, "oak_sign": 10, "dirt": 5}, 3)
    assert load == {"stone": 128, "oak_sign": 10}
    assert slots_for(REGISTRY, load) == 3
