"""How a connection ended, and whether it is right to try again."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import Enum, auto

from hodman_protocol.connection.address import Address
from hodman_protocol.messages import Component
from hodman_protocol.text import plain_text, translation_key
from hodman_protocol.versions import SUPPORTED, GameVersion, remedy_for_release

_LONGEST_TEXT = 400
_OTHER_VERSION = r"outdated[_ ](client|server)|incompatible|unsupported (client|version)"
_RELEASE = re.compile(r"(?<![\d.])\d+\.(?:\d+(?:\.(?:\d+|x))?|x)")


class EndingKind(Enum):
    # This end closed it or, for a server, the client did.
    LEFT = auto()
    KICKED = auto()
    LOST = auto()
    TIMED_OUT = auto()
    PROTOCOL_ERROR = auto()
    TRANSFER = auto()
    # It never got as far as a world.
    REFUSED = auto()


class Cause(Enum):
    """Why a server kicked or refused."""

    BANNED = auto()
    NOT_WHITELISTED = auto()
    DUPLICATE_LOGIN = auto()
    # Staff can give any reason, so this is every kick that is not known to be automatic.
    STAFF = auto()
    IDLE = auto()
    ACCOUNT = auto()
    VERSION = auto()
    # The server asks for consent that the settings do not give.
    CONSENT = auto()
    # A restart, a full server, a time-out, a throttle or a fault.
    PASSING = auto()


# Vanilla sends translation keys. Paper and the network proxies send English in their place.
_CAUSES = tuple(
    (cause, re.compile(pattern, re.IGNORECASE))
    for cause, pattern in (
        (Cause.BANNED, r"\bbann?(ed)?\b|disconnect\.\w*banned|blacklist"),
        (Cause.NOT_WHITELISTED, r"white-?list|allow-?list"),
        (
            Cause.DUPLICATE_LOGIN,
            r"duplicate_login|name_taken|another location|already (connected|logged|playing|online|on this)",
        ),
        (Cause.STAFF, r"disconnect\.kicked|kicked by"),
        (Cause.IDLE, r"disconnect\.idling|\bidle\b|\bafk\b"),
        (
            Cause.ACCOUNT,
            r"unverified_username|failed to verify username|not authenticated|invalid_public_key"
            r"|not logged into your minecraft account",
        ),
        (Cause.VERSION, _OTHER_VERSION),
        (Cause.CONSENT, r"code_of_conduct|requiredTexturePrompt|transfers_disabled"),
        (
            Cause.PASSING,
            r"^(multiplayer\.)?disconnect\.|server (is )?(closed|closing|stopp|full|still starting)"
            r"|restart|reboot"
            r"|shut(ting)? ?down|went down|timed? ?out|throttl|too fast|try again|internal (exception|server)"
            r"|unable to connect|lost connection|connection (reset|lost|closed)|keep.?alive"
            r"|flying is not enabled|kicked for spamming"
            r"|encountered a problem|internal error|could not connect|too many (packets|commands)",
        ),
    )
)


@dataclass(frozen=True, slots=True)
class Ending:
    kind: EndingKind
    # One line for the user. For a kick or a refusal it is the server's own reason.
    text: str
    # The translation key of the server's reason, if it has one.
    key: str | None = None
    transfer_to: Address | None = None
    cause: Cause | None = None

    @classmethod
    def from_reason(cls, kind: EndingKind, reason: Component) -> Ending:
        key, text = translation_key(reason), one_line(plain_text(reason))
        # A key is the server's own word, whereas the text can quote a moderator.
        subjects = (key or "", text)
        found = (cause for subject in subjects for cause, pattern in _CAUSES if pattern.search(subject))
        cause = next(found, Cause.STAFF if kind is EndingKind.KICKED else Cause.PASSING)
        return cls(kind, text or "No reason was given.", key, cause=cause)

    @property
    def may_reconnect(self) -> bool:
        """False after leaving, and where coming back would defy the server or could not succeed."""
        return self.kind is not EndingKind.LEFT and self.cause in (None, Cause.PASSING)

    @property
    def release(self) -> GameVersion | None:
        """The version that a refusal asks for, if hodman speaks it. Of a range, that is its newest."""
        named = self._named_release
        family = named.removesuffix(".x")

        def fits(name: str) -> bool:
            return name == named or (named != family and f"{name}.".startswith(f"{family}."))

        return next((version for version in reversed(SUPPORTED) if any(map(fits, version.names))), None)

    @property
    def advice(self) -> str:
        """What the user can do about a refusal of the bot's version, or nothing."""
        if self.cause is not Cause.VERSION:
            return ""
        if self._named_release and self.release is None:
            return remedy_for_release(self._named_release)
        return f"Name the server's release with --game-version{f' {self.release}' if self.release else ''}."

    @property
    def _named_release(self) -> str:
        # A network puts its server's name first, and that may hold a number too.
        complaint = re.search(_OTHER_VERSION, self.text, re.IGNORECASE)
        named = _RELEASE.findall(self.text, complaint.end() if complaint else 0)
        return named[-1] if named and self.cause is Cause.VERSION else ""


def one_line(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST_TEXT else text[: _LONGEST_TEXT - 3] + "..."
