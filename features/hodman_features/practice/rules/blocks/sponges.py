"""A sponge drinks the water round it."""

from collections import deque

from hodman_features.practice.rules.blocks import breaking
from hodman_features.practice.state.kinds import is_set
from hodman_features.practice.state.level import Level
from hodman_protocol.blocks import AIR
from hodman_protocol.geometry import FACES, BlockPos
from hodman_protocol.registry import Trait

_MOST_CELLS, _MOST_STEPS = 64, 6


def soak(level: Level, position: BlockPos) -> None:
    world = level.world
    wet: dict[BlockPos, None] = {}
    waiting = deque([(position, 0)])
    while waiting:
        cell, steps = waiting.popleft()
        for other in map(cell.step, FACES if steps < _MOST_STEPS else ()):
            if len(wet) < _MOST_CELLS and other not in wet and world.has(other, Trait.WATER):
                wet[other] = None
                waiting.append((other, steps + 1))
    if not wet:
        return
    dried = [(position, world.default("wet_sponge"))]
    for cell in wet:
        state = world.block_at(cell)
        if is_set(state, "waterlogged"):
            dried.append((cell, state.with_properties(waterlogged="false")))
            continue
        if state.name not in ("water", "bubble_column"):
            breaking.pop(level, cell, "dried")
        dried.append((cell, AIR))
    level.set_together(dried)
