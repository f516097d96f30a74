import itertools
from dataclasses import replace

import pytest

from hodman import BlockPos, Died, Disconnected, Hurt, ItemStack, JoinError, LeaseLost, Spawned, Vec3
from hodman.config import Settings
from hodman_features.practice import Rules
from hodman_protocol.connection.status import Status
from hodman_protocol.messages import Dimension, GameMode, Respawn
from hodman_protocol.versions import NEWEST, SUPPORTED
from tests.support.stage import Stage

NETHER = Dimension("the_nether", "the_nether", min_y=0, height=256)


def collect(bot, kind):
    events = []
    bot.on(kind)(events.append)
    return events


@pytest.mark.slow
@pytest.mark.parametrize("version", [version.name for version in SUPPORTED])
def test_every_version_joins_places_and_survives_a_server_switch(version):
    stage = Stage(version, rules=Rules(view_distance=2))
    lobby = stage.server.add_world(Dimension(hashed_seed=7), ground_y=10)
    bot = stage.join()

    stage.server.send_to("Hodman", lobby, reconfigure=True)
    stage.wait(2)
    stage.drive(bot, lambda body: body.place(BlockPos(3, 10, 0), "oak_stairs[facing=north]"))

    assert lobby.block_at(BlockPos(3, 10, 0))["facing"] == "north"
    assert not stage.server.log.kicks


def test_it_comes_back_after_a_restart_with_growing_pauses():
    stage = Stage(rules=Rules(view_distance=2))
    bot, tries = stage.join(), []
    bot.on(Disconnected)(lambda _: tries.append(stage.clock.seconds()))

    stage.server.stop()
    stage.network.stop_listening(stage.address)
    stage.wait(100)
    stage.network.listen(stage.server.factory, stage.address)
    stage.server.start()
    stage.until(lambda: bot.me.in_world, 160)

    pauses = [later - earlier for earlier, later in itertools.pairwise(tries)]
    assert len(pauses) == 4
    assert all(5 * 2**step <= pause <= 6.4 * 2**step for step, pause in enumerate(pauses))


@pytest.mark.parametrize(
    "reason",
    [
        {"translate": "multiplayer.disconnect.banned"},
        {"translate": "multiplayer.disconnect.duplicate_login"},
        {"translate": "multiplayer.disconnect.kicked"},
        "You are not whitelisted on this server!",
        "no bots please",
    ],
)
def test_it_stays_away_when_it_is_not_wanted(reason):
    stage = Stage(rules=Rules(view_distance=2))
    bot = stage.join()
    endings = collect(bot, Disconnected)

    stage.server.players["Hodman"].kick(reason)

    with pytest.raises(JoinError, match="Disconnected from"):
        stage.run(bot.stopped(), timeout=2)
    assert [ending.will_retry for ending in endings] == [False]


def test_reconnecting_can_be_switched_off():
    settings = Settings()
    settings.server.reconnect = False
    stage = Stage(rules=Rules(view_distance=2))
    bot = stage.join(settings=settings)

    stage.network.cut()
    stage.wait(1)

    assert bot.is_stopped


def test_a_silent_server_is_left_and_joined_again():
    stage = Stage(rules=Rules(view_distance=2))
    bot = stage.join()
    endings = collect(bot, Disconnected)

    stage.network.stall(40)
    stage.until(lambda: endings, 39)
    stage.until(lambda: bot.me.in_world, 60)

    assert endings[0].will_retry


def test_a_first_join_that_fails_is_not_repeated():
    stage = Stage()
    stage.network.stop_listening(stage.address)
    bot = stage.make_bot()
    bot.start()

    with pytest.raises(JoinError, match="refused"):
        stage.run(bot.spawned(), timeout=1)


def behind_a_proxy(monkeypatch, stage):
    """As Velocity does, the status echoes the version that it is asked with, and names a range."""

    async def status(*_, **__):
        return Status(NEWEST.protocol, "Velocity 1.7.2-26.2")

    monkeypatch.setattr("hodman.client.session.server_status", status)
    return stage


def test_it_joins_as_the_release_that_a_refusal_names_and_remembers_it(monkeypatch, caplog):
    stage = behind_a_proxy(monkeypatch, Stage("1.20.4", rules=Rules(view_distance=2)))
    bot, logins = stage.make_bot(), []
    bot.on_packet(lambda packet: packet.name == "set_protocol" and logins.append(packet))
    bot.start()
    stage.run(bot.spawned())

    stage.network.cut()
    stage.wait(8)

    assert bot.me.in_world and bot.world.registry.version is stage.version
    assert len(logins) == 3
    assert "--game-version" in caplog.text


def test_a_release_that_was_named_is_kept_to_and_the_refusal_gives_the_remedy():
    stage = Stage("1.20.4")
    bot = stage.make_bot(game_version="1.21.4")
    bot.start()

    with pytest.raises(JoinError, match=r"--game-version 1\.20\.4"):
        stage.run(bot.spawned(), timeout=1)


