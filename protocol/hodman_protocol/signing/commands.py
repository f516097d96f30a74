"""Questions about the server's command tree."""

from __future__ import annotations

import re

from hodman_protocol.messages.chat import CommandNode, CommandTree

# Plugins often take over the short names, and then whispers come back as system chat.
_WHISPER_COMMANDS = ("msg", "tell", "w", "whisper", "minecraft:msg", "minecraft:tell")
_WORDS_IN_ARGUMENT = {"block_pos": 3, "vec3": 3, "column_pos": 2, "vec2": 2, "rotation": 2}
_TOKEN = re.compile(r""""(?:\\.|[^"\\])*"|(?<!\w)'(?:\\.|[^'\\])*'|.""", re.DOTALL)


class Commands:
    """What the server lets this player run. A malformed tree only makes commands go missing."""

    def __init__(self, tree: CommandTree) -> None:
        self._nodes = dict(enumerate(tree.nodes))
        self._root = tree.root
        self._names = {node.name for _, node in self._children(tree.root) if node.parser is None}

    def __contains__(self, name: str) -> bool:
        return name in self._names

    @property
    def whisper(self) -> str | None:
        return next((name for name in _WHISPER_COMMANDS if name in self), None)

    def has_option(self, command: str, word: str) -> bool | None:
        """Whether the word is a choice anywhere in the command. None if the tree spells out no choices."""
        names = (command, f"minecraft:{command}")
        pending = [index for index, node in self._children(self._root) if node.name in names]
        visited, words = set(pending), set()
        while pending:
            for index, node in self._children(pending.pop()):
                if index not in visited:
                    visited.add(index)
                    pending.append(index)
                    words |= {node.name} if node.parser is None else set()
        return word in words if words else None

    def message_argument(self, command: str) -> tuple[str, str] | None:
        """The name and text of the argument to sign. It runs to the end, so there is one at most."""
        pending = [(self._root, 0)]
        visited = set()
        while pending:
            index, start = step = pending.pop()
            if step in visited or start >= len(command):
                continue
            visited.add(step)
            for child_index, child in reversed(self._candidates(index, command[start:].partition(" ")[0])):
                if child.parser == "message":
                    return child.name or "", command[start:]
                # The game signs nothing after a redirect to the root, as in `execute run say`.
                if child.redirect != self._root:
                    following = child_index if child.redirect is None else child.redirect
                    pending.append((following, _end_of_argument(command, start, child) + 1))
        return None

    def _children(self, index: int) -> list[tuple[int, CommandNode]]:
        children = self._nodes[index].children if index in self._nodes else ()
        return [(child, self._nodes[child]) for child in children if child in self._nodes]

    def _candidates(self, index: int, word: str) -> list[tuple[int, CommandNode]]:
        """A literal that matches rules out the arguments beside it."""
        children = self._children(index)
        literals = [(number, node) for number, node in children if node.parser is None and node.name == word]
        return literals or [(number, node) for number, node in children if node.parser is not None]


def _end_of_argument(command: str, start: int, node: CommandNode) -> int:
    """Spaces inside quotes or brackets, as in `@a[name="two words"]`, do not end an argument."""
    words, depth = _WORDS_IN_ARGUMENT.get(node.parser or "", 1), 0
    for token in _TOKEN.finditer(command, start):
        depth += (token[0] in ("[", "{")) - (token[0] in ("]", "}"))
        words -= token[0] == " " and depth <= 0
        if not words:
            return token.start()
    return len(command)
