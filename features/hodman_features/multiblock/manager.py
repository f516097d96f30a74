"""The multiblocks that are known in one dimension."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Protocol

from hodman import BlockChange, BlockPos, Box, ChunkPos, SectionIndex
from hodman_features.multiblock.matches import Match
from hodman_features.multiblock.orientation import Orientation


@dataclass(eq=False, slots=True)
class Instance:
    """A known multiblock. Read it freely, and change it through its manager."""

    match: Match
    formed: bool = False
    has_ever_formed: bool = False
    # The cells that can affect it, and a count of the changes to them.
    region: Box = field(init=False, repr=False)
    revision: int = field(default=0, init=False, repr=False)

    @classmethod
    def at(cls, name: str, position: BlockPos) -> Instance:
        """One that has only its controller so far."""
        return cls(Match(name, position, position, Box(position, position), unseen=True))

    @property
    def name(self) -> str:
        return self.match.name

    @property
    def position(self) -> BlockPos:
        return self.match.position

    @property
    def box(self) -> Box:
        return self.match.box

    @property
    def orientation(self) -> Orientation:
        return self.match.orientation


class Keeper(Protocol):
    """What a manager needs of whoever runs it."""

    def region_of(self, match: Match) -> Box: ...
    def store(self, manager: Manager, instance: Instance) -> None: ...
    def announce(self, manager: Manager, instance: Instance, changes: Sequence[BlockChange]) -> None: ...


class Manager:
    """Several multiblocks can share a controller, as a beacon's tiers do. `name` chooses between them."""

    def __init__(self, dimension: str, hashed_seed: int, keeper: Keeper, stored: Sequence[Instance]) -> None:
        self.dimension = dimension
        self.hashed_seed = hashed_seed
        self._keeper = keeper
        self._by_position: SectionIndex[dict[str, Instance]] = SectionIndex()
        # At the corner of each section, the instances that reach into it. Dicts keep their order.
        self._by_section: SectionIndex[dict[Instance, None]] = SectionIndex()
        self._by_name: dict[str, dict[Instance, None]] = {}
        for instance in stored:
            self._enter(instance)

    def __len__(self) -> int:
        return sum(map(len, self._by_name.values()))

    def __iter__(self) -> Iterator[Instance]:
        return iter([instance for named in self._by_name.values() for instance in named])

    def __contains__(self, instance: Instance) -> bool:
        return instance in self._by_name.get(instance.name, ())

    def get_at(self, position: BlockPos, *, name: str | None = None) -> Instance | None:
        """The one whose controller is here. Of several, the largest that is formed."""
        here = self._by_position.get(self.dimension, position) or {}
        if name is not None:
            return here.get(name)
        return max(here.values(), key=lambda each: (each.formed, each.box.volume), default=None)

    def contains_at(self, position: BlockPos, *, name: str | None = None) -> bool:
        return self.get_at(position, name=name) is not None

    def named(self, name: str) -> list[Instance]:
        return list(self._by_name.get(name, ()))

    def add(self, instance: Instance) -> None:
        """It replaces one of the same name and position."""
        self.remove_at(instance.position, name=instance.name)
        instance.has_ever_formed |= instance.formed
        self._enter(instance)
        self._keeper.store(self, instance)

    def remove_at(self, position: BlockPos, *, name: str | None = None) -> Instance | None:
        """Forget it, and tell nobody."""
        instance = self.get_at(position, name=name)
        if instance is not None:
            self._leave(instance)
            self._keeper.store(self, instance)
        return instance

    def update_formed(self, instance: Instance, formed: bool, *, changes: Sequence[BlockChange] = ()) -> None:
        """If that is a change, it is stored, controllers are called and an event goes out."""
        if instance.formed != formed:
            instance.formed, instance.has_ever_formed = formed, True
            instance.revision += 1
            self._keeper.store(self, instance)
            self._keeper.announce(self, instance, changes)

    # What follows serves the tracker, and is not part of the promised API.

    def touching(self, position: BlockPos) -> list[Instance]:
        x, y, z = position
        here = self._by_section.get(self.dimension, BlockPos(x & ~15, y & ~15, z & ~15))
        return [instance for instance in here if position in instance.region] if here else []

    def in_chunk(self, chunk: ChunkPos) -> list[Instance]:
        holders = self._by_section.in_chunk(self.dimension, chunk)
        return list({instance: None for holder in holders for instance in holder.value})

    def twin_of(self, match: Match, *, besides: Instance | None = None) -> Instance | None:
        """A formed one of the same name in the same box."""
        others = (each for each in self.touching(match.box.low) if each is not besides and each.formed)
        return next((each for each in others if (each.name, each.box) == (match.name, match.box)), None)

    def reshape(self, instance: Instance, match: Match) -> None:
        """`match` has the same name and position."""
        has_moved = (match.box, match.orientation) != (instance.box, instance.orientation)
        instance.match = match
        if has_moved or self._keeper.region_of(match) != instance.region:
            instance.revision += 1
            self._leave(instance)
            self._enter(instance)
        if has_moved:
            self._keeper.store(self, instance)

    def _enter(self, instance: Instance) -> None:
        instance.region = self._keeper.region_of(instance.match)
        self._by_name.setdefault(instance.name, {})[instance] = None
        here = self._by_position.get(self.dimension, instance.position) or {}
        self._by_position.put(self.dimension, instance.position, {**here, instance.name: instance})
        for corner in _section_corners(instance.region):
            if (reaching := self._by_section.get(self.dimension, corner)) is None:
                self._by_section.put(self.dimension, corner, reaching := {})
            reaching[instance] = None

    def _leave(self, instance: Instance) -> None:
        del self._by_name[instance.name][instance]
        here = self._by_position.get(self.dimension, instance.position) or {}
        del here[instance.name]
        if not here:
            self._by_position.remove(self.dimension, instance.position)
        for corner in _section_corners(instance.region):
            reaching = self._by_section.get(self.dimension, corner) or {}
            del reaching[instance]
            if not reaching:
                self._by_section.remove(self.dimension, corner)


def _section_corners(box: Box) -> Iterator[BlockPos]:
    spans = (range(low & ~15, high + 1, 16) for low, high in zip(box.low, box.high, strict=True))
    return map(BlockPos._make, product(*spans))
