import bz2
import gzip
import hashlib
import json
import lzma
import zipfile

import pytest
import rdflib

from benchmarks.dumps import write_conceptnet
from ingest import load
from kb import catalogue
from kb.errors import KbvqaError
from kb.store import open_store, store_exists, writing
from tests.stores import live, run_load, whole_graph, write_facts

TRIPLES = "".join(
    f"<http://example.org/a{n}> <http://example.org/p> <http://example.org/b{n * n}> .\n" for n in range(3000)
).encode()
PAGE = b"<!DOCTYPE html>\n<html><body>Not found</body></html>"


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "store"


@pytest.fixture
def pets(tmp_path):
    return write_facts(tmp_path / "pets.csv", "cat,IsA,animal", "Cat,is a,Animal", "cat,IsA,cat", "dog,IsA")


def test_the_command_reports_counts_that_add_up_and_the_catalogue_keeps_them(pets, folder):
    result = run_load(pets, "--store", folder, "--json")
    counts = {"read": 4, "loaded": 1, "duplicate": 1, "filtered": 1, "rejected": 1}
    assert json.loads(result.stdout).items() >= counts.items()
    assert "pets.csv, line 5: too few columns" in result.stderr
    recorded = {"file": str(pets), "sha256": hashlib.sha256(pets.read_bytes()).hexdigest(), "store": str(folder)}
    assert catalogue.list_loads()[-1].items() >= (counts | recorded).items()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("cut.nt.gz", gzip.compress(TRIPLES)[:-100], "truncated"),
        ("cut.nt.bz2", bz2.compress(TRIPLES) + bz2.compress(TRIPLES)[:-100], "truncated"),
        ("cut.ttl.bz2", bz2.compress(b"@prefix : <a:> .\n" + TRIPLES * 9)[:-100], "truncated"),
        ("cut.nt.xz", lzma.compress(TRIPLES)[:-100], "truncated"),
        ("empty.nt.gz", b"", "truncated"),
        ("cut.zip", b"PK\x03\x04", "truncated"),
        ("page.ttl", PAGE, "is a web page"),
        ("page.ttl.gz", gzip.compress(PAGE), "is a web page"),
        ("page.ttl.bz2", PAGE, "not a .bz2 archive"),
        ("photo.png", b"\x89PNG\r\n\x1a\n\0\0", "no known format"),
        ("prose.ttl", b"Not Found\n", "No row of"),
        ("empty.csv", b"", "is empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_file_loads_nothing(pets, folder, tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(KbvqaError, match=message) as raised:
        load([pets, tmp_path / name], folder, index=False)
    assert name in str(raised.value)
    assert not store_exists(folder)


def test_a_folder_is_read_recursively_with_its_archives(pets, folder, tmp_path, capsys):
    (tmp_path / "deep").mkdir()
    (tmp_path / "README.md").write_text("Our facts")
    with zipfile.ZipFile(tmp_path / "deep" / "more.zip", "w") as archive:
        archive.writestr("../../farm.tsv", "cow\tIsA\tanimal\n")
    assert load(tmp_path, folder, index=False).sources == ["farm", "pets"]
    assert live(open_store(folder)) == {("cat", "IsA", "animal"), ("cow", "IsA", "animal")}
    assert "README.md" in capsys.readouterr().err


def test_a_store_keeps_to_one_language(pets, folder):
    load(pets, folder, language="de", index=False)
    assert load("starter", folder, index=False).loaded == 0
    with pytest.raises(KbvqaError, match="holds the language 'de'"):
        load(pets, folder, language="en", index=False)


def test_a_graph_loads_with_its_labels_and_unloads_with_them(folder):
    text = f'<urn:x:cat> a <urn:x:animal> ; <{rdflib.RDFS.label}> "Puss" .'
    assert load(rdflib.Graph().parse(data=text, format="turtle"), folder, index=False, name="mine").loaded == 2
    store = open_store(folder)
    assert (live(store), store.snapshot().aliases.rows()) == ({("cat", "IsA", "animal")}, [("cat", "puss")])
    store.unload("mine")
    assert whole_graph(store)[0] == []


def test_a_load_in_parts_equals_a_load_in_one(tmp_path, monkeypatch):
    dump = write_conceptnet(tmp_path / "dump.csv.gz", 2000)
    whole = load(dump, tmp_path / "whole", index=False)
    monkeypatch.setattr(writing, "PART_ROWS", 700)
    assert load(dump, tmp_path / "parts", index=False) == whole
    assert whole_graph(open_store(tmp_path / "parts")) == whole_graph(open_store(tmp_path / "whole"))


def test_the_starter_knowledge_loads_whole(folder):
    summary = load(store=folder, index=False)
    assert (summary.sources, summary.rejected, summary.filtered) == (["starter", "wordnet"], 0, 0)
    assert summary.loaded == open_store(folder).count_facts() > 8000
