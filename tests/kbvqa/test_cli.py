import csv
import io
import shlex
import socket

import pytest
from PIL import Image
from rdflib import PROV, Graph
from rich.console import Console

import kbvqa
from kbvqa.cli import printing


@pytest.fixture
def run(cli, store, monkeypatch):
    monkeypatch.setenv("KBVQA_STORE", str(store))
    return cli


def test_ask_prints_the_answer_its_facts_and_how_to_audit_it(run, cat, lesson):
    asked = run("ask", cat, lesson.question, "--prior", "none")
    for part in ("Answer:        cat", "Confidence:", "Alternatives:", "effect", lesson.fact.id, "zorblat archive"):
        assert part in asked.out
    audit = run(*shlex.split(asked.out.rpartition("To audit it: kbvqa ")[2]))
    assert lesson.fact.id in audit.out


def test_ask_json_has_the_documented_keys(run, cat, lesson, tmp_path):
    picture = tmp_path / "why é.png"
    answer = run("ask", cat, lesson.question, "--prior", "none", "--top", 4, "--explain", picture, "--json").json
    assert answer.keys() >= {"id", "answer", "confidence", "unsure", "alternatives", "facts"}
    assert answer["facts"][0].keys() >= {"id", "subject", "relation", "target", "sources", "weight", "effect"}
    assert len({answer["answer"], *(other["answer"] for other in answer["alternatives"])}) == 4
    with Image.open(picture) as drawn:
        assert drawn.format == "PNG"


@pytest.mark.parametrize(
    "choices",
    [
        ["--choices", "zorblat", "tea cup", "-5"],
        ["--choices=zorblat", "tea cup", "-5"],
        ["--choices", "zorblat", "--choices", "tea cup", "-5"],
    ],
)
def test_choices_take_many_values(run, cat, choices, count_answers):
    before = count_answers()
    answer = run("ask", cat, "What is it?", *choices, "--prior", "none", "--no-record", "--json").json
    assert {answer["answer"], *(other["answer"] for other in answer["alternatives"])} == {"zorblat", "tea cup", "-5"}
    assert (answer["id"], count_answers()) == (None, before)


def test_facts_are_added_found_and_removed(run):
    def found():
        return run("facts", "search", "quibbling", "flurbs", "--json").json

    fact = run("facts", "add", "Teapot", "used for", "quibbling with [b]flurbs[/b]", "--json").json
    assert found()[0].keys() == {"id", "subject", "relation", "target", "sources", "score"}
    assert found()[0]["id"] == fact["id"]
    assert "[b]flurbs[/b]" in run("facts", "search", "quibbling flurbs").out
    assert run("facts", "remove", fact["id"]).out.startswith(f"Retracted {fact['id']}: teapot UsedFor")
    assert fact["id"] not in [own["id"] for own in found()]


def test_load_then_unload(cli, tmp_path):
    (tmp_path / "pets.csv").write_text("subject,relation,target\ncat,IsA,pet\ndog,IsA,pet\n")
    store = ["--store", tmp_path / "store", "--json"]
    assert cli("load", tmp_path / "pets.csv", "--no-index", "--name", "pets", *store).json["loaded"] == 2
    assert cli("facts", "unload", "pets", *store).json == {"source": "pets", "unloaded": 2}


def test_audits_are_listed_exported_and_forgotten(run, cat, lesson):
    id = run("ask", cat, lesson.question, "--prior", "none", "--json").json["id"]
    assert {"answer", "latest", "path"} <= {row["name"] for row in run("audit", "--json").json}
    rows = run("audit", "answer", f"id={id}", "--json").json
    table = csv.DictReader(io.StringIO(run("audit", "answer", f"id={id}", "--export", "csv").out))
    assert [row["fact_id"] for row in table] == [row["fact_id"] for row in rows]
    graph = Graph().parse(data=run("audit", "answer", f"id={id}", "--export", "prov").out, format="turtle")
    assert len(list(graph.objects(None, PROV.wasDerivedFrom))) == len(rows) > 0
    assert run("audit", "--cypher", "RETURN 1 AS one", "--json").json == [{"one": 1}]
    assert run("forget", id, "--json").json == {"forgotten": 1}
    assert run("audit", "answer", f"id={id}").out == "No rows.\n"


