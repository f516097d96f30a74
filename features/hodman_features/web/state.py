"""The bot and its jobs at this moment, in parts that are sent only when they change."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeAlias

from msgspec.structs import replace

from hodman import Bot, Box, Entity, Priority
from hodman.chat import PAGE
from hodman.jobs import JobRecord, Stage
from hodman_features.jobs import Jobs, Selection, duration
from hodman_features.supplies import Supplies

Part: TypeAlias = dict[str, object]

_ENDED_JOBS_SHOWN, _MOST_PLAYERS = 8, 100


def bot_part(bot: Bot, last_loss: str) -> Part:
    me, holder = bot.me, bot.lease.holder
    why_away = bot.front_door.waiting_for if bot.session.link else last_loss or "I am joining the server."
    return {
        "name": me.name,
        "server": str(bot.address),
        "isConnected": bot.session.link is not None,
        "inWorld": me.in_world,
        "whyAway": why_away or "",
        "mode": me.game_mode.name.lower(),
        "health": round(me.health),
        "food": me.food,
        "dimension": bot.world.dimension.name,
        "position": me.position.block,
        # A job tells of its own steps.
        "errand": bot.lease.doing if holder and holder.priority is not Priority.JOB else "",
    }


def jobs_part(jobs: Jobs) -> list[Part]:
    ended = [record for record in reversed(jobs.queue.records) if not record.is_open]
    return [_job(jobs, record) for record in (*jobs.queue.open, *ended[:_ENDED_JOBS_SHOWN])]


def progress_part(jobs: Jobs) -> Part | None:
    """Of the job whose turn it is."""
    if (record := jobs.queue.active) is None:
        return None
    steps, progress = jobs.queue.status(record.id).activity.steps, jobs.progress
    counting = next((step for step in steps if step.total), None)
    part: Part = {
        "job": record.id,
        "steps": [step.text for step in steps],
        "done": counting.done if counting else 0,
        "total": counting.total if counting else 0,
        "crew": jobs.crew.describe() if jobs.crew else "",
    }
    if progress is None:
        return part
    done, total = progress.count
    return part | {
        "done": done,
        "total": total,
        "isDigging": progress.to_dig > 0,
        "broken": progress.broken,
        "layer": f"{progress.layer} of {progress.layers}",
        "perMinute": round(progress.rate * 60),
        "timeLeft": duration(progress.seconds_left) if progress.seconds_left else "",
    }


def selection_part(jobs: Jobs) -> Part | None:
    if (selection := jobs.selections.current) is None:
        return None
    record = jobs.current_job
    return {
        "name": selection.name,
        "size": selection.turned_size,
        "origin": selection.origin if _is_here(jobs.bot, selection) else None,
        "rotation": selection.rotation,
        "isMirrored": selection.mirror is not None,
        "fillsMaps": selection.fills_maps,
        "design": str(hash(design_of(selection))),
        "version": str(hash(selection)),
        "job": record.id if record and record.is_open else None,
    }


def landmarks_part(bot: Bot, jobs: Jobs) -> Part:
    supplies = bot.feature(Supplies)
    return {
        "chests": sorted({(x, z) for x, _, z in supplies.linked_cells}) if supplies else [],
        "gathering": [_box(plot.box) for plot in supplies.stores.land.plots] if supplies else [],
        "sites": [
            {"job": record.id, "title": record.title, **_box(box)} for record, box in _sites(bot, jobs)
        ],
    }


def area_part(bot: Bot, jobs: Jobs) -> Part | None:
    area = jobs.areas.of(PAGE)
    return _box(area.box) if area.box and area.dimension == bot.world.dimension.name else None


def players_part(bot: Bot) -> list[Part]:
    """The bot comes first."""
    me, world = bot.me, bot.world
    if not me.in_world:
        return []
    others = [entity for entity in world.entities.values() if entity.kind == "player"][:_MOST_PLAYERS]
    named = [(me.name, Entity(me.entity_id, me.uuid, "player", me.position, me.look))]
    named += [(world.players.get(entity.uuid, ""), entity) for entity in others]
    return [
        {
            "name": name,
            "x": round(each.position.x, 1),
            "z": round(each.position.z, 1),
            "yaw": round(each.look.yaw),
        }
        for name, each in named
    ]


def design_of(selection: Selection) -> Selection:
    """The same wherever it stands."""
    return replace(selection.without_allowed(), origin=None, dimension="")


def _job(jobs: Jobs, record: JobRecord) -> Part:
    status = jobs.queue.status(record.id)
    is_an_unpaused_undo = record.kind == "undo" and record.stage is not Stage.PAUSED
    return {
        "id": record.id,
        "title": record.title,
        "starter": record.starter,
        "at": record.site.low if record.site else None,
        "isEarthwork": record.kind == "area",
        "state": status.state,
        "inWords": jobs.state_in_words(record),
        "why": f"{status.activity.waits_for} {status.activity.advice}".strip() or status.note,
        "mayUndo": record.has_begun and record.kind != "get" and not is_an_unpaused_undo,
    }


def _sites(bot: Bot, jobs: Jobs) -> Iterator[tuple[JobRecord, Box]]:
    for record in jobs.queue.open:
        if record.site and record.world and record.world.dimension == bot.world.dimension.name:
            yield record, record.site


def _is_here(bot: Bot, selection: Selection) -> bool:
    return selection.dimension == bot.world.dimension.name


def _box(box: Box) -> Part:
    return {"low": box.low, "high": box.high}
