"""Choosing a box, and the earthworks in it."""

from collections import Counter
from dataclasses import replace

from msgspec import structs

from hodman import BlockPos, BlockState, Box, Caller, CommandError, Role, command
from hodman_features.builder import Check, Layout, Verb, explain_unsafe, plan_earthwork, supply_for, why_unfit
from hodman_features.jobs.areas import Area
from hodman_features.jobs.commands.starting import StartingCommands
from hodman_features.jobs.kinds import AreaJob
from hodman_features.jobs.wording import describe_ground, sentences
from hodman_features.schematics import left_out_reason
from hodman_protocol.wording import counted, list_items

LONGEST_SIDE, MOST_CELLS = 512, 4_000_000
_RUBBLE = ("cobblestone", "cobbled_deepslate", "dirt", "netherrack")
_SOIL = ("dirt", "cobblestone", "cobbled_deepslate", "netherrack")


class AreaCommands(StartingCommands):
    @command(role=Role.FRIEND)
    def pos1(self, caller: Caller, corner: BlockPos | None = None) -> str:
        """Choose a corner of your box: that block, or where you stand."""
        return self._choose(caller, corner or _feet_of(caller), self._area_here(caller).second)

    @command(role=Role.FRIEND)
    def pos2(self, caller: Caller, corner: BlockPos | None = None) -> str:
        """Choose the opposite corner."""
        return self._choose(caller, self._area_here(caller).first, corner or _feet_of(caller))

    @command(role=Role.FRIEND)
    def area(self, caller: Caller, first: BlockPos | None = None, second: BlockPos | None = None) -> str:
        """Choose both corners of your box. Alone, show it."""
        if first is None:
            return _describe(self.box_of(caller))
        if second is None:
            raise CommandError("Give two corners: area x1 y1 z1 x2 y2 z2")
        return self._choose(caller, first, second)

    @command
    async def area_dig(self, caller: Caller) -> str:
        """Empty your box, and store what comes out of it."""
        return await self._earthwork(caller, Verb.DIG)

    @command
    async def area_fill(self, caller: Caller, block: BlockState) -> str:
        """Make all of your box that block."""
        return await self._earthwork(caller, Verb.FILL, block)

    @command
    async def area_replace(self, caller: Caller, block: BlockState, substitute: BlockState) -> str:
        """Put one block in place of another in your box, facing the same way."""
        return await self._earthwork(caller, Verb.REPLACE, substitute, old=block)

    @command
    async def area_walls(self, caller: Caller, block: BlockState) -> str:
        """Build the four sides of your box."""
        return await self._earthwork(caller, Verb.WALLS, block)

    @command
    async def area_level(self, caller: Caller, block: BlockState | None = None) -> str:
        """Fill the gaps in the lowest layer of your box, with soil or that block, and empty the rest."""
        return await self._earthwork(caller, Verb.LEVEL, block or BlockState(self._most_plentiful(_SOIL)))

    @command
    async def area_drain(self, caller: Caller, dam: BlockState | None = None) -> str:
        """Take the water and lava out of your box. Where more would run in, its sides become a dam."""
        registry = self.bot.world.registry
        if dam and (why := why_unfit(registry.blocks[dam.name], registry, is_permanent=True)):
            raise CommandError(f"{dam.name} will not do as a dam: {why}.")
        return await self._earthwork(caller, Verb.DRAIN, dam=dam.name if dam else None)

    def box_of(self, caller: Caller) -> Box:
        """The box that the caller has chosen. Raises CommandError if there is none where the bot is."""
        area, here = self.areas.of(caller.name), self.bot.world.dimension.name
        if area.box is None:
            raise CommandError("Choose a box first. Say pos1 and pos2 at two corners, or: area x y z x y z")
        if not self.bot.me.in_world:
            raise CommandError("I am not in a world at the moment.")
        if area.dimension != here:
            raise CommandError(f"Your box is in {area.dimension}, and I am in {here}.")
        self._require_workable(area.box)
        return area.box

    async def propose_earthwork(self, caller: Caller, job: AreaJob) -> str:
        """Queue it, after the caller's yes if it breaks anything. Gives the reply."""
        self._require_workable(job.area)
        stops, world = self.stops, self.bot.world
        if not world.is_all_loaded(job.earthwork.surroundings):
            caller.reply("I am going to look at the part of the box that I can't see from here.")
        options = replace(self.options(None), allowed=job.allowed)
        build, layout = await plan_earthwork(self.bot, job.earthwork, options, self.ledger_of(None))
        found = await build.check()
        if stops != self.stops:
            raise CommandError("Not started: I was stopped while I looked at the box.")
        if not (found.to_break or found.to_place):
            return sentences(f"There is nothing that I can {job.verb} there.", _what_stays(found, layout))

        def begin() -> str:
            number = self.queue.submit(job, caller.name, consent=found.to_break)
            return self.announce_start(number, f"Starting {job.title}")

        short = self.shortfall(found.bill)
        outlook = sentences(
            f"Short: {list_items(short, 3)}; I leave gaps until I get more." if short else "",
            describe_ground(found),
            "Please step out of the box." if caller.position and _is_in(caller, job.area) else "",
        )
        if not found.needs_consent:
            return sentences(begin(), outlook, _what_stays(found, layout))
        return self.ask_to_break(caller, found, begin, sentences(_describe_dams(layout), outlook))

    async def _earthwork(
        self,
        caller: Caller,
        verb: Verb,
        block: BlockState | None = None,
        *,
        old: BlockState | None = None,
        dam: str | None = None,
    ) -> str:
        box = self.box_of(caller)
        if block and not block.is_air and (why := left_out_reason(block, self.bot.world.registry)):
            raise CommandError(f"No player can place {block.name}: {why}.")
        dam = dam or self._most_plentiful(_RUBBLE)
        allowed = self.areas.of(caller.name).allowed
        return await self.propose_earthwork(
            caller, AreaJob(verb, box, str(block or "air"), str(old) if old else None, dam, allowed)
        )

    def _most_plentiful(self, names: tuple[str, ...]) -> str:
        if self.bot.me.is_creative:
            return names[0]
        stock = supply_for(self.bot).obtainable(self.bot, Counter(dict.fromkeys(names, 256)))
        return max(names, key=stock.__getitem__)

    def _area_here(self, caller: Caller) -> Area:
        area = self.areas.of(caller.name)
        return area if area.dimension == self.bot.world.dimension.name else Area()

    def _choose(self, caller: Caller, first: BlockPos | None, second: BlockPos | None) -> str:
        area = Area(self.bot.world.dimension.name, first, second)
        if area.box == (last := self._area_here(caller)).box:
            area = structs.replace(area, allowed=last.allowed)
        self.areas.choose(caller.name, area)
        self.queue.consent.withdraw()
        if area.box is None:
            return f"One corner is {first or second}. For the other, say: {'pos2' if first else 'pos1'}"
        self._require_workable(area.box)
        return _describe(area.box)

    def _require_workable(self, box: Box) -> None:
        world = self.bot.world
        if not world.min_y <= box.low.y <= box.high.y <= world.max_y:
            raise CommandError(f"{_describe(box)} Only y {world.min_y} to {world.max_y} can be worked here.")
        if max(box.size) > LONGEST_SIDE or box.volume > MOST_CELLS:
            raise CommandError(
                f"{_describe(box)} The most is {LONGEST_SIDE} a side and {MOST_CELLS:,} cells."
            )


def _feet_of(caller: Caller) -> BlockPos:
    if caller.position is None:
        raise CommandError("I can't see you. Come closer and ask again, or give x y z.")
    return caller.position.standing_block


def _is_in(caller: Caller, box: Box) -> bool:
    feet = _feet_of(caller)
    return caller.is_player and (feet in box or feet.offset(0, -1, 0) in box)


def _describe(box: Box) -> str:
    return f"Box {box}: {'x'.join(map(str, box.size))}, {counted(box.volume, 'cell')}."


def _describe_dams(layout: Layout) -> str:
    parts = [
        layout.banks and f"{counted(layout.banks, 'block')} will stay",
        layout.dams and f"I put in {counted(layout.dams, 'block')}",
    ]
    held = " and ".join(part for part in parts if part)
    return held and f"To hold back water, lava or gravel, {held}."


def _what_stays(found: Check, layout: Layout) -> str:
    spared = f"{len(found.spared):,} that I never break will stay." if found.spared else ""
    return sentences(_describe_dams(layout), spared, explain_unsafe(found.unsafe or found.spared).strip())
