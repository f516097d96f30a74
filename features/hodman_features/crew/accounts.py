"""Who a crew's helpers are."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec.structs import replace

from hodman.config import AccountSettings, ChatSettings, Settings
from hodman_protocol.errors import UsageError

MOST_BOTS = 32
_LONGEST_NAME = 16


def settings_of_helpers(settings: Settings, size: int | None, logins: Sequence[str] = ()) -> list[Settings]:
    """`logins` are the signed-in accounts besides the leader's. All share the leader's build settings."""
    size = size or 1 + len(logins)
    account = settings.account
    if size > MOST_BOTS:
        raise UsageError(f"A crew has at most {MOST_BOTS} bots. For more, run several with --part.")
    if not account.login:
        accounts = [replace(account, name=_numbered(account.name, number)) for number in range(2, size + 1)]
    elif size != 1 + len(logins):
        raise UsageError(
            f"--crew {size} takes {size} signed-in accounts, not {1 + len(logins)}. "
            "Give --account once for each bot."
        )
    else:
        accounts = [replace(account, login=login) for login in logins]
    names = [(each.login or each.name).lower() for each in (account, *accounts)]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise UsageError(f"Two of the crew would be {twice}, and each would kick the other off the server.")
    return [replace(settings, account=each, chat=ChatSettings()) for each in accounts]


def offline_helpers(settings: Settings, size: int) -> list[Settings]:
    """Hodman2 and so on, whichever account the settings name."""
    return settings_of_helpers(replace(settings, account=AccountSettings()), size)


def _numbered(name: str, number: int) -> str:
    return f"{name[: _LONGEST_NAME - len(str(number))]}{number}"
