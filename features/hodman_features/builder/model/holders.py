"""The blocks that hold items, and what can be told of them from outside."""

from __future__ import annotations

from hodman.world import World
from hodman_protocol.geometry import BlockPos

_WITH_A_WINDOW = frozenset(
    {"barrel", "hopper", "dispenser", "dropper", "crafter", "brewing_stand", "smoker"},
)
# The server shows their items to everyone, under this key of the block's data.
_ON_SHOW, _ITEMS = ("campfire", "_shelf"), "Items"
# Servers need not tell what is in these, and nobody can look.
_SEALED = ("decorated_pot", "suspicious_sand", "suspicious_gravel")


def has_window(name: str) -> bool:
    """An ender chest has one too, but what it shows is the player's."""
    is_store = name.endswith(("chest", "shulker_box", "furnace")) and name != "ender_chest"
    return is_store or name in _WITH_A_WINDOW


def is_sealed(name: str) -> bool:
    return name in _SEALED


def shows_items(world: World, cell: BlockPos) -> bool:
    """A book on a lectern, a disc in a jukebox, food on a campfire and the like."""
    if (state := world.block_at(cell)) is None:
        return False
    if state.name.endswith(_ON_SHOW):
        return len((world.block_entity(cell) or {}).get(_ITEMS, ())) > 0
    return any(
        value == "true" and (key in ("has_book", "has_record") or key.startswith("slot_"))
        for key, value in state.properties.items()
    )


def may_hold_items(world: World, cell: BlockPos) -> bool:
    """Whether to break it unexamined might spill something."""
    state = world.block_at(cell)
    return state is not None and (has_window(state.name) or is_sealed(state.name) or shows_items(world, cell))
