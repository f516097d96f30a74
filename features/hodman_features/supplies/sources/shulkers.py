"""Shulker boxes inside chests: borrowed, set down, opened, dug up again and put back."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator, MutableMapping
from typing import Any, NotRequired, TypedDict

from hodman import BlockPos, BlockState, Box, HodmanError, ItemStack
from hodman.body import IN_VIEW, Order, is_safe_for_a_drop, pick_up_drops
from hodman.foresight import Foresight
from hodman.inventory import Draft, Slots, is_box, usable
from hodman.placement import rulebook_for
from hodman.storage import stored
from hodman.world import Entity
from hodman_features.supplies.sources.chests import Packing, Storeroom
from hodman_features.supplies.stock import Container
from hodman_features.survival import Survival
from hodman_protocol.registry import Trait

log = logging.getLogger(__name__)

_MOST_BOXES = 40
_SPOTS_TRIED = 3
_DROP_RANGE = 4.0


class _Loan(TypedDict):
    box: str
    chest: tuple[int, int, int]
    spot: tuple[int, int, int] | None
    # The marks of the like boxes that the bot carried already.
    own: list[str]
    is_out: NotRequired[bool]


class ShulkerBoxes:
    """Each loan is written down before it begins, so that a box is put back even after a restart."""

    def __init__(
        self, room: Storeroom, notes: MutableMapping[str, Any], is_off_limits: Callable[[BlockPos], bool]
    ) -> None:
        self.trouble = ""
        self._room, self._notes, self._is_off_limits = room, notes, is_off_limits
        self._bot, self._body = room.bot, room.body
        self._key = f"box on loan to {room.bot.me.name} in {room.bot.world.dimension.name}"

    @property
    def is_on_loan(self) -> bool:
        return self._loan() is not None

    async def unpack(self, packing: Packing) -> None:
        """Take what is still lacking out of boxes. The box needs a free slot, and so do the goods."""
        room = self._room
        for _ in range(_MOST_BOXES):
            before = room.carried
            holders = [each for each in room.stock.containers if self._best(packing, each.on_offer)]
            if not holders or self._bot.inventory.free_slots < 2 or self.is_on_loan:
                return
            chest = min(holders, key=room.distance_to)
            if not await room.visit(chest):
                continue
            draft = self._body.windows.draft()
            if not (box := self._best(packing, draft.slots[: draft.carried.start])):
                continue
            room.announce(f"unpacking a {box.name}")
            await self._borrow(chest, box, packing)
            await self.give_back()
            if room.carried == before:
                return

    async def give_back(self) -> None:
        if (loan := self._loan()) is None:
            return
        await self._room.set_off()
        try:
            if loan["spot"]:
                await self._pick_up(BlockPos(*loan["spot"]), loan["box"])
        except HodmanError as error:
            self.trouble = f"A {loan['box']} of yours is at {BlockPos(*loan['spot'])}. {error}"
            return
        room, home = self._room, BlockPos(*loan["chest"])
        if self._borrowed(loan, self._body.windows.draft()) is None:
            self._note_absence(loan)
            return
        # A box that stands there later is somebody else's.
        self._notes[self._key] = loan = {**loan, "spot": None, "is_out": True}
        for chest in sorted(room.stock.containers, key=lambda each: (each.position != home, each.position)):
            if self._borrowed(loan, self._body.windows.draft()) is not None and _takes(chest, loan["box"]):
                await self._shelve(loan, chest)
        if self._borrowed(loan, self._body.windows.draft()) is None:
            del self._notes[self._key]
        else:
            self.trouble = f"I carry a {loan['box']} of yours, as storage is full."

    def _loan(self) -> Any:
        return stored(self._notes, self._key, _Loan, None)

    def _note_absence(self, loan: Any) -> None:
        if loan.get("is_out"):
            survival = self._bot.feature(Survival)
            if survival and survival.unfinished_graves():
                self.trouble = f"A {loan['box']} of yours lies where I died."
                return
            place = f", last seen at {BlockPos(*loan['spot'])}" if loan["spot"] else ""
            loss = f"I have lost a {loan['box']} from the chest at {BlockPos(*loan['chest'])}{place}."
            log.warning("%s", loss)
            self._room.stock.losses.append(loss)
        del self._notes[self._key]

    def _best(self, packing: Packing, slots: Slots) -> ItemStack | None:
        lacking = packing.lacking(self._room.carried)
        boxes = [stack for stack in slots if stack and is_box(stack)]
        for item in lacking:
            if holding := [box for box in boxes if usable(packing.registry, box.contents)[item]]:
                return min(holding, key=lambda box: usable(packing.registry, box.contents)[item])
        return None

    async def _borrow(self, chest: Container, box: ItemStack, packing: Packing) -> None:
        windows = self._body.windows
        own = [_mark(stack) for stack in self._bot.inventory.carried if stack and stack.name == box.name]
        loan: dict[str, Any] = {"box": box.name, "chest": list(chest.position), "spot": None, "own": own}
        self._notes[self._key] = loan
        draft = windows.draft()
        draft.transfer(draft.slots.index(box), draft.carried)
        await windows.carry_out(draft)
        self._notes[self._key] = loan = {**loan, "is_out": self._borrowed(loan, windows.draft()) is not None}
        self._room.remember(chest)
        windows.close()
        self.trouble = f"I have nowhere to set a {box.name} down near {chest.position}."
        for spot, _ in zip(self._spots(), range(_SPOTS_TRIED), strict=False):
            self._notes[self._key] = {**loan, "spot": list(spot)}
            if await self._set_down(box, spot):
                await self._open(spot, packing)
                return

    async def _set_down(self, box: ItemStack, spot: BlockPos) -> bool:
        body, world = self._body, self._bot.world
        try:
            with body.items.standing_in(box):
                await body.hands.place(spot, BlockState.parse(f"{box.name}[facing=up]"))
        except HodmanError:
            # A click that was not answered in time may yet be carried out.
            await self._bot.sleep(1)
        return (state := world.block_at(spot)) is not None and state.name == box.name

    async def _open(self, spot: BlockPos, packing: Packing) -> None:
        try:
            await self._body.windows.open(spot)
        except HodmanError as error:
            self.trouble = str(error)
            return
        self.trouble = ""
        taking = Packing(packing.registry, packing.wanted, self._room.carried)
        await self._room.trade(taking, Container(spot, "shulker_box"), spare_slots=1)
        self._body.windows.close()

    async def _pick_up(self, spot: BlockPos, name: str) -> None:
        bot, body = self._bot, self._body

        def is_the_box(drop: Entity) -> bool:
            is_near = drop.kind == "item" and drop.position.distance_to(spot.centre) < _DROP_RANGE
            is_alike = drop.item is None or drop.item.name == name
            return is_near and is_alike and bot.context.drops.is_own(drop)

        body.windows.close()
        if not bot.world.is_loaded(spot) or spot.centre.distance_to(bot.me.position) > IN_VIEW:
            await body.walk_to(spot, within=3)
        if (state := bot.world.block_at(spot)) and state.name == name:
            if not bot.inventory.free_slots:
                raise HodmanError("I have no room for it.")
            await body.windows.approach(Order(spot, None))
            await body.hands.dig(spot)
            await bot.runtime.until(lambda: any(map(is_the_box, bot.world.entities.values())), 2.0)
        if await pick_up_drops(bot.context, body.legs, is_the_box):
            raise HodmanError("I can't pick it up.")
        await bot.runtime.ticks(3)

    async def _shelve(self, loan: Any, chest: Container) -> None:
        windows = self._body.windows
        if (
            await self._room.visit(chest)
            and (slot := self._borrowed(loan, draft := windows.draft())) is not None
        ):
            draft.transfer(slot, range(draft.carried.start))
            # If the bot is stopped now, the box is either in the chest or still carried.
            self._notes[self._key] = {**loan, "is_out": False}
            await windows.carry_out(draft)
            self._room.remember(chest)

    def _borrowed(self, loan: Any, draft: Draft) -> int | None:
        own = list(loan["own"])
        for slot in draft.carried:
            if (stack := draft.slots[slot]) and stack.name == loan["box"]:
                if _mark(stack) not in own:
                    return slot
                own.remove(_mark(stack))
        return None

    def _spots(self) -> Iterator[BlockPos]:
        """Empty cells near the bot, where the box disturbs nothing and cannot be lost when it is dug."""
        world, feet = self._bot.world, self._bot.me.position.block
        traits, book = world.registry.traits, rulebook_for(world.registry)
        box = world.registry.state_id(world.registry.blocks["shulker_box"].default)

        def has(cell: BlockPos, trait: Trait) -> bool:
            return world.is_loaded(cell) and bool(traits[world.state_id(*cell)] & int(trait))

        def is_safe(cell: BlockPos) -> bool:
            return (
                has(cell, Trait.AIR)
                and has(cell.offset(0, 1, 0), Trait.AIR)
                and not book.reacts(world.state_id(*cell.offset(0, -1, 0)))
                and is_safe_for_a_drop(world, cell)
                and not Foresight(world).why_no_scaffold(cell, box)
            )

        cells = sorted(
            Box(feet, feet).grown(2), key=lambda cell: cell.floor_centre.distance_to(self._bot.me.position)
        )
        return (cell for cell in cells if cell != feet and not self._is_off_limits(cell) and is_safe(cell))


def _takes(chest: Container, box: str) -> bool:
    return None in chest.on_offer and chest.takes(ItemStack(box))


def _mark(box: ItemStack) -> str:
    """Tells a box from others of its colour."""
    return ",".join([box.custom_name or "", *(f"{each.count} {each.name}" for each in box.contents if each)])
