"""The body, as whoever holds the lease sees it."""

from __future__ import annotations

import math
from collections import Counter
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from typing import TYPE_CHECKING

from hodman.body.approaching import fulfil
from hodman.body.hands import Hands
from hodman.body.items import Items
from hodman.body.lease import Claim
from hodman.body.legs import Legs
from hodman.body.orders import Order
from hodman.body.parts import Parts
from hodman.body.status import BodyTaken, Status, Step, Wait, listed
from hodman.body.windows import Windows
from hodman.runtime import Scope
from hodman.tasks.collect import collect
from hodman.tasks.containers import Chest, open_chest
from hodman.tasks.crafting import craft
from hodman.tasks.entities import attack, use_entity
from hodman.world import Entity
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Box, Vec3

if TYPE_CHECKING:
    from hodman.client.bot import Bot


class Body:
    """Valid inside `async with bot.control(...) as body`."""

    def __init__(self, bot: Bot, claim: Claim) -> None:
        self.bot = bot
        self._claim = claim

    async def walk_to(self, target: Vec3 | BlockPos, *, within: float = 0) -> None:
        """Go there, flying where the bot may. It never digs or builds, and raises NoPath."""
        await self.legs.walk_to(target if isinstance(target, BlockPos) else Vec3(*target), within=within)

    async def place(self, position: BlockPos, block: BlockState | str, *, anyway: bool = False) -> None:
        """Go within reach, place a block such as `"oak_stairs[facing=east]"`, and see it confirmed.

        This, `dig` and `use` raise CannotPlace sooner than flood, burn, blow up or lose something, or hurt
        the bot. `anyway` does it regardless.
        """
        registry = self.parts.context.world.registry
        await self._fulfil(Order(BlockPos(*position), registry.state_id(registry.block_named(block))), anyway)

    async def dig(self, position: BlockPos, *, anyway: bool = False) -> None:
        """Go within reach, break a block, and see it confirmed."""
        await self._fulfil(Order(BlockPos(*position), None), anyway)

    async def use(self, position: BlockPos, *, anyway: bool = False) -> None:
        """Right-click a block, such as a door or a lever."""
        await self._fulfil(Order(BlockPos(*position), None, use=True), anyway)

    async def collect(self, box: Box) -> Counter[str]:
        """Pick up the drops in a box, whoever's they are, and count them by item."""
        return await collect(self.parts, Box.between(BlockPos(*box.low), BlockPos(*box.high)))

    def open(self, position: BlockPos) -> AbstractAsyncContextManager[Chest]:
        """Go within reach of a chest, barrel, shulker box, hopper, dispenser or dropper, and open it."""
        return open_chest(lambda: self.parts, BlockPos(*position))

    async def craft(self, item: str, count: int = 1) -> int:
        """Make `count` more from what is carried, at a table nearby if need be. Gives how many it made."""
        return await craft(self.parts, item, count)

    async def attack(self, entity: Entity) -> None:
        """Go within reach, and strike one fully charged blow with the best weapon that is carried."""
        await attack(self.parts, entity)

    async def use_entity(self, entity: Entity, *, holding: str | None = None) -> None:
        """Go within reach and right-click it, with an empty hand or holding an item."""
        await use_entity(self.parts, entity, holding)

    def step(self, text: str, total: int | None = None) -> AbstractContextManager[Step]:
        """Name what the `with` block does, for `status`. Steps nest. Add to the step's `done` as you go."""
        return listed(self._claim.status.steps, Step(text, total))

    def waiting(self, why: Wait) -> AbstractContextManager[Wait]:
        """Say what the `with` block waits for."""
        return listed(self._claim.status.waits, why)

    @property
    def is_asked_for(self) -> bool:
        """Whether a reflex has given notice. Get to where the legs can find their way, and `make_way`."""
        return self.bot.lease.is_asked_for

    async def make_way(self) -> None:
        """Let that reflex have the body. It returns only if the reflex no longer wants it."""
        with self.waiting(BodyTaken("I have to look after myself")):
            await self.bot.runtime.until(lambda: not self.is_asked_for, math.inf)

    # What follows serves the built-in features, and is not part of the promised API.

    @property
    def status(self) -> Status:
        return self._claim.status

    @property
    def scope(self) -> Scope:
        """Closes when the lease ends."""
        return self._claim.scope

    @property
    def legs(self) -> Legs:
        return self.parts.legs

    @property
    def hands(self) -> Hands:
        return self.parts.hands

    @property
    def items(self) -> Items:
        return self.parts.items

    @property
    def windows(self) -> Windows:
        return self.parts.windows

    @property
    def parts(self) -> Parts:
        if self._claim.lost is not None:
            raise self._claim.lost
        return self.bot.parts

    async def _fulfil(self, order: Order, anyway: bool) -> None:
        await fulfil(self.parts.context, self.legs, self.hands, order, anyway=anyway)
