"""Whether whole keys, turned by the reported yaw, explain a walking player's move.

A move is compared with a prediction. Only one that fails is looked at further: the client may have been
pushed, or had ticks in which it stood still and sent nothing, or not yet have heard of a change.
"""

import itertools
import math
from collections import deque
from collections.abc import Iterator, Sequence

from hodman_features.practice.rules.gait import (
    CLIMBING,
    STEP_HEIGHT,
    Controls,
    Course,
    Walker,
    advance,
    heading,
    is_climbable,
    water_depth,
)
from hodman_features.practice.state.entities import STILL
from hodman_features.practice.state.game import SWIMMING, PlayerState
from hodman_features.practice.state.shapes import Bounds, cells_of, grown, overlaps, shifted, swept
from hodman_protocol import messages as m
from hodman_protocol.geometry import BlockPos, Vec3

_TOLERANCE = 0.001
# A client keeps quiet about a shorter move.
_UNREPORTED = 2e-4
# The most that a current which the client reckons otherwise, and a mob that overlaps it, add to a tick.
_CURRENT, _JOSTLE = 0.03, 0.1
# How long news may take to reach the client and show in its moves, beyond the measured round trip.
_SPARE_TICKS = 20
# The moves that it takes to learn the velocity again after one that could not be predicted.
_DOUBTFUL_MOVES = 4
_MOST_GUESSES = 8
_CREEP = 0.15
_COMBINATIONS = tuple(itertools.product((0, 1, -1), repeat=2))
# What these do to a body is not predicted.
_UNMODELLED = (
    *("lava", "cobweb", "sweet_berry_bush", "powder_snow", "bubble_column", "scaffolding"),
    *("slime_block", "honey_block", "_bed", "moving_piston", "piston_head"),
)


