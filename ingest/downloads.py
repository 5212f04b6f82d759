"""Fetching the official dumps into the cache, with progress, and resuming where a transfer broke off."""

import http.client
import os
import time
import urllib.error
import urllib.request
from http import HTTPStatus
from pathlib import Path

from filelock import FileLock

from ingest.progress import byte_progress
from kb.errors import KbvqaError
from kb.paths import cache_dir

_DBPEDIA_SETS = (
    "instance_types",
    "article_categories",
    "skos_categories",
    "mappingbased_objects",
    "mappingbased_literals",
    "labels",
    "transitive_redirects",
)
_WEBCHILD = "https://people.mpi-inf.mpg.de/~ntandon/resources/relations"
OFFICIAL = {
    "conceptnet": ["https://s3.amazonaws.com/conceptnet/downloads/2019/edges/conceptnet-assertions-5.7.0.csv.gz"],
    "dbpedia": [
        f"https://downloads.dbpedia.org/2016-10/core-i18n/{{language}}/{name}_{{language}}.ttl.bz2"
        for name in _DBPEDIA_SETS
    ],
    "webchild": [f"{_WEBCHILD}/partOf/webchild_partof.zip"],
}
RETRY_DELAYS = (0.0, 1.0, 4.0)
TIMEOUT_SECONDS = 60
CHUNK_BYTES = 1 << 16


def fetch_source(name: str, language: str) -> list[Path]:
    """The files of a known source. `KBVQA_MIRROR` names a web folder that has them under the same file names."""
    paths = []
    for official in OFFICIAL[name]:
        url = official.format(language=language)
        file = url.rpartition("/")[2]
        if mirror := os.environ.get("KBVQA_MIRROR"):
            url = f"{mirror.rstrip('/')}/{file}"
        paths.append(download(url, cache_dir() / "downloads" / file))
    return paths


def download(url: str, path: Path) -> Path:
    """Fetch `url` unless `path` exists. Only a whole file ever has that name."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{path}.lock"):
        delays = list(RETRY_DELAYS)
        while not path.exists():
            try:
                _transfer(url, path)
            except (OSError, http.client.HTTPException, ValueError) as error:
                refused = isinstance(error, urllib.error.HTTPError) and error.code < HTTPStatus.INTERNAL_SERVER_ERROR
                if refused or not delays:
                    raise KbvqaError(
                        f"{path.name} could not be downloaded from {url}: {error}. "
                        "Run the command again to resume, or fetch the file yourself and load it by its path."
                    ) from None
                time.sleep(delays.pop(0))
    return path


def _transfer(url: str, path: Path) -> None:
    partial, version = Path(f"{path}.part"), Path(f"{path}.version")
    held = partial.stat().st_size if partial.exists() and version.exists() else 0
    # With If-Range, a server whose file has changed sends all of it, so two versions are never spliced.
    # Asking again for the last byte keeps the range valid when everything had already arrived.
    headers = {"Range": f"bytes={held - 1}-", "If-Range": version.read_text()} if held else {}
    with urllib.request.urlopen(urllib.request.Request(url, headers=headers), timeout=TIMEOUT_SECONDS) as response:
        if response.headers.get_content_type() == "text/html":
            raise KbvqaError(f"{url} gave a web page, not {path.name}. Is a proxy or a sign-in page in the way?")
        start = held - 1 if response.status == HTTPStatus.PARTIAL_CONTENT else 0
        total = None if response.length is None else start + response.length
        with partial.open("ab") as file, byte_progress() as progress:
            file.truncate(start)
            version.unlink(missing_ok=True)
            if validator := response.headers["ETag"] or response.headers["Last-Modified"]:
                version.write_text(validator)
            task = progress.add_task(path.name, total=total, completed=start)
            while chunk := response.read(CHUNK_BYTES):
                progress.advance(task, file.write(chunk))
    if total is not None and partial.stat().st_size < total:
        raise ConnectionError("the transfer broke off")
    partial.rename(path)
    version.unlink(missing_ok=True)
