"""Gathering in a forest that the game generated, from trees of every shape, and through many mishaps."""

from random import Random

import pytest

from hodman import BlockPos, Box
from hodman.config import Settings
from hodman_features.builder import BuildOptions, Obstacles, Outcome, Site
from hodman_features.cli.demo_audit import Audit
from hodman_features.cli.demo_run import DemoRun
from hodman_features.practice import Rules
from hodman_protocol.messages import GameMode
from hodman_protocol.versions import NEWEST
from tests.support.homestead import floor
from tests.support.real_ground import PLACES, on_ground, saved
from tests.support.talk import Talk, schematic_of
from tests.support.trees import BIG_TREES
from tests.support.woodland import Woodland, fell_big_tree, get_through_mishaps

FOREST = Box(BlockPos(4, 48, 4), BlockPos(60, 95, 60))
TAIGA = Box(BlockPos(-44, 55, 376), BlockPos(0, 120, 420))
TWO_HOURS = 2 * 3600


@pytest.mark.parametrize("shape", BIG_TREES)
def test_a_big_tree_comes_down_whole(shape):
    fell_big_tree(shape)


@pytest.mark.parametrize("blow", ["kill", "disconnect", "die"])
@pytest.mark.parametrize("shape", ["large_oak", "giant_spruce"])
def test_a_mishap_up_a_tree_loses_nothing(shape, blow):
    fell_big_tree(shape, seed=1, blows=[blow])


@pytest.mark.parametrize("seed", range(2, 30))
def test_items_are_conserved_through_mishaps(seed):
    get_through_mishaps(seed)


@pytest.mark.parametrize("seed", range(12))
def test_handiwork_loses_nothing_through_mishaps(seed):
    random, home = Random(seed), Woodland(trees=[], seed=seed)
    block, item, tools = (
        ("oak_log", "stripped_oak_log", {"iron_axe": 1}),
        ("dirt", "mud", {"glass_bottle": 1}),
        ("red_concrete_powder", "red_concrete", {"iron_pickaxe": 1}),
        ("waxed_weathered_copper", "copper_block", {"iron_axe": 1, "iron_pickaxe": 1}),
    )[seed % 4]
    home.world.fill(Box(BlockPos(8, 63, 4), BlockPos(10, 63, 6)), "water")
    home.link({block: 8, **tools})
    home.open_books()
    home.ask(f"get 8 {item}")
    for blow in random.sample(["kill", "kill", "disconnect", "die"], 3):
        home.wait(random.uniform(1, 6))
        home.suffer(blow)
    home.until_done()

    assert home.server.census() == {item: 8, "cooked_beef": 16, **tools}
    assert home.stored()[item] == 8
    assert home.standing() == {}


def get_in_a_forest(place, box, count, item):
    talk = Talk(rules=on_ground(*PLACES[place], game_mode=GameMode.SURVIVAL, hunger=True))
    player, world = talk.server.players["Hodman"], talk.world
    player.give("cooked_beef", 32)
    talk.wait(2)
    audit, began = Audit(talk.server), talk.bot.runtime.now
    print(talk.tell(f"area {box.low} {box.high}", "area gather"), talk.ask(f"get {count} {item}"))

    ending = talk.ending(timeout=3600)

    harm = audit.harm(box.__contains__)
    print(ending, harm.summary(), f"{(talk.bot.runtime.now - began) / 60:.1f} min")
    assert ending.startswith("Done") and player.items()[item] >= count
    felled = {
        entry.position
        for entry in talk.server.log.breaks
        if audit.was_at(entry.position).name.endswith("_log")
    }
    roots = {cell for cell in felled if audit.was_at(cell.offset(0, -1, 0)).name == "dirt"}
    assert roots and all(world.block_at(root).name.endswith("_sapling") for root in roots)
    assert not any(world.block_at(cell).name.endswith("_log") for cell in felled)
    assert (harm.deaths, harm.items_lost, harm.changed_outside) == (0, 0, {})


@pytest.mark.parametrize(
    ("count", "item"), [(1, "stone_pickaxe"), (64, "stone_bricks"), (32, "glass"), (160, "oak_log")]
)
def test_from_nothing_but_food(count, item):
    get_in_a_forest("forest", FOREST, count, item)


def test_spruces_are_felled_in_the_snow():
    get_in_a_forest("slope", TAIGA, 40, "spruce_log")


def test_a_diamond_in_sight_is_dug_with_iron_that_was_in_sight():
    wood = Woodland()
    for z, ore in enumerate(("iron_ore", "iron_ore", "iron_ore", "diamond_ore"), 12):
        wood.world.set_block(BlockPos(-4, 63, z), ore)
    wood.mark()

    assert wood.get("1 diamond") == "Done. 1 diamond with me."
    assert wood.player.items()["iron_pickaxe"] == 1
    wood.assert_no_trace_outside()


def house():
    """Of cobblestone, logs, planks and glass, 11 by 11."""
    side, blocks = 11, floor("cobblestone", 11, 11)
    for x in range(side):
        for z in range(side):
            edges = (x in (0, side - 1)) + (z in (0, side - 1))
            for y in range(1, 5) if edges else ():
                is_window = y in (2, 3) and (x + z) % 10 in (2, 3, 7, 8)
                wall = (
                    "oak_log"
                    if edges == 2
                    else "glass"
                    if is_window
                    else "stone_bricks"
                    if y == 1
                    else "oak_planks"
                )
                if (x, z) != (5, 0) or y > 2:
                    blocks[x, y, z] = wall
    blocks |= floor("birch_planks", side, side, y=5)
    for y in (6, 7, 8):
        ring = {(x, y, z) for x in range(y - 5, side - y + 5) for z in range(y - 5, side - y + 5)}
        blocks |= {(x, y, z): "oak_planks" for x, y, z in ring if y != 7 or {x, z} & {2, 8}}
    return schematic_of(blocks)


def test_a_house_from_the_land_with_mobs_on():
    site = Site(house(), BlockPos(36, 64, 24))
    options = BuildOptions(obstacles=Obstacles.CLEAR, wait=60)
    run = DemoRun(
        site,
        NEWEST,
        Settings(),
        save=saved("forest-river"),
        options=options,
        rules=Rules().at_nightfall(),
        survival=True,
        gather=26,
    )

    report = run.build(options)

    harm = run.harm()
    print(
        report.state,
        report.correct,
        report.blocks,
        f"{report.seconds / 60:.0f} min",
        harm.summary(),
        report.notes,
    )
    assert (report.state, report.scaffold_left) == (Outcome.DONE, 0)
    assert report.correct == report.blocks >= 500
    assert report.seconds < TWO_HOURS
    assert harm.items_lost == 0 or f"I could not pick up {harm.items_lost} dirt." in report.notes
    assert harm.changed_outside == {}
