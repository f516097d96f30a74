"""Reading text that a user saved, and replacing a file whole or not at all."""

import math
import os
import shutil
import string
from pathlib import Path

from charset_normalizer import from_bytes

from hodman_protocol.errors import UsageError
from hodman_protocol.replacing import move_over

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


def read_user_text(path: Path) -> str:
    """The text, however an editor on Windows, macOS or Linux encoded it and ended its lines."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
    readings = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    if not readings:
        raise UsageError(f"{path} is not text that hodman can read. Save it as UTF-8.")
    # The library's own ranking is made for prose, and can take a "€" in UTF-8 for Windows-1252.
    return max(map(str, readings), key=_plainness).replace("\r\n", "\n").replace("\r", "\n")


def _plainness(text: str) -> float:
    """Settings and definitions are mostly ASCII, and hold no NUL."""
    return (sum(letter in string.printable for letter in text) - text.count("\0")) / (len(text) or 1)


def replace_file(path: Path, data: bytes) -> None:
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        move_over(draft, path)
    finally:
        draft.unlink(missing_ok=True)
