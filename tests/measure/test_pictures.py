import io
import random

import numpy as np
import pytest
from PIL import Image, ImageCms

from jetbench import InputError
from jetbench.measure.pictures import check_picture, encoded_picture, picture, picture_size
from jetbench.models.pictures import pictures_in

RED, BLUE, WHITE, BLACK = (255, 0, 0), (0, 0, 255), (255, 255, 255), (0, 0, 0)
# How a picture is stored, for each orientation that shows it upright again.
STORED_AS = {
    2: Image.FLIP_LEFT_RIGHT,
    3: Image.ROTATE_180,
    4: Image.FLIP_TOP_BOTTOM,
    5: Image.TRANSPOSE,
    6: Image.ROTATE_90,
    7: Image.TRANSVERSE,
    8: Image.ROTATE_270,
}


def quarters():
    pixels = np.array([[RED, BLUE], [WHITE, BLACK]], np.uint8)
    return Image.fromarray(pixels).resize((64, 32), Image.NEAREST)


def corners(image):
    return [image.getpixel((x, y)) for y in (2, image.height - 3) for x in (2, image.width - 3)]


def shows(image, *colours):
    return image.mode == "RGB" and np.allclose(corners(image), colours, atol=12)


def saved(tmp_path, image, name, **options):
    image.save(tmp_path / name, **options)
    check_picture(str(tmp_path / name))
    return str(tmp_path / name)


@pytest.mark.parametrize(
    "mode, name",
    [
        *(("RGB", f"a.{end}") for end in ("jpg", "png", "bmp", "webp", "tiff", "gif", "ppm")),
        *(("CMYK", name) for name in ("a.jpg", "a.tif")),
        *(("P", name) for name in ("a.png", "a.bmp")),
        ("RGBA", "a.png"),
    ],
)
def test_each_format_gives_the_picture_at_its_own_size_and_at_another(tmp_path, mode, name):
    path = saved(tmp_path, quarters().convert(mode), name)
    assert pictures_in(str(tmp_path)) == [path]
    assert picture(path).size == (64, 32) and shows(picture(path), RED, BLUE, WHITE, BLACK)
    small = picture(path, (16, 16))
    assert small.size == (16, 16) and shows(small, RED, BLUE, WHITE, BLACK)


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp", "a.tiff"])
@pytest.mark.parametrize("orientation", STORED_AS)
def test_a_picture_is_turned_upright_once(tmp_path, name, orientation):
    exif = Image.Exif()
    exif[0x112] = orientation
    tag = {"tiffinfo": dict(exif)} if name == "a.tiff" else {"exif": exif.tobytes()}
    path = saved(tmp_path, quarters().transpose(STORED_AS[orientation]), name, **tag)
    assert picture_size(path) == (64, 32)
    for image in (picture(path), Image.open(io.BytesIO(encoded_picture(path)))):
        assert image.size == (64, 32) and shows(image, RED, BLUE, WHITE, BLACK)


@pytest.mark.parametrize(
    "name, layout", [("a.png", "<u2"), ("a.tiff", "<u2"), ("a.tiff", ">u2"), ("a.pgm", ">u2")]
)
def test_sixteen_bits_are_scaled_and_not_clipped(tmp_path, name, layout):
    values = np.array([[0, 257 * 10, 257 * 128, 65535]], layout).tobytes()
    if name == "a.pgm":
        (tmp_path / name).write_bytes(b"P5 4 1 65535\n" + values)
    else:
        saved(tmp_path, Image.frombytes("I;16" + "B" * (layout == ">u2"), (4, 1), values), name)
    assert np.asarray(picture(str(tmp_path / name)))[0, :, 1].tolist() == [0, 10, 128, 255]


def test_what_is_transparent_is_white_unless_all_is(tmp_path):
    image = quarters().convert("RGBA")
    image.paste((*RED, 0), (0, 0, 32, 16))
    assert shows(picture(saved(tmp_path, image, "a.png")), WHITE, BLUE, WHITE, BLACK)
    image.putalpha(0)
    assert shows(picture(saved(tmp_path, image, "a.png")), RED, BLUE, WHITE, BLACK)


def test_a_colour_profile_is_applied_and_a_broken_one_passed_over(tmp_path):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"....").replace(b"bXYZ", b"rXYZ").replace(b"....", b"bXYZ")
    path = saved(tmp_path, quarters(), "a.png", icc_profile=swapped)
    assert shows(picture(path), BLUE, RED, WHITE, BLACK)
    path = saved(tmp_path, quarters(), "a.png", icc_profile=b"broken")
    assert shows(picture(path), RED, BLUE, WHITE, BLACK)


def test_a_model_that_decodes_gets_a_plain_file_untouched(tmp_path):
    assert (
        encoded_picture(saved(tmp_path, quarters(), "a.jpg")) == (tmp_path / "a.jpg").read_bytes()
    )
    assert encoded_picture(saved(tmp_path, quarters(), "a.tiff")).startswith(b"\x89PNG")


def encoded(image, kind):
    content = io.BytesIO()
    image.save(content, kind)
    return content.getvalue()


@pytest.mark.parametrize(
    "content, cause",
    [
        (b"", "is empty"),
        (b"\0\0\0\x18ftypheic" + bytes(99), "in no format"),
        (encoded(quarters().resize((640, 320)), "JPEG")[:-900], "truncated"),
        (encoded(quarters(), "PNG")[:-30], "cannot be read"),
        (encoded(quarters(), "EPS"), "in the format EPS"),
        (encoded(quarters().convert("F"), "TIFF"), "32-bit"),
        (encoded(quarters().convert("I"), "TIFF"), "32-bit"),
        (b"P5 10000 9000 255\n", "80 million"),
        (b"P5 90000 90000 255\n", "80 million"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_picture_that_cannot_be_shown_is_named_before_a_model_loads(tmp_path, content, cause):
    (tmp_path / "odd one.jpg").write_bytes(content)
    with pytest.raises(InputError, match=f"odd one.jpg .*{cause}"):
        check_picture(str(tmp_path / "odd one.jpg"))


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "BMP", "WEBP", "TIFF", "GIF"])
def test_a_mangled_picture_is_read_or_refused_but_never_crashes(tmp_path, kind):
    clean, dice, path, refused = encoded(quarters(), kind), random.Random(0), tmp_path / "a", 0
    for _ in range(150):
        at = dice.randrange(min(len(clean), 200))
        path.write_bytes(
            clean[:at] + bytes([dice.randrange(256)]) + clean[at + dice.randrange(3) :]
        )
        try:
            check_picture(str(path))
            assert picture(str(path), (8, 8)).size == (8, 8)
        except InputError:
            refused += 1
    assert 0 < refused < 150


def test_the_field_frames_all_show_red_beside_blue(field_data):
    found = pictures_in(str(field_data / "inputs" / "mixed-frames"))
    shown = {path.rpartition("/")[2][0]: picture(path) for path in found}
    assert len(shown) == 11 and shows(shown.pop("b"), RED, RED, BLUE, BLUE)
    assert shows(shown.pop("c"), *[(76,) * 3, (29,) * 3] * 2)
    assert shown.pop("e").getextrema() == ((0, 16),) * 3  # 4000 of 65535.
    assert [name for name in shown if not shows(shown[name], RED, BLUE, RED, BLUE)] == []
