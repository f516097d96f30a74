"""How soon to join again after a connection ends."""

from random import Random

# Paper refuses a second login from one address within four seconds.
FIRST_DELAY_SECONDS = 5.0
LONGEST_DELAY_SECONDS = 120.0
# A connection that lasted this long starts the back-off afresh.
STEADY_SECONDS = 60.0


def retry_delay(failures: int, random: Random) -> float:
    base = min(LONGEST_DELAY_SECONDS, FIRST_DELAY_SECONDS * 2.0 ** min(failures, 10))
    return base * random.uniform(1.0, 1.25)
