"""The length of text as the game counts it, in UTF-16 units: an emoji is two."""

# A server drops a client that sends a longer one.
LONGEST_SIGN_LINE = 384


def text_units(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def clipped(text: str, most_units: int) -> str:
    """An emoji that the limit cuts in half is left out."""
    return text.encode("utf-16-le")[: 2 * most_units].decode("utf-16-le", "ignore")
