"""Files and questions as users have them."""

import io
import os

import numpy as np
import pytest
from PIL import ExifTags, Image

import kbvqa
from kbvqa.photos import read_photo

QUESTION = "What animal is this?"
CHOICES = ["cat", "rocket", "coffee"]


def saved(image, format, **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def from_a_phone(image):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    return saved(image.transpose(Image.Transpose.ROTATE_90), "JPEG", exif=exif, quality=95)


SAVED_AS = {
    "png": lambda image: saved(image, "PNG"),
    "webp": lambda image: saved(image, "WEBP", quality=95),
    "palette": lambda image: saved(image.quantize(), "PNG"),
    "grey": lambda image: saved(image.convert("L"), "JPEG"),
    "cmyk": lambda image: saved(image.convert("CMYK"), "JPEG", quality=95),
    "alpha": lambda image: saved(image.convert("RGBA"), "PNG"),
    "16-bit": lambda image: saved(Image.fromarray(np.asarray(image.convert("L")).astype(np.uint16) * 257), "PNG"),
    "rotated": from_a_phone,
    "50 megapixels": lambda image: saved(image.resize((8660, 5774), Image.Resampling.NEAREST), "JPEG"),
}


@pytest.mark.parametrize("kind", SAVED_AS)
def test_a_photo_is_the_same_however_it_was_saved(store, cat, kind):
    def thumbnail(image):
        return np.asarray(image.convert("L").resize((32, 32)), float)

    clean = read_photo(cat).pixels
    content = SAVED_AS[kind](clean)
    assert np.abs(thumbnail(read_photo(content).pixels) - thumbnail(clean)).mean() < 3
    assert kbvqa.ask(content, QUESTION, store=store, prior="none", choices=CHOICES).answer == "cat"


@pytest.mark.parametrize("size", [(1, 1), (1, 3000), (3000, 1)])
def test_a_sliver_is_answered_and_drawn(store, size):
    explanation = kbvqa.explain(Image.new("RGB", size, "red"), QUESTION, store=store, prior="none")
    assert 0 <= explanation.answer.confidence <= 1
    assert explanation.png().startswith(b"\x89PNG")


def test_too_many_pixels_are_refused_before_they_are_decoded(store):
    with pytest.raises(kbvqa.KbvqaError, match="80,000,000 pixels"):
        kbvqa.ask(saved(Image.new("1", (9000, 9000)), "PNG"), QUESTION, store=store)


@pytest.mark.parametrize("name", ["Mon chat préféré (1).JPG", "猫 $HOME; 'x'.png", os.fsdecode(b"caf\xe9.jpg")])
def test_any_file_name_is_read_and_recorded(cli, store, cat, tmp_path, name):
    (tmp_path / name).write_bytes(cat.read_bytes())
    id = cli("ask", tmp_path / name, QUESTION, "--prior", "none", "--store", store, "--json").json["id"]
    assert kbvqa.audit("details", id=id, store=store)[0]["image"].endswith(name.replace("\udce9", "?"))


@pytest.mark.parametrize(
    "question",
    [
        "black/white?",
        "Is it wearing a t-shirt",
        "Does it know C++?",
        "AND",
        'What\'s the "cat" for? 🐈',
        "'}) DETACH DELETE a //",
        "[bold]Is it $x^$ or \\d?[/red] :cat:",
        "这是什么?",
    ],
)
def test_any_question_is_answered_and_recorded_as_typed(cli, store, cat, question):
    assert cli("ask", cat, question, "--prior", "none", "--store", store).status == 0
    assert question in cli("audit", "latest", "limit=1", "--store", store).out
    assert cli("facts", "search", question, "--store", store).status == 0


def test_capitals_spaces_and_the_question_mark_do_not_change_the_answer(store, cat):
    typed = ["What does this animal eat?", "WHAT DOES THIS ANIMAL EAT", "  what does\tthis animal eat ?\n"]
    answers = kbvqa.ask_many([(cat, question) for question in typed], store=store, prior="none", record=False)
    assert len({answer.answer for answer in answers}) == 1


def test_a_table_saved_by_a_spreadsheet_loads(cli, tmp_path):
    table = tmp_path / "Mes faits é.csv"
    table.write_bytes('\ufeffSubject;Relation;Target\r\nCafé;IsA;"drink; hot"\r\n;;\r\n'.encode())
    assert cli("load", table, "--no-index", "--store", tmp_path / "store", "--json").json["loaded"] == 1
    rows = kbvqa.audit("neighbourhood", concept="CAFÉ", store=tmp_path / "store")
    assert [row["target"] for row in rows] == ["drink; hot"]
