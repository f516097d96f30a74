"""A job done by an operator's /fill and /setblock. The obstacle mode and the guard still apply."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Generator, Iterable, Mapping
from functools import partial

import numpy as np
from numpy.typing import NDArray

from hodman.foresight import Fate, Foresight, cells_to_spare, fluid_of
from hodman.tasks import Action, Purpose
from hodman_features.builder.model.blueprint import AIR_ID, TABLE_SIZE
from hodman_features.builder.model.draining import is_watertight
from hodman_features.builder.model.problems import Reason, Why
from hodman_features.builder.model.progress import BuildPhase
from hodman_features.builder.model.sifting import StateTest, beside, pieces, singles
from hodman_features.builder.model.site import positions_in
from hodman_features.builder.model.survey import Status
from hodman_features.builder.model.turns import Turn, turn_of
from hodman_features.builder.plan import findings
from hodman_features.builder.plan.cuboids import merge
from hodman_features.builder.plan.harm import Harm, why_unsafe
from hodman_features.builder.run.emptying import empty_containers
from hodman_features.builder.run.travel import look_again
from hodman_features.builder.run.workplace import Workplace
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Box, ChunkPos
from hodman_protocol.lengths import text_units, writable
from hodman_protocol.messages import SignText, SystemChat
from hodman_protocol.registry import Trait
from hodman_protocol.text import plain_text, translation_key
from hodman_protocol.wording import with_article

# The game's default. Each later pass tries smaller boxes, in case the server's limit is lower.
FILL_LIMITS = (32768, 512, 1)
_MOST_QUEUED = 16
_QUIET_SECONDS = 1.0
_LONGEST_WAIT_SECONDS = 30.0
_NOTHING = -1


class Override:
    def __init__(self, place: Workplace, enter: Callable[[BuildPhase], None]) -> None:
        self._place, self._enter = place, enter
        self._state, self._bot, self._world = place.state, place.bot, place.bot.world
        self._quirks = place.bot.context.quirks
        self._notes: list[str] = []

    async def run(self) -> list[str]:
        """Gives notes for the report."""
        state, runtime = self._state, self._bot.runtime
        if why := await runtime.work(findings.why_not_start(state, self._world)):
            state.stopped = why
            return []
        try:
            await self._force_chunks()
            for limit in FILL_LIMITS:
                check = await runtime.work(findings.check(state, self._world, creative=True, by_command=True))
                full = await empty_containers(self._place, check.to_break)
                fills = await runtime.work(self._plan(check, full, limit))
                if not fills:
                    break
                self._enter(BuildPhase.BUILDING)
                before = state.survey.correct
                await self._send(fills)
                await self._look_again()
                state.placed += max(0, state.survey.correct - before)
                state.broken += sum(self._world.block_at(at) != block for at, block in check.to_break.items())
        finally:
            # Even after a cancel. The ledger keeps the chunks until the server is known to have heard.
            self._bot.chat.outbox.drop_commands()
            _queue_release(self._place)
        await _confirm_release(self._place)
        for position in state.survey.cells(Status.MISSING):
            state.order.parked.setdefault(position, Why(Reason.UNSTABLE))
        return self._notes

    async def _force_chunks(self) -> None:
        bot, ledger = self._bot, self._place.ledger
        if not bot.chat.has_command("forceload"):
            return
        answers: list[SystemChat] = []
        stop_listening = bot.context.on_message(SystemChat, answers.append)
        try:
            bot.chat.command("forceload query")
            is_answered = await bot.runtime.until(lambda: any(map(_is_about_forcing, answers)), 3.0)
        finally:
            stop_listening()
        # With command feedback off, the server is silent exactly when there are such chunks.
        if not is_answered:
            self._notes.append(
                "I force-loaded nothing, as the server would not say which chunks already are."
            )
            return
        # Chunks that somebody else keeps loaded must stay so afterwards.
        listed = " ".join(plain_text(answer.content) for answer in answers if _is_about_forcing(answer))
        theirs = {ChunkPos(int(x), int(z)) for x, z in re.findall(r"\[(-?\d+), (-?\d+)\]", listed)}
        ledger.set_forced(set(self._place.site.box.chunks()) - theirs)
        for corners in _strips(ledger.forced):
            await self._command(f"forceload add {corners}")

    def _plan(
        self, check: findings.Check, full: Mapping[BlockPos, Why], limit: int
    ) -> Generator[None, None, list[tuple[Box, int]]]:
        state, site, registry = self._state, self._state.site, self._world.registry
        ids = np.full(TABLE_SIZE, _NOTHING, np.int32)
        ids[: len(site.palette)] = [each or _NOTHING for each in state.blueprint.ids]
        status = state.survey.status
        to_set = (
            (status == int(Status.MISSING))
            | (status == int(Status.ADJUSTABLE))
            | (status == int(Status.UNSETTLED))
        )
        cleared = np.full(status.shape, _NOTHING, np.int32)
        for at in check.to_break:
            cleared[site.cell_of(at)] = AIR_ID
            to_set[site.cell_of(at)] = state.blueprint.wants_block(at)
        left = {each.at: Why(each.reason, each.detail) for each in (*check.spared, *check.unsafe)}
        for at, kind in cells_to_spare(self._world).items():
            if at in site.box:
                left[at] = Why(Reason.BLOCKED, f"by {with_article(kind)}")
        for each in check.unsupported:
            falls = registry.traits.item(registry.state_id(each.block)) & int(Trait.GRAVITY)
            if falls or not self._bot.chat.has_strict_placement:
                left[each.at] = Why(Reason.UNSUPPORTED)
        for at, why in (left | dict(full)).items():
            cleared[site.cell_of(at)], to_set[site.cell_of(at)] = _NOTHING, False
            state.order.parked[at] = why
        plugs = yield from self._plug_fluids(cleared, to_set, ids)
        labels = np.where(to_set, ids[site.grid], _NOTHING)
        signs = [site.origin.offset(*at) for at in site.schematic.signs if labels[at.y, at.z, at.x] >= 0]
        alone = [(Box(at, at), int(labels[site.cell_of(at)])) for at in signs]
        for at in signs:
            labels[site.cell_of(at)] = _NOTHING
        if state.options.support is not None:
            state.supports += len(check.supports)
            alone += [(Box(at, at), registry.state_id(state.options.support)) for at in check.supports]
        removals = yield from _boxes(cleared, site.origin, limit)
        fills = yield from _boxes(labels, site.origin, limit)
        return [
            *(yield from _boxes(plugs, site.origin, limit)),
            *sorted(removals, key=lambda fill: -fill[0].high.y),
            *sorted(fills + alone, key=self._turn),
        ]

    def _plug_fluids(
        self, cleared: NDArray[np.int32], to_set: NDArray[np.bool_], ids: NDArray[np.int32]
    ) -> Generator[None, None, NDArray[np.int32]]:
        """What goes into the site's fluids before anything else. Cells that must not open are unmarked."""
        state, site, world = self._state, self._state.site, self._world
        plugs, stone = np.full(cleared.shape, _NOTHING, np.int32), world.registry.blocks["stone"].state_ids[0]
        is_fluid = StateTest(partial(fluid_of, world.registry))
        for box in pieces(site) if (cleared == AIR_ID).any() else ():
            for at in singles(is_fluid(world.read(box)), box.low):
                if at is None:
                    yield
                elif to_set[cell := site.cell_of(at)] and is_watertight(state.blueprint, at):
                    plugs[cell], cleared[cell], to_set[cell] = ids[site.grid[cell]], _NOTHING, False
                elif cleared[cell] == AIR_ID:
                    plugs[cell] = stone
        plugged = dict.fromkeys(positions_in(plugs != _NOTHING, site.origin), stone)
        sight = Foresight(world).after(plugged)
        harm = Harm(state, sight, is_clearing=True, staying=state.order.parked)
        for box in pieces(site) if (cleared == AIR_ID).any() else ():
            is_wet = beside(is_fluid(world.read(box.grown(1))))
            for at in singles((cleared[site.slices_of(box)] == AIR_ID) & is_wet, box.low):
                if at is None:
                    yield
                    continue
                dug = sight.dig(at, by_hand=False)
                # Its own block takes its place in one step, with no gap for the fluid.
                if to_set[cell := site.cell_of(at)]:
                    cleared[cell] = _NOTHING if any(each.fate is Fate.FLOODED for each in dug) else AIR_ID
                elif (effect := harm.of(dug, digging=True)) and effect.fate is Fate.FLOODED:
                    cleared[cell], state.order.parked[at] = _NOTHING, why_unsafe(at, effect)
        return plugs

    def _turn(self, fill: tuple[Box, int]) -> tuple[int, bool, int, int]:
        """Without `strict` a block pops off unless what holds it came first."""
        box, state_id = fill
        book = self._state.blueprint.book
        heights = {cell.y - box.low.y for cell in book.supports(box.low, state_id)}
        is_head = self._world.registry.block_of(state_id).name == "piston_head"
        stage = Turn.MOVER if is_head else turn_of(book, state_id)
        return stage, bool(heights), -box.high.y if heights == {1} else box.low.y, is_head

    async def _send(self, fills: Iterable[tuple[Box, int]]) -> None:
        build_state, registry = self._state, self._world.registry
        for box, state_id in fills:
            state = registry.state(state_id)
            for piece in (
                Box(box.low._replace(y=y), box.high._replace(y=y)) for y in range(box.low.y, box.high.y + 1)
            ):
                await self._bot.runtime.work(self._log(piece, state))
            await self._command(self._text(box, state))
            build_state.meter.count(self._bot.runtime.now)

    def _log(self, box: Box, state: BlockState) -> Generator[None, None, None]:
        build_state, now = self._state, self._bot.runtime.now
        purpose = build_state.purpose or (Purpose.CLEAR if state.is_air else Purpose.BUILD)
        cells = list(box)
        for start in range(0, len(cells), 128):
            found = (
                (cell, self._world.block_at(cell) or BlockState("air")) for cell in cells[start : start + 128]
            )
            build_state.ledger.record_all(Action(now, purpose, cell, before, state) for cell, before in found)
            if start:
                yield

    def _text(self, box: Box, state: BlockState) -> str:
        mode = " strict" if self._bot.chat.has_strict_placement else ""
        if box.volume > 1:
            return f"fill {box.low} {box.high} {state}{mode}"
        sign = self._place.site.sign_at(box.low) if state.name.endswith("_sign") else None
        data = sign_data(sign, as_json=not self._quirks.text_is_snbt) if sign else ""
        if text_units(f"setblock {box.low} {state}{data}{mode}") > self._quirks.longest_command:
            self._notes.append(f"The text of the sign at {box.low} is too long for a command.")
            data = ""
        return f"setblock {box.low} {state}{data}{mode}"

    async def _command(self, text: str) -> None:
        chat = self._bot.chat
        while chat.outbox.queued_commands >= _MOST_QUEUED:
            await self._bot.runtime.ticks()
        chat.command(text)

    async def _look_again(self) -> None:
        self._enter(BuildPhase.VERIFYING)
        await _wait_until_quiet(self._place)
        await look_again(self._place)


