import pytest

from hodman import BlockPos, Box, ItemStack
from hodman_protocol.messages import Dimension
from tests.support.homestead import ORIGIN
from tests.support.nights import Night
from tests.support.survival_job import tower

BED = BlockPos(-6, 64, 8)
DUSK = 12_400


def with_a_bed(blocks=None, **options):
    night = Night(blocks, **options)
    night.set_bed(BED)
    assert night.ask(f"bed add {BED}").startswith("Linked the bed at -6 64 8.")
    return night


@pytest.mark.parametrize("version", ["1.20.1", "26.2"])
def test_an_idle_bot_sleeps_through_each_night_even_after_a_restart(version):
    night = with_a_bed(version=version)
    night.until(lambda: night.server.time_of_day >= 24_000, 20)
    night.kill_bot()
    night.start_bot()
    night.server.change_rules(day_time=24_000 + DUSK)
    night.until(lambda: night.server.time_of_day >= 48_000, 30)

    assert night.log.count("sleep") == 2
    night.assert_fair_play()


@pytest.mark.slow
def test_it_comes_down_its_scaffolding_to_sleep_and_finishes_in_the_morning():
    night = with_a_bed(tower(9, 4, "oak_planks"), rules={"day_time": 1000})
    night.link({"oak_planks": 112, "dirt": 64})
    night.start()
    night.until(lambda: night.player.position.y >= ORIGIN.y + 5)
    night.server.change_rules(day_time=13_000)

    assert night.ending().startswith("Done")
    assert night.log.count("night skipped") == 1
    assert night.log.of("damage") == []
    assert night.built() == {"oak_planks": 112}


@pytest.mark.slow
def test_a_job_fetches_its_old_drops_before_it_goes_to_bed():
    night = with_a_bed(tower(12, 8, "oak_planks"), rules={"day_time": 1000})
    night.link({"oak_planks": 384, "dirt": 64})
    night.start()
    night.until(lambda: night.log.placements)
    lying = night.server.drop_item(ItemStack("flint"), ORIGIN.offset(16, 0, 16))
    night.until(lambda: lying.entity_id in night.bot.world.entities)
    night.bot.context.drops.adopt(night.bot.world.entities[lying.entity_id])
    night.wait(21)
    assert night.server.drops

    night.server.change_rules(day_time=13_000)

    night.until(lambda: night.log.count("sleep"), 60)
    assert lying not in night.server.drops


@pytest.mark.parametrize("version", ["1.20.1", "1.21.11"])
def test_while_another_stays_up_it_gets_up_and_goes_back_when_they_lie_down(version):
    night = Night(version=version)
    night.join("Awake")
    night.set_bed(BED)
    night.ask(f"bed add {BED}")
    night.wait(30)
    assert (night.log.count("sleep"), night.log.count("wake")) == (1, 1)

    night.server.player("Awake").kick()
    night.owner.sleep()
    night.until(lambda: night.log.count("night skipped"), 20)


def test_sleep_sends_it_to_bed_and_keeps_it_there():
    night = Night()
    night.join("Awake")
    assert night.ask("sleep") == "No bed is linked. Look at one and say: bed add"
    night.set_bed(BED)
    night.ask(f"bed add {BED}")
    night.wait(20)

    assert night.ask("sleep") == "Going to bed."
    night.wait(30)
    assert night.player.vitals.bed
    night.ask("come")
    assert not night.player.vitals.bed
    assert night.player.position.distance_to(night.owner.position) < 4


def test_it_says_why_it_cannot_sleep():
    night = with_a_bed(rules={"day_time": 1000})
    assert night.ask("sleep") == "Nobody can sleep by day."
    assert night.ask("bed add 0 63 0") == "There is grass_block at 0 63 0, not a bed."

    night.world.set_block(BED, "air")
    night.server.change_rules(day_time=13_000)
    night.wait(70)
    assert night.owner.whispers[-1:] == [line for line in night.owner.whispers if "is gone" in line]


def test_in_a_lobby_it_does_not_take_its_bed_for_gone():
    night = with_a_bed(rules={"day_time": 1000})
    night.server.send_to("Hodman", night.server.add_world(Dimension(hashed_seed=7)), reconfigure=True)
    night.wait(2)
    night.server.change_rules(day_time=13_000)
    night.wait(70)

    assert not any("is gone" in line for line in night.owner.whispers)
    assert night.ask("sleep") == "My bed is in another world."


def test_it_uses_no_bed_in_the_nether():
    night = Night(rules={"dimension": Dimension("the_nether", "the_nether", 0, 256)})
    night.set_bed(BED)

    assert night.ask(f"bed add {BED}") == "A bed would explode in the_nether, so I use none here."
    night.wait(10)
    assert night.log.uses == []


def test_a_slime_under_the_floor_does_not_keep_it_up():
    night = with_a_bed(rules={"day_time": 1000})
    night.world.fill(Box(BED.offset(0, -4, 0), BED.offset(0, -3, 0)), "air")
    night.server.spawn_mob("slime", BED.offset(0, -4, 0))
    night.server.change_rules(day_time=13_000)

    night.until(lambda: night.log.count("night skipped"), 30)


def test_it_wakes_a_villager_that_has_taken_its_bed():
    night = with_a_bed(rules={"day_time": 1000, "mobs": False})
    for half in (BED, BED.offset(1, 0, 0)):
        night.world.set_block(half, night.world.block_at(half).with_properties(occupied="true"))
    night.server.spawn_mob("villager", BED.floor_centre.offset(1, 0.69, 0))
    night.server.change_rules(day_time=13_000)

    night.tell("sleep")

    night.until(lambda: night.log.count("sleep"), 30)
