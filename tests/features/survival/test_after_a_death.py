from hodman import ItemStack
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
