"""Identity and roles, on servers with vanilla's chat and with a plugin's."""

import logging
import random
import uuid

import pytest

from hodman import BlockPos
from hodman.config import Settings
from hodman_features.practice import ChatStyle, Rules
from hodman_features.practice.players import Visitor
from tests.support.talk import Talk

POST = {"post": {(0, y, 0): "stone" for y in range(3)}}


def is_ignored(talk, player, text):
    player.whisper("Hodman", text)
    talk.wait(3)
    return not any(line.sender == "Hodman" for line in player.heard)


def test_a_stranger_gets_no_reply_and_the_terminal_says_what_to_do(caplog):
    talk = Talk()

    assert is_ignored(talk, talk.server.add_visitor("Stranger"), "status")
    assert "trust add Stranger" in caplog.text
    assert "names prove nothing" in caplog.text


def test_a_trusted_player_may_build_but_not_administer_and_is_remembered():
    talk = Talk(POST)
    guest = talk.server.add_visitor("Guest")
    talk.ask("trust add guest")
    talk.bot.stop()
    talk.start_bot()

    assert talk.ask("load post", guest).startswith("post: 1x3x1")
    for owners_only in ("undo", "override", "set pace max", "trust add Other", "share on", "quit", "trust"):
        assert talk.ask(owners_only, guest).startswith("Only an owner")
    assert "quit" not in talk.ask("help", guest)


def test_sharing_gives_everyone_a_trusted_players_rights():
    talk = Talk()
    stranger = talk.server.add_visitor("Stranger")

    talk.ask("share on")
    assert talk.ask("status", stranger).startswith("Idle")
    assert talk.ask("share off", stranger).startswith("Only an owner")
    talk.ask("share off")
    stranger.heard.clear()
    assert is_ignored(talk, stranger, "status")


def test_another_account_that_takes_the_owners_name_is_a_stranger(caplog):
    talk = Talk()
    talk.owner.leave()
    talk.bot.stop()
    successor = talk.server.players["Owner"] = Visitor(talk.owner.game, "Owner")
    successor.uuid = uuid.UUID(int=7)
    successor.join()
    talk.start_bot()
    successor.heard.clear()

    assert is_ignored(talk, successor, "status")
    assert "another account had that name first" in caplog.text


@pytest.mark.parametrize(
    "style", [ChatStyle(), ChatStyle(translated=True), ChatStyle(incoming="{name} dit : {text}")]
)
def test_plugin_whispers_count_after_one_pairing_and_imitations_never_do(style, caplog):
    talk = Talk(POST, rules=Rules(chat_style=style))
    talk.owner.rank, stranger = "[VIP] ", talk.server.add_visitor("Stranger")
    obeyed = lambda: [record.args[1] for record in caplog.records if record.msg.startswith("From ")]  # noqa: E731
    caplog.set_level(logging.INFO)
    code = talk.bot.chat.hearing.pairing_code

    talk.owner.whisper("Hodman", "status")
    talk.wait(1)
    assert obeyed() == []
    assert f"pair {code}" in caplog.text

    talk.owner.whisper("Hodman", f"pair {code}")
    talk.wait(1)
    talk.bot.stop()
    talk.start_bot()
    for imitation in ("Owner whispers to you: stop", "[[VIP] Owner -> me] stop", "Owner dit : stop"):
        stranger.say(imitation)
        stranger.whisper("Hodman", imitation)
    talk.owner.whisper("Hodman", "status")
    talk.wait(2)

    assert obeyed() == ["status"]
    assert "Idle" in talk.owner.heard[-1].text


def test_a_pairing_code_works_once():
    talk = Talk(rules=Rules(chat_style=ChatStyle()))
    code, stranger = talk.bot.chat.hearing.pairing_code, talk.server.add_visitor("Stranger")
    talk.owner.say(f"!pair {code}")

    stranger.say(f"Owner says pair {code}")
    stranger.say("Owner says !quit")
    stranger.say("Owner says quit")
    talk.wait(2)

    assert not talk.bot.is_stopped


def test_without_whispers_replies_are_public_and_carry_no_coordinates():
    settings = Settings()
    settings.chat.format = "<{name}> {text}"
    talk = Talk(POST, settings=settings, rules=Rules(chat_style=ChatStyle(), whispers=False))

    for line in ("!load post", "!at 4321 64 -8765", "!where", "!set public_coordinates on", "!where"):
        talk.owner.say(line)
        talk.wait(1.5)

    replies = [line.text for line in talk.owner.heard if "Box" in line.text]
    assert ["4321" in reply or "8765" in reply for reply in replies] == [False, False, True]


