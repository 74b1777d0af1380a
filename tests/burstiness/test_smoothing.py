import numpy as np
import pytest
from pytest import approx
from stories import stories

from burstlm import Study
from burstlm.burstiness.smoothing import SMOOTHINGS

FIRST = ["p p q r", "r s"]
SECOND = ["p q q u", "p x y p", "u u", "r r"]


def test_deleted_interpolation_worked_by_hand():
    """Bins: {u, x, y} unseen, {p, q, s} once, {r} twice. The second half is twice the size."""
    table = Study(FIRST, SECOND).bins("deleted-interpolation")
    assert (list(table["df1"]), list(table["words"])) == ([0, 1, 2], [3, 3, 1])
    expected = np.array([[1, 1, 2, 8], [2, 1, 0, 9], [1, 0, 0, 3]]) / [[3], [3], [1]] / 2
    assert np.column_stack([table[cell] for cell in "abcd"]) == approx(expected)
    assert table["positive"] == approx([1 / 2, 2 / 3, 1])


def test_enhanced_bins_part_words_of_one_df():
    table = Study(FIRST, SECOND).bins("enhanced")
    once = table.take(table["df1"] == 1)
    assert (list(once["df2"]), list(once["words"])) == ([0, 1], [2, 1])
    assert once["positive"] == approx([1, 1 / 2])


def test_without_a_reference_the_second_half_smooths_the_first():
    corpus = stories(0, 40)
    halved, explicit = Study(corpus).bins(), Study(corpus[:20], corpus[20:]).bins()
    assert list(halved.rows()) == list(explicit.rows())


def test_good_turing_forecasts_a_bin_from_the_next():
    """Words in one document are always in its history; words in two, always in both halves."""
    sizes = {1: 4000, 2: 500, 3: 300, 4: 100, 8: 20}
    corpus = [f"once{n} z" for n in range(sizes[1])]
    for df, size in list(sizes.items())[1:]:
        corpus += [f"w{df}x{n} w{df}x{n}" for n in range(size)] * df
    row = Study(corpus, tokens="whitespace").bins("good-turing").row(1)
    assert row["a"] + row["b"] + row["c"] == approx(2 * sizes[2] / sizes[1])
    assert row["positive"] == approx(1, abs=0.01)


@pytest.mark.parametrize("method", SMOOTHINGS)
def test_text_with_no_ngrams_gives_an_empty_table(method):
    assert Study(["a", "b"], order=2).words(smoothing=method).height == 0


def test_good_turing_leaves_the_singletons_share_for_unseen_words():
    random = np.random.default_rng(0)
    corpus = [" ".join(map(str, random.zipf(1.5, 10))) for _ in range(2000)]
    table = Study(corpus, tokens="whitespace").bins("good-turing")
    kept = (table["a"] + table["b"] + table["c"]) @ table["words"]
    assert table["df1"] @ table["words"] - kept == approx(table["words"][0], rel=0.15)


@pytest.mark.parametrize("method", SMOOTHINGS)
def test_smoothing_predicts_new_documents_better_than_the_counts(method):
    corpus = stories(1, 300)
    known = Study(corpus[:150], tokens="whitespace").words(smoothing=method)
    known = known.take(known["a"] + known["b"] > 0)
    new = Study(corpus[150:], tokens="whitespace").words(known["word"])

    def squared_error(rate):
        return new["a"] @ (1 - rate) ** 2 + new["b"] @ rate**2

    assert squared_error(known["smoothed_positive"]) < squared_error(known["positive"])


@pytest.mark.parametrize("method", SMOOTHINGS)
@pytest.mark.parametrize("corpus", [["x", "x"], ["x x", "y"], stories(2, 30)])
def test_smoothed_rates_are_never_certain(method, corpus):
    table = Study(corpus, tokens="whitespace").words(smoothing=method)
    for name in "smoothed_prior", "smoothed_positive", "smoothed_negative":
        assert np.all((table[name] > 0) & (table[name] < 1))
