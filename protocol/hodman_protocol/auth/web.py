"""JSON over HTTP, bounded in time and size, with failures that never repeat a token."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

import certifi
import msgspec
from OpenSSL import SSL
from service_identity import VerificationError
from treq.client import HTTPClient
from twisted.internet.defer import CancelledError, Deferred
from twisted.internet.error import ConnectingCancelledError, ConnectionRefusedError, DNSLookupError
from twisted.internet.interfaces import IReactorTime
from twisted.internet.protocol import Protocol, connectionDone
from twisted.internet.ssl import Certificate, trustRootFromCertificates
from twisted.python.failure import Failure
from twisted.web.client import Agent, BrowserLikePolicyForHTTPS, ResponseDone
from twisted.web.http import PotentialDataLoss
from twisted.web.http_headers import Headers

from hodman_protocol.errors import JoinError

_TIMEOUT_SECONDS = 20
_MAX_BODY = 1 << 20

_CANCELLED = (CancelledError, ConnectingCancelledError)
_FAULTS = {
    DNSLookupError: "its name was not found",
    ConnectionRefusedError: "it refused the connection",
    SSL.Error: "its certificate could not be verified",
    VerificationError: "its certificate is for another name",
    OverflowError: "its answer is too long",
}

_Shape = TypeVar("_Shape")


class AccountError(JoinError):
    """An account service refused or failed. Trying again later can help only if `is_temporary`."""

    def __init__(self, text: str, *, is_temporary: bool = False) -> None:
        super().__init__(text)
        self.is_temporary = is_temporary


@dataclass(frozen=True)
class Reply:
    host: str
    status: int
    headers: Headers = field(repr=False)
    body: bytes = field(repr=False)

    @property
    def is_success(self) -> bool:
        return 200 <= self.status < 300

    @property
    def refuses_credentials(self) -> bool:
        """By the test of Mojang's own library. A 403 alone may be a gateway's, which has not seen them."""
        return self.status == 401 or self.detail("error") == "ForbiddenOperationException"

    def detail(self, key: str) -> str:
        """One field of an error's body, or "". For comparing, not for showing: it could echo a token."""
        with contextlib.suppress(ValueError, RecursionError):
            return str(msgspec.json.decode(self.body, type=dict[str, Any]).get(key, ""))
        return ""

    def parse(self, shape: type[_Shape]) -> _Shape:
        if not self.is_success:
            raise self.failure()
        try:
            return msgspec.json.decode(self.body, type=shape, strict=False)
        except (ValueError, RecursionError):
            raise self.unreadable() from None

    def unreadable(self) -> AccountError:
        return AccountError(
            f"{self.host} sent an answer that hodman cannot read. Check the network, and try again later.",
            is_temporary=True,
        )

    def failure(self) -> AccountError:
        """The error for a status that the caller has no better words for."""
        if self.status == 429:
            return AccountError(
                f"{self.host} has had too many requests. Wait a few minutes.", is_temporary=True
            )
        if self.status >= 500:
            return AccountError(
                f"{self.host} is out of order (HTTP {self.status}). Try again later.", is_temporary=True
            )
        code = self.detail("error")
        if self.status == 403 and not code:
            return AccountError(
                f"{self.host} refused the request with no reason (HTTP 403), as it does when it has had "
                "too many. Wait a few minutes.",
                is_temporary=True,
            )
        named = f", {code}" if re.fullmatch(r"[A-Za-z_]{1,40}", code) else ""
        return AccountError(
            f"{self.host} refused the request (HTTP {self.status}{named}). "
            "Check the account settings, and sign in again with `hodman login`."
        )


def default_client(reactor: IReactorTime) -> HTTPClient:
    """OpenSSL finds no roots by itself on Windows and macOS, so use certifi's unless told of others."""
    roots = None
    if not {"SSL_CERT_FILE", "SSL_CERT_DIR"} & os.environ.keys():
        pems = re.findall(
            rb"-----BEGIN .+?-----END CERTIFICATE-----", Path(certifi.where()).read_bytes(), re.DOTALL
        )
        roots = trustRootFromCertificates([Certificate.loadPEM(pem) for pem in pems])
    return HTTPClient(Agent(reactor, BrowserLikePolicyForHTTPS(roots)))


class Web:
    """Redirects are not followed, so a token reaches only the address that it was meant for."""

    def __init__(self, clock: IReactorTime, client: HTTPClient | None) -> None:
        self.clock = clock
        self._client = client

    async def get(self, url: str, *, bearer: str = "") -> Reply:
        return await self._request("GET", url, bearer)

    async def post(self, url: str, content: Mapping[str, Any], *, bearer: str = "") -> Reply:
        return await self._request("POST", url, bearer, json=content)

    async def post_form(self, url: str, fields: Mapping[str, str]) -> Reply:
        return await self._request("POST", url, "", data=fields)

    async def _request(self, method: str, url: str, bearer: str, **body: Any) -> Reply:
        host = urlsplit(url).netloc
        headers = {"Accept": "application/json", "User-Agent": "hodman"}
        if bearer:
            headers["Authorization"] = f"Bearer {bearer}"
        exchange = Deferred.fromCoroutine(self._exchange(method, url, headers=headers, **body))
        timer = self.clock.callLater(_TIMEOUT_SECONDS, exchange.cancel)
        try:
            return Reply(host, *await exchange)
        except Exception as error:
            causes = _causes(error)
            if timer.active() and any(isinstance(cause, _CANCELLED) for cause in causes):
                raise CancelledError from None
            reason = _describe(causes) if timer.active() else "it did not answer in time"
            raise AccountError(
                f"Cannot reach {host}: {reason}. Check the network, and try again.", is_temporary=True
            ) from None
        finally:
            if timer.active():
                timer.cancel()

    async def _exchange(self, method: str, url: str, **options: Any) -> tuple[int, Headers, bytes]:
        self._client = self._client or default_client(self.clock)
        response = await self._client.request(method, url, allow_redirects=False, unbuffered=True, **options)
        body = _Body()
        response.deliverBody(body)
        return response.code, response.headers, await body.finished


class _Body(Protocol):
    def __init__(self) -> None:
        self.finished: Deferred[bytes] = Deferred(lambda _: self._abandon(CancelledError()))
        self._received = bytearray()

    def dataReceived(self, data: bytes) -> None:
        if self.finished.called:
            return
        self._received += data
        if len(self._received) > _MAX_BODY:
            self._abandon(OverflowError())

    def connectionLost(self, reason: Failure = connectionDone) -> None:
        if self.finished.called:
            return
        if isinstance(reason.value, ResponseDone | PotentialDataLoss):
            self.finished.callback(bytes(self._received))
        else:
            self.finished.errback(reason)

    def _abandon(self, error: Exception) -> None:
        self.finished.errback(error)
        if self.transport is not None:
            self.transport.loseConnection()


def _causes(error: Exception) -> list[BaseException]:
    """Twisted wraps what went wrong in a request, even a cancellation."""
    return [reason.value for reason in getattr(error, "reasons", ())] or [error]


def _describe(causes: list[BaseException]) -> str:
    """Words of our own, since an error's text can quote the request."""
    known = (words for kind, words in _FAULTS.items() for cause in causes if isinstance(cause, kind))
    return next(known, "the connection failed")
