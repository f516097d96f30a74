"""The guide's first real build, on a hillside of our own. `python -m tests.support.hillside` draws it."""

import math
import os
import tempfile

from hodman_features.practice import Rules
from hodman_features.schematics import cottage, render_in_place, surroundings_of, write_png
from hodman_protocol.geometry import BlockPos, Box, Vec3
from tests.support.references import DOCS
from tests.support.talk import Talk
from tests.support.trees import plant_oak

_POND = 65


def _height(x, z):
    return max(round(67.5 - 0.1 * (x - 20) - 0.27 * (z - 20) + 0.8 * math.sin(x / 4.5) * math.cos(z / 6)), 63)


class Hillside(Talk):
    def __init__(self):
        super().__init__({"cottage": cottage()}, rules=Rules(view_distance=3, spawn=Vec3(32.5, 72, 22.5)))
        self.owner.move(Vec3(20.5, _height(20, 20) + 1, 20.5))
        self.wait(1)

    def set_scene(self):
        for x, _, z in Box(BlockPos(2, 0, 2), BlockPos(38, 0, 38)):
            top = BlockPos(x, _height(x, z), z)
            self.world.fill(Box(top._replace(y=63), top), "dirt")
            self.world.set_block(top, "sand" if top.y < _POND else "grass_block")
            if top.y < _POND - 1:
                self.world.set_block(top._replace(y=_POND - 1), "water")
        for x, z in ((17, 15), (9, 8), (22, 5), (31, 10), (8, 22)):
            plant_oak(self.world, BlockPos(x, _height(x, z) + 1, z))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["HODMAN_HOME"]:
        scene = Hillside()
        for line in (
            "load cottage",
            "here centre",
            "move north 3",
            "ground",
            "where",
            "set obstacles tight",
            "check",
        ):
            print(f"> {line}\n< {scene.ask(line)}")
        scene.owner.move(Vec3(34.5, 64, 34.5))
        for line in ("set foundation cobblestone", "build", "yes"):
            print(f"> {line}\n< {scene.ask(line)}")
        print(f"< {scene.ending()}")
        box = Box.sized(scene.bot.feature(scene.features[2]).selections.placed().origin, cottage().size)
        ground = scene.world.read(surroundings_of(box))
        write_png(render_in_place(ground, box, scene.world.registry, size=1000), DOCS / "slope.png")
