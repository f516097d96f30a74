import itertools
import traceback

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding
from twisted.internet.defer import CancelledError, Deferred, gatherResults

from hodman_protocol.auth import AccountError, DeviceCode
from hodman_protocol.errors import UsageError
from hodman_protocol.identity import Profile
from tests.support.account_services import DAY, FORBIDDEN, PLAYERS, SILENCE, rsa_key

RENEWAL = ["token", "authenticate", "authorize", "login_with_xbox", "profile"]


def test_signing_in_walks_the_chain_and_a_later_process_joins(scene):
    scene.services.pending_polls = 2
    assert scene.sign_in().profile == Profile("Hodman", PLAYERS["Hodman"])
    assert scene.codes == [DeviceCode("ABCD1234", "https://www.microsoft.com/link", 15)]

    scene.run(scene.identity("hodman").join_server("-7c9d"))

    assert scene.services.joins == {"Hodman": "-7c9d"}
    assert [call.host + call.path for call in scene.services.calls] == [
        "login.microsoftonline.com/consumers/oauth2/v2.0/devicecode",
        *["login.microsoftonline.com/consumers/oauth2/v2.0/token"] * 3,
        "user.auth.xboxlive.com/user/authenticate",
        "xsts.auth.xboxlive.com/xsts/authorize",
        "api.minecraftservices.com/authentication/login_with_xbox",
        "api.minecraftservices.com/minecraft/profile",
        "sessionserver.mojang.com/session/minecraft/join",
    ]


def test_polling_slows_down_when_told_and_outlasts_an_outage(scene):
    scene.services.script("token", (400, {"error": "slow_down"}), (503, None), SILENCE)
    scene.sign_in()
    times = [call.time for call in scene.services.calls[:5]]
    assert [later - earlier for earlier, later in itertools.pairwise(times)] == [1, 6, 11, 20 + 16]


def test_polling_ends_when_the_code_does(scene):
    scene.services.script("token", *[(400, {"error": "slow_down"})] * 100)
    with pytest.raises(AccountError, match="code expired"):
        scene.sign_in()


def test_no_application_id_says_how_to_get_one_and_asks_nobody(scene):
    with pytest.raises(UsageError, match=r"aka\.ms/mce-reviewappid"):
        scene.sign_in(application_id=" ")
    assert not scene.services.calls


