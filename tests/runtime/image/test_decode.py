import io
import struct
import subprocess
import sys
import warnings
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms, ImageOps

from edge_tongue.runtime.errors import GreyscalePhoto, PhotoError
from edge_tongue.runtime.image import colour
from edge_tongue.runtime.image.decode import decode
from edge_tongue.runtime.outcomes import Outcome

# Linear sRGB to each space, as CSS Color 4 and ITU-R BT.2087 give them: not derived by our code.
TO_P3 = [[0.8225, 0.1775, 0], [0.0332, 0.9668, 0], [0.0171, 0.0724, 0.9105]]
TO_ADOBE = [[0.7151, 0.2849, 0], [0, 1, 0], [0, 0.0412, 0.9588]]
TO_BT2020 = [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]]
P3 = colour.rgb_profile(colour.DISPLAY_P3, colour.SRGB_CURVE)


def picture(width=96, height=64):
    """Smooth, reddish, and unlike any of its own turns or mirror images."""
    y, x = np.mgrid[0 : 1 : height * 1j, 0 : 1 : width * 1j]
    return np.dstack([150 + 90 * x, 50 + 70 * y, 90 - 30 * x * y]).astype(np.uint8)


CLEAN = picture()


def saved(pixels, format, **options):
    image = Image.fromarray(pixels) if isinstance(pixels, np.ndarray) else pixels
    file = io.BytesIO()
    if format == "HEIF":
        pytest.importorskip("pillow_heif").register_heif_opener()
    image.save(file, format, **options)
    return file.getvalue()


def exif(orientation):
    tags = Image.Exif()
    tags[0x0112] = orientation
    return tags.tobytes()


def stored(pixels, orientation):
    """What a camera writes for an upright scene, by the table in the EXIF standard."""
    across = pixels.transpose(1, 0, 2)
    forms = [pixels, pixels[:, ::-1], pixels[::-1, ::-1], pixels[::-1]]
    forms += [across, across[::-1], across[::-1, ::-1], across[:, ::-1]]
    return np.ascontiguousarray(forms[orientation - 1])


def converted(matrix, gamma=None):
    linear = ((CLEAN / 255 + 0.055) / 1.055) ** 2.4 @ np.transpose(matrix)
    encoded = linear ** (1 / gamma) if gamma else 1.055 * linear ** (1 / 2.4) - 0.055
    return np.round(255 * encoded).astype(np.uint8)


def error(source, expected=CLEAN):
    pixels = decode(source).pixels
    assert (pixels.shape, pixels.dtype) == (expected.shape, np.uint8)
    return np.abs(pixels.astype(int) - expected).mean()


def png(width, height, depth, rows):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIBBxxx", width, height, depth, 2)
    bodies = header, b"IDAT" + zlib.compress(rows), b"IEND"
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, bodies))


@pytest.mark.parametrize("format", ["PNG", "BMP", "TIFF", "PPM"])
def test_lossless_formats_give_the_same_pixels(format):
    assert error(saved(CLEAN, format)) == 0


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF"])
def test_every_orientation_comes_upright(format, orientation):
    content = saved(stored(CLEAN, orientation), format, exif=exif(orientation), quality=95)
    assert error(content) < 1.5
    assert decode(content, 16).size == (96, 64)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photo_of_several_strips_comes_upright_exactly(orientation):
    pixels = np.random.default_rng(0).integers(0, 256, (150, 131, 3), np.uint8)
    assert error(saved(stored(pixels, orientation), "PNG", exif=exif(orientation)), pixels) == 0


def test_a_file_is_known_by_its_content(tmp_path):
    path = tmp_path / "舌象 1.JPG"
    path.write_bytes(saved(CLEAN, "PNG"))
    assert error(path) == error(str(path)) == 0


def test_palette_sixteen_bits_and_cmyk():
    image = Image.fromarray(CLEAN)
    palette = image.quantize()
    for kind in ("PNG", "GIF"):
        assert error(saved(palette, kind), np.asarray(palette.convert("RGB"))) == 0
    assert error(saved(image.convert("CMYK"), "JPEG", quality=95)) < 1
    rows = b"".join(b"\0" + (row * np.uint16(257)).astype(">u2").tobytes() for row in CLEAN)
    assert error(png(96, 64, 16, rows)) == 0


