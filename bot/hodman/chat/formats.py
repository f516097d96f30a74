"""Reading a sender out of chat that a server sends as plain text."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass

from hodman_protocol.errors import UsageError

# A leading dot or star marks a Bedrock player.
PLAYER_NAME = r"[.*]?[A-Za-z0-9_]{1,16}"
ARROW = "->|<-|→|←|➜|➡"

_RANK = r"\[[^\[\]]{1,32}\] ?"
_FIELDS = {
    "{name}": f"(?P<name>{PLAYER_NAME})",
    "{text}": "(?P<text>.*)",
    "{rank}": f"((?:{_RANK}){{0,4}})",
    "{time}": r"\d{1,2}:\d\d(?::\d\d)?",
}
_FIELD = re.compile(f"({'|'.join(map(re.escape, _FIELDS))})")
_LONGEST_LINE = 1024


@dataclass(frozen=True, slots=True)
class Said:
    name: str
    text: str
    is_whisper: bool
    # The titles beside the name, as they were written.
    rank: str = ""


class ChatFormat:
    """A template such as `<{name}> {text}`. `{rank}` is any bracketed titles, and `{time}` a clock."""

    def __init__(self, template: str, *, is_public: bool = False) -> None:
        parts = _FIELD.split(template)
        if parts.count("{name}") != 1 or parts.count("{text}") != 1:
            raise UsageError("A chat format needs one {name} and one {text}, as in '<{name}> {text}'.")
        between = parts[parts.index("{name}") + 1 : parts.index("{text}")]
        if not "".join(between):
            raise UsageError("In a chat format, {name} comes before {text}, with something between them.")
        self.template = template
        # A whisper says so in words or with an arrow. Public chat has only punctuation round the name.
        self.is_whisper = not is_public and bool(re.search(rf"[^\W\d_]|{ARROW}", "".join(parts[::2])))
        # Unless a bracket is open before it, a rank may be the whole heading of somebody else's line.
        lead = template.partition("{rank}")[0]
        self.has_open_rank = "{rank}" in parts and sum(map(lead.count, "<[(")) <= sum(map(lead.count, ">])"))
        self._pattern = re.compile("".join(_FIELDS.get(part) or _literal(part) for part in parts))

    def read(self, line: str) -> Said | None:
        match = self._pattern.fullmatch(line) if len(line) <= _LONGEST_LINE else None
        if match is None:
            return None
        named = self._pattern.groupindex.values()
        rank = "".join(group for number, group in enumerate(match.groups(), 1) if number not in named)
        return Said(match["name"], match["text"], self.is_whisper, rank.strip())


def _literal(text: str) -> str:
    """A template that was pasted may hold no-break spaces, and so may a server's chat."""
    return "[ \xa0]".join(map(re.escape, re.split("[ \xa0]", text)))


def learn_format(line: str, code: str, prefix: str, owners: Collection[str]) -> tuple[ChatFormat, str] | None:
    """The format of a line in which an owner says `pair <code>`, and that owner's name."""
    said = re.search(rf"({re.escape(prefix)})?\s*pair\s+{re.escape(code)}", line, re.IGNORECASE)
    if said is None:
        return None
    start = said.start() if said[1] else said.end() - len(said[0].lstrip())
    head, tail = line[:start], line[said.end() :]
    wanted = {owner.lower() for owner in owners}
    names = [word for word in re.finditer(PLAYER_NAME, head) if word[0].lower() in wanted]
    # In "[Owner] Owner: hello" the first is a title.
    name = next((word for word in names if not head.startswith("]", word.end())), names[0] if names else None)
    if name is None or name.end() == len(head):
        return None
    before = re.sub(_FIELDS["{time}"], "{time}", head[: name.start()])
    before = re.sub(r"(?:\[[^\[\]{]{1,32}\] ?)*$", "", before, count=1)
    template = f"{before}{{rank}}{{name}}{head[name.end() :]}{{text}}{tail}"
    return ChatFormat(template, is_public=bool(said[1])), name[0]
