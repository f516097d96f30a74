"""Who is in a crew, and who of them is on the server."""

from collections.abc import Callable, Mapping, Sequence

from hodman import BlockPos, Bot
from hodman.runtime import Runtime, Scope
from hodman_features.crew.login_throttle import LoginThrottle


class Roster:
    def __init__(self, leader: Bot, helpers: Sequence[Bot]) -> None:
        self.leader = leader
        self.bots = [leader, *helpers]
        # A tick and a scope that outlast any one bot.
        self.runtime, self.scope = Runtime(leader.environment.clock), Scope()
        self.login_throttle = LoginThrottle(self.runtime)
        # Those that have stood in a world, and the last thing that the server said to each that is off it.
        self.joined: set[Bot] = set()
        self.farewells: dict[Bot, str] = {}
        # Who put up each block of scaffolding, which must be known after a pause too.
        self.scaffold_owners: dict[BlockPos, Bot] = {}
        # What each bot does, while a job runs.
        self.doing: Callable[[], Mapping[Bot, str]] = dict

    def why_away(self, bot: Bot) -> str | None:
        if bot.me.in_world and not bot.is_stopped:
            return None
        said = f" ({self.farewells[bot].rstrip('.')[:60]})" if bot in self.farewells else ""
        if bot.is_stopped:
            return f"gone{said}"
        return f"away{said}" if bot in self.joined else f"joining{said}"

    def describe(self) -> str:
        """For `status`."""
        doing = self.doing()
        states = (f"{bot.me.name} {self.why_away(bot) or doing.get(bot, 'ready')}" for bot in self.bots)
        return f"Crew: {'; '.join(states)}."
