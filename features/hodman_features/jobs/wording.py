"""Selections, jobs and reports in a line of chat."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from hodman.world import World
from hodman_features.builder import FLUIDS, BuildPhase, Check, Problem, Progress, Reason, Report
from hodman_features.jobs.selection import Selection
from hodman_features.schematics import Material, Report as FileReport, Schematic
from hodman_protocol.blocks import AIR
from hodman_protocol.geometry import BlockPos
from hodman_protocol.registry import Registry
from hodman_protocol.wording import counted, list_items

_LINE = 180


def describe_file(schematic: Schematic, registry: Registry) -> str:
    report = FileReport.of(schematic, registry)
    adapted = report.schematic
    regions = f", {schematic.regions} regions" if schematic.regions > 1 else ""
    parts = [
        f"{schematic.name}: {'x'.join(map(str, schematic.size))}{regions}, "
        f"{counted(adapted.block_count, 'block')}, {counted(len(report.materials), 'material')}."
    ]
    if renamed := {state.name for state in schematic.counts} - {state.name for state in adapted.counts}:
        parts.append(f"{counted(len(renamed), 'block name')} converted for this version.")
    left_out: dict[str, Counter[str]] = {}
    for omission in report.omissions:
        left_out.setdefault(omission.reason, Counter())[omission.name] = omission.count
    parts += [f"Left out ({reason}): {list_items(names, 4)}." for reason, names in left_out.items()]
    if report.furnished:
        parts.append(f"With {report.furnished}.")
    if report.not_built:
        parts.append(f"Not built: {report.not_built}.")
    return " ".join(parts)


def describe_place(selection: Selection) -> str:
    facts = [f"Box {selection.box}" if selection.box else "Not placed yet", f"rotation {selection.rotation}"]
    if selection.mirror:
        facts.append("mirrored")
    if selection.layers:
        facts.append(f"layers {selection.layers[0]} to {selection.layers[1]}")
    return f"{', '.join(facts)}."


def lapse_of(selection: Selection) -> str:
    """For the end of the reply to a change that withdraws what was allowed."""
    cells = counted(len(selection.allowed), "cell is", "cells are")
    return f" {cells} no longer allowed; an owner may say allow again." if selection.allowed else ""


def count_broken(found: Check) -> int:
    return len(found.to_break) + sum(found.side_effects.values())


def describe_breakage(found: Check) -> str:
    """What `count_broken` includes that is not simply dug."""
    fluids: Counter[str] = Counter()
    for state, count in found.to_break.counts.items():
        if state.name in FLUIDS:
            fluids[state.name] += count
    parts = [beyond] if found.ground and (beyond := found.ground.describe_beyond()) else []
    if found.side_effects:
        parts.append(f"{list_items(found.side_effects, 3)} nearby, which would break, melt or decay")
    if fluids:
        parts.append(f"{list_items(fluids)}, which I take away")
    return f"That includes {', and '.join(parts)}." if parts else ""


def describe_ground(found: Check) -> str:
    return found.ground.warnings(remedy="an owner may say: set foundation <block>") if found.ground else ""


def describe_progress(progress: Progress) -> str:
    if progress.phase is BuildPhase.CLEARING:
        return (
            f"{counted(progress.broken, 'block')} removed so far, layer {progress.layer}/{progress.layers}."
        )
    if not progress.total:
        return ""
    facts = [f"{int(progress.fraction * 100)}% ({progress.correct:,}/{progress.total:,})"]
    if progress.phase is not BuildPhase.WAITING:
        facts.append(f"layer {progress.layer}/{progress.layers}")
        if progress.seconds_left is not None:
            facts += [f"{progress.rate * 60:,.0f} a minute", f"{duration(progress.seconds_left)} left"]
    upcoming = (
        f" Next: {progress.next_block[1].name} at {progress.next_block[0]}." if progress.next_block else ""
    )
    return f"{', '.join(facts)}.{upcoming}"


def describe_rows(problems: Iterable[Problem], world: World) -> Iterator[str]:
    """Like cells that lie in a row from west to east are named once."""

    def row_of(numbered: tuple[int, Problem]) -> tuple[str, str, BlockPos]:
        number, problem = numbered
        there, name = world.block_at(problem.at) or AIR, problem.block.name
        instead = "" if there.is_air or there.name == name else f" (it is {there.name})"
        return name, instead, problem.at.offset(-number, 0, 0)

    for (name, instead, _), row in groupby(enumerate(problems), row_of):
        first, *others = (problem.at for _, problem in row)
        yield f"{name} at {first} to {others[-1]}{instead}" if others else f"{name} at {first}{instead}"


def closing_line(report: Report, verdict: str = "", *, again: str = "") -> str:
    """It begins with Done, Finished, Waiting or Stopped. `again` repeats a job that has no schematic."""
    # That note counts all that is left lying, scaffolding included.
    is_told_twice = any(note.startswith("I could not pick up") for note in report.notes)
    verdict = verdict or (replace(report, scaffold_lost=0) if is_told_twice else report).headline()
    return sentences(verdict, *report.notes, _advice(report, again))


def _advice(report: Report, again: str) -> str:
    if report.short or report.exceptions.left_out == len(report.exceptions):
        return ""
    if report.remedy:
        return report.remedy
    if again and not report.stopped:
        return f"To try the rest again, say: {again}"
    is_blocked = report.exceptions.count_for(Reason.BLOCKED)
    return "Once that is clear, say: resume" if is_blocked else "Say verify to list them."


def sentences(*parts: str) -> str:
    """A command to copy ends without a full stop, so it gets one only if more follows."""
    *firsts, last = [part for part in parts if part] or [""]
    return " ".join([*(part + "." * part[-1].isalnum() for part in firsts), last])


def in_stacks(item: str, count: int, registry: Registry) -> str:
    """Such as "2,310 (1 box + 9 stacks + 6)"."""
    parts = boxes_and_stacks(item, count, registry)
    return f"{count:,} ({parts})" if parts else f"{count:,}"


def boxes_and_stacks(item: str, count: int, registry: Registry) -> str:
    """Nothing for less than two stacks."""
    material = Material.of(item, count, registry)
    if not material.boxes and material.stacks < 2:
        return ""
    parts = [
        material.boxes and counted(material.boxes, "box", "boxes"),
        material.stacks and counted(material.stacks, "stack"),
        material.loose,
    ]
    return " + ".join(str(part) for part in parts if part)


def duration(seconds: float) -> str:
    if seconds < 55:
        return "under a minute"
    minutes = round(seconds / 60)
    return f"about {minutes} min" if minutes < 120 else f"about {minutes / 60:.1f} h"


def file_size(size: int) -> str:
    return f"{max(1, round(size / 1024))} KB" if size < 1024**2 else f"{size / 1024**2:.1f} MB"


def packed(entries: Iterable[str], separator: str = ", ") -> list[str]:
    """As few lines as will hold them, since each line costs a second."""
    lines: list[str] = []
    for entry in entries:
        if lines and len(lines[-1]) + len(entry) < _LINE:
            lines[-1] += separator + entry
        else:
            lines.append(entry)
    return lines