@pytest.mark.parametrize("profile", [None, P3], ids=["srgb", "p3"])
def test_what_is_transparent_becomes_black(profile):
    alpha = np.tile(np.repeat(np.uint8([0, 128, 255]), 32), (64, 1))
    colours = converted(TO_P3) if profile else CLEAN
    content = saved(np.dstack([colours, alpha]), "PNG", icc_profile=profile)
    assert error(content, CLEAN * (alpha[..., None] / 255)) < 0.5


def test_a_transparent_palette_entry_becomes_black():
    image = Image.fromarray(CLEAN).quantize(4)
    pixels = decode(saved(image, "PNG", transparency=2)).pixels
    assert np.array_equal(pixels.any(axis=2), np.asarray(image) != 2)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF"])
def test_display_p3_becomes_srgb(format):
    assert error(converted(TO_P3)) > 5
    assert error(saved(converted(TO_P3), format, icc_profile=P3, quality=95)) < 1.5


@pytest.mark.parametrize(("code", "matrix"), [(12, TO_P3), (9, TO_BT2020)])
def test_a_heic_that_only_names_its_primaries(code, matrix):
    assert error(saved(converted(matrix), "HEIF", color_primaries=code, quality=95)) < 1.5


def test_an_hdr_heic_is_refused():
    with pytest.raises(PhotoError, match="HDR"):
        decode(saved(CLEAN, "HEIF", color_primaries=9, transfer_characteristics=16))


def test_a_camera_s_adobe_rgb_has_no_profile():
    tags = Image.Exif()
    tags[0x8769] = {0xA001: 0xFFFF, 0xA005: {1: "R03"}}
    assert error(saved(converted(TO_ADOBE, 2.2), "JPEG", exif=tags, quality=95)) < 1.5


def test_an_srgb_profile_costs_no_transform():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    assert colour._transform(profile, "RGB") is None
    assert error(saved(CLEAN, "PNG", icc_profile=profile)) == 0


@pytest.mark.parametrize(
    "profile",
    [
        P3,
        colour.rgb_profile(colour.ADOBE_RGB, colour.ADOBE_CURVE),
        colour.rgb_profile(colour.BT2020, colour.SRGB_CURVE),
    ],
    ids=["p3", "adobe", "bt2020"],
)
def test_a_large_photo_s_colours_are_within_three_levels_of_littlecms(profile):
    pixels = np.random.default_rng(0).integers(0, 256, (1001, 1000, 3), np.uint8)
    pixels[0] = np.arange(1000)[:, None] % 256  # black, white and every grey
    image = Image.fromarray(pixels)
    exact = ImageCms.profileToProfile(image, io.BytesIO(profile), ImageCms.createProfile("sRGB"))
    image.info["icc_profile"] = profile
    errors = decode(image).pixels - np.asarray(exact, np.int16)
    assert np.abs(errors).max() <= 3
    assert 0 < (errors != 0).mean() < 0.1  # if none differed, the table would not be in use
    assert (np.abs(errors) > 1).mean() < 1e-4
    assert np.abs(errors.mean((0, 1))).max() < 0.01


def test_damaged_metadata_does_not_cost_the_photo():
    assert error(saved(CLEAN, "PNG", icc_profile=b"junk" * 50, exif=b"Exif\0\0junk")) == 0


def test_an_mpo_gives_its_first_picture_reduced():
    extra = [Image.new("RGB", (32, 32))]
    content = saved(CLEAN, "MPO", save_all=True, append_images=extra, quality=95)
    assert error(content) < 1.5
    assert decode(content, 16).pixels.shape == (16, 24, 3)


@pytest.mark.parametrize("mode", ["1", "L", "LA", "I;16"])
def test_greyscale_is_refused(mode):
    with pytest.raises(GreyscalePhoto, match=Outcome.GREYSCALE.advice["en"]):
        decode(saved(Image.new(mode, (8, 8)), "PNG"))


