"""What a block costs in items, and which blocks no player can build."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING

from hodman_features.schematics.adapting import adapt_state
from hodman_features.schematics.fitting import Filling, Fitting
from hodman_features.schematics.schematic import Schematic
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import FACES

if TYPE_CHECKING:
    from hodman_protocol.registry import Registry

RESTRICTED = frozenset(
    {
        *("command_block", "chain_command_block", "repeating_command_block"),
        *("structure_block", "structure_void", "jigsaw", "test_block", "test_instance_block"),
        *("barrier", "light", "bedrock", "end_portal_frame", "spawner", "trial_spawner"),
    }
)

_WATER = "water_bucket"
# Blocks without an item of their own, or whose item a survival player cannot have.
_MADE_FROM: Mapping[str, tuple[str, ...]] = {
    # Other blocks or a tool cause these.
    **dict.fromkeys(("piston_head", "soul_fire", "nether_portal"), ()),
    "farmland": ("dirt",),
    "dirt_path": ("dirt",),
    "bubble_column": (_WATER,),
    "kelp": ("kelp", _WATER),
    "kelp_plant": ("kelp", _WATER),
    "seagrass": ("seagrass", _WATER),
    "tall_seagrass": ("seagrass", "bone_meal", _WATER),
    "water_cauldron": ("cauldron", _WATER),
    "lava_cauldron": ("cauldron", "lava_bucket"),
    "powder_snow_cauldron": ("cauldron", "powder_snow_bucket"),
    "attached_melon_stem": ("melon_seeds",),
    "attached_pumpkin_stem": ("pumpkin_seeds",),
    "bamboo_sapling": ("bamboo",),
    "big_dripleaf_stem": ("big_dripleaf",),
    "cave_vines_plant": ("glow_berries",),
    "twisting_vines_plant": ("twisting_vines",),
    "weeping_vines_plant": ("weeping_vines",),
    "potted_azalea_bush": ("flower_pot", "azalea"),
    "potted_flowering_azalea_bush": ("flower_pot", "flowering_azalea"),
}
_CAUSES = {
    "piston_head": "its piston pushes it out",
    **dict.fromkeys(("water", "lava"), "flows from a source"),
    **dict.fromkeys(("soul_fire", "nether_portal"), "lit with flint and steel"),
}
_AMOUNTS = ("candles", "pickles", "eggs", "flower_amount", "segment_amount", "layers")
_ONE_A_FACE = frozenset({"vine", "glow_lichen", "sculk_vein", "resin_clump"})


def left_out_reason(state: BlockState, registry: Registry) -> str | None:
    """Why no player could build this: "unknown", "restricted", or "no item" and no way to cause it."""
    if state.name not in registry.blocks:
        return "unknown"
    if state.name in RESTRICTED:
        return "restricted"
    return "no item" if _items(state, registry) is None else None


def cost(state: BlockState, registry: Registry) -> Mapping[str, int]:
    """The items that one cell takes. A door or a tall plant is paid for below, and a bed at its foot."""
    state = adapt_state(state, registry)
    if left_out_reason(state, registry):
        return {}
    items = _items(state, registry) or ()
    if state.get("half") == "upper" or state.get("part") == "head":
        items = tuple(item for item in items if item == _WATER)
    if state.get("waterlogged") == "true":
        return Counter(items * _amount(state)) + Counter([_WATER])
    return Counter(items * _amount(state))


def cause_of(state: BlockState, registry: Registry) -> str | None:
    """What makes a block that costs nothing."""
    if state.is_air or left_out_reason(state, registry) or cost(state, registry):
        return None
    return _CAUSES.get(state.name, "comes with its other half")


def bill(schematic: Schematic, registry: Registry, filling: Filling = Filling.WORKING) -> Counter[str]:
    """Every ordinary item that an adapted schematic takes, with its contents and entities."""
    total = Fitting.of(schematic, registry, filling).bill(registry)
    for state, cells in schematic.counts.items():
        for item, count in cost(state, registry).items():
            total[item] += count * cells
    return total


def _items(state: BlockState, registry: Registry) -> tuple[str, ...] | None:
    name = state.name
    if state.is_air:
        return ()
    # It spreads.
    if name == "fire":
        return None
    if name in _MADE_FROM:
        return _MADE_FROM[name]
    if name in ("water", "lava"):
        return (f"{name}_bucket",) if state.get("level", "0") == "0" else ()
    if name.startswith("potted_"):
        return "flower_pot", name.removeprefix("potted_")
    if name.endswith("candle_cake"):
        return "cake", name.removesuffix("_cake")
    item = registry.blocks[name].item
    return None if item is None else (item,)


def _amount(state: BlockState) -> int:
    if state.get("type") == "double":
        return 2
    if state.name in _ONE_A_FACE:
        return max(1, sum(state.get(face.label) == "true" for face in FACES))
    return next((int(state[key]) for key in _AMOUNTS if key in state.properties), 1)
