"""Child processes: their output, their end, and the line-JSON channel to a rig."""

import contextlib
import itertools
import json
import subprocess
import threading
import time
from concurrent.futures import Future

from tests.live.rigs.tools import RigError


def wait_until(condition, *, timeout=30, what="the condition"):
    """Poll until `condition()` is true, and return its value. `what` may be a function."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise RigError(f"Waited {timeout} s in vain for {what() if callable(what) else what}")
        time.sleep(0.05)
    return value


class Process:
    """A child whose output is collected as it comes. Leaving `with` ends it."""

    def __init__(self, command, **popen_options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        self._child = subprocess.Popen(command, encoding="utf-8", errors="replace", **pipes, **popen_options)
        self.pid = self._child.pid
        self.lines = []
        self._readers = [
            threading.Thread(target=read, args=(stream,), daemon=True)
            for read, stream in (
                (self._read_output, self._child.stdout),
                (self._read_log, self._child.stderr),
            )
        ]
        for reader in self._readers:
            reader.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    @property
    def running(self):
        return self._child.poll() is None

    @property
    def log(self):
        return "\n".join(self.lines)

    def type(self, line):
        try:
            self._child.stdin.write(line + "\n")
            self._child.stdin.flush()
        except (OSError, ValueError):
            raise RigError(f"The process has ended:\n{self.log[-4000:]}") from None

    def wait(self, timeout=60):
        """Wait for the end, and return the exit status."""
        try:
            status = self._child.wait(timeout)
        except subprocess.TimeoutExpired:
            raise RigError(f"Still running after {timeout} s:\n{self.log[-4000:]}") from None
        for reader in self._readers:
            reader.join(5)
        return status

    def close(self):
        """End it at once, as a power cut would."""
        self._child.kill()
        self.wait()
        with contextlib.suppress(OSError):
            self._child.stdin.close()

    def _read_log(self, stream):
        with stream:
            for line in stream:
                self.lines.append(line.rstrip("\n"))

    def _read_output(self, stream):
        raise NotImplementedError


class Rig(Process):
    """A child that answers requests, from any thread. It also ends by itself when this process dies."""

    def __init__(self, command, **popen_options):
        self._ids = itertools.count()
        self._pending = {}
        self._sending = threading.Lock()
        super().__init__(command, **popen_options)
        try:
            self.started = self.call("start", timeout=120)
        except BaseException:
            self.close()
            raise

    def call(self, call, *, timeout=60, **arguments):
        with self._sending:
            number = next(self._ids)
            pending = self._pending[number] = Future()
            self.type(json.dumps({"id": number, "call": call, **arguments}))
        try:
            reply = pending.result(timeout)
        except TimeoutError:
            reply = {"error": f"no answer in {timeout} s\n{self.log[-4000:]}"}
        if "error" in reply:
            raise RigError(f"{call}: {reply['error']}")
        return reply["result"]

    def _read_output(self, stream):
        with stream:
            for line in stream:
                if line.startswith("{"):
                    reply = json.loads(line)
                    self._pending.pop(reply["id"]).set_result(reply)
                else:
                    self.lines.append(line.rstrip("\n"))
        self._readers[1].join(5)
        while self._pending:
            self._pending.popitem()[1].set_result({"error": f"the process has ended\n{self.log[-4000:]}"})
