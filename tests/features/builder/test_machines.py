"""Machines are built, and then put to work on the practice server."""

from collections import Counter
from dataclasses import replace

import pytest

from hodman import Priority
from hodman_features.builder import with_furnishings
from hodman_features.schematics import Figure, Filling, read_schematic
from hodman_protocol.blocks import AIR, BlockState
from hodman_protocol.geometry import BlockPos, Face, Vec3
from hodman_protocol.items import ItemStack
from tests.support.furnished import Furnished
from tests.support.sorter import SORTER
from tests.support.talk import Talk
from tests.support.works import solid

# A torch holds it shut, and the lever puts the torch out.
DOOR = {(0, 0, 0): "redstone_wall_torch[facing=north]", (0, 1, 0): "stone", (0, 0, 1): "stone"}
DOOR |= {(0, 0, 2): "lever[face=wall,facing=south]"}
for y in (0, 1):
    DOOR[1, y, 0], DOOR[3, y, 0] = "sticky_piston[facing=east,extended=true]", "quartz_block"
    DOOR[2, y, 0] = "piston_head[facing=east,type=sticky]"
LOAD = (None, ItemStack("coal", 7))


def counts(slots):
    return sum((Counter({each.name: each.count}) for each in slots if each), Counter())


@pytest.mark.slow
@pytest.mark.parametrize("survival", [False, True], ids=["creative", "survival"])
def test_a_built_sorter_sorts_a_mixed_chest(survival):
    filters = {
        (x, 2, 1): [ItemStack(item, 41), *[ItemStack("stick", custom_name="filter")] * 4]
        for x, item in ((1, "iron_ingot"), (2, "coal"))
    }
    job = Furnished(SORTER, filters, survival=survival)
    assert job.go().summary() == "Done. 36/36 verified, 10/10 slots."

    job.world.stock(job.cell(0, 4, 1), {"coal": 9, "stick": 3, "iron_ingot": 12, "apple": 2})
    job.clock.advance(20)

    sorted_out = [counts(job.slots(x, 1, 0)) + counts(job.slots(x, 1, 1)) for x in (1, 2)]
    assert sorted_out == [{"iron_ingot": 12}, {"coal": 9}]
    assert counts(job.slots(1, 1, 0))["iron_ingot"] >= 10
    assert counts(job.slots(3, 3, 1)) == {"stick": 3, "apple": 2}
    assert {at: job.slots(*at) for at in filters} == filters


@pytest.mark.slow
def test_a_built_piston_door_opens_and_shuts():
    job = Furnished(DOOR, survival=True)
    assert job.go().summary() == "Done. 10/10 verified."

    async def pull_the_lever():
        async with job.bot.control(Priority.COMMAND) as body:
            await body.use(job.cell(0, 0, 2), anyway=True)
        await job.bot.sleep(1)
        return [job.world.block_at(job.cell(3, y, 0)).name for y in (0, 1)]

    assert job.run(pull_the_lever()) == ["air", "air"]
    assert job.run(pull_the_lever()) == ["quartz_block", "quartz_block"]


def test_no_piston_moves_while_the_torch_that_keeps_it_still_is_yet_to_come():
    # The lower torch would power the piston, and is out once the upper one feeds its block.
    blocks = {(0, 0, 0): "piston[facing=north]", (1, 0, 0): "redstone_wall_torch[facing=west,lit=false]"}
    blocks |= {(2, 0, 0): "stone", (2, 1, 0): "redstone_wire[power=15]", (3, 0, 0): "stone"}
    blocks |= {(3, 1, 0): "redstone_torch", (0, 0, -1): "white_wool", (0, 0, -2): "air"}
    blocks |= {(x, 1, 0): "glass" for x in (0, 1)}
    job = Furnished({(x, y, z + 2): block for (x, y, z), block in blocks.items()})

    assert job.go().state == "done"
    assert job.server.log.of("push") == []


@pytest.mark.slow
@pytest.mark.parametrize("survival", [False, True], ids=["creative", "survival"])
def test_a_pulse_that_no_order_avoids_runs_into_a_gap_that_is_closed_again(survival):
    # The rail needs the observer under it, and the roof keeps the piston from waiting until the end.
    blocks = {(0, 2, 1): "piston[facing=east]", (1, 2, 1): "white_wool", (2, 2, 1): "air"}
    blocks |= {(0, 3, 1): "observer[facing=up]", (0, 4, 1): "rail", (0, 5, 1): "stone"}
    blocks |= {(0, y, 0): "stone" for y in range(6)} | {(0, 0, 2): "air"}
    job = Furnished(blocks, survival=survival)

    assert job.go().summary() == "Done. 11/11 verified."
    assert job.server.log.of("push") == []


