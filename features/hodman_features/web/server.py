"""HTTP: admits a request, makes it wait its turn, and writes its answer."""

from __future__ import annotations

import gzip
from collections import deque
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any, TypeAlias, cast

import msgspec
from twisted.protocols.policies import WrappingFactory
from twisted.web import http

from hodman import HodmanError
from hodman.runtime import Phase, Runtime, Scope
from hodman_features.web.door import Door

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}

MOST_CONNECTIONS = 64
# A page that opens asks for some twenty things at once. After that, this many are answered a tick.
BURST, A_TICK = 30, 2
# A long answer uses up more turns.
_BYTES_A_TURN = 32768
_IDLE_SECONDS = 30
_WORTH_PACKING = 2048
_LONGEST_FORM = 8192
_NO_TOKEN = "This page needs its link. hodman prints it when it starts with --web."


@dataclass(frozen=True)
class Answer:
    body: bytes
    content_type: str
    status: HTTPStatus = HTTPStatus.OK
    headers: Mapping[str, str | bytes] = field(default_factory=dict)

    @classmethod
    def json(cls, value: object) -> Answer:
        return cls(msgspec.json.encode(value), "application/json")

    @classmethod
    def refusal(cls, status: HTTPStatus, why: str) -> Answer:
        return cls(why.encode(errors="replace"), "text/plain; charset=utf-8", status)


# A handler that gives no answer has taken the request over.
Handler: TypeAlias = Callable[["Request"], Awaitable[Answer | None]]


class Request(http.Request):
    _is_turned_away = False

    def word(self, name: str) -> str:
        """From the query."""
        values: list[bytes] = (self.args or {}).get(name.encode(), [b""])
        return values[0].decode(errors="replace")

    def number(self, name: str) -> int:
        return msgspec.convert(self.word(name) or "0", int, strict=False)

    def form(self, kind: type[Any]) -> Any:
        assert self.content is not None
        return msgspec.json.decode(self.content.read(_LONGEST_FORM), type=kind)

    def header(self, name: str) -> str | None:
        value = self.getHeader(name.encode())
        return None if value is None else value.decode("latin-1")

    def gotLength(self, length: int | None) -> None:  # noqa: N802
        """Twisted takes in a whole body before it shows the request, so one is judged by its headers."""
        super().gotLength(length)  # type: ignore[no-untyped-call]
        # Or Twisted would parse it as a form.
        self.requestHeaders.removeHeader(b"Content-Type")
        if length != 0 and (refusal := self._server.refusal_of_body(self, length)):
            self._is_turned_away = True
            head = f"HTTP/1.1 {refusal.status:d} {refusal.status.phrase}\r\nContent-Type: text/plain\r\n"
            head += f"Content-Length: {len(refusal.body)}\r\nConnection: close\r\n\r\n"
            self.channel.write(head.encode() + refusal.body)
            self.channel.loseConnection()

    def process(self) -> None:
        if not self._is_turned_away:
            self._server.line_up(self)

    def begin(self, content_type: str) -> None:
        for name, value in {**HEADERS, "Content-Type": content_type}.items():
            self.setHeader(name, value)

    def answer(self, answer: Answer) -> None:
        body = answer.body
        self.setResponseCode(answer.status)
        self.begin(answer.content_type)
        for name, value in answer.headers.items():
            self.setHeader(name, value)
        is_worth_packing = len(body) > _WORTH_PACKING and answer.content_type != "image/png"
        if is_worth_packing and "gzip" in (self.header("Accept-Encoding") or ""):
            body = gzip.compress(body, 1)
            self.setHeader("Content-Encoding", "gzip")
        self.setHeader("Content-Length", str(len(body)))
        self.write(body)
        self.finish()

    @property
    def _server(self) -> Server:
        return cast(Server, self.channel.factory)


