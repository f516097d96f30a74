"""What a server holds: its worlds, entities, players and log. The rules are elsewhere."""
