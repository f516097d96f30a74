"""What each block needs in order to stay where it is."""

from collections.abc import Callable

from hodman_features.practice.rules.blocks.fire import has_fuel
from hodman_features.practice.state.kinds import TWO_HIGH, Kind, facing, is_set, kind_of, mount
from hodman_features.practice.state.shapes import has_full_face
from hodman_features.practice.state.world import World
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import HORIZONTAL_FACES, BlockPos, Face
from hodman_protocol.registry import Trait

DIRT = frozenset(
    {"dirt", "grass_block", "podzol", "coarse_dirt", "mycelium", "rooted_dirt"}
    | {"moss_block", "pale_moss_block", "mud", "muddy_mangrove_roots"}
)
SAND = frozenset({"sand", "red_sand", "suspicious_sand"})
SOIL = DIRT | {"farmland"}
_NYLIUM = frozenset({"crimson_nylium", "warped_nylium"})
_BAMBOO_GROUND = DIRT | SAND | {"bamboo", "bamboo_sapling", "gravel", "suspicious_gravel"}
_SOILS = {
    "nether_wart": frozenset({"soul_sand"}),
    "wither_rose": SOIL | {"netherrack", "soul_sand", "soul_soil"},
    "azalea": SOIL | {"clay"},
    "flowering_azalea": SOIL | {"clay"},
    "mangrove_propagule": SOIL | {"clay"},
} | dict.fromkeys(
    ("crimson_fungus", "warped_fungus", "crimson_roots", "warped_roots", "nether_sprouts"),
    SOIL | _NYLIUM | {"soul_soil"},
)


def survives(world: World, position: BlockPos, state: BlockState) -> bool:
    kind = kind_of(state.name)
    if kind in TWO_HIGH and state["half"] == "upper":
        below = world.block_at(position.step(Face.DOWN))
        return below.name == state.name and below["half"] == "lower"
    need = _NEEDS.get(kind)
    return need is None or need(world, position, state)


def leans_on(state: BlockState) -> Face | None:
    """The one side whose change can make this block pop off; None if any side can."""
    kind = kind_of(state.name)
    if kind in _HELD_FROM_BEHIND:
        return facing(state).opposite
    if kind in (Kind.LEVER, Kind.BUTTON):
        return mount(state)
    if kind is Kind.LANTERN:
        return Face.UP if is_set(state, "hanging") else Face.DOWN
    if kind in (Kind.HANGING_SIGN, Kind.TILLED):
        return Face.UP
    return Face.DOWN if kind in _HELD_FROM_BELOW else None


def holds_growth(world: World, position: BlockPos, towards: Face) -> bool:
    """Whether a vine or lichen can lie against the next block that way."""
    return world.offers(position, towards) or has_full_face(world, position.step(towards), towards.opposite)


def holds_vine(world: World, position: BlockPos, towards: Face) -> bool:
    if towards is Face.DOWN:
        return False
    above = world.block_at(position.step(Face.UP))
    hangs = towards is not Face.UP and above.name == "vine" and is_set(above, towards.label)
    return hangs or holds_growth(world, position, towards)


def holds_bar(world: World, position: BlockPos, state: BlockState) -> bool:
    """Whether a wall hanging sign has something at either end. It matters only when it is placed."""
    for side in (facing(state).clockwise, facing(state).counterclockwise):
        other = world.block_at(position.step(side))
        if kind_of(other.name) is Kind.WALL_HANGING_SIGN:
            if facing(other).axis == facing(state).axis:
                return True
        elif world.offers(position, side):
            return True
    return False


def holds_spike(world: World, position: BlockPos, name: str, tip: Face) -> bool:
    root = world.block_at(position.step(tip.opposite))
    return world.offers(position, tip.opposite) or (
        root.name == name and root["vertical_direction"] == tip.label
    )


def scaffolding_distance(world: World, position: BlockPos) -> int:
    below = world.block_at(position.step(Face.DOWN))
    if below.name != "scaffolding" and world.offers(position, Face.DOWN):
        return 0
    distances = [7, int(below["distance"])] if below.name == "scaffolding" else [7]
    beside = (world.block_at(position.step(side)) for side in HORIZONTAL_FACES)
    return min(distances + [int(state["distance"]) + 1 for state in beside if state.name == "scaffolding"])


def stalk_direction(name: str) -> Face:
    return Face.UP if name.startswith(("kelp", "twisting")) else Face.DOWN


def _below(world: World, position: BlockPos) -> str:
    return world.block_at(position.step(Face.DOWN)).name


def _on_sturdy(world: World, position: BlockPos, state: BlockState) -> bool:
    return world.offers(position, Face.DOWN)


def _on_centre(world: World, position: BlockPos, state: BlockState) -> bool:
    return world.offers_centre(position, Face.DOWN)


def _on_rim(world: World, position: BlockPos, state: BlockState) -> bool:
    return world.offers_rim(position)


def _on_solid(world: World, position: BlockPos, state: BlockState) -> bool:
    return world.has(position.step(Face.DOWN), Trait.SOLID)