class Server(http.HTTPFactory):
    """`routes` go by method and path, as in "GET /". `check_size` refuses a body by raising HodmanError."""

    noisy = False

    def __init__(
        self,
        runtime: Runtime,
        scope: Scope,
        door: Door,
        routes: Mapping[str, Handler],
        check_size: Callable[[int], object],
    ) -> None:
        super().__init__(timeout=_IDLE_SECONDS, reactor=runtime.clock)
        self._runtime, self._scope, self._door = runtime, scope, door
        self._routes, self._check_size = routes, check_size
        # It holds one request of each connection at most, as Twisted reads no further until that is answered.
        self._line: deque[Request] = deque()
        self._turns = BURST
        scope.on_close(runtime.every_tick(Phase.WORK, self._take_turns))

    def buildProtocol(self, addr: Any) -> Any:
        channel: Any = super().buildProtocol(addr)
        channel.requestFactory = Request
        return channel

    def log(self, request: http.Request) -> None:
        """Nothing is logged, as the first request holds the token."""

    def refusal_of_body(self, request: Request, length: int | None) -> Answer | None:
        if refusal := self._refusal(request):
            return refusal
        if length is None:
            return Answer.refusal(HTTPStatus.LENGTH_REQUIRED, "Say how long the file is.")
        try:
            self._check_size(length)
        except HodmanError as error:
            return Answer.refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, str(error))
        return None

    def line_up(self, request: Request) -> None:
        if self._turns > 0 and not self._line:
            self._serve(request)
        else:
            self._line.append(request)
            request.notifyFinish().addErrback(lambda _: self._forget(request))

    def _forget(self, request: Request) -> None:
        if request in self._line:
            self._line.remove(request)

    def _take_turns(self) -> None:
        self._turns = min(self._turns + A_TICK, BURST)
        while self._line and self._turns > 0:
            self._serve(self._line.popleft())

    def _serve(self, request: Request) -> None:
        self._turns -= 1
        is_over = request.notifyFinish()
        fiber = self._scope.spawn(self._answer(request))
        is_over.addErrback(lambda _: fiber.cancel())

    async def _answer(self, request: Request) -> None:
        route = f"{request.method.decode('latin-1')} {request.path.decode('latin-1')}"
        try:
            answer = await self._answer_to(request, route)
        except HodmanError as error:
            answer = Answer.refusal(HTTPStatus.CONFLICT, str(error))
        except (msgspec.MsgspecError, UnicodeDecodeError) as error:
            answer = Answer.refusal(HTTPStatus.BAD_REQUEST, f"I don't understand this request: {error}.")
        except Exception as error:
            self._runtime.faults.report("The page", error)
            answer = Answer.refusal(HTTPStatus.INTERNAL_SERVER_ERROR, "That failed. My terminal says why.")
        if answer is not None:
            self._turns -= len(answer.body) // _BYTES_A_TURN
            request.answer(answer)

    async def _answer_to(self, request: Request, route: str) -> Answer | None:
        is_front_page, door = route == "GET /", self._door
        is_invited = is_front_page and door.opens_to(request.word("token").encode())
        if is_invited and not door.why_foreign(request.header, is_front_page=True):
            cookie = door.cookie(is_secure=request.header("X-Forwarded-Proto") == "https")
            return Answer(b"", "text/plain", HTTPStatus.SEE_OTHER, {"Location": "/", "Set-Cookie": cookie})
        if refusal := self._refusal(request, is_front_page=is_front_page):
            return refusal
        if route not in self._routes:
            return Answer.refusal(HTTPStatus.NOT_FOUND, "There is no such page.")
        return await self._routes[route](request)

    def _refusal(self, request: Request, *, is_front_page: bool = False) -> Answer | None:
        door = self._door
        why = door.why_foreign(request.header, is_front_page=is_front_page)
        if why is None and not door.opens_to(request.getCookie(door.cookie_name)):
            why = _NO_TOKEN
        return None if why is None else Answer.refusal(HTTPStatus.FORBIDDEN, why)


class Connections(WrappingFactory):
    """Keeps their number down, and ends them all when the bot stops."""

    noisy = False

    def buildProtocol(self, addr: Any) -> Any:
        return super().buildProtocol(addr) if len(self.protocols) < MOST_CONNECTIONS else None

    def hang_up(self) -> None:
        for protocol in list(self.protocols):
            protocol.loseConnection()