def test_scene_prints_and_draws_triples(cli, home, tmp_path):
    scene = cli("scene", kbvqa.EXAMPLES["coffee"], "--top", 5, "--draw", tmp_path / "scene.svg", "--json").json
    assert "cup" in [own["name"] for own in scene["objects"]]
    assert len(scene["triples"]) == 5
    for triple in scene["triples"]:
        assert 0 < triple["score"] <= 1
        assert triple["subject"] == scene["objects"][triple["objects"][0]]["name"]
    assert "<svg" in (tmp_path / "scene.svg").read_text()
    assert not home.exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["ask", "missing.jpg", "Why?"], "missing.jpg: No such file"),
        (["ask", ".", "Why?"], "Is a directory"),
        (["ask", "text.jpg", "Why?"], "not an image"),
        (["ask", "empty.jpg", "Why?"], "not an image"),
        (["ask", "cut.jpg", "Why?"], "truncated"),
        (["ask", "cat.jpg", " "], "question is empty"),
        (["ask", "cat.jpg", "?? 🙂"], "no words"),
        (["ask", "cat.jpg", "why " * 300], "the limit is 1,000"),
        (["ask", "cat.jpg", "Caf\udce9?"], "not valid UTF-8"),
        (["ask", "cat.jpg", "Why?", "--choices", "--json"], "--choices needs at least one value"),
        (["ask", "cat.jpg", "Why?", "--explain", "why.docx"], "must end in"),
        (["ask", "cat.jpg", "Why?", "--explain", "nowhere/why.png"], "folder does not exist"),
        (["ask", "cat.jpg", "Why?", "--explain", "./cat.jpg"], "would replace the image"),
        (["ask", "cat.jpg", "Why?", "--store", "nowhere"], "There is no store"),
        (["scene", "text.jpg"], "not an image"),
        (["facts", "add", "cat", "IsA", " "], "target is empty"),
        (["facts", "add", "caf\udce9", "IsA", "place"], "not valid UTF-8"),
        (["facts", "search", "?"], "no words"),
        (["facts", "remove", "0123"], "There is no store"),
        (["audit", "answer", "0123"], "KEY=VALUE"),
        (["audit", "latest", "--cypher", "RETURN 1"], "not both"),
        (["serve", "--host", "0.0.0.0"], "KBVQA_TOKEN"),
    ],
)
def test_a_mistake_gives_one_message_and_creates_nothing(cli, home, cat, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("KBVQA_TOKEN", raising=False)
    files = {"cat.jpg": cat.read_bytes(), "cut.jpg": cat.read_bytes()[:5000], "text.jpg": b"<html>", "empty.jpg": b""}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    ran = cli(*arguments)
    assert (ran.status, ran.out, len(ran.err.splitlines())) == (2, "", 1)
    assert cause in ran.err
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == files


def test_serve_names_a_port_that_is_taken(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ran = cli("serve", "--port", taken.getsockname()[1])
    assert ran.status == 2
    assert "already in use" in ran.err


@pytest.mark.parametrize("width", [30, 60, 200])
def test_a_terminal_of_any_width_shows_whole_ids_and_no_escape_codes(monkeypatch, width):
    terminal = Console(file=io.StringIO(), width=width, force_terminal=True, color_system=None, markup=False)
    monkeypatch.setattr(printing, "out", terminal)
    printing.print_rows([{"question": "Is \x1b[2J this a rather long question?", "id": "a" * 16, "fact": "b" * 16}])
    shown = terminal.file.getvalue()
    assert all(part in shown for part in ("a" * 16, "b" * 16, "question?"))
    assert "\x1b" not in shown
