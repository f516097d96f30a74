"""Which window a block opens, and closing it again."""

from functools import partial

from hodman_features.practice.rules import checks
from hodman_features.practice.state.contents import FURNACES
from hodman_features.practice.state.game import PlayerState
from hodman_features.practice.state.kinds import Kind, chest_partner, facing, kind_of
from hodman_features.practice.state.log import Refused
from hodman_features.practice.state.shapes import WHOLE_CELL, obstacles, shifted, swept
from hodman_features.practice.state.windows.marking import Anvil, Loom
from hodman_features.practice.state.windows.stations import Crafter, Furnace, Grid, Idle, Lectern, Stonecutter
from hodman_features.practice.state.windows.window import Window
from hodman_protocol.blocks import AIR, BlockState
from hodman_protocol.geometry import BlockPos, Face
from hodman_protocol.messages import WindowClosed, WindowOpened
from hodman_protocol.registry import Trait

_STORES = {
    "barrel": "generic_9x3",
    "hopper": "hopper",
    "dispenser": "generic_3x3",
    "dropper": "generic_3x3",
    "brewing_stand": "brewing_stand",
}
_IDLE = {
    "beacon": ("beacon", 1),
    "enchanting_table": ("enchantment", 2),
    "grindstone": ("grindstone", 3),
    "smithing_table": ("smithing", 4),
    "cartography_table": ("cartography_table", 3),
}
_ANVIL_WEAR = 0.12
_WORN_ANVILS = {"anvil": "chipped_anvil", "chipped_anvil": "damaged_anvil"}


def open_block(player: PlayerState, position: BlockPos) -> bool:
    """False if this block has no window."""
    window = _window_of(player, position)
    if window is None:
        return False
    show(player, window, position, player.world.block_at(position).name)
    return True


def show(player: PlayerState, window: Window, position: BlockPos, title: str) -> None:
    if player.window is not player.own_window:
        close(player)
    player.last_window_id = window.window_id = player.last_window_id % 100 + 1
    player.window = window
    player.note("window", position, player.world.block_at(position), window.menu)
    player.send(WindowOpened(window.window_id, window.menu, title))
    window.send_all()


def close(player: PlayerState, *, tell: bool = True) -> None:
    window, own = player.window, player.own_window
    if window is not own:
        if tell:
            player.send(WindowClosed(window.window_id))
        # The client has seen these slots through the window that is closing.
        seen = window.remote[window.size :]
        own.remote[9 : 9 + len(seen)] = seen
    own.remote_cursor = None
    stacks = [player.cursor, *(window[index] for index in window.loose())]
    player.cursor = None
    for index in window.loose():
        window[index] = None
    player.window = own
    window.refresh()
    for stack in filter(None, stacks):
        player.keep(stack)


def is_in_reach(player: PlayerState) -> bool:
    window = player.window
    stands = all(player.world.block_at(position).name == name for position, name in window.blocks.items())
    return stands and all(checks.can_reach(player, position, slack=4) for position in window.read_at)


def _window_of(player: PlayerState, position: BlockPos) -> Window | None:
    world = player.world
    state = world.block_at(position)
    name, kind = state.name, kind_of(state.name)
    if kind is Kind.CHEST or name == "ender_chest":
        return _chest(player, position)
    if kind is Kind.SHULKER_BOX:
        lid = shifted(WHOLE_CELL[0], *position)
        if len(obstacles(world, swept(lid, *(part / 2 for part in facing(state).vector)))) > 1:
            raise Refused("lid blocked")
        return Window(player, "shulker_box", [world.slots(position)], [position])
    if name in _STORES:
        return Window(player, _STORES[name], [world.slots(position)], [position])
    if name == "crafter":
        return Crafter(player, position)
    if name in FURNACES:
        return Furnace(player, position)
    if name == "crafting_table":
        return Grid(player, "crafting", [[None] * 10], [position])
    if name == "stonecutter":
        return Stonecutter(player, position)
    if kind is Kind.ANVIL:
        return Anvil(player, position, partial(_wear_anvil, player, position))
    if name == "lectern" and world.slots(position)[0]:
        return Lectern(player, position)
    if name == "loom":
        return Loom(player, position)
    if name in _IDLE:
        return Idle(player, _IDLE[name][0], [[None] * _IDLE[name][1]], [position])
    return None


def _wear_anvil(player: PlayerState, position: BlockPos) -> None:
    if not player.is_creative and player.game.random.random() < _ANVIL_WEAR:
        state = player.world.block_at(position)
        worn = _WORN_ANVILS.get(state.name)
        player.level.set(position, BlockState(worn, state.properties) if worn else AIR)
        player.window.blocks[position] = worn or state.name


def _chest(player: PlayerState, position: BlockPos) -> Window:
    world = player.world
    state, halves = world.block_at(position), [position]
    side = chest_partner(state) if state.get("type") else None
    if side is not None and kind_of(world.block_at(position.step(side)).name) is Kind.CHEST:
        halves.insert(0 if state["type"] == "left" else 1, position.step(side))
    if any(world.has(half.step(Face.UP), Trait.CONDUCTS_REDSTONE) for half in halves):
        raise Refused("lid blocked")
    slots = [player.ender_chest] if state.name == "ender_chest" else [world.slots(half) for half in halves]
    return Window(player, f"generic_9x{3 * len(halves)}", slots, halves)
