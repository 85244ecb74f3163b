"""A file or an array → upright grey pixels."""

import os
import warnings
from pathlib import Path
from typing import IO, Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from inkgate.arrays import Grey
from inkgate.errors import UnreadableImageError

Picture: TypeAlias = str | os.PathLike[str] | NDArray[Any]

FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "WEBP", "GIF", "PPM")
MOST_PIXELS = 80_000_000
LONGEST_SIDE = 20_000
TOO_LARGE = f"is over {MOST_PIXELS // 10**6} megapixels or {LONGEST_SIDE} pixels long. Crop or reduce it."


def read_grey(picture: Picture) -> Grey:
    if isinstance(picture, np.ndarray):
        return _from_array(picture)
    if not isinstance(picture, str | os.PathLike):
        raise UnreadableImageError(f"A {type(picture).__name__} is not a picture. Give a path or a uint8 array.")
    try:
        with Path(picture).open("rb") as file:
            return decode(file, os.fspath(picture))
    except OSError as error:
        raise UnreadableImageError(f"{picture}: {error.strerror}. Give the path of an image file.") from error


def decode(file: IO[bytes], name: str) -> Grey:
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(file, formats=FORMATS) as image:
            _require_size(image.size, name)
            if image.format == "TIFF" and getattr(image, "n_frames", 1) > 1:
                raise UnreadableImageError(f"{name} has several pages. Save the signed page on its own.")
            image.draft("L", None)
            ImageOps.exif_transpose(image, in_place=True)
            return _flatten(image)
    except UnidentifiedImageError as error:
        raise UnreadableImageError(f"{name} is empty or not an image. Give a PNG, JPEG or TIFF file.") from error
    except Image.DecompressionBombError as error:
        raise UnreadableImageError(f"{name} {TOO_LARGE}") from error
    except (OSError, SyntaxError, ValueError, TypeError, EOFError) as error:  # all are Pillow's, by format
        raise UnreadableImageError(f"{name} is cut short or damaged. Copy or scan it again.") from error


def _require_size(size: tuple[int, ...], name: str) -> None:
    if size[0] * size[1] > MOST_PIXELS or max(size) > LONGEST_SIDE:
        raise UnreadableImageError(f"{name} {TOO_LARGE}")


def _flatten(image: Image.Image) -> Grey:
    """Transparency is white paper."""
    if image.mode[0] in "IF":  # Pillow would clip these to 8 bits; and a scanner may fill only 10 or 12 of 16
        deep = np.asarray(image, np.float32)
        return cv2.convertScaleAbs(deep, alpha=255 / max(float(deep.max()), 1))
    if not image.has_transparency_data:
        return np.asarray(image.convert("L"))
    ink = image.convert("RGBA").convert("LA")
    paper = Image.new("L", image.size, 255)
    paper.paste(ink, mask=ink)
    return np.asarray(paper)


def _from_array(pixels: NDArray[Any]) -> Grey:
    channels = pixels.shape[2] if pixels.ndim == 3 else 1
    if pixels.dtype != np.uint8 or pixels.ndim not in (2, 3) or channels not in (1, 3, 4) or not pixels.size:
        raise UnreadableImageError(
            f"A {pixels.dtype} array of shape {pixels.shape} is not a picture. Give uint8 grey, RGB or RGBA."
        )
    _require_size(pixels.shape[:2], "The array")
    if channels == 4:
        return _flatten(Image.fromarray(pixels))
    if channels == 3:
        return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    return np.ascontiguousarray(pixels.reshape(pixels.shape[:2]))
