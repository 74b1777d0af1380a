"""Reading and writing ARPA, against a plain reference and KenLM."""

import gzip
import io
import math
import os
import random
import re
import sys
import threading

import numpy as np
import pytest
from ngram.arpa_samples import M, arpa_text, random_ngrams, reference_score, some_sentences
from pytest import approx

import burstlm
from burstlm.base import arrays
from burstlm.base.errors import BurstlmError
from burstlm.ngram.arpa import growing, reading
from burstlm.ngram.arpa.reading import parse_arpa, read_arpa
from burstlm.ngram.arpa.writing import write_arpa
from burstlm.ngram.scoring import text_scorer
from burstlm.ngram.trie import Trie
from burstlm.text import decoding


def parse(text):
    return parse_arpa(iter([text if isinstance(text, bytes) else text.encode()]), "m.arpa")


def score(model, sentence):
    vocabulary, trie = model
    return text_scorer(trie, vocabulary)(sentence.encode())


def exported(model, folder, name="out.arpa"):
    write_arpa(folder / name, *model)
    return folder / name


def without_word(word):
    return re.sub(f".*\t{word}\t.*\n", "", M).replace("1=5", "1=4")


SAME_AS_M = {
    "plain": M,
    "spaces": M.replace("\t", "  "),
    "padded counts": M.replace("ngram 1=", "ngram  1 =    "),
    "preamble": "Made by hand.\n\\1-grams:\nBeginning of data mark: \\data\\\n" + M,
    "no blank lines": M.replace("\n\n", "\n"),
    "blank lines everywhere": M.replace("\n", "\n \n"),
    "indented and trailing space": M.replace("\n", " \n "),
    "CRLF": M.replace("\n", "\r\n"),
    "CR": M.replace("\n", "\r"),
    "no last line end": M.rstrip(),
    "text after the end": M + "Good bye.\n",
    "byte-order mark": "\ufeff" + M,
    "UTF-16": M.encode("utf-16"),
    "upper-case markers": re.sub("<.*?>", lambda marker: marker[0].upper(), M),
    "backoff on the top order": M.replace("a b\n", "a b\t-3\n"),
    "zero backoffs left out": M.replace("\t0\n", "\n"),
    "exponents": M.replace("-0.154902", "-1.54902E-01").replace("-1\t", "-.1e+1\t"),
    "infinity": M.replace("-99", "-inf"),
    "lowest float": M.replace("-99", "-3.402823e+38"),
}


@pytest.mark.parametrize("form", SAME_AS_M)
def test_every_form_gives_the_same_model(form, tmp_path, caplog):
    model = parse(SAME_AS_M[form])
    assert score(model, "a b") == approx(-1.040959, abs=1e-6)
    assert score(model, "") == approx(-1)
    assert exported(model, tmp_path).read_bytes() == M.encode()
    assert "m.arpa" not in caplog.text


@pytest.mark.parametrize("suffix", [".gz", ".GZ", ".bz2", ".xz", ".zst"])
def test_the_extension_decides_on_compression(suffix, tmp_path):
    path = exported(parse(M), tmp_path, f"m.arpa{suffix}")
    assert not path.read_bytes().startswith(b"\\data")
    assert score(read_arpa(path), "a b") == approx(-1.040959, abs=1e-6)


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(M.encode()))))
    assert burstlm.load("-").parts.trie.sizes == [5, 2]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_named_pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_text, args=[M], daemon=True).start()
    assert read_arpa(tmp_path / "pipe")[1].sizes == [5, 2]


def test_an_unlisted_unknown_word_scores_minus_100(tmp_path, caplog):
    model = parse(without_word("<unk>"))
    assert "does not list <unk>" in caplog.text
    expected = -100 + math.log10(0.5 * 0.2)
    assert score(model, "zzz") == score(read_arpa(exported(model, tmp_path)), "zzz")
    assert score(model, "zzz") == approx(expected)


