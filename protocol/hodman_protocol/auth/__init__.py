"""Accounts for online-mode servers: Microsoft's, an authlib-injector style service's, or a ready token."""

from hodman_protocol.auth.accounts import Accounts, SavedAccount
from hodman_protocol.auth.endpoints import Endpoints
from hodman_protocol.auth.microsoft import DeviceCode
from hodman_protocol.auth.web import AccountError

__all__ = ["AccountError", "Accounts", "DeviceCode", "Endpoints", "SavedAccount"]
