"""Text components as plain text."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from hodman_protocol.data import load_table
from hodman_protocol.messages.base import Component
from hodman_protocol.versions import NEWEST

MAX_LENGTH = 32_767
# A translation can repeat its argument, so a small nested component can stand for a vast text.
_MAX_STEPS = 20_000

_PLACEHOLDER = re.compile(r"%(?:(\d{1,3})\$)?([sd%])")
# Colour codes, what a terminal would act on, and halves of surrogate pairs, which cannot be encoded.
_UNPRINTABLE = re.compile("§.?|[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_END = object()


def plain_text(component: Component) -> str:
    """What a player would read, in English, without colours or control characters. Line breaks stay.

    Any value is accepted, and the result is cut at `MAX_LENGTH`.
    """
    pieces: list[str] = []
    length = 0
    pending = [iter((component,))]
    for _ in range(_MAX_STEPS):
        if not pending or length >= MAX_LENGTH:
            break
        part = next(pending[-1], _END)
        if part is _END:
            pending.pop()
        elif isinstance(part, Mapping):
            pending.append(_parts(part))
        elif isinstance(part, list | tuple | np.ndarray):
            pending.append(iter(part))
        elif part is not None:
            pieces.append(str(part)[:MAX_LENGTH])
            length += len(pieces[-1])
    return _UNPRINTABLE.sub("", "".join(pieces))[:MAX_LENGTH]


def translation_key(component: Component) -> str | None:
    """The key of a component that opens with a translation, even inside empty wrappers."""
    while isinstance(component, Mapping | list) and len(component):
        if isinstance(component, list):
            component = component[0]
        elif isinstance(key := component.get("translate"), str):
            return key
        elif str(component.get("text", "")):
            return None
        else:
            component = component.get("", component.get("extra"))
    return None


def _parts(component: Mapping[str, Any]) -> Iterator[Any]:
    if "text" not in component and isinstance(component.get("translate"), str):
        yield from _translated(component)
    else:
        # NBT wraps the members of a mixed list as {"": value}.
        yield next((component[key] for key in ("text", "", "keybind", "selector") if key in component), None)
    yield component.get("extra")


def _translated(component: Mapping[str, Any]) -> Iterator[Any]:
    key, fallback, arguments = component["translate"], component.get("fallback"), component.get("with")
    template = load_table(NEWEST, "language").get(key) or (fallback if isinstance(fallback, str) else key)
    if not isinstance(arguments, list | tuple | np.ndarray):
        arguments = ()
    position = unnumbered = 0
    for match in _PLACEHOLDER.finditer(template):
        yield template[position : match.start()]
        position = match.end()
        if match[2] == "%":
            yield "%"
            continue
        index = int(match[1]) - 1 if match[1] else unnumbered
        unnumbered += not match[1]
        yield arguments[index] if 0 <= index < len(arguments) else None
    yield template[position:]
    if template == key and not position:
        # An unknown key's arguments often hold the whole reason.
        for argument in arguments:
            yield " "
            yield argument
