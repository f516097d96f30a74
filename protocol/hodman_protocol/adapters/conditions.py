"""The metadata that says how a monster, a sheep or a player is doing."""

from collections.abc import Iterator, Mapping
from typing import Any

from hodman_protocol.adapters.base import Context
from hodman_protocol.adapters.quirks import V26_1
from hodman_protocol.items import COLOURS
from hodman_protocol.messages import EntityCondition

# A key, and the type that it has.
_FLAGS, _NAME, _POSE = (0, "byte"), (2, "optional_component"), (6, "pose")
_HANDS, _HEALTH, _MOB_FLAGS = (8, "byte"), (9, "float"), (15, "byte")
_FUSE = (16, "int")
_BURNING, _USING_AN_ITEM, _AGGRESSIVE, _SHEARED = 1, 1, 4, 16
_STANDING, _SLEEPING = 0, 2


def _fleece(context: Context) -> tuple[int, str]:
    return 18 if context.protocol >= V26_1 else 17, "byte"


def condition_in(
    context: Context, entity_id: int, kind: str, values: Mapping[tuple[int, str], Any]
) -> EntityCondition | None:
    def flag(heading: tuple[int, str], bit: int) -> bool | None:
        return bool(values[heading] & bit) if heading in values else None

    fleece = values.get(_fleece(context)) if kind == "sheep" else None
    condition = EntityCondition(
        entity_id,
        health=values.get(_HEALTH),
        is_burning=flag(_FLAGS, _BURNING),
        is_named=values[_NAME] is not None if _NAME in values else None,
        is_asleep=values[_POSE] == _SLEEPING if _POSE in values else None,
        is_using_item=flag(_HANDS, _USING_AN_ITEM),
        is_aggressive=None if kind == "player" else flag(_MOB_FLAGS, _AGGRESSIVE),
        is_lit=values[_FUSE] > 0 if kind == "creeper" and _FUSE in values else None,
        colour=None if fleece is None else COLOURS[fleece % _SHEARED],
        is_sheared=None if fleece is None else bool(fleece & _SHEARED),
    )
    return None if condition == EntityCondition(entity_id) else condition


def entries_for(context: Context, condition: EntityCondition) -> Iterator[tuple[int, str, object]]:
    for heading, told, value in (
        (_FLAGS, condition.is_burning, _BURNING if condition.is_burning else 0),
        (_NAME, condition.is_named, context.write_text("Named") if condition.is_named else None),
        (_POSE, condition.is_asleep, _SLEEPING if condition.is_asleep else _STANDING),
        (_HANDS, condition.is_using_item, _USING_AN_ITEM if condition.is_using_item else 0),
        (_HEALTH, condition.health, condition.health),
        (_MOB_FLAGS, condition.is_aggressive, _AGGRESSIVE if condition.is_aggressive else 0),
        (_FUSE, condition.is_lit, 1 if condition.is_lit else -1),
    ):
        if told is not None:
            yield *heading, value
    if condition.colour is not None:
        yield *_fleece(context), COLOURS.index(condition.colour) + _SHEARED * bool(condition.is_sheared)
