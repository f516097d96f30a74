"""How matches and changes are put in chat."""

from __future__ import annotations

import re
from collections.abc import Sequence

from hodman_features.multiblock.events import MultiblockChanged, MultiblockFormed
from hodman_features.multiblock.matches import Lack, Match

_LACKS_SHOWN = 3
_KINDS_SHOWN = 3


def family_of(name: str) -> str:
    """`beacon_3` is a tier of `beacon`."""
    return re.sub(r"_\d+$", "", name)


def describe(match: Match, *, with_name: bool) -> str:
    place = f"{match.name} at {_place(match)}" if with_name else _place(match)
    if match.missing:
        return f"{place} lacks {lacks(match.lacking, match.missing)}"
    return f"{place} {'is partly out of sight' if match.unseen else 'complete'}"


def lacks(lacking: Sequence[Lack], missing: int) -> str:
    shown = lacking[:_LACKS_SHOWN]
    if not all(lack.position for lack in shown):
        return ", ".join(
            f"{each.wanted} at {each.position}" if each.position else each.wanted for each in shown
        )
    places: dict[str, list[str]] = {}
    for lack in shown:
        places.setdefault(lack.wanted, []).append(str(lack.position))
    parts = [f"{_amount(wanted, len(cells))} at {' and '.join(cells)}" for wanted, cells in places.items()]
    return ", ".join(parts) + (f", and {missing - len(shown)} more" if missing > len(shown) else "")


def news(event: MultiblockChanged) -> str:
    return f"{event.name} {_verb(event)} at {_details(event)}."


def digest(events: Sequence[MultiblockChanged]) -> str:
    """Many changes in a line or two."""
    kinds: dict[tuple[str, str], list[MultiblockChanged]] = {}
    for event in events:
        kinds.setdefault((_verb(event), event.name), []).append(event)
    # Damage comes first.
    ordered = sorted(kinds.items())
    parts = [
        f"{len(alike)} {name} {verb}, such as at {_details(alike[0])}." if len(alike) > 1 else news(alike[0])
        for (verb, name), alike in ordered[:_KINDS_SHOWN]
    ]
    if rest := [f"{len(alike)} {name} {verb}" for (verb, name), alike in ordered[_KINDS_SHOWN:]]:
        parts.append(f"Also {', '.join(rest)}.")
    return " ".join([*parts, "For all of them, say: multiblocks"] if len(events) > 1 else parts)


def _amount(wanted: str, count: int) -> str:
    """A phrase, such as "a clear space", takes no number."""
    return wanted if " " in wanted else f"{count} {wanted}"


def _verb(event: MultiblockChanged) -> str:
    return "formed" if isinstance(event, MultiblockFormed) else "broken"


def _place(thing: Match | MultiblockChanged) -> str:
    return f"{thing.position} ({thing.orientation})" if str(thing.orientation) else str(thing.position)


def _details(event: MultiblockChanged) -> str:
    if isinstance(event, MultiblockFormed):
        return _place(event)
    if not event.changes:
        fate = f"lacks {lacks(event.lacking, 0)}" if event.lacking else "is gone"
        return f"{event.position}: it {fate}"
    change = event.changes[0]
    if change.before.name == change.after.name:
        cause = f"{change.before.name} at {change.position} changed"
    elif change.before.is_air:
        cause = f"{change.after.name} was put at {change.position}"
    else:
        cause = f"{change.before.name} went from {change.position}"
    others = len(event.changes) - 1
    return f"{event.position}: {cause}" + (f", and {others} more changed" if others else "")
