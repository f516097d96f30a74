"""Houses drawn by seed and built on foot on real ground: sealed attics, chimneys, eaves and floating lamps.

python -m tests.support.random_houses FIRST [END] prints how each went.
"""

import sys
from itertools import product
from random import Random

from hodman.config import Settings
from hodman_features.builder import Outcome
from hodman_features.practice import Rules
from hodman_features.schematics import Schematic
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import NEWEST
from tests.benchmarks.tick_budget import TimedRun
from tests.support.ground_sites import KINDS, draw_site
from tests.support.real_ground import saved

SIDES = ("north", "south", "east", "west")
STOREY = 4
LONGEST_GAME_SECONDS = 1500


class House:
    def __init__(self, draw):
        self.draw, self.blocks = draw, {}
        self.width, self.depth = draw.randint(4, 8), draw.randint(4, 8)
        self.height = STOREY * draw.randint(1, 2) + draw.randint(0, 1)
        self.wall = draw.choice(["stone_bricks", "oak_planks", "bricks"])
        self.walls()
        self.floors()
        draw.choice([self.gable, self.gable, self.flat_roof, lambda: None])()
        for part in (self.chimney, self.door, self.lamp, self.lamp, self.balcony, self.post):
            if draw.random() < 0.5:
                part()

    def schematic(self):
        low = [min(cell[axis] for cell in self.blocks) for axis in range(3)]
        return Schematic.from_blocks(
            {
                BlockPos(*cell).offset(*(-each for each in low)): BlockState.parse(text)
                for cell, text in self.blocks.items()
            }
        )

    def is_wall(self, x, z):
        return x in (0, self.width - 1) or z in (0, self.depth - 1)

    def indoors(self):
        return self.draw.randint(1, self.width - 2), self.draw.randint(1, self.depth - 2)

    def walls(self):
        draw = self.draw
        for x, y, z in product(range(self.width), range(self.height), range(self.depth)):
            stairs = f"oak_stairs[facing={draw.choice(SIDES)},half={draw.choice(['top', 'bottom'])}]"
            odd = draw.choice([f"oak_log[axis={draw.choice('xz')}]", stairs, "glass"])
            if self.is_wall(x, z):
                self.blocks[x, y, z] = odd if y and draw.random() < 0.15 else self.wall

    def floors(self):
        for y in range(0, self.height, STOREY):
            hatch = self.indoors() if y and self.draw.random() < 0.5 else None
            if self.draw.random() < 0.7:
                cells = product(range(1, self.width - 1), range(1, self.depth - 1))
                self.blocks |= {(x, y, z): "spruce_planks" for x, z in cells if (x, z) != hatch}

    def gable(self):
        for x, z in product(range(-1, self.width + 1), range(-1, self.depth + 1)):
            west, east = x + 1, self.width - x
            top, facing = self.height - 1 + min(west, east), "east" if west < east else "west"
            self.blocks[x, top, z] = "oak_planks" if west == east else f"oak_stairs[facing={facing}]"
            if z in (0, self.depth - 1):
                self.blocks |= {(x, y, z): self.wall for y in range(self.height, top)}

    def flat_roof(self):
        for x, z in product(range(-1, self.width + 1), range(-1, self.depth + 1)):
            is_eave = x in (-1, self.width) or z in (-1, self.depth)
            self.blocks[x, self.height, z] = "oak_slab[type=bottom]" if is_eave else "oak_planks"

    def chimney(self):
        """Hollow, with no way in at its foot."""
        top = max(y for _, y, _ in self.blocks) + 2
        for dx, y, z in product(range(3), range(top), range(3)):
            cell = self.width - 1 + dx, y, z
            self.blocks[cell] = "air" if dx == z == 1 else "cobblestone"

    def door(self):
        self.blocks[1, 1, 0] = "oak_door[facing=south,half=lower]"
        self.blocks[1, 2, 0] = "oak_door[facing=south,half=upper]"

    def lamp(self):
        x, z = self.indoors()
        self.blocks[x, self.draw.randint(2, self.height), z] = "shroomlight"

    def balcony(self):
        y = self.draw.randint(3, self.height - 1)
        for x in range(1, self.width - 1):
            self.blocks[x, y, self.depth] = "spruce_stairs[facing=north,half=top]"

    def post(self):
        self.blocks[-3, self.draw.randint(2, self.height + 2), self.draw.randrange(self.depth)] = self.wall


class Trial(TimedRun):
    def __init__(self, seed):
        draw, registry, settings = Random(seed), registry_for(NEWEST), Settings()
        schematic, self.kind = House(draw).schematic(), list(KINDS)[seed % len(KINDS)]
        save, request = draw_site(draw, self.kind, schematic.size)
        self.options = request.options(settings, registry)
        setting = {"save": saved(save), "rules": Rules(view_distance=3), "options": self.options}
        super().__init__(request.site(schematic, registry), NEWEST, settings, survival=True, **setting)

    def faults(self):
        """Builds it. The server's world and log are the judge."""
        report = self.build(self.options, self._stop_in_time)
        counts = self.harm().as_json() | {"set-backs": self.server.log.count("setback")}
        faults = [f"{count} {what}" for what, count in counts.items() if count]
        return faults if report.state is Outcome.DONE else [report.summary(), *faults]

    def _stop_in_time(self, _progress):
        if self.clock.seconds() > LONGEST_GAME_SECONDS:
            self.state.stopped = "Out of time."


if __name__ == "__main__":
    first, *end = map(int, sys.argv[1:])
    for seed in range(first, end[0] if end else first + 1):
        trial = Trial(seed)
        print(seed, trial.kind, *trial.faults() or ["clean"], f"{trial.clock.seconds():.0f} s", flush=True)
