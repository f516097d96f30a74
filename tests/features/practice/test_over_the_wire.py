import pytest

from hodman_features.practice import PracticeServer, Rules
from hodman_protocol import messages as m
from hodman_protocol.errors import JoinError
from hodman_protocol.geometry import BlockPos, Face, Look, Vec3
from hodman_protocol.identity import OfflineIdentity
from hodman_protocol.items import ItemStack
from hodman_protocol.simulation import SimulatedClock, SimulatedNetwork
from hodman_protocol.transport import BaseListener, connect
from hodman_protocol.versions import NEWEST, SUPPORTED


class Client(BaseListener):
    def __init__(self, version=NEWEST, **rules):
        self.clock = SimulatedClock()
        self.network = SimulatedNetwork(self.clock, latency=0.01)
        self.server = PracticeServer(version, self.clock, rules=Rules(view_distance=1, **rules))
        self.address = self.network.listen(self.server.factory)
        self.server.start()

    def join(self):
        self.messages, self.ending = [], None
        options = {"version": self.server.version, "connector": self.network.connect, "clock": self.clock}

        async def log_in():
            self.link = await connect(self.address, OfflineIdentity("Hodman"), self, **options)

        self.clock.run(log_in())
        self.clock.advance(0.5)
        return self

    def wants(self, message_type):
        return True

    def message_received(self, message):
        self.messages.append(message)
        if isinstance(message, m.Teleport):
            self.link.send(m.PlayerLoaded())
            self.link.send(m.ConfirmTeleport(message.teleport_id, message.position, message.look))

    def closed(self, ending):
        self.ending = ending

    def say(self, *messages):
        for message in messages:
            self.link.send(message)
        self.clock.advance(0.2)

    def got(self, kind):
        return [message for message in self.messages if isinstance(message, kind)]


@pytest.mark.slow
@pytest.mark.parametrize("version", SUPPORTED, ids=str)
def test_a_client_places_writes_trades_and_chats(version):
    client = Client(version, ops=("Hodman",)).join()
    server, ground = client.server, BlockPos(0, 63, 2)
    owner = server.add_visitor("Owner")
    server.spawn_mob("cow", BlockPos(5, 64, 5))
    server.drop_item(ItemStack("dirt"), BlockPos(8, 64, 5))
    look = Look.towards(Vec3(0.5, 65.62, 0.5), Vec3(0.5, 64, 2.5))
    client.say(m.SetCreativeSlot(36, ItemStack("oak_sign")), m.Move(None, look, True))
    client.say(m.UseItemOn(ground, Face.UP, Vec3(0.5, 1, 0.5), 1))
    client.say(m.UpdateSign(ground.step(Face.UP), ("a", "b", "", "")), m.SendCommand("msg Owner hello"))
    owner.whisper("Hodman", "hi")
    server.world.set_block(ground.step(Face.UP), "air")
    server.world.set_block(ground, "barrel")
    server.world.stock(ground, {"stone": 5})
    client.say(m.UseItemOn(ground, Face.UP, Vec3(0.5, 1, 0.5), 2))
    client.say(m.ClickWindow(1, 1, 0, 0, m.ClickMode.SHIFT), m.SendCommand("setblock 3 64 3 stone"))

    assert len(client.got(m.ChunkData)) == 9
    assert [ack.sequence for ack in client.got(m.BlockAck)] == [1, 2]
    assert str(server.log.placements[0].block) == "oak_sign[rotation=8,waterlogged=false]"
    assert server.log.of("sign")[0].reason == "a\nb\n\n"
    assert {spawn.kind for spawn in client.got(m.EntitySpawned)} == {"player", "cow", "item"}
    assert owner.whispers == ["hello"]
    assert client.got(m.PlayerChat)[-1].kind == "msg_command_incoming"
    assert server.players["Hodman"].items()["stone"] == 5
    assert server.world.block_at(BlockPos(3, 64, 3)).name == "stone"
    assert client.got(m.CommandTree)
    assert (server.log.refusals, client.ending) == ([], None)


@pytest.mark.parametrize("version", [SUPPORTED[0], NEWEST], ids=str)
def test_a_hop_to_a_lobby_and_back(version):
    client = Client(version, resource_pack=True)
    server = client.server
    lobby = server.add_world(m.Dimension(kind="lobby", min_y=0, height=64, hashed_seed=7), ground_y=10)
    client.join()
    for world in (lobby, server.world):
        server.send_to("Hodman", world, reconfigure=True)
        client.clock.advance(1)

    assert [join.dimension.height for join in client.got(m.JoinGame)] == [384, 64, 384]
    assert [len(chunk.sections) for chunk in client.got(m.ChunkData)[::9]] == [24, 4, 24]
    assert client.ending is None


def test_a_restart_keeps_the_world_and_the_player():
    client = Client().join()
    server = client.server
    server.world.set_block(BlockPos(1, 64, 1), "stone")
    server.players["Hodman"].teleport(Vec3(40.5, 70, 0.5))
    server.stop()
    client.clock.advance(1)
    assert client.ending.may_reconnect
    with pytest.raises(JoinError):
        client.join()

    server.start()
    assert client.join().got(m.Teleport)[0].position == (40.5, 70, 0.5)
    assert server.world.block_at(BlockPos(1, 64, 1)).name == "stone"


def test_a_ban_kicks_and_keeps_out_but_a_disconnect_does_not():
    client = Client().join()
    client.server.players["Hodman"].disconnect()
    client.clock.advance(1)
    assert client.ending.may_reconnect
    client.join().server.ban("Hodman")
    client.clock.advance(1)
    assert not client.ending.may_reconnect
    with pytest.raises(JoinError, match="banned"):
        client.join()


def test_a_flood_of_packets_kicks():
    client = Client(packet_limit=10).join()
    client.say(*[m.Swing()] * 80)
    assert [kick.reason for kick in client.server.log.kicks] == ["disconnect.exceeded_packet_rate"]
