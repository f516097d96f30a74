"""What a probe tries besides placing. Each gives what it saw, or raises Disagrees or NotTried.

In survival they use what the bot carries, and end with all of it carried again.
"""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from contextlib import ExitStack

from hodman import Bot, Teleported
from hodman.body import Order, Outcome
from hodman.inventory import GRID
from hodman.paths import Near, plan_path
from hodman.placement import tool_effect
from hodman.runtime import TICK_SECONDS
from hodman_features.probe.bench import Bench, NotTried, reason_for
from hodman_features.probe.trials import FLOOR
from hodman_protocol.blocks import BlockState
from hodman_protocol.errors import HodmanError
from hodman_protocol.geometry import BlockPos, Face
from hodman_protocol.items import ItemStack
from hodman_protocol.messages import DisguisedChat, PlayerChat, SystemChat
from hodman_protocol.text import plain_text
from hodman_protocol.transport import Packet

# One for each kind of tool, and each drops itself.
DIGGING_KIT = ("dirt", "oak_planks", "cobblestone", "stone_pickaxe")
_TO_DIG = (("dirt",), ("_planks", "_log"), ("cobblestone", "cobbled_deepslate", "netherrack", "stone_bricks"))
_ANSWER_SECONDS = 3.0
# How much longer than a placement a dig may take to be confirmed.
_JITTER_TICKS = 5
_RESULT_SLOT = 0
_CORNERS = ((-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1), (1, 1))


class Disagrees(HodmanError):
    """The server did something else than was foreseen. The text holds nothing that the server said."""


async def walking(bench: Bench) -> str:
    bot, legs, middle = bench.bot, bench.body.legs, _middle(bench)
    world, setbacks = bot.world, list[Teleported]()
    bench.body.scope.on_close(bot.runtime.events.subscribe(Teleported, setbacks.append))
    await legs.walk_to(middle)
    await legs.land()
    for dx, dz in _CORNERS:
        corner = middle.offset(2 * dx, 0, 2 * dz)
        if not world.registry.is_sturdy(world.state_id(*corner.step(Face.DOWN)), Face.UP):
            corner = middle.offset(dx, 0, dz)
        path = await bot.runtime.work(plan_path(world, bot.me.position, goal=Near(corner, 0), flying=False))
        if path is None:
            raise NotTried("I found no way round the area on foot")
        await legs.finish(journey := legs.follow(path))
        if journey.failure and not setbacks:
            raise Disagrees(f"I did not get round the area: {journey.failure}")
    await bot.sleep(0.5)
    legs.jump()
    await bot.sleep(1.5)
    if setbacks:
        furthest = max(each.before.distance_to(each.after) for each in setbacks)
        raise Disagrees(f"the server set me back (times: {len(setbacks)}; furthest: {furthest:.3f} blocks)")
    return "a lap of the area and a jump, with no set-back"


async def digging(bench: Bench) -> str:
    bot, registry = bench.bot, bench.bot.world.registry
    if bot.me.is_creative:
        raise NotTried("digging takes no time in creative, and I may not change my game mode")

    def would_drop(name: str) -> bool:
        tool = bench.body.items.tool_for(BlockState(name))
        return tool_effect(registry, registry.blocks[name], tool)[1]

    carried = [name for name in bot.inventory.plain_counts() if name in registry.blocks and would_drop(name)]
    samples = [
        found[0]
        for kinds in _TO_DIG
        if (found := [name for name in carried if any(_is_of_kind(name, kind) for kind in kinds)])
    ]
    if not samples:
        raise NotTried("I carry no dirt, no wood, and no cobblestone with a pickaxe")
    return ", ".join([await _time_a_dig(bench, name) for name in samples])


async def chest(bench: Bench) -> str:
    bot, windows = bench.bot, bench.body.windows
    if not bench.body.items.can_hold(ItemStack("chest")):
        raise NotTried("I carry no chest")
    cell = await _set_down(bench, "chest")
    if bot.me.is_creative:
        await _make(bench, "dirt")
    window = await windows.open(cell)
    if window.menu != "generic_9x3":
        raise Disagrees("it showed another window than a chest's")
    if (item := next(iter(bot.inventory.plain_counts()), None)) is None:
        return "it opened; I carried nothing to put in"
    stack, inside = ItemStack(item), range(len(window.slots))
    # Breaking it would spill what is in it.
    bench.kept.add(cell)
    draft = windows.draft()
    draft.gather(stack, draft.carried, inside)
    await windows.carry_out(draft)
    windows.close()
    await bot.sleep(0.5)
    window = await windows.open(cell)
    found, draft = list(filter(None, window.slots)), windows.draft()
    draft.gather(stack, inside, draft.carried)
    await windows.carry_out(draft)
    if any(window.slots):
        raise Disagrees("I could not empty it again")
    bench.kept.discard(cell)
    if found != [stack]:
        raise Disagrees("the item that I put in was not there when I opened it again")
    return "an item went in, and came out again"


