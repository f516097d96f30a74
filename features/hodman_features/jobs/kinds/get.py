"""Getting items for the owner."""

from __future__ import annotations

from collections import Counter

from hodman import Body, Bot, HodmanError, Ledger
from hodman.jobs import Job
from hodman_features.jobs.wording import sentences
from hodman_features.supplies import Storeroom, Supplies, Trip
from hodman_protocol.wording import list_items

# As much as is made before it is taken to the chests, in stacks.
_A_LOAD = 8


class GetJob(Job):
    """`total` is what the chests and the bot are to hold between them, so a restart makes none twice."""

    kind = "get"

    item: str
    count: int
    total: int

    @property
    def title(self) -> str:
        return f"get {self.count:,} {self.item}"

    async def run(self, bot: Bot, body: Body, ledger: Ledger) -> str:
        if (supplies := bot.feature(Supplies)) is None:
            raise HodmanError("That needs the supplies feature, which hodman.toml disables.")
        stores, registry = supplies.stores, bot.world.registry
        with body.step("getting items") as step:
            await body.windows.settle()
            trip = Trip(stores, Storeroom(bot, body, stores.stock, step.rename))
            trip.kept = Counter({item: n for item, n in trip.room.carried.items() if item != self.item})
            stores.forgive()
            await trip.stock_up(self.item, self.total, _A_LOAD * registry.items[self.item].stack_size)
            if (
                any(not each.is_furnace for each in stores.stock.containers)
                and not stores.stock.has_free_slot
            ):
                await trip.fetch(Counter(), trip.room.carried - Counter({self.item: self.total}))
                if trip.room.carried[self.item]:
                    await trip.forager.add_chest(Counter({self.item: self.total}))
            await trip.forager.pack_up()
            await trip.fetch(Counter())
            body.windows.close()
        if (short := self.total - stores.have()[self.item]) > 0:
            lacking = list_items(stores.to_bring({self.item: self.total}) or {self.item: short})
            remedy = "Put that in a linked chest, or mark it with area gather. Then say: resume"
            progress = f"Waiting: I have {max(self.count - short, 0):,} of {self.count:,} {self.item}."
            return sentences(progress, *stores.loose_ends(), f"I lack {lacking}.", remedy)
        carried = min(self.count, trip.room.carried[self.item])
        places = {"with me": carried, "in the chests": self.count - carried}
        where = " and ".join(f"{count:,} {self.item} {place}" for place, count in places.items() if count)
        return sentences(
            f"{'Finished' if stores.workshop.standing else 'Done'}. {where}.", *stores.loose_ends()
        )
