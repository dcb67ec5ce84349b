import io
import struct
import zlib

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import kmapp
from kmapp.cli import main
from kmapp.errors import InputError
from kmapp.reshape.image import as_png, recoloured
from kmapp.segments.naming.colours import colour_name


def saved(pixels, format="PNG", **options):
    (pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)).save(
        file := io.BytesIO(), format, **options
    )
    return file.getvalue()


def after(data, **options):
    result = kmapp.analyze(data, **options)
    return result, Image.open(io.BytesIO(as_png(recoloured(result.table, result.segments))))


def stripes(colours, widths, height=20):
    return np.tile(np.repeat(np.array(colours, np.uint8), widths, axis=0), (height, 1, 1))


def test_known_colours_are_recovered_for_every_pixel_from_a_sample():
    clean = stripes([(220, 30, 30), (30, 200, 60), (30, 60, 220)], [200, 120, 80], height=300)
    noisy = (clean + np.random.default_rng(0).integers(-20, 21, clean.shape)).astype(np.uint8)
    result, image = after(saved(noisy), k=3)
    assert len(result.table.frame) < 400 * 300 and "sample" in " ".join(result.notices)
    assert result.names == ("Red", "Green", "Blue") and np.array_equal(image.convert("RGB"), clean)
    assert result.fit.profiles.shares == pytest.approx([0.5, 0.3, 0.2], abs=0.01)


def test_position_parts_two_areas_of_one_colour():
    flag = saved(stripes([(220, 30, 30), (255, 255, 255), (220, 30, 30)], [30, 20, 25]))
    assert kmapp.analyze(flag).names == ("Red", "White")
    result, image = after(flag, k=3, position=1)
    assert result.names == ("Red, left", "Red, right", "White, middle")
    assert np.asarray(image)[0].tolist() == [0] * 30 + [2] * 20 + [1] * 25


def test_a_photo_is_turned_upright():
    exif = Image.Exif()
    exif[0x0112] = 6  # to be turned a quarter clockwise, so that the left becomes the top
    _, image = after(saved(stripes([(0, 0, 0), (255, 255, 255)], [16, 32], 16), "JPEG", exif=exif), k=2)
    assert image.size == (16, 48) and np.asarray(image.convert("L"))[[0, 15, 16, 47], 0].tolist() == [0, 0, 255, 255]


def test_transparent_pixels_do_not_count_and_stay_transparent():
    pixels = stripes([(255, 0, 0, 255), (0, 255, 0, 0), (0, 0, 255, 100)], [10, 50, 5])
    result, image = after(saved(pixels), k=2)
    assert result.names == ("Red", "Blue") and np.array_equal(np.asarray(image)[..., 3], pixels[..., 3])
    with pytest.raises(InputError, match="transparent throughout"):
        kmapp.read_table(saved(pixels[:, 10:60]))


@pytest.mark.parametrize("format, depth", [("PNG", 8), ("PNG", 16), ("TIFF", 16), ("GIF", 8), ("BMP", 8)])
def test_greys(format, depth):
    greys = stripes([(10,), (128,)], [20, 10])[..., 0]
    result, image = after(saved(greys if depth == 8 else greys.astype(np.uint16) * 257, format), k=2)
    assert result.names == ("Black", "Grey") and np.array_equal(image.convert("L"), greys)


@pytest.mark.parametrize("side", [9000, 11_000, 100_000])
def test_the_limit_is_checked_before_decoding(side):
    data = saved(np.zeros((1, 1), np.uint8))
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    with pytest.raises(InputError, match="64 megapixels"):
        kmapp.read_table(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])


def test_an_image_is_only_an_image_and_a_table_never_one():
    data = saved(np.random.default_rng(0).integers(0, 255, (50, 50, 3), np.uint8))
    with pytest.raises(InputError, match="damaged"):
        kmapp.read_table(data[:2000])
    with pytest.raises(InputError, match="is an image"):
        kmapp.analyze(data, kind="text")
    with pytest.raises(InputError, match="not an image"):
        kmapp.analyze(b"BMI,age\n20,30\n25,40\n", kind="image")


def test_a_gradient_gets_the_fewest_colours_that_keep_95_percent_of_its_variation():
    ramp = np.tile(np.arange(256, dtype=np.uint8), (4, 1))
    assert kmapp.analyze(saved(ramp)).k == 5  # k even steps lose 1 / k² of it


def test_the_command_line_writes_the_image(tmp_path):
    pixels = stripes([(200, 0, 0), (0, 0, 200)], [9, 4])
    (tmp_path / "in.webp").write_bytes(saved(pixels, "WEBP", lossless=True))
    ran = CliRunner().invoke(main, ["cluster", str(tmp_path / "in.webp"), "--out", str(tmp_path / "out.png")])
    assert ran.exit_code == 0 and np.array_equal(Image.open(tmp_path / "out.png").convert("RGB"), pixels)


def test_colour_names():
    known = {"brown": (139, 69, 19), "orange": (255, 140, 0), "pink": (255, 192, 203), "dark blue": (0, 0, 128)}
    known |= {"teal": (0, 128, 128), "yellow": (255, 220, 0), "light blue": (150, 190, 240), "purple": (140, 40, 200)}
    assert [colour_name(*colour) for colour in known.values()] == list(known)
