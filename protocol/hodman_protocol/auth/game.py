"""What a game token is good for: the profile, the chat certificate and joining a server."""

from __future__ import annotations

import base64
import re
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated
from urllib.parse import urlencode
from uuid import UUID

import msgspec
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from hodman_protocol.auth.endpoints import Endpoints
from hodman_protocol.auth.store import Certificate, Credentials, Secret
from hodman_protocol.auth.web import AccountError, Web
from hodman_protocol.identity import ChatKeys

_JOIN_ERRORS = {
    "InsufficientPrivilegesException": (
        "Multiplayer is switched off for this account. Allow it in the privacy settings at xbox.com."
    ),
    **dict.fromkeys(
        ("UserBannedException", "multiplayer.access.banned"),
        "This account is banned from multiplayer. See help.minecraft.net, or use another.",
    ),
    "FORCED_USERNAME_CHANGE": "This account may not play until it has its name changed at minecraft.net.",
}
# The protocol has room for a signature of exactly this size.
_KEY_BITS = 2048


class StaleToken(AccountError):
    """The service no longer accepts the game token."""


class GameProfile(msgspec.Struct, frozen=True):
    id: UUID
    name: Annotated[str, msgspec.Meta(pattern=r"\A[^\x00-\x20\x7f-\x9f]{1,16}\Z")]


class _KeyPair(Secret, frozen=True, rename="camel"):
    private_key: str


class _IssuedCertificate(Secret, frozen=True, rename="camel"):
    key_pair: _KeyPair
    public_key_signature_v2: bytes
    # As text, because msgspec rounds the nanoseconds, which can carry into the milliseconds.
    expires_at: str
    refreshed_after: str


@dataclass(frozen=True)
class GameService:
    web: Web
    api_url: str
    session_url: str

    @classmethod
    def of(cls, web: Web, endpoints: Endpoints, service_url: str) -> GameService:
        if service_url:
            return cls(web, f"{service_url}/minecraftservices", f"{service_url}/sessionserver")
        return cls(web, endpoints.game, endpoints.session)

    async def profile(self, game_token: str) -> GameProfile:
        reply = await self.web.get(f"{self.api_url}/minecraft/profile", bearer=game_token)
        if reply.refuses_credentials:
            raise _stale(reply.host)
        if reply.status == 404:
            raise AccountError(
                f"{reply.host} has no Java Edition player for this account. "
                "If it owns the game, start the launcher once to choose a name."
            )
        return reply.parse(GameProfile)

    async def join(self, credentials: Credentials, server_hash: str) -> None:
        reply = await self.web.post(
            f"{self.session_url}/session/minecraft/join",
            {
                "accessToken": credentials.game_token,
                "selectedProfile": credentials.uuid.hex,
                "serverId": server_hash,
            },
        )
        if reply.detail("error") in _JOIN_ERRORS:
            raise AccountError(_JOIN_ERRORS[reply.detail("error")])
        if reply.refuses_credentials:
            raise _stale(reply.host)
        if not reply.is_success:
            raise reply.failure()

    async def has_joined(self, name: str, server_hash: str) -> GameProfile | None:
        """What a server asks: the player who said that they are joining with this hash, if one did."""
        query = urlencode({"username": name, "serverId": server_hash})
        reply = await self.web.get(f"{self.session_url}/session/minecraft/hasJoined?{query}")
        return None if reply.status == 204 else reply.parse(GameProfile)

    async def certificate(self, credentials: Credentials) -> Certificate | None:
        """None if the service issues none, as many other than Mojang's do not."""
        reply = await self.web.post(f"{self.api_url}/player/certificates", {}, bearer=credentials.game_token)
        if reply.refuses_credentials:
            raise _stale(reply.host)
        if reply.status in (404, 405, 501):
            return None
        issued = reply.parse(_IssuedCertificate)
        try:
            # The PEM label says RSA although the content is PKCS#8, so only the content is read.
            private_key = base64.b64decode(re.sub(r"-----[^-]+-----", "", issued.key_pair.private_key))
            public_key = _load(private_key).public_key()
            expires_ms, refresh_ms = map(_milliseconds, (issued.expires_at, issued.refreshed_after))
        except ValueError:
            raise reply.unreadable() from None
        return Certificate(
            private_key=private_key,
            public_key=public_key.public_bytes(
                serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo
            ),
            signature=issued.public_key_signature_v2,
            expires_ms=expires_ms,
            refresh_ms=refresh_ms,
        )


def keys_of(certificate: Certificate) -> ChatKeys:
    """Raises ValueError if the private key is damaged."""
    key = _load(certificate.private_key)
    return ChatKeys(
        certificate.public_key,
        certificate.signature,
        certificate.expires_ms,
        certificate.refresh_ms,
        lambda content: key.sign(content, padding.PKCS1v15(), hashes.SHA256()),
    )


def _load(private_key: bytes) -> rsa.RSAPrivateKey:
    try:
        key = serialization.load_der_private_key(private_key, None)
    except (TypeError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, rsa.RSAPrivateKey) or key.key_size != _KEY_BITS:
        raise ValueError("not a chat key")
    return key


def _milliseconds(instant: str) -> int:
    """Rounded down as Java does. The service's signature covers the expiry, so it must be exact."""
    moment = datetime.fromisoformat(instant)
    return int(moment.replace(microsecond=0).timestamp()) * 1000 + moment.microsecond // 1000


def _stale(host: str) -> StaleToken:
    return StaleToken(
        f"{host} does not accept the game token. Get a new one, or sign in with `hodman login`."
    )
