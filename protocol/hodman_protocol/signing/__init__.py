"""Outgoing chat and commands as a server expects them: cleaned, signed and acknowledging what was heard."""

from hodman_protocol.signing.cleaning import MAX_CHAT_UNITS, clean_text, split_text
from hodman_protocol.signing.session import ChatSession

__all__ = ["MAX_CHAT_UNITS", "ChatSession", "clean_text", "split_text"]
