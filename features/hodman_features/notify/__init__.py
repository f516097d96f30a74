"""News for an owner's phone, through Apprise."""

from hodman_features.notify.feature import Notify

__all__ = ["Notify"]
