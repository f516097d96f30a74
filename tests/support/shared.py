"""Other people's schematics and packets, which lie beside the checkout and are never part of it."""

import os
from pathlib import Path

import pytest

SHARED = Path(os.environ.get("HODMAN_SAMPLES", Path(__file__).resolve().parents[3] / "shared"))


def shared_path(*parts):
    path = SHARED.joinpath(*parts)
    if not path.exists():
        pytest.skip(f"the sample {'/'.join(parts)} is not beside the checkout", allow_module_level=True)
    return path
