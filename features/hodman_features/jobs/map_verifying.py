"""Compare the map that the world would give with a build's preview."""

from __future__ import annotations

from collections.abc import Generator

import numpy as np

from hodman import BlockPos, Bot, Box, ChunkLoaded
from hodman.world import World
from hodman_features.builder import Build, Verification
from hodman_features.jobs.map_art import preview_of
from hodman_features.jobs.selection import Selection
from hodman_features.mapart import Pixels, Surface, shaded, surface_of
from hodman_protocol.geometry import ChunkPos
from hodman_protocol.wording import counted


async def verify_with_map(bot: Bot, build: Build, selection: Selection) -> tuple[Verification, str]:
    """With a sentence about the map, if the build is one."""
    if not selection.fills_maps:
        return await build.verify(), ""
    site, world = build.state.site.design, bot.world
    sketch = _Sketch(site.box, selection.has_shading_row, world)
    # Several maps are more than is ever in view at once, so each chunk is noted as the bot passes.
    unsubscribe = bot.runtime.events.subscribe(ChunkLoaded, lambda event: sketch.note(event.position))
    try:
        await bot.runtime.work(sketch.note_all())
        found = await build.verify()
    finally:
        unsubscribe()
    await bot.runtime.work(sketch.note_all())
    preview = await bot.runtime.in_thread(preview_of, site, selection, world.registry)
    remarks = (
        sketch.compare(preview),
        selection.on_map(site.box.low.offset(1, 0, 1), selection.dimension).origin != site.box.low
        and "It is off the map grid, though, so a map would cut it. Say: here map",
        world.dimension.name.endswith("the_nether") and "A map of the Nether shows only noise, though.",
    )
    return found, " ".join(remark for remark in remarks if remark)


class _Sketch:
    """The world's surface from the sky down, over the picture and the row north of it."""

    def __init__(self, box: Box, has_shading_row: bool, world: World) -> None:
        north = box.low.z if has_shading_row else box.low.z - 1
        self._area = Box(BlockPos(box.low.x, world.min_y, north), box.high._replace(y=world.max_y))
        self._world, self._dimension = world, world.dimension
        width, _, length = self._area.size
        self._surface = Surface.empty(length, width)
        self._is_seen = np.zeros((length, width), np.bool_)

    def note_all(self) -> Generator[None, None, None]:
        for chunk in self._area.chunks():
            self.note(chunk)
            yield

    def note(self, chunk: ChunkPos) -> None:
        world, low = self._world, BlockPos(chunk.x << 4, self._area.low.y, chunk.z << 4)
        part = self._area.overlap(Box.sized(low, (16, self._area.size[1], 16)))
        if part is not None and chunk in world.chunks and world.dimension == self._dimension:
            columns = self._area.slices_of(part)[1:]
            self._surface.paste(surface_of(world.read(part), world.registry, part.low.y), columns)
            self._is_seen[columns] = True

    def compare(self, preview: Pixels) -> str:
        corner = self._area.low.offset(0, 0, 1)
        # Where the picture is transparent, any ground will do.
        is_drawn, is_seen = preview > 0, self._is_seen[1:] & self._is_seen[:-1]
        differs = is_drawn & is_seen & (shaded(self._surface, corner.x + corner.z) != preview)
        total, wrong, unseen = (int(cells.sum()) for cells in (is_drawn, differs, is_drawn & ~is_seen))
        if not wrong and not unseen:
            return f"The map matches the preview in all {total:,} pixels."
        parts = [f"The map matches the preview in {total - wrong - unseen:,} of {total:,} pixels."]
        if wrong:
            z, x = np.argwhere(differs)[0].tolist()
            first = f"x {corner.x + x}, z {corner.z + z}"
            parts.append(f"{counted(wrong, 'pixel differs', 'pixels differ')}, the first at {first}.")
        if unseen:
            parts.append(f"I could not see {unseen:,}.")
        return " ".join(parts)
