"""Runs a forward rule over faces, cursors and looks, to find the clicks that give a goal."""

from __future__ import annotations

import itertools
from typing import NamedTuple

from hodman.placement.clicks import Click, Scene, Sense
from hodman.placement.families import Family
from hodman.placement.targets import ALL_TILTS, ANY_LOOK, DOWNWARDS, EVERYWHERE, LEVEL, UPWARDS, Bounds, Looks
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import Face, Look, Vec3

_PITCHES = {DOWNWARDS: 70.0, LEVEL: 10.0, UPWARDS: -70.0}


class Approach(NamedTuple):
    """The clicks on one face that give a goal. It is an outer bound: the rule has the last word."""

    # Where the cursor may be, relative to the cell that the block goes into.
    cursor: Bounds
    looks: Looks
    sneak: bool | None
    # One of the things that they give.
    result: BlockState


class Objective(NamedTuple):
    """To get one of `goals` by clicking with the item of the block called `name`."""

    family: Family
    name: str
    goals: tuple[BlockState, ...]

    def attempt(self, click: Click, scene: Scene) -> BlockState | None:
        """What the click gives, if that meets a goal."""
        result = self.family.rule(self.name, click, scene)
        if result is not None:
            for goal in self.goals:
                # A property that the rule leaves alone takes its default, which is the one to be had.
                if goal.name == result.name and all(
                    result.get(key, None if goal.get(key) == "true" else value) == value
                    for key, value in goal.properties.items()
                ):
                    return result
        return None

    def approaches(self, face: Face, scene: Scene, *, replacing: bool) -> list[Approach]:
        senses = self.family.senses
        if replacing and Sense.ATTACHMENT in senses:
            senses |= Sense.SIGHT
        sneaks = (True, False) if Sense.SNEAK in senses else (None,)
        found = (self._approach(face, scene, senses, sneak, replacing) for sneak in sneaks)
        return [approach for approach in found if approach]

    def _approach(
        self, face: Face, scene: Scene, senses: Sense, sneak: bool | None, replacing: bool
    ) -> Approach | None:
        sectors = 16 if Sense.ROTATION in senses else 4 if senses & (Sense.HEADING | Sense.SIGHT) else 1
        tilts = tuple(_PITCHES) if Sense.SIGHT in senses else (LEVEL,)
        cursors = _cursors(face, several=Sense.CURSOR in senses)
        hits = []
        for sector, tilt, cursor in itertools.product(range(sectors), tilts, cursors):
            look = Look(sector * 360 / sectors + 0.5, _PITCHES[tilt])
            if result := self.attempt(Click(face, cursor, look, look.yaw, bool(sneak), replacing), scene):
                hits.append((sector, tilt, cursor, result))
        if not any(_can_see(face, sector * 360 / sectors, tilt, sectors) for sector, tilt, _, _ in hits):
            return None
        yaws = frozenset(hit[0] for hit in hits)
        good_tilts = frozenset(hit[1] for hit in hits) if len(tilts) > 1 else ALL_TILTS
        looks = Looks(sectors, yaws, good_tilts) if len(yaws) < sectors else Looks(tilts=good_tilts)
        within = _bounds_of([hit[2] for hit in hits]) if len(cursors) > 1 else EVERYWHERE
        # A click that replaces a block can turn on finer differences of look than those tried here.
        return Approach(within, ANY_LOOK if looks == ANY_LOOK and not replacing else looks, sneak, hits[0][3])


def _can_see(face: Face, yaw: float, tilt: int, sectors: int) -> bool:
    """Nobody can click a face while looking the way that it looks."""
    if not face.is_horizontal:
        return tilt != face.vector.y
    x, _, z = Look(yaw, 0.0).direction
    return sectors == 1 or x * face.vector.x + z * face.vector.z < 0.01


def _cursors(face: Face, *, several: bool) -> list[Vec3]:
    """Points on the side of the cell that touches the clicked block: its middle, or each quarter's."""
    across = (0.25, 0.75) if several else (0.5,)
    choices = [across if not step else (0.0 if step > 0 else 1.0,) for step in face.vector]
    return [Vec3(*point) for point in itertools.product(*choices)]


def _bounds_of(cursors: list[Vec3]) -> Bounds:
    x0, y0, z0 = (min(values) - 0.25 for values in zip(*cursors, strict=True))
    x1, y1, z1 = (max(values) + 0.25 for values in zip(*cursors, strict=True))
    return x0, y0, z0, x1, y1, z1
