from hodman import BlockPos, ItemStack
from tests.support.homestead import Homestead

CHESTPLATE = 6


def test_armour_is_put_on_again():
    home = Homestead()
    home.player.inventory[CHESTPLATE] = armour = ItemStack("iron_chestplate", damage=5)
    home.player.give("iron_boots")
    home.wait(6)
    home.player.kill()
    home.wait(30)

    assert home.player.inventory[CHESTPLATE] == armour
    assert ItemStack("iron_boots") in home.player.inventory[9:]


def test_an_owner_who_was_away_hears_of_every_death_even_after_a_restart():
    home = Homestead()
    home.owner.leave()
    for _ in range(5):
        home.player.give("bread")
        home.wait(1)
        home.player.kill()
        home.wait(20)
        home.kill_bot()
        home.start_bot()
    owner = home.server.add_visitor("Owner")
    home.wait(60)

    assert sum(line.startswith("Died") for line in owner.whispers) == 5


def test_idle_and_with_full_pockets_it_stores_some_and_goes_back_for_the_rest():
    home = Homestead()
    home.link({"dirt": 1})
    home.player.give("diamond_sword")
    home.player.teleport(BlockPos(-30, 64, 0).floor_centre)
    home.wait(6)
    home.player.kill()
    home.wait(0.5)
    home.player.give("snowball", 16 * 36)
    home.wait(290)

    assert home.player.items()["diamond_sword"] == 1
    assert home.server.log.of("loss") == []
