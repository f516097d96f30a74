"""The rigs themselves, proved with mineflayer and never with our bot."""

import json
import socket
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Box, Face
from tests.live.rigs.process import wait_until
from tests.live.rigs.tools import RigError, run_node


def test_both_servers_show_what_a_player_did(outside_server, join):
    server = outside_server()
    origin = BlockPos(0, server.ground, 0)
    wall = Box(origin.offset(-3, 0, -3), origin.offset(-1, 1, -3))
    server.fill(wall, "oak_log[axis=x]")
    server.set_inventory("Owner", {"torch": 70})
    owner = join(server.port)
    assert (
        owner.blocks(wall) == server.blocks(wall) == dict.fromkeys(wall, BlockState.parse("oak_log[axis=x]"))
    )
    assert owner.inventory() == server.inventory("Owner") == {"torch": 70}

    owner.place(origin.offset(2, 0, 0), "stone")
    owner.dig(wall.high)
    wait_until(lambda: server.block(wall.high).is_air)
    use, dig = server.clicks("Owner")
    assert (use.at, use.face, use.item, use.on_air) == ((2, server.ground - 1, 0), Face.UP, "stone", False)
    assert use.distance == pytest.approx((1.5**2 + 1.62**2) ** 0.5)
    assert use.look.horizontal is Face.EAST
    assert (dig.kind, dig.at) == ("dig", wall.high)

    owner.chat("hello")
    assert "Owner" in owner.wait_for_message("hello").text
    owner.move((0.5, server.ground + 3, 4.5))
    wait_until(lambda: server.players()["Owner"].position == (0.5, server.ground + 3, 4.5))
    server.teleport("Owner", (5.5, server.ground, 5.5))
    wait_until(lambda: owner.position().block == origin.offset(5, 0, 5))
    server.set_game_mode("Owner", "survival")
    assert server.players()["Owner"].mode == "survival"

    before = server.census()
    server.kick("Owner", "Bedtime")
    assert "Bedtime" in wait_until(owner.farewell)
    wait_until(lambda: not server.players())
    assert server.block(origin.offset(2, 0, 0)).name == "stone"
    assert server.census() == before
    with pytest.raises(RigError, match="not online"):
        server.kick("Owner")


def test_flying_squid_gives_each_click_of_a_burst_its_own_item(flying_squid, join):
    server = flying_squid()
    names = ["stone", "dirt", "glass", "bricks"] * 2
    join(server.port).evaluate(
        """
        const Item = require('prismarine-item')(bot.registry)
        const click = { hand: 0, direction: 1, cursorX: 0.5, cursorY: 1, cursorZ: 0.5, sequence: 1 }
        bot._client.socket.cork()
        names.forEach((name, x) => {
          const item = Item.toNotch(new Item(bot.registry.itemsByName[name].id, 1))
          bot._client.write('set_creative_slot', { slot: 36, item })
          bot._client.write('block_place', { ...click, location: vec([x, 4, 2]) })
        })
        bot._client.write('block_place', { ...click, location: vec([0, 20, 0]) })
        setTimeout(() => bot._client.socket.uncork(), 100)
        """,
        names=names,
    )
    wait_until(lambda: len(server.clicks()) == 9)
    assert [server.block((x, 5, 2)).name for x in range(8)] == names
    assert [click.on_air for click in server.clicks()] == [False] * 8 + [True]


def test_minestom_has_placement_rules_and_player_chat(minestom, join):
    server = minestom(operators=["Owner"])
    owner, guest = join(server.port), join(server.port, "Guest")
    owner.place((2, -60, 0), "oak_stairs")
    owner.place((0, -60, -2), "oak_door")
    owner.place((-2, -60, 0), "poppy")
    owner.use_block((0, -60, -2))
    wait_until(lambda: server.block((0, -59, -2)).get("open") == "true")
    assert server.block((2, -60, 0))["facing"] == "east"
    assert server.block((0, -59, -2))["facing"] == "north"
    assert server.block((-2, -60, 0)).name == "poppy"

    owner.whisper("Guest", "two words")
    heard = guest.wait_for_message("two words")
    assert heard == ("Owner whispers to you: two words", "chat", str(server.players()["Owner"].uuid))
    owner.wait_for_message("You whisper to Guest")
    guest.chat("/tp 20 -60 20")
    owner.chat("/tp 9.5 -60 9.5")
    wait_until(lambda: server.players()["Owner"].position == (9.5, -60, 9.5))
    assert server.players()["Guest"].position == server.spawn


