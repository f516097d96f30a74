"""Makes and keeps the hologram's points, as the selection, the view and the world change."""

from __future__ import annotations

import dataclasses
from typing import Literal, NamedTuple

import numpy as np

from hodman import Bot
from hodman.runtime import Fiber, Scope
from hodman_features.builder import Blueprint, Site, Status, Survey
from hodman_features.holograms.clouds import CYAN, RED, Cloud, Quality
from hodman_features.holograms.geometry import Detail, Figure, figure_of, marks
from hodman_features.jobs import Jobs, Selection

KEPT_SECONDS = 60.0
_RESURVEY_SECONDS = 2.0
# A large site is looked over less often.
_CELLS_A_SECOND = 200_000


class View(NamedTuple):
    kind: Literal["whole", "outline", "layer", "errors"] = "whole"
    layer: int = 0


@dataclasses.dataclass(frozen=True)
class Picture:
    cloud: Cloud
    figure: Figure | None
    red_cells: int
    missing_cells: int
    # When it was made, and of which state of the world.
    made_at: float
    revision: int

    @property
    def detail(self) -> Detail | None:
        return self.figure.detail if self.figure else None


class Projector:
    def __init__(self, bot: Bot, scope: Scope, jobs: Jobs) -> None:
        self._bot = bot
        self._scope = scope
        self._jobs = jobs
        self._subject: tuple[Selection, View] | None = None
        self._pictures: dict[Quality, Picture] = {}
        self._making: dict[Quality, Fiber[Picture]] = {}
        self._used_at = 0.0
        self._replies_waiting = 0

    def aim(self, selection: Selection, view: View) -> None:
        if self._subject != (selection, view):
            self._forget()
            self._subject = (selection, view)

    def cloud(self, quality: Quality) -> Cloud:
        """What there is now. Whatever is missing or stale is made in the background."""
        self._used_at = now = self._bot.runtime.now
        picture = self._pictures.get(quality)
        if picture is None or (
            picture.revision != self._bot.world.revision and now > self._stale_at(picture)
        ):
            self._start_making(quality)
        return picture.cloud if picture else {}

    async def picture(self, quality: Quality) -> Picture:
        """Made now, so that a reply can tell of it."""
        self._used_at = self._bot.runtime.now
        self._replies_waiting += 1
        try:
            return await self._make(quality)
        finally:
            self._replies_waiting -= 1

    def free_if_unused(self) -> None:
        if self._bot.runtime.now - self._used_at > KEPT_SECONDS:
            self._forget()

    def _forget(self) -> None:
        for fiber in self._making.values():
            fiber.cancel()
        self._pictures, self._making = {}, {}

    def _stale_at(self, picture: Picture) -> float:
        volume = int(np.prod(self._subject[0].size)) if self._subject else 0
        return picture.made_at + max(_RESURVEY_SECONDS, volume / _CELLS_A_SECOND)

    def _start_making(self, quality: Quality) -> None:
        fiber = self._making.get(quality)
        # One that failed is not tried again until something changes.
        if not self._replies_waiting and (fiber is None or (fiber.done and fiber.error is None)):
            self._making[quality] = self._scope.spawn(self._make(quality))

    async def _make(self, quality: Quality) -> Picture:
        runtime, world, subject = self._bot.runtime, self._bot.world, self._subject
        assert subject is not None
        selection, view = subject
        site = await self._jobs.selections.site(selection)
        if view.kind == "layer":
            site = dataclasses.replace(site, layers=(view.layer, view.layer))
        revision = world.revision
        survey = await runtime.in_thread(lambda: Survey(Blueprint(site, world.registry)))
        await runtime.work(survey.read_all(world))
        # Blocks where the schematic has air are in the way only of a build that would clear them.
        extras = view.kind == "errors" or self._bot.settings.build.obstacles == "clear"
        earlier = self._pictures.get(quality)
        picture = await runtime.in_thread(
            self._compose, site, view, survey, extras, quality.budget, earlier and earlier.figure
        )
        picture = dataclasses.replace(picture, made_at=runtime.now, revision=revision)
        if subject is self._subject:
            self._pictures[quality] = picture
        return picture

    def _compose(
        self, site: Site, view: View, survey: Survey, extras: bool, budget: int, figure: Figure | None
    ) -> Picture:
        red = survey.status == int(Status.WRONG)
        if extras:
            red |= survey.status == int(Status.EXTRA)
        missing = survey.status == int(Status.MISSING)
        if view.kind == "errors":
            red |= survey.status == int(Status.ADJUSTABLE)
            cyan, room = marks(missing, site.origin, budget // 2), budget // 2
        else:
            registry, room = survey.blueprint.registry, budget // 5
            figure = figure or figure_of(
                site, registry, budget - room, silhouette_only=view.kind == "outline"
            )
            cyan = figure.points
        cloud = {RED: marks(red, site.origin, max(room, 1)), CYAN: cyan}
        return Picture(cloud, figure, int(np.count_nonzero(red)), int(np.count_nonzero(missing)), 0.0, 0)
