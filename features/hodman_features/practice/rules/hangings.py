"""Item frames, paintings and leads, which drop when their block goes or their place is taken."""

from hodman_features.practice.rules.blocks import breaking
from hodman_features.practice.state.entities import Hanging
from hodman_features.practice.state.kinds import Kind, kind_of
from hodman_features.practice.state.shapes import obstacles
from hodman_protocol.items import ItemStack
from hodman_protocol.registry import Trait

# Each kind, and the item that it drops as.
HANGING = {kind: kind for kind in ("item_frame", "glow_item_frame", "painting")} | {"leash_knot": "lead"}
_CHECK_TICKS = 100


def tick(hanging: Hanging) -> None:
    if (hanging.level.game.ticks - hanging.hung_at) % _CHECK_TICKS == 0 and not is_held(hanging):
        knock_down(hanging, "unsupported")


def knock_down(hanging: Hanging, why: str) -> None:
    cell = hanging.position.block
    hanging.level.game.log.add("pop", position=cell, reason=f"{hanging.kind} {why}")
    hanging.remove()
    for stack in filter(None, (ItemStack(HANGING[hanging.kind]), hanging.item)):
        breaking.spill(hanging.level, cell, stack)


def is_held(hanging: Hanging) -> bool:
    world, cell = hanging.level.world, hanging.position.block
    if hanging.kind == "leash_knot":
        return kind_of(world.block_at(cell).name) is Kind.FENCE
    walls = (each.step(hanging.facing.opposite) for each in hanging.covered)
    return all(world.has(wall, Trait.SOLID) for wall in walls) and not obstacles(world, hanging.bounds)
