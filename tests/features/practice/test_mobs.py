"""The living world, met by a bot that has no features and so does nothing about it."""

from dataclasses import replace

import pytest

from hodman import BlockPos, Box, ItemStack, Vec3
from hodman_features.practice import Rules
from hodman_features.practice.rules.mobs import spawning
from hodman_protocol.geometry import Look
from hodman_protocol.messages import Dimension, GameMode, Hand, UseItem
from tests.support.stage import Stage

NIGHT = Rules(
    game_mode=GameMode.SURVIVAL, mobs=True, day_time=14_000, spawning=False, hunger=True, view_distance=3
)
IRON = ("iron_helmet", "iron_chestplate", "iron_leggings", "iron_boots")


class Scene(Stage):
    def __init__(self, *, seed=0, **rules):
        super().__init__(rules=replace(NIGHT, **rules), seed=seed)
        self.bot = self.join()
        self.player, self.log = self.server.players["Hodman"], self.server.log

    def first_damage(self, timeout=30):
        self.until(lambda: self.log.count("damage"), timeout)
        amount, cause = self.log.of("damage")[0].reason.split()
        return float(amount), cause

    def bed(self):
        foot = BlockPos(2, 64, 0)
        self.world.set_block(foot, "red_bed[facing=east,part=foot]")
        self.world.set_block(foot.offset(1, 0, 0), "red_bed[facing=east,part=head]")
        self.wait(0.2)
        self.drive(self.bot, lambda body: body.use(foot, anyway=True))
        self.wait(0.2)


@pytest.mark.parametrize(
    ("kind", "rules", "damage"),
    [("zombie", {}, 3), ("zombie", {"difficulty": "hard"}, 4.5), ("spider", {}, 2), ("phantom", {}, 2)],
)
def test_a_monster_comes_hits_and_knocks_back(kind, rules, damage):
    scene = Scene(**rules)
    scene.server.spawn_mob(kind, Vec3(10.5, 74 if kind == "phantom" else 64, 0.5))

    assert scene.first_damage() == (damage, "mob")
    scene.wait(0.6)
    assert scene.player.position.x < -0.5
    assert scene.log.setbacks == []


def test_a_zombie_walks_round_a_wall_at_its_speed_and_hits_once_a_second():
    scene = Scene()
    scene.world.fill(Box(BlockPos(5, 64, -3), BlockPos(5, 65, 3)), "oak_fence")
    scene.world.fill(Box(BlockPos(5, 65, -3), BlockPos(5, 65, 3)), "air")
    scene.server.spawn_mob("zombie", BlockPos(12, 64, 0))
    began = scene.server.ticks
    scene.until(lambda: scene.log.count("damage") == 3)

    first, second, third = (entry.tick for entry in scene.log.of("damage"))
    assert 13 / 2.3 < (first - began) / 20 < 17 / 2.3
    assert min(second - first, third - second) >= 20


@pytest.mark.parametrize(("kind", "is_reached"), [("zombie", False), ("spider", True)])
def test_only_a_spider_climbs(kind, is_reached):
    scene = Scene()
    scene.world.fill(Box(BlockPos(-1, 64, -1), BlockPos(1, 67, 1)), "stone")
    scene.player.teleport(Vec3(0.5, 68, 0.5))
    scene.server.spawn_mob(kind, BlockPos(12, 64, 0))
    scene.wait(10)

    assert bool(scene.log.count("damage")) == is_reached


def test_iron_armour_takes_over_half_of_a_blow_and_wears():
    scene = Scene()
    scene.player.inventory[5:9] = map(ItemStack, IRON)
    scene.server.spawn_mob("zombie", BlockPos(3, 64, 0))

    assert scene.first_damage()[0] == pytest.approx(3 * (1 - 0.04 * (15 - 3 / 2)))
    assert [piece.damage for piece in scene.player.inventory[5:9]] == [1] * 4


@pytest.mark.parametrize(("z", "is_blocked"), [(10, True), (-10, False)])
def test_a_shield_stops_arrows_from_the_front(z, is_blocked):
    scene = Scene()
    scene.player.inventory[45] = ItemStack("shield")
    scene.bot.context.send(UseItem(1, Look(0, 0), Hand.OFF))
    scene.server.spawn_mob("skeleton", BlockPos(0, 64, z))
    scene.wait(9)

    assert bool(scene.log.count("block")) == is_blocked != bool(scene.log.count("damage"))
    assert is_blocked or (scene.first_damage()[0] in (3, 4, 5) and scene.first_damage()[1] == "arrow")


def test_a_creeper_bursts_after_its_fuse_unless_its_target_gets_away():
    scene = Scene()
    creeper = scene.server.spawn_mob("creeper", BlockPos(6, 64, 0))
    scene.until(
        lambda: creeper.entity_id in (seen := scene.bot.world.entities) and seen[creeper.entity_id].is_lit
    )
    scene.player.teleport(Vec3(-8.5, 64, 0.5))
    scene.wait(1.7)
    assert scene.log.count("explosion") == 0

    assert scene.first_damage()[1] == "explosion"
    blown = [entry for entry in scene.log.of("pop") if entry.reason == "blown up"]
    assert 0 < sum(drop.stack.count for drop in scene.server.drops) < len(blown) * 2 / 3


@pytest.mark.parametrize(("pitch", "is_angered"), [(-5, True), (30, False)])
def test_an_enderman_minds_only_being_looked_in_the_eye(pitch, is_angered):
    scene = Scene()
    scene.bot.me.turn(Look(0, pitch))
    scene.server.spawn_mob("enderman", BlockPos(0, 64, 10))
    scene.wait(3)

    assert bool(scene.log.count("damage")) == is_angered


