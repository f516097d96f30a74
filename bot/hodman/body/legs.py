"""Moves the body: physics every tick, and paths on request."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping
from functools import partial

from hodman.body.breath import breathe
from hodman.body.context import Context
from hodman.body.doors import Doors, UseBlock
from hodman.body.flying import Flight, hover
from hodman.body.journey import Journey
from hodman.body.reporting import Reporter
from hodman.body.setbacks import Setbacks
from hodman.body.stride import Wish
from hodman.body.walking import Walk, stand
from hodman.paths import MAX_NODES, AnyOf, Goal, Near, NoPath, Path, hover_point, plan_path
from hodman.paths.checks import is_clear_flight, is_submerged
from hodman.paths.wriggling import is_on_the_grid, wriggle
from hodman.physics import Keys, Motion, Stats, bounds_at, immersion, is_on_ladder, is_supported
from hodman.runtime import Phase
from hodman.world import BlockView, Me, Overlay
from hodman_protocol.geometry import BlockPos, Vec3
from hodman_protocol.messages import Abilities, Attributes, EffectAdded, EffectRemoved, SetFlying, Teleport

# Tries in a row that may come to nothing before a trip is given up.
_TRIES = 6
_CHUNK_WAIT_SECONDS = 2.0
_LONGEST_SHORT_CUT = 24
_DETOUR_NODES = 10_000
_HUNGRY = 6


class Legs:
    def __init__(self, context: Context) -> None:
        self.use_block: UseBlock | None = None
        self.journey: Journey | None = None
        self._context = context
        self._me, self._world, self._runtime = context.me, context.world, context.runtime
        self._view: BlockView = context.world
        self._doors = Doors(context)
        self._reporter = Reporter(context)
        self._stride = context.stride
        self._setbacks = Setbacks()
        # Where to come to rest when there is no journey.
        self._station: Vec3 | None = None
        self._leaning = False
        self._jumping = False
        # Keys to press before anything else, and the last spot that needed some.
        self._queued_keys: list[Keys] = []
        self._stuck_at: tuple[Vec3, int] | None = None
        # All that the last tick depended on, if it changed nothing.
        self._at_rest_with: tuple[object, ...] | None = None
        self._known_stats: Stats | None = None
        self._runtime.every_tick(Phase.PHYSICS, self._move)
        self._runtime.every_tick(Phase.MOVEMENT, self._report)
        context.on_message(Teleport, self._teleported)
        for kind in (Teleport, Abilities, Attributes, EffectAdded, EffectRemoved):
            context.on_message(kind, self._forget_stats)

    def reset(self) -> None:
        self.stop()
        self.assume({})
        self._doors.reset()

    def stop(self) -> None:
        if self.journey is not None:
            self.journey.end("I was told to stop")
        self.journey = self._station = self._at_rest_with = None
        self._leaning = self._jumping = False
        self._queued_keys = []

    async def walk_to(self, target: Vec3 | BlockPos, *, within: float = 0) -> None:
        """Go there, flying if the bot may. It never digs or builds, and raises NoPath."""
        cell = target if isinstance(target, BlockPos) else target.offset(0, 1e-3, 0).block
        await self.go(Near(cell, within), f"{cell}")

    async def go(self, goal: Goal, name: str, *, avoid: Collection[BlockPos] = ()) -> None:
        """Find a path and follow it, again and again while that gets anywhere. `name` is for the error."""
        tries, why, nearest = 0, "", math.inf
        while tries < _TRIES:
            path = await self.find_path(goal, avoid=avoid)
            if path is None:
                if self._is_all_loaded(goal) or not await self._more_chunks():
                    raise NoPath(f"I can't find a way to {name}.")
            else:
                journey = self.follow(path)
                await self.finish(journey)
                if journey.failure is None and path.complete:
                    return
                why = f": {journey.failure}" if journey.failure else ""
            gap = math.dist(self._me.position, goal.bounds.low) if goal.bounds else math.inf
            tries, nearest = (0, gap) if gap < nearest - 2 else (tries + 1, nearest)
        raise NoPath(f"I couldn't get to {name}{why}.")

    async def find_path(
        self,
        goal: Goal,
        *,
        avoid: Collection[BlockPos] = (),
        max_nodes: int = MAX_NODES,
        reversible: bool = False,
        dives: bool = False,
    ) -> Path | None:
        """A path from here, with `plan_path`'s options. Short ones take no tick.

        Where it can, it keeps clear of other people's drops, which the body would pick up, of boats and
        minecarts, and of cells that the server has set it back from. One that `dives` has no air for detours.
        """
        if dives:
            plan = plan_path(
                self._world, self._me.position, goal, flying=False, max_nodes=max_nodes, dives=True
            )
            return await self._runtime.work(plan)
        here, near_drops = self._me.position.block, self._context.drops.cells_to_avoid()
        carts = (
            each.position.block for each in self._world.entities.values() if each.kind.endswith("minecart")
        )
        shunned = {
            *self._setbacks.cells(self._runtime.tick),
            *carts,
            *(() if here in near_drops else near_drops),
        }
        shunned.discard(here)
        if shunned or self._world.solids:
            nodes = min(max_nodes, _DETOUR_NODES) if shunned else max_nodes
            if path := await self._plan(goal, shunned.union(avoid), nodes, reversible, over_boats=False):
                return path
        return await self._plan(goal, avoid, max_nodes, reversible, over_boats=True)

    async def _plan(
        self, goal: Goal, avoid: Collection[BlockPos], max_nodes: int, reversible: bool, *, over_boats: bool
    ) -> Path | None:
        me, world, path = self._me, self._world, None
        plan = partial(plan_path, world, goal=goal, avoid=avoid, max_nodes=max_nodes, reversible=reversible)
        if me.may_fly and isinstance(goal, AnyOf | Near) and goal.bounds.volume == 1:
            path = self.straight_path(goal.bounds.low, avoid=avoid)
        if path is None and me.may_fly:
            path = await self._runtime.work(plan(me.position, flying=True))
        if path is None and (not me.flying or is_supported(world, me.position)):
            await self.land()
            path = await self._runtime.work(plan(me.position, flying=False, over_boats=over_boats))
        return path

    def straight_path(self, cell: BlockPos, *, avoid: Collection[BlockPos] = ()) -> Path | None:
        """A flight in one line from here to that cell, if it is near and nothing is in the way."""
        here, there = self._me.position, hover_point(cell)
        if math.dist(here, there) <= _LONGEST_SHORT_CUT and is_clear_flight(self._world, here, there, avoid):
            return Path((there,), flying=True)
        return None

    def is_passing_through(self, door: BlockPos) -> bool:
        """Whether the legs have opened it, and will shut it. A second click would open it again."""
        return self._doors.is_seeing_to(door, self.journey)

    def follow(self, path: Path, *, speed: float | None = None) -> Journey:
        """Set off without waiting. It takes over from any journey under way, and keeps its momentum."""
        self.stop()
        self.journey = journey = (Flight if path.flying else Walk)(self._world, self._me, path, speed)
        self._set_flying(path.flying and self._me.may_fly)
        return journey

    async def finish(self, journey: Journey) -> None:
        await self._runtime.until(lambda: journey.done and not self._doors.is_busy, math.inf)

    async def land(self) -> None:
        """Wait until the body has come down, and get it to where a path can start from."""
        me, world = self._me, self._world

        def is_held() -> bool:
            # Just after a teleport, `on_ground` is still that of the old place.
            if (
                (me.on_ground and is_supported(world, me.position))
                or me.flying
                or is_on_ladder(world, me.position)
            ):
                return True
            return immersion(world, bounds_at(me.position)).water > 0

        await self._runtime.until(is_held, 10.0)
        spot = (me.position, world.revision)
        if (
            me.on_ground
            and not me.flying
            and spot != self._stuck_at
            and not is_on_the_grid(world, me.position)
        ):
            self.stop()
            self._stuck_at = spot
            self._queued_keys = await self._runtime.work(wriggle(world, self._motion_now(), self._stats))
            self._at_rest_with = None
            await self._runtime.until(lambda: not self._queued_keys, 10.0)

    def shuffle_to(self, point: Vec3, *, sneak: bool = False) -> None:
        """Take up a place nearby and hold it. Sneaking, the body can lean out over an edge."""
        self.stop()
        self._station, self._leaning = point, sneak

    def assume(self, blocks: Mapping[BlockPos, int]) -> None:
        """Move as if these state ids were in place already. Each call replaces the last."""
        self._view, self._at_rest_with = Overlay(self._world, blocks) if blocks else self._world, None

    def jump(self) -> None:
        """Jump once, as soon as the feet are on the ground."""
        self._jumping, self._at_rest_with = True, None

    def _is_all_loaded(self, goal: Goal) -> bool:
        return goal.bounds is None or self._world.is_loaded(goal.bounds.low)

    async def _more_chunks(self) -> bool:
        known = set(self._world.chunks)
        await self._runtime.sleep(_CHUNK_WAIT_SECONDS)
        return not known.issuperset(self._world.chunks)

    def _set_flying(self, flying: bool) -> None:
        if flying != self._me.flying:
            self._me.flying = flying
            self._context.send(SetFlying(flying))

    def _teleported(self, _: Teleport) -> None:
        if self.journey is not None:
            self._setbacks.note(self._stride.motion.position, self._me.position, self._runtime.tick)
            self.journey.end("the server moved me")
        self._station = self._at_rest_with = None
        self._reporter.forget()

    def _forget_stats(self, _: object) -> None:
        self._known_stats = None

    @property
    def _stats(self) -> Stats:
        if self._known_stats is None:
            together = self._context.quirks.stops_both_axes_together
            self._known_stats = _stats_of(self._me)._replace(stops_both_axes_together=together)
        return self._known_stats

    def _move(self) -> None:
        me = self._me
        breathe(self._world, me)
        me.is_diving = me.is_under_water and bool(self.journey or self._held_depth())
        if not me.in_world or me.driven or not self._world.is_loaded(me.position.block):
            return
        stats, stride = self._stats, self._stride
        facts: tuple[object, ...] = (
            me.position,
            me.velocity,
            me.flying,
            me.may_fly,
            me.wants_sneak,
            self._world.revision,
            stats,
        )
        facts += tuple(solid.box for solid in self._world.solids.values())
        if facts == self._at_rest_with:
            return
        if me.flying and not me.may_fly:
            self._set_flying(False)
        motion = self._motion_now()
        wish = Wish(self._queued_keys.pop()) if self._queued_keys else self._steer(motion, stats)
        if me.is_using_item:
            wish = Wish(wish.keys._replace(x=0.0, z=0.0))
        stride.take(self._view, motion, stats, wish)
        is_busy = self.journey or self._jumping or self._queued_keys or me.is_using_item or wish.is_exact
        is_still = stride.motion == motion and not (is_busy or stride.keys.x or stride.keys.z)
        self._at_rest_with = facts if is_still else None

    def _motion_now(self) -> Motion:
        me = self._me
        return self._stride.motion._replace(
            position=me.position, velocity=me.velocity, on_ground=me.on_ground, flying=me.flying
        )

    def _steer(self, motion: Motion, stats: Stats) -> Wish:
        me, journey = self._me, self.journey
        if journey is not None and journey.path.flying != me.flying:
            journey.end("I may not fly here")
        is_too_far_ahead = self._context.pulse.is_outrun and motion.on_ground and not me.flying
        if journey is not None and not self._doors.is_busy and not journey.done:
            if self._stride.is_held_up or is_too_far_ahead:
                journey.bear_with_delay()
            journey.advance(motion)
        if journey is not None:
            must_wait = journey.failure is None and self._doors.attend(journey, self.use_block)
            if journey.done:
                self.journey, self._station = None, None if journey.failure else journey.target
            elif not (must_wait or is_too_far_ahead):
                return journey.steer(motion, stats, sneak=me.wants_sneak, sprint=me.food > _HUNGRY)
        if self._station is not None and math.dist(self._station, motion.position) > 2.5:
            self._station = None
        if me.flying:
            return Wish(hover(self._world, motion, self._station, stats, sneak=me.wants_sneak))
        jump = self._jumping and motion.on_ground
        self._jumping = self._jumping and not jump
        station = self._held_depth() or self._station
        return stand(self._world, motion, station, stats, sneak=me.wants_sneak or self._leaning, jump=jump)

    def _held_depth(self) -> Vec3 | None:
        """The spot under water that the body keeps to, as it does while it sees to a door."""
        journey = self.journey
        spots = (journey.origin, journey.target) if journey else (self._station,)
        wet = (spot for spot in spots if spot and is_submerged(self._world, spot))
        return next(wet, None) if self._me.is_under_water else None

    def _report(self) -> None:
        stride = self._stride
        stride.finish()
        if self._me.in_world and not self._me.driven:
            self._reporter.report(stride.keys, against_wall=stride.motion.against_wall)
        else:
            self._reporter.forget()


def _stats_of(me: Me) -> Stats:
    usual, effects = Stats(), me.effects
    speed = me.attribute("movement_speed", usual.speed)
    attribute = me.attributes.get("movement_speed")
    # The server echoes the speed of a sprint, which physics adds by itself.
    if attribute and any("sprinting" in modifier.name for modifier in attribute.modifiers):
        speed /= 1.3
    return Stats(
        speed=speed,
        flying_speed=me.abilities.flying_speed if me.abilities else usual.flying_speed,
        gravity=me.attribute("gravity", usual.gravity),
        jump_strength=me.attribute("jump_strength", usual.jump_strength),
        step_height=me.attribute("step_height", usual.step_height),
        sneaking_speed=me.attribute("sneaking_speed", usual.sneaking_speed),
        jump_boost=effects.get("jump_boost", -1) + 1,
        levitation=effects.get("levitation", -1) + 1,
        slow_falling="slow_falling" in effects,
    )
