"""A job's contents, entities and last touches: what is wanted, what was seen, and what is left."""
