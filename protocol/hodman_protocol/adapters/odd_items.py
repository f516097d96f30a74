"""Reading a window's slots round a stack that cannot be read.

Components have no lengths, so nothing says where an unknown one ends. But the number of slots is known, and
so is the end of the packet: the stacks after the odd one are found as a chain that ends exactly there.
"""

from __future__ import annotations

from typing import NamedTuple

from hodman_protocol.adapters.base import Context
from hodman_protocol.adapters.items import read_stack
from hodman_protocol.errors import ProtocolError
from hodman_protocol.items import UNREADABLE_ITEM, ItemStack
from hodman_protocol.wire.limits import MAX_PACKET_VALUES
from hodman_protocol.wire.stacks import RawStack

_MAX_SLOTS = 1024
_LARGEST_STACK = 99
# Plugins overfill stacks, as far as the byte that once held the count.
_LARGEST_COUNT = 127
# Present or count, item, then a count or two: no stack with anything odd in it is shorter.
_SHORTEST_ODD_STACK = 5
# These bound the search on a hostile packet.
_MAX_SEARCH_BYTES = 1 << 16
_MAX_SEARCH_COST = 1 << 19
_NEST_COST = 1 << 14

_UNREADABLE = ItemStack(UNREADABLE_ITEM)


class _Link(NamedTuple):
    stack: RawStack | None
    end: int
    # How many stacks lie between here and the end of the packet, this one included.
    length: int


def check_size(stack: RawStack | None) -> RawStack | None:
    """An absurd count is what is left over from a stack that was misread without a fault."""
    if stack is not None and stack.size > _LARGEST_COUNT:
        raise ProtocolError(f"it holds a stack of {stack.size} items")
    return stack


def salvage_stacks(context: Context, payload: bytes, at: int, count: int) -> list[ItemStack | None]:
    """The `count` stacks from `at` to the end, with an unreadable item in each slot that stays unknown."""
    if not 0 < count <= _MAX_SLOTS:
        raise ProtocolError(f"it claims {count - 1} slots")
    head, starts = _read_head(context, payload, at, count)
    chains = _find_chains(context, payload, at)
    # A misread component can end without a fault, so any earlier stack that has components is a suspect too.
    suspects = [index for index, stack in enumerate(head) if stack and stack.components]
    if len(head) < count and (
        not suspects or payload[starts[-1] : starts[-1] + 1] <= bytes([_LARGEST_COUNT])
    ):
        suspects.append(len(head))
    for odd in reversed(suspects):
        earliest = starts[odd] + _SHORTEST_ODD_STACK
        fits = [
            start for start, link in chains.items() if start >= earliest and link.length == count - odd - 1
        ]
        if fits:
            return _assemble(context, head[:odd], _follow(chains, min(fits)), count)
    # There are several odd stacks. What lies before the first and after the last can still be placed.
    odd = min(suspects, default=0)
    fits = [start for start, link in chains.items() if start > starts[-1] and link.length < count - len(head)]
    tail = _follow(chains, min(fits, key=lambda start: (-chains[start].length, start), default=len(payload)))
    # The zeros that end an odd stack look like empty slots.
    while tail and tail[0] is None:
        del tail[0]
    return _assemble(context, head[:odd], tail, count)


def _assemble(
    context: Context, head: list[RawStack | None], tail: list[RawStack | None], count: int
) -> list[ItemStack | None]:
    before, after = ([read_stack(context, stack) for stack in part] for part in (head, tail))
    return [*before, *[_UNREADABLE] * (count - len(head) - len(tail)), *after]


def _is_plausible(context: Context, stack: RawStack | None) -> bool:
    return stack is None or (stack.size <= _LARGEST_STACK and 0 < stack.item_id < len(context.registry.items))


def _read_head(
    context: Context, payload: bytes, at: int, count: int
) -> tuple[list[RawStack | None], list[int]]:
    """The stacks before the first fault, and where each of them and the next begins."""
    stacks: list[RawStack | None] = []
    starts = [at]
    budget = [MAX_PACKET_VALUES]
    while len(stacks) < count:
        try:
            stack, at = context.to_client.read("Slot", payload, at, budget)
            stacks.append(check_size(stack))
        except ProtocolError:
            break
        starts.append(at)
    return stacks, starts


def _find_chains(context: Context, payload: bytes, first: int) -> dict[int, _Link]:
    """Each offset from which plausible stacks run to the very end."""
    end = len(payload)
    chains = {end: _Link(None, end, 0)}
    cost = 0
    for at in range(end - 1, max(first, end - _MAX_SEARCH_BYTES) - 1, -1):
        if payload[at] > _LARGEST_STACK:
            continue
        budget = [min(MAX_PACKET_VALUES, _MAX_SEARCH_COST - cost)]
        allowed = budget[0]
        try:
            stack, after = context.to_client.read("Slot", payload, at, budget)
        except ProtocolError as error:
            # Unwinding a nest without end takes far longer than its values account for.
            cost += _NEST_COST if isinstance(error.__context__, RecursionError) else 0
        else:
            if after in chains and _is_plausible(context, stack):
                chains[at] = _Link(stack, after, chains[after].length + 1)
        cost += 1 + min(allowed - budget[0], end - at)
        if cost >= _MAX_SEARCH_COST:
            break
    return chains


def _follow(chains: dict[int, _Link], at: int) -> list[RawStack | None]:
    stacks = []
    while chains[at].length:
        stacks.append(chains[at].stack)
        at = chains[at].end
    return stacks
