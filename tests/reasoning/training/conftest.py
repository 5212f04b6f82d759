import json
from random import Random

import pytest
from PIL import Image

COLOURS, SHAPES = ("red", "blue", "green", "yellow"), ("cube", "sphere")


@pytest.fixture(scope="session")
def shapes(tmp_path_factory):
    """Annotated scenes of two things in CLEVR's layout, with 101 val questions."""
    folder, random = tmp_path_factory.mktemp("shapes"), Random(0)
    for split, count in (("train", 256), ("val", 101)):
        scenes, questions = [], []
        for number in range(count):
            name, colours = f"CLEVR_{split}_{number:06}.png", random.sample(COLOURS, 2)
            things = [
                {"shape": shape, "color": colour, "size": "large", "material": "metal", "pixel_coords": [x, 160, 10]}
                for shape, colour, x in zip(random.sample(SHAPES, 2), colours, (100, 300), strict=True)
            ]
            sides = {"left": [[], [0]], "right": [[1], []], "front": [[], []], "behind": [[], []]}
            scenes.append({"image_filename": name, "objects": things, "relationships": sides})
            asked = random.choice(things)
            text = f"What color is the {random.choice(['', 'large ', 'large metal '])}{asked['shape']}?"
            questions.append({"image_filename": name, "question": text, "answer": asked["color"]})
        (folder / f"CLEVR_{split}_scenes.json").write_text(json.dumps({"scenes": scenes}))
        (folder / f"CLEVR_{split}_questions.json").write_text(json.dumps({"questions": questions}))
    return f"clevr:{folder}"


@pytest.fixture(scope="session")
def swatches(tmp_path_factory):
    """A user's table of questions about plain colours. One image is missing and one is corrupt."""
    folder = tmp_path_factory.mktemp("swatches")
    for colour in COLOURS[:3]:
        Image.new("RGB", (64, 48), colour).save(folder / f"{colour}.png")
    (folder / "broken.png").write_text("not an image")
    rows = [f"{colour}.png,What colour is {it}?,{colour}" for colour in COLOURS for it in ("this", "it", "the wall")]
    for split in ("train", "val"):
        (folder / f"{split}.csv").write_text("\n".join(["image,question,answer", *rows, "broken.png,What is it?,no"]))
    (folder / "test.csv").write_text("image,question\nred.png,What colour is this?")
    return f"table:{folder}"
