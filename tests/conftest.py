import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    """Keep tests out of the user's own store and cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KBVQA_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("KBVQA_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("KBVQA_STORE", raising=False)
        yield


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("KBVQA_DATA"):
        pytest.skip("set KBVQA_DATA to the folder of benchmark data")
    return Path(os.environ["KBVQA_DATA"])