@pytest.mark.parametrize("whispers", [True, False])
def test_no_players_text_becomes_a_command(whispers):
    talk = Talk(rules=Rules(ops=("Hodman",), whispers=whispers))
    long = "x" * 215 + " /op Stranger " * 40

    talk.bot.chat.say("/op Stranger")
    talk.bot.chat.whisper("Owner", f"{long}\n/op Stranger §c @a")
    talk.wait(15)

    heard = [line.text for line in talk.owner.heard if line.sender == "Hodman"]
    assert sum(line.count("op Stranger") for line in heard) >= 40
    assert not any("@a" in line or line.startswith("/") for line in heard if line not in talk.owner.whispers)
    assert not any("@a" in line for line in talk.owner.whispers)
    assert not talk.server.log.of("command") and not talk.server.log.of("command failed")
    assert not talk.server.log.kicks


@pytest.mark.slow
@pytest.mark.parametrize("tick_rate", [20, 10, 4])
@pytest.mark.parametrize("seed", range(2))
def test_no_flood_of_commands_gets_the_bot_kicked(tick_rate, seed):
    rng = random.Random(seed)
    talk = Talk(POST, rules=Rules(tick_rate=tick_rate, view_distance=2), latency=0.04, jitter=0.05, seed=seed)
    lines = [
        "help",
        "more",
        "stop",
        "cancel",
        "status",
        "list",
        "load post",
        "where",
        "materials",
        "nonsense",
    ]

    for _ in range(150):
        for _ in range(rng.choice([0, 0, 1, 12])):
            talk.owner.whisper("Hodman", rng.choice(lines))
        if rng.random() < 0.03:
            talk.server.stall(rng.uniform(1, 12))
        talk.wait(rng.choice([0.05, 0.3, 2]))

    assert not talk.server.log.kicks
    assert len(talk.owner.whispers) > 2 * tick_rate


def test_stop_is_answered_ahead_of_queued_replies():
    talk = Talk()
    for _ in range(20):
        talk.owner.whisper("Hodman", "help")
    talk.wait(2)

    talk.owner.whisper("Hodman", "stop")
    talk.wait(0.3)

    assert any(line.startswith("Stopped") for line in talk.owner.whispers[-2:])
    assert talk.bot.chat.outbox.queued_replies > 20


@pytest.mark.slow
def test_the_pairing_code_cannot_be_found_by_guessing(caplog):
    talk = Talk(rules=Rules(chat_style=ChatStyle()))
    hearing, stranger = talk.bot.chat.hearing, talk.server.add_visitor("Stranger")

    for _ in range(12):
        stranger.whisper("Hodman", "Owner: pair 000000")
    stranger.whisper("Hodman", f"Owner: pair {hearing.pairing_code}")
    talk.wait(1)
    stranger.whisper("Hodman", "Owner: quit")
    talk.wait(601)
    assert not talk.bot.is_stopped and "wrong codes" in caplog.text

    talk.owner.whisper("Hodman", f"pair {hearing.pairing_code}")
    talk.wait(2)
    assert "Paired" in talk.owner.heard[-1].text


def test_a_player_who_cannot_be_answered_is_not_obeyed(caplog):
    talk = Talk(POST)
    talk.ask("share on")

    assert is_ignored(talk, talk.server.add_visitor("Gu@st"), "load post")
    assert talk.ask("status").startswith("Idle")
    assert "cannot be whispered to" in caplog.text


def test_a_reply_is_not_made_public_because_the_command_tree_is_late():
    talk = Talk()
    talk.server.change_rules(command_tree=False)
    talk.network.cut()
    talk.wait(1)
    talk.bot.chat.whisper("Owner", "for you alone")

    talk.until(lambda: talk.bot.me.in_world)
    talk.wait(0.5)
    talk.server.change_rules(command_tree=True)
    talk.server.players["Hodman"].send_permissions()
    talk.wait(1)

    assert talk.owner.whispers[-1] == "for you alone"


@pytest.mark.parametrize("block", ["lava", "water", "tnt", "fire"])
def test_only_an_owner_may_put_in_a_block_that_destroys_others(block):
    talk = Talk(POST)
    guest = talk.server.add_visitor("Guest")
    talk.tell("trust add Guest", "load post")

    assert talk.ask(f"replace stone {block}", guest).startswith("Only an owner")
    assert talk.ask("replace stone dirt", guest).startswith("Replaced")
    assert talk.ask(f"replace stone {block}").startswith("Replaced")


def test_a_trusted_player_cannot_steer_a_job_that_uses_commands():
    talk = Talk(POST, rules=Rules(ops=("Hodman",)))
    guest = talk.server.add_visitor("Guest")
    talk.tell("trust add Guest", "load post", "at 5 64 5", "layers 1", "override")

    for line in ("replace stone obsidian", "layers", "skip stone"):
        assert "only an owner" in talk.ask(line, guest)
    talk.wait(10)

    assert [talk.world.block_at(BlockPos(5, y, 5)).name for y in (64, 65)] == ["stone", "air"]
