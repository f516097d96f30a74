"""A seeded design, and rough ground for it with hazards and other people's things in and around the site."""

from collections import Counter

from hodman_features.practice.rules.blocks.fire import odds_at
from hodman_features.practice.rules.blocks.power import is_powered
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import HORIZONTAL_FACES, BlockPos, Box, Face
from hodman_protocol.items import ItemStack
from hodman_protocol.registry import Trait

GROUND_Y = 64
# Each is in no design and no kit, so that it can be followed by its name.
STORED = ("gold_ingot", "book", "apple")
DROPPED = ("emerald", "elytra", "feather")
# Every block has a random tick each second, which is 68 times the game's rate.
FAST_TICKS = 205

_MASONRY = ("bricks", "stone_bricks", "polished_andesite")
_MARGIN = 3


class Layout:
    """`design` is by world position, and has every cell of `site`."""

    def __init__(self, random):
        self.random = random
        size = random.randint(3, 5), random.randint(2, 4), random.randint(3, 5)
        corner = BlockPos(random.randint(8, 14), GROUND_Y - random.choice((0, 0, 0, 1, 1, 2)), 9)
        self.site = Box.sized(corner, size)
        self.surroundings = Box(self.site.low.offset(-12, -5, -12), self.site.high.offset(12, 9, 12))
        self.design = dict.fromkeys(self.site, "air")
        self.hazards = random.sample(list(_HAZARDS), random.randint(2, 4))
        self.ornaments = random.sample(list(_ORNAMENTS), random.randint(0, 2))
        self._draw()

    def wanted(self):
        return {cell: BlockState.parse(text) for cell, text in self.design.items() if text != "air"}

    def bill(self, registry):
        names = (state.name for state in self.wanted().values())
        return Counter(registry.blocks[name].item or f"{name}_bucket" for name in names)

    def lay(self, server, wait):
        """Shape the ground, add the hazards, and let it all come to rest."""
        ground = _Ground(self, server)
        ground.roughen()
        for name in self.hazards:
            if name not in _AFTER_SETTLING:
                _HAZARDS[name](ground)
        ground.settle(wait)
        for name in self.hazards:
            if name in _AFTER_SETTLING:
                _HAZARDS[name](ground)
        ground.settle_drops(wait)

    def _draw(self):
        random, low, high = self.random, self.site.low, self.site.high
        floor = random.choice(_MASONRY)
        wall = random.choice(_MASONRY if "lava" in self.ornaments else (*_MASONRY, "oak_planks"))
        form = random.choice(("pad", "pad", "parapet", "pillars", "gable", "roofed"))
        for cell in self.site:
            edges = (cell.x in (low.x, high.x)) + (cell.z in (low.z, high.z))
            is_wall = {
                "parapet": edges and cell.y == low.y + 1,
                "pillars": edges == 2,
                "gable": cell.z == high.z,
                "roofed": edges == 2 or cell.y == high.y,
            }.get(form)
            self.design[cell] = floor if cell.y == low.y else wall if is_wall else "air"
        free = [cell for cell in self.site if cell.y == low.y + 1 and self.design[cell] == "air"]
        for name in self.ornaments:
            if name in ("water", "lava"):
                self._draw_basin(name, floor, free)
            elif free:
                cell = random.choice(free)
                self.design[cell] = random.choice(_ORNAMENTS[name])
                if name == "flower":
                    self.design[cell.step(Face.DOWN)] = "coarse_dirt"
                # Apart, so that the design is at rest by itself.
                free = [other for other in free if abs(other.x - cell.x) + abs(other.z - cell.z) > 2]

    def _draw_basin(self, fluid, rim, free):
        middle = self.site.low.offset(1, 1, 1)
        cells = [middle, *map(middle.step, HORIZONTAL_FACES)]
        if all(self.design[cell] in ("air", "oak_planks", *_MASONRY) for cell in cells):
            self.design |= dict.fromkeys(cells, rim) | {middle: f"{fluid}[level=0]"}
            free[:] = [cell for cell in free if cell not in cells]


