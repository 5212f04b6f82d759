import bz2
import tarfile

import pyoxigraph as ox
import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st

from ingest.readers import rdf

DBR, DBO = "http://dbpedia.org/resource/", "http://dbpedia.org/ontology/"
TYPE = f"<{rdflib.RDF.type}>"
DBPEDIA = f"""# started 2016-10-01
<{DBR}Cat> {TYPE} <{DBO}Mammal> .
<{DBR}Cat> {TYPE} <http://www.w3.org/2002/07/owl#Thing> .
<{DBR}Cat> <{rdflib.DCTERMS.subject}> <{DBR}Category:House_pets> .
<{DBR}Category:House_pets> <{rdflib.SKOS.broader}> <{DBR}Category:Animals> .
<{DBR}Tea> <{DBO}origin> <{DBR}China> <http://en.wikipedia.org/wiki/Tea?oldid=1#line=2> .
<{DBR}Tea> <{DBO}colour> "Brown".
<{DBR}Tea> <{DBO}abstract> "Tea is a drink."@en .
<{DBR}Tea__1> <{DBO}origin> <{DBR}India> .
<{DBR}Cat> <{rdflib.RDFS.label}> "Domestic cat"@en .
<{DBR}Cat> <{rdflib.RDFS.label}> "Katze"@de .
<{DBR}Kitty> <{DBO}wikiPageRedirects> <{DBR}Cat> .
# completed 2016-10-01
"""
TURTLE = """@prefix : <http://example.org/pets#> .
:cat a :SmallAnimal ; :desires :milk, "a nap"@en, "ein Schläfchen"@de .
[] :desires :milk .
"""
PETS = [("cat", "IsA", "small animal"), ("cat", "Desires", "milk"), ("cat", "Desires", "a nap")]


def test_dbpedia_gives_facts_and_other_names_from_every_stream_of_an_archive(read):
    reading = read("all_en.tql.bz2", bz2.compress(DBPEDIA[:300].encode()) + bz2.compress(DBPEDIA[300:].encode()))
    assert (reading.source, reading.read, reading.rejected) == ("dbpedia", 11, {})
    assert reading.facts == [
        ("cat", "IsA", "mammal"),
        ("cat", "InCategory", "house pets"),
        ("house pets", "InCategory", "animals"),
        ("tea", "origin", "china"),
        ("tea", "colour", "brown"),
    ]
    assert reading.aliases == [("cat", "domestic cat"), ("cat", "kitty")]


def test_escaped_encoded_and_raw_spellings_are_one_concept(read):
    spellings = ["Café_(Paris)!", "Caf%C3%A9_%28Paris%29%21", "Caf\\u00E9_(Paris)!", "Cafe\u0301_(Paris)!"]
    reading = read("types.ttl", "".join(f"<{DBR}{name}> {TYPE} <{DBO}Place> .\n" for name in spellings))
    assert reading.facts == [("café (paris)!", "IsA", "place")] * 4


def test_bad_lines_are_rejected_by_number(read):
    good = f"<{DBR}Cat> {TYPE} <{DBO}Mammal> .\n"
    bad = [good.replace("Cat", "Big cat"), good.replace("Cat", "C\udcfft"), f"<{DBR}Cat> {TYPE} .\n", good[:-20]]
    reading = read("types.ttl", "".join(good * 2 + line for line in bad))
    assert (len(reading.facts), list(reading.rejected)) == (8, [3, 6, 9, 12])


@pytest.mark.parametrize("text", [TURTLE, "\ufeff" + TURTLE.replace("\n", "\r\n"), "# note\n" * 20_000 + TURTLE])
def test_turtle(read, text):
    reading = read("pets.ttl", text)
    assert (reading.source, reading.facts, reading.rejected) == ("pets", PETS, {})


@pytest.mark.parametrize(
    "bad",
    [
        ":a :b <c d> .",
        ":a :b .",
        ':a :b "\udcff" .',
        "other:a :b :c .",
        ':a :b "open .',
        ":a :b <open .",
        ":a :b ;\n  :c :d .",
    ],
)
def test_turtle_goes_on_after_a_bad_statement(read, bad):
    reading = read("pets.ttl", f'{TURTLE}{bad}\n:dog a <Animal> .\n:cut\n:short .\n:dog :says "woof" .')
    assert reading.facts == [*PETS, ("dog", "IsA", "animal"), ("dog", "says", "woof")]
    assert list(reading.rejected) == [4, 7 + bad.count("\n")]


IRIS = st.text("aB_é%20(.#", max_size=6).map(
    lambda name: ox.NamedNode("http://example.org/" + name.replace("#", "").replace("%", "%25"))
)
TEXTS = st.text('a"\\> <.@^\n\té#', max_size=8)
OBJECTS = IRIS | st.builds(ox.Literal, TEXTS, language=st.sampled_from([None, "en", "en-GB", "de"]))


@given(st.lists(st.builds(ox.Triple, IRIS, IRIS, OBJECTS | st.builds(ox.Literal, TEXTS, datatype=IRIS)), min_size=1))
def test_lines_cut_in_bulk_give_what_the_turtle_parser_gives(read, triples):
    text = ox.serialize(triples, format=ox.RdfFormat.N_TRIPLES)
    by_line, parsed = (
        read("a.nt", text),
        read("a.ttl", b"@prefix : <http://example.org/> .\n:a :b [];\n:c [] .\n" + text),
    )
    assert (sorted(by_line.facts), by_line.read, by_line.rejected) == (sorted(parsed.facts), len(triples), {})


def test_a_graph_gives_what_its_file_gives():
    [batch] = rdf.read_statements(rdf.graph_statements(rdflib.Graph().parse(data=TURTLE, format="turtle")), "en")
    assert (batch.read, len(batch.triples)) == (5, 3)


def test_the_positive_w3c_cases_load_with_every_statement(read, data):
    with tarfile.open(data / "kb-samples" / "w3c" / "rdf11-ntriples-turtle-tests.tar.gz") as archive:
        files = {member.name: archive.extractfile(member).read() for member in archive if member.isfile()}
    query = """SELECT ?file { ?test a ?kind; <http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#action> ?file
               FILTER(!CONTAINS(STR(?kind), "Negative")) }"""
    cases = [
        str(row.file).removeprefix("http://suite.invalid/")
        for name in files
        if name.endswith("/manifest.ttl")
        for row in rdflib.Graph().parse(data=files[name], publicID=f"http://suite.invalid/{name}").query(query)
    ]
    assert len(cases) > 250
    wrong = []
    for name in cases:
        reading = read(name.rpartition("/")[2], files[name])
        statements = list(ox.parse(files[name], ox.RdfFormat.TURTLE, base_iri=rdf.BASE_IRI))
        if (reading.read, reading.rejected) != (len(statements), {}):
            wrong.append((name, reading.rejected))
    assert wrong == []


def test_real_dumps_lose_only_their_invalid_lines(read, data):
    for path in (data / "kb-samples" / "dbpedia").iterdir():
        rejected = read(path.name, path.read_bytes()).rejected
        assert list(rejected.values()) == ["not valid UTF-8"] * (255 if "lang_cs" in path.name else 0), path.name
