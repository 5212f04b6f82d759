import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.plain.loaders import with_conceptnet_lite
from kb.errors import KbvqaError


def assertion(relation, start, end, **details):
    about = json.dumps({"dataset": "/d/test", "sources": [], "weight": 1.0, **details}, sort_keys=True)
    return f"/a/[/r/{relation}/,{start}/,{end}/]\t/r/{relation}\t{start}\t{end}\t{about}\n"


DUMP = "".join(
    [
        assertion(
            "IsA", "/c/en/cat/n/wn/animal", "/c/en/small_animal", weight=2.5, surfaceText="[[A cat]] is [[small]]"
        ),
        assertion("Synonym", "/c/en/present", "/c/en/gift/n"),
        assertion("NotDesires", "/c/en/cat", "/c/en/bath"),
        assertion("dbpedia/knownFor", "/c/en/euler", "/c/en/graph"),
        assertion("Synonym", "/c/de/gift", "/c/en/poison"),
        assertion("IsA", "/c/de/gift", "/c/de/stoff"),
        assertion("ExternalURL", "/c/en/cat", "http://dbpedia.org/resource/Cat"),
    ]
)
ENGLISH = [
    ("cat", "IsA", "small animal"),
    ("gift", "Synonym", "present"),
    ("cat", "NotDesires", "bath"),
    ("euler", "knownFor", "graph"),
]


def test_only_edges_within_one_language_are_facts(read):
    english = read("dump.csv", DUMP)
    assert (english.source, english.read, english.facts, english.rejected) == ("conceptnet", 7, ENGLISH, {})
    assert (english.weights[0], english.texts[0]) == (2.5, "A cat is small")
    assert read("dump.csv", DUMP, "de").facts == [("gift", "IsA", "stoff")]


def test_bad_lines_are_rejected_by_number(read):
    bad = ["a\tb\n", assertion("IsA", "/c/en/a", "/c/en/b").replace("/b\t", "/\udcff\t"), DUMP[: DUMP.index("2.5")]]
    reading = read("dump.csv", DUMP + "\n" + "".join(bad))
    assert reading.facts == ENGLISH
    assert reading.rejected == {
        9: "not the five columns of an assertion",
        10: "not valid UTF-8",
        11: "no weight in the JSON column",
    }


@given(st.text(st.sampled_from('"\\\n:,}é😀 weight'), max_size=20) | st.just('"weight": 9,'), st.integers(1, 10**5))
def test_any_sentence_and_weight_come_out_of_the_json(read, sentence, thousandths):
    reading = read("one.csv", assertion("IsA", "/c/en/a", "/c/en/b", surfaceText=sentence, weight=thousandths / 1000))
    assert (reading.texts, reading.weights) == ([sentence], [thousandths / 1000])


def test_a_conceptnet_lite_database_gives_the_facts_of_its_dump(read, tmp_path):
    (tmp_path / "dump.csv.gz").write_bytes(gzip.compress(DUMP.encode()))
    with_conceptnet_lite(tmp_path / "dump.csv.gz")
    database = (tmp_path / "dump.csv.db").read_bytes()
    reading = read("conceptnet ?#%41.db", database)
    assert (reading.source, reading.read, sorted(reading.facts)) == ("conceptnet", 7, sorted(ENGLISH))
    with pytest.raises(KbvqaError, match="not a sound conceptnet-lite database"):
        read("cut.db", database[:5000])


def test_real_rows_and_the_real_database_agree(read, data):
    samples = data / "kb-samples" / "conceptnet"
    dump = read("real.csv", (samples / "conceptnet5-testdata-assertions.csv").read_bytes())
    database = read("real.db", (samples / "conceptnet-lite.db").read_bytes())
    assert dump.facts
    assert (sorted(dump.facts), dump.read, dump.rejected) == (sorted(database.facts), database.read, {})
