"""Coverage-guided fuzzing of the readers of schematics, with their contents and entities, or of saves.

    pip install atheris
    python -m tests.long.fuzz_files schematics|saves CORPUS_FOLDER -max_total_time=300

The small sample schematics, where they are to be had, are starting points too.
Keep what it finds as a test in tests/features/schematics or tests/features/saves.
"""

import gzip
import random
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris
import pytest

with atheris.instrument_imports(
    include=["hodman_features.schematics", "hodman_features.saves", "hodman_protocol.wire.nbt"]
):
    from tests.support import file_fuzzing as fuzzing

from tests.support.schematic_files import encode
from tests.support.shared import shared_path

LONGEST = 12_000


def schematics():
    for root in fuzzing.schematic_roots():
        yield from (encode(root), encode(root, zipped=False))
    with suppress(pytest.skip.Exception):
        for sample in shared_path("schematics").glob("*.*"):
            with suppress(gzip.BadGzipFile, EOFError):
                if len(data := gzip.decompress(sample.read_bytes())) < LONGEST:
                    yield data


def spoilt_schematic(chance):
    return encode(fuzzing.spoil(chance.choice(fuzzing.schematic_roots()), chance), zipped=False)


def regions():
    return (fuzzing.region_of(encode(fuzzing.chunk_root(), zipped=False), method) for method in (1, 2, 3, 4))


def spoilt_region(chance):
    return fuzzing.region_of(encode(fuzzing.spoil(fuzzing.chunk_root(), chance), zipped=False))


# With how many bytes at the start are left alone most of the time: a region's table is nearly all zeros.
TARGETS = {
    "schematics": (schematics, spoilt_schematic, fuzzing.check_schematic, 0),
    "saves": (regions, spoilt_region, fuzzing.check_region, 8192),
}


def main():
    (samples, spoilt, check, header), corpus = TARGETS[sys.argv.pop(1)], Path(sys.argv[1])

    def mutate(data, max_size, seed):
        """Changed bytes seldom stay NBT, so some mutations change whole values instead."""
        chance = random.Random(seed)
        if chance.random() < 0.4:
            return spoilt(chance)[:max_size]
        kept = header * (len(data) > header and max_size > header and chance.random() < 0.9)
        return data[:kept] + atheris.Mutate(data[kept:], max_size - kept)

    corpus.mkdir(parents=True, exist_ok=True)
    for number, data in enumerate(samples()):
        (corpus / f"sample-{number}").write_bytes(data)
    with tempfile.TemporaryDirectory() as scratch:
        options = [f"-artifact_prefix={corpus}/", "-timeout=60"]
        atheris.Setup([*sys.argv, *options], lambda data: check(data, Path(scratch)), custom_mutator=mutate)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
