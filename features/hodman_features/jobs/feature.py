"""The groups of commands, as one feature."""

from hodman_features.jobs.commands.files import FileCommands
from hodman_features.jobs.commands.position import PositionCommands
from hodman_features.jobs.commands.running import RunningCommands
from hodman_features.jobs.commands.scope import ScopeCommands


class Jobs(ScopeCommands, RunningCommands, PositionCommands, FileCommands):
    """Builds schematics on chat commands, and carries on after a disconnect or a restart."""
