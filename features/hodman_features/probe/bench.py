"""The probe's area, in which it places and digs only what has no consequence beyond."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress

from hodman import Body, Bot
from hodman.body import Order, Outcome, Result, carry_out_nearby, pick_up_drops
from hodman.foresight import Fate, Forecast, Foresight
from hodman.placement import Lessons, Match, rulebook_for
from hodman_features.probe.ownership import Ownership
from hodman_features.probe.report import Disagreement
from hodman_features.probe.trials import PEDESTAL, SIZE, STONE, Trial
from hodman_protocol.blocks import BlockState
from hodman_protocol.errors import HodmanError, UsageError
from hodman_protocol.geometry import BlockPos, Box, Face

_REASONS = {
    Outcome.WRONG: "another state",
    Outcome.DROPPED: "no answer",
    Outcome.TIMED_OUT: "no answer",
    Outcome.OBSTRUCTED: "a mob or a player was in the way",
}
_LOADING_SECONDS = 10.0
# Time for the server to send what a click did to the neighbours.
_SETTLING_TICKS = 2
_SWEEPS = 3
_FALLING_SECONDS = 0.5


class NotTried(HodmanError):
    """It would do harm here, or the bot lacks the right or the items. The text says which."""


def reason_for(outcome: Outcome) -> str:
    return _REASONS.get(outcome, "refused")


class Bench:
    def __init__(self, bot: Bot, body: Body, corner: BlockPos) -> None:
        self.bot, self.body = bot, body
        self.area = Box.sized(corner, SIZE)
        # Blocks that a sweep is to leave, such as the pedestal.
        self.kept: set[BlockPos] = set()
        self._world = bot.world
        self._entities_before = frozenset(bot.world.entities)
        self._book = rulebook_for(bot.world.registry)
        self._ownership = Ownership(bot.world, self.area, body.hands.in_flight)
        body.scope.on_close(bot.world.watch(self._ownership.block_changed))

    async def inspect(self) -> None:
        world, area = self._world, self.area
        if area.low.y <= world.min_y or area.high.y > world.max_y:
            raise UsageError(f"The area from {area} is outside the world's height.")
        if not world.is_loaded(area.low):
            await self.body.walk_to(area.low, within=8)
        if not await self.bot.runtime.until(lambda: world.is_all_loaded(area), _LOADING_SECONDS):
            raise HodmanError(f"The server did not send the chunks at {area.low}.")
        if taken := next((cell for cell in area if not (world.block_at(cell) or STONE).is_air), None):
            raise UsageError(f"The area from {area} must be empty, but there is a block at {taken}.")
        for drop in world.entities.values():
            if drop.kind == "item" and drop.position.block in area.grown(1):
                raise UsageError(
                    f"The area from {area} must be empty, but an item lies at {drop.position.block}."
                )
        floor = Box(area.low.offset(1, -1, 1), BlockPos(area.high.x - 1, area.low.y - 1, area.high.z - 1))
        for cell in floor:
            if not world.registry.is_sturdy(world.state_id(*cell), Face.UP):
                raise UsageError(
                    f"The area from {area} must lie on solid ground, but there is none at {cell}."
                )

    async def raise_pedestal(self) -> None:
        pedestal = self.area.low.offset(*PEDESTAL)
        column = [(pedestal.step(Face.DOWN, depth), STONE) for depth in range(PEDESTAL.y, -1, -1)]
        try:
            self.vet(column)
        except NotTried as harm:
            raise HodmanError(f"I placed no stone here, as {harm}. Try the probe somewhere else.") from None
        for cell, state in column:
            if why := await self._failure_to_place(cell, state):
                left = await self._clear_out()
                raise HodmanError(
                    f"I could not place stone at {cell} ({why}).{left} Try the probe somewhere else."
                )
        self.kept.add(pedestal)
        if stuck := await self.sweep():
            raise HodmanError(f"The server would not let me break my own stone at {stuck[0]}.")

    def vet(self, blocks: Iterable[tuple[BlockPos, BlockState]]) -> None:
        """Raises NotTried unless these can be placed in turn, and taken away again, without harm."""
        sight, placed = Foresight(self._world), list[BlockPos]()
        for cell, state in blocks:
            cells = self._cells_of(cell, state)
            if harm := self._harm_in(sight.place(cells)):
                raise NotTried(f"it would {harm}")
            sight, placed = sight.after(cells), [*cells, *placed]
        for cell in placed:
            if harm := self._harm_in(sight.dig(cell, by_hand=not self.bot.me.is_creative)):
                raise NotTried(f"taking it away would {harm}")
            if not self.bot.me.is_creative and (losses := sight.losses(cell)):
                raise NotTried(f"taking it away would {losses[0]}")
            sight = sight.after({cell: 0})

    async def run(self, trial: Trial) -> list[Disagreement]:
        """The trial's first disagreement, if it has one. Raises NotTried."""
        blocks = [(self.area.low.offset(*offset), state) for offset, state in (*trial.props, *trial.subjects)]
        self.vet(blocks)
        for cell, state in blocks:
            if why := await self._failure_to_place(cell, state):
                return [Disagreement(trial.family, state, self._world.block_at(cell), why)]
        await self.bot.runtime.ticks(_SETTLING_TICKS)
        for subject in blocks[len(trial.props) :]:
            for cell, wanted in self._cells_of(*subject).items():
                if not self._is_exactly(wanted, self._world.state_id(*cell)):
                    state, got = self._world.registry.state(wanted), self._world.block_at(cell)
                    return [Disagreement(trial.family, state, got, reason_for(Outcome.WRONG))]
        return []

    async def place(self, cell: BlockPos, state: BlockState) -> Result:
        # What is tried is the vanilla rule, not what the hands would learn to do instead.
        self.body.hands.solver.lessons = Lessons()
        result = await self.carry_out(Order(cell, self._world.registry.state_id(state)))
        if result.outcome is Outcome.TIMED_OUT:
            self._ownership.expect_late(cell)
        return result

    async def carry_out(self, order: Order) -> Result:
        return await carry_out_nearby(self.bot.context, self.body.legs, self.body.hands, order)

    async def sweep(self) -> list[BlockPos]:
        """Take its own blocks away, and give those that are left but for the kept ones."""
        for _ in range(_SWEEPS):
            for cell in self._blocks_to_remove():
                with suppress(HodmanError):
                    await self._remove(cell)
        return self._blocks_to_remove()

    async def tidy_up(self) -> list[BlockPos]:
        """Take back the blocks and their drops. Gives the cells where something of the bot's is left."""
        self.body.windows.close()
        await self.body.windows.settle()
        left = [*await self.sweep(), *self.kept]
        await self.bot.sleep(_FALLING_SECONDS)
        near = self.area.grown(1)
        lying = await pick_up_drops(
            self.bot.context,
            self.body.legs,
            lambda drop: drop.id not in self._entities_before and drop.position.block in near,
        )
        return [*left, *(drop.position.block for drop in lying)]

    async def stop_if_disturbed(self) -> None:
        """Somebody else's block would spoil the trials, and they might spoil it."""
        if not (foreign := self._ownership.foreign()):
            return
        name = (self._world.block_at(foreign[0]) or STONE).name
        left = await self._clear_out()
        raise HodmanError(
            f"I stopped, as there is {name} at {foreign[0]} that I did not place, and I left it there."
            f"{left} Run the probe again where nobody builds."
        )

    async def _failure_to_place(self, cell: BlockPos, state: BlockState) -> str | None:
        try:
            outcome = (await self.place(cell, state)).outcome
        except HodmanError as error:
            return str(error).rstrip(".")
        return None if outcome is Outcome.RIGHT else reason_for(outcome)

    async def _clear_out(self) -> str:
        """Take all of its own blocks away. Gives a sentence on any that are left."""
        self.kept.clear()
        left = ", ".join(map(str, await self.sweep()))
        return f" My own blocks at {left} still stand." if left else ""

    def _harm_in(self, forecast: Forecast) -> str | None:
        foreign = self._ownership.foreign()
        for effect in forecast:
            is_never_safe = effect.fate in (Fate.KNOCKED_DOWN, Fate.UNFORESEEN)
            if effect.at not in self.area or effect.at in foreign or is_never_safe:
                return str(effect)
        return None if self.bot.me.is_creative else forecast.danger_to(self.bot.me.position)

    def _cells_of(self, cell: BlockPos, state: BlockState) -> Mapping[BlockPos, int]:
        return self._book.cells(cell, self._world.registry.state_id(state))

    def _is_exactly(self, wanted: int, actual: int) -> bool:
        if self._book.compare(wanted, actual) is not Match.RIGHT:
            return False
        first, second = self._book.form(wanted), self._book.form(actual)
        return all(first.get(key) == second.get(key) for key in self._book.family(wanted).fixed)

    def _blocks_to_remove(self) -> list[BlockPos]:
        """Wet cells first, while their basin stands. Then from the top down, and a support after its load."""
        sight = Foresight(self._world)

        def bears_a_load(cell: BlockPos) -> bool:
            return any(effect.fate is Fate.POPPED for effect in sight.dig(cell))

        cells = [cell for cell in self._ownership.own() if cell not in self.kept]
        return sorted(cells, key=lambda cell: (not self._is_wet(cell), bears_a_load(cell), -cell.y))

    def _is_wet(self, cell: BlockPos) -> bool:
        state = self._world.block_at(cell) or STONE
        return state.get("waterlogged") == "true" or (state.name, state.get("level")) == ("water", "0")

    async def _remove(self, cell: BlockPos) -> None:
        if cell not in self._ownership.own():
            return
        sight, by_hand = Foresight(self._world), not self.bot.me.is_creative
        # Water in the cell is loose already, and is stopped straight after the dig.
        if self._harm_in(sight.place({cell: 0}) if self._is_wet(cell) else sight.dig(cell, by_hand=by_hand)):
            return
        if (self._world.block_at(cell) or STONE).name != "water":
            await self.carry_out(Order(cell, None))
        if self._is_wet(cell):
            await self.place(cell, STONE)
            await self.carry_out(Order(cell, None))
