from collections import Counter
from functools import partial
from math import log2

import numpy as np
import pytest
from pytest import approx
from stories import halves, stories

import burstlm
from burstlm.burstiness.experiment import learn_rates

Study = partial(burstlm.Study, tokens="whitespace")
CORPUS, REFERENCE = stories(0, 40), stories(1, 120)


def near_words(k):
    """For each document of CORPUS, how many of k neighbours hold each word not in its history."""
    (found,) = Study(CORPUS, REFERENCE).neighbours(k).expand()
    for document, nearest in zip(CORPUS, found.nearest, strict=True):
        history, _ = halves(document)
        yield Counter(w for n in nearest if n >= 0 for w in set(REFERENCE[n].split()) - history)


def test_the_three_row_table_worked_by_hand():
    reference = ["serb setback peace", "cake piece", "rain"]
    corpus = ["serb peace", "serb talks", "cake peace", "peace peace", "rain rain"]
    row = Study(corpus, reference).neighbours(k=1).by_word().row("peace")
    assert [row[cell] for cell in "abefgh"] == [1, 0, 1, 1, 1, 1]
    assert row["prior"] == 3 / 5


@pytest.mark.parametrize("k", [1, 7, 100])
def test_tables_and_the_sweep_agree_with_a_plain_count(k):
    words = ["w3", "t1x2", "n4", "never"]
    neighbours = Study(CORPUS, REFERENCE).neighbours(k)
    table, sweep = neighbours.by_word(words), neighbours.by_k(words)
    near = list(near_words(k))
    for word in words:
        cells = Counter(
            "ab"[word not in test]
            if word in history
            else ["gh", "ef"][word in held][word not in test]
            for (history, test), held in zip(map(halves, CORPUS), near, strict=True)
        )
        for row in table.row(word), sweep.take(sweep["k"] == k).row(word):
            assert Counter({cell: row[cell] for cell in "abefgh"}) == cells


def test_strata_agree_with_a_plain_count():
    table = Study(CORPUS, REFERENCE).neighbours(5).by_holders()
    cells = Counter(
        (holders, word in halves(document)[1])
        for document, held in zip(CORPUS, near_words(5), strict=True)
        for word, holders in held.items()
    )
    assert list(table["e"]) == [cells[holders, True] for holders in range(1, 6)]
    assert list(table["f"]) == [cells[holders, False] for holders in range(1, 6)]


def test_a_document_is_never_its_own_neighbour(caplog):
    corpus = [f"shared{n % 2} own{n} other{n} secret{n}" for n in range(8)]
    for study in Study(corpus), Study(corpus, [*corpus, "shared0 x", "shared1 y"]):
        table = study.neighbours().by_k()
        assert (table["e"].sum(), table["f"].sum() > 0) == (0, True)
    assert "8 of its documents" in caplog.text


def test_copies_and_a_documents_other_paragraphs_are_not_neighbours():
    corpus = [f"shared{n % 2} own{n} other{n} secret{n}" for n in range(9)]
    doubled = Study(corpus * 2)
    paragraphs = Study([f"{text}\n\nx {text}" for text in corpus], unit="paragraph")
    for study in doubled, paragraphs:
        table = study.neighbours().by_k()
        assert (table["e"].sum(), table["f"].sum() > 0) == (0, True)
    with pytest.raises(burstlm.BurstlmError, match="copy of the first"):
        Study(corpus[:1] * 2).neighbours()


def test_the_experiment_never_trains_on_a_copy_of_what_it_scores():
    result = Study([*CORPUS, *CORPUS]).experiment()
    numbers = [*range(21, 41), *range(61, 81)]
    assert list(result.documents["document"]) == [f"document {n}" for n in numbers]


def test_retrieval_beats_a_random_draw_and_the_best_k_is_about_a_topics_size():
    neighbours = Study(CORPUS, REFERENCE).neighbours()
    gain = dict(zip(*neighbours.by_method().select("method", "gain").values(), strict=True))
    assert min(gain["tfidf"], gain["bm25"]) > 10 * gain["random"]
    best = neighbours.by_history().row(0.5)
    assert best["gain"] == neighbours.by_k()["gain"].max()
    assert 3 <= best["k"] <= 20


def test_the_experiment_agrees_with_the_formulas():
    study = Study(CORPUS, REFERENCE)
    _, rates = learn_rates(study.texts.units("document", 1)[1], 0.5, 10, "tfidf")
    df = Counter(word for document in REFERENCE for word in set(document.split()))
    ids = {word: study.texts.corpus.vocabulary.find(word) for word in df}
    rows = study.experiment().documents.rows()
    for document, near, row in zip(CORPUS, near_words(10), rows, strict=True):
        history, test = halves(document)
        known = test & set(df)
        kinds = dict.fromkeys(near, "neighbourhood") | dict.fromkeys(history, "positive")
        proposed = {word: rates[kinds.get(word, "otherwise")][ids[word]] for word in df}
        baseline = {word: df[word] / len(REFERENCE) for word in df}
        assert (row["types"], row["unseen"]) == (len(known), len(test - known))
        assert row["bits"] == approx(sum(log2(proposed[w] / baseline[w]) for w in known))
        assert row["score"] == approx(row["bits"] / len(known))
        capped = {word: min(p, 1 - 0.5 / len(REFERENCE)) for word, p in baseline.items()}
        for name, model in ("loss", proposed), ("loss_baseline", capped):
            bits = -sum(log2(p if word in test else 1 - p) for word, p in model.items())
            assert row[name] == approx(bits / len(known))


def test_a_misleading_history_loses_and_neighbours_help_on_the_whole():
    first, second = stories(5, 1, topics=1)[0], stories(5, 1, topics=1)[0].replace("t0", "t1")
    result = Study([*CORPUS, f"{first}\n{second}"], REFERENCE).experiment()
    assert result.losers(1)["document"][0] == "document 41"
    assert result.summary["loss"] < result.summary["loss_history"] < result.summary["loss_prior"]


@pytest.mark.parametrize("size", [12, 60])
def test_neighbours_that_tell_nothing_cost_next_to_nothing(size):
    corpus, training = (stories(seed, size, topics=1, sentences=60) for seed in (8, 9))
    summary = Study(corpus, training).experiment().summary
    assert summary["loss"] < 1.02 * summary["loss_history"]


def test_the_rates_of_a_test_document_do_not_depend_on_the_others():
    alone, together = (Study(text, REFERENCE).experiment() for text in (CORPUS[:1], CORPUS))
    assert next(alone.documents.rows()) == approx(next(together.documents.rows()))


def test_a_topic_shift_is_found_at_the_join_and_nowhere_else():
    one, other = stories(6, 2, topics=1, sentences=30)
    joined = f"{one}\n{other.replace('t0', 't1')}"
    table = Study([one, joined], stories(7, 40, sentences=30)).topic_shifts(60)
    (shift,) = table.take(table["shift"]).rows()
    assert (shift["document"], shift["sentence"]) == ("document 2", 31)
    assert shift["word"] == len(one.split()) + 1
    assert np.median(table["cohesion"]) > 0


def test_documents_too_short_for_the_window_are_refused():
    with pytest.raises(burstlm.BurstlmError, match="smaller --window"):
        Study(["a b", "c d"]).topic_shifts()