async def craft(bench: Bench) -> str:
    bot, windows = bench.bot, bench.body.windows
    if bot.me.is_creative:
        cell = await _set_down(bench, "crafting_table")
        await _make(bench, "oak_log")
        await windows.open(cell)
    carried = {"oak_log"} if bot.me.is_creative else bot.inventory.plain_counts().keys()
    choices = (
        (item, ItemStack(recipe.result, recipe.count))
        for recipes in bot.world.registry.recipes.values()
        for recipe in recipes
        if recipe.station == "crafting" and len(recipe.ingredients) == 1
        for item in recipe.ingredients[0] or ()
        if item in carried
    )
    item, result = next(choices, (None, None))
    if item is None or result is None:
        raise NotTried("I carry nothing that is a recipe by itself, such as a log or a plank")
    draft = windows.draft()
    draft.gather(ItemStack(item), draft.carried, [GRID.start])
    await windows.carry_out(draft, tidy=False)
    if not await bot.runtime.until(lambda: windows.draft().slots[_RESULT_SLOT] == result, _ANSWER_SECONDS):
        raise Disagrees(f"{item} in the grid did not offer {result.count} {result.name}")
    if not bot.me.is_creative:
        return f"{item} offered {result.count} {result.name}, which I left, as a craft cannot be undone"
    wanted, draft = bot.inventory.count(result.name) + result.count, windows.draft()
    draft.take_result(_RESULT_SLOT, [GRID.start])
    await windows.carry_out(draft)
    if not await bot.runtime.until(lambda: bot.inventory.count(result.name) == wanted, _ANSWER_SECONDS):
        raise Disagrees(f"I did not get the {result.name} that the table offered")
    return f"{item} made {result.count} {result.name}"


async def whisper(bot: Bot) -> str:
    if not await bot.runtime.until(lambda: bot.chat.can_whisper, _ANSWER_SECONDS):
        raise NotTried("the server lists no whisper command")
    word = f"probe{bot.runtime.random.randrange(10**6)}"
    by_uuid, as_text = list[str](), list[str]()
    with ExitStack() as undo:
        on = bot.context.on_message
        undo.callback(on(PlayerChat, lambda chat: by_uuid.append(plain_text(chat.text))))
        undo.callback(on(DisguisedChat, lambda chat: as_text.append(plain_text(chat.content))))
        undo.callback(on(SystemChat, lambda chat: as_text.append(plain_text(chat.content))))
        bot.chat.outbox.whisper(bot.me.name, word)
        await bot.runtime.until(lambda: word in by_uuid, _ANSWER_SECONDS)
    if word in by_uuid:
        return "it came with its sender's UUID"
    if any(word in line and "<--[HERE]" not in line for line in as_text):
        return "it came as plain text, so an owner has to pair"
    raise Disagrees("a whisper to myself did not arrive")


AT_THE_BENCH: dict[str, Callable[[Bench], Awaitable[str]]] = {
    "walking": walking,
    "digging": digging,
    "chest": chest,
    "craft": craft,
}


async def _time_a_dig(bench: Bench, name: str) -> str:
    bot, cell = bench.bot, _middle(bench)
    sent: dict[str, list[int]] = {"block_place": [], "block_dig": []}
    changed: list[int] = []

    def note_packet(packet: Packet) -> None:
        sent.get(packet.name, []).append(bot.runtime.tick)

    with ExitStack() as undo:
        undo.callback(bot.on_packet(note_packet))
        undo.callback(
            bot.world.watch(lambda at, *_: changed.append(bot.runtime.tick) if at == cell else None)
        )
        await _set_down(bench, name)
        round_trip = changed[-1] - sent["block_place"][-1]
        tool = bench.body.items.tool_for(BlockState(name))
        result = await bench.carry_out(Order(cell, None))
    deed = f"{name} by {tool.name if tool else 'hand'}"
    if result.outcome is not Outcome.RIGHT:
        raise Disagrees(f"{deed}: {reason_for(result.outcome)}")
    started, finished = sent["block_dig"][0], sent["block_dig"][:2][-1]
    foreseen, taken = (finished - started) * TICK_SECONDS, (changed[-1] - round_trip - started) * TICK_SECONDS
    if taken > foreseen + _JITTER_TICKS * TICK_SECONDS:
        raise Disagrees(f"{deed} should take {foreseen:.2f} s, and took {taken:.2f} s")
    return f"{deed} in {foreseen:.2f} s"


async def _set_down(bench: Bench, name: str) -> BlockPos:
    cell, state = _middle(bench), bench.bot.world.registry.blocks[name].default
    bench.vet([(cell, state)])
    outcome = (await bench.place(cell, state)).outcome
    if (bench.bot.world.block_at(cell) or BlockState("air")).name != name:
        raise NotTried(f"I could not place {name} ({reason_for(outcome)})")
    return cell


async def _make(bench: Bench, item: str) -> None:
    bench.body.items.hold(ItemStack(item))
    await bench.body.windows.settle()


def _is_of_kind(name: str, kind: str) -> bool:
    return name.endswith(kind) if kind.startswith("_") else name == kind


def _middle(bench: Bench) -> BlockPos:
    return bench.area.low.offset(*FLOOR)
