from itertools import product

import pytest

from hodman import BlockPos, Box, ItemStack, NeedItems, Vec3
from hodman_features.practice.state.mobs import Attack
from hodman_features.survival import Survival
from hodman_protocol.messages import Dimension
from tests.support.homestead import CHEST, floor
from tests.support.nights import ARMOUR, IRON, Night


@pytest.mark.parametrize(
    ("kind", "latency"),
    [("zombie", 0.06), ("spider", 0.005), ("skeleton", 0.06), ("creeper", 0.06), ("phantom", 0.005)],
)
def test_in_iron_it_kills_what_comes_for_it_with_charged_blows(kind, latency):
    night = Night(armed=True, latency=latency)
    night.until_dead(night.spawn(kind, 14, 3, 74 if kind == "phantom" else 64), timeout=90)

    assert [entry.reason for entry in night.log.of("kill")] == [kind]
    assert all(float(entry.reason.split()[0]) >= 6 for entry in night.log.of("attack"))
    assert night.damage() <= 4
    assert night.log.of("death") == night.log.kicks == night.log.setbacks == []


@pytest.mark.parametrize("kind", ["zombie", "spider"])
def test_bare_handed_it_keeps_one_monster_at_arms_length(kind):
    night = Night()
    night.until_dead(night.spawn(kind, 12, 3), timeout=120)

    assert night.log.count("kill") == 1
    assert night.player.health > 10
    night.assert_fair_play()


def test_it_holds_its_shield_up_against_arrows():
    night = Night(armed=True)
    night.until_dead(night.spawn("skeleton", 14, 0), night.spawn("skeleton", 14, 3))

    assert night.log.count("block") >= 1
    night.assert_fair_play()


@pytest.mark.slow
@pytest.mark.parametrize("bystander", ["villager", "wolf", "named zombie", "player"])
def test_no_blow_or_sweep_touches_a_bystander(bystander):
    night = Night(armed=True)
    zombie = night.spawn("zombie", 9, 0)
    other = night.owner if bystander == "player" else night.spawn(bystander.split()[-1], 3, 1)
    other.is_named = bystander.startswith("named")
    if other.is_named:
        other.species = other.species._replace(follows=0)

    def stays_beside_it():
        other.move(zombie.position.offset(0, 0, 0.9))
        return zombie not in night.server.entities

    night.until(stays_beside_it, 60)

    assert night.log.count("kill") == 1
    assert night.log.of("sweep") == []
    assert other.damage_taken == 0
    assert night.owner.health == 20


def test_it_runs_from_a_named_monster_and_never_hits_it():
    night = Night(armed=True)
    night.spawn("zombie", 8, 0, named=True)
    night.wait(20)

    assert night.hit() == set()
    assert night.damage() == 0


def test_with_defend_off_it_only_flees():
    night = Night()
    assert night.ask("set defend off") == "Set defend off."
    night.link(IRON | {"dirt": 64})
    night.player.give("stone_sword")
    night.player.give("dirt", 64)
    night.spawn("zombie", 9, 6)
    night.wait(40)

    assert night.hit() == set()
    assert night.damage() == 0
    assert night.log.placements == []
    assert night.player.inventory[5:9] == [None] * 4


def test_outnumbered_it_walls_itself_in_heals_and_leaves_no_trace():
    night = Night()
    night.player.give("dirt", 16)
    night.player.health = 7
    night.open_books()
    for z in range(-2, 3):
        night.spawn("zombie", 9, z)
    night.until(lambda: len(night.log.placements) == 8, 60)
    night.until(lambda: night.player.health >= 18, 60)
    night.server.change_rules(day_time=1000)
    night.until(lambda: not night.standing() and not night.server.drops, 200)

    assert night.player.items()["dirt"] == 16
    assert night.log.of("death") == []


@pytest.mark.slow
@pytest.mark.parametrize(("cover", "has_clearings"), [("snow", False), ("short_grass", True)])
def test_outnumbered_it_builds_no_shelter_in_snow_or_grass(cover, has_clearings):
    night = Night()
    night.world.fill(Box(BlockPos(-120, 64, -120), BlockPos(120, 64, 120)), cover)
    for x, z in product(range(-120, 120, 6), repeat=2) if has_clearings else ():
        night.world.fill(Box.sized(BlockPos(x, 64, z), (3, 1, 3)), "air")
    night.player.give("dirt", 16)
    night.player.health = 7
    night.open_books()
    for z in range(-2, 3):
        night.spawn("zombie", 9, z)
    night.wait(30)
    night.server.change_rules(day_time=1000)
    night.until(lambda: night.player.items()["dirt"] == 16, 200)

    assert night.standing() == {}
    assert night.log.of("death") == []
    assert bool(night.log.placements) == has_clearings


