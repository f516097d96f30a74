import os
import subprocess
import sys

import pytest

READER = """
import queue, threading
from hodman_features.cli import terminal

lines = queue.Queue()
threading.Thread(target=terminal._read_lines, args=(lines.put,), daemon=True).start()
"""

SLEEPER = """
import time, types
from hodman_features.cli import terminal

def sleep(_):
    print("still running", flush=True)
    time.sleep(0.05)

terminal.time = types.SimpleNamespace(sleep=sleep)
"""

# What a shell does for `&`, and then for `fg`.
IN_THE_BACKGROUND = """
import fcntl, os, pty, signal, subprocess, sys, termios

keyboard, console = pty.openpty()
fcntl.ioctl(console, termios.TIOCSCTTY, 0)
job = subprocess.Popen(sys.argv[1:], stdin=console, stdout=-1, process_group=0, text=True)
signal.signal(signal.SIGALRM, lambda *_: job.kill())
signal.alarm(30)
print(job.stdout.readline().strip())
os.tcsetpgrp(console, job.pid)
os.write(keyboard, b"status\\n")
print(job.stdout.read().split()[-1])
"""


def test_python_exits_cleanly_while_the_input_is_still_open():
    program = f"{READER}\nprint(lines.get())"
    with subprocess.Popen([sys.executable, "-c", program], stdin=-1, stdout=-1) as child:
        child.stdin.write(b"status\r\n")
        child.stdin.flush()

        assert child.wait(60) == 0
        assert child.stdout.read().split() == [b"status"]


@pytest.mark.skipif(os.name != "posix", reason="needs job control")
def test_a_background_job_goes_on_running_and_reads_its_terminal_once_it_may():
    job = [sys.executable, "-c", f"{SLEEPER}{READER}print(lines.get())"]
    shell = subprocess.run(
        [sys.executable, "-c", IN_THE_BACKGROUND, *job],
        start_new_session=True,
        capture_output=True,
        timeout=60,
    )

    assert shell.stdout.splitlines() == [b"still running", b"status"], shell.stderr
