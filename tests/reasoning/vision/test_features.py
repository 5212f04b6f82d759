import pytest
import torch

from kb.pretrained import device
from kbvqa import EXAMPLES
from reasoning.vision.backbones import SIGLIP, to_tensor
from reasoning.vision.features import FeatureCache
from reasoning.vision.images import open_photo
from reasoning.vision.lexicon import shipped_lexicon
from reasoning.vision.naming import name_scene


@pytest.fixture(scope="module")
def features():
    cache, photos = FeatureCache("detr"), {name: open_photo(path) for name, path in EXAMPLES.items()}
    for photo in photos.values():
        cache.add(photo)
    return {name: FeatureCache("siglip")[photo.sha256] for name, photo in photos.items()}


def test_the_whole_image_has_siglips_own_vector(features):
    from transformers import SiglipVisionModel

    pixels = to_tensor(open_photo(EXAMPLES["cat"]).pixels, 224, (0.5,), (0.5,)).float()
    with torch.no_grad():
        theirs = SiglipVisionModel.from_pretrained(SIGLIP).to(device())(pixels).pooler_output[0].cpu()
    assert torch.cosine_similarity(features["cat"]["look"][0].float(), theirs, dim=0) > 0.995


def test_each_thing_is_most_visible_in_its_own_photo(features):
    lexicon, names = shipped_lexicon(), list(features)
    for name in names:
        scores = lexicon.sight(features[name]["look"].float()).scores
        assert max(names, key=lambda other: scores[lexicon.rows[other]].sum()) == name


def test_a_scene_names_its_objects(features):
    assert {"cup", "spoon"} <= set(name_scene(features["coffee"], shipped_lexicon()).graph.names)
