"""A survival bot on a lawn at night, with no monsters but those that a scene puts there."""

from hodman import BlockPos, ItemStack
from tests.support.homestead import Homestead

NIGHT = {"mobs": True, "day_time": 14_000, "spawning": False, "hunger": True}
ARMOUR = ("iron_helmet", "iron_chestplate", "iron_leggings", "iron_boots")
IRON = dict.fromkeys((*ARMOUR, "iron_sword", "shield"), 1)


class Night(Homestead):
    def __init__(self, blocks=None, *, armed=False, rules=None, **options):
        super().__init__(blocks, rules=NIGHT | (rules or {}), **options)
        self.log = self.server.log
        self.player.give("cooked_beef", 16)
        if armed:
            self.player.inventory[5:9] = map(ItemStack, ARMOUR)
            self.player.inventory[45] = ItemStack("shield")
            self.player.give("iron_sword")
        self.wait(0.2)

    def spawn(self, kind, x, z, y=64, **options):
        return self.server.spawn_mob(kind, BlockPos(x, y, z), **options)

    def until_dead(self, *mobs, timeout=60):
        self.until(lambda: not set(mobs) & set(self.server.entities), timeout)

    def damage(self):
        return sum(float(entry.reason.split()[0]) for entry in self.log.of("damage"))

    def hit(self):
        """The kinds that it struck or swept."""
        return {entry.reason.split()[-1] for entry in self.log.of("attack") + self.log.of("sweep")}

    def set_bed(self, foot):
        self.world.set_block(foot, "red_bed[facing=east,part=foot]")
        self.world.set_block(foot.offset(1, 0, 0), "red_bed[facing=east,part=head]")
        self.wait(0.2)

    def assert_fair_play(self):
        assert self.log.of("death") == self.log.kicks == self.log.setbacks == self.log.refusals == []
