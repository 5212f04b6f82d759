"""The bodies of requests and replies, other than the Python API's own results."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from kbvqa.web.guard import MAX_UPLOAD_BYTES
from reasoning.language.words import MAX_CHARACTERS
from reasoning.vision.images import MAX_PIXELS

MAX_ROWS = 1000
MAX_TOP = 20


class Body(BaseModel):
    # A misspelt field is an error. Limiting the length also makes Pydantic refuse text that is not Unicode.
    model_config = ConfigDict(extra="forbid", str_max_length=100_000)


class Question(Body):
    photo: str = Field(description="The id that `POST /api/photos` gave, or the name of an example.")
    question: str
    model: str | None = Field(None, description="One of the models of `GET /api/about`; by default the first.")
    top: int | None = Field(None, ge=1, le=MAX_TOP, description="How many distinct answers to give.")
    choices: list[str] | None = Field(None, description="The only answers allowed.")
    prior: Literal["none", "blip"] | None = None
    without: list[str] | None = Field(None, description="The ids of facts to treat as retracted, this once.")
    record: bool | None = Field(None, description="By default an answer is recorded, unless it leaves facts out.")


class NewFact(Body):
    subject: str
    relation: str
    target: str


class Uploaded(BaseModel):
    id: str


class Limits(BaseModel):
    upload_bytes: int = MAX_UPLOAD_BYTES
    pixels: int = MAX_PIXELS
    question_characters: int = MAX_CHARACTERS
    rows: int = MAX_ROWS


class About(BaseModel):
    models: list[str]
    examples: list[str]
    relations: list[str]
    limits: Limits = Limits()
