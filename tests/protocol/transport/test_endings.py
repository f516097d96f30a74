import pytest

from hodman_protocol.errors import JoinError, UsageError
from hodman_protocol.transport import Address, Cause, Ending, EndingKind, Status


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
        ("Your connection to survival encountered a problem.", Cause.PASSING),
        ("An internal error occurred in your connection.", Cause.PASSING),
        ("You are sending too many commands too quickly.", Cause.PASSING),
        (
            "§cCould not connect to a default or fallback server. Incorrectly configured address",
            Cause.PASSING,
        ),
        ("§cYou have sent too many packets", Cause.PASSING),
        ("Could not connect to a default or fallback server. You are banned.", Cause.BANNED),
        ("You are not logged into your Minecraft account. If you are, try restarting.", Cause.ACCOUNT),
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


@pytest.mark.parametrize(
    ("reason", "protocol", "advice"),
    [
        (vanilla("incompatible", "1.20.4"), 765, "--game-version 1.20.4"),
        ("Unable to connect to smp-1.20: Outdated server! I'm still on 1.21.4", 769, "--game-version 1.21.4"),
        ("Could not connect to a default or fallback server. Outdated client! Please use 26.1.", 775, "26.1"),
        ("Outdated server! I'm still on 1.8.x-1.20.x", 766, "--game-version 1.20.6"),
        (vanilla("incompatible", "1.7.2-1.21.1"), 767, "--game-version 1.21.1"),
        ("Unable to connect to smp-1.20: Unsupported client version", None, "with --game-version."),
        ("Outdated client! Please use 26.3", None, "ViaBackwards"),
        ("Outdated server! I'm still on 1.8.9", None, "the plugin ViaVersion"),
    ],
    ids=str,
)
def test_a_refusal_of_the_version_gives_the_release_and_the_remedy(reason, protocol, advice):
    ending = Ending.from_reason(EndingKind.REFUSED, reason)
    assert (ending.release and ending.release.protocol) == protocol
    assert advice in ending.advice


def test_no_other_ending_asks_for_a_release():
    ending = Ending.from_reason(EndingKind.KICKED, "Restarting to update to 1.21.4")
    assert (ending.release, ending.advice) == (None, "")


@pytest.mark.parametrize(
    ("name", "hides"),
    [
        ("Velocity 1.7.2-26.2", True),
        ("BungeeCord 1.8.x-26.x", True),
        ("Paper 1.21.4", False),
        ("26.2", False),
    ],
)
def test_a_networks_status_is_known_to_hide_its_release(name, hides):
    assert Status(776, name).hides_release == hides


def test_a_newer_server_is_refused_with_the_remedy():
    with pytest.raises(JoinError, match=r"26\.3 \(protocol 777\).*ViaVersion and ViaBackwards"):
        _ = Status(777, "26.3").version
