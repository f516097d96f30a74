"""Gets the items of a furnishing into the inventory: conjured in creative, and else fetched or made."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from hodman import ItemStack
from hodman.inventory import Slots, is_usable, stack_size
from hodman_features.builder.model.furnishing.marks import bench_for, makings
from hodman_features.builder.model.furnishing.pieces import is_like
from hodman_features.builder.plan.materials import remaining_bill
from hodman_features.builder.run.furnish import marking
from hodman_features.builder.run.furnish.reaching import Hindered
from hodman_features.builder.run.workplace import Workplace
from hodman_features.schematics import describe_item, is_common
from hodman_features.supplies import Storeroom, Supplies
from hodman_protocol.registry import Registry
from hodman_protocol.wording import list_items

# A trip for special items also brings those of the next pieces, in up to so many slots.
_ARMFUL, _KEPT_FREE = 18, 2


def will_do(registry: Registry, wanted: ItemStack, found: ItemStack | None) -> bool:
    """Nobody can tell which of the owner's maps or signed books is meant, so none is taken."""
    if found is None or wanted.other_data or not is_like(wanted, found):
        return False
    return not is_common(wanted) or is_usable(registry, found)


def carried(place: Workplace, wanted: ItemStack) -> ItemStack | None:
    """The stack to hold for it, which in creative is itself."""
    if place.bot.me.is_creative:
        return None if wanted.other_data else wanted.with_count(1)
    registry = place.bot.world.registry
    return next((each for each in place.bot.inventory.own if will_do(registry, wanted, each)), None)


def why_lacking(stacks: Sequence[ItemStack]) -> str:
    counts = _by_kind(stacks)
    kind, count = next(iter(counts.items()))
    others = f", and {len(counts) - 1} more kinds" if len(counts) > 2 else ", and another" * (len(counts) - 1)
    return f"it lacks {count:,} {describe_item(kind)}{others}"


async def fetch(place: Workplace, stacks: Sequence[ItemStack], later: Iterable[ItemStack] = ()) -> None:
    """In survival, as many of `stacks` as can be had and carried."""
    if place.bot.me.is_creative:
        return
    known = place.bot.world.registry.items
    stacks = [each for each in stacks if each.name in known and not each.other_data]
    common = _by_kind(filter(is_common, stacks))
    for _ in common:
        short = _short(place, common)
        # The first of a trip's needs is the one that is sure to get its room.
        first = next((kind for kind in short if place.shortfall({kind.name: 1}).get(kind.name, 0) == 0), None)
        if first is None:
            break
        order = sorted(common, key=lambda kind: kind != first)
        coming = ((each.name, each.count) for each in later if is_common(each) and each.name in known)
        await place.fetch([*((kind.name, common[kind]) for kind in order), *_blocks_in_hand(place), *coming])
        if _short(place, common).total() >= short.total():
            break
    if special := _short(place, _by_kind(each for each in stacks if not is_common(each))):
        extra = [each for each in later if not is_common(each) and not each.other_data][:_ARMFUL]
        await _fetch_special(place, special, _short(place, _by_kind([*stacks, *extra])))
        for kind, count in _short(place, _by_kind(each for each in stacks if bench_for(each))).items():
            await _make(place, kind, count)


async def fetch_banners(place: Workplace) -> None:
    """The patterned ones that are still to be placed."""
    state, registry = place.state, place.bot.world.registry
    banners = {cell: item for cell, item in state.furnishing.banners.items() if state.order.is_awaited(cell)}
    await fetch(place, list(banners.values()))
    spare = {item: _count(registry, item, place.bot.inventory.own) for item in banners.values()}
    state.furnishing.banners_in_hand.clear()
    for cell, item in banners.items():
        spare[item] -= 1
        state.furnishing.banners_in_hand += [cell] * (spare[item] >= 0)