def test_a_shelter_is_neither_dug_for_in_a_lobby_nor_forgotten_there():
    night = Night()
    night.player.give("dirt", 16)
    night.open_books()
    zombies = [night.spawn("zombie", 9, z) for z in range(-3, 4)]
    night.until(lambda: len(night.log.placements) == 8, 60)
    lobby, inside = night.server.add_world(Dimension(hashed_seed=7)), night.player.position
    lobby.set_block(night.log.placements[0].position, "dirt")
    night.server.send_to("Hodman", lobby, inside, reconfigure=True)
    for zombie in zombies:
        zombie.remove()
    night.wait(8)
    assert night.log.breaks == []

    night.server.send_to("Hodman", night.world, inside, reconfigure=True)
    night.until(lambda: not night.standing(), 30)


def test_a_shelter_is_taken_down_after_a_restart_even_if_grass_has_grown_on_it():
    night = Night()
    night.player.give("dirt", 16)
    night.open_books()
    zombies = [night.spawn("zombie", 9, z) for z in range(-3, 4)]
    night.until(lambda: len(night.log.placements) == 8, 60)
    night.kill_bot()
    for zombie in zombies:
        zombie.remove()
    night.world.set_block(night.log.placements[-1].position, "grass_block")
    night.start_bot()
    night.until(lambda: night.player.items()["dirt"] == 16, 30)

    assert night.standing() == {}


@pytest.mark.slow
def test_a_creeper_is_led_away_from_the_build_and_the_chests():
    night = Night(floor("oak_planks", 8, 8), armed=True)
    night.link({"oak_planks": 64})
    night.start()
    night.until(lambda: len(night.log.placements) > 20)
    creeper = night.spawn("creeper", 24, 14)
    night.until_dead(creeper)

    x, _, z = creeper.position
    assert max(10 - x, x - 18, 10 - z, z - 18) > 5
    assert creeper.position.distance_to(CHEST.centre) > 5
    assert night.ending().startswith("Done")
    assert night.built() == {"oak_planks": 64}


@pytest.mark.parametrize(("x", "z"), [(2, 7), (4, 7), (6, 9)])
def test_it_leads_a_creeper_along_the_aisle_and_not_over_the_chests(x, z):
    night = Night(armed=True, latency=0.03)
    night.world.fill(Box(BlockPos(-5, 64, -1), BlockPos(9, 66, -1)), "stone")
    night.world.fill(Box(BlockPos(3, 64, 0), BlockPos(3, 66, 2)), "stone")
    for west, south in product((-7, -5, -3, -1), (0, 4)):
        night.world.set_block(BlockPos(west, 64, south), "chest")
    night.wait(0.5)
    night.until_dead(night.spawn("creeper", x, z))

    assert night.log.of("explosion") == []


def is_ever_lit(night, creeper):
    night.until(lambda: creeper.is_lit or creeper not in night.server.entities, 60)
    return creeper.is_lit


def test_it_does_not_lead_a_creeper_off_by_a_way_that_the_creeper_would_cut():
    night = Night(armed=True, latency=0.03)
    night.world.fill(Box(BlockPos(-6, 64, 0), BlockPos(-2, 66, 14)), "stone")
    night.world.fill(Box(BlockPos(-1, 64, 14), BlockPos(9, 64, 14)), "chest")
    night.wait(0.5)

    assert not is_ever_lit(night, night.spawn("creeper", 5, -5))


def test_it_gives_a_player_at_its_elbow_room_before_it_strikes_a_creeper():
    night = Night(armed=True)
    creeper = night.spawn("creeper", 0, 10)
    creeper.target, creeper.saw_at = night.player, night.server.ticks
    creeper.show()
    night.until(lambda: "fighting" in str(getattr(night.bot.lease.holder, "status", "")))
    night.wait(0.3)
    night.server.add_visitor("Stranger", night.player.position)

    assert not is_ever_lit(night, creeper)
    assert night.hit() == {"creeper"}


def test_it_gives_ground_to_a_creeper_that_tall_ferns_hide_from_its_sword():
    night = Night(armed=True)
    creeper = night.spawn("creeper", 0, 10)
    night.until(lambda: "fighting" in str(getattr(night.bot.lease.holder, "status", "")))
    night.wait(0.3)
    feet = night.player.position.block
    for up, half in enumerate(("lower", "upper")):
        night.world.fill(Box(feet.offset(-1, up, -1), feet.offset(1, up, 1)), f"large_fern[half={half}]")

    assert not is_ever_lit(night, creeper)