def test_a_walker_lays_the_rail_before_the_load_of_a_piston_that_it_could_not_place_again():
    # The piston is placed by looking south, and the glass cannot come out for that.
    blocks = solid((3, 1, 3)) | solid((3, 2, 2), "glass", low=(0, 1, 1)) | {(1, 1, 1): "white_wool"}
    blocks |= {(1, 1, 2): "piston[facing=north]", (1, 2, 2): "observer[facing=up]", (1, 3, 2): "rail"}
    job = Furnished(blocks, survival=True)

    assert job.go().summary() == "Done. 22/22 verified."
    assert {each.block.name for each in job.server.log.of("break")} <= {"dirt"}
    assert job.server.log.of("push") == []


@pytest.mark.slow
def test_a_walker_leaves_the_ceiling_open_under_pistons_that_face_down():
    blocks = solid((5, 1, 5), low=(0, 2, 0)) | solid((1, 2, 5)) | solid((5, 1, 5), low=(0, 3, 0))
    blocks |= {(x, 3, 2): "sticky_piston[facing=down]" for x in (2, 3)}

    assert Furnished(blocks, survival=True).go().summary() == "Done. 60/60 verified."


@pytest.mark.slow
def test_a_walker_crouches_beside_observers_that_face_up_in_a_solid_block():
    blocks = solid((5, 4, 5)) | {(x, 2, 2): "observer[facing=up]" for x in (1, 2, 3)}
    job = Furnished(blocks, survival=True)

    assert job.go().summary() == "Done. 100/100 verified."
    assert {each.block.name for each in job.server.log.of("break")} <= {"dirt"}


@pytest.mark.slow
def test_a_shulker_box_is_filled_before_a_lid_that_goes_out_of_turn():
    # The cells beside the dispensers are kept open to crouch in, so their layer waits for them.
    boxes = {(2, 2, z): "shulker_box[facing=up]" for z in (1, 2, 3)}
    blocks = solid((5, 4, 5)) | boxes | {(2, 3, z): "dispenser[facing=down]" for z in (1, 2, 3)}
    job = Furnished(blocks, dict.fromkeys(boxes, LOAD), survival=True, options={"contents": Filling.ALL})

    assert job.go().summary() == "Done. 100/100 verified, 3/3 slots."


def test_a_piston_that_faces_the_lawn_is_left_with_the_remedy():
    report = Furnished({(0, 0, 0): "piston[facing=down]", (1, 0, 0): "stone"}, survival=True).go()

    assert [(each.block.name, each.detail) for each in report.exceptions] == [
        ("piston", "it is placed by looking up. Dig a hole beside it, or build one block higher")
    ]


@pytest.mark.slow
def test_a_finished_block_comes_out_for_a_cell_that_an_earlier_run_walled_in():
    job = Furnished(solid((3, 3, 3), "oak_planks") | {(1, 1, 1): "piston[facing=north]"}, survival=True)
    whole = job.site
    job.site = replace(whole, replaced={"piston": AIR})
    job.go()
    assert job.world.block_at(job.cell(1, 1, 1)).is_air
    job.site = whole

    assert job.go().summary() == "Done. 27/27 verified."
    assert "oak_planks" in {each.block.name for each in job.server.log.of("break")}
    assert job.harm().items_lost == 0


def test_short_rails_side_by_side_are_kept_straight_by_a_spare():
    rails = {(x, 1, z): "powered_rail[shape=east_west]" for x in (1, 2) for z in range(3)}
    job = Furnished(solid((4, 1, 3)) | rails, survival=True)

    assert job.go().summary() == "Done. 18/18 verified."
    assert {job.world.block_at(job.cell(*at))["shape"] for at in rails} == {"east_west"}


