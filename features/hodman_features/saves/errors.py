"""Why a save was refused."""

from hodman_protocol.errors import UsageError


class SaveError(UsageError):
    """A folder that is no Java save, a damaged file in one, or a place that it does not hold."""


class DamageError(Exception):
    """What is wrong with some bytes. Whoever knows the file makes a `SaveError` of it."""


class TooOldError(Exception):
    """A chunk that the game has not loaded since 1.18 changed the format."""
