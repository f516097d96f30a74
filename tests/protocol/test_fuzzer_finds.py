"""The fuzzer's checks without the fuzzer: its seeds, and inputs that once did harm."""

import pytest

from hodman_protocol.adapters.translator import Translator
from hodman_protocol.errors import ProtocolError
from hodman_protocol.versions import NEWEST
from hodman_protocol.wire.nbt import read_nbt
from hodman_protocol.wire.packets import Direction
from hodman_protocol.wire.varint import varint
from tests.support import protocol_fuzzing


def test_the_seeds_pass():
    for seed in protocol_fuzzing.seeds():
        protocol_fuzzing.check(seed)


def test_a_compounds_fields_count_against_the_budget():
    with pytest.raises(ProtocolError, match="too many values"):
        read_nbt(b"\x0a" + b"\1\0\1a\0" * 11 + b"\0", named=False, budget=[10])


def test_the_search_past_an_odd_item_gives_up_on_endless_nests(monkeypatch):
    client = Translator(NEWEST, Direction.TO_CLIENT)
    codec, attempts = client.context.to_client, []
    read = codec.read
    monkeypatch.setattr(codec, "read", lambda *arguments: attempts.append(1) or read(*arguments))
    window = client.read("window_items", b"\1\1\x09\1\1\1\0" + varint(999) + b"\1\1\1\0\x19" * 13_000)
    assert len(window.slots) == 9
    assert len(attempts) < 5000
