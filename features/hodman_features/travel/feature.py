"""`come`, `goto` and `follow`."""

from hodman import BlockPos, Body, Caller, CommandError, Feature, NoPath, Priority, Role, Vec3, command

BESIDE = 2
# How far the player may move from where the bot is heading before it finds a new way.
_FOLLOW_SLACK = 3.0
_OUT_OF_SIGHT_SECONDS = 15.0
_RETRY_SECONDS = 1.0


class Travel(Feature):
    @command(role=Role.FRIEND)
    async def come(self, caller: Caller) -> str:
        """Come over to you."""
        async with self.bot.control(Priority.COMMAND) as body:
            await self._set_off(caller, body, _position_of(caller), BESIDE)
        return f"With you at {self.bot.me.position.block}."

    @command(role=Role.FRIEND)
    async def goto(self, caller: Caller, position: BlockPos) -> str:
        """Go to a place, without digging or building."""
        async with self.bot.control(Priority.COMMAND) as body:
            try:
                await self._set_off(caller, body, position, 0)
            except NoPath:
                # People name the block that they look at as often as the space above it.
                await body.walk_to(position, within=BESIDE)
        return f"At {self.bot.me.position.block}."

    @command(role=Role.FRIEND)
    async def follow(self, caller: Caller) -> str:
        """Stay near you until you say stop."""
        _position_of(caller)
        async with self.bot.control(Priority.COMMAND) as body:
            caller.reply("Following. Say stop to end it.")
            is_cut_off = False
            while await self.bot.runtime.until(lambda: caller.position, _OUT_OF_SIGHT_SECONDS):
                is_cut_off = await self._close_in(caller, body, is_cut_off)
        return f"I lost sight of you, and am waiting at {self.bot.me.position.block}."

    async def _set_off(self, caller: Caller, body: Body, target: Vec3 | BlockPos, within: float) -> None:
        if self.bot.me.position.distance_to(Vec3(*target)) > 48:
            caller.reply("On my way.")
        await body.walk_to(target, within=within)

    async def _close_in(self, caller: Caller, body: Body, is_cut_off: bool) -> bool:
        """Whether the last walk to end found no way. The player hears of that once, until one succeeds."""
        target = _position_of(caller)

        def has_moved() -> bool:
            return caller.position is None or caller.position.distance_to(target) > _FOLLOW_SLACK

        async def walk() -> None:
            nonlocal is_cut_off
            try:
                await body.walk_to(target, within=BESIDE)
            except NoPath:
                if not is_cut_off:
                    caller.reply("I can't get to you without digging or building. I keep trying.")
                is_cut_off = True
            else:
                is_cut_off = False
            await self.bot.sleep(_RETRY_SECONDS)

        walking = body.scope.spawn(walk())
        await self.bot.runtime.until(lambda: walking.done or has_moved(), 60)
        walking.cancel()
        body.legs.stop()
        return is_cut_off


def _position_of(caller: Caller) -> Vec3:
    if (position := caller.position) is None:
        raise CommandError("I can't see you. Come closer and ask again, or say: goto x y z")
    return position