def _on_wall(world: World, position: BlockPos, state: BlockState) -> bool:
    return world.offers(position, facing(state).opposite)


def _on_solid_wall(world: World, position: BlockPos, state: BlockState) -> bool:
    return world.has(position.step(facing(state).opposite), Trait.SOLID)


def _on_mount(world: World, position: BlockPos, state: BlockState) -> bool:
    return world.offers(position, mount(state))


def _under_centre(world: World, position: BlockPos, state: BlockState | None = None) -> bool:
    above = world.block_at(position.step(Face.UP))
    return world.offers_centre(position, Face.UP) and kind_of(above.name) is not Kind.GATE


def _plant(world: World, position: BlockPos, state: BlockState) -> bool:
    ground = _below(world, position)
    if state.name == "tall_seagrass":
        return _seagrass(world, position, state)
    if state.name == "leaf_litter":
        return world.offers(position, Face.DOWN)
    if state.name == "dead_bush" or state.name.endswith("dry_grass"):
        return ground in DIRT | SAND or (ground.endswith("terracotta") and "glazed" not in ground)
    if is_set(state, "hanging"):
        return world.block_at(position.step(Face.UP)).name == "mangrove_leaves"
    return ground in _SOILS.get(state.name, SOIL)


def _crop(world: World, position: BlockPos, state: BlockState) -> bool:
    return _below(world, position) == (state.name if state.get("half") == "upper" else "farmland")


def _seagrass(world: World, position: BlockPos, state: BlockState) -> bool:
    return world.offers(position, Face.DOWN) and _below(world, position) != "magma_block"


def _mushroom(world: World, position: BlockPos, state: BlockState) -> bool:
    if _below(world, position) in _NYLIUM | {"mycelium", "podzol"}:
        return True
    # A roof stands for shade.
    roofed = any(world.has(position.step(Face.UP, height), Trait.FULL_CUBE) for height in range(1, 48))
    return roofed and world.has(position.step(Face.DOWN), Trait.FULL_CUBE)


def _cane(world: World, position: BlockPos, state: BlockState) -> bool:
    ground = position.step(Face.DOWN)
    watered = any(world.has(ground.step(side), Trait.WATER) for side in HORIZONTAL_FACES)
    return _below(world, position) == state.name or (watered and _below(world, position) in DIRT | SAND)


def _cactus(world: World, position: BlockPos, state: BlockState) -> bool:
    crowded = any(world.has(position.step(side), Trait.SOLID | Trait.LAVA) for side in HORIZONTAL_FACES)
    flooded = kind_of(world.block_at(position.step(Face.UP)).name) is Kind.FLUID
    return not crowded and not flooded and _below(world, position) in SAND | {"cactus"}


def _floating(world: World, position: BlockPos, state: BlockState) -> bool:
    on_ice = state.name == "lily_pad" and _below(world, position) in ("ice", "frosted_ice")
    afloat = on_ice or world.is_water_source(position.step(Face.DOWN))
    return afloat and not world.has(position, Trait.WATER | Trait.LAVA)


def _stalk(world: World, position: BlockPos, state: BlockState) -> bool:
    back = stalk_direction(state.name).opposite
    root = world.block_at(position.step(back)).name
    if state.name.startswith("kelp") and root == "magma_block":
        return False
    return root.removesuffix("_plant") == state.name.removesuffix("_plant") or world.offers(position, back)


def _ceiling_plant(world: World, position: BlockPos, state: BlockState) -> bool:
    if state.name == "spore_blossom":
        return _under_centre(world, position) and not world.has(position, Trait.WATER)
    if state.name == "pale_hanging_moss":
        return (
            holds_growth(world, position, Face.UP)
            or world.block_at(position.step(Face.UP)).name == state.name
        )
    return world.offers(position, Face.UP)


def _small_dripleaf(world: World, position: BlockPos, state: BlockState) -> bool:
    ground = _below(world, position)
    return ground in ("clay", "moss_block") or (ground in SOIL and world.is_water_source(position))


def _big_dripleaf(world: World, position: BlockPos, state: BlockState) -> bool:
    ground = _below(world, position)
    topped = state.name == "big_dripleaf" or world.block_at(position.step(Face.UP)).name.startswith(
        "big_dripleaf"
    )
    return topped and (ground in SOIL | {"clay"} or ground.startswith("big_dripleaf"))


def _chorus(world: World, position: BlockPos, state: BlockState) -> bool:
    roots = ("chorus_plant", "end_stone")
    stems = [
        cell for side in HORIZONTAL_FACES if world.block_at(cell := position.step(side)).name == roots[0]
    ]
    if _below(world, position) in roots:
        return True
    if state.name == "chorus_flower":
        return len(stems) == 1 and _below(world, position) == "air"
    return any(_below(world, stem) in roots for stem in stems)


def _snow(world: World, position: BlockPos, state: BlockState) -> bool:
    below = world.block_at(position.step(Face.DOWN))
    if below.name in ("ice", "packed_ice", "barrier"):
        return False
    if below.name in ("honey_block", "soul_sand", "mud") or below.get("layers") == "8":
        return True
    return has_full_face(world, position.step(Face.DOWN), Face.UP)


