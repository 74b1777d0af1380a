"""Smoothing and pruning beside NLTK and OpenGrm. docs/smoothing.md explains the differences."""

import shutil
import subprocess
from collections import Counter

import pytest
from pytest import approx
from reference import listed, markov_lines, next_words, ngram_counts, random_lines, static

import burstlm
from burstlm import Smoothing
from burstlm.text.markers import END

LINES = markov_lines(0, 150, 60)
CONTEXTS = [tuple(line.split()[:2]) for line in LINES[:12] if " " in line]


def fitted(name, **settings):
    """One <s> and one </s> a sentence, as here. NLTK's own padding adds two of each."""
    lm = pytest.importorskip("nltk.lm")
    counts = ngram_counts(LINES, 3)
    vocabulary = lm.Vocabulary([ngram[-1] for ngram in counts], unk_label="<unk>")
    model = getattr(lm, name)(order=3, vocabulary=vocabulary, **settings)
    model.counts.update([counts.elements()])
    return model


@pytest.mark.parametrize(
    "smoothing, name, settings",
    [
        (Smoothing("mle"), "MLE", {}),
        (Smoothing("add-k", "flat"), "Laplace", {}),
        (Smoothing("add-k", "flat", k=0.01), "Lidstone", {"gamma": 0.01}),
        (Smoothing("witten-bell"), "WittenBellInterpolated", {}),
        (Smoothing("absolute", discounts=0.75), "AbsoluteDiscountingInterpolated", {}),
        (Smoothing(discounts=0.75), "KneserNeyInterpolated", {"discount": 0.75}),
    ],
)
def test_nltk_differs_in_the_unigrams_alone(smoothing, name, settings):
    ours, theirs = static(LINES, 3, smoothing=smoothing), fitted(name, **settings)
    if "Interpolated" in name:
        unigrams = listed(ours)
        theirs.estimator.unigram_score = lambda word: unigrams[word,]
    for context in CONTEXTS:
        expected = {word: theirs.score(word, context) for word in ours.vocabulary}
        assert next_words(ours, " ".join(context)) == approx(expected, rel=1e-5)


def test_simple_good_turing_is_nltks():
    probability = pytest.importorskip("nltk.probability")
    lines = random_lines(0, 3000, 9000)
    counts = Counter(word for line in lines for word in [*line.split(), "</s>"])
    theirs = probability.SimpleGoodTuringProbDist(probability.FreqDist(counts))
    ours = next_words(static(lines, 1, smoothing="good-turing"), "")
    assert ours == approx({word: theirs.prob(word) for word in ours}, rel=1e-5)


def run(folder, *commands):
    for command in commands:
        subprocess.run(command.split(), cwd=folder, check=True)


@pytest.fixture(scope="module")
def opengrm(tmp_path_factory):
    """A corpus, and a function from `ngrammake`'s options to its trigram of that corpus."""
    if not shutil.which("ngrammake"):
        pytest.skip("OpenGrm is not on the PATH")
    folder, lines = tmp_path_factory.mktemp("opengrm"), random_lines(3, 2500, 20000)
    (folder / "text").write_text("\n".join(lines) + "\n")

    def make(options):
        run(folder, f"ngrammake {options} counts model", "ngramprint --ARPA model model.arpa")
        return burstlm.load(folder / "model.arpa")

    run(
        folder,
        "ngramsymbols --OOV_symbol=<unk> text symbols",
        "farcompilestrings --symbols=symbols --keep_symbols text far",
        "ngramcount --order=3 far counts",
    )
    return lines, make


def own_shares(model, interpolated):
    """Each listed n-gram's probability, less what it has from the shorter context."""
    ngrams, levels = listed(model), model.parts.trie.levels[:-1]
    logs = (each for level in levels for each in level.backoffs.tolist())
    weights = {ngram: interpolated * 10**log for ngram, log in zip(ngrams, logs, strict=False)}
    return {g: p - weights[g[:-1]] * ngrams[g[1:]] for g, p in ngrams.items() if len(g) > 1}


@pytest.mark.parametrize("form", ["interpolated", "backoff"])
@pytest.mark.parametrize("method", ["witten-bell", "absolute", "kneser-ney"])
def test_opengrm_differs_in_the_unigrams_alone(opengrm, method, form):
    lines, make = opengrm
    options = f"--method={method.replace('-', '_')}" + " --bins=3" * (method == "kneser-ney")
    options += " --backoff" * (form == "backoff")
    models = static(lines, 3, smoothing=Smoothing(method, form)), make(options)
    ours, theirs = (own_shares(model, form == "interpolated") for model in models)
    assert ours == approx(theirs, rel=1e-4, abs=1e-6)


@pytest.mark.parametrize("method", ["katz", "good-turing", "kneser-ney"])
def test_sentence_ends_have_no_weight_which_opengrm_would_refuse(method):
    model = static(random_lines(3, 900, 2000), 3, smoothing=method)
    mixture = burstlm.mix([model, static(LINES, 2)], [0.7, 0.3])
    for each in model, mixture, burstlm.prune(model, ngrams=3000):
        for level in each.parts.trie.levels[:-1]:
            assert not level.backoffs[level.words == END].any()


def test_opengrms_katz_differs_in_large_counts_alone(opengrm):
    lines, make = opengrm
    ours, theirs = static(lines, 3, smoothing=Smoothing("katz", k=3)), make("--bins=3")
    counts, expected = ngram_counts(lines, 3), own_shares(theirs, False)
    discounted = {ngram[:-1] for ngram, count in counts.items() if count <= 3}
    for ngram, share in own_shares(ours, False).items():
        if ngram[:-1] in discounted:
            assert share * (0.999 if counts[ngram] > 3 else 1) == approx(expected[ngram], rel=1e-4)


@pytest.mark.skipif(not shutil.which("ngramshrink"), reason="OpenGrm is not on the PATH")
@pytest.mark.parametrize("method", ["katz", "kneser-ney"])
def test_a_threshold_keeps_what_ngramshrink_keeps(tmp_path, method):
    model = static(markov_lines(0, 1500, 200), 4, smoothing=method)
    model.save(tmp_path / "full.arpa")
    run(
        tmp_path,
        "ngramread --ARPA --OOV_symbol=<unk> full.arpa full",
        "ngramshrink --method=relative_entropy --theta=1e-4 full pruned",
        "ngramprint --ARPA pruned pruned.arpa",
    )
    ours, theirs = burstlm.prune(model, threshold=1e-4), burstlm.load(tmp_path / "pruned.arpa")
    assert ours.order > 2 and len(listed(ours)) < len(listed(model)) / 2
    assert listed(ours) == approx(listed(theirs), rel=1e-4)
    assert ours.score_many(LINES) == approx(theirs.score_many(LINES), rel=1e-4)