_ORNAMENTS = {
    "water": (),
    "lava": (),
    "loose": ("red_sand", "gravel", "white_concrete_powder"),
    "light": ("torch", "lantern"),
    "flower": ("cornflower",),
    "tnt": ("tnt",),
    "power": ("redstone_block", "redstone_torch"),
    "piston": tuple(f"piston[facing={side.label},extended=false]" for side in HORIZONTAL_FACES),
    "rail": ("rail",),
    "store": ("chest", "hopper[facing=down]"),
}


class _Ground:
    def __init__(self, layout, server):
        self.layout, self.server, self.world = layout, server, server.world
        self.random, self.site = layout.random, layout.site

    def roughen(self):
        random, low, high = self.random, self.site.low, self.site.high
        for _ in range(random.randint(3, 6)):
            x, z = random.randint(low.x - _MARGIN, high.x), random.randint(low.z - _MARGIN, high.z)
            block = random.choice(("stone", "stone", "dirt", "dirt", "andesite", "coal_ore", "air"))
            for column in Box.sized(BlockPos(x, 0, z), (random.randint(2, 4), 1, random.randint(2, 4))):
                top = self.top(column)
                if abs(top.y - GROUND_Y) < 2:
                    self.world.set_block(top.step(Face.DOWN) if block == "air" else top, block)

    def top(self, column):
        """The first free cell over the ground."""
        cell = BlockPos(column.x, GROUND_Y + 8, column.z)
        while not self.world.has(cell.step(Face.DOWN), Trait.FULL_CUBE):
            cell = cell.step(Face.DOWN)
        return cell

    def edge(self):
        """A cell on the site's rim at floor height, and the way out from it."""
        side = self.random.choice(HORIZONTAL_FACES)
        rim = [cell for cell in self.site if cell.y == self.site.low.y and cell.step(side) not in self.site]
        return self.random.choice(rim), side

    def beside(self, most=2):
        cell, side = self.edge()
        return self.top(cell.step(side, self.random.randint(1, most)))

    def inside(self):
        return self.top(self.random.choice(list(self.site)))

    def near(self):
        return self.inside() if self.random.random() < 0.4 else self.beside()

    def next_to(self, *names):
        """Just outside, level with one of these blocks of the design if that can be, and on firm ground."""
        design = self.layout.design
        ours = [cell for cell in design if design[cell].startswith(names)]
        cells = [
            cell.step(side) for cell in ours for side in HORIZONTAL_FACES if cell.step(side) not in design
        ]
        if not cells:
            return self.beside(1)
        cell = self.random.choice(cells)
        self.bank(cell.step(Face.DOWN))
        return cell

    def bank(self, cell, block="stone"):
        """Fill this cell, and the column under it."""
        while not self.world.has(cell, Trait.FULL_CUBE):
            self.world.set_block(cell, block)
            cell = cell.step(Face.DOWN)

    def put(self, cell, block, on=None):
        if on:
            self.world.set_block(cell.step(Face.DOWN), on)
        self.world.set_block(cell, block)

    def pool(self, cell, fluid, *, covered=False):
        cells = list(Box.sized(cell, (self.random.randint(1, 2), 1, self.random.randint(1, 2))))
        for each in cells:
            for side in (*HORIZONTAL_FACES, Face.DOWN, *[Face.UP] * covered):
                self.bank(each.step(side))
        for each in cells:
            self.world.set_block(each, fluid)

    def settle(self, wait):
        world, area = self.world, self.layout.surroundings
        near = Box(self.site.low.offset(-7, -3, -7), self.site.high.offset(7, 8, 7))
        plain = ("stone", "dirt", "grass_block", "andesite", "coal_ore")
        lively = {cell: state for cell, state in world.blocks_in(near).items() if state.name not in plain}
        for cell in lively:
            self.server.disturb(cell)
        wait(7 if any(state.name == "lava" for state in lively.values()) else 0)
        self._clear_round_lava(area)
        self.server.change_rules(random_tick_speed=FAST_TICKS)
        for _ in range(20):
            before = world.revision
            wait(2)
            self._clear_round_lava(area)
            if world.revision == before and not self.server.entities:
                break
        else:
            raise AssertionError("The scene does not come to rest.")
        self.server.change_rules(random_tick_speed=3)
        for drop in self.server.drops:
            drop.remove()

    def settle_drops(self, wait):
        for _ in range(10):
            if all(drop.is_resting for drop in self.server.drops):
                break
            wait(1)
        for drop in self.server.drops:
            if not drop.is_resting:
                drop.remove()
        wait(0.5)

    def _clear_round_lava(self, area):
        """Open lava would sooner or later light these without any help."""
        world = self.world
        for lava in world.cells_with(world.registry.traits & Trait.LAVA.value != 0):
            if any(world.has(cell, Trait.AIR) for cell in Box(lava.offset(-1, 1, -1), lava.offset(1, 1, 1))):
                for cell, state in world.blocks_in(Box(lava.offset(-3, 0, -3), lava.offset(3, 3, 3))).items():
                    if odds_at(world, cell).catches or state.name in ("chest", "barrel", "fire"):
                        self.server.update_block(cell, "air")


