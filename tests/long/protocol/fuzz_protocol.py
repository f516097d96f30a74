"""Coverage-guided fuzzing of NBT, framing, the codec, the adapters and both roles of a connection.

    python -m tests.long.protocol.fuzz_protocol CORPUS_FOLDER -max_total_time=300

HODMAN_FUZZ_ONLY=nbt,framing spends the time on those parsers. The sample packets, where they are to be had,
are starting points too. Keep what it finds in tests/protocol/test_fuzzer_finds.py.
"""

import logging
import os
import sys
from contextlib import suppress
from pathlib import Path

import atheris
import pytest
from atheris.instrument_bytecode import patch_code

with atheris.instrument_imports(include=["hodman_protocol"]):
    from hodman_protocol.wire import schema
    from tests.support import protocol_fuzzing

ONLY = [f"check_{name}" for name in os.environ.get("HODMAN_FUZZ_ONLY", "").split(",") if name]


def run_instrumented(code, namespace):
    """The codec's readers are generated, so no import hook sees them."""
    exec(patch_code(code, trace_dataflow=True), namespace)


def is_chosen(data):
    checks = protocol_fuzzing.CHECKS
    return not ONLY or (data and checks[data[0] % len(checks)].__name__ in ONLY)


def check(data):
    if is_chosen(data):
        protocol_fuzzing.check(data)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    corpus = Path(sys.argv[1])
    corpus.mkdir(parents=True, exist_ok=True)
    seeds = list(protocol_fuzzing.seeds())
    with suppress(pytest.skip.Exception):
        seeds += protocol_fuzzing.captured_seeds()
    for number, seed in enumerate(filter(is_chosen, seeds)):
        (corpus / f"seed-{number}").write_bytes(seed)
    options = ["-max_len=2000", "-timeout=10", "-rss_limit_mb=1500", f"-artifact_prefix={corpus}/"]
    schema.exec = run_instrumented
    atheris.Setup([sys.argv[0], *options, *sys.argv[1:]], check)
    atheris.Fuzz()
