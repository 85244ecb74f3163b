from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from inkgate.errors import UnreadableImageError
from inkgate.imaging.decode import read_grey


def _transparent(grey):
    return Image.fromarray(np.dstack([np.zeros((*grey.shape, 3), np.uint8), 255 - grey]))


@pytest.mark.parametrize(
    ("name", "convert"),
    [
        ("colour.png", lambda grey: Image.fromarray(grey).convert("RGB")),
        ("palette.png", lambda grey: Image.fromarray(grey).convert("P")),
        ("transparent.png", _transparent),
        ("deep.png", lambda grey: Image.fromarray(grey.astype(np.uint16) * 257)),
        ("deep.tif", lambda grey: Image.fromarray(grey.astype(np.uint16) * 257)),
        ("ten-bit.png", lambda grey: Image.fromarray(grey.astype(np.uint16) * 4)),
        ("cmyk.JPG", lambda grey: Image.fromarray(grey).convert("CMYK")),
        ("امضا.webp", Image.fromarray),
        ("plain.bmp", Image.fromarray),
    ],
)
def test_files_as_people_save_them_give_the_same_pixels(references, name, convert):
    grey = references[0].copy()
    grey[0, 0] = 255
    convert(grey).save(name, **({"quality": 95} if name.endswith(("JPG", "webp")) else {}))
    assert np.abs(read_grey(name).astype(int) - grey).mean() < 1.5


def test_a_phone_photo_is_turned_upright(references):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(references[0])).save("phone.jpg", exif=exif, quality=95)
    assert np.abs(read_grey("phone.jpg").astype(int) - references[0]).mean() < 1.5


@pytest.mark.parametrize("channels", [1, 3, 4])
def test_arrays_may_have_channels(references, channels):
    pixels = np.dstack([*[references[0]] * 3, np.full_like(references[0], 255)][:channels])
    assert np.array_equal(read_grey(pixels), references[0])


@pytest.mark.parametrize("wrong", [np.zeros((9, 9)), np.zeros(9, np.uint8), np.zeros((0, 9), np.uint8), b"png", None])
def test_other_things_are_not_pictures(wrong):
    with pytest.raises(UnreadableImageError, match="not a picture"):
        read_grey(wrong)


@pytest.mark.parametrize("suffix", ["png", "jpg", "tif", "bmp", "webp"])
def test_a_truncated_file_is_refused(references, save, suffix):
    file = Path(save(f"cut.{suffix}", references[0]))
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 2 // 3])
    with pytest.raises(UnreadableImageError, match=file.name):
        read_grey(file)


def test_too_many_pixels_are_refused():
    Image.new("1", (10_000, 9_000)).save("huge.png")
    with pytest.raises(UnreadableImageError, match="80 megapixels"):
        read_grey("huge.png")


def test_several_pages_are_ambiguous(references):
    first, *rest = map(Image.fromarray, references)
    first.save("pages.tif", save_all=True, append_images=rest)
    with pytest.raises(UnreadableImageError, match="several pages"):
        read_grey("pages.tif")
