"""One-time codes, which show that a line of plain text came from somebody who was given one."""

import re
import secrets
from collections import deque

# Unchecked, a night of whispers would be likely to hit a code of six digits.
_MOST_GUESSES, _GUESS_SECONDS = 10, 600.0
_GUESS = re.compile(r"pair\s+(\d{6})", re.IGNORECASE)


class Codes:
    def __init__(self) -> None:
        self.in_terminal = _new_code()
        # Those that were whispered to a player, by their name in lower case.
        self._whispered: dict[str, str] = {}
        self._guessed_at: deque[float] = deque(maxlen=_MOST_GUESSES)

    def count_guesses(self, line: str, now: float) -> None:
        right = (self.in_terminal, *self._whispered.values())
        self._guessed_at.extend(now for guess in _GUESS.findall(line) if guess not in right)

    def is_being_guessed(self, now: float) -> bool:
        return len(self._guessed_at) == _MOST_GUESSES and now - self._guessed_at[0] < _GUESS_SECONDS

    def spend(self) -> str:
        """The terminal's code. Others may have seen it, so it is spent whether or not it works."""
        code, self.in_terminal = self.in_terminal, _new_code()
        return code

    def issue_to(self, name: str) -> str:
        return self._whispered.setdefault(name.lower(), _new_code())

    def redeem(self, name: str, text: str) -> bool:
        """Whether the text is `pair` with the code that was whispered to this player, which spends it."""
        guess = _GUESS.fullmatch(text)
        if guess is None or self._whispered.get(name.lower()) != guess[1]:
            return False
        del self._whispered[name.lower()]
        return True


def _new_code() -> str:
    return f"{secrets.randbelow(900_000) + 100_000}"
