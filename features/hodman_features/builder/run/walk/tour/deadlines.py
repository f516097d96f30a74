"""How long each click of a tour can be put off. The most pressing go first, so that the legs seldom wait."""

from __future__ import annotations

from collections.abc import Sequence

from hodman_features.builder.run.walk.tour.beam import Stop
from hodman_features.builder.run.walk.tour.chart import Block
from hodman_features.builder.run.walk.tour.hauls import Hauls, Placing

_MOST_STOPS_LATE = 4


def deadlines(stops: Sequence[Stop], hauls: Hauls, pending: int) -> dict[Block, int]:
    """For each block, the last stop at which it can be placed without holding anything up."""
    own: list[tuple[Placing, int]] = []
    for number, stop in enumerate(stops):
        for each in stop.placings:
            last, block = number, each.block
            for spot, step, _ in stops[number + 1 : number + 1 + _MOST_STOPS_LATE]:
                if (step and step.needs & block.bit) or not hauls.placing(spot, block, pending):
                    break
                last += 1
            own.append((each, last))
            pending ^= block.bit
    # By stop: the blocks that are due there, and those that they come after.
    due, awaited, found = [0] * len(stops), [0] * len(stops), {}
    for (block, needs, clear, _), last in reversed(own):
        last = next((n for n in range(last) if awaited[n] & block.bit or due[n] & clear), last)
        due[last] |= block.bit
        awaited[last] |= block.gate | needs
        found[block] = last
    return found
