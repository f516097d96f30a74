"""Upgrade a build of 1.12, where a block's look could lie in its block entity or in its neighbour."""

from collections.abc import Callable, Iterator

import numpy as np

from hodman_features.schematics.formats.layout import Compound, optional
from hodman_features.schematics.legacy.flattening import SIDES, flatten, modern_word
from hodman_features.schematics.legacy.numbers import COLOURS, NAMES, decode, words
from hodman_features.schematics.merging import Draft
from hodman_features.schematics.schematic import OUTSIDE
from hodman_protocol.blocks import BlockState, short_name
from hodman_protocol.geometry import BlockPos, Face

_HEADS = words("skeleton_skull wither_skeleton_skull zombie_head player_head creeper_head dragon_head")
_POT_PLANTS = words("sapling yellow_flower red_flower red_mushroom brown_mushroom cactus deadbush tallgrass")
_TALL_PLANTS = words("sunflower lilac tall_grass large_fern rose_bush peony")


def upgrade_legacy(draft: Draft) -> None:
    draft.replace_palette([flatten(state) for state in draft.palette])
    for at, entity in draft.block_entities.items():
        state = draft.block_at(at)
        if (detailed := _with_entity(state, entity)) is not state:
            draft.set_block(at, detailed)
    _join_halves(draft)
    _join_chests(draft)


def _with_entity(state: BlockState, entity: Compound) -> BlockState:
    name = state.name
    if name == "red_bed" and "color" in entity:
        return BlockState(f"{_colour(optional(entity, 'color', 14))}_bed", state.properties)
    if name in ("white_banner", "white_wall_banner") and "Base" in entity:
        # Banners were numbered as dyes, which ran the other way.
        return BlockState(name.replace("white", _colour(15 - optional(entity, "Base", 15))), state.properties)
    if name in ("skeleton_skull", "skeleton_wall_skull"):
        kind, _, noun = _HEADS[optional(entity, "SkullType", 0) % len(_HEADS)].rpartition("_")
        if "wall" in name:
            return BlockState(f"{kind}_wall_{noun}", state.properties)
        return BlockState(f"{kind}_{noun}", {"rotation": str(optional(entity, "Rot", 0) & 15)})
    if name == "note_block":
        return state.with_properties(note=str(min(max(optional(entity, "note", 0), 0), 24)))
    if (name == "flower_pot" or name.startswith("potted_")) and "Item" in entity:
        item = NAMES.get(optional(entity, "Item", -1)) or short_name(optional(entity, "Item", ""))
        if item not in _POT_PLANTS:
            return BlockState("flower_pot")
        data = 2 if item == "tallgrass" else optional(entity, "Data", 0) & 15
        return BlockState(f"potted_{flatten(decode(item, data)).name}")
    return state


def _colour(number: int) -> str:
    return modern_word(COLOURS[number & 15])


def _cells(draft: Draft, wanted: Callable[[BlockState], bool]) -> Iterator[BlockPos]:
    chosen = np.zeros(OUTSIDE + 1, np.bool_)
    chosen[: len(draft.palette)] = [wanted(state) for state in draft.palette]
    for y, layer in enumerate(draft.grid if chosen.any() else ()):
        for z, x in np.argwhere(chosen[layer]).tolist():
            yield BlockPos(x, y, z)


def _join_halves(draft: Draft) -> None:
    """A door's upper half held its hinge and its lower half the rest; a plant's upper half held nothing."""
    for at in _cells(draft, lambda state: state.get("half") == "upper"):
        below = at.step(Face.DOWN)
        upper, lower = draft.block_at(at), draft.block_at(below)
        if lower.get("half") != "lower":
            continue
        if upper.name in _TALL_PLANTS and lower.name in _TALL_PLANTS:
            draft.set_block(at, lower.with_properties(half="upper"))
        elif upper.name == lower.name and upper.name.endswith("_door"):
            door = lower.with_properties(**{k: v for k in ("hinge", "powered") if (v := upper.get(k))})
            draft.set_block(below, door)
            draft.set_block(at, door.with_properties(half="upper"))


def _join_chests(draft: Draft) -> None:
    """Chests side by side were always one double chest."""
    for at in _cells(draft, lambda state: state.name in ("chest", "trapped_chest")):
        chest = draft.block_at(at)
        if chest.get("type") is None and chest.get("facing") in SIDES:
            beside = at.step(Face.named(chest["facing"]).clockwise)
            if draft.block_at(beside) == chest:
                draft.set_block(at, chest.with_properties(type="left"))
                draft.set_block(beside, chest.with_properties(type="right"))