def test_minestom_keeps_count_of_items_in_survival(minestom, join):
    server = minestom(mode="survival")
    left, right, table = (2, -60, 0), (3, -60, 0), (0, -60, 2)
    server.set_blocks({left: "chest[type=left]", right: "chest[type=right]", table: "crafting_table"})
    server.set_block((-1, -60, 0), "oak_slab[type=double]")
    server.set_chest(left, {"birch_log": 5})
    server.set_inventory("Owner", {"diamond_axe": 1})
    owner = join(server.port)
    owner.dig((-1, -60, 0))
    wait_until(lambda: server.inventory("Owner")["oak_slab"] == 2)

    owner.evaluate(
        """
        const click = async (slot, mouseButton = 0, mode = 0) => {
          const windowId = bot.currentWindow?.id ?? 0
          bot._client.write('window_click', { windowId, slot, mouseButton, mode, changedSlots: [] })
          await bot.waitForTicks(3)
        }
        const close = async window => { window.close(); await bot.waitForTicks(5) }
        let window = await bot.openContainer(bot.blockAt(vec(right)))
        await click(27, 1)
        await click(83)
        await close(window)
        await click(38)
        await click(1)
        await click(0, 0, 1)
        window = await bot.openBlock(bot.blockAt(vec(table)))
        await click(39)
        for (const slot of [3, 5, 6, 7, 8, 9, 9]) await click(slot, 1)
        await click(20)
        await click(0)
        await close(window)
        """,
        right=right,
        table=table,
    )
    carried = {"diamond_axe": 1, "oak_slab": 2, "birch_planks": 6, "birch_stairs": 4}
    assert server.census() == (carried, {"birch_log": 2}, {})
    assert server.chest(left) == {"birch_log": 2}

    owner.close()
    wait_until(lambda: not server.players())
    owner = join(server.port)
    wait_until(lambda: owner.inventory() == carried)
    owner.dig(left)
    wait_until(lambda: server.census().ground == {"birch_log": 2, "chest": 1})
    server.kill("Owner")
    assert server.census().total == carried | {"birch_log": 2, "chest": 1}


def test_the_newest_minestom_answers_the_server_list(minestom):
    server = minestom("26.2")
    server.set_chest((0, -60, 3), {"stone": 100})
    assert server.census().chests == {"stone": 100}
    ping = """require('minecraft-protocol')
        .ping({ host: '127.0.0.1', port: +process.argv[2], version: '1.21.11' })
        .then(status => console.log(JSON.stringify(status.version)))"""
    assert run_node(ping, server.port) == {"name": "26.2", "protocol": 776}


def test_minestom_asks_the_mock_in_online_mode(minestom, join):
    class Sessions(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"id": "ab" * 16, "name": "Owner", "properties": []}).encode())

    with HTTPServer(("127.0.0.1", 0), Sessions) as sessions:
        threading.Thread(target=sessions.handle_request, daemon=True).start()
        server = minestom(auth_url=f"http://127.0.0.1:{sessions.server_port}/hasJoined")
        join(server.port)
    assert server.players()["Owner"].uuid.hex == "ab" * 16


def test_a_player_collects_particles_and_boss_bars(flying_squid, join):
    owner = join(flying_squid().port)
    owner.evaluate(
        """
        const { createSerializer } = require('minecraft-protocol')
        const serializer = createSerializer({ state: 'play', isServer: true, version: bot.version })
        const { deserializer } = bot._client
        const receive = (name, params) => deserializer.write(serializer.createPacketBuffer({ name, params }))
        const still = { offsetX: 0, offsetY: 0, offsetZ: 0, velocityOffset: 0, amount: 1 }
        receive('world_particles', { x: 1, y: 2, z: 3, ...still, particle: { type: 'flame' } })
        const bar = { entityUUID: bot._client.uuid, color: 0, dividers: 0, flags: 0 }
        receive('boss_bar', { ...bar, action: 0, title: { type: 'string', value: 'Hut' }, health: 0 })
        receive('boss_bar', { ...bar, action: 2, health: 0.5 })
        await bot.waitForTicks(2)
        """
    )
    assert owner.take_particles() == [{"name": "flame", "at": [1, 2, 3], "data": None}]
    assert owner.boss_bars() == [{"title": "Hut", "progress": 0.5}]


def test_the_relay_delays_and_cuts(relay):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        slow = relay(listener.getsockname()[1], round_trip=0.2)
        with socket.create_connection(("127.0.0.1", slow.port), 10) as near, listener.accept()[0] as far:
            start = time.monotonic()
            near.sendall(b"a")
            far.sendall(far.recv(1))
            assert near.recv(1) == b"a"
            assert time.monotonic() - start >= 0.2
            slow.cut()
            assert near.recv(1) == b""


def test_a_command_gets_its_home_and_terminal(hodman, home):
    script = "import os; print(os.environ['HODMAN_HOME'], input()); input()"
    command = hodman(program=[sys.executable, "-c", script])
    command.type("status")
    assert command.wait_for_line("status") == f"{home} status"
    command.kill()
    assert not command.running
    with pytest.raises(RigError, match="ended without"):
        command.wait_for_line("status")
