"""Puts a bot together, and keeps it on its server."""