@pytest.mark.parametrize(
    ("source", "kind", "words"),
    [
        (CLEAN[..., 0], GreyscalePhoto, "greyscale"),
        (CLEAN / 255, PhotoError, "float64"),
        (CLEAN.transpose(2, 0, 1), PhotoError, r"\(3, 64, 96\)"),
        (CLEAN[:0], PhotoError, "no pixels"),
        (None, PhotoError, "NoneType"),
    ],
)
def test_a_wrong_array_is_named(source, kind, words):
    with pytest.raises(kind, match=words):
        decode(source)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "does not exist"),
        (b"", "is empty"),
        (b"<html>", "is not a photo"),
        (saved(CLEAN, "JPEG")[:-200], "is damaged or cut short"),
        (png(16_000, 16_000, 8, b""), "is 16000 x 16000 pixels, over the limit of 250 megapixels"),
        (png(65_536, 1, 8, b""), "is 65536 x 1 pixels, over the limit .* 65535 a side"),
    ],
    ids=["missing", "empty", "text", "truncated", "huge", "sliver"],
)
def test_an_unreadable_file_is_named(tmp_path, content, words):
    path = tmp_path / "bad.jpg"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(PhotoError, match=f"bad.jpg {words}"):
        decode(path)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "BMP"])
def test_pillow_s_own_limit_neither_applies_nor_changes(format, monkeypatch):
    content = saved(CLEAN, format, quality=95)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert error(content) < 1.5
    assert Image.MAX_IMAGE_PIXELS == 100


def test_a_caller_s_image_is_left_as_it_was_even_by_many_threads():
    content = saved(stored(converted(TO_P3), 6), "JPEG", exif=exif(6), icc_profile=P3)
    image, untouched = Image.open(io.BytesIO(content)), Image.open(io.BytesIO(content))
    with ThreadPoolExecutor(8) as pool:
        photos = list(pool.map(lambda _: decode(image, 32), range(16)))
    assert all(np.array_equal(photo.pixels, photos[0].pixels) for photo in photos)
    assert (image.size, image.tobytes()) == (untouched.size, untouched.tobytes())
    assert image.getexif()[0x0112] == 6
    assert np.array_equal(decode(image).pixels, decode(content).pixels)
    assert np.array_equal(decode(ImageOps.exif_transpose(image)).pixels, decode(content).pixels)


def test_a_plain_jpeg_loads_no_optional_library(tmp_path):
    (tmp_path / "a.jpg").write_bytes(saved(CLEAN, "JPEG"))
    code = (
        "import sys; from edge_tongue.runtime.image.decode import decode; decode(sys.argv[1]);"
        "assert not {'pi_heif', 'PIL.ImageCms'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path / "a.jpg"], check=True)


@given(
    st.integers(40, 300),
    st.integers(40, 300),
    st.integers(12, 320),
    st.integers(1, 8),
    st.sampled_from(["JPEG", "PNG"]),
)
def test_reducing_keeps_the_size_asked_for_and_the_scene(width, height, side, orientation, format):
    upright = stored(picture(width, height), orientation)
    photo = decode(saved(upright, format, exif=exif(orientation), quality=95), side)
    rows, columns, _ = photo.pixels.shape
    assert min(side, width, height) <= min(rows, columns) <= 2 * side
    assert photo.at_full_scale((0, 0, columns, rows)) == (0, 0, width, height)
    assert np.abs(photo.pixels.astype(int) - picture(columns, rows)).mean() < 3
    assert photo.pixels.flags.c_contiguous


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "BMP", "HEIF"])
def test_a_damaged_file_gives_pixels_or_a_photo_error(format):
    whole = saved(CLEAN, format)

    @given(st.integers(0, len(whole) - 1), st.integers(0, 255))
    def damage(position, byte):
        for content in whole[:position], whole[:position] + bytes([byte]) + whole[position + 1 :]:
            try:
                assert decode(content, 16).pixels.shape[2] == 3
            except PhotoError as fault:
                assert str(fault).startswith("The photo")

    damage()
    with pytest.raises(PhotoError, match="damaged or cut short"):
        decode(whole[: len(whole) * 3 // 4])


def test_running_out_of_memory_is_not_called_damage(photo, monkeypatch):
    def load(image):
        raise MemoryError

    monkeypatch.setattr("edge_tongue.runtime.image.decode.load", load)
    with pytest.raises(PhotoError, match="not enough memory"):
        decode(photo)