def test_the_undead_burn_by_day_unless_they_have_a_roof():
    scene = Scene(day_time=1000, game_mode=GameMode.CREATIVE)
    scene.world.set_block(BlockPos(40, 67, 0), "oak_leaves[persistent=true]")
    for kind, z in (("zombie", 0), ("zombie", 5), ("skeleton", 10), ("creeper", 15)):
        scene.server.spawn_mob(kind, BlockPos(40, 64, z))
    scene.wait(50)

    assert [(mob.kind, mob.position.block.z) for mob in scene.server.entities] == [
        ("zombie", 0),
        ("creeper", 15),
    ]


def monsters_after(seconds, *, lamps=False, **rules):
    scene = Scene(game_mode=GameMode.CREATIVE, **rules)
    for x in range(-60, 72, 12) if lamps else ():
        for z in range(-60, 72, 12):
            scene.world.set_block(BlockPos(x, 64, z), "torch")
    scene.server.change_rules(spawning=True)
    scene.wait(seconds)
    return [(mob.kind, mob.position) for mob in scene.server.entities if mob.is_monster]


def test_monsters_spawn_in_the_dark_away_from_players_and_the_same_for_a_seed():
    monsters = monsters_after(10)

    assert 8 <= len(monsters) <= 15
    assert monsters == monsters_after(10) != monsters_after(10, seed=1)
    assert all(position.distance_to(Vec3(0, 64, 0)) > 12 for _, position in monsters)
    assert monsters_after(10, day_time=6000) == monsters_after(10, lamps=True) == []


def test_sleep_skips_the_night_and_sets_the_spawn():
    scene = Scene()
    scene.bed()
    assert scene.bot.me.is_asleep

    scene.wait(6)
    assert 24_000 <= scene.server.time_of_day < 24_100
    assert not scene.bot.me.is_asleep
    scene.player.teleport(Vec3(20.5, 64, 20.5))
    scene.player.kill()
    scene.wait(3)
    assert scene.player.position.distance_to(Vec3(3.5, 64, 0.5)) < 2


def test_a_creeper_that_was_left_alone_takes_its_whole_fuse_when_the_player_is_back():
    scene = Scene(game_mode=GameMode.SURVIVAL)
    lobby = scene.server.add_world(Dimension(hashed_seed=7))
    creeper = scene.server.spawn_mob("creeper", BlockPos(2, 64, 0))
    scene.until(lambda: creeper.is_lit)
    scene.server.send_to("Hodman", lobby)
    scene.wait(3)

    scene.server.send_to("Hodman", scene.world)
    scene.wait(1)
    assert scene.log.of("explosion") == []
    scene.wait(1)
    assert scene.log.of("explosion")


def test_a_sleeper_who_is_sent_to_another_world_leaves_the_bed_free():
    scene = Scene()
    scene.bed()
    assert scene.world.block_at(BlockPos(3, 64, 0))["occupied"] == "true"

    scene.server.send_to("Hodman", scene.server.add_world(Dimension(hashed_seed=7)), reconfigure=True)
    scene.wait(2)

    assert scene.world.block_at(BlockPos(3, 64, 0))["occupied"] == "false"


def test_nobody_sleeps_by_day_or_beside_a_monster():
    by_day, haunted = Scene(day_time=6000), Scene(game_mode=GameMode.SURVIVAL)
    haunted.server.spawn_mob("enderman", BlockPos(3, 64, -6))
    for scene in (by_day, haunted):
        scene.bed()

    assert [scene.log.of("no sleep")[0].reason for scene in (by_day, haunted)] == ["no_sleep", "not_safe"]


def test_a_bed_explodes_in_the_nether():
    scene = Scene(dimension=Dimension("the_nether", "the_nether", 0, 256))
    scene.world.set_block(BlockPos(2, 64, 0), "red_bed[facing=east,part=foot]")
    scene.world.set_block(BlockPos(3, 64, 0), "red_bed[facing=east,part=head]")
    scene.wait(0.2)
    scene.bot.spawn(scene.bot.perform(lambda body: body.use(BlockPos(2, 64, 0), anyway=True)))

    assert scene.first_damage()[1] == "explosion"


def test_without_the_rule_a_mob_stands_still():
    scene = Scene(mobs=False)
    zombie = scene.server.spawn_mob("zombie", BlockPos(3, 64, 0))
    scene.wait(5)

    assert zombie.position == Vec3(3.5, 64, 0.5)
    assert scene.server.time_of_day == NIGHT.day_time


@pytest.mark.parametrize(("days_awake", "are_drawn"), [(2, False), (30, True)])
def test_phantoms_come_for_the_sleepless(days_awake, are_drawn):
    scene = Scene()
    scene.player.vitals.rested_at = -days_awake * 24_000
    for _ in range(20):
        spawning.spawn_phantoms(scene.player.level, scene.player)

    assert ("phantom" in {mob.kind for mob in scene.server.entities}) == are_drawn


def test_animals_appear_and_wander():
    scene = Scene(spawning=True, day_time=1000)
    scene.wait(5)
    before = {mob: mob.position for mob in scene.server.entities}
    scene.wait(20)

    assert {mob.kind for mob in before} <= {"cow", "sheep", "pig", "chicken"}
    assert sum(mob.position != position for mob, position in before.items()) >= 3
