"""What a client that joins late must be told: the latest packet for each thing, never a log of them all."""

from hodman_features.proxy.cache.whole import PacketCache

__all__ = ["PacketCache"]
