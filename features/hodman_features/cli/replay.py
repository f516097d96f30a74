"""`hodman replay`: list a recording's packets, and say what a bot makes of them."""

from __future__ import annotations

import json
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hodman_features.cli.options import json_option
from hodman_protocol.wording import counted

if TYPE_CHECKING:
    from hodman_protocol.recording import Captured, Mark, Recording


@click.command("replay")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--summary", is_flag=True, help="Leave out the list of packets.")
@json_option
def command(file: Path, summary: bool, as_json: bool) -> None:
    """Feed a capture to a bot, list its packets, and show where the bot ends up."""
    from hodman_protocol.recording import Captured, read_recording

    recording = read_recording(file)
    counts: dict[str, Counter[str]] = {"toClient": Counter(), "toServer": Counter()}
    seconds = 0.0
    for entry in recording:
        seconds = entry.seconds
        if isinstance(entry, Captured):
            counts[entry.packet.direction][entry.packet.name] += 1
        if not (summary or as_json):
            click.echo(_line(entry))
    received, sent = counts.values()
    report = {
        "game_version": recording.version.name,
        "player": recording.player,
        "seconds": seconds,
        "packets": received.total() + sent.total(),
        "received": dict(received.most_common()),
        "sent": dict(sent.most_common()),
        **_outcome(recording),
    }
    click.echo(json.dumps(report) if as_json else _summary(report))


def _line(entry: Captured | Mark) -> str:
    from hodman_protocol.recording import Mark

    if isinstance(entry, Mark):
        return f"{entry.seconds:9.3f}  -- {entry.name}"
    packet = entry.packet
    arrow = "<-" if packet.direction == "toClient" else "->"
    size = "withheld" if entry.withheld else f"{len(packet.payload):,} B"
    return f"{entry.seconds:9.3f}  {arrow} {packet.state:<14}{packet.name:<30}{size:>12}"


def _outcome(recording: Recording) -> dict[str, Any]:
    from hodman.events import Disconnected
    from hodman.testing import Replay

    endings: list[str] = []
    with Replay(recording.path) as replay:
        replay.bot.on(Disconnected)(lambda event: endings.append(event.reason))
        replay.play_to_end()
        world, me = replay.bot.world, replay.bot.me
        return {
            "position": [round(part, 3) for part in me.position] if me.in_world else None,
            "dimension": world.dimension.name,
            "chunks": len(world.chunks),
            "entities": len(world.entities),
            "disconnected": endings[0] if endings else None,
        }


def _summary(report: dict[str, Any]) -> str:
    text = (
        f"{counted(report['packets'], 'packet')} in {report['seconds']:.1f} s, on {report['game_version']}. "
    )
    if report["position"] is None:
        return text + (
            f"Disconnected: {report['disconnected']}" if report["disconnected"] else "The bot never spawned."
        )
    position = " ".join(f"{part:.11g}" for part in report["position"])
    seen = f"{counted(report['chunks'], 'chunk')} and {counted(report['entities'], 'entity', 'entities')}"
    return f"{text}{report['player']} ends at {position}, with {seen}."
