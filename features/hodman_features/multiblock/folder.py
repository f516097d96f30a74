"""The user's folder of definitions, read again where it has changed."""

from __future__ import annotations

import logging
from pathlib import Path

from hodman_features.multiblock.definition import Definition
from hodman_features.multiblock.pieces import DefinitionError
from hodman_features.multiblock.reading import read_definition

log = logging.getLogger(__name__)


class Folder:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._read: dict[Path, tuple[tuple[int, int], Definition | str]] = {}
        self.definitions: dict[str, Definition] = {}
        # What is wrong with each bad file, by the name that it would have had.
        self.problems: dict[str, str] = {}

    def refresh(self) -> None:
        self.definitions, self.problems = {}, {}
        for path in sorted(self._path.glob("*")):
            if path.suffix.lower() != ".json" or path.name.startswith(".") or not path.is_file():
                continue
            name, result = " ".join(path.stem.lower().split()), self._result(path)
            if isinstance(result, str):
                self.problems[name] = result
            elif self.definitions.setdefault(name, result) is not result:
                self.problems[name] = f"{path.name}: Another file has the same name."

    def _result(self, path: Path) -> Definition | str:
        status = path.stat()
        stamp = status.st_mtime_ns, status.st_size
        if path not in self._read or self._read[path][0] != stamp:
            try:
                self._read[path] = stamp, read_definition(path)
            except DefinitionError as error:
                log.warning("A multiblock was not loaded. %s", error)
                self._read[path] = stamp, str(error)
        return self._read[path][1]
