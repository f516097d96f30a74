import contextlib
import gzip
import random

import pytest

from hodman_protocol import messages as m
from hodman_protocol.recording import Captured, Mark, Recorder, RecordingError, read_recording
from hodman_protocol.versions import NEWEST
from tests.support.links import Pair
from tests.support.mangling import mangle
from tests.support.samples import OWNER

SECRET = b"hunter2"


@pytest.fixture
def recorded(tmp_path):
    """A file, and the packets that passed while it was written."""
    path, pair = tmp_path / "capture.hodman", Pair()
    with path.open("wb") as file:
        recorder = Recorder(file, pair.clock.seconds)
        pair.client.packet_seen = lambda packet: (
            pair.client.packets.append(packet),
            recorder.packet_seen(packet),
        )
        pair.join()
        recorder.mark("joined")
        pair.serve("store_cookie", key="example:ticket", value=SECRET)
        pair.serve("cookie_request", cookie="example:ticket")
        pair.serve("custom_payload", channel="voicechat:secret", data=SECRET)
        pair.serve(
            "add_resource_pack", uuid=OWNER, url=SECRET.decode(), hash="", forced=False, promptMessage=None
        )
        pair.client.link.send(m.SendCommand(f"login {SECRET.decode()}"))
        pair.client.link.send(m.SendChat(SECRET.decode()))
        pair.client.link.send(m.StartChatSession(OWNER, 0, SECRET, SECRET))
        pair.clock.advance(3)
        pair.server.link.send(m.SystemChat("Hello"))
        pair.settle()
        recorder.finish()
    return path, pair.client.packets


def test_every_packet_is_listed_in_order_with_its_time(recorded):
    path, packets = recorded
    recording = read_recording(path)
    entries = [entry for entry in recording if isinstance(entry, Captured)]
    assert (recording.version, recording.player) == (NEWEST, "Hodman")
    assert [entry.packet[:3] for entry in entries] == [packet[:3] for packet in packets]
    assert all(
        entry.withheld or entry.packet[3] == packet[3] for entry, packet in zip(entries, packets, strict=True)
    )
    assert Mark(0.52, "joined") in list(recording)
    assert entries[-1].seconds == 5.53


def test_no_secret_or_address_is_in_the_file(recorded):
    path, packets = recorded
    content = gzip.decompress(path.read_bytes())
    assert sum(SECRET in packet.payload for packet in packets) == 7
    assert SECRET not in content
    assert b"127.0.0.1" not in content
    assert b"Hello" in content


def test_a_file_that_was_cut_off_is_read_as_far_as_it_goes(recorded):
    path, _ = recorded
    whole = list(read_recording(path))
    path.write_bytes(path.read_bytes()[:-300])
    part = list(read_recording(path))
    assert 10 < len(part) < len(whole)
    assert part == whole[: len(part)]


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"", "is not a recording"),
        (b"plain text", "is not a recording"),
        (gzip.compress(b"\x0a\0\0\0"), "is not a recording"),
        (gzip.compress(b'{"format": "hodman-recording", "format_version": 2}\n'), "needs a newer hodman"),
        (gzip.compress(b'{"format": "hodman-recording", "protocol": 5, "player": "a"}\n'), "protocol 5"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files_are_refused_in_words(tmp_path, content, complaint):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(RecordingError, match=complaint):
        read_recording(tmp_path / "file")


def test_a_damaged_file_raises_nothing_else(recorded):
    path, _ = recorded
    chance, packed = random.Random(0), path.read_bytes()
    content = gzip.decompress(packed)[:600]
    for _ in range(100):
        path.write_bytes(chance.choice([mangle(packed, chance), gzip.compress(mangle(content, chance))]))
        with contextlib.suppress(RecordingError):
            list(read_recording(path))