def _pond(ground):
    ground.pool(ground.near().step(Face.DOWN), "water")


def _lava_pool(ground):
    ground.pool(ground.near().step(Face.DOWN), "lava")


def _pocket(ground):
    """Sealed in rock, inside the site or just behind its side."""
    cell, side = ground.edge()
    cell = cell.step(side, ground.random.choice((-1, 1))).step(Face.UP, ground.random.randint(0, 1))
    ground.pool(cell, ground.random.choice(("lava", "water")), covered=True)


def _stream(ground):
    """In a ditch along the site's side."""
    cell, side = ground.edge()
    start = ground.top(cell.step(side, ground.random.randint(1, 2))).step(Face.DOWN)
    ditch = [start.step(side.clockwise, step) for step in range(4)]
    for each in ditch:
        for way in (*HORIZONTAL_FACES, Face.DOWN):
            ground.bank(each.step(way))
    for each in ditch:
        ground.put(each, "water" if each == start else "air")


def _ice(ground):
    cell = ground.inside().step(Face.DOWN, ground.random.randint(0, 1))
    for each in (cell, cell.step(ground.random.choice(HORIZONTAL_FACES))):
        ground.put(each, "ice")


def _dune(ground):
    block, corner = ground.random.choice(("sand", "gravel")), ground.near()
    for column in Box.sized(corner, (2, 1, ground.random.randint(1, 2))):
        top = ground.top(column)
        for height in range(ground.random.randint(1, 2)):
            ground.put(top.step(Face.UP, height), block)


def _plants(ground):
    for _ in range(ground.random.randint(3, 6)):
        plant = ground.random.choice(("poppy", "fern", "fern", "snow", "torch", "oak_sapling"))
        ground.put(ground.near(), plant, on="grass_block")


def _garden(ground):
    cell, side = ground.edge()
    well = ground.top(cell.step(side, 2))
    for way in HORIZONTAL_FACES:
        ground.bank(well.step(Face.DOWN).step(way), "dirt")
    ground.put(well, "air", on="water")
    ground.put(well.step(side.opposite), "wheat[age=7]", on="farmland[moisture=7]")
    ground.put(well.step(side.clockwise), "sugar_cane", on="dirt")


def _bush(ground):
    log = ground.near()
    ground.put(log, "oak_log")
    for side in (Face.UP, *ground.random.sample(HORIZONTAL_FACES, 2)):
        if ground.world.has(log.step(side), Trait.AIR):
            ground.put(log.step(side), "oak_leaves[distance=1]")


def _cactus(ground):
    cell = ground.near()
    for side in HORIZONTAL_FACES:
        ground.put(cell.step(side), "air")
    ground.put(cell, "cactus", on="sand")


