from collections import Counter

import pytest

from hodman import Priority
from hodman_features.builder import BuildPhase
from hodman_features.schematics import Contents, Figure, Filling, Ink
from hodman_protocol.geometry import Face, Vec3
from hodman_protocol.items import ItemStack
from hodman_protocol.messages import SignText
from tests.support.furnished import Furnished, hanging
from tests.support.works import solid

both_modes = pytest.mark.parametrize("survival", [False, True], ids=["creative", "survival"])
FILTER = ItemStack("stick", custom_name="filter")
BOX = ItemStack("shulker_box", contents=(None, ItemStack("bone_meal", 64)))
STORES = {(0, 0, 0): "dropper[facing=up]", (2, 0, 0): "crafter", (4, 0, 0): "barrel[facing=up]"}
STORES |= {(6, 0, 0): "lectern[has_book=true]", (8, 0, 0): "composter[level=3]"}
HELD = {
    (0, 0, 0): [
        None,
        ItemStack("redstone", 41),
        FILTER.with_count(4),
        BOX,
        ItemStack("potion", potion="water"),
    ],
    (2, 0, 0): Contents((None, ItemStack("bone", 3)), frozenset({0, 8})),
    (4, 0, 0): [ItemStack("diamond", 5)],
    (6, 0, 0): [ItemStack("writable_book", pages=("a", "b"))],
}
ROOM = solid((5, 3, 1)) | solid((5, 1, 3), low=(0, 0, 1)) | {(4, 1, 3): "rail", (4, 2, 3): "air"}
FURNITURE = [
    hanging("glow_item_frame", (4, 2, 1), "south", slots=(ItemStack("clock"),), turn=3),
    hanging("painting", (0, 1, 1), "south", (2, 1), picture="sea"),
    Figure("armor_stand", Vec3(3.5, 1.0, 2.5), 45.0, slots=(*[None] * 5, ItemStack("iron_helmet"))),
    Figure("chest_minecart", Vec3(4.5, 1.0625, 3.5), slots=(None, ItemStack("coal", 7))),
    Figure("birch_boat", Vec3(1.2, 1.0, 3.2), 90.0),
]


@both_modes
def test_working_containers_are_filled_slot_for_slot_and_storage_is_not(survival):
    job = Furnished(STORES, HELD, survival=survival)

    report = job.go()

    assert report.summary() == "Done. 5/5 verified, 6/6 slots."
    assert job.slots(0, 0, 0) == [*HELD[0, 0, 0], *[None] * 4]
    assert (job.slots(2, 0, 0)[1], job.world.containers[job.cell(2, 0, 0)].disabled) == (
        ItemStack("bone", 3),
        {0, 8},
    )
    assert not any(job.slots(4, 0, 0))
    assert job.slots(6, 0, 0) == HELD[6, 0, 0]
    assert job.world.block_at(job.cell(8, 0, 0))["level"] == "3"
    assert report.as_json()["contents"] == {"wanted": 6, "correct": 6}


@pytest.mark.parametrize(("filling", "slots"), [(Filling.ALL, 7), (Filling.NONE, 0)])
def test_the_setting_says_what_is_filled(filling, slots):
    job = Furnished(STORES, HELD, options={"contents": filling}, release="1.20.4")

    assert job.go().furnished.contents == (slots, slots)
    assert sum(bool(stack) for each in job.world.containers.values() for stack in each.slots) == slots


@pytest.mark.slow
@pytest.mark.parametrize(("survival", "release"), [(False, "1.20.1"), (False, "26.2"), (True, "1.21.11")])
def test_entities_are_put_up_and_an_undo_takes_them_down_with_nothing_lost(survival, release):
    job = Furnished(
        ROOM, (), FURNITURE, survival=survival, release=release, options={"contents": Filling.ALL}
    )
    before = job.server.census()

    assert job.go().summary() == "Done. 31/31 verified, 1/1 slots, 5/5 entities."
    frame, painting, stand = map(job.entity, ("glow_item_frame", "painting", "armor_stand"))
    assert (frame.position.block, frame.facing) == (job.cell(4, 2, 1), Face.SOUTH)
    assert (frame.item, frame.turn) == (ItemStack("clock"), 3)
    assert (painting.picture, painting.position.block) == ("sea", job.cell(0, 1, 1))
    assert (stand.look.yaw, stand.worn[5]) == (45, ItemStack("iron_helmet"))
    assert job.entity("chest_minecart").load.slots[1] == ItemStack("coal", 7)
    assert len(job.standing().furnishings.figures) == 5

    assert job.undo().summary().startswith("Done")
    assert (job.server.entities, job.server.drops) == ([], [])
    lost = before - job.server.census()
    assert lost.keys() <= ({"stone", "cooked_beef"} if survival else set())


