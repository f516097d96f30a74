"""The properties that a block takes from its neighbours."""

from collections.abc import Callable

from hodman_features.practice.rules.blocks.power import wire_sides
from hodman_features.practice.rules.blocks.support import scaffolding_distance
from hodman_features.practice.state.kinds import Kind, facing, flag, is_set, kind_of
from hodman_features.practice.state.shapes import covers
from hodman_features.practice.state.world import World
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import FACES, HORIZONTAL_FACES, BlockPos, Face
from hodman_protocol.registry import Trait

Join = Callable[[World, BlockPos, BlockState], BlockState]

_SHUNNED = frozenset({"barrier", "carved_pumpkin", "jack_o_lantern", "melon", "pumpkin"})
_POST = ((0.45, 0.45), (0.55, 0.55))
_INSTRUMENTS = {
    "gold_block": "bell",
    "clay": "flute",
    "packed_ice": "chime",
    "bone_block": "xylophone",
    "iron_block": "iron_xylophone",
    "soul_sand": "cow_bell",
    "pumpkin": "didgeridoo",
    "emerald_block": "bit",
    "hay_block": "banjo",
    "glowstone": "pling",
}
_INSTRUMENTS_BY_WORD = (
    (("wool",), "guitar"),
    (("glass", "sea_lantern", "beacon"), "hat"),
    (("planks", "_log", "_wood", "bookshelf", "note_block", "crafting_table"), "bass"),
    (("stone", "brick", "terracotta", "deepslate", "_ore", "quartz", "obsidian", "ite"), "basedrum"),
    (("sand", "gravel", "powder"), "snare"),
    (("concrete",), "basedrum"),
)


def joined(world: World, position: BlockPos, state: BlockState, *, sneaking: bool = False) -> BlockState:
    kind = kind_of(state.name)
    if kind is Kind.DRIPSTONE:
        return dripstone(world, position, state, merge=not sneaking)
    return _JOINS[kind](world, position, state) if kind in _JOINS else state


def dripstone(world: World, position: BlockPos, state: BlockState, *, merge: bool) -> BlockState:
    tip = Face.named(state["vertical_direction"])
    ahead, behind = (world.block_at(position.step(way)) for way in (tip, tip.opposite))
    if ahead.name != state.name:
        thickness = "tip"
    elif ahead["vertical_direction"] != tip.label:
        thickness = "tip_merge" if merge or ahead["thickness"] == "tip_merge" else "tip"
    elif ahead["thickness"].startswith("tip"):
        thickness = "frustum"
    else:
        continued = behind.name == state.name and behind["vertical_direction"] == tip.label
        thickness = "middle" if continued else "base"
    return state.with_properties(thickness=thickness)


def _stairs(world: World, position: BlockPos, state: BlockState) -> BlockState:
    def stair(side: Face) -> Face | None:
        other = world.block_at(position.step(side))
        return (
            facing(other) if kind_of(other.name) is Kind.STAIRS and other["half"] == state["half"] else None
        )

    front = facing(state)
    ahead, behind = stair(front), stair(front.opposite)
    if ahead is not None and ahead.axis != front.axis and stair(ahead.opposite) is not front:
        return state.with_properties(shape="outer_left" if ahead is front.counterclockwise else "outer_right")
    if behind is not None and behind.axis != front.axis and stair(behind) is not front:
        return state.with_properties(
            shape="inner_left" if behind is front.counterclockwise else "inner_right"
        )
    return state.with_properties(shape="straight")


def _connects(world: World, position: BlockPos, state: BlockState, side: Face) -> bool:
    other = world.block_at(position.step(side))
    mine, theirs = kind_of(state.name), kind_of(other.name)
    if theirs is Kind.GATE:
        return mine is not Kind.PANE and facing(other).axis != side.axis
    if theirs is Kind.FENCE:
        return mine is Kind.FENCE and ("nether_brick" in state.name) == ("nether_brick" in other.name)
    if theirs in (Kind.WALL, Kind.PANE):
        return mine is not Kind.FENCE
    shunned = other.name in _SHUNNED or theirs in (Kind.LEAVES, Kind.SHULKER_BOX)
    return not shunned and world.offers(position, side)


def _fence(world: World, position: BlockPos, state: BlockState) -> BlockState:
    return state.with_properties(
        **{side.label: flag(_connects(world, position, state, side)) for side in HORIZONTAL_FACES}
    )


def _wall(world: World, position: BlockPos, state: BlockState) -> BlockState:
    above = world.block_at(position.step(Face.UP))
    roof = world.registry.collision(world.state_id(above))

    def height(side: Face) -> str:
        if not _connects(world, position, state, side):
            return "none"
        edge = (0.5 + side.vector.x * 0.49, 0.5 + side.vector.z * 0.49)
        return "tall" if covers(roof, Face.DOWN, (*_POST, edge)) else "low"

    sides = {side.label: height(side) for side in HORIZONTAL_FACES}
    pairs = ((sides["north"], sides["south"]), (sides["east"], sides["west"]))
    uneven = any(pair.count("none") == 1 for pair in pairs) or set(sides.values()) == {"none"}
    if uneven or (kind_of(above.name) is Kind.WALL and is_set(above, "up")):
        post = True
    elif ("tall", "tall") in pairs:
        post = False
    else:
        post = above.name in world.registry.block_tag("wall_post_override") or covers(roof, Face.DOWN, _POST)
    return state.with_properties(up=flag(post), **sides)


