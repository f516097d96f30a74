"""Sign text, which the game has stored in four ways."""

import json
from typing import Any

from hodman_features.schematics.layout import Compound, optional
from hodman_protocol.lengths import LONGEST_SIGN_LINE, clipped
from hodman_protocol.messages.display import SignText

TWO_SIDED = 3442
# From 1.21.5 a line is NBT and no longer JSON.
NBT_TEXT = 4298
_DEEPEST = 16


def read_sign(entity: Compound, data_version: int) -> SignText | None:
    """None if nothing is written on it."""
    back: list[Any] = optional(optional(entity, "back_text", {}), "messages", [])
    front: list[Any] = optional(optional(entity, "front_text", {}), "messages", [])
    front = front or [entity.get(f"Text{number}", "") for number in range(1, 5)]
    text = SignText(_side(front, data_version), _side(back, data_version))
    return text if any(text.front + text.back) else None


def write_sign(text: SignText, data_version: int) -> dict[str, Any]:
    def lines(side: tuple[str, ...]) -> list[str]:
        return [line if data_version >= NBT_TEXT else json.dumps({"text": line}) for line in side]

    if data_version < TWO_SIDED:
        return {f"Text{number}": line for number, line in enumerate(lines(text.front), 1)}
    return {"front_text": {"messages": lines(text.front)}, "back_text": {"messages": lines(text.back)}}


def _side(messages: list[Any], data_version: int) -> tuple[str, ...]:
    lines = [*messages[:4], "", "", "", ""][:4]
    parsed = [_from_json(line) for line in lines]
    # Converters stamp a new version on old text. Where even blank lines are JSON, all of it is.
    if data_version < NBT_TEXT or all(new is not old for new, old in zip(parsed, lines, strict=True)):
        lines = parsed
    return tuple(clipped(_plain(line, _DEEPEST), LONGEST_SIGN_LINE) for line in lines)


def _from_json(line: Any) -> Any:
    if not isinstance(line, str) or not (line.startswith(("{", "[", '"')) or line == "null"):
        return line
    try:
        parsed = json.loads(line)
    except (ValueError, RecursionError):
        return line
    # Before 1.8 lines were plain, and may well read "[1]".
    return line if isinstance(parsed, list) and not _plain(parsed, _DEEPEST) else parsed


def _plain(component: Any, depth: int) -> str:
    if isinstance(component, str):
        # JSON can spell half of a surrogate pair, which cannot be sent or printed.
        return component.encode("utf-8", "replace").decode()
    if isinstance(component, dict):
        component = [component.get("text", component.get("")), component.get("extra")]
    if isinstance(component, list) and depth:
        return "".join(_plain(part, depth - 1) for part in component)
    return ""
