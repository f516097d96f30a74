"""Item frames, paintings and leads, which drop when their block goes or their place is taken."""

from hodman_features.practice.rules.blocks import breaking
from hodman_features.practice.state.entities import Hanging
from hodman_features.practice.state.kinds import Kind, kind_of
from hodman_features.practice.state.shapes import Bounds, obstacles
from hodman_protocol.geometry import BlockPos, Box
from hodman_protocol.items import ItemStack
from hodman_protocol.registry import Trait

# Each kind, and the item that it drops as.
HANGING = {kind: kind for kind in ("item_frame", "glow_item_frame", "painting")} | {"leash_knot": "lead"}
_CHECK_TICKS = 100


def tick(hanging: Hanging) -> None:
    if (hanging.level.game.ticks - hanging.hung_at) % _CHECK_TICKS == 0 and not _is_held(hanging):
        knock_down(hanging, "unsupported")


def knock_down(hanging: Hanging, why: str) -> None:
    cell = hanging.position.block
    hanging.level.game.log.add("pop", position=cell, reason=f"{hanging.kind} {why}")
    hanging.remove()
    for stack in filter(None, (ItemStack(HANGING[hanging.kind]), hanging.item)):
        breaking.spill(hanging.level, cell, stack)


def _is_held(hanging: Hanging) -> bool:
    world, cell = hanging.level.world, hanging.position.block
    if hanging.kind == "leash_knot":
        return kind_of(world.block_at(cell).name) is Kind.FENCE
    return all(
        world.has(each.step(hanging.facing.opposite), Trait.SOLID)
        and not obstacles(world, _board(hanging, each))
        for each in _covered(hanging)
    )


def _covered(hanging: Hanging) -> Box:
    """Its own cell is the middle one, or of two the lower and the one on the left as it is looked at."""
    cell, (width, height) = hanging.position.block, hanging.canvas
    if hanging.kind != "painting":
        return Box(cell, cell)
    right = hanging.facing.counterclockwise
    top_right = cell.step(right, width // 2).offset(0, height // 2, 0)
    bottom_left = top_right.step(right, 1 - width).offset(0, 1 - height, 0)
    return Box(BlockPos(*map(min, top_right, bottom_left)), BlockPos(*map(max, top_right, bottom_left)))


def _board(hanging: Hanging, cell: BlockPos) -> Bounds:
    margin = 0.0 if hanging.kind == "painting" else 1 / 8
    spans = {0: (margin, 1 - margin), 1: (0, 1 / 16), -1: (15 / 16, 1)}
    axes = list(zip(cell, hanging.facing.vector, strict=True))
    return [at + spans[way][end] for end in (0, 1) for at, way in axes]
