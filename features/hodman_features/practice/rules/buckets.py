"""Items that aim for themselves: the server casts its own ray from the eye."""

from collections.abc import Sequence

from hodman_features.practice.rules.blocks import breaking
from hodman_features.practice.rules.blocks.fluids import SOURCE, can_soak, fluid_at, soaked
from hodman_features.practice.rules.checks import check_building, check_permission
from hodman_features.practice.rules.spending import spend
from hodman_features.practice.state.game import PlayerState
from hodman_features.practice.state.kinds import Kind, fluid_state, is_set, kind_of
from hodman_features.practice.state.log import Refused
from hodman_features.practice.state.shapes import Bounds, Hit, cast, outline
from hodman_protocol.blocks import AIR
from hodman_protocol.geometry import BlockPos
from hodman_protocol.items import ItemStack
from hodman_protocol.messages import Hand
from hodman_protocol.registry import Trait

_SURFACE = 8 / 9


def aim(player: PlayerState, *, at_sources: bool) -> Hit:
    world = player.world

    def shape_at(cell: BlockPos) -> Sequence[Bounds]:
        fluid = fluid_at(world, cell) if at_sources else None
        if fluid is None or fluid[1] != SOURCE:
            return outline(world, cell)
        top = 1.0 if fluid_at(world, cell.offset(0, 1, 0)) else _SURFACE
        return [*outline(world, cell), (0, 0, 0, 1, top, 1)]

    reach = player.reach if player.game.quirks.reach_is_attribute else 5.0
    hit = cast(player.eye, player.look.direction, reach, shape_at)
    if hit is None:
        raise Refused("air")
    check_permission(player, hit.position)
    return hit


def pour(player: PlayerState, hand: Hand, fluid: str) -> None:
    world, hit = player.world, aim(player, at_sources=False)
    skips = player.sneaking and player.game.quirks.sneaking_skips_waterlogging
    position = hit.position
    if skips or not _soaks(player, position, fluid):
        position = position.step(hit.face)
    check_building(player, position)
    state = world.block_at(position)
    soaks = _soaks(player, position, fluid)
    if not world.spans(position):
        raise Refused("height")
    if not soaks and world.has(position, Trait.SOLID) and not world.has(position, Trait.REPLACEABLE):
        raise Refused("occupied")
    spend(player, hand, leaving="bucket")
    if fluid == "water" and world.dimension.evaporates_water:
        raise Refused("evaporated")
    if soaks:
        player.level.set(position, soaked(state))
    else:
        if not state.is_air and kind_of(state.name) is not Kind.FLUID:
            breaking.pop(player.level, position, "washed away")
        player.level.set(position, fluid_state(fluid))
    player.note("use" if soaks else "place", position, world.block_at(position), "bucket")


def scoop(player: PlayerState, hand: Hand) -> None:
    position = aim(player, at_sources=True).position
    state = player.world.block_at(position)
    if is_set(state, "waterlogged"):
        taken, left = "water", state.with_properties(waterlogged="false")
    elif state.name in ("powder_snow", "bubble_column") or fluid_at(player.world, position) == (
        state.name,
        SOURCE,
    ):
        taken, left = state.name.replace("bubble_column", "water"), AIR
    else:
        raise Refused("no source")
    check_building(player, position)
    spend(player, hand, leaving=f"{taken}_bucket")
    player.level.set(position, left)
    player.note("use", position, left, "bucket")


def fill_bottle(player: PlayerState, hand: Hand) -> None:
    """The water stays."""
    position = aim(player, at_sources=True).position
    if fluid_at(player.world, position) != ("water", SOURCE):
        raise Refused("no source")
    spend(player, hand, leaving=ItemStack("potion", potion="water"))
    player.note("use", position, player.world.block_at(position), "bottle")


def _soaks(player: PlayerState, position: BlockPos, fluid: str) -> bool:
    return fluid == "water" and can_soak(player.world.block_at(position))