def test_an_unlisted_sentence_end_is_not_scored(tmp_path, caplog):
    model = parse(without_word("</s>"))
    assert "does not list </s>" in caplog.text
    assert score(model, "a b") == approx(math.log10(0.7 * 0.65), abs=1e-6)
    assert "-99\t</s>\t0\n" in exported(model, tmp_path).read_text()
    assert score(read_arpa(tmp_path / "out.arpa"), "a b") == score(model, "a b")


def test_an_unlisted_sentence_start_may_still_be_a_context(caplog):
    assert score(parse(without_word("<s>")), "a b") == approx(-1.040959, abs=1e-6)
    assert "does not list <s>" in caplog.text


def test_upper_case_unk_beside_the_marker_is_a_word():
    vocabulary, _ = parse(M.replace("1=5", "1=6").replace("1-grams:\n", "1-grams:\n-2 <UNK>\n"))
    assert vocabulary.words == ["<s>", "</s>", "<unk>", "<UNK>", "a", "b"]


def test_the_first_of_repeated_lines_counts(tmp_path, caplog):
    text = M.replace("1=5", "1=6").replace("\n\n\\2-grams:", "\n-5 a -5\n\\2-grams:")
    text = text.replace("2=2", "2=4").replace("\n\n\\end", "\n-5 <s> a\n-5 a b\n\\end")
    assert exported(parse(text), tmp_path).read_text() == M
    assert "1 line repeats an earlier word" in caplog.text
    assert "2 lines repeat an earlier n-gram" in caplog.text


def test_a_probability_just_above_one_is_one():
    assert parse(M.replace("-0.154902", "1.2e-07"))[1].levels[1].logprobs[0] == 0


@pytest.mark.parametrize(
    "word", ["\u00a0", "\u0085", "\u3000", "\\end\\", "\\2-grams:", "-1", "\x01", "é" * 500]
)
def test_odd_words_survive(word, tmp_path):
    text = M.replace("\tb\t", f"\t{word}\t").replace(" b\n", f" {word}\n")
    model = read_arpa(exported(parse(text), tmp_path))
    assert score(model, f"a {word}") == approx(-1.040959, abs=1e-6)


def test_wide_spaces_are_tokens_from_text_to_arpa(tmp_path):
    words = ["\u0085", "\u00a0", "\u3000"]
    (tmp_path / "text").write_text(" ".join(words), encoding="utf-8")
    burstlm.train_to_file(tmp_path / "m.arpa", tmp_path / "text", 2, tokens="whitespace")
    assert burstlm.load(tmp_path / "m.arpa").vocabulary == ("</s>", "<unk>", *words)


def test_a_word_that_could_not_be_read_back_is_not_exported(tmp_path):
    with pytest.raises(BurstlmError, match="zero byte"):
        burstlm.train_to_file(tmp_path / "m.arpa", ["a\0b c\n"], 2, tokens="whitespace")


def test_perplexity_is_over_all_events(tmp_path):
    result = burstlm.load(exported(parse(M), tmp_path)).evaluate(["a b\nb a"])
    assert (result.tokens, result.perplexity) == (6, approx(3.497850))


