import subprocess
import sys

import pytest


def test_a_minute_of_fuzzing_finds_nothing(tmp_path):
    pytest.importorskip("atheris")
    command = [
        sys.executable,
        "-m",
        "tests.long.protocol.fuzz_protocol",
        tmp_path,
        "-max_total_time=60",
        "-seed=1",
    ]
    finished = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert finished.returncode == 0, finished.stderr[-3000:] + finished.stdout[-3000:]
