"""Packets to messages and back, for both roles. This is the only layer that compares versions."""
