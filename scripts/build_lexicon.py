"""Build the lexicon of visible names that ships in reasoning/weights.

python -m scripts.build_lexicon --store STORE --data KIND:DIR [--data ...]
"""

from collections import Counter
from itertools import islice
from pathlib import Path
from typing import Annotated

import polars as pl
import torch
import typer

from kb.console import StoreOption, note, run_command, track
from kb.retrieval.encoder import embed
from kb.store import open_store
from reasoning.data import normalise_answer, open_dataset
from reasoning.vision.backbones import siglip_text
from reasoning.vision.detectors import coco_categories
from reasoning.vision.features import FeatureCache
from reasoning.vision.images import open_photo
from reasoning.vision.lexicon import PATH, write_lexicon
from reasoning.vision.naming import PROMPTS

CONCEPTS, ANSWERS, PHOTOS = 6000, 1500, 1000
STARTER = Path(__file__).parent.parent / "ingest" / "starter" / "starter.tsv"

# The ends of facts that tend to be things and places.
PHYSICAL_ENDS = {
    "subject": ["AtLocation", "UsedFor", "CapableOf", "HasA", "HasProperty", "PartOf", "IsA", "ReceivesAction"],
    "target": ["AtLocation", "HasA"],
}


def command(data: Annotated[list[str], typer.Option(help="KIND:DIR")], store: StoreOption = None) -> None:
    """Embed, with SigLIP 2, the starter's things, the store's best-connected ones and those that training names."""
    with open_store(store) as opened:
        facts = opened.snapshot().facts
    ends = pl.concat(facts.filter(pl.col("relation").is_in(kinds))[end] for end, kinds in PHYSICAL_ENDS.items())
    counts = ends.rename("name").value_counts().filter(pl.col("name").str.count_matches(" ") < 2)
    concepts = counts.sort("count", "name", descending=[True, False])["name"].head(CONCEPTS)

    questions = [question for source in data for question in open_dataset(source).questions("train")]
    answers = Counter(answer for question in questions for answer in set(map(normalise_answer, question.answers)))
    common = [answer for answer, _ in answers.most_common(ANSWERS) if answer]
    asked_about = Counter(end for question in questions if question.fact for end in question.fact[::2])
    common += [end for end, count in asked_about.items() if count >= 3 and end.count(" ") < 2]
    everyday = pl.read_csv(STARTER, separator="\t", comment_prefix="#", quote_char=None)["subject"]
    names = list(dict.fromkeys([*PROMPTS.values(), *coco_categories()[1:], *everyday, *concepts, *common]))
    names.remove("N/A")

    cache, looks = FeatureCache("siglip"), []
    for path in track(islice(dict.fromkeys(filter(None, (q.image for q in questions))), PHOTOS), "Images", PHOTOS):
        photo = open_photo(path)
        cache.add(photo)
        looks.append(cache[photo.sha256]["look"].float())
    write_lexicon(PATH, names, siglip_text(names), embed(names).float(), torch.stack(looks))
    note(f"Wrote {len(names):,} names to {PATH}")


if __name__ == "__main__":
    run_command(command)
