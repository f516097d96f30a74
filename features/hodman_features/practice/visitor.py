"""A scripted player without a connection."""

from collections import deque
from random import Random

from hodman_features.practice import chat
from hodman_features.practice.commands.dispatch import run_command
from hodman_features.practice.game import Game
from hodman_features.practice.player import Player
from hodman_protocol.geometry import BlockPos, Look, Vec3
from hodman_protocol.messages import BossBarRemoved, BossBarShown, Message, Particles


class Visitor(Player):
    """Nothing that a visitor does is checked. `shown` holds the particles and boss bars sent to them."""

    def __init__(self, game: Game, name: str) -> None:
        super().__init__(game, name)
        self.shown: deque[Message] = deque(maxlen=100_000)
        self._noise = Random(name)

    @property
    def whispers(self) -> list[str]:
        return [line.text for line in self.heard if line.kind == "whisper"]

    def say(self, text: str) -> None:
        chat.say(self, text, self._sign())

    def whisper(self, name: str, text: str) -> None:
        listener = self.game.find(name)
        if listener is None:
            raise LookupError(f"{name} is not online.")
        chat.whisper(self, listener, text, self._sign())

    def command(self, text: str) -> None:
        run_command(self, text.removeprefix("/"), self._sign())

    def look_at(self, target: BlockPos | Vec3) -> None:
        self.turn(Look.towards(self.eye, target.centre if isinstance(target, BlockPos) else target))

    def join(self) -> None:
        if not self.online:
            self.game.admit(self)

    def leave(self) -> None:
        self.game.dismiss(self)

    def send(self, message: Message) -> None:
        if isinstance(message, Particles | BossBarShown | BossBarRemoved):
            self.shown.append(message)

    def _sign(self) -> bytes | None:
        """Noise, which clients must acknowledge as they would a true signature."""
        return None if self.game.rules.chat_authority is None else self._noise.randbytes(256)