@pytest.mark.slow
def test_curves_that_lead_off_a_track_into_thin_air_are_laid_against_a_spare():
    curves = {(1, 2, 1): "north_west", (1, 2, 3): "north_east", (1, 2, 5): "south_west"}
    rails = {(1, 2, z): "powered_rail[shape=north_south]" for z in range(0, 7, 2)}
    rails |= {at: f"rail[shape={shape}]" for at, shape in curves.items()}
    job = Furnished(solid((1, 1, 7), low=(1, 1, 0)) | rails | solid((3, 1, 1)), survival=True)
    job.world.slots(job.chests[-1])[-1] = ItemStack("rail", 2)

    assert job.go().summary() == "Done. 17/17 verified."
    assert {at: job.world.block_at(job.cell(*at))["shape"] for at in curves} == curves
    assert job.harm().items_lost == 0


@pytest.mark.slow
@pytest.mark.parametrize("survival", [False, True], ids=["creative", "survival"])
@pytest.mark.parametrize("top", ["air", "iron_trapdoor[half=top]"])
def test_a_slope_that_leads_nowhere_is_laid_under_a_spare(top, survival):
    rails = {(1, 1, 1): "powered_rail[shape=ascending_west]", (2, 1, 1): "powered_rail[shape=east_west]"}
    job = Furnished(solid((4, 1, 3)) | rails | {(0, 1, 1): "stone", (0, 2, 1): top}, survival=survival)
    if survival:
        job.world.slots(job.chests[-1])[-1] = ItemStack("powered_rail")

    assert job.go().state == "done"
    assert [job.world.block_at(job.cell(*at))["shape"] for at in rails] == ["ascending_west", "east_west"]
    assert job.harm().items_lost == 0


@pytest.mark.slow
def test_rails_that_rise_and_dip_at_every_block_keep_their_slopes():
    rails = {(0, 1, 1): "powered_rail[shape=east_west]"}
    rails |= {(x, 1, 1): "powered_rail[shape=ascending_east]" for x in (1, 3, 5)}
    rails |= {(x, 2, 1): "detector_rail[shape=ascending_west]" for x in (2, 4, 6)}
    beds = {(x, 1, 1): "stone" for x in (2, 4, 6)} | {(x, 2, 1): "glass" for x in (1, 3, 5)}
    job = Furnished(solid((7, 1, 3)) | rails | beds, survival=True)
    job.world.slots(job.chests[-1])[-1] = ItemStack("rail", 3)

    assert job.go().state == "done"
    assert all(job.world.block_at(job.cell(*at))["shape"] in rail for at, rail in rails.items())
    assert job.harm().items_lost == 0


@pytest.mark.slow
def test_slopes_side_by_side_are_kept_straight_until_the_rails_above_raise_them():
    rails = {(1, 1, z): "activator_rail[shape=ascending_east]" for z in range(3)}
    rails |= {(2, 2, z): "activator_rail[shape=east_west]" for z in range(3)}
    job = Furnished(solid((4, 1, 3)) | solid((2, 1, 3), low=(2, 1, 0)) | rails, survival=True)
    job.world.slots(job.chests[-1])[-1] = ItemStack("rail", 3)

    assert job.go().state == "done"
    assert all(job.world.block_at(job.cell(*at))["shape"] in rail for at, rail in rails.items())


def test_a_rail_that_takes_a_spare_says_so_if_there_is_none():
    blocks = solid((4, 1, 3)) | {(1, 1, 1): "rail[shape=ascending_west]", (0, 1, 1): "stone"}

    assert [each.detail for each in Furnished(blocks, survival=True).go().exceptions] == [
        "it is laid against 1 spare rail, beyond the bill"
    ]


@pytest.mark.slow
@pytest.mark.parametrize("side", [(1, 0), (-1, 0), (0, 1), (0, -1)])
def test_an_arm_of_scaffolding_is_clicked_onto_the_outside_of_its_tower(side):
    blocks = {(2, y, 2): "scaffolding[distance=0]" for y in range(2)}
    blocks |= {
        (2 + n * side[0], 1, 2 + n * side[1]): f"scaffolding[bottom=true,distance={n}]" for n in (1, 2)
    }
    job = Furnished(blocks, survival=True)

    assert job.go().summary() == "Done. 4/4 verified."
    assert job.server.log.refusals == []


def test_coral_under_the_pickle_that_keeps_it_wet_stays_alive():
    blocks = solid((3, 2, 3)) | {(1, 0, 1): "tube_coral_block", (1, 1, 1): "sea_pickle[waterlogged=true]"}
    job = Furnished(blocks, survival=True)

    assert job.go().summary() == "Done. 18/18 verified."
    job.clock.advance(10)
    assert job.world.block_at(job.cell(1, 0, 1)).name == "tube_coral_block"


