"""Strict mocks of Microsoft, Xbox, Mojang and an authlib-injector style service."""

import base64
import functools
import itertools
import json
from dataclasses import dataclass
from datetime import UTC, datetime
from urllib.parse import parse_qsl
from uuid import UUID

from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa
from twisted.web.resource import Resource
from twisted.web.server import NOT_DONE_YET, Site

from hodman_protocol.auth import Endpoints

APPLICATION_ID = "00000000-0000-4000-8000-00000000a991"
PASSWORD = "secret-correct hörse"
PLAYERS = {"Hodman": UUID(int=0xA1, version=4), "Hodman2": UUID(int=0xA2, version=4)}
SERVICE_PATH = "/api/yggdrasil"
DAY = 86_400
FORBIDDEN = (403, {"error": "ForbiddenOperationException"})
SILENCE = (0, None)


@functools.cache
def rsa_key(_owner):
    return rsa.generate_private_key(65537, 2048)


def public_der(key):
    return key.public_key().public_bytes(
        serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo
    )


@dataclass
class Call:
    host: str
    path: str
    fields: dict
    bearer: str
    time: float


class AccountServices(Resource):
    """Every token starts with `secret-`, is good for one purpose only, and lapses as the real one does."""

    isLeaf = True  # noqa: N815

    def __init__(self, clock):
        super().__init__()
        self.clock = clock
        self.calls = []
        # Who enters the code in the browser, and after how many polls.
        self.player = "Hodman"
        self.pending_polls = 0
        self.service_players = ["Hodman"]
        self.joins = {}
        self._tokens = {}
        self._serials = itertools.count(1)
        self._scripted = {}

    def listen(self, reactor):
        self.port = reactor.listenTCP(0, Site(self), interface="127.0.0.1")
        self.url = url = f"http://127.0.0.1:{self.port.getHost().port}"
        self.endpoints = Endpoints(oauth=url, xbox_user=url, xbox_security=url, game=url, session=url)
        return self.port

    def script(self, step, *replies):
        """The next calls whose path ends in `step` get these: (status, body) or (status, body, headers)."""
        self._scripted.setdefault(step, []).extend(replies)

    def steps(self):
        return [call.path.rpartition("/")[2] for call in self.calls]

    def issue(self, kind, player, lifetime=DAY):
        token = f"secret-{kind}-{next(self._serials)}"
        self._tokens[token] = (kind, player, self.clock.seconds() + lifetime)
        return token

    def revoke(self, kind):
        self._tokens = {token: facts for token, facts in self._tokens.items() if facts[0] != kind}

    def render(self, request):
        body = request.content.read().decode()
        is_json = "json" in (request.getHeader("content-type") or "")
        fields = (
            json.loads(body) if is_json else dict(parse_qsl(body or request.uri.decode().partition("?")[2]))
        )
        bearer = (request.getHeader("authorization") or "").removeprefix("Bearer ")
        call = Call(request.getHeader("host"), request.path.decode(), fields, bearer, self.clock.seconds())
        self.calls.append(call)
        step = call.path.rpartition("/")[2]
        scripted = next(
            (queue for end, queue in self._scripted.items() if call.path.endswith(end) and queue), None
        )
        status, content, *headers = scripted.pop(0) if scripted else self._answer(step, call)
        if not status:
            return NOT_DONE_YET
        request.setResponseCode(status)
        for name, value in (headers[0] if headers else {}).items():
            request.setHeader(name, value)
        return (
            content
            if isinstance(content, bytes)
            else b""
            if content is None
            else json.dumps(content).encode()
        )

    def _answer(self, step, call):
        if call.path.startswith(f"{SERVICE_PATH}/authserver/"):
            return getattr(self, f"_service_{step}")(call.fields)
        if call.path == "/":
            return 200, b"", {"X-Authlib-Injector-API-Location": f"{SERVICE_PATH}/"}
        return getattr(self, f"_{step.lower()}", lambda _: (404, None))(call)

    def _owner(self, token, kind):
        issued_kind, player, expires = self._tokens.get(token, (None, None, 0))
        return player if issued_kind == kind and self.clock.seconds() < expires else None

    def _player_of(self, call, token):
        return self._owner(token, "service" if call.path.startswith(SERVICE_PATH) else "game")

    def _devicecode(self, call):
        if call.fields != {"client_id": APPLICATION_ID, "scope": "XboxLive.signin offline_access"}:
            return 400, {"error": "unauthorized_client"}
        return 200, {
            "device_code": self.issue("device", self.player),
            "user_code": "ABCD1234",
            "verification_uri": "https://www.microsoft.com/link",
            "expires_in": 900,
            "interval": 1,
        }

    def _token(self, call):
        if call.fields["grant_type"] == "refresh_token":
            player = self._owner(call.fields["refresh_token"], "refresh")
            self._tokens.pop(call.fields["refresh_token"], None)
        elif self.pending_polls:
            self.pending_polls -= 1
            return 400, {"error": "authorization_pending"}
        else:
            assert call.fields["grant_type"] == "urn:ietf:params:oauth:grant-type:device_code"
            player = self._owner(call.fields["device_code"], "device")
        if player is None or call.fields["client_id"] != APPLICATION_ID:
            return 400, {"error": "invalid_grant"}
        access, refresh = self.issue("microsoft", player, 3600), self.issue("refresh", player, 90 * DAY)
        return 200, {"access_token": access, "refresh_token": refresh, "expires_in": 3600}

    def _authenticate(self, call):
        prefix, _, token = call.fields["Properties"]["RpsTicket"].partition("=")
        is_right = (prefix, call.fields["RelyingParty"]) == ("d", "http://auth.xboxlive.com")
        return self._xbox_token("xbox", is_right and self._owner(token, "microsoft"))

    def _authorize(self, call):
        is_right = call.fields["RelyingParty"] == "rp://api.minecraftservices.com/"
        return self._xbox_token(
            "xsts", is_right and self._owner(call.fields["Properties"]["UserTokens"][0], "xbox")
        )

    def _xbox_token(self, kind, player):
        if not player:
            return 401, None
        return 200, {"Token": self.issue(kind, player), "DisplayClaims": {"xui": [{"uhs": "77"}]}}

    def _login_with_xbox(self, call):
        prefix, _, token = call.fields["identityToken"].partition(";")
        if prefix != "XBL3.0 x=77" or not (player := self._owner(token, "xsts")):
            return 401, None
        return 200, {"access_token": self.issue("game", player), "expires_in": DAY}

    def _profile(self, call):
        player = self._player_of(call, call.bearer)
        return (200, _profile(player)) if player else (401, None)

    def _certificates(self, call):
        if not (player := self._player_of(call, call.bearer)):
            return 401, None
        key, now = rsa_key(player), int(self.clock.seconds())
        private = key.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        signed = PLAYERS[player].bytes + ((now + 2 * DAY) * 1000 + 123).to_bytes(8) + public_der(key)
        signature = rsa_key("service").sign(signed, padding.PKCS1v15(), hashes.SHA1())
        return 200, {
            "keyPair": {"privateKey": private.decode().replace("PRIVATE KEY", "RSA PRIVATE KEY")},
            "publicKeySignatureV2": base64.b64encode(signature).decode(),
            "expiresAt": _instant(now + 2 * DAY),
            "refreshedAfter": _instant(now + 40 * 3600),
        }

    def _join(self, call):
        player = self._player_of(call, call.fields["accessToken"])
        if not player or call.fields["selectedProfile"] != PLAYERS[player].hex:
            return FORBIDDEN
        self.joins[player] = call.fields["serverId"]
        return 204, None

    def _hasjoined(self, call):
        player = call.fields["username"]
        return (200, _profile(player)) if self.joins.get(player) == call.fields["serverId"] else (204, None)

    def _service_authenticate(self, fields):
        if fields["password"] != PASSWORD:
            return FORBIDDEN
        only = self.service_players[0] if len(self.service_players) == 1 else None
        return self._service_session(only, fields["clientToken"])

    def _service_refresh(self, fields):
        kind, player, _ = self._tokens.pop(fields["accessToken"], (None, None, 0))
        if kind != "service":
            return FORBIDDEN
        return self._service_session(player or fields["selectedProfile"]["name"], fields["clientToken"])

    def _service_session(self, player, client_token):
        return 200, {
            "accessToken": self.issue("service", player),
            "clientToken": client_token,
            "availableProfiles": [_profile(each) for each in self.service_players],
        } | ({"selectedProfile": _profile(player)} if player else {})


def _profile(player):
    return {"id": PLAYERS[player].hex, "name": player, "properties": []}


def _instant(seconds):
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%S.123999700Z")
