"""Who may use the page: whoever has the token, from the page itself."""

from __future__ import annotations

import hashlib
import hmac
import re
import secrets
from collections.abc import Callable, Iterable
from pathlib import Path

from hodman_protocol.errors import UsageError
from hodman_protocol.hosts import is_this_computer

_TOKEN = re.compile(rb"[\w-]{43}")
_HOST = re.compile(r"\[([\da-f:]+)\](?::\d+)?|([\w.-]+)(?::\d+)?", re.ASCII)
_YEAR_SECONDS = 365 * 24 * 3600


def token_in(path: Path) -> str:
    """It is kept, so that a link or an open page outlasts a restart."""
    try:
        if not (path.exists() and _TOKEN.fullmatch(path.read_bytes().strip())):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)
            path.touch(0o600)
            path.write_text(secrets.token_urlsafe(32), "ascii")
        return path.read_text("ascii").strip()
    except OSError as error:
        raise UsageError(f"Cannot keep the page's token in {path}: {error.strerror}.") from None


class Door:
    """`hosts` are the names, besides this computer's own, by which the page may be reached."""

    def __init__(self, token: str, hosts: Iterable[str]) -> None:
        self._token = token.encode()
        self._hosts = {host.lower() for host in hosts}
        # A browser shares its cookies among all ports, and so among all the bots on this computer.
        self.cookie_name = f"hodman-{hashlib.sha256(self._token).hexdigest()[:8]}".encode()

    def opens_to(self, token: bytes | None) -> bool:
        return hmac.compare_digest(token or b"", self._token)

    def cookie(self, *, is_secure: bool) -> bytes:
        # Strict would keep it from the first visit, where that follows a link in another site.
        rules = f"; Path=/; Max-Age={_YEAR_SECONDS}; HttpOnly; SameSite=Lax" + "; Secure" * is_secure
        return self.cookie_name + b"=" + self._token + rules.encode()

    def why_foreign(self, header: Callable[[str], str | None], *, is_front_page: bool = False) -> str | None:
        """Another site may name this computer as its own, or have the browser ask on its behalf."""
        host, origin = (header("Host") or "").lower(), header("Origin")
        name = _name_in(host)
        if not (name in self._hosts or is_this_computer(name)):
            return "The page does not go by this name. For a tunnel, add it to hosts under [web]."
        if origin is not None:
            scheme, _, source = origin.lower().partition("://")
            # Some tunnels put their target in place of the host that the browser named.
            is_tunnel = scheme == "https" and source in self._hosts
            if not (is_tunnel or (scheme in ("http", "https") and source == host)):
                return "This request came from another site."
        is_visit = is_front_page and header("Sec-Fetch-Dest") == "document"
        if header("Sec-Fetch-Site") not in (None, "same-origin", "none") and not is_visit:
            return "This request came from another site."
        return None


def _name_in(host: str) -> str:
    found = _HOST.fullmatch(host)
    return (found[1] or found[2]) if found else ""
