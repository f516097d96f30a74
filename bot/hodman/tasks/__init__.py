"""Tasks take the body, look at the world and do what is missing."""
