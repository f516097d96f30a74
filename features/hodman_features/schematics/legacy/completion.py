"""Upgrade a build of 1.12, where a block's look could lie in its block entity or in its neighbour."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np

from hodman_features.schematics.layout import Compound, optional
from hodman_features.schematics.legacy.flattening import HEADS, flatten
from hodman_features.schematics.legacy.numbers import NAMES, decode, words
from hodman_features.schematics.merging import Draft
from hodman_features.schematics.schematic import OUTSIDE, Grid
from hodman_protocol.blocks import BlockState, short_name
from hodman_protocol.geometry import Face
from hodman_protocol.items import COLOURS

Pair = tuple[BlockState, BlockState]
Rule = Callable[[BlockState, BlockState], Pair]

_POT_PLANTS = words("sapling yellow_flower red_flower red_mushroom brown_mushroom cactus deadbush tallgrass")
_TALL_PLANTS = words("sunflower lilac tall_grass large_fern rose_bush peony")


def upgrade_legacy(draft: Draft) -> None:
    draft.replace_palette([flatten(state) for state in draft.palette])
    for at, entity in draft.block_entities.items():
        state = draft.block_at(at)
        if (detailed := _with_entity(state, entity)) is not state:
            draft.set_block(at, detailed)
    _join(
        draft, draft.grid[:-1], draft.grid[1:], lambda state: state.get("half") in ("lower", "upper"), _halves
    )
    _join_chests(draft)


def _with_entity(state: BlockState, entity: Compound) -> BlockState:
    name = state.name
    if name == "red_bed" and "color" in entity:
        return BlockState(f"{_colour(optional(entity, 'color', 14))}_bed", state.properties)
    if name in ("white_banner", "white_wall_banner") and "Base" in entity:
        # Banners were numbered as dyes, which ran the other way.
        return BlockState(name.replace("white", _colour(15 - optional(entity, "Base", 15))), state.properties)
    if name in ("skeleton_skull", "skeleton_wall_skull"):
        kind, _, noun = HEADS[optional(entity, "SkullType", 0) % len(HEADS)].rpartition("_")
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
    return COLOURS[number & 15]


def _join(
    draft: Draft, firsts: Grid, seconds: Grid, wanted: Callable[[BlockState], bool], rule: Rule
) -> None:
    """Apply `rule` to the pairs of wanted cells in two views of the grid, once for each kind of pair."""
    chosen = np.zeros(OUTSIDE + 1, np.bool_)
    chosen[: len(draft.palette)] = [wanted(state) for state in draft.palette]

    @cache
    def joined(pair: int) -> list[int]:
        return [draft.index(state) for state in rule(draft.palette[pair >> 16], draft.palette[pair & 0xFFFF])]

    for first, second in zip(firsts, seconds, strict=True) if chosen.any() else ():
        both = chosen[first] & chosen[second]
        if both.any():
            codes = first[both].astype(np.uint32) << 16 | second[both]
            pairs = np.unique(codes)
            results = np.array([joined(pair) for pair in pairs.tolist()], np.uint16)
            first[both], second[both] = results[np.searchsorted(pairs, codes)].T
            chosen[results] = [[wanted(draft.palette[index]) for index in row] for row in results.tolist()]


def _halves(lower: BlockState, upper: BlockState) -> Pair:
    """A door's upper half held its hinge and its lower half the rest; a plant's upper half held nothing."""
    if (lower.get("half"), upper.get("half")) != ("lower", "upper"):
        return lower, upper
    if upper.name == lower.name and upper.name.endswith("_door"):
        lower = lower.with_properties(**{key: upper[key] for key in ("hinge", "powered") if upper.get(key)})
    elif upper.name not in _TALL_PLANTS or lower.name not in _TALL_PLANTS:
        return lower, upper
    return lower, lower.with_properties(half="upper")


def _join_chests(draft: Draft) -> None:
    """Chests side by side were always one double chest."""

    def is_single(state: BlockState) -> bool:
        return state.name in ("chest", "trapped_chest") and state.get("type") is None

    for rows, towards in ((draft.grid, Face.EAST), (draft.grid.swapaxes(1, 2), Face.SOUTH)):
        # Even cells, then odd ones, so that no chest is in two pairs at once.
        for start in (0, 1):
            _join(
                draft, rows[..., start:-1:2], rows[..., start + 1 :: 2], is_single, partial(_chests, towards)
            )


def _chests(towards: Face, first: BlockState, second: BlockState) -> Pair:
    hands = {towards.counterclockwise.label: ("left", "right"), towards.clockwise.label: ("right", "left")}
    if first != second or (types := hands.get(first.get("facing") or "")) is None:
        return first, second
    return first.with_properties(type=types[0]), second.with_properties(type=types[1])