@both_modes
def test_a_row_of_hoppers_is_filled_from_its_far_end_and_never_where_items_would_run_off(survival):
    blocks = {(0, 0, 0): "dropper[facing=north]", (1, 0, 0): "hopper[facing=west]", (1, 1, 0): "hopper"}
    blocks |= {(3, 0, 0): "chest", (3, 1, 0): "hopper"}
    shovels = [ItemStack("wooden_shovel")]
    held = {(0, 0, 0): shovels * 9, (1, 0, 0): shovels * 5, (1, 1, 0): shovels, (3, 1, 0): shovels}
    job = Furnished(blocks, held, survival=survival)

    report = job.go()
    job.clock.advance(5)

    assert report.summary() == (
        "Finished with 1 exception: 5/5 verified, 15/16 slots. "
        f"To do: hopper at {job.cell(3, 1, 0)}: they would run into the chest at {job.cell(3, 0, 0)}."
    )
    assert report.state == "incomplete"
    assert [sum(map(bool, job.slots(*at))) for at in blocks] == [9, 5, 1, 0, 0]


@both_modes
def test_what_will_be_walled_in_is_filled_first_and_a_later_run_believes_its_log(survival):
    blocks = solid((3, 3, 3)) | {(1, 1, 1): "dropper[facing=north]"}
    job = Furnished(blocks, {(1, 1, 1): [ItemStack("egg", 16)]}, survival=survival)

    assert job.go().summary() == job.go().summary() == "Done. 27/27 verified, 1/1 slots."
    assert job.slots(1, 1, 1)[0] == ItemStack("egg", 16)


def test_what_is_lacking_and_the_mobs_are_asked_for_by_name_and_place():
    villager = Figure("villager", Vec3(1.5, 0.0, 0.5))
    job = Furnished(STORES, {(0, 0, 0): HELD[0, 0, 0][:3]}, [villager], survival=True)
    for chest in job.chests:
        slots = job.world.slots(chest)
        slots[:] = [ItemStack("stick", 4) if each and each.custom_name else each for each in slots]

    assert 'in the chests: 4 stick named "filter".' in job.run(job.job().check()).summary()

    report = job.go()

    assert report.summary().endswith(
        f'To do: dropper at {job.cell(0, 0, 0)}: it lacks 4 stick named "filter"; '
        f"villager at {job.cell(1, 0, 0)}: bring it."
    )
    assert job.slots(0, 0, 0)[1:3] == [ItemStack("redstone", 41), None]

    job.server.player("Hodman").give(FILTER.with_count(4))
    job.server.spawn_mob("villager", job.cell(1, 0, 0))
    job.clock.advance(1)
    assert job.go().summary().startswith("Done")


def test_check_foresees_and_verify_looks_inside_and_nobodys_items_are_touched():
    job = Furnished(STORES, HELD, [hanging("item_frame", (1, 0, 0), "east")])
    assert "Also 6 slots to fill and 1 entity to place." in job.run(job.job().check()).summary()
    job.go()
    job.slots(0, 0, 0)[1] = ItemStack("emerald")

    found = job.run(job.job().verify()).summary()

    assert found == (
        "5/5 verified, 5/6 slots, 1/1 entities. "
        f"To do: dropper at {job.cell(0, 0, 0)}: it holds something else."
    )
    assert job.go().state == "incomplete"
    assert job.undo().state == "incomplete"
    assert Counter(each.name for each in job.slots(0, 0, 0) if each)["emerald"] == 1
    assert job.world.block_at(job.cell(2, 0, 0)).is_air


