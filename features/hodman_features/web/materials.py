"""What `materials` says, as a table."""

from __future__ import annotations

import csv
import io
from functools import partial

from msgspec import Struct

from hodman import BlockState, CommandError
from hodman_features.jobs import Jobs, boxes_and_stacks, whole_bill
from hodman_features.supplies import Material
from hodman_features.web.glances import Glances
from hodman_features.web.layers import colour_of
from hodman_features.web.spare_time import SpareTime
from hodman_protocol.blocks import qualified_name
from hodman_protocol.registry import Registry
from hodman_protocol.wording import list_items

_AMOUNTS = ("needed", "left", "in_stock", "to_make", "to_gather", "missing")


class Amount(Struct, rename="camel"):
    count: int
    in_stacks: str


class Row(Struct, rename="camel"):
    item: str
    colour: str | None
    needed: Amount
    left: Amount
    in_stock: Amount
    to_make: Amount
    to_gather: Amount
    missing: Amount
    # The ingredient or workstation for want of which no more can be made.
    lacks: str


class Bill(Struct, rename="camel"):
    rows: list[Row]
    is_creative: bool
    notes: list[str]


async def materials(jobs: Jobs, glances: Glances, spare_time: SpareTime) -> Bill:
    bot, selection = jobs.bot, jobs.selections.loaded()
    site, registry, notes = await jobs.selections.site(selection), bot.world.registry, []
    needed, left_out = await spare_time.call(
        partial(whole_bill, site, registry, jobs.options(selection).contents)
    )
    left = needed if selection.origin is None else await spare_time.call(jobs.bill_at_work)
    try:
        left = (await glances.check()).bill if left is None else left
    except CommandError:
        left = needed
        notes.append("I can't look at the whole site from here, so this counts nothing as built yet.")
    if bot.me.is_creative:
        notes.append("I am in creative mode, and need no stock.")
    if left_out:
        notes.append(f"Left out: {list_items(left_out)}.")
    stock = {each.item: each for each in await spare_time.call(partial(jobs.stock, left))}
    # A foundation and supports are not in the file.
    wanted = {item: max(needed[item], left.get(item, 0)) for item in (*needed, *left)}
    rows = [_row(item, count, left.get(item, 0), stock.get(item), registry) for item, count in wanted.items()]
    rows.sort(key=lambda row: (not row.missing.count, -row.needed.count, row.item))
    return Bill(rows, bot.me.is_creative, notes)


def as_csv(bill: Bill) -> str:
    """Every name in it is one of the game's own items, so none can be taken for a formula."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(("item", *_AMOUNTS, "needed_in_stacks", "missing_in_stacks"))
    for row in bill.rows:
        counts = (getattr(row, name).count for name in _AMOUNTS)
        writer.writerow((qualified_name(row.item), *counts, row.needed.in_stacks, row.missing.in_stacks))
    return text.getvalue()


def _row(item: str, needed: int, left: int, stock: Material | None, registry: Registry) -> Row:
    stock = stock or Material(item, left, 0, 0, 0, 0)

    def amount(count: int) -> Amount:
        return Amount(count, boxes_and_stacks(item, count, registry))

    colour = colour_of(registry.state_id(BlockState(item)), registry) if item in registry.blocks else None
    return Row(
        item,
        colour,
        needed=amount(needed),
        left=amount(left),
        in_stock=amount(stock.in_stock),
        to_make=amount(stock.craftable + stock.being_crafted),
        to_gather=amount(stock.gatherable),
        missing=amount(stock.short),
        lacks=stock.lacks,
    )
