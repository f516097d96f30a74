"""Goes through the trials and the errands, and leaves the area and the bot as they were."""

from __future__ import annotations

from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import asynccontextmanager
from dataclasses import replace

from hodman import Bot, Priority
from hodman.inventory import CARRIED, Proof
from hodman.placement import rulebook_for
from hodman.runtime import LeaseLost
from hodman_features.probe import errands
from hodman_features.probe.bench import Bench, NotTried
from hodman_features.probe.report import Check, ProbeReport, Verdict
from hodman_features.probe.trials import Trial, trials_for
from hodman_protocol.errors import HodmanError, UsageError
from hodman_protocol.geometry import BlockPos
from hodman_protocol.items import ItemStack
from hodman_protocol.messages import GameMode, ItemCollected, SetCreativeSlot

_ERRANDS = ("whisper", *errands.AT_THE_BENCH)
_COMMAND_SECONDS = 5.0


async def probe(
    bot: Bot,
    at: BlockPos,
    *,
    only: Collection[str] = (),
    on_trial: Callable[[str, int, int], object] | None = None,
    report: ProbeReport | None = None,
) -> ProbeReport:
    """Try what the bot may in the empty 5 by 8 by 5 area whose lowest north-west corner is `at`.

    `only` limits it to the families and errands whose names hold one of these words. `on_trial` is given
    each one's name, how many are done and how many there are. `report` keeps the findings if it raises.
    """
    report = report or ProbeReport(str(bot.world.registry.version))
    report.describe_server(bot.session.brand, bot.me.game_mode, is_operator=bot.me.op_level > 0)
    trials, chores = _chosen(trials_for(rulebook_for(bot.world.registry)), only)
    if trials and not bot.me.is_creative:
        if not chores:
            raise UsageError(f"Placing needs creative mode. Run /gamemode creative {bot.me.name} first.")
        report.checks.append(Check("placing", Verdict.NOT_TRIED, "it needs creative mode"))
        trials = []
    done, was_creative = 0, bot.me.is_creative

    def begin(name: str) -> None:
        nonlocal done
        report.cut_short_at = name
        if on_trial:
            on_trial(name, done, len(trials) + len(chores))
        done += 1

    def note_pick_up(taken: ItemCollected) -> None:
        # It may be someone's real item, and must not be deleted with those that the probe made.
        drop = bot.world.entities.get(taken.entity_id)
        if taken.collector_id == bot.me.entity_id and bot.me.is_creative and drop and drop.item:
            carried[drop.item.name] += taken.count

    carried, stop_noting = _counts(bot), bot.context.on_message(ItemCollected, note_pick_up)
    try:
        try:
            if trials:
                await _try_placing(bot, at, trials, report, begin)
            for name in chores:
                begin(name)
                report.checks.append(await _check(name, _run_errand(bot, at, name, report)))
        except HodmanError:
            if bot.me.in_world:
                await _unmake_all_but(bot, carried)
            raise
        await _unmake_all_but(bot, carried)
    except LeaseLost as lost:
        is_stuck = was_creative and not bot.me.is_creative
        mode = f" It left me in survival: run /gamemode creative {bot.me.name}." if is_stuck else ""
        raise HodmanError(
            f"The probe was cut short ({lost.reason}). Its blocks may still be near {at}.{mode}"
        ) from None
    finally:
        stop_noting()
    report.cut_short_at = None
    return report


def _chosen(trials: list[Trial], only: Collection[str]) -> tuple[list[Trial], list[str]]:
    words = [word.lower().replace("_", " ") for word in only]
    names = {*(trial.family for trial in trials), *_ERRANDS}
    for word in words:
        if not any(word in name for name in names):
            raise UsageError(f"No family is called {word[:40]!r}. They are: {', '.join(sorted(names))}.")
    wanted = {name for name in names if not words or any(word in name for word in words)}
    return [trial for trial in trials if trial.family in wanted], [
        each for each in _ERRANDS if each in wanted
    ]


