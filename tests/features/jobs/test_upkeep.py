import pytest

from hodman import BlockPos, Box, Vec3
from hodman_features.practice.rules import light
from hodman_protocol.messages import GameMode
from tests.support.homestead import ORIGIN, Homestead, floor, hut
from tests.support.nights import Night

DAY = {"day_time": 1000}


def dark_cells(world, box):
    """By the server's own light."""
    floors = (cell for cell in box if world.block_at(cell).is_air and world.is_opaque(cell.offset(0, -1, 0)))
    return [
        cell
        for cell in floors
        if world.block_at(cell.offset(0, 1, 0)).is_air and not light.block_light(world, cell)
    ]


def test_the_site_is_lit_while_it_works_and_the_torches_are_taken_back():
    night = Night(floor("stone", 12, 12))
    night.link({"stone": 144, "torch": 20})
    night.start()
    night.until(lambda: any(entry.block.name == "stone" for entry in night.log.placements))
    assert dark_cells(night.world, Box.sized(ORIGIN, (12, 1, 12))) == []
    assert 0 < night.built()["torch"] <= 4

    ending = night.ending()
    assert ending.startswith("Done") and "144 floor cells are dark enough for monsters." in ending
    assert night.built() == {"stone": 144}
    assert night.stored()["torch"] == 20
    night.assert_tidy((12, 1, 12))


def test_no_torch_for_the_site_is_set_under_a_neighbours_roof():
    night, porch = Night(floor("stone", 12, 12)), Box(ORIGIN.offset(-5, 3, -5), ORIGIN.offset(-2, 3, 16))
    night.world.fill(porch, "oak_planks")
    night.world.fill(Box(ORIGIN.offset(-1, 3, -5), ORIGIN.offset(16, 3, -2)), "oak_planks")
    night.link({"stone": 144, "torch": 20})
    night.start()
    night.until(lambda: any(entry.block.name == "stone" for entry in night.log.placements))

    torches = [entry.position for entry in night.log.placements if entry.block.name == "torch"]
    assert torches
    assert all(night.world.block_at(cell.offset(0, 3, 0)).is_air for cell in torches)


def test_no_torch_for_the_site_uproots_a_mushroom():
    night = Night(floor("stone", 12, 12))
    around = Box.sized(ORIGIN.offset(-5, 0, -5), (22, 1, 22))
    patch = [cell for cell in around if cell.x < ORIGIN.x - 1 and (cell.x + cell.z) % 2]
    patch += [cell for cell in around if cell.z < ORIGIN.z - 1 and (cell.x + cell.z) % 2]
    for cell in patch:
        night.world.set_block(cell, "brown_mushroom")
    night.link({"stone": 144, "torch": 20})
    night.start()
    night.until(lambda: any(entry.block.name == "stone" for entry in night.log.placements))

    assert night.built()["torch"]
    assert all(night.world.block_at(cell).name == "brown_mushroom" for cell in patch)


def test_torches_that_the_build_needs_are_not_borrowed():
    night = Night(floor("stone", 3, 3) | {(1, 1, 1): "torch"})
    night.link({"stone": 9, "torch": 1})

    assert night.build() == "Done. 10/10 verified."
    assert [entry.block.name for entry in night.log.placements].count("torch") == 1


def test_a_cancel_after_a_restart_takes_the_torches_back():
    night = Night(floor("stone", 12, 12))
    night.link({"stone": 144, "torch": 20})
    night.start()
    night.until(lambda: night.built()["stone"] > 5)
    night.kill_bot()
    night.start_bot()
    night.ask("cancel")
    night.ending()

    assert "torch" not in night.built()
    assert night.balance() == {}


def test_under_an_endless_noon_only_floors_with_a_roof_are_counted():
    box = {
        cell: "stone"
        for cell in Box(BlockPos(0, 0, 0), BlockPos(4, 2, 4))
        if cell.y == 2 or {cell.x, cell.z} & {0, 4}
    }
    home = Homestead(box, rules={"game_mode": GameMode.CREATIVE})

    assert home.build().endswith("9 floor cells are dark enough for monsters.")


@pytest.mark.slow
def test_area_light_leaves_no_dark_floor_with_few_torches():
    night = Night(rules=DAY)
    area = Box(BlockPos(5, 64, 5), BlockPos(40, 68, 40))
    for at, block in hut(7, 3).items():
        night.world.set_block(BlockPos(20, 64, 20).offset(*at), block)
    night.world.fill(Box(BlockPos(19, 64, 22), BlockPos(19, 66, 22)), "ladder[facing=west]")
    night.link({"torch": 64, "dirt": 32})
    night.open_books()

    assert "It takes" in night.tell(f"area {area.low} {area.high}", "area light")
    assert night.ending().startswith("Done")
    assert dark_cells(night.world, area) == []
    # A torch lights at most 365 cells of a lawn, and this one has 1,296.
    assert set(night.built()) == {"torch"} and night.built()["torch"] <= 11
    assert night.ask("area light") == "No floor of your box is dark enough for monsters."


