"""Where a server is."""

from __future__ import annotations

import ipaddress
import re
from dataclasses import dataclass

from hodman_protocol.errors import UsageError

DEFAULT_PORT = 25565

_HOST_AND_PORT = re.compile(r"(?:\[(?P<bracketed>[^\]]*)\]|(?P<host>[^:]*))(?::(?P<port>[^:]*))?")
_HOST_NAME = re.compile(r"(?=.{1,253}$)(?:[\w-]{1,63}\.)*[\w-]{1,63}\.?")


@dataclass(frozen=True, slots=True)
class Address:
    host: str
    port: int = DEFAULT_PORT

    @classmethod
    def parse(cls, text: str) -> Address:
        """Read `host`, `host:port`, an IPv6 address, or `[IPv6]:port`."""
        text = text.strip()
        if _is_ipv6(text):
            return cls(text)
        match = _HOST_AND_PORT.fullmatch(text)
        host = match and (match["bracketed"] or match["host"])
        if not (match and host and (_is_ipv6(host) if match["bracketed"] else _is_host_name(host))):
            raise UsageError(f"{text[:80]!r} is not a server's address: give HOST or HOST:PORT.")
        port = match["port"]
        if port is None:
            return cls(host)
        if not (port.isascii() and port.isdigit() and len(port) <= 5 and 0 < int(port) < 65536):
            raise UsageError(f"{port[:20]!r} is not a port: give a number from 1 to 65535.")
        return cls(host, int(port))

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def _is_host_name(text: str) -> bool:
    try:
        return bool(_HOST_NAME.fullmatch(text.encode("idna").decode()))
    except UnicodeError:
        return False


def _is_ipv6(text: str) -> bool:
    try:
        ipaddress.IPv6Address(text)
    except ValueError:
        return False
    return True
