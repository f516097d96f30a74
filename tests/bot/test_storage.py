import sqlite3

import pytest

from hodman.storage import Database, ProcessLock, StorageError, Store, database

FIRST = "CREATE TABLE notes (text TEXT); INSERT INTO notes VALUES ('a; b')"
SECOND = "ALTER TABLE notes ADD COLUMN stars INTEGER DEFAULT 3"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "hodman.db"


def test_migrations_run_once_and_keep_what_was_stored(path):
    Database(path).migrate("notes", [FIRST])
    later = Database(path)
    later.migrate("notes", [FIRST, SECOND])
    later.migrate("notes", [FIRST, SECOND])

    assert later.query("SELECT * FROM notes") == [("a; b", 3)]


def test_a_failed_migration_changes_nothing(path):
    opened = Database(path)
    opened.migrate("notes", [FIRST])

    with pytest.raises(sqlite3.OperationalError):
        opened.migrate("notes", [FIRST, "DELETE FROM notes; nonsense"])

    opened.migrate("notes", [FIRST, SECOND])
    assert opened.query("SELECT * FROM notes") == [("a; b", 3)]


def test_a_later_format_is_refused(path):
    Database(path).migrate("notes", [FIRST, SECOND])

    with pytest.raises(StorageError, match="later hodman"):
        Database(path).migrate("notes", [FIRST])


def test_a_damaged_file_is_named_and_left_alone(path):
    path.write_bytes(b"not a database " * 100)

    with pytest.raises(StorageError, match=r"hodman\.db.*damaged"):
        Database(path)

    assert path.read_bytes() == b"not a database " * 100


def test_a_locked_database_says_so_and_works_again_afterwards(path, monkeypatch):
    monkeypatch.setattr(database, "BUSY_SECONDS", 0)
    store = Store(Database(path), "plugin", "server")
    other = sqlite3.connect(path, isolation_level=None)
    other.execute("BEGIN IMMEDIATE")

    with pytest.raises(StorageError, match="locked"):
        store["key"] = 1

    other.close()
    store["key"] = 2
    assert store["key"] == 2


def test_a_full_disk_says_so_and_loses_nothing(path):
    opened = Database(path)
    store = Store(opened, "plugin", "server")
    store["kept"] = "safe"
    opened.query("PRAGMA max_page_count = 1")

    with pytest.raises(StorageError, match="disk is full"):
        store["kept"] = "x" * 100_000

    assert dict(Store(Database(path), "plugin", "server")) == {"kept": "safe"}


def test_a_home_that_cannot_be_written_names_the_remedy(tmp_path):
    (tmp_path / "file").touch()

    with pytest.raises(StorageError, match="HODMAN_HOME"):
        Database(tmp_path / "file" / "hodman.db")


def test_values_are_kept_apart_and_text_stays_text():
    opened, key = Database(), "'; DROP TABLE stored_values; --"
    mine = Store(opened, "plugin", "one")
    mine[key] = {"nested": [1, None, "é"]}

    assert dict(mine) == {key: {"nested": [1, None, "é"]}}
    assert not Store(opened, "plugin", "two") and not Store(opened, "other", "one")
    del mine[key]
    assert key not in mine


def test_a_lock_has_one_holder_at_a_time(tmp_path):
    first, second = ProcessLock(tmp_path / "job.lock"), ProcessLock(tmp_path / "job.lock")

    assert (first.acquire(), second.acquire()) == (True, False)
    first.release()
    assert second.acquire()
