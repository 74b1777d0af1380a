import numpy as np
import pytest
from stories import stories

import burstlm
from burstlm.base import memory
from burstlm.burstiness.slices import Slices

DOCUMENTS = stories(0, 121)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"unit": "sentence", "reference": stories(1, 30)},
        {"order": 2, "stem": "english"},
        {"order": 3, "min_df": 2, "smoothing": "good-turing"},
        {"order": 2, "unit": "sentence", "history": 0.3, "reference": stories(1, 30)},
        {"words": ["w1 w2", "n3", "zzz w1", "w1 w1 w1", "w1  w2"]},
    ],
    ids=" ".join,
)
def test_a_budget_changes_nothing(cramped, settings):
    expected = burstlm.adaptation(DOCUMENTS, tokens="whitespace", **settings)
    with cramped(window=400_000):
        table = burstlm.adaptation(DOCUMENTS, tokens="whitespace", **settings)
    np.testing.assert_equal(dict(table), dict(expected))


def test_slices_share_the_terms_out_evenly(cramped):
    texts = burstlm.Study(stories(0, 1000), tokens="whitespace").texts
    assert Slices.if_needed(texts, "document", 2) is None
    with cramped(window=3_000_000):
        sizes = [len(units.terms) - 3 for (units,) in Slices.if_needed(texts, "document", 2)]
    assert sum(sizes) == len(texts.terms("document", 2)) - 3
    assert len(sizes) > 3 and max(sizes) < 1.2 * min(sizes[:-1])


def test_a_table_that_cannot_fit_is_refused(cramped, monkeypatch):
    monkeypatch.setattr(memory, "LEAST_WINDOW", 100_000)
    with cramped(window=400_000):
        with pytest.raises(burstlm.BurstlmError, match="--min-df"):
            burstlm.adaptation(DOCUMENTS, order=2, tokens="whitespace")
        assert burstlm.adaptation(DOCUMENTS, order=2, min_df=10, tokens="whitespace").height
