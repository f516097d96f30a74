"""Our own `hodman` command, run as a user runs it."""

import json
import os
import re
import signal
import sys
from pathlib import Path

from tests.live.rigs.process import Process, wait_until
from tests.live.rigs.tools import RigError

HODMAN = (sys.executable, "-c", "from hodman_features.cli.main import main; main()")


class Command(Process):
    """`lines` and `log` hold both output streams. `stdout` holds the one."""

    def __init__(self, *arguments, home, program=HODMAN, environment=None):
        self.home = Path(home)
        self.home.mkdir(parents=True, exist_ok=True)
        self.stdout = ""
        self._read = 0
        variables = {"HODMAN_HOME": str(home), "PYTHONUNBUFFERED": "1", "PYTHONUTF8": "1", "COLUMNS": "200"}
        super().__init__([*program, *map(str, arguments)], env=os.environ | variables | (environment or {}))

    def wait_for_line(self, pattern, *, timeout=30):
        """The first line after the last one waited for in which the regular expression is found."""

        def search():
            ended = not any(reader.is_alive() for reader in self._readers)
            for line in self.lines[self._read :]:
                self._read += 1
                if re.search(pattern, line):
                    return [line]
            if ended:
                raise RigError(f"It ended without printing {pattern!r}:\n{self.log[-4000:]}")
            return None

        return wait_until(search, timeout=timeout, what=lambda: f"{pattern!r}, after:\n{self.log[-4000:]}")[0]

    def report(self, timeout=60):
        """Wait for the end, and parse what `--json` printed."""
        status = self.wait(timeout)
        try:
            return json.loads(self.stdout)
        except ValueError:
            raise RigError(f"No report, and exit status {status}:\n{self.log[-4000:]}") from None

    def interrupt(self):
        """Press Ctrl-C. Not on Windows."""
        self._child.send_signal(signal.SIGINT)

    def kill(self):
        self.close()

    def _read_output(self, stream):
        with stream:
            for line in stream:
                self.stdout += line
                self.lines.append(line.rstrip("\n"))