def _gate(world: World, position: BlockPos, state: BlockState) -> BlockState:
    ends = (facing(state).clockwise, facing(state).counterclockwise)
    walled = any(kind_of(world.block_at(position.step(end)).name) is Kind.WALL for end in ends)
    return state.with_properties(in_wall=flag(walled))


def _snowy(world: World, position: BlockPos, state: BlockState) -> BlockState:
    above = world.block_at(position.step(Face.UP)).name
    snowy = flag(above in ("snow", "snow_block", "powder_snow"))
    return state if state["snowy"] == snowy else state.with_properties(snowy=snowy)


def _leaves(world: World, position: BlockPos, state: BlockState) -> BlockState:
    logs = world.registry.block_tag("logs")
    distance = 7
    for side in FACES:
        other = world.block_at(position.step(side))
        if other.name in logs:
            distance = 1
        elif kind_of(other.name) is Kind.LEAVES:
            distance = min(distance, int(other["distance"]) + 1)
    return state.with_properties(distance=str(distance))


def _note(world: World, position: BlockPos, state: BlockState) -> BlockState:
    above, below = (world.block_at(position.step(way)).name for way in (Face.UP, Face.DOWN))
    if kind_of(above) is Kind.SKULL:
        return state.with_properties(instrument=above.rpartition("_")[0].replace("player", "custom_head"))
    by_word = (sound for words, sound in _INSTRUMENTS_BY_WORD if any(word in below for word in words))
    return state.with_properties(instrument=_INSTRUMENTS.get(below) or next(by_word, "harp"))


def _tripwire(world: World, position: BlockPos, state: BlockState) -> BlockState:
    def strung(side: Face) -> bool:
        other = world.block_at(position.step(side))
        return other.name == state.name or (other.name == "tripwire_hook" and facing(other) is side.opposite)

    return state.with_properties(**{side.label: flag(strung(side)) for side in HORIZONTAL_FACES})


def _mushroom_block(world: World, position: BlockPos, state: BlockState) -> BlockState:
    # A face that has once been covered stays bare.
    covered = (side for side in FACES if world.block_at(position.step(side)).name == state.name)
    return state.with_properties(**{side.label: "false" for side in covered})


def _chorus(world: World, position: BlockPos, state: BlockState) -> BlockState:
    def linked(side: Face) -> bool:
        name = world.block_at(position.step(side)).name
        return kind_of(name) is Kind.CHORUS or (side is Face.DOWN and name == "end_stone")

    if state.name == "chorus_flower":
        return state
    return state.with_properties(**{side.label: flag(linked(side)) for side in FACES})


def _scaffolding(world: World, position: BlockPos, state: BlockState) -> BlockState:
    distance = scaffolding_distance(world, position)
    bottom = distance > 0 and world.block_at(position.step(Face.DOWN)).name != state.name
    return state.with_properties(distance=str(distance), bottom=flag(bottom))


def _powder(world: World, position: BlockPos, state: BlockState) -> BlockState:
    wet = world.has(position, Trait.WATER) or any(
        world.has(position.step(side), Trait.WATER) and not world.offers(position, side)
        for side in FACES
        if side is not Face.DOWN
    )
    return world.default(state.name.removesuffix("_powder")) if wet else state


def _campfire(world: World, position: BlockPos, state: BlockState) -> BlockState:
    return state.with_properties(
        signal_fire=flag(world.block_at(position.step(Face.DOWN)).name == "hay_block")
    )


def _ceiling_plant(world: World, position: BlockPos, state: BlockState) -> BlockState:
    if not state.get("tip"):
        return state
    return state.with_properties(tip=flag(world.block_at(position.step(Face.DOWN)).name != state.name))


_JOINS: dict[Kind, Join] = {
    Kind.STAIRS: _stairs,
    Kind.FENCE: _fence,
    Kind.PANE: _fence,
    Kind.WALL: _wall,
    Kind.GATE: _gate,
    Kind.SNOWY: _snowy,
    Kind.LEAVES: _leaves,
    Kind.NOTE: _note,
    Kind.TRIPWIRE: _tripwire,
    Kind.MUSHROOM_BLOCK: _mushroom_block,
    Kind.CHORUS: _chorus,
    Kind.SCAFFOLDING: _scaffolding,
    Kind.POWDER: _powder,
    Kind.CAMPFIRE: _campfire,
    Kind.CEILING_PLANT: _ceiling_plant,
    Kind.WIRE: wire_sides,
}
