"""Sharing files between processes, with Windows's refusals played by a stand-in."""

import subprocess
import sys
from pathlib import Path
from uuid import UUID

import pytest

from hodman.files import replace_file
from hodman_protocol.auth import store
from hodman_protocol.auth.store import Credentials, TokenStore
from hodman_protocol.errors import UsageError
from hodman_protocol.replacing import move_over

ACCOUNT = Credentials(name="Hodman", uuid=UUID(int=1), game_token="not-a-token")
STALLED_WRITER = """
import sys
from pathlib import Path
from hodman_protocol.auth.store import TokenStore
with TokenStore(Path(sys.argv[1]))._editing():
    print(flush=True)
    input()
"""


def test_a_writer_keeps_others_out_until_it_is_killed(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "_LOCK_SECONDS", 0)
    tokens = TokenStore(tmp_path / "tokens.json")
    command = [sys.executable, "-c", STALLED_WRITER, tokens.path]

    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        with pytest.raises(UsageError, match="Another hodman"):
            tokens.add(ACCOUNT)
        writer.kill()
    tokens.add(ACCOUNT)

    assert tokens.read() == [ACCOUNT]


def test_the_folder_that_an_older_lock_left_on_windows_stops_nothing(tmp_path):
    (tmp_path / "tokens.json.lock").mkdir()
    tokens = TokenStore(tmp_path / "tokens.json")

    tokens.add(ACCOUNT)

    assert tokens.read() == [ACCOUNT]


def refuse(monkeypatch, times):
    replace, refusals = Path.replace, iter(range(times))

    def while_it_is_open(draft, target):
        if next(refusals, None) is not None:
            raise PermissionError(13, "Access is denied")
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", while_it_is_open)
    monkeypatch.setattr(move_over.retry, "sleep", lambda _: None)


@pytest.mark.parametrize(
    "write", [lambda path: TokenStore(path).add(ACCOUNT), lambda path: replace_file(path, b"Hodman")]
)
def test_a_file_that_a_reader_has_open_is_replaced_once_it_is_closed(tmp_path, monkeypatch, write):
    refuse(monkeypatch, 3)

    write(tmp_path / "file")

    assert b"Hodman" in (tmp_path / "file").read_bytes()


def test_a_lasting_refusal_is_reported(tmp_path, monkeypatch):
    refuse(monkeypatch, 1000)

    with pytest.raises(UsageError, match="Access is denied"):
        TokenStore(tmp_path / "tokens.json").add(ACCOUNT)
