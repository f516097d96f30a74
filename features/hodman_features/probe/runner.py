"""Builds each trial, judges it and takes it away again."""

from __future__ import annotations

from collections.abc import Callable, Collection
from contextlib import suppress

from hodman import Bot, Priority
from hodman.body.approaching import carry_out_nearby
from hodman.body.body import Body
from hodman.body.orders import Order, Outcome, Result
from hodman.placement import Lessons, Match, rulebook_for
from hodman.runtime import LeaseLost
from hodman_features.probe.ownership import Ownership
from hodman_features.probe.report import Disagreement, ProbeReport
from hodman_features.probe.trials import PEDESTAL, SIZE, STONE, Trial, trials_for
from hodman_protocol.blocks import BlockState
from hodman_protocol.errors import HodmanError, UsageError
from hodman_protocol.geometry import BlockPos, Box, Face

_REASONS = {
    Outcome.WRONG: "another state",
    Outcome.REFUSED: "refused",
    Outcome.DROPPED: "no answer",
    Outcome.TIMED_OUT: "no answer",
    Outcome.OBSTRUCTED: "a mob or a player was in the way",
}
_LOADING_SECONDS = 10.0
# Time for the server to send what a click did to the neighbours.
_SETTLING_TICKS = 2
_SWEEPS = 3


async def probe(
    bot: Bot,
    at: BlockPos,
    *,
    only: Collection[str] = (),
    on_trial: Callable[[str, int, int], object] | None = None,
) -> ProbeReport:
    """Try the rules in the empty 5 by 8 by 5 area whose lowest north-west corner is `at`.

    `only` limits it to the families whose names hold one of these words. `on_trial` is given each trial's
    family, how many are done and how many there are.
    """
    if not bot.me.is_creative:
        raise UsageError(f"A probe needs creative mode. Run /gamemode creative {bot.me.name} first.")
    trials = _chosen(trials_for(rulebook_for(bot.world.registry)), only)
    report = ProbeReport(str(bot.world.registry.version))
    try:
        async with bot.control(Priority.COMMAND) as body:
            bench = Bench(bot, body, at)
            await bench.set_up()
            for done, trial in enumerate(trials):
                if on_trial:
                    on_trial(trial.family, done, len(trials))
                report.trials[trial.family] += 1
                report.disagreements += await bench.run(trial)
                if await bench.sweep():
                    break
                await bench.stop_if_disturbed()
            await bench.stop_if_disturbed()
            report.left_behind = await bench.sweep(pedestal_too=True)
    except LeaseLost as lost:
        raise HodmanError(
            f"The probe was cut short ({lost.reason}). Its blocks may still be near {at}."
        ) from None
    return report


def _chosen(trials: list[Trial], only: Collection[str]) -> list[Trial]:
    words = [word.lower().replace("_", " ") for word in only]
    for word in words:
        if not any(word in trial.family for trial in trials):
            families = ", ".join(sorted({trial.family for trial in trials}))
            raise UsageError(f"No family is called {word[:40]!r}. They are: {families}.")
    return [trial for trial in trials if not words or any(word in trial.family for word in words)]


