"""The addresses in the settings. They hold secrets, so each is only ever named by its number and kind."""

from __future__ import annotations

import logging
import threading
from concurrent.futures import Future
from typing import Any

from hodman_protocol.errors import UsageError

# These quote the addresses that they could not reach.
_TALKATIVE_LOGGERS = ("apprise", "urllib3", "requests")


class Service:
    """Raises UsageError for an address that cannot be used."""

    def __init__(self, number: int, url: str) -> None:
        self._apprise = _new_apprise()
        if not self._apprise.add(url.strip()):
            raise UsageError(f"Address {number} of notify.urls is not one that Apprise can use.")
        self.name = f"address {number} ({self._apprise[0].service_name})"

    def send(self, title: str, text: str) -> Future[bool]:
        """On a thread that the program does not wait for at its exit, unlike those of a pool."""
        outcome: Future[bool] = Future()

        def post() -> None:
            is_sent = False
            try:
                is_sent = bool(self._apprise.notify(text, title, body_format="text"))
            finally:
                outcome.set_result(is_sent)

        threading.Thread(target=post, name="notify", daemon=True).start()
        return outcome


def _new_apprise() -> Any:
    for logger in map(logging.getLogger, _TALKATIVE_LOGGERS):
        logger.propagate, logger.handlers = False, [logging.NullHandler()]
    try:
        import apprise
    except ImportError:
        raise UsageError(
            "Notifications need Apprise. In hodman's folder, install it again with: pip install '.[notify]'"
        ) from None
    # With a time limit of its own it would send from a pool, which holds up the exit. Sockets still time out.
    asset = apprise.AppriseAsset(async_mode=False, service_timeout=0, app_id="hodman", app_desc="hodman")
    return apprise.Apprise(asset=asset)
