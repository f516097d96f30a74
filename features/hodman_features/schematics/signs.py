"""Sign text, which the game has stored in four ways."""

import json
from typing import Any

from hodman_features.schematics.furnishings import Ink
from hodman_features.schematics.layout import Compound, optional
from hodman_protocol.items import COLOURS
from hodman_protocol.lengths import LONGEST_SIGN_LINE, clipped
from hodman_protocol.messages.display import SignText

TWO_SIDED = 3442
# From 1.21.5 a line is NBT and no longer JSON.
NBT_TEXT = 4298
_DEEPEST = 16
_SIDES = ("front_text", "back_text")


def read_sign(entity: Compound, data_version: int) -> SignText | None:
    """None if nothing is written on it."""
    back: list[Any] = optional(optional(entity, "back_text", {}), "messages", [])
    front: list[Any] = optional(optional(entity, "front_text", {}), "messages", [])
    front = front or [entity.get(f"Text{number}", "") for number in range(1, 5)]
    text = SignText(_side(front, data_version), _side(back, data_version))
    return text if any(text.front + text.back) else None


def read_inks(entity: Compound) -> tuple[Ink, Ink] | None:
    """Of the front and the back. None if neither is dyed or glows."""

    def ink(side: Compound, colour_key: str, glow_key: str) -> Ink:
        colour = optional(side, colour_key, "")
        return Ink(colour if colour in COLOURS else "black", bool(optional(side, glow_key, 0)))

    front, back = (ink(optional(entity, key, {}), "color", "has_glowing_text") for key in _SIDES)
    front = front if "front_text" in entity else ink(entity, "Color", "GlowingText")
    return None if front == back == Ink() else (front, back)


def plain_line(component: Any, data_version: int) -> str:
    is_json = data_version < NBT_TEXT or (isinstance(component, str) and component.startswith('{"'))
    return _plain(_from_json(component) if is_json else component, _DEEPEST)


def write_sign(text: SignText, data_version: int, inks: tuple[Ink, Ink] | None = None) -> dict[str, Any]:
    def lines(side: tuple[str, ...]) -> list[str]:
        return [line if data_version >= NBT_TEXT else json.dumps({"text": line}) for line in side]

    inks = inks or (Ink(), Ink())
    if data_version < TWO_SIDED:
        written = {f"Text{number}": line for number, line in enumerate(lines(text.front), 1)}
        return {**written, "Color": inks[0].colour, "GlowingText": inks[0].glows}
    return {
        key: {"messages": lines(side), "color": ink.colour, "has_glowing_text": ink.glows}
        for key, side, ink in zip(_SIDES, (text.front, text.back), inks, strict=True)
    }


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