@pytest.mark.parametrize(
    ("step", "reply", "words"),
    [
        ("devicecode", (400, {"error": "invalid_client"}), "public client flows"),
        ("token", (400, {"error": "expired_token"}), "code expired"),
        ("token", (400, {"error": "authorization_declined"}), "declined"),
        ("token", (400, {"error": "bad_verification_code"}), "did not recognise"),
        ("authorize", (401, {"XErr": 2148916227}), "banned"),
        ("authorize", (401, {"XErr": 2148916229}), "Parental"),
        ("authorize", (401, {"XErr": 2148916233}), "no Xbox profile"),
        ("authorize", (401, {"XErr": 2148916234}), "terms"),
        ("authorize", (401, {"XErr": 2148916235}), "region"),
        ("authorize", (401, {"XErr": 2148916236}), "proof of age"),
        ("authorize", (401, {"XErr": 2148916237}), "play time"),
        ("authorize", (401, {"XErr": 2148916238}), "child"),
        ("authorize", (401, {"XErr": 2148916999}), "error 2148916999"),
        ("authorize", (200, {"Token": "secret-x", "DisplayClaims": {"xui": []}}), "cannot read"),
        ("login_with_xbox", (403, {"errorMessage": "Invalid app registration, see"}), "mce-reviewappid"),
        ("login_with_xbox", (429, None), "too many requests"),
        ("login_with_xbox", (400, {"error": "bad secret-xsts-5"}), r"\(HTTP 400\)"),
        ("login_with_xbox", (200, b"<html>secret-1"), "cannot read"),
        ("login_with_xbox", (200, b'{"a":' * 100_000), "cannot read"),
        ("login_with_xbox", (200, b" " * 1_100_000), "too long"),
        ("profile", (403, b"<html>"), "Wait a few minutes"),
        ("profile", (404, None), "no Java Edition player"),
        ("profile", (502, b"Bad gateway"), "out of order"),
        ("profile", SILENCE, "did not answer in time"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_failure_is_a_sentence_without_secrets_and_saves_nothing(scene, step, reply, words):
    scene.services.script(step, reply)
    with pytest.raises((AccountError, UsageError), match=words) as caught:
        scene.sign_in()
    assert "secret-" not in "".join(traceback.format_exception(caught.value))
    assert not scene.token_file.exists()


def test_a_redirect_is_not_followed(scene):
    scene.services.script("profile", (307, None, {"Location": "https://elsewhere.test/minecraft/profile"}))
    with pytest.raises(AccountError, match="HTTP 307"):
        scene.sign_in()
    assert "elsewhere.test" not in {call.host for call in scene.services.calls}


def test_cancelling_a_request_is_not_taken_for_an_outage(scene):
    scene.services.script("token", SILENCE)
    signing_in = Deferred.fromCoroutine(scene.accounts().sign_in_with_microsoft(scene.codes.append))
    scene.clock.advance(1)
    failures = []
    signing_in.addErrback(failures.append).cancel()
    scene.client.flush()
    assert failures[0].check(CancelledError)


def test_tokens_are_renewed_day_after_day_though_each_works_once(scene):
    identity = scene.signed_in()
    for day in range(3):
        scene.clock.advance(DAY)
        scene.run(identity.join_server(str(day)))
    assert scene.services.steps() == [*RENEWAL, "join"] * 3


def test_two_processes_share_one_renewal(scene):
    first, second = scene.signed_in(), scene.identity()
    scene.clock.advance(DAY)
    scene.run(first.join_server("1"))
    scene.run(second.join_server("2"))
    assert scene.services.steps() == [*RENEWAL, "join", "join"]


def test_requests_at_once_share_one_renewal(scene):
    identity = scene.signed_in()
    scene.clock.advance(DAY)
    scene.services.script("token", SILENCE)

    async def three_joins():
        joins = [Deferred.fromCoroutine(identity.join_server("1")) for _ in range(3)]
        await gatherResults([join.addErrback(lambda failure: failure.trap(AccountError)) for join in joins])

    scene.run(three_joins())
    assert scene.services.steps() == ["token", *RENEWAL, "join", "join"]


def test_an_outage_halfway_through_a_renewal_does_not_lose_the_sign_in(scene):
    identity = scene.signed_in()
    scene.clock.advance(DAY)
    scene.services.script("authenticate", (503, None))
    with pytest.raises(AccountError) as caught:
        scene.run(identity.join_server("1"))
    assert caught.value.is_temporary

    scene.run(scene.identity().join_server("2"))
    assert scene.services.joins == {"Hodman": "2"}


def test_a_token_revoked_early_is_renewed_once(scene):
    identity = scene.signed_in()
    scene.services.revoke("game")
    scene.run(identity.join_server("1"))
    assert scene.services.steps() == ["join", *RENEWAL, "join"]

    scene.services.script("join", FORBIDDEN, FORBIDDEN, FORBIDDEN)
    with pytest.raises(AccountError, match="does not accept the game token"):
        scene.run(identity.join_server("2"))


def test_a_lapsed_sign_in_shows_before_joining(scene):
    scene.sign_in()
    scene.clock.advance(100 * DAY)
    with pytest.raises(AccountError, match="Sign in again") as caught:
        scene.identity()
    assert not caught.value.is_temporary


@pytest.mark.parametrize(
    ("reply", "words", "is_temporary"),
    [
        ((403, {"error": "InsufficientPrivilegesException"}), "Multiplayer is switched off", False),
        ((403, {"error": "UserBannedException"}), "banned", False),
        ((403, {"error": "multiplayer.access.banned"}), "banned", False),
        ((403, {"error": "FORCED_USERNAME_CHANGE"}), "name changed", False),
        ((403, b"<html>The request is blocked.</html>"), "Wait a few minutes", True),
        ((429, None), "too many requests", True),
    ],
)
def test_a_refused_join_says_why_and_is_not_repeated(scene, reply, words, is_temporary):
    identity = scene.signed_in()
    scene.services.script("join", reply)
    with pytest.raises(AccountError, match=words) as caught:
        scene.run(identity.join_server("1"))
    assert caught.value.is_temporary == is_temporary
    assert scene.services.steps() == ["join"]


def test_chat_keys_are_those_that_the_service_signed(scene):
    keys = scene.run(scene.signed_in().chat_keys())
    certified = PLAYERS["Hodman"].bytes + keys.expires_ms.to_bytes(8) + keys.public_key
    rsa_key("service").public_key().verify(keys.key_signature, certified, padding.PKCS1v15(), hashes.SHA1())
    rsa_key("Hodman").public_key().verify(keys.sign(b"hello"), b"hello", padding.PKCS1v15(), hashes.SHA256())


def test_chat_keys_are_kept_until_due_and_outlast_an_outage(scene):
    identity = scene.signed_in()
    keys = scene.run(identity.chat_keys())
    assert scene.run(scene.identity().chat_keys()) == keys
    assert scene.services.steps() == ["certificates"]

    scene.services.script("certificates", (503, None), (200, {"keyPair": {"privateKey": "secret-"}}))
    scene.clock.advance(41 * 3600)
    assert scene.run(identity.chat_keys()) == keys
    scene.clock.advance(8 * 3600)
    assert scene.run(identity.chat_keys()) is None
    assert scene.run(identity.chat_keys()).expires_ms > keys.expires_ms
