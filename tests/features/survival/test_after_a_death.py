from hodman import BlockPos, ItemStack
from hodman.storage import StorageError
from hodman_features.survival import Survival
from hodman_protocol.messages import Dimension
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


def killed_far_off():
    home = Homestead()
    home.player.give("diamond_sword")
    home.player.teleport(BlockPos(-30, 64, 0).floor_centre)
    home.wait(6)
    home.player.kill()
    return home


def test_its_items_are_not_given_up_for_lost_in_a_lobby():
    home = killed_far_off()
    home.wait(1.5)
    home.server.send_to("Hodman", home.server.add_world(Dimension(hashed_seed=7)), reconfigure=True)
    home.wait(20)
    home.server.send_to("Hodman", home.world, reconfigure=True)
    home.wait(25)

    assert home.player.items()["diamond_sword"] == 1


def test_it_goes_back_for_its_items_though_their_place_cannot_be_stored():
    class FullDisk(dict):
        def __setitem__(self, key, value):
            raise StorageError("The disk is full.")

    home = killed_far_off()
    home.bot.feature(Survival).store = FullDisk()
    home.wait(25)

    assert home.player.items()["diamond_sword"] == 1
    assert [line.split()[0] for line in home.owner.whispers[-2:]] == ["Died", "Respawned"]
