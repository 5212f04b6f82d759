"""Where kbvqa keeps what it writes."""

import os
from pathlib import Path

import platformdirs


def data_dir() -> Path:
    """The folder of the default store and the catalogue: `KBVQA_HOME`, or the user's data directory."""
    return Path(os.environ.get("KBVQA_HOME") or platformdirs.user_data_dir("kbvqa"))


def cache_dir() -> Path:
    """The folder of everything that can be rebuilt: `KBVQA_CACHE`, or the user's cache directory."""
    return Path(os.environ.get("KBVQA_CACHE") or platformdirs.user_cache_dir("kbvqa"))
