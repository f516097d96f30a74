"""What `hodman build` and `hodman demo` share: the progress bar and the last words."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress as Bar, TextColumn

from hodman_features.builder import BuildPhase, Outcome, Progress, Report, Why

if TYPE_CHECKING:
    from hodman_features.cli.demo_audit import Harm

_EXCEPTIONS_SHOWN = 12
_LINES_A_JOB = 10


@contextmanager
def progress_display(name: str) -> Iterator[Callable[[Progress], None]]:
    """A bar on a terminal. A log file gets a line for each tenth and for each wait."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield _ProgressLines(name)
        return
    name_column = TextColumn("{task.description}", markup=False)
    doing_column = TextColumn("{task.fields[doing]}", markup=False)
    with Bar(
        name_column, BarColumn(), MofNCompleteColumn(), doing_column, console=console, transient=True
    ) as bar:
        task = bar.add_task(name[:30], doing="")
        yield lambda now: bar.update(task, total=now.count[1], completed=now.count[0], doing=_describe(now))


def print_report(report: Report, *, as_json: bool, harm: Harm | None = None) -> None:
    if as_json:
        click.echo(report.summary(), err=True)
        click.echo(json.dumps(report.as_json() | (harm.as_json() if harm else {})))
        return
    click.echo(report.summary())
    ranked = sorted(report.exceptions, key=lambda problem: problem.reason.is_left_out)
    for at, block, reason, detail in ranked[:_EXCEPTIONS_SHOWN]:
        click.echo(f"  {at}  {block.name}: {Why(reason, detail)}")
    if len(ranked) > _EXCEPTIONS_SHOWN:
        click.echo(f"  and {len(ranked) - _EXCEPTIONS_SHOWN:,} more, which --json lists")
    for note in report.notes:
        click.echo(note)
    click.echo(
        f"Placed {report.placed:,}, broke {report.broken:,} and misplaced {report.misplaced:,} "
        f"in {_duration(report.seconds)} of game time."
    )
    if harm and any(harm.as_json().values()):
        click.echo(harm.summary())


def exit_status(report: Report) -> int:
    return 0 if report.state is Outcome.DONE else 1


class _ProgressLines:
    def __init__(self, name: str) -> None:
        self._name = name
        self._last: tuple[int, str] | None = None

    def __call__(self, now: Progress) -> None:
        mark = int(now.fraction * _LINES_A_JOB), now.doing if now.phase is BuildPhase.WAITING else ""
        if mark != self._last and now.phase is not BuildPhase.ENDED:
            self._last, (done, total) = mark, now.count
            click.echo(f"{self._name}: {now.fraction:.0%} ({done:,}/{total:,}), {_describe(now)}", err=True)


def _describe(now: Progress) -> str:
    if now.phase is BuildPhase.WAITING:
        return f"waiting: {now.doing}"
    if now.phase is not BuildPhase.BUILDING:
        return now.doing
    left = "" if now.seconds_left is None else f", about {_duration(now.seconds_left)} left"
    return f"{now.doing}, layer {now.layer}/{now.layers}{left}"


def _duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"
