import random
import tracemalloc
import zlib

import pytest

from hodman_protocol.errors import ProtocolError
from hodman_protocol.wire.framing import Framer
from hodman_protocol.wire.limits import MAX_PACKET_BYTES
from hodman_protocol.wire.varint import read_varint, read_varlong, varint, varlong


def framer(threshold=-1, secret=None):
    made = Framer()
    made.threshold = threshold
    if secret:
        made.enable_encryption(secret)
    return made


def framed(body):
    return varint(len(body)) + body


@pytest.mark.parametrize(
    ("value", "encoded"),
    [(0, "00"), (127, "7f"), (128, "8001"), (25565, "ddc701"), (2**31 - 1, "ffffffff07"), (-1, "ffffffff0f")],
)
def test_varints(value, encoded):
    assert varint(value).hex() == encoded
    assert read_varint(bytes.fromhex(encoded), 0) == (value, len(encoded) // 2)


@pytest.mark.parametrize(
    ("value", "encoded"),
    [(2**31, "8080808008"), (-1, "ffffffffffffffffff01"), (-(2**63), "80808080808080808001")],
)
def test_varlongs(value, encoded):
    assert varlong(value).hex() == encoded
    assert read_varlong(bytes.fromhex(encoded), 0) == (value, len(encoded) // 2)


@pytest.mark.parametrize("secret", [None, bytes(range(16))], ids=["plain", "encrypted"])
@pytest.mark.parametrize("threshold", [-1, 0, 256])
def test_packets_survive_being_cut_anywhere(threshold, secret):
    chance = random.Random(threshold)
    packets = [chance.randbytes(chance.choice([1, 5, 127, 128, 255, 256, 20_000])) for _ in range(60)]
    writer, reader = framer(threshold, secret), framer(threshold, secret)
    stream = b"".join(map(writer.frame, packets))
    received, at = [], 0
    while at < len(stream):
        step = chance.choice([1, 1, 2, 3, 100, 5000])
        reader.feed(stream[at : at + step])
        at += step
        received += iter(reader.next_packet, None)
    assert received == packets


def test_the_cipher_is_aes_cfb8_keyed_and_started_with_the_secret():
    # From: printf '\x05hello' | openssl enc -aes-128-cfb8 -K $KEY -iv $KEY
    assert framer(secret=bytes(range(16))).frame(b"hello").hex() == "0fd08a6c0b17"


def test_encryption_can_begin_inside_one_read():
    writer, reader = framer(), framer()
    stream = writer.frame(b"before")
    writer.enable_encryption(b"k" * 16)
    reader.feed(stream + writer.frame(b"after"))
    assert reader.next_packet() == b"before"
    reader.enable_encryption(b"k" * 16)
    assert reader.next_packet() == b"after"


@pytest.mark.parametrize(
    ("stream", "complaint"),
    [
        (varint(1 << 21), "longer than the limit"),
        (varint(-1), "longer than the limit"),
        (b"\0", "empty"),
        (framed(varint(MAX_PACKET_BYTES + 1) + b"x"), "the limit is"),
        (framed(varint(-5) + b"x"), "the limit is"),
        (framed(varint(300) + b"not zlib"), "corrupt"),
        (framed(varint(300) + zlib.compress(bytes(299))), "holds 299 bytes"),
        (framed(b"\x80"), "cut short"),
    ],
)
def test_bad_frames_are_named(stream, complaint):
    reader = framer(256)
    reader.feed(stream)
    with pytest.raises(ProtocolError, match=complaint):
        reader.next_packet()


def test_lengths_may_be_padded():
    reader = framer(256)
    reader.feed(b"\x85\x80\x00" + b"\x80\x80\x00" + b"hi")
    assert reader.next_packet() == b"hi"


def test_a_bomb_is_not_inflated():
    reader = framer(256)
    reader.feed(framed(varint(300) + zlib.compress(bytes(32 << 20), 1)))
    tracemalloc.start()
    with pytest.raises(ProtocolError, match="inflates past the 300 bytes"):
        reader.next_packet()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2 << 20
