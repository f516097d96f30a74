"""Recordings of servers that others wrote, replayed into the bot. The scene says what to expect."""

import json

import pytest

from fixtures import scene
from hodman.events import ChatReceived
from hodman.testing import Replay
from hodman_features.cli.main import run
from hodman_protocol.versions import SUPPORTED

MINESTOM = scene.path_of("minestom", "1.21.11")


def test_every_version_has_a_recording():
    assert {version for _, version in scene.RECORDINGS} == {version.name for version in SUPPORTED}


@pytest.mark.parametrize(("server", "version"), scene.RECORDINGS)
def test_the_bot_sees_the_scene_and_places_its_block(server, version, caplog):
    up = (0, scene.RECORDINGS[server, version], 0)
    with Replay(scene.path_of(server, version)) as replay:
        world, heard = replay.bot.world, []
        replay.bot.on(ChatReceived)(lambda chat: heard.append(chat.text))
        replay.play_until("spawned")
        assert {at: world.block_at(at.offset(*up)) for at in scene.LANDMARKS} == scene.LANDMARKS
        assert world.block_at(scene.LATE_AT.offset(*up)).is_air

        placing = replay.drive(lambda body: body.place(scene.PLACED_AT.offset(*up), scene.PLACED_BLOCK))
        replay.play_to_end()

        assert (placing.done, placing.error, replay.sent["block_place"]) == (True, None, 1)
        assert world.block_at(scene.PLACED_AT.offset(*up)) == scene.PLACED_BLOCK
        assert world.block_at(scene.LATE_AT.offset(*up)) == scene.LATE_BLOCK
        assert scene.GREETING in heard
        assert caplog.messages == []


def test_playing_until_a_condition_stops_there():
    with Replay(MINESTOM) as replay:
        replay.play_until(lambda: replay.bot.world.chunks)
        assert len(replay.bot.world.chunks) == 1
        with pytest.raises(LookupError, match="ended before 'dawn'"):
            replay.play_until("dawn")


def test_the_command_lists_packets_and_sums_up(capsys):
    assert run(["replay", str(MINESTOM)]) == 0
    *packets, summary = capsys.readouterr().out.splitlines()
    assert any(line.split()[1:4] == ["->", "play", "block_place"] for line in packets)
    assert "Hodman ends at 0.5 -60 0.5" in summary


def test_the_command_reports_in_json(capsys):
    assert run(["replay", str(scene.path_of("minecraft-protocol", "1.20.1")), "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["game_version"], report["chunks"], report["received"]["map_chunk"]) == ("1.20.1", 9, 9)


def test_the_command_refuses_other_files(capsys):
    assert run(["replay", __file__]) == 2
    assert "is not a recording" in capsys.readouterr().err


def test_recording_never_overwrites_unasked(tmp_path, capsys):
    (tmp_path / "old").write_text("kept")
    assert run(["record", "127.0.0.1:1", str(tmp_path / "old")]) == 2
    assert "--force" in capsys.readouterr().err
    assert (tmp_path / "old").read_text() == "kept"
