"""Puts the page together, and names what a browser may ask for."""

from __future__ import annotations

import secrets
from functools import partial
from importlib.resources import files
from pathlib import PurePath
from typing import Any

from msgspec import Struct
from twisted.internet.error import CannotListenError

from hodman import Bot, Disconnected
from hodman_features.jobs import Jobs
from hodman_features.schematics import check_file_size
from hodman_features.web import state
from hodman_features.web.atlas import Atlas
from hodman_features.web.console import Console, Order
from hodman_features.web.door import Door, token_in
from hodman_features.web.files import Files
from hodman_features.web.glances import Glances
from hodman_features.web.materials import as_csv, materials
from hodman_features.web.messages import Messages
from hodman_features.web.server import Answer, Connections, Handler, Request, Server
from hodman_features.web.spare_time import SpareTime
from hodman_features.web.stream import Streams
from hodman_protocol.errors import UsageError

_LOOPBACK = "127.0.0.1"
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
# Of the processor's time, for the page's work in the tick and for that on a thread.
_SHARE_AT_WORK, _SHARE_WHEN_IDLE = 0.03, 0.2
_THREAD_SHARE_AT_WORK, _THREAD_SHARE_WHEN_IDLE = 0.1, 1.0


class _Move(Struct):
    job: int
    before: int | None


