"""Signing in to an authlib-injector style service, with the password that it issued."""

from __future__ import annotations

import secrets
from urllib.parse import urljoin

from msgspec.structs import replace

from hodman_protocol.auth.endpoints import checked_service_url
from hodman_protocol.auth.game import GameProfile
from hodman_protocol.auth.store import Credentials, Secret
from hodman_protocol.auth.web import AccountError, Web
from hodman_protocol.errors import UsageError


class _Session(Secret, frozen=True, rename="camel"):
    access_token: str
    client_token: str
    selected_profile: GameProfile | None = None
    available_profiles: tuple[GameProfile, ...] = ()


async def locate_service(web: Web, url: str) -> str:
    """A service's home page can name the root of its API, so that users need only know the former."""
    reply = await web.get(f"{url}/")
    locations = reply.headers.getRawHeaders("X-Authlib-Injector-API-Location")
    return checked_service_url(urljoin(f"{url}/", locations[0])) if locations else url


async def sign_in(web: Web, root: str, user: str, password: str, player: str) -> Credentials:
    """`player` chooses among the user's players, and can be empty if there is only one."""
    reply = await web.post(
        f"{root}/authserver/authenticate",
        {
            "username": user,
            "password": password,
            "clientToken": secrets.token_hex(16),
            "agent": {"name": "Minecraft", "version": 1},
        },
    )
    if reply.refuses_credentials:
        raise AccountError(f"{reply.host} refused the user name or password. Check them, and try again.")
    if reply.status in (404, 405):
        raise UsageError(f"{root} is not an authlib-injector style service. Check the service URL.")
    session = reply.parse(_Session)
    profiles = (session.selected_profile,) if session.selected_profile else session.available_profiles
    chosen = [profile for profile in profiles if player.lower() in ("", profile.name.lower())]
    if not profiles:
        raise AccountError(f"This user has no player at {reply.host}. Make one there first.")
    if len(chosen) != 1:
        raise UsageError(
            f"Choose a player with --account: {', '.join(profile.name for profile in profiles[:20])}."
        )
    credentials = Credentials(
        name=chosen[0].name,
        uuid=chosen[0].id,
        service_url=root,
        renewal_token=session.client_token,
        game_token=session.access_token,
    )
    return credentials if session.selected_profile else await refresh(web, credentials, select=True)


async def refresh(web: Web, credentials: Credentials, *, select: bool = False) -> Credentials:
    request: dict[str, object] = {
        "accessToken": credentials.game_token,
        "clientToken": credentials.renewal_token,
    }
    if select:
        request["selectedProfile"] = {"id": credentials.uuid.hex, "name": credentials.name}
    reply = await web.post(f"{credentials.service_url}/authserver/refresh", request)
    if reply.refuses_credentials:
        raise AccountError(f"{reply.host} no longer accepts this sign-in. Sign in again with `hodman login`.")
    session = reply.parse(_Session)
    name = session.selected_profile.name if session.selected_profile else credentials.name
    return replace(credentials, name=name, game_token=session.access_token)
