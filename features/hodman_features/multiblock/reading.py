"""Definitions in JSON files."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import nbtlib

from hodman.files import read_user_text
from hodman_features.multiblock.defining import ANYTHING, DefinitionBuilder
from hodman_features.multiblock.definition import MOST_CELLS, Definition, Pattern
from hodman_features.multiblock.orientation import MODES
from hodman_features.multiblock.pieces import DefinitionError, piece
from hodman_protocol.errors import UsageError
from hodman_protocol.wording import quoted, suggestion

FORMAT_VERSION = 1
_LARGEST_FILE = 1 << 20
_KEYS = ("version", "grid", "mapping", "rotation", "allow_rotation", "mirror", "description", "$schema")
_ENTRY_KEYS = ("block", "tag", "properties", "nbt", "min", "max", "between")


def read_definition(path: str | os.PathLike[str]) -> Definition:
    """It takes the file's name. A DefinitionError names the file, and the line or the key."""
    path = Path(path)
    with _at(path.name):
        if path.is_file() and path.stat().st_size > _LARGEST_FILE:
            raise DefinitionError("It is over 1 MB. Use a schematic for something this large.")
        try:
            return _definition(path.stem, json.loads(read_user_text(path), object_pairs_hook=_unique))
        except json.JSONDecodeError as error:
            raise DefinitionError(_explain(error)) from None
        except (RecursionError, ValueError):
            raise DefinitionError("It nests too deeply, or holds too long a number.") from None


def _explain(error: json.JSONDecodeError) -> str:
    if not error.doc.strip():
        return "line 1: It is empty."
    line = error.doc.split("\n")[error.lineno - 1].strip()
    fault = f"line {error.lineno}, column {error.colno}: {error.msg}."
    if re.match(r"//|/\*|#|`", error.doc[error.pos :]):
        return f"{fault} JSON allows no comments or code fences."
    if re.match(r"\s*,\s*[}\]]", error.doc[len(error.doc[: error.pos].rstrip().removesuffix(",")) :]):
        return f"{fault} JSON allows no comma before }} or ]."
    # Escaping shows what a word processor put in: curly quotes, or a no-break space.
    return f"{fault} That line is {line[:60]!a}." if line else fault


def _definition(name: str, document: object) -> Definition:
    top = _typed(document, dict[str, Any])
    with _at("version"):
        if (version := _typed(top.get("version", 1), int)) != FORMAT_VERSION:
            raise DefinitionError(f"This hodman reads version {FORMAT_VERSION}, not {version}.")
    _check_keys(top, _KEYS)
    builder = DefinitionBuilder(name)
    with _at("mapping"):
        mapping = _typed(top.get("mapping"), dict[str, Any])
    for symbol, entry in mapping.items():
        with _at(f"mapping.{symbol:.20}"):
            _add_symbol(builder, symbol, entry)
    _add_layers(builder, top.get("grid"), mapping)
    _add_rotation(builder, top)
    with _at("grid"):
        definition = builder.build()
    pattern = definition.shape
    assert isinstance(pattern, Pattern)
    return replace(definition, shape=replace(pattern, origin=pattern.controller or pattern.origin))


def _add_layers(builder: DefinitionBuilder, grid: object, mapping: Mapping[str, object]) -> None:
    with _at("grid"):
        layers = _typed(grid, list[Any])
        if not layers:
            raise DefinitionError("It has no layers.")
    drawn = [_rows(f"grid[{index}]", layer, mapping) for index, layer in enumerate(layers)]
    length, width = max(map(len, drawn)), max((len(row) for rows in drawn for row in rows), default=0)
    if len(drawn) * length * width > MOST_CELLS // 8:
        raise DefinitionError("grid: It is too large. Use a schematic.")
    # The builder centres its layers, and a file's share their north-west corner.
    for rows in reversed(drawn):
        rows += [[]] * (length - len(rows))
        builder.layer(*([*row, *ANYTHING * (width - len(row))] for row in rows))


def _rows(key: str, layer: object, mapping: Mapping[str, object]) -> list[list[str]]:
    with _at(key):
        given = _typed(layer, list[Any])
    rows = []
    for index, row in enumerate(given):
        with _at(f"{key}[{index}]"):
            rows.append([str(symbol) or ANYTHING for symbol in _typed(row, str | list[str | int])])
            for symbol in rows[-1]:
                if symbol != ANYTHING and symbol not in mapping:
                    raise DefinitionError(f"The symbol {symbol!r:.20} is not in the mapping.")
    return rows


def _add_symbol(builder: DefinitionBuilder, symbol: str, given: object) -> None:
    if symbol == ANYTHING:
        raise DefinitionError("A space stands for anything. Use another symbol.")
    entry = given if isinstance(given, dict) else {"block": given}
    _check_keys(entry, _ENTRY_KEYS)
    tags = [f"#{tag.removeprefix('#')}" for tag in _names(entry, "tag")]
    blocks = [*_names(entry, "block"), *tags]
    if not blocks:
        raise DefinitionError("It needs a block or a tag.")
    properties = _field(entry, "properties", dict[str, str | int | bool] | None)
    wanted = piece(blocks, properties=properties, nbt=_nbt(_field(entry, "nbt", dict[str, Any] | str | None)))
    at_least, at_most = _field(entry, "min", int | None), _field(entry, "max", int | None)
    between = _names(entry, "between") or None
    if at_least is not None or at_most is not None:
        builder.free_block(symbol, wanted, at_least=at_least or 0, at_most=at_most, between=between)
    elif between:
        raise DefinitionError("between goes with min or max.")
    else:
        builder.key(symbol, wanted)


def _add_rotation(builder: DefinitionBuilder, top: Mapping[str, Any]) -> None:
    mode = (_field(top, "rotation", str | None) or "horizontal").strip().lower()
    if mode not in MODES:
        raise DefinitionError(f"rotation: It is none, horizontal or all, not {quoted(mode)}.")
    builder.rotation(mode).mirror(bool(_field(top, "mirror", bool | None)))
    for axis, angles in (_field(top, "allow_rotation", dict[str, list[int] | int] | None) or {}).items():
        with _at("allow_rotation"):
            builder.allow_rotation(axis, angles)


def _nbt(given: dict[str, Any] | str | None) -> Mapping[str, Any] | None:
    if not isinstance(given, str):
        return given
    try:
        data = nbtlib.parse_nbt(given).unpack(json=True)
    except ValueError as error:
        raise DefinitionError(f"nbt: {error}.") from None
    with _at("nbt"):
        return dict(_typed(data, dict[str, Any]))


def _names(entry: Mapping[str, Any], key: str) -> list[str]:
    given = _field(entry, key, str | list[str] | None)
    return [given] if isinstance(given, str) else given or []


def _field(entry: Mapping[str, Any], key: str, kind: Any) -> Any:
    with _at(key):
        return _typed(entry.get(key), kind)


def _typed(value: object, kind: Any) -> Any:
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        raise DefinitionError("It is missing." if value is None else f"{_without_path(error)}.") from None


def _without_path(error: msgspec.ValidationError) -> str:
    """The key is named already, and in the user's terms."""
    return str(error).partition(" - at `")[0]


def _check_keys(entry: Mapping[str, Any], known: tuple[str, ...]) -> None:
    for key in entry:
        if key not in known:
            raise DefinitionError(f"There is no key {quoted(key)}.{suggestion(key, known)}")


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entry: dict[str, Any] = {}
    for key, value in pairs:
        if key in entry:
            raise DefinitionError(f"The key {quoted(key)} is given twice.")
        entry[key] = value
    return entry


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise DefinitionError(f"{place}: {error}") from None
