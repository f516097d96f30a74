"""Puts a bot together, and keeps it on its server."""

from hodman.client.environment import Environment
from hodman.client.program import run_reactor

__all__ = ["Environment", "run_reactor"]
