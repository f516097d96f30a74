"""Chunk batches and signed chat. The honest client here is hodman's own; each other one breaks one rule."""

import struct
from dataclasses import replace
from random import Random
from uuid import UUID

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding

from hodman_protocol import messages as m
from hodman_protocol.identity import ChatKeys
from hodman_protocol.signing import ChatSession
from tests.features.practice.scripted import Scene
from tests.support.account_services import public_der, rsa_key

ACCOUNT = UUID(int=7, version=4)


def test_a_client_that_does_not_answer_gets_one_batch_of_nine_chunks():
    scene = Scene(chunk_rate=None, view_distance=4)
    scene.tick(40)
    assert scene.link.batches == [9] and len(scene.got(m.ChunkData)) == 9

    scene.ask_for_chunks(2)
    scene.tick(40)
    assert scene.link.batches == [9] + [2] * 10


def test_a_slow_client_gets_a_chunk_every_few_ticks():
    scene = Scene(chunk_rate=0.25)
    scene.tick(19)
    assert scene.link.batches == [9, 1, 1, 1, 1, 1]


def test_the_oldest_version_has_no_batches():
    scene = Scene("1.20.1", chunk_rate=None)
    assert scene.link.batches == [] and len(scene.got(m.ChunkData)) == 25


def keys(*, player=ACCOUNT, expires_ms=60_000):
    key = rsa_key("Hodman")
    certified = player.bytes + struct.pack(">q", expires_ms) + public_der(key)
    certificate = rsa_key("service").sign(certified, padding.PKCS1v15(), hashes.SHA1())

    def sign(content):
        return key.sign(content, padding.PKCS1v15(), hashes.SHA256())

    return ChatKeys(public_der(key), certificate, expires_ms, expires_ms, sign)


class Secure(Scene):
    def __init__(self, *, signs=True):
        super().__init__(chat_authority=public_der(rsa_key("service")))
        self.player.uuid = ACCOUNT
        self.owner = self.server.add_visitor("Owner")
        self.chat = ChatSession(self.server.version, ACCOUNT, now=self.clock.seconds, random=Random(1))
        self._heard = 0
        self.listen()
        if signs:
            self.send(*self.chat.use_keys(keys()))

    def listen(self):
        while self._heard < len(self.link.received):
            self._heard += 1
            self.send(*self.chat.hear(self.link.received[self._heard - 1]))

    @property
    def kicks(self):
        return [entry.reason.removeprefix("multiplayer.disconnect.") for entry in self.log.kicks]


def seen(message, **changes):
    return replace(message, last_seen=replace(message.last_seen, **changes))


@pytest.mark.parametrize(
    ("spoil", "kick"),
    [
        (lambda line: line, None),
        (lambda line: seen(line, checksum=0), None),
        (lambda line: replace(line, text="other words"), "unsigned_chat"),
        (lambda line: replace(line, signature=None), "unsigned_chat"),
        (lambda line: replace(line, timestamp_ms=1), "out_of_order_chat"),
        (lambda line: seen(line, offset=line.last_seen.offset + 1), "chat_validation_failed"),
        (lambda line: seen(line, acknowledged=2**20 - 1, checksum=0), "chat_validation_failed"),
        (lambda line: seen(line, acknowledged=0, checksum=0), "chat_validation_failed"),
        (lambda line: seen(line, checksum=line.last_seen.checksum % 255 + 1), "chat_validation_failed"),
        (lambda line: m.SendCommand("msg Owner unsigned"), "unsigned_chat"),
        (lambda line: m.AcknowledgeChat(9), "chat_validation_failed"),
    ],
)
def test_each_rule_of_signed_chat_is_held(spoil, kick):
    scene = Secure()
    scene.owner.say("one")
    scene.listen()
    scene.send(scene.chat.command("msg Owner two"))
    scene.listen()

    scene.send(spoil(scene.chat.say("three")))

    assert scene.owner.whispers == ["two"]
    assert scene.kicks == ([kick] if kick else [])
    assert (("chat", "Hodman", "three") in scene.owner.heard) == (kick is None)


def test_a_signed_line_that_is_never_sent_breaks_the_chain():
    scene = Secure()
    scene.chat.say("kept back")
    scene.send(scene.chat.say("sent"))
    assert scene.kicks == ["unsigned_chat"]


@pytest.mark.parametrize(
    ("made", "kick"),
    [
        ({"player": UUID(int=8)}, "invalid_public_key_signature"),
        ({"expires_ms": 50_000}, "expired_public_key"),
    ],
)
def test_a_new_key_must_be_the_players_own_and_last_no_shorter(made, kick):
    scene, new = Secure(), keys(**made)
    scene.send(m.StartChatSession(UUID(int=1), new.expires_ms, new.public_key, new.key_signature))
    assert scene.kicks == [kick]


def test_a_key_that_has_run_out_signs_nothing():
    scene = Secure()
    scene.clock.advance(61)
    scene.send(scene.chat.say("late"))
    assert scene.kicks == ["expired_public_key"]


def test_an_offline_server_kicks_for_any_key(scene):
    scene.send(m.StartChatSession(UUID(int=1), 60_000, b"key", b"signature"))
    assert [entry.reason for entry in scene.log.kicks] == [
        "multiplayer.disconnect.invalid_public_key_signature"
    ]


def test_without_a_key_only_commands_that_need_no_signature_work():
    scene = Secure(signs=False)
    scene.send(scene.chat.say("hello"), scene.chat.command("msg Owner hello"), scene.chat.command("list"))
    assert scene.refusals == ["unsigned", "unsigned"] and scene.kicks == []
    assert [entry.reason for entry in scene.log.of("command")] == ["list"]


@pytest.mark.parametrize("listens", [True, False])
def test_a_silent_client_must_acknowledge_too(listens):
    scene = Secure()
    for _ in range(4100):
        scene.owner.say("noise")
        if listens:
            scene.listen()
    assert scene.kicks == ([] if listens else ["too_many_pending_chats"])
