"""Narrowing and altering what is built. These apply to a running job too."""

from collections import Counter
from collections.abc import Collection

from msgspec.structs import replace

from hodman import BlockPos, BlockState, Caller, CommandError, Role, command
from hodman_features.builder import Site
from hodman_features.jobs.core import JobsCore
from hodman_features.jobs.map_art import describe_change
from hodman_features.schematics import Fitting, cost
from hodman_protocol.blocks import short_name
from hodman_protocol.wording import counted, quoted, suggestion

_DESTRUCTIVE = ("lava", "water", "bubble_column", "tnt", "fire", "soul_fire")


class ScopeCommands(JobsCore):
    @command(role=Role.FRIEND)
    async def skip(self, caller: Caller, block: str) -> str:
        """Do without a block, entity or item: use up what there is of it, and leave the rest out."""
        site, registry = await self.selections.site(self.selections.loaded()), self.bot.world.registry
        cells: Counter[str] = Counter()
        for state, count in zip(site.palette, site.counts, strict=True):
            for name in {state.name, *(item.removesuffix("_bucket") for item in cost(state, registry))}:
                cells[name] += count
        selection, items = self.selections.loaded(), Counter[str]()
        for stack in Fitting.of(site.schematic, registry, self.options(selection).contents).stacks():
            items[stack.name] += stack.count
        wanted = short_name(block.lower())
        name = _one_of(wanted if wanted in items else wanted.removesuffix("_bucket"), cells + items)
        lapsed = self.narrow(caller, replace(selection, skipped=selection.skipped | {name}))
        amounts = (
            counted(each[name], noun) for each, noun in ((cells, "block"), (items, "item")) if each[name]
        )
        return f"Skipping {name}: {' and '.join(amounts)}.{await self._effect_on_map()}{lapsed}"

    @command(role=Role.FRIEND)
    def unskip(self, caller: Caller, block: str) -> str:
        """Build a skipped block after all."""
        selection, name = self.selections.loaded(), short_name(block.lower())
        name = name if name in selection.skipped else name.removesuffix("_bucket")
        if name not in selection.skipped:
            raise CommandError(f"I am skipping {', '.join(sorted(selection.skipped)) or 'nothing'}.")
        lapsed = self.narrow(caller, replace(selection, skipped=selection.skipped - {name}))
        return f"No longer skipping {name}.{lapsed}"

    @command("replace", role=Role.FRIEND)
    async def replace_block(self, caller: Caller, block: str, substitute: BlockState) -> str:
        """Build one block in place of another, facing the same way."""
        is_wet = substitute.get("waterlogged") == "true"
        if (substitute.name in _DESTRUCTIVE or is_wet) and caller.role is not Role.OWNER:
            raise CommandError(f"Only an owner may put in {substitute}, as it can destroy other blocks.")
        cells = _cells_in_file(await self.selections.site(self.selections.loaded()))
        name, selection = _one_of(block, cells), self.selections.loaded()
        if caller.role is not Role.OWNER and self._would_redo(name, substitute):
            raise CommandError(f"Only an owner may do that, as I would break the {name} that I have placed.")
        replaced = dict(selection.replaced) | {name: str(substitute)}
        lapsed = self.narrow(
            caller,
            replace(selection, replaced=tuple((old, new) for old, new in replaced.items() if old != new)),
        )
        blocks = self.bot.world.registry.blocks
        is_recoloured = name in blocks and blocks[name].map_colour != blocks[substitute.name].map_colour
        note = (
            " Note: these give a different colour on the map."
            if is_recoloured and selection.is_map_sized
            else ""
        )
        return (
            f"Replaced {cells[name]:,} {name} with {substitute}.{note}{await self._effect_on_map()}{lapsed}"
        )

    @command(role=Role.FRIEND)
    def layers(self, caller: Caller, first: int | None = None, last: int | None = None) -> str:
        """Build only these layers, counted from 1 at the bottom. Alone, build all of them."""
        selection = self.selections.loaded()
        height = selection.size[1]
        low, high = (1, height) if first is None else (first, first if last is None else min(last, height))
        if not 1 <= low <= high <= height:
            order = " Give the lower one first." * (last is not None and last < low)
            raise CommandError(f"{selection.name} has layers 1 to {height}.{order}")
        lapsed = self.narrow(
            caller, replace(selection, layers=None if (low, high) == (1, height) else (low, high))
        )
        return f"Layers {low} to {high} of {height}.{lapsed}"

    @command
    def allow(self, caller: Caller, position: BlockPos) -> str:
        """Let a cell's container or sign be broken, or let it act beyond the build."""
        area, loaded = self.areas.of(caller.name), self.selections.current
        if position in self.linked_cells():
            raise CommandError("I take materials from that one. Unlink it first: chest remove")
        if area.box and position in area.box:
            self.areas.choose(caller.name, replace(area, allowed=area.allowed | {position}))
            if not (loaded and loaded.box and position in loaded.box):
                return f"The next area command may break what is at {position}, and act beyond the box there."
        selection = self.selections.placed()
        if selection.box is None or position not in selection.box:
            raise CommandError(f"{position} is outside the build. Name a cell in {selection.box}.")
        self.narrow(caller, replace(selection, allowed=selection.allowed | {position}))
        block = self.bot.world.block_at(position)
        acts = "may act beyond the build"
        if block is not None and block.is_air:
            return f"What I put at {position} {acts}."
        name = block.name if block else "block"
        return (
            f"Clearing may break the {name} at {position}, and what I put there {acts}. build will still ask."
        )

    @command
    async def allow_all(self, caller: Caller) -> str:
        """Allow every cell that `check` names as unsafe to place."""
        selection = self.selections.placed()
        found = await (await self.surveyor(caller, selection)).check()
        if self.selections.current != selection:
            raise CommandError("The build changed while I looked at the site. Say check, and ask again.")
        cells = {each.at for each in found.unsafe} - selection.allowed - self.linked_cells()
        if not cells:
            return "There is no unsafe cell left to allow."
        self.narrow(caller, replace(selection, allowed=selection.allowed | cells))
        allowed = counted(len(cells), "cell")
        return f"Allowed {allowed} to act beyond the build. For what is left, say: check"

    async def _effect_on_map(self) -> str:
        selection = self.selections.loaded()
        if not selection.fills_maps:
            return ""
        site = await self.selections.site(selection)
        return await self.bot.runtime.in_thread(describe_change, site, selection, self.bot.world.registry)

    def _would_redo(self, name: str, substitute: BlockState) -> bool:
        """A job digs up a block of its own when it wants the same item there in another state."""
        if self.current_job is None:
            return False
        blocks, now = self.bot.world.registry.blocks, dict(self.selections.loaded().replaced).get(name, name)
        before = BlockState.parse(now)
        is_other_form = any(
            each != substitute.name and each in blocks and blocks[each].item == blocks[substitute.name].item
            for each in (name, before.name)
        )
        return bool(substitute.properties or before.properties or is_other_form)


def _cells_in_file(site: Site) -> dict[str, int]:
    cells: Counter[str] = Counter()
    for state, count in site.schematic.counts.items():
        cells[state.name] += count
    return cells


def _one_of(text: str, names: Collection[str]) -> str:
    name = short_name(text.lower())
    if name not in names or name == "air":
        raise CommandError(f"This build has no {quoted(name)}.{suggestion(name, names)}")
    return name
