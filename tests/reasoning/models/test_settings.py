import json
from dataclasses import asdict

import pytest

from reasoning.models.settings import PAPER_SETTINGS, ReasonerSettings


@pytest.mark.parametrize("settings", [ReasonerSettings(), *PAPER_SETTINGS.values()])
def test_settings_survive_json(settings):
    assert ReasonerSettings(**json.loads(json.dumps(asdict(settings)))) == settings


@pytest.mark.parametrize(
    ("name", "value"), [("kind", "bert"), ("core_features", "fine"), ("channels", 0), ("sweeps", 0), ("dropout", 1)]
)
def test_a_bad_value_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        ReasonerSettings(**{name: value})


def test_k_is_lambda_times_the_mean_number_of_core_words():
    assert ReasonerSettings(top_k_factor=6, mean_core_words=4.5).top_k == 27
