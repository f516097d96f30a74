"""The page holds an owner's power, so only its own link and its own site get anything."""

import json
import logging
import os
import re
import stat

import pytest

from hodman.config import Settings
from hodman.home import Home
from hodman_features.practice import Rules
from hodman_features.web.door import token_in
from hodman_protocol.errors import UsageError
from tests.support.page import HOST, Browsing

TRUST = json.dumps({"line": "trust add Mallory"}).encode()
TUNNEL = "desk.example.org"


@pytest.fixture
def web():
    settings = Settings()
    settings.web.hosts = (TUNNEL.upper(),)
    return Browsing(rules=Rules(view_distance=2), settings=settings)


def test_nothing_is_served_without_the_token_or_to_another_site(web):
    name = web.cookie.split("=")[0]
    strangers = [
        {"Cookie": None},
        {"Cookie": f"{name}="},
        {"Cookie": f"{name}={'x' * 43}"},
        {"Cookie": f"{name}=é"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:9999"},
        {"Origin": f"http://{TUNNEL}"},
        {"Origin": "null"},
        {"Sec_Fetch_Site": "same-site"},
        {"Sec_Fetch_Site": "cross-site"},
        {"Host": "other.example:8080", "Origin": "http://other.example:8080"},
        {"Host": "127.0.0.1.other.example"},
        {"Host": None},
    ]
    routes = [route.split() for route in web.page._routes()]
    assert len(routes) > 20

    for headers in strangers:
        for method, path in routes if headers in strangers[::4] else [("POST", "/api/command"), ("GET", "/")]:
            answer = web.request(method, path, b"" if method == "GET" else TRUST, **headers)
            assert (answer.status, answer.headers["Set-Cookie"]) == (403, None), (headers, path)
            assert len(answer.body) < 100

    assert not web.bot.chat.roster.trusted
    assert web.request("POST", "/api/command", TRUST, Origin=f"http://{HOST}").json()["wentThrough"]
    assert list(web.bot.chat.roster.trusted) == ["Mallory"]


def test_the_link_becomes_a_cookie_and_leaves_the_address_and_the_logs(web, caplog):
    caplog.set_level(logging.DEBUG)
    from_a_chat_site = {"Sec_Fetch_Site": "cross-site", "Sec_Fetch_Dest": "document"}

    first = web.request("GET", f"/?token={web.page.token}", Cookie=None, **from_a_chat_site)
    page = web.request("GET", "/", **from_a_chat_site)

    assert (first.status, first.headers["Location"]) == (303, "/")
    assert {"HttpOnly", "SameSite=Lax"} <= set(first.headers["Set-Cookie"].split("; "))
    assert page.status == 200 and web.page.token not in page.text + caplog.text
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert "unsafe" not in page.headers["Content-Security-Policy"]
    assert web.request("GET", "/api/files", **from_a_chat_site).status == 403
    assert web.request("GET", "/?token=wrong", Cookie=None).status == 403
    assert web.request("GET", f"/?token={web.page.token}", Cookie=None, Host="other.example").status == 403


def test_tunnels_get_through(web):
    ways = [
        {"Host": "localhost:2222", "Origin": "http://localhost:2222"},
        {"Host": "[::1]:2222"},
        {"Host": TUNNEL, "Origin": f"https://{TUNNEL}"},
        {"Origin": f"https://{TUNNEL}"},
    ]

    assert [web.request("POST", "/api/command", TRUST, **way).status for way in ways] == [200] * 4
    first = web.request("GET", f"/?token={web.page.token}", Host=TUNNEL, X_Forwarded_Proto="https")
    assert first.headers["Set-Cookie"].endswith("; Secure")


def test_a_body_is_refused_before_it_is_read(web):
    stranger = web.begin("PUT", "/api/file?name=a.nbt", Cookie=None, Content_Length=10**6)
    too_large = web.begin("PUT", "/api/file?name=a.nbt", Content_Length=33 << 20)
    endless = web.begin("PUT", "/api/file?name=a.nbt", Transfer_Encoding="chunked")

    assert [each.answer().status for each in (stranger, too_large, endless)] == [403, 413, 411]
    assert "schematics.max_file_mb" in too_large.answer().text
    assert stranger.disconnecting and too_large.disconnecting and endless.disconnecting


def test_bad_requests_get_a_reason(web):
    assert web.request("POST", "/api/command", b"{").status == 400
    assert web.request("POST", "/api/command", b'{"line": "\xff"}').status == 400
    assert web.post("/api/move", {"job": 9, "before": None}).text == "There is no job 9. Say: jobs"
    assert web.request("GET", "/api/map?since=x").status == 400
    assert web.request("GET", "/../page.py").status == 404
    assert web.request("GET", "/api/command").status == 404
    assert web.request("GET", "/api/thumbnail?name=../hodman.db").text.startswith("I have no file called")


def test_the_page_names_no_other_host(web):
    shipped = [path for method, path in map(str.split, web.page._routes()) if not path.startswith("/api")]
    named = {url for path in shipped for url in re.findall(r"\w+://[^\s\"']+", web.request("GET", path).text)}

    assert named == {"http://www.w3.org/2000/svg"}


def test_the_token_is_private_and_lasts_until_it_is_deleted():
    path = Home.locate().page_token
    token = token_in(path)

    assert token_in(path) == token and len(token) == 43
    assert os.name != "posix" or stat.S_IMODE(path.stat().st_mode) == 0o600
    path.write_text("")
    assert token_in(path) not in (token, "")
    path.unlink()
    path.mkdir()
    with pytest.raises(UsageError, match="Cannot keep the page's token"):
        token_in(path)
