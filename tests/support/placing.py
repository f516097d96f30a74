"""Single placements on the practice server, judged in its world."""

from random import Random

from hodman.body.approaching import carry_out_nearby, fulfil
from hodman.body.orders import CannotPlace, Order, Outcome, OutOfReach
from hodman.paths import NoPath
from hodman.placement import Family, Plan, rulebook_for
from hodman_features.probe.trials import PEDESTAL, trial_of
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import FACES, BlockPos, Box

CORNER = BlockPos(3, 64, 3)
# Written out here, so that the judge does not depend on the bot's idea of what counts.
DECIDED_BY_THE_PLAYER = frozenset(
    {"axis", "facing", "half", "type", "hinge", "face", "rotation", "orientation", "hanging", "attachment"}
    | {"vertical_direction", "delay", "mode", "note", "inverted", "candles", "pickles", "eggs", "layers"}
    | {"flower_amount", "segment_amount", "waterlogged", "copper_golem_pose", "open"}
)
# Light decides whether these stay, and nothing tells the bot about light.
_SHADE_LOVERS = ("brown_mushroom", "red_mushroom")


def order_for(bot, position, block, **options):
    state = BlockState.parse(block) if isinstance(block, str) else block
    return Order(BlockPos(*position), bot.world.registry.state_id(state), **options)


def place(stage, bot, position, block, **options):
    """Go to where it can be done, and do it. Raises as the hands do."""
    order = order_for(bot, position, block, **options)
    stage.drive(bot, lambda body: fulfil(bot.context, body.legs, body.hands, order, anyway=True))


def random_trials(registry, seed, each):
    """So many random states of each family, in scenes that hold them."""
    book, random = rulebook_for(registry), Random(seed)
    blocks: dict[Family, list] = {}
    for block in registry.blocks.values():
        if block.hardness >= 0 and block.name not in _SHADE_LOVERS:
            blocks.setdefault(book.family(block.state_ids[0]), []).append(block)
    for family, members in blocks.items():
        for _ in range(0 if family.name in ("rails", "vines and lichen") else each):
            state_id = book.dry(random.choice(random.choice(members).state_ids))
            state = registry.state(state_id)
            if state.get("powered") == "true" and "open" in state.properties:
                state = state.with_properties(powered="false")
            is_possible = state == book.form(state_id) or state.get("open")
            if is_possible and not state.is_air and not book.why_never(state_id, creative=True):
                yield from filter(None, [trial_of(book, state)])


def misses_in(stage, bot, trials):
    """Each trial's scene is set on the server, and the bot places its subject. Gives those that differ."""
    world, misses = stage.world, []

    async def try_all(body):
        for trial in trials:
            world.fill(Box.sized(CORNER, (5, 8, 5)), "air")
            world.set_block(CORNER.offset(*PEDESTAL), "stone")
            for offset, state in trial.props:
                world.set_block(CORNER.offset(*offset), state)
            if bot.me.position.block in Box.sized(CORNER.offset(1, 2, 1), (3, 5, 3)):
                stage.server.players[bot.me.name].teleport(CORNER.floor_centre)
            await bot.runtime.sleep(0.5)
            ((offset, state),) = trial.subjects
            cell = CORNER.offset(*offset)
            result = await carry_out_nearby(bot.context, body.legs, body.hands, order_for(bot, cell, state))
            if result.outcome is not Outcome.RIGHT or not _is_as_wanted(state, world.block_at(cell)):
                misses.append(f"{state} came out as {world.block_at(cell)} ({result.outcome.name})")
            # A sign's text is still on its way.
            await bot.runtime.sleep(0.3)

    stage.drive(bot, try_all, timeout=20_000)
    return misses


CLUTTER = (
    *("stone", "stone", "dirt", "oak_slab", "oak_stairs", "oak_fence", "glass_pane", "chest", "hopper"),
    *("oak_trapdoor", "crafting_table", "oak_leaves", "end_rod", "jungle_log", "cobblestone_wall"),
)


def misses_among_clutter(stage, bot, seed, count):
    """Random states among random neighbours. Gives how many had a click, and those that came out wrong."""
    world, registry, random = stage.world, bot.world.registry, Random(seed)
    cell, misses, tried = CORNER.offset(2, 3, 2), [], []
    states = [trial.subjects[0][1] for trial in random_trials(registry, seed, each=2)]

    def clutter():
        state = registry.state(random.choice(registry.blocks[random.choice(CLUTTER)].state_ids))
        calm = {"waterlogged": "false", "powered": "false", "persistent": "true"}
        return registry.complete(
            state.with_properties(**calm, **{"type": "single"} if state.name == "chest" else {})
        )

    async def try_all(body):
        for state in random.choices(states, k=count):
            stage.server.players[bot.me.name].teleport(CORNER.offset(-1, 0, -1).floor_centre)
            world.fill(Box.sized(CORNER, (5, 8, 5)), "air")
            for side in FACES:
                if random.random() < 0.45:
                    world.set_block(cell.step(side), clutter())
            if world.block_at(cell.offset(0, -1, 0)).name == "dirt":
                world.set_block(cell, random.choice(("air", "fern", "snow")))
            await bot.runtime.sleep(0.4)
            order, before = order_for(bot, cell, state), world.blocks_in(Box(cell, cell).grown(2))
            if not isinstance(body.hands.plan_for(order), Plan):
                continue
            try:
                result = await carry_out_nearby(bot.context, body.legs, body.hands, order)
            except (OutOfReach, NoPath, CannotPlace):
                continue
            await bot.runtime.sleep(0.3)
            tried.append(state)
            near = {side.label: str(before.get(cell.step(side))) for side in FACES}
            own = rulebook_for(registry).cells(cell, order.wanted)
            strays = world.blocks_in(Box(cell, cell).grown(2)).keys() - before.keys() - own.keys()
            if (
                strays
                or result.outcome is not Outcome.RIGHT
                or not _is_as_wanted(state, world.block_at(cell))
            ):
                misses.append(
                    f"{state} came out as {world.block_at(cell)} ({result.outcome.name}) among {near}"
                )

    stage.drive(bot, try_all, timeout=20_000)
    return len(tried), misses


def _is_as_wanted(wanted, actual):
    keys = DECIDED_BY_THE_PLAYER - ({"open"} if wanted.name == "barrel" else set())
    if (actual.get("attachment"), wanted.get("attachment")) == ("double_wall", "single_wall"):
        keys -= {"attachment"}
    is_sapling = (wanted.name, actual.name) == ("bamboo", "bamboo_sapling")
    return is_sapling or (
        wanted.name == actual.name and all(wanted.get(key) == actual.get(key) for key in keys)
    )