REFUSED = [
    (M.replace("2=2", "2=3"), "line 16: the header promises 3 2-grams but 2 are .*'ngram 2=2'"),
    (M.replace("1=5", "1=4"), "line 12: the header promises 4 1-grams but 5 are listed"),
    (M.replace("2=2", "2=999999999999999999"), "line 16: the header promises 999,999"),
    (M.replace("2=2", "2=" + "9" * 5000), "line 3: expected 'ngram 2=COUNT'"),
    (M.replace("2=2", "2=-2"), "line 3: expected 'ngram 2=COUNT'"),
    (M.replace("2=2", "3=2"), "line 3: expected 'ngram 2=COUNT'"),
    (M.replace("ngram 2=2\n", ""), r"line 11: by the header, \\end\\ should come here"),
    (M.replace("2=2", "2=2\nngram 3=1"), "line 17: by the header, the 1 3-grams should come"),
    ("\\data\\\n" + "".join(f"ngram {n}=1\n" for n in range(1, 99)), "line 66: the highest order"),
    (M[: M.index("-0.187")], "line 13: the header promises 2 2-grams but the file ends after 1"),
    (M[: M.index(" b\n")], "line 14: the file ends in the middle of an n-gram"),
    (M[: M.index("\\end")], r"line 15: the file ends before \\end\\"),
    (M.replace("a b\n", "a zzz\n"), "line 14: the word 'zzz' is not among the 1-grams"),
    (M.replace("a b\n", "a\n"), "line 14: there are too few fields"),
    (M.replace("a b\n", "a b a\n"), "line 14: 'a' is not a backoff weight"),
    (M.replace("a b\n", "a b 0 0\n"), "line 14: '0' is a field too many"),
    (M.replace("-0.30103", "inf"), "line 6: 'inf' is not a backoff weight"),
    (M.replace("-0.154902", "0.7"), "line 13: the log10 probability '0.7' is above zero"),
    *[
        (M.replace("-0.154902", bad), f"line 13: '{re.escape(bad)}' is not a number")
        for bad in ["nan", "-nan", "-0,15", "-", "-.", "-1e", "-1e-", "-1.2.3", "-0.1x", "-0.1é"]
    ],
    (M.replace("\tb", "\té").encode("latin-1"), "line 10: byte 0xE9 is not UTF-8.*iconv"),
    ("\\data\\\nngram 1=0\n\\1-grams:\n\\end\\\n", "lists no words"),
    ("", "not a model"),
    ("a b\na c\n", "not a model"),
    (b"mmap lm http://kheafield.com/code format version 5\n\0\0", "KenLM binary.*Give the ARPA"),
    ("iARPA\n" + M, "IRSTLM.*compile-lm"),
]


@pytest.mark.parametrize(("text", "message"), REFUSED, ids=[message for _, message in REFUSED])
def test_refusals_name_the_place_and_cause(text, message):
    with pytest.raises(BurstlmError, match=rf"^m\.arpa\b.*{message}"):
        parse(text)


def test_a_file_cut_anywhere_is_refused():
    for size in range(len(M.rstrip())):
        with pytest.raises(BurstlmError, match=r"m\.arpa"):
            parse(M[:size])


def test_a_damaged_checksum_is_noticed(tmp_path):
    (tmp_path / "m.gz").write_bytes(gzip.compress(M.encode())[:-8] + bytes(8))
    with pytest.raises(BurstlmError, match="decompressed"):
        read_arpa(tmp_path / "m.gz")


def test_random_damage_gives_a_sound_model_or_an_error():
    chance = random.Random(0)
    text = arpa_text(random_ngrams(0, order=3, words=4, count=6)).encode()
    loaded = 0
    for _ in range(400):
        place = chance.randrange(len(text))
        noise = bytes(chance.choices(b"\n\t -.e019\\w<>\xff", k=chance.randrange(3)))
        try:
            _, trie = parse(text[:place] + noise + text[place + chance.randrange(3) :])
        except BurstlmError:
            continue
        Trie.checked(trie.levels)
        loaded += 1
    assert 0 < loaded < 400


@pytest.fixture(params=["whole", "in pieces", "wide keys"])
def schedule(request, monkeypatch):
    if request.param != "whole":
        monkeypatch.setattr(decoding, "BLOCK_BYTES", 61)
        monkeypatch.setattr(reading, "_BLOCKS_PER_BATCH", 3)
        monkeypatch.setattr(growing, "_BUCKET_SIZE", 7)
    if request.param == "wide keys":
        monkeypatch.setattr(arrays, "KEY_BITS", 0)


@pytest.mark.parametrize("order", [1, 2, 3, 5, 9])
def test_scores_follow_the_backoff_rule_whatever_is_missing(order, schedule, tmp_path):
    ngrams = random_ngrams(order, order)
    (tmp_path / "in.arpa").write_text(arpa_text(ngrams))
    model = read_arpa(tmp_path / "in.arpa")
    again = read_arpa(exported(model, tmp_path))
    assert model[1].order == again[1].order == order
    for sentence in some_sentences(ngrams):
        expected = approx(reference_score(ngrams, sentence), rel=1e-6)
        assert score(model, sentence) == expected
        assert score(again, sentence) == expected


