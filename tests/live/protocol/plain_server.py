"""A small server on the npm package minecraft-protocol, for each version to 26.1."""

import json
from pathlib import Path

from hodman_protocol.versions import SUPPORTED
from tests.live.rigs.servers import Server
from tests.live.rigs.tools import node_command

# The name that minecraft-protocol knows each version by.
NODE_NAMES = {version: version.name for version in SUPPORTED if version.protocol < 775} | {
    SUPPORTED[12]: "26.1"
}


class PlainServer(Server):
    """It holds the nine chunks round 0, 0, and can only read and set blocks and `say`."""

    ground = -60

    def _command(self, options):
        return node_command(Path(__file__).with_suffix(".js"), json.dumps(options))

    def heard(self):
        """Every packet that it decoded, and what went wrong."""
        reply = self.call("heard")
        return reply["heard"], reply["faults"]
