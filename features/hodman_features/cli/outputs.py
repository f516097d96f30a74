"""The files that a command is told to write."""

from pathlib import Path

from hodman_protocol.errors import UsageError


def check_place(path: Path) -> None:
    """A finished draft is moved over it, which would do away with a pipe or a device."""
    if not path.parent.is_dir() or (path.exists() and not path.is_file()):
        raise UsageError(f"Cannot write {path}: name a file in a folder that exists.")


def check_output(path: Path | None, suffix: str, source: Path | None, kind: str = "schematic") -> None:
    """Before the work, so that a slip costs neither the wait nor a file."""
    if path is None:
        return
    if path.suffix.lower() != suffix:
        raise UsageError(f"The name {path} must end in {suffix}.")
    check_place(path)
    if source is not None and source.exists() and path.exists() and path.samefile(source):
        raise UsageError(f"{path} is the {kind} itself. Choose another name.")
