import random

import pytest

from hodman_features.practice import ChatStyle
from hodman_protocol import messages as m
from hodman_protocol.text import plain_text
from tests.features.practice.scripted import Scene, at


@pytest.fixture
def op():
    return Scene(ops=("Hodman",))


def test_a_whisper_carries_its_senders_uuid_and_reaches_nobody_else(scene):
    owner, guest = scene.server.add_visitor("Owner"), scene.server.add_visitor("Guest")
    owner.whisper("Hodman", "status")
    scene.send(m.SendCommand("w owner Idle, it's {so} [far"))
    heard = scene.got(m.PlayerChat)[0]
    assert (heard.sender, heard.text, heard.kind) == (owner.uuid, "status", "msg_command_incoming")
    assert (owner.whispers, guest.whispers) == (["Idle, it's {so} [far"], [])


def test_a_plugins_whisper_is_system_text():
    scene = Scene(chat_style=ChatStyle())
    owner = scene.server.add_visitor("Owner")
    owner.rank = "[VIP] "
    owner.whisper("Hodman", "{status}")
    assert plain_text(scene.got(m.SystemChat)[-1].content) == "[[VIP] Owner -> me] {status}"


@pytest.mark.parametrize(
    ("rules", "burst", "kicked"),
    [({}, 9, False), ({}, 10, True), ({"ops": ("Hodman",)}, 50, False)],
)
def test_bursts_of_chat(rules, burst, kicked):
    scene = Scene(**rules)
    scene.send(*[m.SendChat("hi")] * burst)
    assert bool(scene.log.kicks) == kicked


@pytest.mark.parametrize(("tick_rate", "kicked"), [(20, False), (10, True)])
def test_a_line_a_second_is_too_much_for_a_slow_server(tick_rate, kicked):
    scene = Scene(tick_rate=tick_rate)
    for _ in range(30):
        scene.send(m.SendChat("hi"))
        scene.clock.advance(1)
    assert bool(scene.log.kicks) == kicked


@pytest.mark.parametrize(
    "message",
    [
        m.SendChat("a\nb"),
        m.SendChat("§a"),
        m.SendChat("😀" * 129),
        m.SendCommand("x" * 257),
        m.AcknowledgeChat(1),
    ],
)
def test_bad_chat_kicks(scene, message):
    scene.send(message)
    assert scene.log.kicks


def test_operator_commands_are_hidden_from_others(scene):
    assert scene.command("setblock 1 64 1 stone") == "command.unknown.command"
    scene.player.op = True
    assert ["fill" in {node.name for node in tree.nodes} for tree in scene.got(m.CommandTree)] == [
        False,
        True,
    ]


def test_fill_has_modes_and_limits(op):
    assert op.command("fill 2 64 2 4 66 4 minecraft:stone hollow") == "commands.fill.success"
    assert (len(op.log.of("set")), op[3, 1, 3].name) == (26, "air")
    assert op.command("fill 2 64 2 4 66 4 dirt replace sand") == "commands.fill.failed"
    assert op.command("fill 2 64 2 4 66 4 dirt keep") == "commands.fill.success"
    assert (op[2, 0, 2].name, op[3, 1, 3].name) == ("stone", "dirt")
    assert op.command("fill 0 64 0 32 95 31 stone") == "commands.fill.toobig"


def test_far_chunks_need_forcing(op):
    assert op.command("setblock 500 64 0 stone") == "argument.pos.unloaded"
    op.command("forceload add 490 0 500 20")
    assert op.command("setblock 500 64 0 stone") == "commands.setblock.success"
    assert len(op.server.forced_chunks) == 4
    assert op.command("forceload query") == "commands.forceload.list.multiple"
    assert op.got(m.SystemChat)[-1].content["with"][2] == "[30, 0], [30, 1], [31, 0], [31, 1]"
    op.command("forceload remove 490 0 500 20")
    assert op.command("forceload query") == "commands.forceload.added.none"
    assert op.command("forceload add 0 0 300 300") == "commands.forceload.toobig"


@pytest.mark.parametrize(("suffix", "left"), [("", "air"), (" strict", "sand")])
def test_strict_makes_no_updates(op, suffix, left):
    op.command(f"setblock 3 70 3 sand{suffix}")
    op.tick(5)
    assert op[3, 6, 3].name == left


@pytest.mark.parametrize(("version", "north"), [("1.21.3", "false"), ("1.21.4", "true")])
def test_given_shapes_hold_on_new_versions_only(version, north):
    scene = Scene(version, ops=("Hodman",))
    scene.command("setblock 3 64 3 oak_fence[north=true]")
    assert scene[3, 0, 3]["north"] == north
    assert scene.command("setblock 3 64 3 stone strict") == "command.unknown.argument"


