"""When two answers are the same."""

import re
from functools import lru_cache

from Stemmer import Stemmer

_ARTICLES = frozenset({"a", "an", "the"})
_NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_CONTRACTIONS = """
    ain't aren't can't couldn't didn't doesn't don't hadn't hasn't haven't isn't mightn't mustn't needn't oughtn't
    shan't shouldn't wasn't weren't won't wouldn't could've might've must've should've would've they've we've you've
    who've what've where've he'd how'd it'd there'd they'd where'd who'd you'd how'll it'll they'll what'll who'll
    why'll you'll he's how's that's there's what's when's where's who's why's somebody's someone's there're they're
    what're why're you're ma'am o'clock y'all
""".split()  # noqa: SIM905
_SPELLINGS = {
    "none": "0",
    **{word: str(number) for number, word in enumerate(_NUMBERS)},
    **{word.replace("'", ""): word for word in _CONTRACTIONS},
}
_DROPPED = re.compile(r"(?<=\d),(?=\d)|\.(?!\d)")
_SPACED = re.compile(r"""[;/\[\]"{}()=+\\_\-><@`,?!]""")
_WORD = re.compile(r"[^\W_]+")
_CACHED = 1 << 16

_stem = Stemmer("english", 0).stemWords


def _without_articles(words: list[str]) -> list[str]:
    """An answer that is only "a", as the name of a letter is, stays."""
    return [word for word in words if word not in _ARTICLES] or words


@lru_cache(_CACHED)
def normalise_answer(answer: str) -> str:
    """VQA's form: lower case, no punctuation or articles, numbers as digits, contractions with their apostrophes.

    >>> normalise_answer("The two T-shirts.")
    '2 t shirts'
    """
    words = _SPACED.sub(" ", _DROPPED.sub("", answer.lower().replace("\u2019", "'"))).split()
    return " ".join(_SPELLINGS.get(word, word) for word in _without_articles(words)) or answer.strip()


@lru_cache(_CACHED)
def answer_key(answer: str) -> str:
    """FVQA's form: lower case, no punctuation or articles, and each word stemmed.

    >>> answer_key("a dog") == answer_key("Dogs")
    True
    """
    words = _WORD.findall(re.sub("['\u2019]", "", answer.lower()))
    return " ".join(_stem(_without_articles(words))) or answer.strip()
