"""What each block needs beside it in order to stay where it is put."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from hodman.placement.clicks import Scene, is_water_source
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import FACES, HORIZONTAL_FACES, Face
from hodman_protocol.registry import Registry, Trait

Test: TypeAlias = Callable[[Scene, Face], bool]

MULTIFACE = frozenset({"vine", "glow_lichen", "sculk_vein", "resin_clump"})
_LONGEST_SCAFFOLDING_ARM = 6
_FREE = Trait.AIR | Trait.REPLACEABLE


class Need(NamedTuple):
    """A neighbour that would hold a block, if it passes the test."""

    side: Face
    test: Test


def is_supported(scene: Scene, state: BlockState) -> bool:
    """Whether a complete state would stay. Light is not known here, so crops and mushrooms can still fail."""
    needs = needs_of(scene.registry, state)
    return not needs or any(test(scene, side) for side, test in needs)


@functools.cache
def needs_of(registry: Registry, state: BlockState) -> tuple[Need, ...]:
    """The block stays if any one of these is met. A block with none stays anywhere."""
    if state.get("half") == "upper":
        return (Need(Face.DOWN, _on(state.name)),)
    if needs := _hanging_needs(state):
        return needs
    test = _ground_test(registry, state)
    return (Need(Face.DOWN, test),) if test else ()


def _hanging_needs(state: BlockState) -> tuple[Need, ...]:
    name = state.name
    facing = Face.named(state.get("facing") or "up")
    if name.endswith("_wall_hanging_sign"):
        return tuple(Need(end, _holds_bar) for end in (facing.clockwise, facing.counterclockwise))
    if name.endswith(("_wall_sign", "_wall_banner")):
        return (Need(facing.opposite, _solid),)
    if name.endswith(("wall_torch", "_wall_fan", "amethyst_bud")) or name in _ON_A_STURDY_BACK:
        return (Need(facing.opposite, _full),)
    if name.endswith("_button") or name == "lever":
        return (Need({"floor": Face.DOWN, "ceiling": Face.UP}.get(state["face"], facing.opposite), _full),)
    if name.endswith("_hanging_sign") or (name.endswith("lantern") and state.get("hanging") == "true"):
        return (Need(Face.UP, _centre),)
    if name in MULTIFACE:
        return _multiface_needs(state)
    if "vertical_direction" in state.properties:
        return (
            Need(Face.named(state["vertical_direction"]).opposite, functools.partial(_holds_spike, name)),
        )
    return _particular_needs(state, facing)


def _particular_needs(state: BlockState, facing: Face) -> tuple[Need, ...]:
    match state.name:
        case "bell" if state["attachment"] == "ceiling":
            return (Need(Face.UP, _centre),)
        case "bell":
            return (Need(Face.DOWN if state["attachment"] == "floor" else facing, _full),)
        case "cocoa":
            return (Need(facing, _on("#jungle_logs")),)
        case "scaffolding":
            arms = (Need(side, _is_short_arm) for side in HORIZONTAL_FACES)
            return (Need(Face.DOWN, _either(_full, _on("scaffolding"))), *arms)
        case "chorus_plant" | "chorus_flower":
            branches = (Need(side, _on("chorus_plant")) for side in HORIZONTAL_FACES)
            return (Need(Face.DOWN, _on("end_stone", "chorus_plant")), *branches)
        case "mangrove_propagule" if state["hanging"] == "true":
            return (Need(Face.UP, _on("mangrove_leaves")),)
        case name if name.removesuffix("_plant") in _FROM_THE_CEILING:
            return (Need(Face.UP, _FROM_THE_CEILING[name.removesuffix("_plant")]),)
    return ()


def _multiface_needs(state: BlockState) -> tuple[Need, ...]:
    sides = [side for side in FACES if state.get(side.label) == "true"]
    needs = [Need(side, covers_face) for side in sides]
    if state.name == "vine":
        needs += [Need(Face.UP, functools.partial(_is_vine_on, side)) for side in sides if side.is_horizontal]
    return tuple(needs)


def _ground_test(registry: Registry, state: BlockState) -> Test | None:
    name = state.name
    if test := _GROUND_BY_NAME.get(name):
        return test
    if name.startswith("potted_"):
        return None
    for suffixes, test in _GROUND_BY_SUFFIX:
        if name.endswith(suffixes) and "wall_" not in name:
            return test
    if name.endswith("lantern") and "hanging" in state.properties:
        return _centre
    if name in registry.block_tag("small_flowers") or name in _ON_SOIL:
        return _vegetation
    if int(registry.traits[registry.state_id(state)]) & Trait.GRAVITY.value:
        return _stops_a_fall
    return None


def covers_face(scene: Scene, side: Face) -> bool:
    return scene.is_sturdy(side) or scene.has(side, Trait.FULL_CUBE)


def _full(scene: Scene, side: Face) -> bool:
    return scene.is_sturdy(side)


def _centre(scene: Scene, side: Face) -> bool:
    if side is Face.UP and scene.at(side).name in scene.registry.block_tag("unstable_bottom_center"):
        return False
    return scene.is_sturdy(side, "centre")


def _rigid(scene: Scene, side: Face) -> bool:
    return scene.is_sturdy(side, "rigid")


def _solid(scene: Scene, side: Face) -> bool:
    return scene.has(side, Trait.SOLID)


def _anything(scene: Scene, side: Face) -> bool:
    return not scene.at(side).is_air


def _stops_a_fall(scene: Scene, side: Face) -> bool:
    return _anything(scene, side) and not scene.has(side, _FREE)


def _on(*accepted: str) -> Test:
    """Passes on these blocks. A `#tag` that a version lacks is empty there."""
    tags = [name[1:] for name in accepted if name.startswith("#")]

    def test(scene: Scene, side: Face) -> bool:
        name = scene.at(side).name
        return name in accepted or any(name in scene.registry.block_tag(tag) for tag in tags)

    return test


def _either(*tests: Test) -> Test:
    return lambda scene, side: any(test(scene, side) for test in tests)


def _holds_bar(scene: Scene, side: Face) -> bool:
    neighbour = scene.at(side)
    if neighbour.name.endswith("_wall_hanging_sign"):
        return Face.named(neighbour["facing"]).axis != side.axis
    return scene.is_sturdy(side)


def _holds_spike(name: str, scene: Scene, side: Face) -> bool:
    neighbour = scene.at(side)
    return scene.is_sturdy(side) or (
        neighbour.name == name and neighbour["vertical_direction"] == side.opposite.label
    )


def _is_vine_on(wall: Face, scene: Scene, side: Face) -> bool:
    above = scene.at(side)
    return above.name == "vine" and above[wall.label] == "true"


def _is_short_arm(scene: Scene, side: Face) -> bool:
    neighbour = scene.at(side)
    return neighbour.name == "scaffolding" and int(neighbour["distance"]) < _LONGEST_SCAFFOLDING_ARM


def _holds_cane(scene: Scene, side: Face) -> bool:
    if scene.at(side).name == "sugar_cane":
        return True
    ground = scene.moved(side)
    return _sand_or_soil(scene, side) and any(
        ground.has(beside, Trait.WATER) or ground.at(beside).name == "frosted_ice"
        for beside in HORIZONTAL_FACES
    )


def _holds_cactus(scene: Scene, side: Face) -> bool:
    crowded = any(scene.has(beside, Trait.SOLID | Trait.LAVA) for beside in HORIZONTAL_FACES)
    return not crowded and _sand_or_cactus(scene, side)


def _holds_snow(scene: Scene, side: Face) -> bool:
    below = scene.at(side)
    if below.name in ("ice", "packed_ice", "barrier"):
        return False
    return (
        below.name in ("honey_block", "soul_sand", "mud")
        or below.get("layers") == "8"
        or covers_face(scene, side)
    )


def _holds_small_dripleaf(scene: Scene, side: Face) -> bool:
    return scene.at(side).name in ("clay", "moss_block") or (
        is_water_source(scene.here) and _vegetation(scene, side)
    )


def _holds_seaweed(scene: Scene, side: Face) -> bool:
    return scene.is_sturdy(side) and scene.at(side).name != "magma_block"


def _is_still_water(scene: Scene, side: Face) -> bool:
    return is_water_source(scene.at(side))


def _has_a_top(scene: Scene, side: Face) -> bool:
    return _anything(scene, side) and any(
        box[4] >= 1 for box in scene.registry.collision(scene.state_id(side))
    )


_SOIL = ("#dirt", "#substrate_overworld")
_vegetation = _on(*_SOIL, "farmland")
_sand_or_soil = _on(*_SOIL, "#sand")
_sand_or_cactus = _on("#sand", "cactus")

_ON_A_STURDY_BACK = frozenset({"ladder", "tripwire_hook", "amethyst_cluster"})
_ON_SOIL = frozenset(
    """grass short_grass fern tall_grass large_fern bush firefly_bush sunflower lilac
    rose_bush peony pitcher_plant sweet_berry_bush pink_petals wildflowers
    open_eyeblossom closed_eyeblossom""".split()  # noqa: SIM905
)
_FROM_THE_CEILING: dict[str, Test] = {
    "weeping_vines": _either(_full, _on("weeping_vines", "weeping_vines_plant")),
    "cave_vines": _either(_full, _on("cave_vines", "cave_vines_plant")),
    "pale_hanging_moss": _either(covers_face, _on("pale_hanging_moss")),
    "hanging_roots": _full,
    "spore_blossom": _centre,
}
_GROUND: tuple[tuple[str, Test], ...] = (
    ("repeater comparator", _rigid),
    ("redstone_wire", _either(_full, _on("hopper"))),
    ("cake", _solid),
    ("snow", _holds_snow),
    ("leaf_litter", _full),
    ("sea_pickle", _either(_full, _has_a_top)),
    ("wheat carrots potatoes beetroots torchflower_crop pitcher_crop", _on("farmland")),
    ("pumpkin_stem melon_stem attached_pumpkin_stem attached_melon_stem", _on("farmland")),
    ("soul_fire", _on("#soul_fire_base_blocks")),
    ("nether_wart", _on("soul_sand")),
    ("sugar_cane", _holds_cane),
    ("cactus", _holds_cactus),
    ("cactus_flower", _either(_centre, _on("cactus", "farmland"))),
    ("bamboo bamboo_sapling", _on("#bamboo_plantable_on", "#supports_bamboo")),
    ("dead_bush", _on(*_SOIL, "#sand", "#terracotta", "#supports_dry_vegetation")),
    ("short_dry_grass tall_dry_grass", _on(*_SOIL, "#sand", "#terracotta", "farmland")),
    ("azalea flowering_azalea mangrove_propagule", _on(*_SOIL, "farmland", "clay")),
    ("wither_rose", _on(*_SOIL, "farmland", "netherrack", "soul_sand", "soul_soil")),
    (
        "crimson_fungus warped_fungus crimson_roots warped_roots nether_sprouts",
        _on(*_SOIL, "farmland", "#nylium", "soul_soil"),
    ),
    ("brown_mushroom red_mushroom", _full),
    ("twisting_vines twisting_vines_plant", _either(_full, _on("twisting_vines", "twisting_vines_plant"))),
    ("kelp kelp_plant", _either(_holds_seaweed, _on("kelp", "kelp_plant"))),
    ("seagrass tall_seagrass", _holds_seaweed),
    ("small_dripleaf", _holds_small_dripleaf),
    ("big_dripleaf big_dripleaf_stem", _on(*_SOIL, "farmland", "clay", "big_dripleaf", "big_dripleaf_stem")),
    ("lily_pad", _either(_is_still_water, _on("ice", "frosted_ice"))),
    ("frogspawn", _is_still_water),
)
_GROUND_BY_NAME = {name: test for names, test in _GROUND for name in names.split()}
_GROUND_BY_SUFFIX: tuple[tuple[tuple[str, ...], Test], ...] = (
    (("_door", "_coral", "_coral_fan"), _full),
    (("rail",), _rigid),
    (("torch", "candle"), _centre),
    (("_sign", "_banner", "candle_cake"), _solid),
    (("_pressure_plate",), _either(_rigid, _centre)),
    (("_carpet",), _anything),
    (("_sapling",), _vegetation),
)
