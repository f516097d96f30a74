"""Ground that the game generated, for a stage: `Stage(rules=on_ground(*PLACES["slope"]))`."""

from functools import cache

from hodman_features.practice import Rules, World
from hodman_features.saves import Save
from hodman_protocol.geometry import BlockPos
from hodman_protocol.registry import Trait, registry_for
from hodman_protocol.versions import NEWEST
from tests.support.shared import shared_path

# A save, and the x and z of dry ground in it.
PLACES = {
    "forest": ("forest-river", 44, 28),
    # The river, some six deep, is west of x 27.
    "shore": ("forest-river", 29, 36),
    # It rises to the east.
    "slope": ("cold-coast", -28, 396),
    "snow": ("snowy-plains", 32, 32),
    # The frozen river is east of x 1136.
    "ice": ("cold-coast", 1128, 376),
    # It rises to the west, among ice spikes.
    "hill": ("cold-coast", 1104, 392),
}


@cache
def saved(name):
    return Save(shared_path("worlds", name))


def surface(world, x, z):
    """The cell over the ground or the water, under any trees and in any plants."""
    cell = BlockPos(x, 200, z)
    while True:
        below = cell.offset(0, -1, 0)
        is_tree = world.block_at(below).name.endswith(("_leaves", "_log"))
        if world.has(below, Trait.WATER | Trait.LAVA) or (world.has(below, Trait.FULL_CUBE) and not is_tree):
            return cell
        cell = below


@cache
def as_saved(name):
    """A world to look at, and not to change."""
    save = saved(name)
    return World(registry_for(NEWEST), save.dimension, 64, save)


def on_ground(name, x, z, **rules):
    """Rules for that save, with the spawn on the surface there. A short view saves time."""
    spawn = surface(as_saved(name), x, z)
    rules = {"view_distance": 3, "ground_y": spawn.y, "spawn": spawn.floor_centre} | rules
    return Rules(terrain=saved(name), **rules)