async def _try_placing(
    bot: Bot, at: BlockPos, trials: list[Trial], report: ProbeReport, begin: Callable[[str], None]
) -> None:
    async with _bench(bot, at) as bench:
        await bench.raise_pedestal()
        for trial in trials:
            begin(trial.family)
            try:
                report.disagreements += await bench.run(trial)
            except NotTried as harm:
                if all(check.name != trial.family for check in report.checks):
                    report.checks.append(Check(trial.family, Verdict.NOT_TRIED, str(harm)))
                continue
            report.trials[trial.family] += 1
            left = await bench.sweep()
            await bench.stop_if_disturbed()
            if left:
                break
        bench.kept.clear()
        report.left_behind = await bench.tidy_up()


async def _check(name: str, errand: Awaitable[str]) -> Check:
    try:
        return Check(name, Verdict.AGREES, await errand)
    except NotTried as why:
        return Check(name, Verdict.NOT_TRIED, str(why))
    except errands.Disagrees as how:
        return Check(name, Verdict.DISAGREES, str(how))


async def _run_errand(bot: Bot, at: BlockPos, name: str, report: ProbeReport) -> str:
    if name == "whisper":
        return await errands.whisper(bot)
    if report.left_behind:
        raise NotTried("something of mine is still in the area")
    if name == "digging" and bot.me.is_creative and bot.chat.has_command("gamemode"):
        async with _in_survival(bot, at):
            return await _run_at_the_bench(bot, at, name, report)
    return await _run_at_the_bench(bot, at, name, report)


async def _run_at_the_bench(bot: Bot, at: BlockPos, name: str, report: ProbeReport) -> str:
    async with _bench(bot, at) as bench:
        try:
            outcome: str | HodmanError = await errands.AT_THE_BENCH[name](bench)
        except HodmanError as error:
            outcome = error if isinstance(error, NotTried) else errands.Disagrees(str(error).rstrip("."))
        report.left_behind = await bench.tidy_up()
    if isinstance(outcome, HodmanError):
        raise outcome
    return outcome


@asynccontextmanager
async def _bench(bot: Bot, at: BlockPos) -> AsyncIterator[Bench]:
    async with bot.control(Priority.COMMAND) as body:
        bench = Bench(bot, body, at)
        await bench.inspect()
        yield bench


@asynccontextmanager
async def _in_survival(bot: Bot, at: BlockPos) -> AsyncIterator[None]:
    """On the area's floor, with things to dig, and back in creative afterwards."""
    async with _bench(bot, at) as bench:
        await bench.body.walk_to(at.offset(1, 0, 1))
        await bench.body.legs.land()
        for item in errands.DIGGING_KIT:
            bench.body.items.hold(ItemStack(item))
        await bench.body.windows.settle()
    bot.chat.command("gamemode survival")
    try:
        await bot.runtime.until(lambda: bot.me.game_mode is GameMode.SURVIVAL, _COMMAND_SECONDS)
        yield
    finally:
        # Before any wait, so that it goes out on Ctrl-C too.
        bot.chat.command("gamemode creative")
        if not bot.is_stopped:
            await bot.runtime.until(lambda: bot.me.is_creative, _COMMAND_SECONDS)


def _counts(bot: Bot) -> Counter[str]:
    return Counter(stack.name for stack in filter(None, bot.inventory.carried) for _ in range(stack.count))


async def _unmake_all_but(bot: Bot, carried: Counter[str]) -> None:
    """Empty the slots that the probe filled in creative."""
    if not bot.me.is_creative:
        return
    async with bot.control(Priority.COMMAND) as body:
        inventory = bot.inventory
        await body.windows.settle()
        surplus = _counts(bot) - carried
        for slot in CARRIED:
            if (
                (stack := inventory.slots[slot])
                and replace(stack, damage=0).is_plain
                and surplus[stack.name] > 0
            ):
                spare = min(stack.count, surplus[stack.name])
                surplus[stack.name] -= spare
                left = stack.with_count(stack.count - spare) if stack.count > spare else None
                inventory.expect(slot, left, bot.context.sequence + 1, Proof.SILENCE)
                bot.context.send(SetCreativeSlot(slot, left))
                await bot.runtime.ticks()
