"""From a question's text to its tokens, and which of them carry meaning."""

import re
import unicodedata
from collections.abc import Sequence

from kb.errors import KbvqaError

MAX_CHARACTERS = 1000
MAX_TOKENS = 128

_TOKEN = re.compile(
    r"""
      (?:https?://|www\.)\S*[\w/] | [\w.+-]+@\w+(?:\.\w+)+        # addresses
    | (?:[a-z]\.){2,} | (?:mrs?|ms|dr|st|vs|etc)\.                 # abbreviations
    | \d+(?:[.,:/]\d+)+                                            # 3.5, 1,000, 10:30
    | [^\W_]+(?=n't\b) | n't\b | '(?:s|m|d|re|ve|ll)\b             # clitics, split as the treebanks do
    | can(?=not\b) | (?:do|does|did|is|are|was|ca)(?=nt\b) | what(?=s\b)
    | [^\W_]+(?:(?:[-&]|'(?=[^\W_]{3}))[^\W_]+)*(?:\+\+|\#)?       # t-shirt, o'clock, c++
    | [.?!]+ | -+ | \S
    """,
    re.VERBOSE,
)
_PLAIN = str.maketrans("\u2018\u2019\u201c\u201d\u2010\u2013\u2014", "''\"\"---", "\u00ad\u200b\ufeff")
_IN_FULL = {"n't": "not", "nt": "not", "ca": "can", "wo": "will"}

# Unlike the usual lists, this keeps negations, spatial words, comparisons, quantities and the question words that
# say what kind of answer is wanted.
STOP_WORDS = frozenset(
    """
    a an the this that these those there here it its itself they them their theirs themselves he him his himself she
    her hers herself i me my mine we us our ours you your yours what which be am is are was were been being do does did
    have has had having can could will would shall should may might must 's 'm 'd 're 've 'll s of to for as so such
    and but if then because also just very too any some please
    """.split()  # noqa: SIM905
)


def tokenize(text: str) -> list[str]:
    """Lower-cased words and punctuation marks."""
    return _TOKEN.findall(unicodedata.normalize("NFKC", text).translate(_PLAIN).lower())


def is_word(token: str) -> bool:
    return any(map(str.isalnum, token))


def spell_out(tokens: Sequence[str]) -> list[str]:
    """Write "ca n't" as "can not"."""
    following = [*tokens[1:], ""]
    return [
        _IN_FULL.get(token, token) if {token, after} & {"n't", "nt"} else token
        for token, after in zip(tokens, following, strict=True)
    ]


def with_question_mark(tokens: Sequence[str]) -> list[str]:
    """End the tokens in one question mark, so that how a question was closed never changes its tree."""
    return [*(tokens if tokens[-1].strip(".?!") else tokens[:-1]), "?"]


def check_question(text: str) -> str:
    """The question with its white space tidied. Raises `KbvqaError` if it is empty, has no word or is too long."""
    question = " ".join(text.split())
    if not question:
        raise KbvqaError("The question is empty.")
    if len(question) > MAX_CHARACTERS:
        raise KbvqaError(f"The question has {len(question):,} characters, and the limit is {MAX_CHARACTERS:,}.")
    tokens = tokenize(question)
    if not any(map(is_word, tokens)):
        raise KbvqaError(f"The question {question!r} has no words.")
    if len(tokens) > MAX_TOKENS:
        raise KbvqaError(f"The question has {len(tokens)} words and punctuation marks, and the limit is {MAX_TOKENS}.")
    return question
