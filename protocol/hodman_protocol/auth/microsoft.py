"""From a Microsoft sign-in, through Xbox, to a game token."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

import msgspec
from twisted.internet.task import deferLater

from hodman_protocol.auth.endpoints import Endpoints
from hodman_protocol.auth.store import Secret
from hodman_protocol.auth.web import AccountError, Reply, Web
from hodman_protocol.errors import HodmanError, UsageError

HOW_TO_GET_AN_ID = (
    "Register an application for personal Microsoft accounts at portal.azure.com, allow its public client "
    "flows, and have Mojang approve it at https://aka.ms/mce-reviewappid."
)

_SCOPE = "XboxLive.signin offline_access"
_DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code"
_SLOW_DOWN_SECONDS = 5

_CODE_EXPIRED = "The code expired before it was used. Run `hodman login` again."
_DECLINED = "The sign-in was declined in the browser. Run `hodman login` again, and accept."
_SIGN_IN_AGAIN = "Microsoft no longer accepts this sign-in. Sign in again with `hodman login`."
_OAUTH_ERRORS = {
    "expired_token": _CODE_EXPIRED,
    "authorization_declined": _DECLINED,
    "access_denied": _DECLINED,
    "bad_verification_code": "Microsoft did not recognise the code. Run `hodman login` again.",
    "invalid_grant": _SIGN_IN_AGAIN,
    "interaction_required": _SIGN_IN_AGAIN,
}
_APPLICATION_ERRORS = {"invalid_client", "unauthorized_client", "invalid_request", "invalid_scope"}
_XBOX_ERRORS = {
    "2148916227": "Xbox has banned this account. See enforcement.xbox.com, or use another account.",
    "2148916229": "Parental controls block online play. A parent can allow it at family.microsoft.com.",
    "2148916233": "This account has no Xbox profile. Sign in once at xbox.com to make one, then try again.",
    "2148916234": "This account has not accepted Xbox's terms. Sign in at xbox.com and accept them.",
    "2148916235": "Xbox is not available in this account's region. Use an account from another region.",
    "2148916236": "This account needs proof of age. Sign in at xbox.com and give it.",
    "2148916237": "This account has used up its play time. Wait, or ask a parent to raise the limit.",
    "2148916238": "This is a child's account. An adult must add it to a family at family.microsoft.com.",
}

_Printable = Annotated[str, msgspec.Meta(pattern=r"\A[!-~]{1,200}\Z")]


@dataclass(frozen=True)
class DeviceCode:
    """What the user must type, and where."""

    code: str
    url: str
    minutes_valid: int


class _Challenge(Secret, frozen=True):
    device_code: str
    user_code: _Printable
    verification_uri: _Printable
    expires_in: Annotated[int, msgspec.Meta(gt=0, le=86_400)]
    interval: Annotated[int, msgspec.Meta(ge=0, le=600)] = 5


class MicrosoftTokens(Secret, frozen=True):
    access_token: str
    refresh_token: str = ""


class GameToken(Secret, frozen=True):
    access_token: str
    expires_in: float


class _User(Secret, frozen=True):
    uhs: str


class _Claims(Secret, frozen=True):
    xui: Annotated[list[_User], msgspec.Meta(min_length=1)]


class _XboxToken(Secret, frozen=True, rename="pascal"):
    token: str
    display_claims: _Claims


@dataclass(frozen=True)
class Microsoft:
    web: Web
    endpoints: Endpoints
    application_id: str

    async def sign_in(self, show: Callable[[DeviceCode], None]) -> MicrosoftTokens:
        reply = await self._oauth("devicecode", scope=_SCOPE)
        if not reply.is_success:
            raise _oauth_error(reply)
        challenge = reply.parse(_Challenge)
        show(DeviceCode(challenge.user_code, challenge.verification_uri, challenge.expires_in // 60))
        clock, interval = self.web.clock, max(1, challenge.interval)
        deadline = clock.seconds() + challenge.expires_in
        while clock.seconds() < deadline:
            await deferLater(clock, interval)
            try:
                reply = await self._oauth(
                    "token", grant_type=_DEVICE_GRANT, device_code=challenge.device_code
                )
            except AccountError:
                # The user may be halfway through typing, so a lapse of the network does not end it.
                interval += _SLOW_DOWN_SECONDS
                continue
            if reply.is_success:
                return reply.parse(MicrosoftTokens)
            if reply.detail("error") == "slow_down" or reply.failure().is_temporary:
                interval += _SLOW_DOWN_SECONDS
            elif reply.detail("error") != "authorization_pending":
                raise _oauth_error(reply)
        raise AccountError(_CODE_EXPIRED)

    async def refresh(self, refresh_token: str) -> MicrosoftTokens:
        reply = await self._oauth(
            "token", grant_type="refresh_token", refresh_token=refresh_token, scope=_SCOPE
        )
        if not reply.is_success:
            raise _oauth_error(reply)
        tokens = reply.parse(MicrosoftTokens)
        return MicrosoftTokens(tokens.access_token, tokens.refresh_token or refresh_token)

    async def game_token(self, tokens: MicrosoftTokens) -> GameToken:
        user = await self._xbox(
            f"{self.endpoints.xbox_user}/user/authenticate",
            "http://auth.xboxlive.com",
            {
                "AuthMethod": "RPS",
                "SiteName": "user.auth.xboxlive.com",
                "RpsTicket": f"d={tokens.access_token}",
            },
        )
        security = await self._xbox(
            f"{self.endpoints.xbox_security}/xsts/authorize",
            "rp://api.minecraftservices.com/",
            {"SandboxId": "RETAIL", "UserTokens": [user.token]},
        )
        reply = await self.web.post(
            f"{self.endpoints.game}/authentication/login_with_xbox",
            {"identityToken": f"XBL3.0 x={security.display_claims.xui[0].uhs};{security.token}"},
        )
        if b"Invalid app registration" in reply.body:
            raise UsageError(f"Mojang has not approved this application id. {HOW_TO_GET_AN_ID}")
        return reply.parse(GameToken)

    async def _oauth(self, path: str, **fields: str) -> Reply:
        return await self.web.post_form(
            f"{self.endpoints.oauth}/{path}", {"client_id": self.application_id, **fields}
        )

    async def _xbox(self, url: str, relying_party: str, properties: dict[str, object]) -> _XboxToken:
        reply = await self.web.post(
            url, {"Properties": properties, "RelyingParty": relying_party, "TokenType": "JWT"}
        )
        if (code := reply.detail("XErr")) in _XBOX_ERRORS:
            raise AccountError(_XBOX_ERRORS[code])
        if code.isdecimal() and len(code) <= 10:
            raise AccountError(f"Xbox refused this account (error {code}). Sign in at xbox.com to see why.")
        return reply.parse(_XboxToken)


def _oauth_error(reply: Reply) -> HodmanError:
    code = reply.detail("error")
    if code in _APPLICATION_ERRORS:
        return UsageError(f"Microsoft does not accept this application id ({code}). {HOW_TO_GET_AN_ID}")
    return AccountError(_OAUTH_ERRORS[code]) if code in _OAUTH_ERRORS else reply.failure()
