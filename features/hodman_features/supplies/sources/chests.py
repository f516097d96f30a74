"""Walks among the linked containers, and leaves the bot carrying what it should."""

from __future__ import annotations

from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, field

from hodman import Body, Bot, ItemStack, NoPath
from hodman.body import CannotOpen
from hodman.inventory import CARRIED, Draft, Find, is_ordinary, is_usable, usable, without
from hodman.tasks import halves, move_across, move_in_batches, smallest_first
from hodman_features.supplies.stock import OUTPUT, SLOTS, Container, Stock, is_linkable
from hodman_protocol.registry import Registry

_MOST_VISITS = 3
_IN_VIEW = 12
_QUEUEING_SECONDS = 10.0


@dataclass(frozen=True)
class Packing:
    """To carry at least `wanted`, whose order counts, and beyond that nothing ordinary but `kept`."""

    registry: Registry
    wanted: Counter[str]
    kept: Counter[str]

    def lacking(self, carried: Counter[str]) -> Counter[str]:
        return self.wanted - carried

    def surplus(self, carried: Counter[str]) -> Counter[str]:
        return carried - (self.wanted | self.kept)

    def plan(self, draft: Draft, container: Container, finds: Sequence[Find], spare_slots: int = 0) -> Draft:
        """Add the next batch of clicks, if any. `finds` stay with the bot, and do not count as carried."""

        def carried() -> Counter[str]:
            return usable(self.registry, without(draft.slots[draft.carried.start :], finds))

        if container.is_furnace:
            for slot in range(OUTPUT if container.is_lit else 0, OUTPUT + 1):
                stack, free = draft.slots[slot], [each for each in draft.carried if not draft.slots[each]]
                # Nothing can be put back into the output, so a stack is taken whole.
                if stack and stack.is_plain and free and self.lacking(carried())[stack.name]:
                    draft.transfer(slot, free[:1])
            return draft
        surplus = self.surplus(carried())
        for slot, stack in smallest_first(draft, draft.carried, finds):
            if not (is_ordinary(stack) and container.takes(stack)):
                continue
            if is_usable(self.registry, stack):
                surplus[stack.name] -= move_across(draft, slot, surplus[stack.name])
            else:
                move_across(draft, slot, stack.count)
        for item, count in self.lacking(carried()).items():
            for slot, stack in smallest_first(draft, range(draft.carried.start)):
                if stack.name == item and is_usable(self.registry, stack):
                    count -= move_across(draft, slot, count, spare_slots)
        return draft


async def _nothing() -> None:
    return