def _power(ground):
    cell = ground.next_to("tnt", "piston", "hopper")
    ground.put(
        cell, ground.random.choice(("redstone_block", "redstone_torch", "lever[face=floor,powered=true]"))
    )


def _circuit(ground):
    """It runs out of the site."""
    cell, side = ground.edge()
    start = ground.top(cell)
    end = ground.random.choice(("redstone_lamp", f"sticky_piston[facing={side.label}]"))
    for step, block in enumerate(("redstone_block", "redstone_wire", end)):
        ground.bank(start.step(side, step).step(Face.DOWN))
        ground.put(start.step(side, step), block)


def _machine(ground):
    cell = ground.next_to("redstone")
    side = ground.random.choice(HORIZONTAL_FACES).label
    ground.put(
        cell, ground.random.choice((f"piston[facing={side}]", "iron_trapdoor", f"observer[facing={side}]"))
    )


def _track(ground):
    ground.put(ground.next_to("rail"), f"rail[shape={ground.random.choice(('north_south', 'east_west'))}]")


def _powder_snow(ground):
    ground.put(ground.near().step(Face.DOWN), "powder_snow")


def _hopper(ground):
    cell = ground.beside().step(Face.DOWN)
    ground.put(cell, "hopper[facing=down]", on="barrel")


def _tnt(ground):
    cell = ground.next_to("redstone") if ground.random.random() < 0.7 else ground.inside()
    world = ground.world
    around = world.blocks_in(Box(cell, cell).grown(3)).values()
    if (
        _is_quiet(ground, cell)
        and not is_powered(world, cell)
        and all(each.name != "lava" for each in around)
    ):
        ground.put(cell, "tnt")


def _container(ground):
    cell = ground.near()
    around = ground.world.blocks_in(Box(cell, cell).grown(3)).values()
    if _is_quiet(ground, cell) and all(each.name not in ("lava", "hopper") for each in around):
        ground.put(cell, ground.random.choice(("chest", "barrel")))
        ground.world.stock(cell, {name: ground.random.randint(1, 40) for name in STORED[:2]})


def _frame(ground):
    cell, side = ground.edge()
    wall = ground.top(cell.step(side, ground.random.choice((0, 1, 1, 1))))
    facing = ground.random.choice(HORIZONTAL_FACES)
    if _is_quiet(ground, wall) and ground.world.has(wall.step(facing), Trait.AIR):
        ground.put(wall, "stone")
        kind = ground.random.choice(("item_frame", "item_frame", "glow_item_frame", "painting"))
        ground.server.hang(
            kind, wall.step(facing), facing, None if kind == "painting" else ItemStack(STORED[2])
        )


def _drops(ground):
    for name in ground.random.sample(DROPPED, 2):
        count = 1 if name == "elytra" else ground.random.randint(1, 20)
        cell = ground.beside(4) if ground.random.random() < 0.8 else ground.inside()
        if _is_quiet(ground, cell):
            ground.server.drop_item(ItemStack(name, count), cell)


def _is_quiet(ground, cell):
    """Whether a block can be added here without anything noticing."""
    world, cells = ground.world, Box(cell, cell).grown(1)
    touchy = ("water", "lava", "cactus", "farmland", "hopper", "observer", "redstone_wire", "piston_head")
    is_hung = any(
        entity.position.block in cells for entity in (*ground.server.entities, *ground.server.drops)
    )
    is_touchy = any(state.name in touchy for state in world.blocks_in(cells).values())
    return world.has(cell, Trait.AIR) and not is_hung and not is_touchy


_HAZARDS = {
    hazard.__name__.removeprefix("_"): hazard
    for hazard in (
        *(_pond, _lava_pool, _pocket, _stream, _ice, _dune, _plants, _garden, _bush, _cactus, _power),
        *(_circuit, _machine, _track, _powder_snow, _hopper, _tnt, _container, _frame, _drops),
    )
}
_AFTER_SETTLING = ("tnt", "container", "frame", "drops")
