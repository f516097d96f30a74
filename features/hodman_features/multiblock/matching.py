"""Chooses a definition's matcher, and searches chunks with it."""

from __future__ import annotations

import math
from collections.abc import Generator, Iterable, Iterator, Sequence

from hodman.world import World
from hodman_features.multiblock.definition import Blob, Definition, Frame, Pattern
from hodman_features.multiblock.frames import FrameMatcher
from hodman_features.multiblock.matches import Match, Matcher
from hodman_features.multiblock.shaped import ShapedMatcher
from hodman_features.multiblock.shapeless import ShapelessMatcher
from hodman_features.schematics import Schematic
from hodman_protocol.geometry import BlockPos, Box, ChunkPos
from hodman_protocol.registry import Registry

# A pattern that fits the terrain itself would otherwise match without end.
MOST_FOUND = 500


def matcher_for(definition: Definition, registry: Registry) -> Matcher:
    """Slow for a large schematic. Raises DefinitionError if this version cannot have the structure."""
    name, shape = definition.name, definition.shape
    if isinstance(shape, Blob):
        return ShapelessMatcher(name, shape, registry)
    if isinstance(shape, Frame):
        return FrameMatcher(name, shape, registry)
    pattern = Pattern.of_schematic(shape, registry) if isinstance(shape, Schematic) else shape
    return ShapedMatcher(name, pattern, definition.orientations, registry)


def scan_chunk(
    world: World, matchers: Sequence[Matcher], chunk: ChunkPos, *, near: bool = False
) -> Iterator[Match | None]:
    """Yields nothing at all, and unpacks nothing, where no palette holds an anchor."""
    found: dict[str, int] = {}
    for y in range(world.min_y >> 4, (world.max_y >> 4) + 1):
        palette = world.section_palette(chunk.x, y, chunk.z)
        for matcher in matchers:
            if not (matcher.near_anchors if near else matcher.anchors).isdisjoint(palette):
                section = Box.sized(BlockPos(chunk.x << 4, y << 4, chunk.z << 4), (16, 16, 16))
                for match in matcher.scan(world, section, near=near):
                    if found.setdefault(matcher.name, 0) >= MOST_FOUND:
                        break
                    found[matcher.name] += match is not None
                    yield match


def search(
    world: World, matchers: Sequence[Matcher], centre: BlockPos, radius: int
) -> Generator[None, None, list[Match]]:
    """Matches and then near misses whose box is within `radius` on the map, each nearest first."""
    chunks = [
        chunk for chunk in world.chunks if _distance(_column(chunk), centre) <= radius + _reach(matchers)
    ]
    chunks.sort(key=lambda chunk: _distance(_column(chunk), centre))
    found: dict[tuple[str, BlockPos, Box], Match] = {}
    for chunk in chunks:
        yield
        for match in scan_chunk(world, matchers, chunk, near=True):
            if match is not None and _distance(match.box, centre) <= radius:
                key = match.name, match.position, match.box
                found[key] = min(found.get(key, match), match, key=_badness)
            yield
        if len(found) >= 4 * MOST_FOUND:
            break
    kept = yield from _distinct(world, matchers, found.values())
    return sorted(kept, key=lambda match: (not match.complete, math.dist(match.position, centre)))


def _distinct(
    world: World, matchers: Sequence[Matcher], matches: Iterable[Match]
) -> Generator[None, None, list[Match]]:
    """A structure also looks like a poor copy of itself when it is shifted or turned. Those are dropped."""
    controllers = {matcher.name: matcher.controllers for matcher in matchers}
    kept: list[Match] = []
    by_chunk: dict[tuple[str, ChunkPos], list[Match]] = {}
    for match in sorted(matches, key=_badness):
        stands_alone = match.complete or world.state_id(*match.position) in controllers[match.name]
        keys = [(match.name, chunk) for chunk in match.box.chunks()]
        if not any(
            other.position == match.position
            or (match.box == other.box if stands_alone else match.box.overlap(other.box))
            for key in keys
            for other in by_chunk.get(key, ())
        ):
            kept.append(match)
            for key in keys:
                by_chunk.setdefault(key, []).append(match)
        yield
    return kept


def _badness(match: Match) -> tuple[bool, int]:
    return not match.complete, match.missing


def _reach(matchers: Sequence[Matcher]) -> int:
    return 2 * max((matcher.reach for matcher in matchers), default=0)


def _column(chunk: ChunkPos) -> Box:
    return Box.sized(BlockPos(chunk[0] << 4, 0, chunk[1] << 4), (16, 1, 16))


def _distance(box: Box, centre: BlockPos) -> float:
    return math.hypot(
        *(max(box.low[axis] - centre[axis], centre[axis] - box.high[axis], 0) for axis in (0, 2))
    )
