import pytest

from kb.errors import KbvqaError
from reasoning.data import Question, open_dataset


def read(folder, split="val", **options):
    return list(open_dataset(f"table:{folder}", **options).questions(split))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("val.csv", "image,question,answer\npics/a.jpg,How many?,2\n"),
        ("Val.CSV", "\ufeffMy questions;;\r\n\r\nAnswer;Image Path;QUESTION\r\n2;.\\pics\\a.jpg; How many? \r\n;;\r\n"),
        ("val.jsonl.gz", '{"image": "pics/a.jpg", "question": "How many?", "answer": 2}\n'),
    ],
)
def test_every_way_of_saving_reads_alike(write, name, content):
    folder = write({f"own/{name}": content, "own/pics/a.jpg": ""}) / "own"
    assert read(folder) == [Question("1", "How many?", folder / "pics/a.jpg", "own/pics/a.jpg", ("2",))]


def test_an_accent_finds_its_file_however_it_is_encoded(write):
    (question,) = read(write({"val.csv": "image,question,answer\ncafe\u0301.jpg,What?,tea", "caf\u00e9.jpg": ""}))
    assert question.image.is_file()


def test_a_test_split_needs_no_answers_and_missing_images_are_kept(write):
    rows = f"image,question\na.jpg,What?\n{'b' * 300}.jpg,Who?\nCOCO_val2014_000000000136.jpg,Why?\n"
    folder = write({"test.csv": rows, "elsewhere/a.jpg": ""})
    found, missing, coco = read(folder, "test", images=folder / "elsewhere")
    assert (found.image, found.answers) == (folder / "elsewhere/a.jpg", ())
    assert (missing.image, coco.image_key) == (None, "coco:136")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"val.csv": "image,question,answer\na.jpg,What?,\n"}, "line 2: The answer is empty"),
        ({"val.csv": "image,question,answer\na.jpg,What?,cat\na.jpg,???,cat\n"}, "line 3: .* no words"),
        ({"val.csv": "image,question\na.jpg,What?\n"}, "no header row .* answer"),
        ({"val.csv": "", "val.jsonl": ""}, "both val.csv and val.jsonl"),
        ({"val.xlsx": ""}, "no val.csv or val.jsonl. It holds val.xlsx"),
    ],
)
def test_mistakes_are_explained(write, files, message):
    with pytest.raises(KbvqaError, match=message):
        read(write(files))