@pytest.mark.slow
@pytest.mark.parametrize("is_finished", [False, True])
def test_what_a_creeper_takes_from_a_build_is_mended(is_finished):
    night = Night(floor("oak_planks", 9, 9) | floor("oak_planks", 9, 9, y=1), rules=DAY)
    night.world.fill(Box(ORIGIN.offset(-5, -1, -5), ORIGIN.offset(13, -1, 13)), "obsidian")
    night.link({"oak_planks": 256, "dirt": 16})
    night.start()
    if is_finished:
        night.ending()
        night.world.set_block(window := ORIGIN.offset(0, 1, 0), "air")
    else:
        night.until(lambda: len(night.log.placements) > 120)
    night.player.teleport(Vec3(ORIGIN.x + 13.5, 64, ORIGIN.z + 8.5))
    creeper = night.spawn("creeper", ORIGIN.x + 9, ORIGIN.z + 8)
    creeper.fuse, creeper.is_lit, creeper.target, creeper.saw_at = 26, True, night.player, night.server.ticks
    night.wait(4)
    assert night.log.count("pop") > 3

    assert night.ending().startswith("Done")
    assert night.built() == {"oak_planks": 162 - is_finished}
    assert not is_finished or night.world.block_at(window).is_air


def test_what_an_enderman_takes_from_a_finished_build_is_mended():
    night = Night(floor("pumpkin", 3, 3), rules=DAY)
    night.link({"pumpkin": 12})
    night.build()
    enderman = night.spawn("enderman", ORIGIN.x + 3, ORIGIN.z + 1)
    enderman.species = enderman.species._replace(speed=0)
    night.until(lambda: night.log.count("pop"), 120)
    night.wait(3)

    assert "An enderman took 1 block out of plan." in " ".join(night.owner.whispers)
    assert night.ending().startswith("Done")
    assert night.built() == {"pumpkin": 9}


@pytest.mark.slow
@pytest.mark.parametrize(("culprit", "ending"), [("enderman", "Done"), (None, "Finished")])
def test_soil_that_an_enderman_leaves_in_the_site_is_dug_and_anybody_elses_stays(culprit, ending):
    night, cell = Night(floor("stone", 12, 12), rules=DAY), ORIGIN.offset(11, 0, 11)
    night.link({"stone": 144})
    night.start()
    night.until(lambda: night.log.placements)
    if culprit:
        mob = night.spawn(culprit, cell.x + 2, cell.z + 2)
        mob.species, mob.carried = mob.species._replace(speed=0), None
        night.until(lambda: mob.entity_id in night.bot.world.entities)
    assert night.world.block_at(cell).is_air
    night.world.set_block(cell, "dirt")

    assert night.ending().startswith(ending)
    assert night.world.block_at(cell).name == ("stone" if culprit else "dirt")


@pytest.mark.parametrize("kind", ["cow", "villager"])
def test_a_mob_that_will_not_stroll_is_nudged_out_of_its_cell(kind):
    night = Night({(x, 0, 0): "stone" for x in range(5)}, rules=DAY)
    mob = night.spawn(kind, ORIGIN.x + 4, ORIGIN.z)
    mob.species = mob.species._replace(speed=0)
    night.link({"stone": 5})

    assert night.build().startswith("Done")
    assert night.hit() == set()


def blocked_by_a_cow():
    home = Homestead({(x, 0, 0): "stone" for x in range(5)})
    cow = home.server.spawn_mob("cow", ORIGIN.offset(4, 0, 0))
    home.link({"stone": 10})
    assert "blocked by a cow" in home.build()
    return home, cow


def test_it_comes_back_to_a_cell_once_the_cow_has_gone():
    home, cow = blocked_by_a_cow()

    home.wait(30)
    cow.move(Vec3(30.5, 64, 30.5))
    home.until(lambda: home.owner.whispers[-1].startswith("Done"), 60)
    assert home.built() == {"stone": 5}


@pytest.mark.slow
def test_it_comes_back_after_another_job_and_a_restart():
    home, cow = blocked_by_a_cow()
    home.tell(f"at {ORIGIN.offset(0, 0, 1)}", "build")
    assert home.ending().startswith("Done")
    home.kill_bot()
    cow.move(Vec3(30.5, 64, 30.5))

    home.start_bot()

    home.until(lambda: home.world.block_at(ORIGIN.offset(4, 0, 0)).name == "stone", 60)


def test_it_does_not_come_back_to_a_build_that_was_undone():
    home, cow = blocked_by_a_cow()
    home.link({"diamond_pickaxe": 1})
    home.tell("undo", "yes")
    home.until(lambda: not home.built(), 60)

    cow.move(Vec3(30.5, 64, 30.5))
    home.wait(30)

    assert not home.built()


def test_a_pig_in_the_corner_of_a_cellar_is_let_out_before_the_walls_go_up():
    cellar = floor("stone", 5, 5) | {(x, y + 1, z): block for (x, y, z), block in hut(5, 2, "stone").items()}
    home, corner = Homestead(cellar), ORIGIN.offset(4, -2, 4)
    home.world.fill(Box(ORIGIN.offset(0, -2, 0), corner.offset(0, 1, 0)), "air")
    pig = home.server.spawn_mob("pig", corner)
    home.link({"stone": 64, "cobblestone": 25, "dirt": 16})
    home.tell("load plan", f"at {ORIGIN.offset(0, -2, 0)}", "build")

    home.wait(45)
    assert f"waiting for a pig to leave {corner}" in home.ask("status")
    assert home.world.block_at(corner.offset(0, 1, 0)).is_air
    pig.move(Vec3(30.5, 64, 30.5))

    assert home.ending().startswith("Done")
