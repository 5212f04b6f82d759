"""Stanza's real download and pipeline, against a local server with tiny untrained models in place of Stanford's."""

import json
import threading
from fractions import Fraction
from functools import partial
from hashlib import md5
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
import stanza
import torch
from stanza.models import parser, tagger

from kb.errors import KbvqaError
from reasoning.language.parser import Parser

SENTENCE = "1\tcats\tcat\tNOUN\tNNS\tNumber=Plur\t2\tnsubj\t_\t_\n2\tpurr\tpurr\tVERB\tVBP\t_\t0\troot\t_\t_\n\n"
TINY = "--shorthand en_test --lang en --no_pretrain --no_char --hidden_dim 4 --deep_biaff_hidden_dim 4 --max_steps 1"


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A served folder, from which Stanza now downloads, and its address."""
    folder = tmp_path / "site"
    folder.mkdir()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(stanza, "Pipeline", partial(stanza.Pipeline, dir=str(tmp_path / "own"), resources_url=url))
        yield folder, url
        server.shutdown()


def test_a_failed_download_is_explained(site):
    with pytest.raises(KbvqaError, match=r"could not be downloaded.*404.*compact"):
        Parser("stanford").parse(["What is this?"])


def publish(folder, url):
    """List the folder's pos/tiny.pt and depparse/tiny.pt as English's default models."""
    (folder / "tokenize").mkdir()
    (folder / "tokenize" / "tiny.pt").touch()
    english = {
        path.parent.name: {"tiny": {"md5": md5(path.read_bytes()).hexdigest()}} for path in folder.glob("*/tiny.pt")
    }
    english["packages"] = {"default": {**dict.fromkeys(english, "tiny"), "lemma": "identity"}}
    resources = {"url": url + "/{filename}", "en": english}
    (folder / f"resources_{stanza.__resources_version__}.json").write_text(json.dumps(resources))


def test_a_file_that_pytorch_will_not_load_safely_is_explained(site):
    folder, url = site
    for name in ("pos", "depparse"):
        (folder / name).mkdir()
        torch.save(Fraction(1, 2), folder / name / "tiny.pt")
    publish(folder, url)
    with pytest.raises(KbvqaError, match="safe mode"):
        Parser("stanford").parse(["What is this?"])


def test_a_downloaded_pipeline_gives_trees(site, check_tree):
    folder, url = site
    treebank = folder / "train.conllu"
    treebank.write_text(SENTENCE * 8)
    for name, trainer in {"pos": tagger, "depparse": parser}.items():
        files = {"train_file": treebank, "eval_file": treebank, "save_dir": folder / name, "save_name": "tiny.pt"}
        trainer.main([*TINY.split(), "--eval_interval=1", *(f"--{key}={path}" for key, path in files.items())])
    publish(folder, url)

    trees = Parser("stanford").parse(["Do cats purr? Why?", "cats"])
    assert [tree.words for tree in trees] == [("do", "cats", "purr", "why"), ("cats",)]
    for tree in trees:
        check_tree(tree)
