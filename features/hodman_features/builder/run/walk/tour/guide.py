"""Leads the legs along a tour, as far as its clicks allow."""

from __future__ import annotations

import math

from hodman.body import Journey
from hodman.paths import Path
from hodman_features.builder.run.walk.surroundings import Surroundings
from hodman_features.builder.run.walk.tour.tour import Tour
from hodman_protocol.geometry import Vec3

_THERE, _NEARLY_THERE, _ASTRAY = 0.05, 0.2, 1.0


class Guide:
    def __init__(self, surroundings: Surroundings, tour: Tour) -> None:
        self.tour = tour
        self._surroundings, self._me = surroundings, surroundings.me
        self._legs = surroundings.place.body.legs
        self._journey: Journey | None = None
        # The points that the legs have yet to pass, and the number of the stop at the last of them.
        self._ahead: list[Vec3] = []
        self._sent_to = 0

    @property
    def is_walking(self) -> bool:
        return self._journey is not None and not self._journey.done

    def lead(self, *, may_go_on: bool) -> bool:
        """Called every tick. False if the body is not where it should be."""
        tour, journey = self.tour, self._journey
        if journey is not None and journey.failure:
            self._surroundings.note_stumble(journey.target.block)
            return False
        if journey is not None and not journey.done:
            if journey.target in self._ahead:
                del self._ahead[: self._ahead.index(journey.target)]
        else:
            station = tour.stops[self._sent_to].spot.feet
            gap = math.dist(self._me.position, station)
            if gap > _ASTRAY:
                return False
            self._ahead = [station] if journey is None and gap > _THERE else []
        tour.advance(may_go_on=may_go_on)
        if self._sent_to < tour.limit or (self._ahead and journey is None):
            self._ahead += [stop.spot.feet for stop in tour.stops[self._sent_to + 1 : tour.limit + 1]]
            self._sent_to = tour.limit
            self._journey = self._legs.follow(Path(tuple(self._ahead), flying=False))
        elif journey and tour.went_as_planned and self._is_nearly_at(tour.stops[-1].spot.feet):
            # The legs settle by themselves, unless the next tour has set off by then.
            journey.end()
        return True

    def _is_nearly_at(self, feet: Vec3) -> bool:
        is_last_leg = self._journey is not None and self._journey.target == feet and len(self._ahead) <= 1
        return is_last_leg and self._me.on_ground and math.dist(self._me.position, feet) < _NEARLY_THERE

    async def finish(self) -> None:
        """Wait for the legs to get as far as they have been sent."""
        if self._journey is not None:
            await self._legs.finish(self._journey)
