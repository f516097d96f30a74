"""What a late client is told, for the packets that the practice server does not send."""

from random import Random
from uuid import UUID

import pytest

from hodman_features.proxy.cache import PacketCache
from hodman_features.proxy.packets import Bundles, to_client, without_signature
from hodman_protocol import messages as m
from hodman_protocol.adapters.translator import Translator
from hodman_protocol.geometry import BlockPos, ChunkPos, Look, Vec3
from hodman_protocol.transport import Direction, Packet, State
from hodman_protocol.versions import SUPPORTED, version_named
from hodman_protocol.wire.palettes import PackedSection

OWN_ID = 7
every_version = pytest.mark.parametrize("version", SUPPORTED, ids=str)


class Server:
    def __init__(self, version):
        self.now = 0.0
        self.cache = PacketCache(version, lambda: self.now)
        self.codec = self.cache.codec
        self.writer = Translator(version, Direction.TO_SERVER)
        self.text = self.writer.context.write_text
        self.send(m.JoinGame(OWN_ID, m.Dimension(), m.GameMode.SURVIVAL))

    def send(self, *messages):
        for message in messages:
            for name, payload in self.writer.write(message):
                self.cache.note(to_client(name, payload))

    def raw(self, name, /, **fields):
        self.cache.note(to_client(name, self.codec.encode(name, fields)))

    def replay(self):
        return [*self.cache.opening(), *self.cache.surroundings(ChunkPos(0, 0))]

    def replayed(self, name):
        return [self.codec.decode(name, each.payload) for each in self.replay() if each.name == name]

    def read_back(self, kind):
        reader = Translator(self.writer.context.version, Direction.TO_CLIENT)
        messages = (reader.read(each.name, each.payload) for each in self.replay())
        return [message for message in messages if isinstance(message, kind)]


@pytest.fixture
def server():
    return Server(version_named("1.21.4"))


def test_block_changes_are_replayed_as_their_outcome(server):
    random, wanted = Random(3), {}
    column = m.ChunkData(ChunkPos(-3, -1), [PackedSection.filled(0)] * 24)
    server.send(column)
    for _ in range(300):
        changes = [
            (BlockPos(random.randrange(-48, -40), random.randrange(-20, -10), -1), random.randrange(27000))
            for _ in range(random.choice((1, 5)))
        ]
        wanted |= dict(changes)
        server.send(m.BlockUpdates(list(dict(changes).items())))

    updates = server.read_back(m.BlockUpdates)
    assert len(updates) == 2 and dict(change for each in updates for change in each.changes) == wanted
    server.send(column)
    assert not server.read_back(m.BlockUpdates)
    server.send(m.ChunkUnloaded(column.position))
    assert not server.read_back(m.ChunkData)


@every_version
def test_entities_are_spawned_where_they_are_now_with_their_riders(version):
    server = Server(version)
    for number, kind in enumerate(("pig", "player", "cow"), start=20):
        server.send(m.EntitySpawned(number, UUID(int=number), kind, Vec3(1.0, 64.0, 1.0)))
    server.send(m.EntityTeleported(21, Vec3(-5.0, 70.0, 2.0), Look(90, 45)), m.EntitiesRemoved((22,)))
    server.send(*[m.EntityMoved(21, Vec3(0.25, 0, -0.5))] * 100)
    server.raw("set_passengers", entityId=20, passengers=[OWN_ID])
    server.cache.entities.steer(Vec3(9.0, 65.0, 9.0), Look(0, 0))

    spawns = [(each.entity_id, each.position, each.look) for each in server.read_back(m.EntitySpawned)]
    assert spawns == [(20, Vec3(9, 65, 9), Look(0, 0)), (21, Vec3(20, 70, -48), Look(90, 45))]
    assert server.replay()[-1].name == "set_passengers" and len(server.replay()) < 8


def test_values_that_keep_changing_take_no_more_room(server):
    server.send(m.EntitySpawned(20, UUID(int=1), "text_display", Vec3(0.0, 0.0, 0.0)))
    for number in range(500):
        server.send(m.DisplayText(20, f"step {number}"), m.WorldTime(number), m.Experience(0, number, 0))

    assert server.read_back(m.DisplayText) == [m.DisplayText(20, "step 499")]
    assert len(server.replay()) == 5


def test_effects_run_down_and_end_with_a_death(server):
    server.send(m.EffectAdded(OWN_ID, "speed", 1, 600), m.EffectAdded(OWN_ID, "haste", 0, -1))
    server.now = 10

    assert [each.ticks for each in server.read_back(m.EffectAdded)] == [400, -1]
    server.send(m.Respawn(m.Dimension(), m.GameMode.SURVIVAL))
    assert not server.read_back(m.EffectAdded)


@every_version
def test_the_player_list_keeps_skins_and_the_latest_of_each_part(version):
    server = Server(version)
    skin = {"name": "Guest", "properties": [{"name": "textures", "value": "abc", "signature": "sig"}]}
    key = {"uuid": UUID(int=9), "publicKey": {"expireTime": 1, "keyBytes": b"key", "keySignature": b"sign"}}
    row = {
        "player": skin,
        "chatSession": key,
        "gamemode": 0,
        "listed": 1,
        "latency": 300,
        "displayName": None,
    }
    server.raw("player_info", action=63, data=[{**row, "uuid": UUID(int=number)} for number in (1, 2)])
    renamed = {"uuid": UUID(int=2), "gamemode": 1, "displayName": server.text({"text": "Sir Guest"})}
    server.raw("player_info", action=4 | 32, data=[renamed, {**renamed, "uuid": UUID(int=3)}])
    server.send(m.PlayersRemoved((UUID(int=1),)))

    [packet] = server.replayed("player_info")
    [shown] = packet["data"]
    assert {part: shown[part] for part in row} | {"uuid": shown["uuid"]} == row | renamed | {
        "chatSession": None
    }