def test_tall_seagrass_is_grown_once_its_water_stands():
    plant = {(1, 1, 1): "tall_seagrass[half=lower]", (1, 2, 1): "tall_seagrass[half=upper]"}

    assert Furnished(solid((3, 3, 3)) | plant).go().summary() == "Done. 27/27 verified."


def test_scaffolding_beside_a_piston_comes_down_before_the_power_that_it_is_not_to_notice():
    blocks = {(0, 0, 0): "stone", (0, 1, 0): "redstone_block", (1, 0, 0): "sticky_piston[facing=up]"}
    job = Furnished(blocks | {(1, 1, 0): "stone", (1, 2, 0): "air"}, survival=True)
    job.world.set_block(job.cell(2, 0, 0), BlockState("dirt"))
    job.ledger.add_scaffold(job.cell(2, 0, 0), BlockState("dirt"))
    job.clock.advance(1)

    assert job.go().summary() == "Done. 4/4 verified."
    assert job.server.log.of("push") == []


def test_a_piston_that_the_file_has_powered_and_at_rest_is_left_so():
    blocks = {(0, 0, 0): "sticky_piston[facing=up]", (0, 1, 0): "slime_block", (1, 1, 0): "redstone_block"}
    job = Furnished(blocks | {(0, 2, 0): "air"})

    assert job.go().summary() == "Done. 3/3 verified."
    job.server.disturb(job.cell(0, 0, 0))
    job.clock.advance(0.1)
    assert job.server.log.count("push") == 2


@pytest.mark.slow
def test_an_engine_that_its_last_part_would_start_is_left_without_it():
    # The note block tells the piston of the power, and the other piston pushes that back.
    blocks = {(0, 1, 0): "sticky_piston[facing=east]", (0, 2, 0): "note_block[powered=true]"}
    blocks |= {(1, 1, 0): "slime_block", (1, 2, 0): "redstone_block", (3, 1, 0): "piston[facing=west]"}
    job = Furnished(blocks | {(0, 0, 1): "stone"}, survival=True)

    assert "Left: 1 would set off" in job.go().summary()
    assert job.server.log.of("push") == []


def test_a_piston_that_the_file_has_out_goes_after_the_redstone_that_it_would_not_notice():
    blocks = {(0, 0, 0): "piston[facing=south,extended=true]", (0, 0, 1): "piston_head[facing=south]"}
    blocks |= {(1, 1, 0): "redstone_block"} | solid((3, 1, 3), "glass", low=(0, 2, 0))

    assert Furnished(blocks, survival=True).go().summary() == "Done. 12/12 verified."


def test_filling_what_a_comparator_reads_moves_no_block_and_fires_no_loaded_dropper():
    def row(z, last):
        parts = ("dropper[facing=up]", "comparator[facing=west,powered=true]", "observer[facing=west]", *last)
        return {(x, 0, z): block for x, block in enumerate(parts)}

    blocks = row(0, ["piston[facing=east]", "white_wool", "air"]) | row(3, ["dropper[facing=up]"])
    blocks |= {
        (3 - x, 0, 6): block.replace("west", "east")
        for (x, _, _), block in row(6, ["dropper[facing=up]"]).items()
    }
    held = {at: [ItemStack("egg", 3)] for at, block in blocks.items() if block.startswith("dropper")}
    job = Furnished(blocks, held)

    assert job.go().summary() == "Done. 13/13 verified, 5/5 slots."
    assert job.server.log.of("push") == job.server.log.of("throw") == []


@pytest.mark.slow
def test_a_pulse_from_an_observer_that_cannot_come_out_is_stopped_at_the_block_behind_it():
    # The torch powers the note block, and hangs on the block that covers the observer.
    blocks = solid((6, 4, 3)) | {(1, 1, 1): "dropper[facing=down]", (1, 0, 1): "barrel[facing=west]"}
    blocks |= {(2, 2, 1): "bricks", (3, 2, 1): "observer[facing=east]", (4, 2, 1): "note_block[powered=true]"}
    blocks |= {(2, 3, 1): "comparator[facing=west]", (4, 3, 1): "redstone_wall_torch[facing=east]"}
    blocks |= {(1, 2, 1): "dropper[facing=down]", (0, 1, 1): "furnace", (2, 1, 1): "furnace"}
    blocks |= {(1, 1, 0): "furnace", (1, 1, 2): "furnace", (1, 3, 1): "hopper", (1, 4, 1): "stone"}
    job = Furnished(blocks, {(1, 1, 1): LOAD}, survival=True)

    assert job.go().summary() == "Done. 73/73 verified, 1/1 slots."
    assert (job.slots(1, 1, 1)[1], any(job.slots(1, 0, 1))) == (LOAD[1], False)
    assert job.harm().items_lost == 0


