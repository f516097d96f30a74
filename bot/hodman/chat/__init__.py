"""Who said what, who may ask for what, and how the bot answers."""
