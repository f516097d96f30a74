"""`hodman login`."""

from __future__ import annotations

import json
import sys
from collections.abc import Coroutine
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from hodman.home import Home
from hodman_features.cli import logs
from hodman_features.cli.options import Flags, config_option, json_option
from hodman_protocol.errors import UsageError

if TYPE_CHECKING:
    from hodman_protocol.auth import Accounts, DeviceCode, SavedAccount

_Result = TypeVar("_Result")


@click.command("login")
@click.option("--application-id", metavar="ID", help="Your Azure application's id, as approved by Mojang.")
@click.option("--service-url", metavar="URL", help="Sign in to this authlib-injector style service instead.")
@click.option("--user", metavar="NAME", help="Your user name or e-mail address at that service.")
@click.option("--account", metavar="NAME", help="Which player, if you have several at that service.")
@click.option("--list", "list_only", is_flag=True, help="Show the accounts that are signed in.")
@click.option("--sign-out", metavar="NAME", help="Forget this account's tokens.")
@config_option
@json_option
def command(
    application_id: str | None,
    service_url: str | None,
    user: str | None,
    account: str | None,
    list_only: bool,
    sign_out: str | None,
    config: Path | None,
    as_json: bool,
) -> None:
    """Sign in to a Microsoft account, with a code that you enter in any browser. Repeat for more accounts."""
    from twisted.internet import reactor

    from hodman_protocol.auth import Accounts

    if list_only and sign_out is not None:
        raise UsageError("Give --list or --sign-out, not both.")
    if application_id and service_url:
        raise UsageError(
            "Give --application-id for Microsoft or --service-url for another service, not both."
        )
    settings = Flags(config=config).settings().account
    if service_url is None:
        service_url = "" if application_id else settings.service_url
    accounts = Accounts(
        Home.locate().tokens,
        clock=reactor,
        application_id=application_id or settings.application_id,
        service_url=service_url,
    )
    if list_only:
        shown = accounts.saved()
        text = "\n".join(map(_describe, shown)) or "No account is signed in. Run `hodman login`."
    elif sign_out is not None:
        shown = [accounts.sign_out(sign_out)]
        text = f"Signed out {_describe(shown[0])}."
    else:
        shown = [_sign_in(accounts, reactor, service_url.strip(), user, account)]
        text = f"Signed in as {_describe(shown[0])}. Join with --account {shown[0].profile.name}."
    click.echo(json.dumps({"accounts": [_as_json(each) for each in shown]}) if as_json else text)


def _sign_in(
    accounts: Accounts, reactor: Any, service_url: str, user: str | None, player: str | None
) -> SavedAccount:
    if not service_url:
        if user is not None or player is not None:
            flag = "--account" if user is None else "--user"
            raise UsageError(f"{flag} needs --service-url. A Microsoft account is chosen in the browser.")
        return _run(reactor, accounts.sign_in_with_microsoft(_show))
    if sys.stdin.isatty():
        user = user or click.prompt(f"User name at {service_url}", err=True)
        password = click.prompt("Password at that service (not Microsoft's)", hide_input=True, err=True)
    else:
        password = sys.stdin.readline().rstrip("\r\n")
    if not (user and password):
        raise UsageError("Without a terminal, give --user, and the password on standard input.")
    return _run(reactor, accounts.sign_in_with_password(user, password, player=player or ""))


def _run(reactor: Any, work: Coroutine[Any, Any, _Result]) -> _Result:
    from twisted.internet.defer import Deferred
    from twisted.python.failure import Failure

    outcome: list[_Result | Failure | click.Abort] = []

    def finish(result: _Result | Failure) -> None:
        if not outcome:
            outcome.append(result)
            reactor.stop()

    logs.include_twisted()
    reactor.callWhenRunning(lambda: Deferred.fromCoroutine(work).addBoth(finish))
    # Ctrl-C stops the reactor, and whatever fails while it shuts down is not news.
    reactor.addSystemEventTrigger("before", "shutdown", lambda: outcome.append(click.Abort()))
    reactor.run()
    if isinstance(result := outcome[0], click.Abort):
        raise result
    if isinstance(result, Failure):
        result.raiseException()
    return result


def _show(challenge: DeviceCode) -> None:
    click.echo(
        f"Open {challenge.url} and enter the code {challenge.code}. "
        f"It is good for {challenge.minutes_valid} minutes.\n"
        "Sign in there with the account that the bot will use.",
        err=True,
    )


def _describe(account: SavedAccount) -> str:
    return f"{account.profile.name} ({account.service_url or 'Microsoft'})"


def _as_json(account: SavedAccount) -> dict[str, str]:
    return {
        "name": account.profile.name,
        "uuid": str(account.profile.uuid),
        "service": account.service_url or "microsoft",
    }
