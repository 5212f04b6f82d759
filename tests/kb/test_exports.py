import csv
import io
import json

import pytest
from rdflib import PROV, Graph, Literal, Namespace

from kb.errors import KbvqaError
from kb.exports import NAMESPACE, export

QUESTION = '=HYPERLINK("x"), or\nnot?'
ROWS = [{"answer_id": "a 1", "question": QUESTION, "fact_id": "f", "effect": -0.5, "sources": ["my <pets>", "user"]}]


def test_csv_holds_no_formula():
    [row] = csv.DictReader(io.StringIO(export(ROWS, "csv")))
    assert (row["question"], row["effect"], row["sources"]) == (f"'{QUESTION}", "-0.5", "my <pets>; user")


def test_json_holds_the_rows():
    assert json.loads(export(ROWS, "json")) == ROWS


def test_prov_derives_an_answer_from_its_facts_and_those_from_their_sources():
    graph, ours = Graph().parse(data=export(ROWS, "prov"), format="turtle"), Namespace(NAMESPACE)
    answer = graph.value(predicate=ours.question, object=Literal(QUESTION))
    sources = set(graph.objects(answer, PROV.wasDerivedFrom / PROV.hadPrimarySource))
    assert sources == {ours["source:user"], ours["source:my%20%3Cpets%3E"]}
    assert [effect.toPython() for effect in graph.objects(answer, PROV.qualifiedDerivation / ours.effect)] == [-0.5]


@pytest.mark.parametrize(("format", "message"), [("prov", "needs rows with an answer_id"), ("xml", "Choose from")])
def test_what_cannot_be_exported_is_named(format, message):
    with pytest.raises(KbvqaError, match=message):
        export([{"run": "r"}], format)