def _blocks_in_hand(place: Workplace) -> list[tuple[str, int]]:
    """A stack of each. Were they stored, the next block would take another trip."""
    state, registry = place.state, place.bot.world.registry
    blocks = {item for cost in state.blueprint.costs for item in cost}
    in_hand = (
        place.bot.inventory.plain_counts() & remaining_bill(state) if state.order.remaining else Counter()
    )
    return [
        (item, min(count, stack_size(registry, item))) for item, count in in_hand.items() if item in blocks
    ]


def _by_kind(stacks: Iterable[ItemStack]) -> Counter[ItemStack]:
    counts: Counter[ItemStack] = Counter()
    for stack in stacks:
        counts[ItemStack(stack.name) if is_common(stack) else stack.with_count(1)] += stack.count
    return counts


def _count(registry: Registry, kind: ItemStack, slots: Slots) -> int:
    return sum(each.count for each in slots if each and will_do(registry, kind, each))


def _short(place: Workplace, wanted: Counter[ItemStack]) -> Counter[ItemStack]:
    registry, own = place.bot.world.registry, place.bot.inventory.own
    return wanted - Counter({kind: _count(registry, kind, own) for kind in wanted})


async def _make(place: Workplace, kind: ItemStack, count: int) -> None:
    """A level pays for a whole stack, so it also names what later pieces take."""
    bot, state, bench = place.bot, place.state, bench_for(kind)
    if (supplies := bot.feature(Supplies)) is None or bench is None or bench in state.furnishing.idle_benches:
        return
    registry, size = bot.world.registry, stack_size(bot.world.registry, kind.name)
    needs = (stack for each in state.furnishing.pieces if not each.is_right for stack in each.needs())
    left = max(count, _short(place, _by_kind(each for each in needs if each.name == kind.name))[kind])
    left = min(left, count + -count % size)
    try:
        marking.benches(place, supplies.stores, bench)
        while left > 0 and bot.inventory.free_slots > _KEPT_FREE:
            stack = kind.with_count(min(left, size))
            items = makings(registry, stack)
            # What the blocks need comes first. A banner is on their bill already.
            spoken_for = remaining_bill(state)
            spoken_for[kind.name] *= not kind.patterns
            if short := place.shortfall({item: n + spoken_for[item] for item, n in items.items()}):
                state.remarks.add(f"To make {describe_item(kind)} I lack {list_items(short)}.")
                return
            await fetch(place, [ItemStack(*each) for each in items.items()])
            await marking.make(place, supplies.stores, bench, stack)
            left -= stack.count
    except Hindered as hindrance:
        state.furnishing.idle_benches.add(bench)
        state.remarks.add(str(hindrance))


async def _fetch_special(place: Workplace, urgent: Counter[ItemStack], wanted: Counter[ItemStack]) -> None:
    """From the linked chests, by their very names and contents."""
    if (supplies := place.bot.feature(Supplies)) is None:
        return
    registry, windows, inventory = place.bot.world.registry, place.body.windows, place.bot.inventory
    room = Storeroom(place.bot, place.body, supplies.stores.stock, before_walking=place.access.step_out)
    await room.look_again(float("inf"))
    if not any(_count(registry, kind, each.on_offer) for kind in urgent for each in room.stock.containers):
        return
    if inventory.free_slots <= _KEPT_FREE + len(urgent):
        await place.supply.make_room_for(place, [ItemStack("dirt")] * _ARMFUL)
    for needs in (urgent, wanted - urgent):
        left = Counter({kind: count for kind, count in needs.items() if not is_common(kind)})
        for container in sorted(room.stock.containers, key=room.distance_to):
            has_some = any(_count(registry, kind, container.on_offer) for kind in +left)
            if not has_some or inventory.free_slots <= _KEPT_FREE or not await room.visit(container):
                continue
            for slot, stack in enumerate(list(inventory.window.slots) if inventory.window else ()):
                kind = next((kind for kind in +left if will_do(registry, kind, stack)), None)
                if kind and inventory.window and inventory.free_slots > _KEPT_FREE:
                    draft = windows.draft()
                    left[kind] -= draft.transfer(slot, draft.carried, left[kind])
                    await windows.carry_out(draft)
            room.remember(container)
    windows.close()
