"""Coverage-guided fuzzing of the schematic readers: any outcome but a schematic or a refusal is a fault.

    pip install atheris
    python -m tests.long.fuzz_schematics CORPUS_FOLDER -max_total_time=300

The small sample schematics, where they are to be had, are starting points too.
Keep what it finds as a test in tests/features/schematics/test_refusals.py.
"""

import gzip
import random
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris
import nbtlib
import pytest

from tests.support import schematic_files as files
from tests.support.shared import shared_path

with atheris.instrument_imports(include=["hodman_features.schematics", "hodman_protocol.wire.nbt"]):
    from hodman_features.schematics import Limits, SchematicError, read_schematic, transform, write_litematic
    from hodman_features.schematics.report import Report

from hodman_protocol.registry import registry_for
from hodman_protocol.versions import NEWEST

LIMITS = Limits(max_unpacked_bytes=1 << 20, max_cells=4096)
LONGEST = 12_000
SCRATCH = tempfile.TemporaryDirectory()
ODD_VALUES = [
    *(0, 1, -1, 4, 1343, 1631, 65535, 2**31 - 1, nbtlib.Long(-(2**63)), nbtlib.Double("nan")),
    *("", "minecraft:", "[", "a[=]", "²", "null", '{"text":1}', "oak_sign", "skull", "chest", "wooden_door"),
    *([], {}, [{}], [[]], [1, 2, 3], ["a"], {"": {}}, files.xyz((0, 0, 0))),
    *(nbtlib.ByteArray([]), nbtlib.ByteArray([-1] * 8), nbtlib.IntArray([0, 0, 0]), nbtlib.LongArray([-1])),
]


def check(data):
    try:
        schematic = read_schematic(data, limits=LIMITS)
    except SchematicError as error:
        assert str(error).isprintable()
        return
    report = Report.of(transform(schematic, rotation=90, mirror="x"), registry_for(NEWEST))
    assert report.as_json()["blocks"] == schematic.block_count
    report.as_csv().encode()
    copy = Path(SCRATCH.name, "copy")
    write_litematic(schematic, copy)
    assert read_schematic(copy).block_count == schematic.block_count


def slots(value):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(value, dict):
            yield value, key
        if isinstance(item, dict | list):
            yield from slots(item)


def mutate(data, max_size, seed):
    """Changed bytes seldom stay NBT, so some mutations change a value's type instead."""
    rng = random.Random(seed)
    if rng.random() < 0.8:
        return atheris.Mutate(data, max_size)
    root = files.tag(rng.choice(list(files.small_files().values())))
    for _ in range(rng.randint(1, 3)):
        holder, key = rng.choice(list(slots(root)))
        holder[key] = files.tag(rng.choice(ODD_VALUES))
    return files.encode(root, zipped=False)[:max_size]


def main():
    corpus = Path(sys.argv[1])
    corpus.mkdir(parents=True, exist_ok=True)
    for name, root in files.small_files().items():
        (corpus / name).write_bytes(files.encode(root, zipped=False))
        (corpus / f"{name}.gz").write_bytes(files.encode(root))
    with suppress(pytest.skip.Exception):
        for sample in shared_path("schematics").glob("*.*"):
            with suppress(gzip.BadGzipFile, EOFError):
                if len(data := gzip.decompress(sample.read_bytes())) < LONGEST:
                    (corpus / sample.name).write_bytes(data)
    atheris.Setup([*sys.argv, f"-artifact_prefix={corpus}/", "-timeout=60"], check, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
