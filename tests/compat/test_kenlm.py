"""The stand-in for KenLM's module, against the backoff rule and the real one."""

import copy
import gc
import math
import pickle
import sys
import weakref
from itertools import product

import pytest
from ngram.arpa_samples import M, arpa_text, random_ngrams, reference_score, some_sentences
from pytest import approx

import burstlm
from burstlm.compat import kenlm

NGRAMS = random_ngrams(0, 4)
ODD = ["", " ", "w1\nw2\n", "w1\tw2\r", "<s> w1 </s>", "w1 </s> w2", "<unk> <UNK> é", "w1\xa0w2"]


@pytest.fixture
def model(tmp_path):
    (tmp_path / "m.arpa").write_text(M)
    return kenlm.Model(tmp_path / "m.arpa")


@pytest.fixture(params=["trained", "random"])
def pair(request, tmp_path):
    real = pytest.importorskip("kenlm")
    path = tmp_path / "m.arpa"
    if request.param == "trained":
        sentences = list(some_sentences(NGRAMS))[::2]
        burstlm.train(sentences, order=4, tokens="whitespace", static=True).save(path)
    else:
        path.write_text(arpa_text(NGRAMS))
        burstlm.load(path).save(path)
    return kenlm.Model(str(path)), real.Model(str(path)), real


def walk(module, model, words, bos=True):
    state = module.State()
    if bos:
        model.BeginSentenceWrite(state)
    for word in words:
        after = module.State()
        yield model.BaseScore(state, word, after), after
        state = after


def test_word_by_word_follows_the_backoff_rule(tmp_path):
    (tmp_path / "m.arpa").write_text(arpa_text(NGRAMS))
    model = kenlm.Model(tmp_path / "m.arpa")
    for sentence in some_sentences(NGRAMS):
        total = sum(score for score, _ in walk(kenlm, model, [*sentence.split(), "</s>"]))
        assert total == approx(reference_score(NGRAMS, sentence), rel=1e-6)


def test_sentences_score_as_in_kenlm(pair):
    ours, theirs, _ = pair
    assert (ours.order, ours.path, repr(ours)) == (theirs.order, theirs.path, repr(theirs))
    for sentence in [*some_sentences(NGRAMS, 60), *ODD, b"w1 w2 \xff"]:
        assert ours.perplexity(sentence) == approx(theirs.perplexity(sentence), rel=1e-4)
        for bounds in product([True, False], repeat=2):
            assert ours.score(sentence, *bounds) == approx(theirs.score(sentence, *bounds), 1e-6)
            terms = ours.full_scores(sentence, *bounds), theirs.full_scores(sentence, *bounds)
            for mine, real in zip(*terms, strict=True):
                assert mine == approx(real, rel=1e-6)
    for word in ["w1", b"w1", "zzz", "", "<s>", "</s>", "<unk>", "<UNK>", "w1 w2"]:
        assert (word in ours) == (word in theirs)


def test_states_are_equal_when_kenlms_are(pair):
    ours, theirs, real = pair
    mine, its = [], []
    for index, sentence in enumerate(some_sentences(NGRAMS)):
        mine += walk(kenlm, ours, sentence.split(), index % 2)
        its += walk(real, theirs, sentence.split(), index % 2)
    assert [score for score, _ in mine] == approx([score for score, _ in its], rel=1e-6)
    states = [[state for _, state in steps] for steps in (mine, its)]
    assert len(set(states[0])) == len(set(states[1])) == len(set(zip(*states, strict=True)))


def test_constants_are_kenlms():
    real = pytest.importorskip("kenlm")
    for name in ["LoadMethod", "ARPALoadComplain"]:
        values = {key: value for key, value in vars(getattr(real, name)).items() if key.isupper()}
        assert values.items() <= vars(getattr(kenlm, name)).items()


def test_a_fresh_state_is_the_empty_context_and_inputs_never_change(model):
    fresh, after, null = kenlm.State(), kenlm.State(), kenlm.State()
    assert model.BaseScore(fresh, "a", after) == approx(math.log10(0.4))
    before = copy.copy(after)
    result = model.BaseFullScore(after, "b", null)
    assert (result.log_prob, result.ngram_length, result.oov) == (approx(-0.187087), 2, False)
    assert fresh == kenlm.State() != after == before
    model.BeginSentenceWrite(null)
    assert model.BaseScore(in_state=null, out_state=null, word="a") == approx(-0.154902)
    assert null == after
    model.NullContextWrite(null)
    assert null == fresh
    assert fresh


def test_models_and_states_can_be_pickled(model):
    (_, state), *_ = walk(kenlm, model, ["a"])
    for original in [model, kenlm.Model(model.model)]:
        again, same = pickle.loads(pickle.dumps((original, state)))
        assert same == state == copy.deepcopy(state)
        assert again.BaseScore(same, "b", kenlm.State()) == approx(-0.187087)


def test_bad_arguments_are_errors(model):
    state = kenlm.State()
    for arguments in [(), (state, "a"), (None, "a", state), (state, 1, state), (state, "a", b"")]:
        with pytest.raises(TypeError):
            model.BaseScore(*arguments)
    with pytest.raises(TypeError):
        model.score(["a"])
    with pytest.raises(UnicodeError):
        model.BaseScore(state, "\ud800", state)
    for foreign in [b"\x01" * 8, bytes(16)]:
        with pytest.raises(ValueError, match="not written by this model"):
            model.BaseScore(kenlm.State(foreign), "a", state)


def test_calls_leak_nothing(model):
    state, word = kenlm.State(), "".join(["z", "z"])
    references, blocks = sys.getrefcount(word), sys.getallocatedblocks()
    for _ in range(5000):
        model.BaseScore(state, word, out_state=state)
        model.BaseFullScore(state, word, state)
    assert sys.getrefcount(word) == references
    assert sys.getallocatedblocks() - blocks < 1000


def test_a_method_keeps_the_model_alive_and_no_longer(model):
    other = kenlm.Model(model.path)
    step, trie = other.BaseScore, weakref.ref(other.model.parts.trie)
    del other
    gc.collect()
    assert step(kenlm.State(), "a", kenlm.State()) == approx(math.log10(0.4))
    del step
    assert trie() is None


def test_a_subclass_can_override(model):
    class Doubled(kenlm.LanguageModel):
        def BaseScore(self, *arguments):
            return 2 * super().BaseScore(*arguments)

    doubled = Doubled(model.path, kenlm.Config())
    assert doubled.BaseScore(kenlm.State(), "zzz", kenlm.State()) == -2


def test_zero_is_minus_99_and_an_unlisted_end_is_not_scored(tmp_path):
    (tmp_path / "m.arpa").write_text(M.replace("-1\t<unk>", "-99\t<unk>").replace("</s>", "c"))
    model = kenlm.Model(tmp_path / "m.arpa")
    assert model.score("zzz") == approx(-99.30103)
    assert model.score("a") == model.score("a", eos=False) == model.score(b"a")


def test_a_binary_file_is_refused_with_advice(tmp_path):
    (tmp_path / "m.bin").write_bytes(b"mmap lm http://kheafield.com/code format version 5\n\0")
    with pytest.raises(OSError, match=r"KenLM binary.*Give the ARPA file"):
        kenlm.Model(tmp_path / "m.bin")
    with pytest.raises(OSError, match="no such"):
        kenlm.Model(tmp_path / "absent.arpa")
