"""Keeps a survival build supplied: when to make a trip, what to carry, and sweeping up."""
