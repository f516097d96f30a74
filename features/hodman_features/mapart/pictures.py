"""A picture file as a viewer shows it, at the size of its maps."""

from __future__ import annotations

import io
import re
import warnings
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from hodman_features.mapart.options import Fit
from hodman_features.schematics import Limits, SchematicError, naming, read_file

if TYPE_CHECKING:
    from PIL.Image import Image

MOST_PIXELS = 80_000_000

# Pillow reads others too, some of them by running outside programs.
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "AVIF")
_READS = "hodman reads PNG, JPEG, GIF, WebP, AVIF, BMP and TIFF."
_HEIC = re.compile(rb".{4}ftyp(hei[cxms]|hev[cx]|m[is]f1)", re.DOTALL)
_TOO_LARGE = f"The picture is too large: the limit is {MOST_PIXELS // 1_000_000} megapixels. Scale it down."


class PictureError(SchematicError):
    """A file that is no picture, is damaged, or is past a limit."""


def read_picture(source: Path | bytes, size: tuple[int, int], fit: Fit, limits: Limits) -> Image:
    """Upright, in sRGB with alpha, and exactly `size`. Of an animation, the first frame. This blocks."""
    if isinstance(source, bytes):
        return _decode(source, size, fit)
    with naming(source):
        return _decode(read_file(source, limits), size, fit)


def _decode(data: bytes, size: tuple[int, int], fit: Fit) -> Image:
    from PIL import Image, ImageOps, UnidentifiedImageError

    Image.init()
    try:
        # Pillow warns of what it gets over, such as a damaged EXIF block, and of sizes that are refused here.
        with warnings.catch_warnings(action="ignore"):
            picture = Image.open(io.BytesIO(data), formats=[each for each in _FORMATS if each in Image.OPEN])
            if picture.width * picture.height > MOST_PIXELS:
                raise PictureError(_TOO_LARGE)
            if picture.info.get("default_image"):
                # What an animated PNG shows in viewers that cannot play it.
                picture.seek(1)
            picture.draft(None, (2 * max(size),) * 2)
            ImageOps.exif_transpose(picture, in_place=True)
            return _in_srgb(_fitted(_eight_bit(picture), size, fit), picture.info.get("icc_profile"), size)
    except Image.DecompressionBombError:
        raise PictureError(_TOO_LARGE) from None
    except UnidentifiedImageError:
        if _HEIC.match(data):
            raise PictureError("This is a HEIC photo, which hodman cannot read. Save it as JPEG.") from None
        raise PictureError(f"This is not a picture. {_READS}") from None
    except PictureError:
        raise
    except MemoryError:
        raise PictureError("The picture is too large for the memory that is free.") from None
    # Pillow's decoders raise errors of many kinds for damaged data.
    except Exception as error:
        raise PictureError("The picture is damaged or cut short. Download or save it again.") from error


def _eight_bit(picture: Image) -> Image:
    """Grey, RGB or CMYK, as its colour profile expects, with alpha if it has any."""
    from PIL import Image

    if picture.mode.startswith(("I", "F")):
        # Pillow's own conversion clips these at 255.
        values = np.asarray(picture)
        scale = np.float32(255 if picture.mode == "F" else 255 / 65535)
        grey = Image.fromarray(np.nan_to_num(values * scale + 0.5).clip(0, 255).astype(np.uint8))
        if "transparency" in picture.info:
            grey.putalpha(Image.fromarray(values != picture.info["transparency"]))
        return grey
    mode = {"1": "L", "L": "L", "LA": "L", "CMYK": "CMYK"}.get(picture.mode, "RGB")
    mode += "A" if picture.has_transparency_data else ""
    return picture if picture.mode == mode else picture.convert(mode)


def _fitted(picture: Image, size: tuple[int, int], fit: Fit) -> Image:
    """With `fit`, one side may fall short of `size`."""
    from PIL.Image import Resampling

    (width, height), scales = picture.size, (size[0] / picture.width, size[1] / picture.height)
    box = 0.0, 0.0, float(width), float(height)
    if fit == "fit":
        size = max(1, round(width * min(scales))), max(1, round(height * min(scales)))
    elif fit == "crop":
        kept = min(width, size[0] / max(scales)), min(height, size[1] / max(scales))
        left, top = (width - kept[0]) // 2, (height - kept[1]) // 2
        box = left, top, left + kept[0], top + kept[1]
    # Pixel art keeps its edges.
    is_whole_zoom = size[0] % (box[2] - box[0]) == size[1] % (box[3] - box[1]) == 0
    return picture.resize(size, Resampling.NEAREST if is_whole_zoom else Resampling.LANCZOS, box, 3.0)


def _in_srgb(picture: Image, profile: bytes | None, size: tuple[int, int]) -> Image:
    """In the middle of a transparent canvas."""
    from PIL import Image, ImageCms

    colours = picture.convert(picture.mode.removesuffix("A"))
    if profile:
        # A viewer ignores a profile that is damaged, or is for another kind of picture.
        with suppress(ImageCms.PyCMSError):
            srgb = ImageCms.createProfile("sRGB")
            colours = (
                ImageCms.profileToProfile(colours, io.BytesIO(profile), srgb, outputMode="RGB") or colours
            )
    colours = colours.convert("RGB")
    colours.putalpha(picture.getchannel("A") if picture.mode.endswith("A") else 255)
    canvas = Image.new("RGBA", size)
    canvas.paste(colours, ((size[0] - picture.width) // 2, (size[1] - picture.height) // 2))
    return canvas
