"""Minestom, flying-squid and a mock network behind one interface: a flat world on a loopback port."""

import json
import os
import sys
from collections import Counter
from typing import NamedTuple
from urllib.parse import urlsplit
from uuid import UUID

from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Box, Face, Look, Vec3
from tests.live.rigs.command import HODMAN
from tests.live.rigs.process import Rig, wait_until
from tests.live.rigs.tools import MINESTOM, RIGS, RigError, node_command, node_environment, program

AIR = BlockState("air")
SMALL_JVM = [
    "-Xmx768m",
    "-Xss1m",
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-XX:ActiveProcessorCount=2",
]


class Click(NamedTuple):
    """A right click ("use") or the start of a dig ("dig"). `block` is what the server had there."""

    kind: str
    player: str
    at: BlockPos
    face: Face
    cursor: Vec3 | None
    eye: Vec3
    look: Look
    sneaking: bool
    block: BlockState
    item: str
    seconds: float

    @property
    def on_air(self):
        return self.block.is_air

    @property
    def distance(self):
        """From the eye to the nearest point of the cell, which is how vanilla measures reach."""
        nearest = (min(max(eye, low), low + 1) for eye, low in zip(self.eye, self.at, strict=True))
        return self.eye.distance_to(Vec3(*nearest))


class OnlinePlayer(NamedTuple):
    uuid: UUID
    position: Vec3
    mode: str


class Census(NamedTuple):
    """Items by name. `players` includes those who have left."""

    players: Counter
    chests: Counter
    ground: Counter

    @property
    def total(self):
        return self.players + self.chests + self.ground


class BlockReader(Rig):
    def blocks(self, box):
        """The cells of a Box that are not air, with their states."""
        rows = self.call("blocks", low=box.low, high=box.high)
        states = {text: BlockState.parse(text) for text in {row[3] for row in rows}}
        return {BlockPos(x, y, z): states[text] for x, y, z, text in rows}

    def block(self, at):
        at = BlockPos(*at)
        return self.blocks(Box(at, at)).get(at, AIR)


class Server(BlockReader):
    host = "127.0.0.1"
    # The first free layer.
    ground: int

    def __init__(self, version, *, mode="creative", operators=(), spawn=None, view_distance=4, **special):
        self.version = version
        self.spawn = Vec3(*(spawn or (0.5, self.ground, 0.5)))
        options = {"version": version, "mode": mode, "operators": list(operators), "spawn": self.spawn}
        command = self._command(options | {"view_distance": view_distance}, **special)
        super().__init__(command, env=node_environment())
        self.port = self.started["port"]
        self.address = f"{self.host}:{self.port}"

    def _command(self, options):
        raise NotImplementedError

    def set_block(self, at, state):
        self.set_blocks({at: state})

    def set_blocks(self, states):
        """Set cells to BlockStates or to their text."""
        self.call("set_blocks", blocks=[[*at, str(state)] for at, state in states.items()])

    def fill(self, box, state):
        self.call("fill", low=box.low, high=box.high, state=str(state))

    def inventory(self, name):
        return Counter(self.call("inventory", name=name))

    def set_inventory(self, name, items):
        """Replace it with {item: count}, in order from the first hotbar slot. The player may join later."""
        self.call("set_inventory", name=name, items=items)

    def census(self):
        return Census(**{place: Counter(items) for place, items in self.call("census").items()})

    def players(self):
        return {
            row["name"]: OnlinePlayer(UUID(row["uuid"]), Vec3(*row["position"]), row["mode"])
            for row in self.call("players")
        }

    def wait_for_player(self, name, *, timeout=30):
        return wait_until(lambda: self.players().get(name), timeout=timeout, what=f"{name} to join")

    def teleport(self, name, to):
        self.call("teleport", name=name, to=to)

    def set_game_mode(self, name, mode):
        self.call("game_mode", name=name, mode=mode)

    def kick(self, name, reason="Kicked by an operator"):
        self.call("kick", name=name, reason=reason)

    def kill(self, name):
        self.call("kill", name=name)

    def say(self, text):
        """Send system text to everyone."""
        self.call("say", text=text)

    def clicks(self, name=None):
        return [_click(row) for row in self.call("clicks") if name in (None, row["player"])]


