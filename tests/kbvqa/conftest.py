import json
import sys
from dataclasses import dataclass

import pytest

import kbvqa
from kbvqa.cli import main
from kbvqa.web.server import in_background
from tests.stores import neo4j_address  # noqa: F401


@pytest.fixture(scope="session")
def store(tmp_path_factory):
    """One starter store for all these tests, so that each model is loaded once."""
    folder = tmp_path_factory.mktemp("front door") / "connaissances é"
    kbvqa.load("starter", folder)
    return folder


@pytest.fixture(scope="session")
def cat():
    return kbvqa.EXAMPLES["cat"]


@dataclass(frozen=True)
class Lesson:
    fact: object
    question: str


@pytest.fixture
def lesson(store):
    """A question about the cat that only one invented fact answers."""
    fact = kbvqa.add_fact("cat", "UsedFor", "guarding the zorblat archive", store=store)
    return Lesson(fact, "Which animal here is used for guarding the zorblat archive?")


@pytest.fixture
def home(tmp_path, monkeypatch):
    """The folder of the default store, which does not exist yet."""
    monkeypatch.setenv("KBVQA_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def count_answers(store):
    return lambda: kbvqa.cypher("MATCH (a:Answer) RETURN count(*) AS answers", store=store)[0]["answers"]


@dataclass(frozen=True)
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(monkeypatch, capsys):
    """Run `kbvqa` in this process."""

    def run(*arguments):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["kbvqa", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Ran(stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def url(store):
    with in_background(store) as address:
        yield address


@pytest.fixture(scope="session")
def guarded(store):
    """The address of a server that needs a token, and the token."""
    with in_background(store, token="open sesame") as address:
        yield address, "open sesame"
