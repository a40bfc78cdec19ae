"""Opens a picture as a viewer shows it: upright, in sRGB, with eight bits a colour."""

import contextlib
import io
import warnings
from typing import Iterator, Optional, Tuple

from PIL import Image, ImageCms, ImageOps

from jetbench.errors import InputError

Size = Tuple[int, int]  # Width and height.

_JPEG = ("JPEG", "MPO")  # Many cameras write the second.
# Pillow knows more, some of which it opens by running other programs.
_FORMATS = (*_JPEG, "PNG", "BMP", "WEBP", "TIFF", "GIF", "PPM", "AVIF")
_MOST_PIXELS = 80 * 10**6
_ORIENTATION, _TIFF_BITS = 0x112, 0x102
_JPEG_QUALITY = 95


def check_picture(path: str) -> None:
    """Finds most damage, at a fraction of the cost of decoding."""
    with _opened(path) as image:
        if image.format in _JPEG:
            image.draft(image.mode, (1, 1))
            image.load()
        else:
            image.verify()


def picture_size(path: str) -> Size:
    """An upright JPEG is not decoded for it."""
    with _opened(path) as image:
        is_turned = image.getexif().get(_ORIENTATION, 1) != 1
        return _upright(image).size if is_turned or image.format == "TIFF" else image.size


def picture(path: str, size: Optional[Size] = None) -> Image.Image:
    """In RGB."""
    with _opened(path) as opened:
        if size:
            opened.draft(opened.mode, (2 * max(size),) * 2)  # Spares decoding all of a large JPEG.
        image = _opaque(_in_eight_bits(_upright(opened), opened))
        image = image.resize(size or image.size, Image.BILINEAR)
        profile = opened.info.get("icc_profile")
        with contextlib.suppress(ImageCms.PyCMSError):  # Viewers pass over a bad profile too.
            if profile:
                srgb = ImageCms.createProfile("sRGB")
                image = ImageCms.profileToProfile(
                    image, io.BytesIO(profile), srgb, outputMode="RGB"
                )
        return image.convert("RGB")


def encoded_picture(path: str) -> bytes:
    """For a model that decodes its input: the file itself, where TensorFlow would read it right."""
    with _opened(path) as image:
        is_jpeg, is_upright = image.format in _JPEG, image.getexif().get(_ORIENTATION, 1) == 1
        is_plain = is_upright and image.mode in ("RGB", "L") and (is_jpeg or image.format == "PNG")
    if is_plain:
        with open(path, "rb") as file:
            return file.read()
    content = io.BytesIO()
    picture(path).save(content, "JPEG" if is_jpeg else "PNG", quality=_JPEG_QUALITY)
    return content.getvalue()


@contextlib.contextmanager
def _opened(path: str) -> Iterator[Image.Image]:
    def refused(fault: str) -> InputError:
        return InputError(f"The frame {path} {fault}. Remove it, or save it again as JPEG or PNG.")

    too_large = f"has over {_MOST_PIXELS // 10**6} million pixels"
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # They are about metadata, or the size.
            with Image.open(path) as image:
                if image.format not in _FORMATS:
                    raise refused(f"is in the format {image.format}, which jetbench does not read")
                if image.width * image.height > _MOST_PIXELS:
                    raise refused(too_large)
                if image.mode == "F" or (image.mode == "I" and _bits(image) > 16):
                    raise refused("has 32-bit values, which have no agreed black and white")
                yield image
    except Image.DecompressionBombError:
        raise refused(too_large) from None
    except Image.UnidentifiedImageError:
        raise refused("is empty, or in no format that this Pillow reads") from None
    except InputError:
        raise
    except Exception as error:  # Each of Pillow's decoders has its own for damage.
        raise refused(f"cannot be read: {getattr(error, 'strerror', None) or error}") from error


def _bits(image: Image.Image) -> int:
    """Of a grey picture with more than eight."""
    return int(getattr(image, "tag_v2", {}).get(_TIFF_BITS, [16])[0])


def _upright(image: Image.Image) -> Image.Image:
    image.load()
    return image if image.format == "TIFF" else ImageOps.exif_transpose(image)  # Loading turned it.


def _in_eight_bits(image: Image.Image, opened: Image.Image) -> Image.Image:
    """Pillow's own conversion would clip, and leave such a picture white."""
    if not image.mode.startswith("I"):
        return image
    scale = 255 / (2 ** _bits(opened) - 1)
    return image.convert("I").point(lambda value: value * scale + 0.5).convert("L")


def _opaque(image: Image.Image) -> Image.Image:
    """On white. An alpha of 0 all over is the padding of a camera's RGBx, and hides nothing."""
    if image.mode in ("RGB", "L", "CMYK") and "transparency" not in image.info:
        return image
    image = image.convert("RGBA")
    if image.getchannel("A").getbbox():
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)
    return image.convert("RGB")
