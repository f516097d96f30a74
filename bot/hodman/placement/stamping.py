"""What a creative item carries in its `block_state`, which the server applies after placing the block."""

from __future__ import annotations

import functools

from hodman.placement.clicks import Scene
from hodman.placement.families import CHESTS, ORIENTING, SIDES, Family, names_like
from hodman.placement.steps import goals_for, is_awaited_half
from hodman_protocol.blocks import BlockState
from hodman_protocol.registry import Registry

# Volatile, so never wrong. But no click gives them, and they show, feed a comparator or keep a machine still.
_FOR_SHOW = ("age", "berries", "bites", "charges", "honey_level", "eye", "level")
_SHOWS_ITS_SIDES = names_like("*_mushroom_block mushroom_stem")
_KEEPS_ITS_LIGHT = names_like("*copper_bulb redstone_torch redstone_wall_torch")


def stamp_for(family: Family, wanted: BlockState, scene: Scene, *, whole: bool) -> dict[str, str]:
    """What no click gives, or with `whole` all that counts."""
    stamp = dict(_stamp_of(scene.registry, family, wanted, whole))
    if family is CHESTS and is_awaited_half(wanted, scene):
        stamp["type"] = wanted["type"]
    elif family is CHESTS and whole:
        # Half a double chest cannot stand alone.
        stamp["type"] = goals_for(family, wanted, scene)[0]["type"]
    return stamp


@functools.cache
def _stamp_of(registry: Registry, family: Family, wanted: BlockState, whole: bool) -> list[tuple[str, str]]:
    name, default = wanted.name, registry.blocks[wanted.name].default
    keys = [*ORIENTING.difference(family.fixed, family.adjustable)]
    # An old pitcher crop is two cells tall, and its item fills one.
    keys += _FOR_SHOW if name != "pitcher_crop" else ()
    keys += SIDES if _SHOWS_ITS_SIDES.match(name) else ()
    keys += ("lit",) if _KEEPS_ITS_LIGHT.match(name) else ()
    keys += ("open",) if is_held_open(wanted) else ()
    stamp = {key: wanted[key] for key in keys if wanted.get(key) != default.get(key)}
    if whole:
        stamp |= {key: wanted[key] for key in (*family.fixed, *family.adjustable) if key in wanted.properties}
    return sorted(stamp.items())


def is_held_open(state: BlockState) -> bool:
    """Whether it is an iron door or trapdoor that is open with no power to open it."""
    return state.name.startswith("iron_") and state.get("open") == "true" and state["powered"] == "false"
