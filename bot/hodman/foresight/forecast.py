"""All that follows from one act."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping

from hodman.foresight.drops import Peril, peril_of
from hodman.foresight.effects import Effect, Fate
from hodman.foresight.ripple import Ripple
from hodman_protocol.geometry import BlockPos, Face, Vec3
from hodman_protocol.registry import Trait

_HALF_WIDTH, _HEIGHT = 0.3, 1.8
_HARMLESS_FALL = 3
# About half a millisecond.
_UPDATES_A_SLICE = 16
_MOVES_A_WALL = (Fate.FALLEN, Fate.BURIED, Fate.POPPED, Fate.PUSHED, Fate.FILLED)


class Forecast:
    """Iterating gives the effects in the order that they happen, and works out no more than is asked for."""

    def __init__(
        self, ripple: Ripple, act: Mapping[BlockPos, int], hangings: Callable[[], Mapping[BlockPos, str]]
    ) -> None:
        # What the act itself leaves in each cell.
        self.act = act
        self._ripple, self._hangings = ripple, hangings

    def __iter__(self) -> Iterator[Effect]:
        return self._with_hangings(self._ripple)

    def so_far(self) -> Iterator[Effect]:
        """Without working out any more."""
        return self._with_hangings(self._ripple.effects)

    def work_out(self) -> Generator[None, None, None]:
        """To its end, in slices."""
        while self._ripple.update():
            if not self._ripple.updates % _UPDATES_A_SLICE:
                yield

    def _with_hangings(self, effects: Iterable[Effect]) -> Iterator[Effect]:
        for effect in effects:
            yield effect
            if effect.fate in _MOVES_A_WALL and (kind := self._hangings().get(effect.at)):
                yield effect._replace(fate=Fate.KNOCKED_DOWN, name=kind)

    @property
    def is_stirring(self) -> bool:
        """Whether any block takes notice. If none does, only a change beside the cell could alter that."""
        return self._ripple.is_stirred

    @property
    def effort(self) -> int:
        """How many block updates have been worked out so far, for a caller that shares its tick."""
        return self._ripple.updates

    @property
    def changes(self) -> Mapping[BlockPos, int]:
        """The state ids that are left once all has come to rest."""
        for _ in self._ripple:
            pass
        return self._ripple.changes

    @property
    def ticks_of_flow(self) -> int:
        """How long a fluid goes on rising or falling. Until then the world does not show where it ends."""
        return self._ripple.last_flow if self.changes else 0

    def danger_to(self, feet: Vec3, *, takes_the_risk: bool = False) -> str | None:
        """What it would do to a player who stands there and stays. It reads on from "it would"."""
        columns = {
            feet.offset(dx, 0, dz).block[::2]
            for dx in (-_HALF_WIDTH, _HALF_WIDTH)
            for dz in (-_HALF_WIDTH, _HALF_WIDTH)
        }
        # If only for a moment.
        giving_way: set[BlockPos] = set()
        for fate, at, name, by, _ in self:
            if fate is Fate.PUSHED or (fate is Fate.POWERED and name.endswith("_trapdoor")):
                giving_way.add(at)
            if fate is Fate.EXPLODED:
                return "blow me up"
            if fate is Fate.UNFORESEEN and not takes_the_risk:
                return "do more than I can foresee"
            is_harmful = fate in (Fate.BURIED, Fate.FILLED) or (fate is Fate.FLOODED and name == "lava")
            top = by.y if fate is Fate.BURIED else at.y
            if is_harmful and at[::2] in columns and at.y < feet.y + _HEIGHT and top + 1 > feet.y:
                return f"bring {name} on me"
        floors = [BlockPos(x, feet.offset(0, -0.01, 0).block.y, z) for x, z in columns]
        if not any(floor in self._ripple.changes or floor in giving_way for floor in floors):
            return None
        return self._danger_under(floors, giving_way)

    def _danger_under(self, floors: list[BlockPos], giving_way: set[BlockPos]) -> str | None:
        ripple = self._ripple
        for _ in range(_HARMLESS_FALL + 1):
            for cell in floors:
                peril = peril_of(ripple.registry, ripple.state_id(*cell))
                if peril in (Peril.LAVA, Peril.FIRE, Peril.CACTUS):
                    return f"drop me into {peril.value}"
            if any(
                ripple.has(cell, Trait.WATER)
                or not (cell in giving_way or ripple.has(cell, Trait.NO_COLLISION))
                for cell in floors
            ):
                return None
            floors = [cell.step(Face.DOWN) for cell in floors]
        return "drop me further than is safe"
