"""One night's story in order of time, so that a run that fails need not be run again to be understood."""

import gc
import inspect
import logging
from pathlib import Path

from hodman_features.jobs import Jobs


class Diary(logging.Handler):
    """It holds the server's log, the bots' logs, what each job is doing and the cells that it puts off."""

    def __init__(self, night, path):
        super().__init__()
        self._night, self._file = night, Path(path).open("w", buffering=1)  # noqa: SIM115
        self._copied, self._doing, self._parked = 0, None, {}
        self.errors = []
        logging.getLogger().addHandler(self)
        logging.getLogger().setLevel(logging.INFO)

    def close(self):
        logging.getLogger().removeHandler(self)
        logging.getLogger().setLevel(logging.WARNING)
        self._file.close()
        super().close()

    def emit(self, record):
        self.write(f"log: {self.format(record)}")
        if record.levelno >= logging.ERROR:
            self.errors.append(self.format(record))

    def write(self, text):
        server = self._night.server
        if self._copied < len(server.log):
            entries = list(server.log)[self._copied :]
            self._copied += len(entries)
            self._file.writelines(f"{entry}\n" for entry in entries if entry.kind != "spend")
        print(f"tick {server.ticks}: * {text}", file=self._file)

    def glance(self):
        night = self._night
        jobs = night.bot.feature(Jobs)
        holders = [bot.lease.holder for bot in night.bots]
        doing = [str(holder.status) if holder else "idle" for holder in holders]
        if active := jobs.queue.active:
            activity = jobs.queue.status(active.id).activity
            doing.append(
                f"{active.title}: {activity.waits_for or ''.join(s.text for s in activity.steps[:1])}"
            )
        if doing != self._doing or night.seconds % 10 == 0:
            self._doing = doing
            self.write(" | ".join((*(str(bot.me.position.block) for bot in night.bots), *doing)))
        if jobs.at_work and (parked := jobs.at_work.state.order.parked) != self._parked:
            for cell, why in parked.items() - self._parked.items():
                self.write(f"put off {cell}: {why}")
            self._parked = dict(parked)

    def write_last_page(self):
        """Where every coroutine stands, what lies about and who holds what."""
        server = self._night.server
        for each in gc.get_objects():
            if inspect.iscoroutine(each) and each.cr_frame:
                self.write(f"in {each.__qualname__}, line {each.cr_frame.f_lineno}")
        for name, player in server.players.items():
            self.write(f"{name} at {player.position} has {dict(player.items())}")
        for chest in self._night.chests:
            slots = server.world.slots(chest) if server.world.block_at(chest).name == "chest" else ()
            self.write(f"{chest} has {[f'{s.count} {s.name}' for s in slots if s]}")
        self.write(f"mobs: {[f'{each.kind} {each.position.block}' for each in server.entities]}")