@dataclass(eq=False)
class Storeroom:
    """Made for one errand, during which the body is held."""

    bot: Bot
    body: Body
    stock: Stock
    # Told what the bot is doing, for `status`.
    announce: Callable[[str], object] = lambda _: None
    before_walking: Callable[[], Awaitable[object]] = _nothing
    has_set_off: bool = field(default=False, init=False)

    @property
    def carried(self) -> Counter[str]:
        return usable(self.bot.world.registry, self.bot.inventory.own)

    async def set_off(self) -> None:
        if not self.has_set_off:
            self.has_set_off = True
            await self.before_walking()

    async def look(self, containers: Iterable[Container]) -> None:
        """Open each of them, nearest first."""
        began, left = self.bot.runtime.now, list(containers)
        while left:
            self.announce("looking in the chests")
            await self.visit(nearest := min(left, key=self.distance_to))
            left = [each for each in left if each is not nearest and each.visited_at <= began]

    async def look_again(self, older_than: float, which: Callable[[Container], object] = bool) -> None:
        """In those that were last visited so long ago, or never."""
        now = self.bot.runtime.now
        await self.look(
            each
            for each in self.stock.containers
            if each.is_unknown or each.is_hazy or (which(each) and now - each.visited_at > older_than)
        )

    async def arrange(self, packing: Packing) -> None:
        """Store and fetch, as far as the loose items and the room in the containers allow."""
        visits: Counter[Container] = Counter()
        while container := self._next_stop(packing, visits):
            visits[container] += 1
            lacking = packing.lacking(self.carried) & usable(packing.registry, container.on_offer)
            self.announce(f"fetching {next(iter(lacking))}" if lacking else "storing what I don't need")
            if await self.visit(container):
                if not await self.trade(packing, container):
                    container.trouble = (
                        f"The {container.block} at {container.position} won't let me move items."
                    )
                self.remember(container)

    async def trade(self, packing: Packing, container: Container, *, spare_slots: int = 0) -> bool:
        """In the open window. False if the server undid the first clicks."""
        inventory, runtime, in_use = self.bot.inventory, self.bot.runtime, self.stock.in_use
        # Two bots of a crew that reach for one stack both wait in vain for the server's answer.
        cell, deadline = min(halves(self.bot.world, container.position)), runtime.now + _QUEUEING_SECONDS
        while cell in in_use and runtime.now < deadline:
            await runtime.ticks()
        # One that is tired of waiting tries all the same, but the claim stays its mate's.
        claimed = {cell} - in_use
        in_use |= claimed
        try:
            return await move_in_batches(
                self.body.windows,
                inventory,
                lambda draft: packing.plan(draft, container, inventory.finds, spare_slots),
            )
        finally:
            in_use -= claimed

    async def visit(self, container: Container) -> bool:
        """Leave it open, and remember its contents. If that fails, its `trouble` says why."""
        if container.is_private and container not in self.stock.open_to(self.bot.me.name):
            return False
        await self.set_off()
        world, position = self.bot.world, container.position
        name = container.block or "chest"
        try:
            if not world.is_loaded(position):
                self.body.windows.close()
                await self.body.walk_to(position, within=_IN_VIEW)
            if (state := world.block_at(position)) is None or not is_linkable(state.name):
                return self._note(container, f"The {name} at {position} is gone.")
            await self.body.windows.open(position)
        except NoPath:
            return self._note(container, f"The {name} at {position} is unreachable.")
        except CannotOpen:
            return self._note(container, f"The {name} at {position} won't open.")
        container.trouble = ""
        self.remember(container)
        return not container.trouble

    def remember(self, container: Container) -> None:
        world, window = self.bot.world, self.bot.inventory.window
        state, cells = world.block_at(container.position), halves(world, container.position)
        if window is None or state is None or self.stock.at(container.position) is None:
            return
        size = OUTPUT + 1 if window.menu == "furnace" else SLOTS
        if len(window.slots) != size * len(cells):
            self._note(container, f"The {state.name} at {container.position} opens something else.")
            return
        with self.bot.database.transaction():
            for index, cell in enumerate(cells):
                half = self.stock.link(cell, state.name)
                half.block, half.is_lit = state.name, state.get("lit") == "true"
                half.slots = tuple(window.slots[index * size : (index + 1) * size])
                half.visited_at, half.trouble = self.bot.runtime.now, container.trouble
                self.stock.save(half)

    def distance_to(self, container: Container) -> float:
        return container.position.centre.distance_to(self.bot.me.position)

    def _note(self, container: Container, trouble: str) -> bool:
        for cell in halves(self.bot.world, container.position):
            if half := self.stock.at(cell):
                half.trouble, half.visited_at = trouble, self.bot.runtime.now
        return False

    def _next_stop(self, packing: Packing, visits: Counter[Container]) -> Container | None:
        carried, registry = self.carried, packing.registry
        lacking, surplus = packing.lacking(carried), packing.surplus(carried)
        most_urgent = next(iter(lacking), None)

        def appeal(container: Container) -> tuple[bool, bool, bool, float]:
            # The first need must get a slot before the others fill them, and things go back to their like.
            offers = usable(registry, container.on_offer)
            is_unlike = not offers & (lacking + surplus)
            return most_urgent not in offers, container.is_private, is_unlike, self.distance_to(container)

        def has_business(container: Container) -> bool:
            slots = container.slots or ()
            pockets = range(len(slots), len(slots) + len(CARRIED))
            draft = Draft(registry, [*slots, *self.bot.inventory.carried], pockets)
            return bool(packing.plan(draft, container, self.bot.inventory.finds).clicks)

        containers = self.stock.open_to(self.bot.me.name)
        known = [each for each in containers if each.on_offer and visits[each] < _MOST_VISITS]
        return next(filter(has_business, sorted(known, key=appeal)), None)


def has_room(registry: Registry, containers: Iterable[Container], stacks: Sequence[ItemStack]) -> bool:
    """For all of them, as far as is remembered."""
    left: list[ItemStack | None] = list(stacks)
    for container in containers:
        size = len(container.on_offer)
        draft = Draft(registry, [*container.on_offer, *left], range(size, size + len(left)))
        for slot, stack in zip(draft.carried, left, strict=True):
            if stack and container.takes(stack):
                draft.transfer(slot, range(size))
        left = draft.slots[size:]
    return not any(left)


async def shelve(room: Storeroom, stacks: Sequence[ItemStack]) -> None:
    """These very stacks, special ones too, nearest container first. What does not fit stays with the bot."""
    registry, windows, left = room.bot.world.registry, room.body.windows, list(stacks)
    for container in sorted(
        room.stock.containers, key=lambda each: (each.is_private, room.distance_to(each))
    ):
        fitting = [each for each in left if has_room(registry, [container], [each.with_count(1)])]
        if not fitting:
            continue
        room.announce(f"storing {fitting[0].name}")
        if not await room.visit(container):
            continue
        for stack in fitting:
            if room.bot.inventory.window is None:
                break
            draft = windows.draft()
            moved = draft.gather(stack, draft.carried, range(draft.carried.start))
            await windows.carry_out(draft)
            left.remove(stack)
            left += [stack.with_count(stack.count - moved)] if moved < stack.count else []
        room.remember(container)
