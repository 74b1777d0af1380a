import numpy as np
import pytest
from pytest import approx
from topical import documents, written

import burstlm
from burstlm import BurstlmError, Tokenizer
from burstlm.evaluate.folds import assign_folds
from burstlm.text.corpus import read_corpus

TEXTS = documents(80)
PLAIN = {"tokens": "whitespace", "static": True, "order": 2}
SPLITS = ["balanced", "random", "vocabulary", "spread", "grouped"]


@pytest.fixture(scope="module")
def corpus():
    return read_corpus(TEXTS, Tokenizer("whitespace"))


@pytest.mark.parametrize("split", SPLITS)
def test_no_fold_is_empty_and_the_seed_decides(corpus, split):
    folds = assign_folds(corpus, 4, split, seed=1)
    assert set(folds) == {0, 1, 2, 3}
    assert (folds == assign_folds(corpus, 4, split, seed=1)).all()
    assert (folds != assign_folds(corpus, 4, split, seed=2)).any()
    alike = read_corpus(["a"] * 4, Tokenizer("whitespace"))
    assert sorted(assign_folds(alike, 4, split)) == [0, 1, 2, 3]


@pytest.mark.parametrize("split", ["balanced", "vocabulary", "spread"])
def test_documents_and_words_are_both_balanced(corpus, split):
    folds = assign_folds(corpus, 6, split)
    words = np.bincount(folds, np.diff(corpus.document_starts))
    assert np.ptp(np.bincount(folds)) <= 1 and np.ptp(words) < 0.12 * words.mean()


def test_topics_are_spread_or_grouped(corpus):
    def table(split):
        cells = assign_folds(corpus, 2, split) * 4 + np.arange(80) % 4
        return np.bincount(cells, minlength=8).reshape(2, 4)

    assert np.abs(table("spread") - 10).max() <= 2
    assert (table("grouped").min(axis=0) == 0).all()


def test_the_vocabulary_split_leaves_fewer_unknown_words():
    def unknown(split):
        return burstlm.cross_validate(TEXTS, 3, split=split, **PLAIN).pooled.unknown

    assert unknown("vocabulary") < unknown("balanced") / 3


@pytest.mark.parametrize("tokens", ["whitespace", "chars", Tokenizer("text", lowercase=True)])
def test_folds_equal_training_by_hand_and_are_pooled(tokens):
    texts = [f"{text}\nIt's Number {number % 7}, Dr. No." for number, text in enumerate(TEXTS)]
    options = {**PLAIN, "tokens": tokens, "min_count": 2}
    result = burstlm.cross_validate(texts, 3, split="grouped", by_document=True, **options)
    texts, assignment = np.array(texts, object), np.array(result.assignment)
    by_hand = [
        burstlm.train(list(texts[assignment != fold]), **options).evaluate(
            list(texts[assignment == fold]), by_document=True
        )
        for fold in (1, 2, 3)
    ]
    assert [each.perplexity for each in result.folds] == approx([e.perplexity for e in by_hand])
    log10, count = sum(each.log10 for each in by_hand), sum(each.tokens for each in by_hand)
    assert result.pooled.perplexity == approx(10 ** (-log10 / count))
    assert result.pooled.unknown == sum(each.unknown for each in by_hand)
    assert result.pooled.by_document[0].log10 == approx(
        by_hand[assignment[0] - 1].by_document[0].log10
    )


def test_dev_text_serves_every_fold():
    options = {**PLAIN, "smoothing": "jelinek-mercer"}
    tuned = burstlm.cross_validate(TEXTS, 2, dev=iter(documents(6, seed=3)), **options)
    assert tuned.pooled.log10 != burstlm.cross_validate(TEXTS, 2, **options).pooled.log10


def test_only_unmarked_text_is_cut_up():
    assert burstlm.cross_validate(["\n".join(TEXTS)], 5, **PLAIN).pooled.documents == 20
    with pytest.raises(BurstlmError, match="3 documents, too few for 5"):
        burstlm.cross_validate(TEXTS[:3], 5, **PLAIN)
    with pytest.raises(BurstlmError, match="too few sentences for 5"):
        burstlm.cross_validate(["a b c d e f g h"], 5, **PLAIN)
    with pytest.raises(BurstlmError, match="no split 'odd'"):
        burstlm.cross_validate(TEXTS, split="odd", **PLAIN)


def test_each_domain_is_predicted_best_by_its_own_model():
    backwards = [" ".join(text.split(" ")[::-1]) for text in documents(40, seed=1)]
    corpora = {"forwards": TEXTS, "backwards": backwards}
    result = burstlm.compare_domains(corpora, 4, equal_size=True, **PLAIN)
    for name, test in result.tested_on.items():
        assert all(each.ratio > 2 or each.model == name for each in test.known)
        assert min(each.ratio for each in test.known) == 1
    assert np.ptp(list(result.training_tokens.values())) < 150


def test_commands(cli, tmp_path):
    one = written(tmp_path / "one.txt", TEXTS)
    two = written(tmp_path / "two.txt", documents(30, topics=7, seed=1))
    plain = ["--tokens=whitespace", "--static", "--order=2"]
    result = cli("cross-validate", one, "-k", 3, *plain, "--json").json
    assert len(result["folds"]) == 3
    assert "folds:3|split:balanced" in result["pooled"]["signature"]
    assert "perplexity known" in cli("cross-validate", one, "-k", 3, *plain).out
    shown = cli("domains", one, two, "--unseen-words=10", *plain).out
    assert shown.count("on two.txt") == 3
    assert "given twice" in cli("domains", one, one, *plain).err