def test_it_does_not_wade_in_after_a_drowned_with_a_trident():
    night = Night(armed=True)
    night.world.fill(Box(BlockPos(2, 61, -12), BlockPos(24, 63, 12)), "water")
    drowned = night.spawn("drowned", 9, 0, 63)
    drowned.species = drowned.species._replace(attack=Attack.TRIDENT)
    night.until(night.damage)
    furthest = []
    night.until(lambda: furthest.append(night.player.position.x) or len(furthest) > 400)

    assert max(furthest) < 2


def test_it_runs_from_a_creeper_that_it_had_left_alone_once_that_is_lit():
    night = Night(armed=True)
    creeper = night.spawn("creeper", 0, 5)
    night.until(lambda: creeper.entity_id in night.bot.world.entities)
    night.bot.feature(Survival).lookout.ignore(night.bot.world.entities[creeper.entity_id])
    creeper.is_lit, creeper.target, creeper.saw_at = True, night.player, night.server.ticks
    creeper.show()
    night.wait(2)

    assert night.log.of("explosion") == []


def test_a_blast_outside_the_build_is_reported():
    night = Night(armed=True)
    creeper = night.spawn("creeper", 0, 5, named=True)
    creeper.fuse, creeper.is_lit, creeper.target, creeper.saw_at = 24, True, night.player, night.server.ticks
    night.wait(4)

    blown = [entry for entry in night.log.of("pop") if entry.block.name == "grass_block"]
    assert night.owner.whispers[-1].startswith("A creeper blew up at 0 64 5. It broke ")
    assert f"{len(blown)} grass_block" in night.owner.whispers[-1]


def test_it_never_looks_an_enderman_in_the_eye():
    night = Night()
    enderman = night.spawn("enderman", 0, 40)
    enderman.species = enderman.species._replace(speed=0)
    night.wait(0.5)
    night.ask("goto 0 64 30")
    night.wait(2)

    assert night.player.position.block == (0, 64, 30)
    assert enderman.target is None


def test_it_steps_back_from_an_edge_when_it_is_shot_at():
    night = Night()
    night.world.fill(Box(BlockPos(-12, 64, -6), BlockPos(0, 69, 6)), "stone")
    night.player.teleport(Vec3(0.5, 70, 6.5))
    night.wait(0.5)
    night.spawn("skeleton", 11, 6)
    night.wait(15)

    assert night.player.position.y == 70
    assert night.player.position.x < -1 and night.player.position.z < 5


@pytest.mark.parametrize("depth", [1, 2])
def test_it_gets_out_of_lava_and_into_water(depth):
    night = Night(armed=True)
    night.world.fill(Box(BlockPos(-1, 64 - depth, -1), BlockPos(1, 63, 1)), "lava")
    night.world.set_block(BlockPos(6, 63, 0), "water")
    night.wait(9)

    assert night.log.of("death") == []
    assert "lava" in night.log.of("damage")[0].reason
    assert night.log.of("damage")[-1].tick < night.server.ticks - 40


def test_it_wears_the_best_plain_armour_keeps_it_through_a_job_and_puts_it_on_after_a_death():
    night = Night(floor("stone", 3, 3))
    heirloom = ItemStack("netherite_helmet", enchantments=(("mending", 1),))
    goods = IRON | {"leather_boots": 1, "diamond_leggings": 1, "wooden_sword": 1, "stone": 9}
    night.link([heirloom, *(ItemStack(*item) for item in goods.items())])
    assert night.build().startswith("Done")

    def gear():
        return [stack and stack.name for stack in (*night.player.inventory[5:9], night.player.inventory[45])]

    best = [*ARMOUR[:2], "diamond_leggings", "iron_boots", "shield"]
    assert gear() == best
    assert night.player.items()["iron_sword"] == 1
    night.player.kill()
    night.wait(2)
    night.until(lambda: gear() == best, 60)
    assert heirloom in night.world.slots(CHEST)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_after_a_death_with_full_pockets_it_dresses_and_then_picks_up_the_rest(seed):
    night = Night(armed=True, seed=seed)
    night.player.give("wheat", 64 * 34)
    night.wait(1)
    carried = night.player.items()
    night.player.kill()
    night.wait(40)

    assert night.player.items() == carried
    assert night.owner.whispers[-1].endswith(" items. Carrying on.")


def test_armour_that_is_about_to_break_is_changed():
    night = Night(armed=True)
    night.player.inventory[8] = ItemStack("iron_boots", damage=190)
    night.link({"leather_boots": 1})
    night.wait(6)

    assert night.player.inventory[8] == ItemStack("leather_boots")


