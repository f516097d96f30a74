"""Playing as the bot, and watching it."""

import math

import pytest

from hodman_features.practice import Rules
from hodman_features.proxy import Proxy, puppet
from hodman_protocol import messages as m
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Box, Vec3
from hodman_protocol.items import ItemStack
from hodman_protocol.transport import server_status
from hodman_protocol.versions import SUPPORTED
from tests.support.proxied import WALL, Proxied
from tests.support.talk import Talk

SITE = Box.sized(BlockPos(6, 64, 6), (8, 4, 3))
AROUND = SITE.grown(12)
SURVIVAL = Rules(game_mode=m.GameMode.SURVIVAL, view_distance=2)
NEAR = Rules(view_distance=2)


def sees_the_servers_world(scene, game):
    return (game.bot.world.read(AROUND) == scene.world.read(AROUND)).all()


def assert_unpunished(scene):
    assert not scene.server.log.kicks and not scene.server.log.setbacks


@pytest.mark.slow
@pytest.mark.parametrize("version", [version.name for version in SUPPORTED])
def test_a_late_game_finds_all_as_it_is_and_the_job_goes_on_from_where_it_leaves(version):
    scene = Proxied(version=version, rules=NEAR)
    scene.player.give("diamond", 7)
    scene.player.send(m.Experience(0.5, 12, 300))
    scene.player.send(m.EffectAdded(scene.player.entity_id, "night_vision", 0, 2000))
    cow = scene.server.spawn_mob("cow", Vec3(-4.5, 64, 2.5))
    scene.start_building()
    scene.owner.move(Vec3(-3.25, 64, -2.5))
    scene.player.send(m.Health(13, 17, 0))

    game = scene.attach()

    me, placed = game.bot.me, len(scene.server.log.placements)
    assert sees_the_servers_world(scene, game)
    assert (me.uuid, me.health, me.food, me.effects) == (scene.player.uuid, 13, 17, {"night_vision": 0})
    assert game.bot.inventory.slots == scene.player.inventory and game.bot.inventory.count("diamond") == 7
    assert game.bot.inventory.selected == scene.player.held_slot
    assert game.fields_of("experience")[-1]["level"] == 12
    assert game.fields_of("entity_effect")[-1]["duration"] < 2000
    assert set(game.bot.world.players.values()) == {"Hodman", "Owner"}
    assert game.bot.world.entities[cow.entity_id].kind == "cow"
    assert math.dist(game.bot.world.player_named("Owner").position, scene.owner.position) < 0.01
    assert "Owner" in game.say("/list")
    goal = me.position.offset(-5, 0, 0).block
    scene.drive(game.bot, lambda body: body.walk_to(goal))
    scene.wait(3)
    assert scene.player.position.block == scene.bot.me.position.block == goal
    assert len(scene.server.log.placements) == placed < len(WALL)

    game.say("!set pace normal")
    game.leave()

    scene.until(lambda: scene.owner.whispers[-1].startswith("Done"))
    assert len(scene.world.blocks_in(SITE)) == len(WALL)
    assert_unpunished(scene)


def test_the_proxy_answers_the_server_list():
    scene = Proxied(version="1.20.4", rules=NEAR)
    for address in (scene.proxy, scene.relay):
        status = scene.run(server_status(address, connector=scene.network.connect, clock=scene.clock))
        assert status.version == scene.version and "hodman" in status.description


def test_commands_stay_here_and_chat_goes_on_as_the_bot():
    scene = Proxied(rules=NEAR)
    game = scene.attach()

    assert "wall: 8x4x3" in game.say("!load wall")
    assert "hello" in game.say("hello")
    scene.owner.say("good day")
    scene.wait(0.5)

    assert game.lines[-1] == "good day" and not game.fields_of("player_chat")
    spoken = [(line.sender, line.text) for line in scene.owner.heard if line.kind == "chat"]
    assert spoken == [("Hodman", "hello"), ("Owner", "good day")]


