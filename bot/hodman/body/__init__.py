"""The lease, the legs and the hands: the only sender of a player's actions."""
