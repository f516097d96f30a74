"""The ground of a rehearsal: a lawn at the foot of the build, or a save."""

from __future__ import annotations

from dataclasses import replace

from hodman_features.cli.demo_camp import find_camp, surface_at
from hodman_features.cli.request import require_height
from hodman_features.practice import Rules, World
from hodman_features.saves import Save
from hodman_features.schematics import Schematic
from hodman_protocol.geometry import BlockPos, Box
from hodman_protocol.registry import Registry

_FROM_SPAWN = 4


def beside_spawn(schematic: Schematic, rules: Rules | None = None) -> BlockPos:
    """On the lawn, which is lowered for a tall build."""
    rules = rules or Rules()
    lowest = rules.dimension.min_y + 1
    ground = max(lowest, min(rules.ground_y, lowest + rules.dimension.height - 1 - schematic.size[1]))
    return BlockPos(_FROM_SPAWN, ground, _FROM_SPAWN)


def start_of(save: Save, registry: Registry) -> BlockPos:
    return surface_at(_world_of(save, registry), save.start())


def rules_round(
    site: Box, rules: Rules, save: Save | None, registry: Registry, *, must_fit: bool = True
) -> Rules:
    """With the spawn beside the site. Unless it `must_fit`, only its corner need be in the save."""
    if save is None:
        dimension = rules.dimension
        ground = min(max(site.low.y, dimension.min_y + 1), dimension.min_y + dimension.height - 1)
        spawn = BlockPos(site.low.x - _FROM_SPAWN, ground, site.low.z - _FROM_SPAWN)
        return replace(rules, ground_y=ground, spawn=rules.spawn or spawn.floor_centre)
    needed = site if must_fit else Box(site.low, site.low)
    require_height(needed, save.dimension)
    save.require(needed, sound_within=16 * rules.view_distance)
    spawn = find_camp(_world_of(save, registry), site, 1, 1).low
    return replace(rules, terrain=save, dimension=save.dimension, ground_y=spawn.y, spawn=spawn.floor_centre)


def _world_of(save: Save, registry: Registry) -> World:
    return World(registry, save.dimension, save.dimension.min_y, save)
