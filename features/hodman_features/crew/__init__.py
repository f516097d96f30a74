"""Several accounts in one process, on one job. It has no public API: see `--crew` in docs/crews.md."""

__all__: list[str] = []
