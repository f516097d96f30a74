"""A bot account for Minecraft Java servers."""
