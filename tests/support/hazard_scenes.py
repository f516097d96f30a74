"""A seeded story of building, clearing, cancelling, killing and undoing among hazards, told by whisper.

python -m tests.support.hazard_scenes 0 40    a line for each of these seeds, and the share built
python -m tests.support.hazard_scenes 7       one seed: its scene, its whispers and all that went wrong
python -m tests.support.hazard_scenes 7 --log    and the server's log
"""

import argparse
import logging
import os
import sys
import tempfile
import time
from collections import Counter
from random import Random

from twisted.logger import globalLogPublisher

from hodman_features.practice import Rules
from hodman_protocol.geometry import BlockPos, Box, Vec3
from hodman_protocol.items import ItemStack
from hodman_protocol.messages import GameMode
from tests.conftest import LoggedErrors
from tests.support.hazard_audit import Audit
from tests.support.hazard_layouts import FAST_TICKS, GROUND_Y, Layout
from tests.support.talk import ENDINGS, Talk

LEAST_SHARE_BUILT = 0.95

_CHEST = BlockPos(8, GROUND_Y, 0)
_KIT = {"diamond_shovel": 1, "diamond_axe": 1, "dirt": 64, "bucket": 1, "cooked_beef": 8}
_STORIES = ("build", "build", "undo", "undo", "cancel", "cancel undo", "kill", "kill undo")
_LONGEST_JOB_SECONDS, _LONGEST_IDLE_SECONDS = 400, 90
_TICKS_TO_COLLECT = 400