@every_version
def test_teams_and_scores_are_replayed_as_they_stand(version):
    server = Server(version)
    is_numbered = version.protocol >= 770
    details = {
        **dict.fromkeys(("name", "prefix", "suffix"), server.text("x")),
        **dict.fromkeys(("nameTagVisibility", "collisionRule"), 0 if is_numbered else "always"),
        "friendlyFire": 0,
        "flags": 0,
        "formatting": 2,
    }
    for team, mode, players in (("red", 0, ["a", "b", "c"]), ("blue", 0, []), ("blue", 3, ["a"])):
        server.raw("teams", team=team, mode=mode, players=players, **details)
    server.raw("teams", team="red", mode=4, players=["c"])
    server.raw("teams", team="red", mode=2, **details | {"formatting": 5})
    goal = {"displayText": server.text("Kills"), "type": 0, "number_format": None}
    for name, action in (("kills", 0), ("gone", 0), ("gone", 1), ("kills", 2)):
        server.raw("scoreboard_objective", name=name, action=action, **goal)
    for value in (1, 2):
        score = {"itemName": "a", "scoreName": "kills", "action": 0, "value": value}
        server.raw("scoreboard_score", display_name=None, number_format=None, **score)

    teams = [
        (each["team"], each["mode"], each["formatting"], each["players"]) for each in server.replayed("teams")
    ]
    assert teams == [("red", 0, 5, ["b"]), ("blue", 0, 2, ["a"])]
    assert [(each["name"], each["action"]) for each in server.replayed("scoreboard_objective")] == [
        ("kills", 0)
    ]
    assert [each["value"] for each in server.replayed("scoreboard_score")] == [2]


def test_a_map_is_replayed_whole_and_a_bar_with_its_last_value(server):
    head = {"itemDamage": 3, "scale": 0, "locked": False, "icons": None}
    server.raw("map", **head, columns=128, rows=128, x=0, y=0, data=b"\1" * 128**2)
    server.raw("map", **head, columns=2, rows=1, x=5, y=1, data=b"\7\x08")
    server.send(m.BossBarShown(UUID(int=1), "Raid", 1), m.BossBarShown(UUID(int=2), "Wither", 1))
    server.send(m.BossBarRemoved(UUID(int=2)))
    for health in (0.75, 0.25):
        server.raw("boss_bar", entityUUID=UUID(int=1), action=2, health=health)

    assert [each["data"][132:136] for each in server.replayed("map")] == [b"\1\7\x08\1"]
    assert [(each["action"], each["health"]) for each in server.replayed("boss_bar")] == [(0, 1), (2, 0.25)]


def test_recipes_outlast_a_portal_and_weather_and_chunks_do_not(server):
    server.raw("recipe_book_add", entries=[], replace=True)
    server.raw("recipe_book_add", entries=[], replace=False)
    server.send(m.GameEvent(1), m.ChunkData(ChunkPos(0, 0), [PackedSection.filled(0)] * 24))
    server.send(m.Respawn(m.Dimension(), m.GameMode.SURVIVAL))
    assert server.read_back(m.ChunkData) and server.read_back(m.GameEvent)

    server.send(m.Respawn(m.Dimension("other"), m.GameMode.SURVIVAL))

    assert [each.name for each in server.replay()] == ["login", "respawn", *["recipe_book_add"] * 2]


def test_a_configuration_keeps_what_the_next_does_not_replace_and_no_question(server):
    def configure(*packets):
        for name, payload in packets:
            server.cache.note(Packet(State.CONFIGURATION, Direction.TO_CLIENT, name, payload))

    configure(("registry_data", b"a"), ("registry_data", b"b"), ("cookie_request", b""), ("tags", b"old"))
    server.cache.note(to_client("start_configuration", b""))
    configure(("tags", b"new"), ("custom_payload", b"\3mod"))

    assert [each.payload for each in server.cache.configuration.replay()] == [b"a", b"b", b"new"]
    assert not server.cache.is_ready and not server.replay()


def test_packets_that_cannot_be_read_do_not_stop_the_cache(server):
    random = Random(5)
    for name in server.codec.prefixes:
        if name not in ("login", "respawn", "start_configuration"):
            for length in (0, 3, 40):
                server.cache.note(to_client(name, random.randbytes(length)))
    server.send(m.Experience(0, 3, 0))
    assert to_client(*server.writer.write(m.Experience(0, 3, 0))[0]) in server.replay()


@every_version
def test_signed_chat_is_shown_outside_the_chain(version):
    server = Server(version)
    chat = m.PlayerChat(UUID(int=1), "Guest", 'say "hi" 🧱', "msg_command_incoming", bytes(256), index=40)

    shown = without_signature(server.codec, to_client(*server.writer.write(chat)[0]))

    read = Translator(version, Direction.TO_CLIENT).read(shown.name, shown.payload)
    assert (read.sender_name, read.kind) == ("Guest", "msg_command_incoming")
    assert read.content in (chat.text, {"text": chat.text})


def test_a_bundle_is_passed_on_whole():
    bundles, edge, inner = Bundles(), to_client("bundle_delimiter", b""), to_client("spawn_entity", b"")
    taken = [list(bundles.take(packet)) for packet in (inner, edge, inner, inner, edge, inner)]
    assert taken == [[inner], [], [], [], [edge, inner, inner, edge], [inner]]
