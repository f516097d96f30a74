"""Values that outlast a restart."""

import json
from collections.abc import Iterator, MutableMapping
from typing import Any

from hodman.storage.database import Database

_MIGRATIONS = (
    """CREATE TABLE stored_values (
        owner TEXT NOT NULL, server TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL,
        PRIMARY KEY (owner, server, key)
    )""",
)


class Store(MutableMapping[str, Any]):
    """JSON values for one feature on one server. Assigning saves; changing a value in place does not."""

    def __init__(self, database: Database, owner: str, server: str) -> None:
        database.migrate("values", _MIGRATIONS)
        self._database = database
        self._where = (owner, server)

    def __getitem__(self, key: str) -> Any:
        sql = "SELECT value FROM stored_values WHERE owner = ? AND server = ? AND key = ?"
        for (value,) in self._database.query(sql, (*self._where, key)):
            return json.loads(value)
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
        return (key for (key,) in self._database.query(sql, self._where))

    def __len__(self) -> int:
        return sum(1 for _ in self)
