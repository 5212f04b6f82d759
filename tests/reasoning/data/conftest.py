import gzip
import json

import pytest


@pytest.fixture
def write(tmp_path):
    """Writes files under tmp_path, which it returns. Anything but text becomes JSON, and a name may ask for gzip."""

    def write_files(files):
        for name, content in files.items():
            path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            data = (content if isinstance(content, str) else json.dumps(content)).encode()
            path.write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return tmp_path

    return write_files