class Minestom(Server):
    ground = -60
    versions = ("1.21.11", "26.2")

    def __init__(self, version="1.21.11", **options):
        """With `auth_url`, the address of a mock hasJoined service, it runs in online mode.

        With `save`, a folder of its version, Minestom loads the ground from there itself.
        """
        super().__init__(version, **options)

    def _command(self, options, *, auth_url=None, save=None):
        if self.version not in self.versions:
            raise RigError(f"The Minestom rig speaks {' and '.join(self.versions)}, not {self.version}.")
        if auth_url and urlsplit(auth_url).hostname != self.host:
            raise RigError(f"auth_url must be a mock on {self.host}.")
        folder = MINESTOM / self.version
        options = options | ({"save": str(save)} if save else {})
        return [
            program("java"),
            *SMALL_JVM,
            "--sun-misc-unsafe-memory-access=allow",
            f"-Dminestom.chunk-view-distance={options['view_distance']}",
            *([f"-Dminestom.auth.url={auth_url}"] if auth_url else []),
            "-cp",
            os.pathsep.join([str(folder / "classes"), str(folder / "jars" / "*")]),
            "Rig",
            json.dumps(options | {"recipes": str(folder / "recipes.json")}),
        ]

    def chest(self, at):
        """What one cell holds. Each half of a double chest has its own 27 slots."""
        return Counter(self.call("chest", at=at))

    def set_chest(self, at, items):
        """Replace the contents of a chest or barrel with {item: count}. On air, a chest is put first."""
        if self.block(at).is_air:
            self.set_block(at, "chest")
        self.call("set_chest", at=at, items=items)

    def spawn_skeleton(self, at):
        """It stands and draws its bow every second and a half, and dies of four blows."""
        self.call("spawn_skeleton", at=at)

    def fights(self, what):
        """Each `blow` of a player or `shot` at one, with what they held, used and wore then."""
        return [row for row in self.call("fights") if row["what"] == what]


class FlyingSquid(Server):
    ground = 5

    def __init__(self, version="1.21.4", **options):
        super().__init__(version, **options)

    def _command(self, options):
        return node_command(RIGS / "node" / "squid.js", json.dumps(options))


class Network(Server):
    """A lobby and a server `survival`, whose blocks are the ones read. It takes one client."""

    ground = -60
    name = "play.network.test"

    def _command(self, options, *, password, players):
        special = {"password": password, "players": players}
        return node_command(RIGS / "node" / "network.js", json.dumps(options | special))

    @property
    def hodman(self):
        """The `program` of a Command that asks the network's own name server, and no other."""
        return (
            sys.executable,
            "-c",
            "from twisted.internet import reactor; from twisted.names import client;"
            f"client.theResolver = client.Resolver(servers=[('{self.host}', {self.started['dns_port']})]);"
            f"reactor.installResolver(client.theResolver); {HODMAN[-1]}",
        )

    def chat(self, name, shown, text):
        """A player's public chat, which carries their UUID and the name that they are `shown` by."""
        self.call("chat", name=name, shown=shown, text=text)

    def plan_crash(self, *, saved, placed):
        """Survival goes down once that many blocks are `placed`, and keeps only the first `saved`."""
        self.call("plan_crash", saved=saved, placed=placed)

    def restart(self):
        self.call("restart")

    def seen(self):
        return self.call("seen")


def _click(row):
    typed = {
        "at": BlockPos(*row["at"]),
        "face": Face(row["face"]),
        "cursor": row["cursor"] and Vec3(*row["cursor"]),
        "eye": Vec3(*row["eye"]),
        "look": Look(*row["look"]),
        "block": BlockState.parse(row["block"]),
    }
    return Click(**row | typed)
