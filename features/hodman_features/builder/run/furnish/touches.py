"""Dyes signs, fills composters and lights portals."""

from __future__ import annotations

from collections.abc import Iterable

from hodman import ItemStack
from hodman_features.builder.model.furnishing.pieces import Piece
from hodman_features.builder.plan.outlook import click_for
from hodman_features.builder.run.furnish.fetching import carried, fetch, why_lacking
from hodman_features.builder.run.furnish.reaching import Hindered, click
from hodman_features.builder.run.workplace import Workplace


async def apply(place: Workplace, piece: Piece, later: Iterable[ItemStack]) -> None:
    """Click it with what it needs, one item at a time. Raises Hindered unless it is then right."""
    world = place.bot.world

    def has_changed() -> bool:
        piece.look(world)
        return piece.is_right or piece.needs() != needs

    await fetch(place, piece.needs(), later)
    while not piece.is_right:
        if not (needs := piece.needs()):
            raise Hindered("it is fuller than the file has it")
        if (item := carried(place, needs[0])) is None:
            raise Hindered(why_lacking(needs))
        await click(place, click_for(world, piece, item, 0), has_changed)