class Trial(Talk):
    """`built` of `wanted` cells stood right when the job ended. A cancelled job counts for neither."""

    def __init__(self, seed):
        self.seed, random = seed, Random(seed)
        self.layout = Layout(random)
        self.survival, self.clears = random.random() < 0.6, random.random() < 0.85
        self.story = random.choice(_STORIES).split()
        self.dialogue, self._noted = [], 0
        self.built = self.wanted = 0
        low = self.layout.site.low
        design = {cell.offset(-low.x, -low.y, -low.z): block for cell, block in self.layout.design.items()}
        mode = GameMode.SURVIVAL if self.survival else GameMode.CREATIVE
        rules = Rules(game_mode=mode, hunger=self.survival, view_distance=2, spawn=Vec3(10.5, GROUND_Y, 0.5))
        super().__init__({"plan": design}, rules=rules, seed=seed)

    def set_scene(self):
        self.layout.lay(self.server, self.wait)
        if not self.survival:
            return
        random, player = self.layout.random, self.server.player("Hodman")
        self.world.stock(_CHEST, {"diamond_pickaxe": 1})
        # The worn one gives out half way.
        player.give(ItemStack("iron_pickaxe", damage=random.choice((0, 0, 0, 235))))
        goods = self.layout.bill(self.world.registry)
        if random.random() < 0.3:
            self.world.stock(_CHEST, goods)
            goods = Counter()
        for name, count in (goods + Counter(_KIT)).items():
            player.give(name, count)

    def play(self):
        site, random = self.layout.site, self.layout.random
        stores = [cell for cell in self.world.containers if cell in site and self.clears]
        allowed = [cell for cell in stores if self.survival and random.random() < 0.7]
        self.audit = audit = Audit(self.server, self.layout, allowed=allowed, own_chest=_CHEST)
        self.scene = self._describe_scene()
        lines = [f"chest add {_CHEST}"] * self.survival + ["set obstacles clear"] * self.clears
        for line in (*lines, "load plan", f"at {site.low}", *(f"allow {cell}" for cell in allowed)):
            self._say(line)
        question = self._start("build")
        if "cancel" in self.story or "kill" in self.story:
            self._interrupt(after=random.randint(1, len(audit.wanted)))
        ending = self._finish()
        finished = "cancel" not in self.story
        if finished:
            audit.check_ending(ending, question, clears=self.clears)
            cells = [cell for cell in audit.wanted if self.clears or audit.was_free(cell)]
            self.built, self.wanted = sum(map(audit.is_right, cells)), len(cells)
        audit.check_question(question, finished=finished)
        audit.check_harmless(survival=self.survival)
        if "undo" in self.story and not audit.violations:
            if self._start("undo"):
                self._finish()
            audit.check_undone()
            audit.check_harmless(survival=self.survival)
        return self

    @property
    def violations(self):
        return list(self.audit.violations)

    def headline(self):
        mode = ("creative", "survival")[self.survival] + ("" if self.clears else " around")
        kinds = " ".join(dict.fromkeys(self.audit.violations.values()))
        verdict = f"FAIL {kinds}" if kinds else "ok"
        things = " ".join(self.layout.hazards) + "".join(f" +{name}" for name in self.layout.ornaments)
        return (
            f"{self.seed}: {verdict} | {self.built}/{self.wanted} | {mode}, {' '.join(self.story)} | {things}"
        )

    def account(self):
        return "\n".join((self.headline(), self.scene, *self.dialogue, *self.violations[:30]))

    def _say(self, line):
        self._listen()
        self.dialogue.append(f"{self.server.ticks:>6} > {line}")
        heard = len(self.owner.whispers)
        self.owner.whisper("Hodman", line)
        outbox = self.bot.chat.outbox
        if not self._watch_until(lambda: len(self.owner.whispers) > heard and not outbox.queued_replies):
            self.audit.note("silent", f"no reply to {line}")
        # The rest of a long reply is on its way.
        self.wait(0.2)
        return " ".join(self.owner.whispers[heard:])

    def _start(self, command):
        """The question that it asked, if any."""
        self._job_began = len(self.owner.whispers)
        reply = self._say(command)
        if "say: yes" not in reply.lower():
            return ""
        self._say("yes")
        return reply

    def _interrupt(self, after):
        self._watch_until(lambda: self._ending() or self._actions() >= after)
        self.wait(self.layout.random.randint(0, 10) / 20)
        if self._ending():
            self.story = [step for step in self.story if step not in ("cancel", "kill")] or ["build"]
        elif "cancel" in self.story:
            self._say("cancel")
        else:
            self.dialogue.append(f"{self.server.ticks:>6} (killed)")
            self.kill_bot()
            self.start_bot()
            if not self._ending() and "paused" in self._say("status"):
                self._say("resume")

    def _finish(self):
        """Everything is in stock, so there is nothing to wait for. Then the world shows what was coming."""
        self._watch_until(self._ending)
        ending = self._ending()
        if not ending or (ending.startswith("Stopped") and "cancel" not in self.story):
            self.audit.note("unfinished", self.owner.whispers[-1])
        until = self.server.ticks + _TICKS_TO_COLLECT * self.survival
        self._watch_until(lambda: self.server.ticks >= until or not self.audit.own_drops())
        self.server.change_rules(random_tick_speed=FAST_TICKS)
        until = self.server.ticks + (120 if self.server.entities else 50)
        self._watch_until(lambda: self.server.ticks >= until)
        self.server.change_rules(random_tick_speed=3)
        return ending

    def _ending(self):
        lines = self.owner.whispers[self._job_began :]
        return next(
            (line for line in lines if line.startswith(ENDINGS) and not line.startswith("Waiting")), ""
        )

    def _actions(self):
        return self.server.log.count("place") + self.server.log.count("break")

    def _watch_until(self, predicate):
        began = busy_at = self.clock.seconds()
        actions = self._actions()
        while not predicate():
            self.wait(0.1)
            self.audit.watch()
            self._listen()
            now = self.clock.seconds()
            if actions != (actions := self._actions()):
                busy_at = now
            if now - began > _LONGEST_JOB_SECONDS or now - busy_at > _LONGEST_IDLE_SECONDS:
                return False
        return True

    def _listen(self):
        lines = self.owner.whispers[self._noted :]
        self._noted += len(lines)
        self.dialogue += [f"{self.server.ticks:>6} < {line}" for line in lines]

    def _describe_scene(self):
        """Layers side by side from the bottom up, with x to the right and z down. The site is in brackets."""
        site, letters = self.layout.site, {"air": "."}
        box = Box(site.low.offset(-3, -2, -3), site.high.offset(3, 1, 3))

        def row(y, z, name_at):
            text = ""
            for x in range(box.low.x, box.high.x + 1):
                cell = BlockPos(x, y, z)
                name = name_at(cell)
                spare = (
                    letter for letter in name + name.upper() + "0123456789" if letter not in letters.values()
                )
                letters[name] = letters.get(name) or next(spare)
                opens, closes = (
                    cell in site and x == site.low.x,
                    cell.offset(-1, 0, 0) in site and cell not in site,
                )
                text += ("[" if opens else "]" if closes else " ") + letters[name]
            return text

        def chart(layers, depth, name_at):
            return [
                " |".join(row(y, z, name_at) for y in layers) for z in range(depth.low.z, depth.high.z + 1)
            ]

        design = self.layout.design
        things = [(drop.stack.name, drop) for drop in self.server.drops]
        things += [(entity.kind, entity) for entity in self.server.entities]
        return "\n".join(
            (
                f"The site is {site}. The world from {box.low} to {box.high}, a layer a column:",
                *chart(range(box.low.y, box.high.y + 1), box, lambda cell: self.world.block_at(cell).name),
                f"The design, from y={site.low.y}:",
                *chart(range(site.low.y, site.high.y + 1), site, lambda cell: design.get(cell, "air")),
                ", ".join(f"{letter} {name}" for name, letter in letters.items()),
                *(f"{name} at {entity.position.block}" for name, entity in things),
            )
        )


