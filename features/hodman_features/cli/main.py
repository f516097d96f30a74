"""The `hodman` command: finds a subcommand, and turns its failures into a line and an exit status."""

from __future__ import annotations

import io
import sys
import traceback
from collections.abc import Sequence
from difflib import get_close_matches
from importlib import import_module

import click

from hodman_features.cli import logs
from hodman_protocol.errors import HodmanError, JoinError, UsageError

FAILED, BAD_USAGE, NOT_JOINED, INTERRUPTED = 1, 2, 3, 130

# Listed here so that `--help` imports none of them.
SUMMARIES = {
    "demo": "Rehearse a build on the embedded practice server.",
    "build": "Join a server, build a schematic, verify it and leave.",
    "run": "Stay on a server and obey chat and the terminal.",
    "practice": "Run the practice server alone, to try run and build on.",
    "inspect": "Show a schematic's size, blocks and materials.",
    "mapart": "Turn a picture into map art.",
    "login": "Sign in to a Microsoft account.",
    "probe": "Try placing, walking, digging and more on a server, and report.",
    "record": "Capture a connection to a file.",
    "replay": "Feed a capture to a bot and list its packets.",
    "config": "Write a commented hodman.toml, or check the one there is.",
}


def _verbose_option() -> click.Option:
    return click.Option(
        ["--verbose", "-v"],
        is_flag=True,
        expose_value=False,
        is_eager=True,
        callback=lambda _context, _option, given: logs.be_verbose() if given else None,
        help="Log more, with tracebacks.",
    )


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(SUMMARIES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in SUMMARIES:
            if not ctx.resilient_parsing and (near := get_close_matches(cmd_name.lower(), SUMMARIES, 1)):
                ctx.fail(f"No such command {cmd_name!r}; the nearest is {near[0]}")
            return None
        command: click.Command = import_module(f"hodman_features.cli.{cmd_name}").command
        if all(parameter.name != "verbose" for parameter in command.params):
            command.params.append(_verbose_option())
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(SUMMARIES.items()))


@click.group(
    cls=LazyGroup,
    params=[_verbose_option()],
    invoke_without_command=True,
    context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 110},
)
@click.version_option(package_name="hodman")
@click.pass_context
def group(context: click.Context) -> None:
    """A bot account for Minecraft Java servers that builds schematics as a player would."""
    if context.invoked_subcommand is None:
        click.echo(context.get_help())


def run(arguments: Sequence[str] | None = None) -> int:
    """The exit status."""
    with logs.to_standard_error():
        try:
            status = group.main(arguments, prog_name="hodman", standalone_mode=False)
        except SystemExit as leaving:
            status = leaving.code
        except click.ClickException as error:
            context = getattr(error, "ctx", None)
            hint = f" See `{context.command_path} --help`." if context else ""
            return _fail(error.format_message().rstrip(".") + "." + hint, BAD_USAGE)
        except (click.Abort, KeyboardInterrupt):
            return INTERRUPTED
        except BaseException as error:
            return _explain(error)
    return status if isinstance(status, int) else 0


def main() -> None:
    # A console's code page may lack a character that is in a file's name or in chat.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    sys.exit(run())


def _explain(error: BaseException) -> int:
    from hodman.runtime import Cancelled

    if logs.is_verbose():
        traceback.print_exception(error)
    match error:
        case Cancelled():
            return INTERRUPTED
        case HodmanError():
            statuses = {UsageError: BAD_USAGE, JoinError: NOT_JOINED}
            return _fail(
                str(error), next((statuses[kind] for kind in statuses if isinstance(error, kind)), FAILED)
            )
        case OSError(filename=str(name), strerror=str(cause)):
            return _fail(f"Cannot use {name}: {cause}.", BAD_USAGE)
    return _fail(
        f"Unexpected {type(error).__name__}: {error}. Run again with --verbose to see where.", FAILED
    )


def _fail(message: str, status: int) -> int:
    click.echo(f"hodman: {message}", err=True)
    return status
