"""An account as an Identity, which renews its own tokens."""

from __future__ import annotations

import contextlib
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import TypeVar

from msgspec.structs import replace
from twisted.internet.defer import DeferredLock

from hodman_protocol.auth import yggdrasil
from hodman_protocol.auth.endpoints import Endpoints
from hodman_protocol.auth.game import GameService, StaleToken, keys_of
from hodman_protocol.auth.microsoft import Microsoft
from hodman_protocol.auth.store import Credentials, TokenStore
from hodman_protocol.auth.web import AccountError, Web
from hodman_protocol.errors import HodmanError, UsageError
from hodman_protocol.identity import ChatKeys, Profile

log = logging.getLogger(__name__)

_RENEW_EARLY_SECONDS = 600

_Result = TypeVar("_Result")


class OnlineIdentity:
    """With no `store`, as for a token from the environment, nothing is written to disk."""

    def __init__(
        self, credentials: Credentials, web: Web, endpoints: Endpoints, store: TokenStore | None
    ) -> None:
        self._credentials = self._last_stored = credentials
        self._web = web
        self._store = store
        self._endpoints = endpoints
        # The credentials say where they may go, whatever the settings are by now.
        self._service = GameService.of(web, endpoints, credentials.service_url)
        self._lock = DeferredLock()

    @property
    def profile(self) -> Profile:
        return Profile(self._credentials.name, self._credentials.uuid)

    async def prepare(self) -> None:
        """Renew now if that is due, so that a lapsed sign-in shows before a server is kept waiting."""
        async with self._turn():
            await self._renew_if_due()

    async def join_server(self, server_hash: str) -> None:
        async with self._turn():
            await self._with_fresh_token(lambda credentials: self._service.join(credentials, server_hash))

    async def chat_keys(self) -> ChatKeys | None:
        """A failure is only logged: many servers take unsigned chat, and an old certificate may still do."""
        async with self._turn():
            keys = self._valid_keys()
            if keys is None or self._web.clock.seconds() * 1000 >= keys.refresh_ms:
                try:
                    certificate = await self._with_fresh_token(self._service.certificate)
                except HodmanError as error:
                    log.warning("Could not get a chat certificate for %s. %s", self.profile.name, error)
                else:
                    self._keep(replace(self._credentials, certificate=certificate))
                keys = self._valid_keys()
            return keys

    def _valid_keys(self) -> ChatKeys | None:
        certificate = self._credentials.certificate
        if certificate is not None and certificate.expires_ms > self._web.clock.seconds() * 1000:
            with contextlib.suppress(ValueError):
                return keys_of(certificate)
        return None

    @contextlib.asynccontextmanager
    async def _turn(self) -> AsyncIterator[None]:
        """One request at a time, with any tokens that another process or a new sign-in has saved."""
        async with self._lock:
            with contextlib.suppress(UsageError):
                stored = self._store.latest(self._credentials) if self._store else None
                if stored is not None and stored != self._last_stored:
                    self._credentials = self._last_stored = stored
            yield

    async def _with_fresh_token(self, request: Callable[[Credentials], Awaitable[_Result]]) -> _Result:
        await self._renew_if_due()
        try:
            return await request(self._credentials)
        except StaleToken:
            if not self._credentials.renewal_token:
                raise
        await self._renew()
        return await request(self._credentials)

    async def _renew_if_due(self) -> None:
        expires = self._credentials.game_token_expires
        if expires is None or self._web.clock.seconds() < expires - _RENEW_EARLY_SECONDS:
            return
        try:
            await self._renew()
        except AccountError:
            if self._web.clock.seconds() >= expires:
                raise

    async def _renew(self) -> None:
        if self._credentials.service_url:
            self._keep(await yggdrasil.refresh(self._web, self._credentials))
            return
        microsoft = Microsoft(self._web, self._endpoints, self._credentials.application_id)
        tokens = await microsoft.refresh(self._credentials.renewal_token)
        # Each step's result is saved at once, since the next can fail and the old token may be void.
        self._keep(replace(self._credentials, renewal_token=tokens.refresh_token))
        game = await microsoft.game_token(tokens)
        expires = self._web.clock.seconds() + game.expires_in
        self._keep(replace(self._credentials, game_token=game.access_token, game_token_expires=expires))
        # The player may have been renamed.
        with contextlib.suppress(AccountError):
            name = (await self._service.profile(game.access_token)).name
            self._keep(replace(self._credentials, name=name))

    def _keep(self, credentials: Credentials) -> None:
        self._credentials = credentials
        if self._store is None or credentials == self._last_stored:
            return
        try:
            self._store.update(credentials)
        except UsageError as error:
            log.warning("The renewed sign-in will last only until hodman stops. %s", error)
        else:
            self._last_stored = credentials
