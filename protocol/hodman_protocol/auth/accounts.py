"""The user's accounts: signing in and out, and finding the one that a name means."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace
from treq.client import HTTPClient
from twisted.internet.interfaces import IReactorTime

from hodman_protocol.auth import yggdrasil
from hodman_protocol.auth.endpoints import Endpoints, checked_service_url
from hodman_protocol.auth.game import GameService
from hodman_protocol.auth.microsoft import HOW_TO_GET_AN_ID, DeviceCode, Microsoft
from hodman_protocol.auth.online import OnlineIdentity
from hodman_protocol.auth.store import Credentials, TokenStore
from hodman_protocol.auth.web import AccountError, Web
from hodman_protocol.errors import UsageError
from hodman_protocol.identity import Identity, Profile

# Two variables, so that a Microsoft token is never taken for another service's.
GAME_TOKEN_VARIABLE = "HODMAN_GAME_TOKEN"
SERVICE_TOKEN_VARIABLE = "HODMAN_SERVICE_TOKEN"


@dataclass(frozen=True)
class SavedAccount:
    profile: Profile
    # Empty for a Microsoft account.
    service_url: str


class Accounts:
    """`clock` must be the reactor, unless `client` is given."""

    def __init__(
        self,
        token_file: Path,
        *,
        clock: IReactorTime,
        application_id: str = "",
        service_url: str = "",
        environment: Mapping[str, str] = os.environ,
        endpoints: Endpoints | None = None,
        client: HTTPClient | None = None,
    ) -> None:
        self._store = TokenStore(token_file)
        self._web = Web(clock, client)
        self._application_id = application_id.strip()
        self._service_url = checked_service_url(service_url) if service_url.strip() else ""
        self._environment = environment
        self._endpoints = endpoints or Endpoints()

    def saved(self) -> list[SavedAccount]:
        return [_describe(credentials) for credentials in self._store.read()]

    async def identity(self, name: str) -> Identity:
        """The saved account with this player name, or else the one whose token is in the environment."""
        if credentials := self._find(name):
            identity = OnlineIdentity(credentials, self._web, self._endpoints, self._store)
            try:
                await identity.prepare()
            except AccountError as error:
                # Each join renews again, so an outage now need not end a bot that can wait.
                if not error.is_temporary:
                    raise
            return identity
        if credentials := await self._from_environment(name):
            return OnlineIdentity(credentials, self._web, self._endpoints, None)
        raise self._not_signed_in(name)

    async def verify_join(self, name: str, server_hash: str, *, beside: str | None = None) -> Profile | None:
        """Check a player's login as a server does, at the service of the saved account `beside` if given."""
        credentials = self._find(beside) if beside else None
        service_url = credentials.service_url if credentials else self._service_url
        profile = await GameService.of(self._web, self._endpoints, service_url).has_joined(name, server_hash)
        return Profile(profile.name, profile.id) if profile else None

    async def sign_in_with_microsoft(self, show: Callable[[DeviceCode], None]) -> SavedAccount:
        """Calls `show` with the code, and waits for the user to enter it in a browser."""
        if not self._application_id:
            raise UsageError(
                "Microsoft sign-in needs an application id of your own: pass --application-id, or set "
                f"application_id under [account]. {HOW_TO_GET_AN_ID} "
                f"Without one, put a ready game token in {GAME_TOKEN_VARIABLE}."
            )
        # A file that cannot take the account should fail before the user goes to a browser.
        self._store.read()
        microsoft = Microsoft(self._web, self._endpoints, self._application_id)
        tokens = await microsoft.sign_in(show)
        game = await microsoft.game_token(tokens)
        profile = await GameService.of(self._web, self._endpoints, "").profile(game.access_token)
        credentials = Credentials(
            name=profile.name,
            uuid=profile.id,
            application_id=self._application_id,
            renewal_token=tokens.refresh_token,
            game_token=game.access_token,
            game_token_expires=self._web.clock.seconds() + game.expires_in,
        )
        self._store.add(credentials)
        return _describe(credentials)

    async def sign_in_with_password(self, user: str, password: str, *, player: str = "") -> SavedAccount:
        """Sign in to the service at `service_url`. The password is not kept."""
        if not self._service_url:
            raise UsageError("Signing in with a password needs a service URL.")
        self._store.read()
        root = await yggdrasil.locate_service(self._web, self._service_url)
        credentials = await yggdrasil.sign_in(self._web, root, user, password, player)
        credentials = replace(credentials, given_url=self._service_url)
        self._store.add(credentials)
        return _describe(credentials)

    def sign_out(self, name: str) -> SavedAccount:
        credentials = self._find(name)
        if credentials is None:
            raise self._not_signed_in(name)
        self._store.remove(credentials)
        return _describe(credentials)

    def _find(self, name: str) -> Credentials | None:
        named = [each for each in self._store.read() if name.lower() in (each.name.lower(), str(each.uuid))]
        here = [each for each in named if self._service_url in (each.service_url, each.given_url or None)]
        if here or self._service_url:
            return here[-1] if here else None
        if len(named) > 1:
            raise UsageError(f"{name} is signed in at several services. Choose one by setting service_url.")
        return named[0] if named else None

    async def _from_environment(self, name: str) -> Credentials | None:
        variable = SERVICE_TOKEN_VARIABLE if self._service_url else GAME_TOKEN_VARIABLE
        token = self._environment.get(variable, "").strip()
        if not token:
            return None
        if not re.fullmatch(r"[!-~]+", token):
            raise UsageError(f"{variable} does not hold a token: it has spaces or other odd characters.")
        profile = await GameService.of(self._web, self._endpoints, self._service_url).profile(token)
        if name.lower() not in (profile.name.lower(), str(profile.id)):
            raise UsageError(f"The token in {variable} belongs to {profile.name}, not to {name[:40]!r}.")
        return Credentials(
            name=profile.name, uuid=profile.id, service_url=self._service_url, game_token=token
        )

    def _not_signed_in(self, name: str) -> UsageError:
        if self._service_url:
            return UsageError(
                f"No account called {name[:40]!r} is signed in at {self._service_url}. "
                f"Run `hodman login`, or set {SERVICE_TOKEN_VARIABLE}. "
                "Microsoft's tokens never go there: to use them, clear service_url."
            )
        known = ", ".join(credentials.name for credentials in self._store.read())
        return UsageError(
            f"No account called {name[:40]!r} is signed in{f' (only {known})' if known else ''}. "
            f"Run `hodman login`, or set {GAME_TOKEN_VARIABLE}."
        )


def _describe(credentials: Credentials) -> SavedAccount:
    return SavedAccount(Profile(credentials.name, credentials.uuid), credentials.service_url)