def sign_data(text: SignText, *, as_json: bool) -> str:
    """The lines stay text whatever they hold: each is a quoted string, never a component."""

    def quoted(line: str) -> str:
        plain = "".join(character for character in writable(line) if character.isprintable())
        inner = json.dumps(plain, ensure_ascii=False) if as_json else plain
        return '"' + inner.replace("\\", "\\\\").replace('"', '\\"') + '"'

    sides = {"front_text": text.front, "back_text": text.back}
    written = (
        f"{key}:{{messages:[{','.join(map(quoted, lines))}]}}" for key, lines in sides.items() if any(lines)
    )
    return f"{{{','.join(written)}}}" if any(text.front + text.back) else ""


async def release_chunks(place: Workplace) -> None:
    """Let go of the chunks that an interrupted override left force-loaded."""
    if place.ledger.forced and place.bot.chat.has_command("forceload"):
        _queue_release(place)
        await _confirm_release(place)


def _queue_release(place: Workplace) -> None:
    for corners in _strips(place.ledger.forced):
        place.bot.chat.command(f"forceload remove {corners}")


async def _confirm_release(place: Workplace) -> None:
    if place.ledger.forced:
        await _wait_until_quiet(place)
        place.ledger.set_forced(())


async def _wait_until_quiet(place: Workplace) -> None:
    """Until every command has gone and the site has stopped changing."""
    runtime, survey = place.bot.runtime, place.state.survey
    while place.bot.chat.outbox.queued_commands:
        await runtime.ticks()
    deadline, seen = runtime.now + _LONGEST_WAIT_SECONDS, -1
    while seen != survey.correct and runtime.now < deadline:
        seen = survey.correct
        await runtime.sleep(_QUIET_SECONDS)


def _is_about_forcing(chat: SystemChat) -> bool:
    return (translation_key(chat.content) or "").startswith("commands.forceload.")


def _strips(chunks: Iterable[ChunkPos]) -> list[str]:
    """The corners, in blocks, of rows of at most the 256 chunks that one command takes."""
    rows: list[list[ChunkPos]] = []
    for chunk in sorted(chunks):
        if rows and rows[-1][-1] == (chunk.x, chunk.z - 1) and len(rows[-1]) < 256:
            rows[-1].append(chunk)
        else:
            rows.append([chunk])
    return [f"{row[0].x * 16} {row[0].z * 16} {row[-1].x * 16} {row[-1].z * 16}" for row in rows]


def _boxes(
    labels: NDArray[np.int32], low: BlockPos, limit: int
) -> Generator[None, None, list[tuple[Box, int]]]:
    boxes = []
    for found in merge(labels, low, limit):
        if found is None:
            yield
        else:
            boxes.append(found)
    return boxes
