"""Why a file was refused."""

from hodman_protocol.errors import UsageError


class SchematicError(UsageError):
    """A file that is no schematic, is damaged, or is past a limit."""


def damaged(cause: str) -> SchematicError:
    return SchematicError(f"The file is damaged: {cause}. Download or save it again.")


def printable(text: str, length: int = 80) -> str:
    """Text from a file, made fit for one line of a terminal or of chat."""
    return "".join(c if c.isprintable() and c != "§" else " " for c in text[:length]).strip()
