"""What must hold at every position, however the text arrived."""

import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from adapt.bursty import built_in, distribution_after, documents, fitted, ids
from pytest import approx

import burstlm
from burstlm.adapt.mixture import REACH
from burstlm.adapt.passes import score_text
from burstlm.adapt.texts import Text
from burstlm.text.markers import BEGIN, END, UNKNOWN

TEXT = documents(1, 1, sentences=12)[0] + "\nzorblat quux zorblat <unk> the zorblat"


@pytest.fixture(params=[fitted, built_in])
def model(request):
    return request.param()


def long_text(model, sentences=4000):
    return ids(model, "\n".join(documents(2, sentences // 25)))


def test_every_position_sums_to_one(model):
    reader = model.adaptive.reader()
    for token in ids(model, TEXT):
        for probabilities in (reader.distribution(), reader.distribution(new_words=False)):
            assert probabilities.sum(dtype=float) == approx(1, abs=1e-5)
            assert probabilities[BEGIN] == 0
        assert probabilities[END:].min() > 0
        reader.push(token)


def test_one_word_at_a_time_agrees_with_all_at_once(model):
    reader, tokens = model.adaptive.reader(), ids(model, TEXT)
    for length in (0, 1, 13, len(tokens) - 1):
        reader.read(tokens[:length])
        whole = reader.distribution()
        words = np.flatnonzero(whole).tolist()
        explained = [reader.explain(word) for word in words]
        assert [each.probability for each in explained] == approx(whole[words], rel=1e-5)
        unboosted = [reader.probability(word, boost=False) for word in words]
        assert [sum(each[1:-1]) for each in explained] == approx(unboosted, rel=1e-5)
        assert sum(unboosted) == approx(1, abs=1e-4)


def test_without_topics_words_outside_the_boost_keep_the_ratios_of_the_mixture():
    corpus = documents(0, 20)
    words = [*" ".join(corpus).split(), *(f"unused{number}" for number in range(9000))]
    model = burstlm.train(corpus, 3, tokens="whitespace", vocabulary=words)
    reader, tokens = model.adaptive.reader(), ids(model, TEXT)[:22]
    reader.extend(tokens)
    explained = [reader.explain(word) for word in range(END, model.adaptive.vocabulary_size)]
    boosts = [each.boost for each in explained if not each.history and sum(each[1:-1]) < 5e-5]
    assert len(boosts) > 100
    assert boosts == approx([boosts[0]] * len(boosts), rel=1e-4)


def test_scoring_agrees_with_a_reader_that_cannot_see_ahead(model):
    tokens = long_text(model, 3000)
    scored = score_text(model.adaptive, Text(tokens, np.array([0, 100, len(tokens)])))
    reader = model.adaptive.reader()
    for position in [*range(110), 4095, 4096, 4097, 8191, 8192, 12300, len(tokens) - 1]:
        reader.read(tokens[0 if position < 100 else 100 : position])
        word = tokens[position] if tokens[position] < model.adaptive.vocabulary_size else UNKNOWN
        expected = reader.distribution(new_words=False)[word]
        assert scored.probabilities[position] == approx(expected, rel=1e-6)


def test_later_tokens_change_no_earlier_score(model):
    tokens = ids(model, TEXT)
    changed = np.concatenate([tokens[:30], tokens[:29:-1]])
    starts = np.array([0, len(tokens)])
    one, other = (score_text(model.adaptive, Text(t, starts))[0] for t in (tokens, changed))
    assert np.array_equal(one[:30], other[:30])
    assert not np.array_equal(one[30:], other[30:])


def test_answers_do_not_depend_on_how_the_text_arrived(model):
    generator, source = random.Random(0), long_text(model).tolist()
    reader, text = model.adaptive.reader(), []
    for _ in range(60):
        size = generator.choice([1, 1, 2, 9, 200, 5000])
        if generator.random() < 0.35:
            del text[max(len(text) - size, 0) :]
            reader.rewind(len(text))
        elif generator.random() < 0.25 and text:
            text[max(len(text) - size, 0)] = generator.choice(source)
            reader.read(text)
        else:
            added = source[len(text) % 9000 :][:size]
            text += added
            reader.extend(added)
        assert len(reader) == len(text)
        found = np.trim_zeros(reader.distribution(), "b")
        assert np.array_equal(found, distribution_after(model, text))


def test_only_the_last_tokens_matter(model):
    tokens = long_text(model)
    assert np.array_equal(
        distribution_after(model, tokens[-REACH:]), distribution_after(model, tokens)
    )


def test_a_new_word_is_predicted_once_read_whatever_its_id(model):
    size, tokens = (
        model.adaptive.vocabulary_size,
        ids(model, "the v1 zorblat\na v2 zorblat\nthe v1"),
    )
    low, high = (
        distribution_after(model, np.where(tokens == size, new, tokens)[:-1])
        for new in (size, size + 5000)
    )
    assert np.array_equal(low[:size], high[:size])
    assert low[size] == high[size + 5000] > 0.01
    assert not high[size : size + 5000].any()


def test_a_new_word_not_yet_read_is_unknown(model):
    reader = model.adaptive.reader()
    reader.extend(ids(model, "the v1"))
    assert reader.probability(model.adaptive.vocabulary_size + 9) == reader.probability(UNKNOWN)


def test_threads_share_a_model(model):
    texts = [TEXT[:size] for size in range(0, 240, 7)]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(model.distribution, texts))
    assert np.array_equal(found, [model.distribution(text) for text in texts])


def test_bad_ids_are_refused_and_change_nothing(model):
    reader = model.adaptive.reader()
    for bad in (lambda: reader.push(BEGIN), lambda: reader.push(-1), lambda: reader.rewind(1)):
        with pytest.raises(ValueError):
            bad()
    assert len(reader) == 0
