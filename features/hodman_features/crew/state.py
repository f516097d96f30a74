"""What the bots on one job know of each other."""

from __future__ import annotations

import math
from collections.abc import Callable
from enum import Enum, auto
from typing import Generic, Protocol, TypeVar

from hodman import Bot
from hodman_features.builder import BuildState, Tile, connected_parts
from hodman_features.crew.claims import ClickClaims, Holdings
from hodman_features.crew.plots import divide, hand_out
from hodman_protocol.geometry import BlockPos, Box

_CELLS_A_WALKER = 60
# New plots may take a trip to the chests, which so many cells each make up for.
_CELLS_TO_DIVIDE = 300
# How far a death scatters items.
_SCATTER = 8.0
_TOGETHER, _GLEANING_SECONDS = 3.0, 30.0
_A_STEP = 2.0


class Call(Enum):
    """What the foreman has told the others."""

    # Finish what is begun, and start nothing: the build order is being changed.
    HALT = auto()
    WORK = auto()
    # Take the scaffolding down, put the materials back and leave the site.
    DISMISS = auto()


class _Wanting(Protocol):
    cannot_get: frozenset[str]


class Standing(Protocol):
    """What the others know of a member."""

    bot: Bot
    grave: BlockPos | None
    has_packed: bool
    has_own_materials: bool

    @property
    def share(self) -> _Wanting: ...

    @property
    def is_active(self) -> bool: ...

    @property
    def is_counted_on(self) -> bool: ...

    @property
    def keeps_scaffold(self) -> bool: ...


_Member = TypeVar("_Member", bound=Standing)


