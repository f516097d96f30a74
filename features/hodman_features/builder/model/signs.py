"""Which of a site's signs lack their text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from hodman.world import World
from hodman_features.builder.model.problems import Problem, Reason
from hodman_features.builder.model.survey import Status, Survey
from hodman_features.schematics import read_sign
from hodman_protocol.geometry import BlockPos
from hodman_protocol.lengths import writable
from hodman_protocol.messages import SignText

# Paper cuts a line there, which is far more than the game's editor takes.
_LONGEST_LINE = 80


class SignTexts:
    """As each sign was last seen: that is kept when its chunk unloads."""

    def __init__(self, survey: Survey) -> None:
        self._survey, self._site = survey, survey.site
        self._wanted: dict[BlockPos, SignText] = {}
        for relative, text in self._site.schematic.signs.items():
            cell = self._site.origin.offset(*relative)
            if (block := self._site.block_at(cell)) and block.name.endswith("_sign"):
                # No player can get at the back of a wall sign.
                self._wanted[cell] = SignText(text.front) if block.name.endswith("_wall_sign") else text
        self._found: dict[BlockPos, SignText] = {}

    def read(self, world: World, cells: Iterable[BlockPos] | None = None) -> None:
        """These cells, or else all that are in view."""
        version = world.registry.version.data_version
        for cell in self._wanted if cells is None else cells:
            if cell in self._wanted and world.is_loaded(cell):
                self._found[cell] = read_sign(dict(world.block_entity(cell) or {}), version) or SignText()

    def problems(self) -> Iterator[Problem]:
        """The signs that stand right, but for their text. A side that should be blank is not judged."""
        for cell, wanted in sorted(self._wanted.items()):
            found = self._found.get(cell, SignText())
            sides = ("front", wanted.front, found.front), ("back", wanted.back, found.back)
            wrong = [name for name, lines, seen in sides if any(_gist(lines)) and _gist(lines) != _gist(seen)]
            if (
                wrong
                and self._survey.status_at(cell) == Status.RIGHT
                and (block := self._site.block_at(cell))
            ):
                yield Problem(cell, block, Reason.NO_TEXT, f"on the {' and the '.join(wrong)}")


def _gist(lines: Iterable[str]) -> list[str]:
    """Without what a player cannot send and what nobody can see."""
    sent = (writable(line)[:_LONGEST_LINE] for line in (*lines, "", "", "", "")[:4])
    return ["".join(filter(str.isprintable, line)).replace(" ", "") for line in sent]
