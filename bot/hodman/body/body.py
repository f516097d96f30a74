"""The body, as whoever holds the lease sees it."""

from contextlib import AbstractContextManager

from hodman.body.approaching import fulfil
from hodman.body.context import Context
from hodman.body.hands import Hands
from hodman.body.items import Items
from hodman.body.lease import Claim
from hodman.body.legs import Legs
from hodman.body.orders import Order
from hodman.body.status import Step, Wait, listed
from hodman.body.windows import Windows
from hodman.runtime import Scope
from hodman_protocol.blocks import BlockState
from hodman_protocol.errors import UsageError
from hodman_protocol.geometry import BlockPos, Vec3


class Parts:
    """Made once a bot."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.items = Items(context)
        self.hands = Hands(context, self.items)
        self.legs = Legs(context)
        self.windows = Windows(context, self.hands, self.legs)
        self.legs.use_block = self.hands.use

    def reset(self) -> None:
        for part in (self.windows, self.legs, self.hands, self.items):
            part.reset()


class Body:
    """Valid inside `async with bot.control(...) as body`."""

    def __init__(self, parts: Parts, claim: Claim) -> None:
        self._all_parts = parts
        self._claim = claim

    async def walk_to(self, target: Vec3 | BlockPos, *, within: float = 0) -> None:
        """Go there, flying where the bot may. It never digs or builds, and raises NoPath."""
        await self.legs.walk_to(target, within=within)

    async def place(self, position: BlockPos, block: BlockState | str, *, anyway: bool = False) -> None:
        """Go within reach, place a block such as `"oak_stairs[facing=east]"`, and see it confirmed.

        This, `dig` and `use` raise CannotPlace sooner than flood, burn, blow up or lose something, or hurt
        the bot. `anyway` does it regardless.
        """
        state = BlockState.parse(block) if isinstance(block, str) else block
        registry = self._parts.context.world.registry
        complete = registry.complete(state)
        if complete is None:
            raise UsageError(f"This version has no block called {state.name}.")
        await self._fulfil(Order(BlockPos(*position), registry.state_id(complete)), anyway)

    async def dig(self, position: BlockPos, *, anyway: bool = False) -> None:
        """Go within reach, break a block, and see it confirmed."""
        await self._fulfil(Order(BlockPos(*position), None), anyway)

    async def use(self, position: BlockPos, *, anyway: bool = False) -> None:
        """Right-click a block, such as a door or a lever."""
        await self._fulfil(Order(BlockPos(*position), None, use=True), anyway)

    def step(self, text: str, total: int | None = None) -> AbstractContextManager[Step]:
        """Name what the `with` block does, for `status`. Steps nest. Add to the step's `done` as you go."""
        return listed(self._claim.status.steps, Step(text, total))

    def waiting(self, why: Wait) -> AbstractContextManager[Wait]:
        """Say what the `with` block waits for."""
        return listed(self._claim.status.waits, why)

    # What follows serves the built-in features, and is not part of the promised API.

    @property
    def scope(self) -> Scope:
        """Closes when the lease ends."""
        return self._claim.scope

    @property
    def legs(self) -> Legs:
        return self._parts.legs

    @property
    def hands(self) -> Hands:
        return self._parts.hands

    @property
    def items(self) -> Items:
        return self._parts.items

    @property
    def windows(self) -> Windows:
        return self._parts.windows

    @property
    def _parts(self) -> Parts:
        if self._claim.lost is not None:
            raise self._claim.lost
        return self._all_parts

    async def _fulfil(self, order: Order, anyway: bool) -> None:
        await fulfil(self._parts.context, self.legs, self.hands, order, anyway=anyway)
