"""The ways through what shuts the bot in, those that do least harm first."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from heapq import heappop, heappush
from typing import NamedTuple

from hodman.paths import BAD_FLOOR, DOOR, FARMLAND, JUMP_HEIGHT, SIDES, WALK, WATER, profiles_for
from hodman.world import BlockView
from hodman_protocol.geometry import BlockPos, Vec3

_MOST_DIGS = 24
_OVERHEAD = range(2, 6)
# In sixteenths: mud and soul sand will do as a floor.
_LOWEST_FLOOR = 14


class Stretch(NamedTuple):
    # What has to go, in this order, before the feet can move on to the point.
    digs: tuple[BlockPos, ...]
    point: Vec3


class Tunnel(NamedTuple):
    start: Vec3
    stretches: tuple[Stretch, ...] = ()
    # It ends with room overhead for a pillar.
    is_shaft: bool = False

    @property
    def end(self) -> Vec3:
        return self.stretches[-1].point if self.stretches else self.start

    @property
    def digs(self) -> list[BlockPos]:
        return [cell for stretch in self.stretches for cell in stretch.digs]


def tunnels(
    view: BlockView,
    starts: Mapping[Vec3, float],
    price: Callable[[BlockPos], float | None],
    longest: float = math.inf,
) -> Iterator[Tunnel]:
    """Each ends with a dig. `price` is in ticks, and None for a block that must stay."""
    heap = sorted((cost, Tunnel(start)) for start, cost in starts.items())
    seen: set[tuple[Vec3, bool]] = set()
    while heap:
        cost, tunnel = heappop(heap)
        if (tunnel.end, tunnel.is_shaft) in seen:
            continue
        seen.add((tunnel.end, tunnel.is_shaft))
        if tunnel.stretches and tunnel.stretches[-1].digs:
            yield tunnel
        dug = tunnel.digs
        if tunnel.is_shaft or len(dug) >= _MOST_DIGS or len(tunnel.stretches) >= longest:
            continue
        for stretch in _stretches(view, tunnel.end, dug):
            prices = [each for each in map(price, stretch.digs) if each is not None]
            if len(prices) == len(stretch.digs) and (dug or prices):
                longer = Tunnel(tunnel.start, (*tunnel.stretches, stretch), stretch.point == tunnel.end)
                heappush(heap, (cost + WALK + sum(prices), longer))


def _stretches(view: BlockView, feet: Vec3, dug: list[BlockPos]) -> Iterator[Stretch]:
    profile_of, here = profiles_for(view.registry).of, feet.offset(0, 0.4, 0).block

    def is_in_the_way(cell: BlockPos) -> bool:
        top, _, edges, flags = profile_of(view.state_id(*cell))
        return cell not in dug and cell != here and bool(top or edges or flags & (WATER | DOOR))

    yield Stretch(tuple(filter(is_in_the_way, (here.offset(0, dy, 0) for dy in _OVERHEAD))), feet)
    for dx, dz in SIDES:
        for dy in (0, 1, -1):
            there, below = here.offset(dx, dy, dz), here.offset(dx, dy - 1, dz)
            top, _, _, flags = profile_of(view.state_id(*below))
            point = below.floor_centre.offset(0, top / 16, 0)
            is_floor = _LOWEST_FLOOR <= top <= 16 and not flags & (BAD_FLOOR | FARMLAND) and below not in dug
            if is_floor and point.y - feet.y <= JUMP_HEIGHT / 16:
                head = max(here.y, there.y) + 1
                room = [cell._replace(y=y) for cell in (here, there) for y in range(head, cell.y - 1, -1)]
                yield Stretch(tuple(filter(is_in_the_way, room)), point)
