"""What a broken block gives. Of all that takes luck, there is only the sapling of dug leaves."""

from hodman_features.practice.state.kinds import Kind, counter_of, is_set, kind_of
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import FACES
from hodman_protocol.items import ItemStack
from hodman_protocol.registry import Registry

_COUNTS = {
    "clay": 4,
    "bookshelf": 3,
    "snow_block": 4,
    "melon": 3,
    "glowstone": 2,
    "sea_lantern": 2,
    "ender_chest": 8,
    "campfire": 2,
}
_SHEARED = ("_leaves", "vine", "cobweb", "grass", "fern", "dead_bush", "glow_lichen", "hanging_roots")
_NEVER_SILKED = (Kind.CROP, Kind.TILLED, Kind.POTTED, Kind.CAKE, Kind.TALL_PLANT, Kind.VINE)


def loot(registry: Registry, state: BlockState, tool: ItemStack | None) -> list[ItemStack]:
    block, kind = registry.blocks[state.name], kind_of(state.name)
    if state.get("half") == "upper" or state.get("part") == "foot":
        return []
    counter = counter_of(state)
    count = int(state[counter]) if counter else 2 if state.get("type") == "double" else 1
    if kind is Kind.MULTIFACE:
        count = sum(is_set(state, face.label) for face in FACES)
    if block.item and tool is not None:
        sheared = tool.name == "shears" and state.name.endswith(_SHEARED)
        if sheared or ("silk_touch" in dict(tool.enchantments) and kind not in _NEVER_SILKED):
            return [ItemStack(block.item, count)]
    if kind is Kind.SNOW:
        return [ItemStack("snowball", count)] if tool else []
    if kind is Kind.CROP and state.get("age") != block.properties.get("age", ("",))[-1]:
        return [ItemStack(block.item)] if block.item and "stem" not in state.name else []
    names = block.drops if kind in (Kind.POTTED, Kind.CROP) else block.drops[:1]
    if block.item in block.drops and kind is not Kind.CROP:
        names = (str(block.item),)
    return [ItemStack(name, count * _COUNTS.get(state.name, 1)) for name in names]


def lucky_loot(
    registry: Registry, state: BlockState, tool: ItemStack | None
) -> list[tuple[ItemStack, float]]:
    """With the chance of each."""
    sapling = state.name.replace("_leaves", "_sapling")
    if kind_of(state.name) is not Kind.LEAVES or sapling not in registry.items or loot(registry, state, tool):
        return []
    return [(ItemStack(sapling), 0.025 if sapling == "jungle_sapling" else 0.05)]
