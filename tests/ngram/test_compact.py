import pickle

import numpy as np
import pytest
from pytest import approx
from reference import listed, markov_lines, random_lines, static

import burstlm
from burstlm.base import container
from burstlm.ngram.compact import packing
from burstlm.ngram.compact.quantising import codebook

LINES = markov_lines(1, 100, 320) + random_lines(1, 100, 320)


@pytest.fixture(scope="module")
def full():
    return static(markov_lines(0, 1500, 300) + random_lines(0, 1500, 300), 4)


@pytest.fixture(scope="module")
def small(full, tmp_path_factory):
    path = tmp_path_factory.mktemp("compact") / "m.blm"
    burstlm.compact(full).save(path)
    return burstlm.load(path)


def test_it_is_small_and_close(full, small):
    assert small.info()["bytes"] < 0.25 * full.info()["bytes"]
    assert listed(small) == approx(listed(full), rel=0.05)
    text = ["\n".join(LINES)]
    assert small.evaluate(text).perplexity == approx(full.evaluate(text).perplexity, rel=0.002)


@pytest.mark.parametrize("order", [1, 2, 3, 9])
@pytest.mark.parametrize("smoothing", ["kneser-ney", "katz", "mle"])
@pytest.mark.parametrize("bits", [4, 16])
def test_queries_equal_those_of_its_unpacked_copy(tmp_path, order, smoothing, bits):
    model = static(random_lines(order, 300, 150), order, smoothing=smoothing)
    packed = burstlm.compact(model, bits)
    packed.save(tmp_path / "m.blm")
    packed.save(tmp_path / "m.arpa")
    packed, plain = burstlm.load(tmp_path / "m.blm"), burstlm.load(tmp_path / "m.arpa")
    assert listed(packed).keys() == listed(model).keys()
    lines = random_lines(order, 30, 150) + LINES
    possible = np.isfinite(model.score_many(lines))
    assert np.array_equal(np.isfinite(packed.score_many(lines)), possible)
    assert packed.score_many(lines)[possible] == approx(plain.score_many(lines)[possible], abs=1e-4)
    for text in ["", "w0 ", "w1 w0 w", "zzz w1"]:
        assert dict(packed.predict(text, 200)) == approx(dict(plain.predict(text, 200)), abs=1e-6)
        expected = plain.distribution(text)
        assert packed.distribution(text) == approx(expected / expected.sum(), abs=1e-6)


def test_queries_unpack_nothing(full):
    model = burstlm.compact(full)
    model.evaluate(LINES), model.predict("w1 w"), model.sample(seed=0), model.info()
    assert not any("records" in vars(level) for level in model.parts.trie.levels[1:])


def test_it_can_be_pruned_mixed_and_pickled(full, small):
    for model in burstlm.prune(small, ngrams=2000), burstlm.mix([small, full], [0.5, 0.5]):
        assert model.check(1e-5).ok and "bits" not in model.info()
    for model in small, burstlm.compact(full):
        assert pickle.loads(pickle.dumps(model)).score(LINES[0]) == small.score(LINES[0])


def test_check_explains_the_rounding(small, caplog):
    assert small.check(0.1).ok and not small.check(1e-5).ok
    assert "rounded" in caplog.text


def test_orders_with_no_ngrams(tmp_path):
    header = "\\data\\\nngram 1=3\nngram 2=0\nngram 3=0\n\\1-grams:\n-99 <s>\n-1 </s>\n-.5 a -1\n"
    (tmp_path / "m.arpa").write_text(header + "\\2-grams:\n\\3-grams:\n\\end\\\n")
    burstlm.compact(burstlm.load(tmp_path / "m.arpa")).save(tmp_path / "m.blm")
    assert burstlm.load(tmp_path / "m.blm").score("a a") == approx(-4)


def test_ranges_change_nothing(monkeypatch, full, small):
    monkeypatch.setattr(packing, "_BLOCKS_PER_RANGE", 3)
    assert burstlm.compact(full).checksum == small.checksum


def test_codebook_keeps_outliers_and_zero():
    values = np.append(-np.random.default_rng(0).gamma(3, size=9000), [0, -60, -np.inf])
    book, _ = codebook(values.astype(np.float32), 4)
    assert len(book) == 16 and {0, -60, -np.inf} <= set(book.tolist())


@pytest.mark.parametrize("name", ["layout", "children", "fields", "values"])
def test_malformed_sections_are_refused(small, tmp_path, name):
    key = f"ngrams/2/{name}"
    sections = small.parts.sections()
    changes = [sections[key][:-1], sections[key].astype(np.float64)]
    if name != "values":
        changes.append(~sections[key])
    for changed in changes:
        path = tmp_path / "m.blm"
        container.write_container(path, small.parts.description(), {**sections, key: changed})
        with pytest.raises(burstlm.BurstlmError, match="damaged"):
            burstlm.load(path)


def test_command(cli, full, tmp_path):
    full.save(tmp_path / "m.blm")
    command = ["compact", tmp_path / "m.blm", "-o"]
    assert cli(*command, tmp_path / "c.blm", "--bits", 6, "--json").json["bits"] == 6
    assert "no compact form" in cli(*command, tmp_path / "c.arpa").err
    assert "4 to 16" in cli(*command, tmp_path / "c.blm", "--bits", 3).err
