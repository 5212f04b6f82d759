"""Reading images as cameras, phones and editors save them."""

import hashlib
import io
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from kb.errors import KbvqaError

MAX_BYTES = 200_000_000
MAX_PIXELS = 80_000_000
WORKING_SIZE = 1024
"""No model looks at more pixels a side than this, so larger images are shrunk as they are read."""
FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF")

ImageSource = str | Path | bytes | Image.Image


@dataclass(frozen=True)
class Photo:
    """An image, known by the hash of its content. It is decoded only when its pixels are needed."""

    name: str
    sha256: str
    content: bytes | Image.Image

    @cached_property
    def pixels(self) -> Image.Image:
        """The image upright, in RGB, and no larger than `WORKING_SIZE`."""
        try:
            image = self.content
            if isinstance(image, bytes):
                image = Image.open(io.BytesIO(image), formats=FORMATS)
                self._check_size(image)
                image.draft("RGB", (WORKING_SIZE, WORKING_SIZE))
            else:
                self._check_size(image)
            image = _to_rgb(ImageOps.exif_transpose(image))
        except Image.UnidentifiedImageError:
            raise KbvqaError(f"{self.name} is not an image in a known format ({', '.join(FORMATS)})") from None
        except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
            raise KbvqaError(f"cannot read the image {self.name}: {error}") from error
        if (scale := WORKING_SIZE / max(image.size)) < 1:  # `thumbnail` would round a sliver's width to 0.
            image = image.resize(
                (max(1, round(image.width * scale)), max(1, round(image.height * scale))), reducing_gap=2
            )
        return image

    def _check_size(self, image: Image.Image) -> None:
        if not 0 < image.width * image.height <= MAX_PIXELS:
            raise KbvqaError(
                f"{self.name} is {image.width} x {image.height}; images may have 1 to {MAX_PIXELS:,} pixels"
            )


def open_photo(source: ImageSource | Photo) -> Photo:
    """A photo from a path, the bytes of an image file, or a PIL image."""
    if isinstance(source, Photo):
        return source
    if isinstance(source, Image.Image):
        layout = repr((source.mode, source.size, source.getpalette(), dict(source.getexif()))).encode()
        return Photo("(image in memory)", hashlib.sha256(layout + source.tobytes()).hexdigest(), source)
    name = "(image in memory)"
    if not isinstance(source, bytes):
        name = str(source)
        try:
            with Path(source).open("rb") as file:
                source = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise KbvqaError(f"cannot open the image {name}: {error.strerror}") from error
    if len(source) > MAX_BYTES:
        raise KbvqaError(f"{name} is larger than the limit of {MAX_BYTES // 10**6} MB")
    return Photo(name, hashlib.sha256(source).hexdigest(), source)


def _to_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):  # Pillow would clip 16-bit grey at 255, not scale it.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:  # What lies under transparent pixels is arbitrary, and no viewer shows it.
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")