def test_fast_typing_is_paced_and_does_not_get_the_bot_kicked():
    scene = Proxied(rules=NEAR)
    game = scene.attach()

    game.send(*(m.SendChat(f"line {number}") for number in range(15)), m.SendChat("§\n"))
    scene.wait(20)

    said = [line.text for line in scene.owner.heard if line.kind == "chat"]
    assert said[:15] == [f"line {number}" for number in range(15)]
    assert_unpunished(scene)


def test_a_spectator_watches_the_bot_work_and_can_take_over_again():
    scene = Proxied(rules=NEAR)
    scene.start_building()
    game = scene.attach()
    paused_at = len(scene.server.log.placements)

    assert "watching" in game.say("!spectate")
    game.send(m.Move(Vec3(0.0, 90.0, 0.0), None, False), m.PlayerAction(m.Action.DROP_STACK))
    scene.until(lambda: len(scene.server.log.placements) > paused_at + 20)

    assert game.bot.me.game_mode is m.GameMode.SPECTATOR and scene.player.position.y < 80
    twins = [
        each for each in game.bot.world.entities.values() if game.bot.world.players[each.uuid] == "Hodman"
    ]
    assert len(twins) == 1 and math.dist(twins[0].position, scene.player.position) < 1.5
    assert game.fields_of("animation") and not scene.server.drops

    assert "driving" in game.say("!drive")
    scene.wait(1)
    assert game.bot.me.game_mode is m.GameMode.CREATIVE and scene.bot.me.driven
    assert math.dist(game.bot.me.position, scene.player.position) < 0.1
    assert twins[0].id not in game.bot.world.entities
    assert sees_the_servers_world(scene, game)
    assert_unpunished(scene)


def test_a_second_game_watches_until_it_takes_the_wheel():
    scene = Proxied(rules=NEAR)
    first, second = scene.attach(), scene.attach()
    assert (first.bot.me.game_mode, second.bot.me.game_mode) == (m.GameMode.CREATIVE, m.GameMode.SPECTATOR)

    second.say("!drive")
    scene.drive(second.bot, lambda body: body.walk_to(BlockPos(4, 64, 4)))
    scene.wait(1)

    assert first.bot.me.game_mode is m.GameMode.SPECTATOR and scene.player.position.block == BlockPos(
        4, 64, 4
    )
    second.leave()
    assert not scene.bot.me.driven and scene.bot.lease.holder is None


def test_a_drivers_clicks_are_acknowledged_by_its_own_numbers():
    scene = Proxied(rules=SURVIVAL)
    scene.player.give("stone", 5)
    scene.bot.context.sequence = 5000
    game = scene.attach()

    scene.drive(game.bot, lambda body: body.place(BlockPos(2, 64, 0), "stone"))
    scene.wait(1)

    assert scene.world.block_at(BlockPos(2, 64, 0)) == BlockState("stone")
    assert [ack["sequenceId"] for ack in game.fields_of("acknowledge_player_digging")] == [1]
    assert scene.bot.inventory.count("stone") == 4


def test_leaving_in_mid_action_loses_nothing_and_leaves_no_key_down():
    scene = Proxied(rules=SURVIVAL)
    scene.player.inventory[9] = ItemStack("diamond", 5)
    game = scene.attach()

    lift = m.ClickWindow(0, game.bot.inventory.state_id, 9, 0, m.ClickMode.PICK_UP, ((9, None),))
    game.bot.me.driven = True
    game.send(m.SelectSlot(4), m.Input(sneak=True), lift)
    assert scene.player.sneaking and scene.player.cursor
    game.leave()
    scene.wait(4)

    assert not scene.player.sneaking and scene.player.cursor is None
    assert scene.bot.inventory.slots == scene.player.inventory and scene.bot.inventory.count("diamond") == 5
    assert scene.bot.inventory.selected == scene.player.held_slot == 4


