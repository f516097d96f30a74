"""What the game does, as functions of its state."""