def test_a_floating_block_goes_before_the_hopper_that_would_swallow_its_props_drop():
    blocks = solid((3, 1, 3), "hopper") | {(1, 2, 1): "stone"}
    job = Furnished(blocks, survival=True)

    assert job.go().summary() == "Done. 10/10 verified."
    assert job.server.log.of("hopper") == []


def test_a_block_of_the_build_goes_out_of_turn_sooner_than_a_temporary_one_over_a_hopper():
    blocks = solid((1, 5, 1)) | {(1, 4, 0): "furnace", (2, 4, 0): "furnace", (2, 3, 0): "stone"}
    job = Furnished(blocks, survival=True)
    for x in (1, 2, 3):
        job.world.set_block(job.cell(x, 0, 0), "hopper")
    job.clock.advance(1)

    assert job.go().summary() == "Done. 8/8 verified."
    temporary = [each.position for each in job.server.log.of("place") if each.block.name == "dirt"]
    assert [cell for cell in temporary if cell in job.site.box] == []


def test_a_dispenser_that_a_stray_pulse_could_empty_is_loaded_last_through_a_gap():
    blocks = dict.fromkeys(((x, y, z) for x in range(3) for y in range(3) for z in range(3)), "glass")
    blocks |= {(1, 1, 1): "dispenser[facing=up]", (0, 0, 0): "redstone_block"}
    job = Furnished(blocks, {(1, 1, 1): [ItemStack("tnt", 2)]})

    assert job.go().summary() == "Done. 27/27 verified, 1/1 slots."
    (opened,) = job.server.log.of("window")
    assert sum(each.tick > opened.tick for each in job.server.log.of("place")) == 1


def test_a_machine_that_keeps_moving_is_not_gone_over_again_once_that_brings_nothing():
    job = Furnished({(0, 0, 0): "dropper[facing=up]", (3, 0, 0): "stone"}, {(0, 0, 0): LOAD})
    job.go()
    job.slots(0, 0, 0)[1] = ItemStack("emerald")
    looks = job.server.log.count("window")

    def flicker():
        for block in ("glass", "stone"):
            job.world.set_block(job.cell(3, 0, 0), block)
            job.clock.advance(0.05)

    task = job.bot.spawn(job.job().run())
    while not job.clock.run_until(lambda: task.done, 0.25):
        flicker()

    assert task.result.state == "incomplete"
    assert job.server.log.count("window") - looks == 2


def test_save_holds_a_hopper_minecarts_load(home):
    job = Furnished({(0, 0, 0): "rail"}, (), [Figure("hopper_minecart", Vec3(0.5, 0.0625, 0.5), slots=LOAD)])
    job.go()

    saved, unseen = job.run(with_furnishings(job.bot, job.site.box, job.site.schematic))

    assert ([each.slots for each in saved.furnishings.figures], unseen) == ([LOAD], 0)


def test_save_holds_what_a_machine_holds_and_what_hangs(home):
    talk = Talk()
    for x, block in enumerate(("dropper", "barrel")):
        talk.world.set_block(BlockPos(3 + x, 64, 3), block)
        talk.world.stock(BlockPos(3 + x, 64, 3), {"arrow": 5})
    talk.server.hang("item_frame", BlockPos(3, 65, 3), Face.UP, ItemStack("clock"))
    talk.wait(1)

    said = talk.ask("save trap 3 64 3 4 65 3")

    assert said == "Saved trap.litematic: 2x2x1, 2 blocks, 1 filled container, 1 entity."
    held = read_schematic(home / "schematics" / "trap.litematic").furnishings
    assert {at: each.slots for at, each in held.contents.items()} == {(0, 0, 0): (ItemStack("arrow", 5),)}
    assert [(each.cell, each.facing, each.slots) for each in held.figures] == [
        ((0, 1, 0), Face.UP, (ItemStack("clock"),))
    ]
