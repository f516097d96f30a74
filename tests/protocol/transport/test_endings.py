import pytest

from hodman_protocol.errors import UsageError
from hodman_protocol.transport import Address, Cause, Ending, EndingKind


def vanilla(key, *arguments):
    return {"translate": f"multiplayer.disconnect.{key}", "with": list(arguments)}


@pytest.mark.parametrize(
    ("reason", "cause"),
    [
        (vanilla("banned.reason", "Try again next year"), Cause.BANNED),
        (vanilla("ip_banned"), Cause.BANNED),
        (vanilla("banned_ip.reason", "Spam"), Cause.BANNED),
        ("§cYou are banned from this server.\nReason: restart abuse", Cause.BANNED),
        (vanilla("not_whitelisted"), Cause.NOT_WHITELISTED),
        ("You are not white-listed on this server!", Cause.NOT_WHITELISTED),
        (vanilla("duplicate_login"), Cause.DUPLICATE_LOGIN),
        ("You are already connected to this proxy!", Cause.DUPLICATE_LOGIN),
        (vanilla("kicked"), Cause.STAFF),
        ("No bots at spawn, please", Cause.STAFF),
        (vanilla("idling"), Cause.IDLE),
        (vanilla("unverified_username"), Cause.ACCOUNT),
        (vanilla("outdated_client", "1.21"), Cause.VERSION),
        (vanilla("server_shutdown"), Cause.PASSING),
        (vanilla("flying"), Cause.PASSING),
        ({"translate": "disconnect.timeout"}, Cause.PASSING),
        ({"text": "", "extra": ["Server is restarting"]}, Cause.PASSING),
        ("Server closed", Cause.PASSING),
    ],
    ids=str,
)
def test_a_kick_is_classified(reason, cause):
    ending = Ending.from_reason(EndingKind.KICKED, reason)
    assert (ending.cause, ending.may_reconnect) == (cause, cause is Cause.PASSING)


def test_an_unknown_refusal_may_pass():
    assert Ending.from_reason(EndingKind.REFUSED, "Maintenance until noon").may_reconnect


def test_a_reason_becomes_one_short_line():
    text = Ending.from_reason(EndingKind.KICKED, "a\n\x1b[2Jb " + "c" * 5000).text
    assert text.startswith("a [2Jb ccc")
    assert len(text) == 400


@pytest.mark.parametrize(
    ("text", "host", "port"),
    [
        ("play.example", "play.example", 25565),
        (" localhost:25570 ", "localhost", 25570),
        ("127.0.0.1:25565", "127.0.0.1", 25565),
        ("::1", "::1", 25565),
        ("[::1]", "::1", 25565),
        ("[2001:db8::1]:7", "2001:db8::1", 7),
    ],
)
def test_addresses(text, host, port):
    address = Address.parse(text)
    assert (address.host, address.port) == (host, port)
    assert Address.parse(str(address)) == address


@pytest.mark.parametrize(
    "text",
    ["", ":1", "a:", "a:0", "a:65536", "a:x", "a:²", "a b", "a..b", "http://a", "[a]:1", "a:1:2", "a" * 300],
)
def test_what_is_no_address_is_refused(text):
    with pytest.raises(UsageError, match="is not a"):
        Address.parse(text)
