"""Stanford's published English model, behind the same call as the compact one."""

from collections.abc import Sequence
from pickle import UnpicklingError

import stanza
import torch

from kb.errors import KbvqaError
from reasoning.language.trees import NOUN_TAGS, Arc


class StanfordModel:
    """Stanza's default pipeline, on our tokens. It downloads once, into Stanza's own folder."""

    def __init__(self) -> None:
        try:
            self.pipeline = stanza.Pipeline(
                "en",
                processors="tokenize,pos,lemma,depparse",
                tokenize_pretokenized=True,
                download_method=stanza.DownloadMethod.REUSE_RESOURCES,
                logging_level="ERROR",
            )
        except (OSError, ValueError) as error:
            raise KbvqaError(
                f"Stanford's parser could not be downloaded ({error}). The compact parser needs no download."
            ) from error
        except UnpicklingError as error:
            raise KbvqaError(
                f"PyTorch {torch.__version__} will not load Stanford's parser in its safe mode, the only one that "
                "Stanza uses. Choose the compact parser, or install an older PyTorch that reads Stanza's file format."
            ) from error

    def __call__(self, questions: Sequence[Sequence[str]]) -> list[list[Arc]]:
        document = self.pipeline([list(tokens) for tokens in questions])
        return [
            [Arc(word.head - 1, word.deprel, word.upos in NOUN_TAGS) for word in sentence.words]
            for sentence in document.sentences
        ]
