"""`area light`, and mending what monsters have broken."""

from __future__ import annotations

from hodman import BlockPos, BlockState, Box, Caller, CommandError, command, on
from hodman.foresight import other_half
from hodman.jobs import JobRecord
from hodman_features.builder import plan_torches
from hodman_features.jobs.commands.area import AreaCommands
from hodman_features.jobs.kinds import BuildJob, LightJob, MendJob, floors_of
from hodman_features.jobs.wording import sentences
from hodman_features.survival import Damaged, Littered
from hodman_protocol.wording import counted, list_items, with_article

_MOST_LIT_CELLS = 1_000_000
# Of what an enderman carries, these neither fall nor do anything.
_SOILS = ("dirt", "coarse_dirt", "grass_block", "podzol", "mycelium", "mud", "clay", "moss_block")


class UpkeepCommands(AreaCommands):
    @command
    async def area_light(self, caller: Caller) -> str:
        """Light your box with as few torches as will stop monsters spawning."""
        box, world, outlook = self.box_of(caller), self.bot.world, ""
        if box.volume > _MOST_LIT_CELLS:
            raise CommandError(
                f"I light at most {_MOST_LIT_CELLS:,} cells at a time, and your box has {box.volume:,}."
            )
        if world.is_all_loaded(box):
            lighting = await self.bot.runtime.work(plan_torches(world, floors_of(box)))
            if not lighting.dark:
                return "No floor of your box is dark enough for monsters."
            if not lighting.torches:
                return f"No torch can stand near the {counted(lighting.dark, 'dark floor cell')} of your box."
            short = self.shortfall({"torch": len(lighting.torches)})
            outlook = sentences(
                f"{counted(lighting.dark, 'floor cell is', 'floor cells are')} dark.",
                f"It takes {counted(len(lighting.torches), 'torch', 'torches')}.",
                f"Short: {list_items(short)}." if short else "",
            )
        number = self.queue.submit(LightJob(box), caller.name)
        return sentences(self.announce_start(number, "Starting area light"), outlook)

    @on(Damaged)
    def mend(self, damage: Damaged) -> None:
        """Only what was just lost, as the owner may have changed the rest. An open job mends its own."""
        unfinished = [
            record.site for record in self.queue.open if record.site and not isinstance(record.job, MendJob)
        ]
        lost = {
            cell: block for cell, block in damage.lost.items() if not any(cell in site for site in unfinished)
        }
        for record in reversed(self.queue.records):
            own = [cell for cell, block in lost.items() if self._has_built(record, cell, block)]
            if own:
                area = Box(BlockPos(*map(min, own[0], *own)), BlockPos(*map(max, own[0], *own)))
                job = MendJob(area, tuple((cell, str(lost.pop(cell))) for cell in own))
                number, blocks = self.queue.submit(job, record.starter), counted(len(own), "block")
                news = f"{with_article(damage.monster).capitalize()} took {blocks} out of {record.title}."
                self.bot.chat.notify(record.starter, f"{news} Mending that is job {number}.")

    @on(Littered)
    def adopt_litter(self, litter: Littered) -> None:
        """Nobody agreed to have it broken, as it was not there. So it goes with the scaffolding."""
        build, cell = self.at_work, litter.position
        is_soil = litter.block.name in _SOILS
        if build and is_soil and build.state.site.block_at(cell) not in (None, litter.block):
            build.state.ledger.add_scaffold(cell, litter.block)

    def _has_built(self, record: JobRecord, cell: BlockPos, block: BlockState) -> bool:
        if not (isinstance(record.job, BuildJob) and record.site and cell in record.site):
            return False
        side, ledger = other_half(block), self.queue.ledger(record.id)
        placed = map(ledger.last_placed, [cell] if side is None else [cell, cell.step(side)])
        is_own = any(each and each.name == block.name for each in placed)
        return is_own and not self.queue.why_not_here(record.id, by_landmarks=False)
