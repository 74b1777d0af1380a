"""The contingency tables printed in Church's talk, and the rates that follow from them."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import burstlm
from burstlm.burstiness import formulas


def printed(value, text):
    return f"{value:.{len(text.partition('.')[2])}f}" == text


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ((638, 505, 557, 76787), ("0.015", "0.56", "0.0072")),  # hostages, 1990
        ((57345, 6571, 6437, 8134), ("0.81", "0.90", "0.44")),  # said, 1990
        ((58544, 7101, 6615, 8561), ("0.81", "0.89", "0.44")),
        ((44173, 5820, 6729, 10452), ("0.76", "0.88", "0.39")),
        ((262, 702, 704, 76819), ("0.012", "0.27", "0.0091")),  # Kennedy, 1990
        ((574, 868, 667, 78712), ("0.015", "0.40", "0.0084")),
        ((308, 652, 624, 65590), ("0.014", "0.32", "0.0094")),
        ((537, 1229, 982, 75739), ("0.019", "0.30", "0.013")),  # Tokyo, 1990
        ((422, 1085, 768, 78546), ("0.015", "0.28", "0.0097")),
        ((495, 852, 749, 65078), ("0.019", "0.37", "0.011")),
    ],
)
def test_the_talks_tables_give_its_rates(cells, expected):
    assert all(map(printed, formulas.rates(*np.array(cells)).values(), expected))


def test_a_corpus_built_to_the_hostages_table_gives_it_back():
    kinds = {"hostages hostages": 638, "hostages x": 505, "x hostages": 557, "x x": 76787}
    corpus = [text for text, count in kinds.items() for _ in range(count)]
    row = burstlm.adaptation(corpus, ["hostages"], tokens="whitespace").row("hostages")
    assert [row[cell] for cell in "abcd"] == list(kinds.values())
    assert all(map(printed, map(row.get, formulas.RATES), ["0.015", "0.56", "0.0072"]))
    assert row["positive2"] == approx(638 / 1700)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ((190, 2365, 263, 76940), ("0.074", "0.003", "21.83")),  # hostages, k = 1
        ((336, 12538, 117, 66767), ("0.026", "0.002", "14.92")),  # k = 10
        ((438, 46890, 15, 32415), ("0.009", "0.000", "20.01")),  # k = 100
        ((137, 2556, 530, 76156), ("0.051", "0.007", "7.36")),  # Kennedy, k = 1
        ((351, 15507, 316, 63205), ("0.022", "0.005", "4.45")),
        ((619, 56113, 48, 22599), ("0.011", "0.002", "5.15")),
        ((1479, 22516, 484, 52057), ("0.062", "0.0092")),  # peace
    ],
)
def test_the_talks_neighbourhood_tables_give_its_rates(cells, expected):
    assert all(map(printed, formulas.neighbourhood_rates(*np.array(cells)).values(), expected))


@pytest.mark.parametrize(
    ("b", "c", "symmetric"),
    [
        (6571, 6437, True),  # said, 1990
        (1290, 1344, True),  # above
        (702, 704, True),  # Kennedy
        (70679, 273, False),  # AP
        (1229, 982, False),  # Tokyo
        (6611, 5126, False),  # spokesman
    ],
)
def test_the_talks_asymmetric_words_are_significant(b, c, symmetric):
    p = formulas.asymmetry_p(np.array(b), np.array(c), np.array((b + c) / 2))
    assert p == approx(stats.binomtest(b, b + c).pvalue, rel=1e-6)
    assert (p > 0.05) == symmetric


@pytest.mark.parametrize(("successes", "trials"), [(0, 7), (7, 7), (1, 30), (638, 1143)])
def test_intervals_agree_with_scipy(successes, trials):
    expected = stats.binomtest(successes, trials).proportion_ci(method="wilson")
    assert formulas.interval(np.array(successes), np.array(trials)) == approx(tuple(expected))


@pytest.mark.parametrize(("r", "p"), [(0.002, 0.1), (0.5, 0.5), (3, 0.2)])
def test_the_negative_binomial_is_recovered_from_its_mean_and_df(r, p):
    truth = stats.nbinom(r, p)
    tails = formulas.negative_binomial_tails(np.array([truth.mean()]), truth.sf([0]), 4)
    assert np.ravel(tails) == approx(truth.sf(range(4)))


def test_a_word_more_even_than_a_poisson_gets_the_poisson():
    tails = formulas.negative_binomial_tails(np.array([0.5]), np.array([0.5]), 3)
    assert np.ravel(tails) == approx(stats.poisson(0.5).sf(range(3)))
