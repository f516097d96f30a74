import gc
import logging
import signal

import pytest
from twisted.logger import LogLevel, eventAsText, globalLogPublisher


class LoggedErrors(logging.Handler):
    """Errors from Twisted's log and Python's. A test that expects some calls `take`."""

    def __init__(self):
        super().__init__(logging.ERROR)
        self._texts = []

    def emit(self, record):
        self._texts.append(self.format(record))

    def observe(self, event):
        if event.get("isError") or event.get("log_level") in (LogLevel.error, LogLevel.critical):
            self._texts.append(eventAsText(event))

    def take(self):
        texts, self._texts = self._texts, []
        return texts


@pytest.fixture(autouse=True)
def logged_errors():
    # pytest-twisted passes a test whose Deferreds or timers failed unseen.
    errors = LoggedErrors()
    globalLogPublisher.addObserver(errors.observe)
    logging.getLogger().addHandler(errors)
    yield errors
    # A dropped Deferred logs its failure when it is collected.
    gc.collect(1)
    globalLogPublisher.removeObserver(errors.observe)
    logging.getLogger().removeHandler(errors)
    if unexpected := errors.take():
        pytest.fail("Errors were logged:\n" + "\n".join(unexpected[:5]), pytrace=False)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    folder = tmp_path / "home"
    monkeypatch.setenv("HODMAN_HOME", str(folder))
    return folder


def pytest_sessionstart():
    # A background shell ignores Ctrl-C, and the programs that tests interrupt would inherit that.
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)
