import io
import sys
from pathlib import Path

import numpy as np
import pillow_heif
import pytest
from PIL import Image

from inkgate.errors import UnreadableImageError
from inkgate.imaging.decode import Excerpt, read_grey
from inkgate.imaging.unpack import unpack

pillow_heif.register_heif_opener()  # to write them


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
        ("phone.HEIC", lambda grey: Image.fromarray(grey).convert("RGB")),
        ("scanner.pdf", lambda grey: Image.fromarray(grey).convert("RGB")),
    ],
)
def test_files_as_people_save_them_give_the_same_pixels(references, name, convert):
    grey = references[0].copy()
    grey[0, 0] = 255
    convert(grey).save(name, **({"quality": 95} if name.endswith(("JPG", "webp", "HEIC", "pdf")) else {}))
    assert np.abs(read_grey(name).astype(int) - grey).mean() < 1.5


@pytest.mark.parametrize("name", ["phone.jpg", "phone.heic", "phone.png", "phone.tif", "phone.webp"])
def test_a_phone_photo_is_turned_upright_before_a_region_is_taken(references, name):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(references[0])).convert("RGB").save(name, exif=exif.tobytes(), **_quality(name))
    assert np.abs(read_grey(name).astype(int) - references[0]).mean() < 1.5
    part = read_grey(Excerpt(name, region=(400, 100, 200, 80)))
    assert np.abs(part.astype(int) - references[0][100:180, 400:600]).mean() < 2.5


def _quality(name):
    return {} if name.endswith("tif") else {"quality": 95}


@pytest.mark.parametrize("channels", [1, 3, 4])
def test_arrays_may_have_channels(references, channels):
    pixels = np.dstack([*[references[0]] * 3, np.full_like(references[0], 255)][:channels])
    assert np.array_equal(read_grey(pixels), references[0])


@pytest.mark.parametrize("wrong", [np.zeros((9, 9)), np.zeros(9, np.uint8), np.zeros((0, 9), np.uint8), b"png", None])
def test_other_things_are_not_pictures(wrong):
    with pytest.raises(UnreadableImageError, match="not a picture"):
        read_grey(wrong)


@pytest.mark.parametrize("suffix", ["png", "jpg", "tif", "bmp", "webp", "heic", "pdf"])
def test_a_truncated_file_is_refused(references, suffix):
    file = Path(f"cut.{suffix}")
    Image.fromarray(references[0]).save(file)
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 2 // 3])
    with pytest.raises(UnreadableImageError, match=file.name):
        read_grey(file)


@pytest.mark.parametrize("name", ["pages.tif", "pages.pdf"])
def test_of_several_pages_one_must_be_chosen(references, name):
    first, *rest = map(Image.fromarray, references)
    first.save(name, save_all=True, append_images=rest)
    with pytest.raises(UnreadableImageError, match=r"several pages \(5\).*--page"):
        read_grey(name)
    with pytest.raises(UnreadableImageError, match="no page 6"):
        read_grey(Excerpt(name, page=6))
    assert np.abs(read_grey(Excerpt(name, page=3)).astype(int) - references[2]).mean() < 2


def test_a_standard_fax_gets_square_pixels(references):
    Image.fromarray(references[0][::2] > 150).save("fax.tif", compression="group3", dpi=(204, 98))
    height, width = read_grey("fax.tif").shape
    assert width / height == pytest.approx(720 / 300, rel=0.05)


def test_a_deep_tiff_whose_zero_is_white_is_not_a_negative(references):
    Image.fromarray(257 * (255 - references[0]).astype(np.uint16)).save("deep.tif", tiffinfo={262: 0})
    assert np.median(read_grey("deep.tif")) > 230


def test_a_scanners_thumbnail_is_not_a_page(references):
    thumbnail, page = Image.fromarray(references[0][::8, ::8]), Image.fromarray(references[0])
    page.encoderinfo = {"tiffinfo": {254: 0}}
    thumbnail.save("scan.tif", append_images=[page], tiffinfo={254: 1})
    assert np.array_equal(read_grey("scan.tif"), references[0])


def test_a_region_of_a_pdf_is_in_pixels_at_300_dpi(references):
    Image.fromarray(references[0]).save("scan.pdf", resolution=150, quality=95)
    part = read_grey(Excerpt("scan.pdf", region=(800, 200, 400, 160)))
    assert np.abs(part.astype(int) - references[0][100:180, 400:600]).mean() < 2
    with pytest.raises(UnreadableImageError, match="1440 by 600 pixels"):
        read_grey(Excerpt("scan.pdf", region=(1500, 0, 10, 10)))


def test_without_the_extra_heic_says_how_to_add_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(UnreadableImageError, match=r'pip install "\.\[heic\]"'):
        unpack(io.BytesIO(b"\0\0\0\x18ftypheic"), "phone.heic", None)
