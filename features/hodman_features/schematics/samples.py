"""The cottage that `hodman demo` builds: timber-framed, with a tiled roof and its door to the south."""

from hodman_features.schematics.schematic import Schematic
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Box
from hodman_protocol.versions import SUPPORTED

_WEST, _EAST, _NORTH, _SOUTH = 1, 9, 1, 7
_DOOR, _RIDGE = 5, 4
_BEAM = 5

_WALL = "birch_planks"
_DRY = "waterlogged=false"
_Corner = tuple[int, int, int]


class _Site(dict[BlockPos, BlockState]):
    def fill(self, state: str, first: _Corner, second: _Corner | None = None) -> None:
        box = Box.between(BlockPos(*first), BlockPos(*(second or first)))
        self.update(dict.fromkeys(box, BlockState.parse(state)))


def cottage() -> Schematic:
    """It stands on flat grass, and every state is complete and the same on all supported versions."""
    site = _Site()
    for part in (_frame, _openings, _roof, _furniture, _garden):
        part(site)
    built = Schematic.from_blocks(site)
    return Schematic(built.palette, built.grid, name="cottage", data_version=SUPPORTED[0].data_version)


def _stairs(material: str, facing: str, half: str = "bottom") -> str:
    return f"{material}_stairs[facing={facing},half={half},shape=straight,{_DRY}]"


def _frame(site: _Site) -> None:
    site.fill("cobblestone", (_WEST, 0, _NORTH), (_EAST, 0, _SOUTH))
    site.fill("oak_planks", (_WEST + 1, 0, _NORTH + 1), (_EAST - 1, 0, _SOUTH - 1))
    for z in (_NORTH, _SOUTH):
        site.fill(_WALL, (_WEST, 1, z), (_EAST, _BEAM - 1, z))
        site.fill("spruce_log[axis=x]", (_WEST, _BEAM, z), (_EAST, _BEAM, z))
    for x in (_WEST, _EAST):
        site.fill(_WALL, (x, 1, _NORTH), (x, _BEAM - 1, _SOUTH))
        site.fill("spruce_log[axis=z]", (x, _BEAM - 1, _NORTH), (x, _BEAM - 1, _SOUTH))
        for rise in range(3):
            site.fill(
                _WALL,
                (x, _BEAM + rise, _NORTH + 1 + max(rise - 1, 0)),
                (x, _BEAM + rise, _SOUTH - max(rise, 1)),
            )
        for z in (_NORTH, _SOUTH):
            site.fill("spruce_log[axis=y]", (x, 1, z), (x, _BEAM, z))
    site.fill("spruce_log[axis=z]", (_DOOR, _BEAM, _NORTH + 1), (_DOOR, _BEAM, _SOUTH - 1))


def _openings(site: _Site) -> None:
    along_x = f"glass_pane[east=true,west=true,north=false,south=false,{_DRY}]"
    along_z = f"glass_pane[east=false,west=false,north=true,south=true,{_DRY}]"
    for x in (_DOOR - 2, _DOOR + 2):
        for z in (_NORTH, _SOUTH):
            site.fill(along_x, (x, 2, z), (x, 3, z))
    for x in (_WEST, _EAST):
        site.fill(along_z, (x, 2, _RIDGE - 1), (x, 3, _RIDGE + 1))
        site.fill(along_z, (x, _BEAM, _RIDGE), (x, _BEAM + 1, _RIDGE))
    for y, half in enumerate(("lower", "upper"), 1):
        door = f"dark_oak_door[facing=north,half={half},hinge=left,open=false,powered=false]"
        site.fill(door, (_DOOR, y, _SOUTH))
    site.fill(_stairs("cobblestone", "north"), (_DOOR, 0, _SOUTH + 1))


def _roof(site: _Site) -> None:
    for rise in range(4):
        y = _BEAM + rise
        for z, facing in ((_NORTH - 1 + rise, "south"), (_SOUTH + 1 - rise, "north")):
            site.fill(_stairs("spruce", facing), (_WEST - 1, y, z), (_EAST + 1, y, z))
            site.fill(_stairs("brick", facing), (_WEST, y, z), (_EAST, y, z))
    top = _BEAM + 3
    site.fill("spruce_log[axis=x]", (_WEST - 1, top, _RIDGE), (_EAST + 1, top, _RIDGE))
    site.fill(f"spruce_slab[type=bottom,{_DRY}]", (_WEST - 1, top + 1, _RIDGE), (_EAST + 1, top + 1, _RIDGE))
    site.fill("stone_bricks", (_WEST + 1, 1, _SOUTH - 1), (_WEST + 1, top + 1, _SOUTH - 1))
    site.fill(f"stone_brick_slab[type=bottom,{_DRY}]", (_WEST + 1, top + 2, _SOUTH - 1))


def _furniture(site: _Site) -> None:
    site.fill(f"lantern[hanging=true,{_DRY}]", (_DOOR, _BEAM - 1, _RIDGE))
    site.fill("bookshelf", (_EAST - 1, 1, _NORTH + 1), (_EAST - 1, 2, _NORTH + 1))
    site.fill(f"oak_slab[type=top,{_DRY}]", (_WEST + 1, 1, _NORTH + 1), (_WEST + 2, 1, _NORTH + 1))


def _garden(site: _Site) -> None:
    post = f"spruce_fence[east=false,west=false,north=false,south=false,{_DRY}]"
    for x in (_WEST - 1, _EAST + 1):
        site.fill(post, (x, 0, _SOUTH + 3))
        site.fill(f"lantern[hanging=false,{_DRY}]", (x, 1, _SOUTH + 3))
    for x, flower in zip((2, 3, 4, 6, 7, 8), ("poppy", "dandelion", "cornflower") * 2, strict=True):
        site.fill(flower, (x, 0, _SOUTH + 1 + x % 2))
    hedge = f"oak_leaves[distance=7,persistent=true,{_DRY}]"
    for x in (_WEST - 1, _EAST + 1):
        site.fill(hedge, (x, 0, _RIDGE - 1), (x, 0, _RIDGE + 1))
