import hashlib
import struct
from random import Random
from uuid import UUID

import pytest

from hodman_protocol.adapters.translator import Translator
from hodman_protocol.errors import UsageError
from hodman_protocol.identity import ChatKeys
from hodman_protocol.lengths import text_units
from hodman_protocol.messages.chat import AcknowledgeChat, CommandNode, CommandTree, PlayerChat, SendCommand
from hodman_protocol.messages.session import Dimension, GameMode, JoinGame
from hodman_protocol.signing import ChatSession, clean_text, split_text
from hodman_protocol.signing.commands import Commands
from hodman_protocol.versions import NEWEST, SUPPORTED, version_named
from hodman_protocol.wire.packets import Direction
from tests.support.shared import shared_path

PLAYER = UUID(int=7)
JOIN = JoinGame(1, Dimension(), GameMode.SURVIVAL)
TREE = CommandTree(
    (
        CommandNode(None, children=(1, 4, 5)),
        CommandNode("msg", children=(2,)),
        CommandNode("targets", "entity", (3,)),
        CommandNode("message", "message"),
        CommandNode("w", redirect=1),
        CommandNode("list"),
    )
)


def digest(content):
    return hashlib.shake_128(content).digest(256)


def keys(expires_ms=10**9):
    return ChatKeys(b"key", b"signature", expires_ms, expires_ms, digest)


def session_on(version=NEWEST, now=lambda: 1000.5):
    session = ChatSession(version, PLAYER, now=now, random=Random(1))
    session.hear(JOIN)
    session.hear(TREE)
    return session


def java_hash(values):
    result = 1
    for value in values:
        result = (31 * result + value + 2**31) % 2**32 - 2**31
    return result


