"""Finds features: in installed packages, the built-in ones among them, and in the home folder."""

import importlib.util
import logging
import sys
from collections.abc import Callable, Collection, Iterator
from functools import partial
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType

from hodman.feature.base import Feature

log = logging.getLogger(__name__)

ENTRY_POINT_GROUP = "hodman.features"


def discover_features(folder: Path, disabled: Collection[str] = ()) -> list[type[Feature]]:
    found: list[type[Feature]] = []
    for name, load in _sources(folder):
        if name in disabled:
            continue
        try:
            found += [
                kind for kind in _features_in(load()) if kind.name not in disabled and kind not in found
            ]
        except (Exception, SystemExit) as error:
            log.error(
                "The plugin %s was not loaded: %s: %s", name, type(error).__name__, error, exc_info=error
            )
    return found


def built_in_features() -> list[type[Feature]]:
    entries = filter(_is_built_in, entry_points(group=ENTRY_POINT_GROUP))
    return [kind for entry in entries for kind in _features_in(entry.load())]


def _is_built_in(entry: EntryPoint) -> bool:
    return entry.module.startswith("hodman_features.")


def _sources(folder: Path) -> Iterator[tuple[str, Callable[[], object]]]:
    # The built-in features come first, so that a plugin cannot take a command from them.
    installed = entry_points(group=ENTRY_POINT_GROUP)
    for entry in sorted(installed, key=lambda entry: not _is_built_in(entry)):
        yield entry.name, entry.load
    for path in sorted(folder.glob("[!_.]*")):
        if path.suffix == ".py" or (path / "__init__.py").is_file():
            yield path.stem, partial(_import, path)


def _import(path: Path) -> ModuleType:
    name = f"hodman_plugin_{path.stem}"
    spec = importlib.util.spec_from_file_location(name, path / "__init__.py" if path.is_dir() else path)
    if spec is None or spec.loader is None:
        raise ImportError(f"{path} is not a Python module")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _features_in(loaded: object) -> list[type[Feature]]:
    if isinstance(loaded, ModuleType):
        kinds = [
            member
            for member in vars(loaded).values()
            if _is_feature(member) and member.__module__.startswith(loaded.__name__)
        ]
    else:
        kinds = [loaded] if _is_feature(loaded) else []
    if not kinds:
        raise TypeError("it has no subclass of hodman.Feature")
    return kinds


def _is_feature(member: object) -> bool:
    return isinstance(member, type) and issubclass(member, Feature) and not member.__name__.startswith("_")
