"""A client that is a script on a fake link, so that these tests need neither the codec nor the bot."""

import struct
from itertools import count

from hodman_features.practice import PracticeServer, Rules
from hodman_features.practice.state.shapes import outline
from hodman_protocol import messages as m
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Face, Look, Vec3
from hodman_protocol.identity import Profile, offline_uuid
from hodman_protocol.items import ItemStack
from hodman_protocol.simulation import SimulatedClock
from hodman_protocol.versions import version_named
from hodman_protocol.wire.packets import Direction, Packet, State

NORTH, EAST, SOUTH, WEST = 180, -90, 0, 90


def at(x, y, z):
    """A cell, with y counted from the first free layer."""
    return BlockPos(x, 64 + y, z)


class FakeLink:
    def __init__(self, name):
        self.profile = Profile(name, offline_uuid(name))
        self.received, self.batches = [], []
        self.on_batch = None

    def send_raw(self, name, payload):
        if name == "chunk_batch_finished":
            self.batches.append(payload[0])
            if self.on_batch:
                self.on_batch()

    def send(self, message):
        self.received.append(message)

    def close(self, reason=""):
        self.received.append(None)


class Scene:
    SURVIVAL = m.GameMode.SURVIVAL

    def __init__(self, version="1.21.11", *, seed=0, loaded=True, chunk_rate=64, **rules):
        self.clock = SimulatedClock()
        rules = Rules(**{"view_distance": 2, **rules})
        self.server = PracticeServer(version_named(version), self.clock, rules=rules, seed=seed)
        self.world, self.log = self.server.world, self.server.log
        self.server.start()
        # Between two ticks.
        self.clock.advance(0.025)
        self.link = FakeLink("Hodman")
        self.session = self.server.accept(self.link)
        self.link.on_batch = chunk_rate and (lambda: self.ask_for_chunks(chunk_rate))
        self.player = self.server.players["Hodman"]
        self._sequence = count(1)
        self.confirm()
        if loaded:
            self.send(m.PlayerLoaded())
        self.tick(2)

    def ask_for_chunks(self, rate):
        answer = Packet(State.PLAY, Direction.TO_SERVER, "chunk_batch_received", struct.pack(">f", rate))
        self.session.packet_seen(answer)

    def send(self, *messages):
        for message in messages:
            self.session.message_received(message)

    def tick(self, ticks=1):
        self.clock.advance(ticks / 20)

    def got(self, kind):
        return [message for message in self.link.received if isinstance(message, kind)]

    @property
    def refusals(self):
        return [entry.reason for entry in self.log.refusals]

    def __getitem__(self, cell):
        return self.world.block_at(at(*cell))

    def __setitem__(self, cell, state):
        self.world.set_block(at(*cell), state)

    def holds(self, cell, text):
        """Whether the cell has this block, with the properties that the text names."""
        wanted, found = BlockState.parse(text), self[cell]
        assert (found.name, {key: found.get(key) for key in wanted.properties}) == (
            wanted.name,
            wanted.properties,
        ), self.refusals
        return True

    def confirm(self):
        self.send(m.ConfirmTeleport(self.got(m.Teleport)[-1].teleport_id))

    def stand(self, x, y, z):
        self.player.teleport(Vec3(x, 64.0 + y, z))
        self.confirm()

    def move(self, dx, dy, dz, on_ground=False):
        self.send(m.Move(self.player.position.offset(dx, dy, dz), None, on_ground))

    def look(self, look):
        self.send(m.Move(None, look, self.player.on_ground))

    def hold(self, item, count=1, **details):
        self.player.inventory[36] = item and ItemStack(item, count, **details)

    def point_on(self, cell, face, height=None):
        """The middle of a face of the block's highest outline box."""
        box = max(outline(self.world, at(*cell)) or [(0, 0, 0, 1, 1, 1)], key=lambda box: box[4])
        middle = [(box[i] + box[i + 3]) / 2 + face.vector[i] * (box[i + 3] - box[i]) / 2 for i in range(3)]
        return Vec3(middle[0], middle[1] if height is None else height, middle[2])

    def aim(self, cell, face=Face.UP, cursor=None):
        cursor = cursor or self.point_on(cell, face)
        self.look(Look.towards(self.player.eye, cursor.offset(*at(*cell))))
        return cursor

    def raw_click(self, cell, face=Face.UP, cursor=None):
        cursor = cursor or self.point_on(cell, face)
        self.send(m.UseItemOn(at(*cell), face, cursor, next(self._sequence)))

    def click(self, cell, face=Face.UP, *, item=None, height=None, cursor=None, sneak=False):
        """Turn to the block, wait for the head, and click."""
        if item:
            self.hold(item)
        self.send(m.Input(sneak=sneak))
        self.tick()
        cursor = self.aim(cell, face, cursor or self.point_on(cell, face, height))
        self.tick()
        self.raw_click(cell, face, cursor)
        self.tick()

    def use_item(self, item=None):
        if item:
            self.hold(item)
        self.send(m.UseItem(next(self._sequence), self.player.look))
        self.tick()

    def act(self, action, cell=(0, 0, 0)):
        self.send(m.PlayerAction(action, at(*cell), Face.UP, next(self._sequence)))

    def dig(self, cell, ticks=None, face=Face.UP):
        self.aim(cell, face)
        self.act(m.Action.START_DIGGING, cell)
        if ticks is not None:
            self.tick(ticks)
            self.act(m.Action.FINISH_DIGGING, cell)

    def command(self, text):
        """Runs it, and gives the translation key of the answer."""
        self.send(m.SendCommand(text))
        answer = self.got(m.SystemChat)[-1].content
        return answer.get("translate") or answer["extra"][0]["translate"]

    def window_click(self, slot, button=0, mode=m.ClickMode.PICK_UP, **prediction):
        window = self.player.window
        self.send(m.ClickWindow(window.window_id, window.state_id, slot, button, mode, **prediction))
