"""What each block state does to light."""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import FACES, Face
from hodman_protocol.registry import Registry, Shape, Trait

BRIGHTEST = 15
WHOLE_FACE = 0b1111

# The first that matches counts.
_LAMPS = {
    "soul_(wall_torch|torch|lantern|fire|campfire)|crying_obsidian": 10,
    "redstone_(wall_)?torch|glow_lichen|enchanting_table|ender_chest": 7,
    ".*lantern|glowstone|shroomlight|.*_froglight|beacon|conduit|lava(_cauldron)?|fire|campfire": 15,
    "redstone_lamp|end_portal|end_gateway|(waxed_)?copper_bulb": 15,
    "(.*_)?torch|end_rod|cave_vines(_plant)?": 14,
    ".*furnace|smoker": 13,
    ".*exposed_copper_bulb": 12,
    "nether_portal": 11,
    ".*redstone_ore": 9,
    ".*weathered_copper_bulb": 8,
    "sculk_catalyst": 6,
    "amethyst_cluster": 5,
    ".*oxidized_copper_bulb|large_amethyst_bud": 4,
    "magma_block|.*candle_cake": 3,
    "medium_amethyst_bud|firefly_bush": 2,
    "small_amethyst_bud|brown_mushroom|brewing_stand|dragon_egg|end_portal_frame|.*sculk_sensor": 1,
}
# Whole blocks that dim light by nothing, and by one level.
_CLEAR = re.compile("glass|.*_stained_glass|barrier|.*copper_grate")
# Opaque, though a body sinks into them a little.
_SOFT = ("soul_sand", "mud", "snow")
_HAZY = re.compile(
    ".*_leaves|ice|frosted_ice|slime_block|honey_block|.*spawner|vault|beacon|cobweb|mangrove_roots"
    "|powder_snow|.*shulker_box|chorus_(plant|flower)|end_gateway|sculk_shrieker"
)
# These stop light at those of their faces that are closed.
_SHAPED = re.compile(
    ".*_slab|.*_stairs|snow|farmland|dirt_path|daylight_detector|enchanting_table|end_portal_frame|lectern"
    "|stonecutter|(sticky_)?piston|piston_head|.*sculk_sensor|sculk_shrieker"
)
_QUARTERS = ((0, 0), (0, 0.5), (0.5, 0), (0.5, 0.5))


class Optics(NamedTuple):
    """Arrays in the shape of the state ids that were looked up."""

    emission: NDArray[np.int8]
    opacity: NDArray[np.int8]
    # By `Face`: the quarters of that face which the block closes, as bits.
    closed: NDArray[np.int8]


def optics_of(registry: Registry, ids: NDArray[np.uint16]) -> Optics:
    """What is not loaded is dark and opaque."""
    table = _table(registry)
    if (is_new := table[0].take(ids) < 0).any():
        for state_id in np.unique(ids[is_new]).tolist():
            table[:, state_id] = _row(registry, state_id)
    return Optics(table[0].take(ids), table[1].take(ids), table[2:].take(ids, axis=1))


@cache
def emission(registry: Registry, state_id: int) -> int:
    state = registry.state(state_id)
    if "false" in (state.get("lit"), state.get("berries")):
        return 0
    if (by_count := _emission_by_count(state)) is not None:
        return by_count
    return next((level for names, level in _LAMPS.items() if re.fullmatch(names, state.name)), 0)


@cache
def opacity(registry: Registry, state_id: int) -> int:
    """The levels that light loses in it. Only full sky light that comes down loses less than one."""
    name, traits = registry.state(state_id).name, registry.traits.item(state_id)
    if _HAZY.fullmatch(name):
        return 1
    is_whole = registry.outline(state_id) is registry.outline(1)
    if is_whole and (traits & Trait.FULL_CUBE or name in _SOFT) and not _CLEAR.fullmatch(name):
        return BRIGHTEST
    return 1 if traits & (Trait.WATER | Trait.LAVA) else 0


def _emission_by_count(state: BlockState) -> int | None:
    match state.name:
        case "light":
            return int(state["level"])
        case "respawn_anchor":
            return int(state["charges"]) * BRIGHTEST // 4
        case "sea_pickle":
            return 3 + 3 * int(state["pickles"]) if state["waterlogged"] == "true" else 0
        case "vault":
            return 6 if state["vault_state"] == "inactive" else 12
        case "trial_spawner":
            return {"inactive": 0, "cooldown": 0, "waiting_for_players": 4}.get(
                state["trial_spawner_state"], 8
            )
    return 3 * int(state["candles"]) if state.get("candles") else None


@cache
def _table(registry: Registry) -> NDArray[np.int8]:
    table = np.zeros((2 + len(FACES), 0x10000), np.int8)
    table[0, : registry.state_count], table[1, registry.state_count :] = -1, BRIGHTEST
    return table


def _row(registry: Registry, state_id: int) -> list[int]:
    is_shaped = _SHAPED.fullmatch(registry.state(state_id).name) and opacity(registry, state_id) < BRIGHTEST
    shape = registry.outline(state_id) if is_shaped else ()
    return [
        emission(registry, state_id),
        opacity(registry, state_id),
        *(_closed(shape, face) for face in FACES),
    ]


def _closed(shape: Shape, face: Face) -> int:
    axis = "xyz".index(face.axis)
    u, v = (other for other in range(3) if other != axis)
    flush = [box for box in shape if (box[axis + 3] >= 1 if face.vector[axis] > 0 else box[axis] <= 0)]
    return sum(
        1 << bit
        for bit, (p, q) in enumerate(_QUARTERS)
        if any(
            box[u] <= p and box[u + 3] >= p + 0.5 and box[v] <= q and box[v + 3] >= q + 0.5 for box in flush
        )
    )