def test_line_numbers_hold_across_blocks(schedule, tmp_path):
    lines = arpa_text(random_ngrams(1, 3)).split("\n")
    lines[-20] = "oops"
    (tmp_path / "in.arpa").write_text("\n".join(lines))
    with pytest.raises(BurstlmError, match=f"line {len(lines) - 19}: 'oops'"):
        read_arpa(tmp_path / "in.arpa")


@pytest.mark.parametrize("order", [1, 2, 3, 4, 6])
@pytest.mark.parametrize("count", [0, 1, 3, 150])
def test_kenlm_loads_the_export_and_agrees(order, count, tmp_path):
    kenlm = pytest.importorskip("kenlm")
    ngrams = random_ngrams(count, order, count=count)
    theirs = kenlm.Model(str(exported(parse(arpa_text(ngrams, order)), tmp_path)))
    for sentence in some_sentences(ngrams):
        assert theirs.score(sentence) == approx(reference_score(ngrams, sentence), rel=1e-6)


@pytest.mark.parametrize("order", [1, 2, 5])
def test_kenlm_agrees_on_a_trained_model(order, tmp_path):
    kenlm = pytest.importorskip("kenlm")
    sentences = list(some_sentences(random_ngrams(0, 4)))
    model = burstlm.train(sentences[::2], order=order, tokens="whitespace", static=True)
    model.save(tmp_path / "m.arpa.gz")
    theirs = kenlm.Model(str(tmp_path / "m.arpa.gz"))
    assert list(map(theirs.score, sentences)) == approx(model.score_many(sentences), rel=1e-6)


def test_a_few_missing_suffixes_stay_missing(tmp_path):
    ngrams = random_ngrams(0, 2)
    first, second = next(ngram for ngram in ngrams if len(ngram) == 2)
    third = next(w for (w, *rest) in ngrams if not rest and (second, w) not in ngrams)
    model = parse(arpa_text({**ngrams, (first, second, third): (-1, 0)}))
    assert read_arpa(exported(model, tmp_path))[1].sizes == model[1].sizes


def test_empty_orders_are_kept_and_need_no_heading():
    text = M.replace("2=2", "2=2\nngram 3=0").replace("a b\n", "a b\t-1\n")
    model = parse(text)
    assert model[1].sizes == [5, 2, 0]
    assert score(model, "a b") == approx(-2.040959, abs=1e-6)


def test_numbers_survive_the_round_trip(tmp_path):
    chance = np.random.default_rng(0)
    vocabulary, trie = parse(arpa_text(random_ngrams(0, 2, words=5000)))
    unigrams = trie.levels[0]
    unigrams.logprobs[:] = -(10 ** chance.uniform(-10, 5.9, len(unigrams)))
    unigrams.backoffs[:] = chance.normal(0, 2, len(unigrams))
    unigrams.backoffs[:4] = -np.inf, -0.0, 10, -9.9999999
    path = exported((vocabulary, trie), tmp_path)
    number = r"-?\d+(\.\d{0,7}[1-9])?"
    for line in path.read_text().split("\n")[5 : 5 + len(unigrams)]:
        assert re.fullmatch(f"{number}\t\\S+\t{number}", line)
    back = read_arpa(path)[1].levels[0]
    for before, after in [(unigrams.logprobs, back.logprobs), (unigrams.backoffs, back.backoffs)]:
        assert (before == after)[abs(before) >= 0.125].all()
        assert after == approx(before, rel=0, abs=1e-8)


def test_a_failed_export_leaves_the_old_file(tmp_path):
    vocabulary, trie = parse(M)
    path = exported((vocabulary, trie), tmp_path)
    trie.levels[1].logprobs[0] = np.nan
    with pytest.raises(BurstlmError, match="not numbers"):
        write_arpa(path, vocabulary, trie)
    assert path.read_text() == M
    assert list(tmp_path.iterdir()) == [path]
