"""Values that outlast a restart."""

import json
import logging
from collections.abc import Iterator, Mapping, MutableMapping
from typing import Any, TypeVar

import msgspec

from hodman.storage.database import Database

log = logging.getLogger(__name__)

_Value = TypeVar("_Value")

_MIGRATIONS = (
    """CREATE TABLE stored_values (
        owner TEXT NOT NULL, server TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL,
        PRIMARY KEY (owner, server, key)
    )""",
)


class Store(MutableMapping[str, Any]):
    """JSON values for one feature on one server. Assigning saves; changing a value in place does not.

    A damaged value counts as missing.
    """

    def __init__(self, database: Database, owner: str, server: str) -> None:
        database.migrate("values", _MIGRATIONS)
        self._database = database
        self._where = (owner, server)

    def __getitem__(self, key: str) -> Any:
        sql = "SELECT value FROM stored_values WHERE owner = ? AND server = ? AND key = ?"
        what = f"the {key} of {self._where[0]}"
        for value in self._database.read(sql, (*self._where, key), json.loads, what):
            return value
        raise KeyError(key)

    def __setitem__(self, key: str, value: Any) -> None:
        row = (*self._where, key, json.dumps(value))
        self._database.execute("INSERT OR REPLACE INTO stored_values VALUES (?, ?, ?, ?)", row)

    def __delitem__(self, key: str) -> None:
        if key not in self:
            raise KeyError(key)
        sql = "DELETE FROM stored_values WHERE owner = ? AND server = ? AND key = ?"
        self._database.execute(sql, (*self._where, key))

    def __iter__(self) -> Iterator[str]:
        sql = "SELECT key FROM stored_values WHERE owner = ? AND server = ? ORDER BY key"
        return (key for (key,) in self._database.query(sql, self._where) if key in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)


def stored(store: Mapping[str, Any], key: str, kind: Any, default: _Value) -> _Value:
    """The value as a `kind`, such as `list[str]`, or `default` if it is missing or of another kind."""
    try:
        value: _Value = msgspec.convert(store[key], kind)
    except KeyError:
        return default
    except msgspec.ValidationError as error:
        log.warning("I do without a damaged record of the %s: %s", key, error)
        return default
    return value
