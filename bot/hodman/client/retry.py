"""Whether to join again after a connection ends, and how soon."""

import re
from random import Random

from hodman_protocol.transport import Ending, EndingKind

# Paper refuses a second login from one address within four seconds.
FIRST_DELAY_SECONDS = 5.0
LONGEST_DELAY_SECONDS = 120.0
# A connection that lasted this long starts the back-off afresh.
STEADY_SECONDS = 60.0

_UNWELCOME_KEY = re.compile(r"banned|whitelist|duplicate_login|name_taken|disconnect\.kicked")
_UNWELCOME_TEXT = re.compile(r"\bbann?(ed)?\b|white-?list|another location|by an operator", re.IGNORECASE)
_PASSING_TEXT = re.compile(
    r"restart|reboot|shut(ting)? ?down|server (is )?(closed|closing|stopp)|maintenance|back ?up|timed? ?out"
    r"|keep-?alive|internal (exception|server)|connection (lost|reset)|went down|unable to connect|try again",
    re.IGNORECASE,
)


def is_welcome_back(ending: Ending) -> bool:
    """False after a ban, a whitelist refusal, a duplicate login or a kick by staff."""
    if ending.kind is EndingKind.LEFT:
        return False
    if ending.kind not in (EndingKind.KICKED, EndingKind.REFUSED):
        return True
    if _UNWELCOME_KEY.search(ending.key or "") or _UNWELCOME_TEXT.search(ending.text):
        return False
    # Staff kick in their own words, so words that do not speak of a restart or a fault are taken as theirs.
    is_own_words = ending.kind is EndingKind.KICKED and ending.key is None
    return not is_own_words or bool(_PASSING_TEXT.search(ending.text))


def retry_delay(failures: int, random: Random) -> float:
    base = min(LONGEST_DELAY_SECONDS, FIRST_DELAY_SECONDS * 2.0 ** min(failures, 10))
    return base * random.uniform(1.0, 1.25)
