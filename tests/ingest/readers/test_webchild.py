import pytest
from hypothesis import given
from hypothesis import strategies as st

PART_WHOLE = "to_ss\tto_word\trelation\tfrom_ss\tfrom_word\tisvisual\tcardinality\tscore\n"
PROPERTY = "plant#n#2\thasColor\tgreen#a#1\tplant\tgreen\t12\t2\t3\tngram\t0.9\tcolor\n"
PROPERTY_HEADER = "#x_disambi\tattr\ty_disambi\tx\ty\tfreq\tnumsources\tnumpatterns\tsource\tscore\thigher_attr\n"
GREEN = ("plant", "HasProperty", "green")


@pytest.mark.parametrize(
    ("text", "fact"),
    [
        (PART_WHOLE + '1\tknife\thasSubstance\t2\tMetal\t \t""\t0.8\n', ("knife", "MadeOf", "metal")),
        (PART_WHOLE + "1\tcar\thasPart\t2\twheel\tv\t3+ \t1\n", ("wheel", "PartOf", "car")),
        (PART_WHOLE + "1\tflock\thasMember\t2\tsheep\t \t \t1\n", ("sheep", "PartOf", "flock")),
        (PROPERTY, GREEN),
        (PROPERTY_HEADER + PROPERTY, GREEN),
        ("#x\tr\ty\tscore\ncar#n#1\tbe faster than\tbike#n#1\t3\n", ("car", "FasterThan", "bike")),
        ("y\tdirection\tr\tx\ncar\tr\tbig\tbike\n", ("car", "BiggerThan", "bike")),
        ("a\tb\tc\td\nbook#n#1\tshelf#n#1\ton :20,in :2\t0.5\n", ("book", "AtLocation", "shelf")),
    ],
)
def test_each_layout(read, text, fact):
    reading = read("webchild.txt", text)
    assert (reading.source, reading.read, reading.facts) == ("webchild", 1, [fact])


@given(st.lists(st.sampled_from(["good", "short", "unscored"]), min_size=1))
def test_bad_rows_are_rejected_by_number(read, kinds):
    rows = {"good": "1\tcar\thasPart\t2\twheel\tv\t4\t1", "short": "1\tcar", "unscored": "1\ta\thasPart\t2\tb\tv\t4\t?"}
    reading = read("part.txt", PART_WHOLE + "\n".join(rows[kind] for kind in kinds))
    assert len(reading.facts) == kinds.count("good")
    assert list(reading.rejected) == [line for line, kind in enumerate(kinds, 2) if kind != "good"]


def test_real_part_whole_rows(read, data):
    reading = read("real.txt", (data / "kb-samples" / "webchild" / "webchild_partof_physical.head.txt").read_bytes())
    assert ({relation for _, relation, _ in reading.facts}, reading.rejected) == ({"PartOf"}, {})
