"""What is recorded about an answer, so that it can be audited later."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime

from kb.errors import KbvqaError


def new_id() -> str:
    """A random id for an answer, a run or a revision."""
    return secrets.token_hex(8)


def timestamp(moment: str | date | None = None) -> str:
    """A moment (by default, now) as ISO 8601 text in UTC, which sorts alike in every engine.

    A date or time with no zone is taken as UTC.
    """
    try:
        time = datetime.now(UTC) if moment is None else datetime.fromisoformat(str(moment).strip())
        time = time.astimezone(UTC) if time.tzinfo else time
    except (ValueError, OverflowError):
        raise KbvqaError(f"{moment!r} is not a date. Write it like 2026-03-31 or 2026-03-31T14:00.") from None
    return time.replace(tzinfo=None).isoformat(timespec="microseconds") + "Z"


@dataclass(frozen=True)
class Support:
    """One fact that an answer rested on."""

    fact_id: str
    rank: int
    weight: float
    """The share of attention that the model gave the fact."""
    effect: float | None = None
    """How far the answer's probability falls when the model runs again without the fact."""
    word: str | None = None
    """The word of the question that led to the fact."""


@dataclass(frozen=True, kw_only=True)
class AnswerRecord:
    """An `Answer` node and its `SUPPORTED_BY` edges. `text` is the answer itself."""

    id: str = field(default_factory=new_id)
    question: str
    text: str
    confidence: float
    unsure: bool = False
    expected: str | None = None
    correct: bool | None = None
    image: str | None = None
    image_sha256: str | None = None
    model: str | None = None
    weights_sha256: str | None = None
    run: str | None = None
    revision: str | None = None
    created: str = field(default_factory=timestamp)
    support: Sequence[Support] = ()
