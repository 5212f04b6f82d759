"""Asking about images. The models are imported late, so that a bad image or question is refused at once."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack

from kb.errors import KbvqaError
from kbvqa.photos import read_photo
from kbvqa.recent import Recent
from kbvqa.stores import Location, connect_with_facts, index_of
from kbvqa.tables import Table
from reasoning.language.words import check_question
from reasoning.vision.images import ImageSource, Photo

if TYPE_CHECKING:
    from kbvqa.answers import Answer
    from kbvqa.pictures import Explanation
    from reasoning.answering import Answerer

BATCH = 32
"""How many images of a batch are in memory at once."""

_answerers: Recent[Answerer] = Recent(3)


class Options(TypedDict, total=False):
    """What `ask`, `ask_many` and `explain` take. None is the same as leaving an option out."""

    store: Location
    model: str | Path | None
    top: int | None
    choices: Sequence[str] | None
    prior: Literal["none", "blip"] | None
    without: Collection[str] | None
    record: bool | None


def ask(image: ImageSource | Photo, question: str, **options: Unpack[Options]) -> Answer:
    """Answer a question about an image, given as a path, the bytes of a file or a PIL image.

    Keyword Args:
        store: A folder or a Neo4j address. The default store is built from the starter facts at first use.
        model: "qgtskb" (the default), "ctgr" or a run folder.
        top: How many distinct answers to give, the best one included.
        choices: The only answers allowed.
        prior: "blip" consults BLIP when no fact settles the question, and "none" never does.
        without: The ids of facts to treat as retracted, for this question only.
        record: Whether to keep the answer in the store, to audit it. By default it is kept, unless it leaves facts out.
    """
    return ask_many([(image, question)], **options)[0]


def ask_many(pairs: Iterable[tuple[ImageSource | Photo, str]], **options: Unpack[Options]) -> Table[Answer]:
    """Answer (image, question) pairs, with the options of `ask`. All are checked before any is answered."""
    checked = [
        (_checked(image, question, keep=place < BATCH), question) for place, (image, question) in enumerate(pairs)
    ]
    answerer, settings = _prepare(options)
    from kbvqa.answers import Answer

    answers = Table[Answer]()
    for start in range(0, len(checked), BATCH):
        batch = [(read_photo(image), question) for image, question in checked[start : start + BATCH]]
        answers += map(Answer.of, answerer.ask(batch, **settings))
    return answers


def explain(image: ImageSource | Photo, question: str, **options: Unpack[Options]) -> Explanation:
    """Answer as `ask` does, and draw what the model attended to."""
    photo = read_photo(image)
    answer = ask(photo, question, **options)
    answerer, settings = _prepare(options)
    from kbvqa.pictures import draw_explanation

    return draw_explanation(photo, answer, answerer.trace(photo, question, settings.get("without", ())))


def _checked(image: ImageSource | Photo, question: str, keep: bool) -> ImageSource | Photo:
    check_question(question)
    photo = read_photo(image)
    return photo if keep else image


def _prepare(options: Options) -> tuple[Answerer, dict[str, Any]]:
    """The model on its store, and the options that are left for it."""
    if unknown := sorted(options.keys() - Options.__optional_keys__):
        raise TypeError(f"There is no option {unknown[0]!r}. The options are: {', '.join(Options.__annotations__)}.")
    settings: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    if isinstance(settings.get("without"), str):
        raise KbvqaError("without is a list of fact ids, not one string.")
    # An audit reads as if the answer came from all the facts of its revision, which a what-if does not.
    settings.setdefault("record", not settings.get("without"))
    store, model = connect_with_facts(settings.pop("store", None)), settings.pop("model", "qgtskb")

    from reasoning.answering import Answerer
    from reasoning.model import CONFIG

    config = Path(model).absolute() / CONFIG
    trained = config.is_file() and config.stat().st_mtime_ns  # A run that has been trained further is loaded again.
    return _answerers.get((store.location, model, trained), lambda: Answerer(index_of(store), model)), settings