@both_modes
def test_a_portal_is_lit_a_sign_dyed_and_a_banner_has_its_pattern(survival):
    blocks = solid((4, 5, 1), "obsidian") | solid((2, 3, 1), "nether_portal[axis=x]", low=(1, 1, 0))
    blocks |= {(0, 0, 3): "oak_sign[rotation=4]", (3, 0, 3): "white_banner"}
    more = {
        "inks": {(0, 0, 3): (Ink("red", True), Ink("lime"))},
        "patterns": {(3, 0, 3): (("creeper", "blue"),)},
    }
    text = SignText(("a", "", "", ""), ("b", "", "", ""))
    job = Furnished(blocks, survival=survival, signs={(0, 0, 3): text}, **more)

    assert job.go().summary() == "Done. 22/22 verified."
    assert job.world.block_at(job.cell(2, 3, 0)).name == "nether_portal"
    sign = job.world.signs[job.cell(0, 0, 3)]
    assert (sign.colours, sign.glowing) == (["red", "lime"], [True, False])
    assert job.world.banners == {job.cell(3, 0, 3): (("creeper", "blue"),)}


def test_verify_clicks_no_other_block_that_stands_in_a_containers_place():
    job = Furnished(STORES, HELD)
    job.world.set_block(job.cell(0, 0, 0), "lever[face=floor]")
    job.clock.advance(1)

    assert "0/6 slots" in job.run(job.job().verify()).summary()
    assert job.server.log.of("use") == []


def test_in_survival_a_small_picture_is_fenced_in_on_a_large_wall():
    wall = solid((3, 2, 1)) | {(0, 0, 1): "air"}
    job = Furnished(
        wall, (), [hanging("painting", (1, 0, 1), "south", (1, 2), picture="graham")], survival=True
    )

    assert job.go().summary() == "Done. 6/6 verified, 1/1 entities."
    assert job.entity("painting").picture == "graham"
    assert len(job.world.blocks_in(job.site.box.grown(1))) == 6 + 5 * 4


def test_no_fire_is_lit_in_a_frame_that_is_not_whole():
    blocks = solid((4, 5, 1), "obsidian") | solid((2, 3, 1), "nether_portal[axis=x]", low=(1, 1, 0))
    job = Furnished(blocks | {(0, 2, 0): "stone"})

    assert "its frame is not whole" in job.go().summary()
    assert job.world.block_at(job.cell(1, 1, 0)).is_air


def test_a_slot_that_only_a_mod_could_fill_so_gets_one_full_stack_and_the_report_says_so():
    job = Furnished({(0, 0, 0): "hopper"}, {(0, 0, 0): [ItemStack("shulker_box", 64), ItemStack("egg", 16)]})

    assert "1 slot holds more than a stack" in " ".join(job.go().notes)
    assert job.slots(0, 0, 0)[:2] == [ItemStack("shulker_box"), ItemStack("egg", 16)]


@both_modes
def test_a_lectern_is_opened_at_the_files_page_and_verify_sees_when_it_is_not(survival):
    blocks = {(0, 0, 0): "lectern[has_book=true]", (1, 0, 0): "comparator[facing=west]"}
    book = ItemStack("writable_book", pages=tuple("abcdefgh"))
    job = Furnished(blocks, {(0, 0, 0): Contents((book,), page=3)}, survival=survival)

    assert job.go().summary() == "Done. 2/2 verified, 1/1 slots."
    assert job.world.output_of(job.cell(1, 0, 0)) == 7
    assert "lectern" not in job.run(job.job().verify()).summary()
    job.world.containers[job.cell(0, 0, 0)].page = 4
    assert "lectern" in job.run(job.job().verify()).summary()


def _with_only_plain_items(job, bench, *more):
    for chest in job.chests:
        slots = job.world.slots(chest)
        slots[:] = [each if each is None or each.is_plain else None for each in slots]
    job.world.stock(job.chests[-1], more)
    job.world.set_block(cell := job.chests[0].offset(-2, 0, 0), bench)
    job.clock.advance(1)
    return cell


FILTERS = {(x, 0, 0): [FILTER.with_count(4)] * 5 for x in range(4)}