def check_seeds(seeds):
    """Every seed is harmless, and together they build enough."""
    failures, built, wanted = [], 0, 0
    for seed in seeds:
        trial = Trial(seed).play()
        built, wanted = built + trial.built, wanted + trial.wanted
        if trial.violations:
            failures.append(f"{trial.headline()}\n    {trial.violations[0]}")
    assert not failures, "Look into one with: python -m tests.support.hazard_scenes SEED\n" + "\n".join(
        failures
    )
    assert built >= LEAST_SHARE_BUILT * wanted, f"Only {built} of {wanted} cells were built."


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("first", type=int)
    parser.add_argument("end", type=int, nargs="?", help="the first seed that is not run")
    parser.add_argument("--log", action="store_true")
    options = parser.parse_args()
    seeds = range(options.first, options.first + 1 if options.end is None else options.end)
    logging.getLogger().addHandler(errors := LoggedErrors())
    globalLogPublisher.addObserver(errors.observe)
    totals, kinds = Counter(), Counter()
    for seed in seeds:
        began = time.process_time()
        with tempfile.TemporaryDirectory() as home:
            os.environ["HODMAN_HOME"] = home
            trial = Trial(seed).play()
        for text in errors.take():
            trial.audit.note("error", text)
        if options.log:
            print(*(entry for entry in trial.server.log if entry.kind != "whisper"), sep="\n")
        text = trial.account() if options.end is None else trial.headline()
        print(f"{text} | {time.process_time() - began:.1f} s", flush=True)
        totals.update(built=trial.built, wanted=trial.wanted, passed=not trial.violations)
        kinds.update(set(trial.audit.violations.values()))
    share = totals["built"] / totals["wanted"] if totals["wanted"] else 1
    passed = f"{totals['passed']:d}/{len(seeds)} pass"
    print(f"{passed}, {share:.1%} of {totals['wanted']} cells built. {dict(kinds)}")
    return totals["passed"] < len(seeds) or share < LEAST_SHARE_BUILT


if __name__ == "__main__":
    sys.exit(main())
