"""The blocks that the bot sets down to work with. Each is written down first, and is taken up again."""

from __future__ import annotations

from collections.abc import Iterator, MutableMapping, Sequence
from itertools import islice
from typing import Any

from hodman import BlockPos, Bot, Box, HodmanError
from hodman.body import is_safe_for_a_drop
from hodman.foresight import Foresight
from hodman.paths import Near
from hodman.storage import stored
from hodman.world import state_in
from hodman_features.supplies.drops import pick_up_own
from hodman_features.supplies.sources.chests import Storeroom
from hodman_features.supplies.sources.handiwork import handiwork_for
from hodman_features.supplies.stock import FURNACE, INPUT, OUTPUT, Container
from hodman_protocol.geometry import HORIZONTAL_FACES, Face
from hodman_protocol.registry import Trait
from hodman_protocol.wording import with_article

_RADIUS, _SPOTS_TRIED = 7, 6
_ROUND_A_SITE = 2
_DROP_TICKS = 10


class OwnWorkshop:
    def __init__(self, bot: Bot, notes: MutableMapping[str, Any]) -> None:
        self._bot, self._notes = bot, notes

    @property
    def standing(self) -> dict[BlockPos, str]:
        return dict(stored(self._notes, self._key, list[tuple[BlockPos, str]], list[tuple[BlockPos, str]]()))

    async def set_down(
        self, room: Storeroom, name: str, near: BlockPos, spots: Sequence[BlockPos] = ()
    ) -> BlockPos:
        """In one of the `spots`, or else a safe one. A furnace counts as linked while it stands."""
        body = room.body
        await room.set_off()
        body.windows.close()
        room.announce(f"setting down {with_article(name)}")
        await body.legs.go(Near(near, _RADIUS), "a place for my workshop")
        # The chests may stand on a ledge from which only they can be reached.
        centres = (near, self._bot.me.position.block)
        for spot in spots or (each for at in centres for each in islice(self._spots(at, name), _SPOTS_TRIED)):
            self._keep(self.standing | {spot: name})
            try:
                await body.place(spot, name)
            except HodmanError:
                # A click that was not answered in time may yet be carried out.
                await self._bot.sleep(1)
            if self._stands(spot, name):
                if name == FURNACE:
                    await room.visit(room.stock.link(spot, name))
                return spot
            self._forget(spot)
        raise HodmanError(f"I have nowhere to set {with_article(name)} down near {near}.")

    async def add_chest(self, room: Storeroom, near: BlockPos) -> None:
        """This one is the owner's, and stays."""
        cell = await self.set_down(room, "chest", near)
        with self._bot.database.transaction():
            chest = room.stock.link(cell, "chest")
            self._forget(cell)
        self._bot.chat.notify_owners(f"Storage was full, so I set a chest down at {cell} and linked it.")
        await room.visit(chest)

    async def empty_idle_furnaces(self, room: Storeroom) -> None:
        """So that they can take other work."""
        for cell, name in self.standing.items():
            if name == FURNACE and state_in(self._bot.world, cell).name == FURNACE:
                furnace = room.stock.link(cell, name)
                if furnace.slots and not furnace.slots[INPUT] and any(furnace.slots):
                    await _empty(room, furnace)

    async def take_up_all(self, room: Storeroom) -> None:
        """What cannot be got at, emptied or dug stays written down."""
        for cell in self.standing:
            try:
                await self.take_up(room, cell)
            except HodmanError:
                continue

    async def take_up(self, room: Storeroom, cell: BlockPos) -> None:
        bot, body, name = self._bot, room.body, self.standing[cell]
        await room.set_off()
        body.windows.close()
        room.announce(f"taking up my {name}")
        if not bot.world.is_loaded(cell):
            await body.walk_to(cell, within=_RADIUS)
        if self._stands(cell, name):
            if name == FURNACE and not await _empty(room, room.stock.link(cell, name)):
                raise HodmanError(f"I can't empty my furnace at {cell}.")
            if not bot.inventory.free_slots:
                raise HodmanError(f"I have no room for my {name}.")
            await body.dig(cell)
            await bot.runtime.ticks(_DROP_TICKS)
        if name == FURNACE and state_in(bot.world, cell).name != FURNACE:
            room.stock.unlink(cell)
        await pick_up_own(body, lambda drop: drop.position.distance_to(cell.centre) < _RADIUS)
        self._forget(cell)

    @property
    def _key(self) -> str:
        return f"workshop of {self._bot.me.name} in {self._bot.world.dimension.name}"

    def _stands(self, cell: BlockPos, name: str) -> bool:
        """As it was set down, or as it has been worked."""
        now = state_in(self._bot.world, cell).name
        work = handiwork_for(self._bot.world.registry, now)
        return name in (now, *(work.blocks if work else ()))

    def _keep(self, standing: dict[BlockPos, str]) -> None:
        self._notes[self._key] = [[list(cell), name] for cell, name in standing.items()]

    def _forget(self, cell: BlockPos) -> None:
        self._keep({each: name for each, name in self.standing.items() if each != cell})

    def _spots(self, near: BlockPos, name: str) -> Iterator[BlockPos]:
        """In the open, so that it bars no way, and where its drop is safe."""
        world, site = self._bot.world, self._bot.context.drops.site
        block = world.registry.state_id(world.registry.blocks[name].default)
        traits = world.registry.traits

        def is_free(cell: BlockPos) -> bool:
            return world.is_loaded(cell) and bool(traits.item(world.state_id(*cell)) & Trait.NO_COLLISION)

        for cell in sorted(
            Box(near, near).grown(_RADIUS), key=lambda cell: cell.centre.distance_to(near.centre)
        ):
            if (
                not world.state_id(*cell)
                and not (site and cell in site.grown(_ROUND_A_SITE))
                and is_safe_for_a_drop(world, cell)
                and all(is_free(cell.step(face)) for face in (*HORIZONTAL_FACES, Face.UP))
                and world.block_entity(cell.step(Face.DOWN)) is None
                and not Foresight(world).why_no_scaffold(cell, block)
            ):
                yield cell


async def _empty(room: Storeroom, furnace: Container) -> bool:
    windows = room.body.windows
    if not await room.visit(furnace):
        return False
    draft = windows.draft()
    for slot in range(OUTPUT + 1):
        # Nothing can be put back into the output, so a stack is taken whole.
        if draft.slots[slot] and (free := [each for each in draft.carried if not draft.slots[each]]):
            draft.transfer(slot, free[:1])
    await windows.carry_out(draft)
    room.remember(furnace)
    windows.close()
    return not any(furnace.slots or ())
