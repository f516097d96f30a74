"""The features that ship with hodman."""
