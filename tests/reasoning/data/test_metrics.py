from statistics import fmean

import pytest

from reasoning.data.metrics import vqa_accuracy


@pytest.mark.parametrize("matches", range(11))
def test_vqa_accuracy_is_the_mean_over_leaving_one_out(matches):
    hits = [True] * matches + [False] * (10 - matches)
    plain = fmean(min(1, sum(hits[:out] + hits[out + 1 :]) / 3) for out in range(10))
    assert vqa_accuracy(matches, 10) == pytest.approx(plain)
