"""What a server that places blocks its own way has taught the bot."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

from hodman.placement.clicks import Sense
from hodman.placement.families import Family
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import HORIZONTAL_FACES, Face

# After this many good placements, one bad one says more about the moment than about the server.
_TRUSTED_AFTER = 4


@dataclass(frozen=True, slots=True)
class Lesson:
    """How a family is placed from now on. With no field set, it is placed by the vanilla rule."""

    # The item's `block_state` gives the state.
    stamps: bool = False
    # Clockwise quarter turns from the predicted facing to the one that the server gives.
    turns: int = 0
    # Nothing helped, so a wrong block is left as it comes.
    hopeless: bool = False

    def aimed_for(self, goal: BlockState) -> BlockState:
        """The goal to solve for, so that the server's own turn brings it round."""
        return _turned(goal, -self.turns) if self.turns else goal


_NONE = Lesson()


class Lessons:
    """Each family gets one correction. If that fails too, the family is given up, so every run ends."""

    def __init__(self) -> None:
        # Rises with each lesson, after which plans must be made again.
        self.revision = 0
        self._lessons: dict[Family, Lesson] = {}
        self._successes: Counter[Family] = Counter()
        # Six-way families whose last block was a miss.
        self._doubted: set[Family] = set()
        self._notes: dict[Family, str] = {}

    @property
    def notes(self) -> list[str]:
        """A sentence for each family on which the server disagreed."""
        return list(self._notes.values())

    def about(self, family: Family) -> Lesson:
        return self._lessons.get(family, _NONE)

    def succeeded(self, family: Family) -> None:
        self._successes[family] += 1
        self._doubted.discard(family)

    def missed(
        self, family: Family, used: Lesson, expected: BlockState, actual: BlockState, *, creative: bool
    ) -> bool:
        """Learn from a block that was placed under the lesson `used`. Returns whether to place it again."""
        if (current := self.about(family)) != used:
            # Another click that was in flight at the same time has already taught this.
            return not current.hopeless
        if used.hopeless:
            return False
        if Sense.SIGHT in family.senses and family not in self._doubted:
            # A lag spike can hand the server the turn and the click in one tick, so one miss proves nothing.
            self._doubted.add(family)
            return True
        was_trusted = self._successes.pop(family, 0) >= _TRUSTED_AFTER
        if was_trusted and (used != _NONE or not creative):
            return True
        turns = next((turns for turns in (1, 2, 3) if _agree(family, _turned(expected, turns), actual)), 0)
        if used == _NONE and creative and actual.name == expected.name:
            lesson, remedy = Lesson(stamps=True), "their state is now set through the item"
        elif used == _NONE and turns:
            lesson, remedy = Lesson(turns=turns), "they are now aimed to allow for that"
        else:
            lesson, remedy = Lesson(hopeless=True), "they are left as they come"
        self._lessons[family] = lesson
        self.revision += 1
        self._notes[family] = (
            f"This server places {family.name} its own way ({actual} for {expected}): {remedy}."
        )
        return not lesson.hopeless


def _turned(state: BlockState, turns: int) -> BlockState:
    if (rotation := state.get("rotation")) is not None:
        return state.with_properties(rotation=str((int(rotation) + 4 * turns) % 16))
    if (label := state.get("facing")) is None:
        return state
    facing = Face.named(label)
    if facing.is_horizontal:
        facing = HORIZONTAL_FACES[(HORIZONTAL_FACES.index(facing) + turns) % 4]
    elif turns % 4 == 2 and state.name != "hopper":
        facing = facing.opposite
    return state.with_properties(facing=facing.label)


def _agree(family: Family, first: BlockState, second: BlockState) -> bool:
    return first.name == second.name and all(first.get(key) == second.get(key) for key in family.fixed)
