"""Coverage-guided fuzzing of NBT, framing, the codec, the adapters and both roles of a connection.

    python -m tests.long.protocol.fuzz_protocol CORPUS_FOLDER -max_total_time=300

Keep what it finds in tests/protocol/test_fuzzer_finds.py.
"""

import logging
import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["hodman_protocol"]):
    from tests.support import protocol_fuzzing

if __name__ == "__main__":
    logging.disable(logging.WARNING)
    corpus = Path(sys.argv[1])
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(protocol_fuzzing.seeds()):
        (corpus / f"seed-{number}").write_bytes(seed)
    options = ["-max_len=2000", "-timeout=10", "-rss_limit_mb=1500", f"-artifact_prefix={corpus}/"]
    atheris.Setup([sys.argv[0], *options, *sys.argv[1:]], protocol_fuzzing.check)
    atheris.Fuzz()
