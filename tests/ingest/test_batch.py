import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.batch import canonical_facts, concept_names
from kb.errors import KbvqaError
from kb.facts import concept_name, make_fact

PREFIXES = ["", "/c/en/", "dbr:", "Category:", "http://dbpedia.org/resource/", "http://example.org/a#"]
PIECES = ["cat", "Big", "_", " ", "%C3%A9", "é", "e\u0301", "İ", "Ж", "#n#1", "/n", "(", "'", "Category:", "\t", "ß"]
SPELLINGS = st.builds(
    lambda prefix, pieces: prefix + "".join(pieces),
    st.sampled_from(PREFIXES),
    st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=4),
)
RELATIONS = st.sampled_from(["IsA", "/r/RelatedTo", "hasPart", "big#r", "made up", " "])


@given(st.lists(st.tuples(SPELLINGS, RELATIONS, SPELLINGS), min_size=1, max_size=20))
@settings(max_examples=100)
def test_the_bulk_path_makes_the_same_facts_as_the_single_one(triples):
    expected = []
    for triple in triples:
        try:
            fact = make_fact(*triple)
        except KbvqaError:
            continue
        if fact.subject != fact.target:
            expected.append((fact.id, fact.subject, fact.relation, fact.target))
    facts = canonical_facts(pl.DataFrame(triples, ["subject", "relation", "target"], orient="row"))
    assert facts.select("id", "subject", "relation", "target").rows() == expected


def test_every_letter_of_the_quick_path_is_lowered_as_python_lowers_it():
    words = [f"A{chr(code)}_{chr(code)}" for code in range(0x20, 0x500)]
    assert concept_names(pl.Series(words)).to_list() == [concept_name(word) for word in words]
