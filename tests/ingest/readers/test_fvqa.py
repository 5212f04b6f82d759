import json

import pytest

from kb.errors import KbvqaError

FACTS = {
    "conceptnet/e/1": {
        "e1": "/c/en/jazz_club",
        "r": "/r/AtLocation",
        "e2": "/c/en/city",
        "surface": "[[A club]] is here",
    },
    "dbpedia/2": {"e1": "Cat", "r": "transnbhd", "e2": "Category:Pets"},
    "webchild/3": {"e1": "horse", "r": "big#f", "e2": "dog"},
    "broken/4": {"e1": "horse", "r": None},
    "broken/5": {"e1": "ho\udcffrse", "r": "IsA", "e2": "animal"},
}


def test_both_spellings_of_the_fact_file(read):
    reading = read("all_fact_triples_release.json", json.dumps(FACTS))
    assert reading.facts == [
        ("jazz club", "AtLocation", "city"),
        ("cat", "InCategory", "pets"),
        ("horse", "BiggerThan", "dog"),
    ]
    assert (reading.source, reading.texts[0], list(reading.rejected)) == ("fvqa", "A club is here", [4, 5])


def test_a_truncated_file_is_an_error(read):
    with pytest.raises(KbvqaError, match="not the one JSON object"):
        read("facts.json", json.dumps(FACTS)[:-30])
