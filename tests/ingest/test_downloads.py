"""Downloads, against an HTTP server on loopback."""

import bz2
import gzip
import hashlib
import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from ingest import downloads, load
from kb.errors import KbvqaError
from kb.store import open_store
from tests.stores import live

CONTENT = bytes(range(256)) * 40


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server
        content = site.files.get(self.path.lstrip("/"))
        if content is None:
            return self.send_error(404)
        version = f'"{hashlib.sha256(content).hexdigest()}"'
        resumes = site.ranges and self.headers["If-Range"] == version
        start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-")) if resumes else 0
        site.starts.append(start)
        self.send_response(206 if resumes else 200)
        self.send_header("Content-Type", "text/html" if content.startswith(b"<html") else "application/octet-stream")
        self.send_header("Content-Length", str(len(content) - start))
        self.send_header("ETag", version)
        self.end_headers()
        self.wfile.write(content[start:][: site.breaks_after])

    def log_message(self, *arguments):
        pass


@pytest.fixture
def site(monkeypatch, tmp_path):
    with HTTPServer(("127.0.0.1", 0), Handler) as site:
        site.files, site.starts, site.ranges, site.breaks_after = {"file": CONTENT}, [], True, None
        site.url = f"http://127.0.0.1:{site.server_port}"
        monkeypatch.setenv("KBVQA_MIRROR", site.url)
        monkeypatch.setenv("KBVQA_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(downloads, "RETRY_DELAYS", (0, 0, 0))
        threading.Thread(target=site.serve_forever, args=[0.01], daemon=True).start()
        yield site
        site.shutdown()


def test_a_broken_transfer_resumes(site, tmp_path):
    site.breaks_after = 4000
    assert downloads.download(f"{site.url}/file", tmp_path / "file").read_bytes() == CONTENT
    assert site.starts == [0, 3999, 7998]


@pytest.mark.parametrize(("change", "start"), [(None, 3996), ("content", 0), ("ranges", 0)])
def test_the_next_run_resumes_only_the_same_file(site, tmp_path, change, start):
    site.breaks_after = 1000
    with pytest.raises(KbvqaError, match="Run the command again to resume"):
        downloads.download(f"{site.url}/file", tmp_path / "file")
    assert not (tmp_path / "file").exists()
    site.breaks_after, site.ranges = None, change != "ranges"
    site.files["file"] = CONTENT[::-1] if change == "content" else CONTENT
    assert downloads.download(f"{site.url}/file", tmp_path / "file").read_bytes() == site.files["file"]
    assert site.starts[-1] == start


@pytest.mark.parametrize(("name", "message"), [("absent", "404"), ("page", "gave a web page")])
def test_what_is_not_the_file_is_not_kept(site, tmp_path, name, message):
    site.files["page"] = b"<html>Sign in</html>"
    with pytest.raises(KbvqaError, match=message):
        downloads.download(f"{site.url}/{name}", tmp_path / name)
    assert not (tmp_path / name).exists()


def test_known_sources_are_fetched_once_and_loaded(site, tmp_path):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as parts:
        parts.writestr("webchild_partof_physical.txt", "to_word\trelation\tfrom_word\tscore\ncat\thasPart\ttail\t1\n")
    triple = (
        b"<http://dbpedia.org/resource/Cat> <http://dbpedia.org/ontology/food> <http://dbpedia.org/resource/Fish> .\n"
    )
    contents = {
        "conceptnet": gzip.compress(b'/a/[x]\t/r/IsA\t/c/en/cat\t/c/en/pet\t{"weight": 1.0}\n'),
        "dbpedia": bz2.compress(triple),
        "webchild": archive.getvalue(),
    }
    site.files = {
        url.format(language="en").rpartition("/")[2]: contents[source]
        for source, urls in downloads.OFFICIAL.items()
        for url in urls
    }
    for store in ("first", "second"):
        assert load(list(contents), tmp_path / store, index=False).sources == list(contents)
    assert live(open_store(tmp_path / "second")) == {
        ("cat", "IsA", "pet"),
        ("cat", "food", "fish"),
        ("tail", "PartOf", "cat"),
    }
    assert len(site.starts) == len(site.files)
