"""The sample packets, each reduced to a name and a payload."""

import json
from typing import NamedTuple

from hodman_protocol.versions import GameVersion, version_numbered
from hodman_protocol.wire.codec import codec_for
from hodman_protocol.wire.packets import Direction, State
from hodman_protocol.wire.varint import read_varint, varint
from tests.support.shared import shared_path


class Sample(NamedTuple):
    file: str
    version: GameVersion
    state: State
    direction: Direction
    name: str
    payload: bytes


def real_packets():
    folder = shared_path("packets")
    for row in json.loads((folder / "manifest.json").read_text(encoding="utf-8")):
        version, state = version_numbered(row["protocol"]), State(row["state"])
        direction = Direction.TO_SERVER if "c2s" in row["file"] else Direction.TO_CLIENT
        name, payload = row["holds"], (folder / row["file"]).read_bytes()
        if row["framing"] == "id+body":
            number, start = read_varint(payload, 0)
            name, payload = codec_for(version, state, direction).names[number], payload[start:]
        elif row["framing"] != "body":
            # Bare sections: put them in a chunk at 0, 0 with no heightmaps, block entities or light.
            payload = bytes(9) + varint(len(payload)) + payload + bytes(7)
        yield Sample(row["file"], version, state, direction, name, payload)