class Validator:
    """The server's side: a list that grows at one end and is cut by the client's offsets at the other."""

    def __init__(self, session_id):
        self.session_id, self.index, self.timestamp_ms = session_id, 0, 0
        self.tracked, self.acknowledged = [None] * 20, set()

    def deliver(self, signature):
        if signature != self.tracked[-1]:
            self.tracked.append(signature)
        assert len(self.tracked) <= 20 + 65

    def apply(self, offset):
        assert 0 <= offset <= len(self.tracked) - 20
        del self.tracked[:offset]

    def check(self, message, signed_text, signature):
        assert message.timestamp_ms >= self.timestamp_ms
        self.timestamp_ms = message.timestamp_ms
        self.apply(message.last_seen.offset)
        seen = [
            each for slot, each in enumerate(self.tracked[:20]) if message.last_seen.acknowledged >> slot & 1
        ]
        assert None not in seen
        assert self.acknowledged.intersection(self.tracked[:20]) <= set(seen)
        self.acknowledged.update(seen)
        checksum = java_hash(java_hash(struct.unpack("256b", each)) for each in seen) & 255
        assert message.last_seen.checksum == (checksum or 1)
        if signed_text is not None:
            text = signed_text.encode()
            parts = [
                *((1).to_bytes(4), PLAYER.bytes, self.session_id.bytes, self.index.to_bytes(4)),
                *(message.salt.to_bytes(8, signed=True), (message.timestamp_ms // 1000).to_bytes(8)),
                *(len(text).to_bytes(4), text, len(seen).to_bytes(4), *seen),
            ]
            assert signature == digest(b"".join(parts))
            self.index += 1


@pytest.mark.parametrize("version", [SUPPORTED[0], NEWEST], ids=str)
def test_a_long_conversation_is_never_kicked_though_the_clock_jumps(version):
    random = Random(2)
    session = session_on(version, now=lambda: random.uniform(1000, 2000))
    server = Validator(session.use_keys(keys())[0].session_id)
    for _ in range(60):
        for _ in range(random.choice([0, 0, 1, 5, 21, 140])):
            signature = random.randbytes(256)
            for _ in range(random.choice([1, 1, 2])):
                server.deliver(signature)
                for owed in session.hear(PlayerChat(PLAYER, "Owner", "hi", signature=signature)):
                    server.apply(owed.offset)
            assert session.hear(PlayerChat(PLAYER, "Guest", "unsigned")) == []
        match random.randrange(3):
            case 0:
                message = session.say("é 🧱")
                server.check(message, "é 🧱", message.signature)
            case 1:
                message = session.command("w Owner two words")
                server.check(message, "two words", dict(message.signatures)["message"])
            case 2 if version == NEWEST:
                assert session.command("list") == SendCommand("list")
            case 2:
                server.check(session.command("list"), None, None)
    assert server.index > 20


def test_a_silent_bot_acknowledges():
    session = session_on()
    owed = [session.hear(PlayerChat(PLAYER, "Owner", "hi", signature=digest(bytes([n])))) for n in range(130)]
    assert {n: each for n, each in enumerate(owed) if each} == {n: [AcknowledgeChat(65)] for n in (64, 129)}


def test_only_newer_keys_start_a_session_and_a_new_world_forgets_them():
    session = session_on()
    assert session.use_keys(None) == session.use_keys(keys(expires_ms=5)) == []
    assert session.say("hi").signature is None
    (first,) = session.use_keys(keys())
    assert session.use_keys(keys()) == session.use_keys(keys(10**8)) == []
    session.say("hi")

    (second,) = session.use_keys(keys(10**10))
    message = session.say("hi")
    assert second.session_id != first.session_id
    Validator(second.session_id).check(message, "hi", message.signature)

    session.hear(JOIN)
    assert (session.is_signing, session.whisper_command) == (False, None)


def test_chat_cannot_become_a_command_or_overflow():
    session = session_on()
    assert not session.say("\n§r/op Stranger").text.startswith("/")
    assert session.command("msg Owner a\n/op Stranger").command == "msg Owner a /op Stranger"
    for text in ("", "§c", "🧱" * 129):
        with pytest.raises(UsageError, match="1 to 256"):
            session.say(text)


@pytest.mark.parametrize(
    ("release", "file", "skip"),
    [("1.20.1", "declare-commands-4.bin", 1), ("26.2", "command-tree-creative.bin", 0)],
)
def test_message_arguments_are_found_in_a_vanilla_servers_tree(release, file, skip):
    payload = shared_path("packets", release, file).read_bytes()[skip:]
    commands = Commands(
        Translator(version_named(release), Direction.TO_CLIENT).read("declare_commands", payload)
    )
    expected = {
        "msg Owner it's  here": ("message", "it's  here"),
        'tell @a[name="a ] b", limit=1] hi there': ("message", "hi there"),
        "tm go": ("message", "go"),
        "me waves": ("action", "waves"),
        "kick Stranger go away": ("reason", "go away"),
        "kick Stranger": None,
        "fill 0 0 0 1 1 1 stone": None,
        "execute at Owner run say hi": None,
        "nonsense a b": None,
    }
    assert {command: commands.message_argument(command) for command in expected} == expected
    assert commands.whisper == "msg"
    assert "fill" in commands
    assert "targets" not in commands


def test_a_tree_with_loops_and_holes_is_harmless():
    nodes = (
        CommandNode(None, children=(1, 99, -1)),
        CommandNode("a", "brigadier:string", (1, 1, 2)),
        CommandNode("b", redirect=50),
    )
    assert Commands(CommandTree(nodes)).message_argument("a " * 200 + "b c") is None
    assert Commands(CommandTree(nodes, root=9)).whisper is None


def test_cleaning_removes_what_kicks_and_nothing_else():
    assert clean_text(" §ared\x00\x7f\tand\r\n§ 50% «ok» 🧱\ud800") == "red and  50% «ok» 🧱"


def test_splitting_keeps_words_and_lines():
    assert split_text("one two three\n\nfour", 7) == ["one two", "three", "four"]
    assert split_text("a" + "🧱" * 128) == ["a" + "🧱" * 127, "🧱"]


def test_split_pieces_fit_and_lose_nothing():
    random = Random(3)
    for _ in range(500):
        text = "".join(random.choices(["a", "é", "🧱", " ", "  ", "\n", "word"], k=random.randrange(60)))
        limit = random.randrange(2, 20)
        pieces = split_text(text, limit)
        assert all(0 < text_units(piece) <= limit and piece == clean_text(piece) for piece in pieces)
        assert "".join("".join(pieces).split()) == "".join(text.split())
