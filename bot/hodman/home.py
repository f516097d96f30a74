"""Where hodman keeps a user's files."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs


@dataclass(frozen=True)
class Home:
    root: Path

    @classmethod
    def locate(cls) -> Home:
        """`HODMAN_HOME`, or else the platform's folder for application data."""
        chosen = os.environ.get("HODMAN_HOME")
        return cls(Path(chosen).expanduser() if chosen else platformdirs.user_data_path("hodman", False))

    @property
    def config_file(self) -> Path:
        return self.root / "hodman.toml"

    @property
    def database(self) -> Path:
        return self.root / "hodman.db"

    @property
    def tokens(self) -> Path:
        return self.root / "tokens.json"

    @property
    def page_token(self) -> Path:
        return self.root / "page-token"

    @property
    def schematics(self) -> Path:
        return self.root / "schematics"

    @property
    def multiblocks(self) -> Path:
        return self.root / "multiblocks"

    @property
    def features(self) -> Path:
        return self.root / "features"

    @property
    def map_art(self) -> Path:
        """What became of the pictures that were loaded in chat."""
        return self.root / "map-art"

    @property
    def job_files(self) -> Path:
        """Copies of the schematics that jobs use, and the locks on those jobs."""
        return self.root / "jobs"
