"""What a rehearsal cost, which only the server can know."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Container
from dataclasses import dataclass
from itertools import takewhile

from hodman_features.practice import PracticeServer
from hodman_features.supplies import SCAFFOLDS
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import FACES, BlockPos
from hodman_protocol.messages import GameMode
from hodman_protocol.wording import counted

# These follow from time passing, or from what a block touches.
_DRIFTING = frozenset(("snowy", "age", "stage", "moisture", "distance", "north", "south", "east", "west"))
_SPENT = ("worn out", "put in a pot")
_SOILS = {"grass_block": "dirt", "mycelium": "dirt"}


@dataclass(frozen=True)
class Harm:
    deaths: int
    items_lost: int
    # What stood there and what stands there now, by cell.
    changed_outside: dict[BlockPos, tuple[BlockState, BlockState]]
    # Out of dug leaves, which in the game would have shed them anyway. They are not among the items lost.
    saplings_left: int = 0

    def as_json(self) -> dict[str, int]:
        changed = len(self.changed_outside)
        return {"deaths": self.deaths, "items_lost": self.items_lost, "changed_outside": changed}

    def summary(self) -> str:
        first = "".join(
            f" (first at {cell}, {was.name} to {now.name})"
            for cell, (was, now) in sorted(self.changed_outside.items())[:1]
        )
        saplings = f" {counted(self.saplings_left, 'sapling')} from the leaves could not be picked up."
        return (
            f"The server counted {counted(self.deaths, 'death')}, {counted(self.items_lost, 'item')} lost "
            f"and {counted(len(self.changed_outside), 'cell')} changed outside the site{first}."
            f"{saplings * bool(self.saplings_left)}"
        )


class Audit:
    """Opens the books on the server's world as it is now."""

    def __init__(self, server: PracticeServer) -> None:
        self._server = server
        self._before, self._owned = server.world.snapshot(), server.census()

    def was_at(self, cell: BlockPos) -> BlockState:
        return self._server.world.block_in(self._before, cell)

    def harm(self, is_agreed: Callable[[BlockPos], bool]) -> Harm:
        server = self._server
        losses = (entry.reason for entry in server.log.of("loss") if not entry.reason.endswith(_SPENT))
        # What a machine throws into its own hoppers is no loss.
        swallowed = (
            entry.reason for entry in server.log.of("hopper") if entry.reason.split()[1] in SCAFFOLDS
        )
        lost = Counter[str]()
        for count, item, *_ in map(str.split, (*losses, *swallowed)):
            lost[item] += int(count)
        # What is left lying is gone in five minutes. In creative nobody wants it.
        if server.rules.game_mode is not GameMode.CREATIVE:
            for drop in server.drops:
                lost[drop.stack.name] += drop.stack.count
        saplings = sum(n for item, n in lost.items() if item.endswith("_sapling") and not self._owned[item])
        # Snow and the ice of a lake come back with the weather.
        thawed = {
            cell
            for entry in server.log.of("pop")
            if entry.reason == "melted" and (cell := entry.position) is not None
            if self.was_at(cell).name == "snow" or self.was_at(cell.offset(0, -1, 0)).name == "water"
        }
        # Nobody can keep an enderman in a cave from taking gravel, nor what lay on it from falling.
        moves = (entry for kind in ("pop", "set") for entry in server.log.of(kind))
        pilfered = {
            entry.position for entry in moves if entry.position and entry.reason.endswith("an enderman")
        }
        for entry in server.log.of("fall"):
            if entry.position and not pilfered.isdisjoint(map(entry.position.step, FACES)):
                pilfered.add(entry.position)
                pilfered.update(self._open_cells_under(entry.position, pilfered))
        changed = {
            cell: (was, now)
            for cell, now in server.world.changed_since(self._before).items()
            if cell not in thawed
            and cell not in pilfered
            and not is_agreed(cell)
            and not _is_alike(was := self.was_at(cell), now)
        }
        return Harm(server.log.count("death"), lost.total() - saplings, changed, saplings)

    def _open_cells_under(self, cell: BlockPos, emptied: Container[BlockPos]) -> list[BlockPos]:
        """Where a block that fell from there may have landed."""
        column = (cell._replace(y=y) for y in reversed(range(self._server.world.min_y, cell.y)))
        return list(takewhile(lambda each: each in emptied or self.was_at(each).is_air, column))


def _is_alike(was: BlockState, now: BlockState) -> bool:
    """Grass comes and goes by itself, and a stream may run lower once something stands in it."""
    if was.name in ("water", "lava") and was["level"] != "0":
        return now.name in (was.name, "air")
    if was.is_air and now.is_air:
        return True
    kept = was.properties.keys() - _DRIFTING
    is_same_block = _SOILS.get(was.name, was.name) == _SOILS.get(now.name, now.name)
    return is_same_block and all(now.get(key) == was[key] for key in kept)
