"""Numbers in sentences."""


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """Such as "1 block" and "2,048 blocks". Give `plural` unless it is the noun with an s."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