class Page:
    """For a bot that has started. It ends with the bot."""

    def __init__(self, bot: Bot) -> None:
        if (jobs := bot.feature(Jobs)) is None:
            raise UsageError("--web needs the feature `jobs`. Take it out of features.disabled.")
        self._bot, self._jobs, self._scope = bot, jobs, bot.scope.child()
        runtime, scope = bot.runtime, self._scope
        self.token = token_in(bot.home.page_token)
        # By which a page that was open knows that the bot has restarted.
        self._run = secrets.token_hex(4)
        self._last_loss = ""

        def share(at_work: float, when_idle: float) -> float:
            return at_work if bot.lease.holder else when_idle

        in_the_tick = SpareTime(runtime, scope, partial(share, _SHARE_AT_WORK, _SHARE_WHEN_IDLE))
        on_a_thread = SpareTime(
            runtime, scope, partial(share, _THREAD_SHARE_AT_WORK, _THREAD_SHARE_WHEN_IDLE)
        )
        messages = Messages(bot, scope)
        self._console = Console(bot, jobs.queue, messages)
        self._atlas = Atlas(bot, scope, in_the_tick)
        self._files = Files(bot, jobs, on_a_thread)
        self._glances = Glances(bot, jobs, in_the_tick, on_a_thread)
        self._count_materials = partial(materials, jobs, self._glances, in_the_tick)
        self._streams = Streams(runtime, self._describe, messages)
        # After the messages, so that theirs of the loss goes out too.
        scope.on_close(runtime.events.subscribe(Disconnected, self._note_loss))
        self._commands = [
            {"name": each.name, "usage": each.usage, "summary": each.summary}
            for each in bot.chat.dispatcher.commands
        ]
        door = Door(self.token, bot.settings.web.hosts)
        check_size = partial(check_file_size, limits=jobs.selections.limits)
        self.connections = Connections(Server(runtime, scope, door, self._routes(), check_size))
        scope.on_close(self.connections.hang_up)
        scope.on_close(self._streams.close)
        scope.spawn(self._atlas.run())
        scope.spawn(self._streams.run())

    def listen(self, port: int) -> str:
        """Gives the link. It holds an owner's power, so keep it out of logs."""
        reactor: Any = self._bot.environment.clock
        try:
            listening = reactor.listenTCP(port, self.connections, interface=_LOOPBACK)
        except CannotListenError as error:
            cause = getattr(error.socketError, "strerror", error.socketError)
            raise UsageError(f"Cannot serve the page on port {port}: {cause}. Choose another.") from None
        self._scope.on_close(listening.stopListening)
        return f"http://{_LOOPBACK}:{listening.getHost().port}/?token={self.token}"

    def _routes(self) -> dict[str, Handler]:
        return _shipped_files() | {
            "GET /api/events": self._streams.open,
            "POST /api/command": self._command,
            "POST /api/move": self._move_job,
            "GET /api/map": self._map,
            "GET /api/files": self._list_files,
            "PUT /api/file": self._upload,
            "GET /api/file": self._file_facts,
            "GET /api/thumbnail": self._thumbnail,
            "GET /api/plan": self._plan,
            "GET /api/check": self._check,
            "GET /api/picture": self._picture,
            "GET /api/materials": self._materials,
            "GET /api/materials.csv": self._materials_csv,
            "GET /api/result": self._result,
        }

    def _describe(self) -> dict[str, object]:
        bot, jobs, asked = self._bot, self._jobs, self._console.asked
        options = bot.settings.build
        return {
            "run": self._run,
            "commands": self._commands,
            "mostBytes": jobs.selections.limits.max_file_bytes,
            "bot": state.bot_part(bot, self._last_loss),
            "jobs": state.jobs_part(jobs),
            "progress": state.progress_part(jobs),
            "selection": state.selection_part(jobs),
            "question": asked and {"id": asked.id, "text": asked.text},
            "landmarks": state.landmarks_part(bot, jobs),
            "players": state.players_part(bot),
            "map": {"edition": self._atlas.edition, "revision": self._atlas.revision},
            "blocks": bot.world.revision,
            "area": state.area_part(bot, jobs),
            "options": {"obstacles": options.obstacles, "foundation": options.foundation},
        }

    def _note_loss(self, loss: Disconnected) -> None:
        self._last_loss = loss.reason
        if not loss.will_retry:
            # The bot stops before the next turn of the streams.
            self._streams.push()

    async def _command(self, request: Request) -> Answer:
        reply = await self._console.run(request.form(Order))
        self._streams.push()
        return Answer.json(reply)

    async def _move_job(self, request: Request) -> Answer:
        move = request.form(_Move)
        self._jobs.queue.move(move.job, move.before)
        self._streams.push()
        return Answer.json({})

    async def _map(self, request: Request) -> Answer:
        return Answer(self._atlas.since(request.number("since")), "application/octet-stream")

    async def _list_files(self, _request: Request) -> Answer:
        return Answer.json(await self._files.listing())

    async def _upload(self, request: Request) -> Answer:
        assert request.content is not None
        return Answer.json({"name": await self._files.upload(request.word("name"), request.content)})

    async def _file_facts(self, request: Request) -> Answer:
        glimpse = await self._files.glimpse(request.word("name"))
        return Answer.json({"facts": glimpse.facts, "isReadable": bool(glimpse.png)})

    async def _thumbnail(self, request: Request) -> Answer:
        return Answer((await self._files.glimpse(request.word("name"))).png, "image/png")

    async def _plan(self, _request: Request) -> Answer:
        return Answer(await self._glances.plan(), "image/png")

    async def _check(self, _request: Request) -> Answer:
        return Answer.json(await self._glances.outlook())

    async def _picture(self, request: Request) -> Answer:
        is_planned, earthwork = bool(request.number("planned")), request.number("earthwork")
        return Answer(await self._glances.picture(is_planned=is_planned, earthwork=earthwork), "image/png")

    async def _materials(self, _request: Request) -> Answer:
        return Answer.json(await self._count_materials())

    async def _materials_csv(self, _request: Request) -> Answer:
        table = as_csv(await self._count_materials())
        saved_as = {"Content-Disposition": 'attachment; filename="materials.csv"'}
        return Answer(table.encode(), "text/csv; charset=utf-8", headers=saved_as)

    async def _result(self, request: Request) -> Answer:
        return Answer.json(await self._glances.result(request.number("layer"), request.number("earthwork")))


def _shipped_files() -> dict[str, Handler]:
    async def give(answer: Answer, _request: Request) -> Answer:
        return answer

    routes: dict[str, Handler] = {}
    for file in (files(__package__) / "static").iterdir():
        if kind := _TYPES.get(PurePath(file.name).suffix):
            path = "/" if file.name == "index.html" else f"/{file.name}"
            routes[f"GET {path}"] = partial(give, Answer(file.read_bytes(), f"{kind}; charset=utf-8"))
    return routes
