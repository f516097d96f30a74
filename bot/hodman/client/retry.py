"""Whether and how soon to join again after a connection ends."""

from random import Random

from hodman_protocol.connection.ending import Cause, Ending, EndingKind

# Paper refuses a second login from one address within four seconds.
FIRST_DELAY_SECONDS = 5.0
LONGEST_DELAY_SECONDS = 120.0
# A connection that lasted this long starts the back-off afresh.
STEADY_SECONDS = 60.0
# These take over a minute, and a network drops a dead connection after 30 seconds.
_TRIES_AS_A_DUPLICATE = 4


def may_retry(ending: Ending, failures: int) -> bool:
    # Being refused as a duplicate harms nobody, whereas coming back after that kick would oust a person.
    may_be_itself = ending.kind is EndingKind.REFUSED and ending.cause is Cause.DUPLICATE_LOGIN
    return ending.may_reconnect or (may_be_itself and failures < _TRIES_AS_A_DUPLICATE)


def retry_delay(failures: int, random: Random) -> float:
    base = min(LONGEST_DELAY_SECONDS, FIRST_DELAY_SECONDS * 2.0 ** min(failures, 10))
    return base * random.uniform(1.0, 1.25)