def _pickle(world: World, position: BlockPos, state: BlockState) -> bool:
    shape = world.registry.collision(world.id_at(*position.step(Face.DOWN)))
    return any(box[4] >= 1 for box in shape) or world.offers(position, Face.DOWN)


def _tilled(world: World, position: BlockPos, state: BlockState) -> bool:
    above = position.step(Face.UP)
    return not world.has(above, Trait.SOLID) or kind_of(world.block_at(above).name) is Kind.GATE


def _bell(world: World, position: BlockPos, state: BlockState) -> bool:
    if state["attachment"] == "ceiling":
        return _under_centre(world, position)
    return world.offers(position, Face.DOWN if state["attachment"] == "floor" else facing(state))


def _rail(world: World, position: BlockPos, state: BlockState) -> bool:
    rising = state["shape"].removeprefix("ascending_")
    if rising != state["shape"] and not world.offers_rim(position.step(Face.named(rising)).step(Face.UP)):
        return False
    return world.offers_rim(position)


def _piston_head(world: World, position: BlockPos, state: BlockState) -> bool:
    base = world.block_at(position.step(facing(state).opposite))
    return kind_of(base.name) is Kind.PISTON and is_set(base, "extended") and facing(base) is facing(state)


def _fire(world: World, position: BlockPos, state: BlockState) -> bool:
    if state.name == "soul_fire":
        return _below(world, position) in ("soul_sand", "soul_soil")
    return world.offers(position, Face.DOWN) or has_fuel(world, position)


_NEEDS: dict[Kind, Callable[[World, BlockPos, BlockState], bool]] = {
    Kind.DOOR: _on_sturdy,
    Kind.CORAL: _on_sturdy,
    Kind.TORCH: _on_centre,
    Kind.CANDLE: _on_centre,
    Kind.REPEATER: _on_rim,
    Kind.COMPARATOR: _on_rim,
    Kind.SIGN: _on_solid,
    Kind.BANNER: _on_solid,
    Kind.CAKE: _on_solid,
    Kind.WALL_TORCH: _on_wall,
    Kind.LADDER: _on_wall,
    Kind.HOOK: _on_wall,
    Kind.AMETHYST: _on_wall,
    Kind.WALL_CORAL: _on_wall,
    Kind.WALL_SIGN: _on_solid_wall,
    Kind.WALL_BANNER: _on_solid_wall,
    Kind.LEVER: _on_mount,
    Kind.BUTTON: _on_mount,
    Kind.PLANT: _plant,
    Kind.TALL_PLANT: _plant,
    Kind.PETALS: _plant,
    Kind.PROPAGULE: _plant,
    Kind.CROP: _crop,
    Kind.SEAGRASS: _seagrass,
    Kind.MUSHROOM: _mushroom,
    Kind.CANE: _cane,
    Kind.CACTUS: _cactus,
    Kind.FLOATING: _floating,
    Kind.STALK: _stalk,
    Kind.CEILING_PLANT: _ceiling_plant,
    Kind.SMALL_DRIPLEAF: _small_dripleaf,
    Kind.BIG_DRIPLEAF: _big_dripleaf,
    Kind.CHORUS: _chorus,
    Kind.SNOW: _snow,
    Kind.PICKLE: _pickle,
    Kind.TILLED: _tilled,
    Kind.BELL: _bell,
    Kind.RAIL: _rail,
    Kind.PISTON_HEAD: _piston_head,
    Kind.FIRE: _fire,
    Kind.HANGING_SIGN: lambda world, at, _: world.offers_centre(at, Face.UP),
    Kind.WIRE: lambda world, at, _: world.offers(at, Face.DOWN) or _below(world, at) == "hopper",
    Kind.PLATE: lambda world, at, _: world.offers_rim(at) or world.offers_centre(at, Face.DOWN),
    Kind.CARPET: lambda world, at, _: not world.has(at.step(Face.DOWN), Trait.AIR),
    Kind.BAMBOO: lambda world, at, _: _below(world, at) in _BAMBOO_GROUND,
    Kind.CACTUS_FLOWER: lambda world, at, _: (
        _below(world, at) in ("cactus", "farmland") or world.offers_centre(at, Face.DOWN)
    ),
    Kind.LANTERN: lambda world, at, state: (_under_centre if is_set(state, "hanging") else _on_centre)(
        world, at, state
    ),
    Kind.COCOA: lambda world, at, state: (
        world.block_at(at.step(facing(state))).name in world.registry.block_tag("jungle_logs")
    ),
    Kind.DRIPSTONE: lambda world, at, state: holds_spike(
        world, at, state.name, Face.named(state["vertical_direction"])
    ),
}
_HELD_FROM_BEHIND = frozenset(
    {kind for kind, need in _NEEDS.items() if need in (_on_wall, _on_solid_wall)} | {Kind.PISTON_HEAD}
)
_HELD_FROM_BELOW = frozenset(
    {kind for kind, need in _NEEDS.items() if need in (_on_sturdy, _on_centre, _on_solid)} | {Kind.PLATE}
)
