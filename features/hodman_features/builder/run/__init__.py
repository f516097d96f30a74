"""Carries a build out with the body."""
