"""How a builder that can fly gets at its work."""
