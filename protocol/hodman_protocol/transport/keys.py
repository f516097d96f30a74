"""The RSA exchange that starts encryption, on quarry's helpers. Offline servers never load this."""

from __future__ import annotations

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPublicKey
from quarry.net import crypto

from hodman_protocol.errors import ProtocolError

_SECRET_BYTES = 16


class ClientKeys:
    """A fresh secret, sealed for one server."""

    def __init__(self, server_id: str, public_key: bytes, token: bytes) -> None:
        self.secret: bytes = crypto.make_shared_secret()
        try:
            key = crypto.import_public_key(public_key)
            if not isinstance(key, RSAPublicKey):
                raise ValueError
            self.sealed_secret: bytes = crypto.encrypt_secret(key, self.secret)
            self.sealed_token: bytes = crypto.encrypt_secret(key, token)
        except (ValueError, UnsupportedAlgorithm):
            raise ProtocolError("its encryption key cannot be used") from None
        self.server_hash: str = crypto.make_digest(
            server_id.encode("latin-1", "replace"), self.secret, public_key
        )


class ServerKeys:
    def __init__(self) -> None:
        self._pair = crypto.make_keypair()
        self.public_key: bytes = crypto.export_public_key(self._pair)

    def new_token(self) -> bytes:
        token: bytes = crypto.make_verify_token()
        return token

    def unseal(self, sealed_secret: bytes, sealed_token: bytes, token: bytes) -> tuple[bytes, str]:
        """The client's secret, and the hash that the session service knows its join by."""
        try:
            secret, echoed = (
                crypto.decrypt_secret(self._pair, sealed) for sealed in (sealed_secret, sealed_token)
            )
        except ValueError:
            secret = echoed = b""
        if echoed != token or len(secret) != _SECRET_BYTES:
            raise ProtocolError("its encryption response is wrong")
        return secret, crypto.make_digest(secret, self.public_key)
