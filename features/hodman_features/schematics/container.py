"""From a file to plain NBT bytes, or to the name of what the file is instead."""

import io
import re
import stat
import zlib
from pathlib import Path

from hodman_features.schematics.errors import SchematicError, damaged
from hodman_features.schematics.limits import MEGABYTE, Limits, in_megabytes, past_limit

FORMATS = "hodman reads .litematic, .schem, .schematic and structure .nbt files."
BEDROCK = "This is a Bedrock Edition file. Convert it to a Java Edition schematic first."

_GZIP = b"\x1f\x8b"
_MOST_MEMBERS = 1 << 16
_ARCHIVE = "Unpack it, and use the schematic inside."
_AGAIN = "Download the schematic itself."
_IMPOSTORS = (
    (rb"PK(\x03\x04|\x05\x06)", f"This is a zip archive, not a schematic. {_ARCHIVE}"),
    (rb"Rar!|7z\xbc\xaf|\xfd7zXZ|BZh|.{257}ustar", f"This is an archive, not a schematic. {_ARCHIVE}"),
    (rb"(\xef\xbb\xbf|\xff\xfe)?\s*<", f"This is a web page, not a schematic. {_AGAIN}"),
    (rb"version https://git-lfs", f"This is a Git LFS pointer, not a schematic. {_AGAIN}"),
    (
        rb"\x89PNG|\xff\xd8\xff|GIF8|RIFF....WEBP",
        "This is a picture, not a schematic. `hodman mapart` makes one of it.",
    ),
    # Little-endian NBT: the first name's length has its low byte first.
    (rb"\x0a\0\0[\x01-\x0c][\x01-\x40]\0[A-Za-z_]|[\x08-\x0a]\0\0\0.{4}\x0a\0\0", BEDROCK),
    (rb"\x0a\xe5\xbb\x36", "This is an Axiom blueprint. Export it from Axiom as a .schem file."),
    (rb"(\xef\xbb\xbf)?[\t\n\r -~]{8}", f"This is a text file, not a schematic. {FORMATS}"),
)


def read_file(path: Path, limits: Limits) -> bytes:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise SchematicError("This is a folder, not a file." if path.is_dir() else "This is not a file.")
        check_file_size(status.st_size, limits)
        with path.open("rb") as file:
            return file.read(status.st_size)
    except FileNotFoundError:
        raise SchematicError("There is no such file.") from None
    except (OSError, ValueError) as error:
        raise SchematicError(f"The file cannot be read: {getattr(error, 'strerror', error)}.") from None


def check_file_size(size: int, limits: Limits) -> None:
    if size > limits.max_file_bytes:
        what = f"The file is too large: it is {in_megabytes(size)}"
        raise past_limit(what, in_megabytes(limits.max_file_bytes), "max_file_mb")


def unpack(raw: bytes, limits: Limits) -> bytes:
    # Some web servers compress the compressed file again.
    for _ in range(2):
        if raw and _GZIP.startswith(raw[:2]):
            raw = _inflate(raw, limits)
    _check_unpacked(len(raw), limits)
    if not raw:
        raise SchematicError("The file is empty. Download or save it again.")
    for pattern, refusal in _IMPOSTORS:
        if re.match(pattern, raw[:512], re.DOTALL):
            raise SchematicError(refusal)
    if raw[0] != 0x0A:
        raise SchematicError(f"This is not a schematic. {FORMATS}")
    return raw


def _check_unpacked(size: int, limits: Limits) -> None:
    if size > limits.max_unpacked_bytes:
        limit = in_megabytes(limits.max_unpacked_bytes)
        raise past_limit("The file is too large once unpacked", limit, "max_unpacked_mb")


def _inflate(raw: bytes, limits: Limits) -> bytes:
    out, source = io.BytesIO(), io.BytesIO(raw)
    for _ in range(_MOST_MEMBERS):
        _inflate_member(source, out, limits)
        # Parallel compressors write several members. Anything else after the end is padding.
        if not raw.startswith(_GZIP, source.tell()):
            return out.getvalue()
    raise damaged("its compressed data is in too many pieces")


def _inflate_member(source: io.BytesIO, out: io.BytesIO, limits: Limits) -> None:
    inflater = zlib.decompressobj(wbits=31)
    while not inflater.eof:
        piece = inflater.unconsumed_tail or source.read(1 << 14)
        try:
            inflated = inflater.decompress(piece, MEGABYTE)
        except zlib.error:
            raise damaged("its compressed data is corrupt") from None
        _check_unpacked(out.tell() + len(inflated), limits)
        out.write(inflated)
        if not (piece or inflated or inflater.eof):
            raise damaged("it is cut short")
    source.seek(-len(inflater.unused_data), io.SEEK_CUR)
