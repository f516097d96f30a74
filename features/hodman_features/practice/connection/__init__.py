"""The parts that judge what one client sends, and remember what it has been shown."""
