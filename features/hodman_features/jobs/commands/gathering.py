"""Where the bot may gather, and asking it for items."""

from __future__ import annotations

from typing import Literal

from hodman import Caller, CommandError, command
from hodman.inventory import item_named
from hodman_features.jobs.commands.area import AreaCommands
from hodman_features.jobs.kinds import GetJob
from hodman_features.jobs.wording import sentences
from hodman_features.supplies import MOST_CELLS, Plot, Stores, Supplies
from hodman_protocol.wording import counted, list_items

_MOST_ITEMS = 100_000
_TOO_FLAT = 12


class GatheringCommands(AreaCommands):
    @command
    def area_gather(self, caller: Caller) -> str:
        """Let me take wood, stone, soil, ores and plants from your box, whenever a job lacks them."""
        box, land = self.box_of(caller), self._supplies().land
        if box.volume > MOST_CELLS:
            raise CommandError(
                f"A place to gather has at most {MOST_CELLS:,} cells. Yours has {box.volume:,}."
            )
        hint = "I keep inside it, so make it as high as the trees and 8 deeper than the grass."
        return sentences(
            f"I may gather in {self._describe_plot(land.mark(box))}", hint * (box.size[1] < _TOO_FLAT)
        )

    @command
    def gather_list(self) -> list[str]:
        """List the boxes where I may gather, with what I see in each."""
        plots = self._supplies().land.all_plots
        lines = [f"{number}: {self._describe_plot(plot)}" for number, plot in enumerate(plots, 1)]
        return lines or ["I may gather nowhere. Choose a box, and say: area gather"]

    @command
    def gather_remove(self, which: Literal["all"] | int | None = None) -> str:
        """Stop gathering in the box with that number, or in `all`."""
        land = self._supplies().land
        plots = list(land.all_plots)
        if not plots:
            raise CommandError("I may gather nowhere as it is.")
        if isinstance(which, int):
            plots = plots[which - 1 : which] if which > 0 else []
        if not plots or (which is None and len(plots) > 1):
            raise CommandError("Give the number of a box, or all. Say: gather list")
        for plot in plots:
            land.unmark(plot)
        where = plots[0].box if len(plots) == 1 else counted(len(plots), "box", "boxes")
        return f"I no longer gather in {where}."

    @command
    def get(self, caller: Caller, count: int, item: str) -> str:
        """Gather, craft or smelt so many more, and put them in a linked chest."""
        stores = self._supplies()
        if not 1 <= count <= _MOST_ITEMS:
            raise CommandError(f"Ask for 1 to {_MOST_ITEMS:,}, as in: get 64 stone_bricks")
        item = item_named(self.bot.world.registry, item.lower())
        if self.bot.me.is_creative:
            raise CommandError("In creative I have every item already.")
        promised = (each.job for each in self.queue.open if isinstance(each.job, GetJob))
        total = max([stores.have()[item], *(job.total for job in promised if job.item == item)]) + count
        number = self.queue.submit(job := GetJob(item, count, total), caller.name)
        is_queued = self.queue.status(number).state == "queued"
        start = f"Queued {job.title} as job {number}." if is_queued else f"Getting {count:,} {item}."
        return sentences(start, self.describe_gathering({item: total}), self.ask_for_raw({item: total}))

    def _describe_plot(self, plot: Plot) -> str:
        land = self._supplies().land
        if plot not in land.plots or land.is_unseen(plot):
            return f"{plot.box} in {plot.dimension}, which is out of my view."
        yields = land.yields_of(plot)
        return f"{plot.box}: {f'about {list_items(yields)}' if yields else 'nothing that I could take'}."

    def _supplies(self) -> Stores:
        if (supplies := self.bot.feature(Supplies)) is None:
            raise CommandError("That needs the supplies feature, which hodman.toml disables.")
        return supplies.stores
