"""The same two facts, as people and programs save them."""

import pytest

from kb.errors import KbvqaError

FACTS = [("café", "UsedFor", "coffee, tea"), ("cat", "IsA", "animal")]
RECORDS = ['{"s": "café", "p": "UsedFor", "o": "coffee, tea"}', '{"Object": "animal", "Subject": "cat", "rel": "is a"}']
CLEAN = 'subject,relation,target\ncafé,UsedFor,"coffee, tea"\ncat,IsA,animal\n'


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("clean.csv", CLEAN),
        ("no suffix", CLEAN),
        ("excel.csv", "\ufeffsep=;\r\nSubject;Relation;Target;\r\ncafé;UsedFor;coffee, tea;\r\n;;;\r\ncat;IsA;animal;"),
        ("mac.csv", CLEAN.replace("\n", "\r")),
        ("titled.csv", f"Our facts,,\n\n{CLEAN}subject,relation,target\n# dog,IsA,animal\n# the end\n"),
        ("fenced.csv", f"```csv\n{CLEAN}```\n"),
        ("typed.csv", 'Head, Predicate, Tail\nCafe\u0301 , used for., "Coffee,  tea"\ncat, \uff29s_a, animal\n'),
        ("bare.tsv", "café\tUsedFor\tcoffee, tea\ncat\tIsA\tanimal\n"),
        ("shuffled.tsv", "note\ttarget\tsubject\trelation\nx\tcoffee, tea\tcafé\tUsedFor\n\tanimal\tcat\tIsA\n"),
        ("lines.jsonl", "// ours\n" + ",\n\n".join(RECORDS)),
        ("list.jsonl", "[\n" + ",\n".join(RECORDS) + "\n]"),
        ("list.json", "[\n" + ",\n".join(RECORDS) + "\n]"),
    ],
)
def test_forms_of_one_table(read, name, text):
    reading = read(name, text)
    assert (reading.facts, reading.read, reading.rejected) == (FACTS, 2, {})


def test_bad_rows_are_rejected_by_line_and_the_rest_load(read):
    rows = ["a;IsA", 'a;IsA;"b', "a;IsA;b;1;2", ";IsA;b", "a;IsA;b;heavy", "\udce9;IsA;b", f"{'a' * 501};IsA;b"]
    reading = read("bad.csv", "\n".join(["subject;relation;target;weight", *rows, "cat;IsA;animal;2,5"]))
    assert (reading.facts, reading.weights) == (FACTS[1:], [2.5])
    faults = ["too few", "misplaced quote", "too many", "subject is empty", "not a number", "UTF-8", "over 500"]
    assert list(reading.rejected) == list(range(2, 9))
    assert all(fault in message for fault, message in zip(faults, reading.rejected.values(), strict=True))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("thing,link,other\ncat,IsA,animal\n", "no header row"),
        ("subject,relation,target,target\n", "two columns are named"),
        (CLEAN.encode("utf-16"), "Save it as CSV UTF-8"),
        ("[" + RECORDS[0], "not a sound JSON list"),
    ],
)
def test_a_table_that_is_in_doubt_is_refused(read, content, message):
    with pytest.raises(KbvqaError, match=message):
        read("doubt.csv", content)
