"""The Minecraft Java protocol and game tables, with no game logic."""
