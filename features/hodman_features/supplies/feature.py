"""`chest`, `deposit` and `inv`, and what other features ask of the chests."""

from __future__ import annotations

import weakref
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Literal

from hodman import (
    BlockPos,
    Body,
    Bot,
    Box,
    Caller,
    CommandError,
    Feature,
    Priority,
    Role,
    Spawned,
    command,
    on,
    reflex,
)
from hodman.inventory import item_named, usable
from hodman.runtime import LeaseLost
from hodman.storage import Database, Store
from hodman.tasks import halves, is_storage
from hodman_features.supplies.availability import Material
from hodman_features.supplies.chores import Chores
from hodman_features.supplies.gathering.climbing import come_down, is_up_a_tree
from hodman_features.supplies.gathering.source import Gathering
from hodman_features.supplies.gear import Gear
from hodman_features.supplies.sources.chests import Storeroom
from hodman_features.supplies.sources.offers import Source
from hodman_features.supplies.stock import Container, Stock, is_linkable
from hodman_features.supplies.stores import Stores
from hodman_features.supplies.trip import Trip
from hodman_features.supplies.wording import describe, describe_carried, summarise, troubles
from hodman_features.supplies.workbench import Workbench
from hodman_protocol.errors import UsageError
from hodman_protocol.wording import list_items

LARGEST_RADIUS = 32
_USUAL_RADIUS = 6
_A_SHORT_WALK, _FRESH_SECONDS = 16, 10


