"""What the owner has chosen so far: which schematic, where, which way round, and how much of it."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from hodman import CommandError
from hodman_features.builder import Site
from hodman_features.mapart import MAP_SIDE, MapOptions
from hodman_features.schematics import Schematic, adapt, transform
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Box
from hodman_protocol.registry import Registry

_LITEMATICA_ROTATIONS = {0: "NONE", 90: "CW_90", 180: "CW_180", 270: "CCW_90"}
_LITEMATICA_MIRRORS = {None: "NONE", "x": "FRONT_BACK", "z": "LEFT_RIGHT"}


class Selection(Struct, frozen=True):
    """It is stored as JSON, so fields may be added, with defaults, but never renamed."""

    name: str
    path: str
    sha256: str
    # Of the file, before it is turned: its size, and its lowest corner as seen from its own origin.
    size: tuple[int, int, int]
    offset: BlockPos = BlockPos(0, 0, 0)
    origin: BlockPos | None = None
    dimension: str = ""
    # The mirror comes first.
    rotation: int = 0
    mirror: Literal["x", "z"] | None = None
    skipped: frozenset[str] = frozenset()
    replaced: tuple[tuple[str, str], ...] = ()
    layers: tuple[int, int] | None = None
    # Cells that an owner allowed, for this design in this place.
    allowed: frozenset[BlockPos] = frozenset()
    # How it was made, if from a picture.
    picture: MapOptions | None = None

    @property
    def turned_size(self) -> tuple[int, int, int]:
        width, height, length = self.size
        return (length, height, width) if self.rotation % 180 else self.size

    @property
    def box(self) -> Box | None:
        return None if self.origin is None else Box.sized(self.origin, self.turned_size)

    def stands_as(self, other: Selection) -> bool:
        """Whether both put the same schematic in the same place."""
        mine, theirs = (
            (each.sha256, each.origin, each.dimension, each.rotation, each.mirror) for each in (self, other)
        )
        return mine == theirs

    def without_allowed(self) -> Selection:
        return replace(self, allowed=frozenset())

    def at(self, origin: BlockPos, dimension: str) -> Selection:
        return replace(self, origin=origin, dimension=dimension)

    def centred_on(self, middle: BlockPos, dimension: str) -> Selection:
        width, _, length = self.turned_size
        return self.at(middle.offset(-(width // 2), 0, -(length // 2)), dimension)

    def on_map(self, inside: BlockPos, dimension: str) -> Selection:
        """On the map that holds this position. A row to spare lies north of it, where it shades the first."""
        west, north = (
            (along + MAP_SIDE // 2) // MAP_SIDE * MAP_SIDE - MAP_SIDE // 2 for along in inside[::2]
        )
        return self.at(BlockPos(west, inside.y, north - self.has_shading_row), dimension)

    @property
    def is_map_sized(self) -> bool:
        return min(self.size[::2]) >= MAP_SIDE

    @property
    def fills_maps(self) -> bool:
        return self.is_map_sized and all(side % MAP_SIDE <= 1 for side in self.size[::2])

    @property
    def has_shading_row(self) -> bool:
        length = self.turned_size[2]
        return length > MAP_SIDE and length % MAP_SIDE == 1

    def _require_turnable(self) -> None:
        if self.picture is not None:
            raise CommandError(
                "A map is shaded from the north. Turn or flip the picture itself, and load it."
            )

    def moved(self, by: BlockPos) -> Selection:
        return self if self.origin is None else replace(self, origin=self.origin.offset(*by))

    def turned(self, degrees: int) -> Selection:
        """About its middle."""
        self._require_turnable()
        turned = replace(self, rotation=(self.rotation + degrees) % 360)
        # Rounding towards zero makes a turn and its opposite cancel out.
        shift = int((self.turned_size[0] - turned.turned_size[0]) / 2)
        return turned.moved(BlockPos(shift, 0, -shift))

    def mirrored(self, axis: Literal["x", "z"]) -> Selection:
        """Along the world's axis, however the build is turned."""
        self._require_turnable()
        # Across an odd number of quarter turns, the world's x is the file's z.
        own: Literal["x", "z"] = axis if self.rotation % 180 == 0 else "z" if axis == "x" else "x"
        if self.mirror is None:
            return replace(self, mirror=own)
        return replace(self, mirror=None, rotation=(self.rotation + 180 * (own != self.mirror)) % 360)

    def litematica_values(self, origin: BlockPos) -> str:
        """Litematica turns a build about the file's own origin, so this is where that point has gone."""
        (width, _, length), (x, y, z) = self.size, (-each for each in self.offset)
        x, z = (width - 1 - x if self.mirror == "x" else x), (length - 1 - z if self.mirror == "z" else z)
        for _ in range(self.rotation // 90):
            x, z, width, length = length - 1 - z, x, length, width
        rotation, mirror = _LITEMATICA_ROTATIONS[self.rotation], _LITEMATICA_MIRRORS[self.mirror]
        return f"origin {origin.offset(x, y, z)}, rotation {rotation}, mirror {mirror}"

    def site(self, schematic: Schematic, registry: Registry) -> Site:
        """An unplaced selection stands at 0 0 0, which is enough to count its materials."""
        return Site(
            transform(adapt(schematic, registry), rotation=self.rotation, mirror=self.mirror),
            self.origin or BlockPos(0, 0, 0),
            skipped=self.skipped,
            replaced={name: BlockState.parse(substitute) for name, substitute in self.replaced},
            layers=self.layers,
        )
