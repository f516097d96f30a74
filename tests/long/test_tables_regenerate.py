"""Needs npm and Maven, and downloads the game data on its first run."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from hodman_protocol.versions import SUPPORTED

PROTOCOL = Path(__file__).resolve().parents[2] / "protocol"


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.skipif(not (shutil.which("npm") and shutil.which("mvn")), reason="needs npm and Maven")
def test_the_committed_tables_are_what_the_generator_makes(tmp_path):
    subprocess.run(
        [sys.executable, PROTOCOL / "tools" / "generate_tables.py", "--output", tmp_path], check=True
    )
    for version in SUPPORTED:
        name = f"{version.protocol}.zip"
        made, committed = members(tmp_path / name), members(PROTOCOL / "hodman_protocol" / "data" / name)
        assert [kind for kind in made | committed if made.get(kind) != committed.get(kind)] == [], version