def test_death_takes_the_body_away_and_the_bot_respawns():
    stage = Stage(rules=Rules(game_mode=GameMode.SURVIVAL, view_distance=3))
    bot = stage.join()
    deaths, spawns = collect(bot, Died), collect(bot, Spawned)
    stage.clock.callLater(2, stage.server.players["Hodman"].kill)

    with pytest.raises(LeaseLost, match="died"):
        stage.drive(bot, lambda body: body.walk_to(BlockPos(40, 64, 0)))
    stage.until(lambda: spawns, 5)

    assert len(deaths) == 1 and deaths[0].position.x > 5
    assert stage.server.players["Hodman"].health == 20
    assert bot.me.position == stage.server.players["Hodman"].position


def test_knock_back_moves_the_bot_without_a_set_back():
    stage = Stage(rules=Rules(game_mode=GameMode.SURVIVAL, view_distance=2))
    bot, player = stage.join(), stage.server.player("Hodman")
    hurts = collect(bot, Hurt)

    player.hurt(3, knockback=Vec3(0.4, 0.36, 0))
    stage.wait(2)

    assert [hurt.damage for hurt in hurts] == [3]
    assert player.position.x > 1.5
    assert not stage.server.log.setbacks


def test_a_portal_replaces_the_mirror():
    stage = Stage(rules=Rules(view_distance=2))
    nether = stage.server.add_world(NETHER, ground_y=30)
    stage.network.listen(stage.server.factory, stage.address)
    bot = stage.join()

    stage.server.send_to("Hodman", nether)
    stage.wait(2)

    assert (bot.world.dimension.name, bot.world.min_y, bot.me.in_world) == ("the_nether", 0, True)
    assert bot.world.block_at(BlockPos(0, 63, 0)).is_air
    assert not bot.world.block_at(BlockPos(0, 29, 0)).is_air


def test_after_a_death_the_bot_and_the_server_agree_on_the_slot_in_hand():
    stage = Stage(rules=Rules(game_mode=GameMode.SURVIVAL, view_distance=2))
    player = stage.server.player("Hodman")
    player.held_slot = 1
    bot = stage.join()

    player.kill()
    stage.wait(3)
    player.inventory[36:38] = [ItemStack("dirt"), ItemStack("stone")]
    stage.wait(1)
    stage.drive(bot, lambda body: body.place(BlockPos(3, 64, 0), "stone"))

    assert [entry.block.name for entry in stage.server.log.of("place")] == ["stone"]


@pytest.mark.parametrize(("held", "told"), [(0, []), (4, [4, 0])])
def test_the_slot_in_hand_is_told_only_when_it_changes(held, told):
    # As the game's ensureHasSentCarriedItem does. Grim's BadPacketsA flags a slot that is told twice running.
    stage = Stage(rules=Rules(game_mode=GameMode.SURVIVAL, view_distance=2))
    nether = stage.server.add_world(NETHER, ground_y=30)
    player, sent = stage.server.player("Hodman"), []
    player.held_slot = held
    bot = stage.make_bot()
    bot.on_packet(sent.append)
    bot.start()

    for step in (lambda: stage.server.send_to("Hodman", nether), player.kill, player.kill):
        stage.wait(3)
        step()
    stage.wait(3)

    choices = [each for each in sent if (each.direction, each.name) == ("toServer", "held_item_slot")]
    assert [int.from_bytes(each.payload) for each in choices] == told


@pytest.mark.parametrize("x", [40, 400])
def test_the_chunks_where_it_died_become_unknown_though_nothing_unloads_them(x):
    stage = Stage(rules=Rules(game_mode=GameMode.SURVIVAL, view_distance=2))
    player = stage.server.player("Hodman")
    player.teleport(Vec3(x, 64, 0))
    bot = stage.join()

    player.kill()
    stage.wait(3)

    assert set(bot.world.chunks) == player.session.view.chunks


def test_a_respawn_that_brings_no_chunks_keeps_those_there_are():
    stage = Stage(rules=Rules(view_distance=2))
    bot, player = stage.join(), stage.server.player("Hodman")

    # As when a plugin changes the player's skin.
    player.send(Respawn(stage.world.dimension, player.game_mode))
    player.teleport(player.position)
    stage.wait(15)
    stage.world.unsent_chunks.add(player.position.block.chunk)
    stage.wait(1)

    assert bot.me.in_world and len(bot.world.chunks) == 25


def test_commands_that_were_meant_for_one_world_never_run_in_another():
    stage = Stage(rules=Rules(view_distance=2, ops=("Hodman",)))
    other = stage.server.add_world(Dimension("other"))
    bot = stage.join()

    stage.server.send_to("Hodman", other)
    for y in range(64, 104):
        bot.chat.command(f"setblock 5 {y} 5 stone")
    stage.wait(3)

    # One tick's commands may have been on their way already.
    assert len(stage.server.log.of("command")) <= 8


@pytest.mark.parametrize(("seconds", "gets_back"), [(30, True), (600, False)])
def test_a_network_that_still_holds_the_lost_connection_is_given_a_minute(seconds, gets_back):
    stage = Stage(rules=Rules(view_distance=2))
    bot, factory, until = stage.join(), stage.server.factory, stage.clock.seconds() + seconds

    def admit(_profile):
        return "You are already connected to this proxy!" if stage.clock.seconds() < until else None

    factory.options = replace(factory.options, admit=admit)
    stage.network.cut()
    stage.wait(120)

    assert (bot.me.in_world, bot.is_stopped) == (gets_back, not gets_back)
