"""Where the account services are."""

from __future__ import annotations

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from hodman_protocol.errors import UsageError
from hodman_protocol.hosts import is_this_computer


@dataclass(frozen=True, kw_only=True)
class Endpoints:
    """Microsoft's and Mojang's addresses. No setting changes them, so no setting can divert their tokens."""

    oauth: str = "https://login.microsoftonline.com/consumers/oauth2/v2.0"
    xbox_user: str = "https://user.auth.xboxlive.com"
    xbox_security: str = "https://xsts.auth.xboxlive.com"
    game: str = "https://api.minecraftservices.com"
    session: str = "https://sessionserver.mojang.com"


def checked_service_url(url: str) -> str:
    """An authlib-injector style service's root, in one spelling. Passwords go there, so it must use TLS."""
    url = url.strip()
    try:
        parts = urlsplit(url if "://" in url else f"https://{url}")
        is_plain = bool(parts.hostname) and parts.port != 0 and re.fullmatch(r"[!-~]+", url)
    except ValueError:
        is_plain = False
    # The text is not repeated, since it may hold a password.
    if not is_plain or "@" in parts.netloc or parts.query or parts.fragment:
        raise UsageError("The service URL is not valid. Write it like https://example.org/api/yggdrasil.")
    if parts.scheme != "https" and not (parts.scheme == "http" and is_this_computer(parts.hostname or "")):
        raise UsageError("The service URL must start with https://, unless the service is on this computer.")
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/')}"
