import pytest

from kb.errors import KbvqaError
from kb.facts import concept_name, make_fact


@pytest.mark.parametrize(
    "spelling",
    [
        "/c/en/ice_cream/n/wn/food",
        "dbr:Ice_cream",
        "ice cream#n#1",
        "Category:Ice_cream",
        " Ice\u00a0 Cream",
        "urn:x:IceCream",
    ],
)
def test_spellings_of_one_concept(spelling):
    assert concept_name(spelling) == "ice cream"


@pytest.mark.parametrize(
    ("relation", "expected"),
    [
        ("is_a", "b IsA a"),
        ("rdf:type", "b IsA a"),
        ("hasPart", "a PartOf b"),
        ("hasSubstance", "b MadeOf a"),
        ("transnbhd", "b InCategory a"),
        ("/r/RelatedTo", "a RelatedTo b"),
        ("/r/NotDesires", "b NotDesires a"),
        ("heavy#f", "b HeavierThan a"),
        ("is less expensive than", "a MoreExpensiveThan b"),
        ("sleeps on", "b sleeps on a"),
    ],
)
def test_relations_take_conceptnets_names_and_directions(relation, expected):
    fact = make_fact("b", relation, "a")
    assert f"{fact.subject} {fact.relation} {fact.target}" == expected


def test_an_id_never_changes():
    # printf 'cat\tIsA\tanimal' | sha256sum
    assert make_fact("Cat", "is a", "Animal").id == "db45aaadb645f70d"


@pytest.mark.parametrize(("subject", "message"), [(" _ ", "empty"), ("x" * 501, "longer than"), ("\udcff", "UTF-8")])
def test_an_unusable_name_is_refused(subject, message):
    with pytest.raises(KbvqaError, match=message):
        make_fact(subject, "IsA", "thing")
