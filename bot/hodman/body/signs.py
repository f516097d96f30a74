"""Writes on signs when the server opens their editor. Text that is already there is never overwritten."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from hodman.body.context import Context
from hodman.placement import LEVEL, Looks
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import HORIZONTAL_FACES, BlockPos, Face
from hodman_protocol.lengths import writable
from hodman_protocol.messages import SignEditorOpened, SignText, UpdateSign
from hodman_protocol.text import plain_text

# Sixteenths of a turn either side of straight on, within which the server is sure which side is meant.
_SPREAD = range(-2, 3)


class Signs:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._expected: dict[BlockPos, SignText] = {}
        # Each side is written once: a server may filter the text, and would be asked for ever.
        self._written: set[tuple[BlockPos, bool]] = set()
        context.on_message(SignEditorOpened, self._write)

    def reset(self) -> None:
        self._expected.clear()

    def expect(self, position: BlockPos, text: SignText | None, *, is_new: bool) -> None:
        """A click is about to open this sign's editor."""
        self._expected[position] = text or SignText()
        if is_new:
            self._written -= {(position, True), (position, False)}

    def looks_at_blank_side(self, position: BlockPos, sign: BlockState, text: SignText) -> Looks | None:
        """The looks that meet a side which still lacks its text, if there is one that can be got at."""
        data = self._context.world.block_entity(position) or {}
        if data.get("is_waxed"):
            return None
        rotation = sign.get("rotation")
        front = int(rotation) if rotation else 4 * HORIZONTAL_FACES.index(Face.named(sign["facing"]))
        for is_front, lines, yaw in ((True, text.front, front + 8), (False, text.back, front)):
            is_hidden = not is_front and sign.name.endswith("_wall_sign")
            if (
                any(lines)
                and not is_hidden
                and (position, is_front) not in self._written
                and _is_blank(data, is_front)
            ):
                return Looks(16, frozenset((yaw + step) % 16 for step in _SPREAD), frozenset({LEVEL}))
        return None

    def _write(self, editor: SignEditorOpened) -> None:
        text = self._expected.pop(editor.position, None)
        data = self._context.world.block_entity(editor.position) or {}
        if text is None or not _is_blank(data, editor.front):
            return
        lines = (*(text.front if editor.front else text.back), "", "", "", "")[:4]
        self._written.add((editor.position, editor.front))
        self._context.send(UpdateSign(editor.position, tuple(map(writable, lines)), editor.front))


def _is_blank(data: Mapping[str, Any], front: bool) -> bool:
    side = data.get("front_text" if front else "back_text")
    messages = side.get("messages") if isinstance(side, Mapping) else None
    return not isinstance(messages, list) or not any(map(_text_of, messages))


def _text_of(message: Any) -> str:
    """Older versions hold each line as JSON in a string."""
    if isinstance(message, str) and message.startswith(('"', "{")):
        try:
            return plain_text(json.loads(message))
        except (ValueError, RecursionError):
            return message
    return plain_text(message)
