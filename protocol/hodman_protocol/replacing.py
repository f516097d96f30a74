"""Putting a finished draft in the place of a file that others may be reading."""

from pathlib import Path

import tenacity

_TRIES, _PAUSE_SECONDS = 40, 0.025


# Windows refuses while any process has the file open, and a reader soon closes it.
@tenacity.retry(
    retry=tenacity.retry_if_exception_type(PermissionError),
    stop=tenacity.stop_after_attempt(_TRIES),
    wait=tenacity.wait_fixed(_PAUSE_SECONDS),
    reraise=True,
)
def move_over(draft: Path, target: Path) -> None:
    draft.replace(target)
