"""The registry packages that the tables come from, and which release of each serves a protocol."""

from __future__ import annotations

import functools
import json
import shutil
import subprocess
import tarfile
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hodman_protocol.versions import GameVersion

MINECRAFT_DATA = "3.119.0"

# Releases of net.minestom:data. Where none matches, the nearest stands in and minecraft-data gives the ids.
MINESTOM_DATA = {
    763: "1.20-rv1",
    764: "1.20-rv1",
    765: "1.20.4-rv4",
    766: "1.20.5-rv3",
    767: "1.21-rv4",
    768: "1.21.3-rv2",
    769: "1.21.4-rv2",
    770: "1.21.5-rv2",
    771: "1.21.8-rv1",
    772: "1.21.8-rv1",
    773: "1.21.10-rv3",
    774: "1.21.11-rv2",
    775: "26.1.2-rv1",
    776: "26.2-rv3",
}
STAND_INS = frozenset({764, 771})


class Downloads:
    """Fetches each package once into `folder`, with npm and Maven."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.folder.mkdir(parents=True, exist_ok=True)

    def npm(self, package: str, version: str) -> Path:
        """The folder of the unpacked package."""
        unpacked = self.folder / f"{package}-{version}"
        if not unpacked.exists():
            self._run("npm", "pack", "--silent", f"{package}@{version}")
            partial = self.folder / "unpacking"
            with tarfile.open(self.folder / f"{package}-{version}.tgz") as archive:
                archive.extractall(partial, filter="data")
            (partial / "package").rename(unpacked)
        return unpacked

    def maven(self, group: str, artifact: str, version: str) -> Path:
        jar = self.folder / f"{artifact}-{version}.jar"
        if not jar.exists():
            coordinates = f"-Dartifact={group}:{artifact}:{version}"
            self._run("mvn", "-q", "-B", "dependency:copy", coordinates, f"-DoutputDirectory={self.folder}")
        return jar

    def _run(self, program: str, *arguments: str) -> None:
        path = shutil.which(program)
        if path is None:
            raise SystemExit(f"{program} is needed to download the game data, and is not on the PATH.")
        subprocess.run([path, *arguments], cwd=self.folder, check=True, stdout=subprocess.DEVNULL)


class MinestomData:
    """One jar. Its files were renamed over time, so a look-up takes every name that a file has had."""

    def __init__(self, jar: Path) -> None:
        self._archive = zipfile.ZipFile(jar)
        self._members = {name.removeprefix("net/minestom/data/"): name for name in self._archive.namelist()}
        self._parsed: dict[str, Any] = {}

    def text(self, member: str) -> str | None:
        return self._archive.read(self._members[member]).decode() if member in self._members else None

    def find(self, *names: str) -> Any:
        """The first of these JSON files that exists, or None."""
        for name in names:
            if name not in self._parsed and (text := self.text(f"{name}.json")) is not None:
                self._parsed[name] = json.loads(text)
            if name in self._parsed:
                return self._parsed[name]
        return None


@functools.lru_cache(maxsize=3)
def _open_jar(jar: Path) -> MinestomData:
    return MinestomData(jar)


@dataclass(frozen=True)
class Sources:
    """Everything known about one version."""

    version: GameVersion
    downloads: Downloads

    @property
    def protocol(self) -> int:
        return self.version.protocol

    @property
    def minestom(self) -> MinestomData:
        return self.minestom_of(self.protocol)

    def minestom_of(self, protocol: int) -> MinestomData:
        return _open_jar(self.downloads.maven("net.minestom", "data", MINESTOM_DATA[protocol]))

    @property
    def minestom_is_exact(self) -> bool:
        return self.protocol not in STAND_INS

    def prismarine(self, kind: str) -> Any:
        """A minecraft-data file. For a version that it lacks, that of its newest."""
        root = self.downloads.npm("minecraft-data", MINECRAFT_DATA) / "minecraft-data" / "data"
        paths = json.loads((root / "dataPaths.json").read_bytes())["pc"]
        release = next((name for name in reversed(self.version.names) if name in paths), _NEWEST_PRISMARINE)
        return json.loads((root / paths[release][kind] / f"{kind}.json").read_bytes())


_NEWEST_PRISMARINE = "26.1"