@pytest.mark.parametrize(("version", "line"), [("1.20.1", """'"a b"'"""), ("1.21.11", '"a b"')])
def test_setblock_writes_signs(version, line):
    scene = Scene(version, ops=("Hodman",))
    scene.command(f"setblock 3 64 3 oak_sign{{front_text:{{messages:[{line},{line},{line},{line}]}}}}")
    assert scene.world.sign_text(at(3, 0, 3)).front == ("a b",) * 4


@pytest.mark.parametrize(
    ("version", "dust"), [("1.20.4", "dust 0 1 1 2"), ("1.21.11", "dust{color:[0.0,1.0,1.0],scale:2.0}")]
)
def test_particles_reach_the_named_viewer(version, dust):
    scene = Scene(version, ops=("Hodman",))
    owner = scene.server.add_visitor("Owner")
    scene.command(f"particle {dust} 1.5 65 1.5 0 0 0 0 1 force Owner")
    assert [(shown.colour, shown.scale) for shown in owner.shown] == [(0x00FFFF, 2.0)]
    assert not scene.got(m.Particles)
    assert scene.command("particle end_rod 100 65 1 0 0 0 0 1 normal") == "commands.particle.failed"


def test_a_boss_bar_shows_once_it_has_players(op):
    op.command('bossbar add hodman:job "Building"')
    op.command("bossbar set hodman:job value 25")
    assert not op.got(m.BossBarShown)
    op.command("bossbar set hodman:job players Hodman")
    op.command("bossbar remove hodman:job")
    assert op.got(m.BossBarShown)[0].progress == 0.25
    assert op.got(m.BossBarRemoved)
    assert not op.server.boss_bars


def test_a_text_display_is_summoned_changed_and_killed_by_tag(op):
    op.command('summon text_display 1 66 1 {text:"one",billboard:"center",Tags:["job"]}')
    op.tick()
    op.command('data merge entity @e[tag=job,limit=1] {text:{text:"two"}}')
    op.tick()
    assert [plain_text(shown.text) for shown in op.got(m.DisplayText)] == ["one", "two"]
    op.command("kill @e[type=minecraft:text_display,tag=job]")
    assert not op.server.entities


@pytest.mark.parametrize(("version", "texts"), [("1.21.4", []), ("1.21.5", ['a\nb é"\\n'])])
def test_strings_take_escapes_on_new_versions_only(version, texts):
    scene = Scene(version, ops=("Hodman",))
    scene.command(r'summon text_display 1 66 1 {text:"a\nb\s\u00e9\x22\\n"}')
    assert [entity.text for entity in scene.server.entities] == texts


def test_teleport_and_game_mode(op):
    op.command("tp 10 70 -4")
    op.command("tp Hodman ~1 ~ ~")
    op.command("gamemode survival")
    assert op.player.position == (11.5, 70, -3.5)
    assert not op.got(m.Abilities)[-1].may_fly


def test_mangled_commands_get_an_answer_and_no_crash(op):
    dice = random.Random(3)
    lines = [
        "fill 1 64 1 2 65 2 oak_sign[rotation=3]{front_text:{messages:[a,b,c,d]}} replace air strict",
        "particle dust{color:[0.0,1.0,1.0],scale:2.0} 1 65 1 0 0 0 0 1 force @a",
        'summon text_display ~ ~1 ~ {text:"a",Tags:["b"]}',
        "tp @s 1 64 1 0 0",
        "forceload add 1 2 3 4",
        "give Hodman stone 3",
    ]
    for count in range(1, 1500):
        letters = list(dice.choice(lines))
        for _ in range(dice.randint(1, 3)):
            letters[dice.randrange(len(letters))] = dice.choice(["", " ", "{", "]", '"', "-", "~", "9", ":"])
        op.send(m.SendCommand("".join(letters)))
        assert len(op.got(m.SystemChat)) == 1, count
        op.link.received.clear()


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        ("kill @e[limit=²]", "argument.entity.options.unknown"),
        ('particle block_marker{block_state:{Name:"stone",Properties:3}}', "particle.invalidOptions"),
        ("particle dust{color:[1e999d,0d,0d],scale:1}", "particle.invalidOptions"),
    ],
)
def test_a_value_of_the_wrong_kind_fails_the_command(op, line, answer):
    assert op.command(line) == answer
