"""A bot with its proxy and relay on a stage. A second, featureless bot stands in for the owner's game."""

from random import Random

from hodman import Bot
from hodman.client.environment import Environment
from hodman.config import Settings
from hodman.storage import Database
from hodman_features.proxy import Proxy
from hodman_protocol import messages as m
from hodman_protocol.text import plain_text
from hodman_protocol.transport import Direction
from hodman_protocol.wire.codec import codec_for
from tests.support.talk import Talk

WALL = {(x, y, z): "stone" for x in range(8) for y in range(4) for z in range(3)}


class Game:
    """`bot` is what the game knows of the world, and `packets` all that it was sent."""

    def __init__(self, scene, address, name, **options):
        self.scene = scene
        settings = Settings()
        settings.server.reconnect = False
        environment = Environment(scene.clock, scene.network.connect, random=Random(1))
        self.bot = bot = Bot(
            address, name=name, settings=settings, environment=environment, database=Database(), **options
        )
        self.packets, self.lines = [], []
        bot.on_packet(lambda packet: packet.direction is Direction.TO_CLIENT and self.packets.append(packet))
        bot.context.on_message(m.SystemChat, lambda chat: self.lines.append(plain_text(chat.content)))
        bot.context.on_message(m.DisguisedChat, lambda chat: self.lines.append(plain_text(chat.content)))
        bot.start()
        scene.run(bot.spawned())
        scene.wait(1)

    @property
    def link(self):
        return self.bot.session.link

    def send(self, *messages):
        for message in messages:
            self.link.send(message)
        self.scene.wait(0.5)

    def say(self, text):
        """What the game was told meanwhile."""
        heard = len(self.lines)
        self.send(m.SendCommand(text[1:]) if text.startswith("/") else m.SendChat(text))
        return "\n".join(self.lines[heard:])

    def fields_of(self, name):
        codec = codec_for(self.scene.version, "play", "toClient")
        return [codec.decode(name, packet.payload) for packet in self.packets if packet.name == name]

    def leave(self):
        self.bot.stop()
        self.scene.wait(0.5)


class Proxied(Talk):
    """The visitor `Owner` whispers. `Guest` is an owner too, and is the one whose game joins."""

    def __init__(self, schematics=(("wall", WALL),), *, features=(), identity=None, prepare=None, **options):
        self._identity, self._prepare = identity, prepare
        super().__init__(schematics, features=(Proxy, *features), **options)

    def start_bot(self):
        if self._prepare:
            self._prepare(self)
        self.bot = bot = self.make_bot(
            owners=["Owner", "Guest"], features=self.features, settings=self.settings, identity=self._identity
        )
        # Under some latency, so that the bot has not joined when its ports open.
        bot.start()
        self.proxy = self.network.listen(bot.feature(Proxy).proxy_factory())
        self.relay = self.network.listen(bot.feature(Proxy).relay_factory())
        self.run(bot.spawned())
        self.wait(2)

    @property
    def player(self):
        """The bot, as the server has it."""
        return self.server.player("Hodman")

    def attach(self, name="Guest", **options):
        return Game(self, self.proxy, name, **options)

    def join_relay(self, name="Guest", **options):
        return Game(self, self.relay, name, **options)

    def serve(self, name, /, **fields):
        """Have the server send the bot a packet that it has no message for."""
        payload = codec_for(self.version, "play", "toClient").encode(name, fields)
        self.player.session.link.send_raw(name, payload)
        self.wait(0.1)

    def start_building(self, corner="6 64 6"):
        self.tell("set pace careful", "load wall", f"at {corner}", "build")
        self.until(lambda: len(self.server.log.placements) >= 10)