class Supplies(Feature):
    def __init__(self, bot: Bot) -> None:
        super().__init__(bot)
        self.stores = Stores(bot, self.store)
        self._gear = Gear(self.stores)
        self.add_source(Gathering(self.stores.land))
        self.add_source(Workbench(self.stores))

    def start(self) -> None:
        bot = self.bot
        bot.context.drops.keep_in(Store(bot.database, f"drops of {bot.me.name}", bot.server_key))
        bot.context.drops.may_give = bot.chat.roster.lists
        self.spawn(Chores(self.stores).run())

    @on(Spawned)
    def trust_the_chests_again(self, _: Spawned) -> None:
        """They may have been missed in a lobby that has the same dimension's name."""
        self.stores.stock.forget_troubles()
        self._gear.forget_misses()

    # Just above fighting, as it takes a moment.
    @reflex(urgency=84, when=lambda self: self._gear.is_urgent())
    async def dress_for_a_fight(self, body: Body) -> None:
        with body.step("putting my armour on"):
            await self._gear.dress(body)

    # Whatever took the bot off a tree finds no way down but this.
    @reflex(urgency=75, when=lambda self: is_up_a_tree(self.stores.land))
    async def come_down_a_tree(self, body: Body) -> None:
        with body.step("coming down a tree"):
            await come_down(body, self.stores.land)

    @reflex(urgency=40, when=lambda self: self._gear.is_due(), notice=60)
    async def arm_myself(self, body: Body) -> None:
        with body.step("putting my armour on"):
            await self._gear.put_on(body)

    @property
    def linked_cells(self) -> frozenset[BlockPos]:
        """In the bot's dimension."""
        return frozenset(container.position for container in self.stores.stock.containers)

    def link(self, position: BlockPos) -> None:
        """Raises UsageError if the bot can see that there is nothing there to link."""
        world, state = self.bot.world, self.bot.world.block_at(position)
        if state is not None and not is_linkable(state.name):
            raise UsageError(
                f"There is {state.name} at {position}, not a chest, barrel, shulker box or furnace."
            )
        for cell in halves(world, position):
            self.stores.stock.link(cell, state.name if state else "")

    async def obtain(self, body: Body, needs: Sequence[tuple[str, int]] | Mapping[str, int]) -> Counter[str]:
        """Come to carry these, the first ones if not all fit. Gives what is still short."""
        wanted = Counter[str]()
        for item, count in needs.items() if isinstance(needs, Mapping) else needs:
            wanted[item_named(self.bot.world.registry, item, count)] += count
        if self.bot.me.is_creative:
            return Counter()
        with body.step("getting items") as step:
            await body.windows.settle()
            trip = Trip(self.stores, Storeroom(self.bot, body, self.stores.stock, step.rename))
            trip.kept = trip.room.carried
            await trip.return_box()
            if wanted - trip.room.carried:
                self.stores.forgive()
                await trip.obtain(+wanted)
            trip.kept |= wanted
            await trip.forager.pack_up()
            body.windows.close()
        return wanted - trip.room.carried

    def add_source(self, source: Source) -> None:
        """For `obtain` and for every build of this bot."""
        self.stores.sources.append(source)

    def materials(self, bill: Mapping[str, int], *, skipped: Collection[str] = ()) -> list[Material]:
        """How a bill stands, from memory."""
        availability = self.stores.availability(bill, skipped)
        materials = availability.materials(self.stores.stock.being_made)
        return list(map(self.stores.prospect(availability).amend, materials))

    # These three and `stores` serve the built-in features, and are not part of the promised API.

    async def look_again(self) -> None:
        """If the body is free, in the containers nearby, which somebody may have filled."""
        bot, stock, feet = self.bot, self.stores.stock, self.bot.me.position.block
        near = stock.within(Box(feet, feet).grown(_A_SHORT_WALK))
        stale = [each for each in near if bot.runtime.now - each.visited_at > _FRESH_SECONDS]
        if stale and bot.me.in_world:
            await self._look_if_free(stale)

    async def _look_if_free(self, containers: list[Container]) -> bool:
        """False if the body is or becomes busy. The command that asked has its real work still to do."""
        if self.bot.lease.holder is not None:
            return False
        try:
            async with self.bot.control(Priority.COMMAND) as body:
                with body.step("looking in the chests"):
                    await Storeroom(self.bot, body, self.stores.stock).look(containers)
        except LeaseLost as lost:
            if lost.for_good:
                raise
            return False
        return True

    def use_only(self, cells: Collection[BlockPos]) -> None:
        """Until the bot stops, draw on these in place of the linked ones, which are left as they are."""
        dimension, me, unsaved = self.bot.world.dimension.name, self.bot.me, Database()
        self.stores.stocks[dimension] = stock = Stock(
            unsaved, self.bot.server_key, dimension, lambda: me.name
        )
        # A crew goes on using it after this bot has stopped.
        weakref.finalize(stock, unsaved.close)
        for cell in cells:
            self.link(cell)

    def share_with(self, leader: Supplies) -> None:
        """Use another bot's knowledge of the chests, and respect what it has reserved."""
        self.stores.stocks, self.stores.leader = leader.stores.stocks, leader.bot
        self.bot.context.drops.share_with(leader.bot.context.drops)

    @command
    async def chest_add(
        self, caller: Caller, where: Literal["near"] | BlockPos | None = None, radius: int | None = None
    ) -> str:
        """Link the chest that you look at, the one at x y z, or all those `near` you within a radius."""
        cells = self._chosen(caller, where, radius)
        for cell in cells:
            self.link(cell)
        linked = list(dict.fromkeys(container for cell in cells for container in self._whole(cell)))
        is_ender = any(container.is_private for container in linked)
        note = " What I keep in an ender chest only I can see, so I fill it last." * is_ender
        if not await self._look_if_free(linked):
            for container in linked:
                container.slots, container.trouble = None, ""
            return f"Linked {summarise(self.bot.world, linked)}. I will look inside when I can.{note}"
        return f"Linked {summarise(self.bot.world, linked)}.{note}"

    @command
    def chest_list(self) -> list[str]:
        """List the linked containers, and what each held when I last looked."""
        world, containers = self.bot.world, self.stores.stock.containers
        if not containers:
            return ["No chests are linked. Look at one and say: chest add"]
        firsts = sorted({self._whole(each.position)[0].position for each in containers})
        lines = [describe(world.registry, self._whole(cell)) for cell in firsts]
        return [f"{summarise(world, containers)}.", *lines]

    @command
    def chest_remove(
        self,
        caller: Caller,
        where: Literal["all", "near"] | BlockPos | None = None,
        radius: int | None = None,
    ) -> str:
        """Unlink the chest that you look at, the one at x y z, those `near` you, or `all`."""
        stock = self.stores.stock
        if where == "all":
            linked = stock.containers
        elif where == "near":
            linked = stock.within(_around(caller, radius))
        else:
            linked = self._whole(_pointed_at(caller, where, radius))
        if not linked:
            raise CommandError("Nothing is linked there. Say: chest list")
        for container in linked:
            stock.unlink(container.position)
        return f"Unlinked {summarise(self.bot.world, linked, with_contents=False)}."

    @command
    async def deposit(self) -> str:
        """Put what I carry into the linked chests, but for tools, food and special items."""
        registry, stock = self.bot.world.registry, self.stores.stock
        if not stock.containers:
            raise CommandError("No chests are linked. Look at one and say: chest add")
        async with self.bot.control(Priority.COMMAND) as body:
            with body.step("storing what I carry") as step:
                trip = Trip(self.stores, Storeroom(self.bot, body, stock, step.rename))
                before = trip.room.carried
                await trip.deposit()
        after = usable(registry, self.bot.inventory.own)
        stored = f"Stored {list_items(before - after)}." if before - after else ""
        if left := after - trip.kept:
            why = " ".join(troubles(stock.containers)) or "Storage is full."
            return f"{stored} {why} I still carry {list_items(left)}.".strip()
        return stored or "I have nothing to store."

    @command(role=Role.FRIEND, aliases=("inventory",))
    def inv(self) -> list[str]:
        """Say what I carry."""
        return describe_carried(self.bot.world.registry, self.bot.inventory)

    def _whole(self, cell: BlockPos) -> list[Container]:
        """The linked cells of the container there."""
        return list(filter(None, map(self.stores.stock.at, halves(self.bot.world, cell))))

    def _chosen(
        self, caller: Caller, where: Literal["near"] | BlockPos | None, radius: int | None
    ) -> list[BlockPos]:
        world = self.bot.world
        if where != "near":
            return [_pointed_at(caller, where, radius)]
        # A furnace may be somebody's own and a trapped chest fires redstone, so they must be named.
        names = set(filter(is_storage, world.registry.blocks)) - {"trapped_chest"}
        found = world.find_in(_around(caller, radius), names)
        if not found:
            raise CommandError("I see no chest, barrel or shulker box that near you.")
        return found


def _pointed_at(caller: Caller, where: BlockPos | None, radius: int | None) -> BlockPos:
    if radius is not None:
        raise CommandError("A radius goes with near, as in: near 6")
    if (cell := where or caller.looking_at) is None:
        raise CommandError("I can't see what you look at. Come closer, or give x y z.")
    return cell


def _around(caller: Caller, radius: int | None) -> Box:
    radius = _USUAL_RADIUS if radius is None else radius
    if not 1 <= radius <= LARGEST_RADIUS:
        raise CommandError(f"The radius must be from 1 to {LARGEST_RADIUS}.")
    if (position := caller.position) is None:
        raise CommandError("I can't see you. Come closer, or give x y z.")
    return Box(position.block, position.block).grown(radius)