@pytest.mark.parametrize("release", ["1.20.1", "26.2"])
def test_filter_items_are_named_at_an_anvil_for_one_level_a_stack(release):
    job = Furnished(dict.fromkeys(FILTERS, "hopper"), FILTERS, survival=True, release=release)
    _with_only_plain_items(job, "anvil", ItemStack("stick", 64), ItemStack("stick", 20))
    (player := job.server.player("Hodman")).levels = 3

    assert job.go().summary() == "Done. 4/4 verified, 20/20 slots."
    assert [job.slots(*at) for at in FILTERS] == list(FILTERS.values())
    assert (player.levels, job.server.census()["stick"]) == (1, 84)


@pytest.mark.parametrize(
    ("anvil", "levels", "sticks", "remark"),
    [
        ("anvil", 0, 4, "I need a level of experience"),
        ("damaged_anvil", 1, 4, "and not a damaged one"),
        ("anvil", 1, 3, 'To make stick named "filter" I lack 1 stick.'),
    ],
)
def test_what_keeps_it_from_naming_an_item_is_said_and_nothing_is_lost(anvil, levels, sticks, remark):
    job = Furnished({(0, 0, 0): "hopper"}, {(0, 0, 0): [FILTER.with_count(4)]}, survival=True)
    cell = _with_only_plain_items(job, anvil, ItemStack("stick", sticks))
    job.server.player("Hodman").levels = levels

    report = job.go()

    assert 'it lacks 4 stick named "filter"' in report.summary()
    assert remark in " ".join(report.notes)
    assert (job.server.census()["stick"], job.world.block_at(cell).name) == (sticks, anvil)


def test_banners_get_their_layers_at_a_loom():
    layers = (("stripe_top", "red"), ("creeper", "blue"), ("bricks", "red"))
    patterns = {(0, 0, 0): layers, (2, 0, 0): layers, (4, 0, 0): (("circle", "blue"),)}
    job = Furnished(dict.fromkeys(patterns, "white_banner"), survival=True, patterns=patterns)
    kept = ("creeper_banner_pattern", "field_masoned_banner_pattern")
    _with_only_plain_items(
        job, "loom", ItemStack("red_dye", 5), ItemStack("blue_dye", 3), *map(ItemStack, kept)
    )

    assert job.go().summary() == "Done. 3/3 verified."
    assert job.world.banners == {job.cell(*at): each for at, each in patterns.items()}
    left = job.server.census()
    assert [left[item] for item in ("white_banner", "red_dye", "blue_dye", *kept)] == [0, 1, 0, 1, 1]


def test_a_meal_in_the_furnishing_costs_no_try_and_no_new_pass_over_the_blocks():
    hoppers = {(2 * n, 0, 0): "hopper[facing=down]" for n in range(4)}
    run = Furnished(hoppers, {cell: [ItemStack("flint", 3)] for cell in hoppers}, survival=True)
    job, phases = run.job(), []
    enter, job._enter = job._enter, lambda phase: (phases.append(phase), enter(phase))
    task = run.bot.spawn(job.run())

    async def interrupt():
        await run.bot.runtime.until(lambda: job.state.furnishing.is_built, 600)
        phases.clear()
        for _ in range(4):
            await run.bot.runtime.until(lambda: job.state.furnishing.taken, 60)
            async with run.bot.control(Priority.REFLEX):
                await run.bot.sleep(1)
        await task

    run.run(interrupt(), 3600)

    assert BuildPhase.BUILDING not in phases
    assert all(run.slots(*cell)[0] == ItemStack("flint", 3) for cell in hoppers)


def test_its_own_drop_is_taken_from_the_spot_of_an_armour_stand():
    stand = Figure("armor_stand", Vec3(0.5, 0, 0.5), yaw=0.0)
    job = Furnished({(0, 0, 0): "air"}, (), [stand], options={"contents": Filling.ALL})
    drop = job.server.drop_item(ItemStack("flint"), job.cell(0, 0, 0).floor_centre)
    job.wait(0.5)
    job.bot.context.drops.adopt(job.bot.world.entities[drop.entity_id])

    assert job.go().summary().startswith("Done")
    assert job.server.log.refusals == []
