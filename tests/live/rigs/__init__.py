"""The outside programs that live tests run against. See tests/live/README.md."""

from tests.live.rigs.tools import NODE_MODULES, RigError, node_command, node_environment, run_node

__all__ = ["NODE_MODULES", "RigError", "node_command", "node_environment", "run_node"]
