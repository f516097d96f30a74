"""Real houses on sites that are drawn by seed from the three saves."""

import random
from dataclasses import dataclass
from functools import cache

import numpy as np

from hodman_features.cli.request import Request
from hodman_features.schematics import read_schematic
from hodman_protocol.geometry import BlockPos, Box
from tests.support.real_ground import as_saved, surface
from tests.support.shared import shared_path

HOUSES = (
    "simple-house.litematic",
    "simple-hut.litematic",
    "witch-hut-small.nbt",
    "witch-hut-large.nbt",
    "green-cottage-v3.schem",
)
# A save, with the least and the greatest x and z.
WOODS = ("forest-river", 0, 0, 63, 63)
PLAINS = ("snowy-plains", 0, 0, 63, 63)
TAIGA = ("cold-coast", -48, 376, -1, 447)
OCEAN = ("cold-coast", -64, 200, -1, 367)
SPIKES = ("cold-coast", 1024, 320, 1183, 511)
_KNOWN_AROUND = 6


@dataclass(frozen=True)
class Lie:
    """Of the ground under a house."""

    heights: np.ndarray
    tops: list[str]
    logs: int

    @property
    def rise(self):
        return int(np.percentile(self.heights, 85) - np.percentile(self.heights, 15))

    def share(self, *names):
        return sum(top in names for top in self.tops) / len(self.tops)


KINDS = {
    "forest": ((WOODS, TAIGA), lambda lie: lie.logs >= 4 and lie.rise <= 3 and not lie.share("water")),
    "slope": ((WOODS, PLAINS, TAIGA), lambda lie: 2 <= lie.rise <= 6 and not lie.share("water")),
    "shore": ((WOODS, TAIGA), lambda lie: 0.2 <= lie.share("water") <= 0.6 and lie.rise <= 3),
    "snow": ((PLAINS, SPIKES), lambda lie: lie.share("snow_block", "grass_block") > 0.9 and lie.rise <= 3),
    "ice": ((OCEAN, SPIKES), lambda lie: lie.share("ice", "packed_ice") >= 0.4 and lie.rise <= 6),
    "hill": ((PLAINS, TAIGA, SPIKES), lambda lie: 3 <= lie.rise <= 8 and not lie.share("water")),
}


@dataclass(frozen=True)
class Pair:
    seed: int
    kind: str
    house: str
    save: str
    request: Request

    def __str__(self):
        request = self.request
        return (
            f"{self.house} --world {self.save} --at {BlockPos(*request.at)} --rotate {request.rotate} "
            f"--obstacles {request.obstacles} --foundation {request.foundation}"
        )


@cache
def house_named(name):
    return read_schematic(shared_path("schematics", name))


def draw_pair(seed):
    """Any thirty seeds in a row put each house on each kind of ground."""
    draw, kind, house = random.Random(seed), list(KINDS)[seed % len(KINDS)], HOUSES[seed % len(HOUSES)]
    return Pair(seed, kind, house, *draw_site(draw, kind, house_named(house).size))


def draw_site(draw, kind, size):
    """A save, and a request to build something of that size in it."""
    areas, suits = KINDS[kind]
    rotation = draw.choice((0, 90, 180, 270))
    width, height, length = size[::-1] if rotation % 180 else size
    while True:
        save, west, north, east, south = draw.choice(areas)
        world = as_saved(save)
        plot = Box.sized(
            BlockPos(draw.randint(west, east), 0, draw.randint(north, south)), (width, 1, length)
        )
        if not all(map(world.is_known, plot.grown(_KNOWN_AROUND).chunks())):
            continue
        cells = [surface(world, x, z) for x, _, z in plot]
        heights = np.array([cell.y for cell in cells])
        # On the ground or with its floor let into it, and in a hill at the hill's foot.
        y = int(np.percentile(heights, 15 if kind == "hill" else 50)) - draw.randint(0, 1)
        box = Box.sized(plot.low._replace(y=y), (width, height, length))
        tops = [world.block_at(cell.offset(0, -1, 0)).name for cell in cells]
        logs = sum(block.name.endswith("_log") for block in world.blocks_in(box).values())
        if suits(Lie(heights, tops, logs)):
            obstacles = draw.choice(("clear", "tight"))
            return save, Request(
                at=box.low, rotate=str(rotation), obstacles=obstacles, foundation="cobblestone", wait=0
            )
