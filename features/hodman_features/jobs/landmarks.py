"""Tells a job's world from another that has the same address and dimension, such as a network's lobby."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from hodman.world import World
from hodman_protocol.geometry import BlockPos, Box

_COLUMNS_A_SIDE = 4
_DEEPEST_SEARCH = 64
# Fewer than this could all have been dug up by a player.
_FEWEST_TO_JUDGE = 4
_SOILS = frozenset({"grass_block", "mycelium", "podzol", "dirt_path", "farmland"})


def sample_ground(world: World, site: Box, known: Mapping[BlockPos, str]) -> dict[BlockPos, str]:
    """`known`, and the top solid block below the site in each column round it that has since been loaded."""
    sampled = {(position.x, position.z) for position in known}
    found = dict(known)
    for x, z in _columns(site.grown(2)):
        if (x, z) not in sampled and world.is_loaded(BlockPos(x, 0, z)):
            below = (BlockPos(x, site.low.y - depth, z) for depth in range(1, _DEEPEST_SEARCH))
            ground = next((at for at in below if world.registry.collision(world.state_id(*at))), None)
            if ground is not None and (block := world.block_at(ground)):
                found[ground] = block.name
    return found


def is_mostly_gone(world: World, blocks: Mapping[BlockPos, str]) -> bool:
    """Whether over half of those that are loaded are now something else."""
    same = [
        _lasting(block.name) == _lasting(name)
        for position, name in blocks.items()
        if (block := world.block_at(position)) is not None
    ]
    return len(same) >= _FEWEST_TO_JUDGE and sum(same) * 2 < len(same)


def _columns(box: Box) -> Iterator[tuple[int, int]]:
    (x0, _, z0), (x1, _, z1) = box.low, box.high
    for step in range(_COLUMNS_A_SIDE):
        dx, dz = (x1 - x0) * step // _COLUMNS_A_SIDE, (z1 - z0) * step // _COLUMNS_A_SIDE
        yield from ((x0 + dx, z0), (x1, z0 + dz), (x1 - dx, z1), (x0, z1 - dz))


def _lasting(name: str) -> str:
    return "dirt" if name in _SOILS else name