@pytest.mark.slow
@pytest.mark.parametrize("version", ["1.20.1", "1.20.2", "26.2"])
@pytest.mark.parametrize("reconfigure", [False, True])
def test_games_follow_the_bot_to_another_world(version, reconfigure):
    worlds = []
    nether = m.Dimension("the_nether", "the_nether", 0, 256)
    scene = Proxied(
        version=version, rules=NEAR, prepare=lambda s: worlds.append(s.server.add_world(nether, ground_y=32))
    )
    driver, watcher = scene.attach(), scene.attach()

    scene.server.send_to("Hodman", worlds[0], reconfigure=reconfigure)
    scene.wait(3)

    for game in (driver, watcher, scene.attach()):
        assert game.bot.world.dimension.name == "the_nether"
        assert game.bot.world.block_at(BlockPos(0, 31, 0)) == worlds[0].block_at(BlockPos(0, 31, 0))
    assert watcher.bot.me.game_mode is m.GameMode.SPECTATOR
    scene.drive(driver.bot, lambda body: body.walk_to(BlockPos(5, 32, 0)))
    scene.wait(1)
    assert scene.player.position.block == BlockPos(5, 32, 0)
    assert_unpunished(scene)


def test_the_driver_keeps_the_wheel_through_a_death_a_teleport_and_a_new_game_mode():
    scene = Proxied(rules=SURVIVAL)
    game = scene.attach()

    scene.player.kill()
    scene.wait(4)
    scene.player.game_mode = m.GameMode.CREATIVE
    scene.player.teleport(Vec3(9.5, 64, 9.5))
    scene.wait(1)

    assert game.bot.me.position == Vec3(9.5, 64, 9.5) and game.bot.me.is_creative and game.bot.me.health == 20
    assert scene.bot.me.driven and scene.bot.lease.holder is not None
    assert_unpunished(scene)


def test_the_vehicle_is_the_drivers_and_otherwise_the_puppets():
    scene = Proxied(rules=NEAR)
    pig, own_id = scene.server.spawn_mob("pig", Vec3(1.5, 64, 0.5)), scene.player.entity_id
    scene.wait(0.5)
    scene.serve("set_passengers", entityId=pig.entity_id, passengers=[own_id])

    game = scene.attach()
    game.say("!spectate")
    game.say("!drive")

    riders = [seats["passengers"] for seats in game.fields_of("set_passengers")]
    assert riders == [[own_id], [puppet.ENTITY_ID], [own_id]]


def test_a_driver_who_leaves_during_the_end_credits_does_not_leave_the_bot_in_them():
    scene, asked = Proxied(rules=NEAR), []
    game = scene.attach()
    scene.bot.on_packet(lambda packet: packet.name == "client_command" and asked.append(packet))

    game.bot.me.driven = True
    scene.player.send(m.GameEvent(4, 1))
    scene.wait(1)
    assert not asked
    game.leave()
    assert len(asked) == 1


def test_a_spectator_is_brought_along_when_the_bot_is_sent_far_away():
    scene = Proxied(rules=NEAR)
    game = scene.attach()
    game.say("!spectate")

    scene.player.teleport(Vec3(500.5, 64, 0.5))
    scene.wait(2)

    assert game.bot.me.position.x == 500.5 and game.bot.world.is_loaded(BlockPos(500, 64, 0))


def test_the_game_is_told_why_the_bot_was_dropped_and_can_come_back():
    scene = Proxied(rules=NEAR)
    game = scene.attach()

    scene.player.kick("Server restarting")
    scene.wait(1)

    with pytest.raises(Exception, match="The bot was disconnected: Server restarting"):
        scene.run(game.bot.stopped())
    assert not scene.bot.me.driven
    assert sees_the_servers_world(scene, scene.attach())


def test_without_a_port_nothing_listens_to_packets_and_the_commands_say_how_to_start():
    talk = Talk(features=[Proxy], rules=NEAR)
    assert "--proxy" in talk.ask("spectate") and "--proxy" in talk.ask("drive")
    assert not talk.bot.session.packet_hooks
