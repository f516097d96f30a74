import json
import os
from pathlib import Path

import pytest

from hodman_protocol.auth import AccountError
from hodman_protocol.auth.store import TokenStore
from hodman_protocol.errors import UsageError
from tests.support.account_services import DAY, PASSWORD, PLAYERS, SERVICE_PATH

SITE = "https://accounts.test"
SERVICE = SITE + SERVICE_PATH


def sign_in_to_service(scene, url=SERVICE, password=PASSWORD, player=""):
    return scene.run(scene.accounts(service_url=url).sign_in_with_password("user", password, player=player))


def test_accounts_are_kept_side_by_side_and_signed_out_alone(scene):
    for player in ("Hodman", "Hodman2", "Hodman"):
        scene.sign_in(player)
    assert sorted(each.profile.name for each in scene.accounts().saved()) == ["Hodman", "Hodman2"]
    running = scene.identity("Hodman")

    scene.accounts().sign_out("HODMAN")
    scene.clock.advance(DAY)
    scene.run(running.join_server("1"))

    assert scene.identity("Hodman2").profile.uuid == PLAYERS["Hodman2"]
    with pytest.raises(UsageError, match=r"'Hodman' is signed in \(only Hodman2\)"):
        scene.identity("Hodman")


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
def test_the_token_file_is_its_owners_alone(scene):
    scene.sign_in()
    assert scene.token_file.stat().st_mode & 0o777 == 0o600
    scene.token_file.chmod(0o644)
    scene.identity()
    assert scene.token_file.stat().st_mode & 0o777 == 0o600


def test_no_repr_shows_a_secret(scene):
    keys = scene.run(scene.signed_in().chat_keys())
    (credentials,) = TokenStore(scene.token_file).read()
    assert repr([credentials, credentials.certificate]) == "[<Credentials>, <Certificate>]"
    assert "b'" not in repr(keys)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "damaged"),
        (b'{"format": 1, "accounts": [{"ga', "damaged"),
        (b"\xff\xfe", "damaged"),
        (b'{"format": 2}', "newer"),
    ],
)
def test_a_file_that_cannot_be_read_is_named_and_left_alone(scene, content, words):
    scene.token_file.parent.mkdir()
    scene.token_file.write_bytes(content)
    with pytest.raises(UsageError, match=rf"tokens\.json .*{words}"):
        scene.sign_in()
    assert scene.token_file.read_bytes() == content
    assert not scene.codes


def test_a_failed_write_leaves_the_old_file_and_the_bot_goes_on(scene, monkeypatch):
    identity = scene.signed_in()
    before = scene.token_file.read_bytes()

    def disk_full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "replace", disk_full)
    for day in "12":
        scene.clock.advance(DAY)
        scene.run(identity.join_server(day))

    assert scene.services.joins == {"Hodman": "2"}
    assert scene.token_file.read_bytes() == before
    assert json.loads(before)["format"] == 1
    assert [path for path in scene.token_file.parent.iterdir() if path.suffix != ".lock"] == [
        scene.token_file
    ]


def test_a_ready_token_joins_and_is_never_saved(scene):
    environment = {"HODMAN_GAME_TOKEN": scene.services.issue("game", "Hodman") + "\n"}
    identity = scene.identity(environment=environment, application_id="")
    scene.run(identity.join_server("1"))
    assert scene.run(identity.chat_keys()) is not None
    assert scene.services.joins == {"Hodman": "1"}
    assert not scene.token_file.parent.exists()

    with pytest.raises(UsageError, match="belongs to Hodman, not to 'Hodman2'"):
        scene.identity("Hodman2", environment=environment)
    scene.clock.advance(DAY)
    with pytest.raises(AccountError, match="Get a new one"):
        scene.run(identity.join_server("2"))


def test_a_mispasted_token_is_not_sent_or_shown(scene):
    with pytest.raises(UsageError, match="does not hold a token") as caught:
        scene.identity(environment={"HODMAN_GAME_TOKEN": "Bearer secret-1"})
    assert "secret-" not in str(caught.value)
    assert not scene.services.calls


@pytest.mark.parametrize("url", [SERVICE, SERVICE + "/", SITE, "Accounts.test"])
def test_another_service_signs_in_renews_and_joins(scene, url):
    assert sign_in_to_service(scene, url).service_url == SERVICE
    for setting in (url, ""):
        scene.clock.advance(DAY)
        scene.run(scene.identity(service_url=setting).join_server(setting or "1"))
    assert scene.services.joins == {"Hodman": "1"}
    assert {call.host for call in scene.services.calls} == {"accounts.test"}
    assert "correct" not in scene.token_file.read_text()


def test_a_user_with_several_players_chooses_one(scene):
    scene.services.service_players = ["Hodman", "Hodman2"]
    with pytest.raises(UsageError, match="--account: Hodman, Hodman2"):
        sign_in_to_service(scene)
    sign_in_to_service(scene, player="hodman2")
    scene.run(scene.identity("Hodman2").join_server("1"))
    assert scene.services.joins == {"Hodman2": "1"}


def test_a_wrong_password_says_so(scene):
    with pytest.raises(AccountError, match="user name or password"):
        sign_in_to_service(scene, password="other")


def test_a_service_without_certificates_gives_unsigned_chat_quietly(scene, caplog):
    sign_in_to_service(scene)
    scene.services.script("certificates", (404, None))
    assert scene.run(scene.identity().chat_keys()) is None
    assert not [record for record in caplog.records if record.name.startswith("hodman")]


def test_microsoft_tokens_never_go_to_another_service(scene):
    scene.sign_in(service_url=SERVICE)
    environment = {"HODMAN_GAME_TOKEN": scene.services.issue("game", "Hodman")}
    with pytest.raises(UsageError, match="never go there"):
        scene.identity(service_url=SERVICE, environment=environment)
    assert "accounts.test" not in {call.host for call in scene.services.calls}

    sign_in_to_service(scene)
    for setting in (SERVICE, ""):
        scene.services.calls.clear()
        scene.run(scene.identity(service_url=setting, environment=environment).join_server("1"))
        (call,) = scene.services.calls
        expected = ("accounts.test", "service") if setting else ("sessionserver.mojang.com", "game")
        assert (call.host, call.fields["accessToken"].split("-")[1]) == expected


def test_a_ready_token_of_another_service_goes_only_there(scene):
    environment = {"HODMAN_SERVICE_TOKEN": scene.services.issue("service", "Hodman")}
    with pytest.raises(UsageError, match="No account"):
        scene.identity(environment=environment)
    scene.run(scene.identity(environment=environment, service_url=SERVICE).join_server("1"))
    assert {call.host for call in scene.services.calls} == {"accounts.test"}


@pytest.mark.parametrize(
    "url",
    [
        "http://accounts.test",
        "ftp://accounts.test",
        "https://",
        "https://u:secret-1@accounts.test",
        "https://[",
        "a b",
        "https://a.test:x",
    ],
)
def test_an_unsafe_service_url_is_refused(scene, url):
    with pytest.raises(UsageError, match="service URL") as caught:
        scene.accounts(service_url=url)
    assert "secret-" not in str(caught.value)


def test_a_service_cannot_point_the_password_at_plain_http(scene):
    scene.services.script("/", (200, b"", {"X-Authlib-Injector-API-Location": "http://accounts.test/api"}))
    with pytest.raises(UsageError, match="https://"):
        sign_in_to_service(scene, SITE)
    assert len(scene.services.calls) == 1