class Bench:
    """The area, with the pedestal floating in it."""

    def __init__(self, bot: Bot, body: Body, corner: BlockPos) -> None:
        self._bot, self._body, self._corner = bot, body, corner
        self._world = bot.world
        self._book = rulebook_for(bot.world.registry)
        self._area = Box.sized(corner, SIZE)
        self._pedestal = corner.offset(*PEDESTAL)
        self._ownership = Ownership(bot.world, self._area, body.hands.in_flight)
        body.scope.on_close(bot.world.watch(self._ownership.block_changed))

    async def set_up(self) -> None:
        await self._inspect()
        for cell in (self._pedestal.step(Face.DOWN, depth) for depth in range(PEDESTAL.y, -1, -1)):
            result = await self._place(cell, STONE)
            if result.outcome is not Outcome.RIGHT:
                await self.sweep(pedestal_too=True)
                why = _REASONS.get(result.outcome, "refused")
                raise HodmanError(f"I could not place stone at {cell} ({why}). Try the probe somewhere else.")
        if left := await self.sweep():
            raise HodmanError(f"The server would not let me break my own stone at {left[0]}.")

    async def run(self, trial: Trial) -> list[Disagreement]:
        """The trial's first disagreement, if it has one."""
        for offset, state in (*trial.props, *trial.subjects):
            cell = self._corner.offset(*offset)
            try:
                result = await self._place(cell, state)
            except HodmanError as error:
                return [Disagreement(trial.family, state, self._world.block_at(cell), str(error).rstrip("."))]
            if result.outcome is not Outcome.RIGHT:
                reason = _REASONS.get(result.outcome, "refused")
                return [Disagreement(trial.family, state, self._world.block_at(cell), reason)]
        await self._bot.runtime.ticks(_SETTLING_TICKS)
        registry = self._world.registry
        for offset, state in trial.subjects:
            cells = self._book.cells(self._corner.offset(*offset), registry.state_id(state))
            for cell, wanted in cells.items():
                if not self._is_exactly(wanted, self._world.state_id(*cell)):
                    got = self._world.block_at(cell)
                    return [Disagreement(trial.family, registry.state(wanted), got, _REASONS[Outcome.WRONG])]
        return []

    async def sweep(self, *, pedestal_too: bool = False) -> list[BlockPos]:
        """Take its own blocks away, and give what would not go."""
        for _ in range(_SWEEPS):
            for cell in self._blocks_to_remove(pedestal_too):
                with suppress(HodmanError):
                    await self._remove(cell)
        return self._blocks_to_remove(pedestal_too)

    async def stop_if_disturbed(self) -> None:
        """Somebody else's block would spoil the trials, and they might spoil it."""
        if not (foreign := self._ownership.foreign()):
            return
        name = (self._world.block_at(foreign[0]) or STONE).name
        await self.sweep(pedestal_too=True)
        left = ", ".join(map(str, self._ownership.own()))
        raise HodmanError(
            f"I stopped, as there is {name} at {foreign[0]} that I did not place, and I left it there."
            + (f" My own blocks at {left} still stand." if left else "")
            + " Run the probe again where nobody builds."
        )

    def _is_exactly(self, wanted: int, actual: int) -> bool:
        if self._book.compare(wanted, actual) is not Match.RIGHT:
            return False
        first, second = self._book.form(wanted), self._book.form(actual)
        return all(first.get(key) == second.get(key) for key in self._book.family(wanted).fixed)

    async def _inspect(self) -> None:
        world, area = self._world, self._area
        if area.low.y <= world.min_y or area.high.y > world.max_y:
            raise UsageError(f"The area from {area} is outside the world's height.")
        if not world.is_loaded(area.low):
            await self._body.walk_to(area.low, within=8)
        if not await self._bot.runtime.until(
            lambda: all(each in world.chunks for each in area.chunks()), _LOADING_SECONDS
        ):
            raise HodmanError(f"The server did not send the chunks at {area.low}.")
        if taken := next((cell for cell in area if not (world.block_at(cell) or STONE).is_air), None):
            raise UsageError(f"The area from {area} must be empty, but there is a block at {taken}.")
        floor = Box(area.low.offset(1, -1, 1), BlockPos(area.high.x - 1, area.low.y - 1, area.high.z - 1))
        for cell in floor:
            if not world.registry.is_sturdy(world.state_id(*cell), Face.UP):
                raise UsageError(
                    f"The area from {area} must lie on solid ground, but there is none at {cell}."
                )

    def _blocks_to_remove(self, pedestal_too: bool) -> list[BlockPos]:
        """Wet cells first, while their basin stands, and then from the top down."""
        kept = self._ownership.holding_up_foreign() | (set() if pedestal_too else {self._pedestal})
        cells = [cell for cell in self._ownership.own() if cell not in kept]
        return sorted(cells, key=lambda cell: (not self._is_wet(cell), -cell.y))

    def _is_wet(self, cell: BlockPos) -> bool:
        state = self._world.block_at(cell) or STONE
        return state.get("waterlogged") == "true" or (state.name, state.get("level")) == ("water", "0")

    async def _remove(self, cell: BlockPos) -> None:
        if cell not in self._ownership.own():
            return
        if (self._world.block_at(cell) or STONE).name != "water":
            await self._carry_out(Order(cell, None))
        if self._is_wet(cell):
            await self._place(cell, STONE)
            await self._carry_out(Order(cell, None))

    async def _place(self, cell: BlockPos, state: BlockState) -> Result:
        # What is tried is the vanilla rule, not what the hands would learn to do instead.
        self._body.hands.solver.lessons = Lessons()
        result = await self._carry_out(Order(cell, self._world.registry.state_id(state)))
        if result.outcome is Outcome.TIMED_OUT:
            self._ownership.expect_late(cell)
        return result

    async def _carry_out(self, order: Order) -> Result:
        return await carry_out_nearby(self._bot.context, self._body.legs, self._body.hands, order)
