"""Server-sent events. A browser is sent what has changed, and nothing while it does not keep up."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from http import HTTPStatus
from typing import cast

import msgspec
from twisted.internet.interfaces import IPushProducer, ITCPTransport
from zope.interface import implementer

from hodman.runtime import Runtime
from hodman_features.web.messages import Messages
from hodman_features.web.server import Answer, Request

MOST_STREAMS = 16
_EVERY_SECONDS = 0.5
# By which a page knows a quiet bot from a dead connection.
_BEAT_SECONDS = 5.0
_STALLED_SECONDS = 60.0


class Streams:
    """`describe` gives the state in named parts. It is asked once for all, and only while a page is open."""

    def __init__(
        self, runtime: Runtime, describe: Callable[[], Mapping[str, object]], messages: Messages
    ) -> None:
        self._runtime, self._describe, self._messages = runtime, describe, messages
        self._streams: list[_Stream] = []

    async def open(self, request: Request) -> Answer | None:
        if len(self._streams) >= MOST_STREAMS:
            return Answer.refusal(HTTPStatus.SERVICE_UNAVAILABLE, "Too many pages are open. Close one.")
        stream = _Stream(request, self._runtime.now)
        self._streams.append(stream)
        request.notifyFinish().addBoth(lambda _: self._streams.remove(stream))
        request.begin("text/event-stream")
        # Or a tunnel that is built on nginx would hold the events back.
        request.setHeader("X-Accel-Buffering", "no")
        request.registerProducer(stream, True)
        self.push()
        return None

    async def run(self) -> None:
        while True:
            await self._runtime.sleep(_EVERY_SECONDS)
            self._runtime.faults.guard(self.push)

    def close(self) -> None:
        """A browser drops the last event of a stream that is merely cut."""
        for stream in list(self._streams):
            stream.end()

    def push(self) -> None:
        if not self._streams:
            return
        parts = {name: msgspec.json.encode(part) for name, part in self._describe().items()}
        for stream in list(self._streams):
            stream.send(parts, self._messages, self._runtime.now)


@implementer(IPushProducer)
class _Stream:
    def __init__(self, request: Request, now: float) -> None:
        self._request = request
        self._sent: Mapping[str, bytes] = {}
        self._last_message = 0
        self._sent_at = now
        self._is_paused = False

    def send(self, parts: Mapping[str, bytes], messages: Messages, now: float) -> None:
        if self._is_paused:
            if now - self._sent_at > _STALLED_SECONDS:
                cast(ITCPTransport, self._request.transport).abortConnection()
            return
        news: dict[str, object] = {
            name: msgspec.Raw(part) for name, part in parts.items() if self._sent.get(name) != part
        }
        if unseen := messages.since(self._last_message):
            news["messages"], self._last_message = unseen, unseen[-1].id
        if news or now - self._sent_at >= _BEAT_SECONDS:
            self._sent, self._sent_at = parts, now
            self._request.write(b"data: " + msgspec.json.encode(news) + b"\n\n")

    def end(self) -> None:
        self._request.unregisterProducer()
        self._request.finish()

    def pauseProducing(self) -> None:
        self._is_paused = True

    def resumeProducing(self) -> None:
        self._is_paused = False

    def stopProducing(self) -> None:
        self._is_paused = True
