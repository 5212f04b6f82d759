import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
from PIL import Image

import kbvqa
from kbvqa import KbvqaError, asking
from kbvqa.recent import Recent
from reasoning.model import CONFIG, SHIPPED


def test_every_public_name_resolves():
    assert all(getattr(kbvqa, name) is not None for name in kbvqa.__all__)
    assert sorted(name for names in kbvqa._HOMES.values() for name in names) == sorted(kbvqa.__all__)
    assert not hasattr(kbvqa, "aks")


@pytest.mark.parametrize(
    ("arguments", "status"), [(["--help"], 0), (["audit", "latest"], 0), (["ask", "missing.jpg", "Why?"], 2)]
)
def test_help_audits_and_mistakes_import_nothing_heavy(store, monkeypatch, arguments, status):
    monkeypatch.setenv("KBVQA_STORE", str(store))
    ran = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "kbvqa", *arguments], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert ran.returncode == status
    assert "typer" in imported
    assert not imported & {"torch", "polars", "matplotlib", "fastapi"}


def test_an_answer_is_audited_with_the_same_facts(store, cat, lesson):
    answer = kbvqa.ask(cat, lesson.question, store=store, prior="none")
    rows = kbvqa.audit("answer", id=answer.id, store=store)
    assert (answer.answer, answer.facts[0].id) == ("cat", lesson.fact.id)
    assert [(row["fact_id"], row["effect"]) for row in rows] == [(fact.id, fact.effect) for fact in answer.facts]
    assert kbvqa.forget(answer.id, store=store) == 1
    assert kbvqa.audit("details", {"id": answer.id}, store=store) == []


def test_leaving_a_fact_out_matches_retracting_it_and_records_nothing(store, cat, lesson, count_answers):
    before = count_answers()
    what_if = kbvqa.ask(cat, lesson.question, store=store, prior="none", without=[lesson.fact.id])
    kbvqa.remove_fact(lesson.fact.id, store=store)
    retracted = kbvqa.ask(cat, lesson.question, store=store, prior="none", record=False)
    assert what_if.answer == retracted.answer
    assert what_if.confidence == pytest.approx(retracted.confidence, abs=0.05)
    assert lesson.fact.id not in [fact.id for fact in what_if.facts + retracted.facts]
    assert (what_if.id, retracted.id, count_answers()) == (None, None, before)


def test_a_path_bytes_and_a_pil_image_agree_across_batches(store, cat, monkeypatch):
    monkeypatch.setattr(asking, "BATCH", 2)
    with Image.open(cat) as opened:
        pairs = [(image, "What does this animal eat?") for image in (cat, cat.read_bytes(), opened, str(cat))]
        answers = kbvqa.ask_many(iter(pairs), store=store, prior="none")
    assert len({answer.id for answer in answers}) == 4
    assert len({answer.answer for answer in answers}) == 1
    assert [answer.confidence for answer in answers] == pytest.approx([answers[0].confidence] * 4, abs=0.02)


def test_a_mistake_late_in_a_batch_records_nothing(store, cat, count_answers, monkeypatch):
    monkeypatch.setattr(asking, "BATCH", 1)
    before = count_answers()
    with pytest.raises(KbvqaError, match="not an image"):
        kbvqa.ask_many([(cat, "What is it?"), (b"text", "What is it?")], store=store)
    assert count_answers() == before


def test_a_run_folder_is_loaded_again_when_it_changes(store, cat, tmp_path):
    run = shutil.copytree(SHIPPED["qgtskb"], tmp_path / "run")
    assert kbvqa.ask(cat, "What is it?", store=store, model=run, prior="none").model == str(run)
    (run / CONFIG).write_text("{}")
    with pytest.raises(KbvqaError, match="damaged"):
        kbvqa.ask(cat, "What is it?", store=store, model=run, prior="none")


def test_wrong_options_are_named(store, cat):
    with pytest.raises(TypeError, match="no option 'choice'"):
        kbvqa.ask(cat, "What is it?", store=store, choice=["cat"])
    with pytest.raises(KbvqaError, match="not one string"):
        kbvqa.ask(cat, "What is it?", store=store, without="07096fc6ef37cadb")
    with pytest.raises(KbvqaError, match="no model 'nowhere'"):
        kbvqa.ask(cat, "What is it?", store=store, model="nowhere")


def test_notes_say_when_an_answer_is_unsure_or_has_no_fact(store, cat):
    plain = vars(kbvqa.ask(cat, "What is it?", store=store, prior="none", record=False)).copy()
    del plain["notes"]

    def notes(**changes):
        return " ".join(kbvqa.Answer.of(kbvqa.Answer.__base__(**plain | changes)).notes)

    assert notes(unsure=False, basis="facts") == ""
    assert "unsure" in notes(unsure=True, basis="facts")
    assert "the image and the question" in notes(unsure=False, basis="image")
    assert "came from the prior" in notes(unsure=False, basis="prior")


def test_notebook_views_escape_what_users_wrote(store, cat, lesson):
    answer = kbvqa.ask(cat, lesson.question, store=store, prior="none", record=False)
    fact = replace(answer.facts[0], target="<b>bold</b>")
    html = replace(answer, question="<b>?</b>", answer="<b>!</b>", facts=(fact,))._repr_html_()
    html += kbvqa.cypher("RETURN $text AS `<b>`", {"text": "<b>"}, store=store)._repr_html_()
    assert "<b>" not in html
    assert html.count("&lt;b&gt;") == 5


def test_the_default_store_starts_with_the_starter_facts_when_missing_or_empty(home):
    def sources():
        return {row["source"] for row in kbvqa.audit("loads")}

    kbvqa.add_fact("cat", "Desires", "zorblats")
    assert sources() == {"starter", "wordnet", "user"}
    for source in sources():
        kbvqa.unload(source)
    kbvqa.add_fact("cat", "Desires", "zorblats")
    assert sources() == {"starter", "wordnet", "user"}


def test_a_named_store_is_made_only_by_adding_to_it(tmp_path, cat, monkeypatch):
    monkeypatch.setenv("KBVQA_STORE", str(tmp_path / "mine"))
    for call in (lambda: kbvqa.ask(cat, "Why?"), lambda: kbvqa.search_facts("cat"), lambda: kbvqa.audit("latest")):
        with pytest.raises(KbvqaError, match="There is no store"):
            call()
    assert not (tmp_path / "mine").exists()
    fact = kbvqa.add_fact("Cat", "desires", "zorblats")
    assert kbvqa.cypher("MATCH (f:Fact) RETURN f.id AS id") == [{"id": fact.id}]


def test_the_same_calls_work_on_neo4j(neo4j_address, cat):
    store = {"store": neo4j_address}
    fact = kbvqa.add_fact("cat", "CapableOf", "purr", **store)
    answer = kbvqa.ask(cat, "Which animal here can purr?", prior="none", **store)
    assert [row["fact_id"] for row in kbvqa.audit("answer", id=answer.id, **store)] == [fact.id]
    assert kbvqa.search_facts("purring", **store)[0].id == fact.id
    kbvqa.remove_fact(fact.id, **store)
    assert kbvqa.ask(cat, "Which animal here can purr?", prior="none", **store).facts == ()
    assert kbvqa.forget(before="9999-01-01", **store) == 2


def test_recent_drops_what_was_used_longest_ago():
    recent, made = Recent(2), []
    for key in "abacab":
        recent.get(key, lambda key=key: made.append(key))
    assert made == ["a", "b", "c", "b"]
