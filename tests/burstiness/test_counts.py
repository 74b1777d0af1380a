from itertools import pairwise
from math import comb

import numpy as np
from pytest import approx

from burstlm.burstiness.counts import count, count_range, document_frequencies
from burstlm.text.markers import BEGIN

SIZE = 30


def random_text(seed):
    random = np.random.default_rng(seed)
    starts = np.concatenate([[0], np.cumsum(random.integers(1, 25, 80))])
    cuts = random.integers(starts[:-1], starts[1:])
    return (random.zipf(1.4, starts[-1]) % SIZE).astype(np.int32), starts, cuts


def test_counts_agree_with_a_plain_count():
    tokens, starts, cuts = random_text(0)
    counts = count(tokens, starts, cuts, SIZE, repeats=4)
    halves = [
        [half[half != BEGIN].tolist() for half in (tokens[start:cut], tokens[cut:stop])]
        for (start, stop), cut in zip(pairwise(starts), cuts, strict=True)
    ]
    for word in range(2, SIZE):
        sides = [(word in history, word in test) for history, test in halves]
        assert [cell[word] for cell in (counts.a, counts.b, counts.c, counts.d)] == [
            sides.count(side) for side in [(1, 1), (1, 0), (0, 1), (0, 0)]
        ]
        instances = [(history + test).count(word) for history, test in halves]
        assert counts.tokens[word] == sum(instances)
        for j in range(1, 5):
            assert counts.df(j)[word] == sum(k >= j for k in instances)
        expected = sum(
            comb(len(history), k) / (comb(len(history), k) + comb(len(test), k))
            for (history, test), k, side in zip(halves, instances, sides, strict=True)
            if sum(side) == 1
        )
        assert counts.expected_b[word] == approx(expected, abs=1e-4)
    assert not counts.cells[:2].any()


def test_ranges_of_documents_add_up_exactly():
    tokens, starts, cuts = random_text(1)
    whole = count_range(tokens, starts, cuts, SIZE, 3)
    parts = count_range(tokens, starts[:31], cuts[:30], SIZE, 3)
    parts += count_range(tokens, starts[30:], cuts[30:], SIZE, 3)
    assert (parts.cells.tolist(), parts.documents) == (whole.cells.tolist(), 80)


def test_document_frequencies_skip_sentence_ends():
    tokens = np.array([3, 4, 1, 3, 1, 3, 1], np.int32)
    df1, df2 = document_frequencies(tokens, np.array([0, 5, 7]), 5)
    assert (df1.tolist(), df2.tolist()) == ([0, 0, 0, 2, 1], [0, 0, 0, 1, 0])
