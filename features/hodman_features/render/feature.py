"""Runs the render loop for a bot, and takes its particles to whoever can be reached."""

from __future__ import annotations

from hodman import Bot, Caller, CommandError, Feature, PlayerLeft, Role, Spawned, command, on
from hodman.runtime import Undo
from hodman_features.render.loop import RenderLoop
from hodman_features.render.renderable import Stroke, Viewer
from hodman_features.render.sinks import CommandSink, Screen, ScreenSink
from hodman_features.render.worn import WEARABLE
from hodman_protocol.wording import counted, quoted, suggestion

# For the player list to arrive after a join.
_SETTLE_SECONDS = 3.0


class Effects(Feature):
    """Add your own effects to `loop`."""

    def __init__(self, bot: Bot) -> None:
        super().__init__(bot)
        self.loop = RenderLoop(bot.runtime, self.scope, self._snapshot, self._deliver)
        self._screens: list[ScreenSink] = []
        self._commands = CommandSink(bot, self._announce)
        self._is_announced = False
        # Who put each effect on, by its wearer and name.
        self._givers: dict[tuple[str, str], str] = {}

    def start(self) -> None:
        self.loop.start()

    @command(role=Role.FRIEND)
    def effect(self, caller: Caller, name: str, player: str | None = None) -> str:
        """Put a particle effect on yourself or another player."""
        kind = WEARABLE.get(name.lower())
        if kind is None:
            raise CommandError(
                f"I have no effect {quoted(name)}.{suggestion(name, WEARABLE) or ' Say: effects'}"
            )
        wearer = player or self._own_name(caller)
        known = next(
            (viewer.name for viewer in self._snapshot() if viewer.name.lower() == wearer.lower()), None
        )
        if known is None:
            raise CommandError(f"I can't see {quoted(wearer) if player else 'you'}, so I can't draw there.")
        if self.sink_for(caller.name) is None and not self._screens:
            raise CommandError(self.why_no_particles())
        self.loop.add(kind(known))
        self._givers[known.lower(), kind.key] = caller.name
        return f"Put the {kind.key} on {known}." + self.caveat(caller.name)

    @command(role=Role.FRIEND)
    def effect_off(self, caller: Caller, name: str | None = None) -> str:
        """Take off one effect, or all, that you wear or gave."""
        mine = [
            (wearer, key)
            for (wearer, key), giver in self._givers.items()
            if (giver == caller.name or wearer == caller.name.lower()) and (name or key).lower() == key
        ]
        removed = sum(self.loop.remove(*each) for each in mine)
        self._givers = {worn: giver for worn, giver in self._givers.items() if worn not in mine}
        return f"Took off {counted(removed, 'effect')}." if removed else "You wear and gave no such effect."

    @command(role=Role.FRIEND)
    def effects(self) -> str:
        """List the effects, and who wears them."""
        worn = [
            f"{key} on {effect.owner}" for owner, key in self._givers if (effect := self.loop.get(owner, key))
        ]
        return f"Effects: {', '.join(WEARABLE)}. Worn: {', '.join(worn) or 'none'}."

    # What follows serves the built-in features, and is not part of the promised API.

    @property
    def screens(self) -> list[Screen]:
        return [sink.screen for sink in self._screens]

    def attach(self, screen: Screen) -> Undo:
        sink = ScreenSink(screen, self.bot)
        self._screens.append(sink)

        def detach() -> None:
            if sink in self._screens:
                self._screens.remove(sink)
                # A screen whose world was replaced is attached again at once, and keeps its effects.
                self.spawn(self._drop_the_absent())

        return detach

    def sink_for(self, name: str) -> ScreenSink | CommandSink | None:
        own = next((sink for sink in self._screens if sink.screen.name.lower() == name.lower()), None)
        return own or (self._commands if self._commands.is_usable else None)

    def why_no_particles(self) -> str:
        has_command = self.bot.chat.has_command("particle")
        reason = "`set commands` is off" if has_command else "I may not use /particle here"
        return f"No particles: {reason}, and your game is not connected through my --relay or --proxy."

    def caveat(self, name: str) -> str:
        """What to add to a reply that starts particles for this player."""
        if self.sink_for(name) is not self._commands or self._is_announced:
            return ""
        self._is_announced = True
        return f"\n{self._warning()}"

    @on(PlayerLeft)
    def _remove_effects_of(self, player: PlayerLeft) -> None:
        if not self._is_present(player.name):
            self.loop.remove(player.name)

    @on(Spawned)
    async def _drop_the_absent(self, _event: Spawned | None = None) -> None:
        await self.bot.sleep(_SETTLE_SECONDS)
        if self.bot.me.in_world:
            self.loop.remove_unless(lambda owner: not owner or self._is_present(owner))
            self._givers = {worn: giver for worn, giver in self._givers.items() if self.loop.get(*worn)}

    def _is_present(self, name: str) -> bool:
        present = (self.bot.me.name, *self.bot.world.players.values(), *(each.name for each in self.screens))
        return name.lower() in map(str.lower, present)

    def _own_name(self, caller: Caller) -> str:
        return caller.name if caller.is_player else self.bot.me.name

    def _snapshot(self) -> list[Viewer]:
        me, world = self.bot.me, self.bot.world
        here = world.dimension.name
        viewers = {me.name: Viewer(me.name, here, me.position, me.look)} if me.in_world else {}
        for entity in world.entities.values():
            if entity.kind == "player" and (name := world.players.get(entity.uuid)):
                viewers[name] = Viewer(name, here, entity.position, entity.look)
        for screen in self.screens:
            if (position := screen.position) is not None:
                look = viewers[screen.name].look if screen.name in viewers else me.look
                viewers[screen.name] = Viewer(screen.name, screen.dimension, position, look)
        return list(viewers.values())

    def _deliver(self, strokes: list[Stroke]) -> None:
        known = self.bot.world.registry.names("particle")
        strokes = [stroke for stroke in strokes if stroke.particle.name in known]
        for sink in self._screens:
            sink.show([stroke for stroke in strokes if stroke.viewer.name == sink.screen.name])
        served = {self.bot.me.name, *(screen.name for screen in self.screens)}
        self._commands.show([stroke for stroke in strokes if stroke.viewer.name not in served])

    def _warning(self) -> str:
        rule = (
            "send_command_feedback"
            if self.bot.context.quirks.gamerules_are_snake_case
            else "sendCommandFeedback"
        )
        rate = max(1, round(self._commands.rate * 20))
        return (
            f"This takes up to {rate} /particle commands a second, which are "
            f"logged and, while the gamerule {rule} is on, shown to operators. "
            "To forbid it: set commands off"
        )

    def _announce(self) -> None:
        if not self._is_announced:
            self._is_announced = True
            self.bot.chat.notify_owners(f"I am drawing particles. {self._warning()}")
