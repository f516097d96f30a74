"""A bot with its page on a stage, and a browser that speaks HTTP to it in simulated time."""

import http.client
import io
import json
from typing import NamedTuple

from twisted.internet.address import IPv4Address
from twisted.internet.error import ConnectionDone
from twisted.internet.testing import StringTransport
from twisted.python.failure import Failure

from hodman_features.web import Page
from tests.support.talk import Talk

HOST = "127.0.0.1:8080"


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def text(self):
        return self.body.decode()

    def json(self):
        assert self.status == 200, self.text
        return json.loads(self.body)


class Connection(StringTransport):
    def __init__(self, page):
        super().__init__(lenient=True)
        self.protocol = page.connections.buildProtocol(IPv4Address("TCP", "127.0.0.1", 50000))
        if self.protocol is not None:
            self.protocol.makeConnection(self)

    def send(self, method, path, headers, body=b""):
        lines = [f"{name}: {value}" for name, value in headers.items() if value is not None]
        self.protocol.dataReceived("\r\n".join([f"{method} {path} HTTP/1.1", *lines, "", ""]).encode() + body)

    def makefile(self, _mode):
        return io.BytesIO(self.value())

    def answer(self):
        response = http.client.HTTPResponse(self)
        response.begin()
        return Answer(response.status, response.headers, response.read())

    def events(self):
        return [json.loads(line[6:]) for line in self.value().split(b"\n") if line.startswith(b"data: ")]

    def state(self):
        return {name: part for event in self.events() for name, part in event.items()}

    def messages(self):
        return [message["text"] for event in self.events() for message in event.get("messages", ())]

    def close(self):
        self.protocol.connectionLost(Failure(ConnectionDone()))


class Browsing(Talk):
    def start_bot(self):
        super().start_bot()
        self.page, self.cookie = Page(self.bot), None
        self.cookie = self.request("GET", f"/?token={self.page.token}").headers["Set-Cookie"].split(";")[0]

    def begin(self, method, path, body=b"", **headers):
        """A header's name has underscores for its hyphens, and None leaves it out."""
        usual = {"Host": HOST, "Cookie": self.cookie, "Content-Length": len(body) or None}
        connection = Connection(self.page)
        connection.send(method, path, usual | {k.replace("_", "-"): v for k, v in headers.items()}, body)
        return connection

    def request(self, method, path, body=b"", **headers):
        connection = self.begin(method, path, body, **headers)
        self.until(connection.value, 60)
        connection.close()
        return connection.answer()

    def get(self, path):
        return self.request("GET", path).json()

    def post(self, path, form):
        return self.request("POST", path, json.dumps(form).encode())

    def order(self, *lines, question=None):
        """The reply to the last."""
        return [self.post("/api/command", {"line": line, "question": question}).json() for line in lines][-1]

    def open_stream(self):
        stream = self.begin("GET", "/api/events")
        self.until(stream.events, 5)
        return stream
