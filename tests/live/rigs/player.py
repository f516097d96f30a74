"""A mineflayer player under remote control."""

import json
import re
from collections import Counter
from typing import NamedTuple

from hodman_protocol.geometry import Vec3
from tests.live.rigs.process import wait_until
from tests.live.rigs.servers import BlockReader
from tests.live.rigs.tools import RIGS, node_command, node_environment


class Message(NamedTuple):
    """`text` is the whole line as shown. `kind` is "chat", "system" or "game_info" (the action bar)."""

    text: str
    kind: str
    sender: str | None


class Player(BlockReader):
    """Joins a loopback port in offline mode, and returns once the chunks round it are loaded."""

    def __init__(self, port, name="Owner", *, version=None, view_distance=4):
        self.name = name
        self._read = 0
        options = {"port": port, "name": name, "version": version, "view_distance": view_distance}
        command = node_command(RIGS / "node" / "player.js", json.dumps(options))
        super().__init__(command, env=node_environment())

    def chat(self, text):
        """Say something, or run a command that begins with a slash."""
        self.call("chat", text=text)

    def whisper(self, name, text):
        self.chat(f"/msg {name} {text}")

    def messages(self, start=0):
        return [Message(**row) for row in self.call("messages", start=start)]

    def wait_for_message(self, pattern, *, timeout=30):
        """The first message after the last one waited for in which the regular expression is found."""

        def search():
            for message in self.messages(self._read):
                self._read += 1
                if re.search(pattern, message.text):
                    return message
            return None

        def describe():
            return f"{pattern!r}, after {[message.text for message in self.messages()[-15:]]}"

        return wait_until(search, timeout=timeout, what=describe)

    def leave(self):
        self.call("leave")

    def rejoin(self, port):
        """Join afresh after `leave`, which is much quicker than starting another process."""
        self.call("rejoin", port=port)

    def farewell(self):
        """Why the connection ended, or None while it lasts."""
        return self.call("farewell")

    def position(self):
        return Vec3(*self.call("position"))

    def look(self, yaw, pitch=0):
        """In the game's degrees: yaw 0 is south, and pitch 90 is down."""
        self.call("look", yaw=yaw, pitch=pitch)

    def look_at(self, point):
        self.call("look_at", at=point)

    def move(self, to):
        """Glide in a straight line, which must be clear, at 10 blocks a second. In creative, hover there."""
        self.call("move", to=to)

    def sneak(self, on=True):
        self.call("sneak", on=on)

    def hold(self, item):
        self.call("hold", item=item)

    def place(self, at, item, *, against=None):
        """Put a block in the cell `at`, by clicking the neighbour on the Face `against`, or any solid one."""
        self.call("place", at=at, item=item, against=None if against is None else against.vector)

    def dig(self, at):
        self.call("dig", at=at)

    def use_block(self, at):
        self.call("use_block", at=at)

    def use_item(self):
        self.call("use_item")

    def swing(self):
        self.call("swing")

    def inventory(self):
        return Counter(self.call("inventory"))

    def take_particles(self):
        """The particle packets since the last call, as {"name", "at", "data"}."""
        return self.call("particles")

    def boss_bars(self):
        """The bars now shown, as {"title", "progress"}."""
        return self.call("boss_bars")

    def evaluate(self, code, *, timeout=60, **values):
        """Run the body of an async function that sees `bot`, `require`, `vec([x, y, z])` and `values`."""
        return self.call("evaluate", code=code, values=values, timeout=timeout)
