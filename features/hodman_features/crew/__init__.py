"""Several accounts in one process, on one job. It has no public API: see `--crew` in docs/crews.md."""

from hodman_features.crew.accounts import (
    offline_helpers as offline_helpers,
    settings_of_helpers as settings_of_helpers,
)
from hodman_features.crew.crew import Crew as Crew

# The other names above are for the built-in features, and may change.
__all__: list[str] = []