def test_armour_that_a_job_needs_is_given_up():
    night = Night(armed=True)

    async def wait_for_a_helmet(body):
        with body.waiting(NeedItems({"iron_helmet": 1})):
            await night.bot.runtime.until(lambda: night.bot.inventory.count("iron_helmet"), 20)

    night.run(night.bot.perform(wait_for_a_helmet))
    night.wait(6)

    assert night.player.inventory[5] is None


def test_shot_at_in_a_pen_with_no_way_out_it_walls_itself_in_and_says_what_that_replaces():
    night = Night()
    night.world.fill(Box(BlockPos(-2, 64, -2), BlockPos(2, 64, 2)), "snow")
    night.player.give("dirt", 8)
    for cell in Box(BlockPos(-3, 64, -3), BlockPos(3, 64, 3)):
        if {cell.x, cell.z} & {-3, 3}:
            night.server.update_block(cell, "oak_fence")
    night.world.fill(Box(BlockPos(6, 64, 0), BlockPos(6, 68, 0)), "stone")
    skeleton = night.spawn("skeleton", 6, 0, 69)
    skeleton.species = skeleton.species._replace(speed=0)

    night.until(lambda: len(night.log.placements) == 8, 30)
    night.wait(2)
    assert any("My shelter replaces 4 snow." in line for line in night.owner.whispers)
    assert night.log.of("death") == []


def test_chests_that_were_missed_in_a_lobby_arm_it_once_it_is_back():
    night = Night(armed=True)
    night.link({"iron_axe": 1})
    night.wait(3)
    night.server.send_to("Hodman", night.server.add_world(Dimension(hashed_seed=7)), reconfigure=True)
    night.player.inventory[:] = [
        None if stack and stack.name == "iron_sword" else stack for stack in night.player.inventory
    ]
    night.wait(5)
    assert not night.player.items()["iron_axe"]

    night.server.send_to("Hodman", night.world, reconfigure=True)

    night.until(lambda: night.player.items()["iron_axe"], 10)


def test_it_takes_food_into_the_night():
    night = Night()
    night.player.inventory[36] = None
    night.link({"bread": 40})
    night.wait(6)

    assert night.player.items()["bread"] == 16


def test_a_creeper_that_lights_behind_it_is_a_foe_though_it_no_longer_shows_as_aggressive():
    night = Night(armed=True)
    creeper = night.spawn("creeper", 2, 0)
    creeper.target, creeper.is_lit = night.player, True
    night.until_dead(creeper)

    assert night.damage() == 0


def test_it_notices_a_pillager_by_its_loading_and_has_its_shield_up_for_the_bolt():
    night = Night(armed=True)
    night.until_dead(night.spawn("pillager", 7, 0))

    assert night.log.count("block") >= 1
    assert night.damage() == 0


@pytest.mark.parametrize("is_shut_in", [False, True])
def test_a_witch_counts_as_soon_as_it_can_see_the_bot(is_shut_in):
    night = Night(armed=True, rules={"mobs": False})
    if is_shut_in:
        night.world.fill(Box(BlockPos(9, 64, -1), BlockPos(11, 66, 1)), "glass")
        night.world.fill(Box(BlockPos(10, 64, 0), BlockPos(10, 65, 0)), "air")
    night.spawn("witch", 10, 0)
    night.wait(15)

    assert night.hit() == (set() if is_shut_in else {"witch"})


@pytest.mark.parametrize(("kind", "is_heeded"), [("creeper", True), ("zombie", False)])
def test_a_creeper_on_a_cliff_is_heeded_before_it_jumps(kind, is_heeded):
    night = Night(armed=True, rules={"mobs": False})
    night.world.fill(Box(BlockPos(3, 64, 0), BlockPos(3, 69, 0)), "stone")
    mob = night.spawn(kind, 3, 0, 70)
    mob.target = night.player
    mob.show()
    night.wait(0.5)

    assert (kind in night.ask("status")) == is_heeded


@pytest.mark.parametrize(
    ("commands", "reply"),
    [(["area 80 64 0 81 64 1", "area fill dirt"], "Starting area fill"), (["chest add 14 64 0"], "Linked")],
)
def test_a_fight_on_its_way_to_look_at_something_does_not_cost_the_command(commands, reply):
    night = Night(armed=True)
    night.world.stock(BlockPos(14, 64, 0), {"dirt": 4})
    night.tell(*commands[:-1], "status")
    night.clock.callLater(0.3, night.spawn, "zombie", 5, 2)

    night.ask(commands[-1], timeout=90)

    night.until(lambda: any(line.startswith(reply) for line in night.owner.whispers), 90)
    night.until(lambda: night.log.count("kill"))