class CrewState(Generic[_Member]):
    def __init__(
        self, build_state: BuildState, scaffold_owners: dict[BlockPos, Bot], now: Callable[[], float]
    ) -> None:
        self.build_state = build_state
        self.now = now
        # The first is the foreman, who takes the job through its passes.
        self.members: list[_Member] = []
        self.call = Call.HALT
        self.is_patient = True
        self.tiles: dict[Tile, _Member] = {}
        # Those of the walkers, and the cells that each is on its way to.
        self.plots: dict[_Member, Box] = {}
        self.planned: Holdings[_Member] = Holdings()
        self._busy_plots: set[Box] = set()
        self.rooms: Holdings[_Member] = Holdings()
        self.floors: Holdings[_Member] = Holdings()
        # Blocks there could hide a temporary one before it is dug.
        self.beside_props: Holdings[_Member] = Holdings()
        self.clicks: ClickClaims[_Member] = ClickClaims()
        # Those of `clicks` that have gone to the server.
        self.sent: ClickClaims[_Member] = ClickClaims()
        self.scaffold_owners = scaffold_owners
        self.laid_at: dict[BlockPos, float] = {}
        self._gleaners: dict[BlockPos, tuple[_Member, float]] = {}

    @property
    def foreman(self) -> _Member:
        return self.members[0]

    @property
    def helpers(self) -> list[_Member]:
        return self.members[1:]

    def is_spare(self, member: _Member) -> bool:
        """Whether so little is left that one more walker, with its own scaffolding, would only hinder."""
        if member is self.foreman or member.bot.me.may_fly or member.has_own_materials:
            return False
        awaited = (
            item for mate in self.mates_of(member) if not mate.has_packed for item in mate.share.cannot_get
        )
        if self.busy_plot_of(member) or any(map(member.bot.inventory.count, awaited)):
            return False
        ahead = sum(each.is_active for each in self.members[: self.members.index(member)])
        return self.build_state.order.remaining < ahead * _CELLS_A_WALKER

    def busy_plot_of(self, member: _Member) -> Box | None:
        """Its plot, while there is work in that."""
        plot = self.plots.get(member)
        return plot if plot in self._busy_plots else None

    def divide_site(self) -> None:
        order, site = self.build_state.order, self.build_state.site.box
        walkers = self._walkers()[: 1 + order.remaining // _CELLS_A_WALKER]
        is_divided = len(walkers) > 1 and order.lane == site
        plots = divide(site, order.work_by_column(site), len(walkers)) if is_divided else []
        self.plots = hand_out(plots, {each: each.bot.me.position for each in walkers})
        self._busy_plots = set(plots)

    def look_at_plots(self) -> None:
        """Divide the site again if a walker has come or gone with much still to do."""
        order, walkers = self.build_state.order, self._walkers()
        work = {each: int(order.work_by_column(plot).sum()) for each, plot in self.plots.items()}
        self._busy_plots = {self.plots[each] for each, count in work.items() if count}
        is_left = any(count > _CELLS_A_WALKER and each not in walkers for each, count in work.items())
        has_come = self.plots and not self.plots.keys() >= set(walkers)
        if is_left or (has_come and order.remaining > _CELLS_TO_DIVIDE * len(walkers)):
            self.divide_site()

    def _walkers(self) -> list[_Member]:
        return [each for each in self.members if each.is_counted_on and not each.bot.me.may_fly]

    def mates_of(self, member: _Member) -> list[_Member]:
        """The others that are at work."""
        if self.call is Call.DISMISS:
            return []
        return [each for each in self.members if each is not member and each.is_active]

    def gleaner_of(self, drop: BlockPos, asker: _Member) -> _Member:
        """Items that lie together go to one bot. Two that jumped into one pit could neither climb out."""
        now = self.now()
        able = [each for each in self.members if each is asker or (each.is_active and not each.has_packed)]
        self._gleaners = {
            cell: claim for cell, claim in self._gleaners.items() if claim[0] in able and claim[1] > now
        }
        bereft = [each for each in able if each.grave and math.dist(each.grave, drop) <= _SCATTER]
        if any(abs(each.bot.me.position.y - drop.y) <= _A_STEP for each in able):
            # From the rim of a pit it would not be worth the way down, and so would vanish.
            able = [each for each in able if each.bot.me.position.y - drop.y <= _A_STEP]
        claims = self._gleaners.items()
        near = (each for cell, (each, _) in claims if each in able and math.dist(cell, drop) <= _TOGETHER)
        nearest = min(able, key=lambda each: math.dist(each.bot.me.position, drop))
        gleaner = bereft[0] if bereft else next(near, nearest)
        self._gleaners[drop] = gleaner, now + _GLEANING_SECONDS
        return gleaner

    def owner_of(self, cell: BlockPos) -> Bot | None:
        """Who is to use this scaffolding and take it down. None if it is anyone's."""
        owner = self.scaffold_owners.get(cell)
        if owner is None or not any(each.bot is owner and each.keeps_scaffold for each in self.members):
            self._share_out_orphans()
        return self.scaffold_owners.get(cell)

    def note_arrival(self, member: _Member) -> None:
        """The piece that it finds itself on is its way down, whoever took that over meanwhile."""
        under = member.bot.me.position.offset(0, -0.5, 0).block
        standing = self.build_state.ledger.scaffold.keys() - self.build_state.props
        for piece in connected_parts(standing) if under in standing else ():
            if under in piece and not any(self.floors.others_at(cell, member) for cell in piece):
                self.scaffold_owners.update(dict.fromkeys(piece, member.bot))

    def _share_out_orphans(self) -> None:
        """Each piece goes to the nearest walker, who may well be standing on it."""
        keepers, build_state = {each.bot for each in self.members if each.keeps_scaffold}, self.build_state
        for cell, owner in list(self.scaffold_owners.items()):
            if owner not in keepers or cell not in build_state.ledger.scaffold:
                del self.scaffold_owners[cell]
        if walkers := [each.bot for each in self.members if each.bot in keepers and not each.bot.me.may_fly]:
            for piece in connected_parts(
                build_state.ledger.scaffold.keys() - self.scaffold_owners.keys() - build_state.props
            ):
                self.scaffold_owners.update(dict.fromkeys(piece, _nearest(walkers, piece)))


def _nearest(bots: list[Bot], piece: set[BlockPos]) -> Bot:
    return min(bots, key=lambda bot: min(math.dist(bot.me.position, cell.centre) for cell in piece))
