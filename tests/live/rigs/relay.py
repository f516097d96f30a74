"""A TCP relay between two loopback ports that adds latency. It runs in threads, not on the reactor."""

import contextlib
import queue
import socket
import threading
import time

HOST = "127.0.0.1"


class Relay:
    """`round_trip` is in seconds, half in each direction, and can be changed while it runs."""

    def __init__(self, port, *, round_trip=0.0):
        self.round_trip = round_trip
        self._target = (HOST, port)
        self._sockets = []
        self._closed = False
        self._listener = socket.create_server((HOST, 0))
        self.port = self._listener.getsockname()[1]
        self.address = f"{HOST}:{self.port}"
        self._accepting = _spawn(self._accept)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def cut(self):
        """Drop the connections that are open. New ones are still taken."""
        while self._sockets:
            end = self._sockets.pop()
            with end, contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def close(self):
        if self._closed:
            return
        self._closed = True
        # Closing a socket does not wake a thread that waits in accept.
        socket.create_connection((HOST, self.port)).close()
        self._accepting.join(5)
        self._listener.close()
        self.cut()

    def _accept(self):
        while True:
            near, _ = self._listener.accept()
            if self._closed:
                near.close()
                return
            try:
                far = socket.create_connection(self._target)
            except OSError:
                near.close()
                continue
            self._sockets += [near, far]
            for source, sink in ((near, far), (far, near)):
                sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                # Bounded, so that a peer that stops reading is felt by the other.
                in_flight = queue.Queue(1024)
                _spawn(self._receive, source, in_flight)
                _spawn(_deliver, in_flight, sink)

    def _receive(self, source, in_flight):
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                in_flight.put((time.monotonic() + self.round_trip / 2, data))
        in_flight.put(None)


def _deliver(in_flight, sink):
    for due, data in iter(in_flight.get, None):
        time.sleep(max(0, due - time.monotonic()))
        with contextlib.suppress(OSError):
            sink.sendall(data)
    with contextlib.suppress(OSError):
        sink.shutdown(socket.SHUT_WR)


def _spawn(function, *arguments):
    thread = threading.Thread(target=function, args=arguments, daemon=True)
    thread.start()
    return thread
