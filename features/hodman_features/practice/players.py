"""Players as a scene drives them."""

from collections import deque
from random import Random

from hodman_features.practice.connection.session import Session
from hodman_features.practice.rules import chat, presence, sleeping, vitals
from hodman_features.practice.rules.commands.dispatch import run_command
from hodman_features.practice.state.game import Game, PlayerState
from hodman_protocol.geometry import BlockPos, Look, Vec3
from hodman_protocol.messages import BossBarRemoved, BossBarShown, Component, Message, Particles


class Player(PlayerState):
    """A player, with what a scene may do to them."""

    session: Session | None

    def kick(self, reason: Component = "Kicked by an operator.") -> None:
        if self.session:
            self.session.kick(reason)

    def disconnect(self) -> None:
        """Close the connection without a word, as a failing network does."""
        if session := self.session:
            session.end()
            session.link.close()

    def hurt(self, amount: float, *, cause: str = "generic", knockback: Vec3 | None = None) -> None:
        """Creative players take no damage, but are still knocked back."""
        vitals.hurt(self, amount, cause, knockback=knockback)

    def kill(self) -> None:
        vitals.die(self, "genericKill")


class Visitor(Player):
    """A scripted player without a connection. Nothing that they do is checked.

    `shown` holds the particles and boss bars sent to them.
    """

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

    def sleep(self) -> None:
        """Where they are, until the morning. Only then do they count among those who must sleep."""
        sleeping.lie_down(self, self.position.block)

    def wake(self) -> None:
        sleeping.get_up(self)

    def join(self) -> None:
        if not self.online:
            presence.admit(self)

    def leave(self) -> None:
        presence.dismiss(self)

    def send(self, message: Message) -> None:
        if isinstance(message, Particles | BossBarShown | BossBarRemoved):
            self.shown.append(message)

    def _sign(self) -> bytes | None:
        """Noise, which clients must acknowledge as they would a true signature."""
        return None if self.game.rules.chat_authority is None else self._noise.randbytes(256)
