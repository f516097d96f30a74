"""The groups of commands, as one feature."""

from hodman_features.jobs.commands.files import FileCommands
from hodman_features.jobs.commands.gathering import GatheringCommands
from hodman_features.jobs.commands.position import PositionCommands
from hodman_features.jobs.commands.scope import ScopeCommands
from hodman_features.jobs.commands.steering import SteeringCommands
from hodman_features.jobs.commands.upkeep import UpkeepCommands


class Jobs(
    ScopeCommands, UpkeepCommands, GatheringCommands, SteeringCommands, PositionCommands, FileCommands
):
    """Holds the job queue, and builds schematics on chat commands."""
