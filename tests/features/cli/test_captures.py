import os

import pytest

from hodman_features.cli.main import run
from hodman_features.cli.replay import _summary


def test_a_replay_that_ends_far_out_names_the_very_place():
    report = {"packets": 9, "seconds": 1, "game_version": "1.21.11", "player": "Hodman", "chunks": 1}
    summary = _summary(report | {"position": [-29_123_456.125, 64.0, 123_456.5], "entities": 0})
    assert "ends at -29123456.125 64 123456.5," in summary


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="Windows has no such pipes")
def test_a_recording_never_takes_the_place_of_a_pipe_or_a_device(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("hodman.Bot.run", lambda *_: None)
    os.mkfifo(pipe := tmp_path / "pipe")
    assert run(["record", "127.0.0.1:1", str(pipe)]) == 2
    assert "name a file" in capsys.readouterr().err
