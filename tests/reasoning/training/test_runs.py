import json
import shutil
import subprocess
import sys
from itertools import count

import pytest
import torch
from torch.optim.optimizer import register_optimizer_step_post_hook

from kb.errors import KbvqaError
from reasoning.evaluation import evaluate
from reasoning.model import CONFIG, WEIGHTS, Model
from reasoning.training import train

SMALL = {"scenes": "annotated", "facts": False, "batch_size": 32, "epochs": 3, "held_out": 0.1}


@pytest.fixture(scope="module")
def run(shapes, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    train(shapes, folder, settings=SMALL | {"epochs": 14, "dropout": 0, "swap_colours": True, "curriculum": True})
    return folder


def predictions(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def command(name, *arguments):
    done = subprocess.run([sys.executable, "-m", name, "--json", *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_a_model_learns_and_its_two_files_answer_anywhere(run, shapes, tmp_path):
    for name in (CONFIG, WEIGHTS):
        shutil.copy(run / name, tmp_path)
    report = evaluate(shapes, tmp_path)
    assert (report["questions"], report["skipped"]) == (101, 0)
    assert report["accuracy"] > 90
    assert list(run.glob("curves/*/metrics.csv"))
    assert list(run.glob("tensorboard/*/events.*"))


def test_answers_do_not_depend_on_the_batch_size(run, shapes, tmp_path):
    given = []
    for size in (1, 32, 128):
        evaluate(shapes, run, batch_size=size, predictions=tmp_path / "out.jsonl")
        given.append(predictions(tmp_path / "out.jsonl"))
    for other in given[1:]:
        assert [row["answer"] for row in other] == [row["answer"] for row in given[0]]
        assert [row["confidence"] for row in other] == pytest.approx([row["confidence"] for row in given[0]], abs=1e-4)


def test_an_interrupted_run_ends_as_if_it_were_not(shapes, tmp_path):
    train(shapes, tmp_path / "whole", settings=SMALL)
    steps = count()

    def crash(*_):
        if next(steps) == 11:
            raise MemoryError

    with register_optimizer_step_post_hook(crash), pytest.raises(MemoryError):
        train(shapes, tmp_path / "resumed", settings=SMALL)
    with pytest.raises(KbvqaError, match="--resume"):
        train(shapes, tmp_path / "resumed", settings=SMALL)
    with pytest.raises(KbvqaError, match="seed was 0"):
        train(shapes, tmp_path / "resumed", resume=True, settings=SMALL | {"seed": 1})
    train(shapes, tmp_path / "resumed", resume=True, settings=SMALL)
    whole, resumed = (torch.load(tmp_path / name / "checkpoint.ckpt")["state_dict"] for name in ("whole", "resumed"))
    torch.testing.assert_close(resumed, whole)
    assert Model.load(tmp_path / "resumed").training == Model.load(tmp_path / "whole").training


def test_two_processes_train_and_score_each_question_once(shapes, tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    settings = [part for name, value in SMALL.items() for part in ("--set", f"{name}={value}")]
    trained = command("reasoning.train", "--data", shapes, "--out", tmp_path, "--devices", 2, *settings)
    assert trained["best_epoch"] >= 1
    one = evaluate(shapes, tmp_path, predictions=tmp_path / "one.jsonl")
    options = "--data", shapes, "--model", tmp_path, "--predictions", tmp_path / "two.jsonl"
    two = command("reasoning.evaluate", *options, "--devices", 2)
    assert (two["questions"], two["accuracy"], two["top3"]) == (101, one["accuracy"], one["top3"])
    answers = [[(row["id"], row["answer"]) for row in predictions(tmp_path / f"{n}.jsonl")] for n in ("one", "two")]
    assert answers[0] == answers[1]


def test_fine_tuning_keeps_the_vocabulary_and_reports_unusable_images(swatches, tmp_path, capsys):
    import ingest

    (tmp_path / "facts.csv").write_text("subject,relation,target\nwall,HasProperty,flat\nsky,HasProperty,blue")
    store = tmp_path / "store"
    ingest.load(tmp_path / "facts.csv", store)
    report = train(swatches, tmp_path / "run", init="qgtskb", store=store, settings={"epochs": 2, "held_out": 0})
    assert (report["questions"], report["skipped"]) == (9, 4)
    assert "3 skipped: image missing" in capsys.readouterr().err
    shipped = Model.load("qgtskb").vocabulary.answers
    assert Model.load(tmp_path / "run").vocabulary.answers[: len(shipped)] == shipped

    scored = evaluate(swatches, tmp_path / "run", store=store, record=True)
    assert (scored["questions"], scored["skipped"], scored["facts_in_store"]) == (9, 4, 2)
    assert scored["accuracy"] > 60
    evaluate(swatches, tmp_path / "run", store=store, split="test", predictions=tmp_path / "test.jsonl")
    assert json.loads((tmp_path / "test.submission.json").read_text()) == [{"question_id": 1, "answer": "red"}]


@pytest.mark.parametrize(("model", "regions"), [("qgtskb", "resnet50"), ("ctgr", "maskrcnn-untrained")])
def test_the_papers_settings_train(swatches, tmp_path, model, regions):
    vectors = torch.randn(5, 300, generator=torch.Generator().manual_seed(0)).tolist()
    words = ("what", "colour", "red", "blue", "wall")
    (tmp_path / "glove.txt").write_text(
        "\n".join(" ".join([w, *map(str, v)]) for w, v in zip(words, vectors, strict=True))
    )
    settings = {"regions": regions, "words": tmp_path / "glove.txt", "epochs": 1, "facts": False, "limit": 6}
    train(swatches, tmp_path / "run", model, preset="paper", settings=settings)
    (tmp_path / "glove.txt").unlink()
    assert evaluate(swatches, tmp_path / "run", split="held-out")["questions"] == 3
    assert not Model.load(tmp_path / "run").settings.open_pool


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
@pytest.mark.parametrize("precision", ["bf16-mixed", "16-mixed"])
def test_mixed_precision_learns_on_a_gpu(shapes, tmp_path, precision):
    train(shapes, tmp_path, settings=SMALL | {"epochs": 14, "dropout": 0, "precision": precision})
    assert evaluate(shapes, tmp_path)["accuracy"] > 90


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda run: (run / WEIGHTS).write_bytes(b"x"), "damaged"),
        (lambda run: (run / CONFIG).write_text('{"format": 99}'), "format 99"),
        (lambda run: (run / CONFIG).unlink(), "There is no model"),
    ],
)
def test_a_broken_run_folder_is_named(run, tmp_path, damage, cause):
    damage(shutil.copytree(run, tmp_path / "copy"))
    with pytest.raises(KbvqaError, match=cause):
        Model.load(tmp_path / "copy")


@pytest.mark.parametrize(("settings", "cause"), [({"epochs": 0}, "epochs"), ({"colour": 1}, "no setting 'colour'")])
def test_a_bad_setting_is_named(shapes, tmp_path, settings, cause):
    with pytest.raises(KbvqaError, match=cause):
        train(shapes, tmp_path, settings=settings)
