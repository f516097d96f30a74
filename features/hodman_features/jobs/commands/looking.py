"""Commands that look and touch nothing."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Literal

from hodman import BlockState, Caller, CommandError, ItemStack, Role, command
from hodman.inventory import tool_lacking
from hodman.jobs import JobRecord
from hodman_features.builder import (
    Build,
    Check,
    Obstacles,
    Site,
    Verification,
    Work,
    digging_seconds,
    find_neighbours,
    plan_earthwork,
    remaining_bill,
)
from hodman_features.jobs.core import JobsCore
from hodman_features.jobs.kinds import AreaJob, BuildJob
from hodman_features.jobs.map_art import blocks_above
from hodman_features.jobs.map_verifying import verify_with_map
from hodman_features.jobs.wording import (
    count_broken,
    describe_breakage,
    describe_ground,
    describe_rows,
    duration,
    in_stacks,
    packed,
    sentences,
)
from hodman_features.schematics import Filling, Fitting, cost, left_out_reason
from hodman_features.supplies import Material, Supplies
from hodman_protocol.registry import Registry
from hodman_protocol.wording import counted, list_items

_MOST_LISTED, _A_SHOPPING_LIST = 200, 16
# In seconds.
WORTH_AN_ESTIMATE = 120
_TOOLS = ("axe", "_shovel", "_hoe", "_sword", "shears")


class LookingCommands(JobsCore):
    @command(role=Role.FRIEND)
    async def check(self, caller: Caller) -> str:
        """Say what is short, in the way, unsupported or impossible, before anything is touched."""
        found = await (await self.surveyor(caller, self.selections.placed())).check()
        await self._look_for(found.bill)
        return sentences(
            found.summary(),
            _describe_stock(self.stock(found.bill)),
            self.warn_of_unopened(),
            self.describe_gathering(found.bill),
            self.ask_for_raw(found.bill),
            await self._compare_clearings(found),
            describe_breakage(found),
            describe_ground(found),
            await self._describe_neighbours(),
            self.warn_of_tools(found.to_break.counts),
            await self._warn_of_cover(),
            self.estimate(found),
        )

    @command(role=Role.FRIEND)
    async def materials(self, caller: Caller, which: Literal["missing"] | None = None) -> list[str]:
        """List what the build needs, what is left to place and what I have. `missing` lists only the gaps."""
        selection, registry = self.selections.loaded(), self.bot.world.registry
        needed, left_out = await self.bot.runtime.in_thread(
            whole_bill, await self.selections.site(selection), registry, self.options(selection).contents
        )
        left = needed if selection.origin is None else await self._left_to_place(caller)
        await self._look_for(left)
        if which is not None:
            short = Counter(self.shortfall(left)).most_common()
            lines = packed(f"{item} {in_stacks(item, count, registry)}" for item, count in short)
            if not lines:
                return ["Nothing is short."]
            return [f"Short: {lines[0]}", *lines[1:], *filter(None, [self.warn_of_unopened()])]
        # A foundation is not in the file.
        needed |= Counter(left)
        facts = {each.item: _stock_fact(each) for each in self.stock(left)}
        entries = [
            _entry(
                item,
                in_stacks(item, count, registry),
                count,
                left.get(item, 0),
                facts.get(item),
            )
            for item, count in needed.most_common()
        ]
        if left_out:
            entries.append(f"left out: {list_items(left_out)}")
        return packed(entries, "; ") or ["It needs no materials."]

    @command(role=Role.FRIEND)
    async def verify(self, caller: Caller, number: int | None = None) -> list[str]:
        """List what is missing, wrong or extra in the loaded build, or in the earthwork with that number."""
        if number is None and self.selections.current is None and self.earthworks:
            number = self.earthworks[-1].id
        if number is None:
            selection = self.selections.placed()
            build = await self.surveyor(caller, selection)
            found, on_map = await verify_with_map(self.bot, build, selection)
        else:
            (_, found), on_map = await self.verify_earthwork(number), ""
        groups = {"wrong": found.wrong, "missing": found.missing, "extra": found.extra}
        cells = (
            f"{kind} {row}"
            for kind, problems in groups.items()
            for row in describe_rows(problems[:_MOST_LISTED], self.bot.world)
        )
        chores = dict.fromkeys(map(str, found.furnished.chores[:_MOST_LISTED]))
        return [sentences(found.summary(), on_map), *packed((*cells, *chores), "; ")]

    @property
    def earthworks(self) -> list[JobRecord]:
        return [record for record in self.queue.records if isinstance(record.job, AreaJob)]

    async def verify_earthwork(self, number: int, onlooker: Work | None = None) -> tuple[Build, Verification]:
        """A cell that is to be empty counts as much as one that is to be filled."""
        record = self.queue.record(number)
        if not isinstance(job := record.job, AreaJob):
            raise CommandError(f"Job {number} is no earthwork. For the loaded build, say: verify")
        if why := self.queue.why_not_here(number, by_landmarks=False):
            raise CommandError(f"I can't: {why}")
        options, ledger = replace(self.options(None), allowed=job.allowed), self.ledger_of(record)
        build, _ = await plan_earthwork(self.bot, job.earthwork, options, ledger, onlooker=onlooker)
        found, cells = await build.verify(), sum(build.state.site.counts)
        amiss = sum(map(len, (found.missing, found.wrong, found.extra, found.left_out)))
        return build, replace(found, total=cells, correct=cells - amiss)

    def estimate(self, found: Check, *, unless_under: float = 0.0) -> str:
        creative = self.bot.me.is_creative
        seconds = found.effort.seconds(creative=creative, pace=self.bot.settings.build.pace)
        if not creative:
            seconds += digging_seconds(self.bot.world.registry, found.to_break.counts, self._tools())
        is_work = found.to_place or found.to_break
        return f"{duration(seconds).capitalize()}." if is_work and seconds >= unless_under else ""

    def _tools(self) -> list[ItemStack | None]:
        """All that is carried, and one of each tool in the chests."""
        tools = {name: 1 for name in self.bot.world.registry.items if name.endswith(_TOOLS)}
        return [
            *self.bot.inventory.slots,
            *(ItemStack(each.item) for each in self.stock(tools) if each.in_stock),
        ]

    async def _compare_clearings(self, found: Check) -> str:
        selection = self.selections.placed()
        options, site = self.options(selection), await self.selections.site(selection)
        if not (found.to_break or found.in_the_way):
            return ""
        counts = {options.obstacles: count_broken(found)}
        for mode in sorted({Obstacles.TIGHT, Obstacles.CLEAR} - counts.keys()):
            build = self.make_build(site, replace(options, obstacles=mode), self.current_job)
            counts[mode] = count_broken(await build.check())
        tight, clear = counts[Obstacles.TIGHT], counts[Obstacles.CLEAR]
        if options.obstacles.clears:
            return (
                f"Clearing would break {count_broken(found):,} (obstacles tight {tight:,}, clear {clear:,})."
            )
        return f"To dig instead, set obstacles tight (breaks {tight:,}) or clear ({clear:,})."

    async def _describe_neighbours(self) -> str:
        site = await self.selections.site(self.selections.placed())
        return (await self.bot.runtime.work(find_neighbours(site, self.bot.world))).summary()

    async def _warn_of_cover(self) -> str:
        selection, world = self.selections.placed(), self.bot.world
        if selection.box is None or not selection.fills_maps:
            return ""
        above = await self.bot.runtime.work(blocks_above(selection.box, world))
        if not above:
            return ""
        return (
            f"The map would show {counted(len(above), 'block')} above the picture, the first at {above[0]}."
        )

    def warn_of_tools(self, to_break: Mapping[BlockState, int]) -> str:
        """Stone that is dug by hand is gone, so the bot waits instead."""
        registry = self.bot.world.registry
        fussy: Counter[str] = Counter()
        for state, count in to_break.items():
            if (kind := registry.blocks.get(state.name)) and kind.needs_tool:
                fussy[state.name] += count
        if self.bot.me.is_creative or not fussy or self.warn_of_unopened():
            return ""
        stacks = self._tools()
        held_up = {
            name: n for name, n in fussy.items() if tool_lacking(registry, registry.blocks[name], stacks)
        }
        return f"I have no tool for {list_items(held_up, 3)}, and will wait for one." if held_up else ""

    def shortfall(self, bill: Mapping[str, int]) -> Mapping[str, int]:
        return {each.item: each.short for each in self.stock(bill) if each.short}

    async def _look_for(self, bill: Mapping[str, int]) -> None:
        """Whoever was told what is short fills the chests, and asks again."""
        if self.shortfall(bill) and (supplies := self.bot.feature(Supplies)):
            await supplies.look_again()

    def warn_of_unopened(self) -> str:
        if self.bot.me.is_creative or (supplies := self.bot.feature(Supplies)) is None:
            return ""
        is_any = any(each.is_unknown for each in supplies.stores.stock.containers)
        return "I have yet to look in some of the chests." * is_any

    def describe_gathering(self, bill: Mapping[str, int]) -> str:
        if self.bot.me.is_creative or (supplies := self.bot.feature(Supplies)) is None:
            return ""
        found = supplies.stores.prospect(supplies.stores.availability(bill, self._skipped()))
        if not found.gathered:
            return ""
        items, time = list_items(found.gathered), duration(found.seconds)
        return f"I will gather {items}. With the making, that takes {time}."

    def ask_for_raw(self, bill: Mapping[str, int]) -> str:
        """Nothing if what is short is raw already."""
        if self.bot.me.is_creative or (supplies := self.bot.feature(Supplies)) is None:
            return ""
        raw = supplies.stores.to_bring(bill, self._skipped())
        return (
            f"In raw materials, bring {list_items(raw, _A_SHOPPING_LIST)}."
            if raw and raw != self.shortfall(bill)
            else ""
        )

    def _skipped(self) -> Collection[str]:
        return loaded.skipped if (loaded := self.selections.current) else ()

    def bill_at_work(self) -> Mapping[str, int] | None:
        """What is left of the loaded build. A running job knows, and need not be called away to look."""
        record, build = self.current_job, self.at_work
        job = record.job if record and record is self.queue.active else None
        if isinstance(job, BuildJob) and not job.by_command and build and not build.state.survey.unseen:
            return remaining_bill(build.state)
        return None

    async def _left_to_place(self, caller: Caller) -> Mapping[str, int]:
        if (left := self.bill_at_work()) is not None:
            return left
        return (await (await self.surveyor(caller, self.selections.placed())).check()).bill

    def stock(self, bill: Mapping[str, int]) -> list[Material]:
        if self.bot.me.is_creative:
            return []
        if supplies := self.bot.feature(Supplies):
            return supplies.materials(bill, skipped=self._skipped())
        counts = ((item, needed, self.bot.inventory.count(item)) for item, needed in bill.items())
        return [Material(item, needed, have, 0, 0, max(0, needed - have)) for item, needed, have in counts]


def _describe_stock(materials: list[Material]) -> str:
    groups = {
        "In stock": {each.item: min(each.in_stock, each.needed) for each in materials},
        "To make": {each.item: each.craftable + each.being_crafted for each in materials},
        "From the land": {each.item: each.gatherable for each in materials},
        "Short": {each.item: each.short for each in materials},
    }
    return sentences(
        *(f"{name}: {list_items(+Counter(items))}." for name, items in groups.items() if any(items.values()))
    )


def _stock_fact(material: Material) -> str:
    facts = [
        f"{material.in_stock:,} in stock",
        material.craftable and f"{material.craftable:,} craftable",
        material.gatherable and f"{material.gatherable:,} from the land",
        material.being_crafted and f"{material.being_crafted:,} being crafted",
        material.seconds and duration(material.seconds),
        material.short and f"{material.short:,} to bring",
        material.lacks and f"lacks {material.lacks}",
    ]
    return ", ".join(str(fact) for fact in facts if fact)


def whole_bill(site: Site, registry: Registry, filling: Filling) -> tuple[Counter[str], Counter[str]]:
    """The items for the whole job, and the blocks that are left out of it."""
    furnishings = Fitting.of(site.schematic, registry, filling).bill(registry) if site.layers is None else {}
    items = Counter({item: count for item, count in furnishings.items() if item not in site.skipped})
    left_out: Counter[str] = Counter()
    for state, cells in zip(site.palette, site.counts, strict=True):
        if not cells or state.is_air:
            continue
        if left_out_reason(state, registry) or state.name in site.skipped:
            left_out[state.name] += cells
        else:
            items.update({item: count * cells for item, count in cost(state, registry).items()})
    return items, left_out


def _entry(item: str, amount: str, needed: int, left: int, stock: str | None) -> str:
    facts = [f"{item} {amount}", f"{left:,} left" if left != needed else None, stock if left else None]
    return ", ".join(filter(None, facts))
