"""Users' images, checked and shrunk before anything else is done."""

from pathlib import Path

from kbvqa.recent import Recent
from reasoning.vision.images import ImageSource, Photo, open_photo

EXAMPLES = {path.stem: path for path in sorted((Path(__file__).parent / "examples").glob("*.jpg"))}
"""The photos that come with the package: cat, coffee and rocket."""

_decoded: Recent[Photo] = Recent(8)


def read_photo(image: ImageSource | Photo) -> Photo:
    """A photo that is known to decode. It holds its shrunken pixels, and not its file, so it is cheap to keep."""
    photo = open_photo(image)
    name = photo.name.encode(errors="replace").decode()  # A file's name need not be UTF-8, but the graph's text must.
    return _decoded.get((name, photo.sha256), lambda: Photo(name, photo.sha256, photo.pixels))