class KeyCheck:
    def __init__(self, player: PlayerState) -> None:
        self.round_trip = 0
        self._player = player
        self._keys = m.Input()
        # The states that the client may be in. There are several only where its moves do not tell them apart.
        self._walkers: list[Walker] = []
        self._doubt = 0
        self._claims_ground = False
        # Since the last move.
        self._ticks_ended = 0
        self._sneaks = {False}
        self._news: deque[tuple[int, m.Message | Bounds]] = deque()

    @property
    def heard_by(self) -> int:
        """The tick before which all that was sent shows in the client's moves."""
        return self._player.game.ticks - self.round_trip - _SPARE_TICKS

    def press(self, keys: m.Input) -> None:
        self._keys = keys
        self._sneaks.add(keys.sneak)

    def end_tick(self) -> None:
        self._ticks_ended += 1

    def note(self, news: m.Message | Bounds) -> None:
        """Something that the client will soon hear of: a message, or a place where a barrier came or went."""
        self._news.append((self._player.game.ticks, news))
        while self._news[0][0] < self.heard_by:
            self._news.popleft()

    def restart(self) -> None:
        """The client has been put somewhere, and is at rest."""
        feet, self._doubt = self._player.position, 0
        poses = itertools.product((True, False), repeat=2)
        self._walkers = [Walker(feet, STILL, on_ground, crouching) for on_ground, crouching in poses]
        self._sneaks.add(self._player.sneaking)

    def skip(self) -> None:
        """A move is not being checked, as in flight."""
        self._walkers, self._ticks_ended = [], 0

    def allows(self, target: Vec3, on_ground: bool, barriers: Sequence[Bounds]) -> bool:
        player, self._claims_ground = self._player, on_ground
        together = player.game.quirks.stops_both_axes_together
        course = Course(player.world, barriers, together, player.vitals.fallen)
        walkers = self._matches(course, self._walkers, target, _TOLERANCE) or self._search(course, target)
        self._doubt = max(self._doubt - 1, 0)
        if not walkers:
            if (
                not self._walkers
                or self._is_unpredictable(course, target)
                or self._creeps_at_an_edge(course, target)
            ):
                self._doubt = _DOUBTFUL_MOVES + 1
            walkers = self._learned(course, target, on_ground) if self._doubt else []
        self._walkers, self._ticks_ended, self._sneaks = walkers, 0, {player.sneaking}
        return bool(walkers)

    def _matches(
        self, course: Course, walkers: Sequence[Walker], target: Vec3, tolerance: float
    ) -> list[Walker]:
        found: dict[float, Walker] = {}
        for walker in walkers:
            for controls in self._likely_controls(walker, target):
                after = advance(course, walker, controls)
                # A jump at a step ends where walking up it does, but in the air.
                is_false_jump = controls.jump and self._claims_ground and not after.on_ground
                if math.dist(after.feet, target) <= tolerance and not is_false_jump:
                    after = _moved_to(after, target)
                    found.setdefault(round(after.velocity.y, 3), after)
                    if self._ticks_ended or not _hides_keys(course, after):
                        return [after]
        return list(found.values())[:_MOST_GUESSES]

    def _likely_controls(self, walker: Walker, target: Vec3) -> Iterator[Controls]:
        player, keys, yaw = self._player, self._keys, self._player.look.yaw
        # Reports of keys and of ticks came in the same release. A client that sends no ticks sends no keys.
        if self._ticks_ended:
            combinations: Sequence[tuple[int, ...]] = [(keys.forward - keys.back, keys.left - keys.right)]
            # A key that is held down jumps only now and then.
            jumps = (True, False) if keys.jump else (False,)
        else:
            x, z = (target[axis] - walker.feet[axis] - walker.velocity[axis] for axis in (0, 2))

            def misfit(combination: tuple[int, ...]) -> float:
                east, south = heading(Controls(combination[0], combination[1], yaw))
                return -(east * x + south * z) / math.hypot(east, south) if any(combination) else -0.005

            combinations = sorted(_COMBINATIONS, key=misfit)
            jumps = (True, False) if target.y - walker.feet.y > walker.velocity.y + 0.1 else (False, True)
        sprints = (player.sprinting, not player.sprinting) if self._is_library else (player.sprinting,)
        has_food = player.held and player.world.registry.items[player.held.name].food
        for eating, sprint in itertools.product((False, True) if has_food else (False,), sprints):
            for jump, (forward, left) in itertools.product(jumps, combinations):
                if forward > 0 or not sprint or not (forward or left):
                    yield Controls(forward, left, yaw, jump, player.sneaking, sprint, eating)

    @property
    def _is_library(self) -> bool:
        """No game client omits its ticks. mineflayer does; it also keeps older physics and sprints untold."""
        return not self._ticks_ended and self._player.game.quirks.reports_keys

    def _search(self, course: Course, target: Vec3) -> list[Walker]:
        tolerance, walkers = _TOLERANCE + self._slack(course), self._walkers
        courses = [course]
        if self._is_library:
            courses.append(course._replace(stops_both_axes_together=False))
            walkers = [*walkers, *(each._replace(crouching=self._player.sneaking) for each in walkers)]
        for guesses in self._guesses(course, walkers):
            for each in courses:
                if found := self._matches(each, guesses, target, tolerance):
                    return found
        return []

    def _guesses(self, course: Course, walkers: list[Walker]) -> Iterator[list[Walker]]:
        yield walkers
        for _ in range(min(self._ticks_ended - 1, 2) if self._ticks_ended else 2):
            walkers = self._after_a_silent_tick(course, walkers) or walkers
            yield walkers
        walkers = [*self._walkers, *walkers]
        for news in self._recent_news():
            if isinstance(news, m.EntityVelocity) and news.entity_id == self._player.entity_id:
                yield [each._replace(velocity=news.velocity) for each in walkers]
            elif isinstance(news, m.Explosion) and news.knockback:
                yield [each._replace(velocity=each.velocity.offset(*news.knockback)) for each in walkers]

    def _after_a_silent_tick(self, course: Course, walkers: list[Walker]) -> list[Walker]:
        found = {}
        for walker, sneak in itertools.product(walkers, self._sneaks):
            # A key against the body's drift may stop it dead.
            back = math.degrees(math.atan2(walker.velocity.x, -walker.velocity.z))
            options = [Controls(), Controls(1, 0, back), Controls(1, 1, back + 45)]
            if _hides_keys(course, walker):
                keys = itertools.product(_COMBINATIONS, (False, True))
                options += [
                    Controls(forward, left, self._player.look.yaw, jump) for (forward, left), jump in keys
                ]
            for controls in options:
                after = advance(course, walker, controls._replace(sneak=sneak))
                if math.dist(after.feet, walker.feet) <= 2 * _UNREPORTED:
                    found[after._replace(feet=walker.feet)] = True
        return list(found)[:_MOST_GUESSES]

    def _slack(self, course: Course) -> float:
        player, world = self._player, course.world
        near = grown(player.bounds, 0.2, 0)
        others = [each for each in player.level.entities.values() if each is not player and each.obstructs]
        slack = _JOSTLE * sum(overlaps(each.bounds, near) for each in others)
        return slack + _CURRENT * bool(water_depth(world, near) and self._may_feel_another_current(near))

    def _may_feel_another_current(self, near: Bounds) -> bool:
        """It has not heard of a change yet, or it may be mineflayer, whose currents are not the game's."""
        world, area = self._player.world, grown(near, 1, 1)
        cells = {BlockPos(*cell) for cell in cells_of(area)}
        if self._has_changed(area, cells):
            return True
        states = map(world.block_at, cells)
        return not self._ticks_ended and any(each.name == "water" and each["level"] != "0" for each in states)

    def _has_changed(self, area: Bounds, cells: set[BlockPos]) -> bool:
        is_unsent = not cells.isdisjoint(self._player.world.unsent_cells)
        return is_unsent or any(_concerns(news, area, cells) for news in self._recent_news())

    def _recent_news(self) -> list[m.Message | Bounds]:
        since = self.heard_by
        return [news for tick, news in self._news if tick >= since]

    def _is_unpredictable(self, course: Course, target: Vec3) -> bool:
        player, world, box = self._player, course.world, self._player.bounds
        step = [to - at for to, at in zip(target, player.position, strict=True)]
        area = grown(swept(box, *step), 0.3, STEP_HEIGHT)
        cells = {BlockPos(*cell) for cell in cells_of(area)}
        chunks = {cell.chunk for cell in cells}
        return bool(
            player.height == SWIMMING
            or course.walls(grown(self._walkers[0].box, -1e-5, -1e-5))
            or any(world.block_at(cell).name.endswith(_UNMODELLED) for cell in cells)
            or not chunks.isdisjoint(world.unsent_chunks)
            or (player.session and not chunks <= player.session.chunks)
            or self._has_changed(area, cells)
        )

    def _creeps_at_an_edge(self, course: Course, target: Vec3) -> bool:
        """An edge holds a sneaking body back but leaves it its speed, which no move shows."""
        box = self._player.bounds
        if (
            True not in self._sneaks
            or math.dist(target, self._player.position) > _CREEP
            or not course.bears(box, 0)
        ):
            return False
        corners = itertools.product((-_CREEP, -0.05, 0, 0.05, _CREEP), repeat=2)
        return not all(course.bears(shifted(box, x, 0, z), STEP_HEIGHT) for x, z in corners)

    def _learned(self, course: Course, target: Vec3, on_ground: bool) -> list[Walker]:
        """The state after a move that is taken on trust."""
        player = self._player
        x, y, z = (to - at for to, at in zip(target, player.position, strict=True))
        before = Walker(player.position, Vec3(x, min(y, 0) - 0.08 if on_ground else y, z), player.on_ground)
        after = advance(course, before, Controls())
        after = after._replace(feet=target, on_ground=on_ground, crouching=player.sneaking)
        if is_climbable(course.world, target.block):
            return [after, after._replace(velocity=after.velocity._replace(y=CLIMBING))]
        return [after]


def _hides_keys(course: Course, walker: Walker) -> bool:
    """On a ladder or at a bank, a key may show only in the next tick's climb."""
    return is_climbable(course.world, walker.feet.block) or water_depth(course.world, walker.box) > 0


def _moved_to(walker: Walker, target: Vec3) -> Walker:
    """What the prediction missed by is in the client's speed too, or errors would add up."""
    (x, y, z), kept = walker.velocity, walker.kept
    x, z = x + (target.x - walker.feet.x) * kept, z + (target.z - walker.feet.z) * kept
    return walker._replace(feet=target, velocity=Vec3(x, y + (target.y - walker.feet.y) * 0.8, z))


def _concerns(news: m.Message | Bounds, area: Bounds, cells: set[BlockPos]) -> bool:
    if isinstance(news, m.BlockUpdates):
        return any(cell in cells for cell, _ in news.changes)
    if isinstance(news, m.ChunkData):
        return any(cell.chunk == news.position for cell in cells)
    return isinstance(news, m.Abilities) if isinstance(news, m.Message) else overlaps(news, area)
