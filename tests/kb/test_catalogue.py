import pytest

from kb import catalogue
from kb.errors import KbvqaError


def test_runs_go_to_the_database_that_a_url_names(tmp_path, monkeypatch):
    monkeypatch.setenv("KBVQA_CATALOGUE", f"sqlite:///{tmp_path}/team.db")
    id = catalogue.record_run("evaluate", "qgtskb", tmp_path, {"data": tmp_path}, {"accuracy": 65.5})
    [run] = catalogue.list_runs()
    assert (run["id"], run["settings"], run["metrics"]) == (id, {"data": str(tmp_path)}, {"accuracy": 65.5})


@pytest.mark.parametrize("url", ["nonsense://me:hidden@127.0.0.1/db", "me:hidden@127.0.0.1", "sqlite://me:hidden/db"])
def test_a_bad_url_is_named_without_its_password(monkeypatch, url):
    monkeypatch.setenv("KBVQA_CATALOGUE", url)
    with pytest.raises(KbvqaError, match="KBVQA_CATALOGUE") as raised:
        catalogue.list_loads()
    assert "hidden" not in str(raised.value)
