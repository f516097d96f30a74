"""Chunks as hodman reads them, and as prismarine-chunk does."""

import hashlib
from pathlib import Path

import numpy as np

from hodman_protocol.wire.codec import codec_for
from tests.live.protocol.plain_server import NODE_NAMES
from tests.live.rigs.tools import run_node


def digest(chunk):
    states = np.concatenate([section.unpack() for section in chunk.sections])
    return hashlib.sha256(states.astype("<u2").tobytes()).hexdigest()


def section_data(version, payload):
    return codec_for(version, "play", "toClient").decode("map_chunk", payload)["chunkData"]


def ask_prismarine(columns, seconds=0):
    """`columns` are pairs of a version and a chunk packet. 26.2 packs its sections as 26.1 does."""
    rows = [
        {"version": NODE_NAMES.get(version, "26.1"), "hex": section_data(version, payload).hex()}
        for version, payload in columns
    ]
    return run_node(Path(__file__).with_name("chunks.js"), seconds, stdin=rows, timeout=120)
