"""The manual's commands work, and its links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return "\n".join(re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S))


RUNNABLE = [(page, language) for page in PAGES for language in ("sh", "python") if blocks(page, language)]


@pytest.fixture(scope="module")
def first_home(tmp_path_factory):
    """A user's folder once the default store is built, which each page would otherwise wait for."""
    import ingest

    home = tmp_path_factory.mktemp("manual")
    ingest.load("starter", home / "store")
    return home


@pytest.mark.parametrize(("page", "language"), RUNNABLE, ids=lambda part: getattr(part, "name", part))
def test_the_commands_of_a_page_run_in_order(page, language, first_home, tmp_path):
    folder = tmp_path / "work"
    shutil.copytree(ROOT / "kbvqa" / "examples", folder / "kbvqa" / "examples")
    shutil.copytree(ROOT / "queries", folder / "queries", ignore=shutil.ignore_patterns("*.py", "__pycache__"))
    environment = os.environ | {
        "KBVQA_HOME": str(shutil.copytree(first_home, tmp_path / "home")),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "TMPDIR": str(tmp_path),
    }
    shell = ["bash", "-eo", "pipefail"] if language == "sh" else [sys.executable, "-P"]
    done = subprocess.run(
        [*shell, "-c", blocks(page, language)], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
